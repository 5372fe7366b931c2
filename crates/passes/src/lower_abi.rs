//! `--spirv-lower-abi-attrs`: turns each function or graph with an ABI attribute into an entry point,
//! and its arguments into bound variables.

use hashbrown::HashSet;
use spirelet_dialect::attrs::{self, EntryPointAbi, InterfaceVarAbi};
use spirelet_dialect::interface::Interfaces;
use spirelet_dialect::op;
use spirelet_dialect::target_env::Allowance;
use spirelet_dialect::{layout, states};
use spirelet_grammar::{
    Capability, ExecutionMode, ExecutionModel, MemoryModel, MemorySemantics, StorageClass,
};
use spirelet_ir::{
    Attr, AttrData, Builder, Cursor, Ident, Ir, Member, Op, OpState, Result, SpirvType, StructBody,
    SymbolTable, Type, Value, ValueMap,
};

use crate::{Pass, PassContext, decorate_layout};

pub(crate) const PASS: Pass = Pass {
    anchor: Some("spirv.module"),
    options: &[decorate_layout::RULES],
    ..Pass::simple(
        "spirv-lower-abi-attrs",
        "Turn ABI attributes into entry points, execution modes and bound variables",
        lower_abi,
    )
};

fn lower_abi(ir: &mut Ir, module: Op, context: &PassContext<'_>) -> Result<()> {
    let env = Allowance::lookup(ir, module).ok_or_else(|| {
        let error = ir.error(module, "has no `spirv.target_env` attribute, which decides the ABI");
        error.with_help("add one here or to a module around it")
    })?;
    lower(ir, module, &env, decorate_layout::policy(context))
}

/// Whether a module's entry points are all still ABI attributes, as a conversion leaves them.
pub fn awaits_abi_lowering(ir: &Ir, module: Op) -> bool {
    let ops = || ir.body_ops(module);
    let has_abi =
        |op| ir.kind(op) == op::mlir::Func && ir.attr(op, attrs::ENTRY_POINT_ABI).is_some();
    !ops().any(|op| matches!(ir.kind(op), op::EntryPoint | op::GraphEntryPointARM))
        && ops().any(|op| has_abi(op) || is_unbound_graph(ir, op))
}

/// Runs the pass on a verified module that is about to be exported, and may state no target.
pub fn lower_abi_for_export(ir: &mut Ir, module: Op) -> Result<()> {
    // Export adds `Block` itself, to the variables and to the code that uses them.
    let policy = layout::LayoutPolicy { adds_blocks: false, ..layout::LayoutPolicy::EXPORT };
    lower(ir, module, &Allowance::lookup_or_default(ir, module), policy)
}

fn lower(ir: &mut Ir, module: Op, env: &Allowance, policy: layout::LayoutPolicy) -> Result<()> {
    let Some(body) = ir.body(module) else { return Ok(()) };
    let abi_of =
        |op| Some((op, EntryPointAbi::from_attr(ir, ir.attr(op, attrs::ENTRY_POINT_ABI)?)?));
    let functions: Vec<_> =
        ir.ops(body).filter(|&op| ir.kind(op) == op::mlir::Func).filter_map(abi_of).collect();
    let mut symbols = SymbolTable::new(ir, module);

    let (mut interfaces, is_coherent) = (Interfaces::default(), fences_buffers(ir, module));
    for (function, abi) in functions {
        let model = execution_model(ir, function, env)?;
        if model == ExecutionModel::GLCompute {
            bind_arguments(ir, function, &mut symbols, policy, is_coherent)?;
        }
        let interface = interfaces.of(ir, &symbols, function, env.vce.version);
        let mut builder = Builder { origin: ir.origin(function), ir, cursor: Cursor::End(body) };
        let interface = Vec::from_iter(interface.into_iter().map(|it| builder.symbol_attr(it)));
        let symbol = function_symbol(&mut builder, function);
        let entry_point = states::entry_point(&mut builder, model, symbol, &interface);
        builder.add(entry_point);
        add_modes(&mut builder, function, abi, env);
    }
    for graph in Vec::from_iter(ir.ops(body).filter(|&op| is_unbound_graph(ir, op))) {
        bind_graph(ir, graph, &mut symbols)?;
    }
    Ok(())
}

/// Whether threads pass values through buffers. In GLSL's memory model, a barrier makes a write
/// visible only if its buffer is `Coherent`.
fn fences_buffers(ir: &Ir, module: Op) -> bool {
    let is_barrier = |&op: &Op| ir.kind(op) == op::ControlBarrier;
    let semantics = |op| ir.as_spirv_enum(ir.attr(op, "memory_semantics")?, MemorySemantics::KIND);
    let mut barriers = ir.walk(module).filter(is_barrier).filter_map(semantics);
    has_model(ir, module, MemoryModel::GLSL450)
        && barriers.any(|it| it & MemorySemantics::UniformMemory.0 != 0)
}

fn execution_model(ir: &Ir, function: Op, env: &Allowance) -> Result<ExecutionModel> {
    let is_opencl = |module| has_model(ir, module, MemoryModel::OpenCL);
    match (env.has_capability(Capability::Shader), env.has_capability(Capability::Kernel)) {
        (true, _) if ir.parent_op(function).is_some_and(is_opencl) => Ok(ExecutionModel::Kernel),
        (true, _) => Ok(ExecutionModel::GLCompute),
        (false, true) => Ok(ExecutionModel::Kernel),
        (false, false) => {
            Err(ir.error(function, "needs a target with the capability Shader or Kernel"))
        }
    }
}

fn has_model(ir: &Ir, module: Op, model: MemoryModel) -> bool {
    let stated = ir.attr(module, "memory_model");
    stated.and_then(|it| ir.as_spirv_enum(it, MemoryModel::KIND)) == Some(model.0)
}

/// The arguments or the results of a function.
#[derive(Clone, Copy)]
struct SignatureSide {
    /// The attribute that holds their attributes.
    attrs: &'static str,
    noun: &'static str,
    /// What the names of their variables have in the middle.
    infix: &'static str,
}

const ARGUMENTS: SignatureSide =
    SignatureSide { attrs: "arg_attrs", noun: "argument", infix: "arg" };
const RESULTS: SignatureSide = SignatureSide { attrs: "res_attrs", noun: "result", infix: "res" };

impl SignatureSide {
    fn abi(self, ir: &Ir, function: Op, index: usize) -> Option<InterfaceVarAbi> {
        let dict = ir.as_dict(*ir.as_array(ir.attr(function, self.attrs)?)?.get(index)?)?;
        InterfaceVarAbi::from_attr(ir, ir.lookup(dict, attrs::INTERFACE_VAR_ABI)?)
    }

    fn needed_abi(self, ir: &Ir, function: Op, index: usize) -> Result<InterfaceVarAbi> {
        self.abi(ir, function, index).ok_or_else(|| {
            let error =
                ir.error(function, format_args!("has no binding for {} {index}", self.noun));
            error.with_help(
                "give it `{spirv.interface_var_abi = #spirv.interface_var_abi<(SET, BINDING)>}`",
            )
        })
    }
}

fn is_unbound_graph(ir: &Ir, op: Op) -> bool {
    ir.kind(op) == op::GraphARM
        && ir.attr(op, "entry_point") == Some(Attr::TRUE)
        && [ARGUMENTS, RESULTS].iter().any(|side| side.abi(ir, op, 0).is_some())
}

/// A graph keeps its arguments and results. Its entry point lists a variable for each.
fn bind_graph(ir: &mut Ir, graph: Op, symbols: &mut SymbolTable) -> Result<()> {
    let ty = ir.attr(graph, "function_type").and_then(|ty| ir.as_function_type(ir.as_type(ty)?));
    let (inputs, results) = ty.unwrap_or_default();
    let mut interface = Vec::new();
    for (side, types) in [(ARGUMENTS, inputs.to_vec()), (RESULTS, results.to_vec())] {
        for (index, ty) in types.into_iter().enumerate() {
            let abi = side.needed_abi(ir, graph, index)?;
            let ty =
                ir.pointer_type(ty, abi.storage_class.unwrap_or(StorageClass::UniformConstant));
            let name = add_variable(ir, graph, (side, index), ty, &abi, symbols, false);
            interface.push(ir.symbol_attr(name));
        }
        ir.set_attr(graph, side.attrs, None);
    }
    let state = OpState::new(op::GraphEntryPointARM)
        .attr("fn", function_symbol(ir, graph))
        .attr("interface", ir.array_attr(interface));
    Builder::before(ir, graph).add(state);
    Ok(())
}

/// A shader's entry point takes no arguments: each becomes a variable that the function reads.
fn bind_arguments(
    ir: &mut Ir,
    function: Op,
    symbols: &mut SymbolTable,
    policy: layout::LayoutPolicy,
    is_coherent: bool,
) -> Result<()> {
    let entry = ir
        .body(function)
        .ok_or_else(|| ir.error(function, "has no body, so it cannot be an entry point"))?;
    let used: HashSet<Value> = ir.walk(function).flat_map(|op| ir.operands(op)).copied().collect();
    let mut replaced = ValueMap::default();
    let mut cursor = Cursor::Start(entry);
    for (index, argument) in ir.arguments(entry).to_vec().into_iter().enumerate() {
        let abi = ARGUMENTS.needed_abi(ir, function, index)?;
        let written = ir.type_of(argument);
        let ty = variable_type(ir, written, &abi);
        let ty = layout::lay_out_variable(ir, function, ty, policy)?;
        let name = add_variable(ir, function, (ARGUMENTS, index), ty, &abi, symbols, is_coherent);
        let mut builder = Builder { origin: ir.origin(function), ir, cursor };
        let is_used = used.contains(&argument);
        replaced.insert(argument, read_variable(&mut builder, name, ty, written, is_used));
        cursor = builder.cursor;
    }
    ir.replace_values(function, &replaced);
    ir.retain_arguments(entry, |_| false);
    let old =
        ir.attr(function, "function_type").and_then(|ty| ir.as_function_type(ir.as_type(ty)?));
    let results = old.map(|(_, results)| results.to_vec()).unwrap_or_default();
    let ty = ir.function_type(&[], &results);
    let ty = ir.type_attr(ty);
    ir.set_attr(function, "function_type", ty);
    ir.set_attr(function, "arg_attrs", None);
    Ok(())
}

/// A buffer is a struct, so a plain value travels as the only member of one.
fn variable_type(ir: &mut Ir, argument: Type, abi: &InterfaceVarAbi) -> Type {
    if ir.as_pointer_type(argument).is_some() {
        return argument;
    }
    let body = StructBody { members: [Member::new(argument)].into(), ..StructBody::default() };
    let block = ir.spirv_type(SpirvType::Struct(body));
    ir.pointer_type(block, abi.storage_class.unwrap_or(StorageClass::StorageBuffer))
}

fn add_variable(
    ir: &mut Ir,
    function: Op,
    (side, index): (SignatureSide, usize),
    ty: Type,
    abi: &InterfaceVarAbi,
    symbols: &mut SymbolTable,
    is_coherent: bool,
) -> Ident {
    let is_buffer = ir.as_pointer_type(ty).is_some_and(|it| it.1 == StorageClass::StorageBuffer);
    let stem = ir.symbol_name(function).map_or(&[][..], |name| ir.bytes(name));
    let name = ir.ident([stem, format!("_{}_{index}", side.infix).as_bytes()].concat());
    let name = symbols.fresh_name(ir, name);
    let state = OpState::new(op::mlir::GlobalVariable)
        .attr("sym_name", ir.intern_attr(AttrData::String(name)))
        .attr("type", ir.type_attr(ty))
        .attr("coherent", (is_coherent && is_buffer).then_some(Attr::UNIT))
        .attr("descriptor_set", ir.int_attr(Type::I32, abi.set))
        .attr("binding", ir.int_attr(Type::I32, abi.binding));
    symbols.insert(name, Builder::before(ir, function).add(state));
    name
}

/// What stands for an argument of type `written` once it is the variable `name`.
fn read_variable(
    builder: &mut Builder<'_>,
    name: Ident,
    ty: Type,
    written: Type,
    is_used: bool,
) -> Value {
    let symbol = builder.symbol_attr(name);
    let address = builder.value(OpState::new(op::mlir::AddressOf).attr("variable", symbol), ty);
    match builder.as_pointer_type(ty) {
        Some((_, class)) if builder.as_pointer_type(written).is_none() => {
            let zero = builder.int_attr(Type::I32, 0);
            let zero = builder.value(OpState::new(op::Constant).attr("value", zero), Type::I32);
            let member = builder.pointer_type(written, class);
            let member = builder.simple(op::AccessChain, &[address, zero], member);
            builder.simple(op::Load, &[member], written)
        }
        // The body keeps the type that it was written with. Export lays it out and drops the cast.
        _ if is_used && ty != written => builder.simple(op::Bitcast, &[address], written),
        _ => address,
    }
}

fn function_symbol(ir: &mut Ir, function: Op) -> Attr {
    ir.symbol_name(function).map_or(Attr::UNIT, |name| ir.symbol_attr(name))
}

/// Turns each part of `abi` that the target can state into an execution mode. The rest stays.
fn add_modes(builder: &mut Builder<'_>, function: Op, mut abi: EntryPointAbi, env: &Allowance) {
    let mut add = |mode: ExecutionMode, values: &[u32]| {
        let capabilities = mode.enumerant().map_or(&[][..], |mode| mode.availability.capabilities);
        let is_allowed = capabilities.is_empty() || env.vce.capabilities.contains_any(capabilities);
        if is_allowed {
            let symbol = function_symbol(builder, function);
            let state = states::execution_mode(builder, symbol, mode, values);
            builder.add(state);
        }
        is_allowed
    };
    abi.workgroup_size.take_if(|size| add(ExecutionMode::LocalSize, size));
    abi.subgroup_size.take_if(|&mut size| add(ExecutionMode::SubgroupSize, &[size]));
    abi.target_width.take_if(|&mut width| add(ExecutionMode::SignedZeroInfNanPreserve, &[width]));
    let is_left = abi.subgroup_size.is_some() || abi.target_width.is_some();
    let rest = is_left.then(|| abi.to_attr(builder));
    builder.set_attr(function, attrs::ENTRY_POINT_ABI, rest);
}
