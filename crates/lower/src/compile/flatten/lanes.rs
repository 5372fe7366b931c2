//! Positions in a vector whose lanes are listed in row-major order.

/// Every position in a shape, in row-major order. A scalar has one.
pub(super) fn positions(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> + '_ {
    (0..shape.iter().product()).map(move |mut lane: i64| {
        let mut position = vec![0; shape.len()];
        for (at, &size) in position.iter_mut().zip(shape).rev() {
            (*at, lane) = (lane % size, lane / size);
        }
        position
    })
}

/// The lane at a position.
pub(super) fn lane(shape: &[i64], position: impl IntoIterator<Item = i64>) -> usize {
    shape.iter().zip(position).fold(0, |lane, (&size, at)| lane * size + at) as usize
}
