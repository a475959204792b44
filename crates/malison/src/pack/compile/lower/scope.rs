//! The local names and the slots that are in use at one point of a rule.

use super::flow_graph::FlowNode;
use crate::engine::{Cursor, Expr, Kind, RecordKindId, Slot};
use crate::formatting::format_key;

/// What a name means within part of a rule.
#[derive(Clone, Debug)]
pub enum Binding {
    /// An option, or a compile-time constant.
    Value {
        expr: Expr,
        kind: Kind,
        label: String,
        given: Expr,
    },
    /// A value named by `let` or by a roll.
    Local(Slot, Kind, FlowNode),
    /// The quoted name of a list entry. The list is inferred where it is used.
    Word(String),
    Text(Option<String>),
    Numbers(Vec<i64>),
    Record(RecordKindId, Cursor),
}

pub struct Scope {
    /// Outermost first. A later binding shadows an earlier one.
    pub bindings: Vec<(String, Binding)>,
    pub next_slot: Slot,
    /// The peak number of slots in use.
    pub slot_count: usize,
}

impl Scope {
    pub fn new(first_slot: Slot) -> Self {
        Self { bindings: Vec::new(), next_slot: first_slot, slot_count: first_slot }
    }

    pub fn allocate_slot(&mut self) -> Slot {
        self.next_slot += 1;
        self.slot_count = self.slot_count.max(self.next_slot);
        self.next_slot - 1
    }

    pub fn bind(&mut self, name: &str, binding: Binding) {
        self.bindings.push((name.into(), binding));
    }

    /// Binds `name` to a new slot.
    pub fn bind_local(&mut self, name: &str, kind: Kind, node: FlowNode) -> Slot {
        let slot = self.allocate_slot();
        self.bind(name, Binding::Local(slot, kind, node));
        slot
    }

    pub fn bind_constant(&mut self, name: &str, value: i64, kind: Kind) {
        self.bind(
            name,
            Binding::Value { expr: Expr::Number(value), kind, label: format_key(name), given: Expr::Number(1) },
        );
    }

    pub fn get_binding(&self, name: &str) -> Option<&Binding> {
        self.bindings.iter().rfind(|(bound_name, _)| bound_name == name).map(|(_, binding)| binding)
    }
}
