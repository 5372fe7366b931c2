//! How a kernel's arguments travel: each memref as a storage buffer, and all else as push constants.
//!
//! The compiler and every runner read the same [`Signature`], which depends on the kernel's type alone
//! and never on the target.

use std::fmt;

use spirelet_dialect::attrs::{INTERFACE_VAR_ABI, InterfaceVarAbi};
use spirelet_ir::limits::KERNEL_LANES;
use spirelet_ir::{DimSize, Error, FloatKind, Ir, Op, Result, Type, TypeData};
use spirelet_sources::memref;

/// What a launch fixes before a kernel is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LaunchFacts {
    /// The threads of a workgroup, along each axis.
    pub block_size: [u32; 3],
    /// The size of `gpu.dynamic_shared_memory`.
    pub shared_bytes: Option<i64>,
    /// Whether two arguments share a buffer.
    pub has_aliases: bool,
}

/// A kernel, and the way that it is called.
#[derive(Clone, Debug)]
pub struct Signature {
    /// The name of its entry point.
    pub name: String,
    /// Its function.
    pub op: Op,
    /// The launch that it is compiled for.
    pub launch: LaunchFacts,
    /// Its arguments.
    pub parameters: Vec<KernelArgument>,
    /// The size of its push constants.
    pub push_bytes: u32,
}

/// One argument of a kernel.
#[derive(Clone, Debug)]
pub struct KernelArgument {
    /// Its name in the source.
    pub name: Option<String>,
    /// The scalar that it is, or is made of.
    pub scalar: StoredScalar,
    /// `None` for a scalar.
    pub buffer: Option<MemrefArgument>,
    /// The offsets of its push constants: the scalar, or those of [`MemrefArgument::dynamic`].
    pub push_offsets: Vec<u32>,
    /// The scalar's type in the source.
    pub ty: Type,
}

/// A memref argument.
#[derive(Clone, Debug)]
pub struct MemrefArgument {
    /// Its descriptor set.
    pub set: u32,
    /// Its number in that set.
    pub binding: u32,
    /// The memref's extents.
    pub shape: Vec<DimSize>,
    /// The extents of an element that is a vector or a complex number.
    pub element_shape: Vec<i64>,
    /// Where its elements lie.
    pub layout: StridedLayout,
}

/// The offset and strides of a memref, in elements.
#[derive(Clone, Debug)]
pub struct StridedLayout {
    /// Where the first element is.
    pub offset: DimSize,
    /// The distance between neighbours along each axis.
    pub strides: Vec<DimSize>,
    /// Whether the type spells the layout out. If not, it is row-major and follows from the sizes.
    pub is_written: bool,
}

/// A scalar as memory holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoredScalar {
    /// One byte that is 0 or 1.
    Bool,
    /// An integer of 8, 16, 32 or 64 bits, or in a buffer of 4: two to a byte, the low half first.
    Int(u32),
    /// An integer of 32 bits.
    Index,
    /// A float of 16, 32 or 64 bits, or in a buffer of 8.
    Float(FloatKind),
}

impl StoredScalar {
    pub(super) fn of(ir: &Ir, ty: Type) -> Option<Self> {
        match *ir.type_data(ty) {
            TypeData::Int { width: 1, .. } => Some(Self::Bool),
            TypeData::Int { width: width @ (4 | 8 | 16 | 32 | 64), .. } => Some(Self::Int(width)),
            TypeData::Index => Some(Self::Index),
            TypeData::Float(kind) if matches!(kind.width(), 8 | 16 | 32 | 64) => {
                Some(Self::Float(kind))
            }
            _ => None,
        }
    }

    /// Its size, in whole bytes.
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int(width) => width.div_ceil(8) as usize,
            Self::Index => 4,
            Self::Float(kind) => kind.width() as usize / 8,
        }
    }
}

impl fmt::Display for StoredScalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("i1"),
            Self::Int(width) => write!(f, "i{width}"),
            Self::Index => f.write_str("index"),
            Self::Float(kind) => f.write_str(kind.name()),
        }
    }
}

impl StridedLayout {
    pub(super) fn of(ir: &Ir, ty: Type) -> Result<Self> {
        let is_written = matches!(ir.type_data(ty), TypeData::MemRef { layout: Some(_), .. });
        let (strides, offset) = memref::strides_and_offset(ir, ty).ok_or_else(|| {
            Error::new(format!(
                "`{}` has no rank, or a layout that is not strided",
                ir.type_text(ty)
            ))
        })?;
        Ok(Self { offset, strides, is_written })
    }
}

impl MemrefArgument {
    /// Of an offset, sizes and strides, those that the type leaves open: the sizes, then the
    /// offset, then the strides.
    pub fn dynamic<T: Copy>(&self, offset: T, sizes: &[T], strides: &[T]) -> Vec<T> {
        let mut pairs: Vec<(&DimSize, &T)> = self.shape.iter().zip(sizes).collect();
        if self.layout.is_written {
            pairs.push((&self.layout.offset, &offset));
            pairs.extend(self.layout.strides.iter().zip(strides));
        }
        pairs.into_iter().filter(|(fixed, _)| fixed.is_none()).map(|(_, &it)| it).collect()
    }

    /// What each value of [`dynamic`](Self::dynamic) is called.
    pub(super) fn dynamic_names(&self) -> Vec<String> {
        let list = |what| Vec::from_iter((0..self.shape.len()).map(|axis| (what, Some(axis))));
        let name = |(what, axis): (&str, Option<usize>)| {
            axis.map_or(what.to_owned(), |axis| format!("{what}{axis}"))
        };
        self.dynamic(("offset", None), &list("size"), &list("stride"))
            .into_iter()
            .map(name)
            .collect()
    }

    /// The sizes of a row-major memref of `i4`, given an array of its bytes. The array may have any
    /// shape where the type fixes every size. Otherwise it has the memref's, with the last halved.
    pub fn sizes_in_nibbles(&self, shape: &[usize]) -> Option<Vec<i64>> {
        let wanted = Vec::from_iter(
            self.shape.iter().copied().chain(self.element_shape.iter().copied().map(Some)),
        );
        let bytes = shape.iter().product::<usize>() as i64;
        let given = shape
            .iter()
            .zip(1..)
            .map(|(&size, axis)| size as i64 * if axis == shape.len() { 2 } else { 1 });
        let fits = match self.span() {
            Some(span) => bytes == (span + 1) / 2,
            None => {
                wanted.len() == shape.len()
                    && wanted.iter().zip(given.clone()).all(|(a, b)| a.is_none_or(|a| a == b))
            }
        };
        let sizes =
            self.shape.iter().zip(given.chain(std::iter::repeat(0))).map(|(a, b)| a.unwrap_or(b));
        (fits && !self.layout.is_written).then(|| sizes.collect())
    }

    /// How many scalars make one element.
    pub fn lanes(&self) -> i64 {
        self.element_shape.iter().product()
    }

    /// How many scalars the buffer spans, if the type says.
    pub(super) fn span(&self) -> Option<i64> {
        let mut last = self.layout.offset?;
        for (&size, &stride) in self.shape.iter().zip(&self.layout.strides) {
            last = last.checked_add((size? - 1).checked_mul(stride?.max(0))?)?;
        }
        last.checked_add(1)?.checked_mul(self.lanes())
    }
}

impl KernelArgument {
    /// Writes the bits of this argument's push constants into their places.
    pub fn push(&self, constants: &mut [u8], values: &[u64]) {
        let bytes = if self.buffer.is_some() { 4 } else { self.scalar.bytes() };
        for (&offset, value) in self.push_offsets.iter().zip(values) {
            constants[offset as usize..][..bytes].copy_from_slice(&value.to_le_bytes()[..bytes]);
        }
    }
}

impl Signature {
    /// The signature of the kernel `op`, whose entry point is called `name`.
    pub fn new(ir: &Ir, op: Op, name: String, launch: LaunchFacts) -> Result<Self> {
        let ty = ir.attr(op, "function_type").and_then(|ty| ir.as_function_type(ir.as_type(ty)?));
        let Some((inputs, [])) = ty else { return Err(ir.error(op, "must return nothing")) };
        let mut signature = Self { name, op, launch, parameters: Vec::new(), push_bytes: 0 };
        for &ty in inputs {
            signature.add_parameter(ir, ty).map_err(|error| error.at(ir.place(op)))?;
        }
        Ok(signature)
    }

    fn add_parameter(&mut self, ir: &Ir, ty: Type) -> Result<()> {
        let position = self.parameters.len();
        let (scalar_type, buffer) = match ir.type_data(ty) {
            TypeData::MemRef { shape, element, .. } => {
                let (scalar, lanes) = scalars_of(ir, *element)?;
                let halves = (scalar != *element).then(|| vec![lanes as i64]);
                let element_shape = ir
                    .static_shape(*element)
                    .map(|it| it.into_vec())
                    .or(halves)
                    .unwrap_or_default();
                let ((set, binding), layout) =
                    (self.binding(ir, position)?, StridedLayout::of(ir, ty)?);
                let shape = shape.as_deref().unwrap_or_default().to_vec();
                (scalar, Some(MemrefArgument { set, binding, shape, element_shape, layout }))
            }
            _ => (ty, None),
        };
        let needs_buffer = |it| {
            matches!(it, StoredScalar::Int(4))
                || matches!(it, StoredScalar::Float(kind) if kind.width() == 8)
        };
        let scalar =
            StoredScalar::of(ir, scalar_type).filter(|&it| buffer.is_some() || !needs_buffer(it));
        let scalar = scalar.ok_or_else(|| {
            let message = format!("argument {position} has type `{}`", ir.type_text(ty));
            Error::new(message + ", which cannot be passed to a kernel")
                .with_help("pass i1, index, integers of 8 to 64 bits or floats of 16 to 64, or memrefs of those, of i4 or of 8-bit floats")
        })?;
        let (count, bytes) = match &buffer {
            Some(buffer) => (buffer.dynamic_names().len(), 4),
            None => (1, scalar.bytes().max(4) as u32),
        };
        let mut place = || {
            self.push_bytes = self.push_bytes.next_multiple_of(bytes) + bytes;
            self.push_bytes - bytes
        };
        let push_offsets = (0..count).map(|_| place()).collect();
        let argument = ir.body(self.op).and_then(|body| ir.arguments(body).get(position));
        let name = argument.and_then(|&it| ir.value_name(it)).map(|it| ir.text(it).into_owned());
        self.parameters.push(KernelArgument {
            name,
            scalar,
            buffer,
            push_offsets,
            ty: scalar_type,
        });
        Ok(())
    }

    /// The set and binding of an argument: those it asks for, or else 0 and its position.
    fn binding(&self, ir: &Ir, position: usize) -> Result<(u32, u32)> {
        let attrs = ir.attr(self.op, "arg_attrs").and_then(|all| ir.as_array(all)?.get(position));
        let asked = attrs.and_then(|&attrs| ir.lookup(ir.as_dict(attrs)?, INTERFACE_VAR_ABI));
        let asked = asked.and_then(|abi| InterfaceVarAbi::from_attr(ir, abi));
        let (set, binding) = asked.map_or((0, position as u32), |abi| (abi.set, abi.binding));
        let mut buffers = self.parameters.iter().filter_map(|it| it.buffer.as_ref());
        if buffers.any(|it| (it.set, it.binding) == (set, binding)) {
            return Err(Error::new(format!("two arguments are at set {set}, binding {binding}")));
        }
        Ok((set, binding))
    }
}

/// The bits that a scalar of some width takes in memory. A boolean takes a byte.
pub(super) fn stored_width(width: i64) -> i64 {
    if width == 4 { width } else { width.max(8).cast_unsigned().next_power_of_two().cast_signed() }
}

/// The type and number of the scalars in a value of type `ty`, which is not a memref.
pub(super) fn scalars_of(ir: &Ir, ty: Type) -> Result<(Type, usize)> {
    let refuse = |why: &str| Error::new(format!("the type `{}` {why}", ir.type_text(ty)));
    match *ir.type_data(ty) {
        TypeData::Int { width: 1..=64, .. } | TypeData::Index | TypeData::Float(_) => Ok((ty, 1)),
        TypeData::Complex(half) => Ok((half, 2)),
        TypeData::Vector { element, scalable: 0, .. } | TypeData::Tensor { element, .. } => {
            let (scalar, each) = scalars_of(ir, element)?;
            let count = ir.element_count(ty).ok_or_else(|| refuse("has no fixed size"))?;
            match count.saturating_mul(each) {
                count @ 1..=KERNEL_LANES => Ok((scalar, count)),
                _ => Err(refuse(&format!("must have from 1 to {KERNEL_LANES} elements"))),
            }
        }
        _ => Err(refuse("cannot be compiled")),
    }
}
