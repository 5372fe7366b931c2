//! Rewrites a shader so that it prints on any driver, and cannot harm a software driver's process.
//!
//! Every rewrite adds straight-line code before one instruction, so control flow and convergence
//! stay as they were. The added code talks to the host through one more storage buffer, the
//! mailbox, which is an array of these words:
//!
//! | Words | Hold |
//! |---|---|
//! | 0 | How many words the kernel has tried to print |
//! | 1 | The word offset of an instruction that used a stray address, or 0 |
//! | 2, 3 | The address of scratch memory, where such accesses go |
//! | 4 for each buffer | Its address and its size |
//! | The rest | What was printed |

mod addresses;
mod indices;
mod printing;

use spirelet_dispatch::{Error, Result};
use spirelet_flat::{Arg, Body, FlatModule, Global, GlobalId, Globals, Local, Tags};
use spirelet_grammar::{Capability, Decoration, Opcode, Scope, StorageClass, Version};
use spirelet_words::Module;

pub(crate) use addresses::REACH_BYTES;
pub(crate) use printing::{PRINTED_WORDS, Prints};

pub(crate) const PRINT_COUNT: usize = 0;
pub(crate) const STRAY_OFFSET: usize = 1;
const SCRATCH: usize = 2;
const TABLE: usize = 4;

/// Which rewrites to make.
pub(crate) struct Guards<'a> {
    /// Whether indices must stay in bounds.
    pub indices: bool,
    /// How many descriptors there are at a set and binding.
    pub descriptor_count: &'a dyn Fn(u32, u32) -> usize,
    /// How many buffers an address may point into, if addresses are to be checked.
    pub addressed: Option<usize>,
    /// The mailbox's binding in set 0, if it has anything to carry.
    pub mailbox: Option<u32>,
}

/// Where the printed words start, after a table of this many buffers.
pub(crate) fn printed_start(addressed: Option<usize>) -> usize {
    TABLE + 4 * addressed.unwrap_or(0)
}

/// The rewritten binary, and how to read what it prints.
pub(crate) fn apply(words: &[u32], guards: &Guards<'_>) -> Result<(Vec<u32>, Prints)> {
    let mut module = FlatModule::read(&Module::parse(words)?)?;
    let mailbox = guards.mailbox.map(|it| declare_mailbox(&mut module, it)).unwrap_or_default();
    let mut prints = Prints::default();
    for body in &mut module.bodies {
        for anchor in Vec::from_iter(body.locals()) {
            let code = &mut Before { body, globals: &module.globals, anchor, mailbox };
            if guards.indices {
                indices::confine(code, guards.descriptor_count)?;
            }
            if let Some(count) = guards.addressed {
                addresses::confine(code, count)?;
            }
            prints.rewrite(code, printed_start(guards.addressed) as u32);
        }
    }
    Ok((module.write(), prints))
}

fn declare_mailbox(module: &mut FlatModule, binding: u32) -> GlobalId {
    let globals = &module.globals;
    let literals = |words: &[u32]| Vec::from_iter(words.iter().copied().map(Arg::Literal));
    let on =
        |opcode, words: &[u32]| globals.intern(opcode, GlobalId::NONE, &literals(words)).into();
    let add = |opcode: Opcode, ty, arg: Arg, decorations: &[Arg]| {
        let tags = Tags { decorations: globals.list(decorations), ..Tags::default() };
        globals.add(Global { operator: opcode.into(), ty, args: [arg].into(), tags })
    };
    let stride = on(Opcode::Decorate, &[Decoration::ArrayStride.0, 4]);
    let array = add(Opcode::TypeRuntimeArray, GlobalId::NONE, globals.u32_type().into(), &[stride]);
    let layout = [
        on(Opcode::Decorate, &[Decoration::Block.0]),
        on(Opcode::MemberDecorate, &[0, Decoration::Offset.0, 0]),
    ];
    let block = add(Opcode::TypeStruct, GlobalId::NONE, array.into(), &layout);
    let place = [
        on(Opcode::Decorate, &[Decoration::DescriptorSet.0, 0]),
        on(Opcode::Decorate, &[Decoration::Binding.0, binding]),
    ];
    let class = StorageClass::StorageBuffer;
    let mailbox =
        add(Opcode::Variable, globals.pointer_type(class, block), Arg::Literal(class.0), &place);

    // SPIR-V 1.3 is the first with this storage class, and 1.4 lists every variable in interfaces.
    module.globals.version = module.globals.version.max(Version::V1_3);
    if module.globals.version >= Version::V1_4 {
        for entry in Vec::from_iter(module.declarations(Opcode::EntryPoint)) {
            let args = &mut module.globals.source_mut()[entry.index()].args;
            *args = args.iter().copied().chain([mailbox.into()]).collect();
        }
    }
    mailbox
}

/// Adds code before one instruction.
struct Before<'a> {
    body: &'a mut Body,
    globals: &'a Globals,
    anchor: Local,
    mailbox: GlobalId,
}

impl Before<'_> {
    fn add(&mut self, opcode: Opcode, ty: GlobalId, args: &[Arg]) -> Arg {
        self.body.insert(self.anchor, opcode, ty, args).into()
    }

    fn type_of(&self, value: Arg) -> GlobalId {
        self.body.type_of(self.globals, value)
    }

    fn number(&self, value: u32) -> Arg {
        self.globals.scalar(self.globals.u32_type(), value.into()).into()
    }

    /// A pointer to a word of the mailbox.
    fn word(&mut self, index: Arg) -> Arg {
        let ty = self.globals.pointer_type(StorageClass::StorageBuffer, self.globals.u32_type());
        self.add(Opcode::AccessChain, ty, &[self.mailbox.into(), self.number(0), index])
    }

    /// Updates a word of the mailbox atomically, and gives its old value.
    fn update(&mut self, opcode: Opcode, index: usize, value: Arg) -> Arg {
        // Under Vulkan's memory model, the scope of the device takes a further capability.
        let scope = match self.globals.capabilities.contains(Capability::VulkanMemoryModel) {
            true => Scope::QueueFamily,
            false => Scope::Device,
        };
        let args =
            [self.word(self.number(index as u32)), self.number(scope.0), self.number(0), value];
        self.add(opcode, self.globals.u32_type(), &args)
    }

    fn offset(&self) -> u32 {
        self.body.tags(self.anchor).offset
    }

    /// Refuses an instruction that no rewrite makes safe.
    fn refusal(&self) -> Error {
        Error::new("this access cannot be kept in bounds, so a software driver may not run it")
            .with_help("the `cpu` device runs it")
            .at(self.offset() as usize)
    }
}
