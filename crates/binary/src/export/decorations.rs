//! Writes names, and the decorations that an op's other attributes stand for.

use smallvec::smallvec;
use spirelet_dialect::attrs::{CacheControl, DECORATION, Linkage};
use spirelet_dialect::op;
use spirelet_dialect::signature::{self, SIGNED_CONSTANTS};
use spirelet_grammar::{
    Capability, Category, Decoration, Extension, Instruction, ModuleSection, Opcode, OperandKind,
    Quantifier, Version,
};
use spirelet_ir::{
    Attr, AttrData, Dict, FloatKind, Ident, Result, SpirvType, Type, TypeData, Value,
};
use spirelet_words::Id;

use super::{Exporter, Words};
use crate::classes::MORE_OPERANDS;
use crate::names::{
    self, AFTER_TERMINATOR, BEFORE_LABEL, BEFORE_PARAMETER, BEFORE_VARIABLE, DECORATION_PREFIX,
    FORWARD_REFS, IMPORT_NAME, RESULT_TYPE, SYMBOL,
};

/// The attributes of any op that are neither operands nor decorations.
const GENERAL: &[&str] = &[
    AFTER_TERMINATOR,
    BEFORE_LABEL,
    BEFORE_PARAMETER,
    BEFORE_VARIABLE,
    MORE_OPERANDS.name,
    SYMBOL,
    RESULT_TYPE,
    IMPORT_NAME,
    FORWARD_REFS,
    SIGNED_CONSTANTS,
    "sym_visibility",
    // A lowered kernel keeps these from its `gpu.func`.
    "kernel",
    "workgroup_attributions",
    "known_block_size",
    "known_grid_size",
    "known_cluster_size",
    "arg_attrs",
    "res_attrs",
];

impl Exporter<'_> {
    pub(super) fn name(&mut self, id: Id, name: Option<&[u8]>) -> Result<()> {
        let Some(name) = name.filter(|name| !name.is_empty()) else { return Ok(()) };
        let mut words = smallvec![id];
        self.string(name, &mut words)?;
        self.emit(ModuleSection::Names, Opcode::Name, &words)
    }

    /// Names a symbol or a struct. MLIR knows no suffixes, and takes the whole handle.
    pub(super) fn name_handle(&mut self, id: Id, handle: &[u8]) -> Result<()> {
        self.name(
            id,
            if self.quirks.knows_no_suffixes { Some(handle) } else { names::source_name(handle) },
        )
    }

    #[inline(always)]
    pub(super) fn name_value(&mut self, id: Id, value: Value) -> Result<()> {
        match self.ir.value_name(value) {
            Some(name)
                if !self.quirks.drops_inner_names
                    && !self.is_only_stored(self.ir.type_of(value)) =>
            {
                self.name(id, Some(self.ir.bytes(name)))
            }
            _ => Ok(()),
        }
    }

    /// Whether `ty` is an 8- or 16-bit type that this shader may move but not compute with.
    /// Validators allow no other mention of such a value, not even its name.
    fn is_only_stored(&self, ty: Type) -> bool {
        let column = match self.ir.as_spirv_type(ty) {
            Some(&SpirvType::Matrix { column, .. }) => column,
            _ => ty,
        };
        let scalar = self.ir.as_vector_type(column).map_or(column, |(_, component)| component);
        let arithmetic = match self.ir.type_data(scalar) {
            TypeData::Int { width: 8, .. } => Capability::Int8,
            TypeData::Int { width: 16, .. } => Capability::Int16,
            TypeData::Float(FloatKind::F16) => Capability::Float16,
            _ => return false,
        };
        self.declares(Capability::Shader) && !self.declares(arithmetic)
    }

    /// Decorates `target` with each of `attrs` that is not an operand of `instruction` or among
    /// `others`. A target of 0 stands for an op with no result.
    pub(super) fn decorate(
        &mut self,
        target: Id,
        attrs: Dict,
        instruction: Option<Instruction>,
        others: &[&str],
    ) -> Result<()> {
        for &(name, value) in self.ir.entries(attrs) {
            let text = self.ir.bytes(name);
            if instruction.is_some_and(|it| signature::has_attribute(it, text))
                || others.iter().chain(GENERAL).any(|other| other.as_bytes() == text)
            {
                continue;
            }
            let (decoration, value) = if text == DECORATION.as_bytes() {
                (Decoration(self.enumerant(OperandKind::Decoration, value)?), Attr::UNIT)
            } else if text.contains(&b'.') && !text.starts_with(DECORATION_PREFIX.as_bytes())
                || matches!(self.ir.attr_data(value), AttrData::Opaque(..))
            {
                // It belongs to some dialect, and means nothing in a binary.
                continue;
            } else {
                (self.decoration_named(name)?, value)
            };
            if target == 0 {
                return Err(self.error(format!("has no result to decorate with {decoration}")));
            }
            if decoration.needs_group_on_parameter() && self.ir.kind(self.op) == op::mlir::Func {
                self.decorate_through_group(target, decoration)?;
            } else {
                self.decorate_with(target, decoration, value)?;
            }
        }
        Ok(())
    }

    fn decorate_through_group(&mut self, target: Id, decoration: Decoration) -> Result<()> {
        let group = self.out.fresh_id();
        self.emit(ModuleSection::Annotations, Opcode::Decorate, &[group, decoration.0])?;
        self.emit(ModuleSection::Annotations, Opcode::DecorationGroup, &[group])?;
        self.emit(ModuleSection::Annotations, Opcode::GroupDecorate, &[group, target])
    }

    fn decoration_named(&mut self, name: Ident) -> Result<Decoration> {
        if let Some(&decoration) = self.known.decorations.get(&name) {
            return Ok(decoration);
        }
        let text = self.ir.text(name);
        let text = text.strip_prefix(DECORATION_PREFIX).unwrap_or(&text);
        let decoration = names::decoration_of(text).ok_or_else(|| {
            let all = OperandKind::Decoration.enumerants().iter();
            let known: Vec<_> =
                all.map(|it| names::decoration_attribute(Decoration(it.value))).collect();
            self.error(format!("has the attribute {text:?}, which is no operand and no decoration"))
                .suggest(text, known.iter().map(String::as_str))
        })?;
        self.known.decorations.insert(name, decoration);
        Ok(decoration)
    }

    /// `value` is `unit`, one parameter, an array of them, or an array with an entry for each time
    /// that the decoration occurs.
    fn decorate_with(&mut self, target: Id, decoration: Decoration, value: Attr) -> Result<()> {
        let ir = self.ir;
        let is_whole =
            |&it: &Attr| ir.as_array(it).is_some() || CacheControl::from_attr(ir, it).is_some();
        let one = [value];
        let occurrences = match ir.as_array(value) {
            Some(items) if items.first().is_some_and(is_whole) => items,
            _ => &one,
        };
        for occurrence in occurrences {
            let params = match ir.as_array(*occurrence) {
                Some(params) => params,
                None if *occurrence == Attr::UNIT => &[],
                None => std::slice::from_ref(occurrence),
            };
            let (opcode, mut words) = self.decoration(None, decoration, params)?;
            words.insert(0, target);
            self.emit(ModuleSection::Annotations, opcode, &words)?;
        }
        Ok(())
    }

    /// The instruction for one decoration, without its target.
    pub(super) fn decoration(
        &mut self,
        member: Option<u32>,
        decoration: Decoration,
        params: &[Attr],
    ) -> Result<(Opcode, Words)> {
        let grammar = decoration.enumerant().map_or(&[][..], |it| it.parameters);
        let mut words: Words = member.into_iter().chain([decoration.0]).collect();
        let only = params.first().copied().filter(|_| params.len() == 1);
        if let Some(linkage) = only.and_then(|it| Linkage::from_attr(self.ir, it)) {
            self.string(self.ir.bytes(linkage.name), &mut words)?;
            words.push(linkage.kind.0);
        } else if let Some(control) = only.and_then(|it| CacheControl::from_attr(self.ir, it)) {
            words.extend([control.level, control.control]);
        } else {
            let repeated = grammar.last().filter(|last| last.quantifier == Quantifier::Variadic);
            if repeated.is_none() && params.len() != grammar.len() {
                let (wanted, found) = (grammar.len(), params.len());
                return Err(self.error(format!(
                    "gives {decoration} {found} parameters, but it takes {wanted}"
                )));
            }
            for (operand, &param) in grammar.iter().chain(repeated.into_iter().cycle()).zip(params)
            {
                self.attribute(operand.kind, param, None, &mut words)?;
            }
        }
        let has_id = grammar.iter().any(|it| it.kind.category() == Category::Id);
        let is_text =
            !grammar.is_empty() && grammar.iter().all(|it| it.kind == OperandKind::LiteralString);
        let opcode = match member {
            None if has_id => Opcode::DecorateId,
            Some(_) if has_id => Opcode::MemberDecorateIdEXT,
            None if is_text && self.has_decorate_string() => Opcode::DecorateString,
            Some(_) if is_text && self.has_decorate_string() => Opcode::MemberDecorateString,
            None => Opcode::Decorate,
            Some(_) => Opcode::MemberDecorate,
        };
        Ok((opcode, words))
    }

    fn has_decorate_string(&self) -> bool {
        let providers =
            Instruction::core(Opcode::DecorateString).map(|it| it.availability().extensions);
        let provides = |name: &Ident| {
            Extension::from_name(&self.ir.text(*name))
                .is_some_and(|it| providers.unwrap_or_default().contains(&it))
        };
        self.declared
            .requires
            .as_ref()
            .is_none_or(|vce| vce.version >= Version::V1_4 || vce.extensions.iter().any(provides))
    }
}
