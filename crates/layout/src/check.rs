//! Checks the offsets and strides of types against a rule.
//!
//! The relaxed rule for vectors depends on where a struct starts, but only within 16 bytes. So the
//! walk carries that position along, and visits each struct at most 16 times under each rule.

use std::hash::Hash;

use hashbrown::HashSet;
use spirelet_grammar::limits::TYPE_DEPTH;

use crate::measure::{MatrixOrder, Measurer, MemberPlace, TypeForm, TypeTable};
use crate::rule::{LayoutRule, StructLayout, straddles};

/// A member or an array that breaks a rule.
pub struct Violation<T> {
    /// The struct, or an array that was checked by itself.
    pub ty: T,
    /// The struct's member.
    pub member: Option<u32>,
    /// What it has, such as `offset 4, where the std430 rules need a multiple of 8`.
    pub fault: String,
}

/// Checks the types of one table. A missing offset or stride is no fault here.
pub struct LayoutChecker<T> {
    /// Whether a vector may align to its component, if it does not then straddle 16 bytes.
    pub relaxed_vectors: bool,
    /// Whether a member may lie in the padding after a row-major matrix, where HLSL packs it.
    pub packs_rows: bool,
    /// What measures the types.
    pub measurer: Measurer<T>,
    /// The first fault of each struct. One fault often displaces the members after it.
    pub found: Vec<Violation<T>>,
    visited: HashSet<(T, LayoutRule, u64)>,
    reported: HashSet<T>,
}

impl<T> Default for LayoutChecker<T> {
    fn default() -> Self {
        let (relaxed_vectors, packs_rows, measurer, found, visited, reported) = Default::default();
        Self { relaxed_vectors, packs_rows, measurer, found, visited, reported }
    }
}

impl<T: Copy + Eq + Hash> LayoutChecker<T> {
    /// Adds the faults in `ty` and in all that it holds to [`Self::found`].
    pub fn check(&mut self, types: &impl TypeTable<Handle = T>, rule: LayoutRule, ty: T) {
        let whole = MemberPlace { index: 0, ty, offset: Some(0), order: MatrixOrder::default() };
        if let Some(fault) = self.contents(types, rule, &whole, 0, 0) {
            self.found.push(Violation { ty, member: None, fault });
        }
    }

    /// Checks a struct that starts `start` bytes past a multiple of 16.
    fn structure(
        &mut self,
        types: &impl TypeTable<Handle = T>,
        rule: LayoutRule,
        ty: T,
        start: u64,
        depth: usize,
    ) {
        if depth > TYPE_DEPTH || !self.visited.insert((ty, rule, start)) {
            return;
        }
        let mut layout = StructLayout::new(rule);
        for member in types.members_by_offset(ty) {
            let Some(offset) = member.offset else { return };
            let (form, extent) =
                (types.form(member.ty), self.measurer.extent(types, rule, member.ty, member.order));
            let fault = match form {
                TypeForm::Vector { bytes, .. }
                    if self.relaxed_vectors && rule != LayoutRule::Scalar =>
                {
                    layout.offset_fault(offset, bytes.max(1)).or_else(|| {
                        straddles(start + offset, extent.size).then(|| {
                            format!(
                                "offset {offset}, where the vector straddles a 16-byte boundary"
                            )
                        })
                    })
                }
                _ => layout.offset_fault(offset, extent.alignment),
            };
            let fault =
                fault.or_else(|| self.contents(types, rule, &member, (start + offset) % 16, depth));
            if let Some(fault) = fault.filter(|_| self.reported.insert(ty)) {
                self.found.push(Violation { ty, member: Some(member.index), fault });
            }
            let is_packed = self.packs_rows
                && member.order.row_major
                && matches!(form, TypeForm::Matrix { .. });
            layout.add(if is_packed { extent.sharing_padding() } else { extent }, offset);
        }
    }

    /// Checks the strides of a member's arrays and matrix, then the struct inside them.
    fn contents(
        &mut self,
        types: &impl TypeTable<Handle = T>,
        rule: LayoutRule,
        member: &MemberPlace<T>,
        start: u64,
        depth: usize,
    ) -> Option<String> {
        let mut ty = member.ty;
        // One bit for each position within 16 bytes at which an element starts.
        let mut starts = 1_u32 << start;
        for _ in depth..TYPE_DEPTH {
            let Some(repeat) = self.measurer.repeat(types, rule, ty, member.order) else { break };
            let stride = repeat.stride.unwrap_or_else(|| rule.stride(repeat.element));
            if let Some(fault) = rule.stride_fault(repeat.element, stride) {
                return Some(fault);
            }
            let count = if repeat.length == 0 { 16 } else { repeat.length.min(16) };
            let shifted =
                (0..count).fold(0, |all, index| all | starts << (index * (stride % 16) % 16));
            starts = (shifted | shifted >> 16) & 0xFFFF;
            ty = repeat.ty?;
        }
        if matches!(types.form(ty), TypeForm::Struct) {
            for start in (0..16).filter(|start| starts >> start & 1 != 0) {
                self.structure(types, rule, ty, start, depth + 1);
            }
        }
        None
    }
}
