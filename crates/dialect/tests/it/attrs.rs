//! The syntax and accessors of attributes.

use spirelet_dialect::attrs::{EntryPointAbi, ResourceLimits, TargetEnv};
use spirelet_grammar::{Capability, OperandKind, Version};
use spirelet_ir::{Attr, Ir, Parser, Result};

use crate::new_ir;

fn parse(ir: &mut Ir, text: &str) -> Result<Attr> {
    Parser::new(ir, text).attr()
}

#[test]
fn every_enumerant_reads_back() {
    let mut ir = new_ir();
    for kind in OperandKind::all() {
        for enumerant in kind.enumerants() {
            let attr = ir.spirv_enum_attr(kind, enumerant.value);
            let text = ir.attr_text(attr);
            assert_eq!(parse(&mut ir, &text).ok(), Some(attr), "{text}");
        }
    }
}

#[test]
fn attributes_print_as_mlir_spells_them() {
    for (text, printed) in [
        ("#spirv.memory_semantics<UniformMemory|Acquire>", "<Acquire|UniformMemory>"),
        ("#spirv.memory_semantics<Relaxed>", "<None>"),
        ("#spirv.capability<UniformAndStorageBuffer16BitAccess>", "<StorageUniform16>"),
        ("#spirv.storage_class<HostOnlyALTERA>", "<HostOnlyINTEL>"),
        ("#spirv.coop_matrix_use_khr<MatrixAccumulatorKHR>", "<MatrixAcc>"),
        ("#spirv.vendor<ARM>", "<ARM>"),
        ("#spirv.vce<v1.3,[Shader],[\"SPV_NEW\"]>", "<v1.3, [Shader], [\"SPV_NEW\"]>"),
        ("#spirv.resource_limits<subgroup_size = 32>", "<>"),
        (
            "#spirv.entry_point_abi<target_width = 16, workgroup_size = [8, 1, 1]>",
            "<workgroup_size = [8, 1, 1], target_width = 16>",
        ),
        (
            "#spirv.cache_control_load_intel<cache_level=1, load_cache_control=CachedINTEL>",
            "<cache_level = 1, load_cache_control = Cached>",
        ),
    ] {
        let mut ir = new_ir();
        let attr = parse(&mut ir, text).unwrap();
        assert_eq!(ir.attr_text(attr), format!("{}{printed}", text.split('<').next().unwrap()));
    }
}

#[test]
fn mistakes_get_a_suggestion() {
    for (text, meant) in [
        ("#spirv.scop<Device>", "`scope`"),
        ("#spirv.scope<Workgrup>", "`Workgroup`"),
        ("#spirv.vce<v1.0, [], [SPV_KHR_8bit_storge]>", "`SPV_KHR_8bit_storage`"),
    ] {
        let error = parse(&mut new_ir(), text).unwrap_err();
        assert!(error.help().unwrap().contains(meant), "{text}");
    }
}

#[test]
fn accessors_give_the_parts_and_their_defaults() {
    let mut ir = new_ir();
    let text = "#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan, AMD:CPU:7, \
                #spirv.resource_limits<max_compute_workgroup_size = [4, 2, 1]>>";
    let attr = parse(&mut ir, text).unwrap();
    let env = TargetEnv::from_attr(&ir, attr).unwrap();
    assert_eq!(
        (env.vce.version, &env.vce.capabilities[..]),
        (Version::V1_3, &[Capability::Shader][..])
    );
    assert_eq!((env.client_api, env.vendor, env.device_id), (Some("Vulkan"), Some("AMD"), Some(7)));
    let limits = ResourceLimits { max_compute_workgroup_size: [4, 2, 1], ..Default::default() };
    assert_eq!(env.limits, limits);
    assert_eq!(EntryPointAbi::from_attr(&ir, attr), None);
}
