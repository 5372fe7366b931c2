//! A small assembler for Khronos's syntax, so that the tests need no outside tool.
//!
//! Numbers take one word each, and strings hold no spaces.

use std::collections::HashMap;

use spirelet_grammar::{Category, ExtSet, Instruction, MAGIC, Operand, OperandKind, Version};

#[derive(Default)]
struct Assembler<'a> {
    ids: HashMap<&'a str, u32>,
    instructions: HashMap<&'a str, Instruction>,
    sets: HashMap<&'a str, ExtSet>,
}

/// The binary of `text`, whose version is 1.3 unless a line says `; Version: 1.x`.
pub fn assemble(text: &str) -> Vec<u32> {
    let version =
        setting(text, "Version").map_or(Version::V1_3, |name| Version::from_name(name).unwrap());
    let (mut words, mut assembler) = (vec![MAGIC, version.word(), 0, 0, 0], Assembler::default());
    for line in
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';'))
    {
        words.extend(assembler.instruction(line));
    }
    words[3] = assembler.ids.len() as u32 + 1;
    words
}

/// The value in a line such as `; Target: vulkan1.1`.
pub fn setting<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix("; ")?.strip_prefix(name)?.strip_prefix(": "))
}

/// The kinds of the operands that are written as bare words, last first.
fn named_kinds(operands: &'static [Operand]) -> impl Iterator<Item = OperandKind> {
    let is_named = |kind: &OperandKind| {
        matches!(kind.category(), Category::ValueEnum | Category::BitEnum)
            || matches!(
                kind,
                OperandKind::LiteralExtInstInteger | OperandKind::LiteralSpecConstantOpInteger
            )
    };
    operands.iter().rev().map(|operand| operand.kind).filter(is_named)
}

impl<'a> Assembler<'a> {
    fn id(&mut self, name: &'a str) -> u32 {
        let next = self.ids.len() as u32 + 1;
        *self.ids.entry(name).or_insert(next)
    }

    fn instruction(&mut self, line: &'a str) -> Vec<u32> {
        let (result, rest) =
            line.split_once(" = ").map_or((None, line), |(result, rest)| (Some(result), rest));
        let mut tokens: Vec<&str> = rest.split_whitespace().collect();
        let name = tokens.remove(0);
        let instruction = *self
            .instructions
            .entry(name)
            .or_insert_with(|| Instruction::from_name(name).expect(line));
        if let Some(result) = result {
            self.sets.extend(
                tokens
                    .first()
                    .and_then(|name| ExtSet::from_import_name(name.trim_matches('"')))
                    .map(|set| (result, set)),
            );
            tokens.insert(instruction.has_result_type().into(), result);
        }
        let (mut words, mut kinds) = (vec![0], Vec::from_iter(named_kinds(instruction.operands())));
        for &token in &tokens {
            if token.starts_with('%') {
                words.push(self.id(token));
            } else if token.starts_with('"') {
                let mut bytes = token.trim_matches('"').as_bytes().to_vec();
                bytes.resize(bytes.len() / 4 * 4 + 4, 0);
                words.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
            } else if let Ok(number) = token.parse::<i64>() {
                words.push(number as u32);
            } else {
                words.push(self.named(token, &tokens, &mut kinds).expect(line));
            }
        }
        words[0] = (words.len() as u32) << 16 | instruction.number();
        words
    }

    fn named(&self, token: &str, tokens: &[&str], kinds: &mut Vec<OperandKind>) -> Option<u32> {
        match kinds.pop()? {
            OperandKind::LiteralExtInstInteger => self.sets[tokens[2]]
                .instructions()
                .find(|it| it.name() == token)
                .map(Instruction::number),
            OperandKind::LiteralSpecConstantOpInteger => {
                Instruction::from_name(&format!("Op{token}")).map(Instruction::number)
            }
            kind => token.split('|').try_fold(0, |mask, name| {
                let enumerant = kind.by_name(name)?;
                kinds.extend(named_kinds(enumerant.parameters));
                Some(mask | enumerant.value)
            }),
        }
    }
}
