//! What a pass on one body knows about the module around it, and what it may do to an instruction.

use spirelet_effects::Effects;
use spirelet_flat::{Arg, Args, Body, GlobalId, Globals, Label, Local, Tags};
use spirelet_grammar::{
    BuiltIn, Capability, Decoration, ExecutionMode, Opcode as Op, StorageClass,
};

/// What the optimizer prefers where faster code would be longer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    /// Code that runs fast.
    #[default]
    Speed,
    /// A small binary.
    Size,
}

/// How the memory behind a pointer can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stability {
    /// Not while the shader runs.
    ReadOnly,
    /// Through this invocation's stores, and at its barriers and atomics.
    Ordinary,
    /// At any time, so each access must stay as it is.
    Volatile,
}

/// Decorations of a value that a pass may drop, since they only permit something.
const PERMISSIONS: [Decoration; 3] =
    [Decoration::RelaxedPrecision, Decoration::NoSignedWrap, Decoration::NoUnsignedWrap];

/// Decorations that say how closely a float instruction must keep to its exact result. Every
/// algebraic rule here gives that result, so it only has to carry them along.
const FLOAT_RULES: [Decoration; 2] = [Decoration::NoContraction, Decoration::FPFastMathMode];

pub(crate) struct Facts<'a> {
    pub(crate) globals: &'a Globals,
    pub(crate) goal: Goal,
    /// Whether control flow must be structured, as it must in a shader.
    pub(crate) is_structured: bool,
    /// Whether floats round to nearest and no mode flushes subnormals, as the evaluator assumes.
    pub(crate) has_usual_floats: bool,
    /// Whether anything is decorated as volatile or coherent.
    pub(crate) has_volatile_memory: bool,
    /// By global variable.
    stabilities: Vec<Stability>,
}

impl<'a> Facts<'a> {
    pub(crate) fn new(globals: &'a Globals, declared: &[GlobalId], goal: Goal) -> Self {
        let mut facts = Self {
            globals,
            goal,
            is_structured: globals.capabilities.contains(Capability::Shader),
            has_usual_floats: true,
            has_volatile_memory: false,
            stabilities: vec![Stability::Ordinary; globals.count()],
        };
        for &id in declared {
            let global = &globals[id];
            facts.has_volatile_memory |= facts.is_marked_volatile(global.tags);
            match global.opcode() {
                Op::Variable => facts.stabilities[id.index()] = facts.find_stability(id),
                Op::ExecutionMode => {
                    use ExecutionMode as Mode;
                    facts.has_usual_floats &= !matches!(
                        Mode(global.arg(1).literal()),
                        Mode::DenormFlushToZero
                            | Mode::RoundingModeRTZ
                            | Mode::RoundingModeRTPINTEL
                            | Mode::RoundingModeRTNINTEL
                    );
                }
                _ => {}
            }
        }
        facts
    }

    pub(crate) fn is_marked_volatile(&self, tags: Tags) -> bool {
        let has = |decoration| self.globals.has_decoration(tags.decorations, decoration);
        has(Decoration::Volatile) || has(Decoration::Coherent)
    }

    fn find_stability(&self, id: GlobalId) -> Stability {
        let (globals, variable) = (self.globals, &self.globals[id]);
        let content = globals.pointee(variable.ty).unwrap_or_default();
        let built_in = globals.decoration(variable.tags.decorations, Decoration::BuiltIn);
        // Older modules do not say that these inputs change as the shader runs.
        let is_changing_input = built_in.and_then(<[Arg]>::first).is_some_and(|it| {
            matches!(BuiltIn(it.literal()), BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR)
        });
        let is_buffer_block =
            |ty| globals.has_decoration(globals[ty].tags.decorations, Decoration::BufferBlock);
        match globals.storage_class(variable.ty) {
            // On an image, the decorations speak of its texels and not of its handle.
            Some(StorageClass::UniformConstant) => Stability::ReadOnly,
            _ if is_changing_input
                || self.is_marked_volatile(variable.tags)
                || globals
                    .contains_type(content, |ty| self.is_marked_volatile(globals[ty].tags)) =>
            {
                Stability::Volatile
            }
            Some(StorageClass::Input | StorageClass::PushConstant) => Stability::ReadOnly,
            Some(StorageClass::Uniform) if !globals.contains_type(content, is_buffer_block) => {
                Stability::ReadOnly
            }
            _ => Stability::Ordinary,
        }
    }

    /// How the memory can change that a variable, or a pointer of unknown origin, leads into.
    pub(crate) fn stability(&self, body: &Body, root: Arg) -> Stability {
        match root {
            Arg::Global(id) if self.globals.opcode(id) == Op::Variable => {
                self.stabilities[id.index()]
            }
            Arg::Local(local) if self.is_marked_volatile(body.tags(local)) => Stability::Volatile,
            Arg::Local(local) if body.opcode(local) == Op::Variable => Stability::Ordinary,
            _ if self.has_volatile_memory => Stability::Volatile,
            _ => match self.globals.storage_class(body.type_of(self.globals, root)) {
                Some(StorageClass::Input) => Stability::Volatile,
                _ => Stability::Ordinary,
            },
        }
    }

    /// The effects of an instruction, or `None` for one that only describes or declares something.
    pub(crate) fn effects(&self, body: &Body, local: Local) -> Option<Effects> {
        let operator = body.operator(local);
        let is_declaration = matches!(
            operator.opcode(),
            Op::Phi | Op::Variable | Op::SelectionMerge | Op::LoopMerge
        );
        (!is_declaration && operator.debug_role().is_none()).then(|| operator.effects())
    }

    /// Whether a value has no decoration, such as `NonUniform`, that a rewrite would lose.
    pub(crate) fn is_plain(&self, body: &Body, local: Local) -> bool {
        self.has_only(body.tags(local), |it| PERMISSIONS.contains(&it) || FLOAT_RULES.contains(&it))
    }

    pub(crate) fn has_only(&self, tags: Tags, is_allowed: impl Fn(Decoration) -> bool) -> bool {
        tags.decorations == GlobalId::NONE
            || self.globals.decorations(tags.decorations).all(|it| is_allowed(it.1))
    }

    /// The list of those decorations among `tags` that are wanted.
    pub(crate) fn keep_only(&self, tags: Tags, is_wanted: impl Fn(Decoration) -> bool) -> GlobalId {
        let list = tags.decorations;
        let members = self.globals[list].args.iter().zip(self.globals.decorations(list));
        self.globals.list(&Args::from_iter(members.filter(|it| is_wanted(it.1.1)).map(|it| *it.0)))
    }

    /// The tags for a value that stands for some of what a variable or a phi held.
    pub(crate) fn inherited(&self, tags: Tags) -> Tags {
        let decorations = self.keep_only(tags, |it| it == Decoration::RelaxedPrecision);
        Tags { decorations, ..tags.place() }
    }

    /// Makes the users of `local` use `value`. A copy stays if the decorations need one.
    pub(crate) fn replace(&self, body: &mut Body, local: Local, value: Arg) {
        if self.globals.has_decoration(body.tags(local).decorations, Decoration::NonUniform) {
            body.rewrite(local, Op::CopyObject, &[value]);
        } else {
            body.replace(local, value);
        }
    }

    /// Whether values of a type may be undefined, meet in a phi, and be held in a local variable.
    pub(crate) fn is_data(&self, ty: GlobalId) -> bool {
        let globals = self.globals;
        let is_handle = |part| match globals.opcode(part) {
            Op::TypePointer | Op::TypeUntypedPointerKHR => {
                !globals.capabilities.contains(Capability::Addresses)
                    && globals.storage_class(part) != Some(StorageClass::PhysicalStorageBuffer)
            }
            Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix => false,
            Op::TypeArray | Op::TypeStruct | Op::TypeVectorIdEXT => false,
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => false,
            Op::TypeTensorLayoutNV | Op::TypeTensorViewNV => false,
            _ => true,
        };
        !globals.contains_type(ty, is_handle) && globals.allows_constants(ty)
    }

    /// Adds a local variable that holds a `ty`.
    pub(crate) fn add_variable(
        &self,
        body: &mut Body,
        ty: GlobalId,
        initializer: Option<GlobalId>,
        mut tags: Tags,
    ) -> Local {
        let globals = self.globals;
        let mut element = ty;
        while globals.opcode(element) == Op::TypeArray {
            element = globals[element].arg(0).global();
        }
        // A variable that holds buffer addresses must say whether they can alias.
        if globals.storage_class(element) == Some(StorageClass::PhysicalStorageBuffer) {
            let aliased = [Arg::Literal(Decoration::AliasedPointer.0)];
            let decoration = globals.intern(Op::Decorate, GlobalId::NONE, &aliased);
            tags.decorations = globals.list(&[decoration.into()]);
        }
        let class = StorageClass::Function;
        let args =
            Args::from_iter([Arg::Literal(class.0)].into_iter().chain(initializer.map(Arg::from)));
        let variable = body.create(Op::Variable, globals.pointer_type(class, ty), &args, tags);
        body.prepend(Label::ENTRY, variable);
        variable
    }
}
