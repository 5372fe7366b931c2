//! Today's name for each op that had another.

use spirelet_dialect::{DIALECT, kind_of};
use spirelet_grammar::Instruction;

/// The ops whose name changed by more than its prefix.
const RENAMED: &[(&str, &str)] = &[
    ("spv._address_of", "spirv.mlir.addressof"),
    ("spv._merge", "spirv.mlir.merge"),
    ("spv._reference_of", "spirv.mlir.referenceof"),
    ("spv.constant", "spirv.Constant"),
    ("spv.globalVariable", "spirv.GlobalVariable"),
    ("spv.loop", "spirv.mlir.loop"),
    ("spv.selection", "spirv.mlir.selection"),
    ("spv.specConstant", "spirv.SpecConstant"),
    ("spv.specConstantComposite", "spirv.SpecConstantComposite"),
    ("spv.undef", "spirv.Undef"),
    ("and", "arith.andi"),
    ("or", "arith.ori"),
    ("xor", "arith.xori"),
    ("divi_signed", "arith.divsi"),
    ("divi_unsigned", "arith.divui"),
    ("remi_signed", "arith.remsi"),
    ("remi_unsigned", "arith.remui"),
    ("shift_left", "arith.shli"),
    ("shift_right_signed", "arith.shrsi"),
    ("shift_right_unsigned", "arith.shrui"),
    ("fpext", "arith.extf"),
    ("fptrunc", "arith.truncf"),
    ("sexti", "arith.extsi"),
    ("zexti", "arith.extui"),
    ("ceilf", "math.ceil"),
    ("floorf", "math.floor"),
    ("memref_cast", "memref.cast"),
    ("extract_element", "tensor.extract"),
    ("splat", "vector.broadcast"),
    ("vector.splat", "vector.broadcast"),
    ("vector.extractelement", "vector.extract"),
    ("vector.insertelement", "vector.insert"),
];

/// The ops of the old `std` dialect that kept their name, by the dialect that has them now.
const MOVED: &[(&str, &str)] = &[
    ("func", "func call return"),
    ("cf", "br cond_br"),
    ("memref", "alloc alloca dealloc load store subview"),
    ("math", "absf copysign cos exp exp2 log log10 log2 powf rsqrt sin sqrt tanh"),
    ("arith", "constant select cmpf cmpi addf subf mulf divf remf negf addi subi muli"),
    ("arith", "index_cast sitofp uitofp fptosi fptoui trunci"),
];

const PREFIXES: &[(&str, &str)] =
    &[("spv.GLSL.", "spirv.GL."), ("spv.OCL.", "spirv.CL."), ("spv.", "spirv."), ("loop.", "scf.")];

/// Today's name for a TOSA op that is written as the grammar has it, such as `spirv.Tosa.AVG_POOL2D`.
pub fn tosa(written: &str) -> Option<&'static str> {
    let short = written.strip_prefix("spirv.Tosa.")?;
    let instructions = Instruction::all().filter(|it| it.short_name() == short);
    let mut names = instructions.map(|it| DIALECT.ops[usize::from(kind_of(it).index)].name);
    names.find(|name| name.starts_with("spirv.Tosa."))
}

/// Today's name for an op, if `written` is an old one.
pub fn current(written: &str) -> Option<String> {
    let name = written.strip_prefix("std.").unwrap_or(written);
    if let Some(&(_, new)) = RENAMED.iter().find(|row| row.0 == name) {
        return Some(new.into());
    }
    if let Some(new) = tosa(name) {
        return Some(new.into());
    }
    if let Some((dialect, _)) = MOVED.iter().find(|row| row.1.split(' ').any(|it| it == name)) {
        return Some(format!("{dialect}.{name}"));
    }
    // Vendor suffixes became prefixes, so `spv.SubgroupBallotKHR` is found by its instruction.
    let instruction = name.strip_prefix("spv.").and_then(|short| {
        Instruction::all().find(|it| it.set().is_none() && it.short_name() == short)
    });
    match instruction {
        Some(instruction) => {
            Some(DIALECT.ops.get(usize::from(kind_of(instruction).index))?.name.into())
        }
        None => {
            PREFIXES.iter().find_map(|(old, new)| Some(format!("{new}{}", name.strip_prefix(old)?)))
        }
    }
}
