//! Attributes written as `<name = value, …>`, each a table of its fields.

use spirelet_grammar::OperandKind;
use spirelet_ir::{Attr, AttrData, Error, Ir, Parser, Printer, Result, Type};

use super::{ABSENT, as_u32, make};
use crate::enums::{self, PrintEnum};
use FieldContent::{Array, Bool, Enum, Int, Ints, Keyword, Text};
use FieldPresence::{Defaulted, Optional, Required};

pub(super) struct Record {
    pub mnemonic: &'static str,
    fields: &'static [(&'static str, FieldContent, FieldPresence)],
}

#[derive(Clone, Copy)]
enum FieldContent {
    Int,
    /// `[1, 2]`, held as `array<i32: 1, 2>`.
    Ints,
    Bool,
    Text,
    Type,
    Array,
    /// `<Name>`.
    Enum(OperandKind),
    /// An enumerant's bare name.
    Keyword(OperandKind),
}

#[derive(Clone, Copy)]
enum FieldPresence {
    Required,
    Optional,
    /// Left out when it holds these `i32`s.
    Defaulted(&'static [u32]),
}

pub(super) const SHARED_MEMORY_SIZE: u32 = 16384;
pub(super) const WORKGROUP_INVOCATIONS: u32 = 128;
pub(super) const WORKGROUP_SIZE: [u32; 3] = [128, 128, 64];
pub(super) const SUBGROUP_SIZE: u32 = 32;

pub(super) const ALL: [&Record; 7] = [
    &ENTRY_POINT_ABI,
    &LINKAGE,
    &RESOURCE_LIMITS,
    &COOPERATIVE_MATRIX_KHR,
    &COOPERATIVE_MATRIX_NV,
    &LOAD_CACHE_CONTROL,
    &STORE_CACHE_CONTROL,
];

pub(super) const ENTRY_POINT_ABI: Record = Record {
    mnemonic: "entry_point_abi",
    fields: &[
        ("workgroup_size", Ints, Optional),
        ("subgroup_size", Int, Optional),
        ("target_width", Int, Optional),
    ],
};

pub(super) const LINKAGE: Record = Record {
    mnemonic: "linkage_attributes",
    fields: &[
        ("linkage_name", Text, Required),
        ("linkage_type", Enum(OperandKind::LinkageType), Required),
    ],
};

pub(super) const RESOURCE_LIMITS: Record = Record {
    mnemonic: "resource_limits",
    fields: &[
        ("max_compute_shared_memory_size", Int, Defaulted(&[SHARED_MEMORY_SIZE])),
        ("max_compute_workgroup_invocations", Int, Defaulted(&[WORKGROUP_INVOCATIONS])),
        ("max_compute_workgroup_size", Array, Defaulted(&WORKGROUP_SIZE)),
        ("subgroup_size", Int, Defaulted(&[SUBGROUP_SIZE])),
        ("min_subgroup_size", Int, Optional),
        ("max_subgroup_size", Int, Optional),
        ("cooperative_matrix_properties_khr", Array, Optional),
        ("cooperative_matrix_properties_nv", Array, Optional),
    ],
};

const COOPERATIVE_MATRIX_KHR: Record = Record {
    mnemonic: "coop_matrix_props_khr",
    fields: &[
        ("m_size", Int, Required),
        ("n_size", Int, Required),
        ("k_size", Int, Required),
        ("a_type", FieldContent::Type, Required),
        ("b_type", FieldContent::Type, Required),
        ("c_type", FieldContent::Type, Required),
        ("result_type", FieldContent::Type, Required),
        ("acc_sat", Bool, Required),
        ("scope", Enum(OperandKind::Scope), Required),
    ],
};

const COOPERATIVE_MATRIX_NV: Record = Record {
    mnemonic: "coop_matrix_props_nv",
    fields: &{
        let khr = COOPERATIVE_MATRIX_KHR.fields;
        [khr[0], khr[1], khr[2], khr[3], khr[4], khr[5], khr[6], khr[8]]
    },
};

pub(super) const LOAD_CACHE_CONTROL: Record = Record {
    mnemonic: "cache_control_load_intel",
    fields: &[
        ("cache_level", Int, Required),
        ("load_cache_control", Keyword(OperandKind::LoadCacheControl), Required),
    ],
};

pub(super) const STORE_CACHE_CONTROL: Record = Record {
    mnemonic: "cache_control_store_intel",
    fields: &[
        ("cache_level", Int, Required),
        ("store_cache_control", Keyword(OperandKind::StoreCacheControl), Required),
    ],
};

impl Record {
    /// The attribute with one value for each field. Defaults are dropped, so that attributes with
    /// one meaning are equal.
    pub fn make(&self, ir: &mut Ir, values: &[Attr]) -> Attr {
        let kept = self.fields.iter().zip(values).map(|(&(.., presence), &value)| {
            let items = ir.as_array(value).unwrap_or(std::slice::from_ref(&value));
            let numbers = items.iter().map(|&item| as_u32(ir, item));
            match presence {
                Defaulted(default) if numbers.eq(default.iter().copied().map(Some)) => ABSENT,
                _ => value,
            }
        });
        let params: Box<[Attr]> = kept.collect();
        make(ir, self.mnemonic, params)
    }

    pub fn parse(&self, p: &mut Parser<'_>) -> Result<Attr> {
        let names: Vec<&str> = self.fields.iter().map(|field| field.0).collect();
        let mut values = vec![ABSENT; names.len()];
        p.list("<", ">", |p| {
            let (place, name) = (p.place(), p.keyword("the name of a field")?);
            let at = names.iter().position(|&it| it == name).ok_or_else(|| {
                let error = Error::new(format!("`#spirv.{}` has no `{name}`", self.mnemonic));
                error.suggest(name, names.iter().copied()).at(place)
            })?;
            if values[at] != ABSENT {
                return Err(Error::new(format!("`{name}` is given twice")).at(place));
            }
            p.expect("=")?;
            self.fields[at].1.parse(p).map(|value| values[at] = value)
        })?;
        for (&(name, _, presence), &value) in self.fields.iter().zip(&values) {
            if matches!(presence, Required) && value == ABSENT {
                return Err(Error::new(format!("`#spirv.{}` needs a `{name}`", self.mnemonic)));
            }
        }
        Ok(self.make(p.ir, &values))
    }

    pub fn print(&self, p: &mut Printer<'_>, values: &[Attr]) {
        let given = self.fields.iter().zip(values).filter(|&(_, &value)| value != ABSENT);
        p.separated(given, |p, (&(name, content, _), &value)| {
            p.text(name).text(" = ");
            match (content, p.ir.attr_data(value)) {
                (Enum(_), &AttrData::SpirvEnum { kind, value }) => {
                    p.text("<").enumerant(kind, value).text(">")
                }
                (_, &AttrData::SpirvEnum { kind, value }) => p.enumerant(kind, value),
                (_, AttrData::DenseArray { values, .. }) => {
                    p.text("[").separated(values, |p, &it| p.int(it)).text("]")
                }
                _ => p.attr_without_type(value),
            }
        });
    }
}

impl FieldContent {
    fn parse(self, p: &mut Parser<'_>) -> Result<Attr> {
        Ok(match self {
            Int if p.at_number() => p.attr_of_type(Type::I32)?,
            Int => return Err(p.expected("an integer")),
            Ints => {
                let values = p.list("[", "]", |p| p.integer::<i32>().map(i64::from))?;
                p.ir.dense_array_attr(Type::I32, values)
            }
            Bool => Attr::from_bool(p.one_of(&["false", "true"])? == 1),
            Text => p.string().map(|text| p.ir.string_attr(text))?,
            Self::Type => p.ty().map(|ty| p.ir.type_attr(ty))?,
            Array if p.at("[") => p.attr()?,
            Array => return Err(p.expected("`[`")),
            Enum(kind) => enums::parse_angled(p, kind)?,
            Keyword(kind) => enums::parse_bare(p, kind).map(|it| p.ir.spirv_enum_attr(kind, it))?,
        })
    }
}
