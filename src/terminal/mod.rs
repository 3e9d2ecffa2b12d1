//! What the command, the REPL and the language server share: real files, the two output streams,
//! the watch on time and memory, and the ways in which a command can end.

mod campaign;
mod console;
pub(crate) mod files;
mod memory;
mod output;
pub(crate) mod watch;
mod watchdog;

pub(crate) use campaign::CampaignFile;
pub(crate) use console::Console;
pub(crate) use memory::{MEMORY_LIMIT, Memory, memory};
pub(crate) use output::{Output, lock};

use crate::diagnostic::{Diagnostic, Fault};
use crate::engine::Failure;

/// How a command ended.
pub(crate) type Done = Result<(), Fail>;

pub(crate) enum Fail {
    /// A fault in a script or a file: status 1.
    Faults(Failure),
    /// A wrong command line: status 2.
    Usage(Box<Fault>),
    /// The command has said what went wrong, and ends with this status.
    Reported(u8),
}

impl From<Failure> for Fail {
    fn from(failure: Failure) -> Fail {
        Fail::Faults(failure)
    }
}

impl From<Box<Fault>> for Fail {
    fn from(fault: Box<Fault>) -> Fail {
        Fail::Faults(fault.into())
    }
}

impl From<Diagnostic> for Fail {
    fn from(diagnostic: Diagnostic) -> Fail {
        Fail::Faults(diagnostic.into())
    }
}

impl From<Vec<Diagnostic>> for Fail {
    fn from(diagnostics: Vec<Diagnostic>) -> Fail {
        Fail::Faults(diagnostics.into())
    }
}
