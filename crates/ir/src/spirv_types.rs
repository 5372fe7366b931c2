//! The data of SPIR-V's types. Their rules and syntax belong to the dialect.

use spirelet_grammar::{Decoration, Opcode, StorageClass};

use crate::{Attr, Ident, Ir, Type, TypeData};

/// A SPIR-V type other than a scalar, a vector or a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the fields are the operands of each variant's instruction")]
pub enum SpirvType {
    /// `!spirv.array<4 x f32, stride=4>`.
    Array { element: Type, length: Length, stride: Option<u32>, decorations: Box<[TypeDecoration]> },
    /// `!spirv.rtarray<f32, stride=4>`.
    RuntimeArray { element: Type, stride: Option<u32>, decorations: Box<[TypeDecoration]> },
    /// `!spirv.matrix<4 x vector<4xf32>>`.
    Matrix { column: Type, columns: u32 },
    /// `!spirv.ptr<f32, Function>`.
    Pointer { pointee: Type, class: StorageClass, decorations: Box<[TypeDecoration]> },
    /// A pointer with no pointee type.
    UntypedPointer { class: StorageClass, decorations: Box<[TypeDecoration]> },
    /// `!spirv.image<…>`.
    Image(ImageType),
    /// `!spirv.sampled_image<…>`.
    SampledImage(Type),
    /// `!spirv.struct<(f32, i32)>`, which is its body.
    Struct(StructBody),
    /// `!spirv.struct<Name, (f32, i32)>`, which is its name, so that its body can point to it.
    NamedStruct(Ident),
    /// Any other `OpType…`, with one attribute for each operand: a type, an enumerant, an
    /// integer, or the symbol of a specialization constant.
    Other { opcode: Opcode, params: Box<[Attr]>, decorations: Box<[TypeDecoration]> },
}

/// The length of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// A number, which stands for a constant of type `i32`.
    Literal(u32),
    /// An integer attribute, where the constant has another type.
    Typed(Attr),
    /// The symbol of a specialization constant.
    Symbol(Ident),
}

/// The operands of `OpTypeImage`, with enumerants as their SPIR-V numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the fields are the instruction's operands")]
pub struct ImageType {
    pub sampled_type: Type,
    pub dim: u32,
    pub depth: u32,
    pub arrayed: u32,
    pub multisampled: u32,
    pub sampled: u32,
    pub format: u32,
    pub access: Option<u32>,
}

/// A decoration on a type or a member.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypeDecoration {
    /// Which decoration.
    pub decoration: Decoration,
    /// One attribute for each of its parameters.
    pub params: Box<[Attr]>,
}

/// The members and decorations of a struct.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StructBody {
    /// The members, in order.
    pub members: Box<[Member]>,
    /// The decorations on the struct itself, such as `Block`.
    pub decorations: Box<[TypeDecoration]>,
}

/// One member of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// Its type.
    pub ty: Type,
    /// Its name in the source.
    pub name: Option<Ident>,
    /// Its `Offset` decoration.
    pub offset: Option<u32>,
    /// Its other decorations.
    pub decorations: Box<[TypeDecoration]>,
}

impl Member {
    /// A member with no name and no decoration.
    pub fn new(ty: Type) -> Self {
        Self { ty, name: None, offset: None, decorations: Box::default() }
    }
}

impl Ir {
    /// The handle for a SPIR-V type, unchecked.
    pub fn spirv_type(&mut self, data: SpirvType) -> Type {
        self.intern_type(TypeData::Spirv(data))
    }

    /// What a SPIR-V type stands for.
    #[inline]
    pub fn as_spirv_type(&self, ty: Type) -> Option<&SpirvType> {
        match self.type_data(ty) {
            TypeData::Spirv(data) => Some(data),
            _ => None,
        }
    }

    /// An undecorated pointer type.
    pub fn pointer_type(&mut self, pointee: Type, class: StorageClass) -> Type {
        self.spirv_type(SpirvType::Pointer { pointee, class, decorations: Box::default() })
    }

    /// The pointee and storage class of a typed pointer.
    #[inline]
    pub fn as_pointer_type(&self, ty: Type) -> Option<(Type, StorageClass)> {
        match *self.as_spirv_type(ty)? {
            SpirvType::Pointer { pointee, class, .. } => Some((pointee, class)),
            _ => None,
        }
    }

    /// The element and dimensions of a cooperative matrix or tensor, which `dense` can fill.
    pub(crate) fn spirv_shape(&self, ty: Type) -> Option<(Type, &[Attr])> {
        let SpirvType::Other { opcode, params, .. } = self.as_spirv_type(ty)? else { return None };
        let dimensions = match *opcode {
            Opcode::TypeCooperativeMatrixKHR => params.get(2..4)?,
            Opcode::TypeTensorARM => self.as_array(*params.get(2)?)?,
            _ => return None,
        };
        Some((self.as_type(params[0])?, dimensions))
    }

    /// The body of a literal struct, or of a named one that has been given its body.
    pub fn struct_body(&self, ty: Type) -> Option<&StructBody> {
        match self.as_spirv_type(ty)? {
            SpirvType::Struct(body) => Some(body),
            SpirvType::NamedStruct(name) => self.struct_bodies.get(name),
            _ => None,
        }
    }

    /// Gives the struct called `name` its body, in place of any it had.
    pub fn set_struct_body(&mut self, name: Ident, body: StructBody) -> Type {
        self.struct_bodies.insert(name, body);
        self.spirv_type(SpirvType::NamedStruct(name))
    }
}
