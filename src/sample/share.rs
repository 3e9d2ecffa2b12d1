//! Sharing separate pieces of work among threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::scene::{Scene, threads_for};
use crate::diagnostic::{Eval, Stop};
use crate::eval::{Machine, Mode};
use crate::host::{Host, Interrupt};
use crate::limits::deep_thread;
use crate::sorting::OrderBy;

/// A host that can stop a piece of work, and hears nothing of its progress.
struct Muted<'a>(&'a dyn Host);

impl Host for Muted<'_> {
    fn interrupt(&self) -> Option<Interrupt> {
        self.0.interrupt()
    }
}

/// Does each of so many pieces of work on some thread, with a machine that stands where this one
/// does. It gives the results in order, or else the fault of the earliest piece that failed.
pub(crate) fn share<T: Send>(
    machine: &Machine,
    pieces: usize,
    work: impl Fn(&mut Machine, usize) -> Eval<T> + Sync,
) -> Eval<Vec<T>> {
    let (scene, host, unclaimed) = (Scene::of(machine)?, machine.setup.host, AtomicUsize::new(0));
    let work_through = |tells_progress: bool| {
        let muted = Muted(host);
        let (mut machine, ()) = scene.machine(&muted, |_| Ok(()))?;
        let mut done = Vec::new();
        loop {
            let piece = unclaimed.fetch_add(1, Relaxed);
            if piece >= pieces {
                return Ok::<_, Stop>(done);
            }
            if tells_progress {
                host.progress(piece as f64 / pieces as f64);
            }
            let result = machine.aside(Mode::Quiet, |machine| work(machine, piece));
            if result.is_err() {
                unclaimed.fetch_max(pieces, Relaxed);
            }
            done.push((piece, result));
        }
    };
    let others = 1..threads_for(machine, pieces as u64);
    let shares = std::thread::scope(|scope| {
        // If the system refuses a thread, the rest take its share.
        let crew = others.map_while(|_| deep_thread(scope, || work_through(false)).ok());
        let (crew, own): (Vec<_>, _) = (crew.collect(), work_through(true));
        let joined = crew.into_iter().map(|thread| thread.join());
        let joined = joined.map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        joined.chain([own]).collect::<Vec<_>>()
    });
    host.progress(1.0);
    let mut done: Vec<_> =
        shares.into_iter().collect::<Eval<Vec<_>>>()?.into_iter().flatten().collect();
    done.order_by_key(|(piece, _)| *piece);
    done.into_iter().map(|(_, result)| result).collect()
}
