//! The type of a matrix that a subgroup holds. It counts as a shaped type in every dialect.

use spirelet_ir::{DialectId, Ir, Type, TypeData};

use crate::keywords;

keyword_enum! {
    /// Which operand of `C += A * B` a matrix is.
    MmaUse in [] {
        A "AOp" = 0,
        B "BOp" = 1,
        C "COp" = 2,
    }
}

/// The parts of `!gpu.mma_matrix<16x16xf16, "AOp">`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MmaMatrix {
    /// How many rows it has.
    pub rows: u32,
    /// How many columns it has.
    pub columns: u32,
    /// The type of each element.
    pub element: Type,
    /// Its part in a product.
    pub usage: MmaUse,
}

impl MmaMatrix {
    /// The parts of a type, if it is a matrix.
    pub fn of(ir: &Ir, ty: Type) -> Option<Self> {
        let TypeData::Dialect { dialect: DialectId::Gpu, params, .. } = ir.type_data(ty) else {
            return None;
        };
        let &[rows, columns, element, usage] = &**params else { return None };
        Some(Self {
            rows: ir.as_int(rows)? as u32,
            columns: ir.as_int(columns)? as u32,
            element: ir.as_type(element)?,
            usage: MmaUse::from_number(keywords::number(ir, usage)?)?,
        })
    }
}
