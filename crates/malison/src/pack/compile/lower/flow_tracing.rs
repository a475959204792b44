//! Records in the flow graph which secrets are read, and which values a player sees.

use indexmap::IndexSet;

use super::flow_graph::{FlowNode, SecretRead};
use super::lowerer::Lowerer;
use super::scope::Binding;
use crate::engine::{Cursor, RecordKindId, Slot};

/// The name of the binding that marks a record as revealed. It is not a valid identifier.
const REVEALED_BINDING: &str = "";

impl Lowerer<'_> {
    /// Runs `lower`, and returns its result and the nodes that it read. An enclosing trace does not record those reads.
    fn trace_reads<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, Vec<FlowNode>) {
        let reads = self.is_strict().then(IndexSet::new);
        let outer = std::mem::replace(&mut self.output.flows.traced_reads, reads);
        let result = lower(self);
        (result, std::mem::replace(&mut self.output.flows.traced_reads, outer).into_iter().flatten().collect())
    }

    /// Runs `lower`. If `is_visible`, marks the nodes that it reads as shown to the player.
    pub(super) fn with_visibility<T>(&mut self, is_visible: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (result, sources) = self.trace_reads(lower);
        if is_visible {
            self.output.flows.mark_shown(&sources, &self.path);
        }
        result
    }

    /// Runs `lower`, and adds an edge to `node` from each node that it reads.
    pub(super) fn with_flow_target<T>(&mut self, node: FlowNode, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (result, sources) = self.trace_reads(lower);
        self.output.flows.add_edges(&sources, node);
        result
    }

    /// Runs `lower` as the body of a track's `seems` formula.
    pub(super) fn with_seems_formula<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.output.flows.is_in_seems_formula, true);
        let result = lower(self);
        self.output.flows.is_in_seems_formula = outer;
        result
    }

    fn trace_secret_read(&mut self, secret: String, expression: &str) {
        let is_concealed = self.game.find_track(expression).is_none_or(|slot| self.game.tracks[slot].known);

        let (index, _) = self.output.flows.secrets.insert_full(SecretRead {
            description: secret,
            expression: expression.into(),
            path: self.path.clone(),
            is_concealed,
        });
        self.output.flows.record_read(FlowNode::Secret(index));
    }

    /// Whether reads of records and of tracks with a `seems` formula are being traced.
    fn is_tracing_concealed(&self) -> bool {
        self.output.flows.traced_reads.is_some() && !self.output.flows.is_in_seems_formula
    }

    pub(super) fn trace_track_read(&mut self, slot: Slot) {
        let (track, specs) = (&self.game.tracks[slot], &self.parsed.pack.tracks);
        let key = &track.key;
        if self.output.flows.traced_reads.is_some() && !track.known {
            self.trace_secret_read(format!("the secret `{key}`"), key);
        } else if self.is_tracing_concealed() && specs.get(key).is_some_and(|spec| spec.seems.is_some()) {
            self.trace_secret_read(format!("the true value of `{key}`, and not `seems({key})`"), key);
        }
    }

    /// Lets the rest of the current scope show this record to the player.
    pub(super) fn mark_revealed(&mut self, kind: RecordKindId, cursor: Cursor) {
        self.scope.bind(REVEALED_BINDING, Binding::Record(kind, cursor));
    }

    fn is_record_known(&self, kind: RecordKindId, cursor: Cursor) -> bool {
        let is_marked = |(name, binding): &(String, Binding)| {
            name == REVEALED_BINDING
                && matches!(*binding, Binding::Record(other_kind, other_cursor) if (other_kind, other_cursor) == (kind, cursor))
        };
        self.parsed.pack.records[kind].known || self.scope.bindings.iter().any(is_marked)
    }

    /// `part` is `symptom`, `note`, or empty for the name. A symptom is never secret.
    pub(super) fn trace_record_text_read(&mut self, kind: RecordKindId, cursor: Cursor, part: &str) {
        let record_kind = &self.game.records[kind];
        let (key, is_known) = (&record_kind.key, self.is_record_known(kind, cursor));
        match part {
            _ if !self.is_tracing_concealed() => {}
            "" if !is_known => self.trace_secret_read(format!("the name of a `{key}` that may be undiscovered"), key),
            "note" if !is_known || !record_kind.milestone => {
                self.trace_secret_read(format!("the secret note of a `{key}`"), &format!("{key}.note"));
            }
            _ => {}
        }
    }

    pub(super) fn trace_field_read(&mut self, kind: RecordKindId, cursor: Cursor, field: usize) {
        let is_secret = self.parsed.pack.records[kind].secret_numbers || !self.is_record_known(kind, cursor);
        if self.is_tracing_concealed() && is_secret {
            let name = format!("{}.{}", self.game.records[kind].key, self.game.records[kind].fields[field].key);
            self.trace_secret_read(format!("the secret `{name}`"), &name);
        }
    }

    pub(super) fn trace_record_count_read(&mut self, kind: RecordKindId) {
        if self.is_tracing_concealed() && !self.parsed.pack.records[kind].known {
            let key = &self.game.records[kind].key;
            self.trace_secret_read(format!("a total over each `{key}`, undiscovered ones included"), "…");
        }
    }
}
