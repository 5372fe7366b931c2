//! Making and inspecting types.

use spirelet_dialect::types;
use spirelet_grammar::Opcode;
use spirelet_ir::{
    Decorated, Ir, Length, Signedness, SpirvType, StructBody, Type as IrType, TypeData,
};

use crate::attribute::parse_whole;
use crate::spirv::{CooperativeMatrixUse, Decoration, Dim, ImageFormat, Scope, StorageClass};
use crate::{Attribute, Error, Module, Result};

/// A type. Equal types have equal handles.
///
/// The constants hold in every module. Any other type belongs to the module that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) IrType);

impl Type {
    /// What a function with no result returns.
    pub const VOID: Self = Self(IrType::NONE);
    /// The boolean, `i1`.
    pub const BOOL: Self = Self(IrType::I1);
    /// An 8-bit integer whose sign each op decides.
    pub const I8: Self = Self(IrType::I8);
    /// A 16-bit integer whose sign each op decides.
    pub const I16: Self = Self(IrType::I16);
    /// A 32-bit integer whose sign each op decides. GLSL calls it `uint`.
    pub const I32: Self = Self(IrType::I32);
    /// A 64-bit integer whose sign each op decides.
    pub const I64: Self = Self(IrType::I64);
    /// A 16-bit float.
    pub const F16: Self = Self(IrType::F16);
    /// A 32-bit float.
    pub const F32: Self = Self(IrType::F32);
    /// A 64-bit float.
    pub const F64: Self = Self(IrType::F64);

    pub(crate) fn checked(self, ir: &Ir) -> Result<IrType> {
        let is_known = self.0.index() < ir.type_count();
        is_known.then_some(self.0).ok_or_else(|| Error::new("this type belongs to another module"))
    }
}

/// What a [`Type`] is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TypeKind {
    /// No value.
    Void,
    /// The boolean.
    Bool,
    /// An integer.
    #[non_exhaustive]
    Int {
        /// Its width in bits.
        width: u32,
        /// Whether it is declared as signed.
        signed: bool,
    },
    /// A float.
    #[non_exhaustive]
    Float {
        /// Its width in bits.
        width: u32,
    },
    /// A vector.
    #[non_exhaustive]
    Vector {
        /// The type of each lane.
        element: Type,
        /// How many lanes it has.
        lanes: u32,
    },
    /// A matrix.
    #[non_exhaustive]
    Matrix {
        /// The vector type of each column.
        column: Type,
        /// How many columns it has.
        columns: u32,
    },
    /// An array of a fixed length.
    #[non_exhaustive]
    Array {
        /// The type of each element.
        element: Type,
        /// Its length, unless a specialization constant gives that.
        length: Option<u32>,
        /// The bytes from one element to the next.
        stride: Option<u32>,
    },
    /// An array whose length is known only at run time.
    #[non_exhaustive]
    RuntimeArray {
        /// The type of each element.
        element: Type,
        /// The bytes from one element to the next.
        stride: Option<u32>,
    },
    /// A struct.
    #[non_exhaustive]
    Struct {
        /// Its name.
        name: Option<String>,
        /// Its members, in order.
        members: Vec<Member>,
    },
    /// A pointer.
    #[non_exhaustive]
    Pointer {
        /// What it points to, unless it is untyped.
        pointee: Option<Type>,
        /// Where that lives.
        class: StorageClass,
    },
    /// An image.
    Image(Image),
    /// An image, given by its type, combined with a sampler.
    SampledImage(Type),
    /// A sampler.
    Sampler,
    /// Anything else. [`Module::type_text`] says what.
    Other,
}

/// A member of a struct. A bare [`Type`] converts to one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// Its type.
    pub ty: Type,
    /// Its name in the source.
    pub name: Option<String>,
    /// Its offset in bytes. Export works out those that a block needs and lacks.
    pub offset: Option<u32>,
    /// Its other decorations, each with its parameters.
    pub decorations: Vec<(Decoration, Vec<Attribute>)>,
}

impl Member {
    /// A member with a name.
    pub fn named(name: &str, ty: Type) -> Self {
        Self { name: Some(name.into()), ..ty.into() }
    }

    /// The same member at a given offset.
    #[must_use]
    pub fn at(self, offset: u32) -> Self {
        Self { offset: Some(offset), ..self }
    }

    /// The same member with one more decoration.
    #[must_use]
    pub fn decorated(mut self, decoration: Decoration, parameters: &[Attribute]) -> Self {
        self.decorations.push((decoration, parameters.to_vec()));
        self
    }

    fn read(ir: &Ir, member: &spirelet_ir::Member) -> Self {
        let decoration = |it: &Decorated| {
            (it.decoration, it.params.iter().map(|&it| Attribute::read(ir, it)).collect())
        };
        Self {
            ty: Type(member.ty),
            name: member.name.map(|name| ir.text(name).into()),
            offset: member.offset,
            decorations: member.decorations.iter().map(decoration).collect(),
        }
    }

    fn write(self, ir: &mut Ir) -> Result<spirelet_ir::Member> {
        let decoration = |(decoration, parameters): (_, Vec<Attribute>)| {
            let params = parameters.iter().map(|it| it.write(ir, None)).collect::<Result<_>>()?;
            Ok(Decorated { decoration, params })
        };
        let decorations = self.decorations.into_iter().map(decoration).collect::<Result<_>>()?;
        let name = self.name.map(|name| ir.ident(name));
        Ok(spirelet_ir::Member { ty: self.ty.checked(ir)?, name, offset: self.offset, decorations })
    }
}

impl From<Type> for Member {
    fn from(ty: Type) -> Self {
        Self { ty, name: None, offset: None, decorations: Vec::new() }
    }
}

/// The operands of an image type. Start from [`sampled`](Self::sampled) or
/// [`storage`](Self::storage), and set the fields that differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// The scalar type of what is read from it.
    pub sampled_type: Type,
    /// Its dimensions.
    pub dim: Dim,
    /// Whether it holds depths, if that is known.
    pub depth: Option<bool>,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether each texel has several samples.
    pub multisampled: bool,
    /// Whether it is used with a sampler, if that is known.
    pub sampled: Option<bool>,
    /// The format of its texels.
    pub format: ImageFormat,
}

impl Image {
    /// A texture, to be used with a sampler.
    pub fn sampled(sampled_type: Type, dim: Dim) -> Self {
        Self { sampled: Some(true), ..Self::storage(sampled_type, dim, ImageFormat::Unknown) }
    }

    /// A storage image.
    pub fn storage(sampled_type: Type, dim: Dim, format: ImageFormat) -> Self {
        let (depth, sampled) = (Some(false), Some(false));
        Self { sampled_type, dim, depth, arrayed: false, multisampled: false, sampled, format }
    }
}

/// What `OpTypeImage`'s operands of these names mean, by their number.
const DEPTH: [Option<bool>; 3] = [Some(false), Some(true), None];
const SAMPLED: [Option<bool>; 3] = [None, Some(true), Some(false)];

/// Types. A constructor fails if SPIR-V has no such type.
impl Module {
    /// Any type, in MLIR's syntax: `bf16`, `!spirv.acceleration_structure_khr`.
    pub fn parse_type(&mut self, text: &str) -> Result<Type> {
        parse_whole(&mut self.ir, text, |parser| parser.ty()).map(Type)
    }

    /// An integer that is declared as signed, like GLSL's `int`.
    pub fn signed_type(&mut self, width: u32) -> Result<Type> {
        if !matches!(width, 8 | 16 | 32 | 64) {
            return Err(Error::new(format!("an integer has 8, 16, 32 or 64 bits, not {width}")));
        }
        Ok(Type(self.ir.int_type(width, Signedness::Signed)))
    }

    /// A vector of 2, 3, 4, 8 or 16 scalars.
    pub fn vector_type(&mut self, element: Type, lanes: u32) -> Result<Type> {
        self.make_type(element, |ir, element| types::vector(ir, lanes, element))
    }

    /// A matrix of 2 to 4 columns, each a vector of 2 to 4 floats.
    pub fn matrix_type(&mut self, column: Type, columns: u32) -> Result<Type> {
        self.make_type(column, |ir, column| types::matrix(ir, column, columns))
    }

    /// An array. With no `stride`, export works one out where a block needs it.
    pub fn array_type(&mut self, element: Type, length: u32, stride: Option<u32>) -> Result<Type> {
        self.make_type(element, |ir, element| {
            types::array(ir, element, Length::Literal(length), stride)
        })
    }

    /// An array whose length is known only at run time.
    pub fn runtime_array_type(&mut self, element: Type, stride: Option<u32>) -> Result<Type> {
        self.make_type(element, |ir, element| types::runtime_array(ir, element, stride))
    }

    /// A pointer.
    pub fn pointer_type(&mut self, pointee: Type, class: StorageClass) -> Result<Type> {
        self.make_type(pointee, |ir, pointee| types::pointer(ir, pointee, class))
    }

    /// A struct with no name, of types or of [`Member`]s.
    pub fn struct_type(&mut self, members: impl IntoIterator<Item: Into<Member>>) -> Result<Type> {
        let body = self.struct_body(members)?;
        self.make_type(Type::VOID, |ir, _| types::structure(ir, body))
    }

    /// A struct with a name, which no struct of other members may have.
    pub fn named_struct_type(
        &mut self,
        name: &str,
        members: impl IntoIterator<Item: Into<Member>>,
    ) -> Result<Type> {
        let (name, body) = (self.ir.ident(name), self.struct_body(members)?);
        self.make_type(Type::VOID, |ir, _| types::named_struct(ir, name, body))
    }

    /// An image.
    pub fn image_type(&mut self, image: Image) -> Result<Type> {
        let number = |meanings: [Option<bool>; 3], value| {
            meanings.iter().take_while(|&&it| it != value).count() as u32
        };
        self.make_type(image.sampled_type, |ir, sampled_type| {
            let operands = spirelet_ir::ImageType {
                sampled_type,
                dim: image.dim.0,
                depth: number(DEPTH, image.depth),
                arrayed: image.arrayed.into(),
                multisampled: image.multisampled.into(),
                sampled: number(SAMPLED, image.sampled),
                format: image.format.0,
                access: None,
            };
            types::image(ir, operands)
        })
    }

    /// An image combined with a sampler.
    pub fn sampled_image_type(&mut self, image: Type) -> Result<Type> {
        self.make_type(image, types::sampled_image)
    }

    /// The sampler.
    pub fn sampler_type(&mut self) -> Result<Type> {
        self.make_type(Type::VOID, |ir, _| types::other(ir, Opcode::TypeSampler, &[]))
    }

    /// A cooperative matrix of `[rows, columns]`.
    pub fn cooperative_matrix_type(
        &mut self,
        element: Type,
        shape: [u32; 2],
        scope: Scope,
        usage: CooperativeMatrixUse,
    ) -> Result<Type> {
        self.make_type(element, |ir, element| {
            types::cooperative_matrix(ir, element, shape, scope, usage)
        })
    }

    /// The type in MLIR's syntax. This panics if it is from another module.
    pub fn type_text(&self, ty: Type) -> String {
        self.ir.type_text(ty.0)
    }

    /// What the type is. This panics if it is from another module.
    pub fn type_kind(&self, ty: Type) -> TypeKind {
        match self.ir.type_data(ty.0) {
            TypeData::None => TypeKind::Void,
            _ if ty == Type::BOOL => TypeKind::Bool,
            &TypeData::Int { width, signedness } => {
                TypeKind::Int { width, signed: signedness == Signedness::Signed }
            }
            TypeData::Float(kind) => TypeKind::Float { width: kind.width() },
            TypeData::Spirv(data) => self.spirv_kind(ty.0, data),
            _ => match self.ir.as_vector_type(ty.0) {
                Some((lanes, element)) => TypeKind::Vector { element: Type(element), lanes },
                None => TypeKind::Other,
            },
        }
    }

    fn spirv_kind(&self, ty: IrType, data: &SpirvType) -> TypeKind {
        let ir = &self.ir;
        let members = || {
            ir.struct_body(ty)
                .iter()
                .flat_map(|it| &it.members)
                .map(|it| Member::read(ir, it))
                .collect()
        };
        match *data {
            SpirvType::Array { element, stride, .. } => TypeKind::Array {
                element: Type(element),
                length: types::member_count(ir, ty),
                stride,
            },
            SpirvType::RuntimeArray { element, stride, .. } => {
                TypeKind::RuntimeArray { element: Type(element), stride }
            }
            SpirvType::Matrix { column, columns } => {
                TypeKind::Matrix { column: Type(column), columns }
            }
            SpirvType::Pointer { pointee, class, .. } => {
                TypeKind::Pointer { pointee: Some(Type(pointee)), class }
            }
            SpirvType::UntypedPointer { class, .. } => TypeKind::Pointer { pointee: None, class },
            SpirvType::Struct(_) => TypeKind::Struct { name: None, members: members() },
            SpirvType::NamedStruct(name) => {
                TypeKind::Struct { name: Some(ir.text(name).into()), members: members() }
            }
            SpirvType::SampledImage(image) => TypeKind::SampledImage(Type(image)),
            SpirvType::Image(image) => TypeKind::Image(Image {
                sampled_type: Type(image.sampled_type),
                dim: Dim(image.dim),
                depth: DEPTH.get(image.depth as usize).copied().flatten(),
                arrayed: image.arrayed != 0,
                multisampled: image.multisampled != 0,
                sampled: SAMPLED.get(image.sampled as usize).copied().flatten(),
                format: ImageFormat(image.format),
            }),
            SpirvType::Other { opcode: Opcode::TypeSampler, .. } => TypeKind::Sampler,
            SpirvType::Other { .. } => TypeKind::Other,
        }
    }

    fn struct_body(
        &mut self,
        members: impl IntoIterator<Item: Into<Member>>,
    ) -> Result<StructBody> {
        let members =
            members.into_iter().map(|it| it.into().write(&mut self.ir)).collect::<Result<_>>()?;
        Ok(StructBody { members, ..StructBody::default() })
    }

    pub(crate) fn make_type(
        &mut self,
        part: Type,
        make: impl FnOnce(&mut Ir, IrType) -> spirelet_ir::Result<IrType>,
    ) -> Result<Type> {
        let part = part.checked(&self.ir)?;
        make(&mut self.ir, part).map(Type).map_err(|error| self.locate(error))
    }
}
