//! SPIR-V's types: checked constructors, queries and syntax.

mod decorations;
mod make;
pub(crate) mod notes;
mod other;
mod parse;
mod print;
mod query;
mod structs;

pub use decorations::TWIN;
pub use make::{
    array, cooperative_matrix, image, matrix, named_struct, other, pointer, runtime_array,
    sampled_image, structure, vector,
};
pub use notes::NOTED_TYPE;
pub(crate) use parse::parse;
pub(crate) use print::print;
pub use query::{
    CooperativeMatrix, as_cooperative_matrix, as_image, as_tensor, component, indexed_type,
    is_composite, is_scalar, is_spirv, member_count, member_type, storage_class,
};
pub(crate) use query::{as_other, pointee};
