//! Words to IR.
//!
//! Any well-formed binary is taken, valid or not. Types and constants are converted when first
//! used, so nothing in the result depends on id numbers or on the order of their declarations.

mod anchors;
mod constants;
mod constructs;
mod decorations;
mod flow;
mod function;
mod globals;
mod graph;
mod handles;
mod instruction;
mod operands;
mod structure;
mod types;
mod values;

use hashbrown::{HashMap, HashSet};
use spirelet_grammar::{Decoration, ExtSet, Opcode, limits};
use spirelet_ir::{
    Attr, Error, Ident, Ir, Op, OpKind, OpState, Origin, Place, PlainOpMap, Result, Type, Value,
    deeper,
};
use spirelet_words::{Id, Inst, Module, Str};

use self::constants::Constant;
use self::handles::Handles;
use self::instruction::Tails;
use self::values::{GlobalValue, RegionScopes};
use crate::TranslateQuirks;
use crate::gaps::mark_if_incomplete;
use crate::strip::strip_debug;

/// How to import.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImportOptions {
    /// Leave out names, lines, source text and debug info.
    pub strip_debug: bool,
    /// The habits of `mlir-translate` to follow.
    pub quirks: TranslateQuirks,
    /// Leave every selection and loop as blocks with a merge marker, and make no regions.
    pub flat: bool,
}

/// The binary as a `spirv.module` that is in no block.
pub fn import(ir: &mut Ir, words: &[u32], options: &ImportOptions) -> Result<Op> {
    let module = Module::parse(words).map_err(malformed)?;
    require_whole(&module)?;
    if options.strip_debug {
        return import(
            ir,
            &strip_debug(&module),
            &ImportOptions { strip_debug: false, ..*options },
        );
    }
    // Constants and addresses are repeated in the blocks that use them.
    ir.reserve(module.instruction_count() * 3 / 2);
    let mut convert = |anchors: &[Id]| {
        let mut importer = Importer::new(ir, &module, options.quirks);
        importer.flat = options.flat;
        importer.expect_anchors(anchors);
        importer.module().map(|op| (op, importer.known.anchors))
    };
    let (op, anchors) = convert(&[])?;
    let op = if anchors.is_empty() { op } else { convert(&anchors)?.0 };
    if !options.quirks.trusts_the_text {
        mark_if_incomplete(ir, op, &module);
    }
    Ok(op)
}

/// Refuses a binary that was cut between two instructions, whose text would hide the loss.
fn require_whole(module: &Module<'_>) -> Result<()> {
    let end = module.words().len();
    let has = |opcode| module.globals().any(|inst| inst.opcode() == opcode);
    let last = module.functions().last().map(|it| module.insts_in(it.clone()));
    let missing = match last.map(|mut insts| insts.any(|it| it.opcode() == Opcode::FunctionEnd)) {
        Some(false) => "the `OpFunctionEnd` of its last function",
        None if !has(Opcode::MemoryModel) => "its `OpMemoryModel`",
        None if has(Opcode::EntryPoint) => "the function of its entry point",
        _ => return Ok(()),
    };
    let message = format!("the binary is cut short: it ends before {missing}");
    Err(Error::new(message).at(Place::Word(end as u32)))
}

fn malformed(problem: spirelet_words::Error) -> Error {
    Error::new(problem.message).at(Place::Word(problem.offset as u32))
}

/// An error at an instruction.
#[cold]
fn error(inst: Inst<'_>, message: impl Into<String>) -> Error {
    malformed(inst.error(message))
}

/// What an id has become.
#[derive(Clone, Copy)]
enum Converted {
    /// Nothing yet.
    Unmet,
    /// A type, and how deeply types nest in it.
    Type(Type, u16),
    /// A struct whose members are being converted, with its handle once it needs one.
    OpenStruct(Option<Ident>),
    /// A module-level value, as an index into `Importer::globals`.
    Global(u32),
    /// A value in a function, with the scope that it can be seen in.
    Local(Value, u32),
    /// An op with a void result, which gets a value only if something uses it.
    Void(Op, u32),
    /// The stand-in for a value that was used before its definition.
    Awaited(Value),
}

/// Where an id's name is, and whether it has decorations or an anchor. It is one word, so that a
/// table of them starts as untouched pages.
#[derive(Clone, Copy)]
struct Notes(u32);

impl Notes {
    /// No offset is this large.
    const DECORATED: u32 = 1 << 31;
    const ANCHORED: u32 = 1 << 30;

    /// The offset of its `OpName`.
    fn name(self) -> Option<usize> {
        Some((self.0 & !(Self::DECORATED | Self::ANCHORED)) as usize).filter(|&offset| offset > 0)
    }

    fn is_decorated(self) -> bool {
        self.0 & Self::DECORATED != 0
    }

    /// Whether it has a name or an anchor.
    fn is_mentioned(self) -> bool {
        self.0 & !Self::DECORATED != 0
    }

    fn is_anchored(self) -> bool {
        self.0 & Self::ANCHORED != 0
    }
}

struct Importer<'a> {
    ir: &'a mut Ir,
    module: &'a Module<'a>,
    quirks: TranslateQuirks,
    known: KnownIds<'a>,
    scopes: RegionScopes,
    /// The SSA operands of the instruction being converted.
    operands: Vec<Value>,
    flat: bool,
    /// The location that the `OpLine` in force gives.
    line: Option<Attr>,
    /// How many conversions are waiting for the current one.
    depth: usize,
}

/// What has been found out about the module's ids so far.
struct KnownIds<'a> {
    /// By id.
    entries: Vec<Converted>,
    notes: Vec<u32>,
    member_names: HashMap<(Id, u32), Str<'a>>,
    symbols: HashMap<Id, Ident>,
    symbol_handles: Handles,
    struct_handles: Handles,
    /// The types that an `OpCopyLogical` converts between, and that must therefore stay distinct.
    copied_types: HashSet<Id>,
    /// The literal structs and copied arrays so far, so that a twin can be told apart.
    distinct_types: HashSet<Type>,
    twin_count: u32,
    /// The decorated types that have no place for decorations, in the order of their first use.
    decorated_types: Vec<Inst<'a>>,
    /// The labels and values in functions that have been given a symbol.
    anchors: Vec<Id>,
    composites: HashMap<Id, Option<Constant>>,
    strings: HashMap<Id, Ident>,
    /// The sets that are imported under another name than the grammar's, with that name.
    revisions: HashMap<ExtSet, Str<'a>>,
    globals: Vec<GlobalValue>,
    /// Equal constants have one index.
    global_indices: PlainOpMap<u32>,
    /// The constants that have been given a symbol, but no op yet.
    hoisted: Vec<Inst<'a>>,
    tails: Tails,
    decoration_names: HashMap<(Decoration, bool), Ident>,
}

impl<'a> Importer<'a> {
    fn new(ir: &'a mut Ir, module: &'a Module<'a>, quirks: TranslateQuirks) -> Self {
        let bound = module.header().bound as usize;
        let mut notes = vec![0; bound];
        let mut member_names = HashMap::new();
        // Of several names the last counts, as in Khronos's tools.
        for inst in module.globals() {
            match (inst.opcode(), notes.get_mut(inst.word(1) as usize)) {
                (Opcode::Name, Some(notes)) if !inst.string(2).is_empty() => {
                    *notes = inst.offset() as u32
                }
                (Opcode::MemberName, _)
                    if !quirks.drops_inner_names && !inst.string(3).is_empty() =>
                {
                    member_names.insert((inst.word(1), inst.word(2)), inst.string(3));
                }
                _ => {}
            }
        }
        for decorated in module.all_decorations().iter().filter(|it| it.member.is_none()) {
            if let Some(notes) = notes.get_mut(decorated.target as usize) {
                *notes |= Notes::DECORATED;
            }
        }
        let known = KnownIds {
            entries: vec![Converted::Unmet; bound],
            notes,
            member_names,
            symbols: HashMap::new(),
            symbol_handles: Handles::default(),
            struct_handles: Handles::default(),
            copied_types: types::copied_types(module),
            distinct_types: HashSet::new(),
            twin_count: 0,
            decorated_types: Vec::new(),
            anchors: Vec::new(),
            composites: HashMap::new(),
            strings: HashMap::new(),
            revisions: HashMap::new(),
            globals: Vec::new(),
            global_indices: PlainOpMap::default(),
            hoisted: Vec::new(),
            tails: Tails::default(),
            decoration_names: HashMap::new(),
        };
        Self {
            scopes: RegionScopes::new(ir),
            operands: Vec::new(),
            ir,
            module,
            quirks,
            flat: false,
            known,
            line: None,
            depth: 0,
        }
    }

    #[inline]
    fn entry(&self, id: Id) -> Converted {
        self.known.entries.get(id as usize).copied().unwrap_or(Converted::Unmet)
    }

    #[inline]
    fn notes(&self, id: Id) -> Notes {
        Notes(self.known.notes.get(id as usize).copied().unwrap_or_default())
    }

    #[inline]
    fn name(&self, id: Id) -> Option<Str<'a>> {
        Some(self.module.inst_at(self.notes(id).name()?)?.string(2))
    }

    fn ident(&mut self, text: Str<'_>) -> Ident {
        self.ir.ident(text.to_bytes())
    }

    /// The text of an `OpString`.
    fn string(&mut self, string: Inst<'a>) -> Ident {
        let (ir, text) = (&mut *self.ir, string.string(2));
        *self.known.strings.entry(string.word(1)).or_insert_with(|| ir.ident(text.to_vec()))
    }

    /// Obeys an `OpLine` or an `OpNoLine`.
    fn follow_line(&mut self, inst: Inst<'a>) -> Result<()> {
        self.line = None;
        if inst.opcode() == Opcode::Line {
            let id = inst.word(1);
            let file = self.module.def(id).filter(|it| it.opcode() == Opcode::String);
            let file = file.ok_or_else(|| {
                error(inst, format!("expected a string as the file, found %{id}"))
            })?;
            let file = self.string(file);
            self.line = Some(self.ir.file_location(file, inst.word(2), inst.word(3)));
        }
        Ok(())
    }

    /// An op that comes from `inst`, on the line in force.
    #[inline]
    fn state(&self, kind: OpKind, inst: Inst<'_>) -> OpState {
        let mut state = OpState::new(kind);
        state.origin = self.origin(inst);
        state
    }

    #[inline]
    fn origin(&self, inst: Inst<'_>) -> Origin {
        Origin { place: Place::Word(inst.offset() as u32), location: self.line }
    }

    /// Runs a step that may come back here, within the limit on nesting.
    fn nested<T>(
        &mut self,
        inst: Inst<'_>,
        step: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth >= limits::TYPE_DEPTH {
            return Err(too_deep(inst));
        }
        self.depth += 1;
        let outcome = deeper(|| step(self));
        self.depth -= 1;
        outcome
    }
}

fn too_deep(inst: Inst<'_>) -> Error {
    let limit = limits::TYPE_DEPTH;
    error(
        inst,
        format!("this declaration contains itself, or nests over the limit of {limit} deep"),
    )
}
