//! The commands that take a SOURCE: `run`, `roll`, `explain`, `odds` and `sim`.

use std::path::Path;
use std::sync::Arc;

use clap::CommandFactory;

use super::args::{Chart, Cli, ExplainArgs, OddsArgs, RollArgs, RunArgs, SimArgs, Source};
use super::watch::maybe_watch;
use super::{Console, Context, Done, Fail, files};
use crate::diagnostic::{Fallible, Fault, error, nearest};
use crate::engine::{Answer, Failure, Question, Script};
use crate::host::Host;

pub(super) fn run(console: &Arc<Console>, args: &RunArgs, is_implied: bool) -> Done {
    let word = &args.source.source;
    let mistyped = || mistyped_command(word).filter(|_| is_implied).map(Fail::Usage);
    if !args.source.rest.is_empty()
        && let Some(fail) = mistyped()
    {
        return Err(fail);
    }
    let script = only_script(console, &args.source)?;
    maybe_watch(console, args.watch, || {
        let mut context = Context::new(console, &args.shared);
        match context.engine.run(&script) {
            Ok(answer) => context.print(&answer, args.csv),
            Err(failure) if is_unreadable(&failure) && meant_file(word).is_none() => {
                Err(mistyped().unwrap_or(failure.into()))
            }
            Err(failure) => Err(clarify(failure, [word])),
        }
    })
}

pub(super) fn roll(context: &mut Context, args: &RollArgs) -> Done {
    let script = only_script(&context.console, &args.source)?;
    let console = context.console.clone();
    // With `-n` the JSON is a list, which must wait until no roll can fail any more.
    let mut documents = Vec::new();
    for _ in 0..args.times.unwrap_or(1) {
        let answer =
            context.engine.roll(&script).map_err(|it| clarify(it, [&args.source.source]))?;
        match args.times {
            Some(_) if console.json => documents.push(answer.json()),
            _ => context.print(&answer, false)?,
        }
        if console.output.is_closed() {
            break;
        }
        if let Some(reason) = args.times.and_then(|_| console.interrupt()) {
            return Err(reason.fault().into());
        }
    }
    if !documents.is_empty() {
        console.output.line(&format!("[{}]", documents.join(",")));
    }
    Ok(())
}

pub(super) fn explain(context: &mut Context, args: &ExplainArgs) -> Done {
    let answer = context.engine.explain(&only_script(&context.console, &args.source)?);
    context.print(&answer.map_err(|failure| clarify(failure, [&args.source.source]))?, false)
}

pub(super) fn odds(console: &Arc<Console>, args: &OddsArgs) -> Done {
    let question = question(console, &args.chart)?;
    let question = if args.fractions { question.fractions() } else { question };
    let question = if args.best { question.best() } else { question };
    let question = if args.best_lowest { question.best_lowest() } else { question };
    maybe_watch(console, args.watch, || {
        let mut context = Context::new(console, &args.shared);
        console.watchdog.expect_progress();
        let answer = context.engine.odds(&question);
        present(&context, answer, &args.chart)
    })
}

pub(super) fn sim(context: &mut Context, args: &SimArgs) -> Done {
    let question = question(&context.console, &args.chart)?;
    if let Some(threads) = args.threads {
        context.engine.set_threads(threads);
    }
    context.console.watchdog.expect_progress();
    // These two ask many times over, and need less precision of each answer.
    let asks_often = args.chart.reach.is_some() || args.chart.vary.is_some();
    let trials = args.trials.unwrap_or(if asks_often { 10_000 } else { 100_000 });
    let answer = context.engine.simulate(&question, trials);
    present(context, answer, &args.chart)
}

/// Refuses, before any work is done, to save a chart over a file that is something else.
pub(super) fn check_chart_path(path: Option<&Path>) -> Done {
    let Some(path) = path else { return Ok(()) };
    if files::is_script(path) {
        let message = format!("The chart would be saved over the script `{}`.", path.display());
        let help = "Give `--svg` a name for the picture, as in `--svg chart.svg`.";
        return Err(Fail::Usage(error("usage", message).help(help)));
    }
    Ok(files::keep_other_file(path, "chart", &[crate::report::CHART_MARK])?)
}

fn question(console: &Console, chart: &Chart) -> Result<Question, Fail> {
    check_chart_path(chart.svg.as_deref())?;
    if chart.sources.iter().any(|word| word != "-" && is_operator(word)) {
        return Err(unquoted(&chart.sources));
    }
    let (first, others) = chart.sources.split_first().ok_or(Fail::Reported(2))?;
    let mut question = Question::new(first, script(console, first)?);
    for source in others {
        question = question.beside(source, script(console, source)?);
    }
    for (name, list) in &chart.sweeps {
        question = question.for_each(name, list);
    }
    Ok(match chart {
        Chart { reach: Some(figure), .. } => question.reach(*figure),
        Chart { vary: Some(name), by, .. } => question.vary(name.trim(), by.unwrap_or(1.0)),
        Chart { at_least: true, .. } => question.at_least(),
        Chart { at_most: true, .. } => question.at_most(),
        Chart { mean: true, .. } => question.mean(),
        _ => question,
    })
}

fn present(context: &Context, answer: Result<Answer, Failure>, chart: &Chart) -> Done {
    let answer = answer.map_err(|failure| clarify(failure, &chart.sources))?;
    if let Some(path) = &chart.svg {
        files::write_file(path, answer.svg()?.as_bytes())?;
    }
    context.print(&answer, chart.csv)
}

fn script(console: &Console, source: &str) -> Fallible<Script> {
    match Path::new(source) {
        path if files::is_stdin(path) => files::stdin_script(console),
        path if files::is_script(path) => Ok(Script::file(path)),
        _ => Ok(Script::code(source)),
    }
}

fn only_script(console: &Console, source: &Source) -> Result<Script, Fail> {
    let Some(second) = source.rest.first() else { return Ok(script(console, &source.source)?) };
    if files::is_script(Path::new(&source.source)) && files::is_script(Path::new(second)) {
        let help = format!("To load another file first, write `--use {}`.", source.source);
        return Err(Fail::Usage(error("usage", "Only one script runs at a time.").help(help)));
    }
    Err(unquoted(&[std::slice::from_ref(&source.source), &source.rest].concat()))
}

fn is_operator(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| "+-*/<>=!".contains(letter))
}

fn unquoted(words: &[String]) -> Fail {
    let fault = error("usage", format!("The script arrived as {} separate words.", words.len()));
    let whole = words.join(" ");
    let quote = if whole.contains('"') { '\'' } else { '"' };
    Fail::Usage(fault.help(format!("Put quotes around all of it: {quote}{whole}{quote}")))
}

/// Whether a word failed before it could run, as a word that was never meant as code does.
fn is_unreadable(failure: &Failure) -> bool {
    failure.diagnostics().iter().any(|it| it.is_error() && it.file() == Some("<code>"))
}

/// A source is tried as code first. If that fails, and it names a file, the file was meant.
fn clarify<'s>(failure: Failure, sources: impl IntoIterator<Item = &'s String>) -> Fail {
    let is_quoted = |source: &&String| {
        let mut words = failure.diagnostics().iter().filter_map(|it| it.span());
        words.any(|span| span.end as usize <= source.len())
    };
    let suspects = sources.into_iter().filter(|_| is_unreadable(&failure)).filter(is_quoted);
    let meant = suspects.into_iter().find_map(|source| meant_file(source));
    meant.map_or(failure.into(), Fail::from)
}

fn meant_file(source: &str) -> Option<Box<Fault>> {
    let (path, with_ending) = (Path::new(source), format!("{source}.toad"));
    if files::is_script(path) {
        None
    } else if Path::new(&with_ending).is_file() {
        let fault = error("not-a-script", format!("`{source}` was read as code, not as a file."));
        Some(fault.help(format!("Give the file's whole name: `{with_ending}`.")))
    } else if path.is_dir() {
        let fault = error("not-a-script", format!("`{source}` is a folder, not a script."));
        Some(fault.help("Name one of its `.toad` files, or use `toad test` or `toad check`."))
    } else {
        path.is_file().then(|| files::not_a_script(path))
    }
}

fn mistyped_command(word: &str) -> Option<Box<Fault>> {
    const OTHER_NAMES: [(&str, &str); 6] = [
        ("simulate", "sim"),
        ("format", "fmt"),
        ("version", "--version"),
        ("ls", "list"),
        ("docs", "doc"),
        ("lint", "check"),
    ];
    if !word.chars().all(char::is_alphabetic) {
        return None;
    }
    let cli = Cli::command();
    let commands = cli.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    let other_name = OTHER_NAMES.iter().find(|(other, _)| *other == word).map(|it| it.1);
    let meant = other_name.or_else(|| nearest(word, commands))?;
    let fault = error("usage", format!("There is no command called `{word}`."));
    Some(fault.help(format!("Did you mean `toad {meant}`? `toad help` lists them all.")))
}
