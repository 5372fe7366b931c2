//! Measures types with the offsets and strides that they have. Where one is missing, it assumes
//! the one that the rule gives. Each struct is measured once under each rule.

use std::hash::Hash;

use hashbrown::HashMap;
use spirelet_grammar::limits::TYPE_DEPTH;

use crate::rule::{Extent, LayoutRule, StructLayout};

/// A store of types, which says as much about each as its layout depends on.
pub trait TypeTable {
    /// The handle of a type.
    type Handle: Copy + Eq + Hash;

    /// What kind of type `ty` is.
    fn form(&self, ty: Self::Handle) -> TypeForm<Self::Handle>;

    /// The members of a struct, in the order declared.
    fn members(&self, ty: Self::Handle) -> Vec<MemberPlace<Self::Handle>>;

    /// The same in order of offset, if all have one.
    fn members_by_offset(&self, ty: Self::Handle) -> Vec<MemberPlace<Self::Handle>> {
        let mut members = self.members(ty);
        if members.iter().all(|member| member.offset.is_some()) {
            members.sort_by_key(|member| member.offset);
        }
        members
    }
}

/// A type as layout sees it. Each `bytes` is the size of one scalar.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the variants and fields name themselves")]
pub enum TypeForm<T> {
    /// A number or a physical pointer.
    Scalar {
        bytes: u64,
    },
    Vector {
        bytes: u64,
        count: u64,
    },
    Matrix {
        bytes: u64,
        columns: u64,
        rows: u64,
    },
    /// A runtime array has a `length` of 0.
    Array {
        element: T,
        length: u64,
        stride: Option<u64>,
    },
    Struct,
    /// A type that no buffer can hold.
    Sizeless,
}

/// How a member stores the matrices in it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct MatrixOrder {
    /// Whether it has `RowMajor`.
    pub row_major: bool,
    /// Its `MatrixStride`.
    pub stride: Option<u64>,
}

/// A struct's member, with the decorations that place it.
#[derive(Clone, Copy)]
pub struct MemberPlace<T> {
    /// Its position in the declaration.
    pub index: u32,
    /// Its type.
    pub ty: T,
    /// Its `Offset`.
    pub offset: Option<u64>,
    /// The order of its matrices.
    pub order: MatrixOrder,
}

/// Why a measurement counted a type as empty.
#[derive(Clone, Copy)]
pub enum Unmeasurable<T> {
    /// This type has no size.
    Sizeless(T),
    /// Types nest deeper than the limit.
    TooDeep,
}

/// An array or a matrix: elements at a regular distance.
pub struct Repeat<T> {
    /// The element's type, or `None` for the vectors of a matrix.
    pub ty: Option<T>,
    /// The element's extent.
    pub element: Extent,
    /// The stride that is given.
    pub stride: Option<u64>,
    /// 0 for a runtime array.
    pub length: u64,
}

/// Measures the types of one table. It borrows nothing, so the table may grow between calls.
pub struct Measurer<T> {
    structs: HashMap<(T, LayoutRule), Extent>,
    depth: usize,
    /// The first thing that could not be measured since this was last taken.
    pub trouble: Option<Unmeasurable<T>>,
}

impl<T> Default for Measurer<T> {
    fn default() -> Self {
        Self { structs: HashMap::new(), depth: 0, trouble: None }
    }
}

impl<T: Copy + Eq + Hash> Measurer<T> {
    /// The extent of `ty`, in a member whose matrices have this `order`.
    pub fn extent(
        &mut self,
        types: &impl TypeTable<Handle = T>,
        rule: LayoutRule,
        ty: T,
        order: MatrixOrder,
    ) -> Extent {
        // An invalid module can nest types without end.
        if self.depth > TYPE_DEPTH {
            return self.give_up(Unmeasurable::TooDeep);
        }
        self.depth += 1;
        let extent = match types.form(ty) {
            TypeForm::Scalar { bytes } => Extent::scalar(bytes),
            TypeForm::Vector { bytes, count } => rule.vector(Extent::scalar(bytes), count),
            TypeForm::Struct => self.structure(types, rule, ty),
            _ => match self.repeat(types, rule, ty, order) {
                Some(Repeat { element, stride, length, .. }) => {
                    rule.array(element, stride.unwrap_or_else(|| rule.stride(element)), length)
                }
                None => self.give_up(Unmeasurable::Sizeless(ty)),
            },
        };
        self.depth -= 1;
        extent
    }

    fn give_up(&mut self, why: Unmeasurable<T>) -> Extent {
        self.trouble.get_or_insert(why);
        Extent::scalar(0)
    }

    fn structure(&mut self, types: &impl TypeTable<Handle = T>, rule: LayoutRule, ty: T) -> Extent {
        if let Some(&known) = self.structs.get(&(ty, rule)) {
            return known;
        }
        let mut layout = StructLayout::new(rule);
        for member in types.members_by_offset(ty) {
            let extent = self.extent(types, rule, member.ty, member.order);
            layout.add(extent, member.offset.unwrap_or_else(|| layout.next_offset(extent)));
        }
        self.structs.insert((ty, rule), layout.finish());
        layout.finish()
    }

    /// What `ty` repeats, if it is an array or a matrix.
    pub fn repeat(
        &mut self,
        types: &impl TypeTable<Handle = T>,
        rule: LayoutRule,
        ty: T,
        order: MatrixOrder,
    ) -> Option<Repeat<T>> {
        match types.form(ty) {
            TypeForm::Array { element: ty, length, stride } => Some(Repeat {
                ty: Some(ty),
                element: self.extent(types, rule, ty, order),
                stride,
                length,
            }),
            TypeForm::Matrix { bytes, columns, rows } => {
                let (count, length) =
                    if order.row_major { (columns, rows) } else { (rows, columns) };
                let element = rule.vector(Extent::scalar(bytes), count);
                Some(Repeat { ty: None, element, stride: order.stride, length })
            }
            _ => None,
        }
    }
}
