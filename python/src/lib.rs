//! The native half of the Python package. `spirelet/_native.pyi` describes it for Python, and
//! what needs NumPy or a `with` block is written in Python on top of it.

mod builder;
mod device;
mod guest;
mod kernel;
mod module;
mod operands;

use std::ffi::OsString;
use std::io::Write;

use pyo3::prelude::*;

/// Runs the command line, and returns its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| spirelet::cli::run(arguments));
    // Only a Rust program does this by itself when it ends.
    _ = std::io::stdout().flush();
    status
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("Error", module.py().get_type::<guest::Error>())?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(module::check_binary, module)?)?;
    module.add_class::<builder::NativeBuilder>()?;
    module.add_class::<device::NativeBuffer>()?;
    module.add_class::<device::NativeDevice>()?;
    module.add_class::<kernel::PyKernel>()?;
    module.add_class::<kernel::PyParameter>()?;
    module.add_class::<module::PySpirvModule>()?;
    module.add_class::<module::PyTarget>()?;
    module.add_class::<operands::PyBlock>()?;
    module.add_class::<operands::PySpirvType>()?;
    module.add_class::<operands::PyValue>()
}
