//! Chooses what each variable is an array of.
//!
//! A buffer's bytes are fixed by the ABI, but any *cell* that covers them will do. The best is the
//! vector that the kernel loads and stores. Narrow elements that the device cannot address are
//! packed into words, and an element that a compare-and-swap updates is held as an integer.

use spirelet_dialect::types;
use spirelet_grammar::{Capability, StorageClass};
use spirelet_ir::{Attr, Error, Length, Op, OpKind, Result, Type, TypeData};
use spirelet_sources::arith::{self, RoundingMode};
use spirelet_sources::memref::{self, AtomicKind};
use spirelet_sources::{gpu, vector};

use super::{Base, Interface, Provenance, Root};
use crate::compile::abi::stored_width;
use crate::emit::{Emitter, Term};
use crate::memref::atomic_instruction;

/// The workgroup memory that every device has.
const SHARED_BYTES: i64 = 16384;

/// What a kernel does with a root.
#[derive(Clone, Copy, Default)]
pub(super) struct RootUsage {
    pub is_read: bool,
    pub is_written: bool,
    pub is_viewed: bool,
    is_swapped: bool,
    /// Whether an access does more than [convert](Touching::converts) an `f16`.
    keeps_values: bool,
    /// The number of lanes in each load, and in each store, as a set of powers of two.
    loads: usize,
    stores: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Cells {
    /// The type of the array's elements.
    pub ty: Type,
    /// What one element of the root is held as.
    pub held: Type,
    /// How many of those are in a cell.
    pub elements: usize,
    /// Whether a cell is a word that they are packed into, rather than a vector.
    pub is_packed: bool,
}

impl Cells {
    /// An array with room for `count` elements. Only buffers have strides.
    pub fn array(self, emit: &Emitter, count: Option<i64>, has_stride: bool) -> Result<Type> {
        let stride =
            has_stride.then(|| (emit.width(self.held) as usize * self.elements / 8) as u32);
        let Some(count) = count else {
            return types::runtime_array(&mut emit.ir(), self.ty, stride);
        };
        let length = i32::try_from(count)
            .map_err(|_| Error::new(format!("{count} elements are too many")))?;
        // A buffer is padded to whole words, but not to whole vectors, and nothing reads such a rest.
        let (length, each) = (length.cast_unsigned(), self.elements as u32);
        let is_cut = has_stride && !self.is_packed;
        let length =
            Length::Literal(if is_cut { (length / each).max(1) } else { length.div_ceil(each) });
        types::array(&mut emit.ir(), self.ty, length, stride)
    }

    /// Dense contents, as an array of cells that are no vectors of elements.
    pub fn constant(self, emit: &Emitter, contents: Attr) -> Option<Attr> {
        let ir = &mut *emit.ir();
        let bits: Vec<u64> = ir.dense_bits(contents)?.collect();
        if ir.as_vector_type(self.ty).is_some() {
            let words = |&it: &u64| ir.dense_attr(self.ty, &[it, it >> 32]);
            let pairs = Vec::from_iter(bits.iter().map(words));
            return Some(ir.array_attr(pairs));
        }
        let pack =
            |cell: &[u64]| cell.iter().rfold(0, |word, bits| word << (32 / self.elements) | bits);
        let bits = Vec::from_iter(bits.chunks(self.elements).map(pack));
        let shape = Some([Some(bits.len() as i64)].into());
        let tensor = ir.intern_type(TypeData::Tensor { shape, element: self.ty, encoding: None });
        Some(ir.dense_attr(tensor, &bits))
    }
}

/// An op that touches memory, by its operands.
#[derive(Clone, Copy)]
pub(super) struct Touching<'e> {
    pub base: Term<'e>,
    pub index: Term<'e>,
    /// What it stores, or else what it gives.
    pub value: Term<'e>,
    pub reads: bool,
    pub writes: bool,
}

impl<'e> Touching<'e> {
    /// `None` for any other op, and for one that was rewritten already.
    pub fn of(kind: OpKind, operands: &[Term<'e>], results: &[Term<'e>]) -> Option<Self> {
        let (base, index, value, reads, writes) = match (kind, operands, results) {
            (memref::Load | vector::Load | gpu::MmaLoad, &[base, index], &[value]) => {
                (base, index, value, true, false)
            }
            (memref::Store | vector::Store | gpu::MmaStore, &[value, base, index], _) => {
                (base, index, value, false, true)
            }
            (memref::AtomicRMW, &[value, base, index], _)
            | (memref::GenericAtomicRMW, &[base, index], &[value]) => {
                (base, index, value, true, true)
            }
            _ => return None,
        };
        (base.ty == Type::INDEX).then_some(Self { base, index, value, reads, writes })
    }

    /// Whether it loads a value only to extend it to `f32`, or stores one that was just truncated
    /// from that. A device that stores `f16` can do so much, even if it cannot compute with it.
    fn converts(&self) -> bool {
        let ir = self.value.emitter.ir();
        let is_between = |op, kind, types: &mut dyn Iterator<Item = Type>| {
            let is_plain = RoundingMode::of(&ir, op).is_none();
            ir.kind(op) == kind && is_plain && types.map(|it| ir.element_type(it)).eq([Type::F32])
        };
        let extends = |(op, _)| is_between(op, arith::ExtF, &mut ir.result_types(op));
        let truncates = |op| is_between(op, arith::TruncF, &mut ir.operand_types(op));
        match (self.reads, self.writes) {
            (true, false) => ir.uses(self.value.value).all(extends),
            (false, _) => ir.defining_op(self.value.value).is_some_and(truncates),
            _ => false,
        }
    }
}

impl<'e> Interface<'_, 'e> {
    /// The bases that an access may reach, with their numbers. One that is chosen at run time may
    /// be any of the right type.
    pub(super) fn candidates(&self, access: &Touching<'e>) -> Result<Vec<(Base<'e>, i64)>> {
        let forbids = |base: &Base<'e>| {
            let source = self.roots[base.root].source;
            access.writes && matches!(source, Provenance::Allocation { is_read_only: true, .. })
        };
        if let Some(number) = access.base.known() {
            let base =
                self.bases.get(number as usize).ok_or_else(|| Error::new("it is not flat"))?;
            let error = Error::new("a kernel cannot write to a `memref.global` in device memory");
            return match forbids(base) {
                true => Err(error.with_help("pass a buffer as an argument instead")),
                false => Ok(vec![(*base, number)]),
            };
        }
        let fits =
            |(base, _): &(Base<'e>, i64)| base.element == access.value.element() && !forbids(base);
        let all = Vec::from_iter(self.bases.iter().copied().zip(0..).filter(fits));
        if all.is_empty() {
            return Err(Error::new("this cannot use memory that is chosen at run time"));
        } else if all.iter().any(|(base, _)| base.first_byte.known().is_none()) {
            return Err(Error::new(
                "memory that is chosen at run time needs views at constant offsets",
            ));
        }
        Ok(all)
    }

    pub(super) fn survey(&mut self, function: Op) -> Result<()> {
        let (emit, ops) = (self.emit, self.emit.ir().collect_ops(function));
        for op in ops {
            let kind = emit.ir().kind(op);
            let Some(access) = Touching::of(kind, &emit.operands(op), &emit.results(op)) else {
                continue;
            };
            let candidates = self.candidates(&access).map_err(|it| it.at(emit.ir().place(op)))?;
            let converts = access.base.known().is_some() && access.converts();
            for (base, _) in candidates {
                let is_swapped =
                    access.reads && access.writes && !self.is_one_instruction(op, base);
                let Root { usage, class, .. } = &mut self.roots[base.root];
                // A matrix is addressed by its first scalar.
                usage.stores |= usize::from(kind == gpu::MmaLoad);
                usage.keeps_values |= !converts;
                usage.is_read |= access.reads;
                usage.is_written |= access.writes;
                usage.is_swapped |= is_swapped && *class != StorageClass::Function;
                *if access.writes { &mut usage.stores } else { &mut usage.loads } |=
                    access.value.count();
            }
        }
        Ok(())
    }

    /// Whether the device has an instruction for an atomic update.
    pub(super) fn is_one_instruction(&self, op: Op, base: Base<'e>) -> bool {
        let (ir, class) = (self.emit.ir(), self.roots[base.root].class);
        match AtomicKind::of(&ir, op).filter(|&kind| atomic_instruction(kind).is_some()) {
            Some(AtomicKind::AddF) => self.abilities.adds_atomically(base.element, class),
            kind => kind.is_some() && matches!(base.element, Type::I32 | Type::I64 | Type::INDEX),
        }
    }

    pub(super) fn all_cells(&self) -> Vec<Cells> {
        // A word for each narrow element is faster than packing, for as long as there is room.
        let shared = self.roots.iter().filter(|root| root.class == StorageClass::Workgroup);
        let bytes = |root: &Root<'e>| {
            root.count.unwrap_or(0).saturating_mul(self.emit.width(root.element).max(32) / 8)
        };
        let is_crowded = shared.map(bytes).fold(0, i64::saturating_add) > SHARED_BYTES;
        self.roots.iter().map(|root| self.cells(root, is_crowded)).collect()
    }

    fn cells(&self, root: &Root<'e>, is_crowded: bool) -> Cells {
        let Root { element, class, usage, count, source } = *root;
        let width = stored_width(self.emit.width(element));
        let only_converts = element == Type::F16
            && class == StorageClass::StorageBuffer
            && !usage.keeps_values
            && self.abilities.has(Capability::StorageBuffer16BitAccess);
        let keeps_type = only_converts
            || !usage.is_swapped && element != Type::I1 && self.abilities.computes(element);
        let integer = self.emit.integer_type(width);
        let mut held = if keeps_type || element == Type::INDEX { element } else { integer };
        let is_addressable = match (class, width) {
            (_, 32..) => true,
            _ if usage.is_swapped => false,
            (StorageClass::StorageBuffer, 8) => {
                self.abilities.has(Capability::StorageBuffer8BitAccess)
            }
            (StorageClass::StorageBuffer, 16) => {
                self.abilities.has(Capability::StorageBuffer16BitAccess)
            }
            _ => self.abilities.computes(held),
        };
        let must_pack =
            class == StorageClass::StorageBuffer || class == StorageClass::Workgroup && is_crowded;
        if usage.is_viewed || !is_addressable && must_pack {
            return Cells {
                ty: Type::I32,
                held: integer,
                elements: 32 / width as usize,
                is_packed: true,
            };
        } else if !is_addressable {
            held = Type::I32;
        }
        // A store must write whole cells, since a device may rewrite the rest of a vector. A load
        // may take part of one, as long as the last is known to be whole.
        let lowest = |set: usize| set & set.wrapping_neg();
        let best =
            if usage.stores != 0 { lowest(usage.stores) } else { 1 << usage.loads.max(1).ilog2() };
        let is_whole =
            class != StorageClass::StorageBuffer || count.is_some_and(|it| it % best as i64 == 0);
        let scalar = self.in_spirv(held);
        let elements = match source {
            Provenance::Allocation { contents: Some(_), .. } => 1,
            _ if is_whole => best,
            _ => lowest(usage.loads | best),
        };
        Cells { ty: self.emit.lanes_type(elements, scalar), held, elements, is_packed: false }
    }
}
