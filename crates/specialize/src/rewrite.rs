//! Writes a binary with values for its specialization constants.

use hashbrown::HashMap;
use spirelet_grammar::limits::ID_BOUND;
use spirelet_grammar::{Decoration as D, MemoryModel, Opcode};
use spirelet_words::{Error, Header, Id, Inst, Module, encode};

use crate::declared::{SpecConstant, defaults, disagreement, spec_constants};
use crate::fold::SpecFolder;
use crate::number::write_scalar;
use crate::setting::Setting;

/// Which specialization constants become ordinary ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freeze {
    /// None: the settings only change defaults.
    Nothing,
    /// Those that have a setting.
    Given,
    /// All, and those with no setting at their defaults.
    All,
}

/// The result of [`specialize`]. Every id means what it meant before.
#[derive(Clone, Debug)]
pub struct Specialized {
    /// The new binary.
    pub words: Vec<u32>,
    /// The new and the old offset of each instruction before the functions, and of their start.
    origins: Vec<(usize, usize)>,
}

impl Specialized {
    /// The word offset, in the original binary, of the instruction at `offset` in the new one.
    pub fn original_offset(&self, offset: usize) -> usize {
        match self.origins.split_at(self.origins.partition_point(|&(new, _)| new <= offset)) {
            ([.., (new, old)], []) => old + (offset - new),
            ([.., (_, old)], _) => *old,
            ([], _) => offset,
        }
    }
}

/// The decorations that say how a value is set or computed, which a constant cannot have.
const MOOT: &[D] = &[
    D::SpecId,
    D::FPFastMathMode,
    D::FPRoundingMode,
    D::NoContraction,
    D::NoSignedWrap,
    D::NoUnsignedWrap,
    D::SaturatedConversion,
    D::SaturatedToLargestFloat8NormalConversionEXT,
];

/// `module` with `settings` applied. Unless `freeze` is [`Freeze::Nothing`], each composite and
/// operation whose operands are then ordinary constants becomes one too.
///
/// It is an error if a setting names no constant or does not fit its type, and if freezing would
/// give two constants with one id different values.
pub fn specialize(
    module: &Module<'_>,
    settings: &[Setting],
    freeze: Freeze,
) -> Result<Specialized, Error> {
    let mut constants = spec_constants(module);
    let mut values = given_values(module, &constants, settings)?;
    if freeze == Freeze::All {
        constants.retain(|it| !values.contains_key(&it.result));
        if let Some([first, second]) = disagreement(&constants) {
            let (id, a, b) = (first.id, first.default, second.default);
            let message = format!(
                "two specialization constants have the id {id}, and the defaults {a} and {b}: give the id a value"
            );
            return Err(error_at(module, Some(second), message));
        }
        values.extend(defaults(&constants));
    }
    let folder = (freeze != Freeze::Nothing)
        .then(|| SpecFolder::run(module, &values, freeze == Freeze::All));
    let mut words = module.words()[..Header::WORDS].to_vec();
    let (mut origins, mut end) = (Vec::new(), Header::WORDS);
    for inst in module.globals() {
        origins.push((words.len(), inst.offset()));
        end = inst.end();
        match (&folder, inst.result().and_then(|id| values.get(&id))) {
            (Some(folder), _) => write_folded(module, folder, inst, &mut words),
            (None, Some(&bits)) => {
                words.extend(write_scalar(module, inst.word(1), inst.word(2), bits, true))
            }
            (None, None) => words.extend(inst.words()),
        }
    }
    origins.push((words.len(), end));
    words.extend(&module.words()[end..]);
    words[3] = folder.map_or(module.header().bound, |folder| folder.bound);
    if words[3] > ID_BOUND {
        return Err(
            module.error_at(3, format!("folding needs more than the limit of {ID_BOUND} ids"))
        );
    }
    Ok(Specialized { words, origins })
}

fn write_folded(
    module: &Module<'_>,
    folder: &SpecFolder<'_>,
    inst: Inst<'_>,
    words: &mut Vec<u32>,
) {
    let is_folded = |id: Id| folder.parts.contains_key(&id);
    match (inst.opcode(), inst.result()) {
        (Opcode::Decorate, _) if is_folded(inst.word(1)) && MOOT.contains(&D(inst.word(2))) => {}
        (Opcode::GroupDecorate, _)
            if module.decorations(inst.word(1)).iter().any(|it| MOOT.contains(&it.decoration)) =>
        {
            let targets = inst.words_from(2).iter().filter(|&&id| !is_folded(id));
            words.extend(encode(inst.opcode(), [inst.word(1)].iter().chain(targets).copied()));
        }
        (_, Some(id)) if is_folded(id) => {
            words.extend(folder.parts[&id].clone().chain([id]).flat_map(|id| &folder.made[&id]));
        }
        _ => words.extend(inst.words()),
    }
}

/// The bits that `settings` give each constant, by its result id. A later setting wins.
fn given_values(
    module: &Module<'_>,
    constants: &[SpecConstant],
    settings: &[Setting],
) -> Result<HashMap<Id, u64>, Error> {
    let model = module.globals().find(|inst| inst.opcode() == Opcode::MemoryModel);
    let signless = model.is_some_and(|inst| inst.word(2) == MemoryModel::OpenCL.0);
    let mut values = HashMap::new();
    for setting in settings {
        let fail = |at, cause: String| {
            let cause = format!("cannot set {}: {cause}", setting.to_string().escape_debug());
            error_at(module, at, format!("{cause}; {}", listing(constants)))
        };
        let mut groups = constants
            .chunk_by(|a, b| a.id == b.id)
            .filter(|it| it.iter().any(|it| setting.names(it.id, it.name.as_deref())));
        let group = groups
            .next()
            .ok_or_else(|| fail(None, "there is no such specialization constant".into()))?;
        if let Some(other) = groups.next() {
            return Err(fail(
                None,
                format!("the ids {} and {} both have that name", group[0].id, other[0].id),
            ));
        }
        for constant in group {
            let bits = setting.bits(module, module.type_of(constant.result), signless);
            let unfit = || {
                fail(Some(constant), format!("that is no value of the type {}", constant.type_name))
            };
            values.insert(constant.result, bits.ok_or_else(unfit)?);
        }
    }
    Ok(values)
}

fn error_at(module: &Module<'_>, constant: Option<&SpecConstant>, message: String) -> Error {
    module.error_at(constant.and_then(|it| module.def_offset(it.result)).unwrap_or(0), message)
}

/// Such as `the module has 0 (WIDTH: u32 = 32), 1 (bool = true)`.
fn listing(constants: &[SpecConstant]) -> String {
    let describe = |group: &[SpecConstant]| {
        let SpecConstant { id, name, type_name, default, .. } = &group[0];
        let name = name.as_ref().map(|name| format!("{}: ", name.escape_debug()));
        format!("{id} ({}{type_name} = {default})", name.unwrap_or_default())
    };
    let all = Vec::from_iter(constants.chunk_by(|a, b| a.id == b.id).map(describe));
    format!("the module has {}", if all.is_empty() { "none".to_owned() } else { all.join(", ") })
}
