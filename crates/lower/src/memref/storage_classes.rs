//! Gives each memref type a SPIR-V storage class in place of its memory space.

use hashbrown::HashMap;
use spirelet_dialect::target_env::Allowance;
use spirelet_grammar::{Capability, StorageClass as S};
use spirelet_ir::{Attr, AttrData, Dict, Ir, Op, Type, TypeData, Value};
use spirelet_sources::gpu::AddressSpace;

use crate::conversion::{Lowered, Refusal};

/// The API whose numbering of memory spaces applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Client {
    Vulkan,
    OpenCl,
}

impl Client {
    /// The client that the target around `op` is for.
    pub fn stated(ir: &Ir, op: Op) -> Option<Self> {
        let env = Allowance::lookup(ir, op)?;
        let clients = [(Capability::Kernel, Self::OpenCl), (Capability::Shader, Self::Vulkan)];
        clients.into_iter().find(|row| env.has_capability(row.0)).map(|row| row.1)
    }

    fn numbered_spaces(self) -> &'static [(i64, S)] {
        match self {
            Self::Vulkan => &[
                (0, S::StorageBuffer),
                (1, S::Generic),
                (3, S::Workgroup),
                (4, S::Uniform),
                (5, S::Private),
                (6, S::Function),
                (7, S::PushConstant),
                (8, S::UniformConstant),
                (9, S::Input),
                (10, S::Output),
                (11, S::PhysicalStorageBuffer),
                (12, S::Image),
            ],
            Self::OpenCl => &[
                (0, S::CrossWorkgroup),
                (1, S::Generic),
                (3, S::Workgroup),
                (4, S::UniformConstant),
                (5, S::Private),
                (6, S::Function),
                (7, S::Image),
            ],
        }
    }

    /// The storage class for a memory space.
    pub fn class(self, ir: &Ir, space: Option<Attr>) -> Option<S> {
        let number = match space.map(|space| ir.attr_data(space)) {
            None => 0,
            Some(&AttrData::SpirvEnum { kind: S::KIND, value }) => return Some(S(value)),
            Some(&AttrData::Int { value, .. }) => value.try_into().ok()?,
            Some(_) => match AddressSpace::from_attr(ir, space?)? {
                AddressSpace::Global | AddressSpace::Constant => 0,
                AddressSpace::Workgroup => 3,
                AddressSpace::Private => 6,
            },
        };
        self.numbered_spaces().iter().find(|row| row.0 == number).map(|row| row.1)
    }
}

/// Maps the types of every value and attribute in `root`.
pub(crate) fn map_storage_classes(
    ir: &mut Ir,
    root: Op,
    client: Client,
) -> spirelet_ir::Result<()> {
    let ops = ir.collect_ops(root);
    let mut mapper = Mapper { ir, client, types: HashMap::new() };
    for op in ops {
        mapper.op(op).map_err(|Refusal(reason)| mapper.ir.error(op, reason))?;
    }
    Ok(())
}

struct Mapper<'a> {
    ir: &'a mut Ir,
    client: Client,
    types: HashMap<Type, Type>,
}

impl Mapper<'_> {
    fn op(&mut self, op: Op) -> Lowered<()> {
        let ir = &*self.ir;
        let blocks = ir.regions(op).iter().flat_map(|&region| ir.blocks(region));
        let arguments = blocks.flat_map(|&block| ir.arguments(block)).copied();
        for value in ir.results(op).chain(arguments).collect::<Vec<Value>>() {
            let ty = self.ty(self.ir.type_of(value))?;
            self.ir.set_type(value, ty);
        }
        let attrs = self.dict(self.ir.attrs(op))?;
        self.ir.set_attrs(op, attrs);
        Ok(())
    }

    fn dict(&mut self, dict: Dict) -> Lowered<Dict> {
        let mut entries = self.ir.entries(dict).to_vec();
        for (_, value) in &mut entries {
            *value = self.attr(*value)?;
        }
        Ok(self.ir.dict(entries))
    }

    fn attr(&mut self, attr: Attr) -> Lowered<Attr> {
        let data = match *self.ir.attr_data(attr) {
            AttrData::Type(ty) => AttrData::Type(self.ty(ty)?),
            AttrData::Dict(dict) => AttrData::Dict(self.dict(dict)?),
            AttrData::Array(ref items) => {
                let items = items.clone();
                AttrData::Array(items.iter().map(|&item| self.attr(item)).collect::<Lowered<_>>()?)
            }
            _ => return Ok(attr),
        };
        Ok(self.ir.intern_attr(data))
    }

    fn ty(&mut self, ty: Type) -> Lowered<Type> {
        if let Some(&mapped) = self.types.get(&ty) {
            return Ok(mapped);
        }
        let mut data = self.ir.type_data(ty).clone();
        let parts: Vec<&mut Type> = match &mut data {
            TypeData::MemRef { element, space, .. } => {
                let class = self.client.class(self.ir, *space).ok_or_else(|| {
                    let api = if self.client == Client::Vulkan { "Vulkan" } else { "OpenCL" };
                    let ty = self.ir.type_text(ty);
                    format!("uses `{ty}`, whose memory space has no storage class in {api}")
                })?;
                *space = Some(self.ir.spirv_enum_attr(S::KIND, class.0));
                vec![element]
            }
            TypeData::Function { inputs, results } => inputs.iter_mut().chain(results).collect(),
            TypeData::Tuple(items) => items.iter_mut().collect(),
            _ => Vec::new(),
        };
        for part in parts {
            *part = self.ty(*part)?;
        }
        let mapped = self.ir.intern_type(data);
        self.types.insert(ty, mapped);
        Ok(mapped)
    }
}
