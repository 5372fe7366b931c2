//! Checking an op against its form.

use spirelet_ir::{Error, Ir, Op, OpKind, Result, Traits, Type};

use crate::slots::{Division, MOST_SLOTS, Multiplicity, divide};
use crate::{Habitat, OpFormat, SEGMENT_SIZES, SlotType, ValueSlot};

impl OpFormat {
    /// Checks all that the form declares, and then its rule.
    #[inline]
    pub fn verify(&self, ir: &Ir, op: Op) -> Result<()> {
        self.check_parts(ir, op)?;
        self.form.rule.map_or(Ok(()), |rule| rule(ir, op))
    }

    /// Checks the number of the op's parts, its properties, its types and its place.
    pub fn check_parts(&self, ir: &Ir, op: Op) -> Result<()> {
        if let Some((what, found, (fewest, most))) = self.miscount(ir, op) {
            let bound = if fewest == most { "" } else { "at least " };
            return Err(ir.error(op, format!("has {found} {what}, but takes {bound}{fewest}")));
        }
        let values = Division::new(ir, op, self).ok_or_else(|| self.wrong_arity(ir, op))?;
        self.form.properties.iter().try_for_each(|property| property.check(ir, op, self))?;
        // A type of the wrong class is the cause, and the types that follow from it are not.
        self.check_types(ir, op, &values, true)?;
        self.check_types(ir, op, &values, false)?;
        check_home(ir, op, self.form.home)
    }

    /// Whether the op's operands and results fill the slots, each with types of its class.
    pub fn has_right_classes(&self, ir: &Ir, op: Op) -> bool {
        Division::new(ir, op, self).is_some_and(|it| self.check_types(ir, op, &it, true).is_ok())
    }

    /// Whether the op has the wrong number of regions or successors: their name, number and bounds.
    #[inline]
    pub(crate) fn miscount(
        &self,
        ir: &Ir,
        op: Op,
    ) -> Option<(&'static str, usize, (usize, usize))> {
        let regions = ("regions", ir.regions(op).len(), self.form.regions);
        let edges = ("successors", ir.successors(op).len(), self.form.edges);
        [regions, edges]
            .into_iter()
            .find(|&(_, found, (fewest, most))| found < fewest || found > most)
    }

    #[inline]
    fn check_types(&self, ir: &Ir, op: Op, values: &Division<'_>, of_classes: bool) -> Result<()> {
        for number in 0..self.form.slot_count() {
            let slot = self.form.slot(number);
            if !slot.is_checked || matches!(slot.ty, SlotType::In(_)) != of_classes {
                continue;
            }
            let source = values.ty(self.script.sources[number].into());
            if let Some(found) = values.types(number).find(|&ty| !slot.ty.holds(ir, source, ty)) {
                return Err(wrong_type(
                    ir,
                    ir.kind(op),
                    slot,
                    &describe(ir, slot.ty, source),
                    found,
                ));
            }
        }
        Ok(())
    }

    #[cold]
    fn wrong_arity(&self, ir: &Ir, op: Op) -> Error {
        let (form, results) = (&self.form, ir.results(op).len());
        let (what, slots, found) = match divide(form.results, results, None, &mut [0; MOST_SLOTS]) {
            Some(()) => ("operands", form.operands, ir.own_operands(op).len()),
            None => ("results", form.results, results),
        };
        let spell = |slot: &ValueSlot| match slot.count {
            Multiplicity::One => slot.name.to_owned(),
            Multiplicity::Optional => format!("{}?", slot.name),
            Multiplicity::Many => format!("{}...", slot.name),
        };
        let wanted = slots.iter().map(spell).collect::<Vec<_>>().join(", ");
        let error = ir.error(op, format!("has {found} {what}, which do not fit ({wanted})"));
        if what == "operands" && self.has_segments {
            return error
                .with_help(format!("`{SEGMENT_SIZES}` must count the operands of each group"));
        }
        error
    }
}

/// The types that follow a rule, given the type of the slot that the rule names.
#[cold]
fn describe(ir: &Ir, rule: SlotType, source: Type) -> String {
    match rule {
        SlotType::In(class) => class.text.to_owned(),
        SlotType::Is(ty) => format!("`{}`", ir.type_text(ty)),
        SlotType::Named(dialect, name) => {
            format!("`!{}.{name}`", ir.dialect(dialect).map_or("", |it| it.name))
        }
        SlotType::Same(name) => format!("`{}`, like `{name}`", ir.type_text(source)),
        SlotType::PartOf(part, name) => match (part.of)(ir, source) {
            Some(ty) => format!("`{}`, the {} of `{name}`", ir.type_text(ty), part.text),
            None => format!("the {} of `{name}`, which has none", part.text),
        },
        SlotType::BoolsOf(name) => format!("`i1` in the shape of `{name}`"),
    }
}

#[cold]
pub(crate) fn wrong_type(
    ir: &Ir,
    kind: OpKind,
    slot: &ValueSlot,
    wanted: &str,
    found: Type,
) -> Error {
    let (op, slot, found) = (ir.kind_name(kind), slot.name, ir.type_text(found));
    Error::new(format!("`{op}` needs `{slot}` to be {wanted}, but found `{found}`"))
}

#[inline]
fn check_home(ir: &Ir, op: Op, home: Habitat) -> Result<()> {
    let is_module = |op| ir.has_trait(op, Traits::SYMBOL_TABLE);
    let place = match home {
        Habitat::Function if function_around(ir, op).is_none() => "inside a function".to_owned(),
        Habitat::Module if !ir.parent_op(op).is_none_or(is_module) => {
            "directly inside a module".to_owned()
        }
        Habitat::Parent(kinds)
            if !ir.parent_op(op).is_some_and(|it| kinds.contains(&ir.kind(it))) =>
        {
            let names: Vec<&str> = kinds.iter().map(|&kind| ir.kind_name(kind)).collect();
            format!("directly inside `{}`", names.join("` or `"))
        }
        _ => return Ok(()),
    };
    Err(ir.error(op, format!("belongs {place}")))
}

/// The function, of any dialect, that holds `op`.
#[inline]
pub fn function_around(ir: &Ir, op: Op) -> Option<Op> {
    let boundary = Traits::ISOLATED.and(Traits::SYMBOL_TABLE);
    let outer = ir.ancestors(op).skip(1).find(|&outer| ir.has_trait(outer, boundary));
    outer.filter(|&outer| !ir.has_trait(outer, Traits::SYMBOL_TABLE))
}
