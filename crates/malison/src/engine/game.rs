//! A game's compiled rules: the layout of a sheet, and its timers.

use super::{Block, Expr, Fate, FateId, RecordKindId, Sheet, Slot, Sum, Text, TimerId};
use super::{DynamicState, Kind, Timer};
use crate::formatting::format_number;
use crate::time::Seconds;
use crate::time::{Calendar, format_duration};
use crate::{Error, error, names};

/// One game, made from all of its packs.
#[derive(Clone, Debug, Default)]
pub struct Game {
    /// Its name in commands and files.
    pub key: String,
    /// Its display name.
    pub label: String,
    /// Its units of time.
    pub calendar: Calendar,
    /// Its lists of choices.
    pub lists: Vec<List>,
    /// The numbers on a sheet. A track's index here is its slot.
    pub tracks: Vec<Track>,
    /// The tracks that stack and expire.
    pub statuses: Vec<Status>,
    /// The kinds of record.
    pub records: Vec<RecordKind>,
    /// The kinds of timer, in firing order at equal timestamps.
    pub timers: Vec<TimerKind>,
    /// The formulas that a sheet shows.
    pub derived_values: Vec<DerivedValue>,
    /// The measures available to odds queries, `fate` first.
    pub measures: Vec<Measure>,
    /// What the GM should be warned of.
    pub alerts: Vec<Alert>,
    /// What happens as an `advance` begins.
    pub on_advance: Block,
    /// What happens after the GM has adjusted a sheet.
    pub on_adjust: Block,
    /// What happens when the GM sets a fate back to `alive`.
    pub on_rescue: Block,
    /// Every trigger except the fate conditions. It runs after the GM has edited a sheet manually.
    pub triggers: Block,
    /// Every fate, `alive` first.
    pub fates: Vec<Fate>,
    /// The fates that follow from a sheet's numbers, each with its condition.
    pub fate_conditions: Vec<(FateId, Expr)>,
    /// The number of slots that the tracks and the blocks above need. An action's local variables come after these.
    pub slot_count: usize,
}

/// Named choices, such as the species.
#[derive(Clone, Debug, Default)]
pub struct List {
    /// Its name in packs.
    pub key: String,
    /// The choices.
    pub entries: Vec<Entry>,
}

/// One choice of a list.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// Its name in commands and files.
    pub key: String,
    /// Its display name.
    pub label: String,
    /// Alternative names.
    pub aliases: Vec<String>,
}

/// A number on a sheet.
#[derive(Clone, Debug, Default)]
pub struct Track {
    /// Its name in commands and files.
    pub key: String,
    /// Its display name.
    pub label: String,
    /// Alternative names.
    pub aliases: Vec<String>,
    /// The label for a value of 1.
    pub singular_label: String,
    /// The type of its value.
    pub kind: Kind,
    /// Whether the player knows it.
    pub known: bool,
    /// Whether it is internal, and so omitted from the event log.
    pub quiet: bool,
    /// Whether the event log reports how much of a loss exceeded its floor.
    pub reports_overflow: bool,
    /// Whether a sheet shows it even at zero.
    pub always_shown: bool,
    /// A new character's value.
    pub initial_value: Option<Expr>,
    /// The lower bound.
    pub floor: Option<Expr>,
    /// The upper bound.
    pub ceiling: Option<Expr>,
    /// What the player believes it to be, if that may differ.
    pub apparent_value: Option<Expr>,
    /// The track that stores losses which the floor stopped while the player believed the value to be higher.
    pub concealed_loss: Option<Slot>,
    /// The value at which something happens, for a gauge.
    pub limit: Option<Expr>,
}

/// A track that stacks and expires, such as an ailment or a spell.
#[derive(Clone, Debug, Default)]
pub struct Status {
    /// The track with its strength.
    pub strength: Slot,
    /// The track with the duration that it will run for once released, or 0.
    pub deferred_duration: Slot,
    /// The track with the strength that does not apply to rolls until it is released.
    pub deferred_strength: Slot,
    /// The timer that ends it.
    pub timer: TimerId,
    /// Its duration, or `None` if it is permanent.
    pub duration: Option<Expr>,
    /// Its description.
    pub text: Text,
    /// The description for the player, if that differs.
    pub player_text: Text,
}

/// A kind of record.
#[derive(Clone, Debug, Default)]
pub struct RecordKind {
    /// Its name in commands and files.
    pub key: String,
    /// Its display name.
    pub label: String,
    /// The plural label.
    pub plural: String,
    /// The numbers that each has.
    pub fields: Vec<Field>,
    /// The timers that each may have.
    pub timers: Vec<TimerId>,
    /// Whether the GM names each one. A character cannot have two of one name.
    pub is_named: bool,
    /// Whether gaining one is an event to stop the clock for.
    pub milestone: bool,
    /// Whether it is internal, so that the event log omits its addition and removal.
    pub quiet: bool,
    /// One line on a record for the GM.
    pub summary: Text,
    /// One line for a player who knows of it.
    pub player_summary: Text,
    /// Runs when the GM adds one manually, with its id in [`Game::timer_cursor`].
    pub on_grant: Block,
    /// Runs when the GM removes one manually, before the removal.
    pub on_remove: Block,
}

/// A number in a record.
#[derive(Clone, Debug, Default)]
pub struct Field {
    /// Its name in commands and files.
    pub key: String,
    /// Its display name.
    pub label: String,
    /// The type of its value.
    pub kind: Kind,
    /// Runs when the GM changes it. The slot after [`Game::timer_cursor`] holds the previous value.
    pub on_adjust: Option<Block>,
}

/// A kind of timer.
#[derive(Clone, Debug, Default)]
pub struct TimerKind {
    /// Its name in commands and files, such as `recovery` or `item.test`.
    pub key: String,
    /// Its description, rendered with its record as the current record.
    pub label: Text,
    /// What the character does when it fires.
    pub title: Text,
    /// The kind of record that each belongs to, if any.
    pub record: Option<RecordKindId>,
    /// Whether it would do anything if it fired now.
    pub relevance_condition: Option<Expr>,
    /// Whether it can fire at the timestamp that it starts.
    pub immediate: bool,
    /// The interval at which it restarts itself, evaluated with its record as the current record.
    pub interval: Option<Expr>,
    /// The delay, if it depends on the time of day and so has to be recomputed when the clock is set.
    pub calendar_delay: Option<Expr>,
    /// The effects that run when it fires, including the restart.
    pub handler: Block,
}

/// A formula that a sheet shows, such as the net penalty on a type of roll.
#[derive(Clone, Debug)]
pub struct DerivedValue {
    /// Its name in packs.
    pub key: String,
    /// Its display name.
    pub label: String,
    /// Its terms and total.
    pub sum: Sum,
    /// Whether it is added to rolls, and so shown with its sign and only when not zero.
    pub is_modifier: bool,
    /// Whether the player knows it.
    pub known: bool,
}

/// A value whose distribution an odds query can request.
#[derive(Clone, Debug)]
pub struct Measure {
    /// Its name in commands and JSON.
    pub key: String,
    /// Its display name.
    pub label: String,
    /// Its expression. `fate` has none, and is read from the [`DynamicState`].
    pub expr: Option<Expr>,
    /// The type of its value.
    pub kind: Kind,
    /// Whether it is included when a query requests no measures.
    pub is_default: bool,
}

/// A state of the sheet that the GM should know of.
#[derive(Clone, Debug)]
pub struct Alert {
    /// The condition under which it is active.
    pub condition: Expr,
    /// The message.
    pub text: Text,
    /// The action that resolves it.
    pub action: Option<String>,
    /// Whether the player also sees it.
    pub known: bool,
}

impl List {
    /// The index of the entry whose key, alias or label matches `name`.
    pub fn find_entry_index(&self, name: &str) -> Result<i64, Error> {
        let keys = || self.entries.iter().map(|entry| &entry.key);
        let matches_name =
            |entry: &Entry| entry.aliases.iter().chain([&entry.key]).any(|key| names::names_match(key, name));
        if let Some(index) = keys().position(|key| key == name).or_else(|| self.entries.iter().position(matches_name)) {
            return Ok(index as i64);
        }
        let prefix = format!("{}-", names::normalize_name(name));
        let prefix_matches: Vec<&str> =
            keys().map(String::as_str).filter(|key| names::normalize_name(key).starts_with(&prefix)).collect();
        match self.entries.iter().position(|entry| names::names_match(&entry.label, name)) {
            _ if prefix_matches.len() > 1 => Err(error!(
                AmbiguousName,
                "`{name}` could be `{candidates}`",
                name = name,
                candidates = prefix_matches.join("` or `")
            )),
            Some(index) => Ok(index as i64),
            None => Err(Error::unknown_name(&self.key.replace('_', " "), name, keys())),
        }
    }

    /// The entry at index `value`.
    pub fn get_entry(&self, value: i64) -> Option<&Entry> {
        self.entries.get(usize::try_from(value).ok()?)
    }
}

impl Measure {
    /// Its value on a sheet. A fate is its index in [`Game::fates`].
    pub fn evaluate(&self, sheet: &Sheet) -> i64 {
        self.expr.as_ref().map_or(sheet.state.fate.0 as i64, |expr| expr.evaluate(sheet))
    }

    /// The name of a value, for the measures whose values have names.
    pub fn get_value_name<'a>(&self, game: &'a Game, value: i64) -> Option<&'a str> {
        match (&self.expr, self.kind) {
            (None, _) => game.fates.get(usize::try_from(value).ok()?).map(Fate::key),
            (_, Kind::Choice(list)) => Some(game.lists[list].get_entry(value).map_or("none", |entry| &entry.key)),
            _ => None,
        }
    }
}

impl Game {
    /// The slot that holds the id of a firing timer's record.
    pub fn timer_cursor(&self) -> Slot {
        self.tracks.len()
    }

    /// The slot of the track with exactly this key.
    pub fn find_track(&self, key: &str) -> Option<Slot> {
        self.tracks.iter().position(|track| track.key == key)
    }

    /// The kind of record with exactly this key.
    pub fn find_record_kind(&self, key: &str) -> Option<RecordKindId> {
        self.records.iter().position(|kind| kind.key == key)
    }

    /// The kind of timer with exactly this key.
    pub fn find_timer(&self, key: &str) -> Option<TimerId> {
        self.timers.iter().position(|timer| timer.key == key)
    }

    /// The fate with this id.
    pub fn get_fate(&self, id: FateId) -> &Fate {
        &self.fates[id.0]
    }

    /// The fate of that name.
    pub fn find_fate(&self, name: &str) -> Result<FateId, Error> {
        let keys = || self.fates.iter().map(Fate::key);
        keys()
            .position(|key| names::names_match(key, name))
            .map(FateId)
            .ok_or_else(|| Error::unknown_name("fate", name, keys()))
    }

    /// The status whose strength is in this slot.
    pub fn find_status(&self, slot: Slot) -> Option<&Status> {
        self.statuses.iter().find(|status| status.strength == slot)
    }

    /// Formats `value` for display according to `kind`.
    pub fn format_value(&self, kind: Kind, value: i64) -> String {
        match kind {
            Kind::Number => format_number(value),
            Kind::Flag => if value == 0 { "no" } else { "yes" }.into(),
            Kind::Duration => format_duration(value),
            Kind::Choice(list) => self.lists[list].get_entry(value).map_or("none", |entry| &entry.label).into(),
        }
    }
}

impl Sheet {
    /// A sheet with every track at zero.
    pub fn new(game: &Game, now: Seconds) -> Self {
        let state = DynamicState { now, records: vec![Vec::new(); game.records.len()], ..DynamicState::default() };
        Self { slots: vec![0; game.slot_count], state }
    }

    /// Removes the next timer due by `end`, advances the clock to it, and stores its record's id in the timer cursor.
    /// The caller then runs its [`handler`](super::TimerKind::handler).
    pub fn fire_next_timer(&mut self, game: &Game, end: Seconds) -> Option<Timer> {
        let timer = self.state.pop_due_timer(end)?;
        self.slots[game.timer_cursor()] = timer.record;
        Some(timer)
    }
}
