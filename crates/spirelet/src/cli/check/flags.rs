//! The flags that choose the rules. All but `--strict` are `spirv-val`'s, with its meanings.

use spirelet_environment::Target;
use spirelet_verify::{Allowances, LayoutFlags, Options, UniversalLimits};

const LIMITS: &str = "Limits";

#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleFlags {
    /// Also enforce the rules of the specification that spirv-val lets pass
    #[arg(long)]
    strict: bool,
    /// A vector in a block may align to its components (Vulkan 1.1 and later have this)
    #[arg(long)]
    relax_block_layout: bool,
    /// Uniform buffers may be laid out as storage buffers are
    #[arg(long)]
    uniform_buffer_standard_layout: bool,
    /// Each member of a buffer or of push constants may align to its scalars
    #[arg(long)]
    scalar_block_layout: bool,
    /// So may each member of a block in workgroup memory
    #[arg(long)]
    workgroup_scalar_block_layout: bool,
    /// Do not judge offsets and strides
    #[arg(long)]
    skip_block_layout: bool,
    /// Logical pointers may be stored, passed and returned
    #[arg(long)]
    relax_logical_pointer: bool,
    /// A store may give another struct type with the same members and offsets
    #[arg(long)]
    relax_struct_store: bool,
    /// Allow what an HLSL compiler writes before it optimizes
    #[arg(long)]
    before_hlsl_legalization: bool,
    /// Allow the LocalSizeId mode before Vulkan 1.3
    #[arg(long)]
    allow_localsizeid: bool,
    /// Allow the Offset image operand outside gathers in Vulkan
    #[arg(long)]
    allow_offset_texture_operand: bool,
    /// Allow bit fields in integers that are not 32 bits wide in Vulkan
    #[arg(long)]
    allow_vulkan_32_bit_bitwise: bool,
    /// Members in one struct
    #[arg(long, value_name = "N", help_heading = LIMITS, default_value_t = UniversalLimits::default().struct_members)]
    max_struct_members: usize,
    /// Structs inside structs
    #[arg(long, value_name = "N", help_heading = LIMITS, default_value_t = UniversalLimits::default().struct_depth)]
    max_struct_depth: usize,
    /// Variables in functions
    #[arg(long, value_name = "N", help_heading = LIMITS, default_value_t = UniversalLimits::default().local_variables)]
    max_local_variables: usize,
    /// Variables outside functions
    #[arg(long, value_name = "N", help_heading = LIMITS, default_value_t = UniversalLimits::default().global_variables)]
    max_global_variables: usize,
    /// Cases in one switch
    #[arg(long, value_name = "N", help_heading = LIMITS, default_value_t = UniversalLimits::default().switch_branches)]
    max_switch_branches: usize,
    /// Parameters of one function
    #[arg(long, value_name = "N", help_heading = LIMITS, default_value_t = UniversalLimits::default().function_arguments)]
    max_function_args: usize,
    /// Selections and loops inside each other
    #[arg(long, value_name = "N", help_heading = LIMITS, default_value_t = UniversalLimits::default().control_flow_depth)]
    max_control_flow_nesting_depth: usize,
    /// Indices in one access chain
    #[arg(long, value_name = "N", help_heading = LIMITS, default_value_t = UniversalLimits::default().access_chain_indices)]
    max_access_chain_indexes: usize,
    /// The bound on ids, which can only be lowered
    #[arg(long, value_name = "N", help_heading = LIMITS, default_value_t = UniversalLimits::default().id_bound)]
    max_id_bound: usize,
}

impl RuleFlags {
    pub fn options<'a>(&self, target: Option<&'a Target>) -> Options<'a> {
        let layout = LayoutFlags {
            relaxed: self.relax_block_layout,
            uniform_standard: self.uniform_buffer_standard_layout,
            scalar: self.scalar_block_layout,
            workgroup_scalar: self.workgroup_scalar_block_layout,
            skip: self.skip_block_layout,
            without_features: false,
        };
        let allow = Allowances {
            logical_pointers: self.relax_logical_pointer,
            struct_store: self.relax_struct_store,
            before_hlsl_legalization: self.before_hlsl_legalization,
            local_size_id: self.allow_localsizeid,
            offset_operand: self.allow_offset_texture_operand,
            any_width_bit_fields: self.allow_vulkan_32_bit_bitwise,
        };
        let limits = UniversalLimits {
            struct_members: self.max_struct_members,
            struct_depth: self.max_struct_depth,
            local_variables: self.max_local_variables,
            global_variables: self.max_global_variables,
            switch_branches: self.max_switch_branches,
            function_arguments: self.max_function_args,
            control_flow_depth: self.max_control_flow_nesting_depth,
            access_chain_indices: self.max_access_chain_indexes,
            id_bound: self.max_id_bound,
        };
        Options { target, strict: self.strict, layout, allow, limits, ..Options::default() }
    }
}
