//! Short ways for a pattern to add the common SPIR-V ops.

use spirelet_dialect::{op, states, types};
use spirelet_grammar::{OperandKind, StorageClass, Version};
use spirelet_ir::{Attr, Builder, Cursor, FloatKind, Op, OpKind, OpState, Type, TypeData, Value};
use spirelet_sources::arith::{self, RoundingMode};

use super::{Lowered, Lowering, one};

/// Any op.
impl Lowering<'_> {
    fn with_builder<T>(&mut self, build: impl FnOnce(&mut Builder) -> T) -> T {
        let origin = self.ir.origin(self.op);
        let mut builder = Builder { ir: self.ir, cursor: self.cursor, origin };
        let built = build(&mut builder);
        self.cursor = builder.cursor;
        built
    }

    /// Adds an op at the cursor.
    pub fn add(&mut self, state: OpState) -> Op {
        self.with_builder(|builder| builder.add(state))
    }

    /// Adds an op with a result of type `ty`.
    pub fn value(&mut self, state: OpState, ty: Type) -> Value {
        self.with_builder(|builder| builder.value(state, ty))
    }

    /// Adds an op with operands, one result and nothing else.
    pub fn build(&mut self, kind: OpKind, operands: &[Value], ty: Type) -> Value {
        self.with_builder(|builder| builder.simple(kind, operands, ty))
    }

    /// [`build`](Self::build), or what that op folds to.
    pub fn fold_build(&mut self, kind: OpKind, operands: &[Value], ty: Type) -> Value {
        let value = self.build(kind, operands, ty);
        self.folded(value)
    }

    /// Takes back the op that was just added for `value`, if it folds.
    pub fn folded(&mut self, value: Value) -> Value {
        let Some(op) = self.ir.defining_op(value) else { return value };
        let Some(folded) = self.folds.fold(self.ir, op) else { return value };
        if let (true, Some(block)) = (self.cursor == Cursor::After(op), self.ir.parent_block(op)) {
            self.cursor = self.ir.next_op(op).map_or(Cursor::End(block), Cursor::Before);
        }
        self.ir.detach(op);
        folded
    }

    /// Runs `build` with the cursor somewhere else.
    pub fn at<T>(&mut self, cursor: Cursor, build: impl FnOnce(&mut Self) -> T) -> T {
        let saved = std::mem::replace(&mut self.cursor, cursor);
        let built = build(self);
        self.cursor = saved;
        built
    }

    /// Lowers the op to one of `kind` with the same operands.
    pub fn elementwise(&mut self, kind: OpKind) -> Lowered {
        let (source, ty) = (self.source_result_type(), self.result_type()?);
        if matches!(self.ir.type_data(source), TypeData::Tensor { .. }) {
            return Err(self.refuse(source, "becomes an array, which has no arithmetic"));
        }
        self.require_float_arithmetic(source)?;
        if RoundingMode::of(self.ir, self.op).is_some_and(|it| it != RoundingMode::ToNearestEven) {
            return Err("SPIR-V's arithmetic takes no rounding mode".into());
        }
        one(self.build(kind, &self.inputs.clone(), ty))
    }

    /// [`elementwise`](Self::elementwise) with the GLSL or the OpenCL op.
    pub fn extended(&mut self, gl: OpKind, cl: OpKind) -> Lowered {
        self.elementwise(self.pick(gl, cl))
    }

    /// Refuses a float type that is kept as an integer, and so can only be moved about.
    pub fn require_float_arithmetic(&mut self, source: Type) -> Lowered<()> {
        let converted = self.convert(source)?;
        let [source, converted] = [source, converted].map(|ty| self.ir.element_type(ty));
        if self.ir.as_float_type(source).is_some() && self.ir.as_int_type(converted).is_some() {
            return Err(self.refuse(source, "is kept as its bits, so it has no arithmetic"));
        }
        let converts = matches!(self.ir.kind(self.op), arith::ExtF | arith::TruncF);
        if self.ir.as_float_type(converted) == Some(FloatKind::BF16) && !converts {
            let problem = "has no arithmetic in SPIR-V: run `--convert-arith-to-spirv` first, or extend it to `f32`";
            return Err(self.refuse(source, problem));
        }
        Ok(())
    }
}

/// Constants.
impl Lowering<'_> {
    /// A constant of type `ty`.
    pub fn constant(&mut self, value: Attr, ty: Type) -> Value {
        self.value(OpState::new(op::Constant).attr("value", value), ty)
    }

    /// An integer or boolean, in every lane if `ty` is a vector.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.bits(ty, value as u64)
    }

    /// A float, in every lane if `ty` is a vector.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        let kind = self.ir.as_float_type(self.ir.element_type(ty));
        self.bits(ty, kind.and_then(|kind| kind.encode(value)).unwrap_or_default())
    }

    fn bits(&mut self, ty: Type, bits: u64) -> Value {
        let value = match self.ir.as_vector_type(ty) {
            Some(_) => self.ir.dense_attr(ty, &[bits]),
            None => self.ir.scalar_attr(ty, bits),
        };
        self.constant(value, ty)
    }

    /// An enumerant, as an attribute.
    pub fn enumerant(&mut self, kind: OperandKind, value: u32) -> Attr {
        self.ir.spirv_enum_attr(kind, value)
    }
}

/// Arithmetic and composites.
impl Lowering<'_> {
    /// An op whose result has the type of its operand.
    pub fn unary(&mut self, kind: OpKind, value: Value) -> Value {
        self.build(kind, &[value], self.ir.type_of(value))
    }

    /// An op whose result has the type of its first operand.
    pub fn binary(&mut self, kind: OpKind, left: Value, right: Value) -> Value {
        self.build(kind, &[left, right], self.ir.type_of(left))
    }

    /// An op with a boolean for each lane of its operand.
    pub fn test(&mut self, kind: OpKind, value: Value) -> Value {
        let ty = self.ir.with_element_type(self.ir.type_of(value), Type::I1);
        self.build(kind, &[value], ty)
    }

    /// An op with a boolean for each lane of its two operands.
    pub fn compare(&mut self, kind: OpKind, left: Value, right: Value) -> Value {
        let ty = self.ir.with_element_type(self.ir.type_of(left), Type::I1);
        self.build(kind, &[left, right], ty)
    }

    /// `spirv.Select`. Before SPIR-V 1.4, choosing between vectors takes a vector of conditions.
    pub fn select(&mut self, mut condition: Value, yes: Value, no: Value) -> Value {
        let ty = self.ir.type_of(yes);
        if let Some((lanes, _)) = self.ir.as_vector_type(ty)
            && self.ir.type_of(condition) == Type::I1
            && self.env.vce.version < Version::V1_4
        {
            let conditions = self.ir.vector_type(lanes, Type::I1);
            let copies = vec![condition; lanes as usize];
            condition = self.build(op::CompositeConstruct, &copies, conditions);
        }
        self.build(op::Select, &[condition, yes, no], ty)
    }

    /// A scalar in every lane of `ty`. A value that has that type already stays as it is.
    pub fn splat(&mut self, value: Value, ty: Type) -> Value {
        match self.ir.as_vector_type(ty).filter(|_| self.ir.type_of(value) != ty) {
            Some((lanes, _)) => {
                self.build(op::CompositeConstruct, &vec![value; lanes as usize], ty)
            }
            None => value,
        }
    }

    /// Member `index` of a vector, array, struct or cooperative matrix.
    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        let whole = self.ir.type_of(composite);
        let ty = types::member_type(self.ir, whole, index).unwrap_or(Type::NONE);
        let state = states::extract(self.ir, composite, index);
        self.value(state, ty)
    }

    /// `composite` with `part` as member `index`.
    pub fn insert(&mut self, part: Value, composite: Value, index: u32) -> Value {
        let state = states::insert(self.ir, part, composite, index);
        self.value(state, self.ir.type_of(composite))
    }
}

/// Memory.
impl Lowering<'_> {
    /// A new variable of the function.
    pub fn variable(&mut self, pointee: Type) -> Value {
        let (state, ty) =
            (states::variable(self.ir), self.ir.pointer_type(pointee, StorageClass::Function));
        self.value(state, ty)
    }

    /// The type that a pointer points to, and its storage class.
    pub fn pointee(&self, pointer: Value) -> Lowered<(Type, StorageClass)> {
        let ty = self.ir.type_of(pointer);
        self.ir.as_pointer_type(ty).ok_or_else(|| self.refuse(ty, "is not a pointer"))
    }

    /// A plain `spirv.Load`.
    pub fn load(&mut self, pointer: Value) -> Lowered<Value> {
        let (ty, _) = self.pointee(pointer)?;
        Ok(self.build(op::Load, &[pointer], ty))
    }

    /// A plain `spirv.Store`.
    pub fn store(&mut self, pointer: Value, value: Value) {
        self.add(OpState::new(op::Store).operands([pointer, value]));
    }
}
