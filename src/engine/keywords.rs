//! The documentation of the language's own words.

/// Words that share a topic, an example, and what it means.
pub(crate) const TOPICS: &[(&str, &str, &str)] = &[
    (
        "let",
        "let hp = 20",
        "Gives a value a name. Change it later with `=`, `+=`, `-=`, `*=` or `/=`.",
    ),
    (
        "fn",
        "fn hurt(hp, amount = 1) => hp - amount",
        "Declares a function. Its body is an expression after `=>`, or a block in braces. \
         Without a name, as in `fn(x) => x + 1`, it is a value to pass to another function.",
    ),
    (
        "if else",
        "if d20 >= 11 { \"hit\" } else { \"miss\" }",
        "Chooses a block by a condition, which must be `true` or `false`. \
         In a table or a `match`, `else` is the row for every other key.",
    ),
    (
        "match",
        "match d20 { 1 => \"fumble\", 2..19 => \"plain\", else => \"crit\" }",
        "Gives the value of the first row whose key fits. It is an error if none does.",
    ),
    (
        "for",
        "for n in 1..3 { print(n) }",
        "Runs a block for each item of a list. Over a record, write `for [key, value] in r`.",
    ),
    (
        "in",
        "d6 in [1, 6]",
        "Whether a list holds a value, a record has a key, or a text contains another. \
         The opposite is `not in`.",
    ),
    (
        "while break continue",
        "while true { if d6 == 6 { break } }",
        "`while` runs a block for as long as a condition is true. In any loop, `break` leaves it \
         and `continue` starts its next turn.",
    ),
    ("return", "fn half(n) { return n div 2 }", "Leaves a function at once, with a value."),
    (
        "and or not",
        "d6 > 3 and not (d6 == 1 or d6 == 2)",
        "Join or reverse conditions. The right side is evaluated only if it can change the answer.",
    ),
    (
        "div mod",
        "[7 div 2, 7 mod 2]",
        "`div` divides and rounds down, and `mod` gives what is left over. `/` divides exactly.",
    ),
    ("of", "13% of 69", "Takes a percentage: `a of b` is `a * b / 100`."),
    (
        "with",
        "{ hp: 10, gold: 3 } with { hp -= 2 }",
        "Gives a changed copy of a record or an entry. The original stays as it was. \
         `skills[\"Bows\"] += 10` changes one part of a field.",
    ),
    ("true false", "let alive = true", "The two values of a condition."),
    ("none", "let target = none", "The value that stands for nothing. Test for it with `== none`."),
    (
        "use as",
        "use tft as t",
        "Loads a library (`toad`, `wild`, `tft` or `edge`), or a file beside this one, as in \
         `use \"spells.toad\"`. With `as t`, its names stay behind `t.`.",
    ),
    (
        "scale",
        "scale Size { Small, Medium, Large }",
        "Declares an ordered set of names. A member has a `.name` and a `.rank` from 1, and \
         `Size.all()` lists them.",
    ),
    (
        "letter",
        "letter K = fn(c) => c.know",
        "Binds a capital for use in formulas: `KIDS5` is `(K + I + D + S) / 5`.",
    ),
    (
        "table roll weighted",
        "table mood roll d6 { 1-2 => \"angry\", 3-5 => \"wary\", 6 => \"calm\" }",
        "Declares rows to look up, as in `mood(4)`. With `roll`, `mood()` rolls for the row. \
         In a `weighted` table the keys are weights, and it can only be rolled. \
         So can one without keys, as in `table name { \"Agnes\", \"Wat\" }`, whose rows are all as likely.",
    ),
    (
        "kind",
        "kind weapon { damage: Roll, weight: Number = 1 }",
        "Declares a sort of entry, with its fields. Then `weapon \"Club\" { damage: d6 }` adds \
         one, `weapon(\"Club\")` finds it, `weapon.find(name)` gives `none` for a miss, \
         `weapon.all()` lists them, and `weapon.new(…)` makes an unlisted one.",
    ),
    (
        "like",
        "skill \"Slings\" like \"Bows\" { cost: 10 }",
        "Starts a kind, an entry or a world as a copy of another.",
    ),
    (
        "extend",
        "extend skill { rare: Bool = false }",
        "Adds fields to a kind, even to one of a library.",
    ),
    (
        "require advise",
        "kind sack { weight: Number, require weight >= 0, \"a weight cannot be negative\" }",
        "States what must hold for every entry of a kind. A failed `require` is an error, and a \
         failed `advise` is a warning of `toad check`.",
    ),
    ("self", "kind foe { level: Number, threat = self.level * 2 }", "In a field, the whole entry."),
    (
        "option set",
        "option crit_on = 20",
        "Declares a rule that may change: in a world with `set crit_on = 19`, or on the command \
         line with `--set crit_on=19`.",
    ),
    (
        "world allow deny patch where",
        "world \"Low Magic\" { deny spell; allow spell \"Heal\"; patch skill where cost > 20 { cost *= 2 } }",
        "A world filters entries and holds house rules. Everything is offered until denied, and \
         the last line that matches wins. `patch` changes fields, and `where` picks entries by \
         their fields. Choose a world with `--world` or `within`.",
    ),
    ("within", "within \"Low Magic\" { spell.all() }", "Evaluates a block in another world."),
    (
        "test assert",
        "test \"two dice\" { assert odds(2d6).mean == 7 }",
        "`toad test` runs each `test` with a fixed seed. `assert` is an error if its condition is \
         false; it works anywhere, and may give a reason after a comma.",
    ),
    (
        "given",
        "fn lucky() { let x = d6; given x > 2; x }",
        "Under odds or simulation, discards the outcomes in which a condition is false.",
    ),
    (
        "rigged",
        "rigged [6, 5] { 2d6 }",
        "Makes the dice in a block show the listed faces, in order.",
    ),
    (
        "Roll",
        "let attack: Roll = d20 + 5",
        "The type that keeps an expression unrolled: every read of it rolls anew.",
    ),
    (
        "dice",
        "[3d6, d%, 4dF, d66, 4d6kh3, 3d6!, 2d6ro1, 10d10cs>=8]",
        "A dice term rolls where it stands. After it, without spaces: `kh` `kl` `dh` `dl` keep or \
         drop the highest or lowest; `!` `!!` `!o` explode; `ro` rerolls once and `rr` until it \
         no longer applies; `min` `max` clamp each die; `cs` counts the dice that match.",
    ),
];
