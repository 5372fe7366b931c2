//! Writing arithmetic on indices, and the `scf` ops around it.

use spirelet_form::{DYNAMIC, set_segments};
use spirelet_ir::{Attr, Block, Builder, Cursor, Op, OpKind, OpState, Region, Type, Value};
use spirelet_sources::arith::{self, IntPredicate};
use spirelet_sources::{Mixed, scf};

pub(crate) trait BuildIndices {
    fn index(&mut self, number: i64) -> Value;

    /// The operand that an entry of a list stands for, or a constant.
    fn entry(&mut self, entry: Mixed) -> Value;

    fn binary(&mut self, kind: OpKind, a: Value, b: Value) -> Value;

    fn compare(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value;

    fn select(&mut self, condition: Value, a: Value, b: Value) -> Value;

    /// A list of numbers and operands as a property. The operands go to `operands`.
    fn mixed_list(&mut self, entries: &[Mixed], operands: &mut Vec<Value>) -> Attr;

    /// A region of one block that holds only `terminator`.
    fn empty_region(&mut self, arguments: &[Type], terminator: OpKind) -> (Region, Block);

    /// Adds an `scf.for`, moves into it, and returns its counter.
    fn enter_loop(&mut self, range: [Value; 3]) -> Value;

    /// Adds an `scf.if` with no `else`, and moves into it.
    fn enter_if(&mut self, condition: Value);

    /// Adds an `scf.parallel` around a region that is already made.
    fn parallel(&mut self, bounds: [&[Value]; 3], initial: &[Value], body: Region) -> Op;
}

impl BuildIndices for Builder<'_> {
    fn index(&mut self, number: i64) -> Value {
        let attr = self.int_attr(Type::INDEX, number);
        arith::constant(self, attr)
    }

    fn entry(&mut self, entry: Mixed) -> Value {
        match entry {
            Mixed::Static(number) => self.index(number),
            Mixed::Dynamic(value) => value,
        }
    }

    fn binary(&mut self, kind: OpKind, a: Value, b: Value) -> Value {
        let ty = self.type_of(a);
        self.simple(kind, &[a, b], ty)
    }

    fn compare(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        let (predicate, ty) = (self.int_attr(Type::I64, predicate as i64), self.type_of(a));
        let ty = self.with_element_type(ty, Type::I1);
        self.value(OpState::new(arith::CmpI).operands([a, b]).attr("predicate", predicate), ty)
    }

    fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        let ty = self.type_of(a);
        self.simple(arith::Select, &[condition, a, b], ty)
    }

    fn mixed_list(&mut self, entries: &[Mixed], operands: &mut Vec<Value>) -> Attr {
        let number = |entry: &Mixed| match *entry {
            Mixed::Static(number) => number,
            Mixed::Dynamic(value) => {
                operands.push(value);
                DYNAMIC
            }
        };
        self.dense_array_attr(Type::I64, Vec::from_iter(entries.iter().map(number)))
    }

    fn empty_region(&mut self, arguments: &[Type], terminator: OpKind) -> (Region, Block) {
        let region = self.new_region();
        let block = self.add_block(region, arguments);
        let outer = std::mem::replace(&mut self.cursor, Cursor::End(block));
        self.add(OpState::new(terminator));
        self.cursor = outer;
        (region, block)
    }

    fn enter_loop(&mut self, range: [Value; 3]) -> Value {
        let (region, body) = self.empty_region(&[Type::INDEX], scf::Yield);
        self.add(OpState::new(scf::For).operands(range).region(region));
        self.cursor = Cursor::Start(body);
        self.arguments(body)[0]
    }

    fn enter_if(&mut self, condition: Value) {
        let ((then, body), otherwise) = (self.empty_region(&[], scf::Yield), self.new_region());
        self.add(OpState::new(scf::If).operands([condition]).region(then).region(otherwise));
        self.cursor = Cursor::Start(body);
    }

    fn parallel(&mut self, bounds: [&[Value]; 3], initial: &[Value], body: Region) -> Op {
        let mut state = OpState::new(scf::Parallel).operands(bounds.concat()).region(body);
        state.operands.extend_from_slice(initial);
        state.results.extend(self.types_of(initial));
        let count = bounds[0].len();
        set_segments(self, &mut state, &[count, count, count, initial.len()]);
        self.add(state)
    }
}
