//! Writing a picture that has been laid out as SVG.

use std::fmt::Write;

use spirelet_tokens::TokenKind;

use crate::code::columns;
use crate::drawing::{CodeBox, Drawing};
use crate::layout::{BOX_PADDING, CELL, Child, FrameLayout, Point, Rectangle, Stroke, ports};

const TITLE_HEIGHT: f32 = 26.0;

const HEAD: &str = r##"<style>
text{font:12px "DejaVu Sans Mono",Menlo,Consolas,monospace;fill:#1f2328}
.op{font-weight:bold}.value{fill:#0550ae}.symbol{fill:#8250df}.literal{fill:#116329}.note{fill:#656d76}
.block{fill:#fff;stroke:#57606a}.edge,.back{fill:none;stroke:#424a53;stroke-width:1.2}.back{stroke:#c77700}
</style>
<marker id="arrow" markerUnits="userSpaceOnUse" markerWidth="7" markerHeight="7" refX="3.5" refY="7"><path d="M0 0h7l-3.5 7z" fill="#424a53"/></marker>
<rect width="100%" height="100%" fill="#fff"/>"##;

pub fn write(drawing: &Drawing, layouts: &[FrameLayout]) -> String {
    let width = layouts[0].size[0].max((columns(&drawing.title) + 4) as f32 * CELL[0]);
    let (size, title) =
        (format!("{width:.0} {:.0}", layouts[0].size[1] + TITLE_HEIGHT), escaped(&drawing.title));
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xml:space=\"preserve\" width=\"{width:.0}\" \
         viewBox=\"0 0 {size}\">\n<title>{title}</title>\n{HEAD}\n\
         <text x=\"12\" y=\"18\" class=\"op\">{title}</text>\n"
    );
    let mut corners = vec![[0.0, TITLE_HEIGHT]; layouts.len()];
    for (index, (frame, layout)) in drawing.frames.iter().zip(layouts).enumerate() {
        let corner @ [x, y] = corners[index];
        if index > 0 {
            let ([width, height], [fill, border]) = (layout.size, frame.colours());
            _ = writeln!(
                svg,
                "<rect x=\"{x:.0}\" y=\"{y:.0}\" width=\"{width:.0}\" height=\"{height:.0}\" rx=\"8\" \
                 fill=\"{fill}\" stroke=\"{border}\"/><text x=\"{:.0}\" y=\"{:.0}\" text-anchor=\"end\" \
                 style=\"fill:{border}\">{}</text>",
                x + width - BOX_PADDING,
                y + CELL[1],
                frame.title
            );
        }
        layout.strokes.iter().for_each(|stroke| write_stroke(&mut svg, stroke, corner));
        for &(child, Rectangle { corner, size }) in &layout.children {
            let corner = [x + corner[0], y + corner[1]];
            match child {
                Child::Frame(inner) => corners[inner] = corner,
                Child::Box(code) => {
                    write_box(&mut svg, &drawing.boxes[code], Rectangle { corner, size })
                }
            }
        }
    }
    svg + "</svg>\n"
}

fn write_stroke(svg: &mut String, stroke: &Stroke, corner: Point) {
    let points = Vec::from_iter(stroke.points.iter().map(|[x, y]| [x + corner[0], y + corner[1]]));
    let class = if stroke.closes_cycle { "back" } else { "edge" };
    _ = write!(svg, "<path class=\"{class}\" d=\"M{:.0} {:.0}", points[0][0], points[0][1]);
    for (&[from_x, from_y], &[x, y]) in points.iter().zip(&points[1..]) {
        // The curve arrives early, so that an arrowhead sits on a straight end.
        let end = if stroke.has_arrow { y - 6.0 } else { y };
        let middle = (from_y + end) / 2.0;
        _ = match stroke.closes_cycle || from_x == x {
            true => write!(svg, "L{x:.0} {y:.0}"),
            false => {
                write!(svg, "C{from_x:.0} {middle:.0} {x:.0} {middle:.0} {x:.0} {end:.0}V{y:.0}")
            }
        };
    }
    *svg += if stroke.has_arrow { "\" marker-end=\"url(#arrow)\"/>\n" } else { "\"/>\n" };
}

fn write_box(svg: &mut String, code: &CodeBox, place: Rectangle) {
    let Rectangle { corner: [x, y], size: [width, height] } = place;
    _ = writeln!(
        svg,
        "<rect class=\"block\" x=\"{x:.0}\" y=\"{y:.0}\" width=\"{width:.0}\" height=\"{height:.0}\" rx=\"3\"/>"
    );
    let baseline = |line: usize| y + BOX_PADDING + (line as f32 + 0.8) * CELL[1];
    for (number, line) in code.lines.iter().enumerate() {
        _ = write!(svg, "<text x=\"{:.0}\" y=\"{:.0}\">", x + BOX_PADDING, baseline(number));
        for (kind, text) in &line.0 {
            _ = match class_of(*kind) {
                Some(class) => write!(svg, "<tspan class=\"{class}\">{}</tspan>", escaped(text)),
                None => svg.write_str(&escaped(text)),
            };
        }
        *svg += "</text>\n";
    }
    for (port, exit) in ports(code, width).zip(&code.exits).filter(|(_, it)| !it.label.is_empty()) {
        _ = writeln!(
            svg,
            "<text class=\"note\" x=\"{:.0}\" y=\"{:.0}\" text-anchor=\"middle\">{}</text>",
            x + port,
            baseline(code.lines.len()) + 2.0,
            escaped(&exit.label)
        );
    }
}

fn class_of(kind: TokenKind) -> Option<&'static str> {
    match kind {
        TokenKind::OpName => Some("op"),
        TokenKind::Value => Some("value"),
        TokenKind::Symbol => Some("symbol"),
        TokenKind::Number | TokenKind::String => Some("literal"),
        TokenKind::Comment => Some("note"),
        _ => None,
    }
}

/// Names from the module stand only between tags, and never in an attribute.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
