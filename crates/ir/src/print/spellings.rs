//! The texts that values are named by, and which of them are in scope.
//!
//! Each function uses much the same names, so each text is built once and then known by a number.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::intern::Interner;
use crate::{Ident, Ir, Op, PlainOpMap, source_name};

/// The number of a text such as `%cst0_i32`.
pub(super) type Spelling = u32;

#[derive(Default)]
pub(super) struct Spellings {
    texts: Interner<Spelling, SmallVec<[u8; 24]>>,
    is_taken: Vec<bool>,
    /// Those in scope, in order of definition.
    taken: Vec<Spelling>,
    invented: PlainOpMap<Option<Spelling>>,
    sources: HashMap<Ident, SourceName>,
    /// For each suffix in scope: its place in `taken`, its name, and the `next_suffix` before it.
    suffixes: Vec<(usize, Ident, u32)>,
    buffer: String,
    suffixed: Vec<u8>,
}

#[derive(Clone, Copy)]
struct SourceName {
    stem: Spelling,
    needs_suffix: bool,
    /// Every suffix below this is in scope.
    next_suffix: u32,
}

impl Spellings {
    #[inline]
    pub fn text(&self, spelling: Spelling) -> &[u8] {
        self.texts.get(spelling)
    }

    /// How many are in scope.
    pub fn taken_count(&self) -> usize {
        self.taken.len()
    }

    /// Frees all but the first `count` of those in scope.
    pub fn release(&mut self, count: usize) {
        for spelling in self.taken.drain(count..) {
            self.is_taken[spelling as usize] = false;
        }
        while let Some((_, name, earlier)) = self.suffixes.pop_if(|it| it.0 >= count) {
            self.sources.entry(name).and_modify(|source| source.next_suffix = earlier);
        }
    }

    /// Takes the name that the op's dialect invents for a result. A name that is in scope gets the
    /// next of `conflicts` as a suffix.
    #[inline]
    pub fn claim_invented(
        &mut self,
        ir: &Ir,
        op: Op,
        result: usize,
        conflicts: &mut u32,
    ) -> Option<Spelling> {
        let known = ir.as_plain(op).and_then(|plain| self.invented.get(plain));
        let stem = known.unwrap_or_else(|| self.invent(ir, op, result))?;
        let mut spelling = stem;
        while !self.claim(spelling) {
            spelling = self.with_suffix(stem, b'_', *conflicts);
            *conflicts += 1;
        }
        Some(spelling)
    }

    #[inline(never)]
    fn invent(&mut self, ir: &Ir, op: Op, result: usize) -> Option<Spelling> {
        self.buffer.clear();
        self.buffer.push('%');
        ir.def(op).name_result?(ir, op, result, &mut self.buffer);
        let stem = (self.buffer.len() > 1).then(|| {
            sanitize(&mut self.buffer, 1);
            self.intern_buffer()
        });
        if let Some(plain) = ir.as_plain(op) {
            self.invented.insert(plain, stem);
        }
        stem
    }

    /// Takes a name from the source, with a suffix if it needs one.
    pub fn claim_source_name(&mut self, ir: &Ir, name: Ident) -> Spelling {
        let source = self.sources.get(&name).copied().unwrap_or_else(|| {
            self.buffer.replace_range(.., "%");
            let needs_suffix = source_name::encode(ir.bytes(name), &mut self.buffer);
            let next_suffix = u32::from(!needs_suffix);
            let source = SourceName { stem: self.intern_buffer(), needs_suffix, next_suffix };
            self.sources.insert(name, source);
            source
        });
        if !source.needs_suffix && self.claim(source.stem) {
            return source.stem;
        }
        // Counting on from the last suffix keeps many values of one name linear.
        let mut suffix = source.next_suffix;
        loop {
            let whole = self.with_suffix(source.stem, b'.', suffix);
            if self.claim(whole) {
                self.suffixes.push((self.taken.len() - 1, name, source.next_suffix));
                self.sources.insert(name, SourceName { next_suffix: suffix + 1, ..source });
                return whole;
            }
            suffix += 1;
        }
    }

    /// Takes a spelling, unless it is in scope already.
    #[inline]
    fn claim(&mut self, spelling: Spelling) -> bool {
        if self.is_taken.len() < self.texts.len() {
            self.is_taken.resize(2 * self.texts.len(), false);
        }
        let is_free = !std::mem::replace(&mut self.is_taken[spelling as usize], true);
        if is_free {
            self.taken.push(spelling);
        }
        is_free
    }

    fn with_suffix(&mut self, stem: Spelling, mark: u8, suffix: u32) -> Spelling {
        let Self { texts, suffixed: text, .. } = self;
        text.clear();
        text.extend_from_slice(texts.get(stem));
        text.push(mark);
        text.extend_from_slice(itoa::Buffer::new().format(suffix).as_bytes());
        texts.intern_ref(&text[..], SmallVec::from_slice)
    }

    fn intern_buffer(&mut self) -> Spelling {
        self.texts.intern_ref(self.buffer.as_bytes(), SmallVec::from_slice)
    }
}

/// Makes an invented name fit after `%`, in the way that MLIR does.
fn sanitize(text: &mut String, start: usize) {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_$.-".contains(&byte);
    let name = &text.as_bytes()[start..];
    if !name[0].is_ascii_digit() && name.iter().copied().all(is_plain) {
        return;
    }
    let name = text.split_off(start);
    // MLIR leaves this out before an escape, and then cannot read the name.
    if !name.starts_with(|first: char| first.is_ascii_alphabetic() || "_$.- ".contains(first)) {
        text.push('_');
    }
    for byte in name.bytes() {
        match byte {
            b' ' => text.push('_'),
            _ if is_plain(byte) => text.push(byte.into()),
            _ => text.push_str(&format!("{byte:X}")),
        }
    }
}
