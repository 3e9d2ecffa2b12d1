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
    let mut rendered = String::new();
    pulldown_cmark::html::push_html(
        &mut rendered,
        pulldown_cmark::Parser::new_ext(&markdown, pulldown_cmark::Options::ENABLE_TABLES),
    );
    for page in [book(script, &["--title", "</title><u>"]).stdout, rendered] {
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
