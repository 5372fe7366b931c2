//! Describes each block of a binary: where it is bound, and where its members and holes lie.

use hashbrown::HashMap;
use spirelet_grammar::limits::{REFLECTED_MEMBERS, TYPE_DEPTH};
use spirelet_grammar::{Decoration, StorageClass};
use spirelet_words::{Error, Id, Module};

use crate::binary::{BinaryTypes, BlockRoot, roots};
use crate::check::LayoutChecker;
use crate::measure::{MatrixOrder, Measurer, MemberPlace, TypeTable};
use crate::rule::{LayoutRule, StructLayout};

/// A uniform, storage, push constant or other block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockLayout {
    /// The variable that holds it.
    #[doc(hidden)]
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
#[non_exhaustive]
pub struct MemberLayout {
    /// Its position in the struct's declaration.
    pub index: u32,
    /// Its name.
    pub name: Option<String>,
    /// Its type, without the arrays around it.
    #[doc(hidden)]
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

impl MemberLayout {
    /// Whether its length is that of the buffer.
    pub fn is_runtime_array(&self) -> bool {
        matches!(self.arrays.first(), Some((0, _)))
    }
}

/// Every block of `module`, in the order declared.
pub fn blocks(module: &Module<'_>) -> Result<Vec<BlockLayout>, Error> {
    let types = &BinaryTypes::new(module);
    let mut lister =
        MemberLister { types, measurer: Measurer::default(), budget: REFLECTED_MEMBERS };
    let mut rules = HashMap::new();
    let block = |BlockRoot { variable, pointee, block, class, rule }| {
        let members = lister.members(rule, block, 0, 0).ok_or_else(|| {
            let message = format!(
                "the blocks are over the limit of {REFLECTED_MEMBERS} members, or {TYPE_DEPTH} levels"
            );
            module.error_at(module.def_offset(block).unwrap_or(0), message)
        })?;
        let decoration = |decoration| module.decoration(variable?, decoration);
        let is_old_buffer = module.has_decoration(block, Decoration::BufferBlock);
        Ok(BlockLayout {
            variable,
            name: variable.and_then(|variable| module.given_name(variable)),
            type_name: module.given_name(block),
            class: if is_old_buffer { StorageClass::StorageBuffer } else { class },
            set: decoration(Decoration::DescriptorSet),
            binding: decoration(Decoration::Binding),
            count: types.element_count(pointee),
            size: lister.measurer.extent(types, rule, block, MatrixOrder::default()).size,
            rules: rules.entry(block).or_insert_with(|| rules_followed(types, block)).clone(),
            members,
        })
    };
    // A pointer to a struct inside a block adds nothing to that block's listing.
    let is_listed = |root: &BlockRoot| {
        root.variable.is_some() || module.has_decoration(root.block, Decoration::Block)
    };
    roots(module).into_iter().filter(is_listed).map(block).collect()
}

fn rules_followed(types: &BinaryTypes<'_>, block: Id) -> Vec<LayoutRule> {
    let is_followed = |&rule: &LayoutRule| {
        let mut checker = LayoutChecker::default();
        checker.check(types, rule, block);
        checker.found.is_empty()
    };
    [LayoutRule::Std140, LayoutRule::Std430, LayoutRule::Scalar]
        .into_iter()
        .filter(is_followed)
        .collect()
}

struct MemberLister<'a> {
    types: &'a BinaryTypes<'a>,
    measurer: Measurer<Id>,
    /// How many more members may be listed.
    budget: usize,
}

impl MemberLister<'_> {
    /// The members of a struct that lies at `start`, or `None` past a limit.
    fn members(
        &mut self,
        rule: LayoutRule,
        id: Id,
        start: u64,
        depth: usize,
    ) -> Option<Vec<MemberLayout>> {
        let mut layout = StructLayout::new(rule);
        let mut members: Vec<MemberLayout> = Vec::new();
        for place in self.types.members_by_offset(id) {
            self.budget = self.budget.checked_sub(1)?;
            let extent = self.measurer.extent(self.types, rule, place.ty, place.order);
            let within = place.offset.unwrap_or_else(|| layout.next_offset(extent));
            layout.add(extent, within);
            let offset = start.saturating_add(within);
            if let Some(last) = members.last_mut() {
                last.padding = offset.saturating_sub(last.offset.saturating_add(last.size));
            }
            members.push(self.member(rule, id, &place, offset, depth)?);
        }
        Some(members)
    }

    fn member(
        &mut self,
        rule: LayoutRule,
        parent: Id,
        place: &MemberPlace<Id>,
        offset: u64,
        mut depth: usize,
    ) -> Option<MemberLayout> {
        let size = self.measurer.extent(self.types, rule, place.ty, place.order).size;
        let (mut ty, mut element_size, mut arrays, mut matrix) = (place.ty, size, Vec::new(), None);
        while matrix.is_none() {
            depth = Some(depth + 1).filter(|&depth| depth <= TYPE_DEPTH)?;
            let Some(repeat) = self.measurer.repeat(self.types, rule, ty, place.order) else {
                break;
            };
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
        Some(MemberLayout {
            index: place.index,
            name: self.types.module.given_member_name(parent, place.index),
            ty,
            type_name: self.types.type_name(place.ty),
            offset,
            size,
            padding: 0,
            arrays,
            row_major: place.order.row_major && matrix.is_some(),
            matrix,
            element_size,
            members: self.members(rule, ty, offset, depth)?,
        })
    }
}
