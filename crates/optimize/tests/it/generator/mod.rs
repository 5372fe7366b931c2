//! Makes a random compute shader for a seed, straight in SPIR-V.
//!
//! Each invocation mixes its values into a hash, and ends by storing that in its own slots of one
//! buffer. Every variable has an initializer, every index and divisor is guarded, and every loop
//! counts to a small bound, so the result is well defined. A ballot now and then makes the result
//! depend on which invocations run together.

mod statements;
mod values;

use std::collections::HashMap;

use spirelet_grammar::{BuiltIn, Capability, Decoration, MAGIC, Opcode as Op, StorageClass};

pub const INVOCATIONS: u32 = 8;
pub const SLOTS: u32 = 4;

type Id = u32;

/// The SplitMix64 generator.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) % u64::from(limit))
            as u32
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }
}

/// The types that values have. A record holds a word, a vector and an array.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Word,
    Bool,
    Vector,
    Array,
    Record,
}

const SORTS: [Sort; 7] = {
    use Sort::*;
    [Word, Word, Word, Bool, Vector, Array, Record]
};

#[derive(Clone, Copy)]
struct Pointer {
    id: Id,
    class: StorageClass,
    sort: Sort,
}

/// Where a break and a continue go, and whether a return is allowed.
#[derive(Clone, Copy, Default)]
struct Exits {
    break_to: Option<Id>,
    continue_to: Option<Id>,
    can_return: bool,
}

#[derive(Clone, Copy)]
struct Callee {
    id: Id,
    sort: Sort,
    /// About how many statements one call runs.
    work: u32,
}

#[derive(Default)]
struct Generator {
    seed: u64,
    bound: Id,
    globals: Vec<u32>,
    interned: HashMap<(Op, Vec<u32>), Id>,
    /// These are of the function that is being written.
    variables: Vec<u32>,
    code: Vec<u32>,
    block: Id,
    result: Option<Sort>,
    work: u32,
    /// How often the current statement runs in one call.
    repeats: u32,
    /// What is in scope.
    values: Vec<(Sort, Id)>,
    pointers: Vec<Pointer>,
    callees: Vec<Callee>,
    buffer: Id,
    invocation: Id,
    hash: Id,
}

fn put(words: &mut Vec<u32>, opcode: Op, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | u32::from(opcode.0));
    words.extend(operands);
}

pub fn generate(seed: u64) -> Vec<u32> {
    let mut it = Generator { seed, bound: 1, ..Generator::default() };
    let word = it.ty(Sort::Word);
    let slots = it.declare(Op::TypeRuntimeArray, None, &[word]);
    let block = it.declare(Op::TypeStruct, None, &[slots]);
    it.buffer = it.global(StorageClass::StorageBuffer, block, None);
    it.invocation = it.global(StorageClass::Input, word, None);
    let start = it.constant(Sort::Word);
    it.hash = it.global(StorageClass::Private, word, Some(start));
    for sort in [Sort::Word, Sort::Vector, Sort::Record] {
        let (ty, class, initializer) = (it.ty(sort), StorageClass::Private, it.constant(sort));
        let id = it.global(class, ty, Some(initializer));
        it.pointers.push(Pointer { id, class, sort });
    }
    let mut functions = Vec::new();
    for _ in 0..it.below(5) {
        let sort = it.pick(&SORTS);
        let id = it.function(Some(sort), &mut functions);
        it.callees.push(Callee { id, sort, work: it.work });
    }
    let main = it.function(None, &mut functions);

    // Before version 1.4, vectors are selected and variables are listed in other ways.
    let is_new = seed.is_multiple_of(2);
    let mut words = vec![MAGIC, if is_new { 0x1_0500 } else { 0x1_0300 }, 0, it.bound, 0];
    put(&mut words, Op::Capability, &[Capability::Shader.0]);
    put(&mut words, Op::Capability, &[Capability::GroupNonUniformBallot.0]);
    put(&mut words, Op::MemoryModel, &[0, 1]);
    let mut entry_point = vec![5, main, u32::from_le_bytes(*b"main"), 0, it.invocation];
    if is_new {
        entry_point
            .extend([it.buffer, it.hash].into_iter().chain(it.pointers.iter().map(|it| it.id)));
    }
    put(&mut words, Op::EntryPoint, &entry_point);
    put(&mut words, Op::ExecutionMode, &[main, 17, INVOCATIONS, 1, 1]);
    put(&mut words, Op::Decorate, &[slots, Decoration::ArrayStride.0, 4]);
    put(&mut words, Op::Decorate, &[block, Decoration::Block.0]);
    put(&mut words, Op::MemberDecorate, &[block, 0, Decoration::Offset.0, 0]);
    put(&mut words, Op::Decorate, &[it.buffer, Decoration::DescriptorSet.0, 0]);
    put(&mut words, Op::Decorate, &[it.buffer, Decoration::Binding.0, 0]);
    let index = BuiltIn::LocalInvocationIndex.0;
    put(&mut words, Op::Decorate, &[it.invocation, Decoration::BuiltIn.0, index]);
    [words, it.globals, functions].concat()
}

impl Generator {
    fn below(&mut self, limit: u32) -> u32 {
        let mut random = Random(self.seed);
        let number = random.below(limit);
        self.seed = random.0;
        number
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        Random(self.below(u32::MAX).into()).pick(choices)
    }

    fn fresh(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    /// A type or a constant, which is declared once.
    fn declare(&mut self, opcode: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let key = (opcode, [ty.as_slice(), operands].concat());
        if !self.interned.contains_key(&key) {
            let id = self.fresh();
            put(&mut self.globals, opcode, &[ty.as_slice(), &[id], operands].concat());
            self.interned.insert(key.clone(), id);
        }
        self.interned[&key]
    }

    fn global(&mut self, class: StorageClass, ty: Id, initializer: Option<Id>) -> Id {
        let (ty, id) = (self.declare(Op::TypePointer, None, &[class.0, ty]), self.fresh());
        put(
            &mut self.globals,
            Op::Variable,
            &[&[ty, id, class.0], initializer.as_slice()].concat(),
        );
        id
    }

    fn ty(&mut self, sort: Sort) -> Id {
        let (opcode, operands) = match sort {
            Sort::Word => (Op::TypeInt, vec![32, 0]),
            Sort::Bool => (Op::TypeBool, vec![]),
            Sort::Vector => (Op::TypeVector, vec![self.ty(Sort::Word), 4]),
            Sort::Array => (Op::TypeArray, vec![self.ty(Sort::Word), self.number(4)]),
            Sort::Record => (Op::TypeStruct, sort.parts().iter().map(|&it| self.ty(it)).collect()),
        };
        self.declare(opcode, None, &operands)
    }

    fn pointer_type(&mut self, class: StorageClass, sort: Sort) -> Id {
        let ty = self.ty(sort);
        self.declare(Op::TypePointer, None, &[class.0, ty])
    }

    fn number(&mut self, value: u32) -> Id {
        let ty = self.ty(Sort::Word);
        self.declare(Op::Constant, Some(ty), &[value])
    }

    fn emit(&mut self, opcode: Op, operands: &[u32]) {
        put(&mut self.code, opcode, operands);
    }

    fn typed(&mut self, opcode: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.fresh();
        self.emit(opcode, &[&[ty, id], operands].concat());
        id
    }

    /// An instruction whose value later code may use again.
    fn compute(&mut self, opcode: Op, sort: Sort, operands: &[u32]) -> Id {
        let ty = self.ty(sort);
        let id = self.typed(opcode, ty, operands);
        self.values.push((sort, id));
        id
    }

    fn start(&mut self, label: Id) {
        self.emit(Op::Label, &[label]);
        self.block = label;
    }

    fn variable(&mut self, sort: Sort) -> Pointer {
        let class = StorageClass::Function;
        let (ty, id, initializer) =
            (self.pointer_type(class, sort), self.fresh(), self.constant(sort));
        put(&mut self.variables, Op::Variable, &[ty, id, class.0, initializer]);
        Pointer { id, class, sort }
    }

    /// Writes the entry point, or a function that takes a word and a pointer to what it returns.
    fn function(&mut self, result: Option<Sort>, words: &mut Vec<u32>) -> Id {
        let outer_pointers = self.pointers.len();
        (self.result, self.work, self.repeats) = (result, 0, 1);
        self.values.clear();
        let signature = match result {
            Some(sort) => vec![
                self.ty(sort),
                self.ty(Sort::Word),
                self.pointer_type(StorageClass::Function, sort),
            ],
            None => vec![self.declare(Op::TypeVoid, None, &[])],
        };
        let function_type = self.declare(Op::TypeFunction, None, &signature);
        let function = self.typed(Op::Function, signature[0], &[0, function_type]);
        if let Some(sort) = result {
            self.compute(Op::FunctionParameter, Sort::Word, &[]);
            let id = self.typed(Op::FunctionParameter, signature[2], &[]);
            self.pointers.push(Pointer { id, class: StorageClass::Function, sort });
        }
        let entry = self.fresh();
        self.start(entry);
        words.append(&mut self.code);
        for _ in 0..4 {
            let sort = self.pick(&SORTS);
            let variable = self.variable(sort);
            self.pointers.push(variable);
        }
        if self.statements(Exits { can_return: true, ..Exits::default() }, 3, 8) {
            self.leave();
        }
        self.emit(Op::FunctionEnd, &[]);
        words.append(&mut self.variables);
        words.append(&mut self.code);
        self.pointers.truncate(outer_pointers);
        function
    }
}

impl Sort {
    fn parts(self) -> &'static [Self] {
        match self {
            Self::Word | Self::Bool => &[],
            Self::Vector | Self::Array => &[Self::Word; 4],
            Self::Record => &[Self::Word, Self::Vector, Self::Array],
        }
    }
}
