//! A kernel's binary as a device takes it.

use std::sync::Arc;

use spirelet_dispatch::{self as dispatch, BindingPoint, SubgroupSizes};
use spirelet_environment::Vce;
use spirelet_grammar::{Capability, ExecutionMode, Opcode};
use spirelet_reflect::Reflection;
use spirelet_specialize::Specialized;
use spirelet_words::{Id, Module};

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
    /// The subgroup size that the kernel states.
    pub exact_subgroup: Option<u32>,
    /// The smallest subgroup that holds each of its clusters.
    pub least_subgroup: u32,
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
        let stated = module.declarations().find(|it| {
            let mode = (it.opcode(), it.word(1), ExecutionMode(it.word(2)));
            mode == (Opcode::ExecutionMode, point.function, ExecutionMode::SubgroupSize)
        });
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
            exact_subgroup: stated.map(|it| it.word(3)),
            least_subgroup: widest_cluster(module, point.function),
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
        let (exact, least) = (self.exact_subgroup, self.least_subgroup.next_power_of_two());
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

/// The widest cluster of any subgroup instruction that `function` can reach.
fn widest_cluster(module: &Module<'_>, function: Id) -> u32 {
    let (mut seen, mut pending) = (std::collections::HashSet::from([function]), vec![function]);
    let mut widest = 1;
    while let Some(start) = pending.pop().and_then(|it| module.def_offset(it)) {
        let code = module.insts_in(start..module.words().len());
        for inst in code.take_while(|it| it.opcode() != Opcode::FunctionEnd) {
            let is_reduction = (Opcode::GroupNonUniformIAdd.0
                ..=Opcode::GroupNonUniformLogicalXor.0)
                .contains(&inst.opcode().0);
            if is_reduction || inst.opcode() == Opcode::GroupNonUniformRotateKHR {
                widest = widest.max(module.int_constant(inst.word(6)).unwrap_or(1).min(1 << 30));
            } else if inst.opcode() == Opcode::FunctionCall && seen.insert(inst.word(3)) {
                pending.push(inst.word(3));
            }
        }
    }
    widest as u32
}
