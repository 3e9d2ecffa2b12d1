//! Messages to and from the editor. One that cannot be read is reported, and the rest go on.

use std::collections::HashMap;
use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use lsp_types::Uri;
use serde_json::{Value as Json, json};

/// No header is as long as this.
const LONGEST_LINE: u64 = 1 << 16;

/// The next message, or why it could not be read. Gives `None` at the end of the input.
pub(super) fn receive(input: &mut impl BufRead) -> Option<Result<Message, String>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_LINE).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // After a message with a wrong length, its remains stand before the next header.
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse().ok(),
            (None, Some(length)) if line.trim().is_empty() => {
                let mut body = Vec::new();
                input.take(length).read_to_end(&mut body).ok()?;
                mend_half_characters(&mut body);
                return Some(serde_json::from_slice(&body).map_err(|cause| cause.to_string()));
            }
            (None, None) if !line.starts_with("content-type:") => {
                return Some(Err("expected a Content-Length header".into()));
            }
            _ => {}
        }
    }
}

/// An editor may send half of an emoji, as `\ud83c`, which no Rust text can hold. It becomes the
/// replacement character, which is as long, so that every position in the document stays right.
fn mend_half_characters(json: &mut [u8]) {
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < json.len() {
        at += match unit(json, at) {
            Some(0xd800..0xdc00) if matches!(unit(json, at + 6), Some(0xdc00..0xe000)) => 12,
            Some(0xd800..0xe000) => {
                json[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            _ if json[at] == b'\\' => 2,
            _ => 1,
        };
    }
}

/// Sends messages, with each address spelled as the editor spelled it.
#[derive(Default)]
pub(super) struct Outbox {
    /// The addresses that had to be mended, each with the editor's spelling.
    spellings: HashMap<String, String>,
}

impl Outbox {
    /// Escapes what an address may not hold. Some editors leave brackets, spaces or accents bare.
    pub fn mend_address(&mut self, params: &mut Json) {
        let Some(Json::String(address)) = params.pointer_mut("/textDocument/uri") else { return };
        if address.parse::<Uri>().is_ok() {
            return;
        }
        let bytes = address.as_bytes();
        let is_escape = |at: usize| {
            let digits = bytes.get(at + 1..at + 3);
            bytes[at] == b'%' && digits.is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit))
        };
        let escaped = |at: usize| match bytes[at] {
            byte if is_escape(at) || super::place::may_stand_bare(byte) => char::from(byte).into(),
            byte => format!("%{byte:02X}"),
        };
        let mended: String = (0..bytes.len()).map(escaped).collect();
        self.spellings.insert(mended.clone(), std::mem::replace(address, mended));
    }

    pub fn send(&self, message: impl Into<Message>) {
        let mut json = serde_json::to_value(message.into()).unwrap_or_default();
        if !self.spellings.is_empty() {
            self.respell(&mut json);
        }
        write(json);
    }

    /// The protocol's answer to a message that could not be read, and so has no known id.
    pub fn refuse(&self, why: &str) {
        write(
            json!({ "id": null, "error": { "code": ErrorCode::ParseError as i32, "message": why } }),
        );
    }

    fn respell(&self, json: &mut Json) {
        let spelled = |text: String| self.spellings.get(&text).cloned().unwrap_or(text);
        match json {
            Json::String(text) => *text = spelled(std::mem::take(text)),
            Json::Array(items) => items.iter_mut().for_each(|item| self.respell(item)),
            Json::Object(fields) => {
                fields.values_mut().for_each(|value| self.respell(value));
                *fields = std::mem::take(fields)
                    .into_iter()
                    .map(|(key, it)| (spelled(key), it))
                    .collect();
            }
            _ => {}
        }
    }
}

fn write(mut message: Json) {
    message["jsonrpc"] = "2.0".into();
    let (text, mut output) = (message.to_string(), io::stdout().lock());
    // If the editor has gone, the server ends when its input does.
    _ = write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())
        .and_then(|()| output.flush());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_does_not_cost_the_message() {
        let body = r#"{"method":"m","params":"\ud83c \ud83c\udfb2 \\ud83c \udfb2"}"#;
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let Some(Ok(Message::Notification(note))) = receive(&mut framed.as_bytes()) else {
            panic!("the message is read");
        };
        assert_eq!(note.params, "\u{fffd} 🎲 \\ud83c \u{fffd}");
    }
}
