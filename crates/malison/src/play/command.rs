//! Everything that a GM can do to a party.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Execution;
use super::execution_context::ExecutionContext;
use super::resolver::merge_own_options;
use super::{Adjustment, AllocationKey, EventGroup, EventKind, Halt, Hand, IdAllocator, Party, Resolver, Step};
use crate::pack::{Options, Ruleset, Value};
use crate::time::{Seconds, format_timestamp};
use crate::{Error, Rules, error};

/// One atomic change to a party.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    /// Creates a character. Without a game, uses the one that accepts the options.
    Add {
        /// The character's name.
        name: String,
        /// The game's key.
        game: Option<String>,
        /// The options of the game's creation action.
        #[serde(default)]
        options: Options,
    },
    /// Takes an action, or moves the clock.
    Step(Step),
    /// Changes sheets manually.
    Adjust(Adjustment),
    /// Gives a character another name.
    Rename {
        /// The character.
        who: String,
        /// The new name.
        to: String,
    },
    /// Takes a character out of play or, with `back`, returns them to it.
    Retire {
        /// The character.
        who: String,
        /// Whether they return to play.
        #[serde(default)]
        back: bool,
    },
    /// Lets a player see secrets or, with `hide`, takes them back.
    Reveal {
        /// The character.
        who: String,
        /// The names of the secrets.
        what: Vec<String>,
        /// Whether they are hidden again.
        #[serde(default)]
        hide: bool,
    },
    /// Drops every reminder and alert.
    Dismiss,
    /// Sets the clock. No time passes, and every timer keeps its remaining duration.
    Clock {
        /// The new time.
        to: Seconds,
    },
    /// Several commands as one.
    Together(Vec<Command>),
}

impl Party {
    /// Executes `command`, and returns the resulting party and the event groups.
    ///
    /// ```
    /// use malison::play::{Command, Hand, Party, Step};
    /// let rules = malison::Rules::standard();
    /// let options = [("ci".into(), 50.into())].into();
    /// let add = Command::Add { name: "Gunther".into(), game: Some("wfrp".into()), options };
    /// let (party, _) = Party::default().play(&rules, &add, &Hand::seeded(1)).unwrap();
    ///
    /// let stab = Command::Step(Step::new("expose", &["Gunther"], [("kind", "wound".into())]));
    /// let hand = Hand { preset_faces: vec!["01".into()], ..Hand::default() };
    /// let (_, event_groups) = party.play(&rules, &stab, &hand).unwrap();
    /// assert_eq!(event_groups[0].beats[0].to_string(), "Exposure test: CI 50 − 20 wound = 30; rolled 1 (typed), a critical success");
    /// ```
    pub fn play(&self, rules: &Rules, command: &Command, hand: &Hand) -> Result<(Self, Vec<EventGroup>), Halt> {
        let execution = self.execute(rules, &mut command.clone(), hand, &mut IdAllocator::for_party(self))?;
        execution.check_dice_used()?;
        Ok((execution.party, execution.event_groups))
    }

    /// Executes `command`, and rewrites it in resolved form: ids instead of names, and the elapsed duration.
    /// Names are replaced as they are reached, even if the command then halts for a roll.
    pub fn execute(
        &self,
        rules: &Rules,
        command: &mut Command,
        hand: &Hand,
        ids: &mut IdAllocator,
    ) -> Result<Execution, Halt> {
        let (mut party, mut context) = (self.clone(), ExecutionContext::new(hand, self.now, Some(ids)));
        party.apply_command(rules, command, &mut context)?;
        Ok(context.finish(rules, party))
    }

    fn execute_step(&mut self, rules: &Rules, step: &mut Step, context: &mut ExecutionContext) -> Result<(), Halt> {
        for (mut name, options) in std::mem::take(&mut step.own) {
            self.resolve_name(&mut name)?;
            merge_own_options(step.own.entry(name).or_default(), options)?;
        }
        let options = step.list_rolled_options(rules, self, true)?;
        let resolve = |step: &mut Step, results: &[i64]| {
            let mut resolved = step.with_results(&options, results);
            let resolved_steps = Resolver::new(rules, self, true).resolve_step(&mut resolved)?;
            resolved.restore_dice(&options, step);
            *step = resolved;
            Ok::<_, Error>(resolved_steps)
        };
        if !options.is_empty() {
            // Resolve names before the first roll, which may halt execution.
            let averages = options
                .iter()
                .map(|option| super::forecast::evaluate_with_average_dice(&option.dice, &Default::default()));
            resolve(step, &averages.collect_vec())?;
        }
        let resolved_steps = resolve(step, &context.roll_options(&options, self.now)?)?;
        let (start, mut duration) = (self.now, None);
        for resolved_step in &resolved_steps {
            self.execute_resolved_step(rules, resolved_step, context, true)?;
            duration.get_or_insert(self.now - start);
        }
        step.resolution.duration = duration;
        Ok(())
    }

    fn apply_command(
        &mut self,
        rules: &Rules,
        command: &mut Command,
        context: &mut ExecutionContext,
    ) -> Result<(), Halt> {
        match command {
            Command::Add { name, game: game_key, options } => {
                let game = &self.select_ruleset(rules, game_key.as_deref(), options)?.game;
                *game_key = Some(game.key.clone());
                let id = context.ids.as_mut().map_or(0, |ids| ids.allocate(AllocationKey::default()));
                let index = self.add_character(id, name, game)?;
                let creation = Resolver::new(rules, self, true).compile_creation(index, options)?;
                self.execute_resolved_step(rules, &creation, context, true)
            }
            Command::Step(step) => self.execute_step(rules, step, context),
            Command::Adjust(adjustment) => match self.split_adjustment(adjustment)? {
                Some(adjustments) => {
                    *command = Command::Together(adjustments.into_iter().map(Command::Adjust).collect());
                    self.apply_command(rules, command, context)
                }
                None => self.apply_adjustment(rules, adjustment, context),
            },
            Command::Rename { who, to } => {
                let index = self.resolve_name(who)?;
                let name = self.validate_new_name(to, Some(index))?;
                let old_name = std::mem::replace(&mut self.characters[index].name, name);
                self.log_title(rules, index, format!("was called {old_name}"), context)
            }
            Command::Retire { who, back } => {
                let (index, now) = (self.resolve_name(who)?, self.now);
                let character = &mut self.characters[index];
                if character.retired != *back {
                    return Err(error!(
                        NotAllowed,
                        "{character} is {state}",
                        character = character.name,
                        state = if *back { "not retired" } else { "retired already" }
                    )
                    .into());
                }
                character.retired = !*back;
                if character.is_in_play() {
                    character.resume_clock(&character.get_ruleset(rules).game, now);
                }
                self.log_title(rules, index, if *back { "returns to play" } else { "retires" }.into(), context)
            }
            Command::Reveal { what, .. } if what.is_empty() => {
                Err(error!(InvalidInput, "name a secret to reveal").into())
            }
            Command::Reveal { who, what, hide } => {
                let index = self.resolve_name(who)?;
                let character = &mut self.characters[index];
                let game = &character.get_ruleset(rules).game;
                let names: Vec<String> = what
                    .iter_mut()
                    .map(|secret| character.set_secret_visibility(game, secret, !*hide))
                    .try_collect()?;
                self.log_title(
                    rules,
                    index,
                    format!("{} {}", if *hide { "no longer sees" } else { "may now see" }, names.join(", ")),
                    context,
                )
            }
            Command::Dismiss
                if self.characters.iter().all(|character| character.build_sheet_view(rules).alerts.is_empty()) =>
            {
                Err(error!(NotAllowed, "there is no reminder to dismiss").into())
            }
            Command::Dismiss => {
                for character in &mut self.characters {
                    character.dismissed = character.iter_active_alerts(&character.get_ruleset(rules).game).collect();
                    character.reminders.clear();
                }
                Ok(())
            }
            Command::Clock { to } if !(0..=crate::time::MAX_START_TIME).contains(to) => Err(error!(
                InvalidInput,
                "the clock can be set from 0 to {limit} seconds, not to {value}",
                limit = crate::time::MAX_START_TIME,
                value = to
            )
            .into()),
            Command::Clock { to } => {
                self.now = *to;
                self.characters
                    .iter_mut()
                    .filter(|character| character.is_in_play())
                    .for_each(|character| character.resume_clock(&character.get_ruleset(rules).game, *to));
                Ok(())
            }
            Command::Together(commands) if commands.is_empty() => {
                Err(error!(InvalidInput, "`together` is empty: give at least one command").into())
            }
            Command::Together(commands) => {
                commands.iter_mut().try_for_each(|command| self.apply_command(rules, command, context))
            }
        }
    }

    /// Logs an event group with `title` and no events for the character at `index`.
    fn log_title(
        &mut self,
        rules: &Rules,
        index: usize,
        title: String,
        context: &mut ExecutionContext,
    ) -> Result<(), Halt> {
        let character = &mut self.characters[index];
        context.run_event_group(&character.get_ruleset(rules).game, character, (title, false), |_| Ok(()))?;
        context.event_groups.last_mut().into_iter().for_each(|group| group.at = self.now);
        Ok(())
    }

    /// Returns the ruleset of `game`, or else the only one that accepts `options`, preferring the party's own games.
    pub fn select_ruleset<'a>(
        &self,
        rules: &'a Rules,
        game: Option<&str>,
        options: &Options,
    ) -> Result<&'a Ruleset, Error> {
        if let Some(game) = game {
            return rules.get_ruleset(game);
        }
        let compatible: Vec<&Ruleset> =
            rules.rulesets().iter().filter(|ruleset| ruleset.creation.canonicalize_options(options).is_ok()).collect();
        let in_use: Vec<&Ruleset> = compatible
            .iter()
            .copied()
            .filter(|ruleset| self.iter_games().contains(ruleset.game.key.as_str()))
            .collect();
        match (&in_use[..], &compatible[..]) {
            ([ruleset], _) | (_, [ruleset]) => Ok(ruleset),
            _ => Err(error!(InvalidInput, "`{option}` is needed", option = "game").with_hint(format!(
                "Choose from: {}",
                rules.rulesets().iter().map(|ruleset| &ruleset.game.key).join(", ")
            ))),
        }
    }

    /// Migrates the party to `new_rules`. A new track gets its initial value; an event reports dropped state.
    pub fn migrate_to_rules(
        &self,
        old_rules: &Rules,
        new_rules: &Rules,
        hand: &Hand,
    ) -> Result<(Self, Vec<EventGroup>), Halt> {
        let execution = self.execute_rules_change(old_rules, new_rules, hand, &mut IdAllocator::for_party(self))?;
        execution.check_dice_used()?;
        Ok((execution.party, execution.event_groups))
    }

    /// Like [`migrate_to_rules`](Self::migrate_to_rules), but `ids` allocates the ids of any new records.
    pub fn execute_rules_change(
        &self,
        old_rules: &Rules,
        new_rules: &Rules,
        hand: &Hand,
        ids: &mut IdAllocator,
    ) -> Result<Execution, Halt> {
        let (mut party, mut context) =
            (Self { now: self.now, characters: Vec::new() }, ExecutionContext::new(hand, self.now, Some(ids)));
        for character in &self.characters {
            let (old_game, saved) = (&character.get_ruleset(old_rules).game, character.to_saved(old_rules));
            let (mut character, dropped) = saved.restore_lossy(new_rules, self.now)?;
            let game = &character.get_ruleset(new_rules).game;
            context.run_event_group(
                game,
                &mut character,
                ("comes under the new rules".into(), true),
                |interpreter| {
                    if !dropped.is_empty() {
                        interpreter.emit_event(
                            EventKind::Told { text: format!("These rules have no place for: {}.", dropped.join(", ")) },
                            false,
                        );
                    }
                    for (slot, track) in
                        game.tracks.iter().enumerate().filter(|(_, track)| old_game.find_track(&track.key).is_none())
                    {
                        track
                            .initial_value
                            .clone()
                            .map(|initial_value| {
                                interpreter.change_track(slot, crate::engine::AssignOp::Set, initial_value)
                            })
                            .transpose()?;
                    }
                    interpreter.apply_fate_conditions(false)
                },
            )?;
            party.characters.push(character);
        }
        Ok(context.finish(new_rules, party))
    }
}

/// Formats each option, as in `for 2 turns` and `clothing`.
fn format_options(options: &Options) -> impl Iterator<Item = String> {
    options.iter().map(|(key, value)| match value {
        Value::Flag(true) => key.replace('_', "-"),
        Value::Flag(false) => format!("no {}", key.replace('_', "-")),
        _ => format!("{} {value}", key.replace('_', "-")),
    })
}

fn append_details(prefix: String, details: impl IntoIterator<Item = String>) -> String {
    match details.into_iter().join(", ") {
        details if details.is_empty() => prefix,
        details => format!("{prefix}: {details}"),
    }
}

/// Formats the command as one line, with each option under its own name.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix_values =
            |verb: &str, values: &[String]| values.iter().map(|value| format!("{verb} {value}")).collect_vec();
        let line = match self {
            Self::Add { name, game, options } => append_details(
                format!("add {name}"),
                prefix_values("game", game.as_slice()).into_iter().chain(format_options(options)),
            ),
            Self::Step(step @ Step { action, who, options, own, until_event, .. }) => {
                let mut details = format_options(options).chain(until_event.then(|| "until something happens".into()));
                let shared = match (step.is_advance(), step.is_for_all()) {
                    (true, _) => format!("{action} {}", details.join(", ")),
                    (_, true) => append_details(format!("{action} all"), details),
                    _ => append_details(format!("{action} {}", who.join(", ")), details),
                };
                let own = own.iter().filter(|(_, own)| !own.is_empty());
                [shared]
                    .into_iter()
                    .chain(own.map(|(name, own)| append_details(name.clone(), format_options(own))))
                    .join("; ")
            }
            Self::Adjust(Adjustment { who, set, timers, add, remove }) => append_details(
                format!("adjust {}", who.join(", ")),
                [
                    set.clone(),
                    prefix_values("timer", timers),
                    prefix_values("add", add),
                    prefix_values("remove", remove),
                ]
                .concat(),
            ),
            Self::Rename { who, to } => format!("rename {who} to {to}"),
            Self::Retire { who, back: false } => format!("retire {who}"),
            Self::Retire { who, back: true } => format!("return {who} to play"),
            Self::Reveal { who, what, hide: false } => format!("reveal {} to {who}", what.join(", ")),
            Self::Reveal { who, what, hide: true } => format!("hide {} from {who}", what.join(", ")),
            Self::Dismiss => "dismiss reminders".into(),
            Self::Clock { to } => format!("set the clock to {}", format_timestamp(*to)),
            Self::Together(commands) => commands.iter().join("; "),
        };
        f.pad(&line)
    }
}
