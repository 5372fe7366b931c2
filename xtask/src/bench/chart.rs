//! Draws each job's speed against its peer as an SVG bar chart.

use std::fmt::{self, Write};

use super::commands::TimedJob;

const LABEL_WIDTH: f64 = 380.0;
const BAR_WIDTH: f64 = 320.0;
const ROW_HEIGHT: usize = 24;
const TOP: usize = 40;

pub fn draw(rows: &[TimedJob]) -> Result<String, fmt::Error> {
    let ratio = |row: &TimedJob| row.times.peer / row.times.one_core;
    let scale = BAR_WIDTH / rows.iter().map(ratio).fold(1.0, f64::max);
    let height = TOP + rows.len() * ROW_HEIGHT + 10;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='{height}' \
         font-family='sans-serif' font-size='13' fill='#222'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='{LABEL_WIDTH}' y='22' font-weight='bold'>Times as fast as the peer, on one core</text>\n"
    );
    for (number, row) in rows.iter().enumerate() {
        let (top, width) = (TOP + number * ROW_HEIGHT, ratio(row) * scale);
        let (baseline, label_end, bar_end) =
            (top + 13, LABEL_WIDTH - 8.0, LABEL_WIDTH + width + 6.0);
        let label = format!("{}, {}, against {}", row.job, row.input, row.peer);
        writeln!(svg, "<text x='{label_end}' y='{baseline}' text-anchor='end'>{label}</text>")?;
        writeln!(
            svg,
            "<rect x='{LABEL_WIDTH}' y='{top}' width='{width:.0}' height='17' fill='#3b6ea5'/>"
        )?;
        writeln!(svg, "<text x='{bar_end:.0}' y='{baseline}'>{:.1}×</text>", ratio(row))?;
    }
    Ok(svg + "</svg>\n")
}
