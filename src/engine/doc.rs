//! The documentation of one name: a built-in, a keyword, or something that a script declares.

use serde::Serialize;

use super::answer::Body;
use super::keywords::TOPICS;
use super::{Answer, Engine, Failure};
use crate::diagnostic::{Fault, Span, did_you_mean, error};
use crate::display::{self, Style};
use crate::program::{Builtin, EntryId, Field, KindId, Program, Type, WorldId, lookup_key};
use crate::report;
use crate::session::Named;
use crate::syntax::quote;

/// Longer declarations are shown by their head alone.
const MOST_LINES: usize = 40;
/// A longer default is a rule rather than a value, and the field's documentation tells of it.
const LONGEST_DEFAULT: usize = 48;

/// What there is to say about one name.
#[derive(Serialize)]
pub(crate) struct Topic {
    pub name: String,
    /// Such as `function` or `keyword`.
    pub what: &'static str,
    /// How it is called or declared. It may span lines.
    pub signature: String,
    /// Markdown.
    pub doc: String,
    /// The fields of a kind.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Topic>,
    /// Its name in its declaration.
    #[cfg(feature = "cli")]
    #[serde(skip)]
    pub span: Option<Span>,
}

impl Topic {
    pub fn new(name: &str, what: &'static str, signature: impl Into<String>, doc: &str) -> Topic {
        let (name, signature, doc) = (name.into(), signature.into(), doc.into());
        Topic {
            name,
            what,
            signature,
            doc,
            fields: Vec::new(),
            #[cfg(feature = "cli")]
            span: None,
        }
    }

    /// Only the language server asks where a topic is declared.
    pub fn at(self, _span: Span) -> Topic {
        Topic {
            #[cfg(feature = "cli")]
            span: Some(_span),
            ..self
        }
    }

    pub fn declared(named: &Named, program: &Program) -> Topic {
        let whole = program.sources.text(named.declaration);
        let is_data = matches!(named.what, "table" | "scale" | "let" | "option" | "letter");
        let in_full = is_data && !whole.is_empty() && whole.lines().count() <= MOST_LINES;
        let signature = if in_full { whole } else { &named.signature };
        let mut topic = Topic::new(&named.name, named.what, signature, &named.doc).at(named.span);
        if let Some(kind) = named.kind {
            topic.fields = Topic::fields(kind, program, 2);
        }
        topic
    }

    /// The public fields of a kind, but for the first few: every entry has `name` and `doc`.
    pub fn fields(kind: KindId, program: &Program, skipped: usize) -> Vec<Topic> {
        let fields = program[kind].fields.iter().skip(skipped);
        let public = fields.filter(|field| program.is_public(field));
        public.map(|field| Topic::field(field, program)).collect()
    }

    pub fn entry(entry: EntryId, program: &Program) -> Topic {
        let entry = &program[entry];
        let head = format!("{} {}", program[entry.kind].name, quote(&entry.name));
        Topic::new(&entry.name, "entry", head, &entry.doc).at(entry.span)
    }

    pub fn world(world: WorldId, program: &Program) -> Topic {
        let world = &program[world];
        Topic::new(&world.name, "world", format!("world {}", quote(&world.name)), &world.doc)
            .at(world.span)
    }

    pub fn field(field: &Field, program: &Program) -> Topic {
        let name = &program[field.name];
        let mut signature = name.to_string();
        if field.ty != Type::Any {
            signature += &format!(": {}", type_text(&field.ty, program));
        }
        let default = field.default.map(|code| program.sources.text(program[code].body.span));
        match default.filter(|default| !default.is_empty()) {
            Some(code) if code.len() > LONGEST_DEFAULT || code.contains('\n') => {
                signature += " = …"
            }
            Some(code) => signature += &format!(" = {code}"),
            None => {}
        }
        let what = match field {
            Field { derived: true, .. } => "derived field",
            Field { required: true, .. } => "required field",
            _ => "field",
        };
        Topic::new(name, what, signature, &field.doc).at(field.span)
    }

    pub fn builtins() -> impl Iterator<Item = Topic> {
        let free = Builtin::ALL.iter().filter(|&&it| Builtin::named(it.name()) == Some(it));
        free.map(|&builtin| {
            let params = builtin.params().iter().map(|param| match param.default {
                Some(default) => format!("{} = {default}", param.name),
                None => param.name.to_string(),
            });
            let more = builtin.is_variadic().then(|| "…".to_string());
            let params: Vec<String> = params.chain(more).collect();
            let signature = format!("{}({})", builtin.name(), params.join(", "));
            Topic::new(builtin.name(), "built-in", signature, builtin.doc())
        })
    }

    pub fn keywords() -> impl Iterator<Item = Topic> {
        TOPICS.iter().flat_map(|(words, example, doc)| {
            words.split(' ').map(|word| Topic::new(word, "keyword", *example, doc))
        })
    }
}

fn type_text(ty: &Type, program: &Program) -> String {
    let inner = |ty| type_text(ty, program);
    match ty {
        Type::Any => "Any".into(),
        Type::Number => "Number".into(),
        Type::Bool => "Bool".into(),
        Type::Text => "Text".into(),
        Type::Fn => "Fn".into(),
        Type::Formula => "Formula".into(),
        Type::Roll => "Roll".into(),
        Type::Scale(scale) => program[*scale].name.clone(),
        Type::Kind(kind) => program[*kind].name.clone(),
        Type::List(item) if **item == Type::Any => "List".into(),
        Type::List(item) => format!("[{}]", inner(item)),
        Type::Record(_, value) if **value == Type::Any => "Record".into(),
        Type::Record(key, value) => format!("{{{}: {}}}", inner(key), inner(value)),
        Type::Optional(ty) => format!("{}?", inner(ty)),
    }
}

impl Engine {
    /// The documentation of a built-in, a keyword, a declared name, a field such as `spell.toll`,
    /// an entry or a world. Without a name, an index of the names.
    pub fn doc(&mut self, name: Option<&str>) -> Result<Answer, Failure> {
        let loaded = self.browse()?;
        let (names, program) = (loaded.names(), loaded.program());
        let declared = names.iter().map(|named| Topic::declared(named, program));
        let all: Vec<Topic> = declared.chain(Topic::builtins()).chain(Topic::keywords()).collect();
        let Some(name) = name.map(|name| name.trim().trim_end_matches("()")) else {
            return Ok(self.answer(Body::Index(all)));
        };
        let missing = unknown(name, &all);
        let (mut found, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.name == name);
        if found.is_empty() {
            found = fields_called(name, others);
            found.extend(content_called(name, program));
        }
        if found.is_empty() && is_about_dice(name) {
            found.extend(Topic::keywords().filter(|topic| topic.name == "dice"));
        }
        if found.is_empty() { Err(missing.into()) } else { Ok(self.answer(Body::Topics(found))) }
    }
}

/// Whether a word is a dice term such as `4dF`, or a modifier such as `kh3` or `cs>=8`.
fn is_about_dice(word: &str) -> bool {
    let is_term = |text: &str| matches!(Engine::highlight(text).as_slice(), [(range, "dice")] if range.len() == text.len());
    let bare = word.trim_end_matches(|it: char| it.is_ascii_digit() || "<>=".contains(it));
    let modifiers = ["d", "k", "kh", "kl", "dh", "dl", "ro", "rr", "cs", "!", "!!", "!o"];
    modifiers.contains(&bare) || is_term(word)
}

fn unknown(name: &str, topics: &[Topic]) -> Box<Fault> {
    let fields = topics.iter().flat_map(|kind| {
        kind.fields.iter().map(move |field| format!("{}.{}", kind.name, field.name))
    });
    let known: Vec<String> = topics.iter().map(|it| it.name.clone()).chain(fields).collect();
    error("unknown-name", format!("Nothing that is loaded is called `{name}`."))
        .help("Check its spelling, and that the file which declares it is loaded.")
        .command_help(
            "`toad doc` lists every name. Add `--use` to load your own file or another library.",
        )
        .maybe_help(did_you_mean(name, known.iter().map(String::as_str)))
}

/// The fields that `toll` or `spell.toll` may mean.
fn fields_called(name: &str, topics: Vec<Topic>) -> Vec<Topic> {
    let mut found = Vec::new();
    for kind in topics {
        for field in kind.fields {
            let full = format!("{}.{}", kind.name, field.name);
            if field.name == name || full == name {
                let signature = format!("{}.{}", kind.name, field.signature);
                found.push(Topic { name: full, signature, ..field });
            }
        }
    }
    found
}

/// The entries and the world of a name.
fn content_called(name: &str, program: &Program) -> Vec<Topic> {
    let key = lookup_key(name);
    let families = program.catalog.entries.values();
    let mut ids: Vec<_> = families.filter_map(|family| family.get(&key).copied()).collect();
    ids.sort();
    let entries = ids.into_iter().map(|id| Topic::entry(id, program));
    let world = program.find_world(name).map(|id| Topic::world(id, program));
    entries.chain(world).collect()
}

/// The first sentence of a documentation text, on one line.
pub(super) fn summary(doc: &str) -> String {
    let paragraph = doc.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    paragraph.split_inclusive(". ").next().unwrap_or_default().trim().to_string()
}

fn indented(text: &str) -> String {
    let indent = |line: &str| if line.is_empty() { String::new() } else { format!("  {line}") };
    text.lines().map(indent).collect::<Vec<_>>().join("\n")
}

pub(super) fn text(topics: &[Topic], style: Style) -> String {
    topics.iter().map(|topic| topic_text(topic, style)).collect::<Vec<_>>().join("\n\n")
}

fn topic_text(topic: &Topic, style: Style) -> String {
    let inside = Style { width: style.width.saturating_sub(2), ..style };
    let mut text = display::bold(&display::safe(&topic.signature), style);
    if matches!(topic.what, "derived field" | "required field") {
        text += &display::dim(&format!("  ({})", topic.what.trim_end_matches(" field")), style);
    }
    if !topic.doc.is_empty() {
        text += &format!("\n{}", indented(&report::markdown(&topic.doc, inside)));
    }
    if !topic.fields.is_empty() {
        let fields: Vec<_> = topic.fields.iter().map(|field| topic_text(field, inside)).collect();
        text += &format!("\n\n{}", indented(&fields.join("\n")));
    }
    text
}

/// The names of all topics, by what they are.
pub(super) fn index(topics: &[Topic], style: Style) -> String {
    let groups = [
        ("kind", "Kinds"),
        ("function", "Functions"),
        ("table", "Tables"),
        ("scale", "Scales"),
        ("letter", "Letters"),
        ("let", "Values"),
        ("option", "Options"),
        ("built-in", "Built in"),
        ("keyword", "Keywords"),
    ];
    let group = |(what, title)| {
        let of_group = topics.iter().filter(|topic| topic.what == what);
        let mut names: Vec<&str> = of_group.map(|topic| topic.name.as_str()).collect();
        names.sort_unstable();
        let lines = display::wrap(&names.join(" "), style.width.saturating_sub(2));
        (!names.is_empty())
            .then(|| format!("{}\n{}", display::bold(title, style), indented(&lines)))
    };
    groups.into_iter().filter_map(group).collect::<Vec<_>>().join("\n\n")
}
