//! Constants and specialization constants.

use spirelet_dialect::signature::{Appearance, slots};
use spirelet_dialect::{op, types};
use spirelet_grammar::{Instruction, OperandKind, Quantifier};
use spirelet_ir::{Attr, Length, OpState, Type as IrType};

use super::Builder;
use crate::attribute::checked_int;
use crate::handle::Referent;
use crate::spirv::{BuiltIn, Decoration};
use crate::{Error, Result, Type, Value};

/// Constants. A Rust number or boolean is a constant by itself.
impl Builder<'_> {
    /// An integer of any type.
    pub fn int_constant(&mut self, ty: Type, value: i64) -> Result<Value> {
        let ty = self.resolve(ty)?;
        let attr = checked_int(&mut self.ir, ty, value)?;
        self.scalar(ty, attr)
    }

    /// A float of any type, rounded to it.
    pub fn float_constant(&mut self, ty: Type, value: f64) -> Result<Value> {
        let ty = self.resolve(ty)?;
        if self.ir.as_float_type(ty).and_then(|kind| kind.encode(value)).is_none() {
            let ty = self.ir.type_text(ty);
            return Err(Error::new(format!("`{ty}` is not a float type of SPIR-V")));
        }
        let attr = self.ir.float_attr(ty, value);
        self.scalar(ty, attr)
    }

    fn scalar(&self, ty: IrType, attr: Attr) -> Result<Value> {
        let bits = self.ir.scalar_bits(attr).ok_or_else(|| Error::new("expected a scalar type"))?;
        Ok(self.handle(Referent::Constant { ty, bits }))
    }
}

/// Specialization constants. Each is an operand in any function, and a part of later ones.
///
/// ```
/// use spirelet::spirv::StorageClass;
/// use spirelet::{Module, Type};
///
/// let mut module = Module::new();
/// let mut b = module.builder();
/// let width = b.spec_constant("width", 0, 64)?;
/// let twice = b.spec_constant_op("twice", "IMul", Type::I32, &[width, 2.into()])?;
/// let row = b.spec_array_type(Type::F32, twice, None)?;
/// let tile = b.global_variable("tile", row, StorageClass::Workgroup)?;
/// b.spec_workgroup_size([width, 1.into(), 1.into()])?;
/// b.compute_kernel("main", [1, 1, 1], |b| b.store_at(tile, &[width], 0f32))?;
/// module.to_binary()?;
/// # Ok::<(), spirelet::Error>(())
/// ```
impl Builder<'_> {
    /// Adds one with the given `SpecId`, and a number or boolean as its default.
    pub fn spec_constant(
        &mut self,
        name: &str,
        id: u32,
        default: impl Into<Value>,
    ) -> Result<Value> {
        let state = OpState::new(op::SpecConstant)
            .attr("default_value", self.constant_attr(default.into())?)
            .attr("spec_id", self.ir.int_attr(IrType::I32, id));
        self.declare(name, state)
    }

    /// Adds one that an instruction, such as `"IMul"`, computes from numbers and other constants.
    /// The indices of a `"CompositeExtract"` are given as numbers among the `operands`.
    pub fn spec_constant_op(
        &mut self,
        name: &str,
        instruction: &str,
        ty: Type,
        operands: &[Value],
    ) -> Result<Value> {
        let known = Instruction::from_name(&format!("Op{instruction}"));
        let known = known.ok_or_else(|| Error::new(format!("SPIR-V has no `Op{instruction}`")))?;
        let ty = self.resolve(ty)?;
        let mut state = OpState::new(op::mlir::GlobalConstant)
            .attr("instruction", self.ir.string_attr(instruction))
            .attr("result_type", self.ir.type_attr(ty));
        let mut parts = operands
            .iter()
            .map(|&it| self.constant_part(it))
            .collect::<Result<Vec<_>>>()?
            .into_iter();
        let count = |known| Error::new(format!("{known} cannot take {} constants", operands.len()));
        for slot in slots(known) {
            let part = match (slot.quantifier, slot.form, slot.kind) {
                (Quantifier::Variadic, ..) => self.ir.array_attr(Vec::from_iter(parts.by_ref())),
                (_, Appearance::Value, _) | (_, _, OperandKind::LiteralInteger) => {
                    parts.next().ok_or_else(|| count(known))?
                }
                _ => return Err(Error::new(format!("{known} cannot make a constant"))),
            };
            state.set_attr(slot.name, part);
        }
        parts.next().map_or_else(|| self.declare(name, state), |_| Err(count(known)))
    }

    /// Adds a vector, an array or a struct of numbers and other constants.
    pub fn spec_constant_composite(
        &mut self,
        name: &str,
        ty: Type,
        parts: &[Value],
    ) -> Result<Value> {
        self.spec_constant_op(name, "SpecConstantComposite", ty, parts)
    }

    /// Adds the constant that gives every kernel of the module its workgroup size, in place of the
    /// size that it was declared with.
    pub fn spec_workgroup_size(&mut self, size: [Value; 3]) -> Result<Value> {
        let ty = self.vector_type(Type::I32, 3)?;
        let size = self.spec_constant_composite("gl_WorkGroupSize", ty, &size)?;
        self.decorate(size, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize.into()])?;
        Ok(size)
    }

    /// An array whose length is a specialization constant.
    pub fn spec_array_type(
        &mut self,
        element: Type,
        length: Value,
        stride: Option<u32>,
    ) -> Result<Type> {
        let symbol = self.constant_part(length)?;
        let is_integer = self.ir.as_int_type(self.type_behind(self.resolve(length)?)).is_some();
        let length = self.ir.as_symbol(symbol).filter(|_| is_integer).map(Length::Symbol);
        let length =
            length.ok_or_else(|| Error::new("expected an integer specialization constant"))?;
        self.make_type(element, |ir, element| types::array(ir, element, length, stride))
    }

    /// A number, or the symbol of a specialization constant.
    fn constant_part(&mut self, value: Value) -> Result<Attr> {
        match self.resolve(value)? {
            Referent::Global(op)
                if matches!(self.ir.kind(op), op::mlir::Func | op::mlir::GlobalVariable) =>
            {
                Err(Error::new("expected a number or a constant, found a function or a variable"))
            }
            Referent::Global(_) => self.symbol_of(value),
            _ => self.constant_attr(value),
        }
    }
}
