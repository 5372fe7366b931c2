//! Gives each base a variable, and reads and writes its elements.
//!
//! A variable is an array of *cells*. A cell is the element's carrier where that is possible.
//! Otherwise it is an integer with the element's bits, or with those of several narrow elements.

use std::cell::Cell;
use std::rc::Rc;

use hashbrown::HashSet;
use spirelet_dialect::op;
use spirelet_environment::Vce;
use spirelet_grammar::{Capability, StorageClass};
use spirelet_ir::{Error, Ir, Length, Op, Result, SpirvType, Type, TypeData};
use spirelet_sources::memref;

use super::{Legalizer, Number, Rule, atomics};
use crate::compile::emit::{Terms, state};
use crate::compile::flatten::{INITIAL_VALUE, READ_ONLY, WORKGROUP};
use crate::compile::term::Term;

pub(super) static RULES: &[Rule] = &[
    (memref::Alloc, |l, op| Ok(vec![l.allocate(op)?])),
    (memref::View, view),
    (memref::Load, |l, op| l.at_element(op, 0, |slot| Ok(vec![l.read(slot)?]))),
    (memref::Store, |l, op| l.at_element(op, 1, |slot| l.write(slot, l.operand(op, 0)))),
];

/// What a kernel does with memory that decides its cells.
pub(super) struct Usage {
    /// The element types that some compare-and-swap loop updates. That needs integer cells.
    swapped: HashSet<Type>,
    /// Whether bytes are viewed as another type. That needs cells of whole words.
    views_bytes: bool,
}

impl Usage {
    pub fn of(ir: &Ir, function: Op, baseline: &Vce) -> Self {
        let swapped = ir.walk(function).filter(|&op| atomics::needs_loop(ir, op, baseline));
        let swapped = swapped.filter_map(|op| ir.result_type(op)).collect();
        Self { swapped, views_bytes: ir.walk(function).any(|op| ir.kind(op) == memref::View) }
    }
}

/// The memory behind a base.
#[derive(Clone)]
pub(super) struct Root<'e> {
    pub variable: Term<'e>,
    pub class: StorageClass,
    pub element: Type,
    pub cells: Cells,
    pub is_read_only: bool,
    /// Whether it was read, and whether it was written. Views share this with what they view.
    pub accessed: Rc<Cell<(bool, bool)>>,
}

#[derive(Clone, Copy)]
pub(super) struct Cells {
    pub ty: Type,
    /// How many elements share a cell.
    pub elements: i64,
}

/// One element in memory.
pub(super) struct Slot<'a, 'e> {
    pub root: &'a Root<'e>,
    /// Points to its cell.
    pub pointer: Term<'e>,
    /// Where its bits start, in a cell that it shares.
    pub shift: Option<Term<'e>>,
}

impl<'e> Legalizer<'e> {
    /// The bits that an element takes in a buffer.
    fn stored_width(&self, element: Type) -> i64 {
        self.width(element).max(8)
    }

    pub(super) fn cells(&self, element: Type, class: StorageClass) -> Result<Cells> {
        let (carrier, width) = (self.carrier(element)?, self.stored_width(element));
        let is_swapped = self.usage.swapped.contains(&element) && class != StorageClass::Function;
        let (integer, storage) = match width {
            8 => (Type::I8, Capability::StorageBuffer8BitAccess),
            _ => (Type::I16, Capability::StorageBuffer16BitAccess),
        };
        let is_viewed = self.usage.views_bytes && element == Type::I8;
        let is_narrow_buffer = class == StorageClass::StorageBuffer && width < 32;
        let ty = if is_viewed || (is_narrow_buffer && (is_swapped || !self.has(storage))) {
            return Ok(Cells { ty: Type::I32, elements: 32 / width });
        } else if is_swapped {
            if width > 32 { Type::I64 } else { Type::I32 }
        } else if is_narrow_buffer && carrier != Type::F16 {
            integer
        } else {
            carrier
        };
        Ok(Cells { ty, elements: 1 })
    }

    /// The base that stands for a new root.
    pub(super) fn add_root(&self, root: Root<'e>) -> Term<'e> {
        self.roots.borrow_mut().push(root);
        self.emit.word(self.roots.borrow().len() as i64 - 1)
    }

    /// An array of the cells for `count` elements. Only buffers have strides.
    pub(super) fn array(&self, cells: Cells, count: i64, stride: Option<u32>) -> Result<Type> {
        let length = u32::try_from(count.max(1).cast_unsigned().div_ceil(cells.elements as u64));
        let length = length.map_err(|_| Error::new(format!("{count} elements are too many")))?;
        let (element, length, decorations) = (cells.ty, Length::Literal(length), Box::default());
        Ok(self.emit.ir().spirv_type(SpirvType::Array { element, length, stride, decorations }))
    }

    fn allocate(&self, op: Op) -> Result<Term<'e>> {
        let element = self.ir.element_type(self.ir.result_type(op).unwrap_or(Type::NONE));
        let count = self.ir.constant_of(self.ir.operands(op)[0]).and_then(|it| self.ir.as_int(it));
        let is_shared = self.ir.attr(op, WORKGROUP).is_some();
        let class = if is_shared { StorageClass::Workgroup } else { StorageClass::Function };
        let cells = self.cells(element, class)?;
        let array = self.array(cells, count.unwrap_or(0), None)?;
        let variable = if is_shared {
            self.global("shared", array, class).1
        } else {
            let pointer = self.emit.ir().pointer_type(array, class);
            let class = self.enumerant(StorageClass::KIND, class.0);
            let contents = Vec::from_iter(self.contents(op, cells, array));
            self.emit.value(state(op::Variable, &contents).attr("storage_class", class), pointer)
        };
        let (is_read_only, accessed) = (self.ir.attr(op, READ_ONLY).is_some(), Rc::default());
        Ok(self.add_root(Root { variable, class, element, cells, is_read_only, accessed }))
    }

    /// The initial value of an allocation, as a constant array of cells.
    fn contents(&self, op: Op, cells: Cells, array: Type) -> Option<Term<'e>> {
        let bits: Vec<u64> = self.ir.dense_bits(self.ir.attr(op, INITIAL_VALUE)?)?.collect();
        let constant =
            |value| self.emit.value(state(op::Constant, &[]).attr("value", value), array);
        if cells.ty == self.pair {
            let words =
                |&it: &u64| self.emit.ir().dense_attr(self.pair, &[it & 0xffff_ffff, it >> 32]);
            let pairs = Vec::from_iter(bits.iter().map(words));
            let value = self.emit.ir().array_attr(pairs);
            return Some(constant(value));
        }
        let pack =
            |cell: &[u64]| cell.iter().rfold(0, |word, bits| word << (32 / cells.elements) | bits);
        let bits: Vec<u64> = bits.chunks(cells.elements as usize).map(pack).collect();
        let shape = Some([Some(bits.len() as i64)].into());
        let tensor = TypeData::Tensor { shape, element: cells.ty, encoding: None };
        let tensor = self.emit.ir().intern_type(tensor);
        let value = self.emit.ir().dense_attr(tensor, &bits);
        Some(constant(value))
    }

    /// Runs `access` on the element named by the operands from `first`: a base and an index.
    /// A base that is chosen at run time is tried against each root of its type.
    pub(super) fn at_element(
        &self,
        op: Op,
        first: usize,
        access: impl Fn(&Slot<'_, 'e>) -> Result<Terms<'e>>,
    ) -> Result<Terms<'e>> {
        let (base, index) = (self.number(op, first), self.operand(op, first + 1));
        if let Some(known) = base.term.known() {
            let root = self.roots.borrow()[known as usize].clone();
            return access(&self.slot(&root, index));
        }
        let is_store = self.ir.kind(op) != memref::Load;
        let fits = |(root, _): &(Root<'e>, i64)| {
            root.element == self.ir.element_type(base.ty) && !(is_store && root.is_read_only)
        };
        let candidates: Vec<_> =
            self.roots.borrow().iter().cloned().zip(0..).filter(fits).collect();
        let zero = |ty| self.literal(ty, 0);
        let mut results = self.ir.result_types(op).map(zero).collect::<Result<Terms<'e>>>()?;
        for (root, position) in candidates {
            let attempt = || access(&self.slot(&root, index));
            results = self.emit.guarded(base.term.equals(position), &results, attempt)?;
        }
        Ok(results)
    }

    fn slot<'a>(&self, root: &'a Root<'e>, index: Term<'e>) -> Slot<'a, 'e> {
        let Cells { ty, elements } = root.cells;
        let mut path = vec![root.variable];
        path.extend((root.class == StorageClass::StorageBuffer).then(|| self.emit.word(0)));
        path.push(index >> i64::from(elements.ilog2()));
        let pointer = self.emit.ir().pointer_type(ty, root.class);
        let shift = (elements > 1).then(|| (index & (elements - 1)) * (32 / elements));
        Slot { root, pointer: self.emit.op(op::AccessChain, &path, pointer), shift }
    }

    pub(super) fn read(&self, slot: &Slot<'_, 'e>) -> Result<Term<'e>> {
        slot.root.accessed.set((true, slot.root.accessed.get().1));
        self.element_in(slot, self.emit.op(op::Load, &[slot.pointer], slot.root.cells.ty))
    }

    /// The element, given the contents of its cell.
    pub(super) fn element_in(&self, slot: &Slot<'_, 'e>, cell: Term<'e>) -> Result<Term<'e>> {
        let element = slot.root.element;
        match slot.shift {
            Some(shift) => self.with_bits(cell >> shift, element),
            None if cell.ty == self.carrier(element)? => Ok(cell),
            // The target may have this type in memory alone, where it allows just this conversion.
            None if cell.width() < 32 => {
                self.with_bits(cell.cast(op::UConvert, Type::I32), element)
            }
            None => self.with_bits(cell, element),
        }
    }

    /// What an element adds to its cell.
    pub(super) fn cell_for(&self, slot: &Slot<'_, 'e>, term: Term<'e>) -> Term<'e> {
        let (bits, ty) = (|| self.bits(Number { term, ty: slot.root.element }), slot.root.cells.ty);
        match slot.shift {
            Some(shift) => bits() << shift,
            None if term.ty == ty => term,
            None => bits().cast(op::UConvert, ty),
        }
    }

    /// The bits of a shared cell that belong to other elements.
    pub(super) fn neighbours(&self, slot: &Slot<'_, 'e>) -> Option<Term<'e>> {
        let own = super::formats::low_bits(32 / slot.root.cells.elements);
        slot.shift.map(|shift| !(self.emit.word(own) << shift))
    }

    pub(super) fn write(&self, slot: &Slot<'_, 'e>, value: Term<'e>) -> Result<Terms<'e>> {
        self.will_write(slot)?;
        let mut cell = self.cell_for(slot, value);
        match self.neighbours(slot) {
            Some(others) if slot.root.class == StorageClass::Function => {
                cell = cell | self.emit.op(op::Load, &[slot.pointer], cell.ty) & others;
            }
            // Other threads may be writing the rest of the cell.
            Some(others) => {
                self.atomic(op::AtomicAnd, slot, &[others]);
                self.atomic(op::AtomicOr, slot, &[cell]);
                return Ok(Vec::new());
            }
            None => {}
        }
        self.emit.add(state(op::Store, &[slot.pointer, cell]));
        Ok(Vec::new())
    }

    pub(super) fn will_write(&self, slot: &Slot<'_, 'e>) -> Result<()> {
        if slot.root.is_read_only {
            let error = Error::new("a kernel cannot write to a `memref.global` in device memory");
            return Err(error.with_help("pass a buffer as an argument instead"));
        }
        slot.root.accessed.set((slot.root.accessed.get().0, true));
        Ok(())
    }
}

/// Another root for the same words.
fn view<'e>(l: &Legalizer<'e>, op: Op) -> Result<Terms<'e>> {
    let known = l.operand(op, 0).known();
    let known =
        known.ok_or_else(|| l.ir.error(op, "cannot view memory that is chosen at run time"))?;
    let element = l.ir.element_type(l.ir.result_type(op).unwrap_or(Type::NONE));
    let cells = Cells { ty: Type::I32, elements: 32 / l.stored_width(element) };
    let bytes = l.roots.borrow()[known as usize].clone();
    Ok(vec![l.add_root(Root { element, cells, ..bytes })])
}
