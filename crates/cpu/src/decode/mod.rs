//! Turns an entry point of a valid binary into a [`Routine`].
//!
//! Instructions are visited in the order of the routine's blocks, and a callee is visited again at
//! each call. Each id stands for a list of registers, so building a composite and taking it apart
//! cost nothing at run time. Constants are folded on the way, and a block that no jump reaches is
//! skipped. Globals are decoded when they are first used, and are initialized in block 0.

mod arithmetic;
mod built_ins;
mod emit;
mod flow;
mod images;
mod instructions;
mod matrices;
mod memory;
mod pointers;
mod subgroups;
mod types;
mod variables;

use std::fmt::Display;
use std::rc::Rc;

use hashbrown::HashMap;
use spirelet_dispatch::{Error, Program, Result};
use spirelet_grammar::{ExecutionMode, ExecutionModel, Opcode};
use spirelet_words::{Id, Inst, Module};

use self::pointers::Pointing;
use self::types::{Footprint, Packing};
use crate::limits::{INVOCATIONS, LARGEST_SUBGROUP_SIZE, USUAL_SUBGROUP_SIZE, WORK};
use crate::routine::{Declared, Home, Register, RegisterRole, Routine, StepBlock};

/// What an id stands for.
#[derive(Clone)]
enum Decoded {
    Words(Rc<[Register]>),
    Pointer(Rc<Pointing>),
}

struct Decoder<'a> {
    module: &'a Module<'a>,
    routine: Routine,
    values: HashMap<Id, Decoded>,
    constants: HashMap<u32, Register>,
    footprints: HashMap<(Id, Packing), Rc<Footprint>>,
    /// The entry point's execution modes, each with its first operand.
    modes: Vec<(ExecutionMode, u32)>,
    /// The block that steps are added to.
    block: usize,
    /// The word offset of the instruction that is being decoded.
    offset: usize,
    /// How much has been decoded. Calls can make that grow much faster than the binary.
    work: usize,
    private_words: usize,
    has_workgroup_blocks: bool,
}

pub(crate) fn decode(program: &Program<'_>) -> Result<Routine> {
    let module = &Module::parse(program.words)?;
    let is_wanted = |inst: &Inst<'_>| {
        inst.opcode() == Opcode::EntryPoint
            && ExecutionModel(inst.word(1)) == ExecutionModel::GLCompute
            && inst.string(3).bytes().eq(program.entry.iter().copied())
    };
    let entry = module.declarations().find(is_wanted);
    let function = entry.ok_or_else(|| Error::new("there is no such compute entry point"))?.word(2);
    let modes = module.declarations().filter(|it| it.opcode() == Opcode::ExecutionMode);
    let modes = modes.filter(|it| it.word(1) == function);
    let mut roles = vec![RegisterRole::Given; Register::NAMED];
    roles[Register::ZERO.index()] = RegisterRole::Constant(0);
    // Variable 0 is the empty one that a null pointer points to.
    let home = Home::Workgroup { first: 0, words: 0 };
    let nothing = Declared { name: "a null pointer".into(), home, narrowest_write: None };
    let mut decoder = Decoder {
        module,
        routine: Routine {
            blocks: vec![StepBlock::default()],
            roles,
            variables: vec![nothing],
            workgroup_words: 0,
            block_size: program.block_size,
            subgroup_size: subgroup_size(module, program)?,
            may_batch: !program.check && !variables::has_coherent_memory(module),
            is_checked: program.check,
        },
        values: HashMap::new(),
        constants: HashMap::from([(0, Register::ZERO)]),
        footprints: HashMap::new(),
        modes: modes.map(|it| (ExecutionMode(it.word(2)), it.word(3))).collect(),
        block: 0,
        offset: 0,
        work: 0,
        private_words: 0,
        has_workgroup_blocks: variables::has_workgroup_blocks(module),
    };
    decoder.entry_point(function)?;
    Ok(decoder.routine)
}

/// Also checks the size of a workgroup.
fn subgroup_size(module: &Module<'_>, program: &Program<'_>) -> Result<u32> {
    let invocations = program.block_size.iter().fold(1_u32, |all, &it| all.saturating_mul(it));
    if !(1..=INVOCATIONS).contains(&(invocations as usize)) {
        let [x, y, z] = program.block_size;
        return Err(Error::new(format!(
            "a workgroup of {x}x{y}x{z} invocations is beyond the CPU device's limit of {INVOCATIONS}"
        )));
    }
    match program.subgroup_size {
        Some(size) if size.is_power_of_two() && (4..=LARGEST_SUBGROUP_SIZE).contains(&size) => {
            Ok(size)
        }
        Some(size) => Err(Error::new(format!("the CPU device has no subgroups of {size}"))
            .with_help("the sizes are 4, 8, 16, 32, 64 and 128")),
        // A cooperative matrix is spread over a full subgroup.
        None if module.globals().any(|it| it.opcode() == Opcode::TypeCooperativeMatrixKHR) => {
            Ok((1 << invocations.trailing_zeros()).clamp(4, USUAL_SUBGROUP_SIZE))
        }
        None => Ok(USUAL_SUBGROUP_SIZE),
    }
}

impl<'a> Decoder<'a> {
    fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).at(self.offset)
    }

    fn refusal(&self, what: impl Display) -> Error {
        self.error(format!("the CPU device does not support {what}"))
    }

    /// For what the verifier should have refused.
    fn malformed(&self) -> Error {
        self.error("the CPU device cannot run this instruction with these operands")
    }

    fn definition(&self, id: Id) -> Result<Inst<'a>> {
        self.module.def(id).ok_or_else(|| self.malformed())
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work <= WORK {
            return Ok(());
        }
        Err(self.error(format!(
            "with its calls inlined, the kernel is over the CPU device's limit of {WORK} scalar operations"
        )))
    }

    /// Runs `inner`, which may come back here as often as the binary is long.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let offset = self.offset;
        let result = stacker::maybe_grow(256 << 10, 2 << 20, || inner(self))?;
        self.offset = offset;
        Ok(result)
    }

    /// What `id` stands for. A global is decoded if this is its first use.
    fn value(&mut self, id: Id) -> Result<Decoded> {
        if !self.values.contains_key(&id) {
            let inst = self.definition(id)?;
            if self.module.functions().first().is_some_and(|first| inst.offset() >= first.start) {
                return Err(self.malformed());
            }
            let block = std::mem::replace(&mut self.block, 0);
            self.nested(|decoder| decoder.instruction(inst))?;
            self.block = block;
        }
        self.values.get(&id).cloned().ok_or_else(|| self.malformed())
    }

    /// The registers of a value.
    fn words(&mut self, id: Id) -> Result<Rc<[Register]>> {
        let words = match self.value(id)? {
            Decoded::Words(words) => words,
            Decoded::Pointer(pointer) => self.pointer_words(&pointer).into(),
        };
        self.spend(words.len())?;
        Ok(words)
    }

    /// The first register of a value.
    fn word(&mut self, id: Id) -> Result<Register> {
        self.words(id)?.first().copied().ok_or_else(|| self.malformed())
    }

    /// The value of an integer constant.
    fn literal(&mut self, id: Id) -> Result<u32> {
        let word = self.word(id)?;
        self.known(word).ok_or_else(|| self.malformed())
    }
}
