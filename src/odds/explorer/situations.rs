//! States in the script's own words: for the table of plays, and for a refusal.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Span, join_words};
use crate::odds::chains::graph::NodeId;
use crate::odds::explorer::atoms::Atom;
use crate::odds::explorer::routine::{Meaning, Op, Register, Routine};
use crate::odds::explorer::sites::SiteId;
use crate::odds::explorer::table::{Row, Table};
use crate::odds::explorer::{Event, Explorer, State};
use crate::odds::question::faults::{Halt, Solve, too_many_outcomes};
use crate::odds::weights::tally::Map;
use crate::odds::weights::weight::Weight;
use crate::program::{Expr, ExprKind, GlobalId, Program, Slot};
use crate::sorting::OrderBy;
use crate::value::{Decision, Exact, Play, Value};

/// With fewer states than this, something else is to blame for a refusal.
const CROWD: usize = 2000;
/// How many states are looked at to count the values of their registers.
const SAMPLE: usize = 10_000;

/// What is done at one choice.
pub(crate) struct Taken {
    pub node: NodeId,
    pub option: usize,
    /// The next best option, and how much worse it is.
    pub rival: Option<(usize, f64)>,
    /// How often the choice comes up, on average.
    pub times: f64,
}

/// Where a part of a situation is held.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    /// In the innermost frame of an instance that has it.
    Register {
        instance: u32,
        register: Register,
    },
    Global(GlobalId),
}

type Column = (String, Vec<Value>);

impl<W: Weight> Explorer<'_, '_, '_, W> {
    fn options(&self, node: NodeId) -> Option<Atom> {
        let Event::Choice { options, .. } = self.states[node.index()].event else { return None };
        Some(options)
    }

    /// Whether two choices are alike in every column, and yet have different options.
    fn only_options_differ(&self, nodes: &[NodeId], columns: &[Column]) -> bool {
        let mut seen = FxHashMap::default();
        nodes.windows(2).any(|pair| self.options(pair[0]) != self.options(pair[1]))
            && nodes.iter().enumerate().any(|(index, &node)| {
                let row: Vec<_> = columns.iter().map(|it| Exact(it.1[index].clone())).collect();
                *seen.entry(row).or_insert(self.options(node)) != self.options(node)
            })
    }

    fn option(&self, node: NodeId, option: usize) -> Value {
        let Some(options) = self.options(node) else { return Value::None };
        self.atoms
            .value(options)
            .as_items()
            .and_then(|items| items.get(option as u64))
            .unwrap_or_default()
    }

    pub fn are_same_option(&self, node: NodeId, one: usize, other: usize) -> bool {
        one == other || self.option(node, one).is_identical(&self.option(node, other))
    }

    /// The plays at each `choose`, in the order of the code.
    pub fn decisions(&mut self, taken: impl Iterator<Item = Taken>) -> Solve<Vec<Decision<Value>>> {
        let mut by_place = std::collections::BTreeMap::<Span, Vec<Taken>>::new();
        for taken in taken {
            by_place.entry(self.span_of_node(taken.node)).or_default().push(taken);
        }
        by_place.into_iter().map(|(span, taken)| self.decision(span, &taken)).collect()
    }

    /// `choose` itself may be what `map` calls, and then it is the `map` that has a place.
    fn span_of_node(&self, node: NodeId) -> Span {
        let mut spans = self.frames(node).map(|(site, ..)| self.span(site));
        spans.find(|span| *span != Span::default()).unwrap_or_default()
    }

    fn span(&self, site: SiteId) -> Span {
        let (instance, point) = self.place(site);
        instance.routine.points[point.0].span
    }

    /// The frames of a node's state, innermost first.
    fn frames(&self, node: NodeId) -> impl Iterator<Item = (SiteId, &Table, Row)> {
        let State { site, row, .. } = self.states[node.index()];
        let own = (site, &self.sites[site.index()].states, row);
        std::iter::successors(Some(own), |&(site, table, row)| {
            let (instance, _) = self.place(site);
            let caller = self.caller(table.get(row, instance.index(instance.routine.caller()))?)?;
            Some((caller.site, self.sites[caller.site.index()].frames.as_deref()?, caller.row))
        })
    }

    fn decision(&mut self, span: Span, taken: &[Taken]) -> Solve<Decision<Value>> {
        let nodes: Vec<_> = taken.iter().map(|taken| taken.node).collect();
        let mut columns = self.columns(&nodes);
        if self.only_options_differ(&nodes, &columns) {
            let options = |&node| self.options(node).map(|it| self.atoms.value(it));
            let values = nodes.iter().filter_map(options).collect();
            let is_taken = columns.iter().any(|(name, _)| name == "options");
            columns.push((if is_taken { "on offer" } else { "options" }.into(), values));
        }
        self.solver.budget.spend(taken.len() * (10 + 4 * columns.len()))?;
        let play = |(index, taken): (usize, &Taken)| Play {
            situation: columns.iter().map(|(_, values)| values[index].clone()).collect(),
            choice: self.option(taken.node, taken.option),
            next_best: taken.rival.map(|(rival, gain)| (self.option(taken.node, rival), gain)),
            times: taken.times,
        };
        let (plays, sources) =
            (taken.iter().enumerate().map(play).collect(), &self.solver.program.sources);
        let source = sources.get(span.file);
        Ok(Decision {
            file: source.name.clone(),
            line: source.line_and_column(span.start as usize).0,
            code: sources.text(span).into(),
            names: columns.into_iter().map(|(name, _)| name).collect(),
            plays,
        })
    }

    /// Whatever differs between some nodes, with its value at each.
    fn columns(&mut self, nodes: &[NodeId]) -> Vec<Column> {
        let mut columns = Vec::new();
        for (name, values) in self.holders(nodes) {
            self.add_varying(name, values, &mut columns);
        }
        columns
    }

    /// The same for the public fields of entries alone, each under its entry's name.
    fn entry_columns(&mut self, nodes: &[NodeId]) -> Vec<Column> {
        let (mut columns, mut waiting) = (Vec::new(), self.holders(nodes));
        waiting.reverse();
        while let Some((name, values)) = waiting.pop() {
            match &values[0] {
                Value::Entry(entry) => {
                    self.add_varying(entry.name.to_string(), values, &mut columns)
                }
                _ => waiting.extend(self.parts(&name, &values).into_iter().flatten().rev()),
            }
        }
        columns.retain(|(name, _)| name.contains('.') && !name.contains("._"));
        columns
    }

    /// All that some nodes hold, with its value at each.
    fn holders(&self, nodes: &[NodeId]) -> Vec<Column> {
        let mut held = Map::<Holder, Vec<Value>>::default();
        for (index, &node) in nodes.iter().enumerate() {
            self.each_part(node, |holder, value| {
                let column = held.entry(holder).or_default();
                if column.len() <= index {
                    column.resize(index, Value::None);
                    column.push(value);
                }
            });
        }
        held.values_mut().for_each(|values| values.resize(nodes.len(), Value::None));
        held.into_iter().map(|(holder, values)| (self.name(holder), values)).collect()
    }

    /// Goes through all that the player could tell a choice's situation by, other than its options.
    fn each_part(&self, node: NodeId, mut visit: impl FnMut(Holder, Value)) {
        for (depth, (site, table, row)) in self.frames(node).enumerate() {
            let (instance, point) = self.place(site);
            let point = &instance.routine.points[point.0];
            for (index, atom) in table.key(row) {
                let register = instance.register(index);
                let value = match instance.routine.meanings[register.0] {
                    Meaning::Bookkeeping => continue,
                    Meaning::Value(_) if depth == 0 && point.reads.contains(&register) => continue,
                    Meaning::Turns(_, list) => {
                        self.current_item(table.get(row, instance.index(list)), atom)
                    }
                    _ => self.atoms.value(atom),
                };
                visit(
                    Holder::Register { instance: self.sites[site.index()].instance, register },
                    value,
                );
            }
            if let (0, Some(setting)) = (depth, table.get(row, instance.index(point.setting))) {
                for &(global, atom) in &self.settings[setting.as_index()].rolled {
                    visit(Holder::Global(global), self.atoms.value(atom));
                }
            }
        }
    }

    fn current_item(&self, list: Option<Atom>, turns: Atom) -> Value {
        let list = self.atoms.value(list.unwrap_or(Atom::NONE));
        let index = (turns.as_index() as u64).checked_sub(1);
        list.as_items().zip(index).and_then(|(items, index)| items.get(index)).unwrap_or_default()
    }

    /// Adds the parts of a value that differ between the situations, unless they are there already.
    fn add_varying(&mut self, name: String, values: Vec<Value>, columns: &mut Vec<Column>) {
        let is_same = |others: &[Value]| values.iter().zip(others).all(|(a, b)| a.is_identical(b));
        if is_same(&values[1..])
            || values.iter().any(|value| matches!(value, Value::Count(_)))
            || columns.iter().any(|(_, known)| is_same(known))
        {
            return;
        }
        match self.parts(&name, &values) {
            Some(parts) => {
                parts.into_iter().for_each(|(name, values)| self.add_varying(name, values, columns))
            }
            None => {
                values.iter().for_each(Value::read_counts);
                let mut name = name;
                while columns.iter().any(|(taken, _)| *taken == name) {
                    name.insert_str(0, "outer ");
                }
                columns.push((name, values));
            }
        }
    }

    /// The fields or items of values that are all built alike. A list of plain values stays whole.
    fn parts(&mut self, name: &str, values: &[Value]) -> Option<Vec<Column>> {
        let column = |name: String, part: &mut dyn FnMut(&Value) -> Option<Value>| {
            Some((name, values.iter().map(part).collect::<Option<_>>()?))
        };
        match &values[0] {
            Value::Record(first) => {
                let field = |(place, key)| {
                    column(format!("{name}.{key}"), &mut |value| match value {
                        Value::Record(own) if own.has_shape_of(first) => {
                            Some(Value::clone(&own.values()[place]))
                        }
                        _ => None,
                    })
                };
                first
                    .keys()
                    .enumerate()
                    .map(field)
                    .collect::<Option<Vec<_>>>()
                    .filter(|all| !all.is_empty())
            }
            Value::List(first) if values.iter().any(has_parts_to_tell) => {
                let item = |place: usize| {
                    column(format!("{name}[{}]", place + 1), &mut |value| match value {
                        Value::List(own) if own.items().len() == first.items().len() => {
                            Some(own.items()[place].clone())
                        }
                        _ => None,
                    })
                };
                (0..first.items().len()).map(item).collect()
            }
            Value::Entry(first) => {
                let mut fields = std::collections::BTreeSet::new();
                for value in values {
                    let Value::Entry(own) = value else { return None };
                    (own.name == first.name)
                        .then(|| fields.extend(own.pins().iter().map(|(field, _)| *field)))?;
                }
                let (program, machine) = (self.solver.program, &mut *self.solver.machine);
                let field = |field| {
                    column(format!("{name}.{}", &program[field]), &mut |it| {
                        machine.held(it, field).ok()
                    })
                };
                fields.into_iter().map(field).collect()
            }
            _ => None,
        }
    }

    fn name(&self, holder: Holder) -> String {
        let program = self.solver.program;
        let (routine, register) = match holder {
            Holder::Global(global) => return program[global].name.clone(),
            Holder::Register { instance, register } => {
                (&self.instances[instance as usize].routine, register)
            }
        };
        match routine.meanings[register.0] {
            Meaning::Value(span) => program.sources.text(span).into(),
            Meaning::Turns(span, _) => {
                let words = program.sources.text(span).trim();
                words.trim_start_matches("for").trim_end_matches("in").trim().into()
            }
            _ => name_of_slot(program, routine, register).unwrap_or("so far").into(),
        }
    }

    /// Points a refusal at the line with the most states, and names what has most values there.
    pub fn name_the_crowd(&mut self, halt: Halt) -> Halt {
        if self.states.len() < CROWD
            || !matches!(&halt, Halt::Fault(fault) if fault.code == "odds-too-large")
        {
            return halt;
        }
        let mut by_site = vec![Vec::new(); self.sites.len()];
        for (node, state) in (0..).zip(&self.states).step_by(self.states.len() / SAMPLE + 1) {
            if !matches!(state.event, Event::End) {
                by_site[state.site.index()].push(NodeId(node));
            }
        }
        let nodes = by_site.into_iter().max_by_key(Vec::len).unwrap_or_default();
        let Some(&first) = nodes.first() else { return halt };
        let count = |(name, values): Column| {
            let is_number = values.iter().all(|value| value.as_number().is_some());
            (values.into_iter().map(Exact).collect::<FxHashSet<_>>().len(), name, is_number)
        };
        // A library's locals mean nothing to its user, who knows only the entries handed to it.
        let is_in_library = self.solver.program.sources.is_library(self.span_of_node(first));
        let mut columns = if is_in_library { self.entry_columns(&nodes) } else { Vec::new() };
        if columns.is_empty() {
            columns = self.columns(&nodes);
        }
        let mut counts: Vec<_> = columns.into_iter().map(count).collect();
        counts.order_by_key(|(count, ..)| Reverse(*count));
        counts.truncate(3);
        let Some((_, name, is_number)) = counts.first() else { return halt };
        let told = counts.iter().map(|(count, name, _)| format!("`{name}` (at least {count})"));
        let cause = format!(
            "Each different situation is followed, and the most values are those of {}.",
            join_words(told, "and")
        );
        let remedy = match is_number {
            true => format!("Give `{name}` fewer values, with a cap or with smaller numbers"),
            false => format!("Keep less in `{name}`, such as a total instead of every item"),
        };
        let help = |sampler: &str| match self.is_game {
            true => format!("{cause} {remedy}, or play only a few turns."),
            false => format!("{cause} {remedy}, or estimate the odds with {sampler}."),
        };
        let fault = too_many_outcomes().at(self.span_of_node(first));
        let fault = fault.label("the situations multiply here").help(help("`simulate`"));
        fault.command_help(help("`toad sim` or `simulate`")).into()
    }
}

/// Whether it is a list that is better told item by item.
fn has_parts_to_tell(value: &Value) -> bool {
    use Value::{Count, Entry, List, Record};
    let is_more_than_plain =
        |item: &Value| matches!(item, List(_) | Record(_) | Entry(_) | Count(_));
    matches!(value, List(list) if list.items().iter().any(is_more_than_plain))
}

/// A local's name, from a place in the code that reads it.
fn name_of_slot<'p>(
    program: &'p Program,
    routine: &Routine,
    Register(slot): Register,
) -> Option<&'p str> {
    if let Some(param) = routine.code.and_then(|code| {
        program[code]
            .params
            .get(slot)
            .filter(|_| program[code].role != crate::program::Role::Expression)
    }) {
        return Some(&program[param.name]);
    }
    let reads_it = |point: &&super::routine::Point| {
        point.reads.first() == Some(&Register(slot))
            && matches!(point.op, Op::Read | Op::Update(_) | Op::Store(_))
    };
    let span = routine.points.iter().find_map(|point| match point.op {
        Op::Whole { code, .. } => code.iter().find_map(|expr| reading_of(program, expr, slot)),
        _ => reads_it(&point).then_some(point.span),
    })?;
    program
        .sources
        .text(span)
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .find(|word| !word.is_empty())
}

/// A place in some code that reads a local, perhaps from inside a closure or a Roll.
fn reading_of(program: &Program, expr: &Expr, slot: Slot) -> Option<Span> {
    let mut waiting = vec![(expr, slot)];
    while let Some((expr, slot)) = waiting.pop() {
        match expr.kind {
            ExprKind::Local(read) | ExprKind::Take(read) if read == slot => return Some(expr.span),
            ExprKind::Closure(code) | ExprKind::Roll(code) => {
                let captures = program[code].captures.iter().filter(|(outer, _)| *outer == slot);
                waiting.extend(captures.map(|&(_, inner)| (&program[code].body, inner)));
            }
            _ => expr.each_child(program, |child| waiting.push((child, slot))),
        }
    }
    None
}
