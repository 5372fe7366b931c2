//! Declares constant tensors, whose members are tensors of one rank less.

use spirelet_grammar::Opcode;
use spirelet_ir::{Attr, Result, Type};
use spirelet_words::Id;

use super::{Exporter, Words};

impl Exporter<'_> {
    /// A tensor of these extents from the bits of all its scalars, or of one that is repeated.
    pub(super) fn tensor(&mut self, element: Type, extents: &[Attr], bits: &[u64]) -> Result<Id> {
        let Some((&outer, inner)) = extents.split_first() else {
            return self.scalar(element, bits.first().copied().unwrap_or_default().into());
        };
        let (rank, shape) =
            (self.word_constant(extents.len() as u32, false)?, self.shape_constant(extents)?);
        let operands = [self.type_id(element)?, rank, shape];
        let ty = self.plain_type(Opcode::TypeTensorARM, &operands)?;
        if *bits == [0] {
            return self.shared_constant(Opcode::ConstantNull, ty, &[]);
        }
        let count = self.word(outer)? as usize;
        self.check_length(count)?;
        let mut members = Words::new();
        for part in bits.chunks((bits.len() / count.max(1)).max(1)) {
            members.push(self.nested(|this| this.tensor(element, inner, part))?);
        }
        if let [only] = *members {
            members.resize(count, only);
        }
        self.shared_constant(Opcode::ConstantComposite, ty, &members)
    }
}
