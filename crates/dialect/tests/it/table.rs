//! The op table against the grammar.

use std::collections::HashSet;

use spirelet_dialect::signature::slots;
use spirelet_dialect::{DIALECT, instruction_of, kind_of, op};
use spirelet_grammar::{ExtSet, Instruction};
use spirelet_ir::{OpKind, Traits};

use crate::new_ir;

fn traits(kind: OpKind) -> Traits {
    DIALECT.ops[usize::from(kind.index)].traits
}

#[test]
fn every_instruction_is_an_op_with_a_name_of_its_own() {
    for instruction in Instruction::all() {
        assert_eq!(instruction_of(kind_of(instruction)), Some(instruction));
    }
    assert_eq!(instruction_of(op::mlir::Module), None);
    let names: HashSet<_> = DIALECT.ops.iter().map(|def| def.name).collect();
    assert_eq!(names.len(), DIALECT.ops.len());
}

#[test]
fn names_put_the_vendor_or_the_set_first() {
    for (kind, name) in [
        (op::IAdd, "spirv.IAdd"),
        (op::CooperativeMatrixLoadKHR, "spirv.KHR.CooperativeMatrixLoad"),
        (op::EnqueueNodePayloadsAMDX, "spirv.AMDX.EnqueueNodePayloads"),
        (op::GroupNonUniformRotateKHR, "spirv.GroupNonUniformRotateKHR"),
        (op::gl::FAbs, "spirv.GL.FAbs"),
        (op::cl::fabs, "spirv.CL.fabs"),
    ] {
        assert_eq!(new_ir().kind_name(kind), name);
    }
}

#[test]
fn ops_that_see_other_invocations_or_memory_are_not_pure() {
    for kind in [op::DPdx, op::ImageSampleImplicitLod, op::GroupNonUniformIAdd, op::SampledImage] {
        assert_eq!(traits(kind), Traits::READS);
    }
    for kind in [op::Load, op::AtomicIAdd, op::ImageWrite, op::RayQueryProceedKHR, op::gl::Modf] {
        assert_eq!(traits(kind), Traits::NONE);
    }
}

#[test]
fn no_pure_extended_instruction_takes_a_pointer() {
    let pointers = ["ptr", "iptr", "signp", "quo", "cosval", "format", "interpolant"];
    for instruction in ExtSet::Glsl.instructions().chain(ExtSet::OpenCl.instructions()) {
        if traits(kind_of(instruction)).has(Traits::PURE) {
            assert!(!["vload", "vstore"].iter().any(|it| instruction.name().starts_with(it)));
            assert!(slots(instruction).all(|slot| !pointers.contains(&slot.name)), "{instruction}");
        }
    }
}
