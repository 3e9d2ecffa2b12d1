//! The campaign file. What a release has written, every later one must read: docs/campaigns.md.

use std::fmt;

use rustc_hash::FxHashSet;
use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::diagnostic::{Fallible, Fault, error};
use crate::host::is_script;
use crate::limits::VALUE_DEPTH;
use crate::syntax::{LARGEST_FILE, is_name, quote};

pub(super) const FORMAT: u64 = 1;

/// One level of a value takes up to four of JSON.
const DEEPEST_JSON: usize = 4 * VALUE_DEPTH as usize + 10;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Campaign {
    /// The format's number.
    pub toad_campaign: u64,
    pub dice: Dice,
    pub in_play: Contents,
    /// What did not fit the rules. It is tried again each time that they are read.
    #[serde(default)]
    pub set_aside: Contents,
    /// What was typed, for `:save`. Nothing is restored from it.
    #[serde(default)]
    pub inputs: Vec<String>,
}

/// A [`Campaign`] as it is written. Its values in play come apart, since they may be text already.
#[derive(Serialize)]
struct Written<'a, V> {
    toad_campaign: u64,
    dice: &'a Dice,
    in_play: InPlay<'a, V>,
    #[serde(skip_serializing_if = "Contents::is_empty")]
    set_aside: &'a Contents,
    inputs: &'a [String],
}

#[derive(Serialize)]
struct InPlay<'a, V> {
    #[serde(flatten)]
    rest: &'a Contents,
    #[serde(skip_serializing_if = "<[V]>::is_empty")]
    values: &'a [V],
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Dice {
    pub seed: u64,
    /// The generator's four words, in hexadecimal.
    pub state: String,
    /// Faces that are waiting to be used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thrown: Vec<i64>,
}

/// Paths start from the campaign's folder.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Contents {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub world: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Include>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub declarations: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Held>,
}

impl Contents {
    pub fn is_empty(&self) -> bool {
        *self == Contents::default()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Include {
    /// A file that was run, and whose names are the prompt's own.
    Load(String),
    /// A library or a file that a typed `use` names.
    Use(String),
    /// The same with an alias.
    UseAs(String, String),
}

impl Include {
    pub fn used(target: String, alias: Option<String>) -> Include {
        match alias {
            Some(alias) => Include::UseAs(target, alias),
            None => Include::Use(target),
        }
    }

    /// The statement that uses it, by this path or name.
    pub fn use_line(&self, target: &str) -> String {
        let target = if is_script(target) { quote(target) } else { target.into() };
        match self {
            Include::UseAs(_, alias) => format!("use {target} as {alias}\n"),
            _ => format!("use {target}\n"),
        }
    }

    pub fn target(&self) -> &str {
        let (Include::Load(target) | Include::Use(target) | Include::UseAs(target, _)) = self;
        target
    }

    pub fn with_target(&self, target: String) -> Include {
        match self {
            Include::Load(_) => Include::Load(target),
            Include::Use(_) => Include::Use(target),
            Include::UseAs(_, alias) => Include::UseAs(target, alias.clone()),
        }
    }
}

/// A `let` and its value.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Held {
    pub name: String,
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub ty: Option<StoredType>,
    /// Its statement in a loaded file, if play has not changed its value. It is empty if the file
    /// itself did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written: Option<String>,
    pub value: Stored,
}

impl Held {
    /// Its text, indented for its place in [`Campaign::readable`].
    pub fn readable(&self) -> Option<Box<RawValue>> {
        let text = serde_json::to_string_pretty(self).ok().filter(|it| it.len() <= LARGEST_FILE)?;
        RawValue::from_string(text.replace('\n', "\n      ")).ok()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum StoredType {
    Any,
    Number,
    Bool,
    Text,
    Fn,
    Formula,
    Roll,
    Scale(Name),
    Kind(Name),
    List(Box<StoredType>),
    Record(Box<StoredType>, Box<StoredType>),
    Optional(Box<StoredType>),
}

/// A value. What JSON has no form for is an object with one key, which starts with `$`.
#[derive(Clone, PartialEq, Serialize)]
pub(crate) enum Stored {
    #[serde(rename = "$fraction")]
    Fraction(i64, i64),
    /// Both ends.
    #[serde(rename = "$range")]
    Range(i64, i64),
    /// The member, and its scale.
    #[serde(rename = "$member")]
    Member(String, Name),
    #[serde(rename = "$scale")]
    Scale(Name),
    #[serde(rename = "$kind")]
    Kind(Name),
    #[serde(rename = "$function")]
    Function(Name),
    #[serde(rename = "$builtin")]
    Builtin(String),
    #[serde(rename = "$entry")]
    Entry(Box<Entry>),
    /// A function that no name finds, or a word such as `KIDS5`.
    #[serde(rename = "$code")]
    Code(Code),
    #[serde(rename = "$roll")]
    Roll(Code),
    #[serde(rename = "$fixed_roll")]
    FixedRoll(Box<Stored>),
    /// Two Rolls, or a formula and a formula or a number, with an operator between them.
    #[serde(rename = "$joined")]
    Joined(Box<(Stored, String, Stored)>),
    #[serde(rename = "$odds")]
    Odds(Odds),
    #[serde(untagged)]
    None,
    #[serde(untagged)]
    Bool(bool),
    #[serde(untagged)]
    Int(i64),
    /// An approximate number.
    #[serde(untagged)]
    Float(f64),
    #[serde(untagged)]
    Text(String),
    #[serde(untagged)]
    List(Vec<Stored>),
    #[serde(untagged)]
    Record(Fields),
}

impl Stored {
    pub fn is_roll(&self) -> bool {
        match self {
            Stored::Joined(joined) => joined.0.is_roll(),
            _ => matches!(self, Stored::Roll(_) | Stored::FixedRoll(_)),
        }
    }
}

/// In the file, a key that starts with `$` has a second one in front.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Fields(pub Vec<(String, Stored)>);

impl Fields {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Name {
    pub name: String,
    /// A file of the user's, or one of a library without its `.toad`. None is the prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub kind: Name,
    /// The entry in the rules that it is a copy of, unless `new` made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub listed: Option<String>,
    /// The world whose patches it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub world: Option<String>,
    /// What `new`, `with` and assignments have set. A field that the user added starts with `+`.
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    pub fields: Fields,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Code {
    pub text: String,
    /// As for a [`Name`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// The locals that it captured, outermost first. A name that recurs has a `'` for each time.
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    pub with: Fields,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Odds {
    pub outcomes: Vec<(Stored, f64)>,
    pub lost: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trials: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decisions: Option<Vec<Decision>>,
}

/// What best play does at one `choose`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Decision {
    pub file: String,
    pub line: usize,
    pub code: String,
    pub names: Vec<String>,
    pub plays: Vec<Play>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Play {
    pub situation: Vec<Stored>,
    pub choice: Stored,
    pub next_best: Option<(Stored, f64)>,
    pub times: f64,
}

impl Campaign {
    pub fn read(text: &str) -> Fallible<Campaign> {
        #[derive(Deserialize)]
        struct Heading {
            toad_campaign: Option<u64>,
        }
        if !text.trim_start().starts_with('{') {
            return Err(no_campaign());
        }
        match parse::<Heading>(text)?.toad_campaign {
            Some(FORMAT) => {}
            Some(0) | None => return Err(no_campaign()),
            Some(newer) => {
                let message = format!(
                    "The campaign is in format {newer}, from a newer ToadScript. This one reads \
                     format {FORMAT}."
                );
                return Err(error("newer-campaign", message).help("Update ToadScript to open it."));
            }
        }
        let campaign: Campaign = parse(text)?;
        let mut names = FxHashSet::default();
        match campaign
            .in_play
            .values
            .iter()
            .find(|it| !is_name(&it.name) || !names.insert(&it.name))
        {
            Some(held) => Err(damaged(format!("`{}` is no name, or has two values", held.name))),
            None => Ok(campaign),
        }
    }

    fn with<'a, V>(&'a self, values: &'a [V], inputs: &'a [String]) -> Written<'a, V> {
        let Campaign { toad_campaign, dice, in_play, set_aside, .. } = self;
        let in_play = InPlay { rest: in_play, values };
        Written { toad_campaign: *toad_campaign, dice, in_play, set_aside, inputs }
    }

    /// The indented text of a campaign that has no values yet, with these, unless it is too long.
    pub fn readable(&self, values: &[impl Serialize], inputs: &[String]) -> Option<String> {
        let text = serde_json::to_string_pretty(&self.with(values, inputs)).ok()? + "\n";
        (text.len() <= LARGEST_FILE).then_some(text)
    }

    /// The same on one line.
    pub fn compact(&self, values: &[Held], inputs: &[String]) -> Fallible<String> {
        let text = serde_json::to_string(&self.with(values, inputs)).unwrap_or_default();
        if text.len() > LARGEST_FILE {
            return Err(error("file-too-large", "The campaign would be over the limit of 16 MB.")
                .help("Take the last input back with `:undo`, or set a large value to `none`."));
        }
        Ok(text)
    }
}

/// Reads JSON as deep as values can be, and no deeper.
pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Fallible<T> {
    let (mut depth, mut is_quoted, mut bytes) = (0usize, false, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_quoted = !is_quoted,
            b'[' | b'{' if !is_quoted => depth += 1,
            b']' | b'}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > DEEPEST_JSON {
            return Err(damaged("its values are nested too deep"));
        }
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    let read = T::deserialize(&mut reader).and_then(|read| reader.end().map(|()| read));
    read.map_err(|cause| match cause.is_eof() {
        true => damaged(format!("it breaks off at line {}", cause.line())),
        false => damaged(cause),
    })
}

pub(super) fn damaged(cause: impl fmt::Display) -> Box<Fault> {
    error("damaged-campaign", format!("The campaign is damaged: {cause}."))
        .help("Go back to a copy of it, or mend it in a text editor.")
}

fn no_campaign() -> Box<Fault> {
    error("not-a-campaign", "This is not a campaign.")
        .help("Open a file that was saved as a campaign.")
        .command_help(
            "For a new campaign, give a name that no file has. To load rules, add `--use`.",
        )
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let escaped = |key: &str| if key.starts_with('$') { format!("${key}") } else { key.into() };
        out.collect_map(self.0.iter().map(|(key, value)| (escaped(key), value)))
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Fields, D::Error> {
        match Stored::deserialize(reader)? {
            Stored::Record(fields) => Ok(fields),
            _ => Err(de::Error::custom("expected fields in braces")),
        }
    }
}

impl<'de> Deserialize<'de> for Stored {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Stored, D::Error> {
        reader.deserialize_any(StoredVisitor)
    }
}

struct StoredVisitor;

impl<'de> Visitor<'de> for StoredVisitor {
    type Value = Stored;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Stored, E> {
        Ok(Stored::None)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Stored, E> {
        Ok(Stored::Bool(truth))
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Stored, E> {
        Ok(Stored::Int(whole))
    }

    fn visit_u64<E: de::Error>(self, whole: u64) -> Result<Stored, E> {
        whole.try_into().map(Stored::Int).map_err(|_| E::custom("a number is too large"))
    }

    fn visit_f64<E>(self, float: f64) -> Result<Stored, E> {
        Ok(Stored::Float(float))
    }

    fn visit_str<E>(self, text: &str) -> Result<Stored, E> {
        Ok(Stored::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Stored, A::Error> {
        let items = std::iter::from_fn(|| seq.next_element().transpose());
        items.collect::<Result<_, _>>().map(Stored::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Stored, A::Error> {
        let (mut fields, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(key) = map.next_key::<String>()? {
            let name = match key.strip_prefix('$') {
                Some(escaped) if escaped.starts_with('$') => escaped,
                Some(_) if fields.is_empty() => return special(&key, map),
                _ => &key,
            };
            if !seen.insert(name.to_string()) {
                return Err(de::Error::custom(format!("`{name}` is given twice")));
            }
            fields.push((name.into(), map.next_value()?));
        }
        Ok(Stored::Record(Fields(fields)))
    }
}

fn special<'de, A: MapAccess<'de>>(key: &str, mut map: A) -> Result<Stored, A::Error> {
    Ok(match key {
        "$fraction" => map.next_value().map(|(top, bottom)| Stored::Fraction(top, bottom))?,
        "$range" => map.next_value().map(|(first, last)| Stored::Range(first, last))?,
        "$member" => map.next_value().map(|(name, scale)| Stored::Member(name, scale))?,
        "$scale" => Stored::Scale(map.next_value()?),
        "$kind" => Stored::Kind(map.next_value()?),
        "$function" => Stored::Function(map.next_value()?),
        "$builtin" => Stored::Builtin(map.next_value()?),
        "$entry" => Stored::Entry(map.next_value()?),
        "$code" => Stored::Code(map.next_value()?),
        "$roll" => Stored::Roll(map.next_value()?),
        "$fixed_roll" => Stored::FixedRoll(map.next_value()?),
        "$joined" => Stored::Joined(map.next_value()?),
        "$odds" => Stored::Odds(map.next_value()?),
        _ => return Err(de::Error::custom(format!("`{key}` is no sort of value"))),
    })
}
