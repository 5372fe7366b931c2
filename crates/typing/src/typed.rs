//! How a rule sees an instruction and its types, whatever they are stored as.

use spirelet_grammar::{Opcode, StorageClass};

/// A place in an instruction: [`RESULT`], or one of the grammar's operands, counted from 1.
/// In an extended instruction the count starts after the set and the number.
pub type Slot = usize;

/// The slot of the result.
pub const RESULT: Slot = 0;

/// The kinds of component, as bits so that a pattern can allow several.
#[expect(missing_docs, reason = "the constants name themselves")]
pub mod kind {
    pub const BOOL: u8 = 1;
    /// An integer whose signedness is 0. MLIR writes these as `i32` or `ui32`.
    pub const UNSIGNED: u8 = 2;
    pub const SIGNED: u8 = 4;
    pub const INT: u8 = UNSIGNED | SIGNED;
    pub const FLOAT: u8 = 8;
}

/// The ways to group components, as bits too.
#[expect(missing_docs, reason = "the constants name themselves")]
pub mod form {
    pub const SCALAR: u8 = 1;
    pub const VECTOR: u8 = 2;
    pub const COOPERATIVE: u8 = 4;
}

/// A type as arithmetic sees it. A type that is no vector or cooperative matrix is one scalar.
#[derive(Clone, Copy, Debug)]
pub struct Numeric<T> {
    /// One bit of [`kind`], or 0 when the components are no numbers or booleans.
    pub kind: u8,
    /// One bit of [`form`].
    pub form: u8,
    /// Bits in a component.
    pub width: u32,
    /// The number of components, or 0 when a specialization constant decides it.
    pub count: u32,
    /// The component type.
    pub component: T,
}

impl<T> Numeric<T> {
    /// Whether the components are of one of these kinds.
    pub fn is(&self, kinds: u8) -> bool {
        self.kind & kinds != 0
    }

    /// Whether it is a vector.
    pub fn is_vector(&self) -> bool {
        self.form == form::VECTOR
    }

    /// Whether it can have `count` components, where 0 stands for any number.
    pub fn may_count(&self, count: u32) -> bool {
        self.count == count || self.count == 0 || count == 0
    }
}

/// A type that holds or points to others.
#[derive(Clone, Copy, Debug)]
pub enum Container<T> {
    /// A pointer, with the type that it points to unless it is untyped.
    Pointer(StorageClass, Option<T>),
    /// An array's element type, with its length unless that can be specialized.
    Array(T, Option<u64>),
    /// A matrix's column type, with the number of columns.
    Matrix(T, u32),
    /// A struct of two members. No rule speaks of any other struct.
    Pair(T, T),
    /// Any other type.
    Other,
}

/// One instruction, with the types around it.
pub trait Typed {
    /// Equal values stand for the same SPIR-V type. One value must stand for no type at all.
    type Type: Copy + Eq;

    /// One more than the last slot that the instruction has.
    fn slot_count(&self) -> usize;

    /// The type of the value in a slot.
    fn type_at(&self, slot: Slot) -> Self::Type;

    /// Whether the value in a slot is a constant or a specialization constant.
    fn is_constant_at(&self, slot: Slot) -> bool;

    /// A type as arithmetic sees it.
    fn numeric(&self, ty: Self::Type) -> Numeric<Self::Type>;

    /// What a type holds or points to.
    fn container(&self, ty: Self::Type) -> Container<Self::Type>;

    /// The instruction that declares a type, such as `OpTypeVoid` for the result of a statement.
    fn declared_by(&self, ty: Self::Type) -> Opcode;

    /// A type as a message spells it.
    fn show_type(&self, ty: Self::Type) -> String;

    /// A slot as a message names it, such as "the result".
    fn slot_name(&self, slot: Slot) -> String;

    /// The type in a slot, as arithmetic sees it.
    #[inline]
    fn numeric_at(&self, slot: Slot) -> Numeric<Self::Type> {
        self.numeric(self.type_at(slot))
    }
}

/// A value of the wrong type.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// Where it is.
    pub slot: Slot,
    /// Completes the sentence "expected the value to be ...".
    pub wanted: String,
}

/// Whether types fit. The box keeps success as cheap as a null pointer.
pub type TypeFit = Result<(), Box<Mismatch>>;

/// Expects the value in a slot to be `wanted`, which it is if `holds`.
#[inline]
pub(crate) fn require(slot: Slot, holds: bool, wanted: impl FnOnce() -> String) -> TypeFit {
    if holds { Ok(()) } else { Err(Box::new(Mismatch { slot, wanted: wanted() })) }
}
