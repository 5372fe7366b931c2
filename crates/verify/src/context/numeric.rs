//! Scalars, vectors and cooperative matrices, seen as a component type and a count.

use spirelet_grammar::Opcode;
use spirelet_typing::{Numeric, form, kind};
use spirelet_words::Id;

use super::ModuleFacts;

impl ModuleFacts<'_> {
    #[inline]
    pub(crate) fn numeric(&self, ty: Id) -> Numeric<Id> {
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
