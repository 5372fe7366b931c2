//! A kernel's binary as a device takes it.

use std::sync::Arc;

use spirelet_dispatch::{self as dispatch, BindingPoint, SubgroupSizes};
use spirelet_environment::{SubgroupNeeds, Vce};
use spirelet_grammar::{Capability, ExecutionMode, Opcode};
use spirelet_reflect::{EntryPoint, Reflection};
use spirelet_specialize::Specialized;
use spirelet_words::Module;

use super::origin::KernelOrigin;
use crate::{Error, Result};

/// One compute entry point.
pub(crate) struct ComputeShader {
    /// The binary as it was given.
    pub words: Vec<u32>,
    /// The same with each specialization constant made ordinary, unless it has none.
    frozen: Option<Specialized>,
    pub entry: Vec<u8>,
    pub block_size: [u32; 3],
    pub points: Vec<BindingPoint>,
    pub push_bytes: usize,
    pub has_addresses: bool,
    subgroups: SubgroupNeeds,
    pub origin: Arc<KernelOrigin>,
}

impl ComputeShader {
    /// `module` is the frozen binary. [`Self::with_words`] completes the result.
    pub fn new(
        module: &Module<'_>,
        reflection: &Reflection,
        entry: usize,
        origin: Arc<KernelOrigin>,
    ) -> dispatch::Result<Self> {
        let point = &reflection.entry_points[entry];
        let no_size = || dispatch::Error::new("the kernel has no workgroup size").at(point.offset);
        let push_bytes = dispatch::push_block(reflection, entry).map_or(0, |it| it.end());
        let capabilities = Vce::declared(module).capabilities;
        Ok(Self {
            words: Vec::new(),
            frozen: None,
            entry: module.inst_at(point.offset).map(|it| it.string(3).to_vec()).unwrap_or_default(),
            block_size: point.workgroup_size.ok_or_else(no_size)?,
            points: dispatch::binding_points(module, reflection, entry)?,
            push_bytes: push_bytes as usize,
            has_addresses: capabilities.contains(Capability::PhysicalStorageBufferAddresses),
            subgroups: subgroup_needs(module, point),
            origin,
        })
    }

    pub fn with_words(self, words: Vec<u32>, frozen: Option<Specialized>) -> Self {
        Self { words, frozen, ..self }
    }

    /// The words that a device runs.
    pub fn frozen(&self) -> &[u32] {
        self.frozen.as_ref().map_or(&self.words, |it| &it.words)
    }

    /// Fails unless the words are valid SPIR-V.
    pub fn verify(&self) -> Result<()> {
        if self.origin.is_verified && self.frozen.is_none() {
            return Ok(());
        }
        let options = spirelet_verify::Options::default();
        let first = spirelet_verify::verify(self.frozen(), &options).into_iter().next();
        first.map_or(Ok(()), |it| Err(self.locate(dispatch::Error::new(it.message).at(it.offset))))
    }

    /// The subgroup size to insist on, given the one that the caller `asked` for.
    pub fn subgroup_size(
        &self,
        asked: Option<u32>,
        sizes: SubgroupSizes,
        device: &str,
    ) -> Result<Option<u32>> {
        let (exact, least) = (self.subgroups.exactly, self.subgroups.at_least.next_power_of_two());
        let size = asked.or(exact).or((least > sizes.usual).then_some(least));
        let Some(size) = size else { return Ok(None) };
        if let Some(exact) = exact.filter(|&it| it != size) {
            return Err(Error::new(format!("the kernel states subgroups of {exact}, not {size}")));
        }
        if size < least {
            let message = format!("the kernel needs subgroups of at least {least}, not {size}");
            return Err(Error::new(message));
        }
        sizes.admit(size, device)?;
        Ok(Some(size))
    }

    /// Gives an error from a device its place in the source.
    pub fn locate(&self, error: dispatch::Error) -> Error {
        self.origin.locate(&self.words, self.frozen.as_ref(), error)
    }
}

/// What the notes about an entry point, and the instructions that it can reach, need of subgroups.
fn subgroup_needs(module: &Module<'_>, point: &EntryPoint) -> SubgroupNeeds {
    let starts = point.functions.iter().filter_map(|&it| module.def_offset(it));
    let code = starts.flat_map(|start| {
        let rest = module.insts_in(start..module.words().len());
        rest.take_while(|it| it.opcode() != Opcode::FunctionEnd)
    });
    let stated = module.declarations().find(|it| {
        let mode = (it.opcode(), it.word(1), ExecutionMode(it.word(2)));
        mode == (Opcode::ExecutionMode, point.function, ExecutionMode::SubgroupSize)
    });
    let own = SubgroupNeeds { exactly: stated.map(|it| it.word(3)), at_least: 1 };
    let all = module.globals().chain(code);
    all.filter_map(|it| SubgroupNeeds::of(module, it, Some(&point.name)))
        .fold(own, SubgroupNeeds::and)
}
