//! Handles, and the Python numbers that can stand for values.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use spirelet::bindings::DynamicOperand;
use spirelet::{Block, Builder, Error, Result, Type, TypeKind, Value};

/// The enumerant that the specification calls `$name`.
macro_rules! named {
    ($kind:ident, $name:expr) => {
        $kind::from_name($name).ok_or_else(|| {
            spirelet::Error::new(format!("`{}` is no {}", $name, stringify!($kind)))
        })?
    };
}
pub(crate) use named;

/// A type of one module. The constants belong to all.
#[pyclass(name = "Type", module = "spirelet", frozen, eq, hash, from_py_object)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PySpirvType(pub Type);

#[pymethods]
impl PySpirvType {
    #[classattr]
    const VOID: Self = Self(Type::VOID);
    #[classattr]
    const BOOL: Self = Self(Type::BOOL);
    #[classattr]
    const I8: Self = Self(Type::I8);
    #[classattr]
    const I16: Self = Self(Type::I16);
    #[classattr]
    const I32: Self = Self(Type::I32);
    #[classattr]
    const I64: Self = Self(Type::I64);
    #[classattr]
    const F16: Self = Self(Type::F16);
    #[classattr]
    const F32: Self = Self(Type::F32);
    #[classattr]
    const F64: Self = Self(Type::F64);
}

/// The result of an op, an argument, or something that a module declares.
#[pyclass(name = "Value", module = "spirelet", frozen, eq, hash, from_py_object)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PyValue(pub Value);

#[pymethods]
impl PyValue {
    /// Python's own `if` would otherwise take every condition for true.
    fn __bool__(&self) -> PyResult<bool> {
        Err(PyTypeError::new_err(
            "a value is known only when the kernel runs: use `with b.if_then`",
        ))
    }
}

/// A block of a function.
#[pyclass(name = "Block", module = "spirelet", frozen, eq, hash, from_py_object)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PyBlock(pub Block);

/// A value, or a number whose type is still open.
#[derive(Clone, Copy, FromPyObject)]
pub enum Loose {
    Value(PyValue),
    Bool(bool),
    Int(i128),
    Float(f64),
}

/// The types that bare numbers take.
#[derive(Clone, Copy)]
pub struct NumberTypes {
    int: Type,
    float: Type,
}

impl NumberTypes {
    pub const USUAL: Self = Self { int: Type::I32, float: Type::F32 };

    /// Those of the first integer and the first float among `values`, or that they point to.
    /// A vector of floats counts too. One of integers does not, since an index may stand beside it.
    pub fn beside<'a>(b: &Builder<'_>, values: impl DoubleEndedIterator<Item = &'a Loose>) -> Self {
        let mut types = Self::USUAL;
        for value in values.rev() {
            let Loose::Value(PyValue(value)) = *value else { continue };
            let mut ty = b.type_of(value);
            if let TypeKind::Pointer { pointee: Some(pointee), .. } = b.type_kind(ty) {
                ty = pointee;
            }
            match b.type_kind(ty) {
                TypeKind::Int { .. } => types.int = ty,
                TypeKind::Float { .. } => types.float = ty,
                TypeKind::Vector { element, .. }
                    if matches!(b.type_kind(element), TypeKind::Float { .. }) =>
                {
                    types.float = element;
                }
                _ => {}
            }
        }
        types
    }

    pub fn value(self, b: &mut Builder<'_>, loose: Loose) -> Result<Value> {
        match loose {
            Loose::Value(PyValue(value)) => Ok(value),
            Loose::Bool(flag) => Ok(flag.into()),
            Loose::Float(number) if self.float == Type::F32 => Ok((number as f32).into()),
            Loose::Float(number) => b.float_constant(self.float, number),
            Loose::Int(number) => match (self.int, i32::try_from(number), u64::try_from(number)) {
                (Type::I32, Ok(small), _) => Ok(small.into()),
                (Type::I64, _, Ok(large)) => Ok(large.into()),
                (ty, ..) => {
                    let too_large = |_| Error::new(format!("{number} does not fit in 64 bits"));
                    b.int_constant(ty, number.try_into().map_err(too_large)?)
                }
            },
        }
    }

    pub fn values(self, b: &mut Builder<'_>, all: &[Loose]) -> Result<Vec<Value>> {
        all.iter().map(|&it| self.value(b, it)).collect()
    }
}

/// What a generated method was given for one operand.
pub enum LooseOperand {
    Value(Loose),
    Values(Vec<Loose>),
    Enumerant { kind: String, names: String, parameters: Vec<Loose> },
    Settled(DynamicOperand),
}

impl LooseOperand {
    /// `form` is what the generator wrote for the operand: one of a few words, or an enum's name.
    pub fn read(form: String, given: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(match &*form {
            _ if given.is_none() => Self::Settled(DynamicOperand::Absent),
            "value" => Self::Value(given.extract()?),
            "values" => Self::Values(given.extract()?),
            "number" => Self::Settled(DynamicOperand::Number(given.extract()?)),
            "numbers" => Self::Settled(DynamicOperand::Numbers(given.extract()?)),
            "text" => Self::Settled(DynamicOperand::Text(given.extract()?)),
            "type" => Self::Settled(DynamicOperand::Type(given.extract::<PySpirvType>()?.0)),
            _ => {
                let plain = given.extract().map(|names| (names, Vec::new()));
                let (names, parameters) = plain.or_else(|_| given.extract())?;
                Self::Enumerant { kind: form, names, parameters }
            }
        })
    }

    pub fn values(&self) -> &[Loose] {
        match self {
            Self::Value(one) => std::slice::from_ref(one),
            Self::Values(all) => all,
            Self::Enumerant { .. } | Self::Settled(_) => &[],
        }
    }

    pub fn settle(self, b: &mut Builder<'_>, types: NumberTypes) -> Result<DynamicOperand> {
        Ok(match self {
            Self::Value(one) => DynamicOperand::Value(types.value(b, one)?),
            Self::Values(all) => DynamicOperand::Values(types.values(b, &all)?),
            Self::Enumerant { kind, names, parameters } => {
                let parameters = NumberTypes::USUAL.values(b, &parameters)?;
                DynamicOperand::Enumerant { kind, names, parameters }
            }
            Self::Settled(operand) => operand,
        })
    }
}
