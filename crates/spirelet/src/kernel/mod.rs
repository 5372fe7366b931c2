//! Kernels: compiling them, and running them on a Vulkan device.

#[cfg(feature = "vulkan")]
mod argument;
#[cfg(feature = "vulkan")]
pub(crate) mod array;
#[cfg(feature = "vulkan")]
mod device;
mod parameter;

use std::fmt;

use spirelet_binary::ExportOptions;
use spirelet_lower::compile::{self, Signature};
use spirelet_needs::Shader;

#[cfg(feature = "vulkan")]
pub use argument::{Argument, Element};
#[cfg(feature = "vulkan")]
pub use device::Device;
pub use parameter::{Parameter, Scalar};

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
    pub(crate) shader: Shader,
    pub(crate) parameters: Vec<Parameter>,
}

impl Kernel {
    /// The only kernel of a module, for the target that the module states or else Vulkan 1.1.
    ///
    /// The module holds either `gpu` kernels or a `spirv.module` with a compute entry point.
    pub fn new(module: &Module) -> Result<Self> {
        Self::compile(module, None, None)
    }

    /// As [`new`](Self::new), but with a choice of the kernel and of the target.
    pub fn compile(module: &Module, name: Option<&str>, target: Option<&Target>) -> Result<Self> {
        let target = target.map(|target| &target.0);
        if compile::kernels(&module.ir, module.root).is_empty() && module.holds_spirv() {
            let words = module.clone().export(&ExportOptions { target, ..Default::default() })?;
            return Self::reflect(words, name)
                .map_err(|problem| module.source.error(problem.message));
        }
        let signatures = module.signatures(name)?;
        let [signature] = &signatures[..] else {
            let names: Vec<&str> = signatures.iter().map(|it| &*it.name).collect();
            let error = module.source.error(format!("the module has {} kernels", names.len()));
            return Err(error.with_help(format!("name one of `{}`", names.join("`, `"))));
        };
        Self::of(module, signature, target).map_err(|error| module.locate(error))
    }

    /// The compute entry point called `name` in a binary, or its only one.
    ///
    /// Its parameters are its buffers in order of set and binding, then each scalar of its push
    /// constants.
    pub fn from_binary(bytes: &[u8], name: Option<&str>) -> Result<Self> {
        Self::read(&Source::unnamed(bytes), name)
    }

    pub(crate) fn read(source: &Source, name: Option<&str>) -> Result<Self> {
        Self::reflect(source.words()?, name).map_err(|problem| source.binary_error([problem]))
    }

    fn reflect(words: Vec<u32>, name: Option<&str>) -> Result<Self, spirelet_words::Error> {
        let shader = Shader::new(words, name)?;
        let name = String::from_utf8_lossy(shader.name()).into_owned();
        Ok(Self { name, parameters: parameter::reflect(&shader)?, shader })
    }

    pub(crate) fn of(
        module: &Module,
        signature: &Signature,
        target: Option<&spirelet_environment::Target>,
    ) -> spirelet_ir::Result<Self> {
        let words = module.compile(std::slice::from_ref(signature), target, false)?;
        let shader = Shader::new(words, None).map_err(|it| spirelet_ir::Error::new(it.message))?;
        let parameters = signature.parameters.iter().cloned().map(Parameter::typed).collect();
        Ok(Self { name: signature.name.clone(), shader, parameters })
    }

    /// The name of the entry point.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The binary, for a Vulkan pipeline of one's own.
    pub fn words(&self) -> &[u32] {
        self.shader.words()
    }

    /// The threads in a workgroup, along each axis.
    pub fn block_size(&self) -> [u32; 3] {
        self.shader.block_size()
    }

    /// What the kernel takes, in order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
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
        let parameters: Vec<String> = self.parameters.iter().map(Parameter::to_string).collect();
        write!(f, "{}({})", self.name, parameters.join(", "))
    }
}

impl Module {
    fn holds_spirv(&self) -> bool {
        self.ir.walk(self.root).any(|op| self.ir.kind(op) == spirelet_dialect::op::mlir::Module)
    }

    /// Verifies the module, and gives the `gpu` kernel called `name`, or else all of them.
    pub(crate) fn signatures(&self, name: Option<&str>) -> Result<Vec<Signature>> {
        let verified = spirelet_ir::verify(&self.ir, self.root);
        verified
            .and_then(|()| compile::select(&self.ir, self.root, name))
            .map_err(|it| self.locate(it))
    }

    /// One binary with an entry point for each of these kernels.
    pub(crate) fn compile(
        &self,
        kernels: &[Signature],
        target: Option<&spirelet_environment::Target>,
        strip_debug: bool,
    ) -> spirelet_ir::Result<Vec<u32>> {
        let mut compiled = compile::compile(&self.ir, kernels, target)?;
        let options =
            ExportOptions { target: Some(&compiled.target), strip_debug, ..Default::default() };
        let words = spirelet_binary::export(&mut compiled.ir, compiled.module, &options)?;
        let rules = spirelet_verify::Options { target: options.target, ..Default::default() };
        let optimized = crate::OptimizeOptions::speed().apply(&self.source, words, &rules);
        Ok(optimized.map_err(|error| spirelet_ir::Error::new(error.message()))?.0)
    }
}
