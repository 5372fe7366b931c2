//! What instructions need because of their operands' types and values.

use spirelet_environment::{Requirement, Requirements};
use spirelet_grammar::{
    Capability as C, Class, Decoration, Extension, FPEncoding, ImageFormat, ImageOperands,
    Instruction, Opcode, OperandKind, StorageClass, Version,
};
use spirelet_words::{Id, Inst, Module, Type};

use super::NeedsScan;
use super::Strength::{Checked, CheckedInVulkan, Possible, Specified};
use crate::facts::{atomic_operands, describe, descriptor_indexed, image, scalar};
use crate::types::{self, NumberType};

/// A variable or parameter that `pointer` may point into, if a short walk back finds one.
fn variable_behind(module: &Module<'_>, pointer: Id) -> Option<Id> {
    let source = |&pointer: &Id| {
        let def = module.def(pointer)?;
        match def.opcode() {
            Opcode::AccessChain
            | Opcode::InBoundsAccessChain
            | Opcode::PtrAccessChain
            | Opcode::CopyObject
            | Opcode::Phi => def.get(3),
            Opcode::Select => def.get(4),
            _ => None,
        }
    };
    let mut steps = std::iter::successors(Some(pointer), source).take(types::POINTER_STEPS);
    steps.find(|&id| matches!(module.opcode_of(id), Opcode::Variable | Opcode::FunctionParameter))
}

impl<'a> NeedsScan<'_, 'a> {
    #[inline]
    pub(super) fn code(&mut self, instruction: Instruction, inst: Inst<'a>) {
        match inst.opcode() {
            Opcode::AccessChain | Opcode::InBoundsAccessChain => {
                if self.has_lazy_members {
                    self.built_in_access(inst);
                }
                if self.has_non_uniform {
                    self.non_uniform_index(inst);
                }
            }
            Opcode::Select => {
                self.select(inst);
                self.chosen_pointer(instruction, inst, inst.words_from(4).iter());
            }
            Opcode::Phi => {
                self.chosen_pointer(instruction, inst, inst.words_from(3).iter().step_by(2))
            }
            Opcode::FunctionCall | Opcode::PtrAccessChain | Opcode::Load | Opcode::ConstantNull => {
                self.variable_pointer(instruction, inst.word(1));
            }
            Opcode::PtrEqual | Opcode::PtrNotEqual | Opcode::PtrDiff => {
                self.variable_pointer(instruction, self.module.type_of(inst.word(3)));
            }
            Opcode::FunctionParameter
                if self.module.storage_class(inst.word(1)) == Some(StorageClass::StorageBuffer) =>
            {
                self.variable_pointer(instruction, inst.word(1));
                self.buffer_parameter(inst.word(1));
            }
            Opcode::ImageRead | Opcode::ImageSparseRead => self.texel_access(inst, 3, 5),
            Opcode::ImageWrite => self.texel_access(inst, 1, 4),
            Opcode::ImageGather | Opcode::ImageSparseGather => self.gather(inst),
            Opcode::SDot
            | Opcode::UDot
            | Opcode::SUDot
            | Opcode::SDotAccSat
            | Opcode::UDotAccSat
            | Opcode::SUDotAccSat => self.integer_dot(instruction, inst),
            Opcode::TraceRayKHR | Opcode::TraceNV | Opcode::TraceRayMotionNV => {
                self.ray_flags(inst.word(2));
            }
            Opcode::RayQueryInitializeKHR => self.ray_flags(inst.word(3)),
            Opcode::GroupNonUniformBroadcast | Opcode::GroupNonUniformQuadBroadcast => {
                self.broadcast(instruction, inst.word(5));
            }
            Opcode::SpecConstantOp => self.spec_constant_op(inst),
            Opcode::CopyMemory | Opcode::CopyMemorySized => self.copy_memory(instruction, inst),
            Opcode::Bitcast => self.bitcast(inst),
            Opcode::ExtInstWithForwardRefsKHR => {
                // `instruction` is the extended one, and the opcode has a need of its own.
                for requirement in inst.grammar().into_iter().flat_map(Requirements::of_instruction)
                {
                    self.need(Checked, requirement, inst.name());
                }
            }
            Opcode::Dot => self.dot(inst),
            Opcode::FDot2MixAcc32VALVE | Opcode::FDot2MixAcc16VALVE => {
                self.mixed_dot(instruction, inst)
            }
            _ if instruction.class() == Class::Atomic => self.atomic(instruction, inst),
            _ => {}
        }
    }

    fn non_uniform_index(&mut self, chain: Inst<'a>) {
        let is_marked = |word| self.module.has_decoration(chain.word(word), Decoration::NonUniform);
        if let Some(kind) = descriptor_indexed(self.module, chain)
            && (is_marked(2) || is_marked(4))
            && let Some(any) = types::for_descriptor_index(kind, true)
        {
            self.capability(
                Specified,
                any,
                format_args!("a non-uniform index into an array of {kind}s"),
            );
        }
    }

    fn gather(&mut self, inst: Inst<'a>) {
        if inst.word(6) & (ImageOperands::Bias | ImageOperands::Lod).0 != 0 {
            let cause = "a gather with a bias or level";
            self.capability(Specified, &[C::ImageGatherBiasLodAMD], cause);
        }
    }

    fn dot(&mut self, inst: Inst<'a>) {
        if scalar(self.module, inst.word(1))
            == Some(NumberType::Encoded(16, FPEncoding::BFloat16KHR))
        {
            self.capability(Checked, &[C::BFloat16DotProductKHR], "OpDot on bfloat16");
        }
    }

    fn mixed_dot(&mut self, instruction: Instruction, inst: Inst<'a>) {
        let module = self.module;
        let any = match scalar(module, module.scalar_of(module.type_of(inst.word(3)))) {
            Some(NumberType::Encoded(..)) => &[C::DotProductBFloat16AccVALVE],
            _ if inst.opcode() == Opcode::FDot2MixAcc32VALVE => {
                &[C::DotProductFloat16AccFloat32VALVE]
            }
            _ => &[C::DotProductFloat16AccFloat16VALVE],
        };
        self.capability(Checked, any, format_args!("{instruction} on these operands"));
    }

    fn select(&mut self, inst: Inst<'a>) {
        let module = self.module;
        let is_composite = matches!(
            module.opcode_of(inst.word(1)),
            Opcode::TypeVector | Opcode::TypeMatrix | Opcode::TypeArray | Opcode::TypeStruct
        );
        if is_composite && module.opcode_of(module.type_of(inst.word(3))) == Opcode::TypeBool {
            let cause = "OpSelect of composites by one condition";
            self.need(Specified, Requirement::version(Version::V1_4), cause);
        }
    }

    #[inline]
    fn variable_pointer(&mut self, instruction: Instruction, ty: Id) {
        if self.is_logical
            && let Some(class) = self.module.storage_class(ty)
            && let Some(any) = types::for_variable_pointer(class)
        {
            self.capability(Specified, any, format_args!("{instruction} of a {class} pointer"));
        }
    }

    /// `VariablePointersStorageBuffer` only lets a pointer vary within one buffer.
    fn chosen_pointer(
        &mut self,
        instruction: Instruction,
        inst: Inst<'a>,
        choices: impl Iterator<Item = &'a Id>,
    ) {
        let module = self.module;
        if self.is_logical
            && module.storage_class(inst.word(1)) == Some(StorageClass::StorageBuffer)
        {
            let mut buffers = choices.filter_map(|&pointer| variable_behind(module, pointer));
            if buffers.next().is_some_and(|first| buffers.any(|other| other != first)) {
                self.capability(
                    Specified,
                    &[C::VariablePointers],
                    format_args!("{instruction} between buffers"),
                );
            }
        }
        self.variable_pointer(instruction, inst.word(1));
    }

    fn copy_memory(&mut self, instruction: Instruction, inst: Inst<'a>) {
        let operands = self.module.operands(inst);
        if operands.iter().filter(|it| it.kind == OperandKind::MemoryAccess).count() > 1 {
            self.need(
                Specified,
                Requirement::version(Version::V1_4),
                format_args!("{instruction} with two sets of memory operands"),
            );
        }
    }

    fn bitcast(&mut self, inst: Inst<'a>) {
        let module = self.module;
        let opcodes = [inst.word(1), module.type_of(inst.word(3))].map(|ty| module.opcode_of(ty));
        if opcodes.contains(&Opcode::TypePointer) && opcodes.contains(&Opcode::TypeVector) {
            let since = Requirement::Since(
                Some(Version::V1_5),
                &[Extension::SPV_KHR_physical_storage_buffer],
            );
            self.need(Specified, since, "OpBitcast between a pointer and a vector");
        }
    }

    fn texel_access(&mut self, inst: Inst<'a>, image_word: usize, operands_word: usize) {
        let module = self.module;
        let Type::Image(ty) = module.ty(module.type_of(inst.word(image_word))) else { return };
        let (name, image) = (inst.name(), image(&ty));
        if let Some(any) = image.for_shape().filter(|_| image.storage) {
            self.capability(Checked, any, format_args!("{name} on a {} image", ty.dim));
        }

        if image.storage && image.multisampled && image.arrayed {
            self.capability(
                Checked,
                &[C::ImageMSArray],
                format_args!("{name} on layers of samples"),
            );
        }
        if self.is_shader
            && ty.format == ImageFormat::Unknown
            && let Some(any) = image.for_unknown_format(inst.opcode())
        {
            self.capability(
                CheckedInVulkan,
                any,
                format_args!("{name} on an image with no format"),
            );
        }
        if ImageOperands(inst.word(operands_word)).contains(ImageOperands::Lod) {
            let any = if self.is_shader { &[C::ImageReadWriteLodAMD] } else { &[C::ImageMipmap] };
            self.capability(Specified, any, format_args!("{name} with a level"));
        }
    }

    fn atomic(&mut self, instruction: Instruction, inst: Inst<'a>) {
        let (_, ty) = atomic_operands(self.module, inst);
        if let Some(scalar) = scalar(self.module, ty) {
            if let Some(any) = scalar.for_atomic(inst.opcode()) {
                self.capability(
                    Checked,
                    any,
                    format_args!("{instruction} on {}", describe(scalar)),
                );
            }
        } else if self.module.opcode_of(ty) == Opcode::TypeVector {
            self.capability(
                Specified,
                &[C::AtomicFloat16VectorNV],
                format_args!("{instruction} on a vector"),
            );
        }
    }

    fn integer_dot(&mut self, instruction: Instruction, inst: Inst<'a>) {
        let module = self.module;
        let any = types::for_integer_dot(match module.ty(module.type_of(inst.word(3))) {
            Type::Vector { element, count } => {
                scalar(module, element).map(|scalar| (count, scalar))
            }
            Type::Other(Opcode::TypeVectorIdEXT) => {
                module.def(module.type_of(inst.word(3))).and_then(|def| {
                    let count = module.int_constant(def.word(3)).unwrap_or(0) as u32;
                    Some((count, scalar(module, def.word(2))?))
                })
            }
            _ => None,
        });
        self.capability(Checked, any, format_args!("{instruction} on these operands"));
    }

    fn ray_flags(&mut self, id: Id) {
        match self.module.int_constant(id) {
            Some(flags) => self.enumerants(Possible, OperandKind::RayFlags, flags as u32),
            None => {
                let any = &[C::RayTraversalPrimitiveCullingKHR];
                self.capability(Possible, any, "ray flags that are not constant");
            }
        }
    }

    fn broadcast(&mut self, instruction: Instruction, lane: Id) {
        let lane = Instruction::core(self.module.opcode_of(lane));
        if lane.is_some_and(|lane| lane.class() != Class::ConstantCreation) {
            self.need(
                Specified,
                Requirement::version(Version::V1_5),
                format_args!("{instruction} from a lane that is not constant"),
            );
        }
    }

    fn spec_constant_op(&mut self, inst: Inst<'a>) {
        let is_new = inst.word(3) == u32::from(Opcode::UConvert.0);
        if is_new && self.is_shader && !self.has_vendor_arithmetic(NumberType::Int(16)) {
            let cause = "OpUConvert of a specialization constant";
            self.need(Specified, Requirement::version(Version::V1_4), cause);
        }
    }
}
