//! The forms that families of several topics share.

use crate::family::form::Piece::{self, *};
use crate::family::form::{ARROW, COLON, COMMA, SPACE};

/// `: f32`, the result's type.
pub(super) const NULLARY: &[Piece] = &[Dict, COLON, ResultType];
/// `%a : f32`.
pub(super) const UNARY: &[Piece] = &[SPACE, Operand(0), Dict, COLON, TypeOf(0)];
/// `%a : f32`, with the dictionary after the type.
pub(super) const UNARY_DICT_LAST: &[Piece] = &[SPACE, Operand(0), COLON, TypeOf(0), Dict];
/// `%a : f32 -> i32`.
pub(super) const UNARY_ARROW: &[Piece] =
    &[SPACE, Operand(0), Dict, COLON, TypeOf(0), ARROW, ResultType];
/// `%a, %b : f32`.
pub(super) const BINARY: &[Piece] = &[SPACE, Operand(0), COMMA, Operand(1), Dict, COLON, TypeOf(0)];
/// `%a, %b : f32, i32`.
pub(super) const BINARY_TYPED: &[Piece] =
    &[SPACE, Operand(0), COMMA, Operand(1), Dict, COLON, TypeOf(0), COMMA, TypeOf(1)];
/// `%a, %b : f32, i32 -> f32`.
pub(super) const BINARY_ARROW: &[Piece] = &[
    SPACE, Operand(0), COMMA, Operand(1), Dict, COLON, TypeOf(0), COMMA, TypeOf(1), ARROW, ResultType,
];
/// `%a, %b : i32, f32`, for any number of operands.
pub(super) const LIST: &[Piece] = &[Dict, Rest(" ", ""), RestTypes(" : ")];
