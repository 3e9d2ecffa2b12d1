//! The answers to an editor's questions.

use std::collections::HashMap;
use std::time::Duration;

use lsp_server::ErrorCode;
use lsp_types::request::{self as ask, Request};
use lsp_types::*;
use serde_json::Value as Json;

use super::client::Client;
use super::document::Document;
use super::{Server, lookup, outline, place};
use crate::diagnostic::FileId;
use crate::engine::{Completion, Topic};
use crate::syntax::{self, TokenKind};

/// How long a hover or a completion may spend on evaluation.
const GLANCE: Duration = Duration::from_millis(500);
/// An editor asks again as the word grows, so a longer list may be cut.
const MOST_COMPLETIONS: usize = 1_000;
const MOST_TOPICS: usize = 5;

type Reply = Result<Json, (ErrorCode, String)>;

pub(super) fn capabilities(client: &Client) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let trigger_characters = Some(vec![".".into(), "\"".into()]);
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions { trigger_characters, ..Default::default() }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(client.takes_code_actions().into()),
        ..Default::default()
    }
}

fn reply<R: Request>(params: Json, answer: impl FnOnce(R::Params) -> R::Result) -> Reply {
    let params = serde_json::from_value(params);
    let result = answer(params.map_err(|cause| (ErrorCode::InvalidParams, cause.to_string()))?);
    serde_json::to_value(result).map_err(|cause| (ErrorCode::InternalError, cause.to_string()))
}

impl Server {
    pub(super) fn answer(&mut self, method: &str, params: Json) -> Reply {
        match method {
            ask::Completion::METHOD => {
                reply::<ask::Completion>(params, |it| self.complete(&it.text_document_position))
            }
            ask::HoverRequest::METHOD => reply::<ask::HoverRequest>(params, |it| {
                self.hover(&it.text_document_position_params)
            }),
            ask::GotoDefinition::METHOD => reply::<ask::GotoDefinition>(params, |it| {
                self.definition(&it.text_document_position_params)
            }),
            ask::DocumentSymbolRequest::METHOD => {
                reply::<ask::DocumentSymbolRequest>(params, |it| {
                    Some(outline::outline(self.document(&it.text_document)?, self.client()))
                })
            }
            ask::Formatting::METHOD => {
                reply::<ask::Formatting>(params, |it| format(self.document(&it.text_document)?))
            }
            ask::CodeActionRequest::METHOD => reply::<ask::CodeActionRequest>(params, |it| {
                self.check_one();
                let document =
                    self.document(&it.text_document).filter(|_| self.client().takes_code_actions());
                quick_fixes(document?, it.range)
            }),
            _ => Err((ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
        }
    }

    fn document(&self, identifier: &TextDocumentIdentifier) -> Option<&Document> {
        self.documents.get(identifier.uri.as_str())
    }

    fn complete(&mut self, at: &TextDocumentPositionParams) -> Option<CompletionResponse> {
        let document = self.documents.get_mut(at.text_document.uri.as_str())?;
        let meaning = document.meaning(&self.workspace);
        let lines = document.lines();
        let offset = lines.offset(at.position);
        let mut engine = self.workspace.engine(GLANCE);
        let (start, found) = engine.completions_among(&meaning.scope(), &document.text[..offset]);
        let range = lines.range(start..offset);
        let items =
            found.iter().take(MOST_COMPLETIONS).map(|it| item(it, range, self.client())).collect();
        Some(CompletionList { is_incomplete: found.len() > MOST_COMPLETIONS, items }.into())
    }

    fn hover(&mut self, at: &TextDocumentPositionParams) -> Option<Hover> {
        let document = self.documents.get_mut(at.text_document.uri.as_str())?;
        let (word, kind) = lookup::word_at(&document.text, document.lines().offset(at.position))?;
        let topics = if kind == TokenKind::Dice {
            vec![lookup::dice(&mut self.workspace.engine(GLANCE), &document.text[word.clone()])?]
        } else {
            lookup::topics(&document.meaning(&self.workspace), &document.text, word.clone(), kind)
        };
        let parts: Vec<_> = topics.iter().take(MOST_TOPICS).map(|it| it.markdown("toad")).collect();
        let range = Some(document.lines().range(word));
        let contents = HoverContents::Markup(self.client().hover_text(&parts.join("\n---\n\n"))?);
        Some(Hover { contents, range })
    }

    fn definition(&mut self, at: &TextDocumentPositionParams) -> Option<GotoDefinitionResponse> {
        let document = self.documents.get_mut(at.text_document.uri.as_str())?;
        let (word, kind) = lookup::word_at(&document.text, document.lines().offset(at.position))?;
        let meaning = document.meaning(&self.workspace);
        let sources = &meaning.loaded.program().sources;
        let locate = |topic: Topic| match topic.span? {
            span if Some(span.file) == meaning.file => {
                Some(Location::new(document.uri.clone(), document.lines().range(span.range())))
            }
            span if sources.is_library(span) => self.libraries.location(span, sources),
            span => place::location(span, sources),
        };
        let topics = lookup::topics(&meaning, &document.text, word, kind);
        Some(topics.into_iter().filter_map(locate).collect::<Vec<_>>().into())
    }
}

fn item(completion: &Completion, range: Range, client: &Client) -> CompletionItem {
    let kind = match completion.what() {
        "function" | "built-in" | "table" => CompletionItemKind::FUNCTION,
        "kind" => CompletionItemKind::STRUCT,
        "scale" => CompletionItemKind::ENUM,
        "member" => CompletionItemKind::ENUM_MEMBER,
        "keyword" => CompletionItemKind::KEYWORD,
        "entry" | "world" => CompletionItemKind::VALUE,
        "library" => CompletionItemKind::MODULE,
        "let" | "option" | "letter" => CompletionItemKind::VARIABLE,
        _ => CompletionItemKind::FIELD,
    };
    CompletionItem {
        label: completion.text().into(),
        kind: Some(client.completion_kind(kind)),
        detail: Some(completion.signature().to_string()).filter(|it| !it.is_empty()),
        documentation: client.completion_text(completion.doc()).map(Documentation::MarkupContent),
        text_edit: Some(TextEdit::new(range, completion.text().into()).into()),
        ..Default::default()
    }
}

/// One edit that covers the lines that change, so that the cursor stays where it can.
fn format(document: &Document) -> Option<Vec<TextEdit>> {
    let (old, new) = (&*document.text, syntax::format(FileId::default(), &document.text).ok()?);
    if old == new {
        return Some(Vec::new());
    }
    let lines = |text| str::split_inclusive(text, '\n');
    let length = |(a, b): (&str, &str)| (a == b).then_some(a.len());
    let head: usize = lines(old).zip(lines(&new)).map_while(length).sum();
    let tail: usize =
        lines(&old[head..]).rev().zip(lines(&new[head..]).rev()).map_while(length).sum();
    let text =
        new[head..new.len() - tail].replace('\n', if document.has_crlf { "\r\n" } else { "\n" });
    Some(vec![TextEdit::new(document.lines().range(head..old.len() - tail), text)])
}

/// The fixes for the diagnostics on these lines.
fn quick_fixes(document: &Document, range: Range) -> Option<CodeActionResponse> {
    let is_near = |it: &Range| it.start.line <= range.end.line && range.start.line <= it.end.line;
    let near = document.findings.as_ref()?.iter().filter(|it| is_near(&it.diagnostic.range));
    let actions = near.filter_map(|finding| {
        let (title, edit) = finding.fix.clone()?;
        let action = CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![finding.diagnostic.clone()]),
            edit: Some(WorkspaceEdit::new(HashMap::from([(document.uri.clone(), vec![edit])]))),
            is_preferred: Some(true),
            ..Default::default()
        };
        Some(action.into())
    });
    Some(actions.collect())
}
