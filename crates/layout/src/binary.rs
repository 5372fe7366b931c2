//! A binary's types as a [`TypeTable`], and the structs among them that have a layout.

use hashbrown::HashSet;
use spirelet_grammar::{Decoration, Opcode, StorageClass};
use spirelet_specialize::ConstantValues;
use spirelet_words::{Id, Inst, Module, Type};

use crate::measure::{MatrixOrder, MemberPlace, TypeForm, TypeTable};
use crate::rule::LayoutRule;

/// The types of a binary, which need not be valid.
pub struct BinaryTypes<'a> {
    /// The binary.
    pub module: &'a Module<'a>,
    /// Its constants, which give arrays their lengths.
    pub constants: ConstantValues<'a>,
    /// Whether a length that the host can still change counts as 1, and not as its default.
    pub(crate) shortest: bool,
    /// The size of a bindless image or sampler.
    pub(crate) handle_bytes: u64,
}

impl<'a> BinaryTypes<'a> {
    /// The types with each specialization constant at its default.
    pub fn new(module: &'a Module<'a>) -> Self {
        let mut preamble = module.globals().take_while(|it| it.opcode() != Opcode::EntryPoint);
        let handles = preamble.find(|it| it.opcode() == Opcode::SamplerImageAddressingModeNV);
        let handle_bytes = handles.map_or(8, |it| u64::from(it.word(1) / 8));
        Self { module, constants: ConstantValues::new(module), shortest: false, handle_bytes }
    }

    /// How many elements the arrays around `ty` hold in all, unless one is a runtime array.
    pub fn element_count(&self, mut ty: Id) -> Option<u64> {
        let (innermost, mut count) = (self.module.without_arrays(ty), 1_u64);
        while ty != innermost {
            let Type::Array { element, length } = self.module.ty(ty) else { return None };
            (ty, count) = (element, count.saturating_mul(self.length(length)));
        }
        Some(count)
    }

    /// A type with its arrays, spelled like `vec3<f32>` or `Light[8][]`.
    pub fn type_name(&self, mut ty: Id) -> String {
        let innermost = self.module.without_arrays(ty);
        let mut name = self.module.type_name(innermost);
        while ty != innermost
            && let TypeForm::Array { element, length, .. } = self.form(ty)
        {
            name += &if length == 0 { "[]".to_owned() } else { format!("[{length}]") };
            ty = element;
        }
        name
    }

    fn length(&self, id: Id) -> u64 {
        let length =
            if self.shortest { self.module.int_constant(id) } else { self.constants.int(id) };
        length.unwrap_or(1)
    }

    /// Vulkan counts a boolean in workgroup memory as 32 bits.
    fn scalar_bytes(&self, ty: Id) -> u64 {
        self.module.scalar_width(self.module.scalar_of(ty)).unwrap_or(32).div_ceil(8).into()
    }
}

impl TypeTable for BinaryTypes<'_> {
    type Handle = Id;

    fn form(&self, ty: Id) -> TypeForm<Id> {
        let module = self.module;
        let array = |element, length| {
            let stride = module.decoration(ty, Decoration::ArrayStride).map(u64::from);
            TypeForm::Array { element, length, stride }
        };
        match module.ty(ty) {
            Type::Bool | Type::Int { .. } | Type::Float { .. } => {
                TypeForm::Scalar { bytes: self.scalar_bytes(ty) }
            }
            Type::Pointer { .. } => TypeForm::Scalar { bytes: 8 },
            Type::Image(_) | Type::Sampler | Type::SampledImage { .. } => {
                TypeForm::Scalar { bytes: self.handle_bytes }
            }
            Type::Other(Opcode::TypeVectorIdEXT) => {
                let word = |index| module.def(ty).map_or(0, |def| def.word(index));
                TypeForm::Vector { bytes: self.scalar_bytes(word(2)), count: self.length(word(3)) }
            }
            Type::Vector { count, .. } => {
                TypeForm::Vector { bytes: self.scalar_bytes(ty), count: count.into() }
            }
            Type::Matrix { column, count } => {
                let rows = module.def(column).map_or(0, |column| column.word(3)).into();
                TypeForm::Matrix { bytes: self.scalar_bytes(column), columns: count.into(), rows }
            }
            Type::Array { element, length } => array(element, self.length(length)),
            Type::RuntimeArray { element } => array(element, 0),
            Type::Struct { .. } => TypeForm::Struct,
            _ => TypeForm::Sizeless,
        }
    }

    fn members(&self, id: Id) -> Vec<MemberPlace<Id>> {
        let Type::Struct { members } = self.module.ty(id) else { return Vec::new() };
        let placed = |(index, &ty)| {
            let decoration = |it| self.module.member_decoration(id, index, it).map(u64::from);
            let row_major = decoration(Decoration::RowMajor).is_some();
            let order = MatrixOrder { row_major, stride: decoration(Decoration::MatrixStride) };
            MemberPlace { index, ty, offset: decoration(Decoration::Offset), order }
        };
        (0..).zip(members).map(placed).collect()
    }
}

/// A struct that a variable or a physical pointer gives a layout.
#[derive(Clone, Copy)]
pub(crate) struct BlockRoot {
    pub variable: Option<Id>,
    /// The variable's type, which may be an array of `block`.
    pub pointee: Id,
    pub block: Id,
    pub class: StorageClass,
    /// The rule for its kind of memory on a device with no optional feature.
    pub rule: LayoutRule,
}

pub(crate) fn roots(module: &Module<'_>) -> Vec<BlockRoot> {
    let mut physical = HashSet::new();
    let root = |inst: Inst<'_>| {
        let (variable, class, pointee) = match inst.opcode() {
            Opcode::Variable => (inst.get(2), inst.word(3), module.pointee(inst.word(1))?),
            Opcode::UntypedVariableKHR => (inst.get(2), inst.word(3), inst.get(4)?),
            Opcode::TypePointer if inst.word(2) == StorageClass::PhysicalStorageBuffer.0 => {
                (None, inst.word(2), inst.word(3))
            }
            _ => return None,
        };
        let (class, block) = (StorageClass(class), module.without_arrays(pointee));
        let rule = LayoutRule::for_memory(class, |it| module.has_decoration(block, it))?;
        let is_new = variable.is_some() || physical.insert(block);
        (is_new && module.opcode_of(block) == Opcode::TypeStruct).then_some(BlockRoot {
            variable,
            pointee,
            block,
            class,
            rule,
        })
    };
    module.declarations().filter_map(root).collect()
}
