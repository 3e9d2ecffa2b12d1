//! The `toad` command, run as users run it.

mod browse;
#[path = "../common/mod.rs"]
mod common;
mod fmt;
mod line;
mod odds;
mod run;
mod streams;
mod suite;

/// A small game of its own, so that these tests do not depend on a library.
const ARMOURY: &str = r#"
## Something to hit with. It may be heavy.
kind weapon {
  ## Rolled on a hit.
  damage: Roll
  weight: Number = 1
  heavy = weight > 10
}
kind hero { sheet = "**{name}** the brave" }

## A plain stick.
weapon "Club" { damage: d6 }
weapon "Great Club" { damage: 2d6, weight: 12 }
hero "Olga" {}

## The lowest roll that hits.
option to_hit = 11

## Whether an attack hits.
fn hits(bonus = 0) => d20 + bonus >= to_hit

table mood roll d2 { 1 => "calm", 2 => "angry" }

## Nothing heavy.
world "Light" { deny weapon where heavy }
"#;

fn armoury() -> common::Folder {
    common::Folder::new().file("armoury.toad", ARMOURY)
}
