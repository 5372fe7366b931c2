//! What each decoration can be put on, and which cannot go together.

use spirelet_grammar::{
    BuiltIn, Capability, Decoration as D, MemoryModel, Opcode as Op, StorageClass as Class, Version,
};
use spirelet_words::{Decorated, Id, Type};

use crate::context::Context;
use crate::context::traits::DESCRIPTOR_TYPES;
use crate::report::{Report, Verdict, ensure};
use crate::rules::scope;
use crate::vulkan;
use spirelet_typing::pattern::I32;

/// A kind of target: its description, and the opcodes that define one.
type Kind = (&'static str, &'static [Op]);

const VARIABLE: Kind = ("a variable", &[Op::Variable, Op::UntypedVariableKHR]);
const MEMORY_OBJECT: Kind = (
    "a variable or a pointer parameter",
    &[
        Op::Variable,
        Op::UntypedVariableKHR,
        Op::FunctionParameter,
        Op::RawAccessChainNV,
        Op::BufferPointerEXT,
    ],
);
const STRUCT: Kind = ("a struct type", &[Op::TypeStruct]);
const ARRAY: Kind = ("an array type", &[Op::TypeArray, Op::TypeRuntimeArray]);
const STRIDED: Kind = (
    "an array or pointer type",
    &[
        Op::TypeArray,
        Op::TypeRuntimeArray,
        Op::TypePointer,
        Op::TypeUntypedPointerKHR,
        Op::TypeNodePayloadArrayAMDX,
    ],
);
const SPECIALIZABLE: Kind = (
    "a scalar specialization constant",
    &[
        Op::SpecConstant,
        Op::SpecConstantTrue,
        Op::SpecConstantFalse,
        Op::SpecConstantDataKHR,
        Op::SpecConstantStringAMDX,
    ],
);
const WRAPPING: Kind = (
    "integer arithmetic that can wrap",
    &[
        Op::IAdd,
        Op::ISub,
        Op::IMul,
        Op::ShiftLeftLogical,
        Op::SNegate,
        Op::ExtInst,
        Op::SpecConstantOp,
    ],
);
const MEMBER: Kind = ("a struct's member", &[]);

fn kind_of_target(decoration: D) -> Option<Kind> {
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

const NOT_ON_MEMBERS: &[D] = &[
    D::SpecId,
    D::Block,
    D::BufferBlock,
    D::ArrayStride,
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
const REPEATABLE: &[D] =
    &[D::UserSemantic, D::FuncParamAttr, D::CacheControlLoadINTEL, D::CacheControlStoreINTEL];
const RIVALS: &[(D, D)] = &[
    (D::Block, D::BufferBlock),
    (D::RowMajor, D::ColMajor),
    (D::Restrict, D::Aliased),
    (D::RestrictPointer, D::AliasedPointer),
];

pub(crate) fn check<'a>(cx: &'a Context<'a>, report: &mut Report) {
    let mut seen = Vec::new();
    for on_one_target in
        cx.all_decorations().chunk_by(|a, b| (a.target, a.member) == (b.target, b.member))
    {
        if matches!(cx.opcode_of(on_one_target[0].target), Op::Nop | Op::DecorationGroup) {
            continue;
        }
        seen.clear();
        for decorated in on_one_target {
            report.note(
                decorated.inst,
                is_new(cx, decorated, &mut seen).and_then(|()| one(cx, decorated)),
            );
        }
    }
}

fn show_target(cx: &Context<'_>, decorated: &Decorated<'_>) -> String {
    decorated.member.map_or_else(
        || cx.show(decorated.target),
        |member| cx.show_member(decorated.target, member),
    )
}

/// Compilers put one group on targets of several kinds, and validators do not follow it there.
fn is_excused(cx: &Context<'_>, decorated: &Decorated<'_>) -> bool {
    !cx.is_strict && decorated.inst.word(1) != decorated.target
}

/// `seen` holds each decoration that the target already has, once.
fn is_new(cx: &Context<'_>, decorated: &Decorated<'_>, seen: &mut Vec<D>) -> Verdict {
    let decoration = decorated.decoration;
    let is_plain = matches!(decorated.inst.opcode(), Op::Decorate | Op::MemberDecorate);
    if !is_plain || is_excused(cx, decorated) || REPEATABLE.contains(&decoration) {
        return Ok(());
    }
    ensure!(!seen.contains(&decoration), "{} already has {decoration}", show_target(cx, decorated));
    seen.push(decoration);
    for &(a, b) in RIVALS.iter().filter(|&&(a, b)| decoration == a || decoration == b) {
        ensure!(
            !(seen.contains(&a) && seen.contains(&b)),
            "{} cannot have both {a} and {b}",
            show_target(cx, decorated)
        );
    }
    Ok(())
}

fn one<'a>(cx: &'a Context<'a>, decorated: &Decorated<'a>) -> Verdict {
    let &Decorated { target, decoration, .. } = decorated;
    if cx.memory_model == MemoryModel::Vulkan {
        ensure!(
            !matches!(decoration, D::Coherent | D::Volatile),
            "the Vulkan memory model replaces {decoration} with memory operands"
        );
    }
    if decorated.member.is_some() {
        ensure!(
            !NOT_ON_MEMBERS.contains(&decoration) || is_excused(cx, decorated),
            "{decoration} cannot be on a struct's member"
        );
    } else {
        if let Some(kind) = kind_of_target(decoration)
            .filter(|&kind| kind == WRAPPING || kind == STRUCT || !is_excused(cx, decorated))
        {
            let is_kind = kind.1.contains(&cx.opcode_of(target))
                && (kind != MEMORY_OBJECT || is_pointer(cx, target));
            ensure!(is_kind, "{decoration} belongs on {}, not on {}", kind.0, describe(cx, target));
        }
        on_id(cx, decorated)?;
    }
    if cx.is_vulkan() { vulkan::decoration(cx, decorated) } else { Ok(()) }
}

fn is_pointer(cx: &Context<'_>, id: Id) -> bool {
    cx.storage_class(cx.type_of(id)).is_some()
}

fn describe(cx: &Context<'_>, id: Id) -> String {
    let opcode = cx.opcode_of(id);
    cx.label(id).map_or_else(|| format!("an {opcode}"), |label| format!("{label}, an {opcode}"))
}

fn on_id<'a>(cx: &'a Context<'a>, decorated: &Decorated<'a>) -> Verdict {
    let &Decorated { target, decoration, .. } = decorated;
    let expect = |holds: bool, kind: &str| {
        ensure!(holds, "{decoration} belongs on {kind}, not on {}", describe(cx, target));
        Ok(())
    };
    match decoration {
        D::RelaxedPrecision => {
            expect(!cx.traits.is_type(target), "a value, a variable or a member")
        }
        D::BuiltIn if decorated.value() == BuiltIn::WorkgroupSize.0 && cx.is_shader() => {
            expect(cx.is_constant(target), "a constant, for WorkgroupSize")?;
            let is_empty = cx.def(target).is_some_and(|def| {
                def.opcode() == Op::ConstantComposite && cx.is_empty_size(def.words_from(3))
            });
            ensure!(!is_empty, "a workgroup size cannot be 0");
            Ok(())
        }
        D::BuiltIn => {
            expect(cx.is_variable(target) || is_excused(cx, decorated), "a variable or a member")
        }
        D::Uniform | D::UniformId => {
            expect(!matches!(cx.ty(cx.type_of(target)), Type::None | Type::Void), "a value")?;
            if decoration == D::Uniform {
                Ok(())
            } else {
                scope::execution(&cx.site(decorated.inst, 0).0, 3)
            }
        }
        D::ArrayStrideIdEXT => {
            expect(
                DESCRIPTOR_TYPES.contains(&cx.opcode_of(cx.without_arrays(target))),
                "an array of descriptors",
            )?;
            cx.site(decorated.inst, 0).0.expect(3, &I32)
        }
        D::Component => expect(
            !cx.is_variable(target) || matches!(cx.class_of(target), Class::Input | Class::Output),
            "an input or an output",
        ),
        D::NonWritable | D::NonReadable => {
            expect(has_access_rights(cx, target, decoration), "a buffer or a storage image")
        }
        D::FPRoundingMode if cx.is_shader() => {
            expect(cx.opcode_of(target) == Op::FConvert, "an OpFConvert")
        }
        D::FPRoundingMode => {
            let converts = (Op::ConvertFToU..=Op::ConvertUToF).contains(&cx.opcode_of(target))
                || cx.opcode_of(target) == Op::FConvert;
            expect(
                converts || cx.capabilities.contains(Capability::RoundToInfinityINTEL),
                "a conversion to or from a float",
            )
        }
        _ => Ok(()),
    }
}

/// Whether the memory that a pointer points to can be marked as read-only or write-only.
fn has_access_rights(cx: &Context<'_>, pointer: Id, decoration: D) -> bool {
    let Type::Pointer { class, pointee } = cx.ty(cx.type_of(pointer)) else { return false };
    match class {
        Class::Function | Class::Private if cx.is_variable(pointer) => {
            decoration == D::NonWritable && cx.version >= Version::V1_4
        }
        Class::Uniform | Class::StorageBuffer | Class::PhysicalStorageBuffer => true,
        _ => pointee.is_none_or(|pointee| match cx.ty(cx.without_arrays(pointee)) {
            Type::Image(image) => image.sampled == 2,
            other => other == Type::Other(Op::TypeTensorARM),
        }),
    }
}
