//! Every instruction and every enumerant of the grammar, from binary to text to binary.
//!
//! The operands make no sense, so the modules are not valid, and export does not verify them.

use spirelet_binary::export_unverified;
use spirelet_grammar::{
    Capability, Category, Class, Decoration, Instruction, Opcode, Operand, OperandKind, Quantifier,
};
use spirelet_words::{Id, Module};

use crate::assemble::{Assembler, push, with_string};
use crate::trip::{read, spell, to_text};

/// These make up functions and blocks, or annotate other instructions. Other tests cover them.
#[rustfmt::skip]
const STRUCTURE: [Opcode; 25] = [
    Opcode::Function, Opcode::FunctionParameter, Opcode::FunctionEnd, Opcode::Label, Opcode::Phi,
    Opcode::Branch, Opcode::BranchConditional, Opcode::Switch, Opcode::LoopMerge,
    Opcode::SelectionMerge, Opcode::Line, Opcode::NoLine, Opcode::Name, Opcode::MemberName,
    Opcode::String, Opcode::SourceContinued, Opcode::ExtInstImport, Opcode::ExtInst,
    Opcode::ExtInstWithForwardRefsKHR, Opcode::TypeForwardPointer, Opcode::TypeStructContinuedINTEL,
    Opcode::ConstantCompositeContinuedINTEL, Opcode::SpecConstantCompositeContinuedINTEL,
    Opcode::DecorationGroup, Opcode::GroupDecorate,
];

/// One instruction under test, with the operand that must have a chosen value.
struct Case {
    instruction: Instruction,
    chosen: Option<(OperandKind, u32)>,
    has_optional_operands: bool,
    out: Assembler,
    next_number: u32,
}

impl Case {
    fn number(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number
    }

    fn id(&mut self, name: &str) -> Id {
        let number = self.number();
        let is_type = self.instruction.class() == Class::TypeDeclaration && name.contains("type")
            || self.instruction.opcode() == Opcode::TypeFunction
            || matches!(
                self.instruction.opcode(),
                Opcode::TypeStruct | Opcode::TypeNodePayloadArrayAMDX
            )
            || name == "structure_type"
            || name == "struct_type";
        match name {
            "file" => self.out.global(Opcode::String, &with_string(&[], b"a.frag")),
            _ if is_type => self.out.uint,
            _ => self.out.constant(number),
        }
    }

    fn operands(&mut self, operands: &[Operand], words: &mut Vec<u32>) {
        for operand in operands {
            let count = match operand.quantifier {
                Quantifier::One => 1,
                Quantifier::Optional => self.has_optional_operands.into(),
                Quantifier::Variadic => 2 * usize::from(self.has_optional_operands),
            };
            (0..count).for_each(|_| self.operand(operand.kind, operand.name, words));
        }
    }

    fn operand(&mut self, kind: OperandKind, name: &str, words: &mut Vec<u32>) {
        match (kind, kind.category()) {
            (_, Category::Id) => words.push(self.id(name)),
            (_, Category::Composite) => {
                kind.bases().iter().for_each(|&base| self.operand(base, name, words))
            }
            (OperandKind::LiteralString, _) => words.extend(with_string(&[], name.as_bytes())),
            (OperandKind::LiteralSpecConstantOpInteger, _) => {
                words.extend([Opcode::IAdd.0.into(), self.id(name), self.id(name)])
            }
            (_, Category::Literal) => words.push(self.number()),
            _ => {
                // Only the first operand of a kind is chosen, so that two masks differ.
                let chosen = self.chosen.take_if(|it| it.0 == kind).map(|it| it.1);
                let value = chosen.unwrap_or(kind.enumerants()[0].value);
                words.push(value);
                kind.selected(value).for_each(|it| self.operands(it.parameters, words));
            }
        }
    }

    /// A module in which the instruction occurs and is used.
    fn module(mut self) -> Vec<u32> {
        let (instruction, opcode, mut words) =
            (self.instruction, self.instruction.opcode(), Vec::new());
        if instruction.has_result_type() {
            let is_boolean = instruction.name().ends_with("ConstantTrue")
                || instruction.name().ends_with("ConstantFalse");
            let ty = match opcode {
                _ if is_boolean => self.out.bool,
                Opcode::ConstantNull => self.out.global(Opcode::TypeEvent, &[]),
                _ => self.out.uint,
            };
            words.push(ty);
        }
        if let Some(set) = instruction.set() {
            let name = with_string(&[], set.import_name().as_bytes());
            words.extend([self.out.global(Opcode::ExtInstImport, &name), instruction.number()]);
        }
        if instruction.class() == Class::Annotation {
            return self.decoration();
        }
        self.operands(instruction.operands(), &mut words);
        let Self { mut out, .. } = self;
        let is_global = instruction.has_result() && !instruction.has_result_type()
            || instruction.set().is_none() && instruction.name().contains("Constant")
            || opcode == Opcode::Undef
            || matches!(
                instruction.class(),
                Class::ConstantCreation | Class::Debug | Class::Extension | Class::ModeSetting
            );
        let mut result = is_global.then(|| out.global(opcode, &words));
        out.function(out.void);
        out.op(Opcode::Label, &[]);
        result =
            result.or_else(|| Some(out.op(opcode, &words))).filter(|_| instruction.has_result());
        result.map(|result| out.op(Opcode::SizeOf, &[out.uint, result]));
        let ends_block = spirelet_dialect::DIALECT.ops[instruction.index()]
            .traits
            .has(spirelet_ir::Traits::TERMINATOR);
        // Import and export both know an instruction when they meet it a second time.
        (!ends_block && !is_global).then(|| out.op(opcode, &words));
        (!ends_block).then(|| out.op(Opcode::Return, &[]));
        out.op(Opcode::FunctionEnd, &[]);
        out.words()
    }

    /// A module with the chosen decoration on a variable, a member, a type, a parameter and a result.
    fn decoration(mut self) -> Vec<u32> {
        let mut decoration = Vec::new();
        if self.chosen.is_none_or(|it| it.0 != OperandKind::Decoration) {
            let takes = |it: &&spirelet_grammar::Enumerant| {
                it.parameters.iter().any(|it| Some(it.kind) == self.chosen.map(|it| it.0))
            };
            let found = Decoration::KIND.enumerants().iter().find(takes).unwrap();
            decoration.push(found.value);
            self.operands(found.parameters, &mut decoration);
        } else {
            self.operand(OperandKind::Decoration, "", &mut decoration);
        }
        let Self { mut out, .. } = self;
        let structure = out.global(Opcode::TypeStruct, &[out.uint]);
        let pointer = out.global(Opcode::TypePointer, &[6, structure]);
        let variable = out.global(Opcode::Variable, &[pointer, 6]);
        let parameter = out.function(out.void);
        out.op(Opcode::Label, &[]);
        let [load, _, again] =
            [(); 3].map(|()| out.op(Opcode::Load, &[structure, variable, 2, 16]));
        out.op(Opcode::Return, &[]);
        out.op(Opcode::FunctionEnd, &[]);
        for target in [structure, variable, parameter, load, again] {
            push(&mut out.head, Opcode::Decorate, &[&[target], &decoration[..]].concat());
        }
        push(&mut out.head, Opcode::MemberDecorate, &[&[structure, 0], &decoration[..]].concat());
        out.words()
    }
}

/// What a module says, whatever its ids, its order and its choice of decorating opcodes.
fn facts(words: &[u32]) -> Vec<String> {
    let module = Module::parse(words).unwrap();
    let in_function = |offset| module.functions().iter().any(|it| it.contains(&offset));
    let stated = module.insts().filter(|inst| {
        inst.grammar().unwrap().class() != Class::Annotation
            && (inst.result().is_none() || in_function(inst.offset()))
    });
    let mut facts = Vec::from_iter(stated.map(|inst| spell(&module, inst)));
    for it in module
        .all_decorations()
        .iter()
        .filter(|it| module.opcode_of(it.target) != Opcode::DecorationGroup)
    {
        let parameters =
            module.operands(it.inst).into_iter().filter(|operand| operand.is_parameter);
        let parameters = parameters.map(|it| match module.def(it.word()).filter(|_| it.is_id()) {
            Some(def) => spell(&module, def),
            None => format!("{:?}", it.words),
        });
        let target = module.opcode_of(it.target);
        facts.push(format!(
            "{target} {:?} {} {:?}",
            it.member,
            it.decoration,
            Vec::from_iter(parameters)
        ));
    }
    facts.sort();
    facts
}

/// What went wrong on the way, if anything.
fn trip(
    instruction: Instruction,
    chosen: Option<(OperandKind, u32)>,
    has_optional_operands: bool,
) -> Result<(), String> {
    let out = Assembler::new(&[Capability::Int64], &[]);
    let before = Case { instruction, chosen, has_optional_operands, out, next_number: 1 }.module();
    let fail = |what: &dyn std::fmt::Display| format!("{instruction} with {chosen:?}: {what}");
    let text = to_text(&before).map_err(|error| fail(&error))?;
    let fail = |what: &dyn std::fmt::Display| fail(&format!("{what}\n{text}"));
    let (mut ir, root) = read(&text).map_err(|error| fail(&error))?;
    let (after, _) = export_unverified(&mut ir, root, None).map_err(|error| fail(&error))?;
    let (before, after) = (facts(&before), facts(&after));
    let lost = Vec::from_iter(before.iter().filter(|fact| !after.contains(fact)));
    if before == after { Ok(()) } else { Err(fail(&format!("lost {lost:?} in {after:?}"))) }
}

fn assert_none(failures: impl Iterator<Item = Result<(), String>>) {
    let failures = Vec::from_iter(failures.filter_map(Result::err));
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
}

fn is_structure(instruction: Instruction) -> bool {
    instruction.set().is_none() && STRUCTURE.contains(&instruction.opcode())
}

#[test]
fn every_instruction_survives() {
    let all = Instruction::all().filter(|&it| !is_structure(it) && it.class() != Class::Annotation);
    assert_none(all.flat_map(|it| [trip(it, None, false), trip(it, None, true)]));
}

/// The enums that an operand of this kind holds: its own, and those of its parameters.
fn enums_in(kind: OperandKind) -> impl Iterator<Item = OperandKind> {
    let parameters = kind.enumerants().iter().flat_map(|it| it.parameters).map(|it| it.kind);
    [kind].into_iter().chain(parameters).filter(|it| !it.enumerants().is_empty())
}

#[test]
fn every_enumerant_survives() {
    let mut results = Vec::new();
    for kind in OperandKind::all().filter(|kind| !kind.enumerants().is_empty()) {
        let holds = |operand: &Operand| {
            operand.kind == kind
                || operand.kind == OperandKind::Decoration
                    && enums_in(operand.kind).any(|it| it == kind)
        };
        let mut users =
            Instruction::all().filter(|&it| !is_structure(it) && it.operands().iter().any(holds));
        let mut values = Vec::from_iter(kind.enumerants().iter().map(|it| it.value));
        values.extend(
            (kind.category() == Category::BitEnum)
                .then(|| values.iter().fold(0, |all, bit| all | bit)),
        );
        match users.next() {
            Some(user) => {
                results.extend(values.into_iter().map(|it| trip(user, Some((kind, it)), true)))
            }
            None => results.extend(values.into_iter().map(|it| trip_elsewhere(kind, it))),
        }
    }
    assert_none(results.into_iter());
}

/// The enums that no plain operand holds: controls, and those that constants stand for.
fn trip_elsewhere(kind: OperandKind, value: u32) -> Result<(), String> {
    let mut out = Assembler::new(&[], &[]);
    let parameters = 1..=kind.selected(value).flat_map(|it| it.parameters).count() as u32;
    let control = |wanted| match kind == wanted {
        true => Vec::from_iter([value].into_iter().chain(parameters.clone())),
        false => vec![0],
    };
    let (ty, truth) = (
        out.global(Opcode::TypeFunction, &[out.void]),
        out.global(Opcode::ConstantTrue, &[out.bool]),
    );
    let (constant, [header, body, inner, latch, end]) =
        (out.constant(value), [(); 5].map(|()| out.id()));
    let function =
        out.op(Opcode::Function, &[out.void, control(OperandKind::FunctionControl)[0], ty]);
    if kind == OperandKind::NamedMaximumNumberOfRegisters {
        let mode = spirelet_grammar::ExecutionMode::NamedMaximumRegistersINTEL.0;
        push(&mut out.head, Opcode::ExecutionMode, &[function, mode, value]);
    }
    out.op(Opcode::Label, &[]);
    out.op(Opcode::ControlBarrier, &[constant; 3]);
    out.op(Opcode::CooperativeMatrixLoadKHR, &[out.uint, truth, constant]);
    out.op(Opcode::Branch, &[header]);
    out.label(header);
    out.op(Opcode::LoopMerge, &[&[end, latch], &control(OperandKind::LoopControl)[..]].concat());
    out.op(Opcode::BranchConditional, &[truth, body, end]);
    out.label(body);
    out.op(Opcode::SelectionMerge, &[inner, control(OperandKind::SelectionControl)[0]]);
    out.op(Opcode::Switch, &[constant, inner]);
    for (label, next) in [(inner, latch), (latch, header)] {
        out.label(label);
        out.op(Opcode::Branch, &[next]);
    }
    out.label(end);
    out.op(Opcode::Return, &[]);
    out.op(Opcode::FunctionEnd, &[]);
    let text = to_text(&out.words()).unwrap();
    let fail = |what: &dyn std::fmt::Display| format!("{kind} {value}: {what}\n{text}");
    let (mut ir, root) = read(&text).map_err(|error| fail(&error))?;
    let (after, _) = export_unverified(&mut ir, root, None).map_err(|error| fail(&error))?;
    if facts(&out.words()) == facts(&after) { Ok(()) } else { Err(fail(&"differs")) }
}
