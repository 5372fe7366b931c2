//! A device's numeric limits, and those that each version of Vulkan promises.

use hashbrown::HashMap;
use spirelet_grammar::Version;

/// The limits that a module alone can exceed, with the least that Vulkan 1.0 and 1.4 allow a
/// device to have. A limit of an optional stage holds where the device has the stage.
const PROMISED: &[(&str, u64, u64)] = &[
    ("maxBoundDescriptorSets", 4, 7),
    ("maxClipDistances", 8, 8),
    ("maxCombinedClipAndCullDistances", 8, 8),
    ("maxComputeSharedMemorySize", 16384, 16384),
    ("maxComputeWorkGroupInvocations", 128, 256),
    ("maxComputeWorkGroupSize[0]", 128, 256),
    ("maxComputeWorkGroupSize[1]", 128, 256),
    ("maxComputeWorkGroupSize[2]", 64, 64),
    ("maxCullDistances", 8, 8),
    ("maxFragmentInputComponents", 64, 64),
    ("maxFragmentOutputAttachments", 4, 4),
    ("maxGeometryInputComponents", 64, 64),
    ("maxGeometryOutputComponents", 64, 64),
    ("maxGeometryOutputVertices", 256, 256),
    ("maxGeometryShaderInvocations", 32, 32),
    ("maxMeshOutputComponents", 128, 128),
    ("maxMeshOutputPrimitives", 256, 256),
    ("maxMeshOutputVertices", 256, 256),
    ("maxMeshSharedMemorySize", 28672, 28672),
    ("maxMeshWorkGroupInvocations", 128, 128),
    ("maxMeshWorkGroupSize[0]", 128, 128),
    ("maxMeshWorkGroupSize[1]", 128, 128),
    ("maxMeshWorkGroupSize[2]", 128, 128),
    ("maxPerStageDescriptorAccelerationStructures", 16, 16),
    ("maxPerStageDescriptorInputAttachments", 4, 4),
    ("maxPerStageDescriptorSampledImages", 16, 16),
    ("maxPerStageDescriptorSamplers", 16, 16),
    ("maxPerStageDescriptorStorageBuffers", 4, 4),
    ("maxPerStageDescriptorStorageImages", 4, 4),
    ("maxPerStageDescriptorUniformBuffers", 12, 15),
    ("maxPerStageResources", 128, 200),
    ("maxPushConstantsSize", 128, 256),
    ("maxStorageBufferRange", 1 << 27, 1 << 27),
    ("maxTaskSharedMemorySize", 32768, 32768),
    ("maxTaskWorkGroupInvocations", 128, 128),
    ("maxTaskWorkGroupSize[0]", 128, 128),
    ("maxTaskWorkGroupSize[1]", 128, 128),
    ("maxTaskWorkGroupSize[2]", 128, 128),
    ("maxTessellationControlPerVertexInputComponents", 64, 64),
    ("maxTessellationControlPerVertexOutputComponents", 64, 64),
    ("maxTessellationEvaluationInputComponents", 64, 64),
    ("maxTessellationEvaluationOutputComponents", 64, 64),
    ("maxTessellationPatchSize", 32, 32),
    ("maxTexelGatherOffset", 7, 7),
    ("maxTexelOffset", 7, 7),
    ("maxUniformBufferRange", 16384, 65536),
    ("maxVertexInputAttributes", 16, 16),
    ("maxVertexOutputComponents", 64, 64),
    ("minTexelGatherOffset", 8, 8),
    ("minTexelOffset", 8, 8),
];

/// What is known of a device's limits, by Vulkan's names for them. An element of an array is named
/// like `maxComputeWorkGroupSize[0]`. A limit that is not here is not checked. One that is
/// [negative](Self::is_negative) is held without its sign, so a greater value always allows more.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Limits(pub HashMap<String, u64>);

impl Limits {
    /// The least limits of a device with this version of Vulkan.
    pub fn promised(api: Version) -> Self {
        let pick = |&(name, first, later): &(&str, u64, u64)| {
            (name.to_owned(), if api < Version::V1_4 { first } else { later })
        };
        Self(PROMISED.iter().map(pick).collect())
    }

    /// Whether modules are held to the limit called `name`, or to the elements of that array.
    pub fn is_checked(name: &str) -> bool {
        PROMISED.iter().any(|row| {
            row.0.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
        })
    }

    /// Whether the limit called `name` is a least offset, and so lies below zero.
    pub fn is_negative(name: &str) -> bool {
        name.starts_with("min") && Self::is_checked(name)
    }

    /// A value of the limit called `name`, with the sign that Vulkan gives it.
    pub fn signed(name: &str, value: u64) -> i128 {
        if Self::is_negative(name) { -i128::from(value) } else { value.into() }
    }

    /// The value of one limit.
    pub fn get(&self, name: &str) -> Option<u64> {
        self.0.get(name).copied()
    }

    /// Gives one limit a value.
    pub fn set(&mut self, name: impl Into<String>, value: u64) {
        self.0.insert(name.into(), value);
    }
}
