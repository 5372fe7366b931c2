//! Reads what one compute entry point of a binary takes and uses.

use hashbrown::HashSet;
use spirelet_environment::Vce;
use spirelet_grammar::limits::TYPE_DEPTH;
use spirelet_grammar::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel};
use spirelet_grammar::{Opcode, OperandKind, StorageClass};
use spirelet_layout::{BlockLayout, blocks};
use spirelet_words::{Error, Id, Inst, Module, Type};

use crate::Needs;

type Result<T> = std::result::Result<T, Error>;

/// One compute entry point of a binary.
#[derive(Clone, Debug)]
pub struct Shader {
    words: Vec<u32>,
    name: Vec<u8>,
    needs: Needs,
    block_size: [u32; 3],
    workgroup_bytes: u64,
    bindings: Vec<Binding>,
    push_constants: Option<BlockLayout>,
}

/// A buffer that a [`Shader`] takes.
#[derive(Clone, Debug)]
pub struct Binding {
    /// Its descriptor set.
    pub set: u32,
    /// Its number in that set.
    pub binding: u32,
    /// What it holds.
    pub block: BlockLayout,
}

impl Binding {
    /// Whether it is a uniform buffer, and not a storage buffer.
    pub fn is_uniform(&self) -> bool {
        self.block.class == StorageClass::Uniform
    }
}

impl Shader {
    /// The entry point called `name`, or the only one.
    pub fn new(words: Vec<u32>, name: Option<&str>) -> Result<Self> {
        let module = Module::parse(&words)?;
        let entry = entry_point(&module, name)?;
        if Vce::declared(&module).capabilities.contains(Capability::PhysicalStorageBufferAddresses)
        {
            return Err(entry.error("the kernel takes buffer addresses, which cannot be passed"));
        }
        let used = used_ids(&module, entry.word(2));
        let variables = module.globals().filter(|inst| inst.opcode() == Opcode::Variable);
        let mut workgroup_bytes = 0_u64;
        for variable in variables.filter(|variable| used.contains(&variable.word(2))) {
            match StorageClass(variable.word(3)) {
                StorageClass::UniformConstant => {
                    return Err(cannot_pass(&module, variable.word(2), "an image or a sampler"));
                }
                StorageClass::Workgroup => {
                    let pointee = module.pointee(variable.word(1)).unwrap_or(0);
                    let bytes = packed_size(&module, pointee, &mut (TYPE_DEPTH * 16));
                    workgroup_bytes = workgroup_bytes.saturating_add(bytes);
                }
                _ => {}
            }
        }
        // A lone entry point owns every block, so that an unused argument keeps its position.
        let is_alone = entry_points(&module).count() == 1;
        let mut blocks = blocks(&module)?;
        blocks.retain(|block| block.variable.is_some_and(|id| is_alone || used.contains(&id)));
        let push_constants = blocks.iter().find(|block| block.class == StorageClass::PushConstant);
        Ok(Self {
            name: entry.string(3).to_vec(),
            needs: Needs::of(&module),
            block_size: block_size(&module, entry.word(2))
                .ok_or_else(|| entry.error("the kernel's workgroup size is not a plain number"))?,
            workgroup_bytes,
            push_constants: push_constants.cloned(),
            bindings: bindings(&module, blocks)?,
            words,
        })
    }

    /// The entry point's name.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// The whole binary.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// What the binary asks of a device.
    pub fn needs(&self) -> &Needs {
        &self.needs
    }

    /// The least workgroup memory that it takes.
    pub fn workgroup_bytes(&self) -> u64 {
        self.workgroup_bytes
    }

    /// The threads in a workgroup, along each axis.
    pub fn block_size(&self) -> [u32; 3] {
        self.block_size
    }

    /// Its buffers, in order of set and binding.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// Its push constants.
    pub fn push_constants(&self) -> Option<&BlockLayout> {
        self.push_constants.as_ref()
    }

    /// The size of its push constants, in bytes.
    pub fn push_bytes(&self) -> u64 {
        self.push_constants().map_or(0, |block| block.size.saturating_add(3) & !3)
    }

    /// One more than its highest descriptor set.
    pub fn set_count(&self) -> u64 {
        self.bindings.last().map_or(0, |last| u64::from(last.set) + 1)
    }
}

fn entry_points<'a>(module: &Module<'a>) -> impl Iterator<Item = Inst<'a>> + use<'a> {
    module.globals().filter(|inst| inst.opcode() == Opcode::EntryPoint)
}

fn entry_point<'a>(module: &Module<'a>, wanted: Option<&str>) -> Result<Inst<'a>> {
    let is_compute = |inst: &Inst<'_>| ExecutionModel(inst.word(1)) == ExecutionModel::GLCompute;
    let entries: Vec<Inst<'a>> = entry_points(module).filter(is_compute).collect();
    let names: Vec<String> = entries.iter().map(|inst| inst.string(3).to_string()).collect();
    let found = match wanted {
        Some(wanted) => names.iter().position(|name| name == wanted),
        None => (names.len() == 1).then_some(0),
    };
    found.map(|position| entries[position]).ok_or_else(|| {
        let choices = format!("name one of `{}`", names.join("`, `"));
        let message = match wanted {
            _ if names.is_empty() => "the module has no `GLCompute` entry point".to_owned(),
            Some(name) => format!("no kernel is called `{name}`: {choices}"),
            None => format!("the module has {} kernels: {choices}", names.len()),
        };
        module.error_at(entry_points(module).next().map_or(0, Inst::offset), message)
    })
}

/// Every id that `function` or a function that it calls refers to.
fn used_ids(module: &Module<'_>, function: Id) -> HashSet<Id> {
    let (mut used, mut pending) = (HashSet::from([function]), vec![function]);
    while let Some(function) = pending.pop() {
        let start = module.def_offset(function).unwrap_or(0);
        let functions = module.functions();
        let Ok(at) = functions.binary_search_by_key(&start, |range| range.start) else { continue };
        for inst in module.insts_in(functions[at].clone()) {
            module.for_each_operand(inst, |operand| {
                let id = operand.words.first().filter(|_| operand.kind == OperandKind::IdRef);
                if let Some(&id) = id.filter(|&&id| used.insert(id)) {
                    pending.extend((module.opcode_of(id) == Opcode::Function).then_some(id));
                }
            });
        }
    }
    used
}

fn bindings(module: &Module<'_>, blocks: Vec<BlockLayout>) -> Result<Vec<Binding>> {
    let mut bindings = Vec::new();
    for block in blocks {
        let (Some(set), Some(binding)) = (block.set, block.binding) else { continue };
        if block.count != Some(1) {
            return Err(cannot_pass(module, block.variable.unwrap_or(0), "an array of buffers"));
        }
        bindings.push(Binding { set, binding, block });
    }
    // Of the variables that alias one binding, the largest says what the buffer must hold.
    bindings.sort_by_key(|it| (it.set, it.binding, u64::MAX - it.block.size));
    bindings.dedup_by_key(|it| (it.set, it.binding));
    Ok(bindings)
}

fn cannot_pass(module: &Module<'_>, variable: Id, what: &str) -> Error {
    let name = module.name(variable).map_or(format!("%{variable}"), |name| name.to_string());
    let message = format!("`{name}` is {what}, but only buffers and push constants can be passed");
    module.error_at(module.def_offset(variable).unwrap_or(0), message)
}

/// The `WorkgroupSize` built-in overrides the execution modes.
fn block_size(module: &Module<'_>, function: Id) -> Option<[u32; 3]> {
    let constants = |ids: &[Id]| {
        let size = |axis: usize| module.int_constant_or_default(*ids.get(axis)?)?.try_into().ok();
        Some([size(0)?, size(1)?, size(2)?])
    };
    let built_ins = module.all_decorations().iter().filter(|it| {
        it.decoration == Decoration::BuiltIn && BuiltIn(it.value()) == BuiltIn::WorkgroupSize
    });
    if let Some(size) = built_ins.filter_map(|it| module.def(it.target)).next() {
        return constants(size.words_from(3));
    }
    let is_mode = |opcode| matches!(opcode, Opcode::ExecutionMode | Opcode::ExecutionModeId);
    let mut modes = module.globals().filter(|it| is_mode(it.opcode()) && it.word(1) == function);
    modes.find_map(|mode| match ExecutionMode(mode.word(2)) {
        ExecutionMode::LocalSize => mode.words_from(3).try_into().ok(),
        ExecutionMode::LocalSizeId => constants(mode.words_from(3)),
        _ => None,
    })
}

/// The bytes that a type takes with no padding, which is the least that a driver can give it.
fn packed_size(module: &Module<'_>, ty: Id, budget: &mut usize) -> u64 {
    let Some(rest) = budget.checked_sub(1) else { return 0 };
    *budget = rest;
    let (element, count) = match module.ty(ty) {
        Type::Int { width, .. } | Type::Float { width, .. } => return (width / 8).into(),
        Type::Vector { element, count } | Type::Matrix { column: element, count } => {
            (element, count.into())
        }
        Type::Array { element, length } => {
            (element, module.int_constant_or_default(length).unwrap_or(1))
        }
        Type::Struct { members } => {
            let sizes = members.iter().map(|&member| packed_size(module, member, budget));
            return sizes.fold(0, u64::saturating_add);
        }
        _ => return 4,
    };
    packed_size(module, element, budget).saturating_mul(count)
}
