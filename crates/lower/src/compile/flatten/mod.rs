//! `--flatten-kernels`: rewrites the body of a function as *flat code*.
//!
//! Each source value becomes a list of parts: a vector its [short vectors](parts), a complex number
//! its halves, and a memref a [view](view::MemrefView) of a one-dimensional base. Calls are inlined
//! on the way. What is left is small enough to lower for a device or to interpret on the host:
//!
//! - `arith`, `math` and `vector` ops on scalars and short vectors, `scf.if` and `scf.while`;
//! - `memref.alloc`, which makes a base, `memref.view`, which reads its bytes as another type, and
//!   a cast of each memref argument to its base and the extents that its type leaves open;
//! - loads, stores and atomics with one index, which for a vector is a multiple of its length;
//! - `gpu` ids, barriers, collective ops and cooperative matrices, prints and assertions;
//! - on the host, which has only scalars: launches, prints, deallocations and calls to functions
//!   that have no body.

mod branches;
mod complex;
mod control;
mod gpu;
mod masks;
mod matrices;
mod memory;
mod operands;
mod parts;
mod products;
mod rearrange;
mod scalars;
mod transfers;
mod view;

use std::cell::{Cell, RefCell};

use hashbrown::{HashMap, HashSet};
use spirelet_dialect::op;
use spirelet_ir::limits::KERNEL_DEPTH;
use spirelet_ir::{Attr, Block, Error, Ir, Op, OpKind, OpState, Region, Result};
use spirelet_ir::{SymbolTables, Traits, Type, TypeData, Value};
use spirelet_sources::{func, scf};
use spirelet_transforms::{Divisions, lower_affine};

use super::abi::{LaunchFacts, Signature};
use super::kernels::subgroup_size;
use crate::abilities::Abilities;
use crate::emit::{Emitter, Term, Terms};
use crate::scf::{LOOP_CONTROL, SELECTION_CONTROL};

/// Marks a kernel whose body is flat.
pub(super) const FLAT: &str = "flat";
/// Marks a flat `memref.alloc` that stands for memory which a kernel cannot write.
pub(super) const READ_ONLY: &str = "read_only";
/// The dense contents of a flat `memref.alloc`.
pub const INITIAL_VALUE: &str = "initial_value";

/// The most lanes in a vector that every device has.
const NATIVE_WIDTH: usize = 4;

/// A kind of op, and what gives the parts of all its results, one after another.
type Flattening = (OpKind, for<'e> fn(&Flattener<'e>, Op) -> Result<Terms<'e>>);

static TABLES: &[&[Flattening]] = &[
    scalars::OPS,
    transfers::OPS,
    control::OPS,
    gpu::OPS,
    memory::OPS,
    view::OPS,
    rearrange::OPS,
    products::OPS,
    masks::OPS,
    matrices::OPS,
    complex::OPS,
];

/// Where a kernel runs.
#[derive(Clone, Copy)]
struct OnDevice<'e> {
    launch: &'e LaunchFacts,
    abilities: &'e Abilities,
    /// The size of a subgroup, if the kernel states it.
    subgroup_size: Option<u32>,
    matrices: Matrices,
}

/// How a `!gpu.mma_matrix` is held.
#[derive(Clone, Copy)]
enum Matrices {
    Cooperative,
    /// As vectors, in up to this many lanes.
    InLanes(i64),
}

struct Flattener<'e> {
    /// The source. The emitter writes into a copy, where types and attributes keep their handles.
    ir: &'e Ir,
    emit: &'e Emitter,
    symbols: &'e SymbolTables,
    /// `None` on the host.
    kernel: Option<OnDevice<'e>>,
    /// The most lanes in a part.
    width: usize,
    parts: RefCell<HashMap<Value, Terms<'e>>>,
    /// The parts that each `memref.global` has in this function.
    globals: RefCell<HashMap<Op, Terms<'e>>>,
    /// The base of dynamic workgroup memory, and how many of its bytes are known to be used.
    dynamic_shared: Cell<Option<(Term<'e>, i64)>>,
    /// The functions being inlined.
    callers: RefCell<Vec<Op>>,
    depth: Cell<usize>,
    /// The most lanes that share a matrix.
    lanes_used: Cell<i64>,
}

/// Gives each of these kernels a flat body, and erases all else in `root` but its specialization
/// constants. Gives the fewest lanes that the subgroups of each may have.
pub(super) fn kernels(
    ir: &mut Ir,
    root: Op,
    kernels: &[Signature],
    abilities: &Abilities,
) -> Result<Vec<(Op, u32)>> {
    lower_affine(ir, root, Divisions::Rounding);
    let (source, symbols) = (ir.clone(), SymbolTables::new(ir, root));
    // An integer that is held as two words is a vector already.
    let mut types = source.walk(root).flat_map(|op| source.result_types(op));
    let has_pairs = types.any(|ty| ir.as_int_type(ty).is_none() && abilities.pairs(ir, ty));
    let lanes = Emitter::on(ir, |emit| {
        let flatten = |kernel: &Signature| {
            let (launch, subgroup_size) = (&kernel.launch, subgroup_size(&source, kernel.op));
            let module = source.parent_op(kernel.op).unwrap_or(root);
            let matrices =
                matrices::choose(&source, module, abilities, subgroup_size, launch.block_size[0]);
            let device = Some(OnDevice { launch, abilities, subgroup_size, matrices });
            let width = if has_pairs { 1 } else { NATIVE_WIDTH };
            let f = Flattener::new(&source, emit, &symbols, device, width);
            let body = f.function(kernel.op, |flat| f.kernel_arguments(kernel, flat))?;
            replace_body(&mut emit.ir(), kernel, body);
            Ok((kernel.op, f.lanes_used.get() as u32))
        };
        kernels.iter().map(flatten).collect::<Result<Vec<_>>>()
    })?;
    let kept: HashSet<Op> = kernels.iter().flat_map(|kernel| ir.ancestors(kernel.op)).collect();
    let modules = kept.iter().filter(|&&op| ir.attr(op, FLAT).is_none());
    let others = modules.flat_map(|&module| ir.body_ops(module));
    let others =
        Vec::from_iter(others.filter(|&op| !kept.contains(&op) && !is_specialization(ir, op)));
    others.into_iter().for_each(|op| ir.erase(op));
    Ok(lanes)
}

pub(super) fn is_specialization(ir: &Ir, op: Op) -> bool {
    matches!(ir.kind(op), op::SpecConstant | op::SpecConstantComposite)
}

fn replace_body(ir: &mut Ir, kernel: &Signature, body: Region) {
    ir.take_regions(kernel.op);
    ir.add_region(kernel.op, body);
    let size = ir.dense_array_attr(Type::I32, kernel.launch.block_size.map(i64::from));
    ir.set_attr(kernel.op, "known_block_size", size);
    ir.set_attr(kernel.op, FLAT, Attr::UNIT);
    for name in ["workgroup_attributions", "workgroup_attrib_attrs", "private_attrib_attrs"] {
        ir.set_attr(kernel.op, name, None);
    }
}

/// A host function with no arguments as scalar code for the interpreter, in a copy of `ir`.
pub fn scalar_host_code(ir: &Ir, symbols: &SymbolTables, function: Op) -> Result<(Ir, Op)> {
    let mut source = ir.clone();
    lower_affine(
        &mut source,
        ir.ancestors(function).last().unwrap_or(function),
        Divisions::Rounding,
    );
    let mut flat = source.clone();
    let body = Emitter::on(&mut flat, |emit| {
        Flattener::new(&source, emit, symbols, None, 1).function(function, Ok)
    })?;
    let function = flat.create(&OpState::new(func::Func).region(body));
    Ok((flat, function))
}

impl<'e> Flattener<'e> {
    fn new(
        ir: &'e Ir,
        emit: &'e Emitter,
        symbols: &'e SymbolTables,
        kernel: Option<OnDevice<'e>>,
        width: usize,
    ) -> Self {
        Self {
            ir,
            emit,
            symbols,
            kernel,
            width,
            parts: RefCell::default(),
            globals: RefCell::default(),
            dynamic_shared: Cell::new(None),
            callers: RefCell::default(),
            depth: Cell::new(0),
            lanes_used: Cell::new(1),
        }
    }

    /// The flat body of a function. `arguments` turns its arguments into their parts.
    fn function(
        &self,
        function: Op,
        arguments: impl FnOnce(Terms<'e>) -> Result<Terms<'e>>,
    ) -> Result<Region> {
        let (emit, region) = (self.emit, self.emit.ir().new_region());
        let entry = emit.ir().add_block(region, func::signature(self.ir, function).0);
        let sources = self.ir.body(function).map_or(&[][..], |body| self.ir.arguments(body));
        for (flat, &source) in emit.arguments(entry).into_iter().zip(sources) {
            emit.ir().set_value_name(flat.value, self.ir.value_name(source));
        }
        emit.origin.set(self.ir.origin(function));
        let written = emit.function(entry, || {
            self.inline(function, &emit.hoisted(|| arguments(emit.arguments(entry)))?)?;
            self.size_dynamic_shared();
            let is_plain = self.ir.kind(function) == func::Func;
            Ok(emit.add(OpState::new(if is_plain {
                func::Return
            } else {
                spirelet_sources::gpu::Return
            })))
        });
        written.map(|_| region).map_err(|error| error.at(self.ir.place(function)))
    }

    /// Where the kernel around `op` runs. On the host, the op is refused.
    fn kernel(&self, op: Op) -> Result<OnDevice<'e>> {
        self.kernel.ok_or_else(|| self.unsupported(op))
    }

    /// Rewrites the ops of a block but for its terminator, which is returned.
    fn block(&self, block: Block) -> Result<Op> {
        for op in self.ir.ops(block) {
            if self.ir.has_trait(op, Traits::TERMINATOR) {
                return Ok(op);
            }
            self.emit.origin.set(self.ir.origin(op));
            self.op(op).map_err(|error| error.at(self.ir.place(op)))?;
        }
        Err(Error::new("a block has no terminator"))
    }

    fn op(&self, op: Op) -> Result<()> {
        let (kind, results) = (self.ir.kind(op), Vec::from_iter(self.ir.results(op)));
        for &result in &results {
            self.part_count(self.ir.type_of(result))?;
        }
        let last = self.emit.last_op();
        let parts = match TABLES.iter().copied().flatten().find(|row| row.0 == kind) {
            Some(row) => row.1(self, op)?,
            None => scalars::elementwise(self, op)?,
        };
        self.pass_on_hints(op, self.emit.last_op().filter(|&flat| Some(flat) != last));
        self.emit.spend(parts.len().max(1))?;
        self.bind(&results, &parts)
    }

    /// Gives the loop or branch that `op` became what `op` asks of the driver.
    fn pass_on_hints(&self, op: Op, flat: Option<Op>) {
        for (kind, name) in [(scf::While, LOOP_CONTROL), (scf::If, SELECTION_CONTROL)] {
            let flat = flat.filter(|&flat| self.emit.ir().kind(flat) == kind);
            if let Some((flat, hint)) = flat.zip(self.ir.attr(op, name)) {
                self.emit.ir().set_attr(flat, name, hint);
            }
        }
    }

    /// Runs `work` one level further in.
    fn nested<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.depth.get() == KERNEL_DEPTH {
            let message =
                format!("loops, branches and calls nest past the limit of {KERNEL_DEPTH}");
            return Err(Error::new(message));
        }
        self.depth.set(self.depth.get() + 1);
        let result = work();
        self.depth.set(self.depth.get() - 1);
        result
    }

    /// How many parts a value of this type has. An unranked memref has as many as it is given.
    fn part_count(&self, ty: Type) -> Result<Option<usize>> {
        Ok(match self.ir.type_data(ty) {
            TypeData::MemRef { shape, .. } => shape.as_ref().map(|shape| 2 + 2 * shape.len()),
            TypeData::Dialect { name: "async.token", .. } => Some(0),
            _ => Some(self.cut(ty)?.part_count()),
        })
    }

    /// Deals `parts` out to `values`.
    fn bind(&self, values: &[Value], mut parts: &[Term<'e>]) -> Result<()> {
        for &value in values {
            let count = self.part_count(self.ir.type_of(value))?;
            let count = count.or((values.len() == 1).then_some(parts.len()));
            let own;
            (own, parts) = count
                .and_then(|count| parts.split_at_checked(count))
                .ok_or_else(|| self.cannot_hold(self.ir.type_of(value)))?;
            self.parts.borrow_mut().insert(value, own.to_vec());
        }
        Ok(())
    }

    fn cannot_hold(&self, ty: Type) -> Error {
        Error::new(format!("a value of type `{}` cannot be used here", self.ir.type_text(ty)))
    }

    fn unsupported(&self, op: Op) -> Error {
        let place = if self.kernel.is_some() { "a kernel" } else { "a host function" };
        self.ir.error(op, format_args!("cannot be used in {place}"))
    }
}
