//! Ops, types and attributes, with their parser and printer.
//!
//! An [`Ir`] owns everything, and hands out `u32` handles ([`Op`], [`Value`], [`Type`], ...).
//! What an op means comes from its [`OpDef`], a row in the table of its [`Dialect`].

mod affine;
mod attrs;
pub mod builtin;
mod dialect;
mod dominance;
mod error;
mod float;
mod handles;
mod intern;
mod parse;
pub mod parts;
mod print;
mod source_name;
mod spirv_types;
mod stack;
mod storage;
mod symbols;
mod types;
mod verify;

pub use affine::{AffineExpr, AffineMap, AffineOp, AffineSet};
pub use attrs::{AttrData, Location};
pub use dialect::{Dialect, DialectId, OpDef, OpKind, SymbolVerifier, Syntax, TextNotes, Traits};
pub use dominance::BlockDominators;
pub use error::{Error, Place, Result, closest};
pub use float::FloatKind;
pub use handles::{Attr, Block, Dict, Ident, Op, Region, Type, Value};
pub use parse::{
    NamedArgument, OlderOps, ParseOptions, ParsedSignature, Parser, Types, Use, Uses, parse,
    parse_partly,
};
pub use print::{Locations, PrintOptions, Printer, print};
pub use spirelet_grammar::limits;
pub use spirv_types::{ImageType, Length, Member, SpirvType, StructBody, TypeDecoration};
pub use stack::deeper;
pub use storage::{
    Builder, Cursor, Edge, Ir, OpState, Origin, PlainOp, PlainOpMap, ValueDef, ValueMap,
};
pub use symbols::{SymbolTable, SymbolTables};
pub use types::{DimSize, Shape, Signedness, TypeData};
pub use verify::{verify, verify_exhaustively};
