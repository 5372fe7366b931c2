//! Finding the definitions and types that two inputs both have.

use hashbrown::{HashMap, HashSet};
use spirelet_dialect::op;
use spirelet_grammar::Decoration;
use spirelet_ir::{Block, Decorated, Dict, Ir, Op, OpKind, SpirvType, Type, TypeData, Value};

use super::Linker;
use crate::symbols::{References, Translator, children, users_last};
use spirelet_ir::parts::{self, Part};

impl Linker<'_> {
    /// Erases each op of a `chosen` kind that an earlier input has too, and redirects its uses.
    pub(super) fn merge_equal(&mut self, chosen: impl Fn(OpKind) -> bool) {
        let symbols: HashMap<_, _> = self.symbols().collect();
        // Many ops can share one large type, and the constants in it need ordering only once.
        let mut references = References::default();
        let mut uses = |op| {
            let names = references.search_afresh(self.ir, op);
            Vec::from_iter(names.iter().filter_map(|name| symbols.get(name).copied()))
        };
        let entries = HashSet::<Op>::from_iter(
            self.ops_of_kind(op::EntryPoint).into_iter().flat_map(&mut uses),
        );
        let is_entry = |op| self.ir.kind(op) == op::mlir::Func && entries.contains(&op);
        let can_merge =
            |&op: &Op| chosen(self.ir.kind(op)) && is_shareable(self.ir, op) && !is_entry(op);
        let order =
            users_last(&Vec::from_iter(children(self.ir, self.module).filter(can_merge)), uses);

        let mut firsts = HashMap::new();
        let mut translator = Translator::new(None, self.ir, HashMap::new());
        for op in order {
            translator.update(op);
            let ir = &mut *translator.target;
            let first = *firsts.entry(describe(ir, op)).or_insert(op);
            if self.origins[&first] != self.origins[&op] {
                translator.symbols.extend(ir.symbol_name(op).zip(ir.symbol_name(first)));
                ir.erase(op);
            }
        }
        let merged = translator.symbols;
        Translator::new(None, self.ir, merged).update(self.module);
    }
}

/// Whether one of two equal ops can serve for both. A variable is a place of its own unless
/// something outside the module says which place it is.
fn is_shareable(ir: &Ir, op: Op) -> bool {
    match ir.kind(op) {
        op::mlir::GlobalVariable => ["binding", "built_in", "linkage_attributes"]
            .iter()
            .any(|name| ir.attr(op, name).is_some()),
        op::mlir::Func
        | op::mlir::GlobalConstant
        | op::SpecConstant
        | op::SpecConstantComposite
        | op::SpecConstantCompositeReplicateEXT
        | op::Source
        | op::SourceExtension
        | op::ModuleProcessed
        | op::SamplerImageAddressingModeNV => true,
        _ => false,
    }
}

/// One item of an op's description. Values and blocks are numbered in the order of first mention.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    Op(OpKind, Dict),
    Use(usize),
    Definition(usize, Type),
    Edge(usize),
    Block(usize, usize),
}

/// What is equal for two ops that differ only in names and locations.
fn describe(ir: &mut Ir, root: Op) -> Vec<Token> {
    let unnamed = ir.dict_with(ir.attrs(root), "sym_name", None);
    let (mut values, mut blocks) = (HashMap::<Value, usize>::new(), HashMap::<Block, usize>::new());
    let mut tokens = Vec::new();
    for op in ir.walk(root) {
        tokens.push(Token::Op(ir.kind(op), if op == root { unnamed } else { ir.attrs(op) }));
        tokens.extend(ir.operands(op).iter().map(|&it| Token::Use(number(&mut values, it))));
        tokens.extend(ir.successors(op).map(|it| Token::Edge(number(&mut blocks, it))));
        let mut define = |value| Token::Definition(number(&mut values, value), ir.type_of(value));
        tokens.extend(ir.results(op).map(&mut define));
        for &block in ir.regions(op).iter().flat_map(|&region| ir.blocks(region)) {
            tokens.push(Token::Block(number(&mut blocks, block), ir.ops(block).count()));
            tokens.extend(ir.arguments(block).iter().copied().map(&mut define));
        }
    }
    tokens
}

fn number<T: Eq + std::hash::Hash>(numbers: &mut HashMap<T, usize>, item: T) -> usize {
    let next = numbers.len();
    *numbers.entry(item).or_insert(next)
}

/// Matches types that differ only in the names of structs, or in that one pointer type has no
/// stride, and collects what makes them one. Export gives a pointer type its stride only in a
/// module that steps along it, so the same type can come with and without.
#[derive(Default)]
pub(super) struct TypeMatcher {
    pub replacements: HashMap<Type, Type>,
}

impl TypeMatcher {
    /// Says whether `from` can become `to`, and if so arranges it.
    pub fn unify(&mut self, ir: &Ir, from: Type, to: Type, with_member_names: bool) -> bool {
        let (mut pending, mut seen, mut changes) = (vec![(from, to)], HashSet::new(), Vec::new());
        while let Some(pair @ (from, to)) = pending.pop() {
            if from != to && seen.insert(pair) {
                let [mut a, mut b] = [from, to].map(|ty| outline(ir, ty, with_member_names));
                let strides = [&mut a.0, &mut b.0].map(take_pointer_stride);
                match strides {
                    _ if a.0 != b.0 => return false,
                    [None, Some(_)] => changes.push((from, to)),
                    [Some(_), None] => changes.push((to, from)),
                    [left, right] if left != right => return false,
                    _ => {}
                }
                changes.extend(ir.struct_body(from).map(|_| pair));
                pending.extend(a.1.into_iter().zip(b.1));
            }
        }
        for (from, to) in changes {
            let (from, to) = (self.end_of(from), self.end_of(to));
            self.replacements.extend((from != to).then_some((from, to)));
        }
        true
    }

    fn end_of(&self, ty: Type) -> Type {
        std::iter::successors(Some(ty), |ty| self.replacements.get(ty).copied())
            .last()
            .unwrap_or(ty)
    }
}

fn take_pointer_stride(data: &mut TypeData) -> Option<Decorated> {
    let TypeData::Spirv(SpirvType::Pointer { decorations, .. }) = data else { return None };
    let (strides, rest): (Vec<_>, Vec<_>) =
        decorations.iter().cloned().partition(|it| it.decoration == Decoration::ArrayStride);
    *decorations = rest.into();
    strides.into_iter().next()
}

/// A type with the types inside it taken out, and those types.
fn outline(ir: &Ir, ty: Type, with_member_names: bool) -> (TypeData, Vec<Type>) {
    let mut data = match ir.struct_body(ty).cloned() {
        Some(mut body) => {
            for member in &mut body.members {
                member.name.take_if(|_| !with_member_names);
            }
            TypeData::Spirv(SpirvType::Struct(body))
        }
        None => ir.type_data(ty).clone(),
    };
    let mut inner = Vec::new();
    parts::of_type(&mut data, &mut |part| {
        if let Part::Type(ty) = part {
            inner.push(std::mem::replace(ty, Type::NONE));
        }
    });
    (data, inner)
}
