//! Moves a module's variables and values over to laid-out types.
//!
//! Every value first gets its *plain* type: the old one, with a layout behind each pointer. An op
//! that looks into memory then derives its result from its operand, so a loaded struct keeps the
//! layout that it had there. Where such a value meets an op that expects the plain type, it is
//! taken apart and put together again.

use hashbrown::HashMap;
use spirelet_grammar::StorageClass;
use spirelet_ir::{
    Attr, Builder, Error, Ident, Ir, Op, OpState, Result, SpirvType, Type, Value, ValueMap,
};
use spirelet_needs::types::holds_descriptors;

use super::LayoutPolicy;
use super::assign::{Assigner, lacks_block};
use super::convert::{convert, is_twin};
use super::gaps::Gaps;
use crate::{op, types};

fn global_variables(ir: &Ir, module: Op) -> impl Iterator<Item = (Op, Type)> + '_ {
    let globals = ir.body_ops(module);
    let variables = globals.filter(|&global| ir.kind(global) == op::mlir::GlobalVariable);
    variables.filter_map(|variable| Some((variable, ir.as_type(ir.attr(variable, "type")?)?)))
}

/// Whether export would surely leave the types of `module` as they are, and accept them.
pub fn is_complete(ir: &mut Ir, module: Op) -> bool {
    if Gaps::new(ir).affects_values()
        || global_variables(ir, module).any(|(_, ty)| lacks_block(ir, ty))
    {
        return false;
    }
    // With nothing to fill in, this only checks.
    complete(ir, module, LayoutPolicy::EXPORT).is_ok()
}

/// Lays out all the memory of one `spirv.module` that needs a layout.
pub fn complete(ir: &mut Ir, module: Op, policy: LayoutPolicy) -> Result<()> {
    let mut retyper = Retyper {
        assigner: Assigner::new(ir, policy),
        variables: HashMap::new(),
        variable_types: HashMap::new(),
        plain: HashMap::new(),
        replaced: None,
    };
    retyper.global_variables(ir, module)?;
    if retyper.variable_types.is_empty() && !retyper.assigner.gaps.affects_values() {
        return Ok(());
    }
    let ops = ir.collect_ops(module);
    for &op in &ops {
        retyper.make_plain(ir, op).map_err(|error| cannot_lay_out(ir, op, &error))?;
    }
    ops.into_iter().for_each(|op| retyper.derive(ir, op));
    if let Some(replaced) = &retyper.replaced {
        ir.replace_values(module, replaced);
    }
    Ok(())
}

pub(super) fn cannot_lay_out(ir: &Ir, op: Op, cause: &Error) -> Error {
    let error = ir.error(op, format_args!("cannot be laid out: {}", cause.message()));
    cause.help().into_iter().fold(error, Error::with_help)
}

struct Retyper {
    assigner: Assigner,
    /// The new type of each global variable, by name.
    variables: HashMap<Ident, Type>,
    /// What the type of a global variable became, for those that changed. It is also the plain
    /// type, so that the variable can be passed to a function.
    variable_types: HashMap<Type, Type>,
    /// The plain type of each value that was derived to have another.
    plain: HashMap<Value, Type>,
    /// The operands that stand for casts that are gone.
    replaced: Option<ValueMap>,
}

impl Retyper {
    fn global_variables(&mut self, ir: &mut Ir, module: Op) -> Result<()> {
        let mut errors = Vec::new();
        for (variable, old) in Vec::from_iter(global_variables(ir, module)) {
            match self.assigner.as_variable(ir, old) {
                Ok(new) => {
                    self.variables.extend(ir.symbol_name(variable).map(|name| (name, new)));
                    if new != old {
                        self.note_variable_type(ir, old, new);
                        let new = ir.type_attr(new);
                        ir.set_attr(variable, "type", new);
                    }
                }
                Err(error) => errors.push(cannot_lay_out(ir, variable, &error)),
            }
        }
        Error::all(errors)
    }

    /// Remembers the new type of a variable, and of a pointer to each of its descriptors.
    fn note_variable_type(&mut self, ir: &mut Ir, old: Type, new: Type) {
        let mut next = Some((old, new));
        while let Some((old, new)) = next {
            self.variable_types.insert(old, new);
            next = element_pointer(ir, old).zip(element_pointer(ir, new));
        }
    }

    fn plain_type(&mut self, ir: &mut Ir, ty: Type) -> Result<Type> {
        if let Some((inputs, results)) = ir.as_function_type(ty) {
            let (count, mut parts) = (inputs.len(), [inputs, results].concat());
            for part in &mut parts {
                *part = self.plain_type(ir, *part)?;
            }
            return Ok(ir.function_type(&parts[..count], &parts[count..]));
        }
        self.variable_types.get(&ty).map_or_else(|| self.assigner.as_value(ir, ty), |&new| Ok(new))
    }

    fn make_plain(&mut self, ir: &mut Ir, op: Op) -> Result<()> {
        if matches!(ir.kind(op), op::mlir::GlobalVariable | op::mlir::AddressOf) {
            return Ok(());
        }
        let blocks = ir.regions(op).iter().flat_map(|&region| ir.blocks(region));
        let arguments: Vec<Value> =
            blocks.flat_map(|&block| ir.arguments(block)).copied().collect();
        for value in ir.results(op).chain(arguments) {
            let ty = self.plain_type(ir, ir.type_of(value))?;
            ir.set_type(value, ty);
        }
        for index in 0..ir.entries(ir.attrs(op)).len() {
            let (name, attr) = ir.entries(ir.attrs(op))[index];
            if let Some(old) = ir.as_type(attr) {
                let new = self.plain_type(ir, old)?;
                let (name, new) = (ir.text(name).into_owned(), ir.type_attr(new));
                ir.set_attr(op, &name, new);
            }
        }
        Ok(())
    }

    fn derive(&mut self, ir: &mut Ir, op: Op) {
        if let (Some(result), Some(ty)) = (ir.result(op), self.derived_type(ir, op)) {
            if ty != ir.type_of(result) {
                self.plain.insert(result, ir.type_of(result));
                ir.set_type(result, ty);
            }
            if let (op::Bitcast, &[source]) = (ir.kind(op), ir.operands(op)) {
                let replaced = self.replaced.get_or_insert_default();
                replaced.insert(result, replaced.get(source));
                ir.erase(op);
            }
            return;
        }
        match (ir.kind(op), ir.operands(op)) {
            (op::Store, &[pointer, value, ..]) => {
                if let Some(ty) =
                    pointee(ir, pointer).filter(|&ty| is_twin(ir, ty, ir.type_of(value)))
                {
                    let value = convert(&mut Builder::before(ir, op), value, ty);
                    ir.set_operand(op, 1, value);
                }
            }
            (op::CopyLogical, &[value]) if self.plain.contains_key(&value) => {
                if ir.result_type(op) == Some(ir.type_of(value)) {
                    ir.set_kind(op, op::CopyObject);
                }
            }
            (op::CopyMemory, &[target, source]) => copy_between_layouts(ir, op, target, source),
            _ if self.plain.is_empty() => {}
            _ => {
                for index in 0..ir.operands(op).len() {
                    let value = ir.operands(op)[index];
                    if let Some(&plain) = self.plain.get(&value) {
                        let value = convert(&mut Builder::before(ir, op), value, plain);
                        ir.set_operand(op, index, value);
                    }
                }
            }
        }
    }

    /// The result type of an op that takes it from a variable or from its first operand.
    fn derived_type(&self, ir: &mut Ir, op: Op) -> Option<Type> {
        if ir.kind(op) == op::mlir::AddressOf {
            return self.variables.get(&ir.as_symbol(ir.attr(op, "variable")?)?).copied();
        }
        let (&first, rest) = ir.operands(op).split_first()?;
        let written = ir.result_type(op)?;
        let derived = match ir.kind(op) {
            op::Load => pointee(ir, first)?,
            op::CopyObject => ir.type_of(first),
            // MLIR casts a laid-out pointer back to the type that the function was written with.
            op::Bitcast if is_logical_pointer(ir, written) => ir.type_of(first),
            op::CompositeExtract => {
                let indices =
                    ir.as_array(ir.attr(op, "indices")?)?.iter().map(|&index| Some(index));
                descend(ir, ir.type_of(first), indices)?
            }
            op::AccessChain | op::InBoundsAccessChain => {
                chain_type(ir, written, first, &Vec::from(rest))?
            }
            op::PtrAccessChain | op::InBoundsPtrAccessChain => {
                chain_type(ir, written, first, &Vec::from(rest.get(1..)?))?
            }
            _ => return None,
        };
        is_twin(ir, derived, written).then_some(derived)
    }
}

fn pointee(ir: &Ir, pointer: Value) -> Option<Type> {
    types::pointee(ir, ir.type_of(pointer))
}

/// For a pointer to an array of descriptors, the pointer to one of them.
fn element_pointer(ir: &mut Ir, pointer: Type) -> Option<Type> {
    let (array, class) = ir.as_pointer_type(pointer)?;
    match *ir.as_spirv_type(array).filter(|_| holds_descriptors(class))? {
        SpirvType::Array { element, .. } | SpirvType::RuntimeArray { element, .. } => {
            Some(ir.pointer_type(element, class))
        }
        _ => None,
    }
}

fn is_logical_pointer(ir: &Ir, ty: Type) -> bool {
    use StorageClass as S;
    matches!(ir.as_pointer_type(ty), Some((_, S::Uniform | S::StorageBuffer | S::PushConstant)))
}

/// An index that is not constant picks an element, and all of those have one type.
fn descend(ir: &Ir, ty: Type, mut indices: impl Iterator<Item = Option<Attr>>) -> Option<Type> {
    indices.try_fold(ty, |ty, index| {
        let index =
            index.and_then(|index| ir.as_int(index)).filter(|_| ir.struct_body(ty).is_some());
        types::member_type(ir, ty, index.unwrap_or(0).try_into().ok()?)
    })
}

fn chain_type(ir: &mut Ir, written: Type, base: Value, indices: &[Value]) -> Option<Type> {
    let reached =
        descend(ir, pointee(ir, base)?, indices.iter().map(|&index| ir.constant_of(index)))?;
    let SpirvType::Pointer { class, decorations, .. } = ir.as_spirv_type(written)?.clone() else {
        return None;
    };
    Some(ir.spirv_type(SpirvType::Pointer { pointee: reached, class, decorations }))
}

fn copy_between_layouts(ir: &mut Ir, op: Op, target: Value, source: Value) {
    let (Some(to), Some(from)) = (pointee(ir, target), pointee(ir, source)) else { return };
    if to == from || !is_twin(ir, to, from) {
        return;
    }
    // The source has its own memory operands, or else shares the target's.
    let access = |kind, prefix: &str| {
        OpState::new(kind)
            .attr("memory_access", ir.attr(op, &format!("{prefix}memory_access")))
            .attr("alignment", ir.attr(op, &format!("{prefix}alignment")))
    };
    let has_own = ir.attr(op, "source_memory_access").is_some();
    let load = access(op::Load, if has_own { "source_" } else { "" });
    let store = access(op::Store, "");
    let mut builder = Builder::before(ir, op);
    let loaded = builder.value(load.operands([source]), from);
    let value = convert(&mut builder, loaded, to);
    builder.add(store.operands([target, value]));
    ir.erase(op);
}
