//! Shows an op to the type rules that binaries are checked by.

use smallvec::SmallVec;
use spirelet_grammar::{Instruction, Opcode, Quantifier};
use spirelet_ir::{Dict, Result, Signedness, SpirvType, Type, TypeData, Value};
use spirelet_typing::{Container, Numeric, RESULT, Slot, Typed, form, kind, type_rule};

use super::constants::is_constant;
use super::{CheckedOp, hints, quirks};
use crate::types::{as_cooperative_matrix, member_count};
use crate::{instruction_of, signature};

/// Checks an op whose instruction has a rule in the tables.
#[inline]
pub(super) fn check(it: CheckedOp<'_>) -> Result<()> {
    let Some(instruction) = quirks::checked_like(it.ir.kind(it.op)).and_then(instruction_of) else {
        return Ok(());
    };
    let Some(rule) = type_rule(instruction) else { return Ok(()) };
    let typed = TypedOp::new(it, instruction);
    rule.check(&typed).map_err(|wrong| {
        let (name, found) = (typed.slot_name(wrong.slot), typed.type_at(wrong.slot));
        let message = format!("needs {name} to be {}, but found {}", wrong.wanted, it.text(found));
        hints::suggest_sibling(it, found, it.error(message))
    })?;
    quirks::check_stricter_types(it)
}

struct TypedOp<'a> {
    it: CheckedOp<'a>,
    instruction: Instruction,
    /// Each operand of the instruction. One that an attribute spells has no value.
    operands: SmallVec<[Option<Value>; 6]>,
}

impl<'a> TypedOp<'a> {
    #[inline]
    fn new(it: CheckedOp<'a>, instruction: Instruction) -> Self {
        let (mut values, mut operands) =
            (it.ir.operands(it.op).iter().copied().map(Some), SmallVec::new());
        if it.ir.attrs(it.op) != Dict::EMPTY {
            for slot in signature::slots(instruction) {
                match it.ir.attr(it.op, slot.name) {
                    Some(_) => operands.push(None),
                    None if slot.quantifier == Quantifier::Variadic => break,
                    None => operands.extend(values.next()),
                }
            }
        }
        operands.extend(values);
        Self { it, instruction, operands }
    }
}

impl Typed for TypedOp<'_> {
    type Type = Type;

    fn slot_count(&self) -> usize {
        1 + self.operands.len()
    }

    fn type_at(&self, slot: Slot) -> Type {
        match slot.checked_sub(1).map(|at| self.operands.get(at)) {
            None => self.it.result(),
            Some(Some(&Some(value))) => self.it.ir.type_of(value),
            // A keyword stands for a 32-bit constant.
            Some(Some(None)) => Type::I32,
            Some(None) => Type::NONE,
        }
    }

    fn is_constant_at(&self, slot: Slot) -> bool {
        let value = slot.checked_sub(1).and_then(|at| *self.operands.get(at)?);
        value.is_none_or(|value| is_constant(self.it.ir, value))
    }

    fn numeric(&self, ty: Type) -> Numeric<Type> {
        let ir = self.it.ir;
        let (form, count, component) = match ir.as_vector_type(ty) {
            Some((count, component)) => (form::VECTOR, count, component),
            None => match as_cooperative_matrix(ir, ty) {
                Some(matrix) => {
                    let size = |extent| ir.as_int(extent).unwrap_or(0) as u32;
                    (
                        form::COOPERATIVE,
                        size(matrix.rows).wrapping_mul(size(matrix.columns)),
                        matrix.element,
                    )
                }
                None => (form::SCALAR, 1, ty),
            },
        };
        let (kind, width) = match *ir.type_data(component) {
            TypeData::Int { width: 1, .. } => (kind::BOOL, 1),
            TypeData::Int { width, signedness: Signedness::Signed } => {
                let is_minded = quirks::minds_signedness(ir.kind(self.it.op));
                (if is_minded { kind::SIGNED } else { kind::INT }, width)
            }
            TypeData::Int { width, .. } => (kind::UNSIGNED, width),
            TypeData::Float(format) => (kind::FLOAT, format.width()),
            _ => (0, 0),
        };
        Numeric { kind, form, width, count, component }
    }

    fn container(&self, ty: Type) -> Container<Type> {
        let ir = self.it.ir;
        match (ir.as_spirv_type(ty), ir.struct_body(ty).map(|body| &*body.members)) {
            (Some(&SpirvType::Pointer { pointee, class, .. }), _) => {
                Container::Pointer(class, Some(pointee))
            }
            (Some(&SpirvType::UntypedPointer { class, .. }), _) => Container::Pointer(class, None),
            (Some(&SpirvType::Array { element, .. }), _) => {
                Container::Array(element, member_count(ir, ty).map(u64::from))
            }
            (Some(&SpirvType::Matrix { column, columns }), _) => Container::Matrix(column, columns),
            (_, Some([first, second])) => Container::Pair(first.ty, second.ty),
            _ => Container::Other,
        }
    }

    fn declared_by(&self, ty: Type) -> Opcode {
        match self.it.ir.as_spirv_type(ty) {
            Some(&SpirvType::Other { opcode, .. }) => opcode,
            _ if ty == Type::NONE => Opcode::TypeVoid,
            _ => Opcode::Nop,
        }
    }

    fn show_type(&self, ty: Type) -> String {
        self.it.text(ty)
    }

    fn slot_name(&self, slot: Slot) -> String {
        match signature::slots(self.instruction).nth(slot.wrapping_sub(1)) {
            _ if slot == RESULT => "its result".to_owned(),
            Some(operand) => format!("`{}`", operand.name),
            None => format!("operand {slot}"),
        }
    }
}
