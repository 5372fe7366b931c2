//! A specialization constant's value, as a number and as bits.

use std::fmt;

use spirelet_eval::{FloatFormat, Lane, LaneType};
use spirelet_grammar::Opcode;
use spirelet_words::{Id, Module, Type, encode};

/// The value of a specialization constant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SpecValue {
    /// A boolean.
    Bool(bool),
    /// An integer of a signed type.
    Signed(i64),
    /// An integer of an unsigned type.
    Unsigned(u64),
    /// A float of any width.
    Float(f64),
}

impl SpecValue {
    /// What `bits` mean in the scalar type `ty`.
    pub(crate) fn from_bits(module: &Module<'_>, ty: Id, bits: u64) -> Option<Self> {
        Some(match lane_type(module, ty)? {
            LaneType::Bool => Self::Bool(bits != 0),
            lane @ LaneType::Int(_) if is_signed(module, ty) => {
                Self::Signed(Lane::new(lane, bits).s())
            }
            LaneType::Int(_) => Self::Unsigned(bits),
            // The way through text makes a 32-bit 0.1 read as 0.1, and not as 0.10000000149.
            LaneType::Float(FloatFormat::F32) => {
                Self::Float(f32::from_bits(bits as u32).to_string().parse().ok()?)
            }
            LaneType::Float(format) => Self::Float(format.decode(bits)),
        })
    }
}

impl fmt::Display for SpecValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Signed(value) => value.fmt(f),
            Self::Unsigned(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// The evaluator's form of a scalar type.
pub(crate) fn lane_type(module: &Module<'_>, ty: Id) -> Option<LaneType> {
    Some(match module.ty(ty) {
        Type::Bool => LaneType::Bool,
        Type::Int { width: width @ 1..=64, .. } => LaneType::Int(width),
        Type::Float { width, encoding } => LaneType::Float(FloatFormat::of(width, encoding)?),
        _ => return None,
    })
}

pub(crate) fn is_signed(module: &Module<'_>, ty: Id) -> bool {
    matches!(module.ty(ty), Type::Int { signed: true, .. })
}

/// The bits of the scalar constant that `words` declare, ordinary or not.
pub(crate) fn read_scalar(module: &Module<'_>, words: &[u32]) -> Option<u64> {
    match Opcode(words[0] as u16) {
        Opcode::ConstantTrue | Opcode::SpecConstantTrue => Some(1),
        Opcode::ConstantFalse | Opcode::SpecConstantFalse => Some(0),
        Opcode::Constant | Opcode::SpecConstant => {
            let width = module.scalar_width(words[1]).filter(|width| (1..=64).contains(width))?;
            let bits = u64::from(*words.get(3)?) | u64::from(*words.get(4).unwrap_or(&0)) << 32;
            Some(bits & u64::MAX >> (64 - width))
        }
        _ => None,
    }
}

/// The instruction that declares `id` as a scalar constant with these bits.
pub(crate) fn write_scalar(
    module: &Module<'_>,
    ty: Id,
    id: Id,
    bits: u64,
    is_spec: bool,
) -> Vec<u32> {
    let [if_false, if_true, number] = match is_spec {
        true => [Opcode::SpecConstantFalse, Opcode::SpecConstantTrue, Opcode::SpecConstant],
        false => [Opcode::ConstantFalse, Opcode::ConstantTrue, Opcode::Constant],
    };
    let Some(width) = module.scalar_width(ty) else {
        return instruction(if bits == 0 { if_false } else { if_true }, ty, id, &[]);
    };
    // A narrow signed literal fills its word with its sign.
    let bits =
        if is_signed(module, ty) { Lane::new(LaneType::Int(width), bits).s() as u64 } else { bits };
    instruction(number, ty, id, &[bits as u32, (bits >> 32) as u32][..width.div_ceil(32) as usize])
}

/// The words of an instruction that has a result.
pub(crate) fn instruction(opcode: Opcode, ty: Id, id: Id, operands: &[u32]) -> Vec<u32> {
    encode(opcode, [ty, id].iter().chain(operands).copied())
}
