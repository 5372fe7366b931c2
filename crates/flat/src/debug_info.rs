//! The instructions of the debug-info sets that stand among code. The sets number them alike.

use spirelet_grammar::Instruction;

use crate::Operator;

/// What an instruction of a debug-info set is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugRole {
    /// Starts a lexical scope: its arguments are the scope, and where that was inlined.
    Scope = 23,
    /// Ends a lexical scope.
    NoScope = 24,
    /// Says where a function was inlined: a line, a scope, and where that was inlined.
    InlinedAt = 25,
    /// Says that a variable of the source lives in a variable of the code.
    Declare = 28,
    /// Says that a variable of the source now has a value.
    Value = 29,
    /// Ties the function that holds it to that function's description.
    FunctionDefinition = 101,
    /// Starts a run of code from some lines of the source.
    Line = 103,
    /// Ends such a run.
    NoLine = 104,
    /// Describes a type, a function or anything else.
    Description = 0,
}

impl Operator {
    /// What it is for, if it belongs to a debug-info set.
    #[inline]
    pub fn debug_role(self) -> Option<DebugRole> {
        use DebugRole::*;
        let (_, number) = self.extended().filter(|&(set, _)| set.is_debug_info())?;
        let roles = [Scope, NoScope, InlinedAt, Declare, Value, FunctionDefinition, Line, NoLine];
        Some(roles.into_iter().find(|&role| role as u32 == number).unwrap_or(Description))
    }

    /// The instruction with another role in the same debug-info set.
    pub fn with_role(self, role: DebugRole) -> Option<Self> {
        Instruction::extended(self.extended()?.0, role as u32).map(Self::from)
    }
}
