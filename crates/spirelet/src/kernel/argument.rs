//! What is passed to a kernel.

use std::fmt;

use spirelet_dispatch::{Filter, Sampler, Wrap};

use super::array::Array;
use super::number::Number;
use super::{Buffer, Element, element};

/// The value of an argument.
pub(crate) enum Given {
    Number(Number),
    /// One for each of a run of parameters, such as the lanes of a vector.
    Numbers(Vec<Number>),
    Array(Array),
    Resident(Buffer),
    /// Nothing but the argument's sampler.
    Sampler,
}

/// Copies a kernel's results to the caller's slice.
type WriteBack<'a> = Box<dyn FnOnce(Vec<u8>) + 'a>;

/// One argument for [`Device::run`](crate::Device::run).
///
/// A slice or a [`Buffer`] serves for a buffer, for an image, and for what an address points to.
pub struct Argument<'a> {
    pub(crate) name: Option<String>,
    pub(crate) given: Given,
    pub(crate) sampler: Option<Sampler>,
    /// Whether an array is updated after the run.
    pub(crate) is_result: bool,
    write_back: Option<WriteBack<'a>>,
}

impl<'a> Argument<'a> {
    pub(crate) fn new(given: Given) -> Self {
        Self { name: None, given, sampler: None, is_result: false, write_back: None }
    }

    /// A scalar. It is converted to the parameter's type, which must be able to hold it.
    pub fn scalar<T: Element>(value: T) -> Self {
        Self::new(Given::Number(element::dtype::<T>().read(&element::to_bytes(&[value]))))
    }

    /// A buffer that starts with these elements, in row-major order. Changes to it are dropped.
    pub fn input<T: Element>(elements: &[T]) -> Self {
        let array = Array::new(element::dtype::<T>(), None, element::to_bytes(elements));
        Self::new(Given::Array(array))
    }

    /// A buffer that starts with these elements, and is copied back to them after the run.
    pub fn in_out<T: Element>(elements: &'a mut [T]) -> Self {
        Self::input(elements).returning(move |bytes| {
            elements.iter_mut().zip(element::from_bytes(&bytes)).for_each(|(old, new)| *old = new);
        })
    }

    pub(super) fn returning(self, write_back: impl FnOnce(Vec<u8>) + 'a) -> Self {
        Self { is_result: true, write_back: Some(Box::new(write_back)), ..self }
    }

    /// A buffer that is on the device already, and stays there. Nothing is copied.
    pub fn buffer(buffer: &Buffer) -> Self {
        Self::new(Given::Resident(buffer.clone()))
    }

    /// A sampler that is declared apart from any image. It must be [`named`](Self::named).
    pub fn sampler(filter: Filter, wrap: Wrap) -> Self {
        Self::new(Given::Sampler).with_sampler(filter, wrap)
    }

    /// Says which parameter this is for. Arguments with no name fill the others in order.
    ///
    /// The name is that of a kernel's argument, a variable, a block or a member, or else
    /// `SET.BINDING`. `name[2]` is one element of a vector or of an array of descriptors.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    /// Gives a buffer its shape, which an image and a memref with several `?` sizes need.
    #[must_use]
    pub fn with_shape(mut self, shape: &[usize]) -> Self {
        match &mut self.given {
            Given::Array(array) => array.ty.shape = Some(shape.to_vec()),
            Given::Resident(buffer) => buffer.ty.shape = Some(shape.to_vec()),
            Given::Number(_) | Given::Numbers(_) | Given::Sampler => {}
        }
        self
    }

    /// Says how a sampled image is read. Without this, it is linear and clamped, or for an image of
    /// integers nearest and clamped.
    #[must_use]
    pub fn with_sampler(self, filter: Filter, wrap: Wrap) -> Self {
        Self { sampler: Some(Sampler { filter, wrap }), ..self }
    }

    pub(super) fn finish(self) {
        if let (Given::Array(array), Some(write_back)) = (self.given, self.write_back) {
            write_back(array.bytes);
        }
    }
}

impl fmt::Debug for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.given {
            Given::Number(number) => write!(f, "Argument({number:?})"),
            Given::Numbers(numbers) => write!(f, "Argument({numbers:?})"),
            Given::Array(it) => write!(f, "Argument({} bytes of {})", it.bytes.len(), it.ty.dtype),
            Given::Resident(buffer) => write!(f, "Argument({buffer:?})"),
            Given::Sampler => write!(f, "Argument({:?})", self.sampler.unwrap_or_default()),
        }
    }
}
