//! The IR's types as the layout rules read them.

use spirelet_grammar::limits::TYPE_DEPTH;
use spirelet_grammar::{Decoration, StorageClass};
use spirelet_ir::{Error, Ir, Length, Member, Result, SpirvType, Type};
use spirelet_layout::{
    Extent, LayoutRule, MatrixOrder, Measurer, MemberPlace, TypeForm, TypeTable, Unmeasurable,
};

pub(super) struct IrTypes<'a>(pub &'a Ir);

impl TypeTable for IrTypes<'_> {
    type Handle = Type;

    fn form(&self, ty: Type) -> TypeForm<Type> {
        form(self.0, ty).unwrap_or(TypeForm::Sizeless)
    }

    fn members(&self, ty: Type) -> Vec<MemberPlace<Type>> {
        let placed = |(index, it): (u32, &Member)| MemberPlace {
            index,
            ty: it.ty,
            offset: it.offset.map(u64::from),
            order: matrix_order(self.0, it),
        };
        (0..)
            .zip(self.0.struct_body(ty).into_iter().flat_map(|body| &body.members))
            .map(placed)
            .collect()
    }
}

fn form(ir: &Ir, ty: Type) -> Option<TypeForm<Type>> {
    let bytes = |scalar| ir.bit_width(scalar).map(|bits| bits.div_ceil(8).into());
    let array = |element, length, stride: Option<u32>| TypeForm::Array {
        element,
        length,
        stride: stride.map(u64::from),
    };
    if let Some((count, component)) = ir.as_vector_type(ty) {
        return Some(TypeForm::Vector { bytes: bytes(component)?, count: count.into() });
    }
    Some(match ir.as_spirv_type(ty) {
        None => TypeForm::Scalar { bytes: bytes(ty)? },
        Some(&SpirvType::Array { element, stride, length, .. }) => match length {
            Length::Literal(length) => array(element, length.into(), stride),
            Length::Typed(length) => array(element, ir.scalar_bits(length)?, stride),
            // A length that specialization decides is at least one.
            Length::Symbol(_) => array(element, 1, stride),
        },
        Some(&SpirvType::RuntimeArray { element, stride, .. }) => array(element, 0, stride),
        Some(&SpirvType::Matrix { column, columns }) => {
            let (rows, component) = ir.as_vector_type(column)?;
            TypeForm::Matrix {
                bytes: bytes(component)?,
                columns: columns.into(),
                rows: rows.into(),
            }
        }
        Some(SpirvType::Pointer { class, .. } | SpirvType::UntypedPointer { class, .. })
            if *class == StorageClass::PhysicalStorageBuffer =>
        {
            TypeForm::Scalar { bytes: 8 }
        }
        Some(_) => ir.struct_body(ty).map(|_| TypeForm::Struct)?,
    })
}

pub(super) fn matrix_order(ir: &Ir, member: &Member) -> MatrixOrder {
    let find = |wanted| member.decorations.iter().find(|it| it.decoration == wanted);
    let stride = find(Decoration::MatrixStride).and_then(|it| ir.scalar_bits(*it.params.first()?));
    MatrixOrder { row_major: find(Decoration::RowMajor).is_some(), stride }
}

/// The extent of `ty`, or why it has none.
pub(super) fn measure(
    measurer: &mut Measurer<Type>,
    ir: &Ir,
    ty: Type,
    rule: LayoutRule,
    order: MatrixOrder,
) -> Result<Extent> {
    let extent = measurer.extent(&IrTypes(ir), rule, ty, order);
    match measurer.trouble.take() {
        None => Ok(extent),
        Some(Unmeasurable::TooDeep) => Err(too_deep()),
        Some(Unmeasurable::Sizeless(ty)) => {
            let error = Error::new(format!(
                "`{}` has no size, so a buffer cannot hold it",
                ir.type_text(ty)
            ));
            let help = ir
                .as_pointer_type(ty)
                .map(|_| "only a `PhysicalStorageBuffer` pointer can be stored");
            Err(help.into_iter().fold(error, Error::with_help))
        }
    }
}

/// Named structs can nest past the parser's limit.
pub(super) fn too_deep() -> Error {
    Error::new(format!("types nest deeper than the limit of {TYPE_DEPTH}"))
}
