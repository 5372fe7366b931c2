//! Accesses to memory, one lane at a time. This is where each fault is found and described.

use spirelet_dispatch::Error;

use super::Stepped;
use super::places::{Aim, Area, read_shared, row_at, write_shared};
use super::races::{Touch, verb};
use super::worker::Worker;
use crate::routine::{Addressing, Fragment, RowStep, Space};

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

    /// Fails if an access of `bytes` bytes at `at` races with an earlier one.
    fn watch(
        &mut self,
        step: &RowStep,
        aim: &Aim<'a>,
        (at, bytes): (usize, u32),
        touch: Touch,
    ) -> Stepped {
        let race =
            self.races.as_mut().and_then(|it| it.record(step.offset, aim, (at, bytes), touch));
        let Some((past, wrote)) = race else { return Ok(()) };
        // Invocations that all write one value agree on the result, in whatever order they come.
        let is_harmless = wrote && touch == Touch::Write(self.read(aim, at, bytes.min(4)));
        if is_harmless && self.remarks.warning.is_some() {
            return Ok(());
        }
        let (own, other) = (
            self.invocation(aim.lane),
            self.launch.invocation(past.workgroup.into(), past.lane.into()),
        );
        let (name, other_verb) = (self.name_of(aim.space, aim.region), verb(wrote, past.is_atomic));
        let message = format!(
            "data race at byte {at} of {name}: {own} {} it, and {other} {other_verb} {}",
            touch.verb(),
            if is_harmless { "the same value" } else { "it with no barrier between them" },
        );
        let note = Error::new(format!("{other} {other_verb} it here")).at(past.offset as usize);
        let error = Error::new(message).at(step.offset as usize).with_note(note);
        if !is_harmless {
            return Err(error.into());
        }
        self.remarks.warning = Some((self.workgroups.start, error));
        Ok(())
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
