//! The signature that every function-like op shares.

use super::{NamedArgument, Parser};
use crate::{Attr, AttrData, Dict, Error, OpState, Result, Type};

/// What a function's body needs from its signature.
#[derive(Debug, Default)]
pub struct ParsedSignature<'a> {
    /// The arguments, or none if they were written as bare types.
    pub arguments: Vec<NamedArgument<'a>>,
    /// The type of each argument.
    pub inputs: Vec<Type>,
    /// The type of each result.
    pub results: Vec<Type>,
}

impl<'a> Parser<'a> {
    /// Reads `@name` as the symbol that the op defines.
    pub fn defined_symbol(&mut self, state: &mut OpState) -> Result<()> {
        let name = self.symbol_name()?;
        state.set_attr("sym_name", self.ir.intern_attr(AttrData::String(name)));
        Ok(())
    }

    /// Reads `@name(%a: i32 {attrs}) -> (f32 {attrs})` into the attributes `sym_name`,
    /// `function_type`, `arg_attrs` and `res_attrs`.
    pub fn function_signature(&mut self, state: &mut OpState) -> Result<ParsedSignature<'a>> {
        self.defined_symbol(state)?;
        let (place, mut arguments) = (self.place(), Vec::new());
        let inputs = self.list("(", ")", |p| {
            if p.peek() != b'%' {
                let input = p.type_with_attrs()?;
                return p.trailing_location(place).map(|_| input);
            }
            let argument = p.argument_with(Self::optional_dict)?;
            arguments.push(argument);
            Ok((argument.ty, argument.attrs))
        })?;
        if !arguments.is_empty() && arguments.len() != inputs.len() {
            return Err(Error::new("either every argument has a name, or none has").at(place));
        }
        let results = match self.eat("->") {
            true if self.at("(") => self.list("(", ")", Self::type_with_attrs)?,
            true => vec![(self.ty()?, Dict::EMPTY)],
            false => Vec::new(),
        };
        state.set_attr("arg_attrs", self.dict_array(&inputs));
        state.set_attr("res_attrs", self.dict_array(&results));
        let types = |list: Vec<(Type, Dict)>| list.into_iter().map(|(ty, _)| ty).collect();
        let signature =
            ParsedSignature { arguments, inputs: types(inputs), results: types(results) };
        let ty = self.ir.function_type(&signature.inputs, &signature.results);
        state.set_attr("function_type", self.ir.type_attr(ty));
        Ok(signature)
    }

    /// Reads a function's body into `state`. A declaration has none, and gets an empty region.
    pub fn function_body(
        &mut self,
        state: &mut OpState,
        signature: &ParsedSignature<'a>,
    ) -> Result<()> {
        let region =
            if self.at("{") { self.region(&signature.arguments)? } else { self.ir.new_region() };
        state.regions.push(region);
        Ok(())
    }

    fn optional_dict(&mut self) -> Result<Dict> {
        if self.at("{") { self.dict() } else { Ok(Dict::EMPTY) }
    }

    fn type_with_attrs(&mut self) -> Result<(Type, Dict)> {
        Ok((self.ty()?, self.optional_dict()?))
    }

    fn dict_array(&mut self, list: &[(Type, Dict)]) -> Option<Attr> {
        list.iter().find(|(_, dict)| *dict != Dict::EMPTY)?;
        let dicts: Vec<_> =
            list.iter().map(|&(_, it)| self.ir.intern_attr(AttrData::Dict(it))).collect();
        Some(self.ir.array_attr(dicts))
    }
}
