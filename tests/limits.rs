//! The limits of the manual, just under and just over, wherever a script can be run.

mod common;

use common::{Folder, Ran, toad};

/// Declares `probe()`, which gives 1 at the size `most`, and fails at one more.
struct Limit {
    script: fn(usize) -> String,
    most: usize,
    named: &'static str,
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("{}1{}", open.repeat(depth), close.repeat(depth))
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

/// Each command stands a few calls deep before it reaches the probe, so this one leaves room.
const CALLS: Limit = Limit {
    script: |hundreds| {
        let down = "fn down(n) => if n == 0 { 1 } else { 0 + down(n - 1) }";
        format!("{down}\nfn probe() => down({})", hundreds * 100 - 10)
    },
    most: 100,
    named: "10,000",
};

const BRACKETS: Limit = Limit {
    script: |depth| format!("fn probe() => {}", nested("abs(", ")", depth)),
    most: 200,
    named: "200 deep",
};

const CHAIN: Limit = Limit {
    script: |length| format!("fn probe() => 1{}", ".abs()".repeat(length)),
    most: 1_000,
    named: "1,000 long",
};

const NESTING: Limit = Limit {
    script: |depth| {
        let nest = format!("let x = 1; for i in 1..{depth} {{ x = [x] }}");
        format!("fn probe() {{ {nest}; assert x == x; min(len(\"{{x}}\"), 1) }}")
    },
    most: 1_000,
    named: "1,000 deep",
};

/// Every command that evaluates a script, with a field that holds `probe()`.
fn every_command(script: &str) -> impl Iterator<Item = Ran> {
    const REST: &str = "kind k { a = probe() }\nk \"x\" {}\ntest \"t\" { assert probe() == 1 }";
    let folder = Folder::new()
        .file("a.toad", format!("{script}\n{REST}\nprobe()\n"))
        .file("k.csv", "name\ny\n");
    let lines = [
        "run a.toad",
        "roll a.toad",
        "explain a.toad",
        "odds a.toad",
        "sim a.toad -n 2",
        "test a.toad",
        "check a.toad",
        "list k --use a.toad",
        "show k x --use a.toad",
        "export k --use a.toad",
        "import k k.csv --use a.toad",
        "book a.toad",
        "repl --use a.toad",
    ];
    lines.into_iter().map(move |line| folder.pipe("probe()", line.split(' ')))
}

fn holds_in_every_command(Limit { script, most, named }: Limit) {
    every_command(&script(most)).for_each(|ran| _ = ran.succeeds().quietly());
    every_command(&script(most + 1)).for_each(|ran| _ = ran.fails(1).complains(named));
}

fn holds(script: impl Fn(usize) -> String, most: usize, named: &str) {
    let run = |size| Folder::new().file("a.toad", script(size)).toad(["a.toad"]);
    run(most).succeeds().quietly();
    run(most + 1).fails(1).complains(named);
}

#[test]
fn calls() {
    holds_in_every_command(CALLS);
}

#[test]
fn brackets() {
    holds_in_every_command(BRACKETS);
}

#[test]
fn chains() {
    holds_in_every_command(CHAIN);
}

#[test]
fn nested_values() {
    holds_in_every_command(NESTING);
}

#[test]
fn the_formatter_has_the_limits_of_source() {
    for Limit { script, most, named } in [BRACKETS, CHAIN] {
        Folder::new().pipe(script(most), ["fmt", "-"]).succeeds().mentions("probe");
        Folder::new().pipe(script(most + 1), ["fmt", "-"]).fails(1).complains(named);
    }
}

/// Rare trials go deep, so that the sampler's threads are under way by then.
#[test]
fn threads_and_the_solver_have_the_same_depth() {
    for Limit { script, most, named } in [CALLS, NESTING] {
        for line in ["sim a.toad -n 100000 --threads 4 --seed 1", "odds a.toad"] {
            let run = |size| {
                let text = script(size) + "\nif d10000 == 1 { probe() } else { 0 }";
                Folder::new().file("a.toad", text).toad(line.split(' '))
            };
            run(most).succeeds();
            run(most + 1).fails(1).complains(named);
        }
    }
}

#[test]
fn every_kind_of_recursion_shares_one_guard() {
    let tall = format!("fn f(n) => f(n){}\nf(1)", " + 1".repeat(1_000));
    let deep = format!("fn f(n) => {}\nf(1)", nested("[", "]", 190).replace('1', "f(n) + d1"));
    for script in [
        "fn f(n) => [1].map(fn(x) => f(n))\nf(1)",
        "fn f(r: Roll) => f(r) + r\nfn g() => repeat(1, g())\ng()",
        "fn f(n) => odds(f(n + 1) + d2).mean\nf(0)",
        "kind k { a = k.new(name: \"n\").a }\nk.new(name: \"n\").a",
        "table t { else => t(1) }\nt(1)",
        &tall,
        &deep,
    ] {
        for command in ["run", "odds"] {
            Folder::new()
                .file("a.toad", script)
                .toad([command, "a.toad"])
                .fails(1)
                .complains("deep");
        }
    }
}

#[test]
fn a_file_of_16_mb() {
    holds(|bytes| " ".repeat(bytes), 16 << 20, "16 MB");
}

#[test]
fn chains_of_like() {
    for (start, link) in [
        ("kind k {}\nk \"0\" {}\n", "k \"NEW\" like \"OLD\" {}"),
        ("kind k0 {}\nk0 \"x\" {}\n", "kind kNEW like kOLD {}"),
        ("world \"0\" {}\n", "world \"NEW\" like \"OLD\" {}"),
    ] {
        let line =
            |n: usize| link.replace("NEW", &n.to_string()).replace("OLD", &(n - 1).to_string());
        holds(|length| start.to_string() + &numbered(length, line), 200, "200");
    }
}

#[test]
fn chains_of_use() {
    let folder = Folder::new().file("0.toad", "fn deepest() => 1");
    (1..=201).for_each(|n| folder.write(format!("{n}.toad"), format!("use \"{}.toad\"", n - 1)));
    folder.toad(["200.toad"]).succeeds();
    folder.toad(["201.toad"]).fails(1).complains("200 deep");
}

#[test]
fn dice_in_one_term() {
    holds(|count| format!("{count}d6"), 1_000_000, "1,000,000");
    holds(|count| format!("{count}d1ro1"), 500_000, "1,000,000");
}

#[test]
fn the_size_of_a_value() {
    let thousand = "let part = \"{1:>1000}\"\n";
    let texts = |extra| {
        format!("{thousand}len(repeat(10_000, \"\").join(part) + \"{}\")", "x".repeat(extra))
    };
    holds(texts, 1_000, "10,000,000");
    let shared = |parts| format!("let part = repeat(9_999, 0)\nlen(repeat({parts}, part))");
    holds(shared, 1_000, "10,000,000");
}

#[test]
fn the_width_of_a_format() {
    holds(|width| format!("len(\"{{1:>{width}}}\")"), 1_000, "1,000");
}

#[test]
fn odds_past_their_limit_suggest_sampling() {
    for script in ["d10000001", "d100000 * d100000", "shuffle(1..1000)"] {
        toad(["odds", script]).fails(1).complains("toad sim");
    }
}

#[test]
fn a_hundred_diagnostics_are_shown() {
    let check = |count, flags: &[&str]| {
        let script = numbered(count, |n| format!("print(nope{n})"));
        Folder::new().file("a.toad", script).toad([&["check"], flags].concat()).fails(1)
    };
    check(100, &[]).complains("`nope100`").omits("Only 100");
    check(101, &[]).complains("1 more. Only 100").omits("nope101");
    assert_eq!(check(101, &["--json"]).json()["diagnostics"].as_array().unwrap().len(), 100);
}

#[test]
fn no_number_of_warnings_hides_an_error() {
    let kind = "kind k { a: Number = 0, advise a > 0, require a >= 0 }\n";
    for doubtful in ["print(10d10>7)", "1 + NEW", "k \"NEW\" {}"] {
        let doubts = numbered(400, |n| doubtful.replace("NEW", &n.to_string()));
        for (wrong, why) in [
            ("k \"x\" { a: -1 }", "breaks a rule"),
            ("k \"x\" like \"y\" {}", "no k called"),
            ("world \"w\" { deny k \"y\" }", "no k called"),
        ] {
            let folder = Folder::new().file("a.toad", format!("{kind}{doubts}{wrong}"));
            folder.toad(["check"]).fails(1).complains(why);
        }
    }
}

#[test]
fn every_command_heeds_the_time_limit() {
    let endless = "fn probe() { while true { } }\nkind k { a = probe() }\nk \"x\" {}";
    let folder = Folder::new().file("a.toad", endless).file("k.csv", "name\ny\n");
    for line in ["1", "odds 1", "sim 1", "list k", "export k", "import k k.csv", "book", "repl"] {
        let flags = ["--use", "a.toad", "--timeout", "0.05"];
        folder.toad(line.split(' ').chain(flags)).fails(1).complains("time limit");
    }
}

/// Parsing asks the host no questions, so the watchdog has to end it.
#[test]
fn loading_heeds_the_time_limit_and_costs_no_file() {
    let dense = "1;".repeat(8 << 20);
    let folder = Folder::new().file("a.toad", &dense);
    folder.toad(["fmt", "a.toad", "--timeout", "0.05"]).fails(1).complains("time limit");
    assert!(folder.read("a.toad") == dense);
}

#[test]
fn a_file_of_three_million_pieces() {
    let folder = Folder::new();
    folder.write("main.toad", format!("print(1)\n{}1", "1/".repeat(3_000_000)));
    let ran = folder.toad(["run", "main.toad"]);
    assert!(ran.status == Some(1) && ran.stderr.contains("3,000,000") && ran.stdout.is_empty());
}

/// Each copy keeps as much room again as it fills, which the system counts though it is never used.
#[cfg(target_os = "linux")]
#[test]
fn a_runaway_under_the_systems_limit_ends_in_an_error() {
    let script = "let big = repeat(500_000, 0)\nfn grow(n) { let mine = big + [n]; grow(n + 1) + len(mine) }\ngrow(1)";
    let mut shell = std::process::Command::new("sh");
    shell.args([
        "-c",
        "ulimit -d 2000000 && exec \"$0\" run \"$1\"",
        env!("CARGO_BIN_EXE_toad"),
        script,
    ]);
    let ran = shell.output().unwrap();
    let said = String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.code() == Some(1) && said.contains("more memory"), "{said}");
}
