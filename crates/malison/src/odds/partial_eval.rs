//! Partial evaluation of one character's part of a plan, which folds all statically known values.
//!
//! Unreachable branches are removed, as are the timers that cannot fire during each wait. Each record's timer
//! gets a specialized handler, with that record's fields as constants.

use super::abstract_state::{AbstractState, DueBound};
use super::bounds::Bounds;
use super::op_cost::OpCost;
use super::program::{Block, Node, NodeKind, Program, TimerKey};
use super::question::SolveError;
use crate::dice::Operator;
use crate::engine::{Effect, Expr, Game, Op, Var};
use crate::play::{Plan, PlanNode};
use crate::time::Seconds;

/// A loop with a constant condition is unrolled for at most this many iterations.
const MAX_UNROLLED_ITERATIONS: usize = 12;
/// The number of visited effects at which unrolling stops. `MAX_EFFECTS` limits the total.
const MAX_UNROLLING_EFFECTS: usize = 100_000;
const MAX_EFFECTS: usize = 10_000_000;
/// The maximum lower bound of a loop's iteration count.
const MAX_LOOP_ITERATIONS: i64 = 10_000_000;

/// The abstract state at a program point, or `None` if the point is unreachable.
type PathState = Option<AbstractState>;

/// Builds the program of the character at `character_index` in the party.
pub fn build_program(game: &Game, plan: &Plan, character_index: usize) -> Result<Program, SolveError> {
    let character = &plan.party.characters[character_index];
    let mut sheet = character.sheet.clone();
    let plan_nodes = if character.is_in_play() { &plan.nodes[..] } else { &[] };
    sheet.slots.resize(count_slots(plan_nodes, character_index).max(game.slot_count), 0);
    let mut evaluator =
        PartialEvaluator { game, character_index, now: sheet.state.now, max_time_offset: 0, effect_count: 0 };
    let body = evaluator.evaluate_plan_nodes(plan_nodes, &mut Some(AbstractState::new(sheet.clone())))?;
    Ok(Program { end_time: sheet.state.now.saturating_add(get_total_duration(plan_nodes)), sheet, body })
}

fn count_slots(plan_nodes: &[PlanNode], character_index: usize) -> usize {
    let slot_counts = plan_nodes.iter().map(|plan_node| match plan_node {
        PlanNode::Step(step) => step
            .character_actions
            .iter()
            .find(|(index, _)| *index == character_index)
            .map_or(0, |(_, action)| action.slot_count),
        PlanNode::Repeat(_, plan_nodes) => count_slots(plan_nodes, character_index),
        PlanNode::Random(_) => 0,
    });
    slot_counts.max().unwrap_or(0)
}

fn get_total_duration(plan_nodes: &[PlanNode]) -> Seconds {
    let durations = plan_nodes.iter().map(|plan_node| match plan_node {
        PlanNode::Step(_) | PlanNode::Random(_) => plan_node.iter_steps().map(|step| step.duration).sum(),
        PlanNode::Repeat(repeat_count, plan_nodes) => {
            get_total_duration(plan_nodes).saturating_mul(*repeat_count as Seconds)
        }
    });
    durations.fold(0, Seconds::saturating_add)
}

/// Merges `other` into `path`, and returns whether `path` changed.
fn merge_paths(path: &mut PathState, other: PathState, merge: fn(Bounds, Bounds) -> Bounds) -> bool {
    match (path, other) {
        (_, None) => false,
        (Some(state), Some(other)) => state.merge_from(&other, merge),
        (path, other) => std::mem::replace(path, other).is_none(),
    }
}

struct PartialEvaluator<'a> {
    game: &'a Game,
    character_index: usize,
    /// The clock in the first iteration of the enclosing repeats.
    now: Seconds,
    /// The offset from `now` in their last iteration.
    max_time_offset: Seconds,
    effect_count: usize,
}

impl PartialEvaluator<'_> {
    fn evaluate_plan_nodes(&mut self, stages: &[PlanNode], path: &mut PathState) -> Result<Block, SolveError> {
        let mut nodes = Vec::new();
        for plan_node in stages {
            match plan_node {
                PlanNode::Step(step) => {
                    let part = step
                        .character_actions
                        .iter()
                        .find(|(index, _)| *index == self.character_index)
                        .map(|(_, action)| action);
                    nodes.extend(self.evaluate_block(part.map_or(&[], |action| &action.before), path)?.nodes);
                    nodes.extend(self.evaluate_wait(step.duration, path)?);
                    nodes.extend(self.evaluate_block(part.map_or(&[], |action| &action.after), path)?.nodes);
                    nodes.extend(self.evaluate_wait(0, path)?);
                }
                PlanNode::Random(_) => {
                    unreachable!("a plan is split into variants with fixed durations before it is solved")
                }
                PlanNode::Repeat(0, _) => {}
                PlanNode::Repeat(1, plan_nodes) => nodes.extend(self.evaluate_plan_nodes(plan_nodes, path)?.nodes),
                PlanNode::Repeat(repeat_count, plan_nodes) => {
                    let (start, max_time_offset) = (self.now, self.max_time_offset);
                    let last_iteration_offset =
                        get_total_duration(plan_nodes).saturating_mul(*repeat_count as Seconds - 1);
                    self.max_time_offset = max_time_offset.saturating_add(last_iteration_offset);
                    let body = self.iterate_to_fixed_point(path, |evaluator, path| {
                        evaluator.now = start;
                        evaluator.evaluate_plan_nodes(plan_nodes, path)
                    })?;
                    (self.now, self.max_time_offset) =
                        (self.now.saturating_add(last_iteration_offset), max_time_offset);
                    nodes.push(Node::new(NodeKind::Repeat(*repeat_count), vec![body]));
                }
            }
        }
        Ok(nodes.into())
    }

    /// Evaluates `body` repeatedly, until `path` holds for every iteration.
    fn iterate_to_fixed_point<T>(
        &mut self,
        path: &mut PathState,
        mut body: impl FnMut(&mut Self, &mut PathState) -> Result<T, SolveError>,
    ) -> Result<T, SolveError> {
        loop {
            let mut iteration_path = path.clone();
            let result = body(self, &mut iteration_path)?;
            if !merge_paths(path, iteration_path, Bounds::widen) {
                return Ok(result);
            }
        }
    }

    fn evaluate_wait(&mut self, duration: Seconds, path: &mut PathState) -> Result<Option<Node>, SolveError> {
        let latest = self.now.saturating_add(self.max_time_offset).saturating_add(duration);
        let (timers, arms): (Vec<TimerKey>, Vec<Block>) = self.iterate_to_fixed_point(path, |evaluator, path| {
            let running = path.iter().flat_map(|state| &state.timers);
            let firing =
                running.filter(|(_, due)| due.earliest <= latest && (duration > 0 || due.may_fire_immediately));
            let timers: Vec<TimerKey> = firing.map(|(timer_key, _)| *timer_key).collect();
            let arms = timers
                .iter()
                .map(|&timer_key| evaluator.evaluate_handler(timer_key, path))
                .collect::<Result<_, _>>()?;
            Ok((timers, arms))
        })?;
        self.now = self.now.saturating_add(duration);
        let Some(state) = path else { return Ok(None) };
        state.timers.values_mut().for_each(|due| due.may_fire_immediately = false);
        Ok((duration > 0 || !timers.is_empty()).then(|| Node::new(NodeKind::Wait(duration, timers), arms)))
    }

    fn evaluate_handler(&mut self, (timer, record): TimerKey, path: &mut PathState) -> Result<Block, SolveError> {
        let (mut handler_path, cursor) = (path.clone(), self.game.timer_cursor());
        if let Some(state) = &mut handler_path {
            state.sheet.slots[cursor] = record.unwrap_or(0);
            state.bounds[cursor] = Bounds::ANY;
            state.unknown_vars.remove(&Var::Slot(cursor));
            state.unknown_vars.extend(record.is_none().then_some(Var::Slot(cursor)));
        }
        let handler = self.evaluate_block(&self.game.timers[timer].handler, &mut handler_path)?;
        merge_paths(path, handler_path, Bounds::union);
        Ok(handler)
    }

    fn evaluate_block(&mut self, effects: &[Effect], path: &mut PathState) -> Result<Block, SolveError> {
        let mut nodes = Vec::new();
        for effect in effects {
            self.effect_count += 1;
            let Some(state) = path else { break };
            self.effect_count +=
                OpCost::from_op(&effect.op).map_or(0, |cost| cost.count_extra_steps(&state.sheet)) as usize;
            match &effect.op {
                _ if self.effect_count > MAX_EFFECTS => return Err(SolveError::TrialLimitExceeded),
                Op::Message { .. } | Op::Remind { .. } | Op::Refuse(_) | Op::Reveal(..) => {}
                Op::While(condition) => self.evaluate_while(condition, &effect.arms[0], path, &mut nodes)?,
                op => match state.fold_op(op) {
                    Op::Choose(Expr::Number(index)) => {
                        nodes.extend(
                            self.evaluate_block(&effect.arms[Expr::get_branch_index(index, effect.arms.len())], path)?
                                .nodes,
                        );
                    }
                    op => nodes.extend(self.evaluate_effect(op, &effect.arms, path)?),
                },
            }
        }
        Ok(nodes.into())
    }

    fn evaluate_while(
        &mut self,
        condition: &Expr,
        body: &[Effect],
        path: &mut PathState,
        nodes: &mut Vec<Node>,
    ) -> Result<(), SolveError> {
        if let (Some(state), Expr::Binary(Operator::Greater, iteration_count, _)) = (&path, condition)
            && state.compute_bounds(iteration_count).min > MAX_LOOP_ITERATIONS
        {
            return Err(SolveError::TrialLimitExceeded);
        }
        for iteration in 0.. {
            match path.as_ref().map_or(Some(0), |state| state.fold_expr(condition).as_constant()) {
                Some(0) => return Ok(()),
                Some(_) if iteration < MAX_UNROLLED_ITERATIONS && self.effect_count < MAX_UNROLLING_EFFECTS => {
                    nodes.extend(self.evaluate_block(body, path)?.nodes);
                }
                _ => break,
            }
        }
        let body = self.iterate_to_fixed_point(path, |evaluator, path| evaluator.evaluate_block(body, path))?;
        nodes.extend(
            path.as_ref().map(|state| Node::new(NodeKind::Op(Op::While(state.fold_expr(condition))), vec![body])),
        );
        Ok(())
    }

    fn evaluate_effect(
        &mut self,
        op: Op,
        arms: &[Vec<Effect>],
        path: &mut PathState,
    ) -> Result<Option<Node>, SolveError> {
        let mut node = Node::new(NodeKind::Op(op), vec![Block::default(); arms.len()]);
        let (Some(state), NodeKind::Op(op)) = (&mut *path, &node.kind) else { return Ok(None) };
        self.update_timers(op, state);
        state.update_bounds(op, &node.access.writes);
        let is_constant = state.are_known(&node.access.reads) && !node.has_dice;
        match op {
            Op::End(_) => *path = None,
            Op::Change(_) | Op::AddRecord { .. } | Op::RemoveRecord { .. } if is_constant => {
                let target = if let Op::Change(change) = op { Some(change.location) } else { None };
                let old_value = target
                    .filter(|_| state.are_known(&node.access.writes))
                    .map(|target| target.get_value(&state.sheet));
                let drawn = op.get_draw_expr().map_or(0, |draw| draw.evaluate(&state.sheet));
                op.apply(&mut state.sheet, drawn, 0);
                if old_value.is_some() && old_value == target.map(|target| target.get_value(&state.sheet)) {
                    return Ok(None);
                }
                state.unknown_vars.retain(|var| !(matches!(var, Var::Slot(_)) && node.access.writes.contains(var)));
            }
            _ => state.unknown_vars.extend(&node.access.writes),
        }
        let before = if arms.iter().all(Vec::is_empty) { None } else { path.clone() };
        if matches!(op, Op::Choose(_) | Op::Test(_)) && !arms.iter().any(Vec::is_empty) {
            *path = None;
        }
        for (arm_index, effects) in arms.iter().enumerate().filter(|(_, effects)| !effects.is_empty()) {
            let mut arm_path = before.clone();
            if let (Op::Choose(condition), Some(state), 2) = (op, &mut arm_path, arms.len()) {
                state.assume_condition(condition, arm_index == 1);
            }
            node.arms[arm_index] = self.evaluate_block(effects, &mut arm_path)?;
            merge_paths(path, arm_path, Bounds::union);
        }
        Ok(Some(node))
    }

    fn update_timers(&self, op: &Op, state: &mut AbstractState) {
        let (stopped, cursor) = match op {
            Op::StartTimer(start) => {
                let min_delay = state.compute_bounds(&start.delay).min.max(start.min_delay);
                let due =
                    DueBound { earliest: self.now.saturating_add(min_delay), may_fire_immediately: min_delay == 0 };
                state.merge_timer((start.timer, state.get_record_id(start.record)), due);
                return;
            }
            Op::CancelTimer(timer, cursor) => (std::slice::from_ref(timer), *cursor),
            Op::RemoveRecord { cursor, timers, .. } => (&timers[..], Some(*cursor)),
            _ => return,
        };
        if let Some(record) = state.get_record_id(cursor) {
            state.timers.retain(|(timer, id), _| !stopped.contains(timer) || *id != Some(record));
        }
    }
}
