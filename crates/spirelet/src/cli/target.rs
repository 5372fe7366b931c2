//! The `--target` option, which several commands share.

use std::path::Path;

use clap::Args;
use spirelet_environment::Target;

use super::{Failure, Outcome, io};

#[derive(Args)]
pub struct TargetArg {
    /// Where the module must run: spv1.0 to spv1.6, vulkan1.0 to vulkan1.4, opencl1.2 to
    /// opencl3.0, opengl4.5, or a Vulkan Profiles file such as `vulkaninfo --json` writes
    /// (FILE.json#NAME picks one of several profiles)
    #[arg(long)]
    target: Option<String>,
    /// spirv-val's spelling. For `check`, a version of Vulkan then brings no layout feature
    #[arg(long, value_name = "TARGET", conflicts_with = "target", hide_short_help = true)]
    target_env: Option<String>,
}

impl From<Option<String>> for TargetArg {
    fn from(target: Option<String>) -> Self {
        Self { target, target_env: None }
    }
}

impl TargetArg {
    /// Whether the target was given as to spirv-val.
    pub fn is_environment(&self) -> bool {
        self.target_env.is_some()
    }

    /// A name that is no target is bad usage, and a profile that cannot be read is bad input.
    pub fn load(&self) -> Outcome<Option<Target>> {
        let Some(name) = self.target.as_deref().or(self.target_env.as_deref()) else {
            return Ok(None);
        };
        let (path, profile) = match name.rsplit_once('#') {
            Some((path, profile)) if !Path::new(name).exists() => (Path::new(path), Some(profile)),
            _ => (Path::new(name), None),
        };
        match Target::from_name(name) {
            Ok(target) => Ok(Some(target)),
            Err(_) if path.exists() || path.extension().is_some_and(|it| it == "json") => {
                let source = io::read(Some(path))?;
                let target = spirelet_profiles::read(
                    &encoding_rs::UTF_8.decode(&source.bytes).0,
                    profile,
                    || neighbours(path),
                );
                Ok(Some(target.map_err(|cause| source.error(cause.to_string()))?))
            }
            Err(unknown) => Err(Failure::Usage(unknown.to_string())),
        }
    }
}

/// The text of the other JSON files in a profile's folder, in order of name.
fn neighbours(profile: &Path) -> Vec<String> {
    let folder = std::fs::read_dir(Path::new(".").join(profile).with_file_name(""));
    let mut paths = Vec::from_iter(folder.into_iter().flatten().flatten().map(|it| it.path()));
    paths.retain(|it| it.extension().is_some_and(|it| it == "json") && it.is_file());
    paths.sort();
    let sources = paths.iter().filter_map(|path| io::read(Some(path)).ok());
    sources.map(|it| encoding_rs::UTF_8.decode(&it.bytes).0.into_owned()).collect()
}
