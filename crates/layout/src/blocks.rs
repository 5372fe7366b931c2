//! Describes each block of a binary: where it is bound, and where its members and holes lie.

use hashbrown::HashMap;
use spirelet_grammar::limits::{REFLECTED_MEMBERS, TYPE_DEPTH};
use spirelet_grammar::{Decoration, FPEncoding, Opcode, StorageClass};
use spirelet_words::{Error, Id, Module, Str, Type};

use crate::LayoutRule;
use crate::check::follows;
use crate::measure::{Field, Measure, Root, fields, roots};

/// A uniform, storage, push constant or other block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockLayout {
    /// The variable that holds it.
    pub variable: Option<Id>,
    /// The variable's name. A block reached only through physical pointers has none.
    pub name: Option<String>,
    /// The struct's name.
    pub type_name: Option<String>,
    /// Its storage class. A `BufferBlock` counts as `StorageBuffer`.
    pub class: StorageClass,
    /// Its descriptor set.
    pub set: Option<u32>,
    /// Its binding.
    pub binding: Option<u32>,
    /// How many descriptors it takes, or `None` for a runtime array of them.
    pub count: Option<u64>,
    /// The end of its last member, counting a runtime array as empty.
    pub size: u64,
    /// The rules that its offsets and strides satisfy, strictest first.
    pub rules: Vec<LayoutRule>,
    /// Its members, in order of offset.
    pub members: Vec<MemberLayout>,
}

/// A member of a block, or of a struct inside one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemberLayout {
    /// Its position in the struct's declaration.
    pub index: u32,
    /// Its name.
    pub name: Option<String>,
    /// Its type, without the arrays around it.
    pub ty: Id,
    /// Its type, spelled like `f32`, `vec3<f32>`, `mat4x3<f32>` or `Light[8]`.
    pub type_name: String,
    /// Bytes from the start of the block; inside an array, those of the first element.
    pub offset: u64,
    /// Bytes from its first to its last; 0 for a runtime array.
    pub size: u64,
    /// Unused bytes between it and the next member.
    pub padding: u64,
    /// The length (0 for a runtime array) and stride of each array around it, outermost first.
    pub arrays: Vec<(u64, u64)>,
    /// For a matrix, the number of vectors in memory and their stride.
    pub matrix: Option<(u64, u64)>,
    /// Whether a matrix is stored by rows.
    pub row_major: bool,
    /// The size of what the arrays and matrix repeat.
    pub element_size: u64,
    /// The members of a struct.
    pub members: Vec<MemberLayout>,
}

/// Every block of `module`, in the order declared.
pub fn blocks(module: &Module<'_>) -> Result<Vec<BlockLayout>, Error> {
    let mut reflector = Reflector { measure: Measure::new(module), budget: REFLECTED_MEMBERS };
    let mut rules = HashMap::new();
    let block = |root: Root| {
        let Root { variable, block, .. } = root;
        let members = reflector.members(root.rule, block, 0, 0).ok_or_else(|| {
            let message = format!(
                "the blocks are over the limit of {REFLECTED_MEMBERS} members, or {TYPE_DEPTH} levels"
            );
            module.error_at(module.def_offset(block).unwrap_or(0), message)
        })?;
        let all_rules = [LayoutRule::Std140, LayoutRule::Std430, LayoutRule::Scalar].into_iter();
        let followed = || all_rules.filter(|&rule| follows(module, block, rule, false)).collect();
        let decoration = |decoration| module.decoration(variable?, decoration);
        let is_old_buffer = module.has_decoration(block, Decoration::BufferBlock);
        Ok(BlockLayout {
            variable,
            name: variable.and_then(|variable| text(module.name(variable))),
            type_name: text(module.name(block)),
            class: if is_old_buffer { StorageClass::StorageBuffer } else { root.class },
            set: decoration(Decoration::DescriptorSet),
            binding: decoration(Decoration::Binding),
            count: descriptor_count(module, root),
            size: reflector.measure.structure(root.rule, block).size,
            rules: Vec::clone(rules.entry(block).or_insert_with(followed)),
            members,
        })
    };
    // A pointer to a struct inside a block adds nothing to that block's listing.
    let is_listed = |root: &Root| {
        root.variable.is_some() || module.has_decoration(root.block, Decoration::Block)
    };
    roots(module).into_iter().filter(is_listed).map(block).collect()
}

fn text(name: Option<Str<'_>>) -> Option<String> {
    name.filter(|name| !name.is_empty()).map(Str::to_text)
}

fn descriptor_count(module: &Module<'_>, root: Root) -> Option<u64> {
    let (mut ty, mut count) = (root.pointee, 1_u64);
    while ty != root.block {
        let Type::Array { element, length } = module.ty(ty) else { return None };
        count = count.saturating_mul(module.int_constant_or_default(length)?);
        ty = element;
    }
    Some(count)
}

struct Reflector<'m, 'a> {
    measure: Measure<'m, 'a>,
    /// How many more members may be listed.
    budget: usize,
}

impl Reflector<'_, '_> {
    /// `None` past a limit.
    fn members(
        &mut self,
        rule: LayoutRule,
        id: Id,
        start: u64,
        depth: usize,
    ) -> Option<Vec<MemberLayout>> {
        let mut layout = crate::StructLayout::new(rule);
        let mut members: Vec<MemberLayout> = Vec::new();
        for field in fields(self.measure.module, id) {
            self.budget = self.budget.checked_sub(1)?;
            let extent = self.measure.extent(rule, field.ty, &field);
            let within = field.offset.unwrap_or_else(|| layout.next_offset(extent));
            layout.add(extent, within);
            let offset = start.saturating_add(within);
            if let Some(last) = members.last_mut() {
                last.padding = offset.saturating_sub(last.offset.saturating_add(last.size));
            }
            members.push(self.member(rule, id, &field, offset, depth)?);
        }
        Some(members)
    }

    fn member(
        &mut self,
        rule: LayoutRule,
        parent: Id,
        field: &Field,
        offset: u64,
        mut depth: usize,
    ) -> Option<MemberLayout> {
        let module = self.measure.module;
        let size = self.measure.extent(rule, field.ty, field).size;
        let (mut ty, mut element_size, mut arrays, mut matrix) = (field.ty, size, Vec::new(), None);
        while matrix.is_none() {
            depth = Some(depth + 1).filter(|&depth| depth <= TYPE_DEPTH)?;
            let Some(repeat) = self.measure.repeat(rule, ty, field) else { break };
            let step =
                (repeat.length, repeat.stride.unwrap_or_else(|| rule.stride(repeat.element)));
            element_size = repeat.element.size;
            match repeat.ty {
                Some(element) => {
                    arrays.push(step);
                    ty = element;
                }
                None => matrix = Some(step),
            }
        }
        let lengths = arrays.iter().map(|&(length, _)| match length {
            0 => "[]".to_owned(),
            _ => format!("[{length}]"),
        });
        Some(MemberLayout {
            index: field.index,
            name: text(module.member_name(parent, field.index)),
            ty,
            type_name: type_name(module, ty) + &lengths.collect::<String>(),
            offset,
            size,
            padding: 0,
            arrays,
            row_major: field.row_major && matrix.is_some(),
            matrix,
            element_size,
            members: self.members(rule, ty, offset, depth)?,
        })
    }
}

fn type_name(module: &Module<'_>, ty: Id) -> String {
    match module.ty(ty) {
        Type::Vector { element, count } => format!("vec{count}<{}>", simple_name(module, element)),
        Type::Matrix { column, count } => {
            let rows = module.def(column).map_or(0, |column| column.word(3));
            format!("mat{count}x{rows}<{}>", simple_name(module, module.scalar_of(column)))
        }
        Type::Pointer { pointee: Some(pointee), .. } => {
            format!("ptr<{}>", simple_name(module, pointee))
        }
        _ => simple_name(module, ty),
    }
}

fn simple_name(module: &Module<'_>, ty: Id) -> String {
    match module.ty(ty) {
        Type::Int { width, signed } => format!("{}{width}", if signed { 'i' } else { 'u' }),
        Type::Float { encoding: Some(encoding), .. } => FPEncoding(encoding).to_string(),
        Type::Float { width, .. } => format!("f{width}"),
        _ => text(module.name(ty)).unwrap_or_else(|| {
            let name = Opcode::name(module.opcode_of(ty)).unwrap_or_default();
            name.trim_start_matches("OpType").to_lowercase()
        }),
    }
}
