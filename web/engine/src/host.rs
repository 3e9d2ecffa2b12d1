//! The page as the engine's host: it has no files, and passes on what is printed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use toadscript::{Host, Interrupt};
use wasm_bindgen::prelude::wasm_bindgen;

/// 2 GB, in pages of 64 KB.
const MOST_PAGES: usize = 1 << 15;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;

    /// The worker defines this.
    #[wasm_bindgen(js_name = toadPrint)]
    fn print(text: &str);
}

pub struct Page {
    deadline: f64,
    prints: AtomicBool,
}

impl Page {
    /// Prints nothing, and stops a script after so many milliseconds.
    pub fn quiet(patience: f64) -> Arc<Page> {
        Arc::new(Page { deadline: now() + patience, prints: AtomicBool::new(false) })
    }

    pub fn printing() -> Arc<Page> {
        let page = Page::quiet(f64::INFINITY);
        page.start_printing();
        page
    }

    pub fn start_printing(&self) {
        self.prints.store(true, Relaxed);
    }
}

impl Host for Page {
    fn print(&self, text: &str) {
        if self.prints.load(Relaxed) {
            print(text);
        }
    }

    fn interrupt(&self) -> Option<Interrupt> {
        if core::arch::wasm32::memory_size::<0>() > MOST_PAGES {
            return Some(Interrupt::OutOfMemory);
        }
        (self.deadline.is_finite() && now() > self.deadline).then_some(Interrupt::TimedOut)
    }
}
