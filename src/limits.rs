//! The limits on running code, and the guard on the native stack.

use std::cell::Cell;

use crate::diagnostic::{Fault, error};

/// How deep `like` and `use` chains may go.
pub(crate) const CHAIN_DEPTH: usize = 200;
/// How many calls, field reads and Rolls may be under way at once.
pub(crate) const CALL_DEPTH: u32 = 10_000;
/// How many items or characters one value may hold.
pub(crate) const VALUE_SIZE: usize = 10_000_000;
/// How deep values may be nested.
pub(crate) const VALUE_DEPTH: u32 = 1_000;

/// The stack of a thread from [`deep_thread`]. Only the part in use costs memory.
pub(crate) const DEEP_STACK: usize = if cfg!(debug_assertions) { 1 << 30 } else { 256 << 20 };
/// Kept free for work that checks no guard, such as walking one expression or one value.
const RESERVE: usize = DEEP_STACK / 8;
/// What may be used of a stack whose size is unknown.
const SHALLOW_STACK: usize = if cfg!(target_arch = "wasm32") { 6 << 20 } else { 512 << 10 };

thread_local! {
    /// The lowest address that this thread's stack may reach, or 0 where that is unknown.
    static FLOOR: Cell<usize> = const { Cell::new(0) };
}

/// Roughly the address of the top of the stack, which grows downwards on every supported target.
#[inline(always)]
pub(crate) fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker).addr()
}

/// The position below which the stack of this thread counts as full.
pub(crate) fn stack_floor() -> usize {
    match FLOOR.get() {
        0 => stack_position().saturating_sub(SHALLOW_STACK),
        floor => floor,
    }
}

/// Starts `work` on a thread whose stack has room for the deepest script that the limits allow.
pub(crate) fn deep_thread<'scope, T: Send + 'scope>(
    scope: &'scope std::thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> std::io::Result<std::thread::ScopedJoinHandle<'scope, T>> {
    std::thread::Builder::new().stack_size(DEEP_STACK).spawn_scoped(scope, || from_the_top(work))
}

/// Runs `work` from the top of a fresh stack of [`DEEP_STACK`] bytes.
pub(crate) fn from_the_top<T>(work: impl FnOnce() -> T) -> T {
    FLOOR.set(stack_position().saturating_sub(DEEP_STACK - RESERVE));
    work()
}

/// Runs `work` on a thread with a deep stack, and waits for it.
///
/// Scripts may nest calls 10,000 deep only inside this function. Elsewhere the engine cannot know
/// the size of the stack, so it reports that calls go too deep after a few hundred.
///
/// # Errors
///
/// If the system cannot start the thread.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| match deep_thread(scope, work)?.join() {
        Ok(result) => Ok(result),
        Err(panic) => std::panic::resume_unwind(panic),
    })
}

/// How many bytes the process holds, or 0 where the system does not tell.
pub(crate) fn memory_used() -> usize {
    cfg_select! {
        target_arch = "wasm32" => { core::arch::wasm32::memory_size::<0>().saturating_mul(1 << 16) }
        _ => { memory_stats::memory_stats().map_or(0, |used| used.physical_mem) }
    }
}

pub(crate) fn too_large() -> Box<Fault> {
    error("too-large", "This value would hold more than 10,000,000 items or characters.")
        .help("That is the limit for one value. Keep a running total instead of every item.")
}

pub(crate) fn too_nested() -> Box<Fault> {
    error("too-deep", "This value would be nested more than 1,000 deep.")
        .help("Add to a list with `xs += [x]`, instead of putting the old list inside a new one.")
}
