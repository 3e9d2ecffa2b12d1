//! Writes scripts that ask several things of the same pools and decks, in any of several wordings.

use crate::dice::Rng;

/// Each names the lists `a` and `b`. A `#` is the number of dice or cards.
const DEALS: &[&[&str]] = &[
    &[
        "let a = pool(#d3); let b = pool(2d4)",
        "let a = highest(repeat(#, d3), 9); let b = pool(d4 + d4)",
    ],
    &[
        "let a = repeat(#, d4); let b = repeat(2, d2)",
        "let a = []; for i in 1..# { a += [d4] }; let b = [d2, d2]",
        "let a = (1..#).map(fn(i) => d4); let b = [0, 0].map(fn(x) => x + d2)",
    ],
    &[
        "let deck = shuffle([1, 1, 2, 2, 3, 4]); let a = deck.take(#); let b = deck.drop(#).take(1)",
        "let [a, b, rest] = deal([1, 1, 2, 2, 3, 4], [#, 1])",
        "let deck = draw([4, 3, 2, 2, 1, 1], # + 1); let a = deck[1..#]; let b = [deck[-1]]",
        "let a = draw([1, 1, 2, 2, 3, 4], #); let b = [pick(remove([1, 1, 2, 2, 3, 4], a))]",
    ],
    &[
        "let a = pool(#d3 + d4); let b = a.drop(2)",
        "let a = reverse(sort(pool(#d3) + [d4])); let b = lowest(a, # - 1).reverse()",
    ],
    &[
        "let both = { a: pool(#d4), b: draw(1..4, 2) }; let a = both.a; let b = both.b",
        "fn both() => [pool(#d4), shuffle(1..4).take(2)]; let [a, b] = both()",
    ],
    &[
        "let all = draw(1..6, #); let a = all.map(fn(c) => c mod 3 + 1); let b = all.map(fn(c) => c div 4 + 1)",
        "let all = draw((1..6).map(fn(c) => { n: c mod 3 + 1, m: c div 4 + 1 }), #)
         let a = all.map(fn(c) => c.n); let b = []; for c in all { b += [c.m] }",
    ],
    &[
        "let b = repeat(#, d3); let a = b.map(fn(x) => if x == 1 { d2 } else { x })",
        "let b = repeat(#, d3); let a = []; for x in b { a += [if x == 1 { d2 } else { x }] }",
    ],
];

/// Changes to the list `@`, which may read the list `&`. A `#` is a small number.
const CHANGES: &[&[&str]] = &[
    &["@ = @.drop(1)", "@ = remove(@, @.take(1))"],
    &["@ = @.filter(fn(x) => x != #)", "while # in @ { @ = remove(@, [#]) }"],
    &["@ = remove(@, &)", "for x in & { @ = remove(@, [x]) }"],
    &["@ = @ + &.take(1)", "if & != [] { @ += [&[1]] }"],
    &["@ = sort(@)", "@ = lowest(@, 99)", "@ = highest(@, 99, by: fn(x) => -x)"],
    &["@ = reverse(@)", "@ = @.fold([], fn(ys, x) => [x] + ys)"],
    &["@ = unique(@)", "@ = @.fold([], fn(ys, x) => if x in ys { ys } else { ys + [x] })"],
    &["@ = @.map(fn(x) => min(x, #))", "for i in 1..len(@) { @[i] = min(@[i], #) }"],
    &["@ = @.filter(fn(x) => @.count(x) > 1)", "@ = @.filter(fn(x) => x in remove(@, [x]))"],
    &["if @.sum() < 2 * # { @ = pool(2d2) }", "@ = if sum(@) >= 2 * # { @ } else { pool(2d2) }"],
    &["@ = @.take(1) + [d2] + @.drop(1)", "@ = flatten([@.take(1), d2, @.drop(1)])"],
];

/// Each sets `n`, which starts as 0, from the same lists.
const READINGS: &[&[&str]] = &[
    &[
        "n = @.sum()",
        "for x in @ { n += x }",
        "let i = 1; while i <= len(@) { n = @[i] + n; i = 1 + i }",
        "n = sum([{ pips: 0 }] + @.map(fn(x) => { pips: x })).pips",
        "for face in 1..4 { n += face * @.count(face) }",
        "for face in unique(sort(@)) { n += face * @.count(face) }",
        "let up = sort(@); for i in 1..len(up) { n += up[-i] }",
        "let up = sort(@); let twos = up.count(2); for i in 1..len(up) { if up[i] != 2 { n += up[i] } }; n += 2 * twos",
    ],
    &[
        "n = @.count(#)",
        "n = len(@.filter(fn(x) => x == #))",
        "n = len(common(@, repeat(20, #)))",
        "n = @.map(text).join().split(\"\").count(\"#\")",
    ],
    &[
        "n = largest_set(@)",
        "n = max((1..4).map(fn(face) => @.count(face)))",
        "for x in @ { n = max(n, count(@, x)) }",
        "if @ != [] { n = tally(@)[1].count }",
        "let seen = [0, 0, 0, 0]; for x in @ { seen[x] += 1 }; n = max(seen)",
    ],
    &[
        "n = len(unique(@))",
        "n = (1..4).count(fn(face) => face in @)",
        "let seen = []; for x in @ { if x not in seen { seen += [x] } }; n = len(seen)",
        "n = subsets(@).count(fn(some) => len(some) == 1)",
    ],
    &[
        "n = longest_run(@)",
        "let run = 0; for face in 1..4 { run = if face in @ { run + 1 } else { 0 }; n = max(n, run) }",
    ],
    &[
        "n = highest(@, 2).sum()",
        "n = sort(@).reverse().take(2).sum()",
        "let left = @; for i in 1..2 { if left != [] { n += max(left); left = remove(left, [max(left)]) } }",
    ],
    &[
        "n = zip(@, &).count(fn(pair) => pair[1] > pair[2])",
        "for i in 1..min(len(@), len(&)) { if @[i] > &[i] { n += 1 } }",
        "for [x, y] in zip(@, &) { n += number(x > y) }",
    ],
    &[
        "n = len(common(@, &))",
        "n = len(@) - len(remove(@, &))",
        "for face in 1..4 { n += min(@.count(face), &.count(face)) }",
    ],
    &[
        "n = @.count(fn(x) => x > max(& + [0]))",
        "for x in @ { if &.all(fn(y) => x > y) { n += 1 } }",
    ],
    &["n = @.count(fn(x) => x in &)", "n = len(@) - len(@.filter(fn(x) => &.count(x) == 0))"],
    &[
        "for x in @ { if x == # { break }; n += 1 }",
        "while n < len(@) and @[n + 1] != # { n += 1 }",
        "let left = @; while left != [] and left.first() != # { left = left.drop(1); n += 1 }",
        "n = (0..len(@)).find(fn(k) => k == len(@) or # in @.take(k + 1))",
    ],
    &[
        "for i in 2..len(@) { if @[i] == @[i - 1] { n += 1 } }",
        "n = zip(@, @.drop(1)).count(fn(pair) => pair[1] == pair[2])",
        "let before = 0; for x in @ { if x == before { n += 1 }; before = x }",
    ],
    &["n = number(sort(@) > sort(&))", "n = number(max(sort(@), sort(&)) != sort(&))"],
    &["n = @.fold(0, fn(so_far, x) => so_far * 2 mod 5 + x)", "for x in @ { n = n * 2 mod 5 + x }"],
    &[
        "if @ != [] { n = max(@, by: fn(x) => x mod 2) }",
        "if @ != [] { n = sort(@, by: fn(x) => -(x mod 2)).first() }",
    ],
    &[
        "n = highest(@, 2, by: fn(x) => x div 2).map(fn(x) => x div 2).sum()",
        "n = highest(@.map(fn(x) => x div 2), 2).sum()",
    ],
    &[
        "n = max((1..4).map(fn(face) => @.count(face) + &.count(face)))",
        "for face in 1..4 { n = max(n, (@ + &).count(face)) }",
    ],
    &[
        "n = (1..4).count(fn(face) => @.count(face) > &.count(face))",
        "n = len(unique(remove(@, &)).filter(fn(x) => x in 1..4))",
    ],
    &["n = round(chance(d4 in @) / 25)", "n = round(4 * odds(min(@.count(d4), 1)).mean)"],
];

/// The seed settles what is asked, and `wording` how it is put. Scripts of size 3 can be replayed.
pub fn script(seed: u64, wording: u64, size: u64) -> String {
    let (mut meaning, mut words) = (Rng::new(seed), Rng::new(seed ^ (wording + 1) << 48));
    let (changes, readings, place) = (meaning.below(3), 1 + meaning.below(3), meaning.below(8));
    let mut line = |rules: &[&[&str]], number: Option<u64>| {
        let rule = rules[meaning.below(rules.len() as u64) as usize];
        let (own, other) = if meaning.below(4) == 0 { ("b", "a") } else { ("a", "b") };
        let number = number.unwrap_or(1 + meaning.below(3)).to_string();
        let text = rule[words.below(rule.len() as u64) as usize];
        text.replace('@', own).replace('&', other).replace('#', &number)
    };
    let deal = line(DEALS, Some(size));
    let mut body = String::from("let answers = []\n");
    for step in 0..changes.max(readings) {
        if step < changes {
            body += &format!("{}\n", line(CHANGES, None));
        }
        if step < readings {
            body += &format!("if true {{ let n = 0; {}; answers += [n] }}\n", line(READINGS, None));
        }
    }
    match place {
        0 => format!("fn ask(a, b) {{\n{body}answers\n}}\n{deal}\nask(a, b)"),
        1 => format!("fn ask(a, b) {{\n{body}answers\n}}\n{deal}\n[ask(a, b), a.take(1), b.sum()]"),
        2 => format!(
            "fn dealt() {{ {deal}; [a, b] }}\nlet both = dealt()\n\
             fn ask() {{\nlet [a, b] = both\n{body}answers\n}}\n[ask(), both[1].sum()]"
        ),
        _ => format!("{deal}\n{body}answers"),
    }
}
