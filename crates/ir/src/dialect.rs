//! What a dialect tells the IR: a table of ops, and hooks for its types and attributes.

use crate::{Attr, Ir, Op, OpState, Parser, Printer, Result, SymbolTables, Type};

/// A dialect's slot in an [`Ir`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(missing_docs, reason = "each variant is the dialect of that name")]
pub enum DialectId {
    Builtin,
    Spirv,
    Func,
    Arith,
    Math,
    Index,
    MemRef,
    Scf,
    Cf,
    Vector,
    Complex,
    Tensor,
    Ub,
    Affine,
    Gpu,
    Bufferization,
    /// Ops that no dialect defines. They have a name and nothing else.
    Unregistered,
}

/// Which op something is. Dialects name their kinds as constants, for use in patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OpKind {
    /// The dialect that defines the op.
    pub dialect: DialectId,
    /// The op's row in [`Dialect::ops`].
    pub index: u16,
}

impl OpKind {
    /// The op in row `index` of a dialect's table.
    pub const fn new(dialect: DialectId, index: u16) -> Self {
        Self { dialect, index }
    }
}

/// Facts about an op that code outside its dialect relies on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(u16);

impl Traits {
    /// No known fact. In particular, the op may have any side effect.
    pub const NONE: Self = Self(0);
    /// Ends a block.
    pub const TERMINATOR: Self = Self(1);
    /// Has no side effect, and its results depend on its operands and attributes alone.
    pub const PURE: Self = Self(1 << 1);
    /// Changes nothing, but its results may depend on memory or on other invocations.
    pub const READS: Self = Self(1 << 2);
    /// Has just the effects of the ops in its regions.
    pub const RECURSIVE_EFFECTS: Self = Self(1 << 3);
    /// Its two operands can swap.
    pub const COMMUTATIVE: Self = Self(1 << 4);
    /// Yields its `value` attribute.
    pub const CONSTANT: Self = Self(1 << 5);
    /// Its regions use no value from outside.
    pub const ISOLATED: Self = Self(1 << 6);
    /// The ops directly inside it define symbols, each name once.
    pub const SYMBOL_TABLE: Self = Self(1 << 7);
    /// Its blocks need no terminator.
    pub const NO_TERMINATOR: Self = Self(1 << 8);
    /// In its regions, a use may come before its definition.
    pub const GRAPH: Self = Self(1 << 9);
    /// Its generic form counts the operands of each edge in `operandSegmentSizes`.
    pub const TWO_WAY_BRANCH: Self = Self(1 << 10);
    /// The same for a default edge and cases, which `case_operand_segments` counts.
    pub const SWITCH: Self = Self(1 << 11);

    /// Both sets of facts.
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether any of `other` holds.
    #[inline]
    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// The custom form of a family of ops: what stands after the op's name.
pub struct Syntax {
    /// Fills in a state that has only its kind and place.
    pub parse: fn(&mut Parser<'_>, &mut OpState) -> Result<()>,
    /// Prints the op, starting with its own space. `None` means that this form cannot say all
    /// that the op holds: what was printed is taken back, and the generic form is used.
    pub print: fn(&mut Printer<'_>, Op) -> Option<()>,
}

type OpVerifier = fn(&Ir, Op) -> Result<()>;
/// Checks the symbols that an op names.
pub type SymbolVerifier = fn(&Ir, Op, &SymbolTables) -> Result<()>;
type ResultNamer = fn(&Ir, Op, usize, &mut String);

/// One op: a row in its dialect's table. Errors from its rules get the op's place by default.
#[derive(Clone, Copy)]
pub struct OpDef {
    /// The full name, such as `spirv.IAdd`.
    pub name: &'static str,
    /// What other code may assume.
    pub traits: Traits,
    /// The attributes that the generic form prints between `<{` and `}>`.
    pub properties: &'static [&'static str],
    /// The custom form. Without one, the op has only the generic form.
    pub syntax: Option<&'static Syntax>,
    /// Checked before the ops inside.
    pub verify: Option<OpVerifier>,
    /// Checked after the ops inside.
    pub verify_regions: Option<OpVerifier>,
    /// Checked once the enclosing symbol table is known to be sound.
    pub verify_symbols: Option<SymbolVerifier>,
    /// Writes a name for the result with the given number, or nothing to have it numbered.
    /// It may depend only on the op's kind, attributes and result types.
    pub name_result: Option<ResultNamer>,
    /// Whether ops of this op's dialect drop their prefix directly inside it.
    pub sets_default_dialect: bool,
}

impl OpDef {
    /// An op about which only the name is known.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            traits: Traits::NONE,
            properties: &[],
            syntax: None,
            verify: None,
            verify_regions: None,
            verify_symbols: None,
            name_result: None,
            sets_default_dialect: false,
        }
    }
}

type Reader<T> = fn(&mut Parser<'_>, &str) -> Result<T>;
type SignatureRule = fn(&Ir, Op, &str, Attr, Option<Type>) -> Result<()>;
type AttrRule = fn(&Ir, Op, &str, Attr) -> Result<()>;

/// How a dialect writes what MLIR would refuse in a type, or drop from an op. The type or the op is
/// written without those details, and a *note* gives them: at the start of the type's module, or
/// right after the op. Notes exist only in text: the printer adds them, and the parser takes them out.
#[derive(Clone, Copy)]
pub struct TextNotes {
    /// The op that a note is written as.
    pub kind: OpKind,
    /// The types under a root that get a note, each after the module that is to hold the note.
    pub choose: fn(&Ir, Op) -> Vec<(Op, Type)>,
    /// Prints the note for a type, as a whole op.
    pub print: fn(&mut Printer<'_>, Type),
    /// Moves the notes under a root that has just been parsed into their types and ops.
    pub absorb: fn(&mut Ir, Op) -> Result<()>,
}

impl TextNotes {
    /// The attribute of a note on an op that holds the op's name.
    pub const SUBJECT: &str = "of";
}

/// A namespace of ops, types and attributes.
pub struct Dialect {
    /// Its slot.
    pub id: DialectId,
    /// Its prefix, such as `spirv`.
    pub name: &'static str,
    /// Its ops, by [`OpKind::index`].
    pub ops: &'static [OpDef],
    /// Reads what follows `!dialect.name`, given the name.
    pub parse_type: Option<Reader<Type>>,
    /// Prints one of its types whole, from the `!`.
    pub print_type: Option<fn(&mut Printer<'_>, Type)>,
    /// Its notes, if it has any.
    pub notes: Option<TextNotes>,
    /// Reads what follows `#dialect.name` or `#dialect<name`, given the name.
    pub parse_attr: Option<Reader<Attr>>,
    /// Prints one of its attributes whole, from the `#`.
    pub print_attr: Option<fn(&mut Printer<'_>, Attr)>,
    /// Rewrites one of its ops that was read in generic form, where versions of MLIR differ.
    pub respell_generic: Option<fn(&mut Ir, &mut OpState)>,
    /// Checks an attribute, on any op, whose name has this dialect's prefix.
    pub verify_attr: Option<AttrRule>,
    /// The same for an attribute on a function's result, or on an argument of the given type.
    pub verify_signature_attr: Option<SignatureRule>,
    /// Whether the syntax of its ops looks at nothing but their attributes and types, and always
    /// has the dialect's prefix. Repeated ops are then read and printed much faster.
    pub ops_stand_alone: bool,
}

impl Dialect {
    /// A dialect with ops and nothing else.
    pub const fn new(id: DialectId, name: &'static str, ops: &'static [OpDef]) -> Self {
        Self {
            id,
            name,
            ops,
            parse_type: None,
            print_type: None,
            notes: None,
            parse_attr: None,
            print_attr: None,
            respell_generic: None,
            verify_attr: None,
            verify_signature_attr: None,
            ops_stand_alone: false,
        }
    }

    /// The op with this full name.
    pub fn find(&self, name: &str) -> Option<OpKind> {
        let index = self.ops.iter().position(|def| def.name == name)?;
        Some(OpKind::new(self.id, index as u16))
    }
}
