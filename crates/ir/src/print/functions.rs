//! The signature that every function-like op shares.

use super::Printer;
use crate::{Dict, Op, Type};

impl Printer<'_> {
    /// The attributes that [`function_signature`](Self::function_signature) shows.
    pub const SIGNATURE_ATTRS: [&'static str; 4] =
        ["sym_name", "function_type", "arg_attrs", "res_attrs"];

    /// Prints `@name(%a: i32 {attrs}) -> (f32 {attrs})`. Any block arguments past those of the
    /// function's type are left to the caller.
    pub fn function_signature(&mut self, op: Op) -> Option<&mut Self> {
        let ir = self.ir;
        let (inputs, results) = ir.as_function_type(ir.as_type(ir.attr(op, "function_type")?)?)?;
        let input_attrs = self.dicts(op, "arg_attrs", inputs.len())?;
        let result_attrs = self.dicts(op, "res_attrs", results.len())?;
        let arguments = match ir.body(op) {
            Some(body) => ir.arguments(body).get(..inputs.len())?,
            None => &[],
        };
        if ir.regions(op).len() != 1 || ir.types_of(arguments).zip(inputs).any(|(a, &b)| a != b) {
            return None;
        }
        self.symbol(ir.symbol_name(op)?).text("(");
        self.separated(inputs.iter().enumerate(), |p, (at, &ty)| match arguments.get(at) {
            Some(&argument) => p
                .value(argument)
                .text(": ")
                .type_with_attrs(ty, input_attrs.get(at))
                .argument_location(argument),
            None => p.type_with_attrs(ty, input_attrs.get(at)),
        });
        self.text(")");
        Some(match results {
            [] => self,
            _ if result_attrs.iter().all(|&dict| dict == Dict::EMPTY) => {
                self.text(" -> ").result_types(results.iter().copied())
            }
            _ => self
                .text(" -> (")
                .separated(results.iter().zip(&result_attrs), |p, (&ty, dict)| {
                    p.type_with_attrs(ty, Some(dict))
                })
                .text(")"),
        })
    }

    /// Prints ` { … }` if the function has a body.
    pub fn function_body(&mut self, op: Op) -> &mut Self {
        match self.ir.regions(op) {
            &[body] if self.ir.body(op).is_some() => self.text(" ").region(body),
            _ => self,
        }
    }

    /// The array of `count` dictionaries in an attribute, or nothing if it is absent.
    fn dicts(&self, op: Op, name: &str, count: usize) -> Option<Vec<Dict>> {
        let Some(attr) = self.ir.attr(op, name) else { return Some(Vec::new()) };
        let items = self.ir.as_array(attr).filter(|items| items.len() == count)?;
        items.iter().map(|&item| self.ir.as_dict(item)).collect()
    }

    fn type_with_attrs(&mut self, ty: Type, dict: Option<&Dict>) -> &mut Self {
        let ir = self.ir;
        match dict {
            None | Some(&Dict::EMPTY) => self.ty(ty),
            Some(&dict) => self.ty(ty).text(" ").dict(ir.entries(dict).iter().copied()),
        }
    }
}
