//! Building SPIR-V with one method for each instruction.

mod control;
mod declarations;
mod emit;
#[rustfmt::skip]
#[expect(clippy::too_many_arguments, reason = "the grammar decides")]
#[path = "../generated/methods.rs"]
mod generated;
mod infer;

use std::ops::{Deref, DerefMut};

use spirelet_dialect::op;
use spirelet_ir::{Cursor, Origin};

use crate::{Module, Op};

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
///   [`switch`].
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
pub struct Builder<'m> {
    module: &'m mut Module,
    /// Where the next op goes, when inside a function.
    cursor: Option<Cursor>,
    origin: Origin,
}

impl Module {
    /// A builder that adds declarations at the end of the module.
    pub fn builder(&mut self) -> Builder<'_> {
        Builder { module: self, cursor: None, origin: Origin::default() }
    }

    /// A builder that adds ops just before `op`, with its source location.
    pub fn builder_before(&mut self, op: Op) -> Builder<'_> {
        self.builder_at(op, Cursor::Before(op.0))
    }

    /// A builder that adds ops just after `op`, with its source location.
    pub fn builder_after(&mut self, op: Op) -> Builder<'_> {
        self.builder_at(op, Cursor::After(op.0))
    }

    fn builder_at(&mut self, op: Op, cursor: Cursor) -> Builder<'_> {
        let in_function =
            self.ir.parent_op(op.0).is_some_and(|it| self.ir.kind(it) != op::mlir::Module);
        Builder {
            cursor: in_function.then_some(cursor),
            origin: self.ir.origin(op.0),
            ..self.builder()
        }
    }
}

impl Builder<'_> {
    /// Gives the ops that follow a place in their source, which is exported as `OpLine`.
    pub fn set_location(&mut self, file: &str, line: u32, column: u32) {
        let file = self.ir.ident(file);
        self.origin.location = Some(self.module.ir.file_location(file, line, column));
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
