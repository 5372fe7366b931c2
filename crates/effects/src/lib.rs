//! What each instruction does besides giving a result: the one table that every pass consults.
//!
//! An instruction has the effects of its class unless it is listed by name. A class that mixes
//! effects is [`Effects::UNKNOWN`], so an instruction from a newer grammar is safe with no entry.
//! The table speaks of an instruction whatever its operands. Those can add to it, as `Volatile`
//! does, and they say which storage class a [`Reach::Operand`] means.

mod memory;

use spirelet_grammar::{Class, ExtSet, Instruction, Opcode as Op, glsl, opencl};

pub use memory::MemorySet;

/// The memory that an instruction can read or write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// None that can change. Sampled images, for one, cannot.
    Nothing,
    /// What the pointer operand with this index points into.
    Operand(u8),
    /// The texels of storage images.
    Images,
    /// All that other invocations can see.
    Shared,
    /// Any memory, and any other state.
    Everything,
}

/// What an instruction does to control flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// Control goes on to the next instruction.
    Next,
    /// It ends its block, and control goes to another.
    Branch,
    /// It returns from its function.
    Return,
    /// It ends the invocation, or is never reached.
    Stop,
}

/// The effects of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// What its result can depend on, besides its operands.
    pub reads: Reach,
    /// What it can change.
    pub writes: Reach,
    /// Where control goes after it.
    pub transfer: Transfer,
    /// Whether it depends on which other invocations run it, so that no pass may change those.
    pub is_convergent: bool,
    /// Whether it is harmless on any operands, so that it may run where it would not have.
    pub can_speculate: bool,
}

impl Effects {
    /// The effects to assume when nothing is known.
    pub const UNKNOWN: Self =
        Self { reads: Reach::Everything, writes: Reach::Everything, ..CONVERGENT };

    /// The effects of `instruction`.
    #[inline]
    pub const fn of(instruction: Instruction) -> Self {
        TABLE[instruction.index()]
    }

    /// Whether it can go once its result is unused.
    pub const fn is_removable(self) -> bool {
        matches!((self.writes, self.transfer), (Reach::Nothing, Transfer::Next))
    }

    /// Whether its operands alone decide its result, and it does nothing else.
    pub const fn is_pure(self) -> bool {
        self.is_removable() && matches!(self.reads, Reach::Nothing) && !self.is_convergent
    }

    /// Whether it ends its block.
    pub const fn is_terminator(self) -> bool {
        !matches!(self.transfer, Transfer::Next)
    }
}

/// Whether the first two operands of `instruction` can change places.
#[rustfmt::skip]
pub const fn is_commutative(instruction: Instruction) -> bool {
    matches!(
        instruction.opcode(),
        Op::IAdd | Op::IMul | Op::FAdd | Op::FMul | Op::IAddCarry | Op::UMulExtended
            | Op::SMulExtended | Op::SDot | Op::UDot | Op::BitwiseAnd | Op::BitwiseOr
            | Op::BitwiseXor | Op::IEqual | Op::INotEqual | Op::FOrdEqual | Op::FOrdNotEqual
            | Op::FUnordEqual | Op::FUnordNotEqual | Op::Ordered | Op::Unordered | Op::LogicalAnd
            | Op::LogicalOr | Op::LogicalEqual | Op::LogicalNotEqual
    )
}

/// Any operands will do.
const TOTAL: Effects = Effects {
    reads: Reach::Nothing,
    writes: Reach::Nothing,
    transfer: Transfer::Next,
    is_convergent: false,
    can_speculate: true,
};

/// Some operands, such as a divisor of zero, make its behaviour undefined.
const PARTIAL: Effects = Effects { can_speculate: false, ..TOTAL };
const CONVERGENT: Effects = Effects { is_convergent: true, ..PARTIAL };

/// It is ordered with the accesses of other invocations, and makes their writes visible.
const SYNCHRONIZES: Effects = Effects { reads: Reach::Shared, writes: Reach::Shared, ..CONVERGENT };

const fn reads(reads: Reach) -> Effects {
    Effects { reads, ..PARTIAL }
}

const fn writes(writes: Reach) -> Effects {
    Effects { writes, ..PARTIAL }
}

static TABLE: [Effects; Instruction::COUNT] = {
    let (mut table, mut index) = ([Effects::UNKNOWN; Instruction::COUNT], 0);
    while let Some(instruction) = Instruction::from_index(index) {
        table[index] = match instruction.set() {
            None => of_core(instruction),
            Some(ExtSet::Glsl) => of_glsl(instruction.number()),
            Some(ExtSet::OpenCl) => of_opencl(instruction.number()),
            Some(ExtSet::AmdTrinaryMinMax) => TOTAL,
            Some(_) => Effects::UNKNOWN,
        };
        index += 1;
    }
    table
};

#[rustfmt::skip]
const fn of_core(instruction: Instruction) -> Effects {
    match instruction.opcode() {
        Op::Branch | Op::BranchConditional | Op::Switch => {
            Effects { transfer: Transfer::Branch, ..PARTIAL }
        }
        Op::Return | Op::ReturnValue => Effects { transfer: Transfer::Return, ..PARTIAL },
        Op::Unreachable => Effects { transfer: Transfer::Stop, ..PARTIAL },
        Op::Kill | Op::TerminateInvocation | Op::AbortKHR | Op::IgnoreIntersectionKHR
        | Op::TerminateRayKHR | Op::EmitMeshTasksEXT => {
            Effects { transfer: Transfer::Stop, ..Effects::UNKNOWN }
        }

        Op::Load => reads(Reach::Operand(0)),
        Op::Store => writes(Reach::Operand(0)),
        Op::CopyMemory | Op::CopyMemorySized => {
            Effects { reads: Reach::Operand(1), ..writes(Reach::Operand(0)) }
        }
        Op::CooperativeMatrixLoadKHR => Effects { reads: Reach::Operand(0), ..CONVERGENT },
        Op::CooperativeMatrixStoreKHR => Effects { writes: Reach::Operand(0), ..CONVERGENT },
        Op::ImageRead | Op::ImageSparseRead => reads(Reach::Images),
        Op::ImageWrite => writes(Reach::Images),
        Op::ControlBarrier | Op::MemoryBarrier => SYNCHRONIZES,

        Op::Undef | Op::SizeOf | Op::Constant | Op::ConstantNull | Op::ConstantComposite
        | Op::ConstantSampler | Op::ConstantCompositeReplicateEXT | Op::GraphConstantARM
        | Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV | Op::AccessChain
        | Op::InBoundsAccessChain | Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR
        | Op::ImageSparseTexelsResident => TOTAL,

        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod | Op::ConvertFToU | Op::ConvertFToS
        | Op::VectorExtractDynamic | Op::VectorInsertDynamic | Op::PtrAccessChain
        | Op::InBoundsPtrAccessChain | Op::UntypedPtrAccessChainKHR
        | Op::UntypedInBoundsPtrAccessChainKHR | Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff
        | Op::ArrayLength | Op::UntypedArrayLengthKHR | Op::ImageTexelPointer | Op::SampledImage
        | Op::Image | Op::ImageFetch | Op::ImageSparseFetch | Op::ImageSampleExplicitLod
        | Op::ImageSampleDrefExplicitLod | Op::ImageSampleProjExplicitLod
        | Op::ImageSampleProjDrefExplicitLod | Op::ImageSparseSampleExplicitLod
        | Op::ImageSparseSampleDrefExplicitLod | Op::ImageQueryFormat | Op::ImageQueryOrder
        | Op::ImageQuerySizeLod | Op::ImageQuerySize | Op::ImageQueryLevels
        | Op::ImageQuerySamples => PARTIAL,

        // A gather can take a bias, and then has an implicit level as these samples do.
        Op::ImageSampleImplicitLod | Op::ImageSampleDrefImplicitLod | Op::ImageSampleProjImplicitLod
        | Op::ImageSampleProjDrefImplicitLod | Op::ImageSparseSampleImplicitLod
        | Op::ImageSparseSampleDrefImplicitLod | Op::ImageQueryLod | Op::ImageGather
        | Op::ImageDrefGather | Op::ImageSparseGather | Op::ImageSparseDrefGather
        | Op::CooperativeMatrixMulAddKHR | Op::CooperativeMatrixMulAddNV
        | Op::CooperativeMatrixConvertNV | Op::CooperativeMatrixTransposeNV
        | Op::CompositeConstructCoopMatQCOM | Op::CompositeExtractCoopMatQCOM | Op::GroupAll
        | Op::GroupAny | Op::GroupBroadcast | Op::GroupIAdd | Op::GroupFAdd | Op::GroupFMin
        | Op::GroupUMin | Op::GroupSMin | Op::GroupFMax | Op::GroupUMax | Op::GroupSMax
        | Op::GroupIMulKHR | Op::GroupFMulKHR | Op::GroupNonUniformRotateKHR
        | Op::SubgroupBallotKHR | Op::SubgroupFirstInvocationKHR | Op::SubgroupAllKHR
        | Op::SubgroupAnyKHR | Op::SubgroupAllEqualKHR | Op::SubgroupReadInvocationKHR => CONVERGENT,

        // The first calls a function, and the second extends the instruction before it.
        Op::CooperativeMatrixReduceNV | Op::CompositeConstructContinuedINTEL => Effects::UNKNOWN,

        _ => match instruction.class() {
            Class::Atomic => SYNCHRONIZES,
            _ if !instruction.has_result_type() => Effects::UNKNOWN,
            Class::Arithmetic | Class::Bit | Class::Composite | Class::Conversion
            | Class::RelationalAndLogical => TOTAL,
            Class::Derivative | Class::NonUniform => CONVERGENT,
            Class::Image => Effects { reads: Reach::Everything, ..CONVERGENT },
            _ => Effects::UNKNOWN,
        },
    }
}

const fn of_glsl(number: u32) -> Effects {
    match number {
        glsl::Modf | glsl::Frexp => writes(Reach::Operand(1)),
        glsl::InterpolateAtCentroid | glsl::InterpolateAtSample | glsl::InterpolateAtOffset => {
            Effects { reads: Reach::Operand(0), ..CONVERGENT }
        }
        _ => TOTAL,
    }
}

#[rustfmt::skip]
const fn of_opencl(number: u32) -> Effects {
    use opencl::*;
    #[expect(non_upper_case_globals, reason = "the names are the grammar's")]
    match number {
        fract | frexp | lgamma_r | modf | sincos => writes(Reach::Operand(1)),
        remquo | vstoren | vstore_half | vstore_half_r | vstore_halfn | vstore_halfn_r
        | vstorea_halfn | vstorea_halfn_r => writes(Reach::Operand(2)),
        vloadn | vload_half | vload_halfn | vloada_halfn => reads(Reach::Operand(1)),
        printf | prefetch => Effects::UNKNOWN,
        _ => TOTAL,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_instruction_with_a_result_is_removable() {
        let mut removable = Instruction::all().filter(|&it| Effects::of(it).is_removable());
        assert_eq!(removable.find(|it| !it.has_result_type()), None);
    }

    #[test]
    fn an_instruction_that_takes_a_scope_is_never_pure() {
        let takes_scope = |instruction: &Instruction| {
            instruction
                .operands()
                .iter()
                .any(|it| it.kind == spirelet_grammar::OperandKind::IdScope)
        };
        assert_eq!(
            Instruction::all().filter(takes_scope).find(|&it| Effects::of(it).is_pure()),
            None
        );
    }
}
