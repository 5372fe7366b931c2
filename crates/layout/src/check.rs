//! Checks the offsets and strides of a binary's blocks against Vulkan's rules.

use hashbrown::HashSet;
use spirelet_environment::Target;
use spirelet_grammar::limits::TYPE_DEPTH;
use spirelet_grammar::{Opcode, StorageClass, Version};
use spirelet_words::{Error, Id, Module};

use crate::measure::{Field, Measure, fields, roots};
use crate::{LayoutRule, StructLayout, straddles};

/// The extension that gives Vulkan 1.0 [`Relaxations::vectors`].
pub const RELAXED_LAYOUT: &str = "VK_KHR_relaxed_block_layout";

/// The optional parts of Vulkan that loosen the layout rules.
#[derive(Clone, Copy, Default)]
pub struct Relaxations {
    /// A vector may align to its component, if it does not straddle 16 bytes.
    pub vectors: bool,
    /// Uniform buffers may follow the base rule.
    pub uniforms: bool,
    /// Every block may follow the scalar rule.
    pub scalar: bool,
}

/// A member that breaks a rule.
pub struct Violation {
    /// The word offset of the struct type.
    pub offset: usize,
    /// The member, in words.
    pub subject: String,
    /// What is wrong with it, such as `a stride of 4, ...`.
    pub fault: String,
}

/// The members of `module`'s blocks that lie where a Vulkan `target` cannot read them. For any other
/// target or none, only blocks in physical storage are checked, by the scalar rule.
/// A missing offset or stride is not reported. Unless `strict`, neither is what Khronos's validator
/// lets pass: a member in the padding after a row-major matrix, and any fault in a shader record.
pub fn check_layout(module: &Module<'_>, target: Option<&Target>, strict: bool) -> Vec<Error> {
    let found = match target.and_then(|target| Some((target, target.vulkan()?))) {
        Some((target, api)) => find_violations(module, relaxations_of(target, api), strict),
        None => {
            let mut checker = Checker::new(module, true);
            for root in roots(module).iter().filter(|root| root.variable.is_none()) {
                checker.structure(LayoutRule::Scalar, root.block, 0, 0);
            }
            checker.found
        }
    };
    let report = |v: Violation| module.error_at(v.offset, format!("{} has {}", v.subject, v.fault));
    found.into_iter().map(report).collect()
}

fn relaxations_of(target: &Target, api: Version) -> Relaxations {
    let is_extended = target.device().is_some_and(|d| d.extensions.contains(RELAXED_LAYOUT));
    Relaxations {
        vectors: api >= Version::V1_1 || is_extended,
        uniforms: target.has_feature("uniformBufferStandardLayout"),
        scalar: target.has_feature("scalarBlockLayout"),
    }
}

/// The members that break the rules, even with these relaxations.
pub fn violations(module: &Module<'_>, relaxations: Relaxations) -> Vec<Violation> {
    find_violations(module, relaxations, true)
}

fn find_violations(module: &Module<'_>, relaxations: Relaxations, strict: bool) -> Vec<Violation> {
    let mut checker = Checker { strict, ..Checker::new(module, relaxations.vectors) };
    for root in roots(module) {
        let rule = match root.rule {
            _ if !strict && root.class == StorageClass::ShaderRecordBufferKHR => continue,
            _ if relaxations.scalar => LayoutRule::Scalar,
            LayoutRule::Std140 if relaxations.uniforms => LayoutRule::Std430,
            rule => rule,
        };
        checker.structure(rule, root.block, 0, 0);
    }
    checker.found
}

/// Whether one struct keeps to `rule`.
pub(crate) fn follows(
    module: &Module<'_>,
    block: Id,
    rule: LayoutRule,
    relaxed_vectors: bool,
) -> bool {
    let mut checker = Checker::new(module, relaxed_vectors);
    checker.structure(rule, block, 0, 0);
    checker.found.is_empty()
}

struct Checker<'m, 'a> {
    measure: Measure<'m, 'a>,
    relaxed_vectors: bool,
    /// Whether the padding after a row-major matrix must stay empty. HLSL packs members there.
    strict: bool,
    /// Only a type's position within 16 bytes matters, so each is visited at most 16 times.
    visited: HashSet<(Id, LayoutRule, u64)>,
    reported: HashSet<Id>,
    found: Vec<Violation>,
}

impl<'m, 'a> Checker<'m, 'a> {
    fn new(module: &'m Module<'a>, relaxed_vectors: bool) -> Self {
        let (visited, reported) = Default::default();
        Self {
            measure: Measure::new(module),
            relaxed_vectors,
            strict: true,
            visited,
            reported,
            found: Vec::new(),
        }
    }

    /// Checks a struct that starts `start` bytes past a multiple of 16. One fault often displaces
    /// the members after it, so only the first is reported.
    fn structure(&mut self, rule: LayoutRule, id: Id, start: u64, depth: usize) {
        if depth > TYPE_DEPTH || !self.visited.insert((id, rule, start)) {
            return;
        }
        let module = self.measure.module;
        let mut layout = StructLayout::new(rule);
        for field in fields(module, id) {
            let Some(offset) = field.offset else { return };
            let fault = self.placement(rule, &layout, &field, start, offset);
            let fault = fault.or_else(|| self.contents(rule, &field, (start + offset) % 16, depth));
            if let Some(fault) = fault.filter(|_| self.reported.insert(id)) {
                let subject = subject(module, id, field.index);
                self.found.push(Violation {
                    offset: module.def_offset(id).unwrap_or(0),
                    subject,
                    fault,
                });
            }
            let extent = self.measure.extent(rule, field.ty, &field);
            let is_packed =
                !self.strict && field.row_major && module.opcode_of(field.ty) == Opcode::TypeMatrix;
            layout.add(if is_packed { extent.sharing_padding() } else { extent }, offset);
        }
    }

    fn placement(
        &mut self,
        rule: LayoutRule,
        layout: &StructLayout,
        field: &Field,
        start: u64,
        offset: u64,
    ) -> Option<String> {
        let extent = self.measure.extent(rule, field.ty, field);
        let is_vector = self.measure.module.opcode_of(field.ty) == Opcode::TypeVector;
        if !(is_vector && self.relaxed_vectors && rule != LayoutRule::Scalar) {
            return layout.offset_fault(offset, extent.alignment);
        }
        let component = self.measure.extent(LayoutRule::Scalar, field.ty, field);
        layout.offset_fault(offset, component.alignment).or_else(|| {
            straddles(start + offset, extent.size)
                .then(|| format!("offset {offset}, where the vector straddles a 16-byte boundary"))
        })
    }

    /// Checks the strides of a member's arrays and matrix, then the struct inside them.
    fn contents(
        &mut self,
        rule: LayoutRule,
        field: &Field,
        start: u64,
        depth: usize,
    ) -> Option<String> {
        let mut ty = field.ty;
        // One bit for each position within 16 bytes at which an element starts.
        let mut starts = 1_u32 << start;
        for _ in depth..TYPE_DEPTH {
            let Some(repeat) = self.measure.repeat(rule, ty, field) else { break };
            let stride = repeat.stride?;
            if let Some(fault) = rule.stride_fault(repeat.element, stride) {
                return Some(fault);
            }
            let count = if repeat.length == 0 { 16 } else { repeat.length.min(16) };
            let shifted = (0..count).fold(0, |all, index| all | starts << (index * stride % 16));
            starts = (shifted | shifted >> 16) & 0xFFFF;
            ty = repeat.ty?;
        }
        if self.measure.module.opcode_of(ty) == Opcode::TypeStruct {
            for start in (0..16).filter(|start| starts >> start & 1 != 0) {
                self.structure(rule, ty, start, depth + 1);
            }
        }
        None
    }
}

fn subject(module: &Module<'_>, id: Id, index: u32) -> String {
    let member = module.member_name(id, index).filter(|name| !name.is_empty());
    let member = member.map_or_else(|| index.to_string(), |name| format!("`{name}`"));
    match module.name(id).filter(|name| !name.is_empty()) {
        Some(name) => format!("member {member} of `{name}`"),
        None => format!("member {member} of a struct"),
    }
}
