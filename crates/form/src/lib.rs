//! The one engine for the syntax of ops, in every dialect.
//!
//! A [`Form`] declares what a family of ops has: named slots of operands and results, properties,
//! regions and edges, and a [template](Notation::Template) for its text. A dialect turns each form
//! into an [`OpFormat`] at compile time, and that parses, prints and verifies the ops. A form adds
//! code only for what its data cannot say.
//!
//! Printing never loses anything: where a template cannot say all that an op holds, the printer
//! declines and the op keeps its generic form.

mod content;
mod parse;
mod print;
mod property;
mod shared;
mod slots;
mod template;
mod verify;

use spirelet_ir::{
    Ir, Op, OpDef, OpKind, OpState, Parser, Result, SymbolVerifier, Syntax, Traits, Value,
};

pub use content::{AttrSyntax, Content, DYNAMIC, Enumeration, Mixed, parse_mixed, print_mixed};
pub use print::has_only;
pub use property::Property;
pub use shared::{
    ARG_ATTRS, FUNCTION_TYPE, RES_ATTRS, SYMBOL_NAME, check_interface_attrs, extents_agree,
    function_type, parse_switch, print_switch, shapes_agree,
};
pub use slots::{
    ANY, SEGMENT_SIZES, SlotType, TypeClass, TypePart, ValueSlot, many, one, optional, set_segments,
};
pub use verify::function_around;

use slots::Division;
use template::Script;

/// Checks an op.
pub type OpRule = fn(&Ir, Op) -> Result<()>;

/// What stands after an op's name.
#[derive(Clone, Copy)]
pub enum Notation {
    /// The text that is printed, with these marks in it. The parser ignores its spaces.
    ///
    /// | Mark | Stands for |
    /// |---|---|
    /// | `$name` | The operands in a slot, or a property. For a result, only that it exists |
    /// | `&name` | The types in a slot |
    /// | `~` | `(operand types) -> result types` |
    /// | `#` | The other attributes, with a space before them |
    /// | `^` | A successor and its arguments |
    /// | `@` | A region |
    /// | `{…}` | A part that is written only if the first slot or property in it is there, and is not the default |
    /// | `_` | A space, unless one was just printed |
    /// | `?` | A stray space of MLIR's, which readable text leaves out |
    Template(&'static str),
    /// Code, for what a template cannot say. Its printer may count on the right number of
    /// operands, results, regions and successors.
    Custom(&'static Syntax),
}

/// Where an op may stand.
#[derive(Clone, Copy)]
pub enum Habitat {
    /// There is no rule.
    Anywhere,
    /// At any depth inside a function of any dialect.
    Function,
    /// Directly inside a module of any dialect.
    Module,
    /// Directly inside one of these.
    Parent(&'static [OpKind]),
}

/// What the ops of one family share.
#[derive(Clone, Copy)]
pub struct Form {
    /// What other code may assume.
    pub traits: Traits,
    /// If several of them vary in size, the op counts them in [`SEGMENT_SIZES`].
    pub operands: &'static [ValueSlot],
    /// Those that vary in size share the results equally.
    pub results: &'static [ValueSlot],
    /// The attributes that belong to the op.
    pub properties: &'static [Property],
    /// The fewest and the most regions.
    pub regions: (usize, usize),
    /// The fewest and the most successors.
    pub edges: (usize, usize),
    /// Where the op may stand.
    pub home: Habitat,
    /// Its custom form.
    pub text: Notation,
    /// Adds what a template leaves unsaid, once the operands are known.
    pub complete: Option<fn(&mut Parser<'_>, &mut OpState) -> Result<()>>,
    /// What the fields above cannot say. It runs only if they all hold.
    pub rule: Option<OpRule>,
    /// Runs after the rules of the ops inside.
    pub region_rule: Option<OpRule>,
    /// Runs once the symbol table around the op is known to be sound.
    pub symbol_rule: Option<SymbolVerifier>,
    /// As in [`OpDef::name_result`].
    pub name_result: Option<fn(&Ir, Op, usize, &mut String)>,
    /// As in [`OpDef::sets_default_dialect`].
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
        home: Habitat::Anywhere,
        text: Notation::Template("#"),
        complete: None,
        rule: None,
        region_rule: None,
        symbol_rule: None,
        name_result: None,
        sets_default_dialect: false,
    };

    /// An op with no parts and no side effect.
    pub const PURE: Self = Self { traits: Traits::PURE, ..Self::EMPTY };

    /// A terminator that hands values to the op around it.
    pub const YIELD: Self = Self {
        traits: Traits::PURE.and(Traits::TERMINATOR),
        operands: &[many("operands", ANY)],
        text: Notation::Template("#{ $operands : &operands}"),
        ..Self::EMPTY
    };

    /// The same for exactly one value.
    pub const YIELD_ONE: Self = Self {
        operands: &[one("result", ANY)],
        text: Notation::Template(" $result# : &result"),
        ..Self::YIELD
    };

    /// The slot with this number. Operands come first, and then results.
    #[inline]
    const fn slot(&self, number: usize) -> &'static ValueSlot {
        match number.checked_sub(self.operands.len()) {
            Some(result) => &self.results[result],
            None => &self.operands[number],
        }
    }

    const fn slot_count(&self) -> usize {
        self.operands.len() + self.results.len()
    }
}

const MOST_PROPERTIES: usize = 10;

/// A [`Form`] whose names have become numbers, so that no op pays for looking them up.
#[derive(Clone, Copy)]
pub struct OpFormat {
    /// What it was made from.
    pub form: Form,
    script: Script,
    has_segments: bool,
    /// The name of each property, then [`SEGMENT_SIZES`] to the end.
    property_names: [&'static str; MOST_PROPERTIES],
}

impl OpFormat {
    /// Meant for constants, where a template that names an unknown slot, or that leaves out an
    /// operand, fails the build.
    pub const fn new(form: Form) -> Self {
        let (mut property_names, mut at) = ([SEGMENT_SIZES; MOST_PROPERTIES], 0);
        while at < form.properties.len() {
            property_names[at] = form.properties[at].name;
            at += 1;
        }
        let has_segments = slots::variable_count(form.operands) > 1;
        Self { form, script: Script::compile(&form), has_segments, property_names }
    }

    /// The row of the IR's table for an op of this form. `base` gives its name, more traits, and
    /// the dialect's `syntax` and `verify`, which find the format of an op and call it.
    pub const fn define(&'static self, base: OpDef) -> OpDef {
        let count = self.form.properties.len() + self.has_segments as usize;
        OpDef {
            traits: self.form.traits.and(base.traits),
            properties: self.property_names.split_at(count).0,
            verify_regions: self.form.region_rule,
            verify_symbols: self.form.symbol_rule,
            name_result: self.form.name_result,
            sets_default_dialect: self.form.sets_default_dialect,
            ..base
        }
    }

    /// The operands of `op` in the slot called `name`.
    pub fn operands<'a>(&self, ir: &'a Ir, op: Op, name: &str) -> &'a [Value] {
        let slot = self.form.operands.iter().position(|slot| slot.name == name);
        slot.zip(Division::new(ir, op, self)).map_or(&[], |(slot, values)| values.operands(slot))
    }

    /// The name of the slot whose first value is the result with this number.
    pub fn result_name(&self, ir: &Ir, op: Op, number: usize) -> Option<&'static str> {
        let (values, first) = (Division::new(ir, op, self)?, ir.own_operands(op).len() + number);
        let starts_here = |&slot: &usize| values.range(slot).next() == Some(first);
        (0..self.form.slot_count()).find(starts_here).map(|slot| self.form.slot(slot).name)
    }
}
