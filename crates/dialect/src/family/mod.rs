//! Families: ops that share their operands, attributes, syntax and rules.
//!
//! A [`Family`] is data. One parser and printer ([`form`]) and one verifier ([`check`]) serve them
//! all, and a family adds a function only for what its data cannot say.

pub(crate) mod check;
pub(crate) mod class;
pub(crate) mod form;
mod hints;
pub(crate) mod property;
mod slot;

use spirelet_ir::{Ir, Op, OpKind, OpState, Parser, Printer, Result, SymbolTables};

pub(crate) use check::Subject;
pub(crate) use slot::{Slot, Tie, many, one, optional};

use form::Piece;
use property::Property;

pub(crate) type Rule = fn(Subject<'_>) -> Result<()>;
type Parse = fn(&mut Parser<'_>, &mut OpState) -> Result<()>;
type Print = fn(&mut Printer<'_>, Op) -> Option<()>;
type SymbolRule = fn(&Ir, Op, &SymbolTables) -> Result<()>;
type RegionRule = fn(&Ir, Op) -> Result<()>;
type Namer = fn(&Ir, Op, usize, &mut String);

const MOST_PROPERTIES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Family {
    pub ops: &'static [OpKind],
    /// Those that occur once, then at most one that may occur less or more often.
    pub operands: &'static [Slot],
    pub result: Option<Slot>,
    pub properties: &'static [Property],
    /// The name of each property, for the op table, then blanks.
    pub property_names: [&'static str; MOST_PROPERTIES],
    pub regions: usize,
    /// The fewest and the most.
    pub successors: (usize, usize),
    pub home: Home,
    pub form: Form,
    /// Runs once all of the above is known to hold.
    pub rule: Option<Rule>,
    pub region_rule: Option<RegionRule>,
    pub symbol_rule: Option<SymbolRule>,
    pub namer: Option<Namer>,
}

/// Where an op may stand.
#[derive(Clone, Copy)]
pub(crate) enum Home {
    Anywhere,
    /// At any depth inside a function of any dialect.
    Function,
    /// Directly inside a module of any dialect.
    Module,
    /// Directly inside one of these.
    Parent(&'static [OpKind]),
}

/// What stands after an op's name.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Pieces(&'static [Piece]),
    /// The printer may count on the right number of operands, results, regions and successors.
    Own(Parse, Print),
}

/// A family with no operand, no result and no syntax but a dictionary.
pub(crate) const fn family(ops: &'static [OpKind]) -> Family {
    Family {
        ops,
        operands: &[],
        result: None,
        properties: &[],
        property_names: [""; MOST_PROPERTIES],
        regions: 0,
        successors: (0, 0),
        home: Home::Anywhere,
        form: Form::Pieces(&[Piece::Dict]),
        rule: None,
        region_rule: None,
        symbol_rule: None,
        namer: None,
    }
}

impl Family {
    /// The same family for other ops.
    pub const fn of(self, ops: &'static [OpKind]) -> Self {
        Self { ops, ..self }
    }

    pub const fn takes(self, operands: &'static [Slot]) -> Self {
        Self { operands, ..self }
    }

    pub const fn gives(self, class: &'static class::Class, tie: Tie) -> Self {
        Self { result: Some(one("result", class).tied(tie)), ..self }
    }

    pub const fn with(mut self, properties: &'static [Property]) -> Self {
        let mut at = 0;
        while at < properties.len() {
            self.property_names[at] = properties[at].name;
            at += 1;
        }
        Self { properties, ..self }
    }

    pub const fn inside(self, home: Home) -> Self {
        Self { home, ..self }
    }

    pub const fn written(self, pieces: &'static [Piece]) -> Self {
        Self { form: Form::Pieces(pieces), ..self }
    }

    pub const fn written_by(self, parse: Parse, print: Print) -> Self {
        Self { form: Form::Own(parse, print), ..self }
    }

    pub const fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    pub const fn symbol_rule(self, rule: SymbolRule) -> Self {
        Self { symbol_rule: Some(rule), ..self }
    }

    /// Gives the ops one region, and a rule that runs after those of the ops in it.
    pub const fn region(self, rule: RegionRule) -> Self {
        Self { regions: 1, region_rule: Some(rule), ..self }
    }

    /// How many operands every op has.
    #[inline]
    fn fixed_operands(&self) -> usize {
        self.operands.len() - usize::from(self.operands.last().is_some_and(|it| !it.is_single()))
    }

    /// The first part of which the op has a wrong number: its name, that number, and the bounds.
    #[inline(always)]
    fn miscount(&self, ir: &Ir, op: Op) -> Option<(&'static str, usize, (usize, usize))> {
        let bounds = |slots: &[Slot]| slots.last().map_or((0, 0), |it| it.bounds(slots.len() - 1));
        let check = |what, found, (fewest, most)| {
            (found < fewest || found > most).then_some((what, found, (fewest, most)))
        };
        check("operands", ir.own_operands(op).len(), bounds(self.operands))
            .or_else(|| check("results", ir.results(op).len(), bounds(self.result.as_slice())))
            .or_else(|| check("regions", ir.regions(op).len(), (self.regions, self.regions)))
            .or_else(|| check("successors", ir.successors(op).len(), self.successors))
    }
}
