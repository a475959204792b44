//! A party fixture, with concise commands so that tests read as examples.

use std::sync::LazyLock;

use malison::pack::Value;
use malison::play::{Adjustment, Ask, Command, EventGroup, EventKind, Halt, Hand, Party, SheetView, Step};
use malison::{PackFile, Rules};

pub static RULES: LazyLock<Rules> = LazyLock::new(Rules::standard);

#[derive(Clone)]
pub struct TestParty {
    pub rules: &'static Rules,
    pub party: Party,
    pub event_groups: Vec<EventGroup>,
}

/// Creates Gunther, a human with CI 50, Toughness 4, Will Power 35, Cool 30 and 7 Wounds. `options` overrides these.
pub fn create_gunther(options: &str) -> TestParty {
    TestParty::new().with_character("Gunther", "wfrp", &format!("ci=50, toughness=4, willpower=35, {options}"))
}

impl TestParty {
    pub fn new() -> Self {
        Self { rules: &RULES, party: Party::default(), event_groups: Vec::new() }
    }

    pub fn with_character(mut self, name: &str, game: &str, options: &str) -> Self {
        self.add_character(name, game, options, "");
        self
    }

    pub fn add_character(&mut self, name: &str, game: &str, options: &str, dice: &str) {
        let command = Command::Add { name: name.into(), game: Some(game.into()), options: Value::options(options) };
        self.run_command(&command, dice).unwrap();
    }

    pub fn with_packs(mut self, packs: Vec<PackFile>) -> Self {
        let rules = Box::leak(Box::new(self.rules.with_packs(packs).unwrap()));
        self.party = self.party.migrate_to_rules(self.rules, rules, &Hand::default()).unwrap().0;
        Self { rules, ..self }
    }

    pub fn with_setting(self, name: &str, value: &str) -> Self {
        let packs = self.rules.build_override_packs(name, &Value::from_input(value)).unwrap();
        self.with_packs(packs)
    }

    /// Runs `command` with exactly the faces in `dice`. After a trailing `…`, every die rolls 1, which passes any test.
    pub fn run_command(&mut self, command: &Command, dice: &str) -> Result<(), String> {
        let preset_faces = dice.split_whitespace().filter(|face| *face != "…").map(String::from).collect();
        let mut hand = Hand { ask: Ask::All, preset_faces, ..Hand::default() };
        loop {
            match self.party.play(self.rules, command, &hand) {
                Ok(result) => {
                    (self.party, self.event_groups) = result;
                    return Ok(());
                }
                Err(Halt::Wants(request)) if dice.ends_with('…') => {
                    hand.answers.push(request.key.dice.count().to_string())
                }
                Err(halt) => return Err(halt.to_string()),
            }
        }
    }

    /// Runs the action in `line`, such as `expose Gunther: kind=wound, amount=5`. With no names, it applies to all.
    pub fn try_action(&mut self, line: &str, dice: &str) -> Result<(), String> {
        let (head, options) = line.split_once(':').unwrap_or((line, ""));
        let mut tokens = head.split_whitespace().map(String::from);
        let step = Step {
            action: tokens.next().unwrap(),
            who: tokens.collect(),
            options: Value::options(options),
            ..Step::default()
        };
        self.run_command(&Command::Step(step), dice)
    }

    #[track_caller]
    pub fn run_action(&mut self, line: &str, dice: &str) -> &mut Self {
        if let Err(message) = self.try_action(line, dice) {
            panic!("`{line}` on [{dice}]: {message}");
        }
        self
    }

    #[track_caller]
    pub fn advance_clock(&mut self, duration: &str, dice: &str) -> &mut Self {
        self.run_action(&format!("advance: by={duration}"), dice)
    }

    #[track_caller]
    pub fn assert_error_contains(&mut self, line: &str, expected: &str) {
        let message = self.try_action(line, "…").unwrap_err();
        assert!(message.contains(expected), "`{line}` failed with an unexpected error: {message}");
    }

    pub fn try_adjust(&mut self, adjustment: Adjustment) -> Result<(), String> {
        let who = vec![self.party.characters[0].name.clone()];
        self.run_command(&Command::Adjust(Adjustment { who, ..adjustment }), "…")
    }

    #[track_caller]
    pub fn adjust_tracks(&mut self, changes: &str) -> &mut Self {
        self.try_adjust(Adjustment { set: changes.split(", ").map(String::from).collect(), ..Adjustment::default() })
            .unwrap();
        self
    }

    /// The first character's sheet.
    pub fn get_sheet(&self) -> SheetView {
        self.party.characters[0].build_sheet_view(self.rules)
    }

    pub fn get_track(&self, character_index: usize, key: &str) -> i64 {
        let character = &self.party.characters[character_index];
        character.sheet.slots[character.get_ruleset(self.rules).game.find_track(key).unwrap()]
    }

    /// Tracks of the first character.
    pub fn get_tracks<const N: usize>(&self, keys: [&str; N]) -> [i64; N] {
        keys.map(|key| self.get_track(0, key))
    }

    pub fn get_measure(&self, key: &str) -> String {
        self.get_sheet().measures[key].to_string()
    }

    pub fn get_derived_value(&self, key: &str) -> i64 {
        self.get_sheet().figures.iter().find(|derived| derived.key == key).unwrap().value
    }

    /// The time until a timer of the first character fires.
    pub fn get_time_remaining(&self, timer: &str) -> Option<i64> {
        self.get_sheet().due.iter().find(|due| due.timer.ends_with(timer)).map(|due| due.left)
    }

    pub fn list_records(&self, kind: &str) -> Vec<malison::play::RecordView> {
        self.get_sheet().records.into_iter().filter(|record| record.kind == kind).collect()
    }

    /// Returns the target of each test named `test` in the last action.
    pub fn list_targets(&self, test: &str) -> Vec<i64> {
        let get_target = |event: &malison::play::Event| match &event.what {
            EventKind::Test { name, target, .. } if name == test => Some(malison::play::Term::sum_values(target)),
            _ => None,
        };
        self.event_groups.iter().flat_map(|group| &group.beats).filter_map(get_target).collect()
    }

    /// Formats the events of the last action, one per line.
    pub fn format_output(&self) -> String {
        self.event_groups.iter().flat_map(|group| &group.beats).map(|event| format!("{event}\n")).collect()
    }

    #[track_caller]
    pub fn assert_output_contains(&self, expected: &str) {
        assert!(self.format_output().contains(expected), "`{expected}` is not in:\n{}", self.format_output());
    }
}
