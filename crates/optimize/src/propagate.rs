//! Sparse conditional constant propagation.
//!
//! The pass starts from the hope that no block runs and that no value has been computed. It then
//! follows only the edges that a branch can take, given what is known of its condition. A value goes
//! from unseen to one constant to varying, and never back, so each is looked at only a few times.
//! What is still constant at the end is replaced. Simplifying control flow then removes the branches.

use hashbrown::HashSet;
use spirelet_flat::{Arg, Args, Body, GlobalId, Label, Local};
use spirelet_grammar::Opcode as Op;

use crate::control::branches::target_for;
use crate::facts::Facts;
use crate::fold::constants::evaluate;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Knowledge {
    Unseen,
    Constant(GlobalId),
    Varying,
}

struct Propagation<'a> {
    body: &'a Body,
    facts: &'a Facts<'a>,
    /// By local.
    values: Vec<Knowledge>,
    /// By block.
    is_reached: Vec<bool>,
    taken: HashSet<(Label, Label)>,
    new_edges: Vec<(Label, Label)>,
    changed_values: Vec<Local>,
}

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    let mut propagation = Propagation {
        body,
        facts,
        values: vec![Knowledge::Unseen; body.local_count()],
        is_reached: vec![false; body.label_count()],
        taken: HashSet::new(),
        new_edges: Vec::new(),
        changed_values: Vec::new(),
    };
    body.parameters.iter().for_each(|it| propagation.values[it.index()] = Knowledge::Varying);
    propagation.solve();
    let known = body.locals().filter_map(|local| match propagation.values[local.index()] {
        Knowledge::Constant(constant) => Some((local, constant)),
        _ => None,
    });
    let known = Vec::from_iter(known);
    known.iter().for_each(|&(local, constant)| body.replace(local, constant));
    !known.is_empty()
}

impl Propagation<'_> {
    fn solve(&mut self) {
        let body = self.body;
        self.reach(Label::ENTRY);
        loop {
            if let Some(value) = self.changed_values.pop() {
                for usage in body.uses(value) {
                    match body.block_of(usage.user).filter(|it| self.is_reached[it.index()]) {
                        Some(block) if body.opcode(usage.user) == Op::Phi => {
                            let source = body.arg(usage.user, usage.index + 1).label();
                            if source.is_some_and(|source| self.taken.contains(&(source, block))) {
                                self.learn(usage.user, self.values[value.index()]);
                            }
                        }
                        Some(block) => self.visit(block, usage.user),
                        None => {}
                    }
                }
            } else if let Some((source, target)) = self.new_edges.pop() {
                for usage in body.phi_uses(source, Some(target)) {
                    self.learn(usage.user, self.known(body.arg(usage.user, usage.index - 1)));
                }
                self.reach(target);
            } else {
                return;
            }
        }
    }

    fn reach(&mut self, block: Label) {
        if !std::mem::replace(&mut self.is_reached[block.index()], true) {
            let body = self.body;
            let code = body.code(block).filter(|&local| body.opcode(local) != Op::Phi);
            code.for_each(|local| self.visit(block, local));
        }
    }

    fn known(&self, arg: Arg) -> Knowledge {
        match arg {
            Arg::Local(local) => self.values[local.index()],
            Arg::Global(id) if self.facts.globals.is_constant(arg) => Knowledge::Constant(id),
            _ => Knowledge::Varying,
        }
    }

    /// Adds one more thing that a value can be.
    fn learn(&mut self, local: Local, possible: Knowledge) {
        let old = self.values[local.index()];
        if possible != Knowledge::Unseen && possible != old && old != Knowledge::Varying {
            self.values[local.index()] =
                if old == Knowledge::Unseen { possible } else { Knowledge::Varying };
            self.changed_values.push(local);
        }
    }

    fn visit(&mut self, block: Label, local: Local) {
        let body = self.body;
        if body.next(local).is_none() {
            let only = match self.known(body.arg(local, 0)) {
                Knowledge::Unseen => return,
                Knowledge::Constant(it) => target_for(body, self.facts.globals, local, it.into()),
                Knowledge::Varying => None,
            };
            for target in body.successors(block).filter(|&it| only.is_none_or(|only| only == it)) {
                if self.taken.insert((block, target)) {
                    self.new_edges.push((block, target));
                }
            }
        } else if self.values[local.index()] != Knowledge::Varying {
            self.learn(local, self.result(local));
        }
    }

    fn result(&self, local: Local) -> Knowledge {
        let body = self.body;
        if body.opcode(local) == Op::Select
            && let Knowledge::Constant(condition) = self.known(body.arg(local, 0))
            && let Some(bit) = self.facts.globals.bits(condition.into())
        {
            return self.known(body.arg(local, 2 - bit as usize));
        }
        let mut args = Args::new();
        for &arg in body.args(local) {
            match (arg, self.known(arg)) {
                (Arg::Literal(_), _) => args.push(arg),
                (_, Knowledge::Constant(constant)) => args.push(constant.into()),
                (_, other) => return other,
            }
        }
        evaluate(body, self.facts, local, &args).map_or(Knowledge::Varying, Knowledge::Constant)
    }
}
