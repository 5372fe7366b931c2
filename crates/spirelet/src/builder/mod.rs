//! Building SPIR-V with one method for each instruction.

mod blocks;
mod constants;
mod constructs;
mod control;
mod declarations;
mod dynamic;
mod emit;
#[rustfmt::skip]
#[expect(clippy::too_many_arguments, reason = "the grammar decides")]
#[allow(clippy::manual_range_patterns, reason = "the grammar decides")]
#[path = "../generated/methods.rs"]
mod generated;
mod infer;
mod operand;
mod steps;

use std::ops::{Deref, DerefMut};

use spirelet_dialect::op;
use spirelet_ir::{Cursor, Origin};

pub use self::dynamic::DynamicOperand;
pub use self::steps::Paused;
use crate::{Error, Module, Op};

/// Adds declarations to a [`Module`], and ops to its functions.
///
/// Each instruction is a method named after it in snake case: `OpIAdd` is [`i_add`], and
/// `GLSL.std.450` and `OpenCL.std` have the prefixes `gl_` and `cl_`.
///
/// - A method takes a `result_type` only where the operands do not fix it.
/// - Where an instruction has optional operands, a second method ending in `_with` takes them.
/// - A mask whose bits have parameters comes with those, lowest bit first:
///   `(ImageOperands::Lod, &[lod])`.
/// - Control flow takes closures: [`if_then`], [`if_else`], [`while_loop`], [`for_range`] and
///   [`switch`], with [`break_`] and [`continue_`]. [`add_block`] starts a graph of one's own.
///
/// A method fails if its op breaks a type rule of the dialect. The remaining rules of SPIR-V are
/// checked on export, which also works out capabilities, offsets and interfaces. The builder
/// derefs to its module, so types can be made on the way.
///
/// ```
/// use spirelet::{Module, Type};
///
/// let mut module = Module::new();
/// module.builder().function("hypot", &[Type::F32; 2], Type::F32, |b, sides| {
///     let x = b.f_mul(sides[0], sides[0])?;
///     let sum = b.gl_fma(sides[1], sides[1], x)?;
///     let length = b.gl_sqrt(sum)?;
///     b.return_value(length)
/// })?;
/// assert!(module.to_text().contains("spirv.GL.Sqrt"));
/// # Ok::<(), spirelet::Error>(())
/// ```
///
/// [`i_add`]: Self::i_add
/// [`if_then`]: Self::if_then
/// [`if_else`]: Self::if_else
/// [`while_loop`]: Self::while_loop
/// [`for_range`]: Self::for_range
/// [`switch`]: Self::switch
/// [`break_`]: Self::break_
/// [`continue_`]: Self::continue_
/// [`add_block`]: Self::add_block
pub struct Builder<'m> {
    module: &'m mut Module,
    /// Where the next op goes, when inside a function.
    cursor: Option<Cursor>,
    origin: Origin,
    /// The functions and constructs that are being built, outermost first.
    open: Vec<constructs::OpenOp>,
}

impl Module {
    /// A builder that adds declarations at the end of the module.
    pub fn builder(&mut self) -> Builder<'_> {
        self.resume(Paused::default())
    }

    /// A builder that adds ops just before `op`, with its source location.
    pub fn builder_before(&mut self, op: Op) -> Builder<'_> {
        self.builder_at(op, Cursor::Before)
    }

    /// A builder that adds ops just after `op`, with its source location.
    pub fn builder_after(&mut self, op: Op) -> Builder<'_> {
        self.builder_at(op, Cursor::After)
    }

    fn builder_at(&mut self, op: Op, side: fn(spirelet_ir::Op) -> Cursor) -> Builder<'_> {
        // No op can be built next to one of another module, just as next to the root.
        let op = self.own(op).unwrap_or(self.root);
        let is_global =
            self.ir.parent_op(op).is_some_and(|it| self.ir.kind(it) == op::mlir::Module);
        Builder {
            cursor: (!is_global).then_some(side(op)),
            origin: self.ir.origin(op),
            ..self.builder()
        }
    }
}

impl Builder<'_> {
    /// Gives the ops that follow a place in their source, which is exported as `OpLine`. An error
    /// about them names that place, whether it comes now, from a pass or from export.
    pub fn set_location(&mut self, file: &str, line: u32, column: u32) {
        let file = self.ir.ident(file);
        let location = Some(self.module.ir.file_location(file, line, column));
        self.origin = Origin { location, ..Origin::default() };
    }

    /// Gives an error that has no place that of the next op.
    fn located(&self, mut error: Error) -> Error {
        if error.location().is_none() {
            let place = self.origin.best_place();
            let here = self.locate(spirelet_ir::Error::new("").at(place));
            error.take_place_of(here);
        }
        error
    }
}

impl Deref for Builder<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}
