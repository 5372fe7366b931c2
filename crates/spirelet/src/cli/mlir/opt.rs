//! `opt`: parse, run passes, print.

use std::sync::Arc;

use super::flags::{self, Flags};
use super::{Arguments, answer_query, for_each_part, read};
use crate::cli::{Outcome, io};

pub fn opt(arguments: Arguments) -> Outcome {
    let flags = Flags::parse(arguments.words)?;
    if let Some(answered) = answer_query(&flags, flags::common_help) {
        return answered;
    }
    if let Some((name, _)) = flags.steps.first() {
        return Err(flags::unknown(name, [].into_iter()));
    }
    let source = Arc::new(io::read(flags.input.as_deref())?);
    let output = for_each_part(&flags, &source, &flags.separator(true), |part| {
        let module = read(&flags, &source, part)?;
        Ok((spirelet_ir::print(&module.ir, module.root, flags.print) + "\n").into_bytes())
    })?;
    io::write_text(flags.output.as_deref(), &output)
}
