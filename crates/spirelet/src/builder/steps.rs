//! Building a step at a time, for bindings to languages that cannot pass closures or hold a borrow.
//! It is no part of the public API, and carries no values through constructs.

use spirelet_ir::{Cursor, Origin};

use super::Builder;
use super::constructs::{LoopExit, OpenKind, OpenOp};
use crate::{Error, Module, Result, Type, Value};

/// All of a builder but its module. It may be resumed only on the module that it came from, and no
/// pass may run on that while anything is open.
#[doc(hidden)]
#[derive(Default)]
pub struct Paused {
    cursor: Option<Cursor>,
    origin: Origin,
    open: Vec<OpenOp>,
}

impl Paused {
    /// Whether a function or a construct has been begun and not ended.
    pub fn has_open(&self) -> bool {
        !self.open.is_empty()
    }
}

#[doc(hidden)]
impl Module {
    /// The builder that was paused.
    pub fn resume(&mut self, Paused { cursor, origin, open }: Paused) -> Builder<'_> {
        Builder { module: self, cursor, origin, open }
    }
}

/// Each `begin_` of a function or a construct is matched by an `end` or an `abandon`.
#[doc(hidden)]
impl Builder<'_> {
    /// Gives the module back.
    pub fn pause(self) -> Paused {
        Paused { cursor: self.cursor, origin: self.origin, open: self.open }
    }

    /// Gives the function and its parameters.
    pub fn begin_function(
        &mut self,
        name: &str,
        parameters: &[Type],
        result: Type,
    ) -> Result<(Value, Vec<Value>)> {
        self.open_function(name, parameters, result, None)
    }

    /// Gives the function.
    pub fn begin_compute_kernel(&mut self, name: &str, size: [u32; 3]) -> Result<Value> {
        Ok(self.open_function(name, &[], Type::VOID, Some(size))?.0)
    }

    /// Its arms are case 1 for `true`, which it must have, and the default for `false`.
    pub fn begin_if(&mut self, condition: impl Into<Value>) -> Result<()> {
        self.open_selection(condition.into(), false)
    }

    /// Nothing can be built outside its cases.
    pub fn begin_switch(&mut self, selector: impl Into<Value>) -> Result<()> {
        self.open_selection(selector.into(), true)
    }

    /// Goes on in a case, or given `None` in the default. No case falls through.
    pub fn begin_case(&mut self, case: Option<i64>) -> Result<()> {
        self.end_case()?;
        self.open_arm(case)
    }

    /// Ends the current case, if there is one.
    pub fn end_case(&mut self) -> Result<()> {
        self.close_arm(&[]).map(|_| self.cursor = None)
    }

    /// Goes on in the body of a loop that runs until a `break`.
    pub fn begin_loop(&mut self) -> Result<()> {
        self.open_loop(None, &[]).map(drop)
    }

    /// Leaves the innermost loop if `condition` does not hold.
    pub fn break_unless(&mut self, condition: impl Into<Value>) -> Result<()> {
        self.leave_body(LoopExit::Break, &[], Some(condition.into()))
    }

    /// Goes on in the code that runs between the rounds of a loop, also after a `continue`.
    pub fn begin_continue(&mut self) -> Result<()> {
        self.open_latch(&[]).map(drop)
    }

    /// Ends the innermost function or construct. If that fails, it is abandoned.
    pub fn end(&mut self) -> Result<()> {
        let depth = self.open.len();
        let outcome = match self.open.last().map(|open| &open.kind) {
            None => Err(Error::new("nothing is open")),
            Some(OpenKind::Function(_)) => self.close_function(),
            Some(OpenKind::Selection(_)) => {
                self.close_arm(&[]).and_then(|_| self.close_selection()).map(drop)
            }
            Some(OpenKind::Loop(open)) => {
                let latch = if open.is_continuing { Ok(()) } else { self.begin_continue() };
                latch.and_then(|()| self.close_loop(&[])).map(drop)
            }
        };
        if self.open.len() == depth {
            self.abandon();
        }
        outcome.map_err(|error| self.located(error))
    }
}
