//! The builtin types, and the queries that hold for every type.

use crate::{Attr, DialectId, FloatKind, Ident, Ir, SpirvType, Type};

/// The size of one dimension, or a stride or offset. `None` is `?`, known only at run time.
pub type DimSize = Option<i64>;

/// How an integer type reads its top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

impl Signedness {
    /// What stands before the width in the name of a type.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Signless => "i",
            Self::Signed => "si",
            Self::Unsigned => "ui",
        }
    }
}

/// What a [`Type`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the fields are the parts of each variant's syntax")]
pub enum TypeData {
    /// `i32`, `si8`, `ui64`. `i1` is the boolean.
    Int { width: u32, signedness: Signedness },
    /// `index`.
    Index,
    /// `f32`, `bf16`.
    Float(FloatKind),
    /// `none`.
    None,
    /// `vector<4xf32>`. Bit `n` of `scalable` is set when dimension `n` is written `[4]`.
    Vector { shape: Shape, scalable: u32, element: Type },
    /// `tensor<4x?xf32>`, or `tensor<*xf32>` with no shape.
    Tensor { shape: Option<Box<[DimSize]>>, element: Type, encoding: Option<Attr> },
    /// `memref<4x?xf32, layout, space>`. An identity layout and space 0 are `None`.
    MemRef {
        shape: Option<Box<[DimSize]>>,
        element: Type,
        layout: Option<Attr>,
        space: Option<Attr>,
    },
    /// `complex<f32>`.
    Complex(Type),
    /// `tuple<i32, f32>`.
    Tuple(Box<[Type]>),
    /// `(i32, f32) -> f32`.
    Function { inputs: Box<[Type]>, results: Box<[Type]> },
    /// `!spirv.…`.
    Spirv(SpirvType),
    /// A type of another known dialect, such as `!gpu.mma_matrix<…>`.
    Dialect { dialect: DialectId, name: &'static str, params: Box<[Attr]> },
    /// A type of an unregistered dialect, as it was written.
    Opaque(Ident),
}

/// The size of each dimension of a type.
pub type Shape = smallvec::SmallVec<[i64; 2]>;

/// The product of a shape, unless it overflows.
pub(crate) fn element_count(shape: &[i64]) -> Option<usize> {
    shape.iter().try_fold(1usize, |count, &extent| count.checked_mul(extent.try_into().ok()?))
}

/// The types that every [`Ir`] starts with, in the order of the constants on [`Type`].
pub(crate) const COMMON_TYPES: [TypeData; Type::COMMON_COUNT] = [
    signless(1),
    signless(8),
    signless(16),
    signless(32),
    signless(64),
    TypeData::Index,
    TypeData::Float(FloatKind::F16),
    TypeData::Float(FloatKind::F32),
    TypeData::Float(FloatKind::F64),
    TypeData::None,
];

const fn signless(width: u32) -> TypeData {
    TypeData::Int { width, signedness: Signedness::Signless }
}

#[expect(missing_docs, reason = "each constant is the type of that name")]
impl Type {
    /// How many types every IR starts with. They have the same handles in all.
    pub const COMMON_COUNT: usize = 10;

    pub const I1: Self = Self::from_index(0);
    pub const I8: Self = Self::from_index(1);
    pub const I16: Self = Self::from_index(2);
    pub const I32: Self = Self::from_index(3);
    pub const I64: Self = Self::from_index(4);
    pub const INDEX: Self = Self::from_index(5);
    pub const F16: Self = Self::from_index(6);
    pub const F32: Self = Self::from_index(7);
    pub const F64: Self = Self::from_index(8);
    pub const NONE: Self = Self::from_index(9);
}

impl Ir {
    /// The handle for a type. Nothing is checked: dialects offer checked constructors.
    pub fn intern_type(&mut self, data: TypeData) -> Type {
        self.types.intern(data)
    }

    /// The handle for a type, if it has one.
    pub fn find_type(&self, data: &TypeData) -> Option<Type> {
        self.types.find(data)
    }

    /// Changes what `ty` stands for, wherever it is used. Fails if `data` is another type already.
    #[must_use]
    pub fn redefine_type(&mut self, ty: Type, data: TypeData) -> bool {
        self.types.replace(ty, data)
    }

    /// What a type stands for.
    #[inline]
    pub fn type_data(&self, ty: Type) -> &TypeData {
        self.types.get(ty)
    }

    /// How many types exist, for dense side tables.
    pub fn type_count(&self) -> usize {
        self.types.len()
    }

    /// An integer type.
    pub fn int_type(&mut self, width: u32, signedness: Signedness) -> Type {
        self.intern_type(TypeData::Int { width, signedness })
    }

    /// A float type.
    pub fn float_type(&mut self, kind: FloatKind) -> Type {
        self.intern_type(TypeData::Float(kind))
    }

    /// A vector with one dimension.
    pub fn vector_type(&mut self, lanes: u32, element: Type) -> Type {
        self.intern_type(TypeData::Vector {
            shape: smallvec::smallvec![lanes.into()],
            scalable: 0,
            element,
        })
    }

    /// A function type.
    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) -> Type {
        self.intern_type(TypeData::Function { inputs: inputs.into(), results: results.into() })
    }

    /// The width and signedness of an integer type, `i1` included.
    #[inline]
    pub fn as_int_type(&self, ty: Type) -> Option<(u32, Signedness)> {
        match *self.type_data(ty) {
            TypeData::Int { width, signedness } => Some((width, signedness)),
            _ => None,
        }
    }

    /// The kind of a float type.
    #[inline]
    pub fn as_float_type(&self, ty: Type) -> Option<FloatKind> {
        match *self.type_data(ty) {
            TypeData::Float(kind) => Some(kind),
            _ => None,
        }
    }

    /// The lanes and element of a vector with one fixed dimension.
    #[inline]
    pub fn as_vector_type(&self, ty: Type) -> Option<(u32, Type)> {
        match self.type_data(ty) {
            TypeData::Vector { shape, scalable: 0, element } if shape.len() == 1 => {
                Some((u32::try_from(shape[0]).ok()?, *element))
            }
            _ => None,
        }
    }

    /// The inputs and results of a function type.
    pub fn as_function_type(&self, ty: Type) -> Option<(&[Type], &[Type])> {
        match self.type_data(ty) {
            TypeData::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The element of a vector, tensor or memref, and any other type itself.
    #[inline]
    pub fn element_type(&self, ty: Type) -> Type {
        match *self.type_data(ty) {
            TypeData::Vector { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::MemRef { element, .. } => element,
            _ => ty,
        }
    }

    /// `ty` with another element if it is a vector, tensor or memref, and otherwise `new`.
    pub fn with_element_type(&mut self, ty: Type, new: Type) -> Type {
        let mut data = self.type_data(ty).clone();
        match &mut data {
            TypeData::Vector { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::MemRef { element, .. } => *element = new,
            _ => return new,
        }
        self.intern_type(data)
    }

    /// The dimensions of a vector, or of a tensor or memref whose extents are all known.
    pub fn static_shape(&self, ty: Type) -> Option<Shape> {
        match self.type_data(ty) {
            TypeData::Vector { shape, .. } => Some(Shape::from_slice(shape)),
            TypeData::Tensor { shape, .. } | TypeData::MemRef { shape, .. } => {
                shape.as_ref()?.iter().copied().collect()
            }
            &TypeData::Spirv(SpirvType::Matrix { column, columns }) => {
                Some(Shape::from_slice(&[self.as_vector_type(column)?.0.into(), columns.into()]))
            }
            _ => self.spirv_shape(ty)?.1.iter().map(|&size| self.as_int(size)).collect(),
        }
    }

    /// The product of [`static_shape`](Self::static_shape), unless it overflows.
    pub fn element_count(&self, ty: Type) -> Option<usize> {
        element_count(&self.static_shape(ty)?)
    }

    /// The width of an integer or float type. An `index` constant has 64 bits.
    #[inline]
    pub fn bit_width(&self, ty: Type) -> Option<u32> {
        match *self.type_data(ty) {
            TypeData::Int { width, .. } => Some(width),
            TypeData::Float(kind) => Some(kind.width()),
            TypeData::Index => Some(64),
            _ => None,
        }
    }
}
