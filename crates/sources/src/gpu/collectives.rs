//! The ops through which the invocations of a subgroup or a workgroup exchange values.

use spirelet_form::SlotType::{self, Same};
use spirelet_form::{ANY, Content, Form, Habitat, Notation, Property, classes, one, optional};
use spirelet_ir::{DialectId, Ir, Op, Result, Type};

use super::{AddressSpace, AllReduce, Yield, bare};
use crate::classes::{BOOL, I32, NUMBER, is_number, is_signless};
use crate::keywords::{Keywords, Style};
use crate::memref::is_power_of_two;
use crate::regions::{check_arguments, check_yield};
use crate::shapes::result_type;
use crate::table::name_by_slot;
use crate::{Reduction, vector};

keyword_enum! {
    /// How `gpu.shuffle` finds the lane to read from its own lane and the offset.
    ShuffleMode in ["mode"] {
        Xor "xor" = 0,
        Down "down" = 1,
        Up "up" = 2,
        Idx "idx" = 3,
    }
}

keyword_enum! {
    /// Whose value `gpu.subgroup_broadcast` hands to every lane.
    BroadcastKind in ["broadcast_type"] {
        FirstActiveLane "first_active_lane" = 0,
        SpecificLane "specific_lane" = 1,
    }
}

keyword_enum! {
    /// The invocations that wait for each other at a `gpu.barrier`. With none, it is the workgroup.
    BarrierScope in ["scope"] {
        Subgroup "subgroup" = 1,
        Workgroup "workgroup" = 2,
        Cluster "cluster" = 3,
    }
}

pub(super) const SCOPES: Keywords =
    Keywords { style: Style::Angled, ..bare("barrier_scope", BarrierScope::CASES) };
pub(super) const REDUCTIONS: Keywords = bare("all_reduce_op", Reduction::CASES);
pub(super) const SHUFFLE_MODES: Keywords = bare("shuffle_mode", ShuffleMode::CASES);
pub(super) const BROADCASTS: Keywords = bare("broadcast", BroadcastKind::CASES);

classes! {
    NUMBERS "an integer or a float, or a vector of them with one dimension" |ir, ty| {
        is_number(ir, ty) || vector::shape(ir, ty).len() == 1 && is_number(ir, ir.element_type(ty))
    },
    BITS "a signless integer" is_signless,
}

const UNIFORM: Property = Property::flag("uniform");

const SPACES: Content = Content::Other("a list of `#gpu.address_space<…>`", |ir, attr| {
    let is_space = |&space| AddressSpace::from_attr(ir, space).is_some();
    ir.as_array(attr).is_some_and(|spaces| spaces.iter().all(is_space))
});

const NAMED_BARRIER: SlotType = SlotType::Named(DialectId::Gpu, "named_barrier");

pub(super) const NEW_BARRIER: Form = Form {
    operands: &[one("member_count", I32)],
    results: &[one("result", NAMED_BARRIER)],
    text: Notation::Template(" $member_count# : &member_count -> &result"),
    ..Form::EMPTY
};

pub(super) const BARRIER: Form = Form {
    operands: &[optional("barrier", NAMED_BARRIER)],
    properties: &[
        Property::optional("address_spaces", SPACES),
        Property::optional("scope", Content::Keyword(&SCOPES)),
    ],
    text: Notation::Template(
        "{ named($barrier : &barrier)}{ memfence $address_spaces}{ scope $scope}#",
    ),
    ..Form::EMPTY
};

pub(super) const BALLOT: Form = Form {
    operands: &[one("predicate", BOOL)],
    results: &[one("result", BITS)],
    text: Notation::Template(" $predicate# : &result"),
    ..Form::EMPTY
};

pub(super) const ALL_REDUCE: Form = Form {
    operands: &[one("value", NUMBER)],
    results: &[one("result", Same("value"))],
    properties: &[Property::optional("op", Content::Keyword(&REDUCTIONS)), UNIFORM],
    regions: (1, 1),
    text: Notation::Template(" { $op} $value{ uniform$uniform} @# : ~"),
    rule: Some(check_all_reduce),
    ..Form::EMPTY
};

pub(super) const YIELD: Form = Form { home: Habitat::Parent(&[AllReduce]), ..Form::YIELD };

pub(super) const SUBGROUP_REDUCE: Form = Form {
    operands: &[one("value", NUMBERS)],
    results: ALL_REDUCE.results,
    properties: &[
        Property::required("op", Content::Keyword(&REDUCTIONS)),
        UNIFORM,
        Property::optional("cluster_size", Content::Int(Type::I32)),
        Property::with_default("cluster_stride", Content::Int(Type::I32), 1),
    ],
    text: Notation::Template(
        "  $op $value{ uniform$uniform}\
         { cluster(size = $cluster_size{, stride = $cluster_stride})}# : ~",
    ),
    rule: Some(check_subgroup_reduce),
    ..Form::EMPTY
};

pub(super) const SHUFFLE: Form = Form {
    operands: &[one("value", NUMBERS), one("offset", I32), one("width", I32)],
    results: &[one("shuffleResult", Same("value")), one("valid", BOOL)],
    properties: &[Property::required("mode", Content::Keyword(&SHUFFLE_MODES))],
    text: Notation::Template("  $mode $value, $offset, $width# : &value"),
    name_result: Some(name_by_slot),
    ..Form::EMPTY
};

pub(super) const ROTATE: Form = Form {
    operands: &[one("value", NUMBERS)],
    results: &[one("rotateResult", Same("value")), one("valid", BOOL)],
    properties: &[
        Property::required("offset", Content::Int(Type::I32)),
        Property::required("width", Content::Int(Type::I32)),
    ],
    text: Notation::Template(" $value, $offset, $width# : &value"),
    rule: Some(|ir, op| {
        let [offset, width] = ["offset", "width"].map(|name| number(ir, op, name).unwrap_or(0));
        require!(is_power_of_two(width), ir, op, "needs a width that is a power of two");
        require!((0..width).contains(&offset), ir, op, "needs an offset from 0 to {}", width - 1);
        Ok(())
    }),
    ..SHUFFLE
};

pub(super) const BROADCAST: Form = Form {
    operands: &[one("src", Same("result")), optional("lane", I32)],
    results: &[one("result", ANY)],
    properties: &[Property::required("broadcast_type", Content::Keyword(&BROADCASTS))],
    text: Notation::Template(" $src,  $broadcast_type{ $lane}# : &result"),
    rule: Some(|ir, op| {
        let needs_lane = BroadcastKind::of(ir, op) == Some(BroadcastKind::SpecificLane);
        let has_lane = ir.operands(op).len() == 2;
        require!(
            needs_lane == has_lane,
            ir,
            op,
            "takes a lane with `specific_lane`, and only then"
        );
        Ok(())
    }),
    ..Form::EMPTY
};

fn number(ir: &Ir, op: Op, name: &str) -> Option<i64> {
    ir.as_int(ir.attr(op, name)?)
}

fn check_all_reduce(ir: &Ir, op: Op) -> Result<()> {
    let (ty, body) = (result_type(ir, op), ir.body(op));
    let has_one = body.is_some() != ir.attr(op, "op").is_some();
    require!(has_one, ir, op, "needs either the name of a reduction or a body, and not both");
    let Some(entry) = body else { return Reduction::check(ir, op, ty) };
    check_arguments(ir, op, entry, &[ty, ty])?;
    let ends = ir.blocks(ir.regions(op)[0]).iter().filter_map(|&block| ir.terminator(block));
    let mut yields = ends.filter(|&end| ir.kind(end) == Yield).peekable();
    require!(yields.peek().is_some(), ir, op, "needs a `gpu.yield` in its body");
    yields.try_for_each(|end| check_yield(ir, end, op))
}

fn check_subgroup_reduce(ir: &Ir, op: Op) -> Result<()> {
    let (size, stride) = (number(ir, op, "cluster_size"), number(ir, op, "cluster_stride"));
    let are_powers = size.into_iter().chain(stride).all(is_power_of_two);
    require!(are_powers, ir, op, "needs a cluster whose size and stride are powers of two");
    require!(size.is_some() || stride.unwrap_or(1) == 1, ir, op, "has a stride, but no cluster");
    Reduction::check(ir, op, result_type(ir, op))
}
