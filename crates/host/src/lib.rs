//! Interprets a host `@main`: its allocations, loops, launches and prints.
//!
//! The lowering first reduces the function to scalar code, in which calls are inlined, a vector is
//! its lanes, and a memref is a base, an offset, sizes and strides. That leaves few enough ops to
//! run one by one. Every access is checked against its allocation, so a wrong program gets an error
//! and cannot reach other memory. Kernels and output go to a [`Machine`], which the caller supplies.

mod launch;
mod print;

use std::collections::BTreeSet;

use spirelet_ir::limits::HOST_ELEMENTS;
use spirelet_ir::{Error, Ir, Op, Region, Result, SymbolTables, Traits};
use spirelet_lower::compile;
use spirelet_sources::{arith, bufferization, cf, evaluate, func, gpu, memref, scf, vector};

pub use launch::Call;

/// What runs the kernels of a host program, and shows what it prints.
pub trait Machine {
    /// Runs a kernel, and updates the call's buffers.
    fn launch(&mut self, call: &mut Call) -> Result<()>;

    /// Shows text.
    fn print(&mut self, text: &str) -> Result<()>;
}

/// The function `@main` of a module, if it has one that the host can run.
pub fn main(ir: &Ir, root: Op) -> Option<Op> {
    let name = ir.find_ident("main")?;
    let is_main = |&op: &Op| ir.kind(op) == func::Func && ir.symbol_name(op) == Some(name);
    let is_on_host = |&op: &Op| ir.enclosing(op, gpu::Module).is_none() && ir.body(op).is_some();
    ir.walk(root).filter(is_main).find(is_on_host)
}

/// Runs the host function `main` of the verified module `root`.
pub fn run(ir: &Ir, root: Op, main: Op, machine: &mut dyn Machine) -> Result<()> {
    if ir.body(main).is_some_and(|body| !ir.arguments(body).is_empty()) {
        return Err(ir.error(main, "must take no arguments to be run"));
    }
    let symbols = SymbolTables::new(ir, root);
    let (flat, function) = compile::scalar_host_code(ir, &symbols, main)?;
    let (values, kernels) = (vec![0; flat.value_count()], compile::kernels(ir, root));
    let (memory, room) = (Vec::new(), HOST_ELEMENTS);
    let mut interpreter =
        Interpreter { ir: &flat, main, symbols, kernels, machine, values, memory, room };
    interpreter.region(flat.regions(function)[0], &[]).map(drop)
}

/// Every value is its bits, zero-extended. A base is a position in `memory`.
struct Interpreter<'a> {
    /// Holds the flat code, and the source too.
    ir: &'a Ir,
    main: Op,
    symbols: SymbolTables,
    kernels: Vec<(String, Op)>,
    machine: &'a mut dyn Machine,
    values: Vec<u64>,
    /// The scalars of each allocation, or `None` once it is freed.
    memory: Vec<Option<Vec<u64>>>,
    /// How many more scalars may be allocated.
    room: usize,
}

/// A memref, from its parts.
struct View {
    base: u64,
    offset: i64,
    sizes: Vec<i64>,
    strides: Vec<i64>,
}

impl View {
    fn new(parts: &[u64]) -> Option<Self> {
        let &[base, offset, ref rest @ ..] = parts else { return None };
        let mut sizes: Vec<i64> = rest.iter().map(|&it| it as i64).collect();
        let strides = sizes.split_off(rest.len() / 2);
        Some(Self { base, offset: offset as i64, sizes, strides })
    }

    /// The address of each element, in row-major order.
    fn addresses(&self) -> impl Iterator<Item = u64> + '_ {
        let count = self.sizes.iter().fold(1_i64, |count, &size| count.saturating_mul(size.max(0)));
        (0..count).map(|mut rest| {
            let mut address = self.offset;
            for (&size, &stride) in self.sizes.iter().zip(&self.strides).rev() {
                address = address.wrapping_add((rest % size).wrapping_mul(stride));
                rest /= size;
            }
            address as u64
        })
    }
}

impl Interpreter<'_> {
    /// Runs a region, and gives the operands of its terminator.
    fn region(&mut self, region: Region, arguments: &[u64]) -> Result<Vec<u64>> {
        let (ir, mut operands) = (self.ir, Vec::new());
        let Some(block) = ir.entry_block(region) else { return Ok(operands) };
        for (argument, &bits) in ir.arguments(block).iter().zip(arguments) {
            self.values[argument.index()] = bits;
        }
        for op in ir.ops(block) {
            operands.clear();
            operands.extend(ir.operands(op).iter().map(|it| self.values[it.index()]));
            if !ir.has_trait(op, Traits::TERMINATOR) {
                self.op(op, &operands).map_err(|error| error.at(ir.place(op)))?;
            }
        }
        Ok(operands)
    }

    fn op(&mut self, op: Op, operands: &[u64]) -> Result<()> {
        let ir = self.ir;
        match (ir.kind(op), operands) {
            (arith::Constant, _) => {
                self.define(op, ir.attr(op, "value").and_then(|it| ir.scalar_bits(it)));
            }
            (arith::Select, &[condition, a, b]) => {
                self.define(op, [if condition == 0 { b } else { a }])
            }
            (scf::If, &[condition]) => {
                let results = self.region(ir.regions(op)[usize::from(condition == 0)], &[])?;
                self.define(op, results);
            }
            (scf::While, _) => {
                let mut passed = self.region(ir.regions(op)[0], operands)?;
                while passed[0] != 0 {
                    let carried = self.region(ir.regions(op)[1], &passed[1..])?;
                    passed = self.region(ir.regions(op)[0], &carried)?;
                }
                self.define(op, passed.drain(1..));
            }
            (cf::Assert, &[0]) => {
                let message =
                    ir.attr(op, "msg").and_then(|it| ir.as_string(it)).map(|it| ir.text(it));
                return Err(ir.error(op, format_args!("failed: {}", message.unwrap_or_default())));
            }
            (cf::Assert, _) => {}
            (memref::Alloc, &[count]) => self.allocate(op, count)?,
            (memref::Dealloc, &[base]) => self.free(base)?,
            (bufferization::Dealloc, _) => self.free_unless_retained(op, operands)?,
            // Any numbers serve that are aligned, far apart and not null.
            (memref::ExtractAlignedPointerAsIndex, &[base]) => self.define(op, [(base + 1) << 32]),
            (memref::Load, &[base, address]) => {
                let bits = *self.scalar(base, address)?;
                self.define(op, [bits]);
            }
            (memref::Store, &[bits, base, address]) => *self.scalar(base, address)? = bits,
            (gpu::LaunchFunc, _) => self.launch(op, operands)?,
            (func::Call, _) => self.call(op, operands)?,
            (vector::Print, _) => self.machine.print(&print::vector(ir, op, operands))?,
            _ => {
                let undefined = || ir.error(op, "has no defined result here, on the host");
                self.define(op, evaluate(ir, op, operands).ok_or_else(undefined)?);
            }
        }
        Ok(())
    }

    fn define(&mut self, op: Op, results: impl IntoIterator<Item = u64>) {
        for (result, bits) in self.ir.results(op).zip(results) {
            self.values[result.index()] = bits;
        }
    }

    fn allocate(&mut self, op: Op, count: u64) -> Result<()> {
        // Even an empty or freed allocation keeps its entry in `memory`.
        let cost = usize::try_from(count).unwrap_or(usize::MAX).saturating_add(1);
        self.room = self.room.checked_sub(cost).ok_or_else(|| {
            let count = count as i64;
            Error::new(format!(
                "cannot allocate {count} elements: the limit is {HOST_ELEMENTS} in all"
            ))
        })?;
        let contents = self.ir.attr(op, "initial_value").and_then(|it| self.ir.dense_bits(it));
        self.memory.push(Some(contents.map_or_else(|| vec![0; count as usize], Iterator::collect)));
        self.define(op, [self.memory.len() as u64 - 1]);
        Ok(())
    }

    fn free(&mut self, base: u64) -> Result<()> {
        self.room += self.scalars(base)?.len();
        self.memory[base as usize] = None;
        Ok(())
    }

    fn free_unless_retained(&mut self, op: Op, operands: &[u64]) -> Result<()> {
        let (listed, retained) = operands.split_at(operands.len() - self.ir.results(op).len());
        let (bases, conditions) = listed.split_at(listed.len() / 2);
        let owned = bases.iter().zip(conditions).filter(|it| *it.1 != 0).map(|it| *it.0);
        let (owned, kept) = (BTreeSet::from_iter(owned), BTreeSet::from_iter(retained.to_vec()));
        self.define(op, retained.iter().map(|base| owned.contains(base).into()));
        owned.difference(&kept).try_for_each(|&base| self.free(base))
    }

    fn scalars(&mut self, base: u64) -> Result<&mut Vec<u64>> {
        let scalars = self.memory.get_mut(base as usize).and_then(Option::as_mut);
        scalars.ok_or_else(|| Error::new("this memory was already freed"))
    }

    fn scalar(&mut self, base: u64, address: u64) -> Result<&mut u64> {
        let scalars = self.scalars(base)?;
        let (length, at) = (scalars.len(), address as i64);
        let outside = || Error::new(format!("element {at} is outside an allocation of {length}"));
        scalars.get_mut(address as usize).ok_or_else(outside)
    }

    /// The functions of MLIR's runner libraries.
    fn call(&mut self, op: Op, operands: &[u64]) -> Result<()> {
        let ir = self.ir;
        let name = ir.attr(op, "callee").and_then(|it| ir.as_symbol(it)).map(|it| ir.text(it));
        let (name, types) = (name.unwrap_or_default(), Vec::from_iter(ir.operand_types(op)));
        let unknown = || {
            Error::new(format!("`@{name}` has no body, and is no runner function of this type"))
                .with_help(
                    "the runner has `fillResource…`, `printMemref…`, `printF32` and the like",
                )
        };
        let element = types.first().filter(|&&ty| memref::shape(ir, ty).is_some());
        let element = element.map(|&ty| ir.element_type(ty));
        match operands.split_last() {
            _ if ir.results(op).len() > 0 => Err(unknown()),
            Some((&bits, parts))
                if name.starts_with("fillResource") && element == types.last().copied() =>
            {
                let view = View::new(parts).ok_or_else(unknown)?;
                view.addresses().try_for_each(|at| self.scalar(view.base, at).map(|it| *it = bits))
            }
            Some(_) if name.starts_with("printMemref") => {
                let (view, element) = View::new(operands).zip(element).ok_or_else(unknown)?;
                let text = |at| Ok(print::scalar(ir, element, *self.scalar(view.base, at)?));
                let elements = view.addresses().map(text).collect::<Result<Vec<_>>>()?;
                self.machine.print(&print::memref(&view, &elements))
            }
            _ => self
                .machine
                .print(&print::function(ir, &name, &types, operands).ok_or_else(unknown)?),
        }
    }
}
