//! The attributes that say how a function, an argument or a symbol meets the outside.

use spirelet_grammar::{LinkageType, OperandKind, StorageClass};
use spirelet_ir::{Attr, AttrData, Ident, Ir, Parser, Printer, Result, Type};

use super::{ABSENT, AttrForm, as_u32, make, number, parts, records};
use crate::enums::{self, PrintEnum};

/// `#spirv.entry_point_abi<workgroup_size = [8, 8, 1]>`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EntryPointAbi {
    /// The extent of a workgroup in each dimension.
    pub workgroup_size: Option<Vec<u32>>,
    /// The size of subgroup that the function needs.
    pub subgroup_size: Option<u32>,
    /// The float width that its execution modes apply to.
    pub target_width: Option<u32>,
}

impl EntryPointAbi {
    /// What an attribute of this kind holds.
    pub fn from_attr(ir: &Ir, attr: Attr) -> Option<Self> {
        let [size, subgroup, width] = parts(ir, attr, records::ENTRY_POINT_ABI.mnemonic)?;
        let extents = |size: &[i64]| size.iter().map(|&extent| extent as u32).collect();
        Some(Self {
            workgroup_size: ir.as_dense_array(size).map(extents),
            subgroup_size: as_u32(ir, subgroup),
            target_width: as_u32(ir, width),
        })
    }

    /// The attribute that holds this.
    pub fn to_attr(&self, ir: &mut Ir) -> Attr {
        let size = self.workgroup_size.as_ref().map_or(ABSENT, |size| {
            let extents: Vec<i64> = size.iter().map(|&extent| (extent as i32).into()).collect();
            ir.dense_array_attr(Type::I32, extents)
        });
        let values = [size, number(ir, self.subgroup_size), number(ir, self.target_width)];
        records::ENTRY_POINT_ABI.make(ir, &values)
    }
}

/// `#spirv.interface_var_abi<(set, binding), StorageBuffer>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InterfaceVarAbi {
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// Where a scalar argument lives. Any other has a class in its type.
    pub storage_class: Option<StorageClass>,
}

pub(super) const INTERFACE_VAR: AttrForm = AttrForm {
    mnemonic: "interface_var_abi",
    parse: InterfaceVarAbi::parse,
    print: InterfaceVarAbi::print,
};

impl InterfaceVarAbi {
    /// What an attribute of this kind holds.
    pub fn from_attr(ir: &Ir, attr: Attr) -> Option<Self> {
        let [set, binding, class] = parts(ir, attr, INTERFACE_VAR.mnemonic)?;
        let storage_class = as_u32(ir, class).map(StorageClass);
        Some(Self { set: as_u32(ir, set)?, binding: as_u32(ir, binding)?, storage_class })
    }

    /// The attribute that holds this.
    pub fn to_attr(&self, ir: &mut Ir) -> Attr {
        let values = [Some(self.set), Some(self.binding), self.storage_class.map(|it| it.0)];
        let params = values.map(|value| number(ir, value));
        make(ir, INTERFACE_VAR.mnemonic, params)
    }

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        let set = p.between("(", ",", Parser::integer)?;
        let binding = p.integer()?;
        p.expect(")")?;
        let class = p.eat(",").then(|| enums::parse_bare(p, StorageClass::KIND)).transpose()?;
        Ok(Self { set, binding, storage_class: class.map(StorageClass) }.to_attr(p.ir))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) -> Option<()> {
        let Self { set, binding, storage_class } = Self::from_attr(p.ir, attr)?;
        p.text("(").int(set).text(", ").int(binding).text(")");
        storage_class.map(|class| _ = p.text(", ").enumerant(StorageClass::KIND, class.0))
    }
}

/// `#spirv.linkage_attributes<linkage_name = "f", linkage_type = <Import>>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linkage {
    /// The name that other modules know the symbol by.
    pub name: Ident,
    /// Whether it is imported or exported.
    pub kind: LinkageType,
}

impl Linkage {
    /// What an attribute of this kind holds.
    pub fn from_attr(ir: &Ir, attr: Attr) -> Option<Self> {
        let [name, kind] = parts(ir, attr, records::LINKAGE.mnemonic)?;
        let kind = LinkageType(ir.as_spirv_enum(kind, LinkageType::KIND)?);
        Some(Self { name: ir.as_string(name)?, kind })
    }

    /// The attribute that holds this.
    pub fn to_attr(&self, ir: &mut Ir) -> Attr {
        let name = ir.intern_attr(AttrData::String(self.name));
        let kind = ir.spirv_enum_attr(LinkageType::KIND, self.kind.0);
        records::LINKAGE.make(ir, &[name, kind])
    }
}

/// `#spirv.cache_control_load_intel<…>`, or the same for a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheControl {
    /// Whether it applies to stores.
    pub is_store: bool,
    /// The level of the cache.
    pub level: u32,
    /// A `LoadCacheControl` or a `StoreCacheControl`.
    pub control: u32,
}

impl CacheControl {
    const FORMS: [(&records::Record, OperandKind); 2] = [
        (&records::LOAD_CACHE_CONTROL, OperandKind::LoadCacheControl),
        (&records::STORE_CACHE_CONTROL, OperandKind::StoreCacheControl),
    ];

    /// What an attribute of either kind holds.
    pub fn from_attr(ir: &Ir, attr: Attr) -> Option<Self> {
        [false, true].into_iter().find_map(|is_store| {
            let (record, kind) = Self::FORMS[usize::from(is_store)];
            let [level, control] = parts(ir, attr, record.mnemonic)?;
            Some(Self {
                is_store,
                level: as_u32(ir, level)?,
                control: ir.as_spirv_enum(control, kind)?,
            })
        })
    }

    /// The attribute that holds this.
    pub fn to_attr(&self, ir: &mut Ir) -> Attr {
        let (record, kind) = Self::FORMS[usize::from(self.is_store)];
        let parts = [ir.int_attr(Type::I32, self.level), ir.spirv_enum_attr(kind, self.control)];
        record.make(ir, &parts)
    }
}
