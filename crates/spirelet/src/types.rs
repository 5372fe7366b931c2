//! Making and inspecting types.

use spirelet_dialect::types;
use spirelet_grammar::Opcode;
use spirelet_ir::{
    Ir, Length, Signedness, SpirvType, StructBody, Type as IrType, TypeData, TypeDecoration,
};

use crate::attribute::parse_whole;
use crate::spirv::{CooperativeMatrixUse, Decoration, Dim, ImageFormat, Scope, StorageClass};
use crate::{Attribute, Error, Module, Result, Type};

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

    fn read(module: &Module, member: &spirelet_ir::Member) -> Self {
        let decoration = |it: &TypeDecoration| {
            (it.decoration, it.params.iter().map(|&it| Attribute::read(module, it)).collect())
        };
        Self {
            ty: module.handle(member.ty),
            name: member.name.map(|name| module.ir.text(name).into()),
            offset: member.offset,
            decorations: member.decorations.iter().map(decoration).collect(),
        }
    }

    fn write(self, module: &mut Module) -> Result<spirelet_ir::Member> {
        let decoration = |(decoration, parameters): (_, Vec<Attribute>)| {
            let params =
                parameters.iter().map(|it| it.write(module, None)).collect::<Result<_>>()?;
            Ok(TypeDecoration { decoration, params })
        };
        let decorations = self.decorations.into_iter().map(decoration).collect::<Result<_>>()?;
        let name = self.name.map(|name| module.ir.ident(name));
        Ok(spirelet_ir::Member {
            ty: module.resolve(self.ty)?,
            name,
            offset: self.offset,
            decorations,
        })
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
        parse_whole(&mut self.ir, text, |parser| parser.ty()).map(|ty| self.handle(ty))
    }

    /// An integer that is declared as signed, like GLSL's `int`.
    pub fn signed_type(&mut self, width: u32) -> Result<Type> {
        if !matches!(width, 8 | 16 | 32 | 64) {
            return Err(Error::new(format!("an integer has 8, 16, 32 or 64 bits, not {width}")));
        }
        self.make_type(Type::VOID, |ir, _| Ok(ir.int_type(width, Signedness::Signed)))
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

    /// The type in MLIR's syntax. One from another module has no text.
    pub fn type_text(&self, ty: Type) -> String {
        self.own(ty).map(|ty| self.ir.type_text(ty)).unwrap_or_default()
    }

    /// What the type is. One from another module is [`TypeKind::Other`].
    pub fn type_kind(&self, ty: Type) -> TypeKind {
        let Some(ty) = self.own(ty) else { return TypeKind::Other };
        match self.ir.type_data(ty) {
            TypeData::None => TypeKind::Void,
            _ if ty == IrType::I1 => TypeKind::Bool,
            &TypeData::Int { width, signedness } => {
                TypeKind::Int { width, signed: signedness == Signedness::Signed }
            }
            TypeData::Float(kind) => TypeKind::Float { width: kind.width() },
            TypeData::Spirv(data) => self.spirv_kind(ty, data),
            _ => match self.ir.as_vector_type(ty) {
                Some((lanes, element)) => TypeKind::Vector { element: self.handle(element), lanes },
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
                .map(|it| Member::read(self, it))
                .collect()
        };
        match *data {
            SpirvType::Array { element, stride, .. } => TypeKind::Array {
                element: self.handle(element),
                length: types::member_count(ir, ty),
                stride,
            },
            SpirvType::RuntimeArray { element, stride, .. } => {
                TypeKind::RuntimeArray { element: self.handle(element), stride }
            }
            SpirvType::Matrix { column, columns } => {
                TypeKind::Matrix { column: self.handle(column), columns }
            }
            SpirvType::Pointer { pointee, class, .. } => {
                TypeKind::Pointer { pointee: Some(self.handle(pointee)), class }
            }
            SpirvType::UntypedPointer { class, .. } => TypeKind::Pointer { pointee: None, class },
            SpirvType::Struct(_) => TypeKind::Struct { name: None, members: members() },
            SpirvType::NamedStruct(name) => {
                TypeKind::Struct { name: Some(ir.text(name).into()), members: members() }
            }
            SpirvType::SampledImage(image) => TypeKind::SampledImage(self.handle(image)),
            SpirvType::Image(image) => TypeKind::Image(Image {
                sampled_type: self.handle(image.sampled_type),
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
        let members = members.into_iter().map(|it| it.into().write(self)).collect::<Result<_>>()?;
        Ok(StructBody { members, ..StructBody::default() })
    }

    pub(crate) fn make_type(
        &mut self,
        part: Type,
        make: impl FnOnce(&mut Ir, IrType) -> spirelet_ir::Result<IrType>,
    ) -> Result<Type> {
        let part = self.resolve(part)?;
        let made = make(&mut self.ir, part);
        made.map(|ty| self.handle(ty)).map_err(|error| self.locate(error))
    }
}
