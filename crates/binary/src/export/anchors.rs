//! Encodes `spirv.mlir.decorate`, which speaks of something that has no op of its own.
//!
//! An *anchor* gives a label or a value a symbol, which a non-semantic instruction may use before
//! its id is chosen. Ids are the same in every encoding of a module, so a second one knows them all.

use hashbrown::HashMap;
use spirelet_dialect::op;
use spirelet_dialect::types::NOTED_TYPE;
use spirelet_ir::{Ident, Result};
use spirelet_words::Id;

use super::Exporter;
use crate::names::{ANCHOR, DECORATED_IMPORT, DECORATED_STRING};

#[derive(Default)]
pub struct Anchors {
    ids: HashMap<Ident, Id>,
    /// Whether `ids` come from an earlier encoding, and so are all there are.
    is_complete: bool,
    has_guessed: bool,
}

impl Anchors {
    /// The id for a symbol that the module does not define. The first encoding makes one up.
    pub fn id(&mut self, name: Ident) -> Option<Id> {
        self.has_guessed = !self.is_complete;
        self.ids.get(&name).copied().or(self.has_guessed.then_some(1))
    }

    /// What a second encoding starts with, if one is needed.
    pub fn for_second_encoding(&mut self) -> Option<Self> {
        let ids = std::mem::take(&mut self.ids);
        self.has_guessed.then_some(Self { ids, is_complete: true, has_guessed: false })
    }
}

impl Exporter<'_> {
    /// In a function, the op is about its operand, or else about the block that it stands in.
    pub(super) fn decorate_local(&mut self) -> Result<()> {
        let (ir, attrs) = (self.ir, self.ir.attrs(self.op));
        let (id, definition) = match *ir.operands(self.op) {
            [] => (self.body.open_label(), None),
            [value] => (self.value_id(value)?, ir.defining_op(value)),
            _ => return Err(self.error("takes at most one operand")),
        };
        if let Some(name) = ir.lookup(attrs, ANCHOR).and_then(|it| ir.as_string(it)) {
            self.anchors.ids.entry(name).or_insert(id);
        }
        // A pass may have replaced a block argument, and its decorations do not carry over.
        let is_construct = |op| matches!(ir.kind(op), op::mlir::Selection | op::mlir::Loop);
        match definition.is_none_or(is_construct) {
            true => self.decorate(id, attrs, None, &[ANCHOR]),
            false => Ok(()),
        }
    }

    /// Outside a function, the op is about a type, a string or an import.
    pub(super) fn decorate_global(&mut self) -> Result<()> {
        let (ir, op) = (self.ir, self.op);
        let (name, id) = match (ir.attr(op, DECORATED_IMPORT), ir.attr(op, DECORATED_STRING)) {
            (Some(name), _) => (DECORATED_IMPORT, self.import_named(self.text(name)?)?),
            (_, Some(text)) => (DECORATED_STRING, self.reference(text, None)?),
            _ => (NOTED_TYPE, self.type_id(self.type_attribute(NOTED_TYPE)?)?),
        };
        self.decorate(id, ir.attrs(op), None, &[name])
    }
}
