//! The pieces that generated scripts are made of. Each comes with the number of paths that it adds.

pub const CONTENT: &str = r#"option edge = 1
kind gear { damage: Roll, weight: Number = 2, bulk = weight + edge }
gear "Club" { damage: d2 + weight }
world "Grim" { set edge = 3; patch gear "Club" { damage += 1 } }
table grade { ..1 => 0, 2..4 => 1, 5.. => 3 }
table event roll d3 { 1 => d2, 2..3 => 0 }
table loot weighted { 2 => 1, 1 => 4 }
fn best(r: Roll) => max(r, r)
fn count_down(n, total = 0) => if n <= 0 { total } else { count_down(n - d2, total + 1) }
fn add_up(n) => if n <= 0 { 0 } else { d2 + add_up(n - 1) }
fn streak() => if d6 == 6 { 1 + streak() } else { 0 }
fn until_not_one() => if d6 == 1 { until_not_one() } else { 2 }
fn digits(xs) => if len(xs) == 0 { 0 } else { xs[1] + 3 * digits(xs.drop(1)) }
fn leading(xs, n) {
  if xs == [] { return n }
  if first(xs) > 1 { return leading(drop(xs, 1), n + 1) }
  if len(xs) > 2 { leading(drop(xs, 1), n * 2) } else { n + xs.drop(1).sum() }
}
fn rest_twice(xs) => if len(xs) < 2 { 0 } else { rest_twice(xs.drop(1)) + xs.drop(1).sum() }
fn rest_waits(xs) => if len(xs) < 2 { 0 } else { rest_waits([]) + [best][1](xs.drop(1).sum()) }
fn is_even(n) => if n <= 0 { n == 0 } else { is_odd(n - d2) }
fn is_odd(n) => if n <= 0 { n < 0 } else { is_even(n - 1) }
"#;

pub const NUMBERS: &[(&str, f64)] = &[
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
    ("values({ a: d4, b: $N, c: d3 })[1 + $k mod 3]", 12.0),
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
    ("streak()", 50.0),
    ("until_not_one()", 50.0),
    ("(d66 mod 7)", 36.0),
    ("(d% div 30)", 100.0),
    ("add_up(min($N, 3))", 8.0),
];

pub const READINGS: &[(&str, f64)] = &[
    ("$L.sum()", 1.0),
    ("sum($L)", 1.0),
    ("len($L)", 1.0),
    ("len(unique($L))", 1.0),
    ("$L.unique().len()", 1.0),
    ("digits($L)", 1.0),
    ("leading($L, $k)", 1.0),
    ("rest_twice($L)", 1.0),
    ("rest_waits($L)", 1.0),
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
    ("max($L, by: $F)", 1.0),
    ("len(subsets($L))", 1.0),
    ("tally($L).map(fn(set) => set.count * set.count + set.value).sum()", 1.0),
    ("sum(($L + [1]).map(fn(n) => { pips: n, dice: 1 })).pips", 1.0),
    ("[$L].map(fn(xs) => max((1..4).map(fn(face) => xs.count(face))))[1]", 1.0),
    ("[$L].map(fn(xs) => round(odds(xs.count(d3)).mean * 3))[1]", 1.0),
    ("zip($L, $L).count(fn(pair) => pair[1] $c pair[2])", 1.0),
    ("largest_set(zip($L, $L).map(fn(pair) => pair[1] - pair[2]))", 1.0),
];

pub const CONDITIONS: &[(&str, f64)] = &[
    ("($N $c $N)", 1.0),
    ("($N $c $N)", 1.0),
    ("($N $c $k)", 1.0),
    ("($N $c $k)", 1.0),
    ("($B and $B)", 1.0),
    ("($B or $B)", 1.0),
    ("(not $B)", 1.0),
    ("($N in $L)", 1.0),
    ("($k not in $L)", 1.0),
    ("($L != [])", 1.0),
    ("($R == $R)", 1.0),
    ("($L == $L)", 1.0),
    ("($L $c $L)", 1.0),
    ("$L.any($P)", 1.0),
    ("all($L, $P)", 1.0),
    ("($L.find($P) == 2)", 1.0),
    ("is_even(min($N, 4))", 4.0),
];

pub const LISTS: &[(&str, f64)] = &[
    ("$L.filter($P)", 1.0),
    ("$L.map($F)", 1.0),
    ("$L.map(fn(n) => n div 2)", 1.0),
    ("$L.map(fn(n) => 2 - abs(n - 2))", 1.0),
    ("$L.filter(fn(n) => n $c 2)", 1.0),
    ("highest($L, $k)", 1.0),
    ("lowest($L, $k)", 1.0),
    ("sort($L)", 1.0),
    ("sort($L, by: $F)", 1.0),
    ("sort($L, by: fn(n) => -n)", 1.0),
    ("sort($L, by: fn(n) => n * 3 mod 5)", 1.0),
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
    ("shuffle($L.take(3))", 6.0),
    ("deal([1, 1, 2, 3], [2, 1])[1 + $k mod 3]", 24.0),
    ("remove($L, $L)", 1.0),
    ("common($L, $L)", 1.0),
    ("($L + [1, 2])[1..2]", 1.0),
    ("highest($L, $k, by: $F)", 1.0),
    ("tally($L).map(fn(set) => set.count)", 1.0),
    ("pool(2d3 + d4)", 36.0),
];

pub const RECORDS: &[(&str, f64)] =
    &[("($R with { n += $N })", 1.0), ("($R with { xs: $L })", 1.0), ("($R + { n: $N })", 1.0)];
