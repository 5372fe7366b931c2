//! Holds each block of a binary to the rule that a target sets for it.

use spirelet_environment::Target;
use spirelet_grammar::{StorageClass, Version};
use spirelet_words::{Error, Id, Module};

use crate::binary::{BinaryTypes, roots};
use crate::check::{LayoutChecker, Violation};
use crate::rule::LayoutRule;
use crate::views::memory_views;

/// The extension that gives Vulkan 1.0 [`LayoutFlags::relaxed`].
pub const RELAXED_LAYOUT: &str = "VK_KHR_relaxed_block_layout";

/// What loosens the layout rules: optional parts of Vulkan, or the flags that stand for them.
#[derive(Clone, Copy, Debug, Default)]
pub struct LayoutFlags {
    /// A vector may align to its component, if it does not straddle 16 bytes.
    pub relaxed: bool,
    /// Uniform buffers may follow std430.
    pub uniform_standard: bool,
    /// Every block outside workgroup memory may follow the scalar rule.
    pub scalar: bool,
    /// Blocks in workgroup memory may follow the scalar rule.
    pub workgroup_scalar: bool,
    /// Nothing is checked.
    pub skip: bool,
    /// A version of Vulkan brings no feature, since an application may leave it switched off.
    pub without_features: bool,
}

impl LayoutFlags {
    /// These flags, and those that every device of `target` has.
    fn with(self, target: &Target) -> Self {
        let is_extended = target.device().is_some_and(|it| it.extensions.contains(RELAXED_LAYOUT));
        let has_features = !self.without_features || target.device().is_some();
        let has = |feature| has_features && target.has_feature(feature);
        Self {
            relaxed: self.relaxed || is_extended || target.vulkan() >= Some(Version::V1_1),
            uniform_standard: self.uniform_standard || has("uniformBufferStandardLayout"),
            scalar: self.scalar || has("scalarBlockLayout"),
            workgroup_scalar: self.workgroup_scalar
                || has("workgroupMemoryExplicitLayoutScalarBlockLayout"),
            ..self
        }
    }

    fn loosen(self, rule: LayoutRule, class: StorageClass) -> LayoutRule {
        let is_scalar =
            if class == StorageClass::Workgroup { self.workgroup_scalar } else { self.scalar };
        match rule {
            _ if is_scalar => LayoutRule::Scalar,
            LayoutRule::Std140 if self.uniform_standard => LayoutRule::Std430,
            rule => rule,
        }
    }
}

/// The members of `module`'s blocks that lie where a Vulkan `target` cannot read them. For any other
/// target or none, only blocks in physical storage are checked, by the scalar rule.
///
/// A missing offset or stride is not reported. Unless `strict`, neither is what Khronos's validator
/// lets pass: a member in the padding after a row-major matrix, any fault in a shader record, and
/// an array that is too long only at the default of a specialization constant.
pub fn check_layout(
    module: &Module<'_>,
    target: Option<&Target>,
    strict: bool,
    flags: LayoutFlags,
) -> Vec<Error> {
    let found = match target.filter(|target| target.is_vulkan()) {
        _ if flags.skip => Vec::new(),
        Some(target) => find(module, flags.with(target), strict, |class| {
            strict || class != StorageClass::ShaderRecordBufferKHR
        }),
        None => find(module, LayoutFlags { scalar: true, ..flags }, strict, |class| {
            class == StorageClass::PhysicalStorageBuffer
        }),
    };
    let error = |it: Violation<Id>| {
        module.error_at(
            module.def_offset(it.ty).unwrap_or(0),
            format!("{} has {}", it.subject(module), it.fault),
        )
    };
    found.into_iter().map(error).collect()
}

/// The members that break Vulkan's rules as `flags` loosen them.
pub fn violations(module: &Module<'_>, flags: LayoutFlags) -> Vec<Violation<Id>> {
    find(module, flags, true, |_| true)
}

fn find(
    module: &Module<'_>,
    flags: LayoutFlags,
    strict: bool,
    is_checked: impl Fn(StorageClass) -> bool,
) -> Vec<Violation<Id>> {
    let types = BinaryTypes { shortest: !strict, ..BinaryTypes::new(module) };
    let mut checker = LayoutChecker::default();
    (checker.relaxed_vectors, checker.packs_rows) = (flags.relaxed, !strict);
    let variables = roots(module).into_iter().filter(|root| root.variable.is_some());
    let declared = variables.map(|root| (root.block, root.class, root.rule));
    let seen = memory_views(module, strict).into_iter().map(|it| (it.ty, it.class, it.rule));
    for (ty, class, rule) in declared.chain(seen).filter(|it| is_checked(it.1)) {
        checker.check(&types, flags.loosen(rule, class), ty);
    }
    checker.found
}

impl Violation<Id> {
    /// The member at fault, in words.
    pub fn subject(&self, module: &Module<'_>) -> String {
        let Some(index) = self.member else { return "an array".to_owned() };
        let member = module.member_name(self.ty, index).filter(|name| !name.is_empty());
        let member = member.map_or_else(|| index.to_string(), |name| format!("`{name}`"));
        match module.name(self.ty).filter(|name| !name.is_empty()) {
            Some(name) => format!("member {member} of `{name}`"),
            None => format!("member {member} of a struct"),
        }
    }
}
