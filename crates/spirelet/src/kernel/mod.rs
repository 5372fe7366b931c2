//! Kernels: compiling them, and running them on a device.

pub(crate) mod argument;
pub(crate) mod array;
mod backend;
mod buffer;
mod device;
mod element;
mod interface;
pub(crate) mod launch;
pub(crate) mod names;
pub(crate) mod number;
mod options;
mod origin;
mod parameter;
mod raw;
mod recoding;
mod shader;
pub(crate) mod texels;

use std::fmt;
use std::sync::{Arc, Mutex};

use spirelet_binary::ExportOptions;
use spirelet_environment::SubgroupNeeds;
use spirelet_lower::compile::{self, Compiled, Signature};
use spirelet_specialize::{Freeze, Setting, specialize};

pub use argument::Argument;
pub use buffer::Buffer;
pub use device::Device;
pub use element::Element;
pub use options::{RunOptions, RunReport, printable_lines};
pub use parameter::{Parameter, Scalar};
pub use spirelet_dispatch::{Filter, Wrap};

use self::interface::ParameterList;
use self::names::ParameterName;
use self::origin::KernelOrigin;
use self::shader::ComputeShader;
use crate::source::Source;
use crate::{Module, Result, Target};

/// A compute entry point as a SPIR-V binary, and the arguments that it takes.
///
/// ```
/// use spirelet::{Kernel, Module};
///
/// let module = Module::from_text(
///     "gpu.module @kernels {
///        gpu.func @fill(%value: f32, %out: memref<64xf32>) kernel
///            attributes {known_block_size = array<i32: 64, 1, 1>} {
///          %i = gpu.thread_id x
///          memref.store %value, %out[%i] : memref<64xf32>
///          gpu.return
///        }
///      }",
/// )?;
/// let kernel = Kernel::new(&module)?;
/// assert_eq!(kernel.name(), "fill");
/// assert_eq!(kernel.parameters()[1].to_string(), "out: memref<64xf32>");
/// # Ok::<(), spirelet::Error>(())
/// ```
#[derive(Clone)]
pub struct Kernel {
    name: String,
    pub(crate) shader: Arc<ComputeShader>,
    pub(crate) list: ParameterList,
}

/// Making one.
impl Kernel {
    /// The only kernel of a module, for the target that the module states or else Vulkan 1.1.
    /// [`Device::compile`] makes the most of one device.
    ///
    /// The module holds either `gpu` kernels or a `spirv.module` with a compute entry point.
    pub fn new(module: &Module) -> Result<Self> {
        Self::compile(module, None, None)
    }

    /// As [`new`](Self::new), but with a choice of the kernel and of the target.
    pub fn compile(module: &Module, name: Option<&str>, target: Option<&Target>) -> Result<Self> {
        Self::of_module(module, name, target, None, &[])
    }

    /// The compute entry point called `name` in a binary, or its only one.
    ///
    /// Its parameters are its buffers and images in order of set and binding, then each scalar of
    /// its push constants.
    pub fn from_binary(bytes: &[u8], name: Option<&str>) -> Result<Self> {
        Self::read(Arc::new(Source::unnamed(bytes)), name, &[])
    }

    /// The same kernel with another value for the specialization constant that has this id or name.
    pub fn with_constant(&self, constant: &str, value: impl fmt::Display) -> Result<Self> {
        let setting = Setting { constant: constant.into(), value: value.to_string() };
        let ComputeShader { words, origin, .. } = &*self.shader;
        Self::of_words(words.clone(), Some(&self.name), &[setting], origin.clone(), None)
    }

    pub(crate) fn read(
        source: Arc<Source>,
        name: Option<&str>,
        settings: &[Setting],
    ) -> Result<Self> {
        let words = source.words()?;
        let origin = KernelOrigin { source, exported: None, is_verified: false };
        Self::of_words(words, name, settings, Arc::new(origin), None)
    }

    /// `device` counts where there is no `target`, and the module states none.
    pub(crate) fn of_module(
        module: &Module,
        name: Option<&str>,
        target: Option<&Target>,
        device: Option<&Device>,
        settings: &[Setting],
    ) -> Result<Self> {
        let module = &*module.with_kernels_gathered()?;
        if compile::kernels(&module.ir, module.root).is_empty() && module.holds_spirv() {
            let target = target.map(|target| &target.0);
            let words = module.clone().export(&ExportOptions { target, ..Default::default() })?;
            let exported = Some(Mutex::new((module.clone(), target.cloned())));
            let origin =
                KernelOrigin { source: module.source.clone(), exported, is_verified: false };
            return Self::of_words(words, name, settings, Arc::new(origin), None);
        }
        let signatures = module.signatures(name)?;
        let [signature] = &signatures[..] else {
            let names: Vec<&str> = signatures.iter().map(|it| &*it.name).collect();
            let error = module.source.error(format!("the module has {} kernels", names.len()));
            return Err(error.with_help(format!("name one of `{}`", names.join("`, `"))));
        };
        Self::of_signature(module, signature, target, device, settings)
    }

    pub(crate) fn of_signature(
        module: &Module,
        signature: &Signature,
        target: Option<&Target>,
        device: Option<&Device>,
        settings: &[Setting],
    ) -> Result<Self> {
        let stated = compile::stated_target(&module.ir, &[signature.op]);
        let device = device.filter(|_| matches!(stated, Ok(None)));
        let target = target.or(device.map(Device::target)).map(|it| &it.0);
        let compiled = compile::compile(&module.ir, std::slice::from_ref(signature), target);
        let mut compiled = compiled.map_err(|error| module.locate(error))?;
        origin::add_lines(&mut compiled.ir, compiled.module, &module.source);
        let words = module.binary_of(&mut compiled, false).map_err(|error| module.locate(error))?;
        let origin =
            KernelOrigin { source: module.source.clone(), exported: None, is_verified: true };
        Self::of_words(words, None, settings, Arc::new(origin), Some(signature))
    }

    fn of_words(
        mut words: Vec<u32>,
        name: Option<&str>,
        settings: &[Setting],
        origin: Arc<KernelOrigin>,
        compiled: Option<&Signature>,
    ) -> Result<Self> {
        let with_values = |words: &[u32], freeze| {
            let parsed = spirelet_words::Module::parse(words);
            let specialized = parsed.and_then(|it| specialize(&it, settings, freeze));
            specialized.map_err(|it| origin.locate(words, None, it.into()))
        };
        if !settings.is_empty() {
            words = with_values(&words, Freeze::Nothing)?.words;
        }
        let frozen = Some(with_values(&words, Freeze::All)?).filter(|it| it.words != words);
        let running = frozen.as_ref().map_or(&words, |it| &it.words);
        let describe = || {
            let module = spirelet_words::Module::parse(running)?;
            let reflection = spirelet_reflect::reflect(&module)?;
            let entry = spirelet_dispatch::compute_entry(&reflection, name)?;
            let shader = ComputeShader::new(&module, &reflection, entry, origin.clone())?;
            let list = match compiled {
                Some(signature) => parameters_of(signature),
                None => interface::of_binary(&module, &reflection, entry, &shader.points)?,
            };
            Ok((reflection.entry_points[entry].name.clone(), shader, list))
        };
        let (name, mut shader, list) =
            describe().map_err(|it| origin.locate(&words, frozen.as_ref(), it))?;
        if let Some(signature) = compiled {
            shader.push_bytes = shader.push_bytes.max(signature.push_bytes as usize);
        }
        Ok(Self { name, shader: Arc::new(shader.with_words(words, frozen)), list })
    }
}

fn parameters_of(signature: &Signature) -> ParameterList {
    let names = signature.parameters.iter().enumerate().filter_map(|(position, it)| {
        let (text, parameters) = (it.name.clone()?, position..position + 1);
        Some(ParameterName { text, parameters, is_weak: false })
    });
    let parameters = Vec::from_iter(signature.parameters.iter().map(Parameter::of_source));
    ParameterList { positional: parameters.len(), parameters, names: names.collect() }
}

impl Kernel {
    /// The name of the entry point.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The binary, for a Vulkan pipeline of one's own.
    pub fn words(&self) -> &[u32] {
        &self.shader.words
    }

    /// The threads in a workgroup, along each axis.
    pub fn block_size(&self) -> [u32; 3] {
        self.shader.block_size
    }

    /// What the kernel takes, in order. Samplers, and the members of uniform buffers, can be given
    /// only by name and are not among them.
    pub fn parameters(&self) -> &[Parameter] {
        &self.list.parameters[..self.list.positional]
    }

    /// Whether a parameter is a 64-bit integer that the kernel may turn into a pointer.
    pub(crate) fn may_be_address(&self, parameter: &Parameter) -> bool {
        self.shader.has_addresses && parameter.number() == compile::StoredScalar::Int(64)
    }

    fn writes(&self, parameter: &Parameter) -> bool {
        let mut points = self.shader.points.iter();
        points.any(|it| it.is_writable && Some((it.set, it.binding)) == parameter.binding())
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({self})")
    }
}

/// The signature, such as `saxpy(a: f32, x: memref<?xf32>, y: memref<?xf32>)`.
impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<String> = self.parameters().iter().map(Parameter::to_string).collect();
        write!(f, "{}({})", self.name, parameters.join(", "))
    }
}

impl Module {
    fn holds_spirv(&self) -> bool {
        self.ir.walk(self.root).any(|op| self.ir.kind(op) == spirelet_dialect::op::mlir::Module)
    }

    /// The verified module with all its device code in `gpu.func`s.
    pub(crate) fn with_kernels_gathered(&self) -> Result<std::borrow::Cow<'_, Self>> {
        let mut module = std::borrow::Cow::Borrowed(self);
        if spirelet_transforms::has_loose_kernels(&self.ir, self.root) {
            let Self { ir, root, .. } = module.to_mut();
            spirelet_ir::verify(ir, *root)
                .and_then(|()| spirelet_transforms::gather_kernels(ir, *root))
                .map_err(|error| self.locate(error))?;
        }
        Ok(module)
    }

    /// Verifies the module, and gives the `gpu` kernel called `name`, or else all of them.
    pub(crate) fn signatures(&self, name: Option<&str>) -> Result<Vec<Signature>> {
        let verified = spirelet_ir::verify(&self.ir, self.root);
        verified
            .and_then(|()| compile::select(&self.ir, self.root, name))
            .map_err(|it| self.locate(it))
    }

    /// One binary with an entry point for each of these kernels.
    #[cfg(feature = "cli")]
    pub(crate) fn compile(
        &self,
        kernels: &[Signature],
        target: Option<&spirelet_environment::Target>,
        strip_debug: bool,
    ) -> spirelet_ir::Result<Vec<u32>> {
        self.binary_of(&mut compile::compile(&self.ir, kernels, target)?, strip_debug)
    }

    /// Exports and optimizes what was compiled from this module.
    fn binary_of(
        &self,
        compiled: &mut Compiled,
        strip_debug: bool,
    ) -> spirelet_ir::Result<Vec<u32>> {
        let options =
            ExportOptions { target: Some(&compiled.target), strip_debug, ..Default::default() };
        let words = spirelet_binary::export(&mut compiled.ir, compiled.module, &options)?;
        let rules = spirelet_verify::Options { target: options.target, ..Default::default() };
        let optimized = crate::OptimizeOptions::speed().apply(&self.source, words, &rules);
        let words = optimized.map_err(|error| spirelet_ir::Error::new(error.message()))?.0;
        if compiled.subgroups.iter().all(|(_, it)| it.exactly.is_none() && it.at_least <= 1) {
            return Ok(words);
        }
        let module = spirelet_words::Module::parse(&words);
        let module = module.map_err(|error| spirelet_ir::Error::new(error.message))?;
        Ok(SubgroupNeeds::noted(&module, &compiled.subgroups))
    }
}
