//! A module's global variables, and which of them each function reaches.

use hashbrown::{HashMap, HashSet};
use spirelet_grammar::{Opcode, StorageClass};
use spirelet_layout::{BinaryTypes, Extent, LayoutRule, MatrixOrder, Measurer};
use spirelet_words::{Id, Inst, Module};

/// A variable outside functions.
#[derive(Clone, Copy)]
pub(crate) struct GlobalVariable {
    pub id: Id,
    pub class: StorageClass,
    /// What it holds, or 0 for an untyped variable that does not say.
    pub ty: Id,
}

impl GlobalVariable {
    pub fn of(module: &Module<'_>, inst: Inst<'_>) -> Option<Self> {
        let ty = match inst.opcode() {
            Opcode::Variable => module.pointee(inst.word(1))?,
            Opcode::UntypedVariableKHR => inst.word(4),
            _ => return None,
        };
        let class = StorageClass(inst.word(3));
        (class != StorageClass::Function).then_some(Self { id: inst.word(2), class, ty })
    }
}

/// A module, with what has been worked out about it so far.
pub(crate) struct Reflector<'a> {
    pub module: &'a Module<'a>,
    pub types: &'a BinaryTypes<'a>,
    measurer: Measurer<Id>,
    /// The global variables and functions that each function names.
    mentions: HashMap<Id, Vec<Id>>,
}

impl<'a> Reflector<'a> {
    pub fn new(types: &'a BinaryTypes<'a>) -> Self {
        Self {
            module: types.module,
            types,
            measurer: Measurer::default(),
            mentions: HashMap::new(),
        }
    }

    /// The extent of `ty`, with std430 for any offset or stride that it lacks.
    pub fn extent(&mut self, ty: Id) -> Extent {
        self.measurer.extent(self.types, LayoutRule::Std430, ty, MatrixOrder::default())
    }

    /// `function` with its callees, and the global variables that they name, in order of id.
    /// Vulkan calls those statically used.
    pub fn reach(&mut self, function: Id) -> (Vec<Id>, Vec<Id>) {
        let module = self.module;
        let (mut seen, mut pending) = (HashSet::new(), vec![function]);
        let (mut functions, mut variables) = (Vec::new(), Vec::new());
        while let Some(id) = pending.pop() {
            if module.opcode_of(id) != Opcode::Function {
                variables.push(id);
                continue;
            }
            functions.push(id);
            let mentions = self.mentions.entry(id).or_insert_with(|| mentions(module, id));
            pending.extend(mentions.iter().filter(|&&it| seen.insert(it)));
        }
        variables.sort_unstable();
        (functions, variables)
    }
}

fn mentions(module: &Module<'_>, function: Id) -> Vec<Id> {
    let (start, functions) = (module.def_offset(function), module.functions());
    let Ok(at) = functions.binary_search_by_key(&start, |range| Some(range.start)) else {
        return Vec::new();
    };
    let is_wanted = |id| match module.def(id) {
        Some(def) => def.opcode() == Opcode::Function || GlobalVariable::of(module, def).is_some(),
        None => false,
    };
    let mut found = Vec::new();
    for inst in module.insts_in(functions[at].clone()).skip(1) {
        // Decoding tells an id from a literal, and only a few instructions need it.
        if inst.words_from(1).iter().any(|&word| is_wanted(word))
            && !module
                .instruction(inst)
                .and_then(|it| it.set())
                .is_some_and(|it| it.is_non_semantic())
        {
            module.for_each_operand(inst, |operand| {
                found.extend(Some(operand.word()).filter(|&id| operand.is_id() && is_wanted(id)));
            });
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
