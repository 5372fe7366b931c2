//! Checks an op against its family.
//!
//! These rules refuse only what both MLIR and SPIR-V refuse. All others apply to the words that
//! export makes, as do all rules for the forms of an op that MLIR lacks.

use std::fmt::Display;

use spirelet_grammar::{Capability, Category, Opcode, OperandKind, Quantifier};
use spirelet_ir::{Attr, Error, Ir, Op, Result, SpirvType, Traits, Type, Value};

use super::class::lane;
use super::property::Property;
use super::{Family, Home, Slot, hints};
use crate::ops::declares;
use crate::signature::{self, Form};
use crate::table::{family_of, instruction_of};

/// An op that has the parts that its family lists.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub ir: &'a Ir,
    pub op: Op,
}

impl Subject<'_> {
    #[inline]
    pub fn operand(self, at: usize) -> Value {
        self.ir.operands(self.op)[at]
    }

    /// The type of an operand.
    #[inline]
    pub fn ty(self, at: usize) -> Type {
        self.ir.type_of(self.operand(at))
    }

    /// The type of the result, or `none`.
    #[inline]
    pub fn result(self) -> Type {
        self.ir.result_type(self.op).unwrap_or(Type::NONE)
    }

    /// The number of an enumerant or mask.
    pub fn word(self, property: &Property) -> Option<u32> {
        property.word(self.ir, self.op)
    }

    /// A type in backquotes.
    pub fn text(self, ty: Type) -> String {
        format!("`{}`", self.ir.type_text(ty))
    }

    /// An error whose message follows the op's name.
    pub fn error(self, message: impl Display) -> Error {
        self.ir.error(self.op, message)
    }

    /// Fails with "needs `wanted`, found `found`" unless the rule holds.
    #[inline]
    pub fn needs(self, holds: bool, wanted: impl Display, found: Type) -> Result<()> {
        if holds { Ok(()) } else { Err(self.mismatch(&wanted, found)) }
    }

    /// Fails unless the part of the op called `what` has the type `wanted`.
    #[inline]
    pub fn needs_type(self, what: impl Display, wanted: Type, found: Type) -> Result<()> {
        if wanted == found {
            return Ok(());
        }
        Err(self.mismatch(&format_args!("{what} to be {}", self.text(wanted)), found))
    }

    #[cold]
    fn mismatch(self, wanted: &dyn Display, found: Type) -> Error {
        self.error(format_args!("needs {wanted}, found {}", self.text(found)))
    }
}

pub(crate) fn verify(ir: &Ir, op: Op) -> Result<()> {
    let Some(family) = family_of(ir.kind(op)) else { return Ok(()) };
    let it = Subject { ir, op };
    check(it, family).or_else(|error| if is_beyond_mlir(it, family) { Ok(()) } else { Err(error) })
}

#[inline]
fn check(it: Subject<'_>, family: &Family) -> Result<()> {
    let Subject { ir, op } = it;
    if let Some((what, found, bounds)) = family.miscount(ir, op) {
        return Err(wrong_count(it, what, found, bounds));
    }
    family.properties.iter().try_for_each(|property| check_property(it, property))?;
    for (at, &operand) in ir.own_operands(op).iter().enumerate() {
        let slot = &family.operands[at.min(family.operands.len() - 1)];
        check_slot(it, family, slot, ir.type_of(operand))?;
    }
    if let Some(slot) = &family.result {
        ir.result_types(op).try_for_each(|ty| check_slot(it, family, slot, ty))?;
    }
    check_home(it, family.home)?;
    family.rule.map_or(Ok(()), |rule| rule(it))
}

#[cold]
fn wrong_count(it: Subject<'_>, what: &str, found: usize, bounds: (usize, usize)) -> Error {
    let wanted = match bounds {
        (fewest, usize::MAX) => format!("{fewest} or more"),
        (fewest, most) if fewest == most => most.to_string(),
        (fewest, most) => format!("{fewest} or {most}"),
    };
    it.error(format!("has the wrong number of {what}: expected {wanted}, found {found}"))
}

#[inline]
fn check_property(it: Subject<'_>, property: &Property) -> Result<()> {
    let found = match it.ir.attr(it.op, property.name) {
        Some(attr) if !property.accepts(it.ir, attr) => format!("`{}`", it.ir.attr_text(attr)),
        None if property.is_required => "none".to_owned(),
        _ => return Ok(()),
    };
    let (name, wanted) = (property.name, property.wanted());
    Err(it.error(format!("needs {wanted} as its attribute `{name}`, found {found}")))
}

#[inline]
fn check_slot(it: Subject<'_>, family: &Family, slot: &Slot, ty: Type) -> Result<()> {
    let Slot { name, class, tie, .. } = *slot;
    if !(class.holds)(it.ir, ty) {
        let error = it.mismatch(&format_args!("its {name} to be {}", class.wanted), ty);
        return Err(hints::suggest_sibling(it, ty, error));
    }
    match tie.source() {
        Some(at) if !tie.allows(it.ir, it.ty(at), ty) => {
            let (relation, source) = (tie.describe(), family.operands[at].name);
            let wanted =
                format!("its {name} to have {relation} its {source} ({})", it.text(it.ty(at)));
            Err(it.mismatch(&wanted, ty))
        }
        _ => Ok(()),
    }
}

#[inline]
fn check_home(it: Subject<'_>, home: Home) -> Result<()> {
    let Subject { ir, op } = it;
    let is_module = |op| ir.has_trait(op, Traits::SYMBOL_TABLE);
    let place = match home {
        Home::Function if function_around(ir, op).is_none() => "inside a function".to_owned(),
        Home::Module if !ir.parent_op(op).is_none_or(is_module) => {
            "directly in a module".to_owned()
        }
        Home::Parent(kinds) if !ir.parent_op(op).is_some_and(|it| kinds.contains(&ir.kind(it))) => {
            let names: Vec<&str> = kinds.iter().map(|&kind| ir.kind_name(kind)).collect();
            format!("directly in a `{}`", names.join("` or a `"))
        }
        _ => return Ok(()),
    };
    Err(it.error(format!("can only stand {place}")))
}

/// The function, of any dialect, that holds `op`.
#[inline]
pub(crate) fn function_around(ir: &Ir, op: Op) -> Option<Op> {
    let boundary = Traits::ISOLATED.and(Traits::SYMBOL_TABLE);
    let outer = ir.ancestors(op).skip(1).find(|&outer| ir.has_trait(outer, boundary));
    outer.filter(|&outer| !ir.has_trait(outer, Traits::SYMBOL_TABLE))
}

/// Whether the op has a form of its instruction that MLIR lacks, and so its family does too.
#[cold]
fn is_beyond_mlir(it: Subject<'_>, family: &Family) -> bool {
    let Subject { ir, op } = it;
    let Some(instruction) = instruction_of(ir.kind(op)) else { return false };
    let (count, fixed) = (ir.own_operands(op).len(), family.fixed_operands());
    let mut slots = signature::slots(instruction);
    let required =
        slots.clone().filter(|it| it.form == Form::Value && it.quantifier == Quantifier::One);
    let omits_optional = (required.count()..fixed).contains(&count) && count > 0;
    let moves_operand = slots.any(|slot| {
        let is_property = family.properties.iter().any(|property| property.name == slot.name);
        match ir.attr(op, slot.name) {
            Some(_) if slot.is_id() => !is_property,
            Some(attr) => count > fixed && selects_ids(ir, attr, slot),
            None => slot.is_id() && is_property && count > fixed,
        }
    });
    let mut types = ir.operand_types(op).chain(ir.result_types(op));
    let has_any_lanes = || declares(ir, op, &[Capability::VectorAnyINTEL]);
    let is_odd_vector = |ty| ir.as_vector_type(ty).is_some() && lane(ir, ty) == ty;
    omits_optional
        || moves_operand
        || ir.attr(op, "result_type").is_some()
        || types.any(|ty| stands_in(ir, ty) || (is_odd_vector(ty) && has_any_lanes()))
}

/// Whether a mask has a bit that brings an id with it.
fn selects_ids(ir: &Ir, attr: Attr, slot: signature::Slot) -> bool {
    let bits = ir.as_spirv_enum(attr, slot.kind).into_iter().flat_map(|it| slot.kind.selected(it));
    slot.kind == OperandKind::MemoryAccess
        && bits.flat_map(|bit| bit.parameters).any(|it| it.kind.category() == Category::Id)
}

/// Whether `ty` is one that MLIR lacks, and that instructions take in place of one that it has.
fn stands_in(ir: &Ir, ty: Type) -> bool {
    match ir.as_spirv_type(ty) {
        Some(SpirvType::UntypedPointer { .. }) => true,
        Some(&SpirvType::Other { opcode, .. }) => {
            (Opcode::TypeVoid..=Opcode::TypeImage).contains(&opcode)
                || matches!(
                    opcode,
                    Opcode::TypeSampledImage
                        | Opcode::TypeVectorIdEXT
                        | Opcode::TypeCooperativeMatrixNV
                )
        }
        _ => false,
    }
}
