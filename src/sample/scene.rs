//! What another thread needs in order to stand where a machine stands.

use super::portable::{Portable, Unpacker};
use crate::diagnostic::Fallible;
use crate::dice::Chance;
use crate::eval::{GlobalState, Machine, Setup, WorldKey};
use crate::host::Host;
use crate::program::Program;

const MOST_THREADS: usize = 256;

/// How many threads may share so many pieces of work.
pub(super) fn threads_for(machine: &Machine, pieces: u64) -> usize {
    let most = if cfg!(target_arch = "wasm32") { 1 } else { MOST_THREADS };
    machine.setup.threads.min(most).min(pieces.try_into().unwrap_or(most))
}

/// A machine's program, its world, and the top-level `let`s that it has worked out.
pub(super) struct Scene<'a> {
    program: &'a Program,
    pub setup: Setup<'a>,
    world: WorldKey,
    globals: Vec<PortableGlobal>,
}

enum PortableGlobal {
    Unknown,
    Computing,
    Known { value: Portable, rolled: bool },
}

impl<'a> Scene<'a> {
    pub fn of<'p: 'a>(machine: &Machine<'p>) -> Fallible<Scene<'a>> {
        let pack = |state: &GlobalState| {
            Ok(match state {
                GlobalState::Unknown => PortableGlobal::Unknown,
                GlobalState::Computing => PortableGlobal::Computing,
                GlobalState::Known { value, rolled } => {
                    PortableGlobal::Known { value: Portable::pack(value)?, rolled: *rolled }
                }
            })
        };
        Ok(Scene {
            program: machine.program,
            setup: machine.setup,
            world: machine.world(),
            globals: machine.globals.iter().map(pack).collect::<Fallible<_>>()?,
        })
    }

    /// A new machine in this scene, and whatever `bring` unpacks for it.
    pub fn machine<'m, T>(
        &'m self,
        host: &'m dyn Host,
        bring: impl FnOnce(&mut Unpacker) -> Fallible<T>,
    ) -> Fallible<(Machine<'m>, T)> {
        let setup = Setup { host, threads: 1, ..self.setup };
        // Trials bring their own chance.
        let mut machine = Machine::new(self.program, setup, Chance::seeded(0), Vec::new());
        machine.share_memory(self.setup.threads.min(MOST_THREADS));
        let mut unpacker = Unpacker::new(&mut machine);
        let brought = bring(&mut unpacker)?;
        let unpack = |global: &PortableGlobal| {
            Ok(match global {
                PortableGlobal::Unknown => GlobalState::Unknown,
                PortableGlobal::Computing => GlobalState::Computing,
                PortableGlobal::Known { value, rolled } => {
                    GlobalState::Known { value: unpacker.unpack(value)?, rolled: *rolled }
                }
            })
        };
        machine.globals = self.globals.iter().map(unpack).collect::<Fallible<_>>()?;
        machine.set_world(self.world);
        Ok((machine, brought))
    }
}
