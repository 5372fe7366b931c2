//! The inputs and outputs of a stage, with each struct taken apart into the members that have
//! locations.

use spirelet_grammar::limits::TYPE_DEPTH;
use spirelet_grammar::{BuiltIn, Decoration, ExecutionModel as Stage, Opcode, StorageClass};
use spirelet_layout::{BinaryTypes, located_type, location_count};
use spirelet_words::{Decorated, Id, Type};

use crate::formats::attribute_format;
use crate::usage::GlobalVariable;

/// The most types that are visited for one entry point. Devices have a few dozen locations.
pub(crate) const MOST_PARTS: usize = 1 << 18;

/// An input or output: a scalar, vector or matrix, or an array of those.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageVariable {
    /// Its name, such as `color`, or `light.color` for a member.
    pub name: Option<String>,
    /// Its first location.
    pub location: u32,
    /// Its first component in that location.
    pub component: u32,
    /// How many locations it takes.
    pub locations: u32,
    /// Its type, spelled like `vec3<f32>` or `f32[4]`, without the array that has an element for
    /// each vertex or primitive.
    pub type_name: String,
    /// The `VK_FORMAT_…` name of one scalar, vector or matrix column of it.
    pub format: Option<String>,
    /// Whether a tessellation stage has one for each patch, and not for each vertex.
    pub per_patch: bool,
    /// For a scalar or vector, the name of its scalar type and the number of components.
    pub(crate) components: Option<(String, u32)>,
}

/// What a part inherits from the variable and the structs around it.
#[derive(Clone)]
struct Inherited {
    name: Option<String>,
    component: u32,
    per_patch: bool,
    is_input: bool,
    depth: usize,
}

pub(crate) struct LocationWalk<'a> {
    types: &'a BinaryTypes<'a>,
    stage: Stage,
    /// The location of the next part, once a decoration has given one.
    next: Option<u32>,
    pub inputs: Vec<StageVariable>,
    pub outputs: Vec<StageVariable>,
    pub built_ins: Vec<BuiltIn>,
    /// How many more types may be visited.
    pub budget: usize,
}

impl<'a> LocationWalk<'a> {
    pub fn new(types: &'a BinaryTypes<'a>, stage: Stage) -> Self {
        let (inputs, outputs, built_ins) = Default::default();
        Self { types, stage, next: None, inputs, outputs, built_ins, budget: MOST_PARTS }
    }

    pub fn sorted(mut self) -> Self {
        self.inputs.sort_by_key(|it| (it.location, it.component));
        self.outputs.sort_by_key(|it| (it.location, it.component));
        self.built_ins.sort_by_key(|it| it.0);
        self.built_ins.dedup();
        self
    }

    pub fn add(&mut self, GlobalVariable { id, class, ty }: GlobalVariable) {
        let (module, is_input) = (self.types.module, class == StorageClass::Input);
        if !is_input && class != StorageClass::Output {
            return;
        }
        let of_members = module.all_member_decorations(module.without_arrays(ty));
        let per_patch = module
            .decorations(id)
            .iter()
            .chain(of_members)
            .any(|it| it.decoration == Decoration::Patch);
        let ty = located_type(module, self.stage, id, class, ty, per_patch);
        self.next = None;
        let around =
            Inherited { name: module.given_name(id), component: 0, per_patch, is_input, depth: 0 };
        self.part(ty, module.decorations(id), around);
    }

    fn part(&mut self, ty: Id, decorations: &[Decorated<'_>], mut around: Inherited) {
        let module = self.types.module;
        self.budget = if around.depth > TYPE_DEPTH { 0 } else { self.budget.saturating_sub(1) };
        around.depth += 1;
        for it in decorations {
            match it.decoration {
                Decoration::BuiltIn => return self.built_ins.push(BuiltIn(it.value())),
                Decoration::Location => self.next = Some(it.value()),
                Decoration::Component => around.component = it.value(),
                _ => {}
            }
        }
        match module.ty(ty) {
            _ if self.budget == 0 => {}
            Type::Struct { members } if !members.is_empty() => {
                for (index, &member) in (0..).zip(members) {
                    let name = match (&around.name, module.given_member_name(ty, index)) {
                        (Some(outer), own) => {
                            Some(format!("{outer}.{}", own.unwrap_or_else(|| index.to_string())))
                        }
                        (None, own) => own,
                    };
                    self.part(
                        member,
                        module.member_decorations(ty, index),
                        Inherited { name, ..around },
                    );
                }
            }
            Type::Array { element, length }
                if module.opcode_of(module.without_arrays(ty)) == Opcode::TypeStruct =>
            {
                let length = self.types.constants.int(length).unwrap_or(1);
                for index in 0..length {
                    if self.budget == 0 {
                        break;
                    }
                    let name = around.name.as_ref().map(|name| format!("{name}[{index}]"));
                    self.part(element, &[], Inherited { name, ..around });
                }
            }
            _ => self.leaf(ty, around),
        }
    }

    fn leaf(&mut self, ty: Id, around: Inherited) {
        let (module, Some(location)) = (self.types.module, self.next) else { return };
        let element = module.without_arrays(ty);
        let (vector, columns) = match module.ty(element) {
            Type::Matrix { column, count } => (column, count),
            Type::Struct { .. } => (element, 0),
            _ => (element, 1),
        };
        let (scalar, count) = match module.ty(vector) {
            Type::Vector { element, count } => (element, count),
            _ => (vector, 1),
        };
        let each = u64::from(location_count(module.scalar_width(scalar).unwrap_or(32), count));
        let elements = self.types.element_count(ty).unwrap_or(1);
        let locations =
            elements.saturating_mul(u64::from(columns) * each).try_into().unwrap_or(u32::MAX);
        self.next = Some(location.saturating_add(locations));
        let variable = StageVariable {
            name: around.name,
            location,
            component: around.component,
            locations,
            type_name: self.types.type_name(ty),
            format: attribute_format(module.ty(scalar), count),
            per_patch: around.per_patch,
            components: (ty == vector).then(|| (module.type_name(scalar), count)),
        };
        if around.is_input { &mut self.inputs } else { &mut self.outputs }.push(variable);
    }
}
