//! Built-ins whose needs depend on the stage, or arise only when they are accessed.

use spirelet_grammar::{
    BuiltIn, Capability as C, Decoration, ExecutionModel as Stage, Opcode, OperandKind,
};
use spirelet_words::{Inst, Type};

use super::{NeedsScan, Strength};
use crate::types::AnyOf;

/// `gl_PerVertex` declares these whether or not the shader touches them.
fn is_lazy(built_in: BuiltIn) -> bool {
    matches!(built_in, BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance)
}

impl<'a> NeedsScan<'_, 'a> {
    pub(super) fn built_in_decoration(&mut self, inst: Inst<'a>, word: u32) {
        let built_in = BuiltIn(word);
        if !is_lazy(built_in) {
            self.enumerants(Strength::Checked, OperandKind::BuiltIn, word);
            self.built_in_by_stage(built_in);
        } else if inst.opcode() == Opcode::MemberDecorate {
            self.has_lazy_members = true;
            self.enumerants(Strength::Possible, OperandKind::BuiltIn, word);
        } else {
            self.lazy_built_in_used(built_in);
        }
    }

    /// Follows an access chain into a block of built-ins.
    pub(super) fn built_in_access(&mut self, chain: Inst<'a>) {
        let module = self.module;
        let mut ty = module.pointee(module.type_of(chain.word(3))).unwrap_or(0);
        for &index in chain.words_from(4) {
            if let Type::Array { element, .. } | Type::RuntimeArray { element } = module.ty(ty) {
                ty = element;
                continue;
            }
            let member = module.int_constant(index).map(|member| member as u32);
            let found = member.and_then(|m| module.member_decoration(ty, m, Decoration::BuiltIn));
            if let Some(built_in) = found.map(BuiltIn).filter(|&built_in| is_lazy(built_in)) {
                self.lazy_built_in_used(built_in);
            }
            return;
        }
    }

    fn lazy_built_in_used(&mut self, built_in: BuiltIn) {
        self.enumerants(Strength::Specified, OperandKind::BuiltIn, built_in.0);
        self.built_in_by_stage(built_in);
    }

    fn built_in_by_stage(&mut self, built_in: BuiltIn) {
        // With several stages, the built-in may belong to another one.
        let strength =
            if self.stages.len() == 1 { Strength::Specified } else { Strength::Possible };
        for index in 0..self.stages.len() {
            let stage = self.stages[index];
            if let Some(any) = for_stage(built_in, stage) {
                self.capability(
                    strength,
                    any,
                    format_args!("BuiltIn {built_in} in a {stage} shader"),
                );
            }
        }
    }
}

fn for_stage(built_in: BuiltIn, stage: Stage) -> Option<AnyOf> {
    Some(match (built_in, stage) {
        (BuiltIn::PointSize, Stage::Geometry) => &[C::GeometryPointSize],
        (BuiltIn::PointSize, Stage::TessellationControl | Stage::TessellationEvaluation) => {
            &[C::TessellationPointSize]
        }
        (BuiltIn::Layer, Stage::Vertex | Stage::TessellationEvaluation) => {
            &[C::ShaderLayer, C::ShaderViewportIndexLayerEXT]
        }
        (BuiltIn::ViewportIndex, Stage::Vertex | Stage::TessellationEvaluation) => {
            &[C::ShaderViewportIndex, C::ShaderViewportIndexLayerEXT]
        }
        _ => return None,
    })
}
