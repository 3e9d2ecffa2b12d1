//! What to say about a name that means nothing.

use super::Loader;
use super::library::libraries_declaring;
use super::module::{Binding, ModuleId, Target};
use crate::diagnostic::{Fault, FileId, error, join_words, nearest};
use crate::program::Builtin;
use crate::syntax::ast::Name;
use crate::syntax::outline;

/// Words from other languages and dice rollers, and what takes their place.
const HABITS: &[(&[&str], &str)] = &[
    (&["True", "TRUE", "yes", "Yes"], "Write `true`."),
    (&["False", "FALSE", "no", "No"], "Write `false`."),
    (&["None", "null", "nil", "NULL", "undefined"], "Write `none`."),
    (&["length", "size"], "`len(xs)` gives the number of items."),
    (&["str", "string", "tostring", "String"], "`text(x)` or \"{x}\" makes a text."),
    (
        &["int", "float", "tonumber", "parseInt"],
        "`number(x)` reads a number, and `floor(x)` makes it whole.",
    ),
    (&["range"], "Write a range as `1..6`. It includes both ends."),
    (&["roll", "dice", "rolldice"], "Dice roll where they stand: just write `3d6`."),
    (
        &["random", "rand", "randint", "RANDBETWEEN"],
        "Roll a die such as `d100`, or choose with `pick(xs)`.",
    ),
    (&["Math", "math"], "Functions such as `floor` and `max` need nothing in front of them."),
    (
        &["console", "println", "printf", "echo", "puts", "output", "say"],
        "`print(x)` shows a value.",
    ),
    (&["append", "push"], "Add an item with `xs += [x]`."),
    (&["contains", "includes", "has"], "Write `x in xs`."),
    (&["sorted"], "Write `sort(xs)`."),
    (&["reduce"], "Write `fold(xs, start, f)`."),
    (&["pow"], "Write `a ^ b`."),
    (
        &["mean", "average", "avg"],
        "`odds(3d6).mean` is the average of a roll, and `sum(xs) / len(xs)` that of a list.",
    ),
    (&["self", "this"], "`self` is the whole entry, but only in the fields of a kind or an entry."),
    (&["d", "D"], "A die needs its number of sides, with no space: `d6`."),
    (
        &["input"],
        "Scripts ask no questions. Declare an `option`, and set it when you run the script.",
    ),
    (&["pass"], "Leave the block empty: `{ }`."),
    (&["exit", "quit", "help"], "At the REPL, commands start with a colon: `:help`, `:quit`."),
];

impl Loader {
    /// The fault of an unknown name, with the best help there is. `locals` are tried first.
    pub(super) fn unknown_name(
        &self,
        module: ModuleId,
        name: &Name,
        locals: &[&str],
    ) -> Box<Fault> {
        let (word, span) = (name.text.as_str(), name.span);
        let fault =
            error("unknown-name", format!("There is nothing called `{word}` here.")).at(span);
        if self.has_many_errors() {
            return fault;
        }
        if let Some(top) = self.modules[module].lets.get(word) {
            let fault =
                error("used-too-early", format!("`{word}` is used before its `let`.")).at(span);
            return fault
                .related(top.span, "it is made here")
                .help("Move the `let` above this line.");
        }
        let builtins = Builtin::ALL
            .iter()
            .filter(|builtin| !builtin.is_method())
            .map(|builtin| builtin.name());
        let known =
            || locals.iter().copied().chain(self.visible_names(module)).chain(builtins.clone());
        let habit = HABITS
            .iter()
            .find(|(words, _)| words.contains(&word))
            .map(|(_, help)| help.to_string());
        let help =
            self.hidden_name(module, word).or(habit).or_else(|| self.formula_hint(module, word));
        if let Some(look_up) = help.is_none().then(|| self.entry_look_up(word)).flatten() {
            let help = format!("An entry is looked up by its kind and name: `{look_up}`.");
            return fault.help(help).fix(span, look_up);
        }
        match (help, nearest(word, known())) {
            (Some(help), _) => fault.help(help),
            (None, Some(near)) => fault.suggest(word, span, [near]),
            (None, None) => fault.help(self.field_hint(word).unwrap_or_else(|| {
                format!("Make it first with `let {word} = …`, or put it in quotes if it is a text.")
            })),
        }
    }

    /// Help for a field that is written without its entry.
    fn field_hint(&self, word: &str) -> Option<String> {
        // Kinds are resolved later, if at all, so their text has to tell.
        let declares = |part: &str| {
            let rest = part.trim_start().strip_prefix(word).filter(|_| !word.starts_with('_'));
            rest.is_some_and(|rest| rest.trim_start().starts_with([':', '=']))
        };
        let kinds =
            self.decls.iter().filter(|it| matches!(it.target, Target::Kind(_) | Target::Extend));
        let mut texts = kinds.map(|decl| self.program.sources.text(decl.span));
        let text = texts.find(|text| text.split(['\n', '{']).any(declares))?;
        let kind = outline(FileId::default(), text).first()?.name;
        Some(format!(
            "If you mean the field, write `{kind}(\"…\").{word}`. If not, make it with `let {word} = …`."
        ))
    }

    /// Whether `x.name(…)`, which names no function, is to be checked against the fields.
    pub(super) fn doubts_method(&self, module: ModuleId, word: &str) -> bool {
        let own = &self.modules[module];
        let is_builtin = word == "new" || Builtin::ALL.iter().any(|builtin| builtin.name() == word);
        !(is_builtin || own.is_library || own.is_incomplete || self.unsure_methods.len() > 100)
    }

    /// The fault of such a call, should no field have its name either.
    pub(super) fn unknown_method(
        &self,
        module: ModuleId,
        name: &Name,
        locals: &[&str],
    ) -> Box<Fault> {
        let word = name.text.as_str();
        let mut fault = self.unknown_name(
            module,
            name,
            &[locals, &["new", "exactly", "at_least", "at_most"]].concat(),
        );
        fault.message = format!("There is no function or field called `{word}`.");
        let is_vague = fault.help.as_ref().is_some_and(|help| help.starts_with("Make it first"));
        if is_vague {
            fault.help(format!("Declare it as `fn {word}(x) => …`, or check its spelling."))
        } else {
            fault
        }
    }

    /// Reports each such call whose name is no field anywhere. A key that is made at run time
    /// could be anything, so then the call is left to be judged when it runs.
    pub(super) fn report_unknown_methods(&mut self) {
        for (name, fault) in std::mem::take(&mut self.unsure_methods) {
            let program = &self.program;
            let is_field = program
                .shapes
                .iter()
                .flat_map(|shape| &**shape)
                .any(|&key| program[key] == program[name])
                || program.kinds.iter().any(|kind| kind.field_index.contains_key(&name));
            if !is_field && !self.makes_keys {
                self.found.faults.push(fault);
            }
        }
    }

    /// Help for a name that exists, but not where this module can see it.
    fn hidden_name(&self, module: ModuleId, word: &str) -> Option<String> {
        let own = &self.modules[module];
        let declares = |id: &&ModuleId| {
            self.modules[**id].names.contains_key(word)
                || self.modules[**id].lets.contains_key(word)
        };
        if word.starts_with('_') {
            let home = own.reach.iter().filter(declares).min()?;
            return Some(format!(
                "Names that start with `_` stay in their file, here {}.",
                self.modules[*home].name
            ));
        }
        let is_behind = |(_, binding): &(&String, &Binding)| matches!(binding, Binding::Alias(used, _) if self.binding(*used, word).is_some());
        if let Some(alias) = own.names.iter().filter(is_behind).map(|(alias, _)| alias).min() {
            return Some(format!("Write `{alias}.{word}`."));
        }
        let uses_library = own.search.iter().any(|&id| self.modules[id].is_library);
        let library = *libraries_declaring(word)
            .first()
            .filter(|&&library| !uses_library || library == "toad")?;
        let is_loaded =
            own.search.iter().any(|&id| self.modules[id].name.starts_with(&format!("{library}/")));
        (!is_loaded).then(|| {
            format!("It is in the `{library}` library. Add `use {library}` at the top of the file.")
        })
    }

    /// Such as `character("Baaz")`. A library's entries may not have been parsed yet.
    fn entry_look_up(&self, word: &str) -> Option<String> {
        let quoted = format!("\"{word}\"");
        let entries = self.decls.iter().filter(|decl| matches!(decl.target, Target::Entry));
        let texts = entries.map(|decl| self.program.sources.text(decl.span));
        let mut headings = texts
            .filter(|text| text.contains(&quoted))
            .flat_map(|text| outline(FileId::default(), text));
        headings
            .find(|heading| heading.name == word)
            .map(|heading| format!("{}({quoted})", heading.word))
    }

    /// Help for a near miss of a formula: `kids5`, `KIDS`, `K5`.
    fn formula_hint(&self, module: ModuleId, word: &str) -> Option<String> {
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let (capitals, divisor) = (letters.to_uppercase(), &word[letters.len()..]);
        let is_letter = |c: char| self.letter(module, c).is_some();
        if letters.is_empty() || !capitals.chars().all(is_letter) {
            return None;
        }
        match (letters.chars().count(), divisor) {
            (1, "") => None,
            (1, _) => Some(format!(
                "A formula has two or more letters. For one, write `{capitals} / {divisor}`."
            )),
            (_, "") if letters == capitals => Some(format!(
                "A formula ends in its divisor, as in `{word}{}`.",
                letters.chars().count()
            )),
            (_, "") => None,
            _ => Some(format!("A formula is written in capitals: `{capitals}{divisor}`.")),
        }
    }

    pub(super) fn unknown_letter(
        &self,
        module: ModuleId,
        formula: &Name,
        letter: char,
    ) -> Box<Fault> {
        let known: Vec<_> =
            ('A'..='Z').filter(|&c| self.letter(module, c).is_some()).map(String::from).collect();
        let declare = format!("`letter {letter} = fn(c) => c.field` declares it.");
        let help = match self.hidden_name(module, &letter.to_string()) {
            Some(help) => help,
            None if known.is_empty() => declare,
            None => format!("The letters are {}. {declare}", join_words(known, "and")),
        };
        let message = format!(
            "The formula `{}` uses the letter `{letter}`, which stands for nothing.",
            formula.text
        );
        error("unknown-letter", message).at(formula.span).help(help)
    }

    /// Reports that a path names no kind, type or option, unless an earlier fault explains that.
    pub(super) fn unknown_declaration(
        &mut self,
        module: ModuleId,
        path: &[Name],
        what: &str,
        fits: impl Fn(Target) -> bool,
        others: &[&str],
        help: &str,
    ) {
        let (Some(first), Some(last)) = (path.first(), path.last()) else { return };
        let inside = self.behind_aliases(module, path).map_or(module, |(inside, _)| inside);
        if self.modules[module].is_incomplete
            || matches!(self.binding(inside, &last.text), Some(Binding::Broken))
        {
            return;
        }
        let span = first.span.to(last.span);
        let message = format!("There is no {what} called `{}`.", self.program.sources.text(span));
        let code = match what {
            "kind" => "unknown-kind",
            "option" => "unknown-option",
            _ => "unknown-type",
        };
        let mut fault = error(code, message).at(span).help(help);
        if !self.has_many_errors() {
            let is_fit = |name: &&str| {
                self.binding(inside, name).and_then(|b| self.target(b)).is_some_and(&fits)
            };
            let known =
                self.visible_names(inside).into_iter().filter(is_fit).chain(others.iter().copied());
            fault = fault
                .suggest(&last.text, last.span, known)
                .maybe_help(self.hidden_name(inside, &last.text));
        }
        self.report(fault);
    }
}
