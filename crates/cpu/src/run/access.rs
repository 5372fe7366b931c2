//! Accesses to memory, one lane at a time. This is where each fault is found and described.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use spirelet_dispatch::Error;

use super::Stepped;
use super::areas::{Area, Owner};
use super::races::Touch;
use super::worker::Worker;
use crate::routine::{Addressing, Fragment, Register, RowStep, Space};

/// Where one lane's access goes. It may still be beyond the area.
#[derive(Clone, Copy)]
pub(super) struct Aim<'a> {
    pub lane: usize,
    pub space: Space,
    pub region: u32,
    pub area: Area<'a>,
    /// In bytes.
    pub offset: i64,
}

/// The bits of its word that an access of `bytes` bytes at `at` covers.
#[inline(always)]
pub(super) fn covered(at: usize, bytes: u32) -> u32 {
    u32::MAX >> (32 - 8 * bytes) << (at % 4 * 8)
}

#[inline(always)]
pub(super) fn read_shared(words: &[AtomicU32], at: usize, bytes: u32) -> u32 {
    (words[at / 4].load(Relaxed) & covered(at, bytes)) >> (at % 4 * 8)
}

#[inline(always)]
pub(super) fn write_shared(words: &[AtomicU32], owner: Owner, at: usize, bytes: u32, value: u32) {
    write_bits(&words[at / 4], owner, covered(at, bytes), value << (at % 4 * 8));
}

/// Changes the bits of a word that `mask` has.
#[inline(always)]
pub(super) fn write_bits(word: &AtomicU32, owner: Owner, mask: u32, bits: u32) {
    let change = || (word.load(Relaxed) ^ bits) & mask;
    match owner {
        _ if mask == u32::MAX => word.store(bits, Relaxed),
        // Another thread may be writing the rest of the word.
        Owner::Buffer(_) => _ = word.fetch_xor(change(), Relaxed),
        _ => word.store(word.load(Relaxed) ^ change(), Relaxed),
    }
}

/// The row of a private variable that holds the byte at `at`.
pub(super) fn row_at(first: Register, at: usize) -> Register {
    Register(first.0 + (at / 4) as u32)
}

impl<'a> Worker<'a> {
    #[inline(never)]
    pub fn load_by_lane(&mut self, step: &RowStep, addressing: &Addressing) -> Stepped {
        for lane in self.active.detached() {
            let aim = self.aim(step, addressing, lane)?;
            for (&output, &piece) in step.outputs.iter().zip(&addressing.pieces) {
                let at = self.admit(step, &aim, piece, Touch::Read)?;
                self.rows.set(output, lane, at.map_or(0, |at| self.read(&aim, at, piece.bytes)));
                self.trace_load(step, &aim, at.map(|at| (at, piece.bytes)), output);
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub fn store_by_lane(&mut self, step: &RowStep, addressing: &Addressing) -> Stepped {
        for lane in self.active.detached() {
            let aim = self.aim(step, addressing, lane)?;
            for (&value, &piece) in addressing.values(step).iter().zip(&addressing.pieces) {
                let word = self.rows.get(value, lane);
                if let Some(at) = self.admit(step, &aim, piece, Touch::Write(word))? {
                    self.trace_store(step, &aim, (at, piece.bytes), value)?;
                    self.write(&aim, at, piece.bytes, word);
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub fn read(&self, aim: &Aim<'a>, at: usize, bytes: u32) -> u32 {
        match aim.area {
            Area::Rows { first, .. } => self.rows.get(row_at(first, at), aim.lane),
            Area::Words(words, _) => read_shared(words, at, bytes),
        }
    }

    pub fn write(&mut self, aim: &Aim<'a>, at: usize, bytes: u32, word: u32) {
        match aim.area {
            Area::Rows { first, .. } => self.rows.set(row_at(first, at), aim.lane, word),
            Area::Words(words, owner) => write_shared(words, owner, at, bytes, word),
        }
    }

    /// Follows one lane's pointer, and checks each of its indices.
    pub fn aim(&self, step: &RowStep, addressing: &Addressing, lane: usize) -> Stepped<Aim<'a>> {
        let (space, region, mut offset) =
            (addressing.space, self.rows.get(step.inputs[0], lane), addressing.offset);
        let absent = || self.fault(step.offset, lane, self.why_absent(space, region));
        let area = self.area(space, region, lane).ok_or_else(absent)?;
        for (&index, subscript) in step.inputs[1..].iter().zip(&addressing.subscripts) {
            let index = self.rows.get(index, lane);
            if let Some(length) = subscript.length.filter(|&length| index >= length) {
                let (index, name) = (index as i32, self.name_of(space, region));
                let what =
                    format!("index {index} is out of bounds of the {length} elements in {name}");
                return Err(self.fault(step.offset, lane, what));
            }
            offset = offset.saturating_add(i64::from(index as i32) * i64::from(subscript.stride));
        }
        Ok(Aim { lane, space, region, area, offset })
    }

    /// Where in its area a piece lies, or `None` if it is beyond a buffer and so has no effect.
    #[inline(always)]
    pub fn admit(
        &mut self,
        step: &RowStep,
        aim: &Aim<'a>,
        piece: Fragment,
        touch: Touch,
    ) -> Stepped<Option<usize>> {
        let (at, size) = (aim.offset.saturating_add(piece.offset.into()), aim.area.bytes());
        if at < 0 || at > size as i64 - i64::from(piece.bytes) {
            return self.leave_area(step, aim, (at, piece.bytes), touch).map(|()| None);
        }
        if at & i64::from(piece.bytes - 1) != 0 {
            return Err(self.misalignment(step, aim, (at, piece.bytes)));
        }
        if self.races.is_some() {
            self.watch(step, aim, (at as usize, piece.bytes), touch)?;
        }
        Ok(Some(at as usize))
    }

    #[cold]
    fn leave_area(
        &mut self,
        step: &RowStep,
        aim: &Aim<'a>,
        (at, bytes): (i64, u32),
        touch: Touch,
    ) -> Stepped {
        let describe = |it: &Self| {
            let (verb, name) = (touch.verb(), it.name_of(aim.space, aim.region));
            let (last, size) = (at.saturating_add(i64::from(bytes) - 1), aim.area.bytes());
            format!(
                "the kernel {verb} out of bounds of {name}: bytes {at} to {last}, where it has {size}"
            )
        };
        if matches!(aim.space, Space::Private | Space::Workgroup) {
            return Err(self.fault(step.offset, aim.lane, describe(self)));
        }
        self.overstep(step, aim.lane, describe)
    }

    #[cold]
    fn misalignment(&self, step: &RowStep, aim: &Aim<'a>, (at, bytes): (i64, u32)) -> Box<Error> {
        let name = self.name_of(aim.space, aim.region);
        let what = format!("an access of {bytes} bytes at byte {at} of {name} is not aligned");
        self.fault(step.offset, aim.lane, what)
    }

    /// Notes an access beyond a buffer or an image. It is an error only if the routine is checked.
    pub fn overstep(
        &mut self,
        step: &RowStep,
        lane: usize,
        describe: impl Fn(&Self) -> String,
    ) -> Stepped {
        if self.launch.routine.is_checked {
            return Err(self.fault(step.offset, lane, describe(self)));
        }
        if self.remarks.warning.is_none() {
            let warning = self.fault(step.offset, lane, describe(self));
            let help =
                "such a read gives zero, and such a write is dropped; later ones are not reported";
            self.remarks.warning = Some((self.workgroups.start, warning.with_help(help)));
        }
        Ok(())
    }

    pub fn buffer_size(&mut self, step: &RowStep) -> Stepped {
        let size = |it: &Self, lane| {
            let region = it.rows.get(step.inputs[0], lane);
            let absent = || it.fault(step.offset, lane, it.why_absent(Space::Descriptor, region));
            it.area(Space::Descriptor, region, lane)
                .map(|area| area.bytes() as u32)
                .ok_or_else(absent)
        };
        if self.rows.uniform(step.inputs[0]).is_some() {
            self.rows.set_uniform(step.outputs[0], size(self, self.active.first())?);
            return Ok(());
        }
        for lane in self.active.detached() {
            self.rows.set(step.outputs[0], lane, size(self, lane)?);
        }
        Ok(())
    }
}
