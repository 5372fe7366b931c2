//! Types and constants, read from their defining instructions.

use spirelet_grammar::limits::TYPE_DEPTH;
use spirelet_grammar::{Dim, ImageFormat, Instruction, Opcode, StorageClass};

use crate::{Id, Module};

/// What an id declares, when it is a type. In an invalid module, types can refer to each other in a
/// circle: a walk must limit its depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "variants and fields are the specification's")]
pub enum Type<'a> {
    /// The id is not a type.
    None,
    Void,
    Bool,
    Int {
        width: u32,
        signed: bool,
    },
    /// `encoding` is an `FPEncoding`, absent for IEEE 754.
    Float {
        width: u32,
        encoding: Option<u32>,
    },
    Vector {
        element: Id,
        count: u32,
    },
    Matrix {
        column: Id,
        count: u32,
    },
    Image(ImageDeclaration),
    Sampler,
    SampledImage {
        image: Id,
    },
    /// `length` is a constant's id.
    Array {
        element: Id,
        length: Id,
    },
    RuntimeArray {
        element: Id,
    },
    Struct {
        members: &'a [Id],
    },
    /// `pointee` is absent for an untyped pointer.
    Pointer {
        class: StorageClass,
        pointee: Option<Id>,
    },
    Function {
        result: Id,
        parameters: &'a [Id],
    },
    /// Any other type: read its words through [`Module::def`].
    Other(Opcode),
}

/// The operands of an `OpTypeImage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDeclaration {
    /// The type of a texel's components.
    pub sampled_type: Id,
    /// The dimensionality.
    pub dim: Dim,
    /// 0 for no depth image, 1 for one, 2 for unknown.
    pub depth: u32,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples to a texel.
    pub multisampled: bool,
    /// 1 for use with a sampler, 2 for use without, 0 for unknown.
    pub sampled: u32,
    /// The texel format.
    pub format: ImageFormat,
}

impl<'a> Module<'a> {
    /// The type that `id` declares.
    #[inline]
    pub fn ty(&self, id: Id) -> Type<'a> {
        let Some(def) = self.def(id) else { return Type::None };
        let word = |index| def.word(index);
        match def.opcode() {
            Opcode::TypeVoid => Type::Void,
            Opcode::TypeBool => Type::Bool,
            Opcode::TypeInt => Type::Int { width: word(2), signed: word(3) != 0 },
            Opcode::TypeFloat => Type::Float { width: word(2), encoding: def.get(3) },
            Opcode::TypeVector => Type::Vector { element: word(2), count: word(3) },
            Opcode::TypeMatrix => Type::Matrix { column: word(2), count: word(3) },
            Opcode::TypeImage => Type::Image(ImageDeclaration {
                sampled_type: word(2),
                dim: Dim(word(3)),
                depth: word(4),
                arrayed: word(5) != 0,
                multisampled: word(6) != 0,
                sampled: word(7),
                format: ImageFormat(word(8)),
            }),
            Opcode::TypeSampler => Type::Sampler,
            Opcode::TypeSampledImage => Type::SampledImage { image: word(2) },
            Opcode::TypeArray => Type::Array { element: word(2), length: word(3) },
            Opcode::TypeRuntimeArray => Type::RuntimeArray { element: word(2) },
            Opcode::TypeStruct => Type::Struct { members: def.words_from(2) },
            Opcode::TypePointer | Opcode::TypeUntypedPointerKHR => {
                Type::Pointer { class: StorageClass(word(2)), pointee: def.get(3) }
            }
            Opcode::TypeFunction => {
                Type::Function { result: word(2), parameters: def.words_from(3) }
            }
            other if def.grammar().is_some_and(Instruction::declares_type) => Type::Other(other),
            _ => Type::None,
        }
    }

    /// The type that a typed pointer type points to.
    #[inline]
    pub fn pointee(&self, pointer_type: Id) -> Option<Id> {
        self.def(pointer_type).filter(|def| def.opcode() == Opcode::TypePointer)?.get(3)
    }

    /// The storage class of a pointer type, typed or untyped.
    #[inline]
    pub fn storage_class(&self, pointer_type: Id) -> Option<StorageClass> {
        match self.opcode_of(pointer_type) {
            Opcode::TypePointer | Opcode::TypeUntypedPointerKHR => {
                Some(StorageClass(self.def(pointer_type)?.word(2)))
            }
            _ => None,
        }
    }

    /// The width in bits of an integer or float type.
    #[inline]
    pub fn scalar_width(&self, ty: Id) -> Option<u32> {
        self.def(ty)
            .filter(|def| matches!(def.opcode(), Opcode::TypeInt | Opcode::TypeFloat))?
            .get(2)
    }

    /// A vector type's element type, or `ty` itself for any other.
    #[inline]
    pub fn scalar_of(&self, ty: Id) -> Id {
        self.def(ty).filter(|def| def.opcode() == Opcode::TypeVector).map_or(ty, |def| def.word(2))
    }

    /// What is left of `ty` without its outer arrays and runtime arrays, up to the limit on nesting.
    pub fn without_arrays(&self, mut ty: Id) -> Id {
        for _ in 0..TYPE_DEPTH {
            match self.def(ty) {
                Some(def)
                    if matches!(def.opcode(), Opcode::TypeArray | Opcode::TypeRuntimeArray) =>
                {
                    ty = def.word(2)
                }
                _ => break,
            }
        }
        ty
    }

    /// The bits of an integer `OpConstant` or `OpConstantNull`, zero-extended from its width.
    #[inline]
    pub fn int_constant(&self, id: Id) -> Option<u64> {
        self.int_bits(id, Opcode::Constant)
    }

    /// As [`Self::int_constant`], but also the default value of an `OpSpecConstant`.
    pub fn int_constant_or_default(&self, id: Id) -> Option<u64> {
        self.int_constant(id).or_else(|| self.int_bits(id, Opcode::SpecConstant))
    }

    #[inline]
    fn int_bits(&self, id: Id, opcode: Opcode) -> Option<u64> {
        let def = self
            .def(id)
            .filter(|def| def.opcode() == opcode || def.opcode() == Opcode::ConstantNull)?;
        let width = self.def(def.word(1)).filter(|ty| ty.opcode() == Opcode::TypeInt)?.word(2);
        let bits = u64::from(def.word(3)) | u64::from(def.word(4)) << 32;
        Some(if width < 64 { bits & ((1 << width) - 1) } else { bits })
    }
}
