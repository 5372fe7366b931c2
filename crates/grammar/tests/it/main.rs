//! The tables agree with themselves, and with facts from the specifications.

use spirelet_grammar::vulkan::Enable;
use spirelet_grammar::*;

#[test]
fn every_instruction_is_found_by_its_number() {
    for instruction in Instruction::all() {
        let found = match instruction.set() {
            Some(set) => Instruction::extended(set, instruction.number()),
            None => Instruction::core(instruction.opcode()),
        };
        assert_eq!(found, Some(instruction));
        assert!(instruction.operands().iter().all(|operand| !operand.name.is_empty()));
    }
    assert_eq!(Instruction::core(Opcode(9)), None);
    assert_eq!(Instruction::core(Opcode(u16::MAX)), None);
    assert_eq!(Instruction::extended(ExtSet::Glsl, 0), None);
}

#[test]
fn every_enumerant_is_found_by_value_and_name() {
    for kind in OperandKind::all() {
        for enumerant in kind.enumerants() {
            assert_eq!(kind.by_value(enumerant.value), Some(enumerant));
            assert_eq!(kind.by_name(enumerant.name), Some(enumerant));
        }
    }
}

#[test]
fn aliases_name_the_same_thing() {
    assert_eq!(Instruction::from_name("OpSDotKHR"), Instruction::core(Opcode::SDot));
    assert_eq!(Capability::from_name("StorageUniform16"), Some(Capability(4434)));
}

#[test]
fn what_khronos_renamed_keeps_its_first_name() {
    assert_eq!(Opcode::ControlBarrierWaitEXT.name(), Some("OpControlBarrierWaitINTEL"));
    assert_eq!(Capability::SplitBarrierEXT.name(), Some("SplitBarrierINTEL"));
}

#[test]
fn masks_display_each_bit() {
    assert_eq!((MemoryAccess::Volatile | MemoryAccess::Aligned).to_string(), "Volatile|Aligned");
    assert_eq!(MemoryAccess(0).to_string(), "None");
    assert_eq!(StorageClass(999).to_string(), "999");
}

#[test]
fn sets_are_found_under_any_revision() {
    for set in ExtSet::all() {
        assert_eq!(ExtSet::from_import_name(set.import_name()), Some(set));
    }
    let older = ExtSet::from_import_name("NonSemantic.ClspvReflection.1");
    assert_eq!(older, Some(ExtSet::ClspvReflection));
}

#[test]
fn capabilities_imply_others_transitively() {
    let set = CapabilitySet::from_iter([Capability::GeometryStreams]).with_implied();
    let names: Vec<_> = set.iter().filter_map(Capability::name).collect();
    assert_eq!(names, ["Matrix", "Shader", "Geometry", "GeometryStreams"]);
    assert!(!CapabilitySet::new().insert(Capability(u32::MAX)));
}

#[test]
fn a_vulkan_feature_knows_its_place_in_its_struct() {
    let Some(Enable::Feature(feature)) = Enable::feature("shaderInt8") else {
        panic!("no feature")
    };
    assert_eq!((feature.structure_type, feature.index, feature.count), (Some(51), 8, 47));
    assert!(Enable::for_capability(Capability::Kernel).is_empty());
}
