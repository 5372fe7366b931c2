//! Allocations, kernel arguments and atomics.
//!
//! Each allocation and argument gives one base. In a kernel, a base has a constant size and is made
//! at the start of the function, because it will become a variable. On the host it is made in place.

use spirelet_grammar::StorageClass;
use spirelet_ir::builtin::UNREALIZED_CAST;
use spirelet_ir::limits::CONSTANT_ELEMENTS;
use spirelet_ir::{Attr, Error, Op, Result, Type};
use spirelet_sources::{arith, bufferization, gpu, memref, operands};

use super::transfers::AccessList;
use super::view::MemrefView;
use super::{Flattener, Flattening, INITIAL_VALUE, READ_ONLY};
use crate::compile::abi::{Signature, StridedLayout};
use crate::emit::{Bounds, Term, Terms, base_type, state};
use crate::memref::Client;

pub(super) static OPS: &[Flattening] = &[
    (memref::Alloc, |f, op| f.allocation(f.result_type(op), f.named(op, "dynamicSizes"))),
    (memref::Alloca, |f, op| f.allocation(f.result_type(op), f.named(op, "dynamicSizes"))),
    (memref::Dealloc, |f, op| Ok(f.free(&f.view(op, 0)?))),
    (memref::Realloc, reallocate),
    (bufferization::Dealloc, free_unless_retained),
    (memref::ExtractAlignedPointerAsIndex, |f, op| on_host(f, op, &[f.view(op, 0)?.base])),
    (memref::Prefetch, |_, _| Ok(Vec::new())),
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

/// The memory of the whole device, which a memref with no memory space is in.
const DEVICE: StorageClass = StorageClass::StorageBuffer;
const SHARED: StorageClass = StorageClass::Workgroup;
const PRIVATE: StorageClass = StorageClass::Function;

impl<'e> Flattener<'e> {
    fn space(&self, ty: Type) -> StorageClass {
        match Client::Vulkan.class(self.ir, memref::memory_space(self.ir, ty)) {
            Some(SHARED) => SHARED,
            Some(PRIVATE | StorageClass::Private) => PRIVATE,
            _ => DEVICE,
        }
    }

    /// A base for this thread alone, with room for one part.
    pub(super) fn variable(&self, ty: Type) -> Term<'e> {
        let (count, scalar) = self.emit.ir().as_vector_type(ty).unwrap_or((1, ty));
        self.emit.hoisted(|| self.emit.base(scalar, self.emit.index(count.into()), false))
    }

    pub(super) fn allocation(&self, ty: Type, dynamic_sizes: Terms<'e>) -> Result<Terms<'e>> {
        self.allocation_in(ty, dynamic_sizes, self.space(ty))
    }

    fn allocation_in(
        &self,
        ty: Type,
        dynamic_sizes: Terms<'e>,
        space: StorageClass,
    ) -> Result<Terms<'e>> {
        let element = self.cut(self.ir.element_type(ty))?;
        let (layout, zero) = (StridedLayout::of(self.ir, ty)?, self.emit.index(0));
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
            let strides = MemrefView::dense(zero, zero, &sizes).split_off(2 + sizes.len());
            (zero, strides, sizes.iter().fold(zero + 1, |product, &size| product * size))
        };
        let count = elements * element.lanes as i64;
        let make = || self.emit.base(element.scalar, count, space == SHARED);
        let base = match (self.kernel, count.known()) {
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
    pub(super) fn free(&self, view: &MemrefView<'e>) -> Terms<'e> {
        if self.kernel.is_none() {
            self.emit.add(state(memref::Dealloc, &[view.base]));
        }
        Vec::new()
    }

    pub(super) fn copy(&self, from: &MemrefView<'e>, to: &MemrefView<'e>) -> Result<Terms<'e>> {
        self.fill(to, &|point| AccessList::element(from, point).read(self, from.element, &[]))
    }

    /// Sets each element to what `element` gives for its indices.
    pub(super) fn fill(
        &self,
        view: &MemrefView<'e>,
        element: &dyn Fn(&[Term<'e>]) -> Result<Terms<'e>>,
    ) -> Result<Terms<'e>> {
        let axis = |&size| [self.emit.index(0), size, self.emit.index(1)];
        self.for_each_point(&Vec::from_iter(view.sizes.iter().map(axis)), &[], &[], &|point, _| {
            AccessList::element(view, point).write(&element(point)?)
        })
    }

    /// The parts of a kernel's arguments and attributions, from the arguments of its flat body.
    pub(super) fn kernel_arguments(
        &self,
        kernel: &Signature,
        flat: Terms<'e>,
    ) -> Result<Terms<'e>> {
        let mut parts = Vec::new();
        for (parameter, argument) in kernel.parameters.iter().zip(flat) {
            let scalar = self.cut(parameter.ty)?.scalar;
            let Some(buffer) = &parameter.buffer else {
                parts.push(argument.cast(UNREALIZED_CAST, scalar));
                continue;
            };
            if self.space(argument.ty) != DEVICE {
                let error = Error::new("a kernel's argument must be in device memory");
                return Err(error.with_help("declare it with `workgroup(…)` or `private(…)`"));
            }
            let base = base_type(&mut self.emit.ir(), scalar);
            let types =
                std::iter::once(base).chain(parameter.push_offsets.iter().map(|_| Type::INDEX));
            let opened = self
                .emit
                .results(self.emit.add(state(UNREALIZED_CAST, &[argument]).results(types)));
            let (base, mut dynamic) = (opened[0], opened[1..].iter().copied());
            let sizes = self
                .extents(&buffer.shape, &mut dynamic.by_ref().map(|it| it.within(Bounds::NATURAL)));
            parts.extend(if buffer.layout.is_written {
                let offset = self.extents(&[buffer.layout.offset], &mut dynamic);
                [vec![base], offset, sizes, self.extents(&buffer.layout.strides, &mut dynamic)]
                    .concat()
            } else {
                MemrefView::dense(base, self.emit.index(0), &sizes)
            });
        }
        let attributions = gpu::attributions(self.ir, kernel.op);
        for (arguments, space) in
            [(attributions.workgroup, SHARED), (attributions.private, PRIVATE)]
        {
            for ty in self.ir.types_of(arguments) {
                parts.extend(self.allocation_in(ty, Vec::new(), space)?);
            }
        }
        Ok(parts)
    }

    /// Notes that a view uses `base` up to the byte `end`, if that is dynamic workgroup memory.
    pub(super) fn reach_into(&self, op: Op, base: Term<'e>, end: Term<'e>) -> Result<()> {
        let Some((_, used)) = self.dynamic_shared.get().filter(|it| it.0 == base) else {
            return Ok(());
        };
        let end = self.kernel.and_then(|it| it.launch.shared_bytes).or(end.known());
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
    let bytes = f.kernel(op)?.launch.shared_bytes.unwrap_or(0);
    let (base, used) = f.dynamic_shared.get().unwrap_or_else(|| {
        (f.emit.hoisted(|| f.emit.base(Type::I8, f.emit.index(bytes), true)), bytes)
    });
    f.dynamic_shared.set(Some((base, used)));
    Ok(MemrefView::dense(base, f.emit.index(0), &[f.emit.index(bytes)]))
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
        (None, DEVICE) if f.kernel.is_some() => {
            let error = f.ir.error(op, "names device memory with no contents");
            return Err(error.with_help("pass a buffer as an argument instead"));
        }
        (Some(_), _) if f.ir.element_count(ty).is_none_or(|count| count > CONSTANT_ELEMENTS) => {
            return Err(f
                .ir
                .error(global, format_args!("is over the limit of {CONSTANT_ELEMENTS} elements")));
        }
        (Some(_), SHARED) => {
            return Err(f.ir.error(global, "is workgroup memory, which has no initial value"));
        }
        _ => {}
    }
    let parts = f.emit.hoisted(|| f.allocation(ty, Vec::new()))?;
    let allocation = f.emit.ir().defining_op(parts[0].value);
    if let Some(allocation) = allocation {
        f.emit.ir().set_attr(allocation, INITIAL_VALUE, contents);
        f.emit.ir().set_attr(allocation, READ_ONLY, (space == DEVICE).then_some(Attr::UNIT));
    }
    f.globals.borrow_mut().insert(global, parts.clone());
    Ok(parts)
}

fn generic_atomic<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (view, ty) = (f.view(op, 0)?, f.result_cut(op)?.scalar);
    let operands = [view.base, view.address(&f.operands_from(op, 1))];
    let (body, _) = f.emit.region(&[ty], |old| {
        Ok(f.emit.add(state(memref::AtomicYield, &f.region_of(op, 0, &old)?)))
    })?;
    Ok(vec![f.emit.value(state(memref::GenericAtomicRMW, &operands).region(body), ty)])
}

fn reallocate<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (old, new) = (f.view(op, 0)?, f.allocation(f.result_type(op), f.named(op, "size"))?);
    let sizes = vec![old.sizes[0].binary(arith::MinSI, new[2])];
    f.copy(&old, &MemrefView { base: new[0], sizes, ..old.clone() })?;
    f.free(&old);
    Ok(new)
}

/// The flat op takes a base in the place of each memref.
fn free_unless_retained<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let bases =
        |slot| operands(f.ir, op, slot).iter().filter_map(|&it| f.parts(it).first().copied());
    let all = bases("memrefs").chain(f.named(op, "conditions")).chain(bases("retained"));
    on_host(f, op, &Vec::from_iter(all))
}

/// Leaves an op that asks which memory is which to the interpreter.
fn on_host<'e>(f: &Flattener<'e>, op: Op, operands: &[Term<'e>]) -> Result<Terms<'e>> {
    if f.kernel.is_some() {
        return Err(f.unsupported(op));
    }
    let results = Vec::from_iter(f.ir.result_types(op));
    Ok(f.emit.op_with(f.ir.kind(op), operands, &results, f.ir.attrs(op)))
}
