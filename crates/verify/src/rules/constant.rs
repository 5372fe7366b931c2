//! Constants and specialization constants.

use spirelet_grammar::{Capability, Extension, Instruction, Opcode as Op, Version};
use spirelet_words::{InstKind, Type};

use super::rule::OpcodeRule;
use super::{RuleRow, checked, composite, row};
use crate::context::traits::{DESCRIPTOR_TYPES, HAS_LAYOUT, HAS_NO_NULL};
use crate::report::{Fault, Verdict, ensure};
use crate::site::{RESULT, Site};
use spirelet_typing::TypePattern::Declared;
use spirelet_typing::pattern::*;

const DATA: TypePattern = TypePattern::Array(0, &INT);

pub(super) const ROWS: &[RuleRow] = &[
    row(
        &[Op::ConstantTrue, Op::ConstantFalse, Op::SpecConstantTrue, Op::SpecConstantFalse],
        &[BOOL],
    ),
    checked(&[Op::Constant, Op::SpecConstant], unused_bits),
    checked(&[Op::ConstantComposite, Op::SpecConstantComposite], |site| {
        composite::constituents(site).and_then(|()| constant_operands(site))
    }),
    checked(&[Op::ConstantCompositeReplicateEXT, Op::SpecConstantCompositeReplicateEXT], |site| {
        composite::replicate(site).and_then(|()| constant_operands(site))
    }),
    row(&[Op::ConstantSampler], &[Declared(Op::TypeSampler)]),
    checked(&[Op::ConstantNull], |site| {
        site.require(
            RESULT,
            !site.traits.any(site.type_at(RESULT), HAS_NO_NULL),
            "of a type that has a null value",
        )
    }),
    row(&[Op::ConstantSizeOfEXT], &[INT.bits(&[32, 64])]).naming(1).and(|site| {
        site.require(
            1,
            site.opcode_of(site.at(1)) != Op::TypeSampledImage,
            "an image or a sampler alone",
        )?;
        site.expect_defined_by(1, DESCRIPTOR_TYPES)
    }),
    row(&[Op::ConstantFunctionPointerINTEL], &[POINTER]).naming(1).and(function_pointer),
    row(&[Op::ConstantDataKHR], &[DATA]).and(data),
    row(&[Op::SpecConstantDataKHR], &[DATA]).and(data).strict(),
    checked(&[Op::SpecConstantOp], operation).naming_from(1),
];

/// The operations that any module can apply to specialization constants.
const ANYWHERE: &[Op] = &[
    Op::SConvert,
    Op::FConvert,
    Op::UConvert,
    Op::QuantizeToF16,
    Op::SNegate,
    Op::Not,
    Op::IAdd,
    Op::ISub,
    Op::IMul,
    Op::UDiv,
    Op::SDiv,
    Op::UMod,
    Op::SRem,
    Op::SMod,
    Op::ShiftRightLogical,
    Op::ShiftRightArithmetic,
    Op::ShiftLeftLogical,
    Op::BitwiseOr,
    Op::BitwiseXor,
    Op::BitwiseAnd,
    Op::VectorShuffle,
    Op::CompositeExtract,
    Op::CompositeInsert,
    Op::LogicalOr,
    Op::LogicalAnd,
    Op::LogicalNot,
    Op::LogicalEqual,
    Op::LogicalNotEqual,
    Op::Select,
    Op::IEqual,
    Op::INotEqual,
    Op::ULessThan,
    Op::SLessThan,
    Op::UGreaterThan,
    Op::SGreaterThan,
    Op::ULessThanEqual,
    Op::SLessThanEqual,
    Op::UGreaterThanEqual,
    Op::SGreaterThanEqual,
    Op::CooperativeMatrixLengthKHR,
    Op::CooperativeMatrixLengthNV,
];

/// The operations that only kernels can.
const IN_KERNELS: &[Op] = &[
    Op::ConvertFToS,
    Op::ConvertSToF,
    Op::ConvertFToU,
    Op::ConvertUToF,
    Op::ConvertPtrToU,
    Op::ConvertUToPtr,
    Op::GenericCastToPtr,
    Op::PtrCastToGeneric,
    Op::Bitcast,
    Op::FNegate,
    Op::FAdd,
    Op::FSub,
    Op::FMul,
    Op::FDiv,
    Op::FRem,
    Op::FMod,
    Op::AccessChain,
    Op::InBoundsAccessChain,
    Op::PtrAccessChain,
    Op::InBoundsPtrAccessChain,
    Op::UntypedAccessChainKHR,
    Op::UntypedInBoundsAccessChainKHR,
    Op::UntypedPtrAccessChainKHR,
    Op::UntypedInBoundsPtrAccessChainKHR,
];

fn unused_bits(site: &Site<'_>) -> Verdict {
    let (width, signed) = match site.ty(site.type_at(RESULT)) {
        Type::Int { width, signed } => (width, signed),
        _ => (site.numeric_at(RESULT).width, false),
    };
    let (word, spare) = (site.inst.words().last().copied().unwrap_or(0), width.wrapping_neg() % 32);
    let extended =
        if signed { ((word << spare) as i32 >> spare) as u32 } else { word << spare >> spare };
    ensure!(
        word == extended,
        "expected the {width}-bit value to fill its word as {extended:#010x}, found {word:#010x}"
    );
    Ok(())
}

fn function_pointer(site: &Site<'_>) -> Verdict {
    site.expect_defined_by(1, &[Op::Function])?;
    let signature = site.def(site.at(1)).map(|function| function.word(4));
    site.require(
        RESULT,
        site.pointer_at(RESULT)?.1 == signature,
        "a pointer to the function's type",
    )
}

fn data(site: &Site<'_>) -> Verdict {
    let ty = site.type_at(RESULT);
    ensure!(site.has(1), "expected at least one word of data");
    ensure!(
        !site.is_strict || !site.traits.any(ty, HAS_LAYOUT),
        "constant data is packed, so its type cannot have a stride"
    );
    let width = site.element_of(ty).and_then(|it| site.scalar_width(it)).unwrap_or(0);
    if let Some(length) = site.length_of(ty) {
        let (wanted, found) =
            (length.saturating_mul(width.into()).div_ceil(32), site.slots_from(1).len());
        ensure!(wanted == found as u64, "expected {wanted} words of data, found {found}");
    }
    Ok(())
}

fn constant_operands(site: &Site<'_>) -> Verdict {
    let is_fixed = |id| {
        site.is_constant(id) || matches!(site.opcode_of(id), Op::Undef | Op::PoisonKHR)
            // The address of a global is a constant in a kernel.
            || (site.is_variable(id) && site.declares(Capability::Addresses))
    };
    for slot in site.slots_from(1) {
        let id = site.at(slot);
        if !is_fixed(id) {
            return Err(Fault::about(
                id,
                format!("expected {} to be a constant", site.show_slot(slot)),
            ));
        }
        ensure!(
            is_specializable(site.opcode) || !is_specializable(site.opcode_of(id)),
            "{} can be specialized, so the composite must be a specialization constant too",
            site.show_slot(slot)
        );
    }
    Ok(())
}

fn is_specializable(opcode: Op) -> bool {
    (Op::SpecConstantTrue..=Op::SpecConstantOp).contains(&opcode)
        || matches!(opcode, Op::SpecConstantCompositeReplicateEXT | Op::SpecConstantDataKHR)
}

fn operation(site: &Site<'_>) -> Verdict {
    let opcode = Op(site.at(1) as u16);
    let is_kernel = site.declares(Capability::Kernel);
    ensure!(
        ANYWHERE.contains(&opcode) || IN_KERNELS.contains(&opcode),
        "{opcode} cannot compute a specialization constant"
    );
    ensure!(
        is_kernel || ANYWHERE.contains(&opcode),
        "{opcode} computes a specialization constant only in a kernel"
    );
    if opcode == Op::UConvert
        && !is_kernel
        && !site.extensions.contains(Extension::SPV_AMD_gpu_shader_int16)
    {
        ensure!(
            site.version >= Version::V1_4,
            "{opcode} computes a specialization constant only from SPIR-V 1.4 on"
        );
    }
    ensure!(
        opcode != Op::QuantizeToF16 || site.is_shader(),
        "{opcode} computes a specialization constant only in a shader"
    );
    let inner = Site { base: site.base + 1, opcode, ..*site };
    Instruction::core(opcode)
        .map_or(Ok(()), |it| OpcodeRule::of(InstKind::of(it)).apply_row(&inner))
}
