//! Names and declares the globals that patterns put at the start of the nearest module.

use spirelet_dialect::op;
use spirelet_ir::{Attr, AttrData, Block, Cursor, Op, OpState, Traits, Type, Value};

use super::{Lowered, Lowering};

impl Lowering<'_> {
    fn module_body(&self) -> Lowered<Block> {
        let mut outer = self.ir.ancestors(self.op).skip(1);
        let module = outer.find(|&op| self.ir.has_trait(op, Traits::SYMBOL_TABLE));
        Ok(module.and_then(|op| self.ir.body(op)).ok_or("it is in no module")?)
    }

    /// Runs `build` with the cursor at the start of the module.
    pub fn declare(&mut self, build: impl FnOnce(&mut Self) -> Op) -> Lowered<Op> {
        Ok(self.at(Cursor::Start(self.module_body()?), build))
    }

    /// Whether the module defines a symbol.
    pub fn is_defined(&self, name: &str) -> Lowered<bool> {
        let mut ops = self.ir.ops(self.module_body()?);
        let name = self.ir.find_ident(name);
        Ok(name.is_some() && ops.any(|op| self.ir.symbol_name(op) == name))
    }

    /// An unused name: `stem`, then how many of the module's ops `counts`. The newest such name
    /// is near the start and says how many lie beyond it, so the search is short.
    pub fn numbered_name(&self, stem: &str, counts: impl Fn(Op) -> bool) -> Lowered<String> {
        let number_of = |op| -> Option<u32> {
            self.ir.text(self.ir.symbol_name(op)?).strip_prefix(stem)?.parse().ok()
        };
        let mut number = 0;
        for op in self.ir.ops(self.module_body()?) {
            if let Some(newest) = number_of(op) {
                number += u64::from(newest) + 1;
                break;
            }
            number += u64::from(counts(op));
        }
        while self.is_defined(&format!("{stem}{number}"))? {
            number += 1;
        }
        Ok(format!("{stem}{number}"))
    }

    /// A string attribute and a symbol attribute, to define `name` and to refer to it.
    pub fn symbol(&mut self, name: &str) -> (Attr, Attr) {
        let name = self.ir.ident(name);
        (self.ir.intern_attr(AttrData::String(name)), self.ir.symbol_attr(name))
    }

    /// The start of a global called `name`, for the caller to complete and add.
    pub fn global(&mut self, name: &str, pointer: Type) -> OpState {
        let (name, ty) = (self.symbol(name).0, self.ir.type_attr(pointer));
        OpState::new(op::mlir::GlobalVariable).attr("sym_name", name).attr("type", ty)
    }

    /// A pointer to the global called `name`.
    pub fn address_of(&mut self, name: &str, pointer: Type) -> Value {
        let (_, symbol) = self.symbol(name);
        self.value(OpState::new(op::mlir::AddressOf).attr("variable", symbol), pointer)
    }
}
