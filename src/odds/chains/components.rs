//! The strongly connected components of a graph whose nodes and edges are numbered.

use std::ops::Range;

const NONE: u32 = u32::MAX;

/// The nodes that some roots lead to, in components.
pub(crate) struct Components {
    /// The components that are reached last come first. So it is within each, as far as cycles allow.
    order: Vec<u32>,
    /// For each node, one member that stands for its whole component.
    leaders: Vec<u32>,
}

impl Components {
    /// Tarjan's method, without recursion.
    pub fn new(
        count: usize,
        roots: impl IntoIterator<Item = usize>,
        edges_of: impl Fn(usize) -> Range<usize>,
        target: impl Fn(usize) -> usize,
    ) -> Components {
        // A node whose component is complete has a low link that lowers no other.
        const COMPLETE: u32 = NONE - 1;
        let (mut low, mut leaders) = (vec![NONE; count], vec![NONE; count]);
        // The nodes on the path, and those that it has left but whose component is still open.
        let (mut order, mut path, mut left) = (Vec::new(), Vec::new(), Vec::<u32>::new());
        for root in roots {
            let mut entering = Some(root).filter(|&root| low[root] == NONE);
            'path: loop {
                if let Some(node) = entering.take() {
                    let place = path.len() + left.len();
                    low[node] = place as u32;
                    path.push((node, place, edges_of(node)));
                }
                let Some((node, place, edges)) = path.last_mut() else { break };
                let (node, place) = (*node, *place);
                while edges.start < edges.end {
                    let to = target(edges.start);
                    if low[to] == NONE {
                        entering = Some(to);
                        continue 'path;
                    }
                    low[node] = low[node].min(low[to]);
                    edges.start += 1;
                }
                path.pop();
                left.push(node as u32);
                if low[node] as usize == place {
                    for member in left.drain(place - path.len()..) {
                        (leaders[member as usize], low[member as usize]) = (node as u32, COMPLETE);
                        order.push(member);
                    }
                }
            }
        }
        Components { order, leaders }
    }

    /// The members of each component, with the components that are reached last coming first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u32]> {
        self.order.chunk_by(|&a, &b| self.leader(a as usize) == self.leader(b as usize))
    }

    /// The same member for all the nodes of one component.
    #[inline]
    pub fn leader(&self, node: usize) -> usize {
        self.leaders[node] as usize
    }

    /// Every node that the roots lead to.
    pub fn nodes(&self) -> &[u32] {
        &self.order
    }
}
