//! Turns any graph of `cf` branches into structured code, without copying a block.
//!
//! A variable `next` holds the number of the block that a thread runs next. The blocks are written
//! in topological order, each under `if next == number`, and each cycle is wrapped in a loop that
//! repeats while `next` is its header. Threads therefore meet again before every block, as
//! barriers need. Values that cross blocks go through variables too, which drivers turn back into
//! registers.

use std::cell::RefCell;

use hashbrown::{HashMap, HashSet};
use spirelet_ir::{Block, Ir, Op, Region, Result, Type, Value};
use spirelet_sources::{cf, ub};

use super::Flattener;
use crate::compile::emit::Terms;
use crate::compile::term::Term;

/// The value of `next` once the region is left.
const DONE: i64 = -1;

/// The reachable blocks of a region. A block's number is its position in reverse postorder.
struct Graph {
    blocks: Vec<Block>,
    numbers: HashMap<Block, usize>,
    predecessors: Vec<Vec<usize>>,
}

impl Graph {
    fn new(ir: &Ir, entry: Block) -> Self {
        let successor = |block, index| ir.successor(ir.terminator(block)?, index);
        let (mut blocks, mut seen, mut path) =
            (Vec::new(), HashSet::<Block>::from_iter([entry]), vec![(entry, 0)]);
        while let Some((block, index)) = path.pop() {
            let Some(next) = successor(block, index) else {
                blocks.push(block);
                continue;
            };
            path.push((block, index + 1));
            path.extend(seen.insert(next).then_some((next, 0)));
        }
        blocks.reverse();
        let numbers: HashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (number, &block) in blocks.iter().enumerate() {
            for target in (0..).map_while(|index| successor(block, index)) {
                predecessors[numbers[&target]].push(number);
            }
        }
        Self { blocks, numbers, predecessors }
    }

    /// The strongly connected components among `members`, all in order (Kosaraju's second pass).
    fn components(&self, members: &[usize]) -> Vec<Vec<usize>> {
        let mut free: HashSet<usize> = members.iter().copied().collect();
        let mut components = Vec::new();
        for &header in members {
            let (mut component, mut pending) = (Vec::new(), vec![header]);
            while let Some(number) = pending.pop() {
                if free.remove(&number) {
                    component.push(number);
                    pending.extend(&self.predecessors[number]);
                }
            }
            component.sort_unstable();
            components.extend(Some(component).filter(|it| !it.is_empty()));
        }
        components
    }
}

/// Where one part of a value waits for a later block.
#[derive(Clone, Copy)]
enum Kept<'e> {
    Everywhere(Term<'e>),
    Variable(Term<'e>),
}

struct Structurer<'a, 'e> {
    f: &'a Flattener<'e>,
    graph: Graph,
    next: Term<'e>,
    /// For each block, the values of other blocks that it uses. The entry's need no help.
    imports: Vec<Vec<Value>>,
    exports: Vec<Vec<Value>>,
    kept: RefCell<HashMap<Value, Vec<Kept<'e>>>>,
    /// The variables for the arguments of each block, and under `None` for the region's results.
    inboxes: RefCell<HashMap<Option<Block>, Terms<'e>>>,
}

impl<'e> Flattener<'e> {
    /// Finishes a region whose entry block is written but for its `branch`.
    pub(super) fn branching(&self, region: Region, branch: Op) -> Result<Terms<'e>> {
        let graph = Graph::new(self.ir, self.ir.blocks(region)[0]);
        let count = graph.blocks.len();
        let (mut imports, mut exports) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for (number, &block) in graph.blocks.iter().enumerate() {
            let ops = self.ir.ops(block).flat_map(|op| self.ir.walk(op));
            for &value in ops.flat_map(|op| self.ir.operands(op)) {
                let home = self.ir.defining_block(value).and_then(|it| graph.numbers.get(&it));
                if let Some(&home) = home.filter(|&&home| home != number && home != 0) {
                    imports[number].push(value);
                    exports[home].push(value);
                }
            }
        }
        for values in imports.iter_mut().chain(&mut exports) {
            values.sort_unstable();
            values.dedup();
        }
        let (next, kept, inboxes) =
            (self.variable(Type::I32), RefCell::default(), RefCell::default());
        let structurer = Structurer { f: self, graph, next, imports, exports, kept, inboxes };
        structurer.leave(branch)?;
        structurer.sequence(&Vec::from_iter(1..count))?;
        Ok(structurer.receive(None))
    }
}

impl<'e> Structurer<'_, 'e> {
    fn sequence(&self, members: &[usize]) -> Result<()> {
        for component in self.graph.components(members) {
            let (header, rest) = (component[0], &component[1..]);
            if rest.is_empty() && !self.graph.predecessors[header].contains(&header) {
                self.block(header)?;
                continue;
            }
            let pass = |_| {
                self.block(header)?;
                self.f.nested(|| self.sequence(rest))?;
                Ok((self.is_next(header), Vec::new()))
            };
            self.f.emit.repeat(&[], pass, Ok)?;
        }
        Ok(())
    }

    fn is_next(&self, number: usize) -> Term<'e> {
        self.get(self.next).equals(number as i64)
    }

    fn block(&self, number: usize) -> Result<()> {
        let (f, block) = (self.f, self.graph.blocks[number]);
        f.emit.when(self.is_next(number), || {
            f.bind(f.ir.arguments(block), &self.receive(Some(block)))?;
            for &value in &self.imports[number] {
                let kept = self.kept.borrow().get(&value).cloned().unwrap_or_default();
                f.bind(&[value], &Vec::from_iter(kept.into_iter().map(|it| self.fetch(it))))?;
            }
            let terminator = f.block(block)?;
            for &value in &self.exports[number] {
                let kept = f.parts(value).into_iter().map(|part| self.keep(part)).collect();
                self.kept.borrow_mut().insert(value, kept);
            }
            self.leave(terminator)
        })
    }

    /// Sets `next`, and passes the arguments along the edge that is taken.
    fn leave(&self, terminator: Op) -> Result<()> {
        let (f, ir) = (self.f, self.f.ir);
        let own = f.all_parts(ir.own_operands(terminator));
        let always = f.emit.boolean(true);
        // Of the edges whose condition holds, the last is taken.
        let conditions = match ir.kind(terminator) {
            cf::Br => vec![always],
            cf::CondBr => vec![always, !own[0]],
            cf::Switch => {
                let cases = cf::case_values(ir, terminator)
                    .into_iter()
                    .map(|case| own[0].equals(case as i64));
                std::iter::once(always).chain(cases).collect()
            }
            ub::Unreachable => Vec::new(),
            _ if ir.successor(terminator, 0).is_some() => return Err(f.unsupported(terminator)),
            _ => {
                self.send(always, None, &own)?;
                self.put(self.next, f.emit.word(DONE));
                return Ok(());
            }
        };
        let edges = || ir.edges(terminator).zip(&conditions).zip(0..);
        let (mut next, mut taken) = (f.emit.word(DONE), f.emit.word(0));
        for ((edge, &condition), position) in edges() {
            next = next.unless(condition, self.graph.numbers[&edge.target] as i64);
            taken = taken.unless(condition, position);
        }
        for ((edge, _), position) in edges().filter(|((edge, _), _)| !edge.arguments.is_empty()) {
            self.send(taken.equals(position), Some(edge.target), &f.all_parts(edge.arguments))?;
        }
        self.put(self.next, next);
        Ok(())
    }

    fn send(&self, condition: Term<'e>, target: Option<Block>, parts: &[Term<'e>]) -> Result<()> {
        let variables = || parts.iter().map(|part| self.f.variable(part.ty)).collect();
        let inbox = self.inboxes.borrow_mut().entry(target).or_insert_with(variables).clone();
        self.f.emit.when(condition, || {
            inbox.iter().zip(parts).for_each(|(&variable, &part)| self.put(variable, part));
            Ok(())
        })
    }

    fn receive(&self, target: Option<Block>) -> Terms<'e> {
        self.inboxes.borrow().get(&target).into_iter().flatten().map(|&it| self.get(it)).collect()
    }

    fn keep(&self, part: Term<'e>) -> Kept<'e> {
        if self.f.emit.is_everywhere(part) {
            return Kept::Everywhere(part);
        }
        let variable = self.f.variable(part.ty);
        self.put(variable, part);
        Kept::Variable(variable)
    }

    fn put(&self, variable: Term<'e>, value: Term<'e>) {
        self.f.store(value, variable, self.f.emit.index(0));
    }

    fn get(&self, variable: Term<'e>) -> Term<'e> {
        self.f.load(variable, self.f.emit.index(0))
    }

    fn fetch(&self, kept: Kept<'e>) -> Term<'e> {
        match kept {
            Kept::Everywhere(term) => term,
            Kept::Variable(variable) => self.get(variable),
        }
    }
}
