//! The locations, components and interpolation of a stage's inputs and outputs.

use hashbrown::HashMap;
use spirelet_grammar::{Decoration as D, StorageClass as Class};
use spirelet_words::{Decorated, Id, Type};

use crate::context::Context;
use crate::context::traits::HAS_UNINTERPOLATED;
use crate::entry_point::{EntryPoint, Stages as S};
use crate::report::{Report, Verdict, ensure, fail};
use spirelet_typing::kind;

/// How many parts of one variable are placed. Devices have a few dozen locations.
const PARTS: usize = 4096;

/// The 32-bit components that a scalar or a vector takes.
fn components(cx: &Context<'_>, ty: Id) -> u32 {
    let numeric = cx.numeric(ty);
    numeric.count.min(16) << u32::from(numeric.width == 64)
}

/// Checks a `Component` decoration.
pub(super) fn component(cx: &Context<'_>, decorated: &Decorated<'_>) -> Verdict {
    let ty = cx.without_arrays(match (cx.ty(decorated.target), decorated.member) {
        (Type::Struct { members }, Some(member)) => {
            members.get(member as usize).copied().unwrap_or(0)
        }
        _ => cx.held_type(decorated.target),
    });
    let (first, numeric) = (decorated.value(), cx.numeric(ty));
    ensure!(
        numeric.is(kind::INT | kind::FLOAT),
        "Component needs a scalar or a vector, not {}",
        cx.show_type(ty)
    );
    let fits =
        first.saturating_add(components(cx, ty)) <= 4 && (numeric.width != 64 || first % 2 == 0);
    ensure!(fits, "{} does not fit in a location from component {first} on", cx.show_type(ty));
    Ok(())
}

/// Locations are counted apart for each storage class, for patches and for each blending index.
type Space = (Class, bool, u32);

struct Locations<'a> {
    cx: &'a Context<'a>,
    entry: &'a EntryPoint<'a>,
    /// The variable in each component, counted from location 0.
    owners: HashMap<(Space, u64), Id>,
}

pub(super) fn check<'a>(
    cx: &'a Context<'a>,
    entry: &'a EntryPoint<'a>,
    listed: &[Id],
    report: &mut Report,
) {
    if !entry.is_in(S::VERTEX.and(S::TESSELLATION).and(S::GEOMETRY).and(S::FRAGMENT)) {
        return;
    }
    let mut locations = Locations { cx, entry, owners: HashMap::new() };
    for def in listed.iter().filter_map(|&variable| cx.def(variable)) {
        let (variable, class) = (def.word(2), Class(def.word(3)));
        if matches!(class, Class::Input | Class::Output) {
            report.note(def, interpolation(cx, entry, variable, class));
            report.note(def, locations.place(variable, class));
        }
    }
}

fn interpolation(cx: &Context<'_>, entry: &EntryPoint<'_>, variable: Id, class: Class) -> Verdict {
    let has = |decoration| cx.has_decoration(variable, decoration);
    if has(D::PerVertexKHR) {
        entry.expect(S::FRAGMENT, D::PerVertexKHR)?;
        let is_array = cx.without_arrays(cx.held_type(variable)) != cx.held_type(variable);
        ensure!(is_array, "a PerVertexKHR input must be an array");
    }
    if entry.is_in(if class == Class::Input { S::VERTEX } else { S::FRAGMENT }) {
        if let Some(decoration) =
            [D::Flat, D::NoPerspective, D::Centroid, D::Sample].into_iter().find(|&d| has(d))
        {
            fail!("an {class} of {entry} is not interpolated, so it cannot be {decoration}");
        }
    } else if entry.is_in(S::FRAGMENT) {
        let ty = cx.held_type(variable);
        let numeric = cx.numeric(ty);
        let is_excused = !cx.is_strict && numeric.is(kind::FLOAT) && numeric.count > 1;
        let must_be_flat =
            numeric.kind != 0 && cx.traits.any(ty, HAS_UNINTERPOLATED) && !is_excused;
        ensure!(
            !must_be_flat || has(D::Flat),
            "a fragment input of type {} must be Flat",
            cx.show_type(ty)
        );
    }
    Ok(())
}

impl Locations<'_> {
    /// Whether the variable's outer array has an element for each vertex.
    fn is_per_vertex(&self, variable: Id, class: Class, is_patch: bool) -> bool {
        match class {
            Class::Input if self.entry.is_in(S::FRAGMENT) => {
                self.cx.has_decoration(variable, D::PerVertexKHR)
            }
            Class::Input => !is_patch && self.entry.is_in(S::TESSELLATION.and(S::GEOMETRY)),
            _ => !is_patch && self.entry.is_in(S::TESSELLATION_CONTROL),
        }
    }

    fn place(&mut self, variable: Id, class: Class) -> Verdict {
        let cx = self.cx;
        let own = |decoration| cx.decoration(variable, decoration);
        if cx.is_built_in(variable) {
            return Ok(());
        }
        ensure!(
            own(D::Index).is_none() || self.entry.is_in(S::FRAGMENT),
            "only a fragment output can have an Index"
        );
        let mut ty = cx.held_type(variable);
        let is_patch =
            own(D::Patch).or(cx.member_decoration(cx.without_arrays(ty), 0, D::Patch)).is_some();
        if let Type::Array { element, .. } | Type::RuntimeArray { element } = cx.ty(ty)
            && self.is_per_vertex(variable, class, is_patch)
        {
            ty = element;
        }
        let has_located_member =
            cx.all_member_decorations(ty).iter().any(|it| it.decoration == D::Location);
        ensure!(
            own(D::Location).is_none() || !has_located_member,
            "a variable and its members cannot both have a Location"
        );
        let space = (class, is_patch, own(D::Index).unwrap_or(0));
        match (own(D::Location), cx.ty(ty)) {
            (Some(location), _) => self.occupy(variable, space, ty, location, own(D::Component)),
            (None, Type::Struct { members }) if cx.has_decoration(ty, D::Block) => {
                (0..).zip(members).try_for_each(|(index, &member)| {
                    let Some(location) = cx.member_decoration(ty, index, D::Location) else {
                        fail!("the variable or {} needs a Location", cx.show_member(ty, index));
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
            (None, _) => fail!("in Vulkan, an {class} variable needs a Location"),
        }
    }

    /// Gives `variable` the components that `ty` takes from a location on.
    fn occupy(
        &mut self,
        variable: Id,
        space: Space,
        ty: Id,
        location: u32,
        component: Option<u32>,
    ) -> Verdict {
        let cx = self.cx;
        let mut location = u64::from(location);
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
                    pending.extend(members.iter().take(PARTS).rev().map(|&member| (member, 1)))
                }
                Type::Pointer { .. } => {
                    fail!("a pointer cannot pass between stages; convert it to an integer")
                }
                _ => {
                    let first = location * 4 + u64::from(component.unwrap_or(0));
                    for at in first..first + u64::from(components(cx, ty)) {
                        if let Some(other) = self.owners.insert((space, at), variable) {
                            fail!(
                                "location {}, component {} of {} already holds {}",
                                at / 4,
                                at % 4,
                                self.entry,
                                cx.show(other)
                            );
                        }
                    }
                    location += u64::from(components(cx, ty).div_ceil(4));
                }
            }
        }
        Ok(())
    }
}
