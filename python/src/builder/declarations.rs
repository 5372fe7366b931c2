//! The builder's methods for constants, variables, entry points and decorations.

use pyo3::prelude::*;
use spirelet::spirv::{
    BuiltIn, Decoration, Dim, ExecutionMode, ExecutionModel, ImageFormat, StorageClass,
};
use spirelet::{Attribute, Image};

use super::types::{self, LooseMember};
use super::{NativeBuilder, USUAL};
use crate::operands::{Loose, PySpirvType, PyValue, named};

#[pymethods]
impl NativeBuilder {
    fn int_constant(&self, ty: PySpirvType, value: i64) -> PyResult<PyValue> {
        self.value(|b| b.int_constant(ty.0, value))
    }

    fn float_constant(&self, ty: PySpirvType, value: f64) -> PyResult<PyValue> {
        self.value(|b| b.float_constant(ty.0, value))
    }

    fn spec_constant(&self, name: &str, id: u32, default: Loose) -> PyResult<PyValue> {
        self.given(default, |b, it| b.spec_constant(name, id, it).map(PyValue))
    }

    fn spec_constant_op(
        &self,
        name: &str,
        instruction: &str,
        ty: PySpirvType,
        operands: Vec<Loose>,
    ) -> PyResult<PyValue> {
        self.value(|b| {
            let operands = USUAL.values(b, &operands)?;
            b.spec_constant_op(name, instruction, ty.0, &operands)
        })
    }

    fn spec_constant_composite(
        &self,
        name: &str,
        ty: PySpirvType,
        parts: Vec<Loose>,
    ) -> PyResult<PyValue> {
        self.value(|b| {
            USUAL.values(b, &parts).and_then(|it| b.spec_constant_composite(name, ty.0, &it))
        })
    }

    fn spec_workgroup_size(&self, size: [Loose; 3]) -> PyResult<()> {
        self.step(|b| {
            let [x, y, z] = size.map(|it| USUAL.value(b, it));
            b.spec_workgroup_size([x?, y?, z?]).map(drop)
        })
    }

    fn variable(&self, ty: PySpirvType) -> PyResult<PyValue> {
        self.value(|b| b.variable(ty.0))
    }

    fn global_variable(
        &self,
        name: &str,
        ty: PySpirvType,
        storage_class: &str,
    ) -> PyResult<PyValue> {
        self.value(|b| b.global_variable(name, ty.0, named!(StorageClass, storage_class)))
    }

    fn storage_buffer(
        &self,
        name: &str,
        binding: (u32, u32),
        members: Vec<LooseMember>,
    ) -> PyResult<PyValue> {
        self.value(|b| b.storage_buffer(name, binding, types::members(members)))
    }

    fn uniform_buffer(
        &self,
        name: &str,
        binding: (u32, u32),
        members: Vec<LooseMember>,
    ) -> PyResult<PyValue> {
        self.value(|b| b.uniform_buffer(name, binding, types::members(members)))
    }

    fn push_constants(&self, name: &str, members: Vec<LooseMember>) -> PyResult<PyValue> {
        self.value(|b| b.push_constants(name, types::members(members)))
    }

    #[pyo3(signature = (name, binding, sampled_type, format, dim = "2D"))]
    fn storage_image(
        &self,
        name: &str,
        binding: (u32, u32),
        sampled_type: PySpirvType,
        format: &str,
        dim: &str,
    ) -> PyResult<PyValue> {
        self.value(|b| {
            let image =
                Image::storage(sampled_type.0, named!(Dim, dim), named!(ImageFormat, format));
            b.storage_image(name, binding, image)
        })
    }

    #[pyo3(signature = (name, binding, sampled_type, dim = "2D"))]
    fn texture(
        &self,
        name: &str,
        binding: (u32, u32),
        sampled_type: PySpirvType,
        dim: &str,
    ) -> PyResult<PyValue> {
        self.value(|b| b.texture(name, binding, Image::sampled(sampled_type.0, named!(Dim, dim))))
    }

    fn resource(
        &self,
        name: &str,
        binding: (u32, u32),
        ty: PySpirvType,
        storage_class: &str,
    ) -> PyResult<PyValue> {
        self.value(|b| b.resource(name, binding, ty.0, named!(StorageClass, storage_class)))
    }

    #[pyo3(signature = (built_in, ty, storage_class = "Input"))]
    fn built_in(&self, built_in: &str, ty: PySpirvType, storage_class: &str) -> PyResult<PyValue> {
        self.value(|b| {
            b.built_in(named!(BuiltIn, built_in), ty.0, named!(StorageClass, storage_class))
        })
    }

    fn load_ids(&self, built_in: &str) -> PyResult<(PyValue, PyValue, PyValue)> {
        self.step(|b| Ok(b.load_ids(named!(BuiltIn, built_in))?.map(PyValue).into()))
    }

    fn entry_point(&self, model: &str, function: PyValue) -> PyResult<()> {
        self.step(|b| b.entry_point(named!(ExecutionModel, model), function.0))
    }

    #[pyo3(signature = (function, mode, operands = Vec::new()))]
    fn execution_mode(&self, function: PyValue, mode: &str, operands: Vec<u32>) -> PyResult<()> {
        self.step(|b| b.execution_mode(function.0, named!(ExecutionMode, mode), &operands))
    }

    #[pyo3(signature = (value, decoration, parameters = Vec::new()))]
    fn decorate(&self, value: PyValue, decoration: &str, parameters: Vec<u32>) -> PyResult<()> {
        let parameters = Vec::from_iter(parameters.into_iter().map(Attribute::from));
        self.step(|b| b.decorate(value.0, named!(Decoration, decoration), &parameters))
    }
}
