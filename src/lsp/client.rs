//! What the editor said that it can show. It is sent nothing else.

use lsp_types::{CompletionItemKind, MarkupContent, MarkupKind, SymbolKind};
use serde_json::Value as Json;

use crate::display::Style;
use crate::report;

/// The capabilities from the editor's greeting. They are looked up one by one, so that a part that
/// we cannot read does not cost the rest.
#[derive(Default)]
pub(super) struct Client(pub Json);

/// The kinds of completion and of symbol that every editor knows go up to this number.
const BASIC_KINDS: i64 = 18;

impl Client {
    fn about(&self, path: &str) -> &Json {
        self.0.pointer(&format!("/textDocument/{path}")).unwrap_or(&Json::Null)
    }

    pub fn takes_code_actions(&self) -> bool {
        self.about("codeAction/codeActionLiteralSupport").is_object()
    }

    pub fn takes_related_places(&self) -> bool {
        self.about("publishDiagnostics/relatedInformation") == true
    }

    pub fn takes_nested_symbols(&self) -> bool {
        self.about("documentSymbol/hierarchicalDocumentSymbolSupport") == true
    }

    pub fn watches_files_on_request(&self) -> bool {
        self.0.pointer("/workspace/didChangeWatchedFiles/dynamicRegistration") == Some(&true.into())
    }

    pub fn hover_text(&self, markdown: &str) -> Option<MarkupContent> {
        text_for(self.about("hover/contentFormat"), markdown)
    }

    pub fn completion_text(&self, markdown: &str) -> Option<MarkupContent> {
        text_for(self.about("completion/completionItem/documentationFormat"), markdown)
    }

    pub fn completion_kind(&self, kind: CompletionItemKind) -> CompletionItemKind {
        let is_known =
            self.knows("completion/completionItemKind/valueSet", serde_json::json!(kind));
        if is_known { kind } else { CompletionItemKind::VALUE }
    }

    pub fn symbol_kind(&self, kind: SymbolKind) -> SymbolKind {
        let is_known = self.knows("documentSymbol/symbolKind/valueSet", serde_json::json!(kind));
        if is_known { kind } else { SymbolKind::CONSTANT }
    }

    /// An editor that lists its kinds also promises to bear those that it does not list.
    fn knows(&self, list: &str, kind: Json) -> bool {
        self.about(list).is_array() || kind.as_i64().is_some_and(|kind| kind <= BASIC_KINDS)
    }
}

/// The text in the first of the editor's formats, which are in order of preference.
fn text_for(formats: &Json, markdown: &str) -> Option<MarkupContent> {
    (!markdown.is_empty()).then(|| match formats[0] == "markdown" {
        true => MarkupContent { kind: MarkupKind::Markdown, value: markdown.into() },
        false => MarkupContent {
            kind: MarkupKind::PlainText,
            value: report::markdown(markdown, Style::default()),
        },
    })
}
