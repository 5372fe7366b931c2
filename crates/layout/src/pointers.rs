//! The stride that `OpPtrAccessChain` steps by, for a pointer type that does not state one.
//!
//! A pointer to an array's element must step by that array's stride, which may hold padding. So
//! each pointer that is stepped is followed back to the access chains that it can come from. Where
//! the way leads through memory or a call, any chain of its type may be the source.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;
use spirelet_grammar::{Decoration, Opcode};
use spirelet_words::{Error, Id, Inst, Module, Type};

use crate::binary::BinaryTypes;
use crate::measure::{MatrixOrder, Measurer};
use crate::rule::LayoutRule;

/// Each pointer type into a buffer that is stepped and has no `ArrayStride`, with the one to give
/// it. It is an error if one type steps along arrays of different strides.
pub fn pointer_strides(module: &Module<'_>) -> Result<Vec<(Id, u32)>, Error> {
    let rule = |ty| LayoutRule::for_class(module.storage_class(ty)?);
    let mut steps: BTreeMap<Id, Vec<Inst<'_>>> = BTreeMap::new();
    for step in module.insts().filter(|&inst| is_step(inst)) {
        let ty = module.type_of(step.word(3));
        if rule(ty).is_some() && !module.has_decoration(ty, Decoration::ArrayStride) {
            steps.entry(ty).or_default().push(step);
        }
    }
    if steps.is_empty() {
        return Ok(Vec::new());
    }
    let mut by_type: BTreeMap<Id, BTreeSet<u32>> = BTreeMap::new();
    for (chain, stride) in module.insts().filter_map(|it| Some((it, array_stride(module, it)?))) {
        by_type.entry(chain.word(1)).or_default().insert(stride);
    }
    let (types, mut measurer, mut found) =
        (BinaryTypes::new(module), Measurer::default(), Vec::new());
    for (ty, steps) in steps {
        let strides = source_strides(module, &steps, &by_type.remove(&ty).unwrap_or_default());
        let mut packed = || {
            let extent =
                measurer.extent(&types, rule(ty)?, module.pointee(ty)?, MatrixOrder::default());
            rule(ty)?.stride(extent).try_into().ok()
        };
        match Vec::from_iter(strides)[..] {
            [] => found.extend(packed().map(|stride| (ty, stride))),
            [only] => found.push((ty, only)),
            [first, second, ..] => {
                return Err(steps[0].error(format!(
                    "pointers of this type step along arrays with the strides {first} and {second}: \
                     give each pointer type its `ArrayStride`"
                )));
            }
        }
    }
    Ok(found)
}

fn is_step(inst: Inst<'_>) -> bool {
    matches!(inst.opcode(), Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain)
}

/// The strides of the arrays that the bases of `steps` can point into.
fn source_strides(
    module: &Module<'_>,
    steps: &[Inst<'_>],
    of_any_chain: &BTreeSet<u32>,
) -> BTreeSet<u32> {
    let mut pending = Vec::from_iter(steps.iter().map(|step| step.word(3)));
    let (mut seen, mut strides) = (HashSet::new(), BTreeSet::new());
    while let Some(pointer) = pending.pop() {
        let Some(def) = module.def(pointer).filter(|_| seen.insert(pointer)) else { continue };
        match def.opcode() {
            Opcode::CopyObject => pending.push(def.word(3)),
            Opcode::Select => pending.extend(def.words_from(4)),
            Opcode::Phi => pending.extend(def.words_from(3).iter().step_by(2)),
            Opcode::FunctionParameter | Opcode::FunctionCall | Opcode::Load => {
                strides.extend(of_any_chain)
            }
            _ => strides.extend(array_stride(module, def)),
        }
    }
    strides
}

/// For an access chain whose last index picks an array's element, that array's stride.
fn array_stride(module: &Module<'_>, chain: Inst<'_>) -> Option<u32> {
    let indices = match chain.opcode() {
        Opcode::AccessChain | Opcode::InBoundsAccessChain => chain.words_from(4),
        _ if is_step(chain) => chain.words_from(5),
        _ => return None,
    };
    let start = module.pointee(module.type_of(chain.word(3)))?;
    let array =
        indices.split_last()?.1.iter().try_fold(start, |ty, &index| match module.ty(ty) {
            Type::Struct { members } => members.get(module.int_constant(index)? as usize).copied(),
            _ => module.def(ty)?.get(2),
        })?;
    module.decoration(array, Decoration::ArrayStride)
}
