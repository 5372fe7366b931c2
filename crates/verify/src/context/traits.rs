//! What each type holds, at any depth. Worked out once, in order of definition, so that no rule
//! walks a type.

use spirelet_grammar::{Decoration, Opcode, StorageClass};
use spirelet_words::{Id, Inst, Module, Type};

/// A set of the flags below.
pub(crate) type TraitBits = u32;

pub(crate) const HAS_BOOL: TraitBits = 1;
pub(crate) const HAS_RUNTIME_ARRAY: TraitBits = 1 << 1;
/// An image, a sampler or another handle.
pub(crate) const HAS_OPAQUE: TraitBits = 1 << 2;
/// A pointer to anything but a physical storage buffer.
pub(crate) const HAS_LOGICAL_POINTER: TraitBits = 1 << 3;
pub(crate) const HAS_BLOCK: TraitBits = 1 << 4;
pub(crate) const HAS_COOPERATIVE_MATRIX: TraitBits = 1 << 5;
/// Something of which there is no null constant.
pub(crate) const HAS_NO_NULL: TraitBits = 1 << 6;
/// A member without an offset.
const LACKS_OFFSET: TraitBits = 1 << 7;
/// An array or a matrix without a stride.
const LACKS_STRIDE: TraitBits = 1 << 8;
pub(crate) const LACKS_LAYOUT: TraitBits = LACKS_OFFSET | LACKS_STRIDE;
/// An offset or a stride.
pub(crate) const HAS_LAYOUT: TraitBits = 1 << 9;
/// An integer or a 64-bit float, which cannot be interpolated.
pub(crate) const HAS_UNINTERPOLATED: TraitBits = 1 << 10;
pub(crate) const HAS_MATRIX: TraitBits = 1 << 11;
pub(crate) const HAS_BFLOAT16: TraitBits = 1 << 12;
/// A float of 8 bits or fewer.
pub(crate) const HAS_TINY_FLOAT: TraitBits = 1 << 13;
pub(crate) const HAS_PHYSICAL_POINTER: TraitBits = 1 << 14;
/// One of [`DESCRIPTOR_TYPES`].
pub(crate) const HAS_DESCRIPTOR: TraitBits = 1 << 15;
/// A vector whose length is an id.
pub(crate) const HAS_ID_VECTOR: TraitBits = 1 << 16;
/// A vector whose length can be specialized.
pub(crate) const HAS_SPECIALIZED_VECTOR: TraitBits = 1 << 17;
/// A vector of more than four components.
pub(crate) const HAS_LONG_VECTOR: TraitBits = 1 << 18;
/// A logical pointer in a storage class where pointers cannot vary.
pub(crate) const HAS_STUCK_POINTER: TraitBits = 1 << 19;
const INHERITED: TraitBits = IS_TYPE - 1;

pub(crate) const IS_TYPE: TraitBits = 1 << 20;
pub(crate) const IS_LOGICAL_POINTER: TraitBits = 1 << 21;
pub(crate) const IS_FORWARD_POINTER: TraitBits = 1 << 22;
pub(crate) const IS_FUNCTION_TYPE: TraitBits = 1 << 23;

/// The types of what a descriptor can stand for.
pub(crate) const DESCRIPTOR_TYPES: &[Opcode] = &[
    Opcode::TypeImage,
    Opcode::TypeSampler,
    Opcode::TypeSampledImage,
    Opcode::TypeAccelerationStructureKHR,
    Opcode::TypeTensorARM,
    Opcode::TypeBufferEXT,
];

/// What is known of one type.
#[derive(Clone, Copy, Default)]
struct Summary {
    traits: TraitBits,
    /// How many arrays and structs its innermost part is inside.
    depth: usize,
    /// The longest run of structs that are each a member of the one before.
    struct_depth: usize,
    /// The bytes in its widest scalar.
    widest: u32,
}

/// The summary of each type.
pub(crate) struct TypeTraits {
    /// By id, an index into `summaries`. The first of those is for all that is no type.
    indices: Vec<u32>,
    summaries: Vec<Summary>,
    /// The traits that any type has.
    pub(crate) anywhere: TraitBits,
}

impl TypeTraits {
    /// Without `all_strides`, a runtime array and whatever is inside an array may do without one.
    pub(crate) fn new(module: &Module<'_>, all_strides: bool) -> Self {
        let indices = vec![0; module.header().bound as usize];
        let mut table = Self { indices, summaries: vec![Summary::default()], anywhere: 0 };
        for inst in module.declarations() {
            let id = inst.word(1);
            let mut summary = match inst.opcode() {
                // Only a physical pointer can be declared forward in a shader.
                Opcode::TypeForwardPointer
                    if inst.word(2) == StorageClass::PhysicalStorageBuffer.0 =>
                {
                    Summary {
                        traits: IS_FORWARD_POINTER | HAS_PHYSICAL_POINTER,
                        widest: 8,
                        ..*table.summary(id)
                    }
                }
                Opcode::TypeForwardPointer => {
                    Summary { traits: IS_FORWARD_POINTER, ..*table.summary(id) }
                }
                _ if inst.result() == Some(id) => table.of_new_type(module, inst, all_strides),
                _ => continue,
            };
            summary.traits |= table.of(id);
            if let Some(index) = table.indices.get_mut(id as usize) {
                *index = table.summaries.len() as u32;
                table.summaries.push(summary);
                table.anywhere |= summary.traits;
            }
        }
        table
    }

    #[inline]
    fn summary(&self, ty: Id) -> &Summary {
        &self.summaries[self.indices.get(ty as usize).map_or(0, |&index| index as usize)]
    }

    #[inline]
    pub(crate) fn any(&self, ty: Id, traits: TraitBits) -> bool {
        self.of(ty) & traits != 0
    }

    #[inline]
    pub(crate) fn of(&self, ty: Id) -> TraitBits {
        self.summary(ty).traits
    }

    pub(crate) fn is_type(&self, id: Id) -> bool {
        self.any(id, IS_TYPE)
    }

    pub(crate) fn depth(&self, ty: Id) -> usize {
        self.summary(ty).depth
    }

    pub(crate) fn struct_depth(&self, ty: Id) -> usize {
        self.summary(ty).struct_depth
    }

    pub(crate) fn widest_scalar(&self, ty: Id) -> u32 {
        self.summary(ty).widest
    }

    fn of_new_type(&self, module: &Module<'_>, inst: Inst<'_>, all_strides: bool) -> Summary {
        let id = inst.word(1);
        let (first_operand, none) = (inst.words().get(2..3).unwrap_or_default(), &[][..]);
        let (own, parts) = match module.ty(id) {
            Type::None => return Summary::default(),
            Type::Bool => (HAS_BOOL, none),
            Type::Int { .. } | Type::Float { width: 64, .. } => (HAS_UNINTERPOLATED, none),
            Type::Float { encoding: None, .. } => (0, none),
            Type::Float { width: 16, .. } => (HAS_BFLOAT16, none),
            Type::Float { .. } => (HAS_TINY_FLOAT, none),
            Type::Void => (HAS_NO_NULL, none),
            Type::Function { .. } => (IS_FUNCTION_TYPE | HAS_NO_NULL, none),
            Type::Vector { count, .. } => (flag(count > 4, HAS_LONG_VECTOR), first_operand),
            Type::Other(Opcode::TypeVectorIdEXT) => {
                let count = module.int_constant(inst.word(3));
                let length =
                    count.map_or(HAS_SPECIALIZED_VECTOR, |it| flag(it > 4, HAS_LONG_VECTOR));
                (HAS_ID_VECTOR | length, first_operand)
            }
            Type::Matrix { .. } => (HAS_MATRIX, first_operand),
            Type::Image(_) | Type::Sampler | Type::SampledImage { .. } => {
                (HAS_OPAQUE | HAS_NO_NULL, none)
            }
            Type::Array { .. } => (array_traits(module, id), first_operand),
            Type::RuntimeArray { .. } => {
                (array_traits(module, id) | HAS_RUNTIME_ARRAY | HAS_NO_NULL, first_operand)
            }
            Type::Struct { members } => (struct_traits(module, id, members), members),
            Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => {
                (HAS_NO_NULL | HAS_PHYSICAL_POINTER, none)
            }
            Type::Pointer { class, .. } => {
                let can_vary =
                    matches!(class, StorageClass::StorageBuffer | StorageClass::Workgroup);
                (
                    HAS_LOGICAL_POINTER | IS_LOGICAL_POINTER | flag(!can_vary, HAS_STUCK_POINTER),
                    none,
                )
            }
            // A tensor is a value only if it has a shape.
            Type::Other(Opcode::TypeTensorARM) => (flag(inst.get(4).is_none(), HAS_NO_NULL), none),
            Type::Other(opcode) => (other_traits(opcode), none),
        };
        let own = own | IS_TYPE | flag(DESCRIPTOR_TYPES.contains(&inst.opcode()), HAS_DESCRIPTOR);
        let is_struct = inst.opcode() == Opcode::TypeStruct;
        let bits = match own {
            _ if own & HAS_PHYSICAL_POINTER != 0 => Some(64),
            _ if own & HAS_COOPERATIVE_MATRIX != 0 => module.scalar_width(inst.word(2)),
            _ => module.scalar_width(id),
        };
        let mut whole = Summary { widest: bits.unwrap_or(0) / 8, ..Summary::default() };
        for part in parts.iter().map(|&part| self.summary(part)) {
            whole.traits |= part.traits & INHERITED;
            whole.depth = whole.depth.max(part.depth + 1);
            whole.struct_depth = whole.struct_depth.max(part.struct_depth);
            whole.widest = whole.widest.max(part.widest);
        }
        // Only the device knows the size of a descriptor.
        let excused = flag(!all_strides || whole.traits & HAS_DESCRIPTOR != 0, LACKS_STRIDE);
        let traits = match inst.opcode() {
            Opcode::TypeArray => own | whole.traits & !excused,
            Opcode::TypeRuntimeArray => (own | whole.traits) & !excused,
            _ => own | whole.traits,
        };
        Summary {
            traits,
            struct_depth: if is_struct { whole.struct_depth + 1 } else { 0 },
            ..whole
        }
    }
}

fn flag(holds: bool, flag: TraitBits) -> TraitBits {
    if holds { flag } else { 0 }
}

fn other_traits(opcode: Opcode) -> TraitBits {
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
        Opcode::TypeHitObjectNV | Opcode::TypeHitObjectEXT | Opcode::TypeBufferEXT => HAS_NO_NULL,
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

fn array_traits(module: &Module<'_>, id: Id) -> TraitBits {
    let is_stride =
        |decoration| matches!(decoration, Decoration::ArrayStride | Decoration::ArrayStrideIdEXT);
    if module.decorations(id).iter().any(|d| is_stride(d.decoration)) {
        HAS_LAYOUT
    } else {
        LACKS_STRIDE
    }
}

fn struct_traits(module: &Module<'_>, id: Id, members: &[Id]) -> TraitBits {
    let is_layout =
        |decoration| matches!(decoration, Decoration::Offset | Decoration::MatrixStride);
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
