//! Lowers loads and stores.

use spirelet_dialect::{op, types};
use spirelet_grammar::{MemoryAccess, StorageClass};
use spirelet_ir::{Attr, OpState, SpirvType, Type, TypeData, Value};

use super::packed::{self, change_width, to_stored};
use crate::conversion::{Lowered, Lowering, ValueList, none, one};
use crate::types::storage_class;

pub(super) fn load(cx: &mut Lowering) -> Lowered {
    let ([base], source) = (cx.operands()?, cx.source_type(0));
    let indices = ValueList::from_slice(&cx.inputs[1..]);
    if storage_class(cx.ir, source).is_ok_and(|class| class == StorageClass::Image) {
        return fetch(cx, base, &indices);
    }
    let (memory, ty) = (cx.memory(source, base)?, cx.result_type()?);
    let address = cx.address(&memory, &indices)?;
    if memory.is_packed() {
        return one(packed::load(cx, &memory, address, ty)?);
    }
    let pointer = cx.pointer(&memory, address);
    let state = cx.access(OpState::new(op::Load).operands([pointer]))?;
    let value = cx.value(state, memory.stored);
    if ty != Type::I1 {
        return one(change_width(cx, value, ty));
    }
    let zero = cx.int(memory.stored, 0);
    one(cx.fold_build(op::INotEqual, &[value, zero], ty))
}

pub(super) fn store(cx: &mut Lowering) -> Lowered {
    let [value, base] = cx.operands()?;
    let memory = cx.memory(cx.source_type(1), base)?;
    let address = cx.address(&memory, &ValueList::from_slice(&cx.inputs[2..]))?;
    if memory.is_packed() {
        packed::store(cx, &memory, address, value)?;
        return none();
    }
    let pointer = cx.pointer(&memory, address);
    let value = to_stored(cx, value, memory.stored);
    let state = cx.access(OpState::new(op::Store).operands([pointer, value]))?;
    cx.add(state);
    none()
}

impl Lowering<'_> {
    /// Gives a load or store the `alignment` and `nontemporal` of the op being lowered. An access
    /// through a physical pointer must state an alignment, and gets that of its scalars.
    pub fn access(&mut self, mut state: OpState) -> Lowered<OpState> {
        let (pointee, class) = self.pointee(state.operands[0])?;
        let natural = self.ir.bit_width(self.ir.element_type(pointee)).map(|bits| bits / 8);
        let natural = natural.filter(|_| class == StorageClass::PhysicalStorageBuffer);
        let mut flags = 0;
        if let Some(alignment) = self.number("alignment").or(natural.map(i64::from)) {
            let alignment = u32::try_from(alignment).map_err(|_| "its alignment needs 64 bits")?;
            state.set_attr("alignment", self.ir.int_attr(Type::I32, alignment));
            flags |= MemoryAccess::Aligned.0;
        }
        if self.ir.attr(self.op, "nontemporal") == Some(Attr::TRUE) {
            flags |= MemoryAccess::Nontemporal.0;
        }
        let access = (flags != 0).then(|| self.enumerant(MemoryAccess::KIND, flags));
        Ok(state.attr("memory_access", access))
    }
}

/// Reads the one channel of a texel. The memref's last index is the image's x.
fn fetch(cx: &mut Lowering, base: Value, indices: &[Value]) -> Lowered {
    let source = cx.source_type(0);
    if !matches!(cx.ir.type_data(source), TypeData::MemRef { layout: None, .. }) {
        return Err(cx.refuse(source, "is an image, which has no layout"));
    }
    let sampled = cx.load(base)?;
    let image = types::as_image(cx.ir, cx.ir.type_of(sampled)).ok_or("it reads no image")?;
    let texel_type = cx.ir.vector_type(4, image.sampled_type);
    let image_type = cx.ir.spirv_type(SpirvType::Image(image));
    let image = cx.build(op::Image, &[sampled], image_type);
    let coordinate = match *indices {
        [x] => x,
        _ => {
            let ty = cx.ir.vector_type(indices.len() as u32, cx.index_type());
            cx.value(
                OpState::new(op::CompositeConstruct).operands(indices.iter().rev().copied()),
                ty,
            )
        }
    };
    let texel = cx.build(op::ImageFetch, &[image, coordinate], texel_type);
    let (channel, ty) = (cx.extract(texel, 0), cx.result_type()?);
    one(change_width(cx, channel, ty))
}
