//! Writes random scripts that use all that the solver has a shortcut for.
//!
//! Every script ends, and has few enough paths to replay: each die is paid for from an allowance.

use super::templates::{CONDITIONS, CONTENT, LISTS, NUMBERS, READINGS, RECORDS};
use crate::dice::Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Number,
    /// Of numbers.
    List,
    /// `{ n: Number, xs: List }`.
    Record,
    Roll,
}

#[derive(Clone)]
struct Name {
    word: String,
    ty: Type,
    may_change: bool,
}

#[derive(Clone, Default)]
pub struct Scope {
    names: Vec<Name>,
    pub in_loop: bool,
    pub in_function: bool,
    /// How often the code here may run.
    turns: f64,
}

pub struct Function {
    pub word: String,
    pub params: Vec<Type>,
    pub gives: Type,
    /// The logarithm of its number of paths.
    pub cost: f64,
}

pub struct Writer {
    rng: Rng,
    pub scope: Scope,
    pub functions: Vec<Function>,
    /// The logarithm of how many more paths there may be.
    pub allowance: f64,
    words: usize,
    /// Whether numbers may come from `choose`.
    pub has_choices: bool,
}

pub fn script(seed: u64) -> String {
    let mut writer = Writer::new(seed);
    let mut text = String::from(CONTENT);
    if writer.one_in(6) {
        let ty = writer.choose(&[Type::Number, Type::List]);
        let value = writer.of_type(ty, 1);
        text += &format!("let {} = {value}\n", writer.declare(ty, false));
    }
    for _ in 0..writer.below(3) {
        text += &writer.function();
    }
    if writer.one_in(3) {
        text += &writer.pool_read_twice();
    }
    let count = writer.below(5);
    text += &writer.statements(count, 2);
    text + &writer.result()
}

impl Writer {
    pub fn new(seed: u64) -> Writer {
        let (rng, scope) = (Rng::new(seed), Scope { turns: 1.0, ..Scope::default() });
        Writer { rng, scope, functions: Vec::new(), allowance: 6.8, words: 0, has_choices: false }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.rng.below(bound as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// Whether there is room for so many more paths, which are then paid for.
    pub fn pay(&mut self, paths: f64) -> bool {
        let cost = paths.ln() * self.scope.turns;
        let can = cost <= self.allowance;
        self.allowance -= if can { cost } else { 0.0 };
        can
    }

    pub fn declare(&mut self, ty: Type, may_change: bool) -> String {
        self.words += 1;
        let word = format!("v{}", self.words);
        self.scope.names.push(Name { word: word.clone(), ty, may_change });
        word
    }

    pub fn name(&mut self, ty: Type, to_change: bool) -> Option<String> {
        let fits = |name: &&Name| name.ty == ty && (name.may_change || !to_change);
        let words: Vec<String> =
            self.scope.names.iter().filter(fits).map(|name| name.word.clone()).collect();
        (!words.is_empty()).then(|| words[self.below(words.len())].clone())
    }

    /// Writes code whose names end with it, and that may run so many times over.
    pub fn inside(&mut self, turns: f64, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.scope.clone();
        self.scope.turns *= turns;
        let text = write(self);
        self.scope = outer;
        text
    }

    /// The same for a function or a Roll, which can neither change outer names nor jump.
    pub fn apart(&mut self, turns: f64, write: impl FnOnce(&mut Self) -> String) -> String {
        self.inside(turns, |writer| {
            writer.scope.names.iter_mut().for_each(|name| name.may_change = false);
            (writer.scope.in_loop, writer.scope.in_function) = (false, false);
            write(writer)
        })
    }

    /// Fills in a template. `N` is a number, `L` a list, `B` a condition, `R` a record, `k` a small
    /// count and `c` a comparison; `W` is a number that waits, `F` a function of one number, `P` a
    /// test of one, and `G` a function of two. Each follows a `$`.
    pub fn fill(&mut self, template: &str, depth: usize) -> String {
        let mut pieces = template.split('$');
        let mut text = String::from(pieces.next().unwrap());
        for piece in pieces {
            let lambda = |writer: &mut Self, arity: usize, body: fn(&mut Self, usize) -> String| {
                writer.apart(4.0, |writer| {
                    let params: Vec<String> =
                        (0..arity).map(|_| writer.declare(Type::Number, false)).collect();
                    // Listed again, the parameters are read more often than other names.
                    let own = writer.scope.names[writer.scope.names.len() - arity..].to_vec();
                    writer.scope.names.extend([own.clone(), own.clone(), own].concat());
                    format!("fn({}) => ({})", params.join(", "), body(writer, depth.max(1)))
                })
            };
            text += &match &piece[..1] {
                "N" => self.number(depth),
                "L" => self.list(depth),
                "B" => self.condition(depth),
                "R" => self.record(depth),
                "k" => self.choose(&["0", "1", "1", "2", "2", "3"]).into(),
                "c" => self.choose(&["==", "!=", "<", "<=", ">", ">="]).into(),
                "W" => self.apart(3.0, |writer| writer.number(depth)),
                "F" => lambda(self, 1, Self::number),
                "P" => lambda(self, 1, Self::condition),
                _ => lambda(self, 2, Self::number),
            };
            text += &piece[1..];
        }
        text
    }

    /// One of some templates, each with the number of paths that it adds.
    fn one_of(&mut self, templates: &[(&str, f64)], depth: usize) -> String {
        let (template, paths) = self.choose(templates);
        let template = if self.pay(paths) { template } else { templates[0].0 };
        self.fill(template, depth.saturating_sub(1))
    }

    fn term(&mut self, least: usize) -> Option<String> {
        let (count, (sides, faces)) = (
            least + self.below(3),
            self.choose(&[("2", 2), ("3", 3), ("3", 3), ("4", 4), ("4", 4), ("6", 6), ("F", 3)]),
        );
        let (mut paths, mut modifiers) = (f64::from(faces).powi(count as i32), String::new());
        for _ in 0..self.choose(&[0, 0, 0, 1, 1, 2, 3]) {
            let modifier = self.choose(&[
                "kh1", "kh2", "kl1", "kl2", "dl1", "dh1", "min2", "max2", "ro1", "ro<3", "!o",
                "!o<2", "k2", "d1", "kh", "dl", "ro>=3",
            ]);
            paths *= if modifier.contains('o') { 2.2f64.powi(count as i32) } else { 1.0 };
            modifiers += modifier;
        }
        if count <= 2 && faces >= 4 && self.one_in(3) {
            paths *= 7f64.powi(count as i32);
            let endless = self.choose(&["!", "!", "!!", "!!", "!<2", "!!<=1", "rr1", "rr<=1rr4"]);
            if !modifiers.contains('!') {
                modifiers.insert_str(if self.one_in(4) { modifiers.len() } else { 0 }, endless);
            }
        }
        let count = match self.name(Type::Number, false) {
            Some(name) if self.one_in(6) => format!("(clamp(floor({name}), 0, {count}))"),
            _ => count.to_string(),
        };
        self.pay(paths).then(|| format!("{count}d{sides}{modifiers}"))
    }

    /// Names a pool, and then a number that shows two readings of it.
    fn pool_read_twice(&mut self) -> String {
        let pool = match self.term(2) {
            Some(term) if !self.one_in(4) => format!("pool({term})"),
            _ => self.list(2),
        };
        let name = self.declare(Type::List, true);
        let [one, other] = [(); 2].map(|()| {
            let template = self.choose(READINGS).0.replacen("$L", &name, 1);
            self.fill(&template, 0)
        });
        let number = self.declare(Type::Number, true);
        // Listed again, it is likely to be part of the result.
        let own = self.scope.names[self.scope.names.len() - 1].clone();
        self.scope.names.extend(vec![own; 4]);
        format!("let {name} = {pool}\nlet {number} = {one} * 10 + {other}\n")
    }

    pub fn of_type(&mut self, ty: Type, depth: usize) -> String {
        match ty {
            Type::Number => self.number(depth),
            Type::List => self.list(depth),
            Type::Record => self.record(depth),
            Type::Roll => self.apart(3.0, |writer| writer.number(depth)),
        }
    }

    fn call(&mut self, gives: Type, depth: usize) -> Option<String> {
        let index = self.below(3);
        let function = self.functions.get(index).filter(|function| function.gives == gives)?;
        let (word, params, paths) =
            (function.word.clone(), function.params.clone(), function.cost.exp());
        self.pay(paths).then(|| {
            let args: Vec<String> =
                params.into_iter().map(|ty| self.of_type(ty, depth.saturating_sub(1))).collect();
            match args.split_first() {
                Some((first, rest)) if self.one_in(2) => {
                    format!("({first}).{word}({})", rest.join(", "))
                }
                _ => format!("{word}({})", args.join(", ")),
            }
        })
    }

    pub fn number(&mut self, depth: usize) -> String {
        if self.has_choices && self.one_in(5) && self.pay(2.5) {
            return self.choice(depth);
        }
        let found = match self.below(if depth == 0 { 6 } else { 18 }) {
            0..=2 => self.name(Type::Number, false),
            3 => self.term(1).map(|term| term + self.choose(&["", "", "", "cs>=2"])),
            4 => self.name(Type::Roll, false).or_else(|| self.pay(3.0).then(|| "d3".into())),
            5 => None,
            6..=7 => self.call(Type::Number, depth),
            8 if self.one_in(2) => Some(self.inside(1.0, |writer| {
                let statements = writer.statements(1, depth - 1);
                format!("(if true {{ {statements}{} }} else {{ 0 }})", writer.number(depth - 1))
            })),
            8..=12 => Some(self.one_of(READINGS, depth)),
            _ => Some(self.one_of(NUMBERS, depth)),
        };
        found
            .or_else(|| self.name(Type::Number, false).filter(|_| self.one_in(2)))
            .unwrap_or_else(|| self.below(5).to_string())
    }

    pub fn condition(&mut self, depth: usize) -> String {
        if depth == 0 { self.fill("($N $c $N)", 0) } else { self.one_of(CONDITIONS, depth) }
    }

    pub fn list(&mut self, depth: usize) -> String {
        let found = match self.below(if depth == 0 { 5 } else { 12 }) {
            0..=2 => self.name(Type::List, false),
            3..=4 => None,
            5 => self.call(Type::List, depth),
            _ => Some(self.one_of(LISTS, depth)),
        };
        let found = found.or_else(|| self.term(2).map(|term| format!("pool({term})")));
        found
            .or_else(|| self.name(Type::List, false))
            .unwrap_or_else(|| self.fill("[$N, 2, $k]", 0))
    }

    fn record(&mut self, depth: usize) -> String {
        let found = match self.below(4) {
            0..=1 => self.name(Type::Record, false),
            2 if depth > 0 => {
                self.call(Type::Record, depth).or_else(|| Some(self.one_of(RECORDS, depth)))
            }
            _ => None,
        };
        found.unwrap_or_else(|| {
            let is_rolled = self.one_in(3) && self.pay(12.0);
            let template =
                if is_rolled { "({ n: d4 + $k, xs: $L, m: d3 })" } else { "({ n: $N, xs: $L })" };
            self.fill(template, depth.saturating_sub(1))
        })
    }

    fn result(&mut self) -> String {
        let mut parts: Vec<String> =
            (0..self.below(3)).filter_map(|_| self.name(Type::Number, false)).collect();
        let template = self.choose(&["$N", "$N", "$N", "$B", "$L", "$R", "\"{$N}\""]);
        parts.push(self.fill(template, if template.contains('"') { 0 } else { 3 }));
        if parts.len() == 1 { parts.concat() } else { format!("[{}]", parts.join(", ")) }
    }
}
