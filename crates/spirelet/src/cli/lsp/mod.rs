//! `lsp`: a language server on standard input and output.
//!
//! The server keeps only the text of each document, and works every answer out afresh: the parser
//! is fast enough, and nothing can go stale. One thread reads messages and the other answers them in
//! order. Documents are checked when no message is waiting, so a burst of edits is checked once.

mod completion;
mod diagnostics;
mod document;
mod hover;
mod navigation;
mod transport;

use std::collections::{BTreeSet, HashMap};
use std::io;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use self::document::{Document, TextSpot};
use super::{Failure, Outcome};
use crate::Error;

pub const EXAMPLES: &str = "\
An editor starts this itself. For Neovim:
  vim.lsp.start({ name = 'spirelet', cmd = { 'spirelet', 'lsp' } })";

// Editors pass these flags to `mlir-lsp-server`. They change nothing here.
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, hide = true)]
    stdio: bool,
    #[arg(long, hide = true)]
    pretty: bool,
    #[arg(long, hide = true)]
    log: Option<String>,
}

/// The result of a request, or why it has none.
type Reply = Result<Value, (ErrorCode, String)>;

pub fn run(_: &Arguments) -> Outcome {
    let mut server = LanguageServer::default();
    server.serve().map_err(|cause| match cause.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Error::new(format!("cannot reach the editor: {cause}")).into(),
    })?;
    // The protocol asks for status 1 when the editor leaves without a `shutdown`.
    if server.is_shut_down { Ok(()) } else { Err(Failure::Reported) }
}

#[derive(Default)]
struct LanguageServer {
    /// By URI.
    documents: HashMap<String, Document>,
    /// The documents that have changed or closed since their diagnostics were last sent.
    unchecked: BTreeSet<String>,
    is_shut_down: bool,
}

impl LanguageServer {
    fn serve(&mut self) -> io::Result<()> {
        let (inbox, output) = (transport::read_messages()?, &mut io::stdout().lock());
        loop {
            let waiting = inbox.try_recv().ok();
            // An answer must not overtake the diagnostics of the edits before its request.
            if !matches!(waiting, Some(Ok(Message::Notification(_)))) {
                self.publish_diagnostics(output)?;
            }
            match waiting.or_else(|| inbox.recv().ok()) {
                Some(Ok(Message::Request(Request { id, method, params }))) => {
                    let response = match self.answer(&method, &params) {
                        Ok(result) => Response::new_ok(id, result),
                        Err((code, message)) => Response::new_err(id, code as i32, message),
                    };
                    Message::from(response).write(output)?;
                }
                Some(Ok(Message::Notification(it))) if it.method == "exit" => return Ok(()),
                Some(Ok(Message::Notification(it))) => _ = self.notice(&it.method, &it.params),
                Some(Ok(Message::Response(_))) => {}
                Some(Err(unreadable)) => unreadable.refuse(output)?,
                None => return Ok(()),
            }
        }
    }

    fn publish_diagnostics(&mut self, output: &mut impl io::Write) -> io::Result<()> {
        std::mem::take(&mut self.unchecked).into_iter().try_for_each(|uri| {
            let mut params = json!({ "uri": uri, "diagnostics": [] });
            if let Some(document) = self.documents.get(&uri) {
                params["diagnostics"] = diagnostics::of(document).into();
                params["version"] = document.version.into();
            }
            let method = "textDocument/publishDiagnostics".into();
            Message::from(Notification { method, params }).write(output)
        })
    }

    /// A notification has no answer, so one that is malformed or unknown is dropped.
    fn notice(&mut self, method: &str, params: &Value) -> Option<()> {
        let about = &params["textDocument"];
        let (uri, version) = (about["uri"].as_str()?, about["version"].as_i64().unwrap_or(0));
        match method {
            "textDocument/didOpen" => {
                self.documents
                    .insert(uri.into(), Document::new(uri, version, about["text"].as_str()?));
            }
            "textDocument/didChange" => {
                let document = self.documents.get_mut(uri)?;
                document.version = version;
                params["contentChanges"].as_array()?.iter().for_each(|it| _ = document.change(it));
            }
            "textDocument/didClose" => _ = self.documents.remove(uri)?,
            _ => return None,
        }
        self.unchecked.insert(uri.into());
        Some(())
    }

    fn answer(&mut self, method: &str, params: &Value) -> Reply {
        if self.is_shut_down {
            return Err((ErrorCode::InvalidRequest, "the server has been shut down".into()));
        }
        self.is_shut_down = method == "shutdown";
        let invalid = |message: &str| (ErrorCode::InvalidParams, message.to_owned());
        let document = || {
            let found =
                params["textDocument"]["uri"].as_str().and_then(|it| self.documents.get(it));
            found.ok_or_else(|| invalid("expected the URI of an open document"))
        };
        let spot = || {
            TextSpot::new(document()?, &params["position"])
                .ok_or_else(|| invalid("expected a position"))
        };
        Ok(match method {
            "initialize" => capabilities(),
            "shutdown" => Value::Null,
            "textDocument/completion" => completion::at(&spot()?),
            "textDocument/hover" => hover::at(&spot()?).into(),
            "textDocument/definition" => navigation::definition(&spot()?),
            "textDocument/references" => {
                navigation::references(&spot()?, params["context"]["includeDeclaration"] != false)
            }
            "textDocument/rename" => {
                let name = params["newName"].as_str().ok_or_else(|| invalid("expected a name"))?;
                navigation::rename(&spot()?, name).map_err(|why| (ErrorCode::RequestFailed, why))?
            }
            "textDocument/documentSymbol" => navigation::symbols(document()?),
            _ => return Err((ErrorCode::MethodNotFound, format!("`{method}` is not served"))),
        })
    }
}

fn capabilities() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": { "name": "spirelet", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL },
            "completionProvider": { "triggerCharacters": [".", "%", "@", "^", "<", "\"", "|"] },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": true,
            "documentSymbolProvider": true,
        },
    })
}
