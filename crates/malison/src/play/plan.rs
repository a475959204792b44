//! A sequence of resolved steps for a party, and its execution.

use std::sync::Arc;

use itertools::Itertools;

use super::execution_context::ExecutionContext;
use super::rolled_options::RolledOption;
use super::{EventGroup, Halt, Hand, Party};
use crate::Rules;
use crate::pack::CompiledAction;
use crate::time::Seconds;

/// A party's initial state and the steps to apply to it. It can be executed, or its odds computed.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The initial party. A scenario's characters are blank, and its first steps create them.
    pub party: Party,
    /// The nodes, in order of execution.
    pub nodes: Vec<PlanNode>,
}

/// A node of a plan: a step, a loop, or a step with a random duration.
#[derive(Clone, Debug)]
pub enum PlanNode {
    /// One resolved step.
    Step(ResolvedStep),
    /// A repeat count, and the nodes that are repeated.
    Repeat(usize, Vec<PlanNode>),
    /// A step whose duration is a dice expression.
    Random(Arc<RandomDurationNode>),
}

/// A step whose duration is a dice expression.
#[derive(Debug)]
pub struct RandomDurationNode {
    options: Vec<RolledOption>,
    /// For each set of results of the options, its probability and the resolved steps. The longest is last.
    variants: Vec<(Vec<i64>, f64, Vec<ResolvedStep>)>,
}

impl RandomDurationNode {
    pub(super) fn new(mut variants: Vec<(Vec<i64>, f64, Vec<ResolvedStep>)>, options: Vec<RolledOption>) -> Self {
        variants.sort_by_key(|(.., steps)| steps.iter().map(|step| step.duration).sum::<Seconds>());
        Self { options, variants }
    }

    /// Returns the steps of the longest variant.
    pub fn get_longest_variant(&self) -> &[ResolvedStep] {
        self.variants.last().map_or(&[], |(.., steps)| steps)
    }

    /// Returns a copy of the node with `map` applied to each step.
    pub fn map_steps(&self, map: impl Fn(&ResolvedStep) -> ResolvedStep) -> Self {
        let variants = self
            .variants
            .iter()
            .map(|(results, probability, steps)| (results.clone(), *probability, steps.iter().map(&map).collect()));
        Self { options: self.options.clone(), variants: variants.collect() }
    }
}

/// One step, resolved for the whole party.
///
/// Each participant runs the `before` block of their action. The clock then advances for everyone, and timers fire as
/// they fall due, including those of the last instant. Each participant runs their `after` block, and any timer that is
/// then due fires too. Characters' dice and sheets are independent of each other.
#[derive(Clone, Debug, Default)]
pub struct ResolvedStep {
    /// The action's name.
    pub action: String,
    /// Each participant's index in the party, and their compiled action.
    pub character_actions: Vec<(usize, Arc<CompiledAction>)>,
    /// How far the clock advances.
    pub duration: Seconds,
    /// Whether it is for whoever can take it, rather than for those named.
    pub is_for_all: bool,
    /// Whether characters out of play also run their `before` block. This never affects odds.
    pub includes_out_of_play: bool,
    /// Whether execution stops the clock at the first milestone event.
    pub until_event: bool,
    /// Whether it is another character's part in the previous action.
    pub is_secondary: bool,
    /// Whether the odds only assume it, as they do a game's reckoning. It applies even if the plan stops early.
    pub is_assumed: bool,
}

/// The output of one plan node.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct PlanNodeOutput {
    /// The clock before it.
    pub start: Seconds,
    /// The clock after it.
    pub end: Seconds,
    /// The event groups, in order.
    pub scenes: Vec<EventGroup>,
}

impl Plan {
    /// Iterates over every step in order, with loops unrolled. A random duration uses its longest variant.
    pub fn iter_steps(&self) -> impl Iterator<Item = &ResolvedStep> {
        self.nodes.iter().flat_map(PlanNode::iter_steps)
    }

    /// Whether any step stops the clock at the first milestone event.
    pub fn stops_at_event(&self) -> bool {
        self.iter_steps().any(|step| step.until_event)
    }

    /// Whether any duration is a dice expression.
    pub fn has_random_duration(&self) -> bool {
        self.nodes.iter().any(PlanNode::is_random)
    }

    /// Expands the plan into variants with fixed durations, each with its probability.
    /// Returns `None` if there are more than `max_count`.
    pub fn list_variants(&self, max_count: usize) -> Option<Vec<(f64, Self)>> {
        let variants = list_variants(&self.nodes, max_count)?.into_iter();
        Some(variants.map(|(probability, nodes)| (probability, Self { party: self.party.clone(), nodes })).collect())
    }

    /// Executes the plan, and returns the party and each node's output. A character who cannot take a step skips it.
    pub fn play(&self, rules: &Rules, hand: &Hand) -> Result<(Party, Vec<PlanNodeOutput>), Halt> {
        let (mut party, mut context) = (self.party.clone(), ExecutionContext::new(hand, self.party.now, None));
        let mut node_ranges = Vec::new();
        for node in &self.nodes {
            let (start, first_group_index) = (party.now, context.event_groups.len());
            node.execute_node(rules, &mut party, &mut context)?;
            node_ranges.push((start, party.now, context.event_groups.len() - first_group_index));
        }
        let execution = context.finish(rules, party);
        execution.check_dice_used()?;
        let (party, mut groups) = (execution.party, execution.event_groups.into_iter());
        let build_output =
            |(start, end, count)| PlanNodeOutput { start, end, scenes: groups.by_ref().take(count).collect() };
        Ok((party, node_ranges.into_iter().map(build_output).collect()))
    }
}

fn list_variants(nodes: &[PlanNode], max_count: usize) -> Option<Vec<(f64, Vec<PlanNode>)>> {
    let mut variants = vec![(1.0, Vec::new())];
    for node in nodes {
        let (count, alternatives) = match node {
            PlanNode::Random(random) => {
                let variants = random.variants.iter();
                (
                    1,
                    variants
                        .map(|(_, probability, steps)| {
                            (*probability, steps.iter().cloned().map(PlanNode::Step).collect())
                        })
                        .collect(),
                )
            }
            PlanNode::Repeat(count, body) if node.is_random() => (*count, list_variants(body, max_count)?),
            fixed => {
                variants.iter_mut().for_each(|(_, nodes)| nodes.push(fixed.clone()));
                continue;
            }
        };
        for _ in 0..count {
            if variants.len() * alternatives.len() > max_count {
                return None;
            }
            let pairs = variants.iter().cartesian_product(&alternatives);
            variants = pairs.map(|((p, head), (q, tail))| (p * q, [&head[..], tail].concat())).collect();
        }
    }
    Some(variants)
}

impl PlanNode {
    fn is_random(&self) -> bool {
        match self {
            Self::Step(_) => false,
            Self::Repeat(_, nodes) => nodes.iter().any(Self::is_random),
            Self::Random(_) => true,
        }
    }

    fn execute_node(&self, rules: &Rules, party: &mut Party, context: &mut ExecutionContext) -> Result<(), Halt> {
        match self {
            Self::Step(step) => party.execute_resolved_step(rules, step, context, false),
            Self::Repeat(count, nodes) => {
                (0..*count).flat_map(|_| nodes).try_for_each(|node| node.execute_node(rules, party, context))
            }
            Self::Random(random) => {
                let results = context.roll_options(&random.options, party.now)?;
                let variant = random.variants.iter().find(|(variant_results, ..)| *variant_results == results);
                let steps = variant.map_or(random.get_longest_variant(), |(.., steps)| steps);
                steps.iter().try_for_each(|step| party.execute_resolved_step(rules, step, context, false))
            }
        }
    }

    /// Iterates over its steps in order, as [`Plan::iter_steps`] does.
    pub fn iter_steps(&self) -> Box<dyn Iterator<Item = &ResolvedStep> + '_> {
        match self {
            Self::Step(step) => Box::new(std::iter::once(step)),
            Self::Random(random) => Box::new(random.get_longest_variant().iter()),
            Self::Repeat(count, nodes) => Box::new((0..*count).flat_map(|_| nodes.iter().flat_map(Self::iter_steps))),
        }
    }
}
