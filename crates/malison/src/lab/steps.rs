//! Filters and truncates plans.

use crate::play::{Party, Plan, PlanNode, ResolvedStep};
use crate::time::Seconds;

/// The plan for the characters at `indexes`, and their indexes in it. Characters roll independently, so their odds
/// are unchanged. All characters are kept if any character's event can stop the clock.
pub fn restrict_plan(plan: &Plan, indexes: Vec<usize>) -> (Plan, Vec<usize>) {
    if plan.stops_at_event() {
        (plan.clone(), indexes)
    } else {
        (filter_characters(plan, &indexes), (0..indexes.len()).collect())
    }
}

fn filter_characters(plan: &Plan, indexes: &[usize]) -> Plan {
    fn filter_nodes(nodes: &[PlanNode], indexes: &[usize]) -> Vec<PlanNode> {
        let filter_step = |step: &ResolvedStep| {
            let find_new_index = |index: &usize| indexes.iter().position(|kept_index| kept_index == index);
            let parts = step
                .character_actions
                .iter()
                .filter_map(|(index, action)| Some((find_new_index(index)?, action.clone())));
            ResolvedStep { character_actions: parts.collect(), ..step.clone() }
        };
        let filter_node = |filter_node: &PlanNode| match filter_node {
            PlanNode::Repeat(repeat_count, inner) => PlanNode::Repeat(*repeat_count, filter_nodes(inner, indexes)),
            PlanNode::Step(step) => PlanNode::Step(filter_step(step)),
            PlanNode::Random(random) => PlanNode::Random(random.map_steps(filter_step).into()),
        };
        nodes.iter().map(filter_node).collect()
    }
    let characters = indexes.iter().map(|index| plan.party.characters[*index].clone()).collect();
    Plan { party: Party { now: plan.party.now, characters }, nodes: filter_nodes(&plan.nodes, indexes) }
}

/// The number of steps that create the characters, before the scenario's own steps.
fn count_setup_steps(plan: &Plan) -> usize {
    plan.iter_steps().enumerate().filter(|(_, step)| step.action == "add").last().map_or(0, |(last, _)| last + 1)
}

fn build_flat_plan(plan: &Plan, steps: impl IntoIterator<Item = ResolvedStep>) -> Plan {
    Plan { party: plan.party.clone(), nodes: steps.into_iter().map(PlanNode::Step).collect() }
}

/// The number of the scenario's own steps.
pub fn count_explicit_steps(plan: &Plan) -> usize {
    plan.iter_steps().filter(|step| !step.is_assumed).count() - count_setup_steps(plan)
}

/// The plan with only its first `step_count` explicit steps, followed by its assumed follow-up steps.
pub fn take_steps(plan: &Plan, step_count: usize) -> Plan {
    let (assumed, explicit): (Vec<_>, Vec<_>) = plan.iter_steps().cloned().partition(|step| step.is_assumed);
    build_flat_plan(plan, explicit.into_iter().take(count_setup_steps(plan) + step_count).chain(assumed))
}

/// The plan truncated at `end_time` and followed by `closing_steps`, such as an exposure's final test, and by the time
/// that any aftermath still needs.
pub fn truncate_plan(plan: &Plan, end_time: Seconds, closing_steps: &[ResolvedStep]) -> Plan {
    let (mut remaining, mut steps, mut aftermath) = (end_time, Vec::new(), 0);
    for step in plan.iter_steps() {
        if step.duration > 0 && remaining == 0 {
            break;
        }
        let duration = step.duration.min(remaining);
        let is_truncated = duration < step.duration;
        remaining -= duration;
        aftermath =
            step.character_actions.iter().map(|(_, action)| action.aftermath).fold(aftermath - duration, Seconds::max);
        steps.push(ResolvedStep { duration, ..step.clone() });
        if is_truncated {
            break;
        }
    }
    let follow_up_steps = plan.iter_steps().filter(|step| step.is_assumed).cloned();
    let wait = (aftermath > 0).then(|| ResolvedStep {
        action: crate::play::Step::ADVANCE.into(),
        duration: aftermath,
        ..ResolvedStep::default()
    });
    build_flat_plan(plan, steps.into_iter().chain(closing_steps.iter().cloned()).chain(wait).chain(follow_up_steps))
}
