//! What types and modules need from a device, and how their blocks are laid out.

use spirelet_dialect::attrs::VceTriple;
use spirelet_dialect::{layout, requirements};
use spirelet_environment::Requirement as Condition;
use spirelet_layout::LayoutFlags;
pub use spirelet_layout::LayoutRule;
use spirelet_needs::{Needed, Needs, Status};

use crate::spirv::{Capability, Extension, StorageClass, Version};
use crate::{Module, Op, Result, Target, Type};

/// The attribute of a `spirv.module` that holds its `requires` clause.
const REQUIRES: &str = "vce_triple";

/// One condition on a module. A list of them must all hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Requirement {
    /// Any one of these capabilities.
    AnyCapability(&'static [Capability]),
    /// This version or a later one, or else any one of these extensions.
    VersionOrExtension(Option<Version>, &'static [Extension]),
    /// This version or an earlier one.
    MaxVersion(Version),
}

/// What a module asks of a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModuleNeeds {
    /// The version of SPIR-V that it is written in.
    pub version: Version,
    /// Its capabilities.
    pub capabilities: Vec<Capability>,
    /// Its extensions, by name.
    pub extensions: Vec<String>,
}

/// How a type lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The type with every offset and stride filled in, which [`Module::type_kind`] shows.
    pub ty: Type,
    /// The bytes from its first to its last, with a runtime array as empty.
    pub size: u64,
    /// What its offset must be a multiple of.
    pub alignment: u64,
}

/// A variable that a descriptor is bound to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// Its descriptor set.
    pub set: u32,
    /// Its binding in that set.
    pub binding: u32,
    /// Its symbol.
    pub name: String,
    /// Its storage class.
    pub class: StorageClass,
    /// What it holds. An untyped variable may hold [`Type::VOID`].
    pub ty: Type,
    /// The op that declares it.
    pub op: Op,
}

/// How to verify a module whose needs `target` meets. Those include the feature that its layout takes.
pub(crate) fn validity_in(target: &spirelet_environment::Target) -> spirelet_verify::Options<'_> {
    let layout = LayoutFlags {
        scalar: true,
        workgroup_scalar: target.device().is_none(),
        ..LayoutFlags::default()
    };
    spirelet_verify::Options { target: Some(target), layout, ..Default::default() }
}

fn public(conditions: &[Condition]) -> Vec<Requirement> {
    let convert = |condition: &Condition| match *condition {
        Condition::Capability(any) => Requirement::AnyCapability(any),
        Condition::Since(version, any) => Requirement::VersionOrExtension(version, any),
        Condition::Until(version) => Requirement::MaxVersion(version),
    };
    conditions.iter().map(convert).collect()
}

/// Requirements and layout.
impl Module {
    /// What a type needs when it is stored in `class`, or given `None`, when it is computed with.
    pub fn type_requirements(
        &self,
        ty: Type,
        class: Option<StorageClass>,
    ) -> Result<Vec<Requirement>> {
        Ok(public(&requirements::of_type(&self.ir, self.resolve(ty)?, class)))
    }

    /// What an op needs, with its attributes and the types of its operands and results.
    pub fn op_requirements(&self, op: Op) -> Vec<Requirement> {
        self.own(op).map_or_else(Vec::new, |op| public(&requirements::of_op(&self.ir, op)))
    }

    /// Lays a type out. Offsets and strides that it has already are checked, and not moved.
    pub fn layout(&mut self, ty: Type, rule: LayoutRule) -> Result<Layout> {
        let ty = self.make_type(ty, |ir, ty| layout::lay_out(ir, ty, rule))?;
        let laid_out = self.resolve(ty)?;
        let extent =
            layout::extent(&mut self.ir, laid_out, rule).map_err(|error| self.locate(error))?;
        Ok(Layout { ty, size: extent.size, alignment: extent.alignment })
    }

    /// Every variable with a descriptor set and a binding, sorted by those.
    pub fn bindings(&self) -> Vec<Binding> {
        let ir = &self.ir;
        let binding = |op| {
            let number = |name| Some(ir.as_int(ir.attr(op, name)?)? as u32);
            let (set, binding) = (number("descriptor_set")?, number("binding")?);
            let pointer = ir.as_type(ir.attr(op, "type").or(ir.attr(op, "result_type"))?)?;
            let class = spirelet_dialect::types::storage_class(ir, pointer)?;
            let held = ir.as_pointer_type(pointer).map(|(pointee, _)| pointee);
            let ty = held
                .or_else(|| ir.as_type(ir.attr(op, "data_type")?))
                .map_or(Type::VOID, |ty| self.handle(ty));
            Some(Binding {
                set,
                binding,
                name: ir.text(ir.symbol_name(op)?).into(),
                class,
                ty,
                op: self.handle(op),
            })
        };
        let mut bindings: Vec<_> = ir.walk(self.root).filter_map(binding).collect();
        bindings.sort_by_key(|it| (it.set, it.binding));
        bindings
    }

    /// What the module's binary declares, less what it provably does not use. This fails if the
    /// module cannot be exported.
    pub fn needs(&self) -> Result<ModuleNeeds> {
        let mut needs = ModuleNeeds {
            version: Version::V1_0,
            capabilities: Vec::new(),
            extensions: Vec::new(),
        };
        for entry in self.analyze()?.entries {
            match entry.item {
                Needed::Version(version) => needs.version = version,
                _ if entry.status == Status::Unused => {}
                Needed::Capability(capability) => needs.capabilities.push(capability),
                Needed::Extension(extension) => needs.extensions.push(extension.name().into()),
                Needed::UnknownExtension(name) => needs.extensions.push(name),
                _ => {}
            }
        }
        Ok(needs)
    }

    /// The module's `requires` clause, which every imported module has.
    pub fn declared_needs(&self) -> Option<ModuleNeeds> {
        let clause = self.ir.attr(self.spirv_module().ok()?, REQUIRES)?;
        let VceTriple { version, capabilities, extensions } =
            VceTriple::from_attr(&self.ir, clause)?;
        let extensions = extensions.into_iter().map(|name| self.ir.text(name).into()).collect();
        Some(ModuleNeeds { version, capabilities, extensions })
    }

    /// Replaces the `requires` clause. Export refuses a module that uses more than its clause
    /// says, and works one out if it has `None`.
    ///
    /// ```
    /// use spirelet::spirv::Capability;
    ///
    /// let mut module = spirelet::Module::new();
    /// let mut needs = module.needs()?;
    /// needs.capabilities.push(Capability::Float64);
    /// module.set_declared_needs(Some(&needs))?;
    /// # Ok::<(), spirelet::Error>(())
    /// ```
    pub fn set_declared_needs(&mut self, needs: Option<&ModuleNeeds>) -> Result<()> {
        let (module, ir) = (self.spirv_module()?, &mut self.ir);
        let clause = needs.map(|ModuleNeeds { version, capabilities, extensions }| {
            let extensions = extensions.iter().map(|name| ir.ident(name)).collect();
            VceTriple { version: *version, capabilities: capabilities.clone(), extensions }
                .to_attr(ir)
        });
        ir.set_attr(module, REQUIRES, clause);
        Ok(())
    }

    /// Describes each thing that the module needs and `target` lacks, or else each rule of the
    /// target that it breaks. It runs there if the list is empty.
    pub fn lacking(&self, target: &Target) -> Result<Vec<String>> {
        let lacking =
            Vec::from_iter(self.analyze()?.lacking(&target.0).map(|entry| entry.item.to_string()));
        if !lacking.is_empty() {
            return Ok(lacking);
        }
        let problems = spirelet_verify::verify(&self.to_words()?, &validity_in(&target.0));
        Ok(problems.into_iter().map(|problem| problem.message).collect())
    }

    fn analyze(&self) -> Result<Needs> {
        let words = self.to_words()?;
        let binary = spirelet_words::Module::parse(&words)
            .map_err(|it| crate::Error::new(it.to_string()))?;
        Ok(Needs::of(&binary))
    }
}
