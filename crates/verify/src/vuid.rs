//! The identifiers that Vulkan gives its rules, as they stand at the end of a message.

use std::fmt::Write;

/// Ends `message` with a VUID. Most are about standalone SPIR-V, so a `name` of two parts, such as
/// `None-04636`, is one of those. Any other has all three, such as `Layer-Layer-04272`.
pub(crate) fn append(message: &mut String, name: &str) {
    let chapter = if name.matches('-').count() == 1 { "StandaloneSpirv-" } else { "" };
    _ = write!(message, " [VUID-{chapter}{name}]");
}

/// A problem's message without its VUID, and that VUID if it has one.
pub fn split_vuid(message: &str) -> (&str, Option<&str>) {
    let is_vuid = |it: &str| {
        it.starts_with("VUID-")
            && it.bytes().all(|byte| byte == b'-' || byte.is_ascii_alphanumeric())
    };
    match message.strip_suffix(']').and_then(|rest| rest.rsplit_once(" [")) {
        Some((text, vuid)) if is_vuid(vuid) => (text, Some(vuid)),
        _ => (message, None),
    }
}
