//! What a caller can choose.

use spirelet_environment::Target;
use spirelet_grammar::limits::ID_BOUND;
use spirelet_layout::LayoutFlags;

/// How to verify.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Where the module is to run. A Vulkan target brings Vulkan's own rules.
    pub target: Option<&'a Target>,
    /// Also enforce the few rules of the specification that Khronos's validator lets pass, and
    /// that shipped modules may therefore break.
    pub strict: bool,
    /// What loosens the layout of blocks, beyond the target's own features.
    pub layout: LayoutFlags,
    /// Rules that a device feature, or a later stage of a compiler, lifts.
    pub allow: Allowances,
    /// The sizes that a module must keep to.
    pub limits: UniversalLimits,
    /// The binary was made from text, so its id numbers mean nothing to the reader of a message.
    pub from_text: bool,
    /// Check every instruction in full. The report is the same, as the tests hold.
    pub without_memo: bool,
}

/// Each lifts a rule, as the `spirv-val` flag of that meaning does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowances {
    /// Logical pointers may be stored, passed, returned and chosen like any other value.
    pub logical_pointers: bool,
    /// A store may give a struct of another type, if its members and offsets are the same.
    pub struct_store: bool,
    /// What an HLSL compiler writes before it optimizes: all that `logical_pointers` and
    /// `offset_operand` allow, and images and samplers as ordinary values.
    pub before_hlsl_legalization: bool,
    /// Vulkan has the `LocalSizeId` mode, as it does with the `maintenance4` feature.
    pub local_size_id: bool,
    /// Vulkan takes the `Offset` image operand outside gathers, as it does with `maintenance8`.
    pub offset_operand: bool,
    /// Vulkan has bit fields in integers of any width, as it does with `maintenance9`.
    pub any_width_bit_fields: bool,
}

impl Options<'_> {
    /// Every allowance, and any layout of blocks.
    pub fn loosest() -> Self {
        let allow = Allowances {
            logical_pointers: true,
            struct_store: true,
            before_hlsl_legalization: true,
            local_size_id: true,
            offset_operand: true,
            any_width_bit_fields: true,
        };
        Self { allow, layout: LayoutFlags { skip: true, ..Default::default() }, ..Self::default() }
    }

    /// The allowances, with those that follow from them and from the target's features.
    pub(crate) fn allowances(&self) -> Allowances {
        let (given, is_hlsl) = (self.allow, self.allow.before_hlsl_legalization);
        let has = |feature| self.target.is_some_and(|target| target.has_feature(feature));
        Allowances {
            logical_pointers: given.logical_pointers || is_hlsl,
            local_size_id: given.local_size_id || has("maintenance4"),
            offset_operand: given.offset_operand || is_hlsl || has("maintenance8"),
            any_width_bit_fields: given.any_width_bit_fields || has("maintenance9"),
            ..given
        }
    }
}

/// The specification's universal limits. The defaults are what every implementation takes.
#[derive(Clone, Copy, Debug)]
pub struct UniversalLimits {
    /// Members in one struct.
    pub struct_members: usize,
    /// Structs inside structs.
    pub struct_depth: usize,
    /// Variables in the functions of a module.
    pub local_variables: usize,
    /// Variables outside functions.
    pub global_variables: usize,
    /// Cases in one switch.
    pub switch_branches: usize,
    /// Parameters of one function.
    pub function_arguments: usize,
    /// Selections and loops inside each other.
    pub control_flow_depth: usize,
    /// Indices in one access chain.
    pub access_chain_indices: usize,
    /// The bound on ids. No module with a higher one than the default can be read.
    pub id_bound: usize,
}

impl Default for UniversalLimits {
    fn default() -> Self {
        Self {
            struct_members: 16_383,
            struct_depth: 255,
            local_variables: 524_287,
            global_variables: 65_535,
            switch_branches: 16_383,
            function_arguments: 255,
            control_flow_depth: 1023,
            access_chain_indices: 255,
            id_bound: ID_BOUND as usize,
        }
    }
}
