//! `--lower-kernel-interface`: makes each flat kernel a SPIR-V entry point, around source ops.
//!
//! Its arguments become storage buffers and push constants, as its [`Signature`] says, and each
//! allocation becomes a variable. The type of a variable depends on every access to it, so there
//! are three steps. Each base is replaced by its number, which lets one be chosen at run time. The
//! accesses are [surveyed](cells), and the variables declared. Then each [access] is rewritten for
//! the memory as it was laid out, as a `memref` op that the conversion to SPIR-V knows.

mod access;
mod cells;
mod declare;

use hashbrown::HashMap;
use spirelet_dialect::op;
use spirelet_grammar::StorageClass;
use spirelet_ir::builtin::UNREALIZED_CAST;
use spirelet_ir::{Attr, Block, Cursor, Error, Ir, Op, Result, Type, TypeData};
use spirelet_sources::memref;

use self::cells::{Cells, RootUsage};
use super::abi::{KernelArgument, MemrefArgument, Signature};
use super::flatten::{FLAT, INITIAL_VALUE, READ_ONLY, is_specialization};
use crate::abilities::Abilities;
use crate::emit::{Emitter, Term, Terms, WORKGROUP, state};
use crate::expand;

/// The memory of an argument or an allocation.
struct Root<'e> {
    source: Provenance<'e>,
    class: StorageClass,
    element: Type,
    /// How many elements it has, if that is a constant.
    count: Option<i64>,
    usage: RootUsage,
}

impl<'e> Root<'e> {
    fn new(source: Provenance<'e>, class: StorageClass, element: Type, count: Option<i64>) -> Self {
        Self { source, class, element, count, usage: RootUsage::default() }
    }
}

#[derive(Clone, Copy)]
enum Provenance<'e> {
    Argument(&'e MemrefArgument, &'e str),
    Allocation { contents: Option<Attr>, is_read_only: bool },
}

/// A root, or a view of its bytes from some address on.
#[derive(Clone, Copy)]
struct Base<'e> {
    root: usize,
    element: Type,
    first_byte: Term<'e>,
}

/// Lowers one kernel.
struct Interface<'a, 'e> {
    emit: &'e Emitter,
    abilities: &'e Abilities,
    module: Block,
    /// How often each name has been used in the module.
    names: &'a mut HashMap<String, u32>,
    roots: Vec<Root<'e>>,
    bases: Vec<Base<'e>>,
    /// For each root, the address of its variable and what that is an array of.
    variables: Vec<(Term<'e>, Cells)>,
}

/// Replaces all in `root` with what the body of a `spirv.module` holds.
pub(super) fn lower(
    ir: &mut Ir,
    root: Op,
    kernels: &[Signature],
    abilities: &Abilities,
) -> Result<()> {
    let body = ir.body(root).ok_or_else(|| ir.error(root, "is no module"))?;
    let sources = Vec::from_iter(ir.ops(body).filter(|&op| !is_specialization(ir, op)));
    // The kernels and constants keep their names, so no variable gets one of those.
    let mut names: HashMap<_, _> = kernels.iter().map(|kernel| (kernel.name.clone(), 1)).collect();
    for constant in Vec::from_iter(ir.walk(root).filter(|&op| is_specialization(ir, op))) {
        let name = ir.symbol_name(constant).map(|name| ir.text(name).into_owned());
        if names.insert(name.unwrap_or_default(), 1).is_some() {
            let error =
                ir.error(constant, "has the name of a kernel, or of another module's constant");
            return Err(error.with_help("rename it, or compile one kernel at a time"));
        }
        ir.insert(constant, Cursor::End(body));
    }
    for kernel in kernels {
        if ir.attr(kernel.op, FLAT).is_none() {
            return Err(ir
                .error(kernel.op, "is not flat")
                .with_help("run `--flatten-kernels` first"));
        }
        let (place, names) = (ir.place(kernel.op), &mut names);
        let labels = Vec::from_iter(kernel.parameters.iter().zip(0..).map(name_of));
        let lowered = Emitter::on(ir, |emit| {
            let (roots, bases, variables) = Default::default();
            Interface { emit, abilities, module: body, names, roots, bases, variables }
                .kernel(kernel, &labels)
        });
        lowered.map_err(|error| error.at(place))?;
    }
    sources.into_iter().for_each(|op| ir.erase(op));
    Ok(())
}

fn name_of((parameter, position): (&KernelArgument, usize)) -> String {
    parameter.name.clone().unwrap_or_else(|| format!("arg{position}"))
}

impl<'e> Interface<'_, 'e> {
    fn kernel(&mut self, kernel: &'e Signature, names: &'e [String]) -> Result<()> {
        let emit = self.emit;
        let entry = emit.ir().body(kernel.op).ok_or_else(|| Error::new("it has no body"))?;
        let origin = emit.ir().origin(kernel.op);
        emit.origin.set(origin);
        emit.function(entry, || {
            let constants = emit.hoisted(|| self.push_constants(kernel, names))?;
            self.number_arguments(kernel, names, entry, constants)?;
            self.number_allocations(kernel.op)?;
            self.survey(kernel.op)?;
            emit.hoisted(|| self.declare_roots(kernel))?;
            expand::body(emit, entry, |site| self.access(site))?;
            let end = emit.ir().terminator(entry);
            end.into_iter().for_each(|end| emit.ir().erase(end));
            Ok(emit.add(state(op::Return, &[])))
        })?;
        emit.ir().retain_arguments(entry, |_| false);
        let states = declare::entry_point(&mut emit.ir(), kernel, self.abilities);
        states.into_iter().for_each(|state| _ = self.declare(state));
        Ok(())
    }

    /// Adds a root, and gives the number of its base.
    fn add_root(&mut self, root: Root<'e>) -> Result<Term<'e>> {
        if root.element == Type::F64 {
            self.abilities.require(&self.emit.ir(), root.element)?;
        }
        let base =
            Base { root: self.roots.len(), element: root.element, first_byte: self.emit.index(0) };
        self.roots.push(root);
        Ok(self.add_base(base))
    }

    fn add_base(&mut self, base: Base<'e>) -> Term<'e> {
        self.bases.push(base);
        self.emit.index(self.bases.len() as i64 - 1)
    }

    fn number_arguments(
        &mut self,
        kernel: &'e Signature,
        names: &'e [String],
        entry: Block,
        constants: Terms<'e>,
    ) -> Result<()> {
        let (emit, mut constants) = (self.emit, constants.into_iter());
        for ((parameter, name), argument) in
            kernel.parameters.iter().zip(names).zip(emit.arguments(entry))
        {
            let mut parts = Vec::from_iter(constants.by_ref().take(parameter.push_offsets.len()));
            if let Some(buffer) = &parameter.buffer {
                let (source, class) =
                    (Provenance::Argument(buffer, name), StorageClass::StorageBuffer);
                let (element, count) =
                    (self.signless(parameter.ty), buffer.span().filter(|&it| it > 0));
                parts.insert(0, self.add_root(Root::new(source, class, element, count))?);
            }
            let (ir, parts) = (&mut *emit.ir(), Vec::from_iter(parts.iter().map(|it| it.value)));
            for user in ir.users(argument.value) {
                if ir.kind(user) == UNREALIZED_CAST && ir.results(user).len() == parts.len() {
                    ir.replace_op(user, &parts);
                }
            }
            ir.replace_uses(argument.value, parts[0]);
        }
        Ok(())
    }

    fn signless(&self, ty: Type) -> Type {
        let integer = self.emit.ir().as_int_type(ty);
        integer.map_or(ty, |(width, _)| self.emit.integer_type(width.into()))
    }

    fn number_allocations(&mut self, function: Op) -> Result<()> {
        let (emit, ops) = (self.emit, self.emit.ir().collect_ops(function));
        let is_base = |ty| matches!(emit.ir().type_data(ty), TypeData::MemRef { .. });
        for op in ops.into_iter().skip(1) {
            let kind = emit.ir().kind(op);
            let (attr, results) = (|name| emit.ir().attr(op, name), emit.results(op));
            let element = results.first().map(|it| it.element());
            let element = element.filter(|&it| !is_base(it)).unwrap_or(Type::INDEX);
            let number = match (kind, &emit.operands(op)[..]) {
                (memref::Alloc, [count]) => {
                    let is_read_only = attr(READ_ONLY).is_some();
                    let source =
                        Provenance::Allocation { contents: attr(INITIAL_VALUE), is_read_only };
                    let class =
                        attr(WORKGROUP).map_or(StorageClass::Function, |_| StorageClass::Workgroup);
                    let count = Some(count.known().unwrap_or(0).max(1));
                    self.add_root(Root::new(source, class, element, count))
                }
                (memref::View, &[bytes, first_byte, _]) => {
                    self.view(op, bytes, first_byte, element)
                }
                _ => {
                    let regions = emit.ir().regions(op).to_vec();
                    let blocks = regions.into_iter().filter_map(|it| emit.ir().entry_block(it));
                    let defined = blocks.flat_map(|it| emit.arguments(it)).chain(results);
                    defined
                        .filter(|it| is_base(it.ty))
                        .for_each(|it| emit.ir().set_type(it.value, Type::INDEX));
                    continue;
                }
            };
            let number = number.map_err(|error| error.at(emit.ir().place(op)))?;
            emit.ir().replace_op(op, &[number.value]);
        }
        Ok(())
    }

    fn view(
        &mut self,
        op: Op,
        bytes: Term<'e>,
        start: Term<'e>,
        element: Type,
    ) -> Result<Term<'e>> {
        let viewed = bytes.known().and_then(|number| self.bases.get(number as usize).copied());
        let viewed =
            viewed.ok_or_else(|| Error::new("memory that is chosen at run time has no views"))?;
        self.roots[viewed.root].usage.is_viewed = true;
        let first_byte = self.emit.at(Cursor::Before(op), || viewed.first_byte + start);
        Ok(self.add_base(Base { root: viewed.root, element, first_byte }))
    }
}
