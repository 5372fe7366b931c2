//! Finds the element of a converted memref that a list of indices names.

use spirelet_dialect::{op, types};
use spirelet_grammar::StorageClass;
use spirelet_ir::{Type, TypeData, Value};
use spirelet_sources::memref::strides_and_offset;

use crate::conversion::{Lowered, Lowering, Refusal};

/// A memref, as the array that it was converted to.
pub(crate) struct Memory {
    /// The memref's type.
    source: Type,
    base: Value,
    pub class: StorageClass,
    /// The type of the array's elements.
    pub stored: Type,
    /// The width of a scalar of the memref.
    pub scalar_bits: u32,
    /// The width of a scalar of the array.
    pub stored_bits: u32,
}

/// A place in a [`Memory`].
#[derive(Clone, Copy)]
pub(crate) struct ElementAddress {
    /// Selects the array in the block that wraps it, where there is one.
    member: Option<Value>,
    /// Counts the memref's elements from the start of the array.
    pub index: Value,
}

impl Memory {
    /// Whether several of the memref's scalars share one of the array's.
    pub fn is_packed(&self) -> bool {
        self.scalar_bits < self.stored_bits
    }

    /// How many of them do.
    pub fn per_word(&self) -> i64 {
        (self.stored_bits / self.scalar_bits.max(1)).into()
    }

    /// The refusal of an access that packing makes impossible.
    pub fn refuse_packed(&self, cx: &Lowering) -> Refusal {
        let (bits, class) = (self.scalar_bits, self.class);
        cx.refuse(self.source, &format!("is packed: the target has no {bits}-bit {class} storage"))
    }
}

impl Lowering<'_> {
    /// Describes `base`, which is a converted memref of type `source`.
    pub fn memory(&self, source: Type, base: Value) -> Lowered<Memory> {
        let (mut stored, class) = self.pointee(base)?;
        while self.ir.as_spirv_type(stored).is_some() {
            let member = types::member_type(self.ir, stored, 0);
            stored = member.ok_or_else(|| self.refuse(source, "is not an array in memory"))?;
        }
        let stored_bits = self.ir.bit_width(self.ir.element_type(stored)).unwrap_or_default();
        let scalar = self.ir.element_type(self.ir.element_type(source));
        let scalar_bits = match *self.ir.type_data(scalar) {
            TypeData::Int { width: 1, .. } => 8,
            TypeData::Int { width, .. } => width,
            TypeData::Float(kind) => kind.width(),
            _ => stored_bits,
        };
        Ok(Memory { source, base, class, stored, scalar_bits, stored_bits })
    }

    /// Applies the memref's offset and strides to converted indices.
    pub fn address(&mut self, memory: &Memory, indices: &[Value]) -> Lowered<ElementAddress> {
        let layout = strides_and_offset(self.ir, memory.source).and_then(|(strides, offset)| {
            Some((strides.into_iter().collect::<Option<Vec<i64>>>()?, offset?))
        });
        let problem = "has a stride or an offset that only `compile` can pass in";
        let (strides, offset) = layout.ok_or_else(|| self.refuse(memory.source, problem))?;
        let ty = self.index_type();
        let is_wrapped = self.ir.struct_body(self.pointee(memory.base)?.0).is_some();
        let member = is_wrapped.then(|| self.int(ty, 0));
        let start = match member {
            Some(zero) if indices.is_empty() && offset == 0 => zero,
            _ => self.int(ty, offset),
        };
        Ok(ElementAddress { member, index: self.linear_index(start, indices, strides) })
    }

    /// `index` plus each of `indices` times its stride.
    pub fn linear_index(
        &mut self,
        mut index: Value,
        indices: &[Value],
        strides: impl IntoIterator<Item = i64>,
    ) -> Value {
        let ty = self.index_type();
        for (&along, stride) in indices.iter().zip(strides) {
            let stride = self.int(ty, stride);
            let distance = self.fold_build(op::IMul, &[along, stride], ty);
            index = self.fold_build(op::IAdd, &[distance, index], ty);
        }
        index
    }

    /// A pointer to the array element that holds the memref's element at `address`.
    pub fn pointer(
        &mut self,
        memory: &Memory,
        ElementAddress { member, mut index }: ElementAddress,
    ) -> Value {
        if memory.is_packed() {
            let per_word = self.int(self.index_type(), memory.per_word());
            index = self.fold_build(op::SDiv, &[index, per_word], self.index_type());
        }
        let ty = self.ir.pointer_type(memory.stored, memory.class);
        match member {
            Some(member) => self.build(op::AccessChain, &[memory.base, member, index], ty),
            None if self.ir.type_of(memory.base) == ty => {
                self.build(op::PtrAccessChain, &[memory.base, index], ty)
            }
            None => self.build(op::AccessChain, &[memory.base, index], ty),
        }
    }

    /// A pointer to one element of `base`, which is a converted memref of type `source`.
    pub fn element_pointer(
        &mut self,
        source: Type,
        base: Value,
        indices: &[Value],
    ) -> Lowered<Value> {
        let memory = self.memory(source, base)?;
        if memory.is_packed() {
            return Err(memory.refuse_packed(self));
        }
        let address = self.address(&memory, indices)?;
        Ok(self.pointer(&memory, address))
    }
}
