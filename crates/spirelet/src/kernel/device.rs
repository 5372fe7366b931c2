//! Choosing a device, and running kernels on it.

use std::fmt;
use std::io::Write;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use spirelet_cpu::{Cpu, limits};
use spirelet_dispatch::{Bound, Dispatch, Program, SubgroupSizes};
use spirelet_environment::DeviceProfile;
use spirelet_grammar::vulkan::Enable;
use spirelet_grammar::{Capability, Version};

use super::backend::{AnyBackend, Opaque};
use super::options::{CPU_TIMEOUT, printable_lines};
use super::shader::ComputeShader;
use super::{Kernel, RunOptions, RunReport};
use crate::{Error, Module, Result, Target};

/// How the text of a `DebugPrintf` starts when it stands for a failed `cf.assert`.
const FAILED_ASSERTION: &str = "assertion failed: ";

const CPU_SUBGROUPS: SubgroupSizes =
    SubgroupSizes { usual: limits::USUAL_SUBGROUP_SIZE, least: 4, most: 128 };

/// Something that runs kernels: the built-in CPU device or, with the `vulkan` feature, a GPU.
///
/// Make one and keep it, since it keeps what it has compiled. A clone is the same device.
///
/// ```
/// use spirelet::{Argument, Device, Kernel, Module};
///
/// # let text = include_str!("../../../../examples/saxpy.mlir");
/// let saxpy = Kernel::new(&Module::from_text(text)?)?;
/// let (x, mut y) = ([1.0_f32; 1000], [2.0_f32; 1000]);
/// let arguments = [Argument::scalar(2.5), Argument::input(&x), Argument::in_out(&mut y)];
/// Device::new()?.run(&saxpy, [16, 1, 1], arguments)?;
/// assert_eq!(y, [4.5; 1000]);
/// # Ok::<(), spirelet::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<DeviceState>);

struct DeviceState {
    name: String,
    /// What it is and what it speaks, for a list of devices.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command shows it"))]
    description: [String; 2],
    is_built_in: bool,
    profile: DeviceProfile,
    target: OnceLock<Target>,
    subgroups: SubgroupSizes,
    backend: Box<dyn AnyBackend>,
    pipelines: Mutex<Vec<KeptPipeline>>,
    /// The buffers whose addresses have been given out.
    exposed: Mutex<Vec<Weak<dyn std::any::Any + Send + Sync>>>,
}

/// A pipeline, which is kept for as long as its kernel lives.
struct KeptPipeline {
    shader: Weak<ComputeShader>,
    subgroup_size: Option<u32>,
    check: bool,
    pipeline: Opaque,
}

/// Choosing one.
impl Device {
    /// The GPU that is likely fastest, or else the CPU device. A software Vulkan driver does not
    /// count as a GPU.
    pub fn new() -> Result<Self> {
        #[cfg(feature = "vulkan")]
        if let Some(gpu) = spirelet_vulkan::Gpu::hardware() {
            return Ok(Self::of_gpu(gpu));
        }
        Ok(Self::cpu())
    }

    /// The built-in device, which needs no driver and says where a kernel goes wrong.
    pub fn cpu() -> Self {
        let description = ["built in".into(), String::new()];
        Self::with(Cpu, "cpu", description, cpu_profile(), CPU_SUBGROUPS)
    }

    /// Every device with Vulkan 1.1 or later, likely fastest first, and then the CPU device.
    pub fn all() -> Result<Vec<Self>> {
        Ok(Self::of_vulkan().into_iter().flatten().chain([Self::cpu()]).collect())
    }

    /// The device that has this position in [`all`](Self::all), or this text in its name.
    pub fn named(wanted: &str) -> Result<Self> {
        if wanted.eq_ignore_ascii_case("cpu") {
            return Ok(Self::cpu());
        }
        let of_vulkan = Self::of_vulkan();
        let mut all = of_vulkan.iter().flatten().cloned().chain([Self::cpu()]);
        // A short number is a position, though some name may contain its digits.
        let found = match wanted.parse::<u8>() {
            Ok(position) => all.nth(position.into()),
            Err(_) => all.find(|it| it.name().to_lowercase().contains(&wanted.to_lowercase())),
        };
        found.ok_or_else(|| {
            of_vulkan.err().unwrap_or_else(|| {
                Error::new(format!("no device matches `{wanted}`"))
                    .with_help("`spirelet run --list-devices` lists them")
            })
        })
    }

    #[cfg(feature = "vulkan")]
    fn of_vulkan() -> Result<Vec<Self>> {
        Ok(spirelet_vulkan::Gpu::all()?.into_iter().map(Self::of_gpu).collect())
    }

    #[cfg(not(feature = "vulkan"))]
    fn of_vulkan() -> Result<Vec<Self>> {
        Err(Error::new("only the `cpu` device is there without the `vulkan` feature"))
    }

    #[cfg(feature = "vulkan")]
    fn of_gpu(gpu: spirelet_vulkan::Gpu) -> Self {
        let (name, profile, sizes) =
            (gpu.name().to_owned(), gpu.profile().clone(), gpu.subgroup_sizes());
        let description = [gpu.kind().into(), format!("Vulkan {}", profile.api)];
        Self::with(gpu, &name, description, profile, sizes)
    }

    fn with<B: AnyBackend + 'static>(
        backend: B,
        name: &str,
        description: [String; 2],
        profile: DeviceProfile,
        subgroups: SubgroupSizes,
    ) -> Self {
        Self(Arc::new(DeviceState {
            name: name.into(),
            description,
            is_built_in: std::any::TypeId::of::<B>() == std::any::TypeId::of::<Cpu>(),
            profile,
            target: OnceLock::new(),
            subgroups,
            backend: Box::new(backend),
            pipelines: Mutex::default(),
            exposed: Mutex::default(),
        }))
    }

    /// `cpu`, or the name that the driver gives the device.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    #[cfg(feature = "cli")]
    pub(crate) fn description(&self) -> &[String; 2] {
        &self.0.description
    }

    /// Its features and limits, to compile or check a module for.
    pub fn target(&self) -> &Target {
        let DeviceState { name, profile, target, .. } = &*self.0;
        let of_profile =
            || spirelet_environment::Target::from_device(name.clone(), profile.clone());
        target.get_or_init(|| Target(of_profile()))
    }
}

/// Compiling for it.
impl Device {
    /// As [`Kernel::compile`], but for this device unless the module states a target. The kernel
    /// then uses the narrow types and the atomics that the device has, and emulates the others.
    pub fn compile(&self, module: &Module, name: Option<&str>) -> Result<Kernel> {
        Kernel::of_module(module, name, None, Some(self), &[])
    }

    pub(crate) fn backend(&self) -> &dyn AnyBackend {
        &*self.0.backend
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn expose(&self, buffer: &Opaque) {
        let mut exposed = self.0.exposed.lock().unwrap_or_else(PoisonError::into_inner);
        exposed.retain(|it| it.upgrade().is_some_and(|it| !Arc::ptr_eq(&it, buffer)));
        exposed.push(Arc::downgrade(buffer));
    }

    pub(super) fn exposed(&self) -> Vec<Opaque> {
        let exposed = self.0.exposed.lock().unwrap_or_else(PoisonError::into_inner);
        exposed.iter().filter_map(Weak::upgrade).collect()
    }

    /// Launches a kernel whose buffers are on the device. `bindings` has one for each that it uses.
    pub(crate) fn dispatch(
        &self,
        shader: &Arc<ComputeShader>,
        grid: [u32; 3],
        (buffers, bindings, push_constants): (&[Opaque], &[Bound], &[u8]),
        options: &RunOptions<'_>,
    ) -> Result<RunReport> {
        let pipeline = self.pipeline(shader, options)?;
        let failed = OnceLock::new();
        let print = &|text: &str| match options.print {
            _ if text.starts_with(FAILED_ASSERTION) => _ = failed.set(text.trim_end().to_owned()),
            Some(print) => print(text),
            None => _ = std::io::stdout().write_all(printable_lines(text).as_bytes()),
        };
        let dispatch = Dispatch {
            grid,
            buffers: &Vec::from_iter(buffers),
            bindings,
            push_constants,
            timeout: options.timeout.unwrap_or(self.0.is_built_in.then_some(CPU_TIMEOUT)),
            progress: options.progress,
            print,
        };
        let outcome = self.backend().dispatch(&pipeline, &dispatch);
        // A kernel goes on after an assertion, so any error that follows is likely its effect.
        if let Some(message) = failed.into_inner() {
            return Err(shader.locate(spirelet_dispatch::Error::new(message)));
        }
        let completion = outcome.map_err(|it| shader.locate(it))?;
        let warnings = completion.warnings.into_iter().map(|it| shader.locate(it)).collect();
        Ok(RunReport { time: completion.time, warnings, rehearsal_times: Vec::new() })
    }

    fn pipeline(&self, shader: &Arc<ComputeShader>, options: &RunOptions<'_>) -> Result<Opaque> {
        let subgroup_size =
            shader.subgroup_size(options.subgroup_size, self.0.subgroups, self.name())?;
        let (check, weak) = (options.check, Arc::downgrade(shader));
        let pipelines = || self.0.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = |it: &&KeptPipeline| {
            it.shader.ptr_eq(&weak) && (it.subgroup_size, it.check) == (subgroup_size, check)
        };
        if let Some(kept) = pipelines().iter().find(fits) {
            return Ok(kept.pipeline.clone());
        }
        // A Vulkan device verifies the binary itself, against its own features.
        if self.0.is_built_in {
            shader.verify()?;
        }
        let (words, entry, block_size) = (shader.frozen(), &*shader.entry, shader.block_size);
        let program = Program { words, entry, block_size, subgroup_size, check };
        let pipeline = self.backend().prepare(&program).map_err(|it| shader.locate(it))?;
        let mut pipelines = pipelines();
        pipelines.retain(|it| it.shader.strong_count() > 0);
        pipelines.push(KeptPipeline {
            shader: weak,
            subgroup_size,
            check,
            pipeline: pipeline.clone(),
        });
        Ok(pipeline)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({})", self.name())
    }
}

/// The CPU device as a Vulkan device that has all that enables its capabilities.
fn cpu_profile() -> DeviceProfile {
    let mut profile = DeviceProfile::minimal(Version::V1_3);
    let of_capabilities = Capability::all().filter(|&it| limits::supports(it));
    let enables = of_capabilities.flat_map(Enable::for_capability).chain(Enable::other_features());
    for enable in enables.flat_map(|it| it.requires().iter().chain([it])) {
        match *enable {
            Enable::Version(_) => false,
            Enable::Extension(name) => profile.extensions.insert(name.into()),
            Enable::Feature(feature) => profile.features.insert(feature.name.into()),
            Enable::Property { .. } => profile.properties.insert(enable.to_string()),
        };
    }
    profile
}
