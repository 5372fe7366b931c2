//! The language server, driven over its real protocol.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

const URI: &str = "file:///shader.mlir";

/// The strings and the comment put characters of two, three and four bytes before the cursor.
const TEXT: &str = r#"// Größe 大 🎨
!Light = !spirv.struct<Light, (f32 [0], vector<3xf32> [16]), Block>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @light bind(0, 0) : !spirv.ptr<!Light, Uniform>
  spirv.func @"twice é🎨"(%x: f64) -> f64 "None" { %sum = spirv.FAdd %x, %x : f64
    spirv.ReturnValue %sum : f64
  }
  spirv.func @main(%x: f64) "None" {
    %y = spirv.FunctionCall @"twice é🎨"(%x) : (f64) -> f64
    spirv.Return
  }
}
"#;

struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
}

impl Editor {
    fn start(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { server, output };
        let reply = editor.request("initialize", json!({ "capabilities": {} }));
        assert_eq!(reply["result"]["capabilities"]["renameProvider"], true);
        editor.notify("initialized", json!({}));
        editor
    }

    /// A server with `text` open, and the diagnostics of that.
    fn open(text: &str) -> (Self, Vec<Value>) {
        let mut editor = Self::start(Command::new(env!("CARGO_BIN_EXE_spirelet")).arg("lsp"));
        editor.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": URI, "version": 1, "text": text } }),
        );
        let found = editor.diagnostics();
        (editor, found)
    }

    fn write(&mut self, bytes: &str) {
        self.server.stdin.as_mut().unwrap().write_all(bytes.as_bytes()).unwrap();
    }

    fn send(&mut self, body: &str) {
        self.write(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert_ne!(self.output.read_line(&mut header).unwrap(), 0, "the server has ended");
        }
        let mut body = vec![0; header.trim().rsplit(' ').next().unwrap().parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    fn diagnostics(&mut self) -> Vec<Value> {
        self.receive()["params"]["diagnostics"].as_array().unwrap().clone()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(
            &json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params }).to_string(),
        );
        self.receive()
    }

    fn ask(&mut self, feature: &str, position: Value) -> Value {
        let params =
            json!({ "textDocument": { "uri": URI }, "position": position, "newName": "side" });
        self.request(&format!("textDocument/{feature}"), params)["result"].take()
    }

    fn edit(&mut self, range: Value, text: &str) -> Vec<Value> {
        let changes = json!([{ "range": range, "text": text }]);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": URI, "version": 2 }, "contentChanges": changes }),
        );
        self.diagnostics()
    }

    fn leave(mut self) {
        assert_eq!(self.request("shutdown", Value::Null)["result"], Value::Null);
        self.notify("exit", Value::Null);
        assert_eq!(self.server.wait().unwrap().code(), Some(0));
    }
}

/// The range of `word` where it ends the first `context` in `text`.
fn range_in(text: &str, context: &str, word: &str) -> Value {
    let end = text.find(context).unwrap() + context.len();
    let position = |offset: usize| {
        let line = text[..offset].rsplit('\n').next().unwrap();
        json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
    };
    json!({ "start": position(end - word.len()), "end": position(end) })
}

fn range(context: &str, word: &str) -> Value {
    range_in(TEXT, context, word)
}

fn at(context: &str, word: &str) -> Value {
    range(context, word)["start"].take()
}

#[test]
fn diagnostics_follow_edits() {
    let (mut editor, found) = Editor::open(&TEXT.replace('\n', "\r\n"));
    assert_eq!(found, [Value::Null; 0]);
    let found = editor.edit(range("FAdd %x", "%x"), "%q");
    assert_eq!((found.len(), &found[0]["range"]), (1, &range("FAdd %x", "%x")));
    assert!(found[0]["message"].as_str().unwrap().contains("`%q`"));
    assert_eq!(editor.edit(range("FAdd %x", "%x"), "%x"), [Value::Null; 0]);

    // Only the verifier of binaries knows that a vector cannot straddle 16 bytes.
    let found = editor.edit(range("[16", "16"), "10");
    assert_eq!(found[0]["range"]["start"]["line"], 3, "{found:?}");
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": URI } }));
    assert_eq!(editor.diagnostics(), [Value::Null; 0]);
    editor.leave();
}

#[test]
fn a_mismatch_points_at_the_definition_too_and_parts_stand_alone() {
    let text = format!("{TEXT}// -----\n{}", TEXT.replace("%sum : f64", "%sum : f32"));
    let (editor, found) = Editor::open(&text);
    assert_eq!((found.len(), &found[0]["range"]["start"]["line"]), (1, &json!(18)), "{found:?}");
    assert_eq!(found[0]["relatedInformation"][0]["location"]["range"]["start"]["line"], 17);
    editor.leave();
}

#[test]
fn hover_shows_types_requirements_and_layout() {
    let (mut editor, _) = Editor::open(TEXT);
    let mut hover =
        |position| editor.ask("hover", position)["contents"]["value"].as_str().unwrap().to_owned();
    for text in [hover(at("spirv.FAdd", "FAdd")), hover(at("ReturnValue %sum", "sum"))] {
        for fact in ["OpFAdd", "operands: f64, f64", "results: f64", "Float64"] {
            assert!(text.contains(fact), "{fact} is not in {text}");
        }
    }
    for text in [hover(at("ptr<!Light", "Light")), hover(at("@light", "light"))] {
        assert!(text.contains("28 bytes") && text.contains("16  #1      vector<3xf32>"), "{text}");
    }
    assert!(hover(at("spirv.func", "func")).contains("type: (f64) -> f64"));
    assert_eq!(editor.ask("hover", at("Größe", "e")), Value::Null);

    let note = r#"{ "spirv.mlir.decorate"() {type = !Light, member_names = ["a", "b"]} : () -> ()"#;
    assert_eq!(editor.edit(range("GLSL450 {", "{"), note), [Value::Null; 0]);
    let reply = editor.ask("hover", at("!Light", "Light"));
    assert!(reply["contents"]["value"].as_str().unwrap().contains("16  b  "), "{reply}");
    editor.leave();
}

#[test]
fn names_are_found_and_renamed_in_a_broken_file() {
    let (mut editor, found) = Editor::open(&TEXT.replace("spirv.Return\n", "spirv.Retur\n"));
    assert_eq!(found.len(), 1);
    let ranges = |list: &Value| {
        Vec::from_iter(list.as_array().unwrap().iter().map(|it| it["range"].clone()))
    };
    let mentions = [range("🎨\"(%x", "%x"), range("FAdd %x", "%x"), range("%x, %x", "%x")];
    assert_eq!(ranges(&editor.ask("definition", at("%x, %x", "x"))), mentions[..1]);
    assert_eq!(ranges(&editor.ask("references", at("%x, %x", "x"))), mentions);
    let callee = editor.ask("definition", at("Call @\"tw", "tw"));
    assert_eq!(ranges(&callee), [range("func @\"twice é🎨\"", "@\"twice é🎨\"")]);

    let edits = editor.ask("rename", at("FAdd %x", "x"))["changes"][URI].take();
    assert_eq!((ranges(&edits), &edits[0]["newText"]), (mentions.to_vec(), &json!("%side")));
    for name in ["sum", "two words", ""] {
        let params = json!({ "textDocument": { "uri": URI }, "position": at("FAdd %x", "x"), "newName": name });
        assert!(editor.request("textDocument/rename", params)["error"].is_object(), "{name}");
    }

    let outline = editor.ask("documentSymbol", Value::Null);
    let names =
        Vec::from_iter(outline.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()));
    assert_eq!(names, ["!Light", "light", "twice é🎨", "main"]);
    assert_eq!(outline[3]["range"]["end"], json!({ "line": 10, "character": 3 }));
    editor.leave();
}

#[test]
fn completion_offers_ops_enumerants_and_names() {
    let (mut editor, _) = Editor::open(TEXT);
    let cases = [
        (at("= spirv.FAdd", "dd"), "spirv.FAdd", "Uniform"),
        (at("Light, Uniform", "form"), "StorageBuffer", "spirv.FAdd"),
        (at("f64 \"None", "one"), "Inline", "Uniform"),
        (at("ReturnValue %s", "s"), "%sum", "@main"),
    ];
    for (position, offered, absent) in cases {
        let items = editor.ask("completion", position)["items"].take();
        let item = |label: &str| items.as_array().unwrap().iter().find(|it| it["label"] == label);
        assert!(item(offered).is_some() && item(absent).is_none(), "{offered}");
    }
    let items = editor.ask("completion", at("= spirv.FAdd", "dd"))["items"].take();
    assert_eq!(items[0]["textEdit"]["range"], range("= spirv.FA", "spirv.FA"));
    editor.leave();
}

#[test]
fn nothing_malformed_ends_the_server() {
    let (mut editor, _) = Editor::open("} ) % @ \"é\n^ = <");
    for body in ["{", "[]", r#"{"id": 1}"#, r#"{"id": 1.5, "method": "shutdown"}"#] {
        editor.send(body);
        assert!(editor.receive()["error"].is_object(), "{body}");
    }
    editor.write("stray words\r\n\r\nContent-Length: 99999999999999\r\n\r\n");
    assert!(editor.receive()["error"].is_object());
    editor.notify("textDocument/didChange", json!(3));
    assert_eq!(editor.request("textDocument/unheardOf", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.request("textDocument/hover", json!([1]))["error"]["code"], -32602);
    for feature in ["hover", "definition", "references", "rename", "completion", "documentSymbol"] {
        for (line, character) in (0..3).flat_map(|line| (0..13).map(move |it| (line, it))) {
            editor.ask(feature, json!({ "line": line, "character": character }));
        }
    }
    editor.leave();
}

#[test]
fn it_serves_under_the_name_of_mlirs_server() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = Path::new(env!("CARGO_BIN_EXE_spirelet"));
    let alias =
        folder.path().join("mlir-lsp-server").with_extension(std::env::consts::EXE_EXTENSION);
    std::fs::hard_link(program, &alias).unwrap();
    Editor::start(Command::new(alias).arg("--log=verbose")).leave();
}
