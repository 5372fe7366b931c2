//! Which instructions have a result type that their operands fix. The grammar does not say.
//!
//! A row here takes the `result_type` parameter off a public method, so a released instruction
//! must never gain one.

use crate::grammar::{Instruction, Set};

/// A variant of the builder's `Infer`, and the instructions that it holds for.
type Rules = &'static [(&'static str, &'static str)];

const CORE: Rules = &[
    (
        "Like(0)",
        "SNegate FNegate IAdd FAdd ISub FSub IMul FMul UDiv SDiv FDiv UMod SRem SMod FRem FMod \
         VectorTimesScalar MatrixTimesScalar ShiftRightLogical ShiftRightArithmetic \
         ShiftLeftLogical BitwiseOr BitwiseXor BitwiseAnd Not BitFieldInsert BitFieldSExtract \
         BitFieldUExtract BitReverse BitCount LogicalEqual LogicalNotEqual LogicalOr LogicalAnd \
         LogicalNot DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse \
         FwidthCoarse CopyObject VectorInsertDynamic QuantizeToF16 ExpectKHR FmaKHR \
         GroupBroadcast GroupIAdd GroupFAdd GroupFMin GroupUMin GroupSMin GroupFMax GroupUMax \
         GroupSMax GroupIMulKHR GroupFMulKHR GroupBitwiseAndKHR GroupBitwiseOrKHR \
         GroupBitwiseXorKHR GroupLogicalAndKHR GroupLogicalOrKHR GroupLogicalXorKHR \
         GroupNonUniformBroadcast GroupNonUniformBroadcastFirst GroupNonUniformShuffle \
         GroupNonUniformShuffleXor GroupNonUniformShuffleUp GroupNonUniformShuffleDown \
         GroupNonUniformIAdd GroupNonUniformFAdd GroupNonUniformIMul GroupNonUniformFMul \
         GroupNonUniformSMin GroupNonUniformUMin GroupNonUniformFMin GroupNonUniformSMax \
         GroupNonUniformUMax GroupNonUniformFMax GroupNonUniformBitwiseAnd \
         GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor GroupNonUniformLogicalAnd \
         GroupNonUniformLogicalOr GroupNonUniformLogicalXor GroupNonUniformQuadBroadcast \
         GroupNonUniformQuadSwap GroupNonUniformRotateKHR SubgroupFirstInvocationKHR \
         SubgroupReadInvocationKHR",
    ),
    ("Like(1)", "Select CompositeInsert"),
    ("Like(2)", "CooperativeMatrixMulAddKHR SDotAccSat UDotAccSat SUDotAccSat"),
    (
        "Comparison",
        "IsNan IsInf IsFinite IsNormal SignBitSet LessOrGreater Ordered Unordered IEqual \
         INotEqual UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual ULessThan \
         SLessThan ULessThanEqual SLessThanEqual FOrdEqual FUnordEqual FOrdNotEqual \
         FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan FUnordGreaterThan \
         FOrdLessThanEqual FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual",
    ),
    (
        "Given(Type::BOOL)",
        "Any All PtrEqual PtrNotEqual GroupAll GroupAny GroupNonUniformElect GroupNonUniformAll \
         GroupNonUniformAny GroupNonUniformAllEqual GroupNonUniformInverseBallot \
         GroupNonUniformBallotBitExtract SubgroupAllKHR SubgroupAnyKHR SubgroupAllEqualKHR \
         AtomicFlagTestAndSet ImageSparseTexelsResident IsHelperInvocationEXT RayQueryProceedKHR \
         ReportIntersectionKHR",
    ),
    (
        "Given(Type::I32)",
        "ArrayLength UntypedArrayLengthKHR CooperativeMatrixLengthKHR \
         GroupNonUniformBallotBitCount GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB",
    ),
    ("Vector(4, Type::I32)", "GroupNonUniformBallot SubgroupBallotKHR"),
    (
        "Pointee",
        "Load AtomicLoad AtomicExchange AtomicCompareExchange AtomicCompareExchangeWeak \
         AtomicIIncrement AtomicIDecrement AtomicIAdd AtomicISub AtomicSMin AtomicUMin AtomicSMax \
         AtomicUMax AtomicAnd AtomicOr AtomicXor AtomicFAddEXT AtomicFMinEXT AtomicFMaxEXT",
    ),
    ("Scalar", "Dot VectorExtractDynamic"),
    ("Pair", "IAddCarry ISubBorrow UMulExtended SMulExtended"),
    ("Chain(1)", "AccessChain InBoundsAccessChain"),
    ("Chain(2)", "PtrAccessChain InBoundsPtrAccessChain"),
    ("Extracted", "CompositeExtract"),
    ("Shuffled", "VectorShuffle"),
    ("Transposed", "Transpose"),
    ("Product", "VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix"),
    ("OuterProduct", "OuterProduct"),
    ("Sampled", "SampledImage"),
    ("Unsampled", "Image"),
    ("Returned", "FunctionCall"),
];

const GLSL: Rules = &[
    (
        "Like(0)",
        "Round RoundEven Trunc FAbs SAbs FSign SSign Floor Ceil Fract Radians Degrees Sin Cos Tan \
         Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2 Sqrt \
         InverseSqrt MatrixInverse Modf FMin UMin SMin FMax UMax SMax FClamp UClamp SClamp FMix \
         IMix Step SmoothStep Fma Frexp Ldexp Cross Normalize FaceForward Reflect Refract \
         FindILsb FindSMsb FindUMsb NMin NMax NClamp",
    ),
    ("Scalar", "Determinant Length Distance"),
    ("Pair", "ModfStruct"),
    ("Pointee", "InterpolateAtCentroid InterpolateAtSample InterpolateAtOffset"),
    ("Given(Type::I32)", "PackSnorm4x8 PackUnorm4x8 PackSnorm2x16 PackUnorm2x16 PackHalf2x16"),
    ("Given(Type::F64)", "PackDouble2x32"),
    ("Vector(2, Type::F32)", "UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16"),
    ("Vector(4, Type::F32)", "UnpackSnorm4x8 UnpackUnorm4x8"),
    ("Vector(2, Type::I32)", "UnpackDouble2x32"),
];

const OPENCL: Rules = &[
    ("Scalar", "distance length fast_distance fast_length"),
    ("Given(Type::I32)", "printf"),
    (
        "Void",
        "vstoren vstore_half vstore_half_r vstore_halfn vstore_halfn_r vstorea_halfn vstorea_halfn_r prefetch",
    ),
];

/// Every other OpenCL instruction has the type of its first operand.
const OPENCL_EXPLICIT: &str =
    "ilogb nan u_upsample s_upsample vloadn vload_half vload_halfn vloada_halfn shuffle shuffle2";

/// The `Infer` variant for an instruction, or `None` if the caller must give the type.
pub fn rule(set: Option<&Set>, instruction: &Instruction) -> Option<&'static str> {
    let name = instruction.name.strip_prefix("Op").unwrap_or(&instruction.name);
    let lists = |names: &str| names.split_whitespace().any(|it| it == name);
    let find = |rules: Rules| rules.iter().find(|row| lists(row.1)).map(|row| row.0);
    match set.map(|set| set.ident) {
        None => find(CORE),
        Some("Glsl") => find(GLSL),
        Some("OpenCl") => find(OPENCL).or((!lists(OPENCL_EXPLICIT)).then_some("Like(0)")),
        Some("DebugPrintf" | "DebugBreak") => Some("Void"),
        Some("AmdTrinaryMinMax") => Some("Like(0)"),
        Some(_) => None,
    }
}
