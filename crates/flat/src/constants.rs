//! Reading and making constants. A specialization constant is no constant here: its value is open.

use smallvec::{SmallVec, smallvec};
use spirelet_grammar::{Capability, Opcode};

use crate::{Arg, Args, GlobalId, Globals};

/// The bits of each scalar of a value, zero-extended. A matrix goes column by column.
pub type ConstantLanes = SmallVec<[u64; 4]>;

impl Globals {
    /// An undefined value of a type.
    pub fn undef(&self, ty: GlobalId) -> GlobalId {
        self.intern(Opcode::Undef, ty, &[])
    }

    /// Whether `value` is an `OpUndef`.
    pub fn is_undef(&self, value: Arg) -> bool {
        self.opcode(value.global()) == Opcode::Undef
    }

    /// Whether `value` is a constant whose value is known.
    pub fn is_constant(&self, value: Arg) -> bool {
        use Opcode as Op;
        matches!(
            self.opcode(value.global()),
            Op::Constant
                | Op::ConstantTrue
                | Op::ConstantFalse
                | Op::ConstantNull
                | Op::ConstantComposite
                | Op::ConstantCompositeReplicateEXT
        )
    }

    /// The bits of a scalar constant, zero-extended from its width. `true` is 1.
    pub fn bits(&self, value: Arg) -> Option<u64> {
        let constant = &self[value.global()];
        match (constant.opcode(), self.opcode(constant.ty)) {
            (Opcode::ConstantTrue, _) => Some(1),
            (Opcode::ConstantFalse, _) | (Opcode::ConstantNull, Opcode::TypeBool) => Some(0),
            (Opcode::Constant | Opcode::ConstantNull, _) => {
                let spare = 64u32.checked_sub(self.width(constant.ty)?)?;
                let [low, high] = [0, 1].map(|index| u64::from(constant.arg(index).literal()));
                Some((low | high << 32).checked_shl(spare)? >> spare)
            }
            _ => None,
        }
    }

    /// The lanes of a scalar, vector or matrix constant.
    pub fn lanes(&self, value: Arg) -> Option<ConstantLanes> {
        let ty = self[value.global()].ty;
        if !matches!(self.opcode(ty), Opcode::TypeVector | Opcode::TypeMatrix) {
            return Some(smallvec![self.bits(value)?]);
        }
        let mut lanes = ConstantLanes::new();
        for index in 0..self.part_count(ty)? {
            lanes.extend(self.lanes(self.part(value, index)?.into())?);
        }
        Some(lanes)
    }

    /// A member, element or column of an undefined value, or of a constant that lists its parts.
    pub fn part(&self, value: Arg, index: u32) -> Option<GlobalId> {
        let whole = &self[value.global()];
        let ty = self.part_type(whole.ty, index)?;
        // A cooperative matrix has one constituent, which fills it.
        let is_filled = matches!(
            self.opcode(whole.ty),
            Opcode::TypeCooperativeMatrixKHR | Opcode::TypeCooperativeMatrixNV
        );
        match whole.opcode() {
            Opcode::Undef => Some(self.undef(ty)),
            Opcode::ConstantNull => Some(self.zero(ty)),
            Opcode::ConstantCompositeReplicateEXT => Some(whole.arg(0).global()),
            Opcode::ConstantComposite | Opcode::SpecConstantComposite => {
                whole.args.get(if is_filled { 0 } else { index as usize }).map(|it| it.global())
            }
            _ => None,
        }
    }

    /// The constant of a type that has only zero bits.
    pub fn zero(&self, ty: GlobalId) -> GlobalId {
        match self.opcode(ty) {
            Opcode::TypeBool | Opcode::TypeInt | Opcode::TypeFloat => self.scalar(ty, 0),
            _ => self.intern(Opcode::ConstantNull, ty, &[]),
        }
    }

    /// A scalar constant. Bits beyond the width of its type are dropped.
    pub fn scalar(&self, ty: GlobalId, bits: u64) -> GlobalId {
        let Some(width) = self.width(ty) else {
            let opcode = if bits & 1 == 1 { Opcode::ConstantTrue } else { Opcode::ConstantFalse };
            return self.intern(opcode, ty, &[]);
        };
        let is_signed = self.opcode(ty) == Opcode::TypeInt && self[ty].arg(1).literal() != 0;
        let spare = 64 - width.clamp(1, 64);
        let bits = match is_signed {
            true => ((bits << spare) as i64 >> spare) as u64,
            false => bits << spare >> spare,
        };
        let words = [bits as u32, (bits >> 32) as u32].map(Arg::Literal);
        self.intern(Opcode::Constant, ty, &words[..if width > 32 { 2 } else { 1 }])
    }

    /// The scalar, vector or matrix constant with these lanes. One lane fills them all.
    pub fn from_lanes(&self, ty: GlobalId, lanes: &[u64]) -> GlobalId {
        let (Some(count), Some(part)) = (self.part_count(ty), self.part_type(ty, 0)) else {
            return self.scalar(ty, lanes.first().copied().unwrap_or(0));
        };
        let chunks = lanes.chunks(lanes.len().div_ceil(count as usize).max(1)).cycle();
        let parts = chunks.take(count as usize).map(|chunk| self.from_lanes(part, chunk).into());
        self.intern(Opcode::ConstantComposite, ty, &Args::from_iter(parts))
    }

    /// Whether the module may have constants of a type. A shader may hold narrow numbers in its
    /// buffers without the capability to compute on them, and then can only load and convert them.
    pub fn allows_constants(&self, ty: GlobalId) -> bool {
        let lacks = |capability| !self.capabilities.contains(capability);
        !self.contains_type(ty, |part| match (self.opcode(part), self.width(part)) {
            (Opcode::TypeInt, Some(8)) => lacks(Capability::Int8),
            (Opcode::TypeInt, Some(16)) => lacks(Capability::Int16),
            (Opcode::TypeFloat, Some(16)) if self[part].args.len() == 1 => {
                lacks(Capability::Float16)
            }
            _ => false,
        })
    }
}
