//! Sharing a simulation among threads, each with a machine of its own.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::portable::{Portable, Unpacker};
use super::scene::{Scene, threads_for};
use super::trials::{Failure, Halt, Job, Seen};
use super::watch::Watch;
use crate::diagnostic::Fallible;
use crate::eval::Machine;
use crate::host::Host;
use crate::limits::deep_thread;
use crate::sorting::OrderBy;
use crate::value::{Roll, Value};

/// A simulation that ends sooner than this is not worth starting a thread for.
const SOLO_TIME: Duration = Duration::from_micros(500);

type Report = Result<Vec<Seen<Portable>>, Failure>;

/// Runs a job on as many threads as the machine may use.
pub(super) fn run(machine: &mut Machine, roll: &Rc<Roll>, job: &Job) -> Result<Vec<Seen>, Halt> {
    let briefing = Briefing::of(machine, roll, job)?;
    let threads = threads_for(machine, job.blocks);
    let host = machine.setup.host;
    let mut thousandths = 0;
    let tell_progress = |block: u64| {
        let done = block as f64 / job.blocks as f64;
        if std::mem::replace(&mut thousandths, (done * 1000.0) as u32) != thousandths {
            host.progress(done);
        }
    };
    let reports = if threads < 2 {
        vec![briefing.work(tell_progress)]
    } else {
        briefing.work_together(threads - 1, tell_progress)
    };
    host.progress(1.0);
    gather(machine, reports)
}

fn gather(machine: &mut Machine, mut reports: Vec<Report>) -> Result<Vec<Seen>, Halt> {
    // The earliest failure is the one that a single thread would have met.
    reports.order_by_key(|report| report.as_ref().err().map_or(u64::MAX, |failure| failure.block));
    let mut unpacker = Unpacker::new(machine);
    let mut all = Vec::new();
    for report in reports {
        for Seen { value, count, first_trial } in report.map_err(|failure| failure.halt)? {
            all.push(Seen { value: unpacker.unpack(&value)?, count, first_trial });
        }
    }
    Ok(all)
}

/// All that a thread needs to take part in a simulation.
pub(super) struct Briefing<'a> {
    pub scene: Scene<'a>,
    pub job: &'a Job,
    roll: Portable,
}

impl<'a> Briefing<'a> {
    fn of<'p: 'a>(machine: &Machine<'p>, roll: &Rc<Roll>, job: &'a Job) -> Fallible<Briefing<'a>> {
        let roll = Portable::pack(&Value::Roll(roll.clone()))?;
        Ok(Briefing { scene: Scene::of(machine)?, job, roll })
    }

    /// Works on this thread, and calls in the others once the job proves long enough.
    fn work_together(&self, others: usize, mut starting: impl FnMut(u64)) -> Vec<Report> {
        std::thread::scope(|scope| {
            let (began, mut crew) = (Instant::now(), None);
            let own = self.work(|block| {
                if crew.is_none() && began.elapsed() > SOLO_TIME {
                    // If the system refuses a thread, the rest take its share.
                    let started =
                        (0..others).map_while(|_| deep_thread(scope, || self.work(|_| {})).ok());
                    crew = Some(started.collect::<Vec<_>>());
                }
                starting(block);
            });
            let joined = crew.into_iter().flatten().map(|thread| thread.join());
            let reports =
                joined.map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            reports.chain([own]).collect()
        })
    }

    fn work(&self, mut starting: impl FnMut(u64)) -> Report {
        let watch = Watch::new(self);
        let outside_trials = |fault| Failure { block: 0, halt: Halt::Fault(fault) };
        let (mut machine, roll) = self.machine(&watch).map_err(outside_trials)?;
        let seen = self.job.work_on(&mut machine, &roll, |block| {
            watch.begin(block);
            starting(block);
        });
        let seen = seen.map_err(|failure| watch.explain(failure))?;
        let pack = |Seen { value, count, first_trial }| {
            Portable::pack(&value).map(|value| Seen { value, count, first_trial })
        };
        seen.into_iter().map(pack).collect::<Fallible<_>>().map_err(outside_trials)
    }

    /// A machine that stands where the simulation was asked for, and the Roll to sample.
    pub fn machine<'m>(&'m self, host: &'m dyn Host) -> Fallible<(Machine<'m>, Rc<Roll>)> {
        self.scene.machine(host, |unpacker| unpacker.unpack_roll(&self.roll))
    }
}
