//! Optimizes a slice for the solver: selects the vectorized track, and fuses subtrees into single steps.
//!
//! A subtree that accesses only slots is solved once for each state of those slots, and memoized. A wide track (one
//! with many values) would multiply those states. So a track that the subtree only increments is excluded from them,
//! and other changes to wide tracks are deferred until after the subtree where possible.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::engine::{Access, AssignOp, Change, Expr, Kind, Location, Op, Slot, Var};
use crate::odds::bounds::{Bounds, is_non_decreasing};
use crate::odds::op_cost;
use crate::odds::program::{Block, Node, NodeKind, Program, Slice, VarSet};

/// A track whose ceiling is at most this is narrow.
const MAX_NARROW_CEILING: i64 = 7;
/// A track with fewer distinct change amounts than this would leave its lanes mostly empty.
const MIN_LANE_AMOUNTS: usize = 12;
/// The maximum number of steps spent computing PMFs to select the vectorized track.
const MAX_PMF_STEPS: u64 = 10_000_000;

/// Dice with at least this many results are faster to roll after a fused subtree than inside it.
const MIN_DEFERRED_RESULTS: u64 = 4;
/// The maximum initial value of a counter, and its maximum increment.
const MAX_COUNTER_INCREMENT: i64 = 100;
/// Limited because each counter uses `COUNTER_BITS` bits of a key.
const MAX_COUNTERS: usize = 4;

/// Returns the slot that `node` changes, and the change.
fn get_slot_change(node: &Node) -> Option<(Slot, &Change)> {
    let Op::Change(change) = node.as_op()? else { return None };
    if let Location::Slot(slot) = change.location { Some((slot, change)) } else { None }
}

fn build_assignment(slot: Slot, value: usize) -> Node {
    let (place, amount, kind) = (Location::Slot(slot), Expr::Number(value as i64), Kind::Number);
    let change = Change {
        location: place,
        operator: AssignOp::Set,
        amount,
        floor: None,
        ceiling: None,
        name: String::new(),
        kind,
        secret: true,
    };
    Node::new(NodeKind::Op(Op::Change(Arc::new(change))), Vec::new())
}

/// Iterates over the changes that increase or decrease a wide track.
fn iter_wide_changes<'a>(slice: &'a Slice) -> impl Iterator<Item = (Slot, &'a Change)> {
    slice.program.body.iter_nodes().filter_map(get_slot_change).filter(|(slot, change)| {
        let is_narrow =
            change.ceiling.as_ref().and_then(Expr::as_constant).is_some_and(|ceiling| ceiling <= MAX_NARROW_CEILING);
        *slot < slice.game.tracks.len() && change.operator != AssignOp::Set && !is_narrow
    })
}

/// Returns the track with the most distinct change amounts, if it has at least `MIN_LANE_AMOUNTS`.
pub fn select_lane_slot(slice: &Slice) -> Option<Slot> {
    let (mut amounts, mut steps) = (BTreeMap::new(), 0);
    for (slot, change) in iter_wide_changes(slice) {
        let Some(pmf) = change.amount.compute_pmf(&slice.program.sheet) else { break };
        steps += op_cost::count_pmf_steps(&pmf);
        if steps > MAX_PMF_STEPS {
            break;
        }
        amounts.entry(slot).or_insert(BTreeSet::new()).extend(pmf.outcomes().iter().map(|(amount, _)| *amount));
    }
    let amount_counts = amounts.into_iter().map(|(slot, amounts)| (amounts.len(), slot));
    amount_counts.filter(|(amount_count, _)| *amount_count >= MIN_LANE_AMOUNTS).max().map(|(_, slot)| slot)
}

/// A slice's program, optimized for the solver.
pub struct FusedProgram {
    pub program: Program,
    /// The tracks that some [`NodeKind::Fused`] only increments.
    pub counters: BTreeSet<Slot>,
}

/// Wraps each subtree that benefits from memoization in [`NodeKind::Fused`].
pub fn fuse_subtrees(slice: &Slice) -> FusedProgram {
    let Program { mut sheet, mut body, end_time } = slice.program.clone();
    let (lane, wide_tracks) =
        (select_lane_slot(slice), iter_wide_changes(slice).map(|(slot, _)| slot).collect::<BTreeSet<_>>());
    let is_counter_candidate = |slot: &Slot| {
        let mut changes = body.iter_nodes().filter_map(get_slot_change).filter(|(changed, _)| changed == slot);
        let is_small = |change: &Change| {
            change.operator == AssignOp::Subtract
                || Bounds::from_expr_on_any_sheet(&change.amount).max <= MAX_COUNTER_INCREMENT
        };
        (0..=MAX_COUNTER_INCREMENT).contains(&sheet.slots[*slot])
            && changes.all(|(_, change)| change.floor == Some(Expr::Number(0)) && is_small(change))
    };
    let counter_candidates = wide_tracks
        .iter()
        .copied()
        .filter(|slot| Some(*slot) != lane)
        .filter(is_counter_candidate)
        .take(MAX_COUNTERS)
        .collect();
    let wide_tracks = wide_tracks.into_iter().map(Var::Slot).collect();
    let mut fuser = Fuser {
        lane: lane.map(Var::Slot),
        wide_tracks,
        counter_candidates,
        counters: BTreeSet::new(),
        last_row_slot: sheet.slots.len(),
    };
    fuser.defer_wide_changes(&mut body, fuser.last_row_slot);
    body = slice.slice_body(&body);
    fuser.fuse_block(&mut body);
    sheet.slots.resize(fuser.last_row_slot + 1, 0);
    FusedProgram { program: Program { sheet, body, end_time }, counters: fuser.counters }
}

struct Fuser {
    lane: Option<Var>,
    /// The tracks with many values.
    wide_tracks: VarSet,
    /// The wide tracks that count up from 0 in small increments. `counters` holds those that are used as counters.
    counter_candidates: Vec<Slot>,
    counters: BTreeSet<Slot>,
    /// The last of the added slots that store which row was rolled.
    last_row_slot: Slot,
}

/// Whether an op's arms read a value that it writes, such as a test's margin, which may have a hundred values.
fn passes_values_to_arms(node: &Node) -> bool {
    node.as_op().is_some() && node.arms.iter().any(|arm| !arm.live.is_disjoint(&node.access.writes))
}

fn is_slot_only_subtree(node: &Node) -> bool {
    let uses_only_slots =
        |node: &Node| node.access.reads.union(&node.access.writes).all(|var| matches!(var, Var::Slot(_)));
    !node.arms.is_empty() && node.iter_nodes().all(|node| node.as_op().is_some() && uses_only_slots(node))
}

/// Whether the subtree `node` accesses `slot`, and only to increment it.
fn is_increment_only(node: &Node, slot: Slot) -> bool {
    let var = Var::Slot(slot);
    let is_increment = |(changed, change): (Slot, &Change)| {
        changed == slot && is_non_decreasing(change) && !Access::from_expr(&change.amount).reads.contains(&var)
    };
    let accessing_nodes =
        node.iter_nodes().filter(|node| node.access.reads.contains(&var) || node.access.writes.contains(&var));
    let mut accessing_nodes = accessing_nodes.peekable();
    accessing_nodes.peek().is_some() && accessing_nodes.all(|node| get_slot_change(node).is_some_and(is_increment))
}

impl Fuser {
    /// Defers a row's dice, so that they do not multiply a margin's values or the other outcomes of a fusible subtree.
    fn defer_wide_changes(&mut self, block: &mut Block, row_slot: Slot) {
        for mut node in std::mem::take(&mut block.nodes) {
            let is_fusible = self.analyze_fusion(&node).is_some();
            let min_results =
                if passes_values_to_arms(&node) { Some(1) } else { is_fusible.then_some(MIN_DEFERRED_RESULTS) };
            let is_loop = matches!(node.as_op(), Some(Op::While(_)));
            let rows = min_results
                .filter(|_| !is_loop)
                .and_then(|min_results| self.extract_wide_changes(&mut node, min_results, row_slot));
            self.last_row_slot = self.last_row_slot.max(row_slot);
            if !is_fusible {
                node.arms
                    .iter_mut()
                    .for_each(|arm| self.defer_wide_changes(arm, row_slot + usize::from(rows.is_some())));
            }
            block
                .nodes
                .extend(rows.is_some().then(|| build_assignment(row_slot, 0)).into_iter().chain([node]).chain(rows));
        }
    }

    /// Removes from each arm the changes to wide tracks that have at least `min_results` results and no dependency on
    /// later nodes of the arm. The arm stores a row number in `slot` instead; the returned node applies that row.
    fn extract_wide_changes(&self, node: &mut Node, min_results: u64, slot: Slot) -> Option<Node> {
        let mut rows = vec![Block::default()];
        for arm in &mut node.arms {
            let (mut later_access, mut deferred, mut kept) = (Access::default(), Vec::new(), Vec::new());
            for inner in std::mem::take(&mut arm.nodes).into_iter().rev() {
                let Access { reads, writes } = &inner.access;
                let is_independent = later_access.writes.is_disjoint(reads)
                    && later_access.writes.is_disjoint(writes)
                    && later_access.reads.is_disjoint(writes);
                let is_wide = get_slot_change(&inner).is_some_and(|(_, change)| {
                    Bounds::from_expr_on_any_sheet(&change.amount).count_values() >= min_results
                }) && writes.is_subset(&self.wide_tracks)
                    && reads.is_subset(&self.wide_tracks);
                if is_wide && is_independent && !later_access.writes.contains(&Var::Fate) {
                    deferred.insert(0, inner);
                } else {
                    later_access.reads.extend(inner.iter_nodes().flat_map(|node| &node.access.reads));
                    later_access.writes.extend(inner.iter_nodes().flat_map(|node| &node.access.writes));
                    kept.insert(0, inner);
                }
            }
            if !deferred.is_empty() {
                kept.push(build_assignment(slot, rows.len()));
                rows.push(deferred.into());
            }
            arm.nodes = kept;
        }
        (rows.len() > 1).then(|| Node::new(NodeKind::Op(Op::Choose(Expr::Slot(slot))), rows))
    }

    fn fuse_block(&mut self, block: &mut Block) {
        let mut live = block.live.clone();
        for mut node in std::mem::take(&mut block.nodes) {
            let (live, fusion) = (std::mem::replace(&mut live, node.live.clone()), self.analyze_fusion(&node));
            node.arms.iter_mut().for_each(|arm| self.fuse_block(arm));
            if let Some((incremented, mut access)) = fusion {
                access.reads.retain(|var| live.contains(var));
                self.counters.extend(&incremented);
                let live_after = node.live.clone();
                node = Node {
                    access,
                    live: live_after,
                    ..Node::new(NodeKind::Fused(incremented), vec![Block { nodes: vec![node], live }])
                };
            }
            block.nodes.push(node);
        }
    }

    /// If fusing `node` is profitable, returns the counters that it increments and all its other accesses.
    fn analyze_fusion(&self, node: &Node) -> Option<(Vec<Slot>, Access)> {
        if !is_slot_only_subtree(node) {
            return None;
        }
        let incremented: Vec<Slot> =
            self.counter_candidates.iter().copied().filter(|slot| is_increment_only(node, *slot)).collect();
        let is_other = |var: &&Var| !incremented.iter().any(|slot| **var == Var::Slot(*slot));
        let writes: VarSet = node.iter_nodes().flat_map(|node| &node.access.writes).filter(is_other).copied().collect();
        // A variable that is written only on some paths keeps its value on the others, so it counts as read.
        let reads =
            node.iter_nodes().flat_map(|node| &node.access.reads).filter(is_other).chain(&writes).copied().collect();
        let is_profitable =
            writes.intersection(&self.wide_tracks).all(|var| Some(*var) != self.lane && passes_values_to_arms(node));
        is_profitable.then_some((incremented, Access { reads, writes }))
    }
}
