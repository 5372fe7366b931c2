//! Finds, for all types at once, those that still lack an offset or a stride somewhere.
//!
//! Pointers make the graph of types cyclic, so the answer spreads from each gap to its users.

use spirelet_grammar::{Decoration, StorageClass};
use spirelet_ir::{Ir, Member, SpirvType, Type, TypeData, TypeDecoration};

use super::LayoutRule;

pub(super) fn has(decorations: &[TypeDecoration], decoration: Decoration) -> bool {
    decorations.iter().any(|found| found.decoration == decoration)
}

/// Whether `ty` is a struct with `decoration`.
pub(crate) fn is_marked(ir: &Ir, ty: Type, decoration: Decoration) -> bool {
    ir.struct_body(ty).is_some_and(|body| has(&body.decorations, decoration))
}

/// What is left of `ty` without its outer arrays.
pub(crate) fn without_arrays(ir: &Ir, mut ty: Type) -> Type {
    while let Some(&(SpirvType::Array { element, .. } | SpirvType::RuntimeArray { element, .. })) =
        ir.as_spirv_type(ty)
    {
        ty = element;
    }
    ty
}

pub(super) fn holds_matrices(ir: &Ir, member: &Member) -> bool {
    matches!(ir.as_spirv_type(without_arrays(ir, member.ty)), Some(SpirvType::Matrix { .. }))
}

/// The rule that Vulkan sets for memory of `class` that holds `pointee`, if it sets one.
pub(super) fn rule_for(ir: &Ir, pointee: Type, class: StorageClass) -> Option<LayoutRule> {
    LayoutRule::for_memory(class, |it| is_marked(ir, without_arrays(ir, pointee), it))
}

/// Both tables are indexed by type. A type made later has no gap.
pub(super) struct Gaps {
    in_memory: Vec<bool>,
    as_value: Vec<bool>,
}

impl Gaps {
    pub fn new(ir: &Ir) -> Self {
        let count = ir.type_count();
        let mut gaps = Self { in_memory: vec![false; count], as_value: vec![false; count] };
        let all = || (0..count).map(Type::from_index);
        let mut pending: Vec<_> =
            all().filter(|&ty| has_own_gap(ir, ty)).map(|ty| (ty, true)).collect();
        if pending.is_empty() {
            return gaps;
        }
        let mut users = vec![Vec::new(); count];
        for user in all() {
            for_each_part(ir, user, |part| users[part.index()].push(user));
        }
        while let Some((ty, in_memory)) = pending.pop() {
            let table = if in_memory { &mut gaps.in_memory } else { &mut gaps.as_value };
            if std::mem::replace(&mut table[ty.index()], true) {
                continue;
            }
            if !in_memory {
                pending.push((ty, true));
            }
            for &user in &users[ty.index()] {
                match ir.as_pointer_type(user) {
                    Some((_, class)) if in_memory && rule_for(ir, ty, class).is_none() => {}
                    Some(_) => pending.push((user, false)),
                    None => pending.push((user, in_memory)),
                }
            }
        }
        gaps
    }

    /// Whether `ty` has a gap when it is stored with a layout, or else when it is a mere value,
    /// where only what it points to needs one.
    pub fn contains(&self, ty: Type, in_memory: bool) -> bool {
        let table = if in_memory { &self.in_memory } else { &self.as_value };
        table.get(ty.index()) == Some(&true)
    }

    /// Whether any value could have to change its type.
    pub fn affects_values(&self) -> bool {
        self.as_value.contains(&true)
    }
}

fn has_own_gap(ir: &Ir, ty: Type) -> bool {
    let lacks = |member: &Member| {
        let has = |decoration| has(&member.decorations, decoration);
        let has_order = has(Decoration::RowMajor) || has(Decoration::ColMajor);
        member.offset.is_none() && !has(Decoration::OffsetIdEXT)
            || holds_matrices(ir, member) && !(has(Decoration::MatrixStride) && has_order)
    };
    match ir.as_spirv_type(ty) {
        Some(
            SpirvType::Array { stride, decorations, .. }
            | SpirvType::RuntimeArray { stride, decorations, .. },
        ) => {
            stride.is_none()
                && !has(decorations, Decoration::ArrayStrideIdEXT)
                && !is_block_array(ir, ty)
        }
        _ => ir.struct_body(ty).is_some_and(|body| body.members.iter().any(lacks)),
    }
}

/// An array of blocks is an array of descriptors, and has no stride.
pub(super) fn is_block_array(ir: &Ir, ty: Type) -> bool {
    let element = without_arrays(ir, ty);
    element != ty
        && (is_marked(ir, element, Decoration::Block)
            || is_marked(ir, element, Decoration::BufferBlock))
}

fn for_each_part(ir: &Ir, ty: Type, mut visit: impl FnMut(Type)) {
    match ir.type_data(ty) {
        TypeData::Function { inputs, results } => {
            inputs.iter().chain(results).copied().for_each(visit)
        }
        &TypeData::Spirv(
            SpirvType::Array { element: part, .. }
            | SpirvType::RuntimeArray { element: part, .. }
            | SpirvType::Pointer { pointee: part, .. },
        ) => visit(part),
        _ => {
            ir.struct_body(ty).into_iter().flat_map(|body| &body.members).for_each(|m| visit(m.ty))
        }
    }
}
