//! Finds the global variables that an entry point has to list.

use hashbrown::{HashMap, HashSet};
use spirelet_grammar::{StorageClass, Version};
use spirelet_ir::{Ident, Ir, Op, SymbolTable};

use crate::{op, types};

/// The storage class of a global variable, typed or untyped. Any other op has none.
pub fn variable_class(ir: &Ir, global: Op) -> Option<StorageClass> {
    let ty = match ir.kind(global) {
        op::mlir::GlobalVariable => ir.attr(global, "type"),
        op::UntypedVariableKHR => ir.attr(global, "result_type"),
        _ => None,
    };
    types::storage_class(ir, ir.as_type(ty?)?)
}

/// Answers for the functions of one module, and reads each function only once.
#[derive(Default)]
pub struct Interfaces {
    /// The functions and variables that each one names, in order.
    references: HashMap<Op, Vec<Ident>>,
}

impl Interfaces {
    /// The variables that `function` and its callees use, as far as `version` lists them.
    pub fn of(
        &mut self,
        ir: &Ir,
        symbols: &SymbolTable,
        function: Op,
        version: Version,
    ) -> Vec<Ident> {
        let (mut pending, mut seen, mut found) = (vec![function], HashSet::new(), Vec::new());
        while let Some(user) = pending.pop() {
            for &name in self.references.entry(user).or_insert_with(|| references(ir, user)).iter()
            {
                let Some(global) = symbols.get(name).filter(|_| seen.insert(name)) else {
                    continue;
                };
                if variable_class(ir, global).is_some_and(|class| class.is_listed_in(version)) {
                    found.push(name);
                }
                pending.push(global);
            }
        }
        found
    }
}

fn references(ir: &Ir, user: Op) -> Vec<Ident> {
    let named = |op| match ir.kind(op) {
        op::mlir::AddressOf => ir.attr(op, "variable"),
        op::mlir::ValueOf => ir.attr(op, "symbol"),
        op::FunctionCall => ir.attr(op, "callee"),
        op::mlir::GlobalVariable => ir.attr(op, "initializer"),
        _ => None,
    };
    ir.walk(user).filter_map(|op| ir.as_symbol(named(op)?)).collect()
}
