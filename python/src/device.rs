//! Devices and their buffers, in terms of bytes. `_device.py` puts NumPy on top.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyByteArray, PyBytes, PyFloat, PyList, PyTuple};
use spirelet::bindings::printable_lines;
use spirelet::{Argument, Buffer, Device, Error, Filter, Result, RunOptions, Wrap};

use crate::guest::detached;
use crate::kernel::PyKernel;
use crate::module::{PySpirvModule, PyTarget};

#[pyclass(module = "spirelet._native", frozen)]
pub struct NativeDevice(Device);

#[pyclass(module = "spirelet._native", frozen)]
pub struct NativeBuffer(Buffer);

#[derive(FromPyObject)]
enum PassedNumber {
    Signed(i64),
    Unsigned(u64),
    Float(f64),
}

impl PassedNumber {
    fn argument<'a>(&self) -> Argument<'a> {
        match *self {
            Self::Signed(value) => Argument::scalar(value),
            Self::Unsigned(value) => Argument::scalar(value),
            Self::Float(value) => Argument::scalar(value),
        }
    }
}

/// The value of an argument.
enum Payload {
    Array(String, PyBackedBytes),
    Resident(Buffer),
    Number(PassedNumber),
    Numbers(Vec<PassedNumber>),
    Sampler,
}

/// The fields of `_Passed` in `_device.py`.
#[derive(FromPyObject)]
struct Passed {
    name: Option<String>,
    #[pyo3(from_py_with = payload)]
    payload: Payload,
    shape: Vec<usize>,
    sampler: Option<(String, String)>,
}

fn payload(given: &Bound<'_, PyAny>) -> PyResult<Payload> {
    Ok(if given.is_none() {
        Payload::Sampler
    } else if let Ok(buffer) = given.cast::<NativeBuffer>() {
        Payload::Resident(buffer.get().0.clone())
    } else if given.is_instance_of::<PyTuple>() {
        given.extract().map(|(dtype, bytes)| Payload::Array(dtype, bytes))?
    } else if given.is_instance_of::<PyList>() {
        Payload::Numbers(given.extract()?)
    } else if given.is_instance_of::<PyFloat>() {
        Payload::Number(PassedNumber::Float(given.extract()?))
    } else {
        Payload::Number(given.extract()?)
    })
}

impl Passed {
    fn argument<'a>(&self, result: &'a mut Option<Vec<u8>>) -> Result<Argument<'a>> {
        let mut argument = match &self.payload {
            Payload::Array(dtype, bytes) => Argument::raw(dtype, bytes.to_vec(), result)?,
            Payload::Resident(buffer) => Argument::buffer(buffer),
            Payload::Number(number) => number.argument(),
            Payload::Numbers(all) => Argument::numbers(all.iter().map(PassedNumber::argument)),
            Payload::Sampler => Argument::sampler(Filter::default(), Wrap::default()),
        };
        if let Some((filter, wrap)) = &self.sampler {
            argument = argument.with_sampler(
                filter.parse().map_err(Error::new)?,
                wrap.parse().map_err(Error::new)?,
            );
        }
        Ok(self.name.iter().fold(argument.with_shape(&self.shape), |it, name| it.named(name)))
    }

    fn had(&self, result: &[u8]) -> bool {
        matches!(&self.payload, Payload::Array(_, bytes) if bytes[..] == *result)
    }
}

/// The seconds in the kernel, the position and new bytes of each array that changed, and the warnings.
type RunResults<Bytes> = (f64, Vec<(usize, Bytes)>, Vec<String>);

#[pymethods]
impl NativeDevice {
    #[new]
    fn new(py: Python<'_>, name: Option<&str>) -> PyResult<Self> {
        detached(py, || name.map_or_else(Device::new, Device::named).map(Self))
    }

    #[staticmethod]
    fn all(py: Python<'_>) -> PyResult<Vec<Self>> {
        detached(py, || Ok(Device::all()?.into_iter().map(Self).collect()))
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn target(&self) -> PyTarget {
        PyTarget(self.0.target().clone())
    }

    fn compile(
        &self,
        py: Python<'_>,
        module: &PySpirvModule,
        name: Option<&str>,
    ) -> PyResult<PyKernel> {
        module.with(py, |module| self.0.compile(module, name).map(PyKernel))
    }

    fn zeros(&self, py: Python<'_>, dtype: &str, size: usize) -> PyResult<NativeBuffer> {
        detached(py, || self.0.raw_zeros(dtype, size).map(NativeBuffer))
    }

    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn run<'py>(
        &self,
        py: Python<'py>,
        kernel: &PyKernel,
        grid: [u32; 3],
        arguments: Vec<Passed>,
        check: bool,
        timeout: Option<f64>,
        subgroup_size: Option<u32>,
    ) -> PyResult<RunResults<Bound<'py, PyBytes>>> {
        let printed = Mutex::new(String::new());
        let print = |text: &str| *printed.lock().unwrap_or_else(PoisonError::into_inner) += text;
        let results = detached(py, || {
            let mut options = RunOptions::new().check(check).on_print(&print);
            options = subgroup_size.into_iter().fold(options, RunOptions::subgroup_size);
            options =
                timeout.map(time_limit).transpose()?.into_iter().fold(options, RunOptions::timeout);
            self.launch(kernel, grid, &arguments, &options)
        });
        let printed = printed.into_inner().unwrap_or_else(PoisonError::into_inner);
        if !printed.is_empty() {
            let stdout = py.import("sys")?.getattr("stdout")?;
            stdout.call_method1("write", (printable_lines(&printed),))?;
        }
        let (seconds, changed, warnings) = results?;
        let changed = changed.into_iter().map(|(at, bytes)| (at, PyBytes::new(py, &bytes)));
        Ok((seconds, changed.collect(), warnings))
    }
}

/// Zero is no limit, as on the command line, and neither is infinity.
fn time_limit(seconds: f64) -> Result<Option<Duration>> {
    match seconds >= 0.0 {
        true => Ok(Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0)),
        false => Err(Error::new(format!("expected a timeout in seconds, found {seconds}"))),
    }
}

impl NativeDevice {
    fn launch(
        &self,
        kernel: &PyKernel,
        grid: [u32; 3],
        passed: &[Passed],
        options: &RunOptions<'_>,
    ) -> Result<RunResults<Vec<u8>>> {
        let mut results = vec![None; passed.len()];
        let arguments = passed.iter().zip(&mut results).map(|(it, result)| it.argument(result));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let report = self.0.run_with(&kernel.0, grid, arguments, options)?;
        let results = results.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?)));
        let changed = results.filter(|(at, bytes)| !passed[*at].had(bytes));
        let warnings = report.warnings.iter().map(ToString::to_string);
        Ok((report.time.as_secs_f64(), changed.collect(), warnings.collect()))
    }
}

#[pymethods]
impl NativeBuffer {
    fn read<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        detached(py, || self.0.read_bytes()).map(|bytes| PyByteArray::new(py, &bytes))
    }

    fn write(&self, py: Python<'_>, data: &[u8]) -> PyResult<()> {
        detached(py, || self.0.write_bytes(data))
    }

    fn address(&self, py: Python<'_>) -> PyResult<u64> {
        detached(py, || self.0.address())
    }
}
