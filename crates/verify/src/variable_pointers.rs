//! Where a variable pointer may point. That is a logical pointer that is chosen as the code runs.
//!
//! Pointers flow along edges: from a base to its access chain, from a choice to its result, from an
//! argument to its parameter, and through the variables that hold them. What is known of each
//! pointer only grows, and by at most five steps, so a worklist settles it in linear time.

use hashbrown::HashMap;
use spirelet_grammar::{Capability, Opcode as Op, StorageClass as Class};
use spirelet_words::{Id, Inst, Type};

use crate::context::ModuleFacts;
use crate::context::traits::{HAS_LOGICAL_POINTER, HAS_MATRIX, IS_LOGICAL_POINTER, is_block};
use crate::report::{Report, Verdict, ensure};

/// What is known of a pointer.
#[derive(Clone, Copy, Default, PartialEq)]
struct PointerFacts {
    is_variable: bool,
    /// Whether it may point into a matrix, or to one if it is untyped.
    is_in_matrix: bool,
    /// Whether it may point to a whole array of blocks.
    is_block_array: bool,
    /// Whether it is an access chain that leaves the place that its base points to.
    has_moved: bool,
    /// A variable that it may point into, or 0.
    origin: Id,
    has_other_origins: bool,
}

/// A pointer, or with `true` the pointers that are stored behind it.
type Carrier = (Id, bool);

#[derive(Default)]
struct PointerFlow {
    known: HashMap<Carrier, PointerFacts>,
    edges: HashMap<Carrier, Vec<Carrier>>,
}

pub(crate) fn check<'a>(cx: &'a ModuleFacts<'a>, report: &mut Report) {
    if !cx.restricts_pointers() || !cx.declares(Capability::VariablePointersStorageBuffer) {
        return;
    }
    let (mut flow, mut function) = (PointerFlow::default(), 0);
    for inst in cx.insts() {
        if inst.opcode() == Op::Function {
            function = inst.word(2);
        }
        flow.add(cx, inst, function);
    }
    flow.settle();
    for inst in cx.insts() {
        report.note(inst, flow.judge(cx, inst));
    }
}

impl PointerFlow {
    fn add<'a>(&mut self, cx: &'a ModuleFacts<'a>, inst: Inst<'a>, function: Id) {
        let (opcode, result) = (inst.opcode(), inst.result().unwrap_or(0));
        match opcode {
            Op::Store => self.connect(cx, (inst.word(2), false), (inst.word(1), true)),
            Op::ReturnValue => self.connect(cx, (inst.word(1), false), (function, false)),
            Op::FunctionCall => {
                let head = cx.def(inst.word(3)).map_or(0..0, |it| it.end()..cx.words().len());
                let head = cx
                    .insts_in(head)
                    .take_while(|it| !matches!(it.opcode(), Op::Label | Op::FunctionEnd));
                let parameters = head.filter(|it| it.opcode() == Op::FunctionParameter);
                for (&argument, parameter) in inst.words_from(4).iter().zip(parameters) {
                    self.connect(cx, (argument, false), (parameter.word(2), false));
                }
            }
            _ => {}
        }
        if !cx.traits.any(cx.type_of(result), IS_LOGICAL_POINTER) {
            return;
        }
        let mut own = PointerFacts::default();
        let mut from = |id, is_stored| self.connect(cx, (id, is_stored), (result, false));
        match opcode {
            Op::Variable | Op::UntypedVariableKHR => own.origin = result,
            Op::Load => from(inst.word(3), true),
            Op::FunctionCall => from(inst.word(3), false),
            Op::Function | Op::FunctionParameter => {}
            _ => cx.for_each_id(inst, |id| from(id, false)),
        }
        own.is_variable = matches!(
            opcode,
            Op::Select
                | Op::Phi
                | Op::Load
                | Op::FunctionCall
                | Op::ConstantNull
                | Op::PtrAccessChain
                | Op::UntypedPtrAccessChainKHR
        );
        if let Some((ty, indices)) = steps(cx, inst) {
            own.is_in_matrix = enters_matrix(cx, ty, indices, cx.pointee(inst.word(1)).is_none());
            own.has_moved = !indices.is_empty() || opcode == Op::UntypedPtrAccessChainKHR;
        }
        own.is_block_array =
            cx.element_of(cx.held_type(result)).is_some_and(|element| is_block(cx, element));
        self.known.insert((result, false), own);
    }

    fn connect(&mut self, cx: &ModuleFacts<'_>, from: Carrier, to: Carrier) {
        let pointer = if from.1 { to.0 } else { from.0 };
        if !cx.traits.any(cx.type_of(pointer), IS_LOGICAL_POINTER) {
            return;
        }
        self.edges.entry(from).or_default().push(to);
        // Two names for memory that holds pointers see each other's stores.
        if !from.1 && !to.1 && cx.traits.any(cx.held_type(pointer), HAS_LOGICAL_POINTER) {
            self.edges.entry((from.0, true)).or_default().push((to.0, true));
            self.edges.entry((to.0, true)).or_default().push((from.0, true));
        }
    }

    fn settle(&mut self) {
        let mut pending = Vec::from_iter(self.known.keys().copied());
        while let Some(from) = pending.pop() {
            let new = self.known[&from];
            for &to in self.edges.get(&from).into_iter().flatten() {
                let old = self.known.entry(to).or_default();
                let differs = old.origin != 0 && new.origin != 0 && old.origin != new.origin;
                let joined = PointerFacts {
                    is_variable: old.is_variable | new.is_variable,
                    is_in_matrix: old.is_in_matrix | new.is_in_matrix,
                    is_block_array: old.is_block_array | (new.is_block_array && !old.has_moved),
                    has_moved: old.has_moved,
                    origin: if old.origin == 0 { new.origin } else { old.origin },
                    has_other_origins: old.has_other_origins | new.has_other_origins | differs,
                };
                if std::mem::replace(old, joined) != joined {
                    pending.push(to);
                }
            }
        }
    }

    fn judge(&self, cx: &ModuleFacts<'_>, inst: Inst<'_>) -> Verdict {
        let variable = |id| self.known.get(&(id, false)).filter(|it| it.is_variable);
        let (pointer, ty) = match inst.opcode() {
            Op::ArrayLength | Op::UntypedArrayLengthKHR => {
                let pointer = inst.word(if inst.opcode() == Op::ArrayLength { 3 } else { 4 });
                ensure!(
                    variable(pointer).is_none(),
                    "cannot take a length through a variable pointer"
                );
                return Ok(());
            }
            Op::Load if !cx.traits.any(inst.word(1), IS_LOGICAL_POINTER) => {
                (inst.word(3), inst.word(1))
            }
            Op::Store => (inst.word(1), cx.type_of(inst.word(2))),
            Op::Function => return Ok(()),
            _ => inst.result().map_or((0, 0), |id| (id, cx.pointee(cx.type_of(id)).unwrap_or(0))),
        };
        let Some(known) = variable(pointer) else { return Ok(()) };
        let is_access = inst.result() != Some(pointer);
        // A typed pointer has been judged where it was made.
        if is_access && cx.pointee(cx.type_of(pointer)).is_some() {
            return Ok(());
        }
        ensure!(
            !cx.traits.any(ty, HAS_MATRIX),
            "a variable pointer cannot point to what holds a matrix"
        );
        ensure!(is_access || !known.is_in_matrix, "a variable pointer cannot point into a matrix");
        ensure!(
            is_access || !known.is_block_array,
            "a variable pointer cannot point to an array of blocks"
        );
        let is_choice = matches!(inst.opcode(), Op::Select | Op::Phi)
            && cx.storage_class(inst.word(1)) == Some(Class::StorageBuffer);
        ensure!(
            !is_choice || !known.has_other_origins || cx.declares(Capability::VariablePointers),
            "a choice between two buffers needs the VariablePointers capability"
        );
        Ok(())
    }
}

/// The type that an access chain starts from, and the indices that lead into it.
fn steps<'a>(cx: &ModuleFacts<'_>, inst: Inst<'a>) -> Option<(Id, &'a [Id])> {
    let (ty, first_index) = match inst.opcode() {
        Op::AccessChain | Op::InBoundsAccessChain => (cx.held_type(inst.word(3)), 4),
        Op::PtrAccessChain => (cx.held_type(inst.word(3)), 5),
        Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => (inst.word(3), 5),
        Op::UntypedPtrAccessChainKHR => (inst.word(3), 6),
        _ => return None,
    };
    Some((ty, inst.words_from(first_index)))
}

/// Whether `indices` take a step into a matrix. An untyped pointer to a matrix is also one to its
/// first column.
fn enters_matrix(cx: &ModuleFacts<'_>, mut ty: Id, indices: &[Id], is_untyped: bool) -> bool {
    for &index in indices {
        let part = match cx.ty(ty) {
            Type::Matrix { .. } => return true,
            Type::Struct { members } => {
                cx.int_constant(index).and_then(|it| members.get(it as usize).copied())
            }
            _ => cx.element_of(ty),
        };
        ty = part.unwrap_or(0);
    }
    is_untyped && cx.opcode_of(ty) == Op::TypeMatrix
}
