//! Specialization constants: which ones a binary has, what its constants come to, and the binary
//! with chosen values in place.
//!
//! [`specialize`] is the only way in for values. Everything that reports on a binary reads its
//! constants at their defaults, through [`ConstantValues`], so it needs no list of settings.

mod declared;
mod fold;
mod number;
mod rewrite;
mod setting;

use std::sync::OnceLock;

use spirelet_words::{Id, Module};

pub use declared::{SpecConstant, spec_constants};
pub use number::SpecValue;
pub use rewrite::{Freeze, Specialized, specialize};
pub use setting::{Setting, typed_float, typed_integer};

use fold::SpecFolder;

/// The values of a binary's constants, with each specialization constant at its default.
pub struct ConstantValues<'a> {
    module: &'a Module<'a>,
    /// Most modules are asked only about ordinary constants, and never need this.
    folded: OnceLock<SpecFolder<'a>>,
}

impl<'a> ConstantValues<'a> {
    /// The constants of `module`, which need not be valid.
    pub fn new(module: &'a Module<'a>) -> Self {
        Self { module, folded: OnceLock::new() }
    }

    /// The bits of an integer constant, zero-extended from its width.
    pub fn int(&self, id: Id) -> Option<u64> {
        self.module.int_constant(id).or_else(|| match self.lanes(id)?[..] {
            [only] => Some(only),
            _ => None,
        })
    }

    /// The bits of each component of a scalar or vector constant.
    pub fn lanes(&self, id: Id) -> Option<Vec<u64>> {
        let at_defaults = || {
            let values = declared::defaults(&spec_constants(self.module));
            SpecFolder::run(self.module, &values, true)
        };
        self.folded.get_or_init(at_defaults).lanes(id)
    }
}
