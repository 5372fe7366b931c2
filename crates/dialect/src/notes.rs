//! The notes that hold what `mlir-opt` would drop from an op.
//!
//! A few of MLIR's custom forms have no dictionary. It reads such an op's attributes from the generic
//! form, and then prints the op without them. So those are written after the op:
//!
//! ```text
//! spirv.SpecConstantComposite @size (@x, @y, @z) : vector<3xi32>
//! "spirv.mlir.decorate"() {of = "spirv.SpecConstantComposite", built_in = "WorkgroupSize"} : () -> ()
//! ```
//!
//! If the op has a result, the note takes it as an operand, and need not be next to the op.

use spirelet_ir::{Ir, Op, Result, TextNotes};

use crate::{op, types};

pub(crate) const NOTES: TextNotes = TextNotes {
    kind: op::mlir::Decorate,
    choose: types::notes::choose,
    print: types::notes::print,
    absorb: |ir, root| absorb(ir, root).and_then(|()| types::notes::absorb(ir, root)),
};

fn absorb(ir: &mut Ir, root: Op) -> Result<()> {
    // Most texts have no such note, and need no walk.
    let Some(key) = ir.find_ident(TextNotes::SUBJECT) else { return Ok(()) };
    let named = |note| Some((note, ir.as_string(ir.attr(note, TextNotes::SUBJECT)?)?));
    let notes = ir.walk(root).filter(|&it| ir.kind(it) == op::mlir::Decorate).filter_map(named);
    for (note, name) in Vec::from_iter(notes) {
        let value = ir.operands(note).first().copied();
        let subject = value.map_or(ir.prev_op(note), |value| ir.defining_op(value));
        match subject.filter(|&it| ir.name(it).as_bytes() == ir.bytes(name)) {
            Some(subject) => {
                for (name, value) in ir.entries(ir.attrs(note)).to_vec() {
                    if name != key {
                        let name = ir.text(name).into_owned();
                        ir.set_attr(subject, &name, value);
                    }
                }
            }
            // Another tool has folded the op away, and its decorations do not carry over.
            None if value.is_some() => {}
            None => {
                let name = ir.text(name);
                return Err(ir.error(note, format!("must follow a `{}`", name.escape_debug())));
            }
        }
        ir.erase(note);
    }
    Ok(())
}
