//! Keeps accesses through `PhysicalStorageBuffer` pointers inside the launch's buffers.
//!
//! On a software driver such a pointer is an address in this process. Before each access, it is
//! compared with the mailbox's table of buffers. One that is in none is replaced by the address of
//! scratch memory, and the mailbox notes the instruction. Only the start of an access is checked,
//! so every buffer is followed by [`REACH_BYTES`] of spare memory.

use std::cell::Cell;

use spirelet_dispatch::Result;
use spirelet_flat::{Arg, GlobalId, Globals};
use spirelet_grammar::{Class, Decoration, Opcode, StorageClass};

use super::{Before, SCRATCH, STRAY_OFFSET, TABLE};

/// How far past its start one access may reach.
pub(crate) const REACH_BYTES: u64 = 1 << 16;

pub(super) fn confine(code: &mut Before<'_>, buffers: usize) -> Result<()> {
    let (globals, anchor) = (code.globals, code.anchor);
    let pointers = match code.body.opcode(anchor) {
        Opcode::Load | Opcode::Store => 1,
        Opcode::CopyMemory => 2,
        _ => {
            let instruction = code.body.operator(anchor).instruction();
            let is_atomic = instruction.is_some_and(|it| it.class() == Class::Atomic);
            // `Modf` and `Frexp` write through their second operand.
            if code.body.operator(anchor).glsl().is_some() { 2 } else { is_atomic.into() }
        }
    };
    for position in 0..pointers {
        let pointer = code.body.arg(anchor, position);
        let ty = code.type_of(pointer);
        if globals.storage_class(ty) == Some(StorageClass::PhysicalStorageBuffer) {
            if globals.pointee(ty).is_none_or(|it| reach(globals, it) > REACH_BYTES) {
                return Err(code.refusal());
            }
            let pointer = checked(code, pointer, buffers);
            code.body.set_arg(anchor, position, pointer);
        }
    }
    Ok(())
}

fn checked(code: &mut Before<'_>, pointer: Arg, buffers: usize) -> Arg {
    let (globals, boolean) = (code.globals, code.globals.bool_type());
    let long = globals.intern(Opcode::TypeInt, GlobalId::NONE, &[64, 0].map(Arg::Literal));
    let address = code.add(Opcode::ConvertPtrToU, long, &[pointer]);
    let mut is_inside = globals.zero(boolean).into();
    for row in (TABLE..).step_by(4).take(buffers) {
        let (start, size) = (load_long(code, long, row), load_long(code, long, row + 2));
        let offset = code.add(Opcode::ISub, long, &[address, start]);
        let is_in_this = code.add(Opcode::ULessThan, boolean, &[offset, size]);
        is_inside = code.add(Opcode::LogicalOr, boolean, &[is_inside, is_in_this]);
    }
    let choice = [is_inside, code.number(0), code.number(code.offset())];
    let stray = code.add(Opcode::Select, globals.u32_type(), &choice);
    code.update(Opcode::AtomicUMax, STRAY_OFFSET, stray);
    let scratch = load_long(code, long, SCRATCH);
    let address = code.add(Opcode::Select, long, &[is_inside, address, scratch]);
    code.add(Opcode::ConvertUToPtr, code.type_of(pointer), &[address])
}

fn load_long(code: &mut Before<'_>, long: GlobalId, index: usize) -> Arg {
    let word = code.globals.u32_type();
    let halves = [index, index + 1].map(|index| {
        let pointer = code.word(code.number(index as u32));
        code.add(Opcode::Load, word, &[pointer])
    });
    let pair = code.add(Opcode::CompositeConstruct, code.globals.vector_type(word, 2), &halves);
    code.add(Opcode::Bitcast, long, &[pair])
}

/// At least the bytes that a value of a type spans: the sum of what each level of it can add.
fn reach(globals: &Globals, ty: GlobalId) -> u64 {
    /// A matrix of the widest numbers. Its stride is stated elsewhere, by the struct around it.
    const LEAF_BYTES: u64 = 4096;
    let sum = Cell::new(LEAF_BYTES);
    globals.contains_type(ty, |part| {
        let repeats = globals.part_count(part).unwrap_or(0);
        let spans = globals.decorations(globals[part].tags.decorations).map(|(_, kind, values)| {
            let value = u64::from(values.first().map_or(0, |it| it.literal()));
            match kind {
                Decoration::Offset => value,
                Decoration::ArrayStride => value * u64::from(repeats),
                _ => 0,
            }
        });
        sum.set(sum.get().saturating_add(spans.max().unwrap_or(0)));
        false
    });
    sum.get()
}
