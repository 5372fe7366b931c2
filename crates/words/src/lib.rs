//! SPIR-V binaries as instructions and operands.
