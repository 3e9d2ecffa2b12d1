//! `toad book`.

mod common;

use std::collections::HashSet;

use common::{Folder, toad};

const GAME: &str = r###"
## Where things come from.
kind place { safe: Bool = false }
place "Fen" { safe: true }
place "Moon" {}
kind beast {
  ## Where it *lives*.
  home: place
  bite: Roll = d6
}
## Lurks.
beast "Newt" { home: "Fen" }
beast "Moth" { home: "Fen", bite: 1 }
kind hero {
  pet: beast
  sheet = "# {name}\n\n## Pets\n\n| Pet | Home |\n|---|---|\n| {pet.name} | {pet.home.name} |"
}
hero "Olga" { pet: "Newt" }
## The roll that is a critical hit.
option crit_on = 20
table mood roll 2d6 { 2-6 => "cross", 7..12 => "gives {d4} eggs", 13.. => loot() }
table loot weighted { 3 => beast("Newt"), 1 => "gold" }
table _secret roll d2 { 1..2 => "hidden" }
## A damp place.
world "Marsh" {
  deny place "Moon"
  patch beast "Newt" { bite += 2 }
  set crit_on = 19
}
"###;

fn book(script: &str, flags: &[&str]) -> common::Ran {
    Folder::new()
        .file("my-game.toad", script)
        .toad([&["book", "my-game.toad"], flags].concat())
        .succeeds()
}

fn between<'a>(text: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).filter_map(|rest| rest.split('"').next())
}

#[test]
fn the_book_has_every_part() {
    insta::assert_snapshot!(book(GAME, &["--world", "Marsh", "--markdown"]).omits("Moon").stdout);
}

#[test]
fn every_link_leads_somewhere() {
    let libraries =
        ["toad", "wild", "tft", "edge"].map(|library| toad(["book", library]).succeeds().stdout);
    for page in libraries.into_iter().chain([book(GAME, &["--world", "Marsh"]).stdout]) {
        let ids: HashSet<&str> = between(&page, " id=\"").collect();
        assert_eq!(ids.len(), between(&page, " id=\"").count(), "an id is repeated");
        assert!(between(&page, "href=\"#").count() > 1);
        between(&page, "href=\"#").for_each(|link| assert!(ids.contains(link), "{link}"));
    }
}

#[test]
fn an_lgaite_is_laid_out_by_effect() {
    let script = "use toad\nspell \"Chill\" { schools: [\"Curlee\"], lgaite: 1/2/3/4/5/99 }";
    book(script, &["--homebrew"])
        .mentions("<title>My game</title>")
        .mentions("<th>Little</th>")
        .mentions("<th>Excellent</th></tr><tr><td>1</td>")
        .omits("Baaz");
}

#[test]
fn initials_keep_their_capitals_in_headings() {
    let script = "kind hat {\n## The IQ to wear it.\nmin_iq: Number = 8, up_to: Number = 9 }\nhat \"Fez\" {}";
    book(script, &["--markdown"]).mentions("Min IQ").mentions("Up to").omits("Min iq");
}

#[test]
fn only_one_kind() {
    book(GAME, &["--only", "beasts", "--title", "Bestiary"])
        .mentions("<h1>Bestiary</h1>")
        .mentions("Newt")
        .omits("Olga");
}

#[test]
fn entries_are_chosen_by_kind_name_or_tag() {
    let script = r#"
kind being { tags: [Text] = [] }
being "Olga" { tags: ["party"] }
being "Bert" { tags: ["Party", "slow"] }
being "Troll" {}
table secret_plot { "treason", "plague" }
"#;
    book(script, &["--only", "party"])
        .mentions("Olga")
        .mentions("Bert")
        .omits("Troll")
        .omits("treason");
    book(script, &["--only", "troll", "--only", "secret plot"])
        .mentions("Troll")
        .mentions("treason")
        .omits("Olga");
    book(script, &["--only", "beings", "--without", "slow"]).mentions("Troll").omits("Bert");
    book(script, &["--without", "tables"]).mentions("Troll").omits("treason");
    for flag in ["--only", "--without"] {
        let folder = Folder::new().file("a.toad", script);
        folder
            .toad(["book", "a.toad", flag, "Trol"])
            .fails(1)
            .complains("`Trol`")
            .complains("Troll");
    }
}

const RULES_IN_CODE: &str = r#"
kind knack { mus: Number = 3, bonus: Fn?, harm: Roll = 0 }
## Twice your points.
fn doubled(points) => points * 2
knack "Named" { bonus: doubled, harm: (d6 + mus) * 2 }
knack "Marked" {
  ## One more than your points.
  bonus: fn(points) => points + 1
}
## Makes you lucky.
knack "Described" { bonus: fn(points) => points + 2 }
knack "Bare" { bonus: fn(points) => points + 3 }
option fumble = fn(roll) => roll == 1
option crit = fn(roll) => roll == 20
table find roll d4 {
  1 => pick(["a cup", "a key"])
  2 => if d6 >= 5 { "gold" } else { "{2d6 * 10} copper" }
  ## As many rats as the best of three dice.
  3 => pool(3d6)[1]
  4 => pool(4d6)[2]
}
world "Harsh" {
  ## A 1 or a 2 is a fumble.
  set fumble = fn(roll) => roll <= 2
  set crit = fn(roll) => false
  ## Luck gives nothing.
  patch knack "Described" { bonus: fn(points) => 0 }
}
"#;

#[test]
fn code_is_told_in_words_and_the_designer_hears_where_it_cannot_be() {
    let ran = book(RULES_IN_CODE, &["--world", "Harsh", "--markdown"]);
    for code in ["=>", "pool", "`"] {
        assert!(!ran.stdout.contains(code), "{code} in {}", ran.stdout);
    }
    insta::assert_snapshot!(format!("{}\n{}", ran.stdout, ran.stderr));
}

#[test]
fn the_libraries_books_hold_no_code() {
    for library in ["toad", "wild", "tft", "edge"] {
        let ran = toad(["book", library]).succeeds().omits("<code>").omits("<pre>").omits("=&gt;");
        assert_eq!(ran.stderr, "");
    }
}

#[test]
fn signs_in_a_text_are_not_markup() {
    let lines = [
        "1d6*10 gp and 1d4*100 sp",
        "(d6+1)*2 or (d8+1)*3",
        "2**3 and 4**5",
        "[Range]: 30",
        "[Range](30)",
        "+ 2 to hit",
        "# of uses: 3",
    ];
    for line in lines {
        let script = format!("kind gear {{}}\n## {line}\ngear \"Purse\" {{}}");
        book(&script, &[]).mentions(line);
        assert!(rendered(&book(&script, &["--markdown"]).stdout).contains(line), "{line}");
    }
    book("kind gear {}\n## A *fine* and **rich** one.\ngear \"Purse\" {}", &[])
        .mentions("A <em>fine</em> and <strong>rich</strong> one.");
}

#[test]
fn a_list_keeps_its_numbers() {
    let script = "## 3. stunned\n## 4. asleep\n## 10. dead\ntable blow { \"a\", \"b\" }";
    for page in [book(script, &[]).stdout, rendered(&book(script, &["--markdown"]).stdout)] {
        assert!(page.contains("<ol start=\"3\">") && page.contains("<ol start=\"10\">"), "{page}");
    }
}

#[test]
fn homebrewery_finds_none_of_its_marks() {
    let text = r"\page {{note x}} {red} a::b :df_d6: x^2^ $[gold] 5 $";
    let script = format!("kind gear {{}}\n## {text}\ngear \"Purse\" {{}}");
    let markdown = book(&script, &["--markdown"]).stdout;
    for mark in ["\\page", "{", "::", ":df", "^", "$"] {
        assert!(!markdown.contains(mark), "{mark} in {markdown}");
    }
    assert!(rendered(&markdown).contains(text));
}

fn rendered(markdown: &str) -> String {
    let mut html = String::new();
    let events = pulldown_cmark::Parser::new_ext(markdown, pulldown_cmark::Options::ENABLE_TABLES);
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

#[test]
fn users_text_stays_text() {
    let script = r###"
kind note { body: Text, sheet: Text = "" }
## <script>a()</script>
##
## [b](javascript:b()) ![c](https://example.org/c.png) <img src=d> `<i>` [ok](https://example.org/"x)
##
## ```"><u>
## <u>
## ```
note "\"><script>" { body: "</td><script> | [e](javascript:e) \u(1B)" }
note "Two" { body: "", sheet: "<script>\n\n| <u> |\n|---|\n| &#27; |" }
"###;
    let markdown = book(script, &["--markdown"]).stdout;
    for page in [book(script, &["--title", "</title><u>"]).stdout, rendered(&markdown)] {
        for markup in ["<script", "<img", "<u>", "<i>", "href=\"javascript", "\x1b"] {
            assert!(!page.contains(markup), "{markup} in {page}");
        }
        assert!(
            page.contains("&lt;script&gt;a()")
                && page.contains("href=\"https://example.org/%22x\""),
            "{page}"
        );
    }
}

#[test]
fn a_book_is_written_to_a_file_but_never_over_a_script() {
    let folder = Folder::new().file("a.toad", GAME);
    folder.toad(["book", "a.toad", "-o", "a.md"]).succeeds().prints("");
    assert!(folder.read("a.md").starts_with("# A\n"));
    folder.toad(["book", "a.toad", "-o", "a.toad"]).fails(2).complains("a.html");
    assert_eq!(folder.read("a.toad"), GAME);
}

#[test]
fn a_book_or_a_chart_replaces_only_an_earlier_one() {
    let folder = Folder::new().file("a.toad", GAME).file("notes.md", "# Mine\n");
    for (line, name) in
        [("book a.toad -o", "a.md"), ("book a.toad -o", "a.html"), ("odds d6 --svg", "a.svg")]
    {
        let write = |name| folder.toad(line.split(' ').chain([name]));
        write(name).succeeds();
        write(name).succeeds();
        write("notes.md").fails(1).complains("left as it is");
    }
    assert_eq!(folder.read("notes.md"), "# Mine\n");
}

#[test]
fn stat_blocks_are_in_the_contents_and_a_roll_stands_apart_from_its_text() {
    let script = r#"kind foe { stat_block = "Bites." }
foe "Newt" {}
table place { "Fen", "Moor" }
table loot { "Map to {place()}", "Gold" }"#;
    book(script, &["--markdown"])
        .mentions("  - [Newt](#foe-newt)")
        .mentions("Map to (roll on [Place](#table-place))");
}
