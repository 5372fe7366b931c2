//! What a caller can choose.

use spirelet_environment::Target;

/// How to verify.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Where the module is to run. A Vulkan target brings Vulkan's own rules.
    pub target: Option<&'a Target>,
    /// Also enforce the few rules of the specification that Khronos's validator lets pass, and
    /// that shipped modules may therefore break.
    pub strict: bool,
    /// What loosens the rules for blocks, beyond the features of the target.
    pub layout: spirelet_layout::LayoutFlags,
    /// The binary was made from text, so its id numbers mean nothing to the reader of a message.
    pub from_text: bool,
    /// Check every instruction in full. The report is the same, as the tests hold.
    pub without_memo: bool,
}
