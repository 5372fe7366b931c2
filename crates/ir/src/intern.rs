//! Tables that give equal data one handle.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::handles::Handle;

#[derive(Clone)]
pub(crate) struct Interner<H, T> {
    items: Vec<T>,
    /// Each handle with part of its hash, so that growing reads no item.
    table: HashTable<(H, u32)>,
}

impl<H, T> Default for Interner<H, T> {
    fn default() -> Self {
        Self { items: Vec::new(), table: HashTable::new() }
    }
}

fn short_hash(key: &(impl Hash + ?Sized)) -> u32 {
    (FixedState::default().hash_one(key) >> 32) as u32
}

/// The table takes its bucket from the low bits and its tag from the high ones.
pub(crate) fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<H: Handle, T> Interner<H, T> {
    #[inline]
    pub fn get(&self, handle: H) -> &T {
        &self.items[handle.position()]
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn find<K: Hash + Eq + ?Sized>(&self, key: &K) -> Option<H>
    where
        T: Borrow<K>,
    {
        self.find_hashed(short_hash(key), key)
    }

    pub fn intern(&mut self, item: T) -> H
    where
        T: Hash + Eq,
    {
        let hash = short_hash(&item);
        self.find_hashed(hash, &item).unwrap_or_else(|| self.push(hash, item))
    }

    /// Interns borrowed data, which `copy` copies only when it is new.
    pub fn intern_ref<K: Hash + Eq + ?Sized>(&mut self, key: &K, copy: impl FnOnce(&K) -> T) -> H
    where
        T: Borrow<K>,
    {
        let hash = short_hash(key);
        self.find_hashed(hash, key).unwrap_or_else(|| self.push(hash, copy(key)))
    }

    pub fn reserve(&mut self, more: usize) {
        self.items.reserve(more);
        self.table.reserve(more, |&(_, hash)| widen(hash));
    }

    #[inline]
    fn find_hashed<K: Eq + ?Sized>(&self, hash: u32, key: &K) -> Option<H>
    where
        T: Borrow<K>,
    {
        let matches = |&(handle, _): &(H, u32)| self.get(handle).borrow() == key;
        self.table.find(widen(hash), matches).map(|&(handle, _)| handle)
    }

    /// Lets `handle` stand for `item`, unless another handle does already. Says whether it did.
    pub fn replace(&mut self, handle: H, item: T) -> bool
    where
        T: Hash + Eq,
    {
        let (old, new) = (short_hash(self.get(handle)), short_hash(&item));
        if let Some(found) = self.find_hashed(new, &item) {
            return found.position() == handle.position();
        }
        let is_own = |&(listed, _): &(H, u32)| listed.position() == handle.position();
        _ = self.table.find_entry(widen(old), is_own).map(|entry| entry.remove());
        self.items[handle.position()] = item;
        self.table.insert_unique(widen(new), (handle, new), |&(_, hash)| widen(hash));
        true
    }

    /// Adds an item that only the caller will be able to find.
    pub fn push_unlisted(&mut self, item: T) -> H {
        self.items.push(item);
        H::at(self.items.len() - 1)
    }

    fn push(&mut self, hash: u32, item: T) -> H {
        let handle = self.push_unlisted(item);
        self.table.insert_unique(widen(hash), (handle, hash), |&(_, hash)| widen(hash));
        handle
    }
}
