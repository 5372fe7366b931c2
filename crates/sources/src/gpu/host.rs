//! The ops with which a host manages the device's memory and waits for its work.

use crate::form::TypeRule::{ElementOf, Token};
use crate::form::classes::{ANY_MEMREF, INDEX, MEMREF};
use crate::form::{Form, Property, Slot, Text, many, name_by_slot, one, optional};
use crate::memref::{check_allocation, check_copy};

pub(super) const DEPENDENCIES: Slot = many("asyncDependencies", Token);
const TOKEN: Slot = optional("asyncToken", Token);

/// A template that starts with `async [%a, %b]`, in which both parts are optional.
macro_rules! after_dependencies {
    ($rest:literal) => {
        Text::Template(concat!(" {async$asyncToken}{_[$asyncDependencies]}", $rest))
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
    operands: &[DEPENDENCIES, one("dst", MEMREF), one("value", ElementOf("dst"))],
    text: after_dependencies!(" $dst, $value : &dst, &value#"),
    ..WAIT
};

pub(super) const REGISTER: Form = Form {
    operands: &[one("value", ANY_MEMREF)],
    text: Text::Template(" $value# : &value"),
    ..Form::EMPTY
};
