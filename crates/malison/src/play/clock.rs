//! Executes one resolved step: advances the clock and fires timers.

use super::execution_context::ExecutionContext;
use super::{Event, EventGroup, EventKind, Halt, Party, ResolvedStep};
use crate::time::Seconds;
use crate::{Error, ErrorKind, Rules, error};

/// The maximum clock value, several thousand years.
const MAX_TIMESTAMP: Seconds = 1 << 38;

impl Party {
    /// Executes `step`. With `is_strict`, fails if a named character cannot take it, or if no character can.
    pub(super) fn execute_resolved_step(
        &mut self,
        rules: &Rules,
        step: &ResolvedStep,
        context: &mut ExecutionContext,
        is_strict: bool,
    ) -> Result<(), Halt> {
        if self.now + step.duration > MAX_TIMESTAMP {
            return Err(error!(LimitExceeded, "the clock cannot go past {limit} seconds", limit = MAX_TIMESTAMP).into());
        }
        let (first_group_index, mut rejections, mut participants) =
            (context.event_groups.len(), Vec::new(), Vec::new());
        for (index, compiled_action) in &step.character_actions {
            let character = &mut self.characters[*index];
            if !character.is_in_play() && !step.includes_out_of_play {
                continue;
            }
            let (game, group_count) = (&character.get_ruleset(rules).game, context.event_groups.len());
            character.resume_clock(game, self.now);
            character.sheet.slots.resize(compiled_action.slot_count, 0);
            let title = compiled_action.title.render(game, &character.sheet, None);
            let is_implicit = title.is_empty();
            context.run_event_group(game, character, (title.clone(), is_implicit), |interpreter| {
                interpreter.own_record = compiled_action.own_record;
                interpreter.run_block(&compiled_action.before).map(drop)
            })?;
            let rejection = context.event_groups[group_count..].iter().flat_map(|group| &group.beats).find_map(
                |event| match &event.what {
                    EventKind::Refused { why } => Some(format!("{} {why}", character.name)),
                    _ => None,
                },
            );
            if rejection.is_some() && step.is_for_all && !is_strict {
                context.event_groups.truncate(group_count);
            }
            rejections.extend(rejection);
            participants.push((*index, compiled_action, title));
        }
        if is_strict && !rejections.is_empty() && (!step.is_for_all || rejections.len() == participants.len()) {
            return Err(Error::new(ErrorKind::NotAllowed, rejections.join("; ")).into());
        }
        let actors: Vec<usize> = participants.iter().map(|(index, ..)| *index).collect();
        if let Some((text, group)) =
            self.resolve_reminder(&step.action, &actors).zip(context.event_groups[first_group_index..].last_mut())
        {
            group.beats.push(Event {
                what: EventKind::Told { text },
                dice: Vec::new(),
                known: false,
                milestone: false,
            });
        }

        let has_stopped =
            step.until_event && context.event_groups[first_group_index..].iter().any(EventGroup::is_milestone);
        self.advance_clock(rules, if has_stopped { 0 } else { step.duration }, step.until_event, context)?;
        let group_count = context.event_groups.len();
        for (index, compiled_action, title) in participants {
            let character = &mut self.characters[index];
            context.run_event_group(&character.get_ruleset(rules).game, character, (title, true), |interpreter| {
                interpreter.own_record = compiled_action.own_record;
                if interpreter.character.is_alive() {
                    interpreter.run_block(&compiled_action.after)?;
                } else {
                    interpreter.unwind_block(&compiled_action.after);
                }
                Ok(())
            })?;
        }
        for final_group in context.event_groups.split_off(group_count) {
            merge_final_group(&mut context.event_groups, first_group_index, final_group);
        }
        self.advance_clock(rules, 0, false, context)
    }

    /// Advances the clock by `duration`, and fires every timer that falls due, in chronological order.
    pub(super) fn advance_clock(
        &mut self,
        rules: &Rules,
        duration: Seconds,
        until_event: bool,
        context: &mut ExecutionContext,
    ) -> Result<(), Halt> {
        let games: Vec<_> = self.characters.iter().map(|character| &character.get_ruleset(rules).game).collect();
        let mut end = self.now + duration;
        loop {
            let active = self.characters.iter().enumerate().filter(|(_, character)| !character.retired);
            let Some((_, index)) =
                active.filter_map(|(index, character)| Some((character.sheet.state.get_next_deadline()?, index))).min()
            else {
                break;
            };
            let (character, game, group_count) =
                (&mut self.characters[index], games[index], context.event_groups.len());
            let Some(timer) = character.sheet.fire_next_timer(game, end) else { break };
            let (kind, sheet) = (&game.timers[timer.kind], &character.sheet);
            let title = kind.title.render(
                game,
                sheet,
                kind.record.and_then(|record| sheet.state.get_record(record, timer.record)),
            );
            context.timer_origin = character.timer_origins.remove(&(timer.kind, timer.record));
            context.run_event_group(game, character, (title, true), |interpreter| {
                interpreter.run_block(&kind.handler).map(drop)
            })?;
            if until_event && context.event_groups[group_count..].iter().any(EventGroup::is_milestone) {
                end = character.sheet.state.now;
            }
        }
        self.now = end;
        for character in self.characters.iter_mut().filter(|character| character.is_in_play()) {
            character.sheet.state.now = end;
        }
        Ok(())
    }
}

/// Merges `final_group` into the character's last group since `first_group_index`, if their timestamp, title and origin
/// match. Otherwise appends it.
fn merge_final_group(groups: &mut Vec<EventGroup>, first_group_index: usize, mut final_group: EventGroup) {
    match groups[first_group_index..].iter_mut().rfind(|group| group.who == final_group.who) {
        Some(last_group)
            if (last_group.at, &last_group.title, last_group.origin)
                == (final_group.at, &final_group.title, final_group.origin) =>
        {
            last_group.beats.append(&mut final_group.beats)
        }
        _ => groups.push(final_group),
    }
}
