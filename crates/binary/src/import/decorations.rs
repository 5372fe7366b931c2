//! Turns decorations into the attributes of ops, and into parts of types.

use hashbrown::HashSet;
use spirelet_dialect::attrs::{CacheControl, DECORATION, Linkage};
use spirelet_dialect::signature;
use spirelet_grammar::{Decoration, Instruction, LinkageType, OperandKind};
use spirelet_ir::{Attr, Dict, Ident, OpState, Result, Type, TypeDecoration};
use spirelet_words::Id;

use super::Importer;
use crate::names::{DECORATION_PREFIX, PARAMETER_NAME, decoration_attribute};

/// The decorations that MLIR's one attribute for a parameter can hold.
const PARAMETER_DECORATIONS: [Decoration; 5] = [
    Decoration::Aliased,
    Decoration::Restrict,
    Decoration::AliasedPointer,
    Decoration::RestrictPointer,
    Decoration::RelaxedPrecision,
];

impl<'a> Importer<'a> {
    /// The decorations by number, each once.
    pub(super) fn type_decorations(
        &mut self,
        all: &[spirelet_words::Decorated<'a>],
    ) -> Result<Vec<TypeDecoration>> {
        let (mut decorations, mut seen) = (Vec::with_capacity(all.len()), HashSet::new());
        for it in
            all.iter().filter(|it| all.len() == 1 || seen.insert((it.decoration, it.parameters)))
        {
            let operands = self.module.operands(it.inst);
            let params =
                operands.iter().filter(|operand| operand.is_parameter).map(|operand| match operand
                    .kind
                {
                    _ if operand.is_id() => self.reference(operand.word(), None, it.inst),
                    OperandKind::BuiltIn
                        if self.quirks.numbers_built_ins && it.member.is_some() =>
                    {
                        Ok(self.ir.int_attr(Type::I32, operand.word()))
                    }
                    _ => Ok(self.literal(operand)),
                });
            decorations.push(TypeDecoration {
                decoration: it.decoration,
                params: params.collect::<Result<_>>()?,
            });
        }
        decorations.sort_by_key(|it| it.decoration);
        Ok(decorations)
    }

    /// Gives the op for `instruction` the decorations of `id`.
    #[inline]
    pub(super) fn decorate(
        &mut self,
        state: &mut OpState,
        id: Id,
        instruction: Option<Instruction>,
    ) -> Result<()> {
        if !self.notes(id).is_decorated() {
            return Ok(());
        }
        for (decoration, value) in self.decoration_values(id)? {
            let mut name = self.decoration_name(decoration, false);
            if instruction.is_some_and(|it| signature::has_attribute(it, self.ir.bytes(name))) {
                name = self.decoration_name(decoration, true);
            }
            state.add_entries(&[(name, value)]);
        }
        Ok(())
    }

    /// The attributes of a function's parameter. One with no value to carry its name has it here.
    pub(super) fn parameter_attrs(&mut self, id: Id, has_value: bool) -> Result<Dict> {
        let name = self.name(id).filter(|_| !has_value && !self.quirks.drops_inner_names);
        if name.is_none() && !self.notes(id).is_decorated() {
            return Ok(Dict::EMPTY);
        }
        let (mut values, mut entries) = (self.decoration_values(id)?, Vec::new());
        let position = |wanted| values.iter().position(|(decoration, _)| *decoration == wanted);
        if let Some(at) = PARAMETER_DECORATIONS.into_iter().find_map(position) {
            let value = self.ir.spirv_enum_attr(OperandKind::Decoration, values.remove(at).0.0);
            entries.push((self.ir.ident(DECORATION), value));
        }
        entries
            .extend(values.into_iter().map(|(it, value)| (self.decoration_name(it, true), value)));
        entries.extend(
            name.map(|name| (self.ir.ident(PARAMETER_NAME), self.ir.string_attr(name.to_vec()))),
        );
        Ok(self.ir.dict(entries))
    }

    fn decoration_name(&mut self, decoration: Decoration, has_prefix: bool) -> Ident {
        let prefix = if has_prefix { DECORATION_PREFIX } else { "" };
        let name = || self.ir.ident(format!("{prefix}{}", decoration_attribute(decoration)));
        *self.known.decoration_names.entry((decoration, has_prefix)).or_insert_with(name)
    }

    /// One attribute for each kind of decoration on `id`.
    fn decoration_values(&mut self, id: Id) -> Result<Vec<(Decoration, Attr)>> {
        let all = self.module.decorations(id);
        let decorations = self.type_decorations(all)?;
        let groups = decorations.chunk_by(|a, b| a.decoration == b.decoration);
        let value = |group: &[TypeDecoration]| {
            let decoration = group[0].decoration;
            let mut same = all.iter().filter(|it| it.decoration == decoration);
            let value = match (decoration, group) {
                (Decoration::CacheControlLoadINTEL | Decoration::CacheControlStoreINTEL, _) => {
                    let is_store = decoration == Decoration::CacheControlStoreINTEL;
                    let controls = same.filter_map(|it| it.parameters.first_chunk()).map(
                        |&[level, control]| {
                            CacheControl { is_store, level, control }.to_attr(self.ir)
                        },
                    );
                    let controls: Vec<_> = controls.collect();
                    self.ir.array_attr(controls)
                }
                (Decoration::LinkageAttributes, [only]) => {
                    let kind =
                        same.next().and_then(|it| it.parameters.last()).map(|&it| LinkageType(it));
                    let linkage = self.ir.as_string(only.params[0]).zip(kind);
                    linkage
                        .map_or(Attr::UNIT, |(name, kind)| Linkage { name, kind }.to_attr(self.ir))
                }
                (_, [only]) => match *only.params {
                    [] => Attr::UNIT,
                    [param] => param,
                    _ => self.ir.array_attr(only.params.clone()),
                },
                _ => {
                    let each: Vec<_> =
                        group.iter().map(|it| self.ir.array_attr(it.params.clone())).collect();
                    self.ir.array_attr(each)
                }
            };
            (decoration, value)
        };
        Ok(groups.map(value).collect())
    }
}
