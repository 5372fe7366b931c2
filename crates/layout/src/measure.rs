//! Finds a binary's blocks, and measures its types with the offsets and strides that it gives.

use hashbrown::{HashMap, HashSet};
use spirelet_grammar::limits::TYPE_DEPTH;
use spirelet_grammar::{Decoration, Opcode, StorageClass};
use spirelet_words::{Id, Module, Type};

use crate::{Extent, LayoutRule, StructLayout};

/// A struct that a variable or a physical pointer gives a layout.
#[derive(Clone, Copy)]
pub(crate) struct Root {
    pub variable: Option<Id>,
    /// The variable's type, which may be an array of `block`.
    pub pointee: Id,
    pub block: Id,
    pub class: StorageClass,
    /// The rule for its kind of memory on a device with no optional feature.
    pub rule: LayoutRule,
}

pub(crate) fn roots(module: &Module<'_>) -> Vec<Root> {
    let mut physical = HashSet::new();
    let root = |inst: spirelet_words::Inst<'_>| {
        let (variable, class, pointee) = match inst.opcode() {
            Opcode::Variable => (inst.get(2), inst.word(3), module.pointee(inst.word(1))?),
            Opcode::UntypedVariableKHR => (inst.get(2), inst.word(3), inst.get(4)?),
            Opcode::TypePointer if inst.word(2) == StorageClass::PhysicalStorageBuffer.0 => {
                (None, inst.word(2), inst.word(3))
            }
            _ => return None,
        };
        let (class, block) = (StorageClass(class), module.without_arrays(pointee));
        let is_block = module.has_decoration(block, Decoration::Block);
        let rule = match class {
            StorageClass::Uniform if module.has_decoration(block, Decoration::BufferBlock) => {
                LayoutRule::Std430
            }
            StorageClass::Workgroup if is_block => LayoutRule::Std430,
            StorageClass::PhysicalStorageBuffer if !physical.insert(block) => return None,
            _ => LayoutRule::for_class(class)?,
        };
        let is_struct = module.opcode_of(block) == Opcode::TypeStruct;
        is_struct.then_some(Root { variable, pointee, block, class, rule })
    };
    module.declarations().filter_map(root).collect()
}

/// The end of a struct's last member.
pub fn block_size(module: &Module<'_>, block: Id) -> u64 {
    Measure::new(module).structure(LayoutRule::Std430, block).size
}

/// Each of these pointer types that points into a buffer, with the stride for an array of its pointee.
pub fn pointer_strides(module: &Module<'_>, pointers: &[Id]) -> Vec<(Id, u32)> {
    let mut measure = Measure::new(module);
    let stride = |&pointer: &Id| {
        let rule = LayoutRule::for_class(module.storage_class(pointer)?)?;
        let extent = measure.extent(rule, module.pointee(pointer)?, &Field::default());
        Some((pointer, rule.stride(extent).try_into().ok()?))
    };
    pointers.iter().filter_map(stride).collect()
}

/// A struct's member, with the decorations that place it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Field {
    pub index: u32,
    pub ty: Id,
    pub offset: Option<u64>,
    pub matrix_stride: Option<u64>,
    pub row_major: bool,
}

/// The members of a struct, in order of offset.
pub(crate) fn fields(module: &Module<'_>, id: Id) -> Vec<Field> {
    let Type::Struct { members } = module.ty(id) else { return Vec::new() };
    let field = |(index, &ty)| {
        let decoration =
            |decoration| module.member_decoration(id, index, decoration).map(u64::from);
        Field {
            index,
            ty,
            offset: decoration(Decoration::Offset),
            matrix_stride: decoration(Decoration::MatrixStride),
            row_major: decoration(Decoration::RowMajor).is_some(),
        }
    };
    let mut fields: Vec<Field> = (0..).zip(members).map(field).collect();
    if fields.iter().all(|field| field.offset.is_some()) {
        fields.sort_by_key(|field| field.offset);
    }
    fields
}

/// An array or a matrix: elements at a regular distance.
pub(crate) struct Repeat {
    /// The element's type; `None` for the vectors of a matrix.
    pub ty: Option<Id>,
    pub element: Extent,
    pub stride: Option<u64>,
    /// 0 for a runtime array.
    pub length: u64,
}

/// Measures types. Where an offset or stride is missing, it assumes the one that the rule gives.
pub(crate) struct Measure<'m, 'a> {
    pub module: &'m Module<'a>,
    structs: HashMap<(Id, LayoutRule), Extent>,
    depth: usize,
}

impl<'m, 'a> Measure<'m, 'a> {
    pub fn new(module: &'m Module<'a>) -> Self {
        Self { module, structs: HashMap::new(), depth: 0 }
    }

    /// The extent of `ty`, which is the type of `field` or an element of it.
    pub fn extent(&mut self, rule: LayoutRule, ty: Id, field: &Field) -> Extent {
        // An invalid module can nest types without end.
        if self.depth > TYPE_DEPTH {
            return Extent::scalar(0);
        }
        self.depth += 1;
        let extent = match self.module.ty(ty) {
            Type::Int { width, .. } | Type::Float { width, .. } => {
                Extent::scalar(width.div_ceil(8).into())
            }
            Type::Vector { element, count } => {
                rule.vector(self.extent(rule, element, field), count.into())
            }
            Type::Pointer { .. } | Type::Image(_) | Type::Sampler | Type::SampledImage { .. } => {
                Extent::scalar(8)
            }
            Type::Struct { .. } => self.structure(rule, ty),
            _ => self.repeat(rule, ty, field).map_or(Extent::scalar(0), |repeat| {
                let stride = repeat.stride.unwrap_or_else(|| rule.stride(repeat.element));
                rule.array(repeat.element, stride, repeat.length)
            }),
        };
        self.depth -= 1;
        extent
    }

    pub fn structure(&mut self, rule: LayoutRule, id: Id) -> Extent {
        if let Some(&known) = self.structs.get(&(id, rule)) {
            return known;
        }
        // A struct that holds itself finds this entry.
        self.structs.insert((id, rule), Extent::scalar(0));
        let mut layout = StructLayout::new(rule);
        for field in fields(self.module, id) {
            let extent = self.extent(rule, field.ty, &field);
            layout.add(extent, field.offset.unwrap_or_else(|| layout.next_offset(extent)));
        }
        self.structs.insert((id, rule), layout.finish());
        layout.finish()
    }

    pub fn repeat(&mut self, rule: LayoutRule, ty: Id, field: &Field) -> Option<Repeat> {
        let module = self.module;
        let (element, length) = match module.ty(ty) {
            // A length that is computed at specialization is at least one.
            Type::Array { element, length } => {
                (element, module.int_constant_or_default(length).unwrap_or(1))
            }
            Type::RuntimeArray { element } => (element, 0),
            Type::Matrix { column, count } => {
                let Type::Vector { element, count: rows } = module.ty(column) else { return None };
                let component = self.extent(rule, element, field);
                let (element, length) =
                    rule.matrix_vectors(component, count.into(), rows.into(), field.row_major);
                return Some(Repeat { ty: None, element, stride: field.matrix_stride, length });
            }
            _ => return None,
        };
        let stride = module.decoration(ty, Decoration::ArrayStride).map(u64::from);
        Some(Repeat {
            ty: Some(element),
            element: self.extent(rule, element, field),
            stride,
            length,
        })
    }
}
