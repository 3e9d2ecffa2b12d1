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
//! let mut engine = Engine::new(Arc::new(NoFiles), Settings::default());
//! engine.enter(&Script::code("fn hits(bonus) => d20 + bonus >= 15"))?;
//! assert_eq!(engine.run(&Script::code("chance(hits(4))"))?.text(), "50");
//!
//! let odds = engine.odds(&Question::new("attack", Script::code("hits(9)")))?;
//! assert!(odds.json().contains(r#"{"value":true,"p":0.75}"#));
//! # Ok::<(), toadscript::Failure>(())
//! ```
//!
//! Scripts may nest their calls to the full depth only inside [`with_deep_stack`].
//! To leave out the `toad` command, depend on the crate with `default-features = false`.

#![warn(missing_docs)]
// Parts of the engine, such as the importer, have no caller but the command.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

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
mod syntax;
#[cfg(feature = "cli")]
mod terminal;
mod transfer;
mod value;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as cli_main;
pub use diagnostic::{Diagnostic, Severity};
pub use engine::{Answer, Completion, Engine, Failure, Question, Script, Settings};
pub use host::{Host, Interrupt};
pub use limits::with_deep_stack;
