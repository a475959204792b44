//! Plans for odds on a live party: the steps assumed to follow an action, and its default measures.

use std::sync::Arc;

use itertools::Itertools;

use super::execution_context::ExecutionContext;
use super::forecast::{Forecast, evaluate_with_average_dice};
use super::{Halt, Hand, Party, Plan, PlanNode, ResolvedStep, Resolver, Step};
use crate::engine::{Access, Game, Kind, Measure, Op, Timer, Var};
use crate::time::{MAX_DURATION, Seconds, format_duration};
use crate::{Error, Rules};

/// The odds of an action with no fixed duration cover this many intervals of the timer that it starts.
const DEFAULT_INTERVAL_COUNT: Seconds = 10;

impl Plan {
    /// Builds a plan for `steps` on `party`, with [follow-up steps](Self::append_follow_up_steps).
    pub fn at_table(rules: &Rules, party: &Party, steps: &[Step]) -> Result<Self, Error> {
        let mut resolver = Resolver::new(rules, party, true);
        let nodes = steps.iter().map(|step| resolver.compile_plan_nodes(step)).flatten_ok().try_collect()?;
        Self { party: party.clone(), nodes }.append_follow_up_steps(rules)
    }

    /// Appends the assumed follow-up steps: time for any aftermath or for timers left running, and then the actors'
    /// reckoning. Returns an error if execution would reject the first action.
    pub fn append_follow_up_steps(mut self, rules: &Rules) -> Result<Self, Error> {
        self.check_first_action(rules)?;
        let characters = &self.party.characters;
        let actors = self.iter_steps().flat_map(|step| &step.character_actions).map(|(index, _)| *index).unique();
        let actors = actors.filter(|index| characters[*index].is_in_play()).collect_vec();
        let last_action = self.iter_steps().last().map(|last| last.action.clone());

        let get_aftermath = |node: &PlanNode| {
            node.iter_steps().flat_map(|item| &item.character_actions).map(|(_, item)| item.aftermath).max()
        };
        let extra_duration = match self.nodes.iter().rposition(|node| get_aftermath(node) > Some(0)) {
            Some(index) => {
                let later_duration: Seconds =
                    self.nodes[index + 1..].iter().flat_map(PlanNode::iter_steps).map(|step| step.duration).sum();
                let aftermath = get_aftermath(&self.nodes[index]).unwrap_or(0);
                // Otherwise an hour's wait after a dose would also be an hour of any open exposure.
                let pending = characters.iter().enumerate().flat_map(|(index, character)| {
                    character.list_pending_actions(rules).into_iter().map(move |(action, _)| (action, index))
                });
                let pending = pending.into_group_map().into_iter().sorted();
                let assumed = pending
                    .flat_map(|(action, actors)| self.build_assumed_steps(rules, &action, &actors))
                    .collect_vec();
                self.nodes.splice(index + 1..=index, assumed.into_iter().map(PlanNode::Step));
                aftermath - later_duration
            }
            None if last_action.as_deref() == Some(Step::ADVANCE) => 0,
            None => actors.iter().map(|index| self.get_default_horizon(rules, *index)).max().unwrap_or(0),
        };
        if extra_duration > 0 {
            let advance = Step::advance(&format!("{} seconds", extra_duration.min(MAX_DURATION)));
            let mut steps = Resolver::new(rules, &self.party, true).compile_step(&advance)?;
            steps.iter_mut().for_each(|step| step.character_actions.retain(|(index, _)| actors.contains(index)));
            self.nodes.extend(steps.into_iter().map(PlanNode::Step));
        }
        let characters = &self.party.characters;
        let reckonings =
            actors.iter().filter_map(|index| characters[*index].get_ruleset(rules).pack().game.reckoning.as_ref());
        let reckonings = reckonings.unique().filter(|action| Some(*action) != last_action.as_ref());
        let assumed = reckonings.flat_map(|action| self.build_assumed_steps(rules, action, &actors)).collect_vec();
        self.nodes.extend(assumed.into_iter().map(PlanNode::Step));
        Ok(self)
    }

    fn check_first_action(&self, rules: &Rules) -> Result<(), Error> {
        let (mut party, hand) = (self.party.clone(), Hand::default());
        let mut context = ExecutionContext::new(&hand, party.now, None);
        let Some(first) = self.iter_steps().next().filter(|first| first.action != Step::ADVANCE) else { return Ok(()) };
        for (position, step) in
            self.iter_steps().take_while(|step| std::ptr::eq(*step, first) || step.is_secondary).enumerate()
        {
            // Requirements are checked before any roll, and the dice may change the state that a later step sees.
            if position > 0 && context.event_groups.iter().any(|group| group.iter_rolls().next().is_some()) {
                (party, context) = (self.party.clone(), ExecutionContext::new(&hand, party.now, None));
            }
            if let Err(Halt::Rejected(error)) =
                party.execute_resolved_step(rules, &ResolvedStep { duration: 0, ..step.clone() }, &mut context, true)
            {
                return Err(error);
            }
        }
        Ok(())
    }

    /// Resolves `action` with no options for `actors`, and marks the steps as assumed.
    fn build_assumed_steps(&self, rules: &Rules, action: &str, actors: &[usize]) -> Vec<ResolvedStep> {
        let mut steps =
            Resolver::new(rules, &self.party, true).compile_step(&Step::new(action, &[], [])).unwrap_or_default();
        steps.iter_mut().for_each(|step| step.character_actions.retain(|(index, _)| actors.contains(index)));
        steps
            .into_iter()
            .filter(|step| !step.character_actions.is_empty())
            .map(|step| ResolvedStep { is_assumed: true, ..step })
            .collect()
    }

    /// Lists the steps to apply if the plan stops early: each instantaneous action that an alert can request.
    pub fn list_closing_steps(&self, rules: &Rules) -> Vec<ResolvedStep> {
        let alerts = self
            .party
            .iter_games()
            .unique()
            .flat_map(|game| rules.get_ruleset(game))
            .flat_map(|ruleset| &ruleset.game.alerts);
        let all_indexes = (0..self.party.characters.len()).collect_vec();
        let actions = alerts.filter_map(|alert| alert.action.as_ref()).unique();
        actions
            .flat_map(|action| self.build_assumed_steps(rules, action, &all_indexes))
            .filter(|step| step.duration == 0)
            .collect()
    }

    /// How far odds must look past the plan's end to include the timers that it starts for a character.
    fn get_default_horizon(&self, rules: &Rules, index: usize) -> Seconds {
        let character = &self.party.characters[index];
        let game = &character.get_ruleset(rules).game;
        let mut forecast = Forecast::new(game, index, character.sheet.clone());
        self.iter_steps().for_each(|step| forecast.apply_step(step));
        let (sheet, previous) = (&forecast.sheet, &character.sheet.state.timers);
        let can_end = |kind: usize| Access::from_block(&game.timers[kind].handler).writes.contains(&Var::Fate);
        let get_horizon = |timer: &Timer| {
            let kind = &game.timers[timer.kind];
            let record = kind.record.and_then(|kind| sheet.state.get_record(kind, timer.record));
            match &kind.interval {
                Some(interval) if interval.has_dice() => DEFAULT_INTERVAL_COUNT * (timer.deadline - sheet.state.now),
                Some(interval) if record.is_some() || can_end(timer.kind) => {
                    interval.evaluate_with_record(sheet, record).saturating_mul(DEFAULT_INTERVAL_COUNT)
                }
                None if can_end(timer.kind) => timer.deadline - sheet.state.now,
                _ => 0,
            }
        };
        let compiled_actions =
            self.iter_steps().flat_map(|step| &step.character_actions).filter(|(actor, _)| *actor == index);
        let compiled_actions = compiled_actions
            .map(|(_, compiled_action)| compiled_action)
            .unique_by(|compiled_action| Arc::as_ptr(compiled_action))
            .collect_vec();
        let mut effects = compiled_actions
            .iter()
            .flat_map(|compiled_action| compiled_action.before.iter().chain(&compiled_action.after))
            .collect_vec();
        let (mut started, mut horizon) = (Vec::new(), 0);
        while let Some(effect) = effects.pop() {
            effects.extend(effect.arms.iter().flatten());
            let Op::StartTimer(start) = &effect.op else { continue };
            started.push(start.timer);
            // A timer that only a failed test starts is not in the forecast. A timed action has a horizon of its own.
            let kind = &game.timers[start.timer];
            if let Some(interval) = &kind.interval
                && kind.record.is_none()
                && can_end(start.timer)
                && self.get_max_duration() == 0
            {
                horizon =
                    horizon.max(evaluate_with_average_dice(interval, sheet).saturating_mul(DEFAULT_INTERVAL_COUNT));
            }
        }
        let is_new = |timer: &&Timer| {
            let had_timer = previous.iter().any(|old| (old.kind, old.record) == (timer.kind, timer.record));
            started.contains(&timer.kind)
                && (!had_timer
                    || self.get_max_duration() == 0
                        && compiled_actions.iter().any(|compiled_action| compiled_action.own_record.is_some()))
        };
        sheet.state.timers.iter().filter(is_new).map(get_horizon).fold(horizon, Seconds::max)
    }

    /// Returns the plan's maximum duration.
    pub fn get_max_duration(&self) -> Seconds {
        self.iter_steps().map(|step| step.duration).sum()
    }

    /// Describes the time that its odds apply to, as in ``1 hour from now, if `leave` follows``.
    pub fn format_horizon(&self) -> String {
        let duration = format_duration(self.get_max_duration());
        let time = match self.get_max_duration() {
            0 => "straight afterwards".into(),
            _ if self.stops_at_event() => format!("at the first event, or {duration} from now"),
            _ if self.has_random_duration() => format!("after the rolled time, at most {duration} from now"),
            _ => format!("{duration} from now"),
        };
        match &self.iter_steps().filter(|step| step.is_assumed).map(|step| &step.action).unique().collect_vec()[..] {
            [] => time,
            [action] => format!("{time}, if `{action}` follows"),
            actions => format!("{time}, if `{}` follow", actions.iter().join("` and `")),
        }
    }

    /// Selects the measures to report by default: each game's default measures, the boolean ones that the action itself
    /// affects, and the first `max_gauge_count` others that are tracks with a limit.
    pub fn select_default_measures(&self, rules: &Rules, max_gauge_count: usize) -> Vec<String> {
        let compiled_actions = self
            .iter_steps()
            .flat_map(|step| &step.character_actions)
            .unique_by(|(_, compiled_action)| Arc::as_ptr(compiled_action));
        let compiled_actions = compiled_actions.collect_vec();
        let select_for_game = |game: &'_ Game| {
            let game_actions =
                compiled_actions.iter().filter(|(actor, _)| self.party.characters[*actor].game == game.key);
            let is_decided = |measure: &Measure| {
                let reads = measure.expr.iter().flat_map(|expr| Access::from_expr(expr).reads).collect();
                let mut blocks = game_actions
                    .clone()
                    .flat_map(|(_, compiled_action)| [&compiled_action.before, &compiled_action.after]);
                blocks.any(|block| !Access::from_block(block).writes.is_disjoint(&reads))
            };
            let is_gauge = |measure: &&Measure| {
                game.find_track(&measure.key).is_some_and(|slot| game.tracks[slot].limit.is_some())
            };
            let (defaults, others): (Vec<_>, Vec<_>) = game
                .measures
                .iter()
                .partition(|measure| measure.is_default || measure.kind == Kind::Flag && is_decided(measure));
            defaults
                .into_iter()
                .chain(others.into_iter().filter(is_gauge).take(max_gauge_count))
                .map(|measure| measure.key.clone())
                .collect_vec()
        };
        let games = self
            .party
            .characters
            .iter()
            .map(|character| &character.get_ruleset(rules).game)
            .unique_by(|game| &game.key);
        games.flat_map(select_for_game).unique().collect()
    }
}
