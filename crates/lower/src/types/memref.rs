//! Turns a memref type into a pointer to the memory that it spans.

use spirelet_dialect::types;
use spirelet_grammar::{Capability, Dim, ImageFormat, StorageClass};
use spirelet_ir::{ImageType, Ir, Member, Signedness, SpirvType, StructBody, Type, TypeData};
use spirelet_sources::memref::strides_and_offset;

use super::{TypeConverter, array, refuse};
use crate::refusal::Lowered;

/// The storage class that a memref type names as its memory space.
pub(crate) fn storage_class(ir: &Ir, memref: Type) -> Lowered<StorageClass> {
    let class = match *ir.type_data(memref) {
        TypeData::MemRef { space: Some(space), .. } => ir.as_spirv_enum(space, StorageClass::KIND),
        _ => None,
    };
    let problem = "has no storage class: run `--map-memref-spirv-storage-class` first";
    class.map(StorageClass).ok_or_else(|| refuse(ir, memref, problem))
}

impl TypeConverter {
    /// Shaders wrap the array in a block. Kernels point at the array, or at its first element.
    pub(super) fn memref(&self, ir: &mut Ir, ty: Type) -> Lowered<Type> {
        let class = storage_class(ir, ty)?;
        let TypeData::MemRef { shape: Some(_), element, .. } = *ir.type_data(ty) else {
            return Err(refuse(ir, ty, "has no rank"));
        };
        if class == StorageClass::Image {
            return image(ir, ty, element);
        }
        let (stored, element_bits) = self.stored_element(ir, element, class)?;
        let stored_bits = size_in_bits(ir, stored);
        let stride = class.has_explicit_layout().then_some(stored_bits / 8);
        let is_kernel = self.vce.capabilities.contains(Capability::Kernel);
        let memory = match ir.static_shape(ty) {
            Some(shape) => {
                let bits = span(ir, ty, &shape)?.saturating_mul(element_bits.into());
                array(ir, ty, stored, bits.div_ceil(stored_bits.into()), stride)?
            }
            None if is_kernel => stored,
            None => types::runtime_array(ir, stored, stride)?,
        };
        let pointee = if is_kernel { memory } else { block(ir, memory, stride.map(|_| 0)) };
        Ok(ir.pointer_type(pointee, class))
    }

    /// The type of the array's elements, and how many bits one of the memref's takes. Elements
    /// that the target cannot store are packed into wider ones.
    fn stored_element(
        &self,
        ir: &mut Ir,
        element: Type,
        class: StorageClass,
    ) -> Lowered<(Type, u32)> {
        let element = match element {
            Type::I1 if self.options.bool_bits == 8 => Type::I8,
            Type::I1 => return Err("only `bool-num-bits=8` can store a boolean".into()),
            _ if ir.element_type(element) == Type::INDEX => {
                ir.with_element_type(element, self.index_type())
            }
            _ => element,
        };
        let lane = ir.element_type(element);
        if lane != element && ir.bit_width(lane).is_some_and(|width| width < 8) {
            return Err(refuse(ir, element, "has lanes of less than a byte, so it has no layout"));
        }
        Ok((self.numeric(ir, element, Some(class))?, size_in_bits(ir, element)))
    }
}

/// The size of a number or vector as an array element. Three lanes take the room of four.
fn size_in_bits(ir: &Ir, ty: Type) -> u32 {
    let (lanes, scalar) = match *ir.type_data(ty) {
        TypeData::Complex(part) => (2, part),
        _ => ir.as_vector_type(ty).unwrap_or((1, ir.element_type(ty))),
    };
    lanes.next_power_of_two() * ir.bit_width(scalar).unwrap_or(32)
}

/// How many elements lie between the start of the memory and the end of the memref's last row.
fn span(ir: &Ir, ty: Type, shape: &[i64]) -> Lowered<u64> {
    if shape.contains(&0) {
        return Ok(0);
    }
    let measure = || {
        let (strides, offset) = strides_and_offset(ir, ty)?;
        let (mut rows, mut last) = (1u64, 0u64);
        for (&extent, stride) in shape.iter().zip(strides) {
            let (extent, stride) = (u64::try_from(extent).ok()?, u64::try_from(stride?).ok()?);
            rows = rows.max(extent.saturating_mul(stride));
            last = last.saturating_add((extent - 1).saturating_mul(stride));
        }
        Some(rows.max(last.saturating_add(1)).saturating_add(u64::try_from(offset?).ok()?))
    };
    measure().ok_or_else(|| refuse(ir, ty, "needs a constant offset and strides, none negative"))
}

fn block(ir: &mut Ir, memory: Type, offset: Option<u32>) -> Type {
    let members = [Member { offset, ..Member::new(memory) }].into();
    ir.spirv_type(SpirvType::Struct(StructBody { members, ..StructBody::default() }))
}

/// A memref in the `Image` class is a sampled image with one channel.
fn image(ir: &mut Ir, ty: Type, element: Type) -> Lowered<Type> {
    const DEPTH_UNKNOWN: u32 = 2;
    const NEEDS_SAMPLER: u32 = 1;
    let dim = match ir.type_data(ty) {
        TypeData::MemRef { shape: Some(shape), .. } if (1..=3).contains(&shape.len()) => {
            [Dim::Dim1D, Dim::Dim2D, Dim::Dim3D][shape.len() - 1]
        }
        _ => return Err(refuse(ir, ty, "is an image, which has 1, 2 or 3 dimensions")),
    };
    let format = match (element, ir.as_int_type(element)) {
        (Type::F16, _) => ImageFormat::R16f,
        (Type::F32, _) => ImageFormat::R32f,
        (_, Some((16, Signedness::Unsigned))) => ImageFormat::R16ui,
        (_, Some((32, Signedness::Unsigned))) => ImageFormat::R32ui,
        (_, Some((16, _))) => ImageFormat::R16i,
        (_, Some((32, _))) => ImageFormat::R32i,
        _ => return Err(refuse(ir, element, "has no image format")),
    };
    let image = ir.spirv_type(SpirvType::Image(ImageType {
        sampled_type: element,
        dim: dim.0,
        depth: DEPTH_UNKNOWN,
        arrayed: 0,
        multisampled: 0,
        sampled: NEEDS_SAMPLER,
        format: format.0,
        access: None,
    }));
    let sampled = ir.spirv_type(SpirvType::SampledImage(image));
    Ok(ir.pointer_type(sampled, StorageClass::UniformConstant))
}
