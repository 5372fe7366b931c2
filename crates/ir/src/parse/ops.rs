//! One op: its results, its name, and its custom or generic form.

use smallvec::SmallVec;

use super::locations::LocationHolder;
use super::{Parser, Use};
use crate::{Block, DialectId, Error, Op, OpKind, OpState, Place, Result, Traits, source_name};

/// Each `%name` or `%name:2` before the `=`, with its count.
type ResultNames<'a> = SmallVec<[(Use<'a>, u32); 2]>;

impl<'a> Parser<'a> {
    /// Reads an op into the end of `block`.
    #[inline(always)]
    pub(super) fn op(&mut self, block: Block) -> Result<()> {
        if self.repeated_op(block)? {
            return Ok(());
        }
        self.new_op().map(|op| self.ir.link_last(op, block))
    }

    #[inline(never)]
    fn new_op(&mut self) -> Result<Op> {
        self.current_op = OpKind::new(DialectId::Unregistered, 0);
        let mut names = ResultNames::new();
        if self.peek() == b'%' {
            self.result_names(&mut names)?;
        }
        let (start, place, is_generic) = (self.position, self.place(), self.peek() == b'"');
        let kind = if is_generic { self.quoted_kind()? } else { self.bare_kind()? };
        let mut state = OpState::new(kind);
        state.origin.place = place;
        self.current_op = kind;
        let outcome = match self.ir.kind_def(kind).syntax {
            _ if is_generic => self.generic_form(&mut state),
            Some(syntax) => {
                self.older_form(&mut state).unwrap_or_else(|| (syntax.parse)(self, &mut state))
            }
            None => Err(only_generic(self.ir.kind_name(kind))),
        };
        outcome.map_err(|error| error.at(place))?;
        let op = self.ir.create(&state);
        if is_generic && self.ir.successor(op, 0).is_some() {
            self.note_generic_branch(op);
        } else {
            self.remember(op, start);
        }
        let location = self.trailing_location(place)?;
        self.attach_location(LocationHolder::Op(op), location);
        if !names.is_empty() {
            self.bind_results(op, &names)?;
        }
        Ok(op)
    }

    #[inline]
    fn older_form(&mut self, state: &mut OpState) -> Option<Result<()>> {
        let (older, Place::Text(start)) = (self.older_ops?, state.origin.place) else {
            return None;
        };
        let (name_end, mut attempt) = (self.token_end, state.clone());
        let outcome = (older.read)(self, &mut attempt, self.slice(start as usize, name_end));
        match outcome {
            Some(_) => *state = attempt,
            None => self.advance_to(name_end),
        }
        outcome
    }

    /// The op that `name` is an old name for.
    fn renamed_kind(&mut self, name: &'a str) -> Option<OpKind> {
        let kind = self.ir.find_kind(&(self.older_ops?.rename)(name)?)?;
        self.known_ops.insert(name, kind);
        Some(kind)
    }

    #[inline]
    fn result_names(&mut self, names: &mut ResultNames<'a>) -> Result<()> {
        self.separated(|p| {
            let (place, name) = (p.place(), p.sigil_name(b'%', "the name of a result")?);
            let count = if p.eat(":") { p.integer()? } else { 1 };
            if count == 0 {
                return Err(Error::new("a name must stand for at least one result").at(place));
            }
            names.push((Use { name, result: 0, place }, count));
            Ok(())
        })?;
        self.expect("=")
    }

    pub(super) fn bind_results(&mut self, op: Op, names: &[(Use<'a>, u32)]) -> Result<()> {
        let mut results = self.ir.results(op);
        if let (&[(name, 1)], Some(only)) = (names, self.ir.result(op))
            && name.name.as_bytes()[0].is_ascii_digit()
        {
            self.define(name, only, 1);
            return Ok(());
        }
        let named: usize = names.iter().map(|&(_, count)| count as usize).sum();
        if named != results.len() {
            let message = format!("has {} results, but {named} are named", results.len());
            return Err(self.ir.error(op, message));
        }
        // What the printer invents, such as `%cst0_i32`, is no source name.
        let keeps_names = self.ir.def(op).name_result.is_none();
        for &(name, count) in names {
            let Some(first) = results.clone().next() else { break };
            results.nth(count as usize - 1);
            self.define(name, first, count);
            if keeps_names
                && count == 1
                && let Some(name) = source_name::decode(name.name)
            {
                let name = self.ir.ident(name);
                self.ir.set_value_name(first, Some(name));
            }
        }
        Ok(())
    }

    fn bare_kind(&mut self) -> Result<OpKind> {
        let place = self.place();
        let Some(name) = self.peek_keyword() else {
            return Err(self.error(format!("expected an op, found {}", self.describe_token())));
        };
        self.advance_to(self.position + name.len());
        if let Some(kind) = self.known_ops.get(name).copied().or_else(|| self.renamed_kind(name)) {
            return Ok(kind);
        }
        if !name.contains('.') {
            return self.unprefixed_kind(name).ok_or_else(|| self.unknown_op(name, place));
        }
        let kind = self.ir.find_kind(name).ok_or_else(|| self.unknown_op(name, place))?;
        self.known_ops.insert(name, kind);
        Ok(kind)
    }

    pub(super) fn unprefixed_kind(&self, name: &str) -> Option<OpKind> {
        [self.default_dialect, DialectId::Builtin].into_iter().find_map(|id| {
            let dialect = self.ir.dialect(id)?;
            dialect.find(&format!("{}.{name}", dialect.name))
        })
    }

    fn quoted_kind(&mut self) -> Result<OpKind> {
        let (start, place) = (self.position, self.place());
        self.string()?;
        let name = self.slice(start + 1, self.token_end - 1);
        if let Some(kind) = self.known_ops.get(name).copied().or_else(|| self.renamed_kind(name)) {
            return Ok(kind);
        }
        let prefix = self.ir.dialect_of(name).map(|dialect| dialect.id);
        let kind = match (self.ir.find_kind(name), prefix) {
            (Some(kind), _) => kind,
            _ if name.is_empty() => return Err(Error::new("an op needs a name").at(place)),
            // As in MLIR, the SPIR-V dialect is open to ops that it does not define.
            (None, Some(DialectId::Spirv)) => {
                self.ir.unregistered_kind(name).map_err(|it| it.at(place))?
            }
            (None, _) if self.allow_unregistered => {
                self.ir.unregistered_kind(name).map_err(|it| it.at(place))?
            }
            (None, Some(_)) => return Err(self.unknown_op(name, place)),
            (None, None) => return Err(self.unknown_dialect(name).at(place)),
        };
        self.known_ops.insert(name, kind);
        Ok(kind)
    }

    #[cold]
    fn unknown_op(&self, name: &str, place: Place) -> Error {
        let known = || self.ir.dialects().flat_map(|dialect| dialect.ops).map(|def| def.name);
        let error = Error::new(format!("unknown op `{}`", name.escape_debug())).at(place);
        let short = name.strip_prefix("Op").or(name.rsplit('.').next()).unwrap_or(name);
        let meant = crate::closest(name, known())
            .or(known().find(|it| it.rsplit('.').next() == Some(short)));
        let is_foreign =
            name.contains('.') && self.ir.dialect_of(name).is_none() && !self.allow_unregistered;
        match meant {
            _ if is_foreign => error.with_help(super::types::foreign_help(meant)),
            Some(meant) => error.with_help(format!("did you mean `{meant}`?")),
            None => error,
        }
    }

    /// Reads `(operands)[successors] <{properties}> (regions) {attributes} : type`.
    pub fn generic_form(&mut self, state: &mut OpState) -> Result<()> {
        let operands = self.between("(", ")", Self::operands)?;
        if self.at("[") {
            for target in self.list("[", "]", Self::successor)? {
                state.add_edge(target, &[]);
            }
        }
        let mut properties = None;
        if self.at("<") {
            properties = Some(self.between("<", ">", Self::dict)?);
        }
        if self.at("(") {
            state.regions.extend(self.list("(", ")", |p| p.region(&[]))?);
        }
        match properties {
            // With no definition to say which attributes are properties, they stay in one.
            Some(dict) if state.kind.dialect == DialectId::Unregistered => {
                let attr = self.ir.intern_attr(crate::AttrData::Dict(dict));
                state.set_attr(crate::builtin::OPAQUE_PROPERTIES, attr);
            }
            Some(dict) => state.add_entries(self.ir.entries(dict)),
            None => {}
        }
        self.attr_dict(state)?;
        self.expect(":")?;
        let (inputs, results) = self.functional_type()?;
        state.operands.extend(self.resolve_each(&operands, &inputs)?);
        state.results.extend(results);
        if let Some(respell) = self.ir.dialect(state.kind.dialect).and_then(|it| it.respell_generic)
        {
            respell(self.ir, state);
        }
        Ok(())
    }

    /// The edges know their own operands, so the counts that the generic form has are dropped.
    fn note_generic_branch(&mut self, op: Op) {
        if self.ir.has_trait(op, Traits::TWO_WAY_BRANCH.and(Traits::SWITCH)) {
            self.ir.set_attr(op, "operandSegmentSizes", None);
            self.ir.set_attr(op, "case_operand_segments", None);
        }
        if let Some(region) = self.regions.last_mut()
            && self.ir.kind(op).dialect != DialectId::Unregistered
        {
            region.undivided.push(op);
        }
    }
}

#[cold]
fn only_generic(name: &str) -> Error {
    Error::new(format!("`{name}` has only the generic form"))
        .with_help(format!("write `\"{name}\"(operands) : (operand types) -> result type`"))
}
