//! The parameters of a binary, and the names that they go by.
//!
//! Those that can be given by position come first: the buffers and images in order of set and
//! binding, then each scalar of the push constants. Samplers, and the members of blocks, follow.

use std::ops::Range;

use spirelet_dispatch::{BindingPoint, Error, Holds, Result, push_block};
use spirelet_grammar::{Opcode, SourceLanguage};
use spirelet_ir::FloatKind;
use spirelet_layout::{BlockLayout, MemberLayout};
use spirelet_lower::compile::StoredScalar;
use spirelet_reflect::{Descriptor, Reflection};
use spirelet_words::{Id, Module, Type};

use super::names::ParameterName;
use super::number::Dtype;
use super::parameter::{Parameter, Passing};

/// Far more push constants than any device has. It bounds the number of scalars in a block.
const MOST_BLOCK_BYTES: u64 = 1 << 16;

/// Far more than any device has at one binding.
const MOST_DESCRIPTORS: u64 = 1 << 20;

/// All that a kernel takes.
#[derive(Clone, Default)]
pub(crate) struct ParameterList {
    pub parameters: Vec<Parameter>,
    /// How many of them can be given by position.
    pub positional: usize,
    pub names: Vec<ParameterName>,
}

struct Lister<'a> {
    module: &'a Module<'a>,
    /// MLIR's integers have no sign, and come out as SPIR-V's unsigned ones.
    has_signs: bool,
    list: ParameterList,
}

pub(super) fn of_binary(
    module: &Module<'_>,
    reflection: &Reflection,
    entry: usize,
    points: &[BindingPoint],
) -> Result<ParameterList> {
    let mut languages = module.globals().filter(|it| it.opcode() == Opcode::Source);
    let has_signs = languages.any(|it| SourceLanguage(it.word(1)) != SourceLanguage::Unknown);
    let mut lister = Lister { module, has_signs, list: ParameterList::default() };
    // A lone entry point owns every plain buffer, so that an unused argument keeps its position.
    let is_alone = reflection.entry_points.len() == 1;
    let (mut samplers, mut blocks) = (Vec::new(), Vec::new());
    for aliases in reflection.descriptors.chunk_by(|a, b| (a.set, a.binding) == (b.set, b.binding))
    {
        let place = (aliases[0].set, aliases[0].binding);
        let point = points.iter().find(|it| (it.set, Some(it.binding)) == place);
        let is_own = |it: &&Descriptor| {
            let is_plain = it.block.is_some() && it.count == Some(1) && it.binding.is_some();
            let suits = point.is_none_or(|it| matches!(it.holds, Holds::Buffer { .. }));
            it.entry_points.contains(&entry) || (is_alone && is_plain && suits)
        };
        let mut own = Vec::from_iter(aliases.iter().filter(is_own));
        own.sort_by_key(|it| u64::MAX - it.size.unwrap_or(0));
        match (own.first(), point.map(|it| it.holds)) {
            (None, _) => {}
            (_, Some(Holds::Sampler)) => samplers.push((own, point)),
            (Some(&largest), _) => {
                blocks.push((lister.list.parameters.len(), largest));
                lister.descriptor(&own, point)?;
            }
        }
    }

    let used = push_block(reflection, entry);
    let pushed = used.or(reflection.push_constants.first().filter(|_| is_alone));
    if let Some((pushed, block)) = pushed.and_then(|it| Some((it, it.block.as_ref()?))) {
        let start = lister.list.parameters.len();
        if block.size > MOST_BLOCK_BYTES || lister.block(block, None).is_none() {
            let message =
                format!("push constants must be numbers, in at most {MOST_BLOCK_BYTES} bytes");
            return Err(Error::new(message).at(module.def_offset(pushed.variable).unwrap_or(0)));
        }
        lister.list.parameters[start..].iter_mut().for_each(|it| it.is_optional = used.is_none());
        lister.name(block.name.as_deref(), start, false);
        lister.name(block.type_name.as_deref(), start, true);
    }
    lister.list.positional = lister.list.parameters.len();

    samplers.into_iter().try_for_each(|(own, point)| lister.descriptor(&own, point))?;
    blocks
        .into_iter()
        .for_each(|(position, descriptor)| lister.block_members(position, descriptor));
    Ok(lister.list)
}

impl Lister<'_> {
    /// Names the parameters that have been added since `start`.
    fn name(&mut self, text: Option<&str>, start: usize, is_weak: bool) {
        let parameters: Range<usize> = start..self.list.parameters.len();
        let name = |text: &str| ParameterName { text: text.into(), parameters, is_weak };
        self.list.names.extend(text.filter(|_| start < self.list.parameters.len()).map(name));
    }

    /// Adds the variables of one binding, largest first. An unused one has no `point`.
    fn descriptor(&mut self, aliases: &[&Descriptor], point: Option<&BindingPoint>) -> Result<()> {
        let (first, start) = (aliases[0], self.list.parameters.len());
        let holds = point.map_or(Holds::Buffer { is_uniform: false }, |it| it.holds);
        let count = point.map_or(Some(1), |it| it.count);
        if count.is_some_and(|it| it > MOST_DESCRIPTORS) {
            let error =
                Error::new(format!("a binding may have at most {MOST_DESCRIPTORS} descriptors"));
            return Err(error.at(self.module.def_offset(first.variable).unwrap_or(0)));
        }
        let mut leaves = Vec::new();
        let blocks = aliases.iter().filter_map(|it| it.block.as_ref());
        blocks.clone().for_each(|it| leaf_types(&it.members, &mut leaves));
        let (element, dtype) = match holds.image() {
            Some(image) => (None, self.contents(&[image.sampled_type]).1),
            None => self.contents(&leaves),
        };
        self.list.parameters.push(Parameter {
            name: first.name.clone(),
            passing: Passing::Descriptor {
                place: (first.set, first.binding.unwrap_or(0)),
                holds,
                count: count.map(|it| it as usize),
                least_bytes: first.size.filter(|_| point.is_some()).unwrap_or(0),
                memref: None,
            },
            element,
            dtype,
            push_offsets: Vec::new(),
            is_optional: point.is_none(),
        });
        for it in aliases {
            self.name(it.name.as_deref(), start, it.name == it.type_name);
            self.name(it.type_name.as_deref(), start, true);
        }
        // A shader knows `buffer B { float x[]; };` only as `x`.
        for block in blocks {
            if let [only] = &block.members[..] {
                self.name(only.name.as_deref(), start, true);
            }
        }
        Ok(())
    }

    /// Lets the members of a uniform buffer, or of any that holds addresses, be given by name.
    fn block_members(&mut self, position: usize, descriptor: &Descriptor) {
        let Some(block) = descriptor.block.as_ref().filter(|it| it.size <= MOST_BLOCK_BYTES) else {
            return;
        };
        let mut leaves = Vec::new();
        leaf_types(&block.members, &mut leaves);
        let has_addresses = leaves.iter().any(|&it| self.module.storage_class(it).is_some());
        let is_uniform = descriptor.kind == spirelet_reflect::DescriptorKind::UniformBuffer;
        let is_fixed = !block.members.iter().any(MemberLayout::is_runtime_array);
        let is_one_array = matches!(&block.members[..], [only] if !only.arrays.is_empty());
        if descriptor.count == Some(1) && is_fixed && (has_addresses || is_uniform && !is_one_array)
        {
            let lengths = (self.list.parameters.len(), self.list.names.len());
            if self.block(block, Some(position)).is_none() {
                self.list.parameters.truncate(lengths.0);
                self.list.names.truncate(lengths.1);
                return;
            }
            let is_stand_in = |it: &ParameterName| {
                it.parameters.start == position && block.members[0].name.as_ref() == Some(&it.text)
            };
            self.list.names.retain(|it| !is_stand_in(it));
        }
    }

    fn block(&mut self, layout: &BlockLayout, block: Option<usize>) -> Option<()> {
        let owner = layout.name.as_ref().or(layout.type_name.as_ref());
        let prefixes =
            Vec::from_iter([String::new()].into_iter().chain(owner.map(|it| format!("{it}."))));
        self.members(&layout.members, 0, &prefixes, block)
    }

    /// Adds each scalar in `members`, which lie `shift` bytes after their first copies.
    fn members(
        &mut self,
        members: &[MemberLayout],
        shift: u64,
        prefixes: &[String],
        block: Option<usize>,
    ) -> Option<()> {
        for member in members {
            let (start, name) = (self.list.parameters.len(), member.name.as_deref());
            let paths =
                Vec::from_iter(prefixes.iter().filter_map(|it| Some(format!("{it}{}", name?))));
            let mut shifts = vec![shift];
            for &(count, stride) in &member.arrays {
                (stride > 0 && count.saturating_mul(shifts.len() as u64) <= member.size)
                    .then_some(())?;
                shifts = shifts
                    .iter()
                    .flat_map(|it| (0..count).map(move |at| it + at * stride))
                    .collect();
            }
            for (index, shift) in shifts.into_iter().enumerate() {
                let index =
                    if member.arrays.is_empty() { String::new() } else { format!("[{index}]") };
                let element = self.list.parameters.len();
                if member.members.is_empty() {
                    self.numbers(member, shift, block)?;
                } else {
                    let inner = Vec::from_iter(paths.iter().map(|it| format!("{it}{index}.")));
                    self.members(&member.members, shift, &inner, block)?;
                }
                for path in paths.iter().filter(|_| !index.is_empty()) {
                    self.name(Some(&format!("{path}{index}")), element, block.is_some());
                }
            }
            paths.iter().for_each(|path| self.name(Some(path), start, block.is_some()));
            if prefixes.first().is_none_or(|it| !it.is_empty()) {
                self.name(name, start, true);
            }
        }
        Some(())
    }

    /// Adds a number or an address, or those of a vector or matrix in the order of memory.
    fn numbers(&mut self, member: &MemberLayout, shift: u64, block: Option<usize>) -> Option<()> {
        let (passing, (element, dtype), size) = match self.module.ty(member.ty) {
            Type::Pointer { pointee, .. } => {
                let contents = self.contents(&pointed_leaves(self.module, pointee.unwrap_or(0)));
                (Passing::Address { block }, contents, 8)
            }
            _ => {
                let (scalar, dtype) = scalar_of(self.module, member.ty)?;
                let passing = Passing::Number { block, has_sign: self.has_signs };
                (passing, (Some(scalar), dtype), scalar.bytes() as u64)
            }
        };
        let (vectors, stride) = member.matrix.unwrap_or((1, 0));
        for vector in 0..vectors.min(4) {
            for lane in 0..member.element_size / size {
                let offset = member.offset + shift + vector * stride + lane * size;
                self.list.parameters.push(Parameter {
                    name: member.name.clone(),
                    passing: passing.clone(),
                    element,
                    dtype,
                    push_offsets: vec![
                        offset.try_into().ok().filter(|_| offset < MOST_BLOCK_BYTES)?,
                    ],
                    is_optional: false,
                });
            }
        }
        (self.list.parameters.len() as u64 <= 16 * MOST_BLOCK_BYTES).then_some(())
    }

    /// The one scalar that all these types are made of, and the type of a new array for them.
    fn contents(&self, types: &[Id]) -> (Option<StoredScalar>, Dtype) {
        let scalars = Vec::from_iter(types.iter().map(|&it| scalar_of(self.module, it)));
        let last = scalars.last().copied().flatten();
        let is_shared =
            |&it: &StoredScalar| scalars.iter().all(|other| other.map(|it| it.0) == Some(it));
        (last.map(|it| it.0).filter(is_shared), last.map_or(Dtype::Unsigned(4), |it| it.1))
    }
}

fn leaf_types(members: &[MemberLayout], types: &mut Vec<Id>) {
    for member in members {
        if member.members.is_empty() {
            types.push(member.ty)
        } else {
            leaf_types(&member.members, types)
        }
    }
}

/// The same for what a pointer points to.
fn pointed_leaves(module: &Module<'_>, pointee: Id) -> Vec<Id> {
    let (mut seen, mut pending, mut leaves) =
        (std::collections::HashSet::new(), vec![pointee], Vec::new());
    while let Some(ty) = pending.pop().map(|it| module.without_arrays(it)) {
        match module.ty(ty) {
            _ if !seen.insert(ty) => {}
            Type::Struct { members } => pending.extend(members.iter().rev()),
            _ => leaves.push(ty),
        }
    }
    leaves
}

/// The scalar of a number, vector or matrix, and the type of an array of it.
fn scalar_of(module: &Module<'_>, ty: Id) -> Option<(StoredScalar, Dtype)> {
    let column = if let Type::Matrix { column, .. } = module.ty(ty) { column } else { ty };
    let float = |kind| (StoredScalar::Float(kind), Dtype::Float(kind));
    Some(match module.ty(module.scalar_of(column)) {
        Type::Int { width: width @ (8 | 16 | 32 | 64), signed } => {
            let dtype = if signed { Dtype::Signed } else { Dtype::Unsigned };
            (StoredScalar::Int(width), dtype(width as usize / 8))
        }
        Type::Float { width: 16, encoding: None } => float(FloatKind::F16),
        Type::Float { width: 16, .. } => float(FloatKind::BF16),
        Type::Float { width: 32, .. } => float(FloatKind::F32),
        Type::Float { width: 64, .. } => float(FloatKind::F64),
        _ => return None,
    })
}
