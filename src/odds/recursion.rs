//! Which functions lead back to each other by name.

use rustc_hash::FxHashMap;

use super::components::components;
use super::tally::Map;
use super::tree::children;
use crate::program::{CodeId, Constant, ExprKind, Program};

/// For each function met so far, one function of its recursion, if it is in one.
#[derive(Default)]
pub(super) struct Recursions(FxHashMap<CodeId, Option<CodeId>>);

impl Recursions {
    /// Whether each leads to the other. A function may be asked about with itself.
    pub fn join(&mut self, program: &Program, one: CodeId, other: CodeId) -> bool {
        if !self.0.contains_key(&one) {
            self.explore(program, one);
        }
        self.0[&one].is_some() && self.0.get(&one) == self.0.get(&other)
    }

    fn explore(&mut self, program: &Program, start: CodeId) {
        let mut found = Map::from_iter([(start, 0..0)]);
        let (mut edges, mut next) = (Vec::new(), 0);
        while let Some((&code, _)) = found.get_index(next) {
            let (first, mut waiting) = (edges.len(), vec![&program[code].body]);
            while let Some(expr) = waiting.pop() {
                if let ExprKind::Call(callee, _) | ExprKind::Constant(Constant::Function(callee)) =
                    expr.kind
                    && !self.0.contains_key(&callee)
                {
                    let entry = found.entry(callee);
                    edges.push(entry.index());
                    entry.or_default();
                }
                waiting.extend(children(program, expr));
            }
            found[next] = first..edges.len();
            next += 1;
        }
        let (_, roots) = components(found.len(), |node| found[node].clone(), |edge| edges[edge]);
        for ((&code, own), &root) in found.iter().zip(&roots) {
            let recurs = edges[own.clone()].iter().any(|&callee| roots[callee] == root);
            self.0.insert(code, found.get_index(root).filter(|_| recurs).map(|(&root, _)| root));
        }
    }
}
