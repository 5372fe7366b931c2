//! Draws a block's bytes, 16 to a row: a member's key where it has data, and a dot for a hole.

use std::collections::BTreeSet;

use spirelet_layout::{BlockLayout, MemberLayout};

const ROW: u64 = 16;

/// How much of a long member is drawn before the map skips to its end.
const SHOWN_BYTES: u64 = 4 * ROW;

/// The letter for the member with this number. Letters repeat in a long block.
pub fn key(leaf: usize) -> char {
    ('a'..='z').chain('A'..='Z').nth(leaf % 52).unwrap_or('?')
}

/// A member with its key, and the same for those inside it.
struct KeyedMember<'a> {
    member: &'a MemberLayout,
    key: char,
    children: Vec<KeyedMember<'a>>,
}

fn nodes<'a>(members: &'a [MemberLayout], leaves: &mut usize) -> Vec<KeyedMember<'a>> {
    let node = |member: &'a MemberLayout| {
        let key = key(*leaves);
        *leaves += usize::from(member.members.is_empty());
        KeyedMember { member, key, children: nodes(&member.members, leaves) }
    };
    members.iter().map(node).collect()
}

/// Where the drawing of a member ends. Two elements stand for a runtime array.
fn end(member: &MemberLayout) -> u64 {
    let size = match member.arrays.first() {
        Some(&(_, stride)) if member.is_runtime_array() => 2 * stride,
        _ => member.size,
    };
    member.offset.saturating_add(size)
}

fn add_rows(members: &[MemberLayout], rows: &mut BTreeSet<u64>) {
    for member in members.iter().filter(|member| end(member) > member.offset) {
        let last = end(member) - 1;
        rows.extend(
            member.offset / ROW..=last.min(member.offset.saturating_add(SHOWN_BYTES - 1)) / ROW,
        );
        rows.insert(last / ROW);
        add_rows(&member.members, rows);
    }
}

/// The key of the member that has data at `byte`.
fn owner(nodes: &[KeyedMember<'_>], byte: u64) -> Option<char> {
    let KeyedMember { member, key, children } =
        nodes[..nodes.partition_point(|it| it.member.offset <= byte)].last()?;
    let mut within = byte - member.offset;
    for &(length, stride) in member.arrays.iter().chain(&member.matrix) {
        let index = within.checked_div(stride).unwrap_or(0);
        within -= stride * if length == 0 { index } else { index.min(length - 1) };
    }
    if children.is_empty() {
        (within < member.element_size).then_some(*key)
    } else {
        owner(children, member.offset + within)
    }
}

pub fn byte_map(block: &BlockLayout) -> String {
    let nodes = nodes(&block.members, &mut 0);
    let total = block.members.iter().map(end).max().unwrap_or(0);
    let mut rows = BTreeSet::new();
    add_rows(&block.members, &mut rows);
    let (mut map, mut next) = (String::new(), 0);
    for row in rows {
        if row > next + 1 {
            map += &format!("{:>8}\n", ":");
        }
        // One row takes no more room than the mark that would stand for it.
        for row in if row == next + 1 { next } else { row }..=row {
            map += &format!("{:>8} ", row * ROW);
            for byte in row * ROW..total.min((row * ROW).saturating_add(ROW)) {
                map.extend(byte.is_multiple_of(4).then_some(' '));
                map.push(owner(&nodes, byte).unwrap_or('.'));
            }
            map.push('\n');
        }
        next = row + 1;
    }
    if block.members.last().is_some_and(MemberLayout::is_runtime_array) {
        map += &format!("{:>8}\n", ":");
    }
    map
}
