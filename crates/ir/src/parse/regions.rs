//! Regions, blocks, their arguments, and the branches between them.

use hashbrown::HashMap;

use super::locations::{LocationHolder, Trailing};
use super::recover::follow_on;
use super::{Parser, Use};
use crate::{
    Block, Dict, Error, Op, OpKind, OpState, Place, Region, Result, Traits, Type, deeper, limits,
    source_name,
};

/// An argument of a region's first block, named before the region itself.
#[derive(Clone, Copy, Debug)]
pub struct NamedArgument<'a> {
    name: Use<'a>,
    /// Its type.
    pub ty: Type,
    /// The dictionary after its type, which only a function's arguments have.
    pub attrs: Dict,
    location: Trailing<'a>,
}

impl<'a> NamedArgument<'a> {
    /// An argument whose name and type stand apart, as in `%i = %lower to %upper`.
    pub fn new(name: Use<'a>, ty: Type) -> Self {
        Self { name, ty, attrs: Dict::EMPTY, location: Trailing::Absent }
    }
}

/// Room for these spares most regions' tables from growing.
const USUAL_LABELS: usize = 7;

struct MentionedBlock {
    block: Block,
    first_use: Place,
}

pub(super) struct OpenRegion<'a> {
    /// The kind of op that it belongs to.
    pub owner: OpKind,
    labels: HashMap<&'a str, MentionedBlock>,
    /// Branches in generic form, which do not say which operands go to which block.
    pub undivided: Vec<Op>,
}

impl<'a> Parser<'a> {
    /// Reads `%name: type`, with any location after it.
    pub fn argument(&mut self) -> Result<NamedArgument<'a>> {
        self.argument_with(|_| Ok(Dict::EMPTY))
    }

    pub(super) fn argument_with(
        &mut self,
        attrs: fn(&mut Self) -> Result<Dict>,
    ) -> Result<NamedArgument<'a>> {
        let (name, ty, attrs) = (self.operand()?, self.colon_type()?, attrs(self)?);
        Ok(NamedArgument { name, ty, attrs, location: self.trailing_location(name.place)? })
    }

    /// Reads `attributes {…} { … }`, the end of any kind of module. Even an empty one has a block.
    pub fn module_body(&mut self, state: &mut OpState) -> Result<()> {
        self.attr_dict_after_keyword(state)?;
        let region = self.region(&[])?;
        if self.ir.blocks(region).is_empty() {
            self.ir.add_block(region, &[]);
        }
        state.regions.push(region);
        Ok(())
    }

    /// Reads `{ … }`. With no op, no label and no `arguments`, the region has no block.
    pub fn region(&mut self, arguments: &[NamedArgument<'a>]) -> Result<Region> {
        if self.regions.len() >= limits::REGION_DEPTH {
            self.report(self.error(format!("regions nest over {} deep", limits::REGION_DEPTH)));
            self.stop();
            return Err(follow_on());
        }
        let (start, owner, outer_dialect) = (self.place(), self.current_op, self.default_dialect);
        let def = self.ir.kind_def(owner);
        self.expect("{")?;
        if def.sets_default_dialect {
            self.default_dialect = owner.dialect;
        }
        let (region, mark) = (self.ir.new_region(), self.values.mark());
        self.regions.push(OpenRegion { owner, labels: HashMap::new(), undivided: Vec::new() });
        deeper(|| self.blocks(region, arguments));
        if let Err(error) = self.expect("}") {
            self.report(error.with_note("the region starts here", start));
            self.stop();
        }
        self.mistakes.region_end = self.token_end;
        self.close_region();
        if def.traits.has(Traits::ISOLATED) {
            self.check_defined(start);
        }
        self.values.leave(mark);
        (self.current_op, self.default_dialect) = (owner, outer_dialect);
        Ok(region)
    }

    fn blocks(&mut self, region: Region, arguments: &[NamedArgument<'a>]) {
        if !arguments.is_empty() || !matches!(self.peek(), b'^' | b'}') {
            if self.peek() == b'^' {
                let message = "the first block takes no label: its arguments are named above";
                self.report(self.error(message));
            }
            let entry = self.ir.add_block(region, &[]);
            self.add_arguments(entry, arguments);
            self.block_body(entry);
        }
        while self.peek() == b'^' {
            let start = self.position;
            let block = self.block_header(region).unwrap_or_else(|error| {
                self.recover(error, start);
                self.ir.add_block(region, &[])
            });
            self.block_body(block);
        }
    }

    fn block_header(&mut self, region: Region) -> Result<Block> {
        let (place, block) = (self.place(), self.successor()?);
        if self.ir.block_region(block).is_some() {
            return Err(Error::new("this label is defined twice in its region").at(place));
        }
        self.ir.append_block(region, block);
        if self.at("(") {
            let arguments = self.list("(", ")", Self::argument)?;
            self.add_arguments(block, &arguments);
        }
        self.expect(":")?;
        Ok(block)
    }

    fn block_body(&mut self, block: Block) {
        while !self.at_block_end() {
            let start = self.position;
            self.op(block).unwrap_or_else(|error| self.recover(error, start));
        }
    }

    #[inline]
    fn at_block_end(&self) -> bool {
        matches!(self.peek(), b'^' | b'}') || self.is_done()
    }

    fn add_arguments(&mut self, block: Block, arguments: &[NamedArgument<'a>]) {
        for argument in arguments {
            let value = self.ir.add_argument(block, argument.ty);
            self.define(argument.name, value, 1);
            let name = source_name::decode(argument.name.name).map(|name| self.ir.ident(name));
            self.ir.set_value_name(value, name);
            self.attach_location(LocationHolder::Argument(value), argument.location);
        }
    }

    fn close_region(&mut self) {
        let Some(OpenRegion { labels, undivided, .. }) = self.regions.pop() else { return };
        let missing =
            labels.iter().filter(|(_, label)| self.ir.block_region(label.block).is_none());
        let mut missing = Vec::from_iter(missing.map(|(&name, label)| (label.first_use, name)));
        missing.sort_unstable();
        for (place, name) in missing {
            self.report_in_scope(
                Error::new(format!("there is no block `^{name}` in this region")).at(place),
            );
        }
        for op in undivided {
            self.divide_operands(op).unwrap_or_else(|error| self.report(error));
        }
    }

    /// Gives each edge of a generic branch as many operands as its target has arguments.
    fn divide_operands(&mut self, op: Op) -> Result<()> {
        let ir = &mut *self.ir;
        let counts: Vec<u32> = ir.successors(op).map(|it| ir.arguments(it).len() as u32).collect();
        let (wanted, found) =
            (counts.iter().map(|&it| it as usize).sum::<usize>(), ir.operands(op).len());
        if wanted > found {
            return Err(
                ir.error(op, format!("has {found} operands, but its successors take {wanted}"))
            );
        }
        ir.divide_operands(op, &counts);
        Ok(())
    }

    /// Reads `^label`.
    pub fn successor(&mut self) -> Result<Block> {
        let (first_use, name) = (self.place(), self.sigil_name(b'^', "a block such as `^bb1`")?);
        self.label(name, first_use)
    }

    /// The block that the `^label` at an offset stands for.
    pub(super) fn label_at(&mut self, at: usize) -> Result<Block> {
        self.label(self.slice(at + 1, self.name_end(at + 1)), Place::Text(at as u32))
    }

    /// The same for a label that has been read before.
    pub(super) fn known_label_at(&self, at: usize) -> Option<Block> {
        let name = self.slice(at + 1, self.name_end(at + 1));
        Some(self.regions.last()?.labels.get(name)?.block)
    }

    fn label(&mut self, name: &'a str, first_use: Place) -> Result<Block> {
        let Some(region) = self.regions.last_mut() else {
            return Err(Error::new("a branch must be inside a region").at(first_use));
        };
        if region.labels.is_empty() {
            region.labels.reserve(USUAL_LABELS);
        }
        let label = region.labels.entry(name);
        Ok(label.or_insert_with(|| MentionedBlock { block: self.ir.new_block(), first_use }).block)
    }

    /// Reads `^label` or `^label(%a, %b : i32, f32)` into `state`.
    pub fn edge(&mut self, state: &mut OpState) -> Result<()> {
        let target = self.successor()?;
        let arguments = match self.peek() {
            b'(' => self.between("(", ")", Self::typed_operands)?,
            _ => Default::default(),
        };
        state.add_edge(target, &arguments);
        Ok(())
    }
}
