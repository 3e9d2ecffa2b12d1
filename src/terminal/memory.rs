//! How near the process is to our limit on memory, or to one that the system has set for it.

use std::fs;
use std::sync::LazyLock;

use crate::limits::memory_used;

pub(crate) const MEMORY_LIMIT: usize = 2 << 30;
/// How far past the limit work that cannot pause may take the memory. One step of a script takes less.
const MEMORY_GRACE: usize = 512 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Memory {
    Enough,
    /// The script should stop.
    Short,
    /// Only ending the process will save the machine, or forestall an abort.
    RunningAway,
}

/// Each limit that `ulimit` has set on Linux, in bytes, with the line of the status that it bounds.
static SYSTEM_LIMITS: LazyLock<Vec<(usize, &str)>> = LazyLock::new(|| {
    let limits = fs::read_to_string("/proc/self/limits").unwrap_or_default();
    let both = [("Max data size", "VmData:"), ("Max address space", "VmSize:")].into_iter();
    both.filter_map(|(limit, usage)| Some((figure(&limits, limit)?, usage))).collect()
});

pub(crate) fn memory() -> Memory {
    let used = memory_used();
    // The system also counts the room that lists keep for growing, which can be as much again as
    // they hold. Threads reserve much and use little, so a process that holds little is let be.
    let eighths_reserved = |&(limit, usage): &(usize, &str)| {
        let status = (used > limit / 8).then(|| fs::read_to_string("/proc/self/status").ok())??;
        (figure(&status, usage)? << 10).checked_div(limit / 8)
    };
    match SYSTEM_LIMITS.iter().filter_map(eighths_reserved).max().unwrap_or(0) {
        eighths if eighths >= 7 || used > MEMORY_LIMIT + MEMORY_GRACE => Memory::RunningAway,
        eighths if eighths >= 6 || used > MEMORY_LIMIT => Memory::Short,
        _ => Memory::Enough,
    }
}

/// The first number on the line with this label.
fn figure(text: &str, label: &str) -> Option<usize> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}
