//! `toad balance`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::args::{count, threads};
use super::play::check_chart_path;
use super::watch::maybe_watch;
use super::{Console, Context, Done, Fail, Shared, files};
use crate::diagnostic::error;
use crate::engine::Balance;

#[derive(Args)]
pub(super) struct BalanceArgs {
    /// A kind such as spell, to see all of its entries, and files ending in .toad to load
    #[arg(value_name = "KIND|FILE")]
    words: Vec<String>,
    /// Give each measure that is sampled this many trials, in place of its own number
    #[arg(short = 'n', long, value_name = "N", value_parser = count)]
    #[arg(allow_negative_numbers = true)]
    trials: Option<u64>,
    /// Use this many threads in place of one for each core; the result is the same
    #[arg(long, value_name = "N", value_parser = threads, allow_negative_numbers = true)]
    threads: Option<usize>,
    /// Save a chart too
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print the figures as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Measure again whenever a file that was read changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    shared: Shared,
}

pub(super) fn balance(console: &Arc<Console>, mut args: BalanceArgs) -> Done {
    check_chart_path(args.svg.as_deref())?;
    if args.shared.dice.is_some() {
        let fault =
            error("usage", "`toad balance` rolls its own dice, so it cannot take `--dice`.");
        return Err(Fail::Usage(fault.help("For other dice, give `--seed`.")));
    }
    let (scripts, kinds): (Vec<_>, Vec<_>) =
        args.words.into_iter().partition(|word| files::is_script(Path::new(word)));
    let mut request = match &kinds[..] {
        [] => Balance::default(),
        [kind] => Balance::default().kind(kind),
        _ => {
            let fault = error("usage", "`toad balance` takes one kind at a time.");
            return Err(Fail::Usage(fault.help("Name no kind to measure all of your homebrew.")));
        }
    };
    if let Some(trials) = args.trials {
        request = request.trials(trials);
    }
    args.shared.uses.extend(scripts);
    // With the same dice in every run, a verdict changes only when the rules do.
    args.shared.seed.get_or_insert(0);
    maybe_watch(console, args.watch, || {
        let mut context = Context::new(console, &args.shared);
        context.engine.set_threads(args.threads.unwrap_or(0));
        console.watchdog.expect_progress();
        let answer = context.engine.balance(&request)?;
        if let Some(path) = &args.svg {
            files::write_file(path, answer.svg()?.as_bytes())?;
        }
        context.print(&answer, args.csv)
    })
}
