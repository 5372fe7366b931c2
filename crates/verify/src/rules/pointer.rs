//! Comparing pointers, and what may produce one when pointers have no addresses.

use spirelet_grammar::{Capability, Instruction, Opcode as Op, StorageClass as Class};

use super::{RuleRow, row};
use crate::context::traits::IS_LOGICAL_POINTER;
use crate::report::{Verdict, ensure, fail};
use crate::site::{RESULT, Site};
use spirelet_typing::TypePattern::Same;
use spirelet_typing::pattern::*;

pub(super) const ROWS: &[RuleRow] = &[
    row(&[Op::PtrEqual, Op::PtrNotEqual], &[BOOL, POINTER, POINTER]).and(comparison),
    row(&[Op::PtrDiff], &[INT, POINTER, Same(1)]).and(comparison),
    // The payloads of AMD's work graphs are logical pointers.
    row(&[Op::EnqueueNodePayloadsAMDX, Op::FinishWritingNodePayloadAMDX], &[]),
    row(&[Op::NodePayloadArrayLengthAMDX, Op::IsNodePayloadValidAMDX], &[]).naming(1),
];

fn comparison(site: &Site<'_>) -> Verdict {
    let ((class, first), (other_class, second)) = (site.pointer_at(1)?, site.pointer_at(2)?);
    if first.is_some() && second.is_some() || class != other_class {
        site.expect(2, &Same(1))?;
    }
    ensure!(
        class != Class::PhysicalStorageBuffer,
        "pointers in {class} cannot be compared; convert them to integers"
    );
    if site.restricts_pointers() { may_vary(site, class, "cannot compare") } else { Ok(()) }
}

/// Checks that a logical pointer in `class` can be treated as data. `refusal` starts the message.
pub(super) fn may_vary(site: &Site<'_>, class: Class, refusal: &str) -> Verdict {
    let capability = match class {
        Class::StorageBuffer => Capability::VariablePointersStorageBuffer,
        Class::Workgroup => Capability::VariablePointers,
        _ => fail!(
            "{refusal} a pointer in {class}: with {} addressing only StorageBuffer and Workgroup pointers can vary",
            site.addressing
        ),
    };
    ensure!(
        site.declares(capability),
        "{refusal} a pointer in {class} without the {capability} capability"
    );
    Ok(())
}

/// Whether an instruction could take a pointer by its types, but only one that has an address.
pub(super) const fn needs_addresses(instruction: Instruction) -> bool {
    use spirelet_grammar::Class::{DeviceSideEnqueue, Pipe};
    matches!(instruction.class(), DeviceSideEnqueue | Pipe)
        || matches!(
            instruction.opcode(),
            Op::CompositeConstruct
                | Op::CompositeConstructReplicateEXT
                | Op::ConstantComposite
                | Op::SpecConstantComposite
                | Op::ConstantCompositeReplicateEXT
                | Op::SpecConstantCompositeReplicateEXT
                | Op::Bitcast
                | Op::CompositeInsert
                | Op::FreezeKHR
                | Op::ConvertUToImageNV
                | Op::ConvertUToSamplerNV
                | Op::ConvertUToSampledImageNV
                | Op::LifetimeStart
                | Op::LifetimeStop
                | Op::SizeOf
                | Op::GenericPtrMemSemantics
                | Op::GroupAsyncCopy
                | Op::GroupWaitEvents
                | Op::UntypedGroupAsyncCopyKHR
                | Op::UntypedPrefetchKHR
        )
}

pub(super) fn none_among_operands(site: &Site<'_>) -> Verdict {
    let mut has_pointer = false;
    site.for_each_id(site.inst, |id| {
        has_pointer |= site.traits.any(site.type_of(id), IS_LOGICAL_POINTER)
    });
    ensure!(
        !has_pointer,
        "this instruction cannot take a pointer with {} addressing",
        site.addressing
    );
    Ok(())
}

/// Checks an instruction whose result is a logical pointer.
pub(super) fn origin(site: &Site<'_>) -> Verdict {
    match site.opcode {
        Op::Variable
        | Op::UntypedVariableKHR
        | Op::AccessChain
        | Op::InBoundsAccessChain
        | Op::UntypedAccessChainKHR
        | Op::UntypedInBoundsAccessChainKHR
        | Op::FunctionParameter
        | Op::ImageTexelPointer
        | Op::UntypedImageTexelPointerEXT
        | Op::BufferPointerEXT
        | Op::RawAccessChainNV
        | Op::AllocateNodePayloadsAMDX
        | Op::CopyObject
        | Op::Undef => Ok(()),
        Op::Select
        | Op::Phi
        | Op::Function
        | Op::FunctionCall
        | Op::PtrAccessChain
        | Op::UntypedPtrAccessChainKHR
        | Op::Load
        | Op::ConstantNull => may_vary(site, site.pointer_at(RESULT)?.0, "the result cannot be"),
        _ => fail!("this instruction cannot give a pointer with {} addressing", site.addressing),
    }
}
