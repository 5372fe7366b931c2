//! IR to words.
//!
//! The exporter walks the module once. Types and constants are declared when first needed, and
//! each is declared once. It trusts nothing about the IR: whatever it cannot encode is an error,
//! and whatever it can is left to the verifier, whose findings are traced back to their ops.

mod anchors;
mod blocks;
mod complete;
mod constants;
mod decorations;
mod flatten;
mod function;
mod globals;
mod graph;
mod instruction;
mod operands;
mod sections;
mod symbols;
mod tensors;
mod types;

use std::fmt::Display;

use hashbrown::HashMap;
use smallvec::SmallVec;
use spirelet_dialect::attrs::VceTriple;
use spirelet_dialect::modules;
use spirelet_environment::Target;
use spirelet_grammar::{CapabilitySet, Decoration, ExtSet, Instruction, ModuleSection, Opcode};
use spirelet_ir::{Attr, Error, Ident, Ir, Op, Result, Type, deeper, limits};
use spirelet_words::{Id, Module};

use self::anchors::Anchors;
use self::blocks::FunctionCode;
use self::instruction::Stencils;
use self::sections::Encoded;
pub use self::sections::Origins;
use self::symbols::ExportedSymbol;
use self::types::Recursion;
use crate::TranslateQuirks;
use crate::strip::strip_debug;

/// How to export.
#[derive(Clone, Copy, Default)]
pub struct ExportOptions<'a> {
    /// The environment that the module must be valid in.
    pub target: Option<&'a Target>,
    /// Leave out names, lines, source text and debug info.
    pub strip_debug: bool,
    /// The habits of `mlir-translate` to follow.
    pub quirks: TranslateQuirks,
    /// The rules to verify by. Their target is replaced with the one that the module is exported for.
    pub rules: spirelet_verify::Options<'a>,
}

/// The binary of `root`, which is a `spirv.module` or a module of any dialect around one.
pub fn export(ir: &mut Ir, root: Op, options: &ExportOptions<'_>) -> Result<Vec<u32>> {
    finish(ir, root, options, !options.quirks.trusts_the_text).map(|(words, _)| words)
}

/// The completed binary of `root`, valid or not, with the op that each instruction came from.
/// It is completed for `target` if it can be, and otherwise as if there were none.
pub fn export_unverified(
    ir: &mut Ir,
    root: Op,
    target: Option<&Target>,
) -> Result<(Vec<u32>, Origins)> {
    let mut attempt =
        |target| finish(ir, root, &ExportOptions { target, ..ExportOptions::default() }, false);
    let (words, encoded) = match attempt(target) {
        Err(_) if target.is_some() => attempt(None)?,
        outcome => outcome?,
    };
    let origins = encoded.origins(&words);
    Ok((words, origins))
}

/// A `spirv.module` encoded as it stands, neither completed nor verified, with the op that each
/// instruction came from.
pub fn export_draft(ir: &Ir, module: Op) -> Result<(Vec<u32>, Origins)> {
    let mut draft = encode_whole(ir, module, TranslateQuirks::default())?;
    let (words, _) = draft.take_words();
    let origins = draft.origins(&words);
    Ok((words, origins))
}

fn finish(
    ir: &mut Ir,
    root: Op,
    options: &ExportOptions<'_>,
    verifies: bool,
) -> Result<(Vec<u32>, Encoded)> {
    let module = find_module(ir, root)?;
    let written = complete::written_target(ir, module);
    let options = &ExportOptions { target: options.target.or(written.as_ref()), ..*options };
    let mut encoded = complete::encode(ir, module, options)?;
    // Some decorations only show in the whole binary. The second round finds none left to add.
    loop {
        let (words, functions) = encoded.take_words();
        let parsed = Module::parse(&words)
            .map_err(|problem| trace(ir, &encoded.origins(&words), vec![problem]))?;
        if complete::decorate(ir, module, &parsed, &mut encoded, options.quirks)? {
            encoded.put_back(&words[functions]);
            continue;
        }
        if verifies {
            verify(ir, &encoded, &parsed, options)?;
        }
        let stripped = options.strip_debug.then(|| strip_debug(&parsed));
        return Ok((stripped.unwrap_or(words), encoded));
    }
}

fn find_module(ir: &Ir, root: Op) -> Result<Op> {
    match modules(ir, root)[..] {
        [only] => Ok(only),
        [] => Err(Error::new("expected a `spirv.module`, found none")
            .at(ir
                .body(root)
                .and_then(|it| ir.first_op(it))
                .map_or(ir.place(root), |it| ir.place(it)))
            .with_help("`spirelet compile` turns `gpu` kernels into a binary")),
        [.., last] => Err(ir
            .error(last, "is not the only one in the input, and a binary holds one module")
            .with_help("`export --module NAME` takes one, and `spirelet link` combines files")),
    }
}

fn verify(
    ir: &Ir,
    encoded: &Encoded,
    binary: &Module<'_>,
    options: &ExportOptions<'_>,
) -> Result<()> {
    let options =
        spirelet_verify::Options { target: options.target, from_text: true, ..options.rules };
    let problems = spirelet_verify::verify_module(binary, &options);
    if problems.is_empty() {
        Ok(())
    } else {
        Err(trace(ir, &encoded.origins(binary.words()), problems))
    }
}

/// Puts each problem in the binary at the op that it came from.
fn trace(ir: &Ir, origins: &Origins, problems: Vec<spirelet_words::Error>) -> Error {
    let errors = problems.into_iter().map(|problem| {
        let op = origins.op_at(problem.offset);
        let own = spirelet_dialect::instruction_of(ir.kind(op)).map(|it| it.opcode().name());
        match problem.instruction {
            Some(name) if own != Some(Some(name)) => {
                ir.error(op, format!("gives an invalid {name}: {}", problem.message))
            }
            _ => ir.error(op, format!("is invalid: {}", problem.message)),
        }
    });
    Error::all(errors).err().unwrap_or_else(|| Error::new("the module is invalid"))
}

/// The words of one instruction, after the first.
type Words = SmallVec<[u32; 16]>;

/// What a module has declared so far.
#[derive(Default)]
struct DeclaredSoFar {
    symbols: HashMap<Ident, ExportedSymbol>,
    /// The shared types, constants, strings and imports, by their encoded form without the result id.
    by_words: HashMap<SmallVec<[u32; 4]>, Id>,
    /// The name that a `spirv.ExtInstImport` gives each set.
    revisions: HashMap<ExtSet, Ident>,
    requires: Option<VceTriple>,
    capabilities: CapabilitySet,
}

/// What the handles of the IR have been found to stand for, so that each is worked out once.
#[derive(Default)]
struct KnownHandles {
    /// By type and by set, or 0.
    type_ids: Vec<Id>,
    import_ids: Vec<Id>,
    constants: HashMap<(Attr, Option<Type>), Id>,
    strings: HashMap<Ident, Id>,
    /// What each attribute name, and each `instruction` string, means.
    decorations: HashMap<Ident, Decoration>,
    instructions: HashMap<Ident, Instruction>,
}

/// Encodes a module as it stands.
fn encode_whole(ir: &Ir, module: Op, quirks: TranslateQuirks) -> Result<Encoded> {
    let mut exporter = Exporter::new(ir, module, quirks);
    exporter.module()?;
    if let Some(anchors) = exporter.anchors.for_second_encoding() {
        exporter = Exporter { anchors, ..Exporter::new(ir, module, quirks) };
        exporter.module()?;
    }
    if exporter.out.bound > limits::ID_BOUND {
        let limit = limits::ID_BOUND;
        return Err(ir.error(module, format!("needs more than the limit of {limit} ids")));
    }
    Ok(exporter.out)
}

struct Exporter<'a> {
    ir: &'a Ir,
    quirks: TranslateQuirks,
    out: Encoded,
    declared: DeclaredSoFar,
    known: KnownHandles,
    /// The op being encoded, which is blamed for whatever is written meanwhile.
    op: Op,
    /// How many declarations are waiting for the one being written.
    depth: usize,
    /// By value, or 0.
    value_ids: Vec<Id>,
    stencils: Stencils,
    anchors: Anchors,
    recursion: Recursion,
    body: FunctionCode<'a>,
}

impl<'a> Exporter<'a> {
    fn new(ir: &'a Ir, module: Op, quirks: TranslateQuirks) -> Self {
        Self {
            ir,
            quirks,
            out: Encoded::new(module, ir.op_count()),
            declared: DeclaredSoFar {
                by_words: HashMap::with_capacity(ir.type_count() + ir.attr_count()),
                ..DeclaredSoFar::default()
            },
            known: KnownHandles { type_ids: vec![0; ir.type_count()], ..KnownHandles::default() },
            op: module,
            depth: 0,
            value_ids: vec![0; ir.value_count()],
            anchors: Anchors::default(),
            stencils: Stencils::default(),
            recursion: Recursion::default(),
            body: FunctionCode::new(ir),
        }
    }

    /// The id of the declaration whose encoded form is `key`, and whether that id is new.
    #[inline]
    fn declaration_id(&mut self, key: &[u32]) -> (Id, bool) {
        let bound = self.out.bound;
        let id = *self.declared.by_words.entry(SmallVec::from_slice(key)).or_insert(bound);
        self.out.bound += u32::from(id == bound);
        (id, id == bound)
    }

    /// An error at the current op. The message continues a sentence that starts with its name.
    #[cold]
    fn error(&self, message: impl Display) -> Error {
        self.ir.error(self.op, message)
    }

    fn required(&self, name: &str) -> Result<Attr> {
        let attr = self.ir.attr(self.op, name);
        attr.ok_or_else(|| self.error(format!("needs the attribute `{name}`")))
    }

    #[cold]
    fn unexpected(&self, attr: Attr, wanted: impl Display) -> Error {
        self.error(format!("has {} where it needs {wanted}", self.ir.attr_text(attr)))
    }

    #[inline]
    fn emit(&mut self, part: ModuleSection, opcode: Opcode, words: &[u32]) -> Result<()> {
        self.out.section(part).push(self.op, opcode, words).map_err(|it| self.error(it))
    }

    /// As [`Self::emit`], but ahead of all that it adds to the same section.
    fn emit_first(&mut self, part: ModuleSection, opcode: Opcode, words: &[u32]) -> Result<()> {
        self.out.start_of(part).push(self.op, opcode, words).map_err(|it| self.error(it))
    }

    /// Runs a step that may come back here, within the limit on nesting.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // A constant, its type and a symbol in that type each count.
        if self.depth > 2 * limits::TYPE_DEPTH {
            let limit = limits::TYPE_DEPTH;
            return Err(self.error(format!("nests declarations over the limit of {limit} deep")));
        }
        self.depth += 1;
        let outcome = deeper(|| step(self));
        self.depth -= 1;
        outcome
    }
}
