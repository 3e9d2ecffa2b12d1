//! Which functions lead back to each other by name.

use rustc_hash::FxHashMap;

use crate::odds::analysis::tree::children;
use crate::odds::chains::components::Components;
use crate::odds::weights::tally::Map;
use crate::program::{CodeId, Constant, ExprKind, Program};

#[derive(Default)]
pub(crate) struct Recursions {
    /// For each function met so far, one function of its recursion, if it is in one.
    roots: FxHashMap<CodeId, Option<CodeId>>,
}

impl Recursions {
    /// Whether each leads to the other. A function may be asked about with itself.
    pub fn join(&mut self, program: &Program, one: CodeId, other: CodeId) -> bool {
        if !self.roots.contains_key(&one) {
            self.explore(program, one);
        }
        self.roots[&one].is_some() && self.roots.get(&one) == self.roots.get(&other)
    }

    fn explore(&mut self, program: &Program, start: CodeId) {
        let mut found = Map::from_iter([(start, 0..0)]);
        let (mut edges, mut next) = (Vec::new(), 0);
        while let Some((&code, _)) = found.get_index(next) {
            let (first, mut waiting) = (edges.len(), vec![&program[code].body]);
            while let Some(expr) = waiting.pop() {
                if let ExprKind::Call(callee, _) | ExprKind::Constant(Constant::Function(callee)) =
                    expr.kind
                    && !self.roots.contains_key(&callee)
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
        let edges_of = |node: usize| found[node].clone();
        let components = Components::new(found.len(), [0], edges_of, |edge| edges[edge]);
        for (node, (&code, own)) in found.iter().enumerate() {
            let root = components.leader(node);
            let recurs = edges[own.clone()].iter().any(|&callee| components.leader(callee) == root);
            self.roots
                .insert(code, found.get_index(root).filter(|_| recurs).map(|(&root, _)| root));
        }
    }
}
