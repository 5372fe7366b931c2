//! What a module's modes, extensions, types and variables need beyond the grammar.

use spirelet_environment::{Requirement, declarations, declared_extension};
use spirelet_grammar::{
    AccessQualifier, AddressingModel, Capability as C, Decoration, ExecutionModel, Extension as E,
    MemoryModel, Opcode, StorageClass, Version,
};
use spirelet_words::{Id, Import, Inst, Module, Type};

use super::Strength::{Checked, CheckedInVulkan, Possible, Specified};
use super::{Need, NeedsScan};
use crate::facts::{describe, image, scalar};
use crate::types::{self, NumberType};

/// The version that an extension's own specification starts from, and whether validators check it.
pub(crate) fn extension_floor(extension: E) -> Option<(Version, bool)> {
    match extension {
        E::SPV_KHR_workgroup_memory_explicit_layout
        | E::SPV_EXT_mesh_shader
        | E::SPV_EXT_shader_invocation_reorder
        | E::SPV_NV_cluster_acceleration_structure
        | E::SPV_NV_linear_swept_spheres
        | E::SPV_QCOM_image_processing
        | E::SPV_QCOM_image_processing2
        | E::SPV_NV_shader_invocation_reorder => Some((Version::V1_4, true)),
        E::SPV_KHR_ray_tracing => Some((Version::V1_4, false)),
        E::SPV_KHR_vulkan_memory_model | E::SPV_QCOM_cooperative_matrix_conversion => {
            Some((Version::V1_3, true))
        }
        _ => None,
    }
}

/// What each `OpCapability` and `OpExtension` needs in its turn.
pub(crate) fn own_needs<'a>(module: &Module<'a>) -> impl Iterator<Item = Need> + use<'a> {
    declarations(module).filter_map(|inst| {
        let (requirement, strength, cause) = if inst.opcode() == Opcode::Capability {
            let capability = C(inst.word(1));
            (Requirement::to_declare(capability)?, Checked, format!("the capability {capability}"))
        } else {
            let (version, is_checked) = extension_floor(declared_extension(inst)?)?;
            let strength = if is_checked { Checked } else { Specified };
            (Requirement::version(version), strength, format!("the extension {}", inst.string(1)))
        };
        Some(Need { requirement, strength, offset: inst.offset(), cause })
    })
}

impl<'a> NeedsScan<'_, 'a> {
    #[inline(never)]
    pub(super) fn declaration(&mut self, inst: Inst<'a>) {
        match inst.opcode() {
            Opcode::MemoryModel => self.memory_model(inst),
            Opcode::EntryPoint => self.entry_point(inst),
            Opcode::ExtInstImport => self.import(inst),
            Opcode::TypeInt | Opcode::TypeFloat => self.scalar_type(inst.word(1)),
            Opcode::TypeImage => self.image_type(inst),
            Opcode::TypeVector => {
                if let Some(any) = types::for_vector(inst.word(3)) {
                    self.capability(Checked, any, format_args!("a vector of {}", inst.word(3)));
                }
            }
            Opcode::TypeCooperativeMatrixKHR => {
                if self.is_shader {
                    self.capability(
                        Specified,
                        &[C::VulkanMemoryModel],
                        "a cooperative matrix in a shader",
                    );
                }
                if let Some(element) = scalar(self.module, inst.word(2))
                    && let Some(any) = element.for_cooperative_matrix()
                {
                    let is_float = matches!(element, NumberType::Encoded(..));
                    self.capability(
                        if is_float { Checked } else { Specified },
                        any,
                        format_args!("a cooperative matrix of {}", describe(element)),
                    );
                }
            }
            Opcode::Variable => self.variable(inst),
            Opcode::Decorate if inst.word(2) == Decoration::NonUniform.0 => {
                self.has_non_uniform = true
            }
            Opcode::Decorate if inst.word(2) == Decoration::NonWritable.0 => {
                self.read_only(inst.word(1))
            }
            Opcode::Decorate if inst.word(2) == Decoration::FPRoundingMode.0 && self.is_shader => {
                let any = &[
                    C::StorageBuffer16BitAccess,
                    C::StoragePushConstant16,
                    C::StorageInputOutput16,
                ];
                self.capability(Possible, any, "Decoration FPRoundingMode");
            }
            _ => {}
        }
        self.narrow_declaration(inst);
    }

    fn memory_model(&mut self, inst: Inst<'a>) {
        let (addressing, memory) = (AddressingModel(inst.word(1)), MemoryModel(inst.word(2)));
        self.is_logical = types::is_logical(addressing);
        self.is_shader |= memory != MemoryModel::OpenCL;
        self.has_vulkan_memory = memory == MemoryModel::Vulkan;
    }

    fn entry_point(&mut self, inst: Inst<'a>) {
        let stage = ExecutionModel(inst.word(1));
        if !self.stages.contains(&stage) {
            self.stages.push(stage);
        }
    }

    fn import(&mut self, inst: Inst<'a>) {
        if self.module.import(inst.word(1)).is_some_and(Import::is_non_semantic) {
            let since = Requirement::Since(Some(Version::V1_6), &[E::SPV_KHR_non_semantic_info]);
            self.need(Checked, since, inst.string(2));
        }
    }

    fn scalar_type(&mut self, ty: Id) {
        let Some(scalar) = scalar(self.module, ty) else { return };
        if let Some(any) = scalar.for_declaration() {
            let strength = if self.has_vendor_arithmetic(scalar) { Possible } else { Checked };
            self.capability(strength, any, describe(scalar));
        }
    }

    /// Some vendor extensions allow a type without its usual capability.
    pub(super) fn has_vendor_arithmetic(&self, scalar: NumberType) -> bool {
        self.declared.extensions.contains_any(match scalar {
            NumberType::Int(16) => &[E::SPV_AMD_gpu_shader_int16],
            NumberType::Float(16) => {
                &[E::SPV_AMD_gpu_shader_half_float, E::SPV_AMD_gpu_shader_half_float_fetch]
            }
            _ => &[],
        })
    }

    fn image_type(&mut self, inst: Inst<'a>) {
        let Type::Image(ty) = self.module.ty(inst.word(1)) else { return };
        let arrayed = if ty.arrayed { "arrayed " } else { "" };
        if let Some(any) = image(&ty).for_shape() {
            self.capability(Specified, any, format_args!("this {arrayed}{} image", ty.dim));
        }
        for any in image(&ty).for_samples() {
            // Validators ask for `ImageMSArray` only where such an image is read or written.
            let strength = if any == [C::ImageMSArray] { Specified } else { Checked };
            self.capability(
                strength,
                any,
                format_args!("this {arrayed}multisampled storage image"),
            );
        }
        if scalar(self.module, ty.sampled_type) == Some(NumberType::Int(64)) {
            self.capability(Checked, &[C::Int64ImageEXT], "an image of 64-bit integers");
        }
        if self.is_shader && scalar(self.module, ty.sampled_type) == Some(NumberType::Float(16)) {
            self.capability(Specified, &[C::Float16ImageAMD], "an image of 16-bit floats");
        }
        if !self.is_shader {
            self.capability(Specified, &[C::ImageBasic], "an image in a kernel");
            if inst.get(9) == Some(AccessQualifier::ReadWrite.0) {
                self.capability(Specified, &[C::ImageReadWrite], "a read-write image");
            }
        }
    }

    fn read_only(&mut self, id: Id) {
        let module = self.module;
        let class = module
            .storage_class(module.type_of(id))
            .filter(|_| module.opcode_of(id) == Opcode::Variable);
        if let Some(class @ (StorageClass::Function | StorageClass::Private)) = class {
            self.need(
                Specified,
                Requirement::version(Version::V1_4),
                format_args!("NonWritable on a {class} variable"),
            );
        }
    }

    fn variable(&mut self, inst: Inst<'a>) {
        let (module, class) = (self.module, StorageClass(inst.word(3)));
        if class == StorageClass::Function {
            return;
        }
        let pointee = module.pointee(inst.word(1)).unwrap_or(0);
        if types::holds_descriptors(class) && module.opcode_of(pointee) == Opcode::TypeRuntimeArray
        {
            let any = &[C::RuntimeDescriptorArray];
            self.capability(CheckedInVulkan, any, "a runtime array of descriptors");
        }
        if class == StorageClass::Workgroup && module.has_decoration(pointee, Decoration::Block) {
            let any = &[C::WorkgroupMemoryExplicitLayoutKHR];
            self.capability(Specified, any, "a block in workgroup memory");
        }
    }
}
