//! What every rule may need to know about the module as a whole.

mod describe;
mod numeric;
pub(crate) mod traits;

use std::ops::Deref;

use spirelet_environment::{Target, Vce};
use spirelet_grammar::{
    AddressingModel, BuiltIn, Capability, CapabilitySet, Class, Decoration, ExtensionSet,
    Instruction, LinkageType, MemoryModel, Opcode, StorageClass, Version,
};
use spirelet_words::{Decorated, Id, Import, Inst, Module, Type};

use self::traits::TypeTraits;
use crate::options::{Allowances, Options, UniversalLimits};

/// A module with its declarations. It is read-only, so threads share it.
pub(crate) struct ModuleFacts<'a> {
    module: &'a Module<'a>,
    pub(crate) version: Version,
    /// The declared capabilities, with those that they imply.
    pub(crate) capabilities: CapabilitySet,
    pub(crate) extensions: ExtensionSet,
    pub(crate) addressing: AddressingModel,
    pub(crate) memory_model: MemoryModel,
    pub(crate) traits: TypeTraits,
    /// The constant that sets the workgroup size, over any execution mode.
    pub(crate) workgroup_size_constant: Option<Id>,
    pub(crate) from_text: bool,
    pub(crate) is_strict: bool,
    pub(crate) is_opencl: bool,
    pub(crate) is_opengl: bool,
    pub(crate) allow: Allowances,
    pub(crate) limits: UniversalLimits,
    pub(crate) skips_layout: bool,
    pub(crate) has_memo: bool,
    pub(crate) has_non_semantic_sets: bool,
    /// The version of Vulkan, if that is the target.
    pub(crate) vulkan: Option<Version>,
}

impl<'a> Deref for ModuleFacts<'a> {
    type Target = Module<'a>;

    fn deref(&self) -> &Module<'a> {
        self.module
    }
}

impl<'a> ModuleFacts<'a> {
    pub(crate) fn new(module: &'a Module<'a>, options: &Options<'_>) -> Self {
        let Vce { version, capabilities, extensions } = Vce::declared(module);
        let mut preamble = module.globals().take_while(|inst| inst.opcode() != Opcode::MemoryModel);
        let is_vulkan = options.target.is_some_and(Target::is_vulkan);
        let models = module.globals().find(|inst| inst.opcode() == Opcode::MemoryModel);
        let workgroup_size =
            module.all_decorations().iter().find(|it| it.is_built_in(BuiltIn::WorkgroupSize));
        Self {
            module,
            version,
            capabilities,
            extensions,
            addressing: AddressingModel(models.map_or(0, |inst| inst.word(1))),
            memory_model: MemoryModel(models.map_or(0, |inst| inst.word(2))),
            traits: TypeTraits::new(module, (is_vulkan || options.strict) && !options.layout.skip),
            workgroup_size_constant: workgroup_size.map(|it| it.target),
            from_text: options.from_text,
            is_strict: options.strict,
            is_opencl: options.target.is_some_and(Target::is_opencl),
            is_opengl: options.target.is_some_and(Target::is_opengl),
            allow: options.allowances(),
            limits: options.limits,
            skips_layout: options.layout.skip,
            has_memo: !options.without_memo,
            has_non_semantic_sets: preamble
                .any(|inst| module.import(inst.word(1)).is_some_and(Import::is_non_semantic)),
            vulkan: options.target.and_then(Target::vulkan),
        }
    }

    /// The word offset of the first function, or else of the end.
    pub(crate) fn globals_end(&self) -> usize {
        self.functions().first().map_or(self.words().len(), |first| first.start)
    }

    /// The index of the function that starts at a word offset.
    pub(crate) fn function_at(&self, offset: usize) -> usize {
        self.functions().partition_point(|range| range.start < offset)
    }

    pub(crate) fn is_vulkan(&self) -> bool {
        self.vulkan.is_some()
    }

    pub(crate) fn is_shader(&self) -> bool {
        self.capabilities.contains(Capability::Shader)
    }

    /// Whether pointers, but for those to physical storage buffers, have no addresses.
    pub(crate) fn has_logical_pointers(&self) -> bool {
        matches!(
            self.addressing,
            AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64
        )
    }

    /// Whether the rules on what may be done with a logical pointer apply.
    pub(crate) fn restricts_pointers(&self) -> bool {
        self.has_logical_pointers() && !self.allow.logical_pointers
    }

    pub(crate) fn declares(&self, capability: Capability) -> bool {
        self.capabilities.contains(capability)
    }

    /// Whether the module declares an extension that the grammar does not list.
    pub(crate) fn names_extension(&self, name: &str) -> bool {
        let mut preamble = self.globals().take_while(|inst| inst.opcode() != Opcode::MemoryModel);
        preamble.any(|inst| inst.opcode() == Opcode::Extension && inst.string(1) == name)
    }

    /// Whether images and samplers are ordinary data.
    pub(crate) fn has_bindless_handles(&self) -> bool {
        self.declares(Capability::BindlessTextureNV) || self.allow.before_hlsl_legalization
    }

    /// Whether `id` is a constant or a specialization constant.
    pub(crate) fn is_constant(&self, id: Id) -> bool {
        let opcode = self.opcode_of(id);
        opcode == Opcode::ConstantFunctionPointerINTEL
            || Instruction::core(opcode).map(Instruction::class) == Some(Class::ConstantCreation)
    }

    /// Whether rules judge the value of `id`. The default of a specialization constant is often a
    /// mere placeholder, so only the strict rules judge that.
    pub(crate) fn has_judged_value(&self, id: Id) -> bool {
        self.is_strict || self.opcode_of(id) != Opcode::SpecConstant
    }

    /// Whether `id` is a signed integer constant below zero.
    pub(crate) fn is_negative(&self, id: Id) -> bool {
        // A narrow signed value is extended to fill its word.
        let is_constant = matches!(self.opcode_of(id), Opcode::Constant | Opcode::SpecConstant);
        is_constant
            && self.has_judged_value(id)
            && self
                .def(id)
                .and_then(|def| def.words().last())
                .is_some_and(|&last| (last as i32) < 0)
            && matches!(self.ty(self.type_of(id)), Type::Int { signed: true, .. })
    }

    /// Whether these ids are all constants, and multiply to 0.
    pub(crate) fn is_empty_size(&self, extents: &[Id]) -> bool {
        extents
            .iter()
            .try_fold(false, |is_empty, &id| Some(is_empty | (self.int_constant(id)? == 0)))
            == Some(true)
    }

    /// The element type of an array or a runtime array.
    pub(crate) fn element_of(&self, ty: Id) -> Option<Id> {
        match self.ty(ty) {
            Type::Array { element, .. } | Type::RuntimeArray { element } => Some(element),
            _ => None,
        }
    }

    /// The length of an array, unless it can be specialized.
    pub(crate) fn length_of(&self, ty: Id) -> Option<u64> {
        let Type::Array { length, .. } = self.ty(ty) else { return None };
        self.int_constant(length)
    }

    /// The constant in one word of a type's declaration, unless it can be specialized.
    pub(crate) fn type_parameter(&self, ty: Id, word: usize) -> Option<u64> {
        self.int_constant(self.def(ty)?.get(word)?)
    }

    /// The type of the member, the variable's contents or the value that a decoration is on.
    pub(crate) fn decorated_type(&self, decorated: &Decorated<'_>) -> Id {
        match (self.ty(decorated.target), decorated.member) {
            (Type::Struct { members }, Some(member)) => {
                members.get(member as usize).copied().unwrap_or(0)
            }
            _ if self.storage_class(self.type_of(decorated.target)).is_some() => {
                self.held_type(decorated.target)
            }
            _ => self.type_of(decorated.target),
        }
    }

    /// Calls `visit` with each id among the operands of `inst`.
    pub(crate) fn for_each_id(&self, inst: Inst<'a>, mut visit: impl FnMut(Id)) {
        self.for_each_operand(inst, |operand| {
            if operand.is_id() {
                visit(operand.word());
            }
        });
    }

    pub(crate) fn is_variable(&self, id: Id) -> bool {
        matches!(self.opcode_of(id), Opcode::Variable | Opcode::UntypedVariableKHR)
    }

    /// A variable's storage class.
    pub(crate) fn class_of(&self, variable: Id) -> StorageClass {
        StorageClass(self.def(variable).map_or(0, |def| def.word(3)))
    }

    /// The type that a variable holds or a typed pointer points to, or 0.
    pub(crate) fn held_type(&self, variable: Id) -> Id {
        let untyped = || self.def(variable).filter(|it| it.opcode() == Opcode::UntypedVariableKHR);
        self.pointee(self.type_of(variable)).or_else(|| untyped()?.get(4)).unwrap_or(0)
    }

    /// Whether a variable is a built-in, or a block of them.
    pub(crate) fn is_built_in(&self, variable: Id) -> bool {
        self.has_decoration(variable, Decoration::BuiltIn)
            || self.is_built_in_block(self.without_arrays(self.held_type(variable)))
    }

    pub(crate) fn is_built_in_block(&self, ty: Id) -> bool {
        self.member_decoration(ty, 0, Decoration::BuiltIn).is_some()
    }

    /// Whether a function or variable is defined in another module.
    pub(crate) fn is_imported(&self, id: Id) -> bool {
        let mut linkages =
            self.decorations(id).iter().filter(|d| d.decoration == Decoration::LinkageAttributes);
        linkages.any(|linkage| linkage.parameters.last() == Some(&LinkageType::Import.0))
    }

    /// The number that the name of an imported set ends in.
    pub(crate) fn revision_of(&self, import: Id) -> Option<u32> {
        self.def(import)?.string(2).to_string_lossy().rsplit_once('.')?.1.parse().ok()
    }

    /// Whether `id` is the result of a non-semantic instruction.
    #[inline]
    pub(crate) fn is_non_semantic_id(&self, id: Id) -> bool {
        self.has_non_semantic_sets && self.def(id).is_some_and(|def| self.is_non_semantic(def))
    }

    #[inline]
    pub(crate) fn is_non_semantic(&self, inst: Inst<'_>) -> bool {
        matches!(inst.opcode(), Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR)
            && self.import(inst.word(3)).is_some_and(Import::is_non_semantic)
    }
}
