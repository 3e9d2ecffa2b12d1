//! The `toad` command: reads a command line, asks the engine, and prints what it answers.

mod args;
mod arrange;
mod balance;
mod browse;
mod context;
mod fmt;
mod play;
mod stack;
mod suite;
mod tools;
mod transfer;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches};

use crate::diagnostic::error;
use crate::display;
use crate::engine::Failure;
use crate::terminal::{Console, Done, Fail, files, watch};
use args::{Cli, Command, Shared};
use context::Context;

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    let mut cli = Cli::command();
    let line = arrange::arrange(&cli, std::env::args_os().skip(1));
    let console = Console::new(line.has_json);
    let matches = cli.try_get_matches_from_mut(line.words).inspect(|matches| {
        let flags = matches.subcommand().map(|(_, flags)| flags.try_get_one::<String>("encoding"));
        if let Some(Ok(Some(encoding))) = flags {
            console.encoding.get_or_init(|| encoding.clone());
        }
    });
    let done = match matches.and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches)) {
        Ok(cli) => stack::run(|| {
            let done = dispatch(cli.command, line.is_implied, &console);
            // Taking the deep stack down first would be a tenth of a short command's time.
            std::process::exit(console.conclude(done).into())
        }),
        Err(refusal) => refuse(&refusal, &console),
    };
    let status = console.conclude(done);
    // Freeing the description of the flags would only delay the exit.
    std::mem::forget(cli);
    ExitCode::from(status)
}

fn dispatch(command: Command, is_implied: bool, console: &Arc<Console>) -> Done {
    let context = |shared: &Shared| Context::new(console, shared);
    match command {
        Command::Run(args) => play::run(console, &args, is_implied),
        Command::Roll(args) => play::roll(&mut context(&args.shared), &args),
        Command::Explain(args) => play::explain(&mut context(&args.shared), &args),
        Command::Odds(args) => play::odds(console, &args),
        Command::Sim(args) => play::sim(&mut context(&args.shared), &args),
        Command::Balance(args) => balance::balance(console, args),
        Command::Test(args) => suite::test(console, &args),
        Command::Check(args) => suite::check(console, &args),
        Command::List(args) => browse::list(&mut context(&args.shared), &args),
        Command::Show(args) => browse::show(&mut context(&args.shared), &args),
        Command::Doc(args) => browse::doc(console, args),
        Command::Fmt(args) => fmt::fmt(console, &args),
        Command::Import(args) => transfer::import(console, &args),
        Command::Export(args) => transfer::export(console, &args),
        Command::Book(args) => tools::book(console, args),
        Command::Repl(args) => {
            let engine = context(&args.shared).engine;
            crate::repl::run(engine, console.clone(), args.campaign.as_deref(), args.shared.seed)
        }
        Command::Lsp { .. } => crate::lsp::serve(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "toad", &mut script);
            console.output.write(&String::from_utf8_lossy(&script));
            Ok(())
        }
    }
}

/// Prints help or the version, which clap also gives as errors, or else why the line is wrong.
fn refuse(refusal: &clap::Error, console: &Console) -> Done {
    let (output, is_wrong) = (&console.output, refusal.use_stderr());
    let style = if is_wrong { output.error_style() } else { output.style() };
    let rendered = refusal.render();
    // The refusal may quote a word, and a word may be the name of a stranger's file.
    let is_harmless = |word: OsString| !word.to_string_lossy().contains(display::is_unsafe);
    let text = match style.colour && std::env::args_os().all(is_harmless) {
        true => rendered.ansi().to_string(),
        false => display::safe(&rendered.to_string()).into_owned(),
    };
    if !is_wrong {
        output.write(&text);
        return Ok(());
    }
    // clap shows the `--` that `arrange` put in as if the user had to know about it.
    let lines = text.lines().filter(|line| !line.contains("as a value, use"));
    let text = lines.collect::<Vec<_>>().join("\n").replace("\n\n\n", "\n\n");
    if console.json {
        let plain = rendered.to_string();
        let cause = plain.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
        let fault = error("usage", format!("The command line is wrong: {cause}."));
        output.line(&Failure::from(fault.help("`toad help` lists the commands.")).json());
    }
    output.note(&text);
    Err(Fail::Reported(2))
}
