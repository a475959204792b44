//! The graph of which values are computed from which, for the information-flow check.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use crate::engine::RecordKindId;
use crate::pack::location::Path;

/// A value that may carry a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FlowNode {
    /// The read at this index of [`FlowGraph::secrets`].
    Secret(usize),
    /// A value named by `let`, a call or a roll.
    Local(usize),
    /// One field of every record of a kind.
    Field(RecordKindId, usize),
}

/// One read of a secret.
#[derive(PartialEq, Eq, Hash)]
pub struct SecretRead {
    /// The secret, as a diagnostic names it.
    pub description: String,
    /// The argument of the `reveal` that would allow the read.
    pub expression: String,
    pub path: Path,
    /// Whether a `seems` formula may use it.
    pub is_concealed: bool,
}

#[derive(Default)]
pub struct FlowGraph {
    /// The nodes that the current expression has read, if it is being traced.
    pub(super) traced_reads: Option<IndexSet<FlowNode>>,
    /// Whether a track's `seems` formula is being lowered. It may read the values that it conceals.
    pub(super) is_in_seems_formula: bool,
    local_count: usize,
    pub secrets: IndexSet<SecretRead>,
    /// The nodes that each node is computed from.
    pub sources: HashMap<FlowNode, Vec<FlowNode>>,
    /// For each node that a player sees, through a `seems` formula or not, the index of the first path that shows it.
    pub shown: IndexMap<(FlowNode, bool), usize>,
    pub paths: IndexSet<Path>,
}

impl FlowGraph {
    pub(super) fn record_read(&mut self, node: FlowNode) {
        if let Some(reads) = &mut self.traced_reads {
            reads.insert(node);
        }
    }

    pub(super) fn add_edges(&mut self, sources: &[FlowNode], target: FlowNode) {
        if !sources.is_empty() {
            self.sources.entry(target).or_default().extend(sources);
        }
    }

    pub(super) fn add_node(&mut self) -> FlowNode {
        self.local_count += 1;
        FlowNode::Local(self.local_count)
    }

    pub(super) fn mark_shown(&mut self, nodes: &[FlowNode], path: &Path) {
        for node in nodes {
            self.shown
                .entry((*node, self.is_in_seems_formula))
                .or_insert_with(|| self.paths.insert_full(path.clone()).0);
        }
    }
}
