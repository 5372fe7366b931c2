//! Constructors that refuse what SPIR-V has no type for.

use hashbrown::HashSet;
use spirelet_grammar::{
    CooperativeMatrixUse, Dim, Instruction, Opcode, Quantifier, Scope, StorageClass,
};
use spirelet_ir::{
    Attr, Error, Ident, ImageType, Ir, Length, Result, SpirvType, StructBody, Type, TypeDecoration,
};

use super::{is_scalar, is_spirv};

/// `vector<4xf32>`.
pub fn vector(ir: &mut Ir, lanes: u32, element: Type) -> Result<Type> {
    require(ir, is_scalar(ir, element), element, "a scalar as a vector's element")?;
    if !matches!(lanes, 2..=4 | 8 | 16) {
        return Err(Error::new(format!("a vector has 2, 3, 4, 8 or 16 lanes, not {lanes}")));
    }
    Ok(ir.vector_type(lanes, element))
}

/// `!spirv.array<4 x f32, stride=4>`.
pub fn array(ir: &mut Ir, element: Type, length: Length, stride: Option<u32>) -> Result<Type> {
    checked(ir, SpirvType::Array { element, length, stride, decorations: Box::default() })
}

/// `!spirv.rtarray<f32, stride=4>`.
pub fn runtime_array(ir: &mut Ir, element: Type, stride: Option<u32>) -> Result<Type> {
    checked(ir, SpirvType::RuntimeArray { element, stride, decorations: Box::default() })
}

/// `!spirv.matrix<4 x vector<4xf32>>`.
pub fn matrix(ir: &mut Ir, column: Type, columns: u32) -> Result<Type> {
    checked(ir, SpirvType::Matrix { column, columns })
}

/// `!spirv.ptr<f32, Function>`.
pub fn pointer(ir: &mut Ir, pointee: Type, class: StorageClass) -> Result<Type> {
    checked(ir, SpirvType::Pointer { pointee, class, decorations: Box::default() })
}

/// `!spirv.image<…>`.
pub fn image(ir: &mut Ir, image: ImageType) -> Result<Type> {
    checked(ir, SpirvType::Image(image))
}

/// `!spirv.sampled_image<…>`.
pub fn sampled_image(ir: &mut Ir, image: Type) -> Result<Type> {
    checked(ir, SpirvType::SampledImage(image))
}

/// `!spirv.struct<(…)>`.
pub fn structure(ir: &mut Ir, body: StructBody) -> Result<Type> {
    checked(ir, SpirvType::Struct(body))
}

/// `!spirv.struct<Name, (…)>`. A name has one body, in which it may stand behind a pointer.
pub fn named_struct(ir: &mut Ir, name: Ident, mut body: StructBody) -> Result<Type> {
    check_body(ir, &mut body)?;
    let ty = ir.spirv_type(SpirvType::NamedStruct(name));
    let refuse = |what| Error::new(format!("the struct {:?} {what}", ir.text(name)));
    match ir.struct_body(ty) {
        Some(earlier) if *earlier == body => Ok(ty),
        Some(_) => Err(refuse("already has another body").with_help("rename one of the two")),
        None if contains(ir, &body, ty) => {
            Err(refuse("contains itself").with_help("put a `!spirv.ptr` around the inner one"))
        }
        None => Ok(ir.set_struct_body(name, body)),
    }
}

/// `!spirv.coopmatrix<8x16xf32, Subgroup, MatrixA>`, given its rows and columns.
pub fn cooperative_matrix(
    ir: &mut Ir,
    element: Type,
    [rows, columns]: [u32; 2],
    scope: Scope,
    usage: CooperativeMatrixUse,
) -> Result<Type> {
    cooperative(ir, Opcode::TypeCooperativeMatrixKHR, element, &[scope.0, rows, columns, usage.0])
}

/// A KHR or NV cooperative matrix, given the operands after its element.
pub(super) fn cooperative(
    ir: &mut Ir,
    opcode: Opcode,
    element: Type,
    rest: &[u32],
) -> Result<Type> {
    require(ir, is_scalar(ir, element), element, "a scalar as a cooperative matrix's element")?;
    let mut params = vec![ir.type_attr(element)];
    params.extend(rest.iter().map(|&operand| ir.int_attr(Type::I32, operand)));
    other(ir, opcode, &params)
}

/// The type that any other instruction declares, such as `OpTypeSampler`, given its operands.
pub fn other(ir: &mut Ir, opcode: Opcode, params: &[Attr]) -> Result<Type> {
    checked(ir, SpirvType::Other { opcode, params: params.into(), decorations: Box::default() })
}

pub(super) fn checked(ir: &mut Ir, mut data: SpirvType) -> Result<Type> {
    match &mut data {
        SpirvType::Array { element, length, stride, decorations } => {
            check_length(ir, *length)?;
            check_array(ir, *element, *stride)?;
            sort(decorations);
        }
        SpirvType::RuntimeArray { element, stride, decorations } => {
            check_array(ir, *element, *stride)?;
            sort(decorations);
        }
        SpirvType::Matrix { column, columns } => check_matrix(ir, *column, *columns)?,
        SpirvType::Pointer { pointee, decorations, .. } => {
            if *pointee != Type::NONE && ir.as_function_type(*pointee).is_none() {
                check_part(ir, *pointee)?;
            }
            sort(decorations);
        }
        SpirvType::UntypedPointer { decorations, .. } => sort(decorations),
        &mut SpirvType::Image(ImageType { sampled_type: ty, .. }) => {
            let holds = ty == Type::NONE || is_scalar(ir, ty);
            require(ir, holds, ty, "a scalar or `none` as an image's sampled type")?;
        }
        SpirvType::SampledImage(image) => check_sampled(ir, *image)?,
        SpirvType::Struct(body) => check_body(ir, body)?,
        SpirvType::NamedStruct(_) => {}
        SpirvType::Other { opcode, params, decorations } => {
            check_operands(ir, *opcode, params)?;
            sort(decorations);
        }
    }
    Ok(ir.spirv_type(data))
}

fn require(ir: &Ir, holds: bool, ty: Type, wanted: &str) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(Error::new(format!("expected {wanted}, found `{}`", ir.type_text(ty))))
}

fn check_part(ir: &Ir, ty: Type) -> Result<()> {
    require(ir, is_spirv(ir, ty), ty, "a scalar, a vector of one dimension or a `!spirv` type")
}

/// Decorations have no order in SPIR-V, so types keep them by number, as MLIR does.
fn sort(decorations: &mut [TypeDecoration]) {
    decorations.sort_by_key(|it| it.decoration);
}

fn check_length(ir: &Ir, length: Length) -> Result<()> {
    let is_positive = match length {
        Length::Literal(length) => length > 0,
        Length::Typed(length) => ir.as_int(length).is_some_and(|length| length != 0),
        Length::Symbol(_) => true,
    };
    if is_positive {
        return Ok(());
    }
    Err(Error::new("an array's length must be an integer above 0")
        .with_help("`!spirv.rtarray` is the array whose length is known only at run time"))
}

fn check_array(ir: &Ir, element: Type, stride: Option<u32>) -> Result<()> {
    if stride == Some(0) {
        return Err(Error::new("a stride must be above 0").with_help("for no stride, leave it out"));
    }
    check_part(ir, element)
}

fn check_matrix(ir: &Ir, column: Type, columns: u32) -> Result<()> {
    if !(2..=4).contains(&columns) {
        return Err(Error::new(format!("a matrix has 2, 3 or 4 columns, not {columns}")));
    }
    let holds =
        matches!(ir.as_vector_type(column), Some((2..=4, it)) if ir.as_float_type(it).is_some());
    require(ir, holds, column, "a vector of 2, 3 or 4 floats as a matrix's column")
}

fn check_sampled(ir: &Ir, image: Type) -> Result<()> {
    match ir.as_spirv_type(image) {
        Some(SpirvType::Image(ImageType { dim, .. })) if *dim == Dim::SubpassData.0 => {
            Err(Error::new("an image of `SubpassData` cannot be sampled"))
        }
        Some(SpirvType::Image(_) | SpirvType::Other { opcode: Opcode::TypeImage, .. }) => Ok(()),
        _ => require(ir, false, image, "an image inside a sampled image"),
    }
}

fn check_body(ir: &Ir, body: &mut StructBody) -> Result<()> {
    sort(&mut body.decorations);
    body.members.iter_mut().try_for_each(|member| {
        sort(&mut member.decorations);
        check_part(ir, member.ty)
    })
}

/// Whether `wanted` is somewhere in `body` with no pointer on the way.
fn contains(ir: &Ir, body: &StructBody, wanted: Type) -> bool {
    let mut pending: Vec<Type> = body.members.iter().map(|member| member.ty).collect();
    let mut seen = HashSet::new();
    while let Some(ty) = pending.pop() {
        match ir.as_spirv_type(ty) {
            _ if ty == wanted => return true,
            Some(SpirvType::Array { element, .. } | SpirvType::RuntimeArray { element, .. }) => {
                pending.push(*element);
            }
            _ => {
                let inner = ir.struct_body(ty).filter(|_| seen.insert(ty));
                pending.extend(inner.iter().flat_map(|it| &it.members).map(|member| member.ty));
            }
        }
    }
    false
}

fn check_operands(ir: &Ir, opcode: Opcode, params: &[Attr]) -> Result<()> {
    let instruction = Instruction::core(opcode).filter(|it| it.declares_type());
    let operands =
        instruction.ok_or_else(|| Error::new(format!("{opcode} declares no type")))?.operands();
    if let Some(missing) = operands.get(params.len()).filter(|it| it.quantifier == Quantifier::One)
    {
        return Err(Error::new(format!("{opcode} needs its operand `{}`", missing.name)));
    }
    let is_open = operands.last().is_some_and(|last| last.quantifier == Quantifier::Variadic);
    if params.len() > operands.len() && !is_open {
        let (most, found) = (operands.len(), params.len());
        return Err(Error::new(format!("{opcode} takes at most {most} operands, found {found}")));
    }
    let mut types = params.iter().filter_map(|&param| ir.as_type(param));
    types.try_for_each(|ty| if ty == Type::NONE { Ok(()) } else { check_part(ir, ty) })
}
