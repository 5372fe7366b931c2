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

use spirelet_words::{Error, Id, Module, Type};

pub use declared::{SpecConstant, spec_constants};
pub use number::SpecValue;
pub use rewrite::{Freeze, Specialized, specialize};
pub use setting::{Setting, typed_float, typed_integer};

use fold::SpecFolder;

/// The binary to report on: `module` with `settings` as its defaults. No instruction moves.
///
/// It is also an error if the settings leave an array without elements, since it then has no size.
pub fn with_defaults(module: &Module<'_>, settings: &[Setting]) -> Result<Vec<u32>, Error> {
    let words = specialize(module, settings, Freeze::Nothing)?.words;
    if !settings.is_empty() {
        expect_lengths(&Module::parse(&words)?)?;
    }
    Ok(words)
}

fn expect_lengths(module: &Module<'_>) -> Result<(), Error> {
    let constants = ConstantValues::new(module);
    for inst in module.globals() {
        let Some(Type::Array { length, .. }) = inst.result().map(|id| module.ty(id)) else {
            continue;
        };
        let found = match (constants.int(length), module.ty(module.type_of(length))) {
            (Some(0), _) => 0,
            (Some(bits), Type::Int { width: width @ 1..=64, signed: true })
                if bits >> (width - 1) != 0 =>
            {
                i128::from(bits) - (1 << width)
            }
            _ => continue,
        };
        let message = format!("expected an array to have a length of at least 1, found {found}");
        return Err(module.error_at(inst.offset(), message));
    }
    Ok(())
}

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
