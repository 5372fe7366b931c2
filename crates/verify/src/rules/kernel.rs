//! OpenCL's pipes, events and device-side enqueue.

use spirelet_grammar::{AccessQualifier as Access, Opcode as Op, StorageClass};

use super::{RuleRow, row, scope};
use crate::report::{Verdict, ensure};
use crate::site::{Site, Slot};
use spirelet_typing::TypePattern::{Declared, Same};
use spirelet_typing::pattern::*;

const PIPE: TypePattern = Declared(Op::TypePipe);
const PACKET: TypePattern = TypePattern::Pointer(&[StorageClass::Generic], &ANY);
const RESERVATION: TypePattern = Declared(Op::TypeReserveId);
const STORAGE: TypePattern = Declared(Op::TypePipeStorage);
const EVENT: TypePattern = Declared(Op::TypeDeviceEvent);
const QUEUE: TypePattern = Declared(Op::TypeQueue);

/// A row for instructions that name a kernel in the slot `INVOKE`.
const fn invoking<const INVOKE: Slot>(
    opcodes: &'static [Op],
    patterns: &'static [TypePattern],
) -> RuleRow {
    row(opcodes, patterns)
        .naming(INVOKE)
        .and(|site| site.expect_defined_by(INVOKE, &[Op::Function]))
        .strict()
}

pub(super) const ROWS: &[RuleRow] = &[
    row(&[Op::ReadPipe, Op::WritePipe], &[I32, PIPE, PACKET, I32, I32]).and(access::<1>),
    row(
        &[Op::ReservedReadPipe, Op::ReservedWritePipe],
        &[I32, PIPE, RESERVATION, I32, PACKET, I32, I32],
    )
    .and(access::<1>),
    row(
        &[Op::ReserveReadPipePackets, Op::ReserveWritePipePackets],
        &[RESERVATION, PIPE, I32, I32, I32],
    )
    .and(access::<1>),
    row(&[Op::CommitReadPipe, Op::CommitWritePipe], &[ANY, PIPE, RESERVATION, I32, I32])
        .and(access::<1>),
    row(&[Op::IsValidReserveId], &[BOOL, RESERVATION]),
    row(&[Op::GetNumPipePackets, Op::GetMaxPipePackets], &[I32, PIPE, I32, I32]).and(access::<1>),
    row(
        &[Op::GroupReserveReadPipePackets, Op::GroupReserveWritePipePackets],
        &[RESERVATION, ANY, PIPE, I32, I32, I32],
    )
    .and(access::<2>),
    row(
        &[Op::GroupCommitReadPipe, Op::GroupCommitWritePipe],
        &[ANY, ANY, PIPE, RESERVATION, I32, I32],
    )
    .and(access::<2>),
    row(&[Op::ConstantPipeStorage], &[STORAGE]),
    row(&[Op::CreatePipeFromPipeStorage], &[PIPE])
        .and(|site| site.strictly(|| site.expect(1, &STORAGE))),
    row(&[Op::EnqueueMarker], &[I32, QUEUE, I32, POINTER, POINTER]).strict(),
    invoking::<7>(
        &[Op::EnqueueKernel],
        &[I32, QUEUE, INT, ANY, I32, POINTER, POINTER, ANY, POINTER, INT, INT],
    ),
    invoking::<2>(
        &[Op::GetKernelNDrangeSubGroupCount, Op::GetKernelNDrangeMaxSubGroupSize],
        &[I32, ANY, ANY, POINTER, INT, INT],
    ),
    invoking::<2>(&[Op::GetKernelLocalSizeForSubgroupCount], &[ANY, I32, ANY, POINTER, INT, INT]),
    invoking::<1>(
        &[
            Op::GetKernelWorkGroupSize,
            Op::GetKernelPreferredWorkGroupSizeMultiple,
            Op::GetKernelMaxNumSubgroups,
        ],
        &[I32, ANY, POINTER, INT, INT],
    ),
    row(&[Op::RetainEvent, Op::ReleaseEvent, Op::SetUserEventStatus], &[ANY, EVENT, I32]).strict(),
    row(&[Op::CreateUserEvent], &[EVENT]).strict(),
    row(&[Op::IsValidEvent], &[BOOL, EVENT]).strict(),
    row(&[Op::CaptureEventProfilingInfo], &[ANY, EVENT, INT, POINTER]).strict(),
    row(&[Op::GetDefaultQueue], &[QUEUE]).strict(),
    row(&[Op::BuildNDRange], &[Declared(Op::TypeStruct), ANY, Same(1), Same(1)]).strict(),
];

/// Checks the direction of the pipe in the slot `PIPE`, and the scope that may come before it.
fn access<const PIPE: Slot>(site: &Site<'_>) -> Verdict {
    let found = Access(site.def(site.type_at(PIPE)).map_or(0, |ty| ty.word(2)));
    let allowed: &[Access] = match site.inst.name() {
        name if name.contains("Read") => &[Access::ReadOnly],
        name if name.contains("Write") => &[Access::WriteOnly],
        _ => &[Access::ReadOnly, Access::WriteOnly],
    };
    ensure!(allowed.contains(&found), "expected a pipe that is {}, found {found}", one_of(allowed));
    if PIPE > 1 { site.strictly(|| scope::execution(site, 1)) } else { Ok(()) }
}
