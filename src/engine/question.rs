//! Questions about odds: one script or several, once or for each value of a sweep.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::answer::Body;
use super::catalog::look;
use super::{Answer, Engine, Failure, Script};
use crate::diagnostic::{Diagnostic, Eval, Fallible, Fault, FileId, error, warning};
use crate::eval::{Goal, Machine};
use crate::number::Number;
use crate::program::GlobalId;
use crate::report::{self, Measure, OddsView, Series};
use crate::session::{Loaded, Named, Purpose};
use crate::syntax::{TokenKind, parse_expression, possible_names, tokens};
use crate::value::{Data, Distribution, Outcome, Roll, Standing, Value};
use crate::{odds, sample};

/// More cases than anyone can read, and each of them loads its script anew.
const MOST_CASES: u64 = 10_000;

/// Holds a sweep's list while the script is loaded to read it.
const WHOLE_LIST: &str = "_for_values";

/// A name, and the code of the list that it goes through.
type Sweep = (String, String);

/// What to find the odds of, and how to show them.
#[derive(Clone)]
pub struct Question {
    pub(super) scripts: Vec<(String, Script)>,
    pub(super) sweeps: Vec<Sweep>,
    /// Swept names, each with what to call it.
    titles: Vec<(String, String)>,
    view: OddsView,
    fractions: Option<Solve>,
    goal: Option<Goal>,
    aim: Aim,
}

/// What the odds are wanted for.
#[derive(Clone, Default)]
enum Aim {
    #[default]
    Odds,
    Reach(f64),
    Vary(String, f64),
}

/// A question holds the solver for fractions itself, so that nothing else leads to that code.
pub(super) type Solve = fn(&mut Machine, &Rc<Roll>, Option<Goal>) -> Eval<Distribution<Value>>;

fn solve_in<const FRACTIONS: bool>(
    machine: &mut Machine,
    main: &Rc<Roll>,
    goal: Option<Goal>,
) -> Eval<Distribution<Value>> {
    match goal {
        None => odds::exact(machine, main, FRACTIONS),
        Some(goal) => odds::best_play(machine, main, goal, FRACTIONS),
    }
}

/// How the odds are found.
#[derive(Clone, Copy)]
pub(super) enum Method {
    Exact {
        fractions: Option<Solve>,
        goal: Option<Goal>,
    },
    Sampled(u64),
    /// The trials from the first up to the second, as they fell.
    Part(u64, u64),
}

impl Method {
    /// The odds that a whole script asks for, ready to show.
    pub fn solve(self, machine: &mut Machine, main: &Rc<Roll>) -> Eval<Distribution<Data>> {
        let odds = match self {
            Method::Exact { fractions, goal } => {
                fractions.unwrap_or(solve_in::<false>)(machine, main, goal)
            }
            Method::Sampled(trials) => sample::simulate(machine, main, trials),
            Method::Part(first, end) => {
                let odds = sample::simulate_part(machine, main, first..end)?;
                return snapshot(machine, odds);
            }
        };
        let fractions = matches!(self, Method::Exact { fractions: Some(_), .. });
        Ok(meant_odds(snapshot(machine, odds?)?, fractions)?)
    }
}

impl Question {
    /// The odds of one script, which charts call `label`.
    pub fn new(label: &str, script: Script) -> Question {
        let (sweeps, titles, view, goal, aim) = Default::default();
        Question {
            scripts: vec![(label.into(), script)],
            sweeps,
            titles,
            view,
            fractions: None,
            goal,
            aim,
        }
    }

    /// Sets another script side by side with the earlier ones.
    pub fn beside(mut self, label: &str, script: Script) -> Question {
        self.scripts.push((label.into(), script));
        self
    }

    /// Asks again with `name` bound to each item of `list`, which is code such as `1..10`.
    pub fn for_each(mut self, name: &str, list: &str) -> Question {
        self.sweeps.push((name.into(), list.into()));
        self
    }

    /// Has tables and charts call the name of the last sweep by other words.
    pub fn titled(mut self, title: &str) -> Question {
        self.titles.extend(self.sweeps.last().map(|(name, _)| (name.clone(), title.into())));
        self
    }

    pub(super) fn is_for_odds(&self) -> bool {
        matches!((&self.aim, self.goal), (Aim::Odds, None))
    }

    /// Shows the chance of each outcome or a higher one.
    pub fn at_least(mut self) -> Question {
        self.view.measure = Measure::AtLeast;
        self
    }

    /// Shows the chance of each outcome or a lower one.
    pub fn at_most(mut self) -> Question {
        self.view.measure = Measure::AtMost;
        self
    }

    /// Shows one figure for each case: its mean, or the chance of a condition.
    pub fn mean(mut self) -> Question {
        self.view.mean = true;
        self
    }

    /// Gives exact odds as fractions too.
    pub fn fractions(mut self) -> Question {
        self.fractions = Some(solve_in::<true>);
        self
    }

    /// Makes every `choose` so that the script's mean is highest, where `true` counts as 1.
    pub fn best(self) -> Question {
        Question { goal: Some(Goal::Highest), ..self }
    }

    /// Makes every `choose` so that the script's mean is lowest.
    pub fn best_lowest(self) -> Question {
        Question { goal: Some(Goal::Lowest), ..self }
    }

    /// Asks instead for the first item of the last sweep at which the mean reaches `figure`, or
    /// the chance does, in percent. Sampling then takes fewer trials where the answer is plain.
    pub fn reach(self, figure: f64) -> Question {
        Question { aim: Aim::Reach(figure), ..self }
    }

    /// Asks instead how far the mean or the chance moves when each number in `name` is raised in
    /// turn. The name is that of a top-level `let` or of an entry.
    pub fn vary(self, name: &str, by: f64) -> Question {
        Question { aim: Aim::Vary(name.into(), by), ..self }
    }
}

/// A swept name, with its value in one case and the code that gives that value.
#[derive(Clone)]
pub(super) struct Binding {
    name: String,
    title: String,
    /// The code of the list that the value comes from.
    list: String,
    pub code: String,
    value: Data,
}

fn bound(script: &Script, case: &[Binding]) -> Script {
    case.iter().fold(script.clone(), |script, it| script.with_binding(&it.name, &it.code))
}

/// The odds of a script that was loaded for this case.
pub(super) fn series_of(
    loaded: &Loaded,
    label: &str,
    case: &[Binding],
    method: Method,
) -> Result<Series, Failure> {
    let odds = method.solve(&mut loaded.machine(), &loaded.main());
    let bindings = case.iter().map(|it| (it.title.clone(), it.value.clone())).collect();
    Ok(Series { source: label.into(), bindings, odds: odds.map_err(|stop| loaded.diagnose(stop))? })
}

impl Engine {
    /// The exact odds. No die is rolled.
    pub fn odds(&mut self, question: &Question) -> Result<Answer, Failure> {
        self.ask(question, Method::Exact { fractions: question.fractions, goal: question.goal })
    }

    /// The odds as found by running each script so many times.
    pub fn simulate(&mut self, question: &Question, trials: u64) -> Result<Answer, Failure> {
        if question.goal.is_some() {
            let fault = error(
                "sampled-best-play",
                "Best play is worked out exactly, and cannot be sampled.",
            );
            return Err(fault
                .help("Ask for the exact odds, or write a strategy in the place of `choose`.")
                .into());
        }
        self.ask(question, Method::Sampled(trials))
    }

    fn ask(&mut self, question: &Question, method: Method) -> Result<Answer, Failure> {
        self.begin();
        match &question.aim {
            Aim::Odds => {
                let series = self.all_series(question, method)?;
                self.shown_odds(question, series)
            }
            Aim::Reach(figure) => self.reach(question, method, *figure),
            Aim::Vary(name, by) => self.vary(question, method, name, *by),
        }
    }

    pub(super) fn all_series(
        &mut self,
        question: &Question,
        method: Method,
    ) -> Result<Vec<Series>, Failure> {
        let mut series = Vec::new();
        for (label, script) in &question.scripts {
            for (index, case) in self.cases(script, question)?.iter().enumerate() {
                let loaded = self.load_case(script, case, index == 0)?;
                series.push(series_of(&loaded, label, case, method)?);
            }
        }
        Ok(series)
    }

    pub(super) fn shown_odds(
        &self,
        question: &Question,
        series: Vec<Series>,
    ) -> Result<Answer, Failure> {
        report::check_view(&series, question.view)?;
        if let Some(doubt) = report::alphabetical_order(&series, question.view) {
            self.host.warn(&Diagnostic::unplaced(*doubt));
        }
        Ok(self.answer(Body::Odds(series, question.view)))
    }

    /// Loads a script with the values of one case. Its warnings are given for the first case only.
    pub(super) fn load_case(
        &mut self,
        script: &Script,
        case: &[Binding],
        is_first: bool,
    ) -> Result<Loaded, Failure> {
        let loaded = self.load(&bound(script, case), Purpose::Run);
        // A `let` of a swept name would be its second, and what reads it may fail for that alone.
        if loaded.is_err()
            && !case.is_empty()
            && let Ok(alone) = self.load(script, Purpose::Run)
        {
            refuse_shadows(&alone, case)?;
        }
        let loaded = loaded?;
        if is_first {
            refuse_shadows(&loaded, case)?;
            let idle = idle_sweeps(&loaded, case);
            loaded.diagnostics.iter().chain(&idle).for_each(|warning| self.host.warn(warning));
        } else if let Some(reason) = self.host.interrupt() {
            return Err(reason.fault().into());
        }
        Ok(loaded)
    }

    /// Every combination of the sweeps' values. A sweep may read the names of earlier ones.
    pub(super) fn cases(
        &mut self,
        script: &Script,
        Question { sweeps, titles, .. }: &Question,
    ) -> Result<Vec<Vec<Binding>>, Failure> {
        let mut cases = vec![Vec::new()];
        for (index, (name, list)) in sweeps.iter().enumerate() {
            let mut longer = Vec::new();
            for case in &cases {
                let room = MOST_CASES - longer.len() as u64;
                let (loaded, global) = self.load_list(script, case, &sweeps[index..])?;
                let mut bindings = look(&loaded, |machine| {
                    let rolls = machine.seen.rolls;
                    let value = match global {
                        Some(global) => machine.global(global)?,
                        None => machine.roll(&loaded.main())?,
                    };
                    if machine.seen.rolls != rolls {
                        return Err(bad_sweep(name, "cannot go through rolled values").into());
                    }
                    bind_each(machine, (name, list), &value, room)
                })?;
                if let Some((_, title)) = titles.iter().rfind(|(titled, _)| titled == name) {
                    bindings.iter_mut().for_each(|binding| binding.title.clone_from(title));
                }
                longer.extend(bindings.into_iter().map(|it| [case.as_slice(), &[it]].concat()));
            }
            if longer.is_empty() {
                let fault = error("empty-sweep", format!("`{list}` has no values for `{name}`."));
                return Err(fault.help("A range runs from low to high, as in `1..10`.").into());
            }
            cases = longer;
        }
        Ok(cases)
    }

    /// Loads the list of the first sweep: alone if it names nothing, and otherwise as a `let` of
    /// the script, whose names it may read. The script then needs some value for every sweep.
    fn load_list(
        &mut self,
        script: &Script,
        case: &[Binding],
        sweeps: &[Sweep],
    ) -> Result<(Loaded, Option<GlobalId>), Failure> {
        let (name, list) = &sweeps[0];
        let has_names = tokens(list).iter().any(|token| token.kind == TokenKind::Name);
        // The world and the options that are asked for may be the script's own.
        let is_plain = self.settings().world.is_none() && self.settings().options.is_empty();
        if (is_plain && !has_names) || parse_expression(FileId::default(), list).is_err() {
            return Ok((self.load(&Script::code(list).named("<--for>"), Purpose::Run)?, None));
        }
        let script = bound(script, case).with_binding(WHOLE_LIST, list);
        let with_first =
            |script: Script, (name, list): &Sweep| script.with_binding(name, &item(list, 1));
        let loaded = self.load(&sweeps.iter().fold(script, with_first), Purpose::Browse)?;
        let named = loaded.names().into_iter().find(|named| named.name == WHOLE_LIST);
        let global = named.and_then(|named| named.global);
        Ok((
            loaded,
            Some(global.ok_or_else(|| bad_sweep(name, "cannot read a name that changes"))?),
        ))
    }
}

fn item(list: &str, position: u64) -> String {
    format!("({list})[{position}]")
}

fn bad_sweep(name: &str, what: &str) -> Box<Fault> {
    error("bad-sweep", format!("`{name}` {what}."))
        .help(format!("Give a list or a range, as in `{name} in 1..10`."))
}

fn bind_each(
    machine: &mut Machine,
    (name, list): (&str, &str),
    value: &Value,
    room: u64,
) -> Eval<Vec<Binding>> {
    let Some(items) = value.as_items() else {
        return Err(
            bad_sweep(name, &format!("cannot go through {}", machine.describe(value))).into()
        );
    };
    if items.len() > room {
        let fault = error("too-large", "This asks for more than 10,000 cases.");
        return Err(fault.help("That is the limit. Try fewer values.").into());
    }
    items.iter().zip(1..).map(|(item, at)| bind(machine, name, list, &item, at)).collect()
}

/// A script that declares a swept name itself would give the same odds in every case.
fn refuse_shadows(loaded: &Loaded, case: &[Binding]) -> Result<(), Failure> {
    if case.is_empty() {
        return Ok(());
    }
    let sources = &loaded.program().sources;
    let is_shadow = |named: &Named| {
        case.iter().any(|it| it.name == named.name)
            && sources.get(named.span.file).name != "<--for>"
    };
    let Some(Named { name, span, .. }) = loaded.names().into_iter().find(is_shadow) else {
        return Ok(());
    };
    let fault = error(
        "bad-sweep",
        format!("The script sets `{name}` itself, so it cannot go through a list."),
    )
    .help(format!("Take this out of the script, and `{name}` will get each value in turn."))
    .command_help(format!(
        "Take this out of the script, and `--for` will give `{name}` each value."
    ));
    Err(loaded.diagnose(fault.at(span).into()).into())
}

/// A warning for each swept name that neither the script nor another sweep reads.
fn idle_sweeps(loaded: &Loaded, case: &[Binding]) -> Vec<Diagnostic> {
    if case.is_empty() {
        return Vec::new();
    }
    let lists = case.iter().map(|it| it.list.as_str());
    let read: FxHashSet<_> = loaded.own_code().chain(lists).flat_map(possible_names).collect();
    let doubt = |Binding { name, .. }: &Binding| {
        let message = format!("The code does not read `{name}`, so its values change nothing.");
        let help = format!(
            "Write `{name}` where its value should go. A file that is used cannot see it, so pass \
             it to a function as an argument."
        );
        let fault = warning("idle-sweep", message).help(&help);
        let set = format!("{help} For an option, add `--set OPTION={name}`.");
        Diagnostic::unplaced(*fault.command_help(set))
    };
    case.iter().filter(|it| !read.contains(&*it.name)).map(doubt).collect()
}

fn bind(machine: &mut Machine, name: &str, list: &str, item: &Value, at: u64) -> Eval<Binding> {
    let value = match item {
        Value::Entry(entry) => Data::Reference(entry.name.to_string()),
        item => machine.snapshot(item)?,
    };
    // Not every value can be written as a literal, but each can be picked from its list again.
    let code = match value {
        Data::Number(Number::Int(whole)) if whole >= 0 => whole.to_string(),
        _ => self::item(list, at),
    };
    Ok(Binding { name: name.into(), title: name.into(), list: list.into(), code, value })
}

fn snapshot(machine: &mut Machine, odds: Distribution<Value>) -> Eval<Distribution<Data>> {
    odds.try_map(|value, standing| match standing {
        Standing::Outcome => machine.snapshot(value),
        Standing::InPlay => machine.brief_snapshot(value),
    })
}

/// A script that ends in `odds(…)` is asking for those odds, and not for the odds of getting them.
pub(super) fn meant_odds(
    mut odds: Distribution<Data>,
    wants_fractions: bool,
) -> Fallible<Distribution<Data>> {
    let has_odds = odds.outcomes.iter().any(|outcome| matches!(outcome.value, Data::Odds(_)));
    let leave_out = "Leave out the `odds(…)` in the script's last line, and keep what is inside.";
    match &mut odds.outcomes[..] {
        [Outcome { value: Data::None, .. }] => {
            Err(error("no-value", "The script has no value to find the odds of.")
                .help("Its last line should be a value, such as `2d6` or `d20 + 3 >= 15`."))
        }
        [Outcome { value: Data::Odds(_), .. }] if wants_fractions => {
            Err(error("odds-of-odds", "The script's value is odds that have no fractions.")
                .help(leave_out))
        }
        [Outcome { value: Data::Odds(inner), .. }] => {
            let (outcomes, decisions) =
                (std::mem::take(&mut inner.outcomes), inner.decisions.take());
            Ok(Distribution { outcomes, decisions, ..**inner })
        }
        _ if has_odds => {
            let message = "The script's value is odds, and which odds depends on an earlier roll.";
            Err(error("odds-of-odds", message).help(leave_out))
        }
        _ => Ok(odds),
    }
}
