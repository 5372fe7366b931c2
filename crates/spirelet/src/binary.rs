//! Reading, writing and checking binaries.

use std::sync::Arc;

use spirelet_binary::ImportOptions;

use crate::source::Source;
use crate::{Module, Result, Target};

/// How to export a module.
#[derive(Clone, Debug, Default)]
pub struct ExportOptions {
    target: Option<Target>,
    strip_debug: bool,
}

impl ExportOptions {
    /// No target, and all debug information kept.
    pub fn new() -> Self {
        Self::default()
    }

    /// Refuses a module that is not valid in `target`, and completes it for that target.
    #[must_use]
    pub fn target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Leaves out names, lines, source text and debug info.
    #[must_use]
    pub fn strip_debug(self, strip_debug: bool) -> Self {
        Self { strip_debug, ..self }
    }
}

/// Binaries.
impl Module {
    /// Imports a binary of either byte order. It must be well formed, but need not be valid.
    pub fn from_binary(bytes: &[u8]) -> Result<Self> {
        Self::import(Arc::new(Source::unnamed(bytes)), &ImportOptions::default())
    }

    /// Imports a binary that is given as words.
    pub fn from_words(words: &[u32]) -> Result<Self> {
        Self::from_binary(&spirelet_words::to_bytes(words))
    }

    /// Exports a valid little-endian binary, or fails with every reason why it would not be one.
    ///
    /// What the module leaves out is worked out: its version, capabilities and extensions, the
    /// layout of its blocks, and the interfaces of its entry points.
    pub fn to_binary(&self) -> Result<Vec<u8>> {
        self.to_words().map(|words| spirelet_words::to_bytes(&words))
    }

    /// The same as words, which is how Vulkan takes it.
    pub fn to_words(&self) -> Result<Vec<u32>> {
        self.to_words_with(&ExportOptions::new())
    }

    /// The same with options.
    pub fn to_words_with(&self, options: &ExportOptions) -> Result<Vec<u32>> {
        let options = spirelet_binary::ExportOptions {
            target: options.target.as_ref().map(|target| &target.0),
            strip_debug: options.strip_debug,
            ..Default::default()
        };
        self.clone().export(&options)
    }
}

/// Checks a binary as `spirelet check` does, and fails with every error in it.
///
/// With a Vulkan `target`, the rules of Vulkan hold as well as those of SPIR-V.
pub fn check_binary(bytes: &[u8], target: Option<&Target>) -> Result<()> {
    let source = Source::unnamed(bytes);
    let options = spirelet_verify::Options { target: target.map(|it| &it.0), ..Default::default() };
    let problems = spirelet_verify::verify(&source.words()?, &options);
    if problems.is_empty() { Ok(()) } else { Err(source.binary_error(problems)) }
}
