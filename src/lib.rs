//! ToadScript: tabletop rules as scripts that can be rolled, explained, simulated or solved.
//!
//! An [`Engine`] takes a [`Script`] or a [`Question`], and gives an [`Answer`] or a [`Failure`].
//! It does no input or output itself: a [`Host`] supplies files and takes what scripts print.
//!
//! ```
//! use std::sync::Arc;
//! use toadscript::{Engine, Host, Question, Script, Settings};
//!
//! struct NoFiles;
//! impl Host for NoFiles {}
//!
//! let mut engine = Engine::new(Arc::new(NoFiles), Settings::fresh());
//! engine.enter(&Script::code("fn hits(bonus) => d20 + bonus >= 15"))?;
//! assert_eq!(engine.run(&Script::code("chance(hits(4))"))?.value::<f64>()?, 50.0);
//!
//! let attack = engine.call("hits", 14)?;
//! assert!(attack.value::<bool>()? && attack.dice()[0].term == "d20");
//!
//! let odds = engine.odds(&Question::new("attack", Script::code("hits(9)")))?;
//! assert_eq!(odds.odds()[0].outcomes[1].p, 0.75);
//! # Ok::<(), toadscript::Failure>(())
//! ```
//!
//! Scripts may nest their calls to the full depth only inside [`with_deep_stack`].
//! To leave out the `toad` command, depend on the crate with `default-features = false`.

#![warn(missing_docs)]

mod check;
#[cfg(feature = "cli")]
mod cli;
mod diagnostic;
mod dice;
mod display;
mod engine;
mod eval;
#[cfg(fuzzing)]
pub mod fuzzing;
mod host;
mod limits;
#[cfg(feature = "cli")]
mod lsp;
mod number;
mod odds;
mod program;
#[cfg(feature = "cli")]
mod repl;
mod report;
mod resolve;
mod sample;
mod session;
mod sorting;
mod syntax;
#[cfg(feature = "cli")]
mod terminal;
mod transfer;
mod value;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as cli_main;
pub use diagnostic::{Diagnostic, Severity};
pub use dice::{Die, Rolled};
pub use engine::Balance;
pub use engine::{Answer, Completion, Engine, Failure, Question, Script, Settings};
pub use engine::{BookOptions, Rulebook};
pub use engine::{Catalog, EntryDraft, Numeral, Outline, Sample, WorldDraft};
pub use engine::{Prompt, Reply};
pub use host::{Host, Interrupt};
pub use limits::with_deep_stack;
pub use report::json::{Odds, Outcome, Play};
pub use transfer::{DecimalMark, Import, Imported, Workbook};
