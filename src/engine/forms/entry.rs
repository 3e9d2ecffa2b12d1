//! Writing an entry into a script, or changing one that is there.

use serde::{Deserialize, Serialize};

use super::place::{
    add_declaration, add_line, path_text, quoted_name, remove_item, set_doc, statements,
};
use super::written::Written;
use crate::diagnostic::{Fallible, Fault, error};
use crate::engine::{Engine, Failure};
use crate::program::is_same_name;
use crate::syntax::ast::{FieldValue, Name, Stmt, StmtKind};

/// An entry as a form holds it. An [`Outline`](super::Outline) gives those of a script.
///
/// In JSON it has a `kind`, a `name`, a `doc`, perhaps a `like`, and `fields`: pairs of a name and
/// a value. A value is `{"text": …}`, `{"list": […]}`, `{"record": [[key, value]]}` or `{"code": …}`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EntryDraft {
    kind: String,
    name: String,
    #[serde(default)]
    like: Option<String>,
    #[serde(default)]
    doc: String,
    fields: Vec<(String, Written)>,
    /// Fields that the script builds on, as with `+=`. Writing the entry leaves those lines alone.
    #[serde(default, rename = "builtOn")]
    built_on: Vec<String>,
}

impl EntryDraft {
    pub(super) fn read(stmt: &Stmt, text: &str) -> Option<EntryDraft> {
        let StmtKind::Entry { kind, name, like, fields } = &stmt.kind else { return None };
        let (whole, partial): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.replaces());
        let given =
            |field: &FieldValue| (field.name.text.clone(), Written::read(&field.value, text));
        Some(EntryDraft {
            kind: path_text(kind),
            name: name.text.clone(),
            like: like.as_ref().map(|like| like.text.clone()),
            doc: stmt.doc.clone(),
            fields: whole.into_iter().map(given).collect(),
            built_on: partial.iter().map(|field| field.name.text.clone()).collect(),
        })
    }

    fn field(&self, name: &str) -> Option<&Written> {
        self.fields.iter().rfind(|(known, _)| known == name).map(|(_, value)| value)
    }
}

impl Engine {
    /// A script's text with an entry added, or with the one called `replaced` made to match the
    /// draft. Only what differs is rewritten, so comments and layout stay.
    pub fn write_entry(
        text: &str,
        replaced: Option<&str>,
        draft: &EntryDraft,
    ) -> Result<String, Failure> {
        let mut text = text.to_string();
        let start = match replaced {
            Some(name) => find(&text, &draft.kind, name)?,
            None => {
                let blank = format!("{} {} {{}}", draft.kind, quoted_name(&draft.name)?);
                add_declaration(&mut text, &blank)
            }
        };
        let stmt = statements(&text).into_iter().find(|stmt| stmt.span.start as usize == start);
        let found = stmt.and_then(|stmt| Some((stmt.span, EntryDraft::read(&stmt, &text)?)));
        let (span, before) = found.ok_or_else(unwritable)?;
        let changed = rewrite(text[span.range()].into(), &before, draft)?;
        text.replace_range(span.range(), &changed);
        if before.doc.trim() != draft.doc.trim() {
            set_doc(&mut text, start, &draft.doc);
        }
        Ok(text)
    }
}

fn find(text: &str, wanted_kind: &str, wanted: &str) -> Fallible<usize> {
    let is_wanted = |stmt: &Stmt| {
        matches!(&stmt.kind, StmtKind::Entry { kind, name, .. }
            if path_text(kind) == wanted_kind && is_same_name(&name.text, wanted))
    };
    let found = statements(text).into_iter().find(is_wanted);
    found.map(|stmt| stmt.span.start as usize).ok_or_else(|| {
        error("unknown-entry", format!("This file declares no {wanted_kind} \"{wanted}\"."))
            .help("If it does, mend the errors in that entry first.")
    })
}

fn unwritable() -> Box<Fault> {
    error("bad-entry", "This cannot be written as an entry.")
        .help("Check the names of its kind and its fields, and mend the script's other errors.")
}

/// The name, the `like` and the fields of a text that is one entry.
fn parts(entry: &str) -> Fallible<(Name, Option<Name>, Vec<FieldValue>)> {
    match <[Stmt; 1]>::try_from(statements(entry)) {
        Ok([Stmt { kind: StmtKind::Entry { name, like, fields, .. }, .. }]) => {
            Ok((name, like, fields))
        }
        _ => Err(unwritable()),
    }
}

fn rewrite(mut entry: String, before: &EntryDraft, draft: &EntryDraft) -> Fallible<String> {
    for (name, value) in draft.fields.iter().filter(|it| before.field(&it.0) != Some(&it.1)) {
        let code = value.code().map_err(|fault| in_field(name, *fault))?;
        let (.., fields) = parts(&entry)?;
        match fields.iter().rfind(|field| field.replaces() && field.name.text == *name) {
            Some(field) => entry.replace_range(field.value.span.range(), &code),
            None => {
                let last = fields.last().map(|field| field.value.span.end as usize);
                add_line(&mut entry, last, &format!("{name}: {code}"));
            }
        }
    }
    let (name, like, fields) = parts(&entry)?;
    let is_gone = |field: &&FieldValue| field.replaces() && draft.field(&field.name.text).is_none();
    for field in fields.iter().rev().filter(is_gone) {
        remove_item(&mut entry, field.name.span.to(field.value.span).range());
    }
    if (&before.name, &before.like) != (&draft.name, &draft.like) {
        let mut head = quoted_name(&draft.name)?;
        if let Some(like) = &draft.like {
            head = format!("{head} like {}", quoted_name(like)?);
        }
        entry.replace_range(name.span.to(like.map_or(name.span, |like| like.span)).range(), &head);
    }
    parts(&entry).map(|_| entry)
}

/// The fault has a place in the value's own text, which is in no file.
fn in_field(name: &str, fault: Fault) -> Box<Fault> {
    error("bad-field", format!("In `{name}`: {}", fault.message)).maybe_help(fault.help)
}
