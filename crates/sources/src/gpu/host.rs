//! The ops with which a host manages the device's memory and waits for its work.

use spirelet_form::{Form, Notation, Property, SlotType, ValueSlot, many, one, optional};
use spirelet_ir::DialectId;

use crate::classes::{ANY_MEMREF, I32, INDEX, MEMREF, element_of};
use crate::memref::{check_allocation, check_copy};
use crate::table::name_by_slot;

const IS_TOKEN: SlotType = SlotType::Named(DialectId::Gpu, "async.token");
pub(super) const DEPENDENCIES: ValueSlot = many("asyncDependencies", IS_TOKEN);
const TOKEN: ValueSlot = optional("asyncToken", IS_TOKEN);

/// A template that starts with `async [%a, %b]`, in which both parts are optional.
macro_rules! after_dependencies {
    ($rest:literal) => {
        Notation::Template(concat!(" {async$asyncToken}{_[$asyncDependencies]}", $rest))
    };
}

pub(super) const WAIT: Form = Form {
    operands: &[DEPENDENCIES],
    results: &[TOKEN],
    text: after_dependencies!("#"),
    ..Form::EMPTY
};

pub(super) const ALLOC: Form = Form {
    operands: &[DEPENDENCIES, many("dynamicSizes", INDEX), many("symbolOperands", INDEX)],
    results: &[one("memref", MEMREF), TOKEN],
    properties: &[Property::flag("hostShared")],
    text: after_dependencies!(
        "{ host_shared$hostShared} ($dynamicSizes){[$symbolOperands]}# : &memref"
    ),
    rule: Some(check_allocation),
    name_result: Some(name_by_slot),
    ..WAIT
};

pub(super) const DEALLOC: Form = Form {
    operands: &[DEPENDENCIES, one("memref", MEMREF)],
    text: after_dependencies!(" $memref# : &memref"),
    ..WAIT
};

pub(super) const MEMCPY: Form = Form {
    operands: &[DEPENDENCIES, one("dst", MEMREF), one("src", MEMREF)],
    text: after_dependencies!(" $dst, $src : &dst, &src#"),
    rule: Some(check_copy),
    ..WAIT
};

pub(super) const MEMSET: Form = Form {
    operands: &[DEPENDENCIES, one("dst", MEMREF), one("value", element_of("dst"))],
    text: after_dependencies!(" $dst, $value : &dst, &value#"),
    ..WAIT
};

pub(super) const REGISTER: Form = Form {
    operands: &[one("value", ANY_MEMREF)],
    text: Notation::Template(" $value# : &value"),
    ..Form::EMPTY
};

pub(super) const SET_DEVICE: Form = Form {
    operands: &[one("devIndex", I32)],
    text: Notation::Template("# $devIndex"),
    ..Form::EMPTY
};
