//! The attributes that say what a module requires and what a device offers.

use spirelet_grammar::{Capability, Extension, Version};
use spirelet_ir::{Attr, AttrData, Error, Ident, Ir, Op, Parser, Printer, Result, Type};

use super::words::{CLIENT_API, DEVICE_TYPE, VENDOR, VERSION};
use super::{
    ABSENT, AttrForm, KeywordSet, TARGET_ENV, as_u32, make, number, parts, records, u32_array,
};
use crate::enums::{self, PrintEnum};

/// `#spirv.vce<v1.3, [Shader], [SPV_KHR_8bit_storage]>`, with each list in its written order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VceTriple {
    /// The version of SPIR-V.
    pub version: Version,
    /// The capabilities, without those that they imply.
    pub capabilities: Vec<Capability>,
    /// The names of the extensions, which the grammar need not know.
    pub extensions: Vec<Ident>,
}

pub(super) const VCE: AttrForm =
    AttrForm { mnemonic: "vce", parse: VceTriple::parse, print: VceTriple::print };

impl VceTriple {
    /// What an attribute of this kind holds.
    pub fn from_attr(ir: &Ir, attr: Attr) -> Option<Self> {
        let [version, capabilities, extensions] = parts(ir, attr, VCE.mnemonic)?;
        let [_, major, minor, _] = as_u32(ir, version)?.to_be_bytes();
        let capabilities = ir.as_dense_array(capabilities)?.iter();
        Some(Self {
            version: Version::new(major, minor),
            capabilities: capabilities.map(|&it| Capability(it as u32)).collect(),
            extensions: ir.as_array(extensions)?.iter().flat_map(|&it| ir.as_string(it)).collect(),
        })
    }

    /// The attribute that holds this.
    pub fn to_attr(&self, ir: &mut Ir) -> Attr {
        let capabilities: Vec<i64> = self.capabilities.iter().map(|it| it.0.into()).collect();
        let extensions: Vec<Attr> =
            self.extensions.iter().map(|&it| ir.intern_attr(AttrData::String(it))).collect();
        let params = [
            number(ir, self.version.word()),
            ir.dense_array_attr(Type::I64, capabilities),
            ir.array_attr(extensions),
        ];
        make(ir, VCE.mnemonic, params)
    }

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        let version = Version::new(1, p.one_of(VERSION.names)? as u8);
        p.expect(",")?;
        let capability =
            |p: &mut Parser<'_>| enums::parse_bare(p, Capability::KIND).map(Capability);
        let capabilities = p.list("[", "]", capability)?;
        p.expect(",")?;
        let extensions = p.list("[", "]", parse_extension)?;
        Ok(Self { version, capabilities, extensions }.to_attr(p.ir))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) -> Option<()> {
        let Self { version, capabilities, extensions } = Self::from_attr(p.ir, attr)?;
        p.text("v").display(version).text(", [");
        p.separated(capabilities, |p, it| p.enumerant(Capability::KIND, it.0)).text("], [");
        p.separated(extensions, |p, name| match p.ir.text(name) {
            name if is_known_extension(&name) => p.text(&name),
            _ => p.string(p.ir.bytes(name)),
        });
        p.text("]");
        Some(())
    }
}

fn is_known_extension(name: &str) -> bool {
    // MLIR has one extension that Khronos has since renamed.
    Extension::from_name(name).is_some() || name == "SPV_INTEL_long_constant_composite"
}

fn parse_extension(p: &mut Parser<'_>) -> Result<Ident> {
    match p.peek_keyword() {
        Some(name) if !is_known_extension(name) => Err(p
            .error(format!("`{name}` is not a known extension"))
            .with_help("to declare it all the same, put it in quotes")
            .suggest(name, Extension::all().map(Extension::name))),
        _ => p.keyword_or_string("the name of an extension"),
    }
}

/// `#spirv.resource_limits<…>`. The default is what every Vulkan device offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each field is the entry of that name")]
pub struct ResourceLimits {
    pub max_compute_shared_memory_size: u32,
    pub max_compute_workgroup_invocations: u32,
    pub max_compute_workgroup_size: [u32; 3],
    pub subgroup_size: u32,
    pub min_subgroup_size: Option<u32>,
    pub max_subgroup_size: Option<u32>,
}

impl Default for ResourceLimits {
    fn default() -> Self {
        Self {
            max_compute_shared_memory_size: records::SHARED_MEMORY_SIZE,
            max_compute_workgroup_invocations: records::WORKGROUP_INVOCATIONS,
            max_compute_workgroup_size: records::WORKGROUP_SIZE,
            subgroup_size: records::SUBGROUP_SIZE,
            min_subgroup_size: None,
            max_subgroup_size: None,
        }
    }
}

impl ResourceLimits {
    /// What an attribute of this kind holds, other than its cooperative matrix properties.
    pub fn from_attr(ir: &Ir, attr: Attr) -> Option<Self> {
        let [memory, invocations, size, subgroup, min, max, _, _] =
            parts(ir, attr, records::RESOURCE_LIMITS.mnemonic)?;
        let or = |attr, default| ir.as_int(attr).map_or(default, |value| value as u32);
        let extent = |axis| ir.as_array(size).and_then(|size| size.get(axis).copied());
        Some(Self {
            max_compute_shared_memory_size: or(memory, records::SHARED_MEMORY_SIZE),
            max_compute_workgroup_invocations: or(invocations, records::WORKGROUP_INVOCATIONS),
            max_compute_workgroup_size: [0, 1, 2]
                .map(|axis| or(extent(axis).unwrap_or(ABSENT), records::WORKGROUP_SIZE[axis])),
            subgroup_size: or(subgroup, records::SUBGROUP_SIZE),
            min_subgroup_size: as_u32(ir, min),
            max_subgroup_size: as_u32(ir, max),
        })
    }

    /// The attribute that holds this.
    pub fn to_attr(&self, ir: &mut Ir) -> Attr {
        let values = [
            number(ir, self.max_compute_shared_memory_size),
            number(ir, self.max_compute_workgroup_invocations),
            u32_array(ir, &self.max_compute_workgroup_size),
            number(ir, self.subgroup_size),
            number(ir, self.min_subgroup_size),
            number(ir, self.max_subgroup_size),
            ABSENT,
            ABSENT,
        ];
        records::RESOURCE_LIMITS.make(ir, &values)
    }
}

/// `#spirv.target_env<#spirv.vce<…>, api=Vulkan, AMD:DiscreteGPU:1, #spirv.resource_limits<…>>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetEnv {
    /// What the device offers.
    pub vce: VceTriple,
    /// `Metal`, `OpenCL`, `Vulkan` or `WebGPU`.
    pub client_api: Option<&'static str>,
    /// A vendor such as `AMD`.
    pub vendor: Option<&'static str>,
    /// `CPU`, `DiscreteGPU`, `IntegratedGPU` or `Other`. It counts only with a vendor.
    pub device_type: Option<&'static str>,
    /// The vendor's number for the device. It counts only with a device type.
    pub device_id: Option<u32>,
    /// The device's limits.
    pub limits: ResourceLimits,
}

pub(super) const ENV: AttrForm =
    AttrForm { mnemonic: "target_env", parse: TargetEnv::parse, print: TargetEnv::print };

/// The position of `Unknown` in each list of words.
const UNKNOWN: u32 = 0;

impl TargetEnv {
    /// The words for versions, from the first on.
    pub const VERSIONS: &[&str] = VERSION.names;
    /// The words for client APIs. In each of these lists, the first is `Unknown`.
    pub const CLIENT_APIS: &[&str] = CLIENT_API.names;
    /// The words for vendors.
    pub const VENDORS: &[&str] = VENDOR.names;
    /// The words for types of device.
    pub const DEVICE_TYPES: &[&str] = DEVICE_TYPE.names;

    /// A device of no known kind, with the default limits.
    pub fn new(vce: VceTriple) -> Self {
        let limits = ResourceLimits::default();
        Self { vce, client_api: None, vendor: None, device_type: None, device_id: None, limits }
    }

    /// The environment on `op`, or else on the nearest op around it that has one.
    pub fn around(ir: &Ir, op: Op) -> Option<Self> {
        ir.ancestors(op).find_map(|op| Self::from_attr(ir, ir.attr(op, TARGET_ENV)?))
    }

    /// What an attribute of this kind holds.
    pub fn from_attr(ir: &Ir, attr: Attr) -> Option<Self> {
        let [vce, api, vendor, device, id, limits] = parts(ir, attr, ENV.mnemonic)?;
        let name = |words: KeywordSet, attr| words.names.get(as_u32(ir, attr)? as usize).copied();
        Some(Self {
            vce: VceTriple::from_attr(ir, vce)?,
            client_api: name(CLIENT_API, api),
            vendor: name(VENDOR, vendor),
            device_type: name(DEVICE_TYPE, device),
            device_id: as_u32(ir, id),
            limits: ResourceLimits::from_attr(ir, limits)?,
        })
    }

    /// The attribute that holds this.
    pub fn to_attr(&self, ir: &mut Ir) -> Attr {
        let position = |words: KeywordSet, name| {
            words.names.iter().position(|&it| Some(it) == name).map_or(UNKNOWN, |at| at as u32)
        };
        let words = [
            position(CLIENT_API, self.client_api),
            position(VENDOR, self.vendor),
            position(DEVICE_TYPE, self.device_type),
        ];
        let (vce, limits) = (self.vce.to_attr(ir), self.limits.to_attr(ir));
        Self::make(ir, vce, words, self.device_id, limits)
    }

    fn make(ir: &mut Ir, vce: Attr, words: [u32; 3], id: Option<u32>, limits: Attr) -> Attr {
        let [api, vendor, device] = words.map(|word| Some(word).filter(|&word| word != UNKNOWN));
        let device = vendor.and(device);
        let [api, vendor, device, id] =
            [api, vendor, device, device.and(id)].map(|it| number(ir, it));
        make(ir, ENV.mnemonic, [vce, api, vendor, device, id, limits])
    }

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        let vce = parse_part(p, VCE.mnemonic)?;
        p.expect(",")?;
        let ([mut api, mut vendor, mut device], mut id) = ([UNKNOWN; 3], None);
        if p.eat_keyword("api") {
            api = p.between("=", ",", |p| p.one_of(CLIENT_API.names))? as u32;
        }
        if p.peek_keyword().is_some() {
            vendor = VENDOR.parse(p)?;
            if p.eat(":") {
                device = p.one_of(DEVICE_TYPE.names)? as u32;
                id = p.eat(":").then(|| p.integer()).transpose()?;
            }
            p.expect(",")?;
        }
        let limits = parse_part(p, records::RESOURCE_LIMITS.mnemonic)?;
        Ok(Self::make(p.ir, vce, [api, vendor, device], id, limits))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) -> Option<()> {
        let [vce, .., limits]: [Attr; 6] = parts(p.ir, attr, ENV.mnemonic)?;
        let env = Self::from_attr(p.ir, attr)?;
        p.attr(vce);
        for (prefix, word) in
            [(", api=", env.client_api), (", ", env.vendor), (":", env.device_type)]
        {
            if let Some(word) = word {
                p.text(prefix).text(word);
            }
        }
        if let Some(id) = env.device_id {
            p.text(":").int(id);
        }
        p.text(", ").attr(limits);
        Some(())
    }
}

fn parse_part(p: &mut Parser<'_>, mnemonic: &str) -> Result<Attr> {
    let (place, attr) = (p.place(), p.attr()?);
    if matches!(p.ir.attr_data(attr), AttrData::Dialect { name, .. } if *name == mnemonic) {
        return Ok(attr);
    }
    let found = p.ir.attr_text(attr);
    Err(Error::new(format!("expected a `#spirv.{mnemonic}<…>`, found `{found}`")).at(place))
}
