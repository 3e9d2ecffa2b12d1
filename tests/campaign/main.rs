//! Campaigns and the prompt: through the Rust API with files in memory, and through the command.

mod command;
#[path = "../common/mod.rs"]
mod common;
mod edits;
mod prompt;
mod values;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use toadscript::{Diagnostic, Engine, Failure, Host, Prompt, Settings};

/// Files in memory, and a record of what was printed or warned of.
#[derive(Default)]
struct Desk {
    files: Mutex<HashMap<PathBuf, String>>,
    heard: Mutex<String>,
}

impl Host for Desk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let text = self.files.lock().unwrap().get(&self.identify(path)).cloned();
        text.map(String::into_bytes).ok_or(io::ErrorKind::NotFound.into())
    }

    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        self.files.lock().unwrap().insert(path.into(), text.into());
        Ok(())
    }

    fn print(&self, text: &str) {
        *self.heard.lock().unwrap() += &format!("{text}\n");
    }

    fn warn(&self, warning: &Diagnostic) {
        self.print(&warning.to_string());
    }
}

/// A prompt at a desk.
struct Table {
    desk: Arc<Desk>,
    prompt: Prompt,
}

impl Table {
    /// A new campaign that uses `rules.toad`.
    fn with_rules(rules: &str) -> Table {
        let desk = Arc::<Desk>::default();
        desk.write(Path::new("rules.toad"), rules).unwrap();
        let mut settings = Settings::default();
        settings.uses = vec!["rules.toad".into()];
        let prompt = Prompt::open(Engine::new(desk.clone(), settings), "", Path::new("")).unwrap();
        Table { desk, prompt }
    }

    fn write(&mut self, name: &str, text: &str) -> &mut Table {
        self.desk.write(Path::new(name), text).unwrap();
        self
    }

    fn open(&self, campaign: &str) -> Result<Table, Failure> {
        let engine = Engine::new(self.desk.clone(), Settings::default());
        Ok(Table {
            desk: self.desk.clone(),
            prompt: Prompt::open(engine, campaign, Path::new(""))?,
        })
    }

    #[track_caller]
    fn next_evening(&self) -> Table {
        self.open(&self.prompt.campaign().unwrap()).unwrap_or_else(|failure| panic!("{failure}"))
    }

    /// Types each line, and gives the reply to the last.
    #[track_caller]
    fn types(&mut self, lines: &str) -> String {
        let mut last = String::new();
        for line in lines.lines() {
            match self.prompt.take(line) {
                Ok(reply) => last = reply.text(),
                Err(failure) => panic!("`{line}` failed:\n{failure}"),
            }
        }
        last
    }

    #[track_caller]
    fn fails(&mut self, line: &str) -> String {
        self.prompt.take(line).unwrap_err().to_string()
    }

    /// What has been printed or warned of since the last time.
    fn heard(&self) -> String {
        std::mem::take(&mut self.desk.heard.lock().unwrap())
    }

    #[track_caller]
    fn hears(&self, words: &[&str]) {
        let heard = self.heard();
        assert!(words.iter().all(|word| heard.contains(word)), "{words:?} in:\n{heard}");
    }
}
