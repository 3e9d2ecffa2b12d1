//! `toad list`, `toad show` and `toad doc`.

use std::sync::Arc;

use super::args::{DocArgs, ListArgs, ShowArgs};
use super::{Console, Context, Done, Fail};
use crate::diagnostic::error;
use crate::display;
use crate::engine::{Engine, find_kind};
use crate::program::lookup_key;

pub(super) fn list(context: &mut Context, args: &ListArgs) -> Done {
    let answer = context.engine.list(args.kind.as_deref())?;
    context.print(&answer, args.csv)
}

pub(super) fn show(context: &mut Context, args: &ShowArgs) -> Done {
    match context.engine.show(&args.kind, &args.name.join(" ")) {
        Ok(answer) => context.print(&answer, false),
        Err(failure) => Err(half_named(&mut context.engine, args).unwrap_or(failure.into())),
    }
}

/// The fault of giving only a kind, or only an entry's name. A later library may give that name to
/// another kind too, so it is not taken alone.
fn half_named(engine: &mut Engine, args: &ShowArgs) -> Option<Fail> {
    let loaded = engine.browse().ok()?;
    let (program, kind) = (loaded.program(), &args.kind);
    let help = if find_kind(&loaded.names(), kind).is_ok() {
        args.name.is_empty().then(|| format!("`toad list {kind}` gives the names."))?
    } else {
        let key = lookup_key(&format!("{kind} {}", args.name.join(" ")));
        let entry =
            &program[*program.catalog.entries.values().filter_map(|all| all.get(&key)).min()?];
        format!("Write `toad show {} \"{}\"`.", program[entry.kind].name, entry.name)
    };
    Some(Fail::Usage(error("usage", "`toad show` needs a kind and a name.").help(help)))
}

pub(super) fn doc(console: &Arc<Console>, mut args: DocArgs) -> Done {
    args.shared.uses.extend(args.reference.clone());
    let mut context = Context::new(console, &args.shared);
    let page = match args.reference.as_deref() {
        Some("builtins") => Engine::builtin_reference(),
        Some(library) => context.engine.reference(library)?,
        None => {
            let answer = context.engine.doc(args.name.as_deref())?;
            return context.print(&answer, false);
        }
    };
    console.output.write(&display::safe(&page));
    Ok(())
}
