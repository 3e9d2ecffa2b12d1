//! Reading one cell by its field's type.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::arithmetic::{arithmetic, range_as_dice};
use super::brackets::split_outside;
use super::keys::is_date;
use super::literal::Literal;
use super::number::Numbers;
use super::sheet::is_spreadsheet_error;
use super::{Read, loosely, plain, problem};
use crate::diagnostic::{did_you_mean, join_words, nearest};
use crate::program::{KindId, Member, Program, ScaleId, Type, lookup_key};
use crate::session::Named;

/// As spreadsheets in several languages save a tick box, and as people type one.
const YES: [&str; 12] =
    ["yes", "y", "true", "1", "x", "✓", "✔", "ja", "wahr", "oui", "vrai", "verdadero"];
const NO: [&str; 10] = ["no", "n", "false", "0", "✗", "nein", "falsch", "non", "faux", "falso"];
/// A name in a list may itself hold this many commas, as "Maps, Old" holds one.
const MOST_COMMAS: usize = 4;
/// Suggestions compare a name with every entry, so only the first mistakes get one.
const MOST_SUGGESTIONS: usize = 200;

pub(super) struct Reader<'a> {
    pub program: &'a Program,
    /// The kind whose entries are being read.
    pub kind: KindId,
    pub numbers: Numbers,
    /// The names of the sheet's own rows by their lookup keys, since rows may refer to each other.
    pub own_names: FxHashMap<String, String>,
    /// What each name in scope is.
    scope: FxHashMap<&'a str, &'static str>,
    suggestions: Cell<usize>,
    /// What needed the parser, since a sheet repeats the same few dice, formulas and defaults.
    parsed: RefCell<FxHashMap<(KindId, &'static str, String), Literal>>,
}

impl<'a> Reader<'a> {
    pub fn new(program: &'a Program, names: &'a [Named], kind: KindId) -> Reader<'a> {
        let scope = names.iter().map(|named| (named.name.as_str(), named.what)).collect();
        let (own_names, suggestions, parsed) = Default::default();
        Reader { program, kind, numbers: Numbers::EXPORTED, own_names, scope, suggestions, parsed }
    }

    /// Whether a cell only holds the dash that rulebooks print for nothing.
    pub fn is_dash(text: &str, ty: &Type) -> bool {
        let is_text =
            *ty == Type::Text || matches!(ty, Type::Optional(inner) if **inner == Type::Text);
        !is_text && plain(text) == "-"
    }

    pub fn read(&self, text: &str, ty: &Type) -> Read<Literal> {
        let text = text.trim();
        match ty {
            // An entry may be called "None".
            Type::Optional(inner)
                if text != "none"
                    && matches!(**inner, Type::Kind(kind) if self.spelling(text, kind).is_some()) =>
            {
                self.read(text, inner)
            }
            Type::Optional(_) | Type::Roll if text.eq_ignore_ascii_case("none") => {
                Ok(Literal::none())
            }
            Type::Optional(inner) => self.read(text, inner),
            Type::Any => self.anything(text),
            Type::Number => self.number(text),
            Type::Bool => yes_or_no(text),
            Type::Text => Ok(Literal::Text(unquoted(text).unwrap_or(text.into()))),
            Type::Roll => self.remembered("roll", text, || self.roll(text)),
            Type::Formula => self.remembered("formula", text, || self.formula(text)),
            Type::Fn => self.function(text),
            Type::Scale(scale) => self.member(text, *scale),
            Type::Kind(kind) => self.reference(text, *kind).map(Literal::Text),
            Type::List(item) => self.list(text, item),
            Type::Record(key, item) => self.record(text, key, item),
        }
    }

    /// The result of `parse`, which is asked once for each `purpose` and text that it accepts.
    pub fn remembered<E>(
        &self,
        purpose: &'static str,
        text: &str,
        parse: impl FnOnce() -> Result<Literal, E>,
    ) -> Result<Literal, E> {
        let key = (self.kind, purpose, text.to_string());
        if let Some(known) = self.parsed.borrow().get(&key) {
            return Ok(known.clone());
        }
        parse().inspect(|literal| drop(self.parsed.borrow_mut().insert(key, literal.clone())))
    }

    fn number(&self, text: &str) -> Read<Literal> {
        let help = "Write only the number, without a unit, such as `12`, `-15`, `2.5` or `56%`.";
        self.numbers
            .read(text)?
            .map(Literal::Number)
            .ok_or_else(|| problem(text, "is not a number", help))
    }

    fn literal(&self, text: &str) -> Option<Literal> {
        let member = |path: &str| {
            let (scale, name) = path.rsplit_once('.').unwrap_or(("", path));
            let is_listed =
                || self.program.scales.iter().any(|it| it.members.iter().any(|m| m == name));
            let is_member = self.scope.get(path) == Some(&"member")
                || self.scope.get(scale) == Some(&"scale") && is_listed();
            is_member.then(|| path.to_string())
        };
        Literal::parse(text, &member)
    }

    /// With no type to go by, a cell is text unless it is plainly something else.
    fn anything(&self, text: &str) -> Read<Literal> {
        if let Some(number) = self.numbers.read(text)? {
            return Ok(Literal::Number(number));
        }
        if let Some(word) =
            ["true", "false", "none"].into_iter().find(|word| text.eq_ignore_ascii_case(word))
        {
            return Ok(Literal::Word(word.into()));
        }
        let is_path = text.contains('.') && !text.contains(' ');
        let is_written_out = text.starts_with(['[', '{', '"']) || is_path;
        if let Some(literal) = is_written_out.then(|| self.literal(text)).flatten() {
            return Ok(literal);
        }
        let parts: Vec<&str> = text.split('/').map(str::trim).collect();
        if parts.len() >= 4 && parts.iter().all(|part| !part.is_empty()) {
            let are_figures =
                parts.iter().filter(|part| self.number(part).is_ok()).count() * 2 > parts.len();
            let item =
                |part: &&str| if are_figures { self.number(part) } else { self.anything(part) };
            return parts.iter().map(item).collect::<Read<_>>().map(Literal::List);
        }
        match self.list(text, &Type::Number) {
            Ok(Literal::List(items)) if items.len() >= 3 => Ok(Literal::List(items)),
            _ => Ok(Literal::Text(text.into())),
        }
    }

    fn roll(&self, text: &str) -> Read<Literal> {
        if let Some(number) = self.numbers.read(text)? {
            return Ok(Literal::Number(number));
        }
        let (what, help) = ("a number or dice", "Write it as `3`, `2d4` or `d10 + 2`.");
        let (code, terms) = arithmetic(text, what, help)?;
        if terms.has_dash_or_slash && !terms.has_dice && terms.names.is_empty() {
            let dated = "A spreadsheet takes a range such as `1-6` for a date. Write the dice, such as `d6`.";
            let better = if is_date(text) && text.len() > 5 {
                Some(dated.into())
            } else {
                range_as_dice(&code)
            };
            return Err(problem(
                text,
                &format!("is not {what}"),
                better.as_deref().unwrap_or(help),
            ));
        }
        let is_field =
            |name: &String| self.program.public_fields(self.kind).any(|field| field == name);
        match terms.names.iter().all(is_field) {
            true => Ok(Literal::Word(code)),
            false => Err(problem(text, &format!("is not {what}"), help)),
        }
    }

    fn formula(&self, text: &str) -> Read<Literal> {
        let help = "Write the letters and then the divisor, as in `KIDS5`.";
        let (code, terms) = arithmetic(&text.to_uppercase(), "a formula", help)
            .map_err(|_| problem(text, "is not a formula", help))?;
        let is_word = |name: &String| {
            let letters = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let count = letters.chars().count();
            letters.chars().all(char::is_uppercase) && count > 0 && (count > 1) == (letters != name)
        };
        if terms.has_dice || terms.names.is_empty() || !terms.names.iter().all(is_word) {
            return Err(problem(text, "is not a formula", help));
        }
        let mut letters =
            terms.names.iter().flat_map(|name| name.chars()).filter(|c| !c.is_ascii_digit());
        let Some(unknown) = letters.find(|c| self.scope.get(&*c.to_string()) != Some(&"letter"))
        else {
            return Ok(Literal::Word(code));
        };
        let mut known: Vec<&str> =
            self.scope.iter().filter(|it| *it.1 == "letter").map(|it| *it.0).collect();
        known.sort_unstable();
        let cause = format!("has `{unknown}`, which is not a letter of a formula");
        Err(match known.is_empty() {
            true => problem(text, &cause, "Load the file that declares the letters.")
                .for_command("Load the file that declares the letters, with `--use`."),
            false => {
                problem(text, &cause, format!("The letters are {}.", join_words(known, "and")))
            }
        })
    }

    fn function(&self, text: &str) -> Read<Literal> {
        if matches!(self.scope.get(text), Some(&"function" | &"table")) {
            return Ok(Literal::Word(text.into()));
        }
        let help = "A cell cannot hold code. Declare a function in a script, load that script too, and write its name here.";
        Err(problem(text, "is not the name of a function or a table", help))
    }

    fn member(&self, text: &str, scale: ScaleId) -> Read<Literal> {
        let (members, wanted) = (
            &self.program[scale].members,
            text.rsplit('.').find(|it| !it.is_empty()).unwrap_or(text),
        );
        let found = members.iter().position(|name| name == wanted);
        let Some(index) =
            found.or_else(|| members.iter().position(|name| loosely(name) == loosely(wanted)))
        else {
            let help = did_you_mean(text, members.iter().map(String::as_str))
                .unwrap_or_else(|| format!("Write {}.", join_words(members, "or")));
            return Err(problem(
                text,
                &format!("is not a member of `{}`", self.program[scale].name),
                help,
            ));
        };
        Ok(Literal::Word(self.member_code(Member::new(scale, index), false)))
    }

    /// A member's name, behind that of its scale if that is `wanted` or another scale has it too.
    pub fn member_code(&self, member: Member, wanted: bool) -> String {
        let name = self.program.member_name(member);
        let sharing =
            self.program.scales.iter().filter(|scale| scale.members.iter().any(|it| it == name));
        if !wanted && self.scope.get(name) == Some(&"member") && sharing.count() == 1 {
            return name.into();
        }
        let scale = self.program[member.scale()].name.as_str();
        let is_aliased = |(path, what): &(&&str, &&str)| {
            **what == "scale" && path.ends_with(&format!(".{scale}"))
        };
        let aliased = || self.scope.iter().filter(is_aliased).map(|(path, _)| *path).min();
        let path = if self.scope.contains_key(scale) { None } else { aliased() };
        format!("{}.{name}", path.unwrap_or(scale))
    }

    /// The name as the entry spells it.
    fn spelling(&self, text: &str, kind: KindId) -> Option<&str> {
        let own = || {
            self.own_names.get(&lookup_key(text)).filter(|_| {
                self.program.is_a(self.kind, kind) || self.program.is_a(kind, self.kind)
            })
        };
        own()
            .or_else(|| Some(&self.program[self.program.find_entry(kind, text)?].name))
            .map(String::as_str)
    }

    fn reference(&self, text: &str, kind: KindId) -> Read<String> {
        if let Some(name) = self.spelling(text, kind) {
            return Ok(name.into());
        }
        if let Some(Literal::Text(inside)) =
            text.starts_with('"').then(|| self.literal(text)).flatten()
            && let Some(name) = self.spelling(&inside, kind)
        {
            return Ok(name.into());
        }
        let (def, asked) =
            (&self.program[kind], self.suggestions.replace(self.suggestions.get() + 1));
        let names = def.entries.iter().map(|&entry| self.program[entry].name.as_str());
        let cause = format!("is not the name of any {}", def.name);
        Err(match (asked < MOST_SUGGESTIONS).then(|| nearest(text, names)).flatten() {
            Some(near) => problem(text, &cause, format!("Did you mean \"{near}\"?")),
            None => problem(text, &cause, "If it is your own, load its file too.").for_command(format!(
                "`toad list {}` shows those there are. If it is your own, load its file with `--use`.",
                def.name
            )),
        })
    }

    /// JSON can only write dice or a scale's member as a text, so a text is read as its type asks.
    fn fitted(&self, literal: Literal, ty: &Type) -> Read<Literal> {
        match (literal, ty) {
            (Literal::Text(text), Type::Number | Type::Roll | Type::Formula | Type::Scale(_)) => {
                self.read(&text, ty)
            }
            (Literal::Number(code), Type::Text) => Ok(Literal::Text(code)),
            (literal, _) => Ok(literal),
        }
    }

    fn list(&self, text: &str, item: &Type) -> Read<Literal> {
        let mut text = text;
        if let Some(inside) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            if let Some(Literal::List(items)) = self.literal(text) {
                let items = items.into_iter().map(|one| self.fitted(one, item));
                return items.collect::<Read<_>>().map(Literal::List);
            }
            text = inside;
        }
        let has_slashes = matches!(item, Type::Number | Type::Roll)
            || *item == Type::Any && text.matches('/').count() >= 3;
        let split = |mark: &str| -> Vec<String> {
            split_outside(text, &[mark]).into_iter().map(String::from).collect()
        };
        let marks = [";", "\n", "|", "/"].into_iter().filter(|&mark| mark != "/" || has_slashes);
        let parts = match (marks.map(split).find(|parts| parts.len() > 1), item) {
            (_, Type::Kind(kind)) if self.spelling(text, *kind).is_some() => vec![text.into()],
            (Some(parts), _) => parts,
            (None, Type::Kind(kind)) => self.names_between_commas(text, *kind),
            (None, Type::Number) if text.contains(", ") => split(", "),
            (None, _) => split(","),
        };
        let read = |part: &str| {
            // These quotes only keep the item in one piece.
            let inside = part.strip_prefix(['"', '“']).and_then(|it| it.strip_suffix(['"', '”']));
            match inside.filter(|it| {
                *item == Type::Text && it.contains([',', ';', '|']) && !it.contains('"')
            }) {
                Some(inside) => Ok(Literal::Text(inside.into())),
                None => self.read(part, item),
            }
        };
        let parts = parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty());
        parts.map(read).collect::<Read<_>>().map(Literal::List)
    }

    /// Splits at commas, except those inside a name.
    fn names_between_commas(&self, text: &str, kind: KindId) -> Vec<String> {
        let parts = split_outside(text, &[","]);
        let (mut names, mut rest) = (Vec::new(), &parts[..]);
        while !rest.is_empty() {
            let is_name = |&count: &usize| self.spelling(&rest[..count].join(","), kind).is_some();
            let count = (2..=rest.len().min(MOST_COMMAS + 1)).rev().find(is_name).unwrap_or(1);
            names.push(rest[..count].join(","));
            rest = &rest[count..];
        }
        names
    }

    fn record(&self, text: &str, key_type: &Type, item: &Type) -> Read<Literal> {
        if let Some(Literal::Record(fields)) =
            text.starts_with('{').then(|| self.literal(text)).flatten()
        {
            let fields = fields.into_iter().map(|(key, one)| Ok((key, self.fitted(one, item)?)));
            return fields.collect::<Read<_>>().map(Literal::Record);
        }
        let mut fields = indexmap::IndexMap::new();
        for pair in
            pairs(text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(text))
        {
            let split = if *item == Type::Number {
                pair.rsplit_once([':', '='])
            } else {
                pair.split_once([':', '='])
            };
            let help = "Write each as a name, a colon and a value, as in `Bows: 10, Daggers: 5`.";
            let (key, value) = split.ok_or_else(|| problem(&pair, "has no value", help))?;
            let key = match key_type {
                Type::Kind(kind) => self.reference(key.trim(), *kind)?,
                _ => key.trim().into(),
            };
            if fields.insert(key.clone(), self.read(value, item)?).is_some() {
                return Err(problem(&key, "is given twice", "Keep one of the two."));
            }
        }
        Ok(Literal::Record(fields.into_iter().collect()))
    }
}

/// The `name: value` parts of a cell. A comma inside a name or a number separates nothing.
fn pairs(text: &str) -> Vec<String> {
    let lines = split_outside(text, &[";", "\n"]);
    if lines.len() > 1 {
        let pairs = lines.into_iter().map(str::trim).filter(|pair| !pair.is_empty());
        return pairs.map(String::from).collect();
    }
    let mut pairs: Vec<String> = Vec::new();
    let mut has_value = true;
    for part in split_outside(text, &[","]).into_iter().filter(|part| !part.trim().is_empty()) {
        let is_pair = part.contains([':', '=']);
        let is_decimals = !is_pair && part.starts_with(|c: char| c.is_ascii_digit());
        match pairs.last_mut().filter(|_| is_decimals || !has_value) {
            Some(last) => *last += &format!(",{part}"),
            None => pairs.push(part.trim_start().into()),
        }
        has_value = is_pair || has_value && is_decimals;
    }
    pairs
}

pub(super) fn yes_or_no(text: &str) -> Read<Literal> {
    let word = plain(text).to_lowercase();
    match (YES.contains(&&*word), NO.contains(&&*word)) {
        (false, false) => Err(problem(text, "is neither yes nor no", "Write `yes` or `no`.")),
        (truth, _) => Ok(Literal::Word(truth.to_string())),
    }
}

/// The text inside quotes, if a cell could not hold it bare. Any other quotes are part of the text.
pub(super) fn unquoted(cell: &str) -> Option<String> {
    let literal = cell.starts_with('"').then(|| Literal::parse(cell, &|_| None)).flatten();
    let Some(Literal::Text(text)) = literal else { return None };
    needs_quotes(&text).then_some(text)
}

pub(super) fn needs_quotes(text: &str) -> bool {
    text.is_empty()
        || text != text.trim()
        || is_spreadsheet_error(text)
        || text.eq_ignore_ascii_case("none")
        || text.contains(crate::display::is_unsafe)
        || unquoted(text).is_some()
}
