//! The page as the engine's host: the project is its folder, and it passes on what is printed.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use toadscript::{Diagnostic, Host, Interrupt};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::bench::File;

/// 2 GB, in pages of 64 KB.
const MOST_PAGES: usize = 1 << 15;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;

    /// The worker defines these two.
    #[wasm_bindgen(js_name = toadPrint)]
    fn print(text: &str);
    #[wasm_bindgen(js_name = toadProgress)]
    fn progress(done: f64);
}

pub struct Page {
    files: Vec<File>,
    prints: AtomicBool,
    warnings: Mutex<Vec<Diagnostic>>,
    saved: Mutex<Option<File>>,
}

impl Page {
    /// It prints nothing until it is told to.
    pub fn new(files: Vec<File>) -> Arc<Page> {
        let (prints, warnings, saved) = Default::default();
        Arc::new(Page { files, prints, warnings, saved })
    }

    pub fn set_printing(&self, prints: bool) {
        self.prints.store(prints, Relaxed);
    }

    /// The file that `:save` wrote, for the page to put in the project.
    pub fn take_saved(&self) -> Option<File> {
        self.saved.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Host for Page {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.identify(path);
        let file = self.files.iter().find(|file| self.identify(Path::new(&file.name)) == path);
        file.map(|file| file.text.clone().into_bytes()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        let name = self.identify(path).to_string_lossy().into_owned();
        if name.contains(['/', '\\', ':']) {
            return Err(io::Error::other("a project has no folders, so give just a name"));
        }
        let file = File { name, text: text.into() };
        *self.saved.lock().unwrap_or_else(PoisonError::into_inner) = Some(file);
        Ok(())
    }

    fn print(&self, text: &str) {
        if self.prints.load(Relaxed) {
            print(text);
        }
    }

    fn warn(&self, warning: &Diagnostic) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(warning.clone());
    }

    fn interrupt(&self) -> Option<Interrupt> {
        (core::arch::wasm32::memory_size::<0>() > MOST_PAGES).then_some(Interrupt::OutOfMemory)
    }

    fn progress(&self, done: f64) {
        progress(done);
    }

    fn clock(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(now() / 1000.0).ok()
    }
}
