//! What passes may assume about each instruction.
//!
//! An instruction gets the traits of its class unless it is listed by name. Classes that mix
//! effects get none, so an instruction from a newer grammar is safe without an entry here.

use spirelet_grammar::{Class, ExtSet, Instruction};
use spirelet_ir::{OpKind, Traits};

use crate::op::{self, cl, gl};
use crate::table::kind_of;

pub(crate) const fn traits(instruction: Instruction) -> Traits {
    let (kind, mut at) = (kind_of(instruction), 0);
    while at < BY_NAME.len() {
        if contains(BY_NAME[at].1, kind) {
            return BY_NAME[at].0;
        }
        at += 1;
    }
    match (instruction.class(), instruction.set()) {
        _ if !instruction.has_result_type() => Traits::NONE,
        (Class::Arithmetic | Class::Bit | Class::Composite | Class::Conversion, _)
        | (Class::RelationalAndLogical, _)
        | (_, Some(ExtSet::Glsl | ExtSet::OpenCl | ExtSet::AmdTrinaryMinMax)) => Traits::PURE,
        // `OpSampledImage` is among these: it must stay in the block that uses it.
        (Class::Derivative | Class::Image | Class::NonUniform, _) => Traits::READS,
        _ => Traits::NONE,
    }
}

const fn contains(kinds: &[OpKind], kind: OpKind) -> bool {
    let mut at = 0;
    while at < kinds.len() && kinds[at].index != kind.index {
        at += 1;
    }
    at < kinds.len()
}

#[rustfmt::skip]
const BY_NAME: &[(Traits, &[OpKind])] = &[
    (Traits::TERMINATOR.and(Traits::TWO_WAY_BRANCH), &[op::BranchConditional]),
    (Traits::TERMINATOR.and(Traits::SWITCH), &[op::Switch]),
    (Traits::TERMINATOR, &[
        op::Branch, op::Return, op::ReturnValue, op::Kill, op::Unreachable, op::AbortKHR,
        op::TerminateInvocation, op::IgnoreIntersectionKHR, op::TerminateRayKHR,
        op::EmitMeshTasksEXT,
    ]),
    (Traits::ISOLATED, &[op::GraphARM]),
    (Traits::PURE.and(Traits::CONSTANT), &[op::Constant]),
    (Traits::PURE.and(Traits::COMMUTATIVE), &[
        op::IAdd, op::IMul, op::FAdd, op::FMul, op::IAddCarry, op::UMulExtended, op::SMulExtended,
        op::SDot, op::UDot, op::BitwiseAnd, op::BitwiseOr, op::BitwiseXor, op::IEqual,
        op::INotEqual, op::FOrdEqual, op::FOrdNotEqual, op::FUnordEqual, op::FUnordNotEqual,
        op::Ordered, op::Unordered, op::LogicalAnd, op::LogicalOr, op::LogicalEqual,
        op::LogicalNotEqual,
    ]),
    (Traits::PURE, &[
        op::Undef, op::SizeOf, op::ConstantNull, op::ConstantComposite, op::ConstantSampler,
        op::ConstantCompositeReplicateEXT, op::GraphConstantARM, op::CooperativeMatrixLengthKHR,
        op::CooperativeMatrixLengthNV, op::AccessChain, op::InBoundsAccessChain,
        op::PtrAccessChain, op::InBoundsPtrAccessChain, op::UntypedAccessChainKHR,
        op::UntypedInBoundsAccessChainKHR, op::UntypedPtrAccessChainKHR,
        op::UntypedInBoundsPtrAccessChainKHR, op::PtrEqual, op::PtrNotEqual, op::PtrDiff,
        op::ArrayLength, op::Image, op::ImageQuerySize,
    ]),
    // Other invocations take part in these, or they read an input.
    (Traits::READS, &[
        op::CooperativeMatrixMulAddKHR, op::CooperativeMatrixConvertNV,
        op::CooperativeMatrixTransposeNV, op::CompositeConstructCoopMatQCOM,
        op::CompositeExtractCoopMatQCOM, op::GroupBroadcast, op::GroupIAdd, op::GroupFAdd,
        op::GroupFMin, op::GroupUMin, op::GroupSMin, op::GroupFMax, op::GroupUMax, op::GroupSMax,
        op::GroupIMulKHR, op::GroupFMulKHR, op::GroupNonUniformRotateKHR,
        gl::InterpolateAtCentroid, gl::InterpolateAtSample, gl::InterpolateAtOffset,
    ]),
    // These go through a pointer, call a function, may be volatile, or extend the op before them.
    (Traits::NONE, &[
        op::ImageRead, op::ImageSparseRead, op::CooperativeMatrixReduceNV,
        op::CompositeConstructContinuedINTEL, gl::Modf, gl::Frexp, cl::fract, cl::frexp,
        cl::lgamma_r, cl::modf, cl::remquo, cl::sincos, cl::vloadn, cl::vload_half,
        cl::vload_halfn, cl::vloada_halfn, cl::vstoren, cl::vstore_half, cl::vstore_half_r,
        cl::vstore_halfn, cl::vstore_halfn_r, cl::vstorea_halfn, cl::vstorea_halfn_r, cl::printf,
        cl::prefetch,
    ]),
];
