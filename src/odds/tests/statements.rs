//! Writes the functions and statements of generated scripts.

use super::programs::{Function, Type, Writer};

impl Writer {
    pub fn function(&mut self) -> String {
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

    pub fn statements(&mut self, count: usize, depth: usize) -> String {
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
                &[
                    "@.n += $N",
                    "@.n -= $N",
                    "@.xs = $L",
                    "@.xs += [$N]",
                    "@ = $R",
                    "@ = @ with { n += $N }",
                    "@ = @ with { n -= d3 }",
                ],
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
        let is_counted = matches!(kind, 7..=8) && self.one_in(2);
        let text = self.inside(3.0, |writer| {
            // A `continue` would skip the step of a counter.
            writer.scope.in_loop = !is_counted;
            let name = writer.declare(Type::Number, false);
            let mut ending = String::new();
            let head = match kind {
                1 => format!("for [{name}, {}] in {items} {{", writer.declare(Type::Number, false)),
                7..=8 if is_counted => {
                    let test =
                        writer.choose(&["# <= len(@)", "# <= 2", "# <= len(@) and @[#] > 1"]);
                    let test = test.replace('#', &name).replace('@', &looked_up[0]);
                    ending = format!("if {first} == 5 {{ break }}\n{name} += 1\n");
                    format!("let {name} = 1\nwhile {test} {{")
                }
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
                "if # > 2 { @ = @ * 3 + # }",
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
                "{head}\n{statements}{}\n{ending}}}",
                writer.fill(&last.replace('@', &first).replace('#', &item), 0)
            )
        });
        start + &text
    }
}
