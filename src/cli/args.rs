//! The commands and their flags. The comments here are the text of `--help`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use super::tools::BookArgs;
use super::transfer::{ExportArgs, ImportArgs};
use crate::syntax::{find_encoding, is_name};

const EXAMPLES: &str = "\
Try:
  toad                      Type rules and see their results
  toad roll 4d6kh3          Roll dice
  toad odds 2d6 d12         Compare exact odds
  toad homebrew.toad        Run a script
  toad help odds            Read about one command";

/// Roll, explain, simulate or solve tabletop rules
#[derive(Parser)]
#[command(name = "toad", bin_name = "toad", version, after_help = EXAMPLES)]
#[command(override_usage = "toad [COMMAND] [SOURCE] [OPTIONS]")]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

// Deferred, so that a command does not pay for describing the flags of all the others.
#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Run a script and print its value (the word `run` may be left out)
    Run(RunArgs),
    /// Run a script and show each die
    Roll(RollArgs),
    /// Run a script and show the working: each rule, formula, die and table row
    Explain(ExplainArgs),
    /// Work out exact odds
    Odds(OddsArgs),
    /// Estimate odds by running a script many times
    Sim(SimArgs),
    /// Set homebrew beside the library's entries, and name the outliers
    Balance(super::balance::BalanceArgs),
    /// Run the tests in scripts
    Test(SuiteArgs),
    /// Report every error and warning, without running any statement
    Check(SuiteArgs),
    /// List the kinds, or the entries of one kind that the world offers
    List(ListArgs),
    /// Show one entry in full
    Show(ShowArgs),
    /// Show the documentation of a name, or list all names
    Doc(DocArgs),
    /// Tidy the layout of scripts
    Fmt(FmtArgs),
    /// Turn a spreadsheet into entries or a rollable table
    Import(ImportArgs),
    /// Print the entries of one kind as a spreadsheet
    Export(ExportArgs),
    /// Print what the world offers as a rulebook
    Book(BookArgs),
    /// Type rules and see their results (what `toad` alone does)
    Repl(ReplArgs),
    /// Serve an editor as its language server
    Lsp {
        /// Some editors pass this. Standard input and output are used in any case.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print the script that makes a shell complete toad's commands
    Completions { shell: clap_complete::Shell },
}

// The flags of every command that loads rules. A doc comment here would replace their help.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Rules and dice")]
pub(crate) struct Shared {
    /// Load a library (toad, wild, tft, edge) or a file first; may be repeated
    #[arg(long = "use", value_name = "LIB|FILE")]
    pub uses: Vec<String>,
    /// Play in this world, or in the one world of this file
    #[arg(long, value_name = "NAME|FILE")]
    pub world: Option<String>,
    /// Change an option, as in crit_on=19; may be repeated
    #[arg(long = "set", value_name = "OPTION=VALUE", value_parser = setting)]
    pub options: Vec<(String, String)>,
    /// Roll the same dice every time
    #[arg(long, value_name = "N", value_parser = seed, allow_negative_numbers = true)]
    pub seed: Option<u64>,
    /// Use these faces in place of rolling, as in 34,12
    #[arg(long, value_name = "FACES", value_parser = faces, allow_hyphen_values = true)]
    pub dice: Option<Faces>,
    /// Stop after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub timeout: Option<Duration>,
    /// Read files that are not Unicode in this encoding, as in windows-1251
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<String>,
    /// Print one JSON document
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone)]
pub(crate) struct Faces(pub Vec<i64>);

#[derive(Args)]
pub(super) struct Source {
    /// A file ending in .toad, - for standard input, or code in quotes
    pub source: String,
    /// Code without quotes arrives in pieces. They are kept to show how to quote them.
    #[arg(hide = true)]
    pub rest: Vec<String>,
}

#[derive(Args)]
pub(super) struct RunArgs {
    #[command(flatten)]
    pub source: Source,
    /// Print the value as CSV
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
    /// Run again whenever a file that was read changes
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub(super) struct RollArgs {
    #[command(flatten)]
    pub source: Source,
    /// Roll this many times
    #[arg(short = 'n', long, value_name = "N", value_parser = count, conflicts_with = "dice")]
    #[arg(allow_negative_numbers = true)]
    pub times: Option<u64>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub(super) struct ExplainArgs {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub(super) struct Chart {
    /// Files ending in .toad, - for standard input, or code in quotes; shown side by side
    #[arg(required = true, value_name = "SOURCE")]
    pub sources: Vec<String>,
    /// Show the chance of each outcome or a higher one
    #[arg(long, conflicts_with_all = ["at_most", "mean"])]
    pub at_least: bool,
    /// Show the chance of each outcome or a lower one
    #[arg(long, conflicts_with = "mean")]
    pub at_most: bool,
    /// Ask again for each value, as in 'n in 1..10'; may be repeated
    #[arg(long = "for", value_name = "NAME in LIST", value_parser = sweep)]
    pub sweeps: Vec<(String, String)>,
    /// Show one figure for each case: the mean, or the chance of a condition
    #[arg(long)]
    pub mean: bool,
    /// Find the first value of --for at which the mean, or the chance in percent, reaches N
    #[arg(long, value_name = "N", value_parser = target, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["at_least", "at_most", "vary"])]
    pub reach: Option<f64>,
    /// Raise each number of this record or entry in turn, and rank them by their effect
    #[arg(long, value_name = "NAME", conflicts_with_all = ["at_least", "at_most", "sweeps"])]
    pub vary: Option<String>,
    /// How far --vary raises each number [default: 1]
    #[arg(long, value_name = "N", value_parser = step, allow_hyphen_values = true)]
    #[arg(requires = "vary")]
    pub by: Option<f64>,
    /// Save a chart too
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
    /// Print the odds as CSV
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
}

#[derive(Args)]
pub(super) struct OddsArgs {
    #[command(flatten)]
    pub chart: Chart,
    /// Show exact fractions too
    #[arg(long, conflicts_with = "vary")]
    pub fractions: bool,
    /// Make every `choose` so that the mean or the chance is highest, and show the choices
    #[arg(long)]
    pub best: bool,
    /// Make every `choose` so that the mean or the chance is lowest
    #[arg(long, conflicts_with = "best")]
    pub best_lowest: bool,
    /// Solve again whenever a file that was read changes
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub(super) struct SimArgs {
    #[command(flatten)]
    pub chart: Chart,
    /// Run each script this many times [default: 100000, or up to 10000 with --reach or --vary]
    #[arg(short = 'n', long, value_name = "N", value_parser = count)]
    #[arg(allow_negative_numbers = true)]
    pub trials: Option<u64>,
    /// Use this many threads in place of one for each core; the result is the same
    #[arg(long, value_name = "N", value_parser = threads, allow_negative_numbers = true)]
    pub threads: Option<usize>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub(super) struct SuiteArgs {
    /// Scripts, folders to search for scripts, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// Start again whenever a file that was read changes
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub(super) struct ListArgs {
    /// A kind such as spell; or world, option or table
    pub kind: Option<String>,
    /// Print the list as CSV
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
#[command(override_usage = "toad show [OPTIONS] <KIND> <NAME>...")]
pub(super) struct ShowArgs {
    /// A kind such as spell
    pub kind: String,
    /// The entry's name, in any letter case
    pub name: Vec<String>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub(super) struct DocArgs {
    /// A function, table, kind, field, built-in or keyword
    pub name: Option<String>,
    /// Print the whole reference of a library, of a file or of `builtins`, as Markdown
    #[arg(long, value_name = "LIB|FILE", conflicts_with_all = ["name", "uses", "json"])]
    pub reference: Option<String>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub(super) struct ReplArgs {
    /// Keep the game in this file after every input, and go on from it
    #[arg(long, value_name = "FILE")]
    pub campaign: Option<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub(super) struct FmtArgs {
    /// Scripts, folders to search for scripts, or - to tidy standard input
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Change nothing; name the files that are not tidy, and fail if there are any
    #[arg(long)]
    pub check: bool,
    /// Stop after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub timeout: Option<Duration>,
    /// Read files that are not Unicode in this encoding, as in windows-1251
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<String>,
    /// Print one JSON document
    #[arg(long)]
    pub json: bool,
}

type Parsed<T> = Result<T, &'static str>;

fn setting(text: &str) -> Parsed<(String, String)> {
    let (name, value) = text.split_once('=').unwrap_or_default();
    if name.trim().is_empty() || value.trim().is_empty() {
        return Err("give an option and its value, as in crit_on=19");
    }
    Ok((name.trim().into(), value.trim().into()))
}

fn encoding(text: &str) -> Parsed<String> {
    let known = find_encoding(text).map(|_| text.into());
    known.map_err(|_| "give a name such as windows-1250, windows-1251, macintosh, shift_jis or gbk")
}

fn sweep(text: &str) -> Parsed<(String, String)> {
    match text.trim().split_once(" in ") {
        Some((name, list)) if is_name(name.trim()) => Ok((name.trim().into(), list.trim().into())),
        _ => Err("give a name and its values in quotes, as in \"n in 1..10\""),
    }
}

fn seed(text: &str) -> Parsed<u64> {
    text.parse().map_err(|_| "give a whole number from 0 to 18446744073709551615")
}

fn faces(text: &str) -> Parsed<Faces> {
    let words = text.split([',', ' ']).filter(|word| !word.is_empty());
    let faces: Option<Vec<i64>> = words.map(|word| word.parse().ok()).collect();
    faces.map(Faces).ok_or("give whole numbers with commas between them, as in 34,12")
}

fn seconds(text: &str) -> Parsed<Duration> {
    let number = text.trim_end_matches('s').parse().ok().filter(|&number: &f64| number > 0.0);
    let duration = number.map(|it| Duration::try_from_secs_f64(it).unwrap_or(Duration::MAX));
    duration.ok_or("give a number of seconds above 0, such as 10 or 0.5")
}

fn target(text: &str) -> Parsed<f64> {
    let number = text.trim_end_matches('%').parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or("give a mean or a percentage, such as 12.5 or 50")
}

fn step(text: &str) -> Parsed<f64> {
    let number = text.parse().ok().filter(|&number: &f64| number.is_finite() && number != 0.0);
    number.ok_or("give the amount to add, such as 1, 10 or -0.5")
}

pub(super) fn count(text: &str) -> Parsed<u64> {
    let number = text.replace('_', "").parse().ok();
    number.filter(|&number| number > 0).ok_or("give a whole number above 0, such as 1000")
}

pub(super) fn threads(text: &str) -> Parsed<usize> {
    let number = text.parse().ok();
    number.filter(|number| (1..=256).contains(number)).ok_or("give a whole number from 1 to 256")
}
