//! Pictures of a function's control flow.
//!
//! A `Drawing` says what is in the picture: boxes of code, the frames of the constructs around
//! them, and edges. DOT is that written out. For SVG it is laid out here, frame by frame.

mod code;
mod dot;
mod drawing;
mod layout;
mod svg;

use spirelet_ir::{Ir, Op, Result};

use self::drawing::Drawing;

/// A file format for pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureFormat {
    /// Laid out, for any browser.
    Svg,
    /// For Graphviz to lay out.
    Dot,
}

/// The picture of `function`. The boxes quote `text`, which the printer wrote and `ir` was read from.
pub fn draw(ir: &Ir, function: Op, text: &str, format: PictureFormat) -> Result<String> {
    let drawing = Drawing::of(ir, function, text)?;
    Ok(match format {
        PictureFormat::Svg => svg::write(&drawing, &layout::lay_out(&drawing)),
        PictureFormat::Dot => dot::write(&drawing),
    })
}
