//! Runs the files in `tests/fixtures`. Each is a valid module with ways to break it in comments:
//!
//! - `;+ LINES => MESSAGE` inserts lines, which are separated by ` / `;
//! - `;~ LINES => MESSAGE` replaces the instruction above with them, or with nothing;
//! - `;! LINES => MESSAGE` replaces it too, but only the strict rules object.
//!
//! One break at a time must give a problem that contains `MESSAGE`.

use std::io::Write;
use std::process::{Command, Stdio};

use spirelet_environment::Target;
use spirelet_verify::{Options, Problem, split_vuid, verify};

use crate::assemble::{assemble, setting};

struct Case {
    place: String,
    words: Vec<u32>,
    target: Option<String>,
    /// Absent for the valid module.
    message: Option<String>,
    is_strict: bool,
}

impl Case {
    /// Every verdict in these tests also holds the memo equal to the full check.
    fn problems(&self, words: &[u32], strict: bool) -> Vec<Problem> {
        let target = self.target.as_deref().map(|name| Target::from_name(name).unwrap());
        let options = Options { target: target.as_ref(), strict, ..Options::default() };
        let problems = verify(words, &options);
        assert_eq!(problems, verify(words, &Options { without_memo: true, ..options }));
        problems
    }
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures")).unwrap()
    {
        let entry = entry.unwrap();
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let lines: Vec<&str> = text.lines().collect();
        let case = |line: usize, changed: &str, message: Option<&str>, is_strict| Case {
            place: format!("{}:{}", entry.file_name().display(), line + 1),
            words: assemble(changed),
            target: setting(&text, "Target").map(Into::into),
            message: message.map(Into::into),
            is_strict,
        };
        cases.push(case(0, &text, None, true));
        for (index, line) in lines.iter().enumerate() {
            let Some((change, message)) = line.split_once(" => ") else { continue };
            let (mark, new) = (&change[..2], change[2..].replace(" / ", "\n"));
            let above = lines[..index].iter().rposition(|line| !line.starts_with(';')).unwrap();
            let mut changed = lines.clone();
            changed[if mark == ";+" { index } else { above }] = &new;
            cases.push(case(index, &changed.join("\n"), Some(message), mark == ";!"));
        }
    }
    assert!(cases.len() > 100);
    cases
}

#[test]
fn each_break_is_reported() {
    let failure = |case: &Case| {
        let problems = case.problems(&case.words, case.is_strict);
        let is_right = match &case.message {
            Some(message) => problems.iter().any(|problem| problem.message.contains(message)),
            None => problems.is_empty(),
        };
        let is_tolerated = !case.is_strict || case.problems(&case.words, false).is_empty();
        (!is_right || !is_tolerated).then(|| format!("{}: {problems:?}", case.place))
    };
    let failures: Vec<_> = cases().iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn no_changed_word_causes_a_panic() {
    let mut refused = 0;
    for case in cases().iter().filter(|case| case.message.is_none()) {
        for (at, &word) in case.words.iter().enumerate() {
            for value in [
                0,
                u32::MAX,
                word ^ 1,
                word.wrapping_mul(7).wrapping_add(at as u32) % case.words[3],
            ] {
                let mut words = case.words.clone();
                words[at] = value;
                refused += usize::from(!case.problems(&words, true).is_empty());
            }
        }
    }
    assert!(refused > 1000);
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_agrees() {
    let failure = |case: &Case| {
        let mut command = Command::new("spirv-val");
        command.args(case.target.iter().flat_map(|target| ["--target-env", target])).arg("-");
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(&spirelet_words::to_bytes(&case.words)).unwrap();
        let output = child.wait_with_output().unwrap();
        let report = String::from_utf8_lossy(&output.stderr);
        (output.status.success() != case.is_strict).then(|| format!("{}: {report}", case.place))
    };
    let failures: Vec<_> = cases().iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs the Vulkan registry"]
fn every_vuid_is_one_of_vulkans() {
    let registry = std::env::var("VULKAN_REGISTRY").unwrap();
    let listed = std::fs::read_to_string(registry.replace("vk.xml", "validusage.json")).unwrap();
    let problems: Vec<_> = cases().iter().flat_map(|it| it.problems(&it.words, true)).collect();
    let named: Vec<_> = problems.iter().filter_map(|it| split_vuid(&it.message).1).collect();
    assert!(named.len() > 30);
    assert_eq!(named.iter().find(|vuid| !listed.contains(&format!("\"{vuid}\""))), None);
}
