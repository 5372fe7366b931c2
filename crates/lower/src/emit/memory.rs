//! Memory in flat code. A *base* is a `memref<?xT>` of scalars, and an address counts them.

use spirelet_ir::{Attr, Ir, Type, TypeData};
use spirelet_sources::{memref, vector};

use super::{Emitter, Term, state};

/// Marks a `memref.alloc` that the threads of a workgroup share.
pub(crate) const WORKGROUP: &str = "workgroup";

pub(crate) fn base_type(ir: &mut Ir, element: Type) -> Type {
    let shape = Some([None].into());
    ir.intern_type(TypeData::MemRef { shape, element, layout: None, space: None })
}

impl Emitter {
    /// A new base of `count` scalars.
    pub fn base(&self, scalar: Type, count: Term<'_>, is_shared: bool) -> Term<'_> {
        let ty = base_type(&mut self.ir(), scalar);
        let state = state(memref::Alloc, &[count]).attr(WORKGROUP, is_shared.then_some(Attr::UNIT));
        let segments = self.ir().dense_array_attr(Type::I32, [1, 0]);
        self.value(state.attr("operandSegmentSizes", segments), ty)
    }
}

/// An access to several elements of a base must start at a multiple of their number.
impl Term<'_> {
    pub fn load(self, address: Self, count: usize) -> Self {
        let kind = if count == 1 { memref::Load } else { vector::Load };
        self.emitter.op(kind, &[self, address], self.emitter.lanes_type(count, self.element()))
    }

    pub fn store(self, address: Self, value: Self) {
        let kind = if value.ty == self.element() { memref::Store } else { vector::Store };
        self.emitter.add(state(kind, &[value, self, address]));
    }
}
