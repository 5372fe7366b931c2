//! What the types of one instruction must have in common, where a pattern for each cannot say it.

use crate::pattern::{I32, INT, TypePattern};
use crate::typed::{Container, RESULT, Slot, TypeFit, Typed, form, require};

/// A condition on several types at once.
#[derive(Clone, Copy)]
pub(crate) enum Relation {
    /// The second operand is a component of the result, which is a matrix.
    Scaled,
    /// The result is the product of two matrices. A vector is one column, or one row if its slot
    /// is listed.
    Product(&'static [Slot]),
    Transposed,
    /// The operand is a square matrix, and the result is one too or its component.
    Square,
    /// The result can hold a component of the vectors. Scalars need the packed format in this slot.
    IntegerDot(Slot),
    /// The second vector's components are unsigned.
    MixedDot(Slot),
    /// The operand's component type is not the result's.
    OtherComponent,
    /// The operand's component type is the result's.
    SameComponent,
    /// The operand is half as wide as the result.
    Doubled,
    /// The two pointers point to the same type.
    SamePointee,
    /// The operand has as many bits as the result, or one of them is a pointer.
    SameSize,
    /// The condition is one boolean, or one for each component.
    Lanes,
}

impl Relation {
    pub(crate) fn check(self, it: &impl Typed) -> TypeFit {
        let (result, first) = (it.numeric_at(RESULT), it.numeric_at(1));
        match self {
            Self::Scaled => is_component(it, 2, RESULT),
            Self::Product(rows) => product(it, rows),
            Self::Transposed => require(RESULT, grid(it, RESULT) == turned(grid(it, 1)), || {
                "the operand's type with its rows and columns swapped".into()
            }),
            Self::Square => {
                require(1, grid(it, 1) == turned(grid(it, 1)), || "a square matrix".into())?;
                if result.kind == 0 { Ok(()) } else { is_component(it, RESULT, 1) }
            }
            Self::IntegerDot(format) => integer_dot(it, format),
            Self::MixedDot(format) => {
                let second = it.numeric_at(2);
                let is_unsigned = !second.is_vector() || second.is(crate::typed::kind::UNSIGNED);
                require(2, is_unsigned, || "a vector of unsigned integers".into())?;
                integer_dot(it, format)
            }
            Self::OtherComponent => require(1, first.component != result.component, || {
                "of another width or encoding than the result".into()
            }),
            Self::SameComponent => require(1, first.component == result.component, || {
                "a vector of the result's component type".into()
            }),
            Self::Doubled => {
                require(1, first.width == result.width / 2, || "half as wide as the result".into())
            }
            Self::SamePointee => require(RESULT, pointee(it, RESULT) == pointee(it, 1), || {
                "a pointer to the same type as the operand".into()
            }),
            Self::SameSize => same_size(it),
            Self::Lanes => {
                let fits =
                    !first.is_vector() || result.is_vector() && first.may_count(result.count);
                require(1, fits, || "a boolean, or one for each component of the result".into())
            }
        }
    }
}

/// The rows, columns and component type of a matrix, or of a vector taken as one column.
fn grid<T: Typed>(it: &T, slot: Slot) -> (u32, u32, T::Type) {
    let (column, columns) = match it.container(it.type_at(slot)) {
        Container::Matrix(column, count) => (it.numeric(column), count),
        _ => (it.numeric_at(slot), 1),
    };
    (column.count, columns, column.component)
}

fn turned<T>((rows, columns, component): (u32, u32, T)) -> (u32, u32, T) {
    (columns, rows, component)
}

fn is_component(it: &impl Typed, slot: Slot, matrix: Slot) -> TypeFit {
    let component = grid(it, matrix).2;
    require(slot, it.type_at(slot) == component, || {
        format!("{} (a component of the matrix)", it.show_type(component))
    })
}

fn product(it: &impl Typed, rows: &[Slot]) -> TypeFit {
    let [result, left, right] = [RESULT, 1, 2]
        .map(|slot| if rows.contains(&slot) { turned(grid(it, slot)) } else { grid(it, slot) });
    require(2, left.1 == right.0 && left.2 == right.2, || {
        format!("of {} rows of {}, to multiply the first operand by", left.1, it.show_type(left.2))
    })?;
    require(RESULT, result == (left.0, right.1, left.2), || {
        format!("the {} by {} product of the operands", left.0, right.1)
    })
}

fn integer_dot(it: &impl Typed, format: Slot) -> TypeFit {
    let input = it.numeric_at(1);
    require(1, input.is_vector() || format < it.slot_count(), || {
        "a vector, since scalar operands need a packed vector format".into()
    })?;
    let width = if input.is_vector() { input.width } else { 8 };
    require(RESULT, it.numeric_at(RESULT).width >= width, || {
        "at least as wide as the vectors' components".into()
    })
}

/// What the value in a slot points to, if it is a pointer.
fn pointee<T: Typed>(it: &T, slot: Slot) -> Option<Option<T::Type>> {
    match it.container(it.type_at(slot)) {
        Container::Pointer(_, pointee) => Some(pointee),
        _ => None,
    }
}

fn same_size(it: &impl Typed) -> TypeFit {
    const ADDRESS: TypePattern = TypePattern::Either(&[INT, I32.vector()]);
    match (pointee(it, RESULT), pointee(it, 1)) {
        (Some(_), Some(_)) => Ok(()),
        (Some(_), None) => ADDRESS.expect(it, 1),
        (None, Some(_)) => ADDRESS.expect(it, RESULT),
        (None, None) => {
            let (to, from) = (it.numeric_at(RESULT), it.numeric_at(1));
            let is_alike = (to.form == form::COOPERATIVE) == (from.form == form::COOPERATIVE);
            require(1, is_alike, || "a cooperative matrix just if the result is one".into())?;
            let [to, from] = [to, from].map(|it| u64::from(it.width) * u64::from(it.count));
            require(1, to == from || to == 0 || from == 0, || {
                format!("{to} bits in all, as the result is")
            })
        }
    }
}
