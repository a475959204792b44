//! An actor exported from Foundry VTT's Imperium Maledictum system.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Character;
use crate::source::{LenientInteger, parse_documents};
use crate::text::truncate_text;
use crate::{Error, Location};

const SYSTEM: &str = "impmal";

/// The fields common to all Foundry systems. Parsed first, since the other fields' schema differs between systems.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Document {
    #[serde(rename = "_stats")]
    stats: Origin,
    flags: Flags,
    results: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Flags {
    export_source: Origin,
}

#[derive(Default, Deserialize)]
struct Origin {
    #[serde(alias = "systemId")]
    system: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Actor {
    name: String,
    system: Scores,
    items: Vec<Item>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Scores {
    characteristics: HashMap<String, Score>,
    skills: HashMap<String, Score>,
    corruption: Score,
}

/// The parts of a characteristic, a skill or a track. Foundry does not store totals.
#[derive(Default, Deserialize)]
struct Score {
    characteristic: Option<String>,
    starting: Option<LenientInteger>,
    advances: Option<LenientInteger>,
    modifier: Option<LenientInteger>,
    value: Option<LenientInteger>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    system: Category,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Category {
    category: serde_json::Value,
}

pub fn parse_actors(json: &str) -> Result<Vec<Character>, Error> {
    for document in parse_documents::<Document>(json)? {
        if document.results.is_some() {
            return Err(Error::new("this is a roll table, not an actor"));
        }
        if let Some(system_id) = document.stats.system.or(document.flags.export_source.system).filter(|id| id != SYSTEM)
        {
            let system_id = truncate_text(&system_id);
            let message = format!(
                "this actor is from the system `{system_id}`. Only Imperium Maledictum (`{SYSTEM}`) actors can be read"
            );
            return Err(Error::new(message));
        }
    }
    parse_documents(json)?.into_iter().map(convert_actor).collect()
}

fn convert_actor(Actor { name, system, items }: Actor) -> Result<Character, Error> {
    let name = truncate_text(&name);
    if name.is_empty() {
        return Err(Error::new("this JSON is not a Foundry actor: it has no `name`"));
    }
    let number = |part: Option<LenientInteger>| part.map_or(0, |LenientInteger(number)| number);
    let compute_characteristic = |key: &str| -> Result<i64, Error> {
        let score = system.characteristics.get(key).filter(|score| score.starting.is_some()).ok_or_else(|| {
            Error::new(format!(
                "`{name}` is not an Imperium Maledictum character: it has no starting score for `{}`",
                truncate_text(key)
            ))
        })?;
        Ok(number(score.starting) + number(score.advances) + number(score.modifier))
    };
    let compute_skill = |key: &str, default_characteristic: &str| -> Result<i64, Error> {
        let Some(skill) = system.skills.get(key) else { return compute_characteristic(default_characteristic) };
        let base = compute_characteristic(
            skill.characteristic.as_deref().filter(|key| !key.is_empty()).unwrap_or(default_characteristic),
        )?;
        Ok(base + 5 * number(skill.advances) + number(skill.modifier))
    };
    let values = [
        ("toughness", compute_characteristic("tgh")?),
        ("willpower", compute_characteristic("wil")?),
        ("fortitude", compute_skill("fortitude", "tgh")?),
        ("discipline", compute_skill("discipline", "wil")?),
        ("corruption", number(system.corruption.value)),
    ];
    let build_record = |item: &Item| {
        let kind = if item.system.category == "malignancy" { "malignancy" } else { "mutation" };
        (kind.into(), truncate_text(if item.name.trim().is_empty() { "Unnamed" } else { &item.name }))
    };
    Ok(Character {
        name,
        place: Location::Line(1),
        game: Some("maledictum".into()),
        values: values.map(|(heading, value)| (heading.into(), value.to_string())).into(),
        records: items.iter().filter(|item| item.kind == "corruption").map(build_record).collect(),
    })
}
