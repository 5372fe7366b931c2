//! Checks each decoration against its target, and against the others on that target.

mod targets;

use hashbrown::HashSet;
use spirelet_grammar::{
    BuiltIn, Capability, Decoration as D, FPFastMathMode, MemoryModel, Opcode as Op,
    StorageClass as Class, Version,
};
use spirelet_typing::kind;
use spirelet_words::{Decorated, Id, Type};

use self::targets::{
    FOLLOWED_THROUGH_GROUPS, MEMORY_OBJECT, NOT_ON_MEMBERS, REPEATABLE, RIVALS, ROUNDED_INTO,
    kind_of_target,
};
use crate::context::ModuleFacts;
use crate::context::traits::{HAS_DESCRIPTOR, is_block};
use crate::report::{Cite, Report, Verdict, ensure};
use crate::rules::scope;
use crate::vulkan;
use spirelet_typing::pattern::{I32, TypePattern};

pub(crate) fn check<'a>(cx: &'a ModuleFacts<'a>, report: &mut Report) {
    rounded_values(cx, report);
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

fn show_target(cx: &ModuleFacts<'_>, decorated: &Decorated<'_>) -> String {
    decorated.member.map_or_else(
        || cx.show(decorated.target),
        |member| cx.show_member(decorated.target, member),
    )
}

/// Compilers put one group on targets of several kinds, and validators do not follow it there.
fn is_excused(cx: &ModuleFacts<'_>, decorated: &Decorated<'_>) -> bool {
    !cx.is_strict && decorated.inst.word(1) != decorated.target
}

/// `seen` holds each decoration that the target already has, once.
fn is_new(cx: &ModuleFacts<'_>, decorated: &Decorated<'_>, seen: &mut Vec<D>) -> Verdict {
    let decoration = decorated.decoration;
    let is_plain = matches!(
        decorated.inst.opcode(),
        Op::Decorate | Op::MemberDecorate | Op::MemberDecorateIdEXT
    );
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

fn one<'a>(cx: &'a ModuleFacts<'a>, decorated: &Decorated<'a>) -> Verdict {
    let &Decorated { target, decoration, .. } = decorated;
    ensure!(
        !cx.is_vulkan() || !matches!(decoration, D::GLSLShared | D::GLSLPacked),
        "GLSLShared-04669" => "Vulkan has no {decoration} layout"
    );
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
        if decoration == D::OffsetIdEXT {
            ensure!(
                cx.traits.any(target, HAS_DESCRIPTOR),
                "OffsetIdEXT belongs in a struct that holds descriptors"
            );
            cx.site(decorated.inst, 0).0.expect(4, &TypePattern::Constant(&I32))?;
        }
    } else {
        if let Some(kind) = kind_of_target(decoration)
            .filter(|_| FOLLOWED_THROUGH_GROUPS.contains(&decoration) || !is_excused(cx, decorated))
        {
            let is_kind = kind.1.contains(&cx.opcode_of(target))
                && (kind != MEMORY_OBJECT || is_pointer(cx, target));
            ensure!(is_kind, "{decoration} belongs on {}, not on {}", kind.0, describe(cx, target));
        }
        on_id(cx, decorated)?;
    }
    if cx.is_vulkan() { vulkan::decoration(cx, decorated) } else { Ok(()) }
}

fn is_pointer(cx: &ModuleFacts<'_>, id: Id) -> bool {
    cx.storage_class(cx.type_of(id)).is_some()
}

fn describe(cx: &ModuleFacts<'_>, id: Id) -> String {
    let opcode = cx.opcode_of(id);
    cx.label(id).map_or_else(|| format!("an {opcode}"), |label| format!("{label}, an {opcode}"))
}

fn on_id<'a>(cx: &'a ModuleFacts<'a>, decorated: &Decorated<'a>) -> Verdict {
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
            expect(cx.is_constant(target), "a constant, for WorkgroupSize")
                .cite("WorkgroupSize-WorkgroupSize-04426")?;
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
            let is_combined = cx.opcode_of(cx.without_arrays(target)) == Op::TypeSampledImage;
            let is_heap = cx.traits.any(target, HAS_DESCRIPTOR) && !is_combined;
            expect(is_heap, "an array of descriptors that a heap can hold")?;
            ensure!(cx.int_constant(decorated.value()) != Some(0), "a stride cannot be 0");
            cx.site(decorated.inst, 0).0.expect(3, &I32)
        }
        D::UTFEncodedKHR if cx.is_strict => {
            let element = cx.element_of(target).map(|element| cx.ty(element));
            expect(
                matches!(element, Some(Type::Int { width: 8, .. })),
                "an array of 8-bit integers",
            )
        }
        D::FPFastMathMode => fast_math(FPFastMathMode(decorated.value())),
        D::Location => expect(cx.opcode_of(target) != Op::UntypedVariableKHR, "a typed variable")
            .cite("Location-06672"),
        D::Component => expect(
            !cx.is_variable(target) || matches!(cx.class_of(target), Class::Input | Class::Output),
            "an input or an output",
        )
        .cite("Location-06672"),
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
                converts || cx.declares(Capability::RoundToInfinityINTEL),
                "a conversion to or from a float",
            )
        }
        _ => Ok(()),
    }
}

/// Checks the flags of a decoration, or the default ones of an entry point.
pub(crate) fn fast_math(flags: FPFastMathMode) -> Verdict {
    let needed = FPFastMathMode::AllowContract | FPFastMathMode::AllowReassoc;
    ensure!(
        !flags.contains(FPFastMathMode::AllowTransform) || flags.contains(needed),
        "AllowTransform needs {needed} too"
    );
    Ok(())
}

/// In a shader, a rounding mode is only for a value on its way into 16-bit storage.
fn rounded_values<'a>(cx: &'a ModuleFacts<'a>, report: &mut Report) {
    let rounded = cx.all_decorations().iter().filter(|it| it.decoration == D::FPRoundingMode);
    let rounded: HashSet<Id> = rounded.map(|it| it.target).collect();
    if rounded.is_empty() || !cx.is_shader() {
        return;
    }
    for inst in cx.insts_in(cx.globals_end()..cx.words().len()) {
        let is_stored = || {
            let held = cx.numeric(cx.held_type(inst.word(1)));
            let class = cx.storage_class(cx.type_of(inst.word(1)));
            held.is(kind::FLOAT)
                && held.width == 16
                && class.is_some_and(|it| ROUNDED_INTO.contains(&it))
        };
        cx.for_each_id(inst, |id| {
            let is_allowed = || match inst.opcode() {
                Op::Store => is_stored(),
                opcode => opcode == Op::FConvert || cx.is_non_semantic(inst),
            };
            if rounded.contains(&id) && cx.opcode_of(id) == Op::FConvert && !is_allowed() {
                let what = "has an FPRoundingMode, so it can only be stored as 16-bit floats in a buffer or an output";
                report.add(inst.offset(), format!("{} {what}", cx.show(id)));
            }
        });
    }
}

/// Whether the memory that a pointer points to can be marked as read-only or write-only.
fn has_access_rights(cx: &ModuleFacts<'_>, pointer: Id, decoration: D) -> bool {
    let Type::Pointer { class, pointee } = cx.ty(cx.type_of(pointer)) else { return false };
    match class {
        Class::Function | Class::Private if cx.opcode_of(pointer) == Op::Variable => {
            decoration == D::NonWritable && cx.version >= Version::V1_4
        }
        _ if cx.opcode_of(pointer) == Op::BufferPointerEXT => {
            class != Class::Uniform || decoration != D::NonWritable
        }
        Class::Uniform | Class::StorageBuffer | Class::PhysicalStorageBuffer => {
            let held = cx.held_type(pointer);
            held == 0
                || cx.opcode_of(pointer) == Op::RawAccessChainNV
                || is_block(cx, cx.without_arrays(held))
        }
        Class::TileAttachmentQCOM => true,
        _ if cx.is_variable(pointer) && class != Class::UniformConstant => false,
        _ => pointee.is_none_or(|pointee| match cx.ty(cx.without_arrays(pointee)) {
            Type::Image(image) => image.sampled == 2,
            other => other == Type::Other(Op::TypeTensorARM),
        }),
    }
}
