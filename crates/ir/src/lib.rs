//! Ops, types and attributes, with their parser and printer.
