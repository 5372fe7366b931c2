//! Turns source types into SPIR-V types that the target has.

mod memref;

use hashbrown::HashMap;
use spirelet_environment::{Requirement, Vce};
use spirelet_grammar::{CooperativeMatrixUse as Use, FPEncoding, Scope, StorageClass};
use spirelet_ir::{FloatKind, Ir, Length, Signedness, Type, TypeData};
use spirelet_needs::types::NumberType;
use spirelet_sources::gpu::{MmaMatrix, MmaUse};

pub(crate) use memref::storage_class;

use crate::refusal::{Lowered, Refusal};

/// The choices that type conversion leaves open.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TypeOptions {
    /// Whether 8- and 16-bit scalars that the target lacks become 32-bit ones.
    pub emulate_narrow_scalars: bool,
    /// Whether 8-bit floats become the integers that hold their bits.
    pub emulate_byte_floats: bool,
    /// Whether the ops on emulated types were expanded already. A narrow float then becomes the
    /// integer that holds its bits, and an integer may have any width up to 64.
    pub emulate_exactly: bool,
    /// How many bits a boolean takes in memory.
    pub bool_bits: i64,
    /// Whether `index` has 64 bits, in place of 32.
    pub wide_index: bool,
}

impl Default for TypeOptions {
    fn default() -> Self {
        Self {
            emulate_narrow_scalars: true,
            emulate_byte_floats: true,
            emulate_exactly: false,
            bool_bits: 8,
            wide_index: false,
        }
    }
}

/// Converts types for one target, and remembers the answers.
pub(crate) struct TypeConverter {
    vce: Vce,
    options: TypeOptions,
    known: HashMap<Type, Type>,
}

impl TypeConverter {
    pub fn new(vce: Vce, options: TypeOptions) -> Self {
        Self { vce, options, known: HashMap::new() }
    }

    pub fn index_type(&self) -> Type {
        if self.options.wide_index { Type::I64 } else { Type::I32 }
    }

    pub fn convert(&mut self, ir: &mut Ir, ty: Type) -> Lowered<Type> {
        if let Some(&converted) = self.known.get(&ty) {
            return Ok(converted);
        }
        let converted = match ir.type_data(ty) {
            TypeData::Spirv(_) => ty,
            TypeData::Tensor { .. } => self.tensor(ir, ty)?,
            TypeData::MemRef { .. } => self.memref(ir, ty)?,
            _ => match MmaMatrix::of(ir, ty) {
                Some(matrix) => matrix_type(ir, matrix)?,
                None => self.numeric(ir, ty, None)?,
            },
        };
        self.known.insert(ty, converted);
        Ok(converted)
    }

    /// A scalar, vector or complex number: as a value, or else as memory of `class` holds it.
    fn numeric(&self, ir: &mut Ir, ty: Type, class: Option<StorageClass>) -> Lowered<Type> {
        match *ir.type_data(ty) {
            TypeData::Vector { ref shape, scalable: 0, element } => match **shape {
                [] | [1] => self.scalar(ir, element, class),
                [lanes @ (2 | 3 | 4 | 8 | 16)] => {
                    let element = self.scalar(ir, element, class)?;
                    Ok(ir.vector_type(lanes as u32, element))
                }
                _ => Err(refuse(ir, ty, "is not one row of 1, 2, 3, 4, 8 or 16 lanes")),
            },
            TypeData::Complex(part) => {
                if self.scalar(ir, part, class)? != part {
                    return Err(refuse(ir, ty, "has parts that the target lacks"));
                }
                Ok(ir.vector_type(2, part))
            }
            _ => self.scalar(ir, ty, class),
        }
    }

    fn scalar(&self, ir: &mut Ir, ty: Type, class: Option<StorageClass>) -> Lowered<Type> {
        let (scalar, signedness) = match *ir.type_data(ty) {
            TypeData::Index => return Ok(self.index_type()),
            TypeData::Int { width: 1, signedness: Signedness::Signless } => return Ok(ty),
            TypeData::Int { width: 2 | 4, signedness } => return Ok(ir.int_type(32, signedness)),
            TypeData::Int { width: width @ (8 | 16 | 32 | 64), signedness } => {
                (NumberType::Int(width), Some(signedness))
            }
            TypeData::Float(kind @ (FloatKind::F16 | FloatKind::F32 | FloatKind::F64)) => {
                (NumberType::Float(kind.width()), None)
            }
            TypeData::Float(FloatKind::BF16) => {
                (NumberType::Encoded(16, FPEncoding::BFloat16KHR), None)
            }
            TypeData::Float(kind) if kind.width() == 8 && self.options.emulate_byte_floats => {
                return self.scalar(ir, Type::I8, class);
            }
            TypeData::Int { width: width @ ..64, .. } if self.options.emulate_exactly => {
                return self.scalar(ir, if width < 32 { Type::I32 } else { Type::I64 }, class);
            }
            _ => return Err(refuse(ir, ty, "has no SPIR-V type")),
        };
        match self.lack(scalar, class) {
            None => Ok(ty),
            Some(_) if self.options.emulate_exactly && ty == Type::I64 => {
                Ok(ir.vector_type(2, Type::I32))
            }
            Some(_) if self.options.emulate_exactly && signedness.is_none() && ty != Type::F64 => {
                self.scalar(ir, Type::I16, class)
            }
            Some(_) if scalar.width() < 32 && self.options.emulate_narrow_scalars => {
                Ok(signedness.map_or(Type::F32, |signedness| ir.int_type(32, signedness)))
            }
            Some(lack) => Err(refuse(ir, ty, &format!("needs {lack}, which the target lacks"))),
        }
    }

    /// The first thing that a scalar needs and the target lacks.
    fn lack(&self, scalar: NumberType, class: Option<StorageClass>) -> Option<Requirement> {
        let needs = |any: &'static [_]| {
            let extension = any.first().copied().and_then(Requirement::to_declare);
            std::iter::once(Requirement::Capability(any)).chain(extension)
        };
        scalar.for_storage(class).flat_map(needs).find(|&need| !self.vce.meets(need))
    }

    /// A tensor is a flat array.
    fn tensor(&self, ir: &mut Ir, ty: Type) -> Lowered<Type> {
        let count = ir.element_count(ty).ok_or_else(|| refuse(ir, ty, "has no fixed size"))?;
        let element = self.scalar(ir, ir.element_type(ty), None)?;
        array(ir, ty, element, count as u64, None)
    }
}

fn matrix_type(ir: &mut Ir, matrix: MmaMatrix) -> Lowered<Type> {
    let MmaMatrix { rows, columns, element, usage } = matrix;
    let usage = match usage {
        MmaUse::A => Use::MatrixAKHR,
        MmaUse::B => Use::MatrixBKHR,
        MmaUse::C => Use::MatrixAccumulatorKHR,
    };
    Ok(spirelet_dialect::types::cooperative_matrix(
        ir,
        element,
        [rows, columns],
        Scope::Subgroup,
        usage,
    )?)
}

/// The array that holds the elements of `source`.
fn array(
    ir: &mut Ir,
    source: Type,
    element: Type,
    count: u64,
    stride: Option<u32>,
) -> Lowered<Type> {
    match u32::try_from(count) {
        Ok(0) => Err(refuse(ir, source, "is empty, and a SPIR-V array cannot be")),
        Ok(count) => {
            Ok(spirelet_dialect::types::array(ir, element, Length::Literal(count), stride)?)
        }
        Err(_) => Err(refuse(ir, source, "has more elements than a SPIR-V array can")),
    }
}

fn refuse(ir: &Ir, ty: Type, predicate: &str) -> Refusal {
    format!("`{}` {predicate}", ir.type_text(ty)).into()
}
