//! Turns a tuned value into a house rule, with every rule value that it was tuned under.

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use malison::lab::{Setup, Tuning};
use malison::pack::{self, Value};
use malison::play::Command;
use malison::{Error, PackFile, Rules, error, names};
use malison_campaign::RulesChange;

use super::job::OddsJob;
use super::request::Subject;
use crate::files::load_pack;
use crate::scenario::ignores_house_rules;

/// A change of one rule value, with the other changes that belong in the same log entry.
#[derive(Clone, Debug, Default)]
pub struct HouseRuleProposal {
    /// The setting, or the path in the packs.
    pub name: String,
    /// Its new value.
    pub value: String,
    /// The other rule values that `value` was tuned under, by name.
    pub other_values: Vec<(String, String)>,
    /// The names of the optional packs that it was tuned under.
    pub packs: Vec<String>,
    /// What it was tuned for that is not a rule, in words.
    pub assumptions: Vec<String>,
}

impl HouseRuleProposal {
    /// The changes to `rules`, in the order in which the lab applied them.
    pub fn list_changes(&self, rules: &Rules) -> Result<Vec<RulesChange>, Error> {
        let mut changes = Vec::new();
        for name in &self.packs {
            // The lab put it on top, but a pack that is added again keeps its position.
            if rules.packs().iter().any(|old| {
                !old.built_in && old.parse_header().is_ok_and(|header| names::names_match(&header.name, name))
            }) {
                changes.push(RulesChange::Remove(name.clone()));
            }
            changes.push(RulesChange::Add(load_pack(name, Path::new(""), None)?));
        }
        let values = self.other_values.iter().map(|(name, value)| (name, value)).chain([(&self.name, &self.value)]);
        changes.extend(values.map(|(name, value)| RulesChange::Set(name.clone(), Value::from_input(value))));
        Ok(changes)
    }
}

impl OddsJob {
    /// The changes that take the campaign's rules to those under which `tuning` met its target. Returns `None` if it
    /// found no value, if it tuned something that is not a rule, or if it ignored the campaign's house rules.
    pub fn propose_house_rule(&self, tuning: &Tuning) -> Result<Option<HouseRuleProposal>, Error> {
        let tuned = tuning.tried.axes[0].knob.get_pack_path().zip(tuning.found.as_ref());
        let Some(((name, found), campaign_rules)) = tuned.zip(self.campaign_rules.as_deref()) else { return Ok(None) };
        let (setup, mut packs, mut values) = (self.load_subject()?, Vec::new(), IndexMap::new());
        if ignores_house_rules(setup.rules(), Some(campaign_rules)) {
            return Ok(None);
        }
        // A scenario's own packs and settings follow the base packs.
        for file in setup.rules().packs().iter().filter(|pack| !pack.built_in && !campaign_rules.packs().contains(pack))
        {
            let pack_name = file.parse_header()?.name;
            if pack::list_optional_packs().iter().any(|optional| optional.text == file.text) {
                packs.push(pack_name);
            } else {
                values.insert(
                    pack_name.trim_start_matches("settings.").to_owned(),
                    read_setting_value(file)?.to_string(),
                );
            }
        }
        let mut assumptions = describe_subject(&self.subject, &setup);
        for (parameter, value) in &self.overrides.values {
            match setup.find_parameter(parameter)?.get_pack_path() {
                Some(path) => values.extend([(path.into(), value.to_string())]),
                None => assumptions.push(format!("{parameter} = {value}")),
            }
        }
        values.shift_remove(name);
        assumptions.push(format!("the odds for {}", tuning.tried.about));
        let (name, value) = (name.into(), found.at[0].to_string());
        Ok(Some(HouseRuleProposal { name, value, other_values: values.into_iter().collect(), packs, assumptions }))
    }
}

/// The one value in a pack that [`Rules::setting`] made.
fn read_setting_value(file: &PackFile) -> Result<Value, Error> {
    let mut body = pack::parse_toml(&file.file, &file.text)?;
    body.remove("pack");
    let mut value = &toml::Value::from(body);
    while let Some(inner) = value.as_table().and_then(|table| table.values().exactly_one().ok()) {
        value = inner;
    }
    value.clone().try_into().map_err(|cause| {
        error!(InvalidInput, "cannot read the setting `{name}`: {cause}", name = file.file, cause = cause)
    })
}

fn describe_subject(subject: &Subject, setup: &Setup) -> Vec<String> {
    let Subject::Party { steps, repeat_count, before } = subject else {
        let title = setup.scenario().title().map_or("your scenario".into(), |title| format!("the scenario “{title}”"));
        return vec![format!("the characters and steps of {title}")];
    };
    let describe_step = |(index, step): (usize, &malison::play::Step)| match Command::Step(step.clone()) {
        step if index > 0 => format!("then {step}"),
        step if *repeat_count != 1 => format!("{step}, {repeat_count} times over"),
        step => step.to_string(),
    };
    let start = before.map(|number| format!("the campaign as it stood before entry {number}"));
    steps.iter().enumerate().map(describe_step).chain(start).collect()
}
