//! Decides which declarations a module provably does not use, and removes them.

use spirelet_environment::{Requirement, Vce, declarations, declared_extension};
use spirelet_grammar::{Capability as C, CapabilitySet, Extension, Opcode};
use spirelet_words::{Header, Module, encode};

use crate::facts::may_vary_pointers;
use crate::scan::{Need, Strength, scan};

/// The capabilities whose every use the scan sees. Any other may matter in ways that leave no
/// trace, by lifting a restriction or through a value known only at run time, so it always stays.
#[rustfmt::skip]
const VISIBLE: &[C] = &[
    // Types.
    C::Matrix, C::Vector16, C::Float16, C::Float64, C::Int8, C::Int16, C::Int64,
    C::PhysicalStorageBufferAddresses, C::CooperativeMatrixKHR, C::CooperativeMatrixNV,
    // Stages and their built-ins.
    C::Geometry, C::Tessellation, C::ClipDistance, C::CullDistance, C::SampleRateShading,
    C::InterpolationFunction, C::TransformFeedback, C::GeometryStreams, C::DrawParameters,
    C::DeviceGroup, C::MultiView, C::StencilExportEXT, C::SampleMaskPostDepthCoverage,
    C::FragmentBarycentricKHR, C::FragmentShadingRateKHR, C::FragmentDensityEXT,
    C::FragmentFullyCoveredEXT, C::FragmentShaderSampleInterlockEXT,
    C::FragmentShaderPixelInterlockEXT, C::FragmentShaderShadingRateInterlockEXT,
    C::DemoteToHelperInvocation, C::DerivativeControl, C::ComputeDerivativeGroupQuadsKHR,
    C::ComputeDerivativeGroupLinearKHR, C::QuadControlKHR, C::RayQueryKHR, C::RayTracingKHR,
    C::RayTraversalPrimitiveCullingKHR, C::MeshShadingEXT, C::MeshShadingNV,
    // Images.
    C::Sampled1D, C::Image1D, C::SampledRect, C::ImageRect, C::SampledBuffer, C::ImageBuffer,
    C::SampledCubeArray, C::ImageCubeArray, C::ImageMSArray, C::StorageImageMultisample,
    C::InputAttachment, C::ImageGatherExtended, C::ImageQuery, C::MinLod, C::SparseResidency,
    C::StorageImageExtendedFormats, C::StorageImageReadWithoutFormat,
    C::StorageImageWriteWithoutFormat, C::Int64ImageEXT, C::LiteralSampler,
    // Atomics and groups.
    C::Int64Atomics, C::AtomicFloat16AddEXT, C::AtomicFloat32AddEXT, C::AtomicFloat64AddEXT,
    C::AtomicFloat16MinMaxEXT, C::AtomicFloat32MinMaxEXT, C::AtomicFloat64MinMaxEXT,
    C::VulkanMemoryModelDeviceScope, C::Groups, C::GroupNonUniform, C::GroupNonUniformVote,
    C::GroupNonUniformArithmetic, C::GroupNonUniformBallot, C::GroupNonUniformShuffle,
    C::GroupNonUniformShuffleRelative, C::GroupNonUniformClustered, C::GroupNonUniformQuad,
    C::GroupNonUniformPartitionedEXT, C::GroupNonUniformRotateKHR, C::SubgroupBallotKHR,
    C::SubgroupVoteKHR,
    // The rest.
    C::Linkage, C::Pipes, C::PipeStorage, C::DeviceEnqueue, C::NamedBarrier, C::SubgroupDispatch,
    C::GenericPointer, C::DenormPreserve, C::DenormFlushToZero, C::SignedZeroInfNanPreserve,
    C::RoundingModeRTE, C::RoundingModeRTZ, C::ShaderClockKHR, C::ExpectAssumeKHR, C::DotProduct,
    C::DotProductInputAll, C::DotProductInput4x8Bit, C::DotProductInput4x8BitPacked,
];

/// Visible too, except through untyped pointers, which can read any memory as any type.
const NARROW_STORAGE: &[C] = &[
    C::StorageBuffer8BitAccess,
    C::UniformAndStorageBuffer8BitAccess,
    C::StoragePushConstant8,
    C::StorageBuffer16BitAccess,
    C::UniformAndStorageBuffer16BitAccess,
    C::StoragePushConstant16,
    C::StorageInputOutput16,
];

/// Which of a module's declarations serve its needs.
pub(crate) struct Declarations {
    pub needs: Vec<Need>,
    /// Each capability that answers a need, with the index of the need that shows it best.
    pub used: Vec<(C, usize)>,
    /// The capabilities to declare after trimming.
    pub kept: CapabilitySet,
}

impl Declarations {
    pub fn of(module: &Module<'_>, declared: &Vce) -> Self {
        let capabilities = declarations(module).filter(|inst| inst.opcode() == Opcode::Capability);
        let written: CapabilitySet = capabilities.map(|inst| C(inst.word(1))).collect();
        let needs = scan(module, declared);
        let is_untyped = declared.capabilities.contains(C::UntypedPointersKHR);
        let is_hidden = |capability: &C| match *capability {
            C::VariablePointers | C::VariablePointersStorageBuffer => may_vary_pointers(module),
            _ => {
                !VISIBLE.contains(capability)
                    && (is_untyped || !NARROW_STORAGE.contains(capability))
            }
        };
        let mut kept: CapabilitySet = written.iter().filter(is_hidden).collect();
        let used = answers(&needs, &written, &kept, declared);
        kept.extend(
            used.iter().map(|&(capability, _)| capability).filter(|&c| written.contains(c)),
        );
        // What only a removed capability implied is now declared in its place.
        for &(capability, _) in &used {
            if !kept.with_implied().contains(capability) {
                kept.insert(capability);
            }
        }
        Self { needs, used, kept }
    }

    /// An extension is provably unused when all it offers is reached through capabilities, and
    /// neither those that stay nor any other need mention it.
    pub fn keeps_extension(&self, extension: Extension) -> bool {
        let lists = |capability: C| mentions(Requirement::to_declare(capability), extension);
        !C::all().any(lists)
            || self.kept.with_implied().iter().any(lists)
            || self.needs.iter().any(|need| mentions(Some(need.requirement), extension))
    }
}

pub(crate) fn mentions(requirement: Option<Requirement>, extension: Extension) -> bool {
    matches!(requirement, Some(Requirement::Since(_, any)) if any.contains(&extension))
}

/// Picks a declared capability for each need. A need with one answer goes first, since that answer
/// may also settle a need with several.
fn answers(
    needs: &[Need],
    written: &CapabilitySet,
    staying: &CapabilitySet,
    declared: &Vce,
) -> Vec<(C, usize)> {
    let alternatives =
        needs.iter().enumerate().filter_map(|(index, need)| match need.requirement {
            Requirement::Capability(any) => Some((any, index)),
            _ => None,
        });
    let mut alternatives: Vec<_> = alternatives.collect();
    alternatives
        .sort_by_key(|&(any, index)| (any.len(), needs[index].strength == Strength::Possible));
    let mut used: Vec<(C, usize)> = Vec::new();
    let mut settled = staying.with_implied();
    for (any, index) in alternatives {
        let first_in = |set: &CapabilitySet| any.iter().copied().find(|&c| set.contains(c));
        let answer = [&settled, written, &declared.capabilities].into_iter().find_map(first_in);
        if let Some(answer) = answer.filter(|answer| used.iter().all(|old| old.0 != *answer)) {
            settled.insert_with_implied(answer);
            used.push((answer, index));
        }
    }
    used
}

/// The binary without the capabilities and extensions that it provably does not use.
pub fn trim(module: &Module<'_>) -> Vec<u32> {
    let usage = Declarations::of(module, &Vce::declared(module));
    let mut words = module.words()[..Header::WORDS].to_vec();
    let mut unwritten = usage.kept;
    let mut declare = |words: &mut Vec<u32>, capability: C| {
        if unwritten.contains(capability) {
            unwritten.remove(capability);
            words.extend(encode(Opcode::Capability, [capability.0]));
        }
    };
    let mut insts = module.insts().peekable();
    while let Some(inst) = insts.next_if(|inst| inst.opcode() == Opcode::Capability) {
        declare(&mut words, C(inst.word(1)));
    }
    usage.kept.iter().for_each(|capability| declare(&mut words, capability));
    for inst in insts {
        let is_unused = inst.opcode() == Opcode::Extension
            && declared_extension(inst).is_some_and(|extension| !usage.keeps_extension(extension));
        if !is_unused {
            words.extend(inst.words());
        }
    }
    words
}
