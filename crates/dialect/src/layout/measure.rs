//! Measures types that have their offsets and strides, and can check those against a rule.

use hashbrown::HashMap;
use spirelet_grammar::{Decoration, StorageClass};
use spirelet_ir::limits::TYPE_DEPTH;
use spirelet_ir::{Error, Ir, Length, Member, Result, SpirvType, StructBody, Type};
use spirelet_layout::StructLayout;

use super::gaps::has;
use super::{Extent, LayoutRule};

/// How a member stores the matrices in it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct MatrixOrder {
    pub row_major: bool,
    pub stride: Option<u64>,
}

impl MatrixOrder {
    pub fn of(ir: &Ir, member: &Member) -> Self {
        let stride = member.decorations.iter().find(|d| d.decoration == Decoration::MatrixStride);
        let stride = stride.and_then(|stride| ir.scalar_bits(*stride.params.first()?));
        Self { row_major: has(&member.decorations, Decoration::RowMajor), stride }
    }
}

/// Counts how deeply a walk over types has gone. Named structs can nest past the parser's limit.
#[derive(Default)]
pub(super) struct Depth(usize);

impl Depth {
    pub fn enter(&mut self) -> Result<()> {
        if self.0 > TYPE_DEPTH {
            return Err(Error::new(format!("types nest deeper than the limit of {TYPE_DEPTH}")));
        }
        self.0 += 1;
        Ok(())
    }

    pub fn leave(&mut self) {
        self.0 -= 1;
    }
}

#[derive(Default)]
pub(super) struct Measure {
    checks: bool,
    structs: HashMap<(Type, LayoutRule), Extent>,
    depth: Depth,
}

impl Measure {
    /// A measure that fails on an offset or stride that breaks the rule.
    pub fn checking() -> Self {
        Self { checks: true, ..Self::default() }
    }

    pub fn extent(
        &mut self,
        ir: &Ir,
        ty: Type,
        rule: LayoutRule,
        order: MatrixOrder,
    ) -> Result<Extent> {
        self.depth.enter()?;
        let extent = self.compute(ir, ty, rule, order);
        self.depth.leave();
        extent
    }

    fn compute(
        &mut self,
        ir: &Ir,
        ty: Type,
        rule: LayoutRule,
        order: MatrixOrder,
    ) -> Result<Extent> {
        if let Some(bits) = ir.bit_width(ty) {
            return Ok(Extent::scalar(bits.div_ceil(8).into()));
        }
        if let Some((count, component)) = ir.as_vector_type(ty) {
            return Ok(rule.vector(self.extent(ir, component, rule, order)?, count.into()));
        }
        if let Some(body) = ir.struct_body(ty) {
            return self.structure(ir, ty, body, rule);
        }
        let (element, stride, length) = match ir.as_spirv_type(ty) {
            Some(&SpirvType::Array { element, stride, length, .. }) => (
                self.extent(ir, element, rule, order)?,
                stride.map(u64::from),
                array_length(ir, length),
            ),
            Some(&SpirvType::RuntimeArray { element, stride, .. }) => {
                (self.extent(ir, element, rule, order)?, stride.map(u64::from), 0)
            }
            Some(SpirvType::Matrix { .. }) => {
                let (vector, count) = self.matrix_vectors(ir, ty, rule, order)?;
                (vector, order.stride, count)
            }
            Some(
                SpirvType::Pointer { class: StorageClass::PhysicalStorageBuffer, .. }
                | SpirvType::UntypedPointer { class: StorageClass::PhysicalStorageBuffer, .. },
            ) => return Ok(Extent::scalar(8)),
            _ => return Err(sizeless(ir, ty)),
        };
        let stride = stride.unwrap_or_else(|| rule.stride(element));
        match rule.stride_fault(element, stride).filter(|_| self.checks) {
            Some(fault) => Err(Error::new(format!("`{}` has {fault}", ir.type_text(ty)))),
            None => Ok(rule.array(element, stride, length)),
        }
    }

    pub fn matrix_vectors(
        &mut self,
        ir: &Ir,
        ty: Type,
        rule: LayoutRule,
        order: MatrixOrder,
    ) -> Result<(Extent, u64)> {
        let Some(&SpirvType::Matrix { column, columns }) = ir.as_spirv_type(ty) else {
            return Err(sizeless(ir, ty));
        };
        let (rows, component) = ir.as_vector_type(column).ok_or_else(|| sizeless(ir, ty))?;
        let component = self.extent(ir, component, rule, order)?;
        Ok(rule.matrix_vectors(component, columns.into(), rows.into(), order.row_major))
    }

    fn structure(
        &mut self,
        ir: &Ir,
        ty: Type,
        body: &StructBody,
        rule: LayoutRule,
    ) -> Result<Extent> {
        if let Some(&known) = self.structs.get(&(ty, rule)) {
            return Ok(known);
        }
        let mut members: Vec<_> = body.members.iter().enumerate().collect();
        members.sort_by_key(|(_, member)| member.offset);
        let mut layout = StructLayout::new(rule);
        for (index, member) in members {
            let extent = self.extent(ir, member.ty, rule, MatrixOrder::of(ir, member))?;
            let offset = member.offset.map_or_else(|| layout.next_offset(extent), u64::from);
            if let Some(fault) =
                layout.offset_fault(offset, extent.alignment).filter(|_| self.checks)
            {
                return Err(Error::new(format!(
                    "member {index} of `{}` has {fault}",
                    ir.type_text(ty)
                )));
            }
            layout.add(extent, offset);
        }
        self.structs.insert((ty, rule), layout.finish());
        Ok(layout.finish())
    }
}

/// A length that specialization decides is at least one.
fn array_length(ir: &Ir, length: Length) -> u64 {
    match length {
        Length::Literal(length) => length.into(),
        Length::Typed(length) => ir.scalar_bits(length).unwrap_or(1),
        Length::Symbol(_) => 1,
    }
}

fn sizeless(ir: &Ir, ty: Type) -> Error {
    let error =
        Error::new(format!("`{}` has no size, so a buffer cannot hold it", ir.type_text(ty)));
    match ir.as_pointer_type(ty) {
        Some(_) => error.with_help("only a `PhysicalStorageBuffer` pointer can be stored"),
        None => error,
    }
}
