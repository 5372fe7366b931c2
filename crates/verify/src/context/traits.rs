//! What each type holds, at any depth. Worked out once, in order of definition, so that no rule
//! walks a type.

use spirelet_grammar::{Decoration, Opcode, StorageClass};
use spirelet_words::{Id, Inst, Module, Type};

/// A set of the flags below.
pub(crate) type Traits = u16;

pub(crate) const HAS_BOOL: Traits = 1;
pub(crate) const HAS_RUNTIME_ARRAY: Traits = 1 << 1;
/// An image, a sampler or another handle.
pub(crate) const HAS_OPAQUE: Traits = 1 << 2;
/// A pointer to anything but a physical storage buffer.
pub(crate) const HAS_LOGICAL_POINTER: Traits = 1 << 3;
pub(crate) const HAS_BLOCK: Traits = 1 << 4;
pub(crate) const HAS_COOPERATIVE_MATRIX: Traits = 1 << 5;
/// Something of which there is no null constant.
pub(crate) const HAS_NO_NULL: Traits = 1 << 6;
/// A member without an offset.
const LACKS_OFFSET: Traits = 1 << 7;
/// An array or a matrix without a stride.
const LACKS_STRIDE: Traits = 1 << 8;
pub(crate) const LACKS_LAYOUT: Traits = LACKS_OFFSET | LACKS_STRIDE;
/// An offset or a stride.
pub(crate) const HAS_LAYOUT: Traits = 1 << 9;
/// An integer or a 64-bit float, which cannot be interpolated.
pub(crate) const HAS_UNINTERPOLATED: Traits = 1 << 10;
const INHERITED: Traits = IS_TYPE - 1;

pub(crate) const IS_TYPE: Traits = 1 << 11;
pub(crate) const IS_LOGICAL_POINTER: Traits = 1 << 12;
pub(crate) const IS_FORWARD_POINTER: Traits = 1 << 13;
pub(crate) const IS_FUNCTION_TYPE: Traits = 1 << 14;

/// The types of what a descriptor can stand for.
pub(crate) const DESCRIPTOR_TYPES: &[Opcode] = &[
    Opcode::TypeImage,
    Opcode::TypeSampler,
    Opcode::TypeSampledImage,
    Opcode::TypeAccelerationStructureKHR,
    Opcode::TypeTensorARM,
    Opcode::TypeBufferEXT,
];

/// The traits and nesting depth of each type, by id.
pub(crate) struct TypeTraits(Vec<[u16; 2]>);

impl TypeTraits {
    /// Without `all_strides`, a runtime array and whatever is inside an array may do without one.
    pub(crate) fn new(module: &Module<'_>, all_strides: bool) -> Self {
        let mut table = Self(vec![[0; 2]; module.header().bound as usize]);
        for inst in module.declarations() {
            let id = inst.word(1);
            let (traits, depth) = match inst.opcode() {
                Opcode::TypeForwardPointer => (IS_FORWARD_POINTER, 0),
                _ if inst.result() == Some(id) => table.of_new_type(module, inst, all_strides),
                _ => continue,
            };
            if let Some(entry) = table.0.get_mut(id as usize) {
                *entry = [entry[0] | traits, entry[1].max(depth)];
            }
        }
        table
    }

    #[inline]
    pub(crate) fn any(&self, ty: Id, traits: Traits) -> bool {
        self.of(ty) & traits != 0
    }

    #[inline]
    pub(crate) fn of(&self, ty: Id) -> Traits {
        self.0.get(ty as usize).map_or(0, |entry| entry[0])
    }

    pub(crate) fn is_type(&self, id: Id) -> bool {
        self.any(id, IS_TYPE)
    }

    /// How many arrays and structs the innermost part of a type is inside.
    pub(crate) fn depth(&self, ty: Id) -> usize {
        self.0.get(ty as usize).map_or(0, |entry| entry[1].into())
    }

    fn of_new_type(&self, module: &Module<'_>, inst: Inst<'_>, all_strides: bool) -> (Traits, u16) {
        let id = inst.word(1);
        let first_operand = inst.words().get(2..3).unwrap_or_default();
        let (own, parts) = match module.ty(id) {
            Type::None => return (0, 0),
            Type::Bool => (HAS_BOOL, &[][..]),
            Type::Int { .. } | Type::Float { width: 64, .. } => (HAS_UNINTERPOLATED, &[][..]),
            Type::Float { .. } => (0, &[][..]),
            Type::Void => (HAS_NO_NULL, &[][..]),
            Type::Function { .. } => (IS_FUNCTION_TYPE | HAS_NO_NULL, &[][..]),
            Type::Vector { .. } | Type::Matrix { .. } | Type::Other(Opcode::TypeVectorIdEXT) => {
                (0, first_operand)
            }
            Type::Image(_) | Type::Sampler | Type::SampledImage { .. } => {
                (HAS_OPAQUE | HAS_NO_NULL, &[][..])
            }
            Type::Array { .. } => (array_traits(module, id), first_operand),
            Type::RuntimeArray { .. } => {
                (array_traits(module, id) | HAS_RUNTIME_ARRAY | HAS_NO_NULL, first_operand)
            }
            Type::Struct { members } => (struct_traits(module, id, members), members),
            Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => {
                (HAS_NO_NULL, &[][..])
            }
            Type::Pointer { .. } => (HAS_LOGICAL_POINTER | IS_LOGICAL_POINTER, &[][..]),
            Type::Other(opcode) => (other_traits(opcode), &[][..]),
        };
        let inherited = parts.iter().fold(0, |all, &part| all | self.of(part)) & INHERITED;
        let depth = parts.iter().map(|&part| self.depth(part) + 1).max().unwrap_or(0);
        let excused = if all_strides { 0 } else { LACKS_STRIDE };
        let traits = match inst.opcode() {
            Opcode::TypeArray => own | inherited & !excused,
            Opcode::TypeRuntimeArray => (own | inherited) & !excused,
            _ => own | inherited,
        };
        (IS_TYPE | traits, u16::try_from(depth).unwrap_or(u16::MAX))
    }
}

fn other_traits(opcode: Opcode) -> Traits {
    match opcode {
        Opcode::TypeCooperativeMatrixKHR | Opcode::TypeCooperativeMatrixNV => {
            HAS_COOPERATIVE_MATRIX
        }
        Opcode::TypeEvent | Opcode::TypeDeviceEvent | Opcode::TypeReserveId | Opcode::TypeQueue => {
            HAS_OPAQUE
        }
        Opcode::TypeOpaque
        | Opcode::TypePipe
        | Opcode::TypePipeStorage
        | Opcode::TypeNamedBarrier => HAS_OPAQUE | HAS_NO_NULL,
        Opcode::TypeAccelerationStructureKHR | Opcode::TypeRayQueryKHR => HAS_NO_NULL,
        _ => 0,
    }
}

/// Whether a type is a struct that a buffer or an interface block can have.
pub(crate) fn is_block(module: &Module<'_>, ty: Id) -> bool {
    module
        .decorations(ty)
        .iter()
        .any(|d| matches!(d.decoration, Decoration::Block | Decoration::BufferBlock))
}

fn array_traits(module: &Module<'_>, id: Id) -> Traits {
    let is_stride =
        |decoration| matches!(decoration, Decoration::ArrayStride | Decoration::ArrayStrideIdEXT);
    if module.decorations(id).iter().any(|d| is_stride(d.decoration)) {
        HAS_LAYOUT
    } else {
        LACKS_STRIDE
    }
}

fn struct_traits(module: &Module<'_>, id: Id, members: &[Id]) -> Traits {
    let is_layout =
        |decoration| matches!(decoration, Decoration::Offset | Decoration::MatrixStride);
    let flag = |holds: bool, flag| if holds { flag } else { 0 };
    flag(is_block(module, id), HAS_BLOCK)
        | flag(
            module.all_member_decorations(id).iter().any(|d| is_layout(d.decoration)),
            HAS_LAYOUT,
        )
        | (0..).zip(members).filter_map(|(index, &ty)| missing_layout(module, id, index, ty)).fold(
            0,
            |all, missing| {
                all | if missing == Decoration::Offset { LACKS_OFFSET } else { LACKS_STRIDE }
            },
        )
}

/// The decoration that a struct's member, of type `ty`, would need in a buffer and does not have.
pub(crate) fn missing_layout(
    module: &Module<'_>,
    id: Id,
    member: u32,
    ty: Id,
) -> Option<Decoration> {
    let decorations = module.member_decorations(id, member);
    let lacks = |any: &[Decoration]| !decorations.iter().any(|d| any.contains(&d.decoration));
    // No member fits at the last offset, which tools write to mean that there is none.
    let is_unplaced =
        decorations.iter().any(|d| d.decoration == Decoration::Offset && d.value() == u32::MAX);
    if is_unplaced || lacks(&[Decoration::Offset, Decoration::OffsetIdEXT]) {
        return Some(Decoration::Offset);
    }
    match module.opcode_of(module.without_arrays(ty)) {
        Opcode::TypeMatrix if lacks(&[Decoration::MatrixStride]) => Some(Decoration::MatrixStride),
        Opcode::TypeMatrix if lacks(&[Decoration::RowMajor, Decoration::ColMajor]) => {
            Some(Decoration::ColMajor)
        }
        _ => None,
    }
}
