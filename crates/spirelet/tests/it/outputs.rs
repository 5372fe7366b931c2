//! Where an output goes when its path is no plain file, and what is left after an interrupt.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;

use crate::command::{Run, run, spirelet};

const PRINTED: &str = "module {\n}\n\n";

fn script(folder: &Path, text: &str) -> Command {
    let mut command = Command::new("sh");
    command.current_dir(folder).args(["-c", text, env!("CARGO_BIN_EXE_spirelet")]);
    command
}

/// Runs a script in which `$0` is the binary.
fn shell(folder: &Path, text: &str) -> Run {
    run(&mut script(folder, text), b"")
}

#[test]
fn a_descriptor_keeps_what_its_file_held() {
    let folder = tempfile::tempdir().unwrap();
    let scripts = [
        "echo before >log; $0 opt -o /dev/stdout >>log; echo after >>log",
        "{ echo before; $0 opt -o /dev/stdout; echo after; } >log",
        "{ echo before >&2; $0 opt -o /dev/stderr; echo after >&2; } 2>log",
        "echo before >log; $0 opt -o /dev/fd/5 5>>log; echo after >>log",
        #[cfg(target_os = "linux")]
        "echo before >log; $0 opt -o /proc/thread-self/fd/1 >>log; echo after >>log",
    ];
    for text in scripts {
        shell(folder.path(), text).bytes();
        let log = fs::read_to_string(folder.path().join("log")).unwrap();
        assert_eq!(log, format!("before\n{PRINTED}after\n"), "{text}");
    }
}

#[test]
fn links_stay_links_even_to_a_file_not_yet_made() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("inner")).unwrap();
    symlink("inner/second", at("first")).unwrap();
    symlink("made", at("inner/second")).unwrap();
    shell(folder.path(), "$0 opt -o first").bytes();
    assert!(at("first").is_symlink() && at("inner/second").is_symlink());
    assert_eq!(fs::read_to_string(at("inner/made")).unwrap(), PRINTED);

    symlink("circle", at("circle")).unwrap();
    assert!(shell(folder.path(), "$0 opt -o circle").error().contains("cannot write it"));
    assert!(at("circle").is_symlink());
}

#[test]
fn a_read_only_output_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out");
    fs::write(&output, "precious").unwrap();
    fs::set_permissions(&output, fs::Permissions::from_mode(0o444)).unwrap();
    assert!(shell(folder.path(), "$0 opt -o out").error().contains("it is read-only"));
    assert_eq!(fs::read_to_string(output).unwrap(), "precious");
}

/// A cap on the size of files sends its signal just when the temporary file exists.
#[test]
fn a_signal_during_a_write_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let text = "ulimit -c 0; ulimit -f 0; exec $0 opt -o out </dev/null";
    assert!(script(folder.path(), text).status().unwrap().signal().is_some());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_pipe_in_a_folder_is_not_waited_for() {
    let folder = tempfile::tempdir().unwrap();
    let report = shell(folder.path(), "mkfifo a.spv; ln -s a.spv b.spv; $0 check .").error();
    assert_eq!(report.matches("this is not a regular file").count(), 2, "{report}");
    for command in ["reflect .", "needs .", "import . --out-dir out"] {
        let report = shell(folder.path(), &format!("$0 {command}")).error();
        assert!(report.contains("this is not a regular file"), "{command}: {report}");
    }
}

#[test]
fn an_empty_binary_is_called_empty() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shader.spv");
    fs::write(&path, "").unwrap();
    for command in ["import", "check", "needs", "layout", "run", "link"] {
        let report = spirelet([command, path.to_str().unwrap()], "").error();
        assert!(report.contains("empty"), "{command}: {report}");
    }
}
