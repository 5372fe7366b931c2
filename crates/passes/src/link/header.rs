//! The memory model and the requirements of a linked module.

use spirelet_dialect::attrs::VceTriple;
use spirelet_grammar::{AddressingModel, OperandKind};
use spirelet_ir::{Error, Op, Result};

use super::Linker;

impl Linker<'_> {
    /// Makes the module's attributes cover those of `copy`, the copy of input number `index`.
    pub(super) fn merge_header(&mut self, copy: Op, index: usize) -> Result<()> {
        if index == 0 {
            self.ir.set_attrs(self.module, self.ir.attrs(copy));
            return Ok(());
        }
        for (name, kind) in [
            ("addressing_model", OperandKind::AddressingModel),
            ("memory_model", OperandKind::MemoryModel),
        ] {
            let model = |op| self.ir.attr(op, name).and_then(|it| self.ir.as_spirv_enum(it, kind));
            let (Some(old), Some(new)) = (model(self.module), model(copy)) else { continue };
            let common = common_model(kind, old, new).ok_or_else(|| {
                let (input, what) = (self.inputs[index].name, name.replace('_', " "));
                let (new, old) = (kind.display(new), kind.display(old));
                Error::new(format!("{input} has the {what} {new}, but an earlier input has {old}"))
            })?;
            let common = self.ir.spirv_enum_attr(kind, common);
            self.ir.set_attr(self.module, name, common);
        }
        let requirements = self.joint_requirements(copy);
        let both = [copy, self.module].map(|op| self.ir.entries(self.ir.attrs(op))).concat();
        let both = self.ir.dict(both);
        self.ir.set_attrs(self.module, both);
        self.set_requirements(requirements);
        Ok(())
    }

    /// The `requires` clause of a module.
    pub(super) fn requirements(&self, module: Op) -> Option<VceTriple> {
        VceTriple::from_attr(self.ir, self.ir.attr(module, "vce_triple")?)
    }

    pub(super) fn set_requirements(&mut self, requirements: Option<VceTriple>) {
        let requirements = requirements.map(|it| it.to_attr(self.ir));
        self.ir.set_attr(self.module, "vce_triple", requirements);
    }

    /// If one side leaves its requirements to be deduced, so does the whole.
    fn joint_requirements(&self, copy: Op) -> Option<VceTriple> {
        let (mut joint, added) = (self.requirements(self.module)?, self.requirements(copy)?);
        joint.version = joint.version.max(added.version);
        add_missing(&mut joint.capabilities, added.capabilities);
        add_missing(&mut joint.extensions, added.extensions);
        Some(joint)
    }
}

/// The model that serves both. Physical storage buffers only add to logical addressing.
fn common_model(kind: OperandKind, a: u32, b: u32) -> Option<u32> {
    let (low, high) = (a.min(b), a.max(b));
    let extends = kind == OperandKind::AddressingModel
        && (low, high) == (AddressingModel::Logical.0, AddressingModel::PhysicalStorageBuffer64.0);
    (a == b || extends).then_some(high)
}

fn add_missing<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
