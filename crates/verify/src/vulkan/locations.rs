//! The locations, components and interpolation of a stage's inputs and outputs.
//!
//! Each variable of an entry point is taken apart down to its scalars and vectors, and each of
//! those claims its components in one map. A component that is claimed twice is the error, and the
//! map names its first owner.

use hashbrown::HashMap;
use spirelet_grammar::{Decoration as D, StorageClass as Class};
use spirelet_layout::{component_count, located_type, location_count};
use spirelet_words::{Decorated, Id, Type};

use crate::context::ModuleFacts;
use crate::context::traits::HAS_UNINTERPOLATED;
use crate::entry_point::{StageEntry, Stages as S};
use crate::report::{Cite, Report, Verdict, ensure, fail};
use spirelet_typing::kind;

/// How many parts of one variable are placed. Devices have a few dozen locations.
const PARTS: usize = 4096;

/// Checks a `Component` decoration.
pub(super) fn component(cx: &ModuleFacts<'_>, decorated: &Decorated<'_>) -> Verdict {
    let ty = cx.without_arrays(cx.decorated_type(decorated));
    let (first, numeric) = (decorated.value(), cx.numeric(ty));
    ensure!(numeric.is(kind::INT | kind::FLOAT), "Component-10583" => "Component needs a scalar or a vector, not {}", cx.show_type(ty));
    let broken = match (
        numeric.width == 64,
        first.saturating_add(component_count(numeric.width, numeric.count)),
    ) {
        _ if first > 3 => "Component-04920",
        (false, 5..) => "Component-04921",
        (true, _) if numeric.count > 2 => "Component-07703",
        (true, _) if first % 2 != 0 => "Component-04923",
        (true, 5..) => "Component-04922",
        _ => return Ok(()),
    };
    fail!(broken => "{} does not fit in a location from component {first} on", cx.show_type(ty))
}

/// Locations are counted apart for each storage class, for patches, and for each blending index
/// or geometry stream.
type LocationSpace = (Class, bool, u32);

struct LocationMap<'a> {
    cx: &'a ModuleFacts<'a>,
    entry: &'a StageEntry<'a>,
    /// The variable in each component, counted from location 0.
    owners: HashMap<(LocationSpace, u64), Id>,
}

pub(super) fn check<'a>(
    cx: &'a ModuleFacts<'a>,
    entry: &'a StageEntry<'a>,
    listed: &[Id],
    report: &mut Report,
) {
    if !entry.is_in(S::VERTEX.and(S::TESSELLATION).and(S::GEOMETRY).and(S::FRAGMENT)) {
        return;
    }
    let mut locations = LocationMap { cx, entry, owners: HashMap::new() };
    for def in listed.iter().filter_map(|&variable| cx.def(variable)) {
        let (variable, class) = (def.word(2), Class(def.word(3)));
        if matches!(class, Class::Input | Class::Output) {
            report.note(def, interpolation(cx, entry, variable, class));
            report.note(def, locations.place(variable, class));
        }
    }
}

fn interpolation(
    cx: &ModuleFacts<'_>,
    entry: &StageEntry<'_>,
    variable: Id,
    class: Class,
) -> Verdict {
    let has = |decoration| cx.has_decoration(variable, decoration);
    if has(D::PerVertexKHR) {
        entry.expect(S::FRAGMENT, D::PerVertexKHR).cite("PerVertexKHR-06777")?;
        let is_array = cx.without_arrays(cx.held_type(variable)) != cx.held_type(variable);
        ensure!(is_array, "Input-06778" => "a PerVertexKHR input must be an array");
    }
    if entry.is_in(if class == Class::Input { S::VERTEX } else { S::FRAGMENT }) {
        if let Some(decoration) =
            [D::Flat, D::NoPerspective, D::Centroid, D::Sample].into_iter().find(|&d| has(d))
        {
            let vuid = if class == Class::Input { "Flat-06202" } else { "Flat-06201" };
            fail!(vuid => "an {class} of {entry} is not interpolated, so it cannot be {decoration}");
        }
    } else if entry.is_in(S::FRAGMENT) {
        let ty = cx.held_type(variable);
        let numeric = cx.numeric(ty);
        let is_excused = !cx.is_strict && numeric.is(kind::FLOAT) && numeric.count > 1;
        let must_be_flat =
            numeric.kind != 0 && cx.traits.any(ty, HAS_UNINTERPOLATED) && !is_excused;
        ensure!(
            !must_be_flat || has(D::Flat),
            "Flat-04744" => "a fragment input of type {} must be Flat",
            cx.show_type(ty)
        );
    }
    Ok(())
}

impl LocationMap<'_> {
    fn place(&mut self, variable: Id, class: Class) -> Verdict {
        let cx = self.cx;
        let own = |decoration| cx.decoration(variable, decoration);
        if own(D::BuiltIn).is_some() {
            return Ok(());
        }
        ensure!(
            own(D::Index).is_none() || self.entry.is_in(S::FRAGMENT),
            "Output-10587" => "only a fragment output can have an Index"
        );
        // Khronos's validator does not look for `Patch` on the members of a block.
        let per_patch = own(D::Patch).is_some();
        let ty =
            located_type(cx, self.entry.model, variable, class, cx.held_type(variable), per_patch);
        if cx.is_built_in_block(ty) {
            return Ok(());
        }
        let has_located_member =
            cx.all_member_decorations(ty).iter().any(|it| it.decoration == D::Location);
        ensure!(
            own(D::Location).is_none() || !has_located_member,
            "Location-04918" => "a variable and its members cannot both have a Location"
        );
        let has_streams = class == Class::Output && self.entry.is_in(S::GEOMETRY);
        let stream =
            own(D::Stream).or(cx.member_decoration(ty, 0, D::Stream)).filter(|_| has_streams);
        let space = (class, per_patch, own(D::Index).or(stream).unwrap_or(0));
        match (own(D::Location), cx.ty(ty)) {
            (Some(location), _) => self.occupy(variable, space, ty, location, own(D::Component)),
            (None, Type::Struct { members }) if cx.has_decoration(ty, D::Block) => {
                (0..).zip(members).try_for_each(|(index, &member)| {
                    let Some(location) = cx.member_decoration(ty, index, D::Location) else {
                        fail!("Location-04919" => "the variable or {} needs a Location", cx.show_member(ty, index));
                    };
                    self.occupy(
                        variable,
                        space,
                        member,
                        location,
                        cx.member_decoration(ty, index, D::Component),
                    )
                })
            }
            (None, held) => {
                let vuid = if matches!(held, Type::Struct { .. }) { "Location-04917" } else { "Location-04916" };
                fail!(vuid => "in Vulkan, an {class} variable needs a Location")
            }
        }
    }

    /// Gives `variable` the components that `ty` takes from a location on.
    fn occupy(
        &mut self,
        variable: Id,
        space: LocationSpace,
        ty: Id,
        location: u32,
        component: Option<u32>,
    ) -> Verdict {
        let cx = self.cx;
        let mut location = u64::from(location);
        // Only scalars, vectors and arrays of those can share a location.
        let is_shared = cx.numeric(cx.without_arrays(ty)).kind != 0;
        let clash =
            if space.0 == Class::Input { "OpEntryPoint-08721" } else { "OpEntryPoint-08722" };
        // Types that are still to be placed, each with its number of repeats.
        let mut pending = vec![(ty, 1u64)];
        for _ in 0..PARTS {
            let Some((ty, repeats)) = pending.pop() else { break };
            pending.extend((repeats > 1).then(|| (ty, repeats - 1)));
            match cx.ty(ty) {
                Type::Array { element, length } => {
                    pending.push((element, cx.int_constant(length).unwrap_or(1)))
                }
                Type::Matrix { column, count } => pending.push((column, count.into())),
                Type::Struct { members } => {
                    let is_located =
                        cx.all_member_decorations(ty).iter().any(|it| it.decoration == D::Location);
                    ensure!(!is_located, "Location-04918" => "the members of {} cannot have a Location here", cx.show_type(ty));
                    pending.extend(members.iter().take(PARTS).rev().map(|&member| (member, 1)))
                }
                // The variable's own rule refuses this.
                Type::Pointer { class: Class::PhysicalStorageBuffer, .. } => {}
                _ => {
                    let numeric = cx.numeric(ty);
                    ensure!(numeric.kind != 0, "Location-04916" => "{} cannot have a location", cx.show_type(ty));
                    let first = location * 4 + u64::from(component.unwrap_or(0));
                    let count = component_count(numeric.width, numeric.count)
                        .next_multiple_of(if is_shared { 1 } else { 4 });
                    for at in first..first + u64::from(count) {
                        if let Some(other) = self.owners.insert((space, at), variable) {
                            fail!(
                                clash => "location {}, component {} of {} already holds {}",
                                at / 4,
                                at % 4,
                                self.entry,
                                cx.show(other)
                            );
                        }
                    }
                    location += u64::from(location_count(numeric.width, numeric.count));
                }
            }
        }
        Ok(())
    }
}
