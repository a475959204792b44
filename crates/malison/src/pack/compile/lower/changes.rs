//! Changes to tracks, fields and named values.

use std::sync::Arc;

use super::flow_graph::FlowNode;
use super::lowerer::Lowerer;
use super::scope::Binding;
use crate::Error;
use crate::engine::{AssignOp, Block, Change, Effect, Expr, Kind, Location, Op, Slot};
use crate::formatting::format_key;
use crate::pack::compile::blocks::build_assignment;
use crate::pack::compile::declare::symbols;
use crate::pack::location::build_path;
use crate::pack::spec::Formula;

impl Lowerer<'_> {
    pub(super) fn lower_let(&mut self, name: &str, value: &Formula) -> Block {
        let node = self.output.flows.add_node();
        let (value, kind) = self.with_flow_target(node, |this| this.lower_formula(value, Kind::Number));
        vec![build_assignment(Location::Slot(self.scope.bind_local(name, kind, node)), value, &format_key(name), kind)]
    }

    pub(super) fn lower_change(&mut self, target: &str, operator: AssignOp, amount: &Formula) -> Result<Block, Error> {
        let (place, node, kind, name) = match (target.split_once('.'), self.scope.get_binding(target)) {
            (Some((record, field)), _) => {
                let (kind, cursor) = self.resolve_record(record)?;
                let index = symbols::resolve_field(self.game, kind, field)?;
                let field = &self.game.records[kind].fields[index];
                (Location::Field(kind, cursor, index), FlowNode::Field(kind, index), field.kind, field.label.clone())
            }
            (None, Some(&Binding::Local(slot, kind, node))) => (Location::Slot(slot), node, kind, format_key(target)),
            _ => {
                let slot = symbols::resolve_track(self.game, target)?;
                let (amount, _) = self.lower_formula(amount, self.game.tracks[slot].kind);
                return Ok(vec![self.build_track_change(slot, operator, amount)]);
            }
        };
        let (amount, _) = self.with_flow_target(node, |this| this.lower_formula(amount, kind));
        let floor = (operator == AssignOp::Subtract && matches!(place, Location::Field(..))).then_some(Expr::Number(0));
        let change = Change { location: place, operator, amount, floor, ceiling: None, name, kind, secret: true };
        Ok(vec![Op::Change(Arc::new(change)).into()])
    }

    pub(super) fn build_track_change(&mut self, slot: Slot, operator: AssignOp, amount: Expr) -> Effect {
        let (floor, ceiling) = self.lower_bounds(slot);
        let track = &self.game.tracks[slot];
        let (place, name, kind, secret) = (Location::Slot(slot), track.label.clone(), track.kind, self.is_secret);
        Op::Change(Arc::new(Change { location: place, operator, amount, floor, ceiling, name, kind, secret })).into()
    }

    /// Lowers the minimum and maximum of the track in `slot`.
    pub(super) fn lower_bounds(&mut self, slot: Slot) -> (Option<Expr>, Option<Expr>) {
        let (pack, track) = (&self.parsed.pack, &self.game.tracks[slot]);
        let default_max = Formula::from("1");
        let (section, min, max) = match (pack.tracks.get(&track.key), pack.statuses.get(&track.key)) {
            (Some(spec), _) => {
                ("tracks", spec.min.as_ref(), spec.max.as_ref().or((track.kind == Kind::Flag).then_some(&default_max)))
            }
            (_, Some(spec)) => ("statuses", None, Some(spec.max.as_ref().unwrap_or(&default_max))),
            _ => return (None, None),
        };
        self.with_empty_scope(build_path([section, &track.key]), |this| {
            (
                Some(min.map_or(Expr::Number(0), |min| this.lower_pure("min", min))),
                max.map(|max| this.lower_pure("max", max)),
            )
        })
    }

    /// If `expr` has dice, appends an effect to `block` that rolls it into a new slot, and returns a read of that slot.
    pub(super) fn hoist_dice(&mut self, name: &str, expr: Expr, block: &mut Block) -> Expr {
        if !expr.has_dice() {
            return expr;
        }
        let slot = self.scope.allocate_slot();
        block.push(build_assignment(Location::Slot(slot), expr, name, Kind::Number));
        Expr::Slot(slot)
    }
}
