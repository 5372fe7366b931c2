//! The kind of target that each decoration belongs on, and the decorations that cannot go together.

use spirelet_grammar::{Decoration as D, Opcode as Op, StorageClass as Class};

/// A kind of target: its description, and the opcodes that define one.
pub(super) type TargetKind = (&'static str, &'static [Op]);

const VARIABLE: TargetKind = ("a variable", &[Op::Variable, Op::UntypedVariableKHR]);
pub(super) const MEMORY_OBJECT: TargetKind = (
    "a variable or a pointer parameter",
    &[
        Op::Variable,
        Op::UntypedVariableKHR,
        Op::FunctionParameter,
        Op::RawAccessChainNV,
        Op::BufferPointerEXT,
    ],
);
const STRUCT: TargetKind = ("a struct type", &[Op::TypeStruct]);
const ARRAY: TargetKind = ("an array type", &[Op::TypeArray, Op::TypeRuntimeArray]);
const STRIDED: TargetKind = (
    "an array or pointer type",
    &[
        Op::TypeArray,
        Op::TypeRuntimeArray,
        Op::TypePointer,
        Op::TypeUntypedPointerKHR,
        Op::TypeNodePayloadArrayAMDX,
    ],
);
const SPECIALIZABLE: TargetKind = (
    "a scalar specialization constant",
    &[
        Op::SpecConstant,
        Op::SpecConstantTrue,
        Op::SpecConstantFalse,
        Op::SpecConstantDataKHR,
        Op::SpecConstantStringAMDX,
    ],
);
const WRAPPING: TargetKind = (
    "integer arithmetic that can wrap",
    &[Op::IAdd, Op::ISub, Op::IMul, Op::ShiftLeftLogical, Op::SNegate, Op::ExtInst],
);
const MEMBER: TargetKind = ("a struct's member", &[]);

pub(super) fn kind_of_target(decoration: D) -> Option<TargetKind> {
    Some(match decoration {
        D::SpecId => SPECIALIZABLE,
        D::Block | D::BufferBlock | D::GLSLShared | D::GLSLPacked | D::CPacked => STRUCT,
        D::ArrayStride => STRIDED,
        D::ArrayStrideIdEXT => ARRAY,
        D::RowMajor | D::ColMajor | D::MatrixStride => MEMBER,
        D::NoPerspective | D::Flat | D::Patch | D::Centroid | D::Sample | D::PerPrimitiveEXT => {
            MEMORY_OBJECT
        }
        D::Restrict
        | D::Aliased
        | D::RestrictPointer
        | D::AliasedPointer
        | D::Volatile
        | D::Coherent => MEMORY_OBJECT,
        D::NonWritable
        | D::NonReadable
        | D::XfbBuffer
        | D::XfbStride
        | D::Component
        | D::Stream => MEMORY_OBJECT,
        D::Invariant | D::Constant | D::Location | D::Index | D::Binding | D::DescriptorSet => {
            VARIABLE
        }
        D::InputAttachmentIndex => VARIABLE,
        D::NoSignedWrap | D::NoUnsignedWrap => WRAPPING,
        _ => return None,
    })
}

pub(super) const NOT_ON_MEMBERS: &[D] = &[
    D::SpecId,
    D::Block,
    D::BufferBlock,
    D::ArrayStride,
    D::ArrayStrideIdEXT,
    D::GLSLShared,
    D::GLSLPacked,
    D::CPacked,
    D::Aliased,
    D::Constant,
    D::Uniform,
    D::UniformId,
    D::SaturatedConversion,
    D::Index,
    D::Binding,
    D::DescriptorSet,
    D::FuncParamAttr,
    D::FPRoundingMode,
    D::FPFastMathMode,
    D::LinkageAttributes,
    D::NoContraction,
    D::InputAttachmentIndex,
    D::Alignment,
    D::MaxByteOffset,
    D::AlignmentId,
    D::MaxByteOffsetId,
    D::NoSignedWrap,
    D::NoUnsignedWrap,
    D::NonUniform,
    D::RestrictPointer,
    D::AliasedPointer,
    D::CounterBuffer,
];
/// The decorations whose target is judged even when they reach it through a group.
pub(super) const FOLLOWED_THROUGH_GROUPS: &[D] =
    &[D::Block, D::BufferBlock, D::Location, D::Component, D::NoSignedWrap, D::NoUnsignedWrap];

pub(super) const REPEATABLE: &[D] =
    &[D::UserSemantic, D::FuncParamAttr, D::CacheControlLoadINTEL, D::CacheControlStoreINTEL];
pub(super) const ROUNDED_INTO: &[Class] = &[
    Class::StorageBuffer,
    Class::PhysicalStorageBuffer,
    Class::Uniform,
    Class::PushConstant,
    Class::Input,
    Class::Output,
];
pub(super) const RIVALS: &[(D, D)] = &[
    (D::Block, D::BufferBlock),
    (D::RowMajor, D::ColMajor),
    (D::Restrict, D::Aliased),
    (D::RestrictPointer, D::AliasedPointer),
    (D::FPFastMathMode, D::NoContraction),
    (D::Offset, D::OffsetIdEXT),
    (D::ArrayStride, D::ArrayStrideIdEXT),
];
