//! Makes the laid-out twin of a type. One type under two rules has two twins.
//!
//! A type with no gap is its own twin. Any other is rebuilt from the twins of its parts, keeping
//! the offsets and strides that it has and taking the rest from the rule. A named struct gets its
//! name at once and its body later, which ends cycles through pointers. Each finished twin is then
//! checked, since what was given may not fit.

use hashbrown::HashMap;
use spirelet_grammar::{Decoration, StorageClass};
use spirelet_ir::{
    Error, Ident, Ir, Length, Member, Result, SpirvType, StructBody, Type, TypeData, TypeDecoration,
};
use spirelet_layout::{LayoutChecker, MatrixOrder, Measurer, StructLayout, Violation};

use super::gaps::{Gaps, has, holds_matrices, is_block_array, is_marked, rule_for, without_arrays};
use super::table::{IrTypes, matrix_order, measure, too_deep};
use super::{LayoutPolicy, LayoutRule};

pub(super) struct Assigner {
    pub gaps: Gaps,
    policy: LayoutPolicy,
    twins: HashMap<(Type, Option<LayoutRule>, MatrixOrder), Type>,
    blocks: HashMap<Type, Type>,
    /// Named twins that have no body yet, with the struct and rule that each stands for. Waiting
    /// until one is held by value lets a struct point to itself.
    bodiless: HashMap<Type, (Type, Option<LayoutRule>)>,
    /// The keys of `bodiless`, in a fixed order.
    pending: Vec<Type>,
    unchecked: Vec<Type>,
    measurer: Measurer<Type>,
    checker: LayoutChecker<Type>,
    depth: usize,
    names: TwinNames,
}

impl Assigner {
    pub fn new(ir: &Ir, policy: LayoutPolicy) -> Self {
        Self {
            gaps: Gaps::new(ir),
            policy,
            twins: HashMap::new(),
            blocks: HashMap::new(),
            bodiless: HashMap::new(),
            pending: Vec::new(),
            unchecked: Vec::new(),
            measurer: Measurer::default(),
            checker: LayoutChecker::default(),
            depth: 0,
            names: TwinNames::default(),
        }
    }

    /// `ty` as memory under `rule` holds it.
    pub fn in_memory(&mut self, ir: &mut Ir, ty: Type, rule: LayoutRule) -> Result<Type> {
        let twin = self.twin(ir, ty, Some(rule), MatrixOrder::default())?;
        self.unchecked.push(twin);
        self.settle(ir).map(|()| twin)
    }

    /// `ty` with a layout for whatever its pointers point to.
    pub fn as_value(&mut self, ir: &mut Ir, ty: Type) -> Result<Type> {
        let twin = self.twin(ir, ty, None, MatrixOrder::default())?;
        self.settle(ir).map(|()| twin)
    }

    /// The type of a global variable. Its outer arrays hold descriptors, so they have no stride.
    pub fn as_variable(&mut self, ir: &mut Ir, ty: Type) -> Result<Type> {
        let Some((pointee, class)) = ir.as_pointer_type(ty) else { return Ok(ty) };
        let Some(rule) = self.rule(ir, pointee, class) else { return self.as_value(ir, ty) };
        let inner = without_arrays(ir, pointee);
        if ir.struct_body(inner).is_none() {
            return Ok(ty);
        }
        let mut block = self.in_memory(ir, inner, rule)?;
        if self.policy.adds_blocks && lacks_block(ir, ty) {
            block =
                *self.blocks.entry(block).or_insert_with(|| as_block(ir, block, &mut self.names));
        }
        Ok(with_innermost(ir, ty, block))
    }

    fn rule(&self, ir: &Ir, pointee: Type, class: StorageClass) -> Option<LayoutRule> {
        rule_for(ir, pointee, class).map(|own| self.policy.rule.unwrap_or(own))
    }

    fn settle(&mut self, ir: &mut Ir) -> Result<()> {
        while let Some(twin) = self.pending.pop() {
            self.give_body(ir, twin)?;
        }
        while let Some(ty) = self.unchecked.pop() {
            measure(
                &mut self.checker.measurer,
                ir,
                ty,
                self.policy.checked,
                MatrixOrder::default(),
            )?;
            self.checker.check(&IrTypes(ir), self.policy.checked, ty);
            if let Some(Violation { ty, member, fault }) = self.checker.found.drain(..).next() {
                let member = member.map(|index| format!("member {index} of ")).unwrap_or_default();
                return Err(Error::new(format!("{member}`{}` has {fault}", ir.type_text(ty))));
            }
        }
        Ok(())
    }

    /// Runs a step that goes one type deeper.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > spirelet_ir::limits::TYPE_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        let outcome = step(self);
        self.depth -= 1;
        outcome
    }

    fn twin(
        &mut self,
        ir: &mut Ir,
        ty: Type,
        rule: Option<LayoutRule>,
        order: MatrixOrder,
    ) -> Result<Type> {
        if !self.gaps.contains(ty, rule.is_some()) {
            return Ok(ty);
        }
        let order = if ir.struct_body(ty).is_some() { MatrixOrder::default() } else { order };
        if let Some(&twin) = self.twins.get(&(ty, rule, order)) {
            return Ok(twin);
        }
        let twin = self.nested(|it| it.new_twin(ir, ty, rule, order));
        self.twins.insert((ty, rule, order), twin.clone()?);
        twin
    }

    /// A twin that is complete enough to be measured.
    fn held(
        &mut self,
        ir: &mut Ir,
        ty: Type,
        rule: Option<LayoutRule>,
        order: MatrixOrder,
    ) -> Result<Type> {
        let twin = self.twin(ir, ty, rule, order)?;
        if rule.is_some() {
            self.give_body(ir, twin)?;
        }
        Ok(twin)
    }

    fn new_twin(
        &mut self,
        ir: &mut Ir,
        ty: Type,
        rule: Option<LayoutRule>,
        order: MatrixOrder,
    ) -> Result<Type> {
        let mut data = ir.type_data(ty).clone();
        match &mut data {
            TypeData::Function { inputs, results } => {
                for part in inputs.iter_mut().chain(results) {
                    *part = self.twin(ir, *part, None, order)?;
                }
            }
            TypeData::Spirv(SpirvType::Pointer { pointee, class, .. }) => {
                let rule = self.rule(ir, *pointee, *class);
                *pointee = self.twin(ir, *pointee, rule, MatrixOrder::default())?;
                self.unchecked.extend(rule.map(|_| without_arrays(ir, *pointee)));
            }
            TypeData::Spirv(
                SpirvType::Array { element, stride, .. }
                | SpirvType::RuntimeArray { element, stride, .. },
            ) => {
                *element = self.held(ir, *element, rule, order)?;
                if let Some(rule) = rule.filter(|_| stride.is_none() && !is_block_array(ir, ty)) {
                    expect_fixed_size(ir, *element)?;
                    *stride = Some(fit(rule.stride(measure(
                        &mut self.measurer,
                        ir,
                        *element,
                        rule,
                        order,
                    )?))?);
                }
            }
            TypeData::Spirv(SpirvType::Struct(body)) => self.fill(ir, body, rule)?,
            TypeData::Spirv(SpirvType::NamedStruct(name)) => {
                let name = self.names.next(ir, *name);
                let twin = ir.set_struct_body(name, StructBody::default());
                self.bodiless.insert(twin, (ty, rule));
                self.pending.push(twin);
                return Ok(twin);
            }
            _ => {}
        }
        Ok(ir.intern_type(data))
    }

    fn give_body(&mut self, ir: &mut Ir, twin: Type) -> Result<()> {
        let Some((original, rule)) = self.bodiless.remove(&twin) else { return Ok(()) };
        let mut body = ir.struct_body(original).cloned().unwrap_or_default();
        let filled = self.nested(|it| it.fill(ir, &mut body, rule));
        if let Some(&SpirvType::NamedStruct(name)) = ir.as_spirv_type(twin) {
            ir.set_struct_body(name, body);
        }
        filled
    }

    fn fill(&mut self, ir: &mut Ir, body: &mut StructBody, rule: Option<LayoutRule>) -> Result<()> {
        let mut layout = rule.map(|rule| (rule, StructLayout::new(rule)));
        let mut previous = None;
        for member in &mut body.members {
            if let Some(rule) = rule.filter(|_| holds_matrices(ir, member)) {
                self.decorate_matrices(ir, member, rule)?;
            }
            let order = matrix_order(ir, member);
            member.ty = self.held(ir, member.ty, rule, order)?;
            let Some((rule, layout)) = &mut layout else { continue };
            let extent = measure(&mut self.measurer, ir, member.ty, *rule, order)?;
            if member.offset.is_none() {
                previous.map_or(Ok(()), |previous| expect_fixed_size(ir, previous))?;
                member.offset = Some(fit(layout.next_offset(extent))?);
            }
            layout.add(extent, member.offset.unwrap_or_default().into());
            previous = Some(member.ty);
        }
        Ok(())
    }

    fn decorate_matrices(
        &mut self,
        ir: &mut Ir,
        member: &mut Member,
        rule: LayoutRule,
    ) -> Result<()> {
        let order = matrix_order(ir, member);
        let mut decorations = std::mem::take(&mut member.decorations).into_vec();
        if !order.row_major && !has(&decorations, Decoration::ColMajor) {
            decorations
                .push(TypeDecoration { decoration: Decoration::ColMajor, params: Box::default() });
        }
        if order.stride.is_none() {
            let matrix = without_arrays(ir, member.ty);
            let vectors = self.measurer.repeat(&IrTypes(ir), rule, matrix, order);
            let stride = vectors.map_or(0, |it| rule.stride(it.element));
            let params = [ir.int_attr(Type::I32, stride)].into();
            decorations.push(TypeDecoration { decoration: Decoration::MatrixStride, params });
        }
        decorations.sort_by_key(|found| found.decoration);
        member.decorations = decorations.into();
        Ok(())
    }
}

/// Whether a variable of type `ty` is a buffer whose struct is not marked as a block.
pub(super) fn lacks_block(ir: &Ir, ty: Type) -> bool {
    ir.as_pointer_type(ty).is_some_and(|(pointee, class)| {
        let inner = without_arrays(ir, pointee);
        LayoutRule::for_class(class).is_some()
            && ir.struct_body(inner).is_some()
            && !is_marked(ir, inner, Decoration::Block)
            && !is_marked(ir, inner, Decoration::BufferBlock)
    })
}

fn as_block(ir: &mut Ir, ty: Type, names: &mut TwinNames) -> Type {
    let mut body = ir.struct_body(ty).cloned().unwrap_or_default();
    let block = TypeDecoration { decoration: Decoration::Block, params: Box::default() };
    body.decorations = body.decorations.into_iter().chain([block]).collect();
    match ir.as_spirv_type(ty) {
        Some(&SpirvType::NamedStruct(name)) => {
            let name = names.next(ir, name);
            ir.set_struct_body(name, body)
        }
        _ => ir.spirv_type(SpirvType::Struct(body)),
    }
}

/// A pointer to arrays, with `new` as what the arrays hold.
fn with_innermost(ir: &mut Ir, ty: Type, new: Type) -> Type {
    let mut data = ir.type_data(ty).clone();
    let TypeData::Spirv(
        SpirvType::Pointer { pointee: part, .. }
        | SpirvType::Array { element: part, .. }
        | SpirvType::RuntimeArray { element: part, .. },
    ) = &mut data
    else {
        return new;
    };
    *part = with_innermost(ir, *part, new);
    ir.intern_type(data)
}

/// The last number that a twin was given, for each stem of a name.
#[derive(Default)]
struct TwinNames(HashMap<Vec<u8>, u64>);

impl TwinNames {
    /// `Light.1`, `Light.2` and so on: the spelling of twin structs that share a source name. A name
    /// that ends in `$N` stands for none, and so does its twin.
    fn next(&mut self, ir: &mut Ir, name: Ident) -> Ident {
        let name = ir.bytes(name);
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let stem = match &name[..name.len() - digits] {
            stem @ [.., b'.' | b'$'] if digits > 0 => stem.to_vec(),
            _ => [name, b"."].concat(),
        };
        let number = self.0.entry(stem.clone()).or_default();
        loop {
            *number += 1;
            let name = [&stem, number.to_string().as_bytes()].concat();
            if ir.find_ident(&name).is_none() {
                return ir.ident(name);
            }
        }
    }
}

fn fit(bytes: u64) -> Result<u32> {
    u32::try_from(bytes)
        .map_err(|_| Error::new(format!("an offset or stride of {bytes} does not fit in 32 bits")))
}

/// Nothing can be placed after a type whose size is not known yet.
fn expect_fixed_size(ir: &Ir, ty: Type) -> Result<()> {
    let mut last = ty;
    for _ in 0..spirelet_ir::limits::TYPE_DEPTH {
        last = match ir.as_spirv_type(last) {
            Some(
                SpirvType::RuntimeArray { .. } | SpirvType::Array { length: Length::Symbol(_), .. },
            ) => {
                let message =
                    format!("`{}` has no fixed size, so nothing can follow it", ir.type_text(ty));
                return Err(
                    Error::new(message).with_help("put it last, or give the offsets and strides")
                );
            }
            Some(&SpirvType::Array { element, .. }) => element,
            _ => match ir.struct_body(last).and_then(|body| body.members.last()) {
                Some(member) => member.ty,
                None => break,
            },
        };
    }
    Ok(())
}
