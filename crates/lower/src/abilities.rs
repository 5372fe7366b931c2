//! What a kernel may rely on in the devices of its target.

use spirelet_environment::{Requirement, Target, Vce};
use spirelet_grammar::{Capability, StorageClass};
use spirelet_ir::{Error, Ir, Result, Type};

/// The widths that a float control can name.
pub(crate) const FLOAT_WIDTHS: [u32; 3] = [16, 32, 64];

pub(crate) struct Abilities {
    pub target: Target,
    baseline: Vce,
}

impl Abilities {
    pub fn of(target: Target) -> Self {
        Self { baseline: target.baseline(), target }
    }

    /// Whether every device of the target has it. Anything with a fallback is judged by this.
    pub fn has(&self, capability: Capability) -> bool {
        is_usable(&self.baseline, capability)
    }

    /// Whether some device of the target has it. Anything with no fallback is judged by this.
    pub fn may_use(&self, capability: Capability) -> bool {
        is_usable(self.target.allowed(), capability)
    }

    /// Whether values can have this scalar type, with no emulation.
    pub fn computes(&self, scalar: Type) -> bool {
        match scalar {
            Type::I1 | Type::I32 | Type::INDEX | Type::F32 => true,
            Type::I8 => self.has(Capability::Int8),
            Type::I16 => self.has(Capability::Int16),
            Type::F16 => self.has(Capability::Float16),
            Type::I64 => self.may_use(Capability::Int64),
            Type::F64 => self.may_use(Capability::Float64),
            _ => false,
        }
    }

    /// Whether lanes of this type are integers that must be held as two words.
    pub fn pairs(&self, ir: &Ir, ty: Type) -> bool {
        let is_long = ir.as_int_type(ir.element_type(ty)).is_some_and(|(width, _)| width > 32);
        is_long && !self.computes(Type::I64)
    }

    /// Refuses a type of 64 bits that the target lacks, where it cannot be emulated.
    pub fn require(&self, ir: &Ir, scalar: Type) -> Result<()> {
        let capability = match scalar {
            Type::F64 if !self.computes(scalar) => Capability::Float64,
            _ if self.pairs(ir, scalar) => Capability::Int64,
            _ => return Ok(()),
        };
        let name = ir.type_text(scalar);
        let message =
            format!("`{name}` needs the capability {capability} here, and the target lacks it");
        Err(Error::new(message).with_help("add it to the target, or use a 32-bit type"))
    }

    /// Whether every device can be told to keep NaNs, infinities and -0 in floats of this width.
    pub fn keeps_special_floats(&self, width: u32) -> bool {
        self.has_float_control(Capability::SignedZeroInfNanPreserve, width)
    }

    /// Whether every device has `f16`, and can be told to round it to nearest even. A device may
    /// need one mode for all widths.
    pub fn rounds_halves(&self) -> bool {
        let rounds = |width| self.has_float_control(Capability::RoundingModeRTE, width);
        self.computes(Type::F16) && FLOAT_WIDTHS.into_iter().all(rounds)
    }

    /// The capability does not say which widths it is for, so a device is asked for the property too.
    fn has_float_control(&self, control: Capability, width: u32) -> bool {
        let property = || format!("shader{control}Float{width}");
        self.has(control)
            && self.target.device().is_none_or(|it| it.properties.contains(&property()))
    }

    /// Whether one instruction adds to a float in such memory. The capability does not say which
    /// memory it is for, so a device is asked for the feature too.
    pub fn adds_atomically(&self, float: Type, class: StorageClass) -> bool {
        let (capability, width) = match float {
            Type::F32 => (Capability::AtomicFloat32AddEXT, 32),
            Type::F64 => (Capability::AtomicFloat64AddEXT, 64),
            _ => return false,
        };
        let memory = if class == StorageClass::Workgroup { "Shared" } else { "Buffer" };
        let feature = format!("shader{memory}Float{width}AtomicAdd");
        self.has(capability)
            && (self.target.device().is_none() || self.target.has_feature(&feature))
    }
}

/// Whether a target has a capability, along with the version or extension that it comes in.
fn is_usable(target: &Vce, capability: Capability) -> bool {
    target.capabilities.contains(capability)
        && Requirement::to_declare(capability).is_none_or(|it| target.allows(it))
}
