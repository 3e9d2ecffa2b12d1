//! What `toad explain` shows of a library's work, and what it leaves out.

mod common;

use common::{Ran, toad};

fn explain(source: &str, dice: &str) -> Ran {
    toad(["explain", source, "--dice", dice]).succeeds()
}

#[test]
fn an_attempt_shows_the_formula_the_die_and_the_row() {
    explain("attempt(character('Baaz'), 'Befriend', defense: 20).effect", "6")
        .mentions("CCIS5 = (60 + 60 + 80 + 50) / 5 = 50")
        .mentions("d100: 6")
        .mentions("-14 is in row -19..-10 => Average")
        .omits("can_act")
        .omits("ready(")
        .omits(" _");
}

#[test]
fn an_attack_names_no_private_helper() {
    let source = "attack(character('Orc Commander'), 'Bastard Sword', character('Orc Guard')).wear";
    explain(source, "95").mentions("d100: 95").omits("line_for").omits("land(").omits(" _");
}

#[test]
fn a_users_own_calls_and_fields_show() {
    let source = "letter V = fn(c) => c.vit
        kind pet { vit: Number, hardy = VV4(self) }
        fn double(n) => n * 2
        double(pet.new(name: 'Newt', vit: 10).hardy) + d4";
    explain(source, "1")
        .mentions("Newt.hardy")
        .mentions("VV4 = (10 + 10) / 4 = 5")
        .mentions("double(n: 5) = 10");
}

#[test]
fn a_score_shows_every_term() {
    let source = "talent 'Keen' { to_hit: fn(c, points, used) => points }
        score(character('Baaz') with { talents['Keen']: 4 }, 'Sunburst')";
    toad(["explain", source])
        .succeeds()
        .mentions("FKIIT6 = (70 + 65 + 80 + 80 + 90) / 6 = 64.1667")
        .mentions("skill bonus in Erythinaeus = 19")
        .mentions("score in Erythinaeus = 83")
        .mentions("difficulty of Sunburst = -23")
        .mentions("to hit from Keen = 4")
        .mentions("= 64\n");
}

#[test]
fn a_label_is_worked_out_only_when_it_is_shown() {
    let source = "explained(2, fail('asked')) + explained(0, 'nothing')";
    toad(["run", source]).succeeds().mentions("2");
    explain("explained(d6, 'a die') + explained(0, 'nothing')", "3")
        .mentions("a die = 3")
        .omits("nothing");
}
