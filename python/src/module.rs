//! Modules and targets.

use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use spirelet::bindings::Paused;
use spirelet::spirv::{AddressingModel, MemoryModel};
use spirelet::{Error, ExportOptions, Module, OptimizeOptions, Result, Target};

use crate::guest::{detached, raised};
use crate::operands::named;

/// An environment that modules can be checked against or compiled for.
#[pyclass(name = "Target", module = "spirelet", frozen)]
pub struct PyTarget(pub Target);

#[pymethods]
impl PyTarget {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        name.parse().map(Self).map_err(raised)
    }

    #[staticmethod]
    fn from_profile(py: Python<'_>, json: &str) -> PyResult<Self> {
        detached(py, || Target::from_profile(json).map(Self))
    }

    fn __repr__(&self) -> String {
        format!("<Target {}>", self.0)
    }
}

/// A target, or its name.
pub fn target_of(target: Option<&Bound<'_, PyAny>>) -> PyResult<Option<Target>> {
    let of = |target: &Bound<'_, PyAny>| match target.cast::<PyTarget>() {
        Ok(target) => Ok(target.get().0.clone()),
        Err(_) => Ok(PyTarget::new(&target.extract::<String>()?)?.0),
    };
    target.map(of).transpose()
}

/// Checks a binary as `spirelet check` does.
#[pyfunction]
#[pyo3(signature = (binary, target = None))]
pub fn check_binary(
    py: Python<'_>,
    binary: Cow<'_, [u8]>,
    target: Option<&Bound<'_, PyAny>>,
) -> PyResult<()> {
    let target = target_of(target)?;
    detached(py, || spirelet::check_binary(&binary, target.as_ref()))
}

/// A SPIR-V module, or a module of `gpu` kernels.
#[pyclass(name = "Module", module = "spirelet", frozen)]
pub struct PySpirvModule(Mutex<(Module, Paused)>);

impl PySpirvModule {
    fn of(module: Module) -> Self {
        Self(Mutex::new((module, Paused::default())))
    }

    /// The module, and where its builder is. Nobody calls Python while they hold this.
    pub fn lock(&self) -> MutexGuard<'_, (Module, Paused)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Works on the module, which must not be in the middle of being built.
    pub fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Module) -> Result<T> + Send,
    ) -> PyResult<T> {
        detached(py, || work(&self.finished()?.0))
    }

    /// The same for work that may replace all that a builder could refer to.
    fn rewrite(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Module) -> Result<()> + Send,
    ) -> PyResult<()> {
        detached(py, || {
            let (module, builder) = &mut *self.finished()?;
            *builder = Paused::default();
            work(module)
        })
    }

    fn finished(&self) -> Result<MutexGuard<'_, (Module, Paused)>> {
        let unfinished = "the module is unfinished inside a `with` block of its builder";
        Some(self.lock()).filter(|it| !it.1.has_open()).ok_or_else(|| Error::new(unfinished))
    }
}

#[pymethods]
impl PySpirvModule {
    #[new]
    #[pyo3(signature = (*, addressing = "Logical", memory = "GLSL450"))]
    fn new(py: Python<'_>, addressing: &str, memory: &str) -> PyResult<Self> {
        detached(py, || {
            let models = (named!(AddressingModel, addressing), named!(MemoryModel, memory));
            Ok(Self::of(Module::with_models(models.0, models.1)))
        })
    }

    #[staticmethod]
    fn from_text(py: Python<'_>, text: &str) -> PyResult<Self> {
        detached(py, || Module::from_text(text).map(Self::of))
    }

    #[staticmethod]
    fn from_binary(py: Python<'_>, binary: Cow<'_, [u8]>) -> PyResult<Self> {
        detached(py, || Module::from_binary(&binary).map(Self::of))
    }

    #[staticmethod]
    fn link(py: Python<'_>, modules: Vec<Py<Self>>) -> PyResult<Self> {
        let copies = modules.iter().map(|it| it.get().with(py, |module| Ok(module.clone())));
        let copies = copies.collect::<PyResult<Vec<_>>>()?;
        detached(py, move || Module::link(&copies).map(Self::of))
    }

    fn to_text(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |module| Ok(module.to_text()))
    }

    #[pyo3(signature = (*, target = None, strip_debug = false))]
    fn to_binary(
        &self,
        py: Python<'_>,
        target: Option<&Bound<'_, PyAny>>,
        strip_debug: bool,
    ) -> PyResult<Vec<u8>> {
        let options = ExportOptions::new().strip_debug(strip_debug);
        let options = target_of(target)?.into_iter().fold(options, ExportOptions::target);
        let words = self.with(py, |module| module.to_words_with(&options))?;
        Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
    }

    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |module| module.verify())
    }

    #[pyo3(signature = (goal = "speed", *, spec = None, freeze = false, strip_debug = false))]
    fn optimize(
        &self,
        py: Python<'_>,
        goal: &str,
        spec: Option<Bound<'_, PyDict>>,
        freeze: bool,
        strip_debug: bool,
    ) -> PyResult<()> {
        let mut options = match goal {
            "speed" => OptimizeOptions::speed(),
            "size" => OptimizeOptions::size(),
            _ => {
                return Err(raised(Error::new(format!(
                    "expected the goal `speed` or `size`, found `{goal}`"
                ))));
            }
        };
        for (constant, value) in spec.into_iter().flatten() {
            options = options.spec(constant.str()?, value.str()?);
        }
        let options = options.freeze(freeze).strip_debug(strip_debug);
        self.rewrite(py, |module| module.optimize(&options))
    }

    fn run_passes(&self, py: Python<'_>, passes: &str) -> PyResult<()> {
        self.rewrite(py, |module| module.run_passes(passes))
    }

    fn reflect<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let json = self.with(py, |module| Ok(spirelet::cli::reflection_json(module.reflect()?)))?;
        py.import("json")?.call_method1("loads", (json,))
    }

    fn needs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (needs, fields) = (self.with(py, |module| module.needs())?, PyDict::new(py));
        fields.set_item("version", needs.version.to_string())?;
        let capabilities = needs.capabilities.iter().map(ToString::to_string);
        fields.set_item("capabilities", Vec::from_iter(capabilities))?;
        fields.set_item("extensions", needs.extensions)?;
        Ok(fields)
    }

    fn lacking(&self, py: Python<'_>, target: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        let target = target_of(Some(target))?;
        self.with(py, |module| target.map_or(Ok(Vec::new()), |it| module.lacking(&it)))
    }

    fn builder<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("spirelet")?.call_method1("Builder", (this,))
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.to_text(py)
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.with(py, |module| Ok(Self::of(module.clone())))
    }
}
