//! What may be typed next: names, fields, arguments, and entry names inside quotes.

use super::catalog::look;
use super::cursor::{Cursor, Place};
use super::doc::Topic;
use super::{Engine, Script};
use crate::diagnostic::FileId;
use crate::program::{KindId, Program};
use crate::resolve::library_names;
use crate::session::{Loaded, Named, Purpose};
use crate::sorting::OrderBy;
use crate::syntax::ast::{ExprKind, StmtKind, TextPart};
use crate::syntax::{is_name, parse};
use crate::value::Value;

const ODDS_FIELDS: &str =
    "at_least at_most exactly lost map max mean median min mode outcomes percentile sd";

/// One way to finish what is being typed.
pub struct Completion(pub(crate) Topic);

impl Completion {
    /// What to put in place of the unfinished word. A quoted name comes without its quotes.
    pub fn text(&self) -> &str {
        &self.0.name
    }

    /// What it is, such as `function`, `kind`, `field`, `entry` or `keyword`.
    pub fn what(&self) -> &str {
        self.0.what
    }

    /// How it is called or declared, or an empty text.
    pub fn signature(&self) -> &str {
        &self.0.signature
    }

    /// Its documentation in Markdown, or an empty text.
    pub fn doc(&self) -> &str {
        &self.0.doc
    }
}

impl Engine {
    /// The ways to finish the word or quoted name at a cursor, sorted, and the byte offset in
    /// `before` at which that word starts. `before` is the text up to the cursor.
    ///
    /// The names come from `script`, which may be half-written and is not run, and from earlier
    /// calls of [`Engine::enter`].
    pub fn completions(&mut self, script: &Script, before: &str) -> (usize, Vec<Completion>) {
        let loaded = self.analyse(script, Purpose::Browse);
        self.completions_among(&Scope::of(&loaded, &loaded.names()), before)
    }

    pub(crate) fn completions_among(
        &mut self,
        scope: &Scope,
        before: &str,
    ) -> (usize, Vec<Completion>) {
        let cursor = Cursor::after(before);
        let mut found = match cursor.place {
            Place::Elsewhere => Vec::new(),
            Place::Quoted(quote) => scope.quoted(&cursor, quote),
            Place::Code if cursor.back(cursor.end(), 1) == "." => self.after_dot(scope, &cursor),
            Place::Code => scope.words(&cursor),
        };
        found.retain(|topic| fits(topic, &cursor));
        found.order_by(|a, b| a.name.cmp(&b.name));
        found.dedup_by(|a, b| a.name == b.name);
        (cursor.start, found.into_iter().map(Completion).collect())
    }

    fn after_dot(&mut self, scope: &Scope, cursor: &Cursor) -> Vec<Topic> {
        let dot = cursor.end() - 1;
        let known = scope.members(cursor, dot).or_else(|| self.members_of_value(&cursor.path(dot)));
        let mut found = known.unwrap_or_else(|| scope.all_fields());
        // Any function can follow a dot, but the fields come first.
        if !cursor.typed().is_empty() && !found.iter().any(|topic| fits(topic, cursor)) {
            let functions = scope.names.iter().filter(|named| named.what == "function");
            found.extend(functions.map(brief).chain(Topic::builtins()));
        }
        found
    }

    /// Looks at the value at the end of a path of names. That calls nothing and runs no statement.
    fn members_of_value(&mut self, path: &str) -> Option<Vec<Topic>> {
        let loaded = self.load(&Script::code(path), Purpose::Run).ok()?;
        Some(match look(&loaded, |machine| machine.roll(&loaded.main())).ok()? {
            Value::None => return None,
            Value::Record(record) => {
                bare("field", record.keys().map(|key| &**key).filter(|key| is_name(key)))
            }
            Value::Entry(entry) => Topic::fields(entry.kind(), loaded.program(), 0),
            Value::Odds(_) => bare("field", ODDS_FIELDS.split(' ')),
            _ => Vec::new(),
        })
    }
}

fn fits(topic: &Topic, cursor: &Cursor) -> bool {
    match cursor.place {
        Place::Code => topic.name.starts_with(cursor.typed()),
        _ => topic.name.to_lowercase().starts_with(&cursor.typed().to_lowercase()),
    }
}

fn bare<'w>(what: &'static str, words: impl IntoIterator<Item = &'w str>) -> Vec<Topic> {
    words.into_iter().map(|word| Topic::new(word, what, "", "")).collect()
}

fn brief(named: &Named) -> Topic {
    Topic::new(&named.name, named.what, &named.signature, &named.doc)
}

/// The names that a script sees.
pub(crate) struct Scope<'l> {
    pub program: &'l Program,
    pub names: &'l [Named],
}

impl<'l> Scope<'l> {
    pub fn of(loaded: &'l Loaded, names: &'l [Named]) -> Scope<'l> {
        Scope { program: loaded.program(), names }
    }

    pub fn named(&self, name: &str) -> Option<&'l Named> {
        self.names.iter().find(|named| named.name == name)
    }

    pub fn kind(&self, name: &str) -> Option<KindId> {
        self.named(name)?.kind
    }

    pub fn all_fields(&self) -> Vec<Topic> {
        let kinds = self.names.iter().filter_map(|named| named.kind);
        kinds.flat_map(|kind| Topic::fields(kind, self.program, 0)).collect()
    }

    /// The kind of the entry that ends at an index, where the text alone tells: `spell("Heal")`,
    /// a name that is given a kind as its type, or one that is set to such a look-up.
    pub fn kind_before(&self, cursor: &Cursor, index: usize) -> Option<KindId> {
        if cursor.back(index, 1) == ")" {
            let callee = cursor.path(cursor.opener(index - 1)?);
            return self.kind(callee.trim_end_matches(".new").trim_end_matches(".find"));
        }
        let name = cursor.path(index);
        let declared = || {
            let code = self.program.sources.text(self.named(&name)?.declaration);
            let (head, _) = code.split_once(['(', '\n'])?;
            self.kind(head.split_once('=')?.1.trim().trim_end_matches(".new"))
        };
        cursor.introduction(&name).and_then(|word| self.kind(word)).or_else(declared)
    }

    /// What may follow the dot at an index, if that can be told without evaluating anything.
    fn members(&self, cursor: &Cursor, dot: usize) -> Option<Vec<Topic>> {
        if let Some(kind) = self.kind_before(cursor, dot) {
            return Some(Topic::fields(kind, self.program, 0));
        }
        let callee = cursor.opener(dot.saturating_sub(1)).map(|bracket| cursor.path(bracket));
        if cursor.back(dot, 1) == ")" && matches!(callee?.as_str(), "odds" | "simulate") {
            return Some(bare("field", ODDS_FIELDS.split(' ')));
        }
        let path = cursor.path(dot);
        let Some(named) = self.named(&path) else {
            let behind_alias = |named: &Named| {
                let name = named.name.strip_prefix(&path)?.strip_prefix('.')?;
                Some(Topic { name: name.into(), ..brief(named) })
            };
            let found: Vec<_> = self.names.iter().filter_map(behind_alias).collect();
            return Some(found).filter(|found| !found.is_empty());
        };
        match named.what {
            "kind" => Some(bare("function", ["all", "find", "new"])),
            "member" => Some(bare("field", ["name", "rank"])),
            _ => self.declared_members(self.program.sources.text(named.declaration)),
        }
    }

    /// The members of a scale, or the keys of a record that a `let` spells out.
    fn declared_members(&self, declaration: &str) -> Option<Vec<Topic>> {
        match parse(FileId::default(), declaration).statements.pop()?.kind {
            StmtKind::Scale { members, .. } => {
                let members = bare("member", members.iter().map(|member| member.text.as_str()));
                Some(members.into_iter().chain(bare("function", ["all"])).collect())
            }
            StmtKind::Let { value, .. } | StmtKind::Option { value, .. } => {
                let ExprKind::Record(fields) = &value.kind else { return None };
                let keys = fields.iter().filter_map(|(key, _)| match &key.kind {
                    ExprKind::Text(parts) => match &parts[..] {
                        [TextPart::Plain(key)] => Some(key.as_str()),
                        _ => None,
                    },
                    _ => None,
                });
                Some(bare("field", keys.filter(|key| is_name(key))))
            }
            _ => None,
        }
    }

    /// The kind whose fields are set between the brackets that open at an index.
    pub fn kind_inside(&self, cursor: &Cursor, opener: usize) -> Option<KindId> {
        match (cursor.back(opener, 1), cursor.back(opener, 0)) {
            ("with", "{") => self.kind_before(cursor, opener - 1),
            ("new", "(") => self.kind(cursor.path(opener).strip_suffix(".new")?),
            (_, "{") if cursor.back(opener, 1) != ":" => self.kind(&cursor.head_of(opener)),
            _ => None,
        }
    }

    fn words(&self, cursor: &Cursor) -> Vec<Topic> {
        let end = cursor.end();
        if cursor.back(end, 1) == "use" && !cursor.starts_line(end) {
            return bare("library", library_names());
        }
        let opener = cursor.opener(end);
        let starts_item = matches!(cursor.back(end, 1), "{" | "(" | ",") || cursor.starts_line(end);
        let mut found = Vec::new();
        if let Some(kind) = opener.and_then(|opener| self.kind_inside(cursor, opener)) {
            found = Topic::fields(kind, self.program, if starts_item { 2 } else { 0 });
            if starts_item {
                found.retain(|field| field.what != "derived field");
                return found;
            }
        }
        if let Some(bracket) = opener.filter(|&at| starts_item && cursor.back(at, 0) == "(") {
            found.extend(self.arguments(&cursor.path(bracket)));
        }
        found.extend(self.names.iter().map(|named| match named.name.split_once('.') {
            Some((alias, _)) => Topic::new(alias, "library", "", ""),
            None => brief(named),
        }));
        found.extend(Topic::builtins().chain(Topic::keywords().filter(|it| it.name != "dice")));
        found.extend(bare("let", cursor.locals()));
        found
    }

    /// The parameters of a function that have a default, which are the ones usually named.
    fn arguments(&self, callee: &str) -> Vec<Topic> {
        let Some(named) = self.named(callee) else { return Vec::new() };
        let declaration = format!("fn {} => 0", named.signature);
        let statement = parse(FileId::default(), &declaration).statements.pop();
        let Some(StmtKind::Fn { function, .. }) = statement.map(|it| it.kind) else {
            return Vec::new();
        };
        let optional = function.params.iter().filter(|param| param.default.is_some());
        optional
            .map(|it| Topic::new(&format!("{}:", it.name.text), "argument", &named.signature, ""))
            .collect()
    }

    /// The entries or worlds that a text may name.
    fn quoted(&self, cursor: &Cursor, quote: char) -> Vec<Topic> {
        let (program, end) = (self.program, cursor.end());
        let is_world = match cursor.back(end, 1) {
            "like" => cursor.back(end, 3) == "world",
            "use" | "test" | "world" => return Vec::new(),
            word => word == "within",
        };
        let mut found: Vec<Topic> = if is_world {
            program.catalog.worlds.values().map(|&world| Topic::world(world, program)).collect()
        } else {
            let all = || self.names.iter().filter_map(|named| named.kind).collect();
            let kinds = self.kind_wanted(cursor).map_or_else(all, |kind| vec![kind]);
            let entries = kinds.into_iter().flat_map(|kind| &program[kind].entries);
            entries.map(|&entry| Topic::entry(entry, program)).collect()
        };
        for Topic { name, .. } in &mut found {
            *name = name
                .replace('\\', "\\\\")
                .replace('{', "\\{")
                .replace(quote, &format!("\\{quote}"));
        }
        found
    }

    /// The kind that a text at the cursor would be looked up in, where that can be told.
    pub fn kind_wanted(&self, cursor: &Cursor) -> Option<KindId> {
        let end = cursor.end();
        let mut head = end;
        // Back over the earlier names of `deny spell "A", "B"` and `spell "A" like "B"`.
        while matches!(cursor.back(head, 1), "," | "like")
            && cursor.back(head, 2).ends_with(['"', '\''])
        {
            head -= 2;
        }
        let head = cursor.path(head - usize::from(cursor.back(head, 1) == "("));
        self.kind(head.trim_end_matches(".find")).or_else(|| {
            // The value of a field, or an item or a key in it.
            let at = if cursor.back(end, 1) == ":" { end } else { cursor.opener(end)? };
            let kind = self.kind_inside(cursor, cursor.opener(at)?)?;
            let field = self.program[kind].field(self.program.symbols.find(cursor.back(at, 2))?)?;
            referred_kind(&field.ty)
        })
    }
}

fn referred_kind(ty: &crate::program::Type) -> Option<KindId> {
    use crate::program::Type::{Kind, List, Optional, Record};
    match ty {
        Kind(kind) => Some(*kind),
        List(inner) | Optional(inner) => referred_kind(inner),
        Record(key, value) => referred_kind(key).or_else(|| referred_kind(value)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use crate::{Engine, Host, Script, Settings};

    struct NoPrinting;

    impl Host for NoPrinting {
        fn print(&self, text: &str) {
            panic!("a statement ran, and printed {text}");
        }
    }

    const RULES: &str = "print(1)\nscale Size { Small, Large }\nkind food {}\nfood \"Grub\" {}\n\
        kind pet { legs = 4, eats: [food] = [], speed: Number = 1, size: Size = Small }\n\
        pet \"Great Newt\" {}\nworld \"Garden\" {}\nlet newt = pet(\"Great Newt\")\n\
        let purse = { gold: 1, gems: 2 }\nfn feed(p, meals = 1) => p\n";

    fn offers(half: &str) -> String {
        let before = format!("{RULES}{half}");
        let script = Script::unsaved("a.toad", format!("{before}\n\nfn later() => 1"));
        let mut engine = Engine::new(Arc::new(NoPrinting), Settings::default());
        let (_, found) = engine.completions(&script, &before);
        found.iter().map(|it| it.text()).collect::<Vec<_>>().join(" ")
    }

    /// What has been typed, and what is offered next.
    const CASES: &[(&str, &str)] = &[
        // Names in half written code.
        ("let x = (fe", "feed"),
        ("let x = lat", "later"),
        ("fn f(hunger) {\n  let hurry = 1\n  hu", "hunger hurry"),
        ("feed(newt, meal", "meals:"),
        ("print(\"a {pur", "purse"),
        ("use wi", "wild"),
        ("# fe", ""),
        // Fields after a dot.
        ("newt.", "doc eats legs name size speed"),
        ("pet(\"Great Newt\").l", "legs"),
        ("fn f(x: food) => x.", "doc name"),
        ("purse.", "gems gold"),
        ("Size.", "Large Small all"),
        ("pet.", "all find new"),
        ("odds(d6).me", "mean median"),
        ("newt.fe", "feed"),
        // Fields that may be set.
        ("pet \"Toad\" {\n  speed: 2\n  ", "eats size speed"),
        ("pet \"Toad\" { size: La", "Large"),
        ("newt with { s", "size speed"),
        ("pet.new(e", "eats"),
        ("world \"W\" { patch pet where legs > 1 { e", "eats"),
        // Names inside quotes.
        ("feed(\"gr", "Great Newt Grub"),
        ("pet('g", "Great Newt"),
        ("pet \"Toad\" { eats: [\"Grub\", \"", "Grub"),
        ("pet \"Toad\" like \"", "Great Newt"),
        ("world \"W\" { deny food \"", "Grub"),
        ("within \"g", "Garden"),
    ];

    #[test]
    fn half_written_code_is_completed() {
        for (half, offered) in CASES {
            assert_eq!(offers(half), *offered, "after {half}");
        }
    }
}
