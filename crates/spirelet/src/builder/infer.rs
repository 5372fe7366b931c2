//! The result types that an instruction's operands fix.

use spirelet_dialect::types::{self, member_type};
use spirelet_ir::{Ir, Member, OpState, SpirvType, StructBody, Type as IrType};

use super::Builder;
use super::operand::Supplied;
use crate::{Error, Result, Type};

/// How to find a result type. Unless a number says otherwise, from the first operand.
#[derive(Clone, Copy)]
pub(super) enum Infer {
    Given(Type),
    Vector(u32, Type),
    /// The type of the operand with this number.
    Like(usize),
    /// A boolean for each lane.
    Comparison,
    Pointee,
    /// The scalar in a vector or a matrix.
    Scalar,
    /// A struct that holds the type twice.
    Pair,
    /// A pointer to what the operands from this number on select.
    Chain(usize),
    Extracted,
    Shuffled,
    Transposed,
    Product,
    OuterProduct,
    Sampled,
    Unsampled,
    Returned,
}

impl Builder<'_> {
    pub(super) fn result_type(
        &mut self,
        infer: Infer,
        state: &OpState,
        arguments: &[Supplied<'_>],
    ) -> Result<IrType> {
        let inferred = match (infer, arguments) {
            (Infer::Given(ty), _) => return self.resolve(ty),
            (Infer::Vector(lanes, element), _) => {
                return self.resolve(element).map(|element| self.ir.vector_type(lanes, element));
            }
            (Infer::Returned, &[Supplied::Value(function), ..]) => {
                return self.returned(function, state);
            }
            (_, [.., Supplied::Numbers(literals)]) => infer.apply(&mut self.ir, state, literals),
            _ => infer.apply(&mut self.ir, state, &[]),
        };
        inferred.ok_or_else(|| {
            let (name, found) = (
                self.ir.kind_name(state.kind),
                self.ir.types_text(self.ir.types_of(&state.operands)),
            );
            Error::new(format!("`{name}` {}, but was given ({found})", infer.needs()))
        })
    }

    fn returned(&self, function: crate::Value, call: &OpState) -> Result<IrType> {
        let ir = &self.ir;
        let signature = ir.as_function_type(self.type_behind(self.resolve(function)?));
        let (inputs, results) =
            signature.ok_or_else(|| Error::new("only a function can be called"))?;
        if !ir.types_of(&call.operands).eq(inputs.iter().copied()) {
            let (wanted, found) =
                (ir.types_text(inputs.iter().copied()), ir.types_text(ir.types_of(&call.operands)));
            return Err(Error::new(format!(
                "the function takes ({wanted}), but was given ({found})"
            )));
        }
        Ok(results.first().copied().unwrap_or(IrType::NONE))
    }
}

impl Infer {
    fn apply(self, ir: &mut Ir, state: &OpState, literals: &[u32]) -> Option<IrType> {
        let operands: Vec<IrType> = ir.types_of(&state.operands).collect();
        let first = operands.first().copied();
        match self {
            Self::Given(_) | Self::Vector(..) | Self::Returned => None,
            Self::Like(number) => operands.get(number).copied(),
            Self::Comparison => Some(ir.with_element_type(first?, IrType::I1)),
            Self::Pointee => Some(ir.as_pointer_type(first?)?.0),
            Self::Scalar => {
                Some(ir.element_type(matrix(ir, first?).map_or(first?, |(_, column)| column)))
            }
            Self::Pair => {
                let members = [Member::new(first?), Member::new(first?)].into();
                Some(
                    ir.spirv_type(SpirvType::Struct(StructBody {
                        members,
                        ..StructBody::default()
                    })),
                )
            }
            Self::Chain(skipped) => {
                let (base, class) = ir.as_pointer_type(first?)?;
                let mut indices = state.operands.get(skipped..)?.iter();
                let pointee =
                    indices.try_fold(base, |ty, &index| types::indexed_type(ir, ty, index))?;
                Some(ir.pointer_type(pointee, class))
            }
            Self::Extracted => {
                literals.iter().try_fold(first?, |ty, &index| member_type(ir, ty, index))
            }
            Self::Shuffled => {
                types::vector(ir, literals.len() as u32, ir.as_vector_type(first?)?.1).ok()
            }
            Self::Transposed => {
                let (columns, column) = matrix(ir, first?)?;
                let (rows, element) = ir.as_vector_type(column)?;
                let row = ir.vector_type(columns, element);
                types::matrix(ir, row, rows).ok()
            }
            Self::Product => match (matrix(ir, first?), matrix(ir, *operands.get(1)?)) {
                (Some((_, column)), Some((columns, _))) => types::matrix(ir, column, columns).ok(),
                (Some((_, column)), None) => Some(column),
                (None, right) => Some(ir.vector_type(right?.0, ir.element_type(first?))),
            },
            Self::OuterProduct => {
                types::matrix(ir, first?, ir.as_vector_type(*operands.get(1)?)?.0).ok()
            }
            Self::Sampled => types::sampled_image(ir, first?).ok(),
            Self::Unsampled => match *ir.as_spirv_type(first?)? {
                SpirvType::SampledImage(image) => Some(image),
                _ => None,
            },
        }
    }

    fn needs(self) -> &'static str {
        match self {
            Self::Pointee => "needs a typed pointer",
            Self::Chain(_) => {
                "needs a pointer, and indices that exist and are constant for structs"
            }
            Self::Extracted => "needs a composite, and indices that exist in it",
            Self::Shuffled | Self::OuterProduct => "needs vectors, and a result of a valid size",
            Self::Transposed | Self::Product => "needs a matrix",
            Self::Sampled => "needs an image",
            Self::Unsampled => "needs a sampled image",
            _ => "needs more operands",
        }
    }
}

/// The number of columns of a matrix, and their type.
fn matrix(ir: &Ir, ty: IrType) -> Option<(u32, IrType)> {
    match *ir.as_spirv_type(ty)? {
        SpirvType::Matrix { column, columns } => Some((columns, column)),
        _ => None,
    }
}
