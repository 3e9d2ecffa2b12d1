//! Following `use` lines.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::library::{library_names, library_text};
use super::module::{Binding, Module, ModuleId};
use super::{Loader, ROOT};
use crate::diagnostic::{Fallible, Fault, FileId, Source, Span, error, join_words, reason};
use crate::host::{Host, is_script, tidy_path};
use crate::limits::CHAIN_DEPTH;
use crate::syntax::ast::{Name, Stmt, StmtKind, UseTarget};
use crate::syntax::{self, Parsed};

impl Loader {
    /// Loads what a `use` statement names into a module.
    pub(super) fn follow_use(&mut self, host: &dyn Host, module: ModuleId, stmt: &Stmt) {
        let StmtKind::Use { target, alias } = &stmt.kind else { return };
        let (loaded, span) = match target {
            UseTarget::Library(name) => {
                (self.load_library(host, &name.text, Some(name.span)), name.span)
            }
            UseTarget::File(path) => (self.load_beside(host, module, &path.text), path.span),
        };
        match loaded {
            Ok(used) => self.connect(module, used, alias.as_ref()),
            Err(fault) => {
                self.module_mut(module).is_incomplete = true;
                self.report(fault.at(span));
            }
        }
    }

    /// Loads a library or a file that the command line names.
    pub(super) fn load_named(&mut self, host: &dyn Host, name: &str) -> Fallible<ModuleId> {
        if is_script(name) {
            self.load_file(host, Path::new(name))
        } else {
            self.load_library(host, name, None)
        }
    }

    pub(super) fn connect(&mut self, module: ModuleId, used: ModuleId, alias: Option<&Name>) {
        let other = self.modules[used].clone();
        let own = self.module_mut(module);
        own.reach.extend(other.reach.iter().chain([&used]));
        own.extended.extend(other.extended.clone());
        own.is_incomplete |= other.is_incomplete;
        match alias {
            Some(alias) => {
                own.names.insert(alias.text.clone(), Binding::Alias(used, alias.span));
            }
            None => {
                own.search.retain(|id| {
                    *id != used && !other.reach.contains(id) || !other.search.contains(id)
                });
                own.search.splice(1..1, other.search.iter().copied());
            }
        }
    }

    fn load_library(
        &mut self,
        host: &dyn Host,
        name: &str,
        span: Option<Span>,
    ) -> Fallible<ModuleId> {
        let loaded = self.load_embedded(host, format!("{name}/main.toad"));
        loaded.ok_or_else(|| {
            let known = join_words(library_names().map(|name| format!("`{name}`")), "and");
            let file = if span.is_some() {
                format!("`use \"{name}.toad\"`")
            } else {
                format!("`{name}.toad`")
            };
            let fault = error("unknown-library", format!("There is no library called `{name}`."))
                .help(format!("The libraries are {known}. For a file of your own, write {file}."));
            match span {
                Some(span) => fault.suggest(name, span, library_names()),
                None => fault,
            }
        })
    }

    fn load_beside(
        &mut self,
        host: &dyn Host,
        module: ModuleId,
        written: &str,
    ) -> Fallible<ModuleId> {
        if !is_script(written) {
            let help = match library_names().any(|name| name == written) {
                true => format!("A library's name takes no quotes: `use {written}`."),
                false => "Give the file's whole name, ending in `.toad`.".into(),
            };
            let message =
                format!("`use` reads only scripts, and \"{written}\" does not end in `.toad`.");
            return Err(error("not-a-script", message).help(help));
        }
        let written = written.replace('\\', "/");
        // Windows would sign in to `//host/share` with the user's name.
        if written.starts_with("//") || written.contains("://") {
            return Err(error("remote-file", "`use` does not reach files on the network.")
                .help("Save a copy beside this script, and give that file's name."));
        }
        let path = self.modules[module].folder.join(written);
        if !self.modules[module].is_library {
            // Behind a link, `..` may lead elsewhere than it seems to.
            let tidy =
                Some(tidy_path(&path)).filter(|it| host.identify(it) == host.identify(&path));
            return self.load_file(host, &tidy.unwrap_or(path));
        }
        let inside = tidy_path(&path).to_string_lossy().replace('\\', "/");
        self.load_embedded(host, inside)
            .ok_or_else(|| unreadable(&path, &ErrorKind::NotFound.into()))
    }

    fn load_embedded(&mut self, host: &dyn Host, path: String) -> Option<ModuleId> {
        // No file of the user's has an identity that starts with this character.
        let identity = PathBuf::from(format!("\0{path}"));
        if let Some(&module) = self.by_identity.get(&identity) {
            return Some(module);
        }
        let file = self.program.sources.add(Source::new(&path, library_text(&path)?, true));
        let module = self.add_module(Path::new(&path), identity, true);
        let source = self.program.sources.get(file).clone();
        let headings = syntax::outline(file, &source.text);
        for stmt in headings.iter().filter_map(|heading| heading.as_use(&source.text)) {
            self.follow_use(host, module, &stmt);
        }
        headings.iter().for_each(|heading| self.declare_heading(module, heading));
        Some(module)
    }

    pub(super) fn load_file(&mut self, host: &dyn Host, path: &Path) -> Fallible<ModuleId> {
        let identity = host.identify(path);
        if let Some(&module) = self.by_identity.get(&identity) {
            return match self.loading.iter().position(|&open| open == module) {
                Some(start) => Err(self.use_cycle(start)),
                None => Ok(module),
            };
        }
        if self.loading.len() > CHAIN_DEPTH {
            let fault = error("too-deep", "Files use each other more than 200 deep.");
            return Err(fault.help("Have one file `use` the others directly."));
        }
        let file = self.read(host, path)?;
        let module = self.add_module(path, identity, false);
        let statements = self.parse(file);
        self.loading.push(module);
        statements.iter().for_each(|stmt| self.follow_use(host, module, stmt));
        self.loading.pop();
        let statements = self.declare_all(module, statements, false);
        self.settle_used_lets(module, &statements);
        Ok(module)
    }

    pub(super) fn read(&mut self, host: &dyn Host, path: &Path) -> Fallible<FileId> {
        self.paths.push(path.into());
        let bytes = host.read(path).map_err(|cause| unreadable(path, &cause))?;
        let name = path.display().to_string();
        let text = syntax::decode(&bytes).map_err(|mut fault| {
            fault.message = format!("{name} cannot be read. {}", fault.message);
            fault
        })?;
        Ok(self.program.sources.add(Source::new(&name, text, false)))
    }

    pub(super) fn parse(&mut self, file: FileId) -> Vec<Stmt> {
        let Parsed { statements, faults } =
            syntax::parse(file, &self.program.sources.get(file).text);
        self.found.faults.extend(faults);
        statements
    }

    fn add_module(&mut self, path: &Path, identity: PathBuf, is_library: bool) -> ModuleId {
        let id = self.modules.len();
        let folder = path.parent().unwrap_or(Path::new("")).into();
        let module =
            Module { name: path.display().to_string(), ..Module::new(id, folder, is_library) };
        self.modules.push(Arc::new(module));
        self.by_identity.insert(identity, id);
        (self.content.is_stale, self.content.root_is_last) = (true, false);
        id
    }

    /// Tells where the script being run lies, so that its `use` lines and any cycle can be found.
    pub(super) fn place_root(&mut self, path: Option<&Path>) {
        let root = self.module_mut(ROOT);
        root.folder = path.and_then(Path::parent).unwrap_or(Path::new("")).into();
        root.name = path.map(|path| path.display().to_string()).unwrap_or_default();
    }

    /// Forgets what came from the file of this name, and reads the user's other files again.
    pub(super) fn reload_files(&mut self, host: &dyn Host, name: &str) {
        let (sources, modules) = (self.program.sources.clone(), self.modules.clone());
        let is_stale = |span: Span| sources.get(span.file).name == name;
        let stays = |id: &ModuleId| *id == ROOT || modules[*id].is_library;
        self.by_identity.retain(|_, id| stays(id));
        (0..modules.len()).filter(|id| !stays(id)).for_each(|id| self.module_mut(id).decls.clear());
        for &decl in &modules[ROOT].decls {
            self.decls[decl].is_retired |= is_stale(self.decls[decl].span);
        }
        let root = self.module_mut(ROOT);
        root.search.retain(stays);
        root.reach.retain(stays);
        root.names.retain(|_, binding| !matches!(binding, Binding::Alias(..)));
        self.root_uses.retain(|(_, stmt)| !is_stale(stmt.span));
        for (folder, stmt) in self.root_uses.clone() {
            self.module_mut(ROOT).folder = folder;
            self.follow_use(host, ROOT, &stmt);
        }
    }

    fn use_cycle(&self, start: usize) -> Box<Fault> {
        let open = &self.loading[start..];
        let names: Vec<_> =
            open.iter().chain(&open[..1]).map(|&id| self.modules[id].name.as_str()).collect();
        error("use-cycle", format!("These files go round in a circle: {}.", names.join(" uses ")))
            .help("Move what they share into a file of its own, and `use` that from each.")
    }
}

fn unreadable(path: &Path, cause: &std::io::Error) -> Box<Fault> {
    let name = path.display();
    let (message, help) = match cause.kind() {
        ErrorKind::NotFound => (
            format!("There is no file {name}."),
            "Check its spelling and its folder. A `use` starts from the folder of the file that it is in.",
        ),
        ErrorKind::PermissionDenied => {
            (format!("You are not allowed to read {name}."), "Check the file's permissions.")
        }
        ErrorKind::IsADirectory => (format!("{name} is a folder."), "Name a script inside it."),
        _ => (
            format!("{name} cannot be read: {}.", reason(cause)),
            "Check that it is an ordinary file.",
        ),
    };
    error("unreadable-file", message).help(help)
}
