//! What a kernel takes, from its source or else from its binary.

use std::fmt;

use spirelet_ir::{FloatKind, Type};
use spirelet_layout::MemberLayout;
use spirelet_lower::compile::{self as abi, Buffer, Layout};
use spirelet_needs::Shader;
use spirelet_words::{Error, Module};

/// The type of a scalar parameter, or of a buffer's elements. Integers have no sign, as in MLIR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// `i1`, which takes one byte in a buffer.
    Bool,
    /// An 8-bit integer.
    I8,
    /// A 16-bit integer.
    I16,
    /// A 32-bit integer.
    I32,
    /// A 64-bit integer.
    I64,
    /// `index`, which has 32 bits on a device.
    Index,
    /// An IEEE 16-bit float.
    F16,
    /// The upper half of an `f32`.
    BF16,
    /// A 32-bit float.
    F32,
    /// A 64-bit float.
    F64,
}

/// One parameter of a [`Kernel`](crate::Kernel): a scalar or a buffer.
#[derive(Clone)]
pub struct Parameter {
    pub(crate) abi: abi::Parameter,
    pub(crate) known: Known,
}

/// How much is known about a buffer's contents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Known {
    /// Its scalar, shape and layout, from a memref.
    All,
    /// That it holds one kind of scalar.
    Scalar,
    Nothing,
}

impl Parameter {
    pub(super) fn typed(abi: abi::Parameter) -> Self {
        Self { abi, known: Known::All }
    }

    /// Its name in the source.
    pub fn name(&self) -> Option<&str> {
        self.abi.name.as_deref()
    }

    /// The scalar that it is or holds. A block with members of several types has none.
    pub fn scalar(&self) -> Option<Scalar> {
        (self.known != Known::Nothing).then_some(match self.abi.scalar {
            abi::Scalar::Bool => Scalar::Bool,
            abi::Scalar::Int(4 | 8) => Scalar::I8,
            abi::Scalar::Float(kind) if kind.width() == 8 => Scalar::I8,
            abi::Scalar::Int(16) => Scalar::I16,
            abi::Scalar::Int(32) => Scalar::I32,
            abi::Scalar::Int(_) => Scalar::I64,
            abi::Scalar::Index => Scalar::Index,
            abi::Scalar::Float(FloatKind::F16) => Scalar::F16,
            abi::Scalar::Float(FloatKind::BF16) => Scalar::BF16,
            abi::Scalar::Float(FloatKind::F32) => Scalar::F32,
            abi::Scalar::Float(_) => Scalar::F64,
        })
    }

    /// The descriptor set and binding of a buffer. A scalar has none.
    pub fn binding(&self) -> Option<(u32, u32)> {
        self.abi.buffer.as_ref().map(|buffer| (buffer.set, buffer.binding))
    }

    /// The shape of the array that a memref takes, with `None` for `?`. The lanes of a vector
    /// element are its last axes. Scalars, and the buffers of a binary, have no shape.
    pub fn shape(&self) -> Option<Vec<Option<usize>>> {
        let buffer = self.abi.buffer.as_ref().filter(|_| self.known == Known::All)?;
        let extents =
            buffer.shape.iter().copied().chain(buffer.element_shape.iter().copied().map(Some));
        Some(extents.map(|extent| extent.map(|it| it as usize)).collect())
    }

    /// The byte offsets of its push constants. A scalar has one. A memref has a `u32` for each
    /// `?` in its type: the sizes, then the offset, then the strides.
    pub fn push_offsets(&self) -> &[u32] {
        &self.abi.push_offsets
    }
}

/// The name and type, such as `x: memref<?x4xf32>`.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.name() {
            write!(f, "{name}: ")?;
        }
        let extent = |it: &Option<usize>| it.map_or("?x".to_owned(), |it| format!("{it}x"));
        let scalar = self.abi.scalar;
        match (self.binding(), self.shape()) {
            (None, _) => write!(f, "{scalar}"),
            (_, Some(shape)) => {
                write!(f, "memref<{}{scalar}>", String::from_iter(shape.iter().map(extent)))
            }
            _ if self.known == Known::Scalar => write!(f, "buffer of {scalar}"),
            _ => f.write_str("buffer"),
        }
    }
}

impl fmt::Debug for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Parameter({self})")
    }
}

/// The buffers of a binary, then the scalars of its push constants.
pub(super) fn reflect(shader: &Shader) -> Result<Vec<Parameter>, Error> {
    /// Far more than any device has. It bounds the number of scalars.
    const MOST_PUSH_BYTES: u64 = 1 << 16;
    let module = Module::parse(shader.words())?;
    let mut parameters = Vec::new();
    for it in shader.bindings() {
        let mut scalars = Vec::new();
        leaves(&it.block.members, &mut |member| {
            scalars.push(scalar_of(&module, member).map(|it| it.0))
        });
        let scalar = scalars
            .first()
            .copied()
            .flatten()
            .filter(|&it| scalars.iter().all(|&other| other == Some(it)));
        let layout = Layout { offset: Some(0), strides: Vec::new(), is_written: false };
        let (shape, element_shape) = (Vec::new(), Vec::new());
        let buffer = Buffer { set: it.set, binding: it.binding, shape, element_shape, layout };
        let name = it.block.name.clone().or_else(|| it.block.type_name.clone());
        parameters.push(foreign(name, scalar, Some(buffer), Vec::new()));
    }
    if let Some(block) = shader.push_constants() {
        let is_small = block.size <= MOST_PUSH_BYTES;
        if !is_small || push_constants(&module, &block.members, 0, &mut parameters).is_none() {
            let offset = block.variable.and_then(|id| module.def_offset(id)).unwrap_or(0);
            let message =
                format!("push constants must be numbers, in at most {MOST_PUSH_BYTES} bytes");
            return Err(Error { offset, instruction: Some("OpVariable"), message });
        }
    }
    Ok(parameters)
}

fn foreign(
    name: Option<String>,
    scalar: Option<abi::Scalar>,
    buffer: Option<Buffer>,
    push_offsets: Vec<u32>,
) -> Parameter {
    let known = scalar.map_or(Known::Nothing, |_| Known::Scalar);
    let scalar = scalar.unwrap_or(abi::Scalar::Int(8));
    Parameter { abi: abi::Parameter { name, scalar, buffer, push_offsets, ty: Type::NONE }, known }
}

fn leaves(members: &[MemberLayout], visit: &mut impl FnMut(&MemberLayout)) {
    for member in members {
        if member.members.is_empty() { visit(member) } else { leaves(&member.members, visit) }
    }
}

/// The scalar of a number, vector or matrix, and how many of it lie side by side.
fn scalar_of(module: &Module<'_>, member: &MemberLayout) -> Option<(abi::Scalar, u64)> {
    use spirelet_words::Type;
    let column = match module.ty(member.ty) {
        Type::Matrix { column, .. } => column,
        _ => member.ty,
    };
    let scalar = match module.ty(module.scalar_of(column)) {
        Type::Int { width: width @ (8 | 16 | 32 | 64), .. } => abi::Scalar::Int(width),
        Type::Float { width: 16, encoding: None } => abi::Scalar::Float(FloatKind::F16),
        Type::Float { width: 16, .. } => abi::Scalar::Float(FloatKind::BF16),
        Type::Float { width: 32, .. } => abi::Scalar::Float(FloatKind::F32),
        Type::Float { width: 64, .. } => abi::Scalar::Float(FloatKind::F64),
        _ => return None,
    };
    Some((scalar, member.element_size / scalar.bytes() as u64))
}

/// Adds each scalar in `members`, which lie `shift` bytes after their first copies.
fn push_constants(
    module: &Module<'_>,
    members: &[MemberLayout],
    shift: u64,
    all: &mut Vec<Parameter>,
) -> Option<()> {
    for member in members {
        let mut shifts = vec![shift];
        for &(count, stride) in member.arrays.iter().chain(&member.matrix) {
            (stride > 0 && count.saturating_mul(shifts.len() as u64) <= member.size)
                .then_some(())?;
            shifts =
                shifts.iter().flat_map(|it| (0..count).map(move |at| it + at * stride)).collect();
        }
        for shift in shifts {
            if !member.members.is_empty() {
                push_constants(module, &member.members, shift, all)?;
                continue;
            }
            let (scalar, lanes) = scalar_of(module, member)?;
            for lane in 0..lanes {
                let offset = member.offset + shift + lane * scalar.bytes() as u64;
                all.push(foreign(
                    member.name.clone(),
                    Some(scalar),
                    None,
                    vec![offset.try_into().ok()?],
                ));
            }
        }
    }
    Some(())
}
