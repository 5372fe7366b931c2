//! The ops of the `bufferization` dialect that are left once tensors have become memrefs.

use spirelet_form::{Form, Notation, SEGMENT_SIZES, many};
use spirelet_ir::{Dialect, DialectId, Type};

use crate::classes::{ANY_MEMREF, BOOL};
use crate::memref::CAST;
use crate::operands;

ops! {
    Bufferization "bufferization":
    Clone "clone" CLONE,
    Dealloc "dealloc" DEALLOC,
}

pub(crate) static DIALECT: Dialect = Dialect::new(DialectId::Bufferization, "bufferization", &OPS);

/// It makes a new buffer each time, so it is not pure as a cast is.
const CLONE: Form = Form { traits: Form::EMPTY.traits, name_result: None, ..CAST };

/// It frees each memref whose condition holds, unless a retained one shares its memory. Each result
/// says whether a retained memref kept one from being freed.
const DEALLOC: Form = Form {
    operands: &[
        many("memrefs", ANY_MEMREF),
        many("conditions", BOOL),
        many("retained", ANY_MEMREF),
    ],
    results: &[many("owned", BOOL)],
    text: Notation::Template(
        "{ ($memrefs : &memrefs) if ($conditions)}{ retain ($retained : &retained)}#",
    ),
    complete: Some(|p, state| {
        let counts = state.get_attr(p.ir, SEGMENT_SIZES).and_then(|it| p.ir.as_dense_array(it));
        state.results.resize(counts.map_or(0, |it| it[2] as usize), Type::I1);
        Ok(())
    }),
    rule: Some(|ir, op| {
        let count = |slot| operands(ir, op, slot).len();
        require!(
            count("memrefs") == count("conditions"),
            ir,
            op,
            "needs a condition for each memref"
        );
        let fits = count("retained") == ir.results(op).len();
        require!(fits, ir, op, "needs a result for each memref that it retains");
        Ok(())
    }),
    ..Form::EMPTY
};
