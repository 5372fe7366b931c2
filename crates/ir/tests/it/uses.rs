//! After any run of edits, the indexes of uses say what a scan of the block says.

use proptest::prelude::*;
use spirelet_ir::{Block, Cursor, Ident, Ir, Op, OpState, Type, Value};

struct Subject {
    ir: Ir,
    block: Block,
    ops: Vec<Op>,
    values: Vec<Value>,
    names: [Ident; 2],
}

impl Subject {
    fn new() -> Self {
        let mut ir = Ir::new(&[]);
        let block = ir.new_block();
        let values = vec![ir.add_argument(block, Type::I32)];
        let names = ["a", "b"].map(|name| ir.ident(name));
        let mut subject = Self { ir, block, ops: Vec::new(), values, names };
        subject.add(&[]);
        subject
    }

    fn add(&mut self, operands: &[Value]) {
        let state = OpState::new(self.ir.unregistered_kind("demo.op").unwrap());
        let op = self.ir.append(self.block, &state.operands(operands.to_vec()).result(Type::I32));
        self.ops.push(op);
        self.values.extend(self.ir.results(op));
    }

    fn edit(&mut self, [which, first, second]: [usize; 3]) {
        let [op, other] = [first, second].map(|at| self.ops[at % self.ops.len()]);
        let [x, y] = [first, second].map(|at| self.values[at % self.values.len()]);
        let (ir, name) = (&mut self.ir, self.names[second % 2]);
        match which % 11 {
            0 | 1 => self.add(&[x, y, x][..first % 4]),
            2 => ir.erase(op),
            3 => ir.insert(op, Cursor::After(other)),
            4 => ir.insert(op, Cursor::Start(self.block)),
            5 => ir.replace_uses(x, y),
            6 => ir.set_own_operands(op, &[y, x, y][..second % 4]),
            7 => ir.set_edges(op, &[(self.block, vec![y])]),
            8 if !ir.operands(op).is_empty() => ir.set_operand(op, 0, y),
            9 => {
                let symbol = ir.symbol_attr(name);
                ir.set_attr(op, "callee", symbol);
            }
            _ => ir.swap_operands(op),
        }
    }

    fn compare_with_scan(&self) {
        let ir = &self.ir;
        let mut placed = Vec::from_iter(ir.ops(self.block));
        placed.sort();
        for &value in &self.values {
            let operands = |&op| (0..ir.operands(op).len()).map(move |number| (op, number));
            let scanned = placed.iter().flat_map(operands);
            let scanned = Vec::from_iter(scanned.filter(|&(op, at)| ir.operands(op)[at] == value));
            let mut listed = Vec::from_iter(ir.uses(value));
            listed.sort();
            assert_eq!((ir.use_count(value), listed), (scanned.len(), scanned));
        }
        for name in self.names {
            let callee = |op| ir.as_symbol(ir.attr(op, "callee")?);
            let scanned = placed.iter().copied().filter(|&op| callee(op) == Some(name));
            assert!(ir.symbol_users(name).eq(scanned));
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn uses_follow_every_edit(
        edits in prop::collection::vec([0..1000usize, 0..1000usize, 0..1000usize], 40),
        first_question in 0..20usize,
    ) {
        let mut subject = Subject::new();
        for (step, edit) in edits.into_iter().enumerate() {
            subject.edit(edit);
            if step >= first_question {
                subject.compare_with_scan();
            }
        }
    }
}
