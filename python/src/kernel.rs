//! Kernels and their parameters.

use pyo3::prelude::*;
use spirelet::{Kernel, Parameter};

use crate::guest::detached;
use crate::module::{PySpirvModule, target_of};

/// A compute entry point as a binary, and the arguments that it takes.
#[pyclass(name = "Kernel", module = "spirelet", frozen)]
pub struct PyKernel(pub Kernel);

#[pymethods]
impl PyKernel {
    #[new]
    #[pyo3(signature = (module, name = None, target = None))]
    fn new(
        py: Python<'_>,
        module: &PySpirvModule,
        name: Option<&str>,
        target: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let target = target_of(target)?;
        module.with(py, |module| Kernel::compile(module, name, target.as_ref()).map(Self))
    }

    #[staticmethod]
    #[pyo3(signature = (binary, name = None))]
    fn from_binary(
        py: Python<'_>,
        binary: std::borrow::Cow<'_, [u8]>,
        name: Option<&str>,
    ) -> PyResult<Self> {
        detached(py, || Kernel::from_binary(&binary, name).map(Self))
    }

    fn with_constant(
        &self,
        constant: &Bound<'_, PyAny>,
        value: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let (py, constant) = (constant.py(), constant.str()?.to_string());
        let value = value.str()?.to_string();
        detached(py, || self.0.with_constant(&constant, value).map(Self))
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn block_size(&self) -> (u32, u32, u32) {
        self.0.block_size().into()
    }

    #[getter]
    fn parameters(&self) -> Vec<PyParameter> {
        self.0.parameters().iter().cloned().map(PyParameter).collect()
    }

    fn to_binary(&self) -> Vec<u8> {
        self.0.words().iter().flat_map(|it| it.to_le_bytes()).collect()
    }

    fn __repr__(&self) -> String {
        format!("<Kernel {}>", self.0)
    }
}

/// One parameter of a kernel.
#[pyclass(name = "Parameter", module = "spirelet", frozen)]
pub struct PyParameter(Parameter);

#[pymethods]
impl PyParameter {
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name()
    }

    #[getter]
    fn scalar(&self) -> Option<String> {
        self.0.scalar().map(|it| format!("{it:?}").to_lowercase())
    }

    #[getter]
    fn binding(&self) -> Option<(u32, u32)> {
        self.0.binding()
    }

    #[getter]
    fn shape(&self) -> Option<Vec<Option<usize>>> {
        self.0.shape()
    }

    fn __repr__(&self) -> String {
        format!("<Parameter {}>", self.0)
    }
}
