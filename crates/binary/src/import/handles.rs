//! Unique handles for symbols and structs, which keep source names recognizable.

use hashbrown::{HashMap, HashSet};
use spirelet_ir::{Ident, Ir};

use crate::names::source_name;

/// One namespace of handles.
#[derive(Default)]
pub struct Handles {
    taken: HashSet<Ident>,
    /// The next number to try after each stem and mark.
    next: HashMap<Vec<u8>, u32>,
}

impl Handles {
    /// `name`, or `name.N` if that is taken or would read as having a suffix.
    pub fn named(&mut self, ir: &mut Ir, name: &[u8]) -> Ident {
        let is_plain = source_name(name) == Some(name);
        if is_plain && let Some(handle) = self.claim(ir, name) {
            return handle;
        }
        self.numbered(ir, [name, b"."].concat(), is_plain.into())
    }

    /// `stem$N`, which stands for no name.
    pub fn invented(&mut self, ir: &mut Ir, stem: &[u8]) -> Ident {
        self.numbered(ir, [stem, b"$"].concat(), 0)
    }

    /// Exactly `handle`, if it is free.
    pub fn claim(&mut self, ir: &mut Ir, handle: &[u8]) -> Option<Ident> {
        let handle = ir.ident(handle);
        self.taken.insert(handle).then_some(handle)
    }

    fn numbered(&mut self, ir: &mut Ir, prefix: Vec<u8>, first: u32) -> Ident {
        let mut number = self.next.get(&prefix).copied().unwrap_or(first);
        loop {
            let handle = self.claim(ir, &[&prefix, number.to_string().as_bytes()].concat());
            number += 1;
            if let Some(handle) = handle {
                self.next.insert(prefix, number);
                return handle;
            }
        }
    }
}
