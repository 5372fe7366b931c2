//! Writing a picture in Graphviz's language, with a cluster for each frame.

use std::fmt::Write;

use crate::drawing::Drawing;

pub fn write(drawing: &Drawing) -> String {
    let mut dot = format!(
        "digraph {{\n  graph [label=\"{}\", labelloc=t, labeljust=l, fontname=monospace];\n  \
         node [shape=box, style=filled, fillcolor=white, fontname=monospace, height=0.1];\n  \
         edge [fontname=monospace];\n",
        escaped(&drawing.title)
    );
    let mut members = vec![Vec::new(); drawing.frames.len()];
    drawing.boxes.iter().enumerate().for_each(|(index, code)| members[code.frame].push(index));
    write_frame(&mut dot, drawing, &members, 0);
    for (index, code) in drawing.boxes.iter().enumerate() {
        for exit in &code.exits {
            let (target, label) = (exit.target, escaped(&exit.label));
            let back = if target <= index { ", constraint=false, color=darkorange3" } else { "" };
            _ = writeln!(dot, "  b{index} -> b{target} [label=\"{label}\"{back}];");
        }
    }
    dot + "}\n"
}

fn write_frame(dot: &mut String, drawing: &Drawing, members: &[Vec<usize>], frame: usize) {
    for &index in &members[frame] {
        let lines = drawing.boxes[index].lines.iter().map(|line| escaped(&line.plain()) + "\\l");
        _ = writeln!(dot, "  b{index} [label=\"{}\"];", String::from_iter(lines));
    }
    for (index, inner) in drawing.frames.iter().enumerate().skip(frame + 1) {
        if inner.parent == frame {
            let (title, [fill, border]) = (inner.title, inner.colours());
            _ = writeln!(
                dot,
                "  subgraph cluster_{index} {{ graph [label={title}, style=\"rounded,filled\", \
                 fillcolor=\"{fill}\", color=\"{border}\"];"
            );
            write_frame(dot, drawing, members, index);
            *dot += "  }\n";
        }
    }
}

/// Graphviz expands both backslash escapes and HTML entities in a label.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
