//! ToadScript: tabletop rules as scripts that can be rolled, explained, simulated or solved.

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
mod transfer;
mod value;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as cli_main;
pub use diagnostic::{Diagnostic, Severity};
pub use engine::*;
pub use host::{Host, Interrupt};
pub use limits::with_deep_stack;
