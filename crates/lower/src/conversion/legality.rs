//! Says whether the target allows a SPIR-V op that a pattern added.

use hashbrown::HashSet;
use spirelet_dialect::target_env::Allowance;
use spirelet_dialect::{op, requirements, types};
use spirelet_ir::{Ir, Op, Type};

use super::Lowered;

/// A target, and the types that it is known to allow.
pub(super) struct Legality<'a> {
    env: &'a Allowance,
    allowed_types: HashSet<Type>,
}

impl<'a> Legality<'a> {
    pub fn new(env: &'a Allowance) -> Self {
        Self { env, allowed_types: HashSet::new() }
    }

    pub fn check(&mut self, ir: &Ir, op: Op) -> Lowered<()> {
        if let Some(lack) = self.env.first_unmet(&requirements::of_instruction(ir, op)) {
            return Err(format!("`{}` needs {lack}, which the target lacks", ir.name(op)).into());
        }
        // As in MLIR, a signature is checked only where its arguments are used.
        if ir.kind(op) == op::mlir::Func {
            return Ok(());
        }
        requirements::types_of(ir, op).try_for_each(|ty| self.check_type(ir, ty))
    }

    fn check_type(&mut self, ir: &Ir, ty: Type) -> Lowered<()> {
        if self.allowed_types.contains(&ty) {
            return Ok(());
        }
        if !types::is_spirv(ir, ty) {
            return Err(format!("`{}` is not a SPIR-V type", ir.type_text(ty)).into());
        }
        if let Some(lack) = self.env.first_unmet(&requirements::of_type(ir, ty, None)) {
            return Err(
                format!("`{}` needs {lack}, which the target lacks", ir.type_text(ty)).into()
            );
        }
        self.allowed_types.insert(ty);
        Ok(())
    }
}
