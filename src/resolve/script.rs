//! Resolving the script that is run, with what the command line adds to it.

use std::path::{Path, PathBuf};

use super::code::{Resolver, Storage};
use super::declare::TopStatement;
use super::module::{Lets, ModuleId, Target};
use super::{Found, Loader, ROOT};
use crate::diagnostic::{Fallible, FileId, Source, Span, did_you_mean, error, join_words};
use crate::host::{Host, is_script};
use crate::program::{CodeId, Constant, ExprKind, GlobalId, OptionId, Slot, Type, WorldId};
use crate::syntax::ast::{self, StmtKind};
use crate::syntax::{self, TokenKind};

/// A script to resolve. Without a text, it is read from its path.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub path: Option<PathBuf>,
    pub name: String,
    pub text: Option<String>,
    /// `let` lines that stand in front of it.
    pub preamble: String,
}

pub(crate) struct Request<'a> {
    pub input: &'a Input,
    pub uses: &'a [String],
    pub world: Option<&'a str>,
    pub options: &'a [(String, String)],
    /// Its names are kept for later inputs.
    pub keeps: bool,
    /// Its `let`s are wanted even if nothing reads them.
    pub wants_lets: bool,
    /// Every declaration of every library is wanted, and so are the links between names.
    pub wants_all: bool,
    /// It is to be checked, so the trials of its entries and worlds are wanted.
    pub wants_trials: bool,
    /// How many threads may work at once; 0 means one for each core.
    pub threads: usize,
}

#[derive(Default)]
pub(crate) struct Main {
    pub code: CodeId,
    pub tests: Vec<(String, CodeId)>,
    /// The globals of its own `let`s, in order.
    pub lets: Vec<GlobalId>,
    /// The top-level names that it makes, and the kept ones that it may use.
    pub exports: Vec<Export>,
    /// The first source that was read for it.
    pub first_file: FileId,
}

#[derive(Clone, Debug)]
pub(crate) struct Export {
    pub name: String,
    pub span: Span,
    pub ty: Type,
    /// Its slot in the script's frame, or else its global.
    pub place: Result<Slot, GlobalId>,
}

impl Loader {
    /// Adds a script to the root module. What goes wrong is in `found.faults`.
    pub fn resolve(&mut self, host: &dyn Host, request: &Request) -> Main {
        self.found = Found::default();
        self.keeps_links = request.wants_all;
        self.threads = request.threads;
        self.program.is_growing = request.keeps;
        let first_file = self.next_file();
        let Some(input) = self.read_input(host, request) else {
            return Main { first_file, ..Main::default() };
        };
        let reloads = request.keeps && request.input.path.is_some();
        if reloads {
            self.reload_files(host, &request.input.name);
        }
        self.make_way_for(&input, request.keeps, reloads);
        self.place_root(request.input.path.as_deref());
        self.follow_root_uses(host, request, &input);
        self.resolve_statements(host, request, input, first_file)
    }

    /// Declares and resolves statements whose `use` lines have been followed.
    pub(super) fn resolve_statements(
        &mut self,
        host: &dyn Host,
        request: &Request,
        input: Vec<ast::Stmt>,
        first_file: FileId,
    ) -> Main {
        let statements = self.declare_all(ROOT, input, true);
        if request.keeps {
            self.mentions.note(&self.decls, &self.program.sources);
        }
        let draft = self.draft_script(ROOT, &statements);
        self.program.home_world = None;
        let world_file = self.load_world_file(host, request.world);
        for module in 0..self.modules.len() {
            if request.wants_all || !self.modules[module].is_library {
                self.want_declarations(module);
            }
        }
        self.want_lets(request);
        self.set_options(request.options);
        self.link();
        self.choose_world(request.world, world_file);
        let is_global =
            |(_, decl): &TopStatement| decl.is_some_and(|decl| self.decls[decl].is_wanted);
        let script = match statements.iter().any(is_global) {
            true => Resolver::new(self, ROOT, Lets::None).script(&statements),
            false => draft,
        };
        self.link();
        if request.wants_trials && self.found.has_new_content {
            self.want_trials();
            self.link();
        }
        self.report_unknown_methods();
        self.found.user_code.push((script.code, false));
        let export = |(name, var): (String, super::code::Var)| {
            let place = match var.storage {
                Storage::Local(slot) => Ok(slot),
                Storage::Global(global) => Err(global),
            };
            Export { name, span: var.span, ty: var.ty, place }
        };
        let exports = script.vars.into_iter().map(export).collect();
        Main {
            code: script.code,
            tests: self.tests(),
            lets: self.wanted_lets(&statements),
            exports,
            first_file,
        }
    }

    pub(super) fn read_input(
        &mut self,
        host: &dyn Host,
        request: &Request,
    ) -> Option<Vec<ast::Stmt>> {
        let input = request.input;
        let file = match (&input.text, &input.path) {
            (Some(text), _) => {
                syntax::decode(text.as_bytes()).map(|text| self.add_text(&input.name, text))
            }
            (None, path) => self.read(host, path.as_deref().unwrap_or(Path::new(""))),
        };
        let file = self.attempt(file)?;
        let mut statements = Vec::new();
        if !input.preamble.is_empty() {
            let preamble = self.add_text("<--for>", input.preamble.clone());
            statements = self.parse(preamble);
        }
        statements.append(&mut self.parse(file));
        let is_new = self.modules[ROOT].reach.is_empty();
        if is_new
            && request.uses.is_empty()
            && input.path.is_none()
            && self.may_need_library(request, file)
        {
            self.use_named(host, "toad");
        }
        Some(statements)
    }

    fn add_text(&mut self, name: &str, text: String) -> FileId {
        self.program.sources.add(Source::new(name, text, false))
    }

    /// False for code that names nothing but built-ins, such as `3d6`, which then starts at once.
    fn may_need_library(&self, request: &Request, file: FileId) -> bool {
        let text = &self.program.sources.get(file).text;
        let is_foreign = |token: &syntax::Token| {
            matches!(token.kind, TokenKind::Name | TokenKind::Keyword)
                && crate::program::Builtin::named(&text[token.range.clone()]).is_none()
        };
        let has_extras = request.world.is_some()
            || !request.options.is_empty()
            || !request.input.preamble.is_empty();
        request.keeps
            || request.wants_all
            || has_extras
            || syntax::tokens(text).iter().any(is_foreign)
    }

    fn use_named(&mut self, host: &dyn Host, name: &str) {
        let loaded = self.load_named(host, name);
        match self.attempt(loaded) {
            Some(used) if self.reaches(ROOT, used) => {}
            Some(used) => self.connect(ROOT, used, None),
            None => self.module_mut(ROOT).is_incomplete = true,
        }
    }

    pub(super) fn follow_root_uses(
        &mut self,
        host: &dyn Host,
        request: &Request,
        input: &[ast::Stmt],
    ) {
        let identity = request.input.path.as_deref().map(|path| host.identify(path));
        if let Some(identity) = identity.clone().filter(|_| !request.keeps) {
            self.by_identity.insert(identity, ROOT);
        }
        self.loading.push(ROOT);
        for name in request.uses {
            if !is_script(name) || Some(host.identify(Path::new(name))) != identity {
                self.use_named(host, name);
            }
        }
        for stmt in input.iter().filter(|stmt| matches!(stmt.kind, StmtKind::Use { .. })) {
            self.follow_use(host, ROOT, stmt);
            self.root_uses.push((self.modules[ROOT].folder.clone(), stmt.clone()));
        }
        self.loading.pop();
    }

    /// Resolves a module's statements with every `let` as a local, and so finds those assigned.
    fn draft_script(
        &mut self,
        module: ModuleId,
        statements: &[TopStatement],
    ) -> super::code::Script {
        for (stmt, decl) in statements {
            if let (
                StmtKind::Let { pattern: ast::Pattern::Name(name), ty: Some(ty), .. },
                Some(_),
            ) = (&stmt.kind, decl)
            {
                let ty = self.optional_type(module, Some(ty));
                self.module_mut(module).lets.entry(name.text.clone()).and_modify(|top| top.ty = ty);
            }
        }
        let script = Resolver::new(self, module, Lets::None).script(statements);
        let own = self.module_mut(module);
        for (name, var) in &script.vars {
            if let Some(top) = own.lets.get_mut(name).or(own.kept.get_mut(name)) {
                top.assigned = top.assigned.or(script.assigned.get(&var.storage).copied());
            }
        }
        script
    }

    /// A used file's `let`s count whether or not anything reads them; its statements do not run.
    pub(super) fn settle_used_lets(&mut self, module: ModuleId, statements: &[TopStatement]) {
        self.draft_script(module, statements);
        self.want_unassigned_lets(module);
    }

    fn want_unassigned_lets(&mut self, module: ModuleId) {
        let lets = self.modules[module].lets.values();
        let mut decls: Vec<_> =
            lets.filter(|top| top.assigned.is_none()).filter_map(|top| top.decl).collect();
        decls.sort_unstable();
        decls.into_iter().for_each(|decl| self.want(decl));
    }

    fn want_lets(&mut self, request: &Request) {
        for module in 0..self.modules.len() {
            if request.wants_all || module == ROOT && request.wants_lets {
                self.want_unassigned_lets(module);
            }
        }
    }

    fn wanted_lets(&self, statements: &[TopStatement]) -> Vec<GlobalId> {
        let decls = statements
            .iter()
            .filter_map(|(_, decl)| Some(&self.decls[(*decl)?]))
            .filter(|decl| decl.is_wanted);
        decls
            .filter_map(
                |decl| if let Target::Let(global) = decl.target { Some(global) } else { None },
            )
            .collect()
    }

    fn tests(&self) -> Vec<(String, CodeId)> {
        let test = |decl: &super::module::Decl| match (&decl.syntax.as_ref()?.kind, decl.target) {
            (StmtKind::Test { name, .. }, Target::Test(code)) => Some((name.text.clone(), code)),
            _ => None,
        };
        self.modules[ROOT].unsettled().iter().filter_map(|&decl| test(&self.decls[decl])).collect()
    }

    fn load_world_file(&mut self, host: &dyn Host, world: Option<&str>) -> Option<ModuleId> {
        let name = world?;
        self.want_worlds();
        let loaded = is_script(name).then(|| self.load_file(host, Path::new(name)))?;
        self.attempt(loaded)
    }

    fn choose_world(&mut self, name: Option<&str>, file: Option<ModuleId>) {
        let chosen = match (name, file) {
            (Some(name), Some(module)) => self.only_world(name, module),
            (Some(name), None)
                if !is_script(name) && !self.broken.contains(&crate::program::lookup_key(name)) =>
            {
                self.program.find_world(name).ok_or_else(|| self.program.no_world(name))
            }
            _ => return,
        };
        self.program.home_world = self.attempt(chosen);
    }

    fn only_world(&self, file: &str, module: ModuleId) -> Fallible<WorldId> {
        let targets = self.modules[module].decls.iter().map(|&decl| self.decls[decl].target);
        let worlds: Vec<_> = targets
            .filter_map(|t| if let Target::World(world) = t { Some(world) } else { None })
            .collect();
        match worlds[..] {
            [world] => Ok(world),
            [] => Err(error("which-world", format!("{file} declares no world."))
                .help("Declare one as `world \"Name\" { … }`.")),
            [first, ..] => {
                let names = worlds.iter().map(|&world| format!("\"{}\"", self.program[world].name));
                let names = join_words(names, "and");
                let first = &self.program[first].name;
                Err(error("which-world", format!("{file} declares several worlds: {names}."))
                    .help("Load the file, and choose one world by its name.")
                    .command_help(format!("Choose one, as in `--use {file} --world \"{first}\"`.")))
            }
        }
    }

    fn set_options(&mut self, options: &[(String, String)]) {
        self.program.overrides.clear();
        for (name, value) in options {
            let set = self
                .option_named(name)
                .and_then(|option| Ok((option, self.option_value(option, value)?)));
            let set = self.attempt(set);
            self.program.overrides.extend(set);
        }
    }

    /// An option that the script sees, or else one of any file that is loaded.
    fn option_named(&mut self, name: &str) -> Fallible<OptionId> {
        let part = |text: &str| ast::Name { text: text.trim().into(), span: Span::default() };
        let path: Vec<_> = name.split('.').map(part).collect();
        let is_option = |target: Target| matches!(target, Target::Option(_));
        let keeps_links = std::mem::take(&mut self.keeps_links);
        let found =
            (0..self.modules.len()).find_map(|module| self.declaration(module, &path, is_option));
        self.keeps_links = keeps_links;
        if let Some(Target::Option(option)) = found {
            return Ok(option);
        }
        let near =
            did_you_mean(name, self.program.options.iter().map(|option| option.name.as_str()));
        let fault = error("unknown-option", format!("There is no option called `{name}` to set."));
        Err(fault
            .help("Only what is declared as `option name = …` can be set.")
            .command_help("`toad list options` shows those there are.")
            .maybe_help(near))
    }

    /// A shell eats quotes, so the value for an option that holds a text needs none.
    fn option_value(&mut self, option: OptionId, value: &str) -> Fallible<CodeId> {
        self.link();
        let default = &self.program[self.program[option].default].body.kind;
        let is_text = matches!(default, ExprKind::Constant(Constant::Text(_)))
            && !value.starts_with(['"', '\'']);
        let file =
            self.add_text("<--set>", if is_text { syntax::quote(value) } else { value.into() });
        let value = syntax::parse_expression(file, &self.program.sources.get(file).text)?;
        Ok(Resolver::new(self, ROOT, Lets::All).expression(&value))
    }
}
