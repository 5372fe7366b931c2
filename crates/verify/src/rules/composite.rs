//! Building composites and taking them apart.

use spirelet_grammar::{Capability, Opcode as Op};
use spirelet_words::{Id, Type};

use super::Reads;
use super::{RuleRow, checked, row, tensor};
use crate::report::{Verdict, ensure, fail};
use crate::site::{RESULT, Site, Slot};
use crate::type_match::match_logically;
use spirelet_typing::TypePattern::ComponentOf;
use spirelet_typing::form;
use spirelet_typing::pattern::*;

pub(super) const ROWS: &[RuleRow] = &[
    row(&[Op::VectorExtractDynamic], &[ComponentOf(1), ANY, INT])
        .and(|site| vector_at(site, 1).map(drop)),
    row(&[Op::VectorInsertDynamic], &[ANY, SAME, ComponentOf(RESULT), INT])
        .and(|site| vector_at(site, RESULT).map(drop)),
    checked(&[Op::VectorShuffle], shuffle).reading(Reads::Types),
    checked(&[Op::CompositeConstruct], construct).reading(Reads::Types),
    checked(&[Op::CompositeConstructReplicateEXT], replicate),
    checked(&[Op::CompositeExtract], |site| {
        site.expect_type(RESULT, part(site, 1)?, "the part that is extracted")
    })
    .reading(Reads::Types),
    row(&[Op::CompositeInsert], &[ANY, ANY, SAME])
        .and(|site| site.expect_type(1, part(site, 2)?, "the part that is replaced"))
        .reading(Reads::Types),
    row(&[Op::CopyObject, Op::FreezeKHR], &[ANY, SAME]).and(not_void).reading(Reads::Types),
    checked(&[Op::Undef, Op::PoisonKHR], not_void),
    checked(&[Op::CopyLogical], copy_logical),
    checked(&[Op::AbortKHR], |site| {
        let is_alike = match_logically(site, site.data_type_at(1)?, site.type_at(2));
        site.require(2, is_alike, "of the message type but for decorations")
    })
    .naming(1),
];

pub(super) fn not_void(site: &Site<'_>) -> Verdict {
    ensure!(!VOID.accepts(site, RESULT), "the result cannot be void");
    Ok(())
}

/// The parts of a composite type.
#[derive(Clone, Copy)]
pub(super) enum Parts<'a> {
    /// Parts of one type, with their number where that is fixed.
    Alike(Id, Option<u64>),
    Members(&'a [Id]),
}

impl<'a> Parts<'a> {
    #[inline]
    pub(super) fn of(site: &Site<'a>, ty: Id) -> Option<Self> {
        let def = site.def(ty)?;
        Some(match def.opcode() {
            Op::TypeStruct => Self::Members(def.words_from(2)),
            Op::TypeVector | Op::TypeMatrix => Self::Alike(def.word(2), Some(def.word(3).into())),
            Op::TypeArray | Op::TypeVectorIdEXT => {
                Self::Alike(def.word(2), site.int_constant(def.word(3)))
            }
            Op::TypeRuntimeArray
            | Op::TypeCooperativeMatrixKHR
            | Op::TypeCooperativeMatrixNV
            | Op::TypeNodePayloadArrayAMDX => Self::Alike(def.word(2), None),
            _ => return None,
        })
    }

    fn of_result(site: &Site<'a>) -> Verdict<Self> {
        let ty = site.type_at(RESULT);
        let parts = Self::of(site, ty).filter(|_| site.opcode_of(ty) != Op::TypeRuntimeArray);
        parts.ok_or_else(|| site.mismatch(RESULT, "a vector, a matrix, an array or a struct"))
    }

    fn count(self) -> Option<u64> {
        match self {
            Self::Alike(_, count) => count,
            Self::Members(members) => Some(members.len() as u64),
        }
    }

    pub(super) fn get(self, index: u64) -> Option<Id> {
        match self {
            Self::Alike(part, count) => count.is_none_or(|count| index < count).then_some(part),
            Self::Members(members) => members.get(usize::try_from(index).ok()?).copied(),
        }
    }
}

/// The component count of the vector in a slot, or 0 when it can be specialized.
fn vector_at(site: &Site<'_>, slot: Slot) -> Verdict<u32> {
    let vector = site.numeric_at(slot);
    site.require(slot, vector.is_vector(), "a vector")?;
    Ok(vector.count)
}

fn shuffle(site: &Site<'_>) -> Verdict {
    const UNDEFINED: u32 = u32::MAX;
    let (count, picks) = (vector_at(site, RESULT)?, site.slots_from(3));
    ensure!(
        count == 0 || count as usize == picks.len(),
        "the result has {count} components, but {} are chosen",
        picks.len()
    );
    let (first, second) = (vector_at(site, 1)?, vector_at(site, 2)?);
    for slot in [1, 2] {
        let is_alike = ComponentOf(RESULT).matches(site, site.numeric_at(slot).component);
        site.require(slot, is_alike, "a vector of the result's component type")?;
    }
    let total = first.saturating_add(second);
    match picks.map(|slot| site.at(slot)).find(|&pick| pick >= total && pick != UNDEFINED) {
        Some(pick) if first != 0 && second != 0 => {
            fail!("cannot choose component {pick}: the two vectors have {total} in all")
        }
        _ => Ok(()),
    }
}

fn construct(site: &Site<'_>) -> Verdict {
    let result = site.numeric_at(RESULT);
    if !result.is_vector() {
        return constituents(site);
    }
    let (mut total, mut is_known) = (0, result.count != 0);
    for slot in site.slots_from(1) {
        let piece = site.numeric_at(slot);
        let fits = piece.component == result.component && piece.form != form::COOPERATIVE;
        site.require(slot, fits, "a scalar or vector of the result's component type")?;
        total += u64::from(piece.count);
        is_known &= piece.count != 0;
    }
    ensure!(
        !is_known || total == u64::from(result.count),
        "the result has {} components, but {total} are given",
        result.count
    );
    ensure!(
        site.has(2)
            || site.opcode_of(site.type_at(RESULT)) != Op::TypeVector
            || site.declares(Capability::LongVectorEXT)
            || result.count < 2,
        "a vector must be built from at least two constituents"
    );
    Ok(())
}

/// Checks that the operands are the result's parts, one each.
pub(super) fn constituents(site: &Site<'_>) -> Verdict {
    if site.opcode_of(site.type_at(RESULT)) == Op::TypeTensorARM && site.function == 0 {
        return tensor::constituents(site, false);
    }
    let parts = Parts::of_result(site)?;
    let given = site.slots_from(1).len() as u64;
    let is_cooperative = site.numeric_at(RESULT).form == form::COOPERATIVE;
    if let Some(count) = if is_cooperative { Some(1) } else { parts.count() } {
        let is_continued = site.declares(Capability::LongCompositesINTEL);
        ensure!(
            given == count || is_continued || has_unchecked_length(site),
            "expected {count} constituents, found {given}"
        );
    }
    for slot in site.slots_from(1) {
        if let Some(part) = parts.get(slot as u64 - 1) {
            site.expect_type(slot, part, "that part of the result")?;
        }
    }
    Ok(())
}

/// Khronos's validator counts a constant array's elements only against a 32-bit length.
fn has_unchecked_length(site: &Site<'_>) -> bool {
    let is_odd = |length| !I32.matches(site, site.type_of(length));
    !site.is_strict
        && site.function == 0
        && matches!(site.ty(site.type_at(RESULT)), Type::Array { length, .. } if is_odd(length))
}

pub(super) fn replicate(site: &Site<'_>) -> Verdict {
    let expect = |&part: &Id| site.expect_type(1, part, "each part of the result");
    match Parts::of_result(site) {
        Ok(Parts::Alike(part, _)) => expect(&part),
        Ok(Parts::Members(members)) => members.iter().try_for_each(expect),
        Err(_) if site.opcode_of(site.type_at(RESULT)) == Op::TypeTensorARM => {
            tensor::constituents(site, true)
        }
        Err(fault) => Err(fault),
    }
}

/// The type that the literal indices after a composite's slot lead to.
fn part(site: &Site<'_>, composite: Slot) -> Verdict<Id> {
    const MOST_INDICES: usize = 255;
    let count = site.slots_from(composite + 1).len();
    ensure!(count > 0, "expected at least one index");
    ensure!(count <= MOST_INDICES, "there are more indices than the limit of {MOST_INDICES}");
    site.slots_from(composite + 1).try_fold(site.type_at(composite), |ty, slot| {
        let index = site.at(slot);
        match Parts::of(site, ty).map(|parts| parts.get(index.into())) {
            Some(Some(part)) => Ok(part),
            Some(None) => fail!("index {index} is past the end of {}", site.show_type(ty)),
            None if slot == composite + 1 => Err(site.mismatch(composite, "a composite")),
            None => fail!("there are too many indices: {} has no parts", site.show_type(ty)),
        }
    })
}

fn copy_logical(site: &Site<'_>) -> Verdict {
    let (to, from) = (site.type_at(RESULT), site.type_at(1));
    ensure!(to != from, "the result and the operand have the same type; use OpCopyObject");
    site.require(1, match_logically(site, to, from), "of the result's type but for decorations")
}
