//! The declaration of a family of ops, from which its parser, printer and verifier follow.

pub(crate) mod classes;
mod parse;
mod print;
mod property;
mod slots;
mod template;
mod verify;

use spirelet_ir::{Ir, Op, OpDef, OpState, Parser, Result, SymbolTables, Syntax, Traits};

pub(crate) use property::{Kind, Property, parse_mixed, print_mixed};
pub use property::{Mixed, mixed};
pub use slots::operands;
pub(crate) use slots::{Count, SEGMENT_SIZES, Slot, TypeRule, many, one, optional, set_segments};

type Rule = fn(&Ir, Op) -> Result<()>;
type SymbolRule = fn(&Ir, Op, &SymbolTables) -> Result<()>;
type Namer = fn(&Ir, Op, usize, &mut String);
type Completion = fn(&mut Parser<'_>, &mut OpState) -> Result<()>;

/// What stands after an op's name.
#[derive(Clone, Copy)]
pub(crate) enum Text {
    /// A pattern in the language of the `template` module.
    Template(&'static str),
    /// Code, for what that language cannot say. Its printer sees only sound ops.
    Custom(&'static Syntax),
}

/// What the ops of one family share.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    pub traits: Traits,
    pub operands: &'static [Slot],
    pub results: &'static [Slot],
    pub properties: &'static [Property],
    /// The fewest and the most regions.
    pub regions: (usize, usize),
    /// The fewest and the most successors.
    pub edges: (usize, usize),
    pub text: Text,
    /// Adds what a template leaves unsaid, once the operands are known.
    pub complete: Option<Completion>,
    /// What the slots and properties cannot say. It runs only if they all hold.
    pub rule: Option<Rule>,
    pub symbol_rule: Option<SymbolRule>,
    pub name_result: Option<Namer>,
    pub sets_default_dialect: bool,
}

impl Form {
    /// An op with no parts, and any side effect.
    pub const EMPTY: Self = Self {
        traits: Traits::NONE,
        operands: &[],
        results: &[],
        properties: &[],
        regions: (0, 0),
        edges: (0, 0),
        text: Text::Template("#"),
        complete: None,
        rule: None,
        symbol_rule: None,
        name_result: None,
        sets_default_dialect: false,
    };

    /// An op with no parts and no side effect.
    pub const PURE: Self = Self { traits: Traits::PURE, ..Self::EMPTY };

    /// A terminator that hands values to the op around it.
    pub const YIELD: Self = Self {
        traits: Traits::PURE.and(Traits::TERMINATOR),
        operands: &[many("operands", classes::ANY)],
        text: Text::Template("#{ $operands : &operands}"),
        ..Self::EMPTY
    };

    /// The same for exactly one value.
    pub const YIELD_ONE: Self = Self {
        operands: &[one("result", classes::ANY)],
        text: Text::Template(" $result# : &result"),
        ..Self::YIELD
    };

    /// The row of the IR's table for an op of this form.
    pub const fn def(
        &self,
        name: &'static str,
        traits: Traits,
        properties: &'static [&'static str],
    ) -> OpDef {
        OpDef {
            traits: self.traits.and(traits),
            properties,
            syntax: Some(&Syntax { parse: parse::op, print: print::op }),
            verify: Some(verify::op),
            verify_symbols: self.symbol_rule,
            name_result: self.name_result,
            sets_default_dialect: self.sets_default_dialect,
            ..OpDef::new(name)
        }
    }

    pub const fn property_count(&self) -> usize {
        self.properties.len() + self.has_segments() as usize
    }

    pub const fn property_names<const N: usize>(&self) -> [&'static str; N] {
        let (mut names, mut at) = ([SEGMENT_SIZES; N], 0);
        while at < self.properties.len() {
            names[at] = self.properties[at].name;
            at += 1;
        }
        names
    }

    /// Whether the op must say how many operands each slot has.
    const fn has_segments(&self) -> bool {
        slots::variable_count(self.operands) > 1
    }

    fn property(&self, name: &str) -> Option<&'static Property> {
        self.properties.iter().find(|property| property.name == name)
    }

    /// The operand slots, then the result slots.
    fn slots(&self) -> impl Iterator<Item = &'static Slot> + use<> {
        self.operands.iter().chain(self.results)
    }

    fn slot_number(&self, name: &str) -> Option<usize> {
        self.slots().position(|slot| slot.name == name)
    }
}

/// Names each result after its slot: `%low, %high`.
pub(crate) fn name_by_slot(ir: &Ir, op: Op, number: usize, name: &mut String) {
    let slots = crate::table::form(ir.kind(op)).results;
    let ranges = slots::divide(slots, ir.results(op).len()).unwrap_or_default();
    let starts_here = |at: &usize| ranges[*at].start == number && !ranges[*at].is_empty();
    name.extend((0..ranges.len()).find(starts_here).map(|at| slots[at].name));
}

/// Names the result after its op: `%subview`.
pub(crate) fn name_by_op(ir: &Ir, op: Op, _: usize, name: &mut String) {
    name.extend(ir.name(op).rsplit('.').next());
}
