//! Types that differ, and can still stand in for each other.

use hashbrown::HashSet;
use spirelet_grammar::Decoration;
use spirelet_words::{Id, Type};

use crate::context::ModuleFacts;

/// Whether two types are the same but for their decorations.
pub(crate) fn match_logically(cx: &ModuleFacts<'_>, left: Id, right: Id) -> bool {
    match_where(cx, left, right, |_, _| true)
}

/// Whether two structs have the same members, and no member has two different offsets.
pub(crate) fn match_in_layout(cx: &ModuleFacts<'_>, left: Id, right: Id) -> bool {
    match_where(cx, left, right, |left, right| {
        let Type::Struct { members } = cx.ty(left) else { return false };
        (0..members.len() as u32).all(|member| {
            let offset = |ty| cx.member_decoration(ty, member, Decoration::Offset);
            offset(left).zip(offset(right)).is_none_or(|(left, right)| left == right)
        })
    })
}

/// Walks two types side by side. Each two arrays or structs that differ must be `alike`.
fn match_where(cx: &ModuleFacts<'_>, left: Id, right: Id, alike: impl Fn(Id, Id) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![(left, right)], HashSet::new());
    while let Some((left, right)) = pending.pop() {
        if left == right || !seen.insert((left, right)) {
            continue;
        }
        match (cx.ty(left), cx.ty(right)) {
            _ if !alike(left, right) => return false,
            (Type::Array { element: a, length: m }, Type::Array { element: b, length: n })
                if m == n || cx.int_constant(m).is_some_and(|m| cx.int_constant(n) == Some(m)) =>
            {
                pending.push((a, b));
            }
            (Type::Struct { members: a }, Type::Struct { members: b }) if a.len() == b.len() => {
                pending.extend(a.iter().copied().zip(b.iter().copied()));
            }
            _ => return false,
        }
    }
    true
}
