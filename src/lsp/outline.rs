//! The declarations of a file, for an editor's outline.

use lsp_types::{DocumentSymbol, SymbolKind};

use super::place::Lines;
use crate::diagnostic::{FileId, Span};
use crate::syntax::ast::{KindBody, Name, Stmt, StmtKind};
use crate::syntax::parse;

pub(super) fn outline(text: &str) -> Vec<DocumentSymbol> {
    let lines = Lines::of(text);
    parse(FileId::default(), text).statements.iter().flat_map(|it| symbols(it, &lines)).collect()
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
