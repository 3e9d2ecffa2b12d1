//! The declarations of a file, for an editor's outline.

use lsp_types::{DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind};

use super::client::Client;
use super::document::Document;
use super::place::Lines;
use crate::diagnostic::{FileId, Span};
use crate::syntax::ast::{KindBody, Name, Stmt, StmtKind};
use crate::syntax::parse;

pub(super) fn outline(document: &Document, client: &Client) -> DocumentSymbolResponse {
    let (lines, parsed) = (document.lines(), parse(FileId::default(), &document.text));
    let mut all: Vec<_> = parsed.statements.iter().flat_map(|it| symbols(it, &lines)).collect();
    for symbol in &mut all {
        symbol.kind = client.symbol_kind(symbol.kind);
        symbol.children.iter_mut().flatten().for_each(|it| it.kind = client.symbol_kind(it.kind));
    }
    if client.takes_nested_symbols() {
        return all.into();
    }
    #[expect(deprecated, reason = "the struct cannot be made without that field")]
    let flat = |symbol: &DocumentSymbol, container: Option<&DocumentSymbol>| SymbolInformation {
        name: symbol.name.clone(),
        kind: symbol.kind,
        tags: None,
        deprecated: None,
        location: Location::new(document.uri.clone(), symbol.range),
        container_name: container.map(|it| it.name.clone()),
    };
    let family = |symbol: &DocumentSymbol| -> Vec<_> {
        let children = symbol.children.iter().flatten().map(|child| flat(child, Some(symbol)));
        std::iter::once(flat(symbol, None)).chain(children).collect()
    };
    all.iter().flat_map(family).collect::<Vec<_>>().into()
}

fn symbols(statement: &Stmt, lines: &Lines) -> Vec<DocumentSymbol> {
    let one = |name, detail: &str, kind| symbol(name, detail, kind, statement.span, lines);
    let part = |name: &Name, detail, kind| symbol(name, detail, kind, name.span, lines);
    let fields = |body: &KindBody| {
        Some(
            body.fields.iter().map(|field| part(&field.name, "field", SymbolKind::FIELD)).collect(),
        )
    };
    let dotted =
        |path: &[Name]| path.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(".");
    match &statement.kind {
        StmtKind::Let { pattern, .. } => {
            pattern.names().into_iter().map(|name| one(name, "let", SymbolKind::VARIABLE)).collect()
        }
        StmtKind::Fn { name, .. } => vec![one(name, "fn", SymbolKind::FUNCTION)],
        StmtKind::Letter { name, .. } => vec![one(name, "letter", SymbolKind::CONSTANT)],
        StmtKind::Table { name, .. } => vec![one(name, "table", SymbolKind::ARRAY)],
        StmtKind::Option { name, .. } => vec![one(name, "option", SymbolKind::PROPERTY)],
        StmtKind::World { name, .. } => vec![one(name, "world", SymbolKind::NAMESPACE)],
        StmtKind::Test { name, .. } => vec![one(name, "test", SymbolKind::EVENT)],
        StmtKind::Entry { kind, name, .. } => vec![one(name, &dotted(kind), SymbolKind::OBJECT)],
        StmtKind::Scale { name, members } => {
            let members = members.iter().map(|name| part(name, "member", SymbolKind::ENUM_MEMBER));
            let children = Some(members.collect());
            vec![DocumentSymbol { children, ..one(name, "scale", SymbolKind::ENUM) }]
        }
        StmtKind::Kind { name, body, .. } => {
            vec![DocumentSymbol { children: fields(body), ..one(name, "kind", SymbolKind::STRUCT) }]
        }
        StmtKind::Extend { kind, body } => {
            let extension = kind.last().map(|name| one(name, "extend", SymbolKind::STRUCT));
            extension
                .into_iter()
                .map(|it| DocumentSymbol { children: fields(body), ..it })
                .collect()
        }
        StmtKind::Broken(names) => {
            names.iter().map(|name| one(name, "unfinished", SymbolKind::NULL)).collect()
        }
        _ => Vec::new(),
    }
}

fn symbol(
    name: &Name,
    detail: &str,
    kind: SymbolKind,
    whole: Span,
    lines: &Lines,
) -> DocumentSymbol {
    // The protocol's type has a deprecated field, and no way to leave it out.
    #[allow(deprecated)]
    DocumentSymbol {
        // VS Code refuses the whole outline for one blank name.
        name: if name.text.trim().is_empty() { "\"\"".into() } else { name.text.clone() },
        detail: Some(detail.into()),
        kind,
        tags: None,
        deprecated: None,
        range: lines.range(if whole.contains(name.span) { whole } else { name.span }.range()),
        selection_range: lines.range(name.span.range()),
        children: None,
    }
}
