//! Enumerants and masks in text. Where MLIR and the grammar spell one differently, both are read
//! and MLIR's is printed.

use spirelet_form::Enumeration;
use spirelet_grammar::{Category, OperandKind};
use spirelet_ir::{Attr, Error, Ir, Parser, Printer, Result};

use crate::snake_case::{has_letters, snake_case};

/// The grammar's name and the printed one: MLIR's, or one that does not start with a digit.
#[rustfmt::skip]
const fn respellings(kind: OperandKind) -> &'static [(&'static str, &'static str)] {
    match kind {
        OperandKind::Capability => &[
            ("BFloat16ConversionINTEL", "Bfloat16ConversionINTEL"),
            ("ComputeDerivativeGroupLinearKHR", "ComputeDerivativeGroupLinearNV"),
            ("ComputeDerivativeGroupQuadsKHR", "ComputeDerivativeGroupQuadsNV"),
            ("GroupNonUniformPartitionedEXT", "GroupNonUniformPartitionedNV"),
            ("LongCompositesINTEL", "LongConstantCompositeINTEL"),
            ("OptNoneEXT", "OptNoneINTEL"),
            ("StorageTensorArrayDynamicIndexingARM", "StorageTensorArrayDynamicIndexingEXT"),
            ("StorageTensorArrayNonUniformIndexingARM", "StorageTensorArrayNonUniformIndexingEXT"),
            ("UniformAndStorageBuffer16BitAccess", "StorageUniform16"),
        ],
        OperandKind::CooperativeMatrixLayout => &[
            ("RowMajorKHR", "RowMajor"), ("ColumnMajorKHR", "ColumnMajor"),
        ],
        OperandKind::CooperativeMatrixOperands => &[
            ("NoneKHR", "None"), ("MatrixASignedComponentsKHR", "ASigned"),
            ("MatrixBSignedComponentsKHR", "BSigned"), ("MatrixCSignedComponentsKHR", "CSigned"),
            ("MatrixResultSignedComponentsKHR", "ResultSigned"),
            ("SaturatingAccumulationKHR", "AccSat"),
        ],
        OperandKind::CooperativeMatrixReduce => &[("2x2", "Reduce2x2")],
        OperandKind::CooperativeMatrixUse => &[
            ("MatrixAKHR", "MatrixA"), ("MatrixBKHR", "MatrixB"),
            ("MatrixAccumulatorKHR", "MatrixAcc"),
        ],
        OperandKind::Dim => &[("1D", "Dim1D"), ("2D", "Dim2D"), ("3D", "Dim3D")],
        OperandKind::ExecutionMode => &[
            ("DerivativeGroupLinearKHR", "DerivativeGroupLinearNV"),
            ("DerivativeGroupQuadsKHR", "DerivativeGroupQuadsNV"),
        ],
        OperandKind::FPFastMathMode => &[
            ("AllowContract", "AllowContractFastINTEL"), ("AllowReassoc", "AllowReassocINTEL"),
        ],
        OperandKind::FunctionControl => &[("OptNoneEXT", "OptNoneINTEL")],
        OperandKind::GroupOperation => &[
            ("PartitionedReduceEXT", "PartitionedReduceNV"),
            ("PartitionedInclusiveScanEXT", "PartitionedInclusiveScanNV"),
            ("PartitionedExclusiveScanEXT", "PartitionedExclusiveScanNV"),
        ],
        OperandKind::LinkageType => &[("WeakAMD", "Weak")],
        OperandKind::LoadCacheControl => &[
            ("UncachedINTEL", "Uncached"), ("CachedINTEL", "Cached"),
            ("StreamingINTEL", "Streaming"), ("InvalidateAfterReadINTEL", "InvalidateAfterR"),
            ("ConstCachedINTEL", "ConstCached"),
        ],
        OperandKind::MemorySemantics => &[("Relaxed", "None")],
        OperandKind::StoreCacheControl => &[
            ("UncachedINTEL", "Uncached"), ("WriteThroughINTEL", "WriteThrough"),
            ("WriteBackINTEL", "WriteBack"), ("StreamingINTEL", "Streaming"),
        ],
        _ => &[],
    }
}

/// The kinds whose attribute is not named after them in snake case.
const MNEMONICS: [(OperandKind, &str); 5] = [
    (OperandKind::CooperativeMatrixLayout, "coop_matrix_layout_khr"),
    (OperandKind::CooperativeMatrixOperands, "cooperative_matrix_operands_khr"),
    (OperandKind::CooperativeMatrixUse, "coop_matrix_use_khr"),
    (OperandKind::FPEncoding, "f_p_encoding"),
    (OperandKind::FPFastMathMode, "fastmath_mode"),
];

/// The name that text gives one enumerant, or one bit of a mask.
pub fn name(kind: OperandKind, value: u32) -> Option<&'static str> {
    let name = kind.by_value(value)?.name;
    if name.ends_with("ALTERA") {
        // MLIR has these under the names that they had at Intel.
        return Some(kind.aliases().iter().find(|it| it.1 == value).map_or(name, |it| it.0));
    }
    Some(respellings(kind).iter().find(|it| it.0 == name).map_or(name, |it| it.1))
}

/// The enumerant with this name, in MLIR's spelling or the grammar's.
pub fn value(kind: OperandKind, name: &str) -> Option<u32> {
    let name = respellings(kind).iter().find(|it| it.1 == name).map_or(name, |it| it.0);
    Some(kind.by_name(name)?.value)
}

/// What follows `#spirv.` in an attribute of this kind.
pub(crate) fn mnemonic(kind: OperandKind) -> String {
    match MNEMONICS.iter().find(|it| it.0 == kind) {
        Some(&(_, mnemonic)) => mnemonic.to_owned(),
        None => snake_case(kind.name()).collect(),
    }
}

/// The enum whose attributes are written `#spirv.MNEMONIC<…>`.
pub fn kind_with_mnemonic(mnemonic: &str) -> Option<OperandKind> {
    // Comparing the letters first spares spelling out the name of each kind.
    let is_named = |kind: &OperandKind| {
        has_letters(kind.name(), mnemonic) && snake_case(kind.name()).eq(mnemonic.chars())
    };
    let listed = MNEMONICS.iter().find(|it| it.1 == mnemonic).map(|it| it.0);
    listed.or_else(|| OperandKind::all().filter(|kind| kind.is_enum()).find(is_named))
}

/// The value of a name, or of a number that the grammar has no name for.
fn named_value(kind: OperandKind, word: &str) -> Result<u32> {
    value(kind, word).or_else(|| word.parse().ok()).ok_or_else(|| {
        let names = kind.enumerants().iter().filter_map(|it| name(kind, it.value));
        Error::new(format!("`{}` is not a known {kind}", word.escape_debug())).suggest(word, names)
    })
}

/// Reads `Name`, or `A|B` for a mask.
pub(crate) fn parse_bare(p: &mut Parser<'_>, kind: OperandKind) -> Result<u32> {
    let mut word = 0;
    loop {
        let place = p.place();
        word |= match p.peek_keyword() {
            Some(_) => named_value(kind, p.keyword("a name")?).map_err(|it| it.at(place))?,
            None if p.at_number() => {
                let number = p.integer()?;
                if let Some(name) = name(kind, number) {
                    return Err(Error::new(format!("write this {kind} as `{name}`")).at(place));
                }
                number
            }
            None => return Err(p.expected(&format!("the name of a {kind}"))),
        };
        if kind.category() != Category::BitEnum || !p.eat("|") {
            return Ok(word);
        }
    }
}

/// Reads `"Name"`, or `"A|B"` for a mask.
pub(crate) fn parse_quoted(p: &mut Parser<'_>, kind: OperandKind) -> Result<u32> {
    if p.peek() != b'"' {
        return Err(p.expected(&format!("the name of a {kind} in quotes")));
    }
    let (place, bytes) = (p.place(), p.string()?);
    let text = String::from_utf8_lossy(&bytes);
    let word = match kind.category() {
        Category::BitEnum => {
            text.split('|').try_fold(0, |word, bit| Ok(word | named_value(kind, bit.trim())?))
        }
        _ => named_value(kind, &text),
    };
    word.map_err(|error| error.at(place))
}

/// Reads `<Name>` or the whole `#spirv.kind<Name>`.
pub(crate) fn parse_angled(p: &mut Parser<'_>, kind: OperandKind) -> Result<Attr> {
    if p.peek() == b'#' {
        let wrong = p.expected(&format!("a `#spirv.{}`", mnemonic(kind)));
        let attr = p.attr()?;
        return p.ir.as_spirv_enum(attr, kind).map(|_| attr).ok_or(wrong);
    }
    p.expect("<")?;
    let word = if p.peek() == b'"' { parse_quoted(p, kind)? } else { parse_bare(p, kind)? };
    p.expect(">")?;
    Ok(p.ir.spirv_enum_attr(kind, word))
}

/// An enumerant or mask that an op spells `<Name>`.
pub(crate) struct Angled(pub OperandKind);

/// One that an op spells `"Name"`.
pub(crate) struct Quoted(pub OperandKind);

macro_rules! enumeration {
    ($style:ident, $open:literal, $close:literal, $parse:expr) => {
        impl Enumeration for $style {
            fn attr(&self, ir: &mut Ir, value: u32) -> Attr {
                ir.spirv_enum_attr(self.0, value)
            }

            fn value(&self, ir: &Ir, attr: Attr) -> Option<u32> {
                ir.as_spirv_enum(attr, self.0)
            }

            fn describe(&self) -> String {
                format!("a `#spirv.{}<…>`", mnemonic(self.0))
            }

            fn is_next(&self, p: &Parser<'_>) -> bool {
                p.at($open) || p.at("#")
            }

            fn parse(&self, p: &mut Parser<'_>) -> Result<Attr> {
                $parse(p, self.0)
            }

            fn print(&self, p: &mut Printer<'_>, value: u32) {
                p.text($open).enumerant(self.0, value).text($close);
            }
        }
    };
}

enumeration!(Angled, "<", ">", parse_angled);
enumeration!(Quoted, "\"", "\"", |p: &mut Parser<'_>, kind| {
    parse_quoted(p, kind).map(|value| p.ir.spirv_enum_attr(kind, value))
});

/// Lets a chain of printing calls include enumerants.
pub(crate) trait PrintEnum {
    /// Prints `Name`, or `A|B` for a mask.
    fn enumerant(&mut self, kind: OperandKind, word: u32) -> &mut Self;

    /// Prints ` "Name"`, with the space.
    fn quoted_enumerant(&mut self, kind: OperandKind, word: u32) -> &mut Self;
}

impl PrintEnum for Printer<'_> {
    fn enumerant(&mut self, kind: OperandKind, mut word: u32) -> &mut Self {
        let is_mask = kind.category() == Category::BitEnum;
        loop {
            let part = if is_mask { word & word.wrapping_neg() } else { word };
            match name(kind, part) {
                Some(name) => self.text(name),
                None => self.int(part),
            };
            word ^= part;
            if word == 0 {
                return self;
            }
            self.text("|");
        }
    }

    fn quoted_enumerant(&mut self, kind: OperandKind, word: u32) -> &mut Self {
        self.text(" \"").enumerant(kind, word).text("\"")
    }
}
