//! Functions, entry points, variables and decorations.

use spirelet_dialect::{op, states};
use spirelet_ir::{Cursor, Ident, Op, OpState};

use super::Builder;
use super::constructs::{OpenKind, OpenOp};
use crate::handle::Referent;
use crate::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass};
use crate::{Attribute, Error, Image, Member, Result, Type, Value};

/// Functions and entry points.
impl Builder<'_> {
    /// Adds a function, and returns it for [`function_call`](Self::function_call).
    ///
    /// `body` is given the parameters. It ends with [`return_value`](Self::return_value) unless
    /// `result` is [`Type::VOID`].
    pub fn function(
        &mut self,
        name: &str,
        parameters: &[Type],
        result: Type,
        body: impl FnOnce(&mut Self, &[Value]) -> Result<()>,
    ) -> Result<Value> {
        self.whole(|b| {
            let (function, arguments) = b.open_function(name, parameters, result, None)?;
            body(b, &arguments)?;
            b.close_function().map(|()| function)
        })
    }

    /// Adds a compute entry point, with `size` invocations in each workgroup.
    pub fn compute_kernel(
        &mut self,
        name: &str,
        size: [u32; 3],
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Value> {
        self.whole(|b| {
            let function = b.begin_compute_kernel(name, size)?;
            body(b)?;
            b.close_function().map(|()| function)
        })
    }

    /// Goes on in the body of a new function, and gives it and its parameters.
    pub(super) fn open_function(
        &mut self,
        name: &str,
        parameters: &[Type],
        result: Type,
        workgroup_size: Option<[u32; 3]>,
    ) -> Result<(Value, Vec<Value>)> {
        let inputs = parameters.iter().map(|&ty| self.resolve(ty)).collect::<Result<Vec<_>>>()?;
        let results = Some(self.resolve(result)?).filter(|_| result != Type::VOID);
        let ir = &mut self.module.ir;
        let (ty, region) = (ir.function_type(&inputs, results.as_slice()), ir.new_region());
        let entry = ir.add_block(region, &inputs);
        let state = states::function(ir, ty);
        let function = self.declare(name, state.region(region))?;
        let outer = self.cursor.replace(Cursor::End(entry));
        let kind = OpenKind::Function(workgroup_size);
        self.open.extend(self.ir.region_op(region).map(|op| OpenOp { op, outer, kind }));
        Ok((function, self.locals(self.ir.arguments(entry).iter().copied())))
    }

    pub(super) fn close_function(&mut self) -> Result<()> {
        let Some(&OpenOp { op, outer, kind: OpenKind::Function(size) }) = self.open.last() else {
            return Err(Error::new("a construct in this function is still open"));
        };
        let function = self.handle(Referent::Global(op));
        if !self.is_terminated() {
            let signature = self.ir.as_function_type(self.type_behind(Referent::Global(op)));
            if signature.is_some_and(|(_, results)| !results.is_empty()) {
                let name = self.value_name(function).unwrap_or_default();
                return Err(Error::new(format!(
                    "the function `{name}` must end with `return_value`"
                )));
            }
            self.return_()?;
        }
        self.open.pop();
        self.cursor = outer;
        let Some(size) = size else { return Ok(()) };
        self.entry_point(ExecutionModel::GLCompute, function)?;
        self.execution_mode(function, ExecutionMode::LocalSize, &size)
    }

    /// Makes a function an entry point. Export lists the variables that it uses.
    pub fn entry_point(&mut self, model: ExecutionModel, function: Value) -> Result<()> {
        let symbol = self.symbol_of(function)?;
        let state = states::entry_point(&mut self.ir, model, symbol, &[]);
        self.add_to_module(state).map(drop)
    }

    /// Gives an entry point an execution mode, with its literal operands.
    pub fn execution_mode(
        &mut self,
        function: Value,
        mode: ExecutionMode,
        operands: &[u32],
    ) -> Result<()> {
        let symbol = self.symbol_of(function)?;
        let state = states::execution_mode(&mut self.ir, symbol, mode, operands);
        self.add_to_module(state).map(drop)
    }
}

/// Variables. Each method returns a pointer.
impl Builder<'_> {
    /// Adds a variable of type `ty` to the current function.
    pub fn variable(&mut self, ty: Type) -> Result<Value> {
        let pointer =
            self.pointer_type(ty, StorageClass::Function).and_then(|it| self.resolve(it))?;
        let state = states::variable(&mut self.ir);
        let variable = self.add_value(state, pointer)?;
        Ok(self.handle(Referent::Local(variable)))
    }

    /// Adds a variable of type `ty` to the module.
    pub fn global_variable(&mut self, name: &str, ty: Type, class: StorageClass) -> Result<Value> {
        let pointer = self.pointer_type(ty, class).and_then(|it| self.resolve(it))?;
        let state = OpState::new(op::mlir::GlobalVariable).attr("type", self.ir.type_attr(pointer));
        self.declare(name, state)
    }

    /// Adds a storage buffer with the given members, at `(set, binding)`.
    pub fn storage_buffer(
        &mut self,
        name: &str,
        binding: (u32, u32),
        members: impl IntoIterator<Item: Into<Member>>,
    ) -> Result<Value> {
        let block = self.struct_type(members)?;
        self.resource(name, binding, block, StorageClass::StorageBuffer)
    }

    /// Adds a uniform buffer with the given members, at `(set, binding)`.
    pub fn uniform_buffer(
        &mut self,
        name: &str,
        binding: (u32, u32),
        members: impl IntoIterator<Item: Into<Member>>,
    ) -> Result<Value> {
        let block = self.struct_type(members)?;
        self.resource(name, binding, block, StorageClass::Uniform)
    }

    /// Adds an image at `(set, binding)`. Load it, then pass it to an op such as
    /// [`image_write`](Self::image_write).
    pub fn storage_image(
        &mut self,
        name: &str,
        binding: (u32, u32),
        image: Image,
    ) -> Result<Value> {
        let ty = self.image_type(image)?;
        self.resource(name, binding, ty, StorageClass::UniformConstant)
    }

    /// Adds an image combined with a sampler at `(set, binding)`. Load it, then pass it to an op such
    /// as [`image_sample_explicit_lod`](Self::image_sample_explicit_lod).
    pub fn texture(&mut self, name: &str, binding: (u32, u32), image: Image) -> Result<Value> {
        let ty = self.image_type(image).and_then(|image| self.sampled_image_type(image))?;
        self.resource(name, binding, ty, StorageClass::UniformConstant)
    }

    /// Adds any other resource, such as a sampler in `UniformConstant`, at `(set, binding)`.
    pub fn resource(
        &mut self,
        name: &str,
        (set, binding): (u32, u32),
        ty: Type,
        class: StorageClass,
    ) -> Result<Value> {
        let variable = self.global_variable(name, ty, class)?;
        self.decorate(variable, Decoration::DescriptorSet, &[set.into()])?;
        self.decorate(variable, Decoration::Binding, &[binding.into()])?;
        Ok(variable)
    }

    /// Adds the push constants, with the given members.
    pub fn push_constants(
        &mut self,
        name: &str,
        members: impl IntoIterator<Item: Into<Member>>,
    ) -> Result<Value> {
        let block = self.struct_type(members)?;
        self.global_variable(name, block, StorageClass::PushConstant)
    }

    /// A built-in input or output of type `ty`. It is declared unless the module has it already.
    pub fn built_in(&mut self, built_in: BuiltIn, ty: Type, class: StorageClass) -> Result<Value> {
        let (name, pointer) = (format!("gl_{built_in}_{class}"), self.pointer_type(ty, class)?);
        let symbol = self.ir.ident(&name);
        let earlier = self.symbol_op(symbol)?.or_else(|| self.find_built_in(built_in, class));
        if let Some(earlier) = earlier.map(|op| self.handle(Referent::Global(op))) {
            let declared = self.type_of(earlier);
            return (declared == pointer).then_some(earlier).ok_or_else(|| {
                Error::new(format!("`{built_in}` is already a `{}`", self.type_text(declared)))
            });
        }
        let variable = self.global_variable(&name, ty, class)?;
        self.decorate(variable, Decoration::BuiltIn, &[built_in.into()])?;
        Ok(variable)
    }

    /// Loads `x`, `y` and `z` of an input such as `GlobalInvocationId`. For a scalar such as
    /// `LocalInvocationIndex`, load what [`built_in`](Self::built_in) returns.
    pub fn load_ids(&mut self, built_in: BuiltIn) -> Result<[Value; 3]> {
        let ty = self.vector_type(Type::I32, 3)?;
        let ids = self
            .built_in(built_in, ty, StorageClass::Input)
            .and_then(|pointer| self.load(pointer))?;
        let mut lane = |number| self.composite_extract(ids, &[number]);
        Ok([lane(0)?, lane(1)?, lane(2)?])
    }

    /// Loads the member or element that `indices` select: an access chain, then a load.
    pub fn load_at(&mut self, pointer: Value, indices: &[Value]) -> Result<Value> {
        self.access_chain(pointer, indices).and_then(|pointer| self.load(pointer))
    }

    /// Stores to the member or element that `indices` select: an access chain, then a store.
    pub fn store_at(
        &mut self,
        pointer: Value,
        indices: &[Value],
        value: impl Into<Value>,
    ) -> Result<()> {
        self.access_chain(pointer, indices).and_then(|pointer| self.store(pointer, value))
    }
}

/// Decorations and symbols.
impl Builder<'_> {
    /// Decorates a global, a function or the result of an op.
    pub fn decorate(
        &mut self,
        value: Value,
        decoration: Decoration,
        parameters: &[Attribute],
    ) -> Result<()> {
        self.resolve(value)?;
        let op = self
            .defining_op(value)
            .ok_or_else(|| Error::new("only the result of an op can be decorated"))?;
        if decoration.name().is_none() {
            return Err(Error::new(format!("SPIR-V has no decoration {}", decoration.0)));
        }
        let attribute = match parameters {
            [] => Attribute::Unit,
            // MLIR has a built-in's name where other decorations have an enum.
            &[Attribute::Enum { value, .. }] if decoration == Decoration::BuiltIn => {
                BuiltIn(value).to_string().into()
            }
            [only] => only.clone(),
            several => several.to_vec().into(),
        };
        self.set_attribute(op, &spirelet_binary::decoration_attribute(decoration), attribute)
    }

    /// The op that declares `symbol` in the `spirv.module`.
    fn symbol_op(&self, symbol: Ident) -> Result<Option<Op>> {
        let module = Some(self.spirv_module()?);
        Ok(self.ir.symbol_definitions(symbol).find(|&op| self.ir.parent_op(op) == module))
    }

    /// The variable for a built-in under any name, as an imported shader has it.
    fn find_built_in(&self, built_in: BuiltIn, class: StorageClass) -> Option<Op> {
        let (ir, name) = (&self.ir, built_in.to_string());
        let is_it = |op| {
            let (_, found_class) = ir.as_pointer_type(ir.as_type(ir.attr(op, "type")?)?)?;
            let found_name = ir.as_string(ir.attr(op, "built_in")?)?;
            Some(found_class == class && ir.bytes(found_name) == name.as_bytes())
        };
        ir.ops(ir.body(self.spirv_module().ok()?)?).find(|&op| is_it(op) == Some(true))
    }

    pub(super) fn declare(&mut self, name: &str, state: OpState) -> Result<Value> {
        let symbol = self.ir.ident(name);
        if name.is_empty() || self.symbol_op(symbol)?.is_some() {
            return Err(Error::new(format!("the name {name:?} is empty or already taken")));
        }
        let name = self.ir.string_attr(name);
        let op = self.add_to_module(state.attr("sym_name", name))?;
        Ok(self.handle(Referent::Global(op)))
    }

    /// Adds an op at the end of the module, or before the function that is being built.
    fn add_to_module(&mut self, state: OpState) -> Result<Op> {
        let (module, ir) = (self.spirv_module()?, &self.ir);
        let around = self.cursor.and_then(|cursor| match cursor {
            Cursor::Start(block) | Cursor::End(block) => ir.block_op(block),
            Cursor::Before(op) | Cursor::After(op) => Some(op),
        });
        let function =
            around.and_then(|op| ir.ancestors(op).find(|&it| ir.parent_op(it) == Some(module)));
        let cursor = function.map(Cursor::Before).or(ir.body(module).map(Cursor::End));
        let cursor = cursor.ok_or_else(|| self.locate(ir.error(module, "has no body")))?;
        let op = spirelet_ir::Builder { ir: &mut self.module.ir, cursor, origin: self.origin }
            .add(state);
        self.checked(op).map(|()| op)
    }
}
