//! Reading messages. `lsp-server`'s own reader stops for good at the first malformed one, and
//! allocates whatever length a header claims, so this one takes its place.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{Receiver, channel};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};
use spirelet_ir::limits::INPUT_BYTES;

/// Something that is no message.
pub struct Unreadable {
    /// That of the request which it was meant to be, or null.
    id: Value,
    code: ErrorCode,
    cause: String,
}

impl Unreadable {
    /// Answers with an error. `lsp-server` has no response for an id that is null.
    pub fn refuse(self, output: &mut impl Write) -> io::Result<()> {
        let error = json!({ "code": self.code as i32, "message": self.cause });
        let body = json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        output.flush()
    }
}

/// Starts a thread that reads standard input until it ends.
pub fn read_messages() -> io::Result<Receiver<Result<Message, Unreadable>>> {
    let (sender, receiver) = channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| next_message(&mut input)).try_for_each(|it| sender.send(it).ok())
    })?;
    Ok(receiver)
}

fn next_message(input: &mut impl BufRead) -> Option<Result<Message, Unreadable>> {
    let unreadable = |id, code, cause| Some(Err(Unreadable { id, code, cause }));
    let (length, mut body) = (next_length(input)?, Vec::new());
    if length > INPUT_BYTES as u64 {
        let cause = format!("a message cannot be over {} MiB", INPUT_BYTES >> 20);
        return unreadable(Value::Null, ErrorCode::InvalidRequest, cause);
    }
    input.take(length).read_to_end(&mut body).ok()?;
    let json: Value = match serde_json::from_slice(&body) {
        Ok(json) => json,
        Err(cause) => return unreadable(Value::Null, ErrorCode::ParseError, cause.to_string()),
    };
    let id = json["id"].clone();
    match serde_json::from_value(json) {
        // A request with an id of the wrong kind reads as a notification.
        Ok(message) if id.is_null() || !matches!(message, Message::Notification(_)) => {
            Some(Ok(message))
        }
        _ => {
            unreadable(id, ErrorCode::InvalidRequest, "expected a request or a notification".into())
        }
    }
}

/// Reads to the end of the next header that has a length, past any remains of a broken message.
fn next_length(input: &mut impl BufRead) -> Option<u64> {
    const LONGEST_LINE: u64 = 1 << 20;
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_LINE).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match line.rsplit_once("content-length:") {
            Some((_, number)) => length = number.trim().parse().ok(),
            None if line.trim().is_empty() && length.is_some() => return length,
            None => {}
        }
    }
}
