//! The built-in functions: their names, parameters and documentation.

#[derive(Clone, Copy, Debug)]
pub(crate) struct BuiltinParam {
    pub name: &'static str,
    /// As a script would write it.
    pub default: Option<&'static str>,
    /// Whether it takes a Roll.
    pub waits: bool,
}

struct About {
    name: &'static str,
    params: &'static [BuiltinParam],
    doc: &'static str,
    example: &'static str,
    #[cfg(test)]
    result: &'static [&'static str],
}

/// Each row reads: variant, name, parameters, description, example, and what the example gives.
macro_rules! builtins {
    (@default) => { None };
    (@default $default:literal) => { Some($default) };
    (@waits) => { false };
    (@waits Roll) => { true };
    ($($variant:ident $name:ident($($param:ident $(: $ty:ident)? $(= $default:literal)?),*)
        $doc:literal $example:literal $(=> $result:literal)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Builtin { $($variant,)* }

        impl Builtin {
            /// In the order of their discriminants.
            pub const ALL: &[Builtin] = &[$(Builtin::$variant,)*];
        }

        static ABOUT: &[About] = &[$(About {
            name: stringify!($name),
            params: &[$(BuiltinParam {
                name: stringify!($param),
                default: builtins!(@default $($default)?),
                waits: builtins!(@waits $($ty)?),
            },)*],
            doc: concat!($doc, "\nExample: `", $example, "`", $(" gives `", $result, "`",)? "."),
            example: $example,
            #[cfg(test)]
            result: &[$($result)?],
        },)*];
    };
}

builtins! {
    Print print(values) "Writes its values on one line, with spaces between them."
        r#"print("Damage:", 2d6)"#;
    Fail fail(message) "Stops the script with an error that points at the user's own call."
        r#"fail("a spell needs a school")"#;
    Explained explained(value, label: Roll)
        "Gives `value` unchanged. When a result is explained, it shows under its label, unless it is 0."
        r#"50 + explained(10, "high ground")"# => "60";
    TypeOf type_of(value) "The name of a value's type, scale or kind, as a text."
        "type_of(3)" => r#""Number""#;

    Abs abs(x) "A number without its sign." "abs(-3)" => "3";
    Min min(values) "The smallest of several values, or of the items of one list. \
        With `by: f`, the first for which the function `f` gives least."
        "min(4, 2, 9)" => "2";
    Max max(values) "The largest of several values, or of the items of one list. \
        With `by: f`, the first for which the function `f` gives most."
        "max(4, 2, 9)" => "9";
    Clamp clamp(x, low, high) "`x`, but no less than `low` and no more than `high`."
        "clamp(120, 1, 100)" => "100";
    Floor floor(x) "A number rounded down." "floor(7 / 2)" => "3";
    Ceil ceil(x) "A number rounded up." "ceil(7 / 2)" => "4";
    Round round(x, to = "1") "The nearest multiple of `to`. Halves go away from zero."
        "round(27, to: 10)" => "30";
    Sqrt sqrt(x) "The square root, which is approximate." "sqrt(16)" => "4";
    Near near(a, b, by = "0.000000001") "Whether two numbers differ by at most `by`."
        "near(sqrt(2), 1.41, by: 0.01)" => "true";
    Sum sum(xs) "The numbers of a list added up; 0 for an empty list. Records are added field by field."
        "sum([1, 2, 3])" => "6";
    Product product(xs) "The numbers of a list multiplied; 1 for an empty list."
        "product([2, 3, 4])" => "24";

    Len len(xs) "The number of items in a list, characters in a text, or fields in a record."
        "len([5, 7])" => "2";
    First first(xs) "The first item of a list, or character of a text." "first([5, 7])" => "5";
    Last last(xs) "The last item of a list, or character of a text." "last([5, 7])" => "7";
    Take take(xs, n) "The first `n` items of a list or a text, or all if there are fewer."
        "take([5, 7, 9], 2)" => "[5, 7]";
    Drop drop(xs, n) "A list or a text without its first `n` items."
        "drop([5, 7, 9], 2)" => "[9]";
    Reverse reverse(xs) "A list or a text, backwards." "reverse([1, 2, 3])" => "[3, 2, 1]";
    Flatten flatten(xs) "The lists inside a list, joined into one. It opens one level only."
        "flatten([[1, 2], [3], 4])" => "[1, 2, 3, 4]";
    Zip zip(xs, ys) "The items of two lists in pairs, as far as the shorter one goes."
        "zip([1, 2], [5, 6, 7])" => "[[1, 5], [2, 6]]";
    Unique unique(xs) "A list without its repeats, in the order of first appearance."
        "unique([3, 1, 3])" => "[3, 1]";
    Remove remove(xs, ys) "A list without one copy of each item of `ys` that it has."
        "remove([6, 6, 2, 1], [6, 5, 1])" => "[6, 2]";
    Common common(xs, ys) "The items that two lists share, copy for copy, in the order of the first."
        "common([6, 6, 2, 1], [1, 5, 6])" => "[6, 1]";
    Tally tally(xs)
        "Each different item as a record of its `value` and `count`: commonest first, then highest."
        "tally([2, 5, 2])" => "[{ value: 2, count: 2 }, { value: 5, count: 1 }]";
    Subsets subsets(xs) "Every different selection from a list, from none of its items to all."
        "subsets([4, 4, 1])" => "[[], [4], [4, 4], [1], [4, 1], [4, 4, 1]]";
    Sort sort(xs, by = "none")
        "A list from lowest to highest, or by what the function `by` gives. Ties keep their order."
        "sort([2, 9, 4], by: fn(x) => -x)" => "[9, 4, 2]";

    Map map(xs, f) "What the function `f` gives for each item. For odds, the odds of what it gives."
        "map([1, 2], fn(x) => x * 10)" => "[10, 20]";
    Filter filter(xs, f) "The items for which `f` is true."
        "filter([1, 5, 6], fn(x) => x > 3)" => "[5, 6]";
    Fold fold(xs, start, f)
        "Carries a value through a list: from `start`, `f(so_far, item)` gives each next one."
        "fold([1, 2, 3], 10, fn(hp, hit) => hp - hit)" => "4";
    Any any(xs, f = "none") "Whether `f` is true for some item. Without `f`, whether some item is."
        "any([1, 6], fn(x) => x == 6)" => "true";
    All all(xs, f = "none") "Whether `f` is true for every item. Without `f`, whether every item is."
        "all([1, 6], fn(x) => x == 6)" => "false";
    Count count(xs, what) "How many items equal `what`, or make it true if it is a function."
        "count([6, 1, 6], 6)" => "2";
    Find find(xs, f) "The first item for which `f` is true, or `none`."
        "find([1, 5, 6], fn(x) => x > 3)" => "5";

    Keys keys(record) "The names of the fields of a record or an entry, in order."
        "keys({ hp: 9, mana: 2 })" => r#"["hp", "mana"]"#;
    Values values(record) "The values of the fields of a record or an entry, in order."
        "values({ hp: 9, mana: 2 })" => "[9, 2]";
    Get get(record, key, default = "none")
        "A field of a record or an entry, or an item of a list, or `default` if it is missing."
        r#"get({ hp: 9 }, "mana", 0)"# => "0";
    Without without(record, key) "A record without one of its fields. It need not have that field."
        r#"without({ hp: 9, mana: 2 }, "mana")"# => "{ hp: 9 }";

    Join join(xs, separator = "\"\"") "The items of a list as one text, with `separator` between."
        r#"join([1, 2, 3], ", ")"# => r#""1, 2, 3""#;
    Split split(text, separator = "none")
        "The parts of a text between each `separator`: its words without one, its characters with `\"\"`."
        r#"split("axe, bow", ", ")"# => r#"["axe", "bow"]"#;
    Upper upper(text) "A text in capitals." r#"upper("Orc")"# => r#""ORC""#;
    Lower lower(text) "A text in small letters." r#"lower("Orc")"# => r#""orc""#;
    Trim trim(text) "A text without the spaces at its ends." r#"trim(" orc ")"# => r#""orc""#;
    Replace replace(text, old, new) "A text with every `old` changed to `new`."
        r#"replace("fire bolt", "fire", "ice")"# => r#""ice bolt""#;
    Text text(value) "Any value as a text." "text(7 / 2)" => r#""3.5""#;
    Number number(value) "The number that a text spells; 1 for `true` and 0 for `false`."
        r#"number("12.5%")"# => "12.5";

    Pool pool(dice) "The kept dice of a term such as `4d6kh3` or `2d6 + d8`, as a list, highest first."
        "pool(4d6kh3)";
    Highest highest(xs, n = "none", by = "none")
        "The highest item of a list, or a list of the `n` highest, highest first. \
        With `by`, items are ranked by what that function gives."
        "highest([2, 9, 4], 2)" => "[9, 4]";
    Lowest lowest(xs, n = "none", by = "none")
        "The lowest item of a list, or a list of the `n` lowest, lowest first. \
        With `by`, items are ranked by what that function gives."
        "lowest([2, 9, 4], 2)" => "[2, 4]";
    LargestSet largest_set(xs) "How often the most common item of a list occurs."
        "largest_set([3, 1, 3, 3, 1])" => "3";
    LongestRun longest_run(xs)
        "The length of the longest straight among whole numbers, or members of one scale."
        "longest_run([5, 2, 3, 3, 4, 9])" => "4";
    Pick pick(xs, weights = "none")
        "One item at random, or one outcome of a set of odds. With `weights`, each item is as likely \
        as its weight."
        r#"pick(["copper", "gold"], weights: [9, 1])"#;
    Shuffle shuffle(xs) "A list in random order." "shuffle(1..52)";
    Draw draw(xs, n)
        "A list of `n` items of a list, or rows of a table, at random and without putting any back."
        "draw(1..52, 5)";
    Deal deal(xs, sizes) "Shuffles a list and deals a hand of each size. Gives the hands, and then the rest."
        "deal(1..52, [5, 4])";
    Repeat repeat(n, roll: Roll) "A list of `n` rolls, each made anew." "repeat(6, 4d6kh3)";

    Odds odds(roll: Roll)
        "The exact odds of any expression. They have `.outcomes`, `.mean`, `.sd`, `.median`, `.mode`, \
        `.min`, `.max`, `.lost`, `.exactly(v)`, `.at_least(v)` and `.at_most(v)`; chances are in percent."
        "odds(2d6).mean" => "7";
    Chance chance(condition: Roll) "The exact chance that a condition is true, in percent."
        "chance(d20 > 15)" => "25";
    Simulate simulate(roll: Roll, n = "100000") "Odds like those of `odds`, from `n` trials."
        "simulate(3d6, 10_000)";
    Choose choose(options) "A player's decision among the items of a list. Only `best_play` can make it."
        "best_play(choose([d6, d6])).max" => "6";
    BestPlay best_play(roll: Roll, lowest = "false")
        "The exact odds when every `choose` is made so that the mean is highest, or lowest. `true` \
        counts as 1. They also have `.plays`, which lists each situation and the choice in it."
        "best_play(min(d6, choose([3, 9]))).mean" => "3.5";
    Percentile percentile(odds, percent)
        "The lowest outcome that has at least `percent` of the chance at or below it."
        "odds(2d6).percentile(90)" => "10";

    Offered offered(entry) "Whether the world in force offers an entry."
        r#"offered(spell.find("Heal"))"#;
    Problems problems(entry) "The message of every `require` and `advise` that an entry fails."
        r#"problems(character("Baaz"))"#;
    Usual usual(option)
        "An option as it stood before this world set it, so that a house rule can build on it."
        "usual(regeneration_rule)";

    AllOf all(kind) "The entries of a kind that the world offers, or the members of a scale."
        "spell.all()";
    FindEntry find(kind, name) "The entry of that name, offered or not, or `none`."
        r#"spell.find("Heal")"#;
    Exactly exactly(odds, value) "The chance of a value, in percent."
        "odds(d20).exactly(20)" => "5";
    AtLeast at_least(odds, value) "The chance of a value or a higher one, in percent."
        "odds(d20).at_least(16)" => "25";
    AtMost at_most(odds, value) "The chance of a value or a lower one, in percent."
        "odds(d20).at_most(2)" => "10";
}

impl Builtin {
    /// The free function of this name.
    pub fn named(name: &str) -> Option<Builtin> {
        Builtin::ALL.iter().copied().find(|builtin| builtin.name() == name && !builtin.is_method())
    }

    fn about(self) -> &'static About {
        &ABOUT[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.about().name
    }

    /// A description, and an example on a line of its own.
    pub fn doc(self) -> &'static str {
        self.about().doc
    }

    /// A call that works.
    pub fn example(self) -> &'static str {
        self.about().example
    }

    /// What the example gives, as code, unless that depends on dice or a library.
    #[cfg(test)]
    pub fn example_result(self) -> Option<&'static str> {
        self.about().result.first().copied()
    }

    /// A variadic built-in has one parameter, which stands for all its values.
    pub fn params(self) -> &'static [BuiltinParam] {
        self.about().params
    }

    pub fn is_variadic(self) -> bool {
        matches!(self, Builtin::Print | Builtin::Min | Builtin::Max)
    }

    /// Whether it is variadic and also takes `by`. That value goes last, after an empty slot.
    pub fn takes_trailing_by(self) -> bool {
        matches!(self, Builtin::Min | Builtin::Max)
    }

    /// How many values it is called with, when the last argument written goes to this slot.
    #[inline(always)]
    pub fn slot_count(self, last_slot: Option<usize>) -> usize {
        if self.is_variadic() { last_slot.map_or(0, |slot| slot + 1) } else { self.params().len() }
    }

    /// Whether it is reached only after the dot of a kind, a scale or odds.
    pub fn is_method(self) -> bool {
        use Builtin::*;
        matches!(self, AllOf | FindEntry | Exactly | AtLeast | AtMost)
    }
}
