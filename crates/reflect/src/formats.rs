//! Vulkan's names for formats and stages.

use spirelet_grammar::{Channel, ExecutionModel as Stage, ImageFormat, TexelLayout};
use spirelet_words::Type;

fn format_name(channels: usize, width: usize, numeric: &str) -> Option<String> {
    let channels = "RGBA".get(..channels)?.chars().map(|channel| format!("{channel}{width}"));
    Some(format!("VK_FORMAT_{}_{numeric}", channels.collect::<String>()))
}

/// The format that holds `count` components of a scalar type exactly.
pub(crate) fn attribute_format(scalar: Type<'_>, count: u32) -> Option<String> {
    let (width, numeric) = match scalar {
        Type::Int { width: width @ (8 | 16 | 32 | 64), signed } => {
            (width, if signed { "SINT" } else { "UINT" })
        }
        Type::Float { width: width @ (16 | 32 | 64), encoding: None } => (width, "SFLOAT"),
        _ => return None,
    };
    format_name(count as usize, width as usize, numeric)
}

/// The format that matches a storage image's.
pub(crate) fn image_format(format: ImageFormat) -> Option<String> {
    let packed = match format {
        ImageFormat::R11fG11fB10f => Some("B10G11R11_UFLOAT"),
        ImageFormat::Rgb10A2 => Some("A2B10G10R10_UNORM"),
        ImageFormat::Rgb10a2ui => Some("A2B10G10R10_UINT"),
        _ => None,
    };
    if let Some(packed) = packed {
        return Some(format!("VK_FORMAT_{packed}_PACK32"));
    }
    let layout = TexelLayout::of(format)?;
    let numeric = match layout.channel {
        Channel::Unorm => "UNORM",
        Channel::Snorm => "SNORM",
        Channel::Float => "SFLOAT",
        Channel::Signed => "SINT",
        Channel::Unsigned => "UINT",
    };
    format_name(layout.channels, 8 * layout.channel_bytes, numeric)
}

pub(crate) fn stage_bit(stage: Stage) -> Option<&'static str> {
    Some(match stage {
        Stage::Vertex => "VK_SHADER_STAGE_VERTEX_BIT",
        Stage::TessellationControl => "VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT",
        Stage::TessellationEvaluation => "VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT",
        Stage::Geometry => "VK_SHADER_STAGE_GEOMETRY_BIT",
        Stage::Fragment => "VK_SHADER_STAGE_FRAGMENT_BIT",
        Stage::GLCompute => "VK_SHADER_STAGE_COMPUTE_BIT",
        Stage::TaskNV | Stage::TaskEXT => "VK_SHADER_STAGE_TASK_BIT_EXT",
        Stage::MeshNV | Stage::MeshEXT => "VK_SHADER_STAGE_MESH_BIT_EXT",
        Stage::RayGenerationKHR => "VK_SHADER_STAGE_RAYGEN_BIT_KHR",
        Stage::IntersectionKHR => "VK_SHADER_STAGE_INTERSECTION_BIT_KHR",
        Stage::AnyHitKHR => "VK_SHADER_STAGE_ANY_HIT_BIT_KHR",
        Stage::ClosestHitKHR => "VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR",
        Stage::MissKHR => "VK_SHADER_STAGE_MISS_BIT_KHR",
        Stage::CallableKHR => "VK_SHADER_STAGE_CALLABLE_BIT_KHR",
        _ => return None,
    })
}
