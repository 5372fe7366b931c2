//! Puts binaries together from words.

use spirelet_grammar::{Capability, Instruction, MAGIC, Opcode, Version};
use spirelet_words::Id;

/// A binary in three parts, which can grow in any order.
pub struct Assembler {
    pub version: Version,
    bound: Id,
    /// What precedes the types, in the order written.
    pub head: Vec<u32>,
    pub globals: Vec<u32>,
    pub code: Vec<u32>,
    pub void: Id,
    pub bool: Id,
    pub uint: Id,
}

pub fn push(words: &mut Vec<u32>, opcode: Opcode, operands: &[u32]) {
    words.push(u32::from(u16::try_from(operands.len() + 1).unwrap()) << 16 | u32::from(opcode.0));
    words.extend_from_slice(operands);
}

/// `before`, and then `text` as a literal string.
pub fn with_string(before: &[u32], text: &[u8]) -> Vec<u32> {
    let mut bytes = text.to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    before
        .iter()
        .copied()
        .chain(bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)))
        .collect()
}

impl Assembler {
    /// A shader library, which needs no entry point.
    pub fn new(capabilities: &[Capability], extensions: &[&str]) -> Self {
        let (head, globals, code) = (Vec::new(), Vec::new(), Vec::new());
        let mut it = Self {
            version: Version::V1_4,
            bound: 1,
            head,
            globals,
            code,
            void: 0,
            bool: 0,
            uint: 0,
        };
        for capability in [Capability::Shader, Capability::Linkage].iter().chain(capabilities) {
            push(&mut it.head, Opcode::Capability, &[capability.0]);
        }
        for extension in extensions {
            push(&mut it.head, Opcode::Extension, &with_string(&[], extension.as_bytes()));
        }
        push(&mut it.head, Opcode::MemoryModel, &[0, 1]);
        it.void = it.global(Opcode::TypeVoid, &[]);
        it.bool = it.global(Opcode::TypeBool, &[]);
        it.uint = it.global(Opcode::TypeInt, &[32, 0]);
        it
    }

    pub fn id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    /// `operands` with a new result id in its place, if the instruction has one.
    fn with_result(&mut self, opcode: Opcode, operands: &[u32]) -> (Id, Vec<u32>) {
        let (instruction, id, mut words) =
            (Instruction::core(opcode).unwrap(), self.id(), operands.to_vec());
        if instruction.has_result() {
            words.insert(instruction.has_result_type().into(), id);
        }
        (id, words)
    }

    pub fn global(&mut self, opcode: Opcode, operands: &[u32]) -> Id {
        let (id, words) = self.with_result(opcode, operands);
        push(&mut self.globals, opcode, &words);
        id
    }

    pub fn op(&mut self, opcode: Opcode, operands: &[u32]) -> Id {
        let (id, words) = self.with_result(opcode, operands);
        push(&mut self.code, opcode, &words);
        id
    }

    /// Imports an extended set. Nothing may have been added to the head yet.
    pub fn import(&mut self, name: &[u8]) -> Id {
        let (set, model) = (self.id(), self.head.split_off(self.head.len() - 3));
        push(&mut self.head, Opcode::ExtInstImport, &with_string(&[set], name));
        self.head.extend(model);
        set
    }

    pub fn constant(&mut self, value: u32) -> Id {
        self.global(Opcode::Constant, &[self.uint, value])
    }

    pub fn label(&mut self, label: Id) {
        push(&mut self.code, Opcode::Label, &[label]);
    }

    /// Starts a function that takes one integer, and returns that parameter.
    pub fn function(&mut self, result: Id) -> Id {
        let ty = self.global(Opcode::TypeFunction, &[result, self.uint]);
        self.op(Opcode::Function, &[result, 0, ty]);
        self.op(Opcode::FunctionParameter, &[self.uint])
    }

    pub fn words(&self) -> Vec<u32> {
        [&[MAGIC, self.version.word(), 0, self.bound, 0], &self.head[..], &self.globals, &self.code]
            .concat()
    }
}
