//! `:show`: one value in full, or all the names in brief.

use super::commands::unquoted;
use super::{Prompt, code};
use crate::diagnostic::Eval;
use crate::display::{clip, one_line};
use crate::engine::answer::Body;
use crate::engine::catalog::{find_kind, in_full, look};
use crate::engine::{Answer, Failure};
use crate::program::lookup_key;
use crate::session::{Purpose, glance};
use crate::value::Data;

/// How much of a value the list of names shows.
const WIDEST_VALUE: usize = 200;

impl Prompt {
    /// Each `let` so far: a list of records, with its `name` and its `value` as one short line.
    pub fn names(&mut self) -> Result<Answer, Failure> {
        self.engine.begin();
        let loaded = self.engine.load(&code(""), Purpose::Run)?;
        let loader = self.engine.session.loader();
        let row = |name: &str, line: &str| {
            let cells = [("name", name.into()), ("value", clip(line, WIDEST_VALUE))];
            Data::Record(cells.map(|(key, text)| (key.into(), Data::Text(text))).into())
        };
        let mut rows: Vec<Data> = look(&loaded, |machine| {
            let kept = loader.kept().into_iter().filter(|(name, ..)| *name != "_");
            let rows = kept.map(|(name, global, _)| {
                let value = machine.global(global)?;
                let brief = glance::brief(machine, &value)?.filter(|_| value.as_items().is_none());
                let brief = brief.and_then(|it| it.lines().next().map(String::from));
                Ok(row(name, &one_line(&brief.unwrap_or_else(|| machine.brief(&value)))))
            });
            rows.collect::<Eval<_>>()
        })?;
        rows.extend(self.engine.session.names_set_aside().map(|name| row(name, "(set aside)")));
        Ok(self.engine.answer(Body::Listing(Data::List(rows))))
    }

    /// `typed` is code such as `hero` or `party[2]`, or an entry's name with or without its kind.
    /// `bare` is the same without quotes around it.
    pub(super) fn show(&mut self, typed: &str, bare: &str) -> Result<Answer, Failure> {
        let loaded = self.engine.load(&code(typed), Purpose::Run);
        if loaded.is_err() || typed != bare {
            let all = self.engine.browse()?;
            let (program, key) = (all.program(), lookup_key(bare));
            if let Some(&id) = program.catalog.entries.values().filter_map(|it| it.get(&key)).min()
            {
                let body = look(&all, |machine| {
                    machine.listed_entry(id).and_then(|entry| in_full(machine, &entry))
                });
                return Ok(self.engine.answer(body?));
            }
            let words = typed.split_once(' ').filter(|it| find_kind(&all.names(), it.0).is_ok());
            if let Some((kind, name)) = words {
                return self.engine.show(kind, unquoted(name.trim()));
            }
        }
        let loaded = loaded?;
        let body = look(&loaded, |machine| {
            let value = machine.seal("`:show`", |machine| machine.roll(&loaded.main()))?;
            in_full(machine, &value)
        });
        Ok(self.engine.answer(body?))
    }
}
