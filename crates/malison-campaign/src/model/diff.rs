//! Compares the current state before and after an amendment.

use indexmap::IndexMap;
use itertools::Itertools;
use malison::Rules;
use malison::play::{Character, parse_reference};
use malison::time::{format_duration, format_timestamp};

use serde::Serialize;

use super::state::State;

/// The name under which changes to the clock and the rules are listed.
const CAMPAIGN_NAME: &str = "The campaign";

/// How one character, or the campaign as a whole, differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct StateChanges {
    /// The character's name, or `The campaign`.
    pub name: String,
    /// Such as `CI 50 → 43` or `now has Horns`.
    pub changes: Vec<String>,
}

/// Lists the clock and the rules if they differ, and then each character who does.
pub fn compare_states(before: &State, after: &State) -> Vec<StateChanges> {
    let (old_time, new_time) = (before.party.now, after.party.now);
    let clock = (old_time != new_time).then(|| {
        let (shift, direction) =
            (format_duration((new_time - old_time).abs()), if new_time > old_time { "later" } else { "earlier" });
        format!("clock {} → {} ({shift} {direction})", format_timestamp(old_time), format_timestamp(new_time))
    });
    let rules = (before.rules.packs() != after.rules.packs())
        .then(|| format!("rules change from {} to {}", before.rules.describe(), after.rules.describe()));
    let campaign = StateChanges { name: CAMPAIGN_NAME.into(), changes: clock.into_iter().chain(rules).collect() };
    let characters = before.party.characters.iter().map(|old| match after.party.get_character(old.id) {
        Some(new) => StateChanges {
            name: new.name.clone(),
            changes: compare_characters((old, &before.rules), (new, &after.rules)),
        },
        None => StateChanges { name: old.name.clone(), changes: vec!["is no longer in the campaign".into()] },
    });
    [campaign].into_iter().chain(characters).filter(|diff| !diff.changes.is_empty()).collect()
}

/// One comparable item on a sheet. `value` is `None` if only its presence matters.
#[derive(PartialEq)]
struct SheetProperty {
    label: String,
    value: Option<String>,
    /// The key of the property whose addition or removal implies this one's.
    parent: Option<String>,
}

/// Everything on a sheet, under keys that stay the same when it changes.
fn list_properties(character: &Character, rules: &Rules) -> IndexMap<String, SheetProperty> {
    let (game, view, mut properties) =
        (&character.get_ruleset(rules).game, character.build_sheet_view(rules), IndexMap::new());
    let mut add_property = |key: String, label: String, value: Option<String>, parent: Option<&String>| {
        properties.insert(key, SheetProperty { label, value, parent: parent.cloned() });
    };
    let status = if character.retired { "retired" } else { "in the party" };
    for (label, value) in [("name", &*character.name), ("fate", view.fate.key()), ("status", status)] {
        add_property(format!("character {label}"), label.into(), Some(value.into()), None);
    }
    for (slot, track) in
        game.tracks.iter().enumerate().filter(|(slot, track)| !track.quiet && game.find_status(*slot).is_none())
    {
        add_property(
            track.key.clone(),
            track.label.clone(),
            Some(game.format_value(track.kind, character.sheet.slots[slot])),
            None,
        );
    }
    for effect in &view.effects {
        add_property(format!("effect {}", effect.format_name()), effect.format_name(), None, None);
    }
    for record in &view.records {
        let key = format!("record {}", record.id);
        let label = if record.unnamed { format!("{} ({})", record.name, record.summary) } else { record.name.clone() };
        // Records of several kinds can share a name, as a ring and its curse do.
        let is_homonym = view.records.iter().any(|other| other.name == record.name && other.kind != record.kind);
        let label = if is_homonym { format!("{label} ({})", record.kind) } else { label };
        let visibility = if record.secret { "secret" } else { "known" }.to_owned();
        add_property(key.clone(), label, None, None);
        let parts = [
            ("name", &record.name),
            ("state", &record.summary),
            ("symptom", &record.symptom),
            ("note", &record.note),
            ("secret note", &record.secret_note),
            ("to the player", &visibility),
        ];
        for (part, text) in parts {
            add_property(
                format!("{key} {part}"),
                format!("{}: {part}", record.name),
                Some(format!("“{text}”")),
                Some(&key),
            );
        }
    }
    for timer in &view.due {
        let record = timer.reference.split_once('.').and_then(|(reference, _)| parse_reference(reference));
        let effect = view
            .effects
            .iter()
            .find(|effect| effect.key == timer.reference)
            .map(|effect| format!("effect {}", effect.format_name()));
        let parent = record.map(|id| format!("record {id}")).or(effect);
        add_property(
            format!("timer {}", timer.reference),
            timer.label.clone(),
            Some(format_timestamp(timer.at)),
            parent.as_ref(),
        );
    }
    for secret in character.list_secrets(rules).into_iter().filter(|secret| secret.revealed) {
        add_property(
            format!("reveal {}", secret.reference),
            format!("the revealed secret: {}", secret.label),
            None,
            None,
        );
    }
    for (count, alert) in view.alerts.iter().dedup_with_count() {
        add_property(format!("alert {count} {alert}"), format!("the reminder “{alert}”"), None, None);
    }
    properties
}

fn compare_characters(old: (&Character, &Rules), new: (&Character, &Rules)) -> Vec<String> {
    let (old_properties, new_properties) = (list_properties(old.0, old.1), list_properties(new.0, new.1));
    let is_on_both = |key: &String| old_properties.contains_key(key) && new_properties.contains_key(key);
    let describe = |key: &String| {
        let (old, new) = (old_properties.get(key), new_properties.get(key));
        let SheetProperty { label, .. } =
            new.or(old).filter(|property| property.parent.as_ref().is_none_or(is_on_both))?;
        match (old.map(|property| property.value.as_deref()), new.map(|property| property.value.as_deref())) {
            (old, new) if old == new => None,
            (None, Some(None)) => Some(format!("now has {label}")),
            (Some(None), None) => Some(format!("no longer has {label}")),
            (old, new) => {
                Some(format!("{label} {} → {}", old.flatten().unwrap_or("none"), new.flatten().unwrap_or("none")))
            }
        }
    };
    let mut changes = old_properties.keys().chain(new_properties.keys()).unique().filter_map(describe).collect_vec();
    let without_origins = |(character, rules): (&Character, &Rules)| {
        Character { timer_origins: Default::default(), ..character.clone() }.to_saved(rules)
    };
    if changes.is_empty() && without_origins(old) != without_origins(new) {
        changes.push("only bookkeeping that the sheet does not show".into());
    }
    changes
}
