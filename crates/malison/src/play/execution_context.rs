//! The state of one command's execution: its dice source, work budget and output.

use super::dice_roller::{DiceRoller, RollContext};
use super::interpreter::Interpreter;
use super::rolled_options::RolledOption;
use super::work_budget::WorkBudget;
use super::{
    Character, Event, EventGroup, EventKind, Execution, Halt, Hand, IdAllocator, NO_CHARACTER, Origin, Party,
    list_keyed_rolls,
};
use crate::Rules;
use crate::engine::{Game, Kind, Sheet};
use crate::time::{Seconds, format_duration};

/// The name on rolls that belong to no character.
const CLOCK_NAME: &str = "The clock";

/// One command's dice source, work budget and output so far.
pub struct ExecutionContext<'a> {
    pub dice_roller: DiceRoller<'a>,
    pub event_groups: Vec<EventGroup>,
    pub ids: Option<&'a mut IdAllocator>,
    /// The origin of the command being executed.
    command_origin: Origin,
    /// The origin of the next event group, if a timer causes that group.
    pub timer_origin: Option<Origin>,
    work_budget: WorkBudget,
}

impl<'a> ExecutionContext<'a> {
    pub fn new(hand: &'a Hand, start: Seconds, ids: Option<&'a mut IdAllocator>) -> Self {
        let (dice_roller, command_origin) = (DiceRoller::new(hand), Origin { entry: hand.entry, start });
        Self {
            dice_roller,
            event_groups: Vec::new(),
            ids,
            command_origin,
            timer_origin: None,
            work_budget: WorkBudget::default(),
        }
    }

    /// Builds the result of the command. `party` is the state after it.
    pub fn finish(self, rules: &Rules, mut party: Party) -> Execution {
        party.characters.iter_mut().for_each(|character| character.normalize_state(&character.get_ruleset(rules).game));
        let (unused_faces, unused_answers) = self.dice_roller.get_unused_input();
        Execution { party, event_groups: self.event_groups, unused_faces, unused_answers }
    }

    /// Rolls `options` once for the whole party, and logs the rolls in a separate event group.
    pub fn roll_options(&mut self, options: &[RolledOption], timestamp: Seconds) -> Result<Vec<i64>, Halt> {
        let (mut results, mut events) = (Vec::new(), Vec::new());
        let mut roll_option = |option: &RolledOption| {
            let (name, origin, mut dice) = (&option.label, self.command_origin, Vec::new());
            let roll_context = RollContext {
                character_id: NO_CHARACTER,
                character_name: CLOCK_NAME,
                origin,
                timestamp,
                name,
                is_test: false,
            };
            let mut roll_dice = |term_dice, part| {
                Ok::<_, Halt>(dice.push_mut(self.dice_roller.roll_dice(&roll_context, term_dice, part)?).sum_faces())
            };
            let value = *results.push_mut(option.dice.roll(&Sheet::default(), &mut roll_dice)?);
            let result = if option.kind == Kind::Duration { format_duration(value) } else { value.to_string() };
            events.push(Event {
                what: EventKind::Roll { name: name.clone(), result },
                dice,
                known: false,
                milestone: false,
            });
            Ok(())
        };
        let roll_status = options.iter().try_for_each(&mut roll_option);
        if !events.is_empty() {
            let (name, title) = (CLOCK_NAME.into(), String::new());
            self.event_groups.push(EventGroup {
                who: NO_CHARACTER,
                name,
                at: timestamp,
                title,
                timed: true,
                origin: None,
                beats: events,
            });
        }
        self.attach_partial_output(roll_status).map(|()| results)
    }

    /// If `result` is a roll request, attaches the event groups and rolls so far to it.
    fn attach_partial_output(&mut self, result: Result<(), Halt>) -> Result<(), Halt> {
        let Err(Halt::Wants(mut request)) = result else { return result };
        request.rolled_dice =
            list_keyed_rolls(&self.event_groups, self.command_origin).map(|(key, roll)| (key, roll.clone())).collect();
        request.so_far = std::mem::take(&mut self.event_groups);
        // Drop the event of a record that the pending roll will name: its name is still its kind's label.
        let is_complete = |event: &Event| !matches!(&event.what, EventKind::Gained { kind, name } if kind == name);
        request.so_far.last_mut().into_iter().for_each(|group| group.beats.retain(is_complete));
        Err(Halt::Wants(request))
    }

    /// Runs `body` on `character` as one event group. An empty group is discarded if `timed` is set.
    pub fn run_event_group(
        &mut self,
        game: &Game,
        character: &mut Character,
        (title, timed): (String, bool),
        body: impl FnOnce(&mut Interpreter) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let evaluate_alerts =
            |sheet: &Sheet| game.alerts.iter().map(|alert| alert.condition.evaluate(sheet) != 0).collect::<Vec<_>>();
        let previous_alerts = evaluate_alerts(&character.sheet);
        self.work_budget.effect_count += 1;
        let origin = self.timer_origin.take().unwrap_or(self.command_origin);
        let (dice_roller, work_budget, ids) = (&mut self.dice_roller, &mut self.work_budget, self.ids.as_deref_mut());
        let mut interpreter = Interpreter {
            game,
            character,
            dice_roller,
            work_budget,
            ids,
            origin,
            own_record: None,
            events: Vec::new(),
        };
        let result = body(&mut interpreter);
        let mut events = interpreter.events;
        let sheet = &character.sheet;
        for ((alert, was_active), is_active) in game.alerts.iter().zip(previous_alerts).zip(evaluate_alerts(sheet)) {
            if is_active && !was_active && character.is_alive() && result.is_ok() {
                let text = alert.text.render(game, sheet, None);
                events.push(Event {
                    what: EventKind::Told { text },
                    dice: Vec::new(),
                    known: alert.known,
                    milestone: false,
                });
            }
        }
        if !timed || !events.is_empty() {
            self.work_budget.event_count += 1;
            events.shrink_to_fit();
            self.event_groups.push(EventGroup {
                who: character.id,
                name: character.name.clone(),
                at: sheet.state.now,
                title,
                timed,
                origin: Some(origin).filter(|origin| *origin != self.command_origin),
                beats: events,
            });
        }
        match result {
            Ok(()) => self.work_budget.check_limits(),
            result => self.attach_partial_output(result),
        }
    }
}
