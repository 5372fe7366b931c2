//! `--spirv-unify-aliased-resource`: buffers that share a binding become one.
//!
//! Each buffer must be a struct around one dense runtime array of scalars or vectors. The one with
//! the smallest elements stays, vectors before scalars, and accesses to the others go through it.

mod access;

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use spirelet_dialect::op;
use spirelet_ir::{Attr, Ident, Ir, Op, Result, SpirvType, Type};

use crate::Pass;
use crate::fold::lanes::scalar_of;

pub(crate) const PASS: Pass = Pass::simple(
    "spirv-unify-aliased-resource",
    "Merge buffers that share a binding",
    |ir, op, _| unify(ir, op),
)
.on("spirv.module");

/// The element of a buffer.
#[derive(Clone, Copy)]
struct BufferElement {
    ty: Type,
    scalar: Type,
    lanes: u32,
    lane_bytes: u32,
}

impl BufferElement {
    fn new(ir: &Ir, ty: Type) -> Option<Self> {
        let scalar = scalar_of(ir, ty)?;
        let lanes = ir.as_vector_type(ty).map_or(1, |(lanes, _)| lanes);
        let lane_bytes = Some(ir.bit_width(scalar)? / 8).filter(|bytes| bytes.is_power_of_two())?;
        lanes.is_power_of_two().then_some(Self { ty, scalar, lanes, lane_bytes })
    }

    fn bytes(self) -> u32 {
        self.lanes * self.lane_bytes
    }
}

#[derive(Clone, Copy)]
struct AliasedBuffer {
    variable: Op,
    name: Ident,
    pointer: Type,
    block: Type,
    element: BufferElement,
}

impl AliasedBuffer {
    fn new(ir: &Ir, variable: Op) -> Option<Self> {
        let pointer = ir.as_type(ir.attr(variable, "type")?)?;
        let (block, _) = ir.as_pointer_type(pointer)?;
        let [member] = &*ir.struct_body(block)?.members else { return None };
        let &SpirvType::RuntimeArray { element, stride, .. } = ir.as_spirv_type(member.ty)? else {
            return None;
        };
        let element = BufferElement::new(ir, element)?;
        let is_padded = stride.is_some_and(|stride| stride > element.bytes());
        (!is_padded).then_some(Self {
            variable,
            name: ir.symbol_name(variable)?,
            pointer,
            block,
            element,
        })
    }

    /// Everything but names and the element, such as `NonWritable`. Merged buffers agree in it.
    fn qualities(self, ir: &Ir) -> impl PartialEq {
        let is_quality = |name| !matches!(ir.bytes(name), b"sym_name" | b"type");
        let attrs = ir.entries(ir.attrs(self.variable)).iter().filter(|entry| is_quality(entry.0));
        let layout = ir.struct_body(self.block).map(|body| {
            (&body.decorations, body.members[0].offset.unwrap_or(0), &body.members[0].decorations)
        });
        (Vec::from_iter(attrs), ir.as_pointer_type(self.pointer).map(|it| it.1), layout)
    }
}

fn unify(ir: &mut Ir, module: Op) -> Result<()> {
    let mut merged = HashMap::new();
    for variables in aliased_by_binding(ir, module).into_values() {
        if let Some((kept, others)) = choose(ir, &variables) {
            merged.extend(others.into_iter().map(|other| (other.name, (other, kept))));
            ir.set_attr(kept.variable, "aliased", None);
        } else if let [only] = *variables {
            ir.set_attr(only, "aliased", None);
        }
    }
    for op in ir.collect_ops(module) {
        if ir.kind(op) == op::mlir::AddressOf
            && let Some(name) = ir.attr(op, "variable").and_then(|it| ir.as_symbol(it))
            && let Some(&(from, to)) = merged.get(&name)
        {
            access::redirect(ir, op, from, to)?;
        }
    }
    for (from, to) in merged.values() {
        ir.erase(from.variable);
        let [old, new] = [from, to].map(|buffer| ir.symbol_attr(buffer.name));
        let is_inside = |&user: &Op| ir.enclosing(user, op::mlir::Module) == Some(module);
        for user in Vec::from_iter(ir.symbol_users(from.name).filter(is_inside)) {
            rename(ir, user, old, new);
        }
    }
    Ok(())
}

/// Makes `user` name the symbol `new` wherever it names `old`.
fn rename(ir: &mut Ir, user: Op, old: Attr, new: Attr) {
    let renamed = |attr| if attr == old { new } else { attr };
    let mut entries = ir.entries(ir.attrs(user)).to_vec();
    for (_, value) in &mut entries {
        *value = renamed(*value);
        if let Some(items) = ir.as_array(*value) {
            // An entry point that listed two aliases must list the one variable once.
            let (is_set, mut seen) = (ir.kind(user) == op::EntryPoint, HashSet::new());
            let items = items.iter().copied().map(renamed).filter(|&it| !is_set || seen.insert(it));
            *value = ir.array_attr(Vec::from_iter(items));
        }
    }
    let attrs = ir.dict(entries);
    ir.set_attrs(user, attrs);
}

fn aliased_by_binding(ir: &Ir, module: Op) -> BTreeMap<(i64, i64), Vec<Op>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for variable in ir.body_ops(module) {
        let number = |name| ir.as_int(ir.attr(variable, name)?);
        if ir.kind(variable) == op::mlir::GlobalVariable
            && ir.attr(variable, "aliased").is_some()
            && let Some(slot) = number("descriptor_set").zip(number("binding"))
        {
            groups.entry(slot).or_default().push(variable);
        }
    }
    groups
}

/// The buffer that can serve for all, and the others.
fn choose(ir: &Ir, variables: &[Op]) -> Option<(AliasedBuffer, Vec<AliasedBuffer>)> {
    let mut buffers: Vec<_> =
        variables.iter().map(|&it| AliasedBuffer::new(ir, it)).collect::<Option<_>>()?;
    let rank = |&at: &usize| (buffers[at].element.lanes == 1, buffers[at].element.bytes());
    let kept = buffers.remove((0..buffers.len()).min_by_key(rank)?);
    let fits = |other: &AliasedBuffer| {
        other.element.lane_bytes >= kept.element.lane_bytes
            && other.qualities(ir) == kept.qualities(ir)
    };
    buffers.iter().all(fits).then_some((kept, buffers))
}
