//! What the device can do, and how much of it.

use spirelet_grammar::Capability;

/// The size of a subgroup where nothing asks for another. Most GPUs have it.
pub const USUAL_SUBGROUP_SIZE: u32 = 32;

/// A ballot has this many bits.
pub const LARGEST_SUBGROUP_SIZE: u32 = 128;

/// The invocations in a workgroup.
pub const INVOCATIONS: usize = 1024;

/// The size of one buffer. An offset in it is a signed 32-bit integer.
pub const BUFFER_BYTES: usize = i32::MAX as usize - 3;

/// The size of one value, of an invocation's private variables, and of workgroup memory.
pub const VARIABLE_BYTES: usize = 16 << 20;

/// The scalar operations in an entry point whose calls are all inlined.
pub const WORK: usize = 1 << 24;

/// The text that one launch prints.
pub const PRINTED_BYTES: usize = 256 << 20;

/// Whether the device runs all that a capability allows in a compute shader. A module may declare
/// others too: it is refused only for an instruction or a type that its entry point uses.
pub fn supports(capability: Capability) -> bool {
    macro_rules! any_of {
        ($($name:ident)*) => {
            matches!(capability, $(Capability::$name)|*)
        };
    }
    any_of! {
        Matrix Shader VulkanMemoryModel VulkanMemoryModelDeviceScope DeviceGroup
        Int8 Int16 Int64 Float16 Float64 BFloat16TypeKHR BFloat16DotProductKHR Float8EXT
        StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess StoragePushConstant8
        StorageBuffer16BitAccess UniformAndStorageBuffer16BitAccess StoragePushConstant16
        WorkgroupMemoryExplicitLayoutKHR WorkgroupMemoryExplicitLayout8BitAccessKHR
        WorkgroupMemoryExplicitLayout16BitAccessKHR
        VariablePointers VariablePointersStorageBuffer PhysicalStorageBufferAddresses
        Int64Atomics AtomicFloat16AddEXT AtomicFloat32AddEXT AtomicFloat64AddEXT
        AtomicFloat16MinMaxEXT AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT
        GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot
        GroupNonUniformShuffle GroupNonUniformShuffleRelative GroupNonUniformClustered
        GroupNonUniformQuad GroupNonUniformRotateKHR QuadControlKHR SubgroupBallotKHR SubgroupVoteKHR
        DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked
        CooperativeMatrixKHR BFloat16CooperativeMatrixKHR Float8CooperativeMatrixEXT
        DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ
        FloatControls2 ShaderClockKHR FMAKHR ExpectAssumeKHR ReplicatedCompositesEXT
        Sampled1D Image1D SampledBuffer ImageBuffer SampledCubeArray ImageCubeArray ImageQuery
        ImageGatherExtended Int64ImageEXT StorageImageExtendedFormats
        StorageImageReadWithoutFormat StorageImageWriteWithoutFormat
        ShaderNonUniform RuntimeDescriptorArray
        UniformBufferArrayDynamicIndexing UniformBufferArrayNonUniformIndexing
        StorageBufferArrayDynamicIndexing StorageBufferArrayNonUniformIndexing
        SampledImageArrayDynamicIndexing SampledImageArrayNonUniformIndexing
        StorageImageArrayDynamicIndexing StorageImageArrayNonUniformIndexing
        UniformTexelBufferArrayDynamicIndexing UniformTexelBufferArrayNonUniformIndexing
        StorageTexelBufferArrayDynamicIndexing StorageTexelBufferArrayNonUniformIndexing
    }
}
