//! Times what authors wait for: a pass of their own, and the language server's answer to an edit.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{median, module, shell};

/// Prints both results.
pub fn run(root: &Path, spirelet: &str, runs: usize) -> Result<()> {
    let example = "rewrite_every_op";
    shell(root, &format!("cargo build --quiet --release --target-dir target --example {example}"))?;
    let pass = |ops: &str| {
        let output =
            Command::new(root.join("target/release/examples").join(example)).arg(ops).output()?;
        let printed = String::from_utf8(output.stdout)?;
        Ok(printed.split(' ').next().context("a time")?.parse()?)
    };
    let (small, large) = (median_of(runs, || pass("20000"))?, median_of(runs, || pass("200000"))?);
    println!(
        "\nA pass that rewrites every op: {small:.1} ms on 20,000 ops, {large:.1} ms on 200,000 ({:.1}×)",
        large / small
    );

    let file = root.join("target/bench/edited.mlir");
    let text = module::text(10_000 / module::OPS_PER_FUNCTION)?;
    fs::write(&file, &text)?;
    let check = median_of(runs, || {
        let start = Instant::now();
        ensure!(
            Command::new(spirelet).arg("check").arg(&file).status()?.success(),
            "`check` failed"
        );
        Ok(start.elapsed().as_secs_f64() * 1e3)
    })?;
    let (edit, lines) = (edit_latency(spirelet, &text, runs)?, text.lines().count());
    println!(
        "An edit to {lines} generated lines: diagnostics in {edit:.1} ms, `check` in {check:.1} ms ({:.1}×)",
        edit / check
    );
    Ok(())
}

fn median_of(runs: usize, mut milliseconds: impl FnMut() -> Result<f64>) -> Result<f64> {
    // The first round only fills the caches.
    milliseconds()?;
    Ok(median((0..runs).map(|_| milliseconds()).collect::<Result<_>>()?))
}

/// Milliseconds from sending a typed space to having the document's diagnostics.
fn edit_latency(spirelet: &str, text: &str, runs: usize) -> Result<f64> {
    let mut server =
        Command::new(spirelet).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = server.stdin.take().context("a pipe")?;
    let mut output = BufReader::new(server.stdout.take().context("a pipe")?);
    let mut exchange = move |message: Value| {
        let body = message.to_string();
        input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
        receive(&mut output)
    };
    exchange(json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }))?;
    let document = json!({ "uri": "file:///edited.mlir", "version": 1, "text": text });
    exchange(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }))?;
    let middle = json!({ "line": 5000, "character": 0 });
    let edit = json!({ "method": "textDocument/didChange", "params": {
        "textDocument": { "uri": document["uri"], "version": 2 },
        "contentChanges": [{ "range": { "start": middle, "end": middle }, "text": " " }],
    }});
    let latency = median_of(runs, move || {
        let start = Instant::now();
        let published = exchange(edit.clone())?;
        ensure!(published["params"]["diagnostics"] == json!([]), "unexpected answer: {published}");
        Ok(start.elapsed().as_secs_f64() * 1e3)
    });
    server.wait()?;
    latency
}

fn receive(output: &mut impl BufRead) -> Result<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        ensure!(output.read_line(&mut header)? > 0, "the language server has ended");
    }
    let mut body = vec![0; header.trim().rsplit(' ').next().context("a length")?.parse()?];
    output.read_exact(&mut body)?;
    Ok(serde_json::from_slice(&body)?)
}
