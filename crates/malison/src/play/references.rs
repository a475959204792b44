//! The references to characters and records inside a command.

use super::{Command, Party, SCORE_PREFIX, format_reference, parse_reference};
use crate::Rules;
use crate::pack::{Input, Options};

/// What a name or id in a command refers to.
#[derive(Clone, Copy)]
enum Target<'a> {
    Character,
    /// A record of one of these characters.
    Record(&'a [String]),
}

type Mapper<'a> = &'a dyn Fn(Target, &str) -> Option<String>;

fn map_in_place(map: Mapper, target: Target, name: &mut String) {
    if let Some(mapped) = map(target, name) {
        *name = mapped;
    }
}

fn map_options(rules: &Rules, action: &str, owners: &[String], options: &mut Options, map: Mapper) {
    for (key, value) in options {
        let actions = rules.rulesets().iter().filter_map(|ruleset| ruleset.find_action(action));
        let target = actions.filter_map(|action| action.find_option(key)).find_map(|option| match option.input {
            Input::Character => Some(Target::Character),
            Input::Record(_) => Some(Target::Record(owners)),
            _ => None,
        });
        if let Some(mapped) = target.and_then(|target| map(target, &value.to_string())) {
            *value = mapped.as_str().into();
        }
    }
}

impl Command {
    fn map_references(&mut self, rules: &Rules, map: Mapper) {
        let map_character = |name: &mut String| map_in_place(map, Target::Character, name);
        match self {
            Self::Step(step) => {
                map_options(rules, &step.action, &step.who, &mut step.options, map);
                for (mut name, mut options) in std::mem::take(&mut step.own) {
                    map_options(rules, &step.action, std::slice::from_ref(&name), &mut options, map);
                    map_character(&mut name);
                    step.own.entry(name).or_default().extend(options);
                }
                step.who.iter_mut().for_each(map_character);
            }
            Self::Adjust(adjustment) => {
                let target = Target::Record(&adjustment.who);
                for change in adjustment.set.iter_mut().chain(&mut adjustment.timers) {
                    let record = change.split_once('=').and_then(|(left, _)| Some(left.rsplit_once('.')?.0));
                    if let Some((length, mapped)) = record.and_then(|name| Some((name.len(), map(target, name)?))) {
                        change.replace_range(..length, &mapped);
                    }
                }
                adjustment.remove.iter_mut().for_each(|name| map_in_place(map, target, name));
                adjustment.who.iter_mut().for_each(map_character);
            }
            Self::Reveal { who, what, .. } => {
                what.iter_mut().for_each(|name| map_in_place(map, Target::Record(std::slice::from_ref(who)), name));
                map_character(who);
            }
            Self::Rename { who, .. } | Self::Retire { who, .. } => map_character(who),
            Self::Together(commands) => commands.iter_mut().for_each(|command| command.map_references(rules, map)),
            Self::Add { .. } | Self::Dismiss | Self::Clock { .. } => {}
        }
    }

    /// Formats the command as one line, with each id replaced by its name in the first of `parties` that has it.
    pub fn summarize(&self, rules: &Rules, parties: &[&Party]) -> String {
        let characters = || parties.iter().flat_map(|party| &party.characters);
        let mut command = self.clone();
        command.map_references(rules, &|target, text| match (target, parse_reference(text)) {
            (Target::Character, Some(id)) => {
                characters().find(|character| character.id == id).map(|character| character.name.clone())
            }
            (_, Some(id)) => {
                characters().find_map(|entity| entity.get_record(id)).map(|(_, entity)| entity.description.name.clone())
            }
            (_, None) => text.strip_prefix(SCORE_PREFIX).map(Into::into),
        });
        command.to_string()
    }

    /// For a command that is to run on the `past` party: replaces each name that matches in the `present` with its id.
    /// Other names are left to be resolved in the past.
    pub fn resolve_current_names(&mut self, rules: &Rules, present: &Party, past: &Party) {
        let find_character = |name: &str| Some(&present.characters[present.find_character_index(name).ok()?]);
        self.map_references(rules, &|target, name| match target {
            Target::Character => {
                past.get_character(find_character(name)?.id).map(|character| format_reference(character.id))
            }
            Target::Record([owner]) => {
                let owner = find_character(owner)?;
                let (_, record) = owner.find_record(&owner.get_ruleset(rules).game, None, name).ok()?;
                let is_exact = crate::names::names_match(&record.description.name, name);
                let (_, record) =
                    past.get_character(owner.id)?.get_record(record.description.id).filter(|_| is_exact)?;
                Some(format_reference(record.description.id))
            }
            Target::Record(_) => None,
        });
    }
}
