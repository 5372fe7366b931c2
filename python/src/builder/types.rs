//! The builder's methods for types.

use pyo3::prelude::*;
use spirelet::spirv::{CooperativeMatrixUse, Dim, ImageFormat, Scope, StorageClass};
use spirelet::{Image, Member};

use super::NativeBuilder;
use crate::operands::{Loose, PySpirvType, PyValue, named};

/// A member's type, with its name if it has one.
#[derive(FromPyObject)]
pub enum LooseMember {
    Plain(PySpirvType),
    Named(String, PySpirvType),
}

pub fn members(all: Vec<LooseMember>) -> impl Iterator<Item = Member> {
    all.into_iter().map(|member| match member {
        LooseMember::Plain(ty) => ty.0.into(),
        LooseMember::Named(name, ty) => Member::named(&name, ty.0),
    })
}

#[pymethods]
impl NativeBuilder {
    fn type_of(&self, value: Loose) -> PyResult<PySpirvType> {
        self.given(value, |b, it| Ok(PySpirvType(b.type_of(it))))
    }

    fn type_text(&self, ty: PySpirvType) -> PyResult<String> {
        self.step(|b| Ok(b.type_text(ty.0)))
    }

    fn parse_type(&self, text: &str) -> PyResult<PySpirvType> {
        self.ty(|b| b.parse_type(text))
    }

    fn signed_type(&self, width: u32) -> PyResult<PySpirvType> {
        self.ty(|b| b.signed_type(width))
    }

    fn vector_type(&self, element: PySpirvType, lanes: u32) -> PyResult<PySpirvType> {
        self.ty(|b| b.vector_type(element.0, lanes))
    }

    fn matrix_type(&self, column: PySpirvType, columns: u32) -> PyResult<PySpirvType> {
        self.ty(|b| b.matrix_type(column.0, columns))
    }

    #[pyo3(signature = (element, length, stride = None))]
    fn array_type(
        &self,
        element: PySpirvType,
        length: &Bound<'_, PyAny>,
        stride: Option<u32>,
    ) -> PyResult<PySpirvType> {
        if let Ok(PyValue(length)) = length.extract() {
            return self.ty(|b| b.spec_array_type(element.0, length, stride));
        }
        let length = length.extract()?;
        self.ty(|b| b.array_type(element.0, length, stride))
    }

    #[pyo3(signature = (element, stride = None))]
    fn runtime_array_type(
        &self,
        element: PySpirvType,
        stride: Option<u32>,
    ) -> PyResult<PySpirvType> {
        self.ty(|b| b.runtime_array_type(element.0, stride))
    }

    fn pointer_type(&self, pointee: PySpirvType, storage_class: &str) -> PyResult<PySpirvType> {
        self.ty(|b| b.pointer_type(pointee.0, named!(StorageClass, storage_class)))
    }

    fn struct_type(&self, members: Vec<LooseMember>) -> PyResult<PySpirvType> {
        self.ty(|b| b.struct_type(self::members(members)))
    }

    fn named_struct_type(&self, name: &str, members: Vec<LooseMember>) -> PyResult<PySpirvType> {
        self.ty(|b| b.named_struct_type(name, self::members(members)))
    }

    /// With a format it is a storage image, and without one a texture.
    #[pyo3(signature = (sampled_type, dim = "2D", format = None, *, arrayed = false))]
    fn image_type(
        &self,
        sampled_type: PySpirvType,
        dim: &str,
        format: Option<&str>,
        arrayed: bool,
    ) -> PyResult<PySpirvType> {
        self.ty(|b| {
            let (ty, dim) = (sampled_type.0, named!(Dim, dim));
            let mut image = match format {
                Some(format) => Image::storage(ty, dim, named!(ImageFormat, format)),
                None => Image::sampled(ty, dim),
            };
            image.arrayed = arrayed;
            b.image_type(image)
        })
    }

    fn sampled_image_type(&self, image: PySpirvType) -> PyResult<PySpirvType> {
        self.ty(|b| b.sampled_image_type(image.0))
    }

    fn sampler_type(&self) -> PyResult<PySpirvType> {
        self.ty(|b| b.sampler_type())
    }

    fn cooperative_matrix_type(
        &self,
        element: PySpirvType,
        shape: [u32; 2],
        scope: &str,
        usage: &str,
    ) -> PyResult<PySpirvType> {
        self.ty(|b| {
            let (scope, usage) = (named!(Scope, scope), named!(CooperativeMatrixUse, usage));
            b.cooperative_matrix_type(element.0, shape, scope, usage)
        })
    }
}
