//! Allocations, kernel arguments, loads, stores and atomics.

use spirelet_grammar::{OperandKind, StorageClass};
use spirelet_ir::limits::CONSTANT_ELEMENTS;
use spirelet_ir::{Attr, Error, Op, Result, Type, TypeData};
use spirelet_sources::gpu::{self, AddressSpace};
use spirelet_sources::memref;

use super::view::View;
use super::{Flattener, Rule, scalars_of};
use crate::compile::abi::{Layout, Signature, base_type};
use crate::compile::emit::{Terms, state};
use crate::compile::term::Term;

/// Marks a flat `memref.alloc` that the threads of a workgroup share.
pub(in crate::compile) const WORKGROUP: &str = "workgroup";
/// Marks a flat `memref.alloc` that stands for memory which a kernel cannot write.
pub(in crate::compile) const READ_ONLY: &str = "read_only";
/// The dense contents of a flat `memref.alloc`.
pub(in crate::compile) const INITIAL_VALUE: &str = "initial_value";

pub(super) static RULES: &[Rule] = &[
    (memref::Load, |f, op| Ok(f.load_element(&f.view(op, 0)?, &f.operands_from(op, 1)))),
    (memref::Store, |f, op| {
        f.store_element(&f.operand(op, 0), &f.view(op, 1)?, &f.operands_from(op, 2));
        Ok(Vec::new())
    }),
    (memref::Alloc, |f, op| f.allocation(f.result_type(op), f.named(op, "dynamicSizes"))),
    (memref::Alloca, |f, op| f.allocation(f.result_type(op), f.named(op, "dynamicSizes"))),
    (memref::Dealloc, |f, op| Ok(f.free(&f.view(op, 0)?))),
    (memref::GetGlobal, global),
    (memref::Copy, |f, op| f.copy(&f.view(op, 0)?, &f.view(op, 1)?)),
    (memref::AtomicRMW, |f, op| {
        let (view, value) = (f.view(op, 1)?, f.operand(op, 0)[0]);
        let operands = [value, view.base, view.address(&f.operands_from(op, 2))];
        Ok(f.emit.op_with(memref::AtomicRMW, &operands, &[value.ty], f.ir.attrs(op)))
    }),
    (memref::GenericAtomicRMW, generic_atomic),
    (gpu::DynamicSharedMemory, dynamic_shared),
];

#[derive(Clone, Copy, PartialEq)]
enum Space {
    Device,
    Workgroup,
    Private,
}

impl<'e> Flattener<'e> {
    fn space(&self, ty: Type) -> Space {
        let TypeData::MemRef { space: Some(space), .. } = *self.ir.type_data(ty) else {
            return Space::Device;
        };
        let class = self.ir.as_spirv_enum(space, OperandKind::StorageClass).map(StorageClass);
        match (AddressSpace::from_attr(self.ir, space), class, self.ir.as_int(space)) {
            (Some(AddressSpace::Workgroup), ..)
            | (_, Some(StorageClass::Workgroup), _)
            | (.., Some(3)) => Space::Workgroup,
            (Some(AddressSpace::Private), ..)
            | (_, Some(StorageClass::Private | StorageClass::Function), _)
            | (.., Some(5 | 6)) => Space::Private,
            _ => Space::Device,
        }
    }

    /// A new base of `count` scalars.
    pub(super) fn base(&self, scalar: Type, count: Term<'e>, is_shared: bool) -> Term<'e> {
        let ty = base_type(&mut self.emit.ir(), scalar);
        let state = state(memref::Alloc, &[count]).attr(WORKGROUP, is_shared.then_some(Attr::UNIT));
        self.emit.value(state, ty)
    }

    /// A base of one scalar, for this thread alone.
    pub(super) fn variable(&self, scalar: Type) -> Term<'e> {
        self.emit.hoisted(|| self.base(scalar, self.emit.index(1), false))
    }

    pub(super) fn load(&self, base: Term<'e>, address: Term<'e>) -> Term<'e> {
        let scalar = self.emit.ir().element_type(base.ty);
        self.emit.op(memref::Load, &[base, address], scalar)
    }

    pub(super) fn store(&self, value: Term<'e>, base: Term<'e>, address: Term<'e>) {
        self.emit.add(state(memref::Store, &[value, base, address]));
    }

    pub(super) fn load_element(&self, view: &View<'e>, indices: &[Term<'e>]) -> Terms<'e> {
        let address = view.address(indices);
        (0..view.lanes).map(|lane| self.load(view.base, address + lane)).collect()
    }

    pub(super) fn store_element(&self, parts: &[Term<'e>], view: &View<'e>, indices: &[Term<'e>]) {
        let address = view.address(indices);
        for (&part, lane) in parts.iter().zip(0..) {
            self.store(part, view.base, address + lane);
        }
    }

    pub(super) fn allocation(&self, ty: Type, dynamic_sizes: Terms<'e>) -> Result<Terms<'e>> {
        self.allocation_in(ty, dynamic_sizes, self.space(ty))
    }

    fn allocation_in(&self, ty: Type, dynamic_sizes: Terms<'e>, space: Space) -> Result<Terms<'e>> {
        let (scalar, lanes) = scalars_of(self.ir, self.ir.element_type(ty))?;
        let (layout, zero) = (Layout::of(self.ir, ty)?, self.emit.index(0));
        let sizes = self.sizes(ty, &mut dynamic_sizes.into_iter());
        let (offset, strides, elements) = if layout.is_written {
            let fixed = |extent: Option<i64>| match extent {
                Some(extent @ 0..) => Ok(self.emit.index(extent)),
                _ => Err(Error::new("an allocation needs fixed strides that are not negative")),
            };
            let offset = fixed(layout.offset)?;
            let strides = layout.strides.into_iter().map(fixed).collect::<Result<Terms<'e>>>()?;
            let reach = sizes.iter().zip(&strides).map(|(&size, &stride)| (size - 1) * stride);
            let elements = reach.fold(offset + 1, |sum, reach| sum + reach);
            (offset, strides, elements)
        } else {
            let strides = View::dense(zero, zero, &sizes).split_off(2 + sizes.len());
            (zero, strides, sizes.iter().fold(zero + 1, |product, &size| product * size))
        };
        let count = elements * lanes as i64;
        let make = || self.base(scalar, count, space == Space::Workgroup);
        let base = match (self.launch, count.known()) {
            (None, _) => make(),
            (Some(_), Some(_)) => self.emit.hoisted(make),
            (Some(_), None) => {
                let message = "the size of memory that a kernel allocates must be a constant";
                return Err(Error::new(message).with_help("pass a buffer as an argument instead"));
            }
        };
        Ok([vec![base, offset], sizes, strides].concat())
    }

    /// A kernel's memory lives as long as the kernel.
    pub(super) fn free(&self, view: &View<'e>) -> Terms<'e> {
        if self.launch.is_none() {
            self.emit.add(state(memref::Dealloc, &[view.base]));
        }
        Vec::new()
    }

    pub(super) fn copy(&self, from: &View<'e>, to: &View<'e>) -> Result<Terms<'e>> {
        self.fill(to, &|point| self.load_element(from, point))
    }

    /// Sets each element to what `element` gives for its indices.
    pub(super) fn fill(
        &self,
        view: &View<'e>,
        element: &dyn Fn(&[Term<'e>]) -> Terms<'e>,
    ) -> Result<Terms<'e>> {
        let axis = |&size| [self.emit.index(0), size, self.emit.index(1)];
        self.for_each_point(&Vec::from_iter(view.sizes.iter().map(axis)), &[], &[], &|point, _| {
            self.store_element(&element(point), view, point);
            Ok(Vec::new())
        })
    }

    /// The parts of a kernel's arguments and attributions, from those of the flat function.
    pub(super) fn kernel_arguments(
        &self,
        kernel: Op,
        signature: &Signature,
        flat: Terms<'e>,
    ) -> Result<Terms<'e>> {
        let arguments =
            self.ir.body(kernel).map(|body| self.ir.arguments(body)).unwrap_or_default();
        let (mut flat, mut parts) = (flat.into_iter(), Vec::new());
        for (parameter, &argument) in signature.parameters.iter().zip(arguments) {
            let (Some(first), ty) = (flat.next(), self.ir.type_of(argument)) else { break };
            let Some(buffer) = &parameter.buffer else {
                parts.push(first);
                continue;
            };
            if self.space(ty) != Space::Device {
                let error = Error::new("a kernel's argument must be in device memory");
                return Err(error.with_help("declare it with `workgroup(…)` or `private(…)`"));
            }
            let sizes = self.extents(&buffer.shape, &mut flat);
            parts.extend(if buffer.layout.is_written {
                let offset = self.extents(&[buffer.layout.offset], &mut flat);
                [vec![first], offset, sizes, self.extents(&buffer.layout.strides, &mut flat)]
                    .concat()
            } else {
                View::dense(first, self.emit.index(0), &sizes)
            });
        }
        let attributions = gpu::attributions(self.ir, kernel);
        for (arguments, space) in
            [(attributions.workgroup, Space::Workgroup), (attributions.private, Space::Private)]
        {
            for ty in self.ir.types_of(arguments) {
                parts.extend(self.allocation_in(ty, Vec::new(), space)?);
            }
        }
        Ok(parts)
    }

    /// Notes that a view uses `base` up to the byte `end`, if that is dynamic workgroup memory.
    pub(super) fn reach_into(&self, op: Op, base: Term<'e>, end: Term<'e>) -> Result<()> {
        let Some((_, used)) = self.dynamic_shared.get().filter(|it| it.0.value == base.value)
        else {
            return Ok(());
        };
        let end = self.launch.and_then(|launch| launch.shared_bytes).or(end.known());
        let end = end.ok_or_else(|| {
            let error = self.ir.error(op, "reaches into workgroup memory of unknown size");
            error.with_help("launch the kernel with a constant `dynamic_shared_memory_size`")
        })?;
        self.dynamic_shared.set(Some((base, used.max(end))));
        Ok(())
    }

    /// Gives dynamic workgroup memory the size that its views turned out to need.
    pub(super) fn size_dynamic_shared(&self) {
        if let Some((base, used)) = self.dynamic_shared.get() {
            let size = self.emit.index(used).value;
            let mut ir = self.emit.ir();
            ir.defining_op(base.value).into_iter().for_each(|op| ir.set_own_operands(op, &[size]));
        }
    }
}

fn dynamic_shared<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let bytes = f.launch.ok_or_else(|| f.unsupported(op))?.shared_bytes.unwrap_or(0);
    let (base, used) = f
        .dynamic_shared
        .get()
        .unwrap_or_else(|| (f.emit.hoisted(|| f.base(Type::I8, f.emit.index(bytes), true)), bytes));
    f.dynamic_shared.set(Some((base, used)));
    Ok(View::dense(base, f.emit.index(0), &[f.emit.index(bytes)]))
}

fn global<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let global = f.ir.attr(op, "name").and_then(|name| f.symbols.resolve(f.ir, op, name));
    let (global, ty) = (global.ok_or_else(|| f.unsupported(op))?, f.result_type(op));
    if let Some(parts) = f.globals.borrow().get(&global) {
        return Ok(parts.clone());
    }
    let contents = f.ir.attr(global, "initial_value").filter(|&value| value != Attr::UNIT);
    let space = f.space(ty);
    match (contents, space) {
        (None, Space::Device) if f.launch.is_some() => {
            let error = f.ir.error(op, "names device memory with no contents");
            return Err(error.with_help("pass a buffer as an argument instead"));
        }
        (Some(_), _) if f.ir.element_count(ty).is_none_or(|count| count > CONSTANT_ELEMENTS) => {
            return Err(f
                .ir
                .error(global, format_args!("is over the limit of {CONSTANT_ELEMENTS} elements")));
        }
        (Some(_), Space::Workgroup) => {
            return Err(f.ir.error(global, "is workgroup memory, which has no initial value"));
        }
        _ => {}
    }
    let parts = f.emit.hoisted(|| f.allocation(ty, Vec::new()))?;
    let allocation = f.emit.ir().defining_op(parts[0].value);
    if let Some(allocation) = allocation {
        f.emit.ir().set_attr(allocation, INITIAL_VALUE, contents);
        f.emit.ir().set_attr(allocation, READ_ONLY, (space == Space::Device).then_some(Attr::UNIT));
    }
    f.globals.borrow_mut().insert(global, parts.clone());
    Ok(parts)
}

fn generic_atomic<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (view, ty) = (f.view(op, 0)?, f.result_type(op));
    let operands = [view.base, view.address(&f.operands_from(op, 1))];
    let (body, _) = f.emit.region(&[ty], |old| {
        Ok(f.emit.add(state(memref::AtomicYield, &f.region_of(op, 0, &old)?)))
    })?;
    Ok(vec![f.emit.value(state(memref::GenericAtomicRMW, &operands).region(body), ty)])
}
