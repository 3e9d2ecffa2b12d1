//! Writes random scripts that use all that the solver has a shortcut for.
//!
//! Every script ends, and has few enough paths to replay: each die is paid for from an allowance.

use crate::dice::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Type {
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
struct Scope {
    names: Vec<Name>,
    in_loop: bool,
    in_function: bool,
    /// How often the code here may run.
    turns: f64,
}

struct Function {
    word: String,
    params: Vec<Type>,
    gives: Type,
    /// The logarithm of its number of paths.
    cost: f64,
}

pub struct Writer {
    rng: Rng,
    scope: Scope,
    functions: Vec<Function>,
    /// The logarithm of how many more paths there may be.
    allowance: f64,
    words: usize,
}

const CONTENT: &str = r#"option edge = 1
kind gear { damage: Roll, weight: Number = 2, bulk = weight + edge }
gear "Club" { damage: d2 + weight }
world "Grim" { set edge = 3; patch gear "Club" { damage += 1 } }
table grade { ..1 => 0, 2..4 => 1, 5.. => 3 }
table event roll d3 { 1 => d2, 2..3 => 0 }
table loot weighted { 2 => 1, 1 => 4 }
fn best(r: Roll) => max(r, r)
fn count_down(n, total = 0) => if n <= 0 { total } else { count_down(n - d2, total + 1) }
fn add_up(n) => if n <= 0 { 0 } else { d2 + add_up(n - 1) }
fn is_even(n) => if n <= 0 { n == 0 } else { is_odd(n - d2) }
fn is_odd(n) => if n <= 0 { n < 0 } else { is_even(n - 1) }
"#;

pub fn script(seed: u64) -> String {
    let scope = Scope { turns: 1.0, ..Scope::default() };
    let mut writer =
        Writer { rng: Rng::new(seed), scope, functions: Vec::new(), allowance: 6.8, words: 0 };
    let mut text = String::from(CONTENT);
    if writer.one_in(6) {
        let ty = writer.choose(&[Type::Number, Type::List]);
        let value = writer.of_type(ty, 1);
        text += &format!("let {} = {value}\n", writer.declare(ty, false));
    }
    for _ in 0..writer.below(3) {
        text += &writer.function();
    }
    let count = writer.below(5);
    text += &writer.statements(count, 2);
    text + &writer.result()
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.below(bound as u64) as usize
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// Whether there is room for so many more paths, which are then paid for.
    fn pay(&mut self, paths: f64) -> bool {
        let cost = paths.ln() * self.scope.turns;
        let can = cost <= self.allowance;
        self.allowance -= if can { cost } else { 0.0 };
        can
    }

    fn declare(&mut self, ty: Type, may_change: bool) -> String {
        self.words += 1;
        let word = format!("v{}", self.words);
        self.scope.names.push(Name { word: word.clone(), ty, may_change });
        word
    }

    fn name(&mut self, ty: Type, to_change: bool) -> Option<String> {
        let fits = |name: &&Name| name.ty == ty && (name.may_change || !to_change);
        let words: Vec<String> =
            self.scope.names.iter().filter(fits).map(|name| name.word.clone()).collect();
        (!words.is_empty()).then(|| words[self.below(words.len())].clone())
    }

    /// Writes code whose names end with it, and that may run so many times over.
    fn inside(&mut self, turns: f64, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.scope.clone();
        self.scope.turns *= turns;
        let text = write(self);
        self.scope = outer;
        text
    }

    /// The same for a function or a Roll, which can neither change outer names nor jump.
    fn apart(&mut self, turns: f64, write: impl FnOnce(&mut Self) -> String) -> String {
        self.inside(turns, |writer| {
            writer.scope.names.iter_mut().for_each(|name| name.may_change = false);
            (writer.scope.in_loop, writer.scope.in_function) = (false, false);
            write(writer)
        })
    }

    /// Fills in a template. `N` is a number, `L` a list, `B` a condition, `R` a record, `k` a small
    /// count and `c` a comparison; `W` is a number that waits, `F` a function of one number, `P` a
    /// test of one, and `G` a function of two. Each follows a `$`.
    fn fill(&mut self, template: &str, depth: usize) -> String {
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
                "!o<2",
            ]);
            paths *= if modifier.contains('o') { 2.2f64.powi(count as i32) } else { 1.0 };
            modifiers += modifier;
        }
        if count == 1 && faces == 6 {
            paths *= 20.0;
            modifiers.insert_str(0, self.choose(&["!", "!!", "rr1"]));
        }
        let count = match self.name(Type::Number, false) {
            Some(name) if self.one_in(6) => format!("(clamp(floor({name}), 0, {count}))"),
            _ => count.to_string(),
        };
        self.pay(paths).then(|| format!("{count}d{sides}{modifiers}"))
    }

    fn of_type(&mut self, ty: Type, depth: usize) -> String {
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

    fn number(&mut self, depth: usize) -> String {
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

    fn condition(&mut self, depth: usize) -> String {
        if depth == 0 { self.fill("($N $c $N)", 0) } else { self.one_of(CONDITIONS, depth) }
    }

    fn list(&mut self, depth: usize) -> String {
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
        found.unwrap_or_else(|| self.fill("({ n: $N, xs: $L })", depth.saturating_sub(1)))
    }

    fn result(&mut self) -> String {
        let mut parts: Vec<String> =
            (0..self.below(3)).filter_map(|_| self.name(Type::Number, false)).collect();
        let template = self.choose(&["$N", "$N", "$N", "$B", "$L", "$R", "\"{$N}\""]);
        parts.push(self.fill(template, if template.contains('"') { 0 } else { 3 }));
        if parts.len() == 1 { parts.concat() } else { format!("[{}]", parts.join(", ")) }
    }

    fn function(&mut self) -> String {
        let types = [Type::Number, Type::Number, Type::List, Type::List, Type::Record];
        let (gives, before) = (self.choose(&types), self.allowance);
        let params: Vec<Type> = (0..self.below(3)).map(|_| self.choose(&types)).collect();
        let word = format!("f{}", self.functions.len());
        self.allowance = before.min(5.0);
        let text = self.apart(1.0, |writer| {
            writer.scope.in_function = gives == Type::Number;
            let mut param = |&ty: &Type| {
                writer.declare(ty, true)
                    + if ty == Type::List && writer.one_in(3) { ": [Number]" } else { "" }
            };
            let words: Vec<String> = params.iter().map(&mut param).collect();
            let count = writer.below(4);
            format!(
                "fn {word}({}) {{\n{}{}\n}}\n",
                words.join(", "),
                writer.statements(count, 1),
                writer.of_type(gives, 2)
            )
        });
        self.functions.push(Function {
            word,
            params,
            gives,
            cost: before.min(5.0) - self.allowance,
        });
        self.allowance = before;
        text
    }

    fn statements(&mut self, count: usize, depth: usize) -> String {
        (0..count)
            .map(|_| self.statement(depth).unwrap_or_else(|| self.definition()) + "\n")
            .collect()
    }

    fn definition(&mut self) -> String {
        let ty = self.choose(&[
            Type::Number,
            Type::Number,
            Type::Number,
            Type::List,
            Type::List,
            Type::Record,
            Type::Roll,
        ]);
        let depth = self.below(3);
        let value = self.of_type(ty, depth);
        format!(
            "let {}{} = {value}",
            self.declare(ty, ty != Type::Roll),
            if ty == Type::Roll { ": Roll" } else { "" }
        )
    }

    fn block(&mut self, depth: usize) -> String {
        let count = 1 + self.below(2);
        self.inside(1.0, |writer| format!("{{\n{}}}", writer.statements(count, depth - 1)))
    }

    fn statement(&mut self, depth: usize) -> Option<String> {
        let change = |writer: &mut Self, ty, templates: &[&str]| {
            let (name, template) = (writer.name(ty, true)?, writer.choose(templates));
            let depth = 1 + writer.below(2);
            Some(writer.fill(&template.replace('@', &name), depth))
        };
        match self.below(if depth == 0 { 10 } else { 18 }) {
            0..=3 => change(
                self,
                Type::Number,
                &[
                    "@ += $N",
                    "@ += $N",
                    "@ -= $N",
                    "@ = $N",
                    "@ = @ + $N",
                    "@ = max(@, $N)",
                    "if $B { @ += 1 }",
                ],
            ),
            4 => change(
                self,
                Type::List,
                &["@ += [$N]", "@ += [$N]", "@ = $L", "@ += $L", "if len(@) > 0 { @[1] = $N }"],
            ),
            5 => change(
                self,
                Type::Record,
                &["@.n += $N", "@.n -= $N", "@.xs = $L", "@.xs += [$N]", "@ = $R"],
            ),
            6 if self.scope.in_loop => {
                let template = self.choose(&["if $B { break }", "if $B { continue }"]);
                Some(self.fill(template, 1))
            }
            7 if self.scope.in_function => Some(self.fill("if $B { return $N }", 1)),
            8 if self.one_in(3) => {
                let template = self.choose(&[
                    "given $B or $B",
                    "given $N != 2",
                    "assert $N < 40",
                    "print($L)",
                ]);
                Some(self.fill(template, 1))
            }
            9 if self.one_in(3) => {
                let list = self.fill("take($L + [0, 0], 2)", 1);
                Some(format!(
                    "let [{}, {}] = {list}",
                    self.declare(Type::Number, true),
                    self.declare(Type::Number, true)
                ))
            }
            10 => Some(format!(
                "if {} {} else {}",
                self.condition(1),
                self.block(depth),
                self.block(depth)
            )),
            11 => Some(format!(
                "match floor({}) {{ ..1 => {}, else => {} }}",
                self.number(1),
                self.block(depth),
                self.block(depth)
            )),
            12..=17 => Some(self.any_loop(depth)),
            _ => None,
        }
    }

    fn any_loop(&mut self, depth: usize) -> String {
        let (first, kind) = (self.declare(Type::Number, true), self.below(11));
        let items = match kind {
            0 => "1..3".into(),
            1 => self.fill("zip($L, $L)", 1),
            2..=4 => self.list(2),
            7..=8 => self.choose(&["1..2", "1..3", "1..min(len(@), 2)"]).into(),
            9 => self.choose(&["1..4", "[3, 1, 2]", "[2, 2]"]).into(),
            _ => String::new(),
        };
        // These lists are known to the loop alone.
        let (mut start, mut looked_up) = (format!("let {first} = 0\n"), Vec::new());
        for side in ["a", "b"].into_iter().take([0, 0, 0, 0, 0, 0, 0, 1, 2, 1, 0][kind]) {
            start += &format!("let {first}{side} = {}\n", self.list(1));
            looked_up.push(format!("{first}{side}"));
        }
        let items = items.replace('@', looked_up.first().map_or("@", String::as_str));
        if kind == 10 && self.pay(60.0) {
            let change = self
                .choose(&["@ += 1", "@ = (@ + 1) mod 3", "@ = min(@ + 2, 5)"])
                .replace('@', &first);
            return format!("{start}while d6 == 6 {{ {change} }}");
        }
        let step = if kind == 6 && self.pay(8.0) { "d2" } else { "1" };
        let text = self.inside(3.0, |writer| {
            writer.scope.in_loop = true;
            let name = writer.declare(Type::Number, false);
            let head = match kind {
                1 => format!("for [{name}, {}] in {items} {{", writer.declare(Type::Number, false)),
                0..=4 | 7..=9 => format!("for {name} in {items} {{"),
                _ => format!("let {name} = 3\nwhile {name} > 0 {{\n{name} -= {step}"),
            };
            let count = writer.below(3);
            let statements = writer.statements(count, depth - 1);
            let last = writer.choose(&[
                "@ += #",
                "if # $c $N { @ += 1 }",
                "@ += $N",
                "@ = max(@, #)",
                "@ = @ * 2 + #",
                "if @ < 3 { @ += # }",
            ]);
            let item = match (kind, &looked_up[..]) {
                (9, [list]) if writer.one_in(3) => {
                    format!("(if {name} in {list} {{ 1 }} else {{ 0 }})")
                }
                (9, [list]) => format!("{list}.count({name})"),
                (_, [list]) => format!("{list}[{name}]"),
                (_, [one, other]) => format!("({one}[{name}] - {other}[{name}])"),
                _ => name,
            };
            format!(
                "{head}\n{statements}{}\n}}",
                writer.fill(&last.replace('@', &first).replace('#', &item), 0)
            )
        });
        start + &text
    }
}

const NUMBERS: &[(&str, f64)] = &[
    ("($N + $N)", 1.0),
    ("($N + $N)", 1.0),
    ("($N - $N)", 1.0),
    ("($N * $N)", 1.0),
    ("($N / 2)", 1.0),
    ("(6 div ($N + 1))", 1.0),
    ("(-$N)", 1.0),
    ("max($N, $N, $N)", 1.0),
    ("min($N, $N)", 1.0),
    ("(if $B { $N } else { $N })", 1.0),
    ("(match floor($N) { ..1 => $N, 2 or 3 => $N, else => 5 })", 1.0),
    ("grade(floor($N))", 1.0),
    ("$R.n", 1.0),
    ("[$F][1]($N)", 1.0),
    ("(within \"Grim\" { $N + gear(\"Club\").bulk })", 1.0),
    ("(rigged [2] { d4 + edge })", 1.0),
    ("best($W)", 1.0),
    ("round(odds($W).mean)", 1.0),
    ("event()", 4.0),
    ("loot()", 2.0),
    ("gear(\"Club\").damage", 2.0),
    ("(gear(\"Club\") with { weight: $N })[\"damage\"]", 2.0),
    ("gear.new(damage: $W).damage", 1.0),
    ("pick([1, $N, 1])", 3.0),
    ("pick([$N, 4, 0], weights: [1, 0.5, 2])", 3.0),
    ("count_down(min($N, 4))", 8.0),
    ("add_up(min($N, 3))", 8.0),
];

const READINGS: &[(&str, f64)] = &[
    ("$L.sum()", 1.0),
    ("sum($L)", 1.0),
    ("len($L)", 1.0),
    ("product($L)", 1.0),
    ("max($L)", 1.0),
    ("lowest($L)", 1.0),
    ("$L.first()", 1.0),
    ("last($L)", 1.0),
    ("$L[1]", 1.0),
    ("$L[2]", 1.0),
    ("$L[-1]", 1.0),
    ("$L.count($P)", 1.0),
    ("count($L, $P)", 1.0),
    ("count($L, $k)", 1.0),
    ("largest_set($L)", 1.0),
    ("longest_run($L)", 1.0),
    ("$L.fold($k, $G)", 1.0),
    ("zip($L, $L).count(fn(pair) => pair[1] $c pair[2])", 1.0),
    ("largest_set(zip($L, $L).map(fn(pair) => pair[1] - pair[2]))", 1.0),
];

const CONDITIONS: &[(&str, f64)] = &[
    ("($N $c $N)", 1.0),
    ("($N $c $N)", 1.0),
    ("($N $c $k)", 1.0),
    ("($N $c $k)", 1.0),
    ("($B and $B)", 1.0),
    ("($B or $B)", 1.0),
    ("(not $B)", 1.0),
    ("($N in $L)", 1.0),
    ("($k not in $L)", 1.0),
    ("($L == $L)", 1.0),
    ("$L.any($P)", 1.0),
    ("all($L, $P)", 1.0),
    ("($L.find($P) == 2)", 1.0),
    ("is_even(min($N, 4))", 4.0),
];

const LISTS: &[(&str, f64)] = &[
    ("$L.filter($P)", 1.0),
    ("$L.map($F)", 1.0),
    ("$L.map(fn(n) => n div 2)", 1.0),
    ("$L.map(fn(n) => 2 - abs(n - 2))", 1.0),
    ("$L.filter(fn(n) => n $c 2)", 1.0),
    ("highest($L, $k)", 1.0),
    ("lowest($L, $k)", 1.0),
    ("sort($L)", 1.0),
    ("sort($L, by: $F)", 1.0),
    ("reverse($L)", 1.0),
    ("$L.take($k)", 1.0),
    ("$L.drop($k)", 1.0),
    ("unique($L)", 1.0),
    ("($L + $L)", 1.0),
    ("[$N, $N]", 1.0),
    ("[$N]", 1.0),
    ("flatten([$L, $N])", 1.0),
    ("repeat($k, $W)", 1.0),
    ("repeat(3, d3)", 27.0),
    ("$R.xs", 1.0),
    ("(if $B { $L } else { $L })", 1.0),
    ("draw([1, 2, 2, 3, 5], $k)", 30.0),
    ("draw(1..6, 3)", 120.0),
    ("shuffle([1, 2, $N, 4])", 24.0),
];

const RECORDS: &[(&str, f64)] =
    &[("($R with { n += $N })", 1.0), ("($R with { xs: $L })", 1.0), ("($R + { n: $N })", 1.0)];
