//! File tests. Each `tests/files/**/NAME.mlir` starts with a line such as
//! `// RUN: export | import`, which lists `spirelet` commands to pipe the file through.
//! `NAME.out` holds what the last one prints, then any errors. `BLESS=1` rewrites those files.
//!
//! Arguments are split at spaces, except inside single quotes.

use std::fs;
use std::path::{Path, PathBuf};

use crate::command::spirelet;

fn cases(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| if path.is_dir() { cases(&path) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|it| it == "mlir")).collect()
}

fn arguments(command: &str) -> Vec<&str> {
    let pieces = command.split('\'').enumerate();
    pieces
        .flat_map(
            |(at, piece)| {
                if at % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() }
            },
        )
        .collect()
}

fn output_of(text: &str) -> String {
    let pipeline =
        text.lines().next().and_then(|line| line.strip_prefix("// RUN:")).expect("a RUN line");
    let (mut data, mut errors) = (text.as_bytes().to_vec(), String::new());
    for command in pipeline.split(" | ") {
        let run = spirelet(arguments(command), &data);
        assert!(
            matches!(run.status, Some(0 | 1)),
            "`{command}` ended with {:?}: {}",
            run.status,
            run.stderr
        );
        data = run.stdout;
        errors += &run.stderr;
    }
    String::from_utf8(data).expect("text from the last command") + &errors
}

#[test]
fn every_file_gives_its_recorded_output() {
    let cases = cases(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files"));
    assert!(!cases.is_empty());
    let mut failures = Vec::new();
    for path in cases {
        let (actual, recorded) =
            (output_of(&fs::read_to_string(&path).unwrap()), path.with_extension("out"));
        if std::env::var_os("BLESS").is_some() {
            fs::write(&recorded, &actual).unwrap();
        }
        let expected = fs::read_to_string(&recorded).unwrap_or_default();
        if actual != expected {
            let difference = expected.lines().zip(actual.lines()).find(|(old, new)| old != new);
            let (old, new) = difference.unwrap_or(("(another length)", &actual));
            failures.push(format!("{}\n- {old}\n+ {new}", path.display()));
        }
    }
    assert!(failures.is_empty(), "rerun with BLESS=1 if this is right:\n{}", failures.join("\n"));
}
