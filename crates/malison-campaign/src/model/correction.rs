//! How an amendment rewrites an entry's command and rolls.

use itertools::Itertools;
use malison::pack::{Action, ActionOption, Input, Options};
use malison::play::{
    CharacterId, Command, EventGroup, NO_CHARACTER, Party, RollKey, RollResult, Step, parse_reference,
};
use malison::{Error, Rules, bail, error, names};

use super::amendment::Amendment;
use super::command::EntryCommand;
use super::entry::Entry;
use super::state::State;

impl Amendment {
    /// Whether it requests anything other than an insertion or a deletion.
    pub(crate) fn has_corrections(&self) -> bool {
        *self != Self { number: self.number, insert: self.insert.clone(), strike: self.strike, ..Self::default() }
    }

    /// The corrections to a command's options and participants, with ids in place of names.
    pub(crate) fn resolve_names(
        &self,
        command: &EntryCommand,
        past: &State,
        present: &Party,
        resolve_name: impl Fn(&str) -> Result<String, Error>,
    ) -> Result<Self, Error> {
        let changes_options = !self.options.is_empty() || !self.without.is_empty();
        let changes_step =
            self.only.is_some() || !self.who.is_empty() || !self.own.is_empty() || self.until_event.is_some();
        let mut resolved = Self { dice: Vec::new(), ..self.clone() };
        match command {
            _ if self.only.is_some() && !changes_options => {
                bail!(InvalidInput, "`only` says whose options to change, so give an option");
            }
            EntryCommand::Command(Command::Step(step)) => {
                let resolve_unless_all =
                    |name: &String| if names::names_match(name, "all") { Ok(name.clone()) } else { resolve_name(name) };
                resolved.who = self.who.iter().map(resolve_unless_all).try_collect()?;
                resolved.only = self.only.as_deref().map(&resolve_name).transpose()?;
                resolved.own = self
                    .own
                    .iter()
                    .map(|(name, own)| resolve_name(name).map(|name| (name, own.clone())))
                    .try_collect()?;
                let who = [resolved.only.as_slice(), &resolved.who, &step.who].into_iter().find(|who| !who.is_empty());
                let (who, options, own) = (who.unwrap_or_default().to_vec(), resolved.options, resolved.own);
                let mut command = Command::Step(Step { who, options, own, ..Step::new(&step.action, &[], []) });
                command.resolve_current_names(&past.rules, present, &past.party);
                let Command::Step(Step { options, own, .. }) = command else { unreachable!("the command is a step") };
                (resolved.options, resolved.own) = (options, own);
            }
            EntryCommand::Command(Command::Add { .. }) if !changes_step => {}
            _ if changes_options || changes_step => {
                return Err(error!(InvalidInput, "this entry has no such options to amend")
                    .with_hint("Undo it, or `adjust` the sheet"));
            }
            _ => {}
        }
        Ok(resolved)
    }

    /// Applies [resolved](Self::resolve_names) corrections and `changed_rolls` to `entry`, which follows `past`.
    pub(crate) fn correct_entry(
        &self,
        entry: &mut Entry,
        past: &State,
        changed_rolls: &[(RollKey, RollResult)],
    ) -> Result<(), Error> {
        let mut keys = malison::play::list_keyed_rolls(&entry.scenes, entry.get_origin())
            .map(|(key, _)| key)
            .collect_vec()
            .into_iter();
        for roll in entry.scenes.iter_mut().flat_map(|group| &mut group.beats).flat_map(|event| &mut event.dice) {
            if let Some((_, new_roll)) =
                keys.next().and_then(|key| changed_rolls.iter().find(|(changed, _)| *changed == key))
            {
                roll.clone_from(new_roll);
            }
        }
        match &mut entry.command {
            EntryCommand::Command(Command::Add { options, .. }) => {
                self.change_options(options, &list_actions(&past.rules, None))
            }
            EntryCommand::Command(Command::Step(step)) => {
                let (actions, original) = (list_actions(&past.rules, Some(&step.action)), step.clone());
                if !self.who.is_empty() {
                    (step.who, step.resolution.is_from_all) = (self.who.clone(), false);
                    reassign_rolls(&mut entry.scenes, &step.who);
                    let is_for_all = step.is_for_all();
                    step.own.retain(|name, _| is_for_all || self.who.contains(name));
                }
                self.change_step_options(step, &actions)?;
                self.update_resolution(
                    step,
                    &original,
                    &actions,
                    changed_rolls.iter().any(|(key, _)| key.who == NO_CHARACTER),
                );
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn change_step_options(&self, step: &mut Step, actions: &[&Action]) -> Result<(), Error> {
        let has_option = |options: &Options, key: &str| options.keys().any(|given| is_same_option(actions, given, key));
        if let Some(only) = &self.only {
            // To remove a shared option from one character, first copy it to each character's own options.
            let shared: Options = step
                .options
                .extract_if(.., |key, _| {
                    self.without.iter().any(|removed_key| is_same_option(actions, key, removed_key))
                })
                .collect();
            for name in step.who.iter().filter(|name| parse_reference(name).is_some()) {
                let own = step.own.entry(name.clone()).or_default();
                *own = shared.clone().into_iter().chain(own.drain(..)).collect();
            }
            self.change_options(step.own.entry(only.clone()).or_default(), actions)?;
        } else {
            // A character's own value overrides a change to the shared one, unless the change would then affect nobody.
            let is_only_own =
                |key: &&String| !has_option(&step.options, key) && step.own.values().any(|own| has_option(own, key));
            let is_overridden_by_all =
                |key: &&String| step.who.iter().all(|name| step.own.get(name).is_some_and(|own| has_option(own, key)));
            let own_keys = self
                .without
                .iter()
                .filter(is_only_own)
                .chain(self.options.keys().filter(is_overridden_by_all))
                .collect_vec();
            step.own.values_mut().for_each(|own| {
                own.retain(|key, _| !own_keys.iter().any(|own_key| is_same_option(actions, key, own_key)))
            });
            let without = self.without.iter().filter(|key| !own_keys.contains(key)).cloned().collect();
            Self { without, ..self.clone() }.change_options(&mut step.options, actions)?;
        }
        step.own.extend(self.own.clone());
        step.own.retain(|_, own| !own.is_empty());
        Ok(())
    }

    /// Clears the recorded duration and records, where the options that they came from have changed.
    fn update_resolution(&self, step: &mut Step, original: &Step, actions: &[&Action], is_duration_rerolled: bool) {
        let has_changed = |who: Option<&String>, is_relevant: &dyn Fn(&ActionOption) -> bool| {
            let list_values = |step: &Step| {
                let own =
                    step.own.iter().filter(|(name, _)| who.is_none_or(|who| who == *name)).flat_map(|(_, own)| own);
                let options = step.options.iter().chain(own);
                let is_relevant = |key: &str| {
                    step.is_advance() || actions.iter().filter_map(|action| action.find_option(key)).any(is_relevant)
                };
                options.filter(|(key, _)| is_relevant(key)).map(|(_, value)| value.to_string()).sorted().collect_vec()
            };
            list_values(step) != list_values(original)
        };
        let has_new_duration = has_changed(None, &|option| option.sets_duration);
        let has_new_record = |who: &&String| has_changed(Some(who), &|option| matches!(option.input, Input::Record(_)));
        for id in step.who.iter().filter(has_new_record).filter_map(|who| parse_reference(who)).collect_vec() {
            step.resolution.records.remove(&id);
        }
        step.until_event = self.until_event.unwrap_or(step.until_event && !has_new_duration);
        let is_played_duration = original.until_event && step.until_event && !has_new_duration && !is_duration_rerolled;
        if !is_played_duration && (step != original || is_duration_rerolled) {
            step.resolution.duration = None;
        }
    }

    fn change_options(&self, options: &mut Options, actions: &[&Action]) -> Result<(), Error> {
        if let Some(absent) =
            self.without.iter().find(|key| !options.keys().any(|given| is_same_option(actions, key, given)))
        {
            return Err(Error::unknown_name("given option", absent, options.keys()));
        }
        options.retain(|key, _| {
            !self.options.keys().chain(&self.without).any(|other| is_same_option(actions, key, other))
        });
        options.extend(self.options.clone());
        Ok(())
    }
}

fn list_actors(groups: &[EventGroup]) -> Vec<CharacterId> {
    groups.iter().filter(|group| !group.timed).map(|group| group.who).unique().collect()
}

/// Swaps the event groups, and so the rolls, of removed actors with those of added actors, in order.
fn reassign_rolls(groups: &mut [EventGroup], new_actor_names: &[String]) {
    let old_actors = list_actors(groups);
    let new_actors = new_actor_names.iter().filter_map(|name| parse_reference(name)).collect_vec();
    let swaps = old_actors
        .iter()
        .filter(|who| !new_actors.contains(who))
        .zip(new_actors.iter().filter(|who| !old_actors.contains(who)));
    for (&old_id, &new_id) in swaps {
        for group in groups.iter_mut().filter(|group| [old_id, new_id].contains(&group.who)) {
            group.who = if group.who == old_id { new_id } else { old_id };
        }
    }
}

/// Lists each game's action called `name`, or its creation action if `name` is `None`.
fn list_actions<'a>(rules: &'a Rules, name: Option<&str>) -> Vec<&'a Action> {
    rules
        .rulesets()
        .iter()
        .filter_map(|ruleset| name.map_or(Some(&ruleset.creation), |name| ruleset.find_action(name)))
        .collect()
}

fn is_same_option(actions: &[&Action], left: &str, right: &str) -> bool {
    let get_key = |action: &Action, name| action.find_option(name).map(|option| option.key.clone());
    names::names_match(left, right)
        || actions.iter().any(|action| get_key(action, left).is_some_and(|found| Some(found) == get_key(action, right)))
}
