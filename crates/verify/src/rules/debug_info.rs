//! The debug information sets. They name their operands alike, so an operand's name gives its rule.

use spirelet_grammar::{Capability, ExtSet, Instruction, Opcode as Op, debug};

use super::{Members, RuleRow};
use crate::report::{Fault, Verdict, ensure};
use crate::site::{Site, Slot};
use spirelet_typing::TypePattern::Constant;
use spirelet_typing::pattern::{INT, U32, VOID};

/// The instructions for types, variables, functions, scopes and sources. Compilers disagree about
/// the others, such as macros and imported entities.
const CHECKED: &[u32] = &[
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 14, 15, 18, 19, 20, 21, 23, 24, 25, 26, 28, 29, 30, 31,
    35, 101, 102, 103, 106, 107, 108,
];

const fn set(set: ExtSet) -> RuleRow {
    RuleRow::new(Members::Extended(set, CHECKED), &[VOID]).and(operands).naming_from(1)
}

pub(super) const ROWS: &[RuleRow] =
    &[set(ExtSet::OpenClDebugInfo), set(ExtSet::ShaderDebugInfo100), set(ExtSet::ShaderDebugInfo)];

fn operands(site: &Site<'_>) -> Verdict {
    site.try_named_ids(|slot, name| operand(site, slot, name))
}

fn operand(site: &Site<'_>, slot: Slot, name: &str) -> Verdict {
    let expect = |wanted: &str, fits: fn(&Instruction) -> bool| {
        if site.def(site.at(slot)).and_then(|def| site.extended(def)).filter(fits).is_some() {
            return Ok(());
        }
        Err(Fault::about(
            site.at(slot),
            format!("expected {} to be {wanted}", site.show_slot(slot)),
        ))
    };
    let or_none = |wanted| expect(wanted, |found| found.number() == debug::DebugInfoNone);
    let number = site.inst.word(4);
    match name {
        // Khronos's validator lets these be of any type.
        "flags" if !site.is_strict && number == debug::DebugGlobalVariable => Ok(()),
        "name"
        | "linkage_name"
        | "file"
        | "text"
        | "path"
        | "compiler_signature"
        | "command_line_arguments" => site.expect_defined_by(slot, &[Op::String]),
        "definition" => {
            ensure!(
                site.at(slot) == site.function,
                "{} must be the function that this is in",
                site.show_slot(slot)
            );
            let head = site.def(site.function).map_or(0, |it| it.end());
            let mut labels =
                site.insts_in(head..site.inst.offset()).filter(|it| it.opcode() == Op::Label);
            ensure!(
                labels.nth(1).is_none(),
                "this instruction belongs in its function's first block"
            );
            Ok(())
        }
        "declaration" => expect("a DebugFunctionDeclaration", |found| {
            found.number() == debug::DebugFunctionDeclaration
        }),
        "version" | "dwarf_version" | "language" | "encoding" | "storage_class"
        | "type_qualifier" => word(site, slot),
        "line" | "column" | "scope_line" | "line_start" | "column_start" | "column_end"
        | "arg_number" | "flags" => word(site, slot),
        "size" | "offset" if !site.is_strict && site.opcode_of(site.at(slot)) == Op::Constant => {
            Ok(())
        }
        "size" | "offset" if site.is_constant(site.at(slot)) => site.expect(slot, &INT),
        "size" | "offset" => or_none("a constant or a DebugInfoNone"),
        "value"
            if number == debug::DebugTypeTemplateParameter && !site.is_constant(site.at(slot)) =>
        {
            or_none("a constant or a DebugInfoNone")
        }
        "indexes" if number == debug::DebugValue && !INT.accepts(site, slot) => {
            expect("an integer or a debug variable", |found| {
                matches!(found.number(), debug::DebugGlobalVariable | debug::DebugLocalVariable)
            })
        }
        "function"
            if !site.is_non_semantic(site.inst)
                && site.opcode_of(site.at(slot)) != Op::Function =>
        {
            or_none("a function or a DebugInfoNone")
        }
        // An enumerator is a value and then a name.
        _ if number == debug::DebugTypeEnum && slot > 8 => {
            site.expect_defined_by(slot, &[if slot % 2 == 1 { Op::Constant } else { Op::String }])
        }
        _ if number == debug::DebugOperation => {
            if slot == 1 {
                word(site, slot)
            } else {
                Ok(())
            }
        }
        "static_member_declaration" => {
            expect("a DebugTypeMember", |found| found.number() == debug::DebugTypeMember)
        }
        "type" if matches!(number, debug::DebugFunction | debug::DebugFunctionDeclaration) => {
            expect("a DebugTypeFunction", |found| found.number() == debug::DebugTypeFunction)
        }
        "variable" if number == debug::DebugDeclare => site.expect_defined_by(
            slot,
            &[Op::Variable, Op::UntypedVariableKHR, Op::FunctionParameter],
        ),
        "component_count" | "vector_count" => {
            site.expect(slot, &Constant(&U32))?;
            let is_short = site.constant_at(slot).is_none_or(|count| (1..=4).contains(&count));
            site.require(
                slot,
                is_short
                    || site
                        .capabilities
                        .contains_any(&[Capability::Vector16, Capability::LongVectorEXT]),
                "from 1 to 4",
            )
        }
        "component_counts" => array_count(site, slot),
        "base_type" if number == debug::DebugTypeVector => {
            expect("a DebugTypeBasic", |found| found.number() == debug::DebugTypeBasic)
        }
        "vector_type" => {
            expect("a DebugTypeVector", |found| found.number() == debug::DebugTypeVector)
        }
        "target" => expect("a debug struct or function", |found| {
            matches!(found.number(), debug::DebugTypeComposite | debug::DebugFunction)
        }),
        "parameters" => expect("a template parameter", |found| {
            (debug::DebugTypeTemplateParameter..=debug::DebugTypeTemplateParameterPack)
                .contains(&found.number())
        }),
        "operands" => expect("a DebugOperation", |found| found.number() == debug::DebugOperation),
        "line_end" => line_range(site, slot),
        "function" | "entry_point" if site.is_non_semantic(site.inst) => {
            expect("a DebugFunction", |found| found.number() == debug::DebugFunction)
        }
        "members" => expect("a debug member, function or base", |found| {
            matches!(
                found.number(),
                debug::DebugTypeComposite
                    | debug::DebugTypeMember
                    | debug::DebugTypeInheritance
                    | debug::DebugFunctionDeclaration
                    | debug::DebugFunction
            )
        }),
        "return_type" if VOID.matches(site, site.at(slot)) => Ok(()),
        "variable" if site.is_variable(site.at(slot)) || site.is_constant(site.at(slot)) => Ok(()),
        "variable" => {
            expect("a variable, a constant, a DebugExpression or a DebugInfoNone", |found| {
                matches!(found.number(), debug::DebugInfoNone | debug::DebugExpression)
            })
        }
        "compilation_unit" => {
            expect("a DebugCompilationUnit", |found| found.number() == debug::DebugCompilationUnit)
        }
        "source" => expect("a DebugSource", |found| found.number() == debug::DebugSource),
        "local_variable" => {
            expect("a DebugLocalVariable", |found| found.number() == debug::DebugLocalVariable)
        }
        "expression" => {
            expect("a DebugExpression", |found| found.number() == debug::DebugExpression)
        }
        "inlined_at" | "inlined" => {
            expect("a DebugInlinedAt", |found| found.number() == debug::DebugInlinedAt)
        }
        "parent" | "scope" => expect("a lexical scope", |found| {
            matches!(
                found.number(),
                debug::DebugCompilationUnit
                    | debug::DebugTypeComposite
                    | debug::DebugFunction
                    | debug::DebugLexicalBlock
                    | debug::DebugLexicalBlockDiscriminator
            )
        }),
        "type" | "base_type" | "underlying_type" | "actual_type" | "return_type"
        | "parameter_types" => expect("a debug type", |found| {
            found.number() == debug::DebugInfoNone || found.name().starts_with("DebugType")
        }),
        _ => Ok(()),
    }
}

/// An array's extent is a constant, or the variable that holds it.
fn array_count(site: &Site<'_>, slot: Slot) -> Verdict {
    match site.def(site.at(slot)).and_then(|def| site.extended(def)).map(Instruction::number) {
        Some(debug::DebugGlobalVariable | debug::DebugLocalVariable) => Ok(()),
        _ => site.expect(slot, &Constant(&INT)),
    }
}

/// A non-semantic instruction has a constant where another has a literal.
fn word(site: &Site<'_>, slot: Slot) -> Verdict {
    site.expect(slot, &Constant(&U32))?;
    site.require(slot, site.constant_at(slot).is_some(), "a constant that cannot be specialized")
}

/// `slot` is the last line, after the first line and before the first and last column.
fn line_range(site: &Site<'_>, slot: Slot) -> Verdict {
    word(site, slot)?;
    let position = |line, column| site.constant_at(line).zip(site.constant_at(column));
    if let (Some(start), Some(end)) = (position(slot - 1, slot + 1), position(slot, slot + 2)) {
        ensure!(start.0 > 0, "lines count from 1");
        ensure!(start <= end, "the range ends before it starts");
    }
    Ok(())
}
