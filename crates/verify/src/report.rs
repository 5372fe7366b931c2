//! Collects broken rules, and drops those that only follow from an earlier one.

use hashbrown::HashSet;
use spirelet_grammar::limits::PROBLEMS;
use spirelet_words::{Error as Problem, Id, Inst, Module};

use crate::vuid;

/// A broken rule, without its place.
#[derive(Debug)]
pub(crate) struct Fault {
    message: String,
    /// The id whose definition may be the real cause, or 0.
    suspect: Id,
    /// The rule's name in Vulkan, as [`vuid::append`] takes it. Other targets do not show it.
    vuid: Option<String>,
    /// Another fault of the same instruction, with a cause of its own.
    next: Option<Box<Fault>>,
}

/// The outcome of checking one thing. The box keeps success as cheap as a null pointer.
pub(crate) type Verdict<T = ()> = Result<T, Box<Fault>>;

impl Fault {
    #[cold]
    pub(crate) fn new(message: String) -> Box<Self> {
        Self::about(0, message)
    }

    #[cold]
    pub(crate) fn about(suspect: Id, message: String) -> Box<Self> {
        Box::new(Self { message, suspect, vuid: None, next: None })
    }
}

/// The verdict of independent rules, with the fault of each one that is broken.
pub(crate) fn each<const N: usize>(verdicts: [Verdict; N]) -> Verdict {
    let mut all = None;
    for mut rest in verdicts.map(Result::err) {
        while let Some(mut fault) = rest {
            rest = std::mem::replace(&mut fault.next, all);
            all = Some(fault);
        }
    }
    all.map_or(Ok(()), Err)
}

/// Names the Vulkan rule behind a verdict.
pub(crate) trait Cite {
    /// Gives a fault this VUID, unless it has one.
    fn cite(self, vuid: impl std::fmt::Display) -> Self;
}

impl<T> Cite for Verdict<T> {
    #[inline]
    fn cite(self, vuid: impl std::fmt::Display) -> Self {
        self.map_err(|mut fault| {
            fault.vuid.get_or_insert_with(|| vuid.to_string());
            fault
        })
    }
}

/// Returns a fault with a formatted message, which a VUID and `=>` may precede.
macro_rules! fail {
    ($vuid:expr => $($message:tt)+) => {
        return $crate::report::Cite::cite(Err($crate::report::Fault::new(format!($($message)+))), $vuid)
    };
    ($($message:tt)+) => {
        return Err($crate::report::Fault::new(format!($($message)+)))
    };
}

/// As [`fail`], unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            $crate::report::fail!($($message)+);
        }
    };
}

pub(crate) use {ensure, fail};

/// The faults found so far, each with the word offset of its instruction.
#[derive(Debug, Default)]
pub(crate) struct Report {
    faults: Vec<(usize, Box<Fault>)>,
    /// With those that were over the limit, and not kept.
    count: usize,
}

impl Report {
    /// Records a failed verdict against `inst`, and says whether it passed.
    #[inline]
    pub(crate) fn note(&mut self, inst: Inst<'_>, verdict: Verdict) -> bool {
        self.note_at(inst.offset(), verdict)
    }

    /// As [`Self::note`], for the instruction at a word offset.
    #[inline]
    pub(crate) fn note_at(&mut self, offset: usize, verdict: Verdict) -> bool {
        verdict.map_err(|fault| self.push(offset, fault)).is_ok()
    }

    #[cold]
    pub(crate) fn add(&mut self, offset: usize, message: impl Into<String>) {
        self.push(offset, Fault::new(message.into()));
    }

    /// Runs a check, and records its verdict against `inst`.
    pub(crate) fn run(&mut self, inst: Inst<'_>, check: impl FnOnce() -> Verdict) -> bool {
        self.note(inst, check())
    }

    #[cold]
    fn push(&mut self, offset: usize, mut fault: Box<Fault>) {
        if let Some(next) = fault.next.take() {
            self.push(offset, next);
        }
        self.count += 1;
        if self.faults.len() < PROBLEMS {
            self.faults.push((offset, fault));
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    pub(crate) fn append(&mut self, mut other: Self) {
        self.faults.append(&mut other.faults);
        self.faults.truncate(PROBLEMS);
        self.count += other.count;
    }

    /// The independent problems, in order of position. The first fault always stays.
    pub(crate) fn into_problems(mut self, module: &Module<'_>, is_vulkan: bool) -> Vec<Problem> {
        self.faults.sort_by(|a, b| (a.0, &a.1.message).cmp(&(b.0, &b.1.message)));
        self.faults.dedup_by(|a, b| a.0 == b.0 && a.1.message == b.1.message);
        let mut broken = Broken { module, ids: HashSet::new() };
        let mut globals = module.globals().peekable();
        let mut problems = Vec::new();
        for (offset, Fault { mut message, suspect, vuid, .. }) in
            self.faults.into_iter().map(|(at, fault)| (at, *fault))
        {
            while let Some(earlier) = globals.next_if(|inst| inst.offset() < offset) {
                broken.spread_to(earlier);
            }
            let inst = module.inst_at(offset).filter(|_| offset > 0);
            if !inst.is_some_and(|inst| broken.explains(inst, suspect)) {
                if let Some(name) = vuid.filter(|_| is_vulkan) {
                    vuid::append(&mut message, &name);
                }
                problems.push(Problem { offset, instruction: inst.map(Inst::name), message });
            }
            broken.ids.extend(inst.and_then(Inst::result));
            // An undefined id is reported at its first use only.
            broken.ids.extend((suspect != 0 && module.def(suspect).is_none()).then_some(suspect));
        }
        if self.count > PROBLEMS {
            let message = format!(
                "the module breaks {} rules in all; only {PROBLEMS} were looked into",
                self.count
            );
            problems.push(Problem { offset: module.words().len(), instruction: None, message });
        }
        problems
    }
}

/// The ids that have had a fault so far, and the types that are made from those.
struct Broken<'m, 'a> {
    module: &'m Module<'a>,
    ids: HashSet<Id>,
}

impl<'a> Broken<'_, 'a> {
    /// Whether `key` of any id operand is broken.
    fn any_operand(&self, inst: Inst<'a>, key: impl Fn(Id) -> Id) -> bool {
        let mut found = false;
        self.module.for_each_operand(inst, |operand| {
            found |= operand.is_id() && self.ids.contains(&key(operand.word()));
        });
        found
    }

    fn spread_to(&mut self, inst: Inst<'a>) {
        if inst.result_type().is_none() && self.any_operand(inst, |id| id) {
            self.ids.extend(inst.result());
        }
    }

    /// Whether an earlier fault is the likely cause of one in `inst`.
    fn explains(&self, inst: Inst<'a>, suspect: Id) -> bool {
        let causes = [Some(suspect).filter(|&id| Some(id) != inst.result()), inst.result_type()];
        causes.iter().flatten().any(|cause| self.ids.contains(cause))
            || self.any_operand(inst, |id| self.module.type_of(id))
    }
}
