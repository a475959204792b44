//! Backward program slicing: removes everything that the measures do not depend on.

use std::sync::Arc;

use super::bounds::is_non_decreasing;
use super::program::{Block, Node, NodeKind, Program, Slice, VarSet, collect_measured_vars};
use crate::dice::Operator;
use crate::engine::{Access, Expr, FateId, Game, Measure, Op, Slot, Var};
use crate::time::Seconds;

impl<'a> Slice<'a> {
    pub fn new(
        game: &'a Game,
        full_program: &Program,
        measures: Vec<&'a Measure>,
        sample_times: &'a [Seconds],
    ) -> Self {
        let early_exit_body =
            if let [measure] = measures[..] { insert_early_exits(&full_program.body, measure) } else { None };
        let program =
            Program { sheet: full_program.sheet.clone(), body: Block::default(), end_time: full_program.end_time };
        let mut slice = Self { game, program, measures, sample_times };
        slice.program.body = slice.slice_body(early_exit_body.as_ref().unwrap_or(&full_program.body));
        slice
    }

    /// Returns the part of `body` that the measures depend on, annotated with the live variables at each point.
    pub fn slice_body(&self, body: &Block) -> Block {
        let (cursor, has_timeline) = (self.game.timer_cursor(), !self.sample_times.is_empty());
        Slicer { measured_vars: collect_measured_vars(&self.measures), cursor, has_timeline }
            .slice_block(body, collect_measured_vars(&self.measures))
    }

    /// Returns slices that together cover `measures`. Counters that nothing reads would multiply each other's state
    /// counts, so each gets its own slice. A measure whose variables another slice already tracks joins that slice.
    pub fn partition_measures(
        game: &'a Game,
        full_program: &Program,
        measures: &[&'a Measure],
        sample_times: &'a [Seconds],
    ) -> Vec<Self> {
        let (monotonic, others): (Vec<_>, Vec<_>) =
            measures.iter().partition(|measure| is_monotonic_threshold(&full_program.body, measure));
        let slice_single = |measure: &&'a Measure| Self::new(game, full_program, vec![measure], sample_times);
        let mut candidates: Vec<_> =
            others.into_iter().map(slice_single).map(|slice| (slice.collect_written_vars(), slice)).collect();
        candidates.sort_by_key(|(writes, _)| std::cmp::Reverse(writes.len()));
        let mut slices: Vec<(VarSet, Self)> = Vec::new();
        for (writes, slice) in candidates {
            match slices.iter_mut().find(|(superset_writes, _)| writes.is_subset(superset_writes)) {
                Some((_, superset)) => superset.measures.extend(slice.measures),
                None => slices.push((writes, slice)),
            }
        }
        let reslice = |(_, slice): (VarSet, Self)| match slice.measures.len() {
            1 => slice,
            _ => Self::new(game, full_program, slice.measures, sample_times),
        };
        slices.into_iter().map(reslice).chain(monotonic.into_iter().map(slice_single)).collect()
    }

    /// Returns the variables that the slice writes, excluding temporary slots.
    fn collect_written_vars(&self) -> VarSet {
        let writes = self.program.body.iter_nodes().flat_map(|node| &node.access.writes).copied();
        writes.filter(|var| !matches!(var, Var::Slot(slot) if *slot >= self.game.tracks.len())).collect()
    }
}

/// Whether `measure` compares a sum of non-decreasing counters with a constant, so that once true it stays true.
fn is_monotonic_threshold(body: &Block, measure: &Measure) -> bool {
    fn is_sum(expr: &Expr) -> bool {
        matches!(expr, Expr::Slot(_)) || matches!(expr, Expr::Binary(Operator::Add, a, b) if is_sum(a) && is_sum(b))
    }
    let Some(Expr::Binary(Operator::Greater | Operator::GreaterOrEqual, sum, threshold)) = &measure.expr else {
        return false;
    };
    let counters = Access::from_expr(sum).reads;
    let is_increment = |node: &Node| matches!(node.as_op(), Some(Op::Change(change)) if is_non_decreasing(change));
    is_sum(sum)
        && threshold.as_constant().is_some()
        && body.iter_nodes().all(|node| node.access.writes.is_disjoint(&counters) || is_increment(node))
}

/// Returns `body` with an exit wherever `measure` becomes true, or `None` if it could become false again.
fn insert_early_exits(body: &Block, measure: &Measure) -> Option<Block> {
    fn insert_checks(block: &mut Block, check: &Node) {
        for mut node in std::mem::take(&mut block.nodes) {
            node.arms.iter_mut().for_each(|arm| insert_checks(arm, check));
            let writes_counter = !node.access.writes.is_disjoint(&check.access.reads);
            block.nodes.push(node);
            block.nodes.extend(writes_counter.then(|| check.clone()));
        }
    }
    let condition = measure.expr.clone().filter(|_| is_monotonic_threshold(body, measure))?;
    let end = Node::new(NodeKind::Op(Op::End(FateId::ALIVE)), Vec::new());
    let mut body = body.clone();
    insert_checks(&mut body, &Node::new(NodeKind::Op(Op::Choose(condition)), vec![Block::default(), vec![end].into()]));
    Some(body)
}

struct Slicer {
    measured_vars: VarSet,
    cursor: Slot,
    /// Whether the measures are read at sample times as well as at the end.
    has_timeline: bool,
}

impl Slicer {
    /// Slices `block`, given the variables that are `live` after it.
    fn slice_block(&self, block: &Block, mut live: VarSet) -> Block {
        let mut nodes: Vec<Node> =
            block.nodes.iter().rev().filter_map(|node| self.slice_node(node, &mut live)).collect();
        nodes.reverse();
        Block { nodes, live }
    }

    /// Slices `node`, or returns `None` if it is dead. Updates `live` from the set after the node to the set before.
    fn slice_node(&self, node: &Node, live: &mut VarSet) -> Option<Node> {
        let is_empty = |arm: &Block| arm.nodes.is_empty();
        if node.as_op().is_some_and(|op| !matches!(op, Op::End(_)))
            && node.arms.iter().all(is_empty)
            && node.access.writes.is_disjoint(live)
        {
            return None;
        }
        let (live_after, mut kind) = (live.clone(), node.kind.clone());
        let arms = match &mut kind {
            NodeKind::Op(Op::End(_)) => {
                live.clone_from(&self.measured_vars);
                Vec::new()
            }
            NodeKind::Op(Op::While(_)) | NodeKind::Repeat(_) | NodeKind::Wait(..) | NodeKind::Fused(_) => {
                let arms = self.slice_loop(node, live);
                if arms.iter().all(is_empty) && !matches!(kind, NodeKind::Wait(..)) {
                    return None;
                }
                arms
            }
            NodeKind::Op(op) => {
                let slice_arm =
                    |arm| if is_empty(arm) { Block::default() } else { self.slice_block(arm, live_after.clone()) };
                let arms: Vec<Block> = node.arms.iter().map(slice_arm).collect();
                if arms.iter().all(is_empty) && node.access.writes.is_disjoint(live) {
                    return None;
                }
                live.extend(arms.iter().flat_map(|arm| &arm.live));
                if let Op::Table(table) = op
                    && table
                        .target_record
                        .is_some_and(|(kind, _)| !table.rerolls_duplicates && !live.contains(&Var::Names(kind)))
                {
                    Arc::make_mut(table).target_record = None;
                }
                arms
            }
        };
        let mut sliced = Node { live: live_after, ..Node::new(kind, Vec::new()) };
        // A write to a slot overwrites it. Other variables may be written partially, so they stay live.
        live.retain(|var| !(matches!(var, Var::Slot(_)) && sliced.access.writes.contains(var)));
        live.extend(&sliced.access.reads);
        if let NodeKind::Wait(..) = sliced.kind {
            sliced.access.reads.clone_from(live);
        }
        let mut arm_indices = Vec::new();
        for arm in arms {
            let duplicate_index = sliced.arms.iter().position(|other| *other == arm);
            arm_indices.push((!is_empty(&arm)).then(|| duplicate_index.unwrap_or(sliced.arms.len())));
            sliced.arms.extend((!is_empty(&arm) && duplicate_index.is_none()).then_some(arm));
        }
        sliced.routes = node.routes.iter().map(|route| arm_indices[(*route)?]).collect();
        Some(sliced)
    }

    /// Slices arms that may run any number of times, iterating until `live` reaches a fixed point.
    fn slice_loop(&self, node: &Node, live: &mut VarSet) -> Vec<Block> {
        let timers = if let NodeKind::Wait(_, timers) = &node.kind { Some(timers) } else { None };
        live.extend(self.measured_vars.iter().filter(|_| self.has_timeline && timers.is_some()));
        loop {
            let previous_len = live.len();
            let arms: Vec<Block> = node.arms.iter().map(|arm| self.slice_block(arm, live.clone())).collect();
            let routed_arms =
                node.routes.iter().enumerate().filter_map(|(index, route)| Some((index, &arms[(*route)?])));
            for (index, arm) in routed_arms.filter(|(_, arm)| !arm.nodes.is_empty()) {
                // Firing a timer sets the cursor.
                live.extend(arm.live.iter().filter(|var| timers.is_none() || **var != Var::Slot(self.cursor)));
                live.extend(node.access.reads.iter().copied().chain(timers.map(|timers| Var::Timer(timers[index].0))));
            }
            if live.len() == previous_len {
                return arms;
            }
        }
    }
}
