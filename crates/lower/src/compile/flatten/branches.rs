//! Turns any graph of `cf` branches into structured code, without copying a block.
//!
//! A variable `next` holds the number of the block that a thread runs next. The blocks are written
//! in topological order, each under `if next == number`, and each cycle is wrapped in a loop that
//! repeats while `next` is its header. Threads therefore meet again before every block, as
//! barriers need. Values that cross blocks go through variables too, which drivers turn back into
//! registers.

use std::cell::RefCell;

use hashbrown::{HashMap, HashSet};
use spirelet_graph::{Graph, Node, postorder};
use spirelet_ir::{Block, Ir, Op, Region, Result, Type, Value};
use spirelet_sources::{cf, ub};

use super::Flattener;
use crate::emit::{LaneRef, Term, Terms, pack};

/// The value of `next` once the region is left.
const DONE: i64 = -1;

/// The reachable blocks of a region. A block's number is its position in reverse postorder.
struct Order {
    blocks: Vec<Block>,
    numbers: HashMap<Block, usize>,
    predecessors: Graph,
}

impl Order {
    fn new(ir: &Ir, region: Region) -> Self {
        let graph = |blocks: &[Block]| {
            let numbers: HashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
            let mut graph = Graph::default();
            for &block in blocks {
                let targets = ir.terminator(block).into_iter().flat_map(|end| ir.successors(end));
                graph.add_node(targets.map(|target| numbers[&target] as Node));
            }
            (numbers, graph)
        };
        let reached = postorder(&graph(ir.blocks(region)).1, [0]);
        let blocks = Vec::from_iter(reached.iter().rev().map(|&it| ir.blocks(region)[it as usize]));
        let (numbers, graph) = graph(&blocks);
        Self { blocks, numbers, predecessors: graph.reversed() }
    }

    fn predecessors(&self, number: usize) -> impl Iterator<Item = usize> {
        self.predecessors.edges(number as Node).iter().map(|&node| node as usize)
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
                    pending.extend(self.predecessors(number));
                }
            }
            component.sort_unstable();
            components.extend(Some(component).filter(|it| !it.is_empty()));
        }
        components
    }
}

/// Memory for one part of a value, and the type of that part.
#[derive(Clone, Copy)]
struct Stash<'e>(Term<'e>, Type);

impl<'e> Stash<'e> {
    fn new(f: &Flattener<'e>, ty: Type) -> Self {
        Self(f.variable(ty), ty)
    }

    fn put(self, part: Term<'e>) {
        let store =
            |(lane, at): (LaneRef<'e>, i64)| self.0.store(part.emitter.index(at), lane.scalar());
        part.lanes().zip(0..).for_each(store);
    }

    fn get(self) -> Term<'e> {
        let emit = self.0.emitter;
        let count = emit.ir().as_vector_type(self.1).map_or(1, |(count, _)| count);
        pack((0..count).map(|at| self.0.load(emit.index(at.into()), 1).lane(0)))
    }
}

/// Where one part of a value waits for a later block.
#[derive(Clone, Copy)]
enum Kept<'e> {
    Everywhere(Term<'e>),
    Variable(Stash<'e>),
}

struct Structurer<'a, 'e> {
    f: &'a Flattener<'e>,
    graph: Order,
    next: Stash<'e>,
    /// For each block, the values of other blocks that it uses. The entry's need no help.
    imports: Vec<Vec<Value>>,
    exports: Vec<Vec<Value>>,
    kept: RefCell<HashMap<Value, Vec<Kept<'e>>>>,
    /// The variables for the arguments of each block, and under `None` for the region's results.
    inboxes: RefCell<HashMap<Option<Block>, Vec<Stash<'e>>>>,
}

impl<'e> Flattener<'e> {
    /// Finishes a region whose entry block is written but for its `branch`.
    pub(super) fn branching(&self, region: Region, branch: Op) -> Result<Terms<'e>> {
        let graph = Order::new(self.ir, region);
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
            (Stash::new(self, Type::I32), RefCell::default(), RefCell::default());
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
            if rest.is_empty() && !self.graph.predecessors(header).any(|it| it == header) {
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
        self.next.get().equals(number as i64)
    }

    fn block(&self, number: usize) -> Result<()> {
        let (f, block) = (self.f, self.graph.blocks[number]);
        let run = || {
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
            self.leave(terminator).map(|()| Vec::new())
        };
        f.emit.guarded(self.is_next(number), &[], run).map(drop)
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
                self.next.put(f.emit.word(DONE));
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
        self.next.put(next);
        Ok(())
    }

    fn send(&self, condition: Term<'e>, target: Option<Block>, parts: &[Term<'e>]) -> Result<()> {
        let variables = || parts.iter().map(|part| Stash::new(self.f, part.ty)).collect();
        let inbox = self.inboxes.borrow_mut().entry(target).or_insert_with(variables).clone();
        self.f.emit.when(condition, || inbox.iter().zip(parts).for_each(|(it, &part)| it.put(part)))
    }

    fn receive(&self, target: Option<Block>) -> Terms<'e> {
        self.inboxes.borrow().get(&target).into_iter().flatten().map(|it| it.get()).collect()
    }

    fn keep(&self, part: Term<'e>) -> Kept<'e> {
        if self.f.emit.is_everywhere(part) {
            return Kept::Everywhere(part);
        }
        let variable = Stash::new(self.f, part.ty);
        variable.put(part);
        Kept::Variable(variable)
    }

    fn fetch(&self, kept: Kept<'e>) -> Term<'e> {
        match kept {
            Kept::Everywhere(term) => term,
            Kept::Variable(variable) => variable.get(),
        }
    }
}
