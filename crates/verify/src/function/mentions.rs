//! What functions mention that only an entry point can be held to.

use spirelet_words::Id;

/// Something in a function that an entry point must answer for, if it reaches the function.
#[derive(Clone, Copy)]
pub(crate) enum Mention {
    /// A call of the function with this index.
    Call(u32),
    Global(Id),
    /// An instruction whose rule depends on the entry point.
    Staged,
}

/// The mentions of consecutive functions, each with the word offset of its instruction, in order.
#[derive(Default)]
pub(crate) struct Mentions {
    all: Vec<(u32, Mention)>,
    /// Where each function's part of `all` ends.
    ends: Vec<usize>,
}

impl Mentions {
    #[inline]
    pub(super) fn add(&mut self, offset: usize, mention: Mention) {
        self.all.push((offset as u32, mention));
    }

    /// Takes back those of the latest instruction, which is at `offset`.
    #[inline]
    pub(super) fn withdraw(&mut self, offset: usize) {
        while self.all.pop_if(|(at, _)| *at as usize == offset).is_some() {}
    }

    pub(super) fn end_function(&mut self) {
        self.ends.push(self.all.len());
    }

    /// Adds the mentions of the functions that come next.
    pub(crate) fn append(&mut self, mut later: Self) {
        self.ends.extend(later.ends.iter().map(|end| self.all.len() + end));
        self.all.append(&mut later.all);
    }

    pub(crate) fn all(&self) -> &[(u32, Mention)] {
        &self.all
    }

    /// Those of the function with this index.
    pub(crate) fn of(&self, function: usize) -> &[(u32, Mention)] {
        let start = function.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.all[start..self.ends[function]]
    }
}
