//! Gives types the offsets and strides that they lack, and a module's values those types.

mod assign;
mod convert;
mod gaps;
mod retype;
mod table;

use spirelet_ir::{Ir, Op, Result, Type};
pub use spirelet_layout::{Extent, LayoutRule};

use assign::Assigner;
pub(crate) use gaps::{is_marked, without_arrays};
pub use retype::{complete, is_complete};

/// What [`complete`] fills in.
#[derive(Clone, Copy, Debug)]
pub struct LayoutPolicy {
    /// The rule for every storage class. Without one, each gets what all Vulkan devices accept.
    pub rule: Option<LayoutRule>,
    /// The rule that given offsets and strides must keep to.
    pub checked: LayoutRule,
    /// Whether the struct of a buffer variable becomes a `Block`.
    pub adds_blocks: bool,
}

impl LayoutPolicy {
    /// What export does to written text. Given offsets pass if any device accepts them.
    pub const EXPORT: Self = Self { rule: None, checked: LayoutRule::Scalar, adds_blocks: true };

    fn only(rule: LayoutRule) -> Self {
        Self { rule: Some(rule), checked: rule, adds_blocks: false }
    }
}

/// The pointer type of a new global variable, with a layout. An error is placed at `user`.
pub fn lay_out_variable(ir: &mut Ir, user: Op, ty: Type, policy: LayoutPolicy) -> Result<Type> {
    let laid_out = Assigner::new(ir, policy).as_variable(ir, ty);
    laid_out.map_err(|cause| retype::cannot_lay_out(ir, user, &cause))
}

/// `ty` with every missing offset and stride assigned by `rule`. Those given are checked.
pub fn lay_out(ir: &mut Ir, ty: Type, rule: LayoutRule) -> Result<Type> {
    Assigner::new(ir, LayoutPolicy::only(rule)).in_memory(ir, ty, rule)
}

/// The size and alignment of `ty` once [`lay_out`] has completed it.
pub fn extent(ir: &mut Ir, ty: Type, rule: LayoutRule) -> Result<Extent> {
    let ty = lay_out(ir, ty, rule)?;
    table::measure(&mut Default::default(), ir, ty, rule, Default::default())
}
