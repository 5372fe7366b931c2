//! The builder, and the steps that `_builder.py` makes `with` blocks of.

mod declarations;
mod types;

use pyo3::prelude::*;
use spirelet::{Builder, Result, Type, Value};

use crate::guest::raised;
use crate::module::PySpirvModule;
use crate::operands::{Loose, LooseOperand, NumberTypes, PyBlock, PySpirvType, PyValue};

const USUAL: NumberTypes = NumberTypes::USUAL;

#[pyclass(module = "spirelet._native", frozen, subclass)]
pub struct NativeBuilder(Py<PySpirvModule>);

/// A block, and the arguments to pass to it.
type Jump = (PyBlock, Vec<Loose>);

impl NativeBuilder {
    fn step<T>(&self, step: impl FnOnce(&mut Builder<'_>) -> Result<T>) -> PyResult<T> {
        let (module, paused) = &mut *self.0.get().lock();
        let mut builder = module.resume(std::mem::take(paused));
        let outcome = step(&mut builder);
        *paused = builder.pause();
        outcome.map_err(raised)
    }

    fn value(&self, step: impl FnOnce(&mut Builder<'_>) -> Result<Value>) -> PyResult<PyValue> {
        self.step(step).map(PyValue)
    }

    fn ty(&self, step: impl FnOnce(&mut Builder<'_>) -> Result<Type>) -> PyResult<PySpirvType> {
        self.step(step).map(PySpirvType)
    }

    /// A step that takes one value.
    fn given<T>(
        &self,
        value: Loose,
        step: impl FnOnce(&mut Builder<'_>, Value) -> Result<T>,
    ) -> PyResult<T> {
        self.step(|b| USUAL.value(b, value).and_then(|value| step(b, value)))
    }
}

#[pymethods]
impl NativeBuilder {
    #[new]
    fn new(module: Py<PySpirvModule>) -> Self {
        Self(module)
    }

    fn _add(
        &self,
        index: usize,
        result_type: Option<PySpirvType>,
        operands: Vec<(String, Bound<'_, PyAny>)>,
    ) -> PyResult<Option<PyValue>> {
        let operands = operands.into_iter().map(|(form, given)| LooseOperand::read(form, &given));
        let operands = operands.collect::<PyResult<Vec<_>>>()?;
        self.step(|b| {
            let types = NumberTypes::beside(b, operands.iter().flat_map(LooseOperand::values));
            let operands = operands.into_iter().map(|it| it.settle(b, types));
            let operands = operands.collect::<Result<Vec<_>>>()?;
            Ok(b.instruction(index, result_type.map(|it| it.0), &operands)?.map(PyValue))
        })
    }

    fn _begin_function(
        &self,
        name: &str,
        parameters: Vec<PySpirvType>,
        result: PySpirvType,
    ) -> PyResult<(PyValue, Vec<PyValue>)> {
        let types = Vec::from_iter(parameters.into_iter().map(|it| it.0));
        let (function, parameters) = self.step(|b| b.begin_function(name, &types, result.0))?;
        Ok((PyValue(function), parameters.into_iter().map(PyValue).collect()))
    }

    fn _begin_compute_kernel(&self, name: &str, size: [u32; 3]) -> PyResult<PyValue> {
        self.value(|b| b.begin_compute_kernel(name, size))
    }

    fn _begin_if(&self, condition: Loose) -> PyResult<()> {
        self.given(condition, |b, it| b.begin_if(it))
    }

    fn _begin_switch(&self, selector: Loose) -> PyResult<()> {
        self.given(selector, |b, it| b.begin_switch(it))
    }

    fn _begin_case(&self, case: Option<i64>) -> PyResult<()> {
        self.step(|b| b.begin_case(case))
    }

    fn _end_case(&self) -> PyResult<()> {
        self.step(|b| b.end_case())
    }

    fn _begin_loop(&self) -> PyResult<()> {
        self.step(|b| b.begin_loop())
    }

    fn _begin_continue(&self) -> PyResult<()> {
        self.step(|b| b.begin_continue())
    }

    fn _end(&self) -> PyResult<()> {
        self.step(|b| b.end())
    }

    fn _abandon(&self) -> PyResult<()> {
        self.step(|b| {
            b.abandon();
            Ok(())
        })
    }

    fn break_unless(&self, condition: Loose) -> PyResult<()> {
        self.given(condition, |b, it| b.break_unless(it))
    }

    fn break_(&self) -> PyResult<()> {
        self.step(|b| b.break_(&[]))
    }

    fn continue_(&self) -> PyResult<()> {
        self.step(|b| b.continue_(&[]))
    }

    #[pyo3(signature = (arguments = Vec::new()))]
    fn add_block(&self, arguments: Vec<PySpirvType>) -> PyResult<PyBlock> {
        self.step(|b| {
            b.add_block(&Vec::from_iter(arguments.into_iter().map(|it| it.0))).map(PyBlock)
        })
    }

    fn block_arguments(&self, block: PyBlock) -> PyResult<Vec<PyValue>> {
        self.step(|b| Ok(b.block_arguments(block.0).into_iter().map(PyValue).collect()))
    }

    fn current_block(&self) -> PyResult<Option<PyBlock>> {
        self.step(|b| Ok(b.current_block().map(PyBlock)))
    }

    fn switch_to_block(&self, block: PyBlock) -> PyResult<()> {
        self.step(|b| b.switch_to_block(block.0))
    }

    #[pyo3(signature = (target, arguments = Vec::new()))]
    fn branch(&self, target: PyBlock, arguments: Vec<Loose>) -> PyResult<()> {
        self.step(|b| USUAL.values(b, &arguments).and_then(|it| b.branch(target.0, &it)))
    }

    fn branch_conditional(&self, condition: Loose, if_true: Jump, if_false: Jump) -> PyResult<()> {
        self.given(condition, |b, condition| {
            let (first, second) = (USUAL.values(b, &if_true.1)?, USUAL.values(b, &if_false.1)?);
            b.branch_conditional(condition, (if_true.0.0, &first), (if_false.0.0, &second))
        })
    }

    fn branch_switch(
        &self,
        selector: Loose,
        default: Jump,
        cases: Vec<(i64, PyBlock, Vec<Loose>)>,
    ) -> PyResult<()> {
        self.given(selector, |b, selector| {
            let passed =
                cases.iter().map(|it| USUAL.values(b, &it.2)).collect::<Result<Vec<_>>>()?;
            let cases = cases.iter().zip(&passed).map(|(it, passed)| (it.0, it.1.0, &passed[..]));
            let otherwise = USUAL.values(b, &default.1)?;
            b.branch_switch(selector, (default.0.0, &otherwise), &Vec::from_iter(cases))
        })
    }

    fn selection_merge(&self, merge: PyBlock) -> PyResult<()> {
        self.step(|b| b.selection_merge(merge.0))
    }

    fn loop_merge(&self, merge: PyBlock, continue_target: PyBlock) -> PyResult<()> {
        self.step(|b| b.loop_merge(merge.0, continue_target.0))
    }

    #[pyo3(signature = (file, line, column = 1))]
    fn set_location(&self, file: &str, line: u32, column: u32) -> PyResult<()> {
        self.step(|b| {
            b.set_location(file, line, column);
            Ok(())
        })
    }
}
