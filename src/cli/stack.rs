//! The deep stack that a command runs on.

use crate::diagnostic::{error, reason};
use crate::terminal::{Done, Fail};

/// On Unix the main thread changes stacks. A second thread would cost a short command a sixth of its
/// time, mostly because its memory comes from the system a page at a time.
#[cfg(unix)]
pub(super) fn run(command: impl FnOnce() -> Done + Send) -> Done {
    use crate::limits::{DEEP_STACK, from_the_top};
    // `stacker` would panic if the system refused it the room.
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact(DEEP_STACK + (1 << 20)).map_err(|cause| no_stack(&cause.into()))?;
    drop(std::hint::black_box(room));
    stacker::grow(DEEP_STACK, || from_the_top(command))
}

#[cfg(not(unix))]
pub(super) fn run(command: impl FnOnce() -> Done + Send) -> Done {
    crate::limits::with_deep_stack(command).unwrap_or_else(|cause| Err(no_stack(&cause)))
}

fn no_stack(cause: &std::io::Error) -> Fail {
    error("no-thread", format!("The system would not give `toad` room to run: {}.", reason(cause)))
        .help("Close other programs, or raise the limit on this one's memory.")
        .into()
}
