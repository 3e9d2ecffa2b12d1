//! What the line editor asks about a line: its colours, its completions, and whether it is whole.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};

use crate::display;
use crate::engine::Prompt;
use crate::syntax::{TokenKind, tokens};
use crate::terminal::Console;

const COMPLETION_TIME: Duration = Duration::from_secs(2);

pub(super) struct Helper {
    pub prompt: Rc<RefCell<Prompt>>,
    pub console: Arc<Console>,
}

impl rustyline::Helper for Helper {}

impl Hinter for Helper {
    type Hint = String;
}

impl Validator for Helper {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let input = context.input();
        // Two empty lines hand over an input that will never be whole, to hear what it lacks.
        let goes_on = Prompt::is_unfinished(input) && !input.ends_with("\n\n");
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        at: usize,
        context: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let typed = &line[..at];
        let this_line = typed.rsplit('\n').next().unwrap_or_default();
        let (start, words) = match typed.split_once(' ') {
            _ if this_line.trim().is_empty() && typed.contains('\n') => (at, vec!["  ".into()]),
            Some((":load" | ":save" | ":save!", _)) => {
                let (start, mut paths) = FilenameCompleter::new().complete(line, at, context)?;
                let is_folder = |path: &str| path.ends_with(std::path::MAIN_SEPARATOR);
                paths.retain(|it| it.replacement.ends_with(".toad") || is_folder(&it.replacement));
                return Ok((start, paths));
            }
            _ => {
                // Reading a field runs its code, and while a line is edited Ctrl-C is a key, not a
                // signal. Only the clock can stop it.
                let ask = || self.prompt.borrow_mut().completions(typed);
                let (start, found) = self.console.within(COMPLETION_TIME, ask);
                let quote =
                    typed[..start].chars().next_back().filter(|it| matches!(it, '"' | '\''));
                let close = quote.filter(|&quote| !line[at..].starts_with(quote));
                (start, found.iter().map(|it| it.chars().chain(close).collect()).collect())
            }
        };
        let pair = |word: String| {
            let replacement = display::safe(&word).into_owned();
            Pair { display: replacement.trim_end_matches(['"', '\'']).into(), replacement }
        };
        Ok((start, words.into_iter().map(pair).collect()))
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, _at: usize) -> Cow<'l, str> {
        if !line.starts_with(':') {
            return coloured(line).into();
        }
        let (command, rest) = line.split_at(line.find(' ').unwrap_or(line.len()));
        let rest = if matches!(command, ":odds" | ":explain" | ":show") {
            coloured(rest)
        } else {
            rest.into()
        };
        format!("\x1b[1m{command}\x1b[0m{rest}").into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        format!("\x1b[1;32m{prompt}\x1b[0m").into()
    }

    fn highlight_char(&self, _line: &str, _at: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

fn coloured(code: &str) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for token in tokens(code) {
        let colour = match token.kind {
            TokenKind::Comment | TokenKind::Doc => "2",
            TokenKind::Keyword => "35",
            TokenKind::Number => "36",
            TokenKind::Dice => "1;36",
            TokenKind::Text => "32",
            TokenKind::Name | TokenKind::Operator | TokenKind::Bracket => continue,
        };
        if let (Some(gap), Some(word)) =
            (code.get(done..token.range.start), code.get(token.range.clone()))
        {
            text += &format!("{gap}\x1b[{colour}m{word}\x1b[0m");
            done = token.range.end;
        }
    }
    text + &code[done..]
}
