//! The names that import and export agree on: of symbols, of structs and of attributes.
//!
//! A symbol or a struct is known by a unique handle. A final `.N` only makes the handle unique, and
//! a final `$N` marks it as invented, so that it stands for no name at all.

use spirelet_dialect::snake_case;
use spirelet_grammar::Decoration;

pub use spirelet_dialect::signature::decoration_of;

/// The symbol that an op defines.
pub const SYMBOL: &str = "sym_name";
/// The type of a module-level result, unless it is void.
pub const RESULT_TYPE: &str = "result_type";
/// The name that an extended instruction's set is imported by, unless it is the usual one.
pub const IMPORT_NAME: &str = "import_name";
/// Present on an extended instruction that is encoded as `OpExtInstWithForwardRefsKHR`.
pub const FORWARD_REFS: &str = "forward_refs";
/// Present on an op that follows its block's terminator, where optimizers leave debug info.
pub const AFTER_TERMINATOR: &str = "after_terminator";
/// Present on an op that precedes its function's first label, where compilers leave debug info.
pub const BEFORE_LABEL: &str = "before_label";
/// On debug info among a function's parameters, the index of the one that follows it.
pub const BEFORE_PARAMETER: &str = "before_parameter";
/// Present on debug info among a function's variables. Without it, later variables move up past it.
pub const BEFORE_VARIABLE: &str = "before_variable";
/// The initializer of a global variable, where MLIR's `initializer` cannot name it.
pub const INITIAL_VALUE: &str = "initial_value";
/// The name of a parameter of a function that has no body.
pub const PARAMETER_NAME: &str = "debug.name";
/// Starts the name of a decoration on a parameter, or of one that is named like an operand.
pub const DECORATION_PREFIX: &str = "decoration.";

/// The attributes that say what a `spirv.mlir.decorate` outside a function is about, if no type.
pub const DECORATED_STRING: &str = "string";
/// See [`DECORATED_STRING`].
pub const DECORATED_IMPORT: &str = "import";
/// On a `spirv.mlir.decorate` in a function, the symbol by which non-semantic instructions anywhere
/// in the module can name its value or its block.
pub const ANCHOR: &str = "anchor";

/// What precedes a final `mark` and number.
fn before_number(handle: &[u8], mark: u8) -> Option<&[u8]> {
    let last = handle.iter().rposition(|byte| !byte.is_ascii_digit())?;
    (handle[last] == mark && last + 1 < handle.len()).then(|| &handle[..last])
}

/// The source name that a handle stands for.
pub fn source_name(handle: &[u8]) -> Option<&[u8]> {
    match before_number(handle, b'$') {
        Some(_) => None,
        None => Some(before_number(handle, b'.').unwrap_or(handle)),
    }
}

/// The name that the entry point of a function has by default.
pub fn entry_name(handle: &[u8]) -> &[u8] {
    before_number(handle, b'$').unwrap_or(handle)
}

/// The attribute for a decoration: `FPFastMathMode` is `fp_fast_math_mode`.
pub fn decoration_attribute(decoration: Decoration) -> String {
    snake_case(decoration.name().unwrap_or_default()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suffixes_are_not_part_of_a_name() {
        let name = |handle: &'static str| source_name(handle.as_bytes());
        assert_eq!(name("color"), Some(&b"color"[..]));
        assert_eq!(name("color.12"), Some(&b"color"[..]));
        assert_eq!(name("x.1.0"), Some(&b"x.1"[..]));
        assert_eq!(name("x$1.0"), Some(&b"x$1"[..]));
        assert_eq!(name("$Globals"), Some(&b"$Globals"[..]));
        assert_eq!(name("12"), Some(&b"12"[..]));
        assert_eq!(name("main$0"), None);
        assert_eq!(entry_name(b"main$0"), b"main");
    }

    #[test]
    fn every_decoration_has_its_own_attribute() {
        assert_eq!(decoration_attribute(Decoration::FPFastMathMode), "fp_fast_math_mode");
        assert_eq!(decoration_attribute(Decoration::PerVertexKHR), "per_vertex_khr");
        for decoration in Decoration::KIND.enumerants().iter().map(|it| Decoration(it.value)) {
            assert_eq!(decoration_of(&decoration_attribute(decoration)), Some(decoration));
        }
    }
}
