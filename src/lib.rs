//! ToadScript: tabletop rules as scripts.

mod diagnostic;
mod syntax;

pub use diagnostic::Severity;
