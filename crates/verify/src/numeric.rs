//! Scalars, vectors and cooperative matrices, seen as a component type and a count.

use spirelet_grammar::Opcode;
use spirelet_words::Id;

use crate::context::Context;

/// The kinds of component, as bits so that a pattern can allow several.
pub(crate) mod kind {
    pub(crate) const BOOL: u8 = 1;
    pub(crate) const UNSIGNED: u8 = 2;
    pub(crate) const SIGNED: u8 = 4;
    pub(crate) const INT: u8 = UNSIGNED | SIGNED;
    pub(crate) const FLOAT: u8 = 8;
}

/// The ways to group components, as bits too.
pub(crate) mod form {
    pub(crate) const SCALAR: u8 = 1;
    pub(crate) const VECTOR: u8 = 2;
    pub(crate) const COOPERATIVE: u8 = 4;
}

/// A type as arithmetic sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numeric {
    /// One bit of [`kind`], or 0 when the components are no numbers or booleans.
    pub(crate) kind: u8,
    /// One bit of [`form`].
    pub(crate) form: u8,
    /// Bits in a component.
    pub(crate) width: u32,
    /// The number of components, or 0 when a specialization constant decides it.
    pub(crate) count: u32,
    /// The component type.
    pub(crate) component: Id,
}

impl Numeric {
    pub(crate) fn is(self, kinds: u8) -> bool {
        self.kind & kinds != 0
    }

    pub(crate) fn is_vector(self) -> bool {
        self.form == form::VECTOR
    }

    pub(crate) fn may_count(self, count: u32) -> bool {
        self.count == count || self.count == 0 || count == 0
    }
}

impl Context<'_> {
    #[inline]
    pub(crate) fn numeric(&self, ty: Id) -> Numeric {
        let mut numeric =
            Numeric { kind: 0, form: form::SCALAR, width: 0, count: 1, component: ty };
        let Some(mut def) = self.def(ty) else { return numeric };
        let known = |word| self.int_constant(def.word(word)).unwrap_or(0) as u32;
        (numeric.form, numeric.count) = match def.opcode() {
            Opcode::TypeVector => (form::VECTOR, def.word(3)),
            Opcode::TypeVectorIdEXT => (form::VECTOR, known(3)),
            Opcode::TypeCooperativeMatrixKHR | Opcode::TypeCooperativeMatrixNV => {
                (form::COOPERATIVE, known(4).wrapping_mul(known(5)))
            }
            _ => (form::SCALAR, 1),
        };
        if numeric.form != form::SCALAR {
            numeric.component = def.word(2);
            def = self.def(numeric.component).unwrap_or(def);
        }
        (numeric.kind, numeric.width) = match def.opcode() {
            Opcode::TypeBool => (kind::BOOL, 1),
            Opcode::TypeInt if def.word(3) == 0 => (kind::UNSIGNED, def.word(2)),
            Opcode::TypeInt => (kind::SIGNED, def.word(2)),
            Opcode::TypeFloat => (kind::FLOAT, def.word(2)),
            _ => (0, 0),
        };
        numeric
    }
}
