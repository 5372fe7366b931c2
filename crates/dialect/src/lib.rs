//! The SPIR-V dialect: its types, attributes and ops.
