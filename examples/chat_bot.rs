//! The core of a chat bot: a message comes in, and a reply goes out.
//!
//! Try it with `cargo run --example chat_bot`, and type `!roll 4d6kh3`, `!odds 2d6` or `!attack 4`.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use toadscript::{Engine, Failure, Host, Question, Script, Settings};

const RULES: &str = r#"
fn attack(who: Text, bonus: Number) {
  let total = d20 + bonus
  { who: who, total: total, hits: total >= 15 }
}
"#;

/// What the script's `attack` gives.
#[derive(Deserialize)]
struct Attack {
    who: String,
    total: i64,
    hits: bool,
}

/// By default a host has no files, so a player's code can read none.
struct Chat;

impl Host for Chat {}

/// The reply to a player's message, or none if it was not meant for the bot.
pub fn reply(player: &str, message: &str) -> Option<String> {
    let (command, rest) = message.strip_prefix('!')?.split_once(' ')?;
    let replied = answer(player, command, rest).transpose()?;
    Some(replied.unwrap_or_else(|failure| failure.to_string()))
}

fn answer(player: &str, command: &str, rest: &str) -> Result<Option<String>, Failure> {
    // Each message gets new dice, and no message can keep the bot busy.
    let mut settings = Settings::fresh();
    settings.time_limit = Some(Duration::from_secs(2));
    settings.memory_limit = Some(500 << 20);
    let mut engine = Engine::new(Arc::new(Chat), settings);

    Ok(match (command, rest.parse::<i64>()) {
        ("roll", _) => {
            let rolled = engine.roll(&Script::code(rest))?;
            let dice = rolled.dice().iter().flat_map(|term| &term.dice);
            let faces: Vec<i64> = dice.map(|die| die.face).collect();
            Some(format!("{player} rolls {faces:?}: {}", rolled.value_text()))
        }
        ("odds", _) => {
            let odds = engine.odds(&Question::new(rest, Script::code(rest)))?.odds();
            let likeliest = odds[0].outcomes.iter().max_by(|a, b| a.p.total_cmp(&b.p));
            likeliest.map(|it| format!("{} is likeliest, at {:.1}%", it.value, it.p * 100.0))
        }
        ("attack", Ok(bonus)) => {
            engine.enter(&Script::code(RULES))?;
            // The name goes in as data, so nothing in it can run.
            let Attack { who, total, hits } = engine.call("attack", (player, bonus))?.value()?;
            Some(format!("{who} {} with {total}", if hits { "hits" } else { "misses" }))
        }
        _ => None,
    })
}

#[cfg_attr(test, allow(dead_code))]
fn main() {
    for message in std::io::stdin().lines().map_while(Result::ok) {
        println!("{}", reply("You", &message).unwrap_or_default());
    }
}
