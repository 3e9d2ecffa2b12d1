//! The strongly connected components of a graph whose nodes and edges are numbered.

use std::ops::Range;

/// Tarjan's method without recursion. Gives the nodes, with the components that are reached
/// last coming first, and each node's component.
pub(crate) fn components(
    count: usize,
    edges_of: impl Fn(usize) -> Range<usize>,
    target: impl Fn(usize) -> usize,
) -> (Vec<usize>, Vec<usize>) {
    const NONE: usize = usize::MAX;
    let (mut low, mut component_of) = (vec![NONE; count], vec![NONE; count]);
    let (mut order, mut open, mut path) = (Vec::with_capacity(count), Vec::new(), Vec::new());
    for root in 0..count {
        let mut entering = Some(root).filter(|&root| low[root] == NONE);
        loop {
            if let Some(node) = entering.take() {
                low[node] = open.len();
                path.push((node, open.len(), edges_of(node)));
                open.push(node);
            }
            let Some((node, place, edges)) = path.last_mut() else { break };
            let (node, place) = (*node, *place);
            match edges.clone().next().map(&target) {
                Some(to) if low[to] == NONE => entering = Some(to),
                Some(to) => {
                    edges.next();
                    if component_of[to] == NONE {
                        low[node] = low[node].min(low[to]);
                    }
                }
                None => {
                    path.pop();
                    if low[node] == place {
                        open[place..].iter().for_each(|&member| component_of[member] = node);
                        order.extend(open.drain(place..));
                    }
                }
            }
        }
    }
    (order, component_of)
}
