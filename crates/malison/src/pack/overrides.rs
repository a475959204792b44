//! Generates packs that override one value.

use itertools::Itertools;
use toml::{Table, Value as Toml};

use super::{PackFile, Ruleset, Value};
use crate::{Error, error, names};

/// The maximum number of keys in the path of a value that can be overridden.
const MAX_PATH_LENGTH: usize = 10;
/// Comes before the value in the `about` of a generated pack.
pub const ABOUT_PREFIX: &str = "Set to ";

/// Builds the packs that set `name` to `value`. Each is named after the key path, so that a later override replaces it.
pub fn build_override_packs(rulesets: &[Ruleset], name: &str, value: &Value) -> Result<Vec<PackFile>, Error> {
    let game_match = name.split_once('.').and_then(|(game, rest)| {
        Some((rulesets.iter().find(|ruleset| names::names_match(&ruleset.game.key, game))?, rest))
    });
    let (rulesets, name) = game_match.map_or((rulesets, name), |(ruleset, rest)| (std::slice::from_ref(ruleset), rest));
    let game_filter = game_match.map(|(ruleset, _)| ruleset.game.key.as_str());
    let settings = || rulesets.iter().flat_map(|ruleset| &ruleset.pack().settings);
    if let Some((key, old)) = settings().find(|(key, _)| names::names_match(key, name.trim_start_matches("settings.")))
    {
        let value = match old.value {
            Value::Flag(_) => value.to_bool().map_err(|error| error.with_option(key))?.into(),
            _ => value.clone(),
        };
        // With no game, the override applies to every game that has the setting, including games added later.
        return Ok(vec![build_override_pack(game_filter, &["settings", key], &value, game_filter)?]);
    }
    let path = name.splitn(MAX_PATH_LENGTH, '.').collect_vec();
    let count_matching_keys = |ruleset: &&Ruleset| {
        let mut keys = path[1..].iter();
        let match_count = std::iter::successors(ruleset.merged().get(path[0]), |value| value.get(keys.next()?)).count();
        // A game that has the parent table counts as having the last key, whether it is explicit or defaulted.
        match_count.min(2.max(path.len() - 1))
    };
    match &rulesets.iter().max_set_by_key(count_matching_keys)[..] {
        matching_rulesets @ [first, ..] if count_matching_keys(first) > 1 => matching_rulesets
            .iter()
            .map(|ruleset| build_override_pack(game_filter, &path, value, Some(&ruleset.game.key)))
            .collect(),
        _ if path.len() == 1 => Err(Error::unknown_name("setting", name, settings().map(|(key, _)| key))),
        _ => Err(error!(UnknownName, "no pack has a value at `{name}`", name = name)
            .with_hint("`pack show` lists the available keys")),
    }
}

fn build_override_pack(
    prefix: Option<&str>,
    path: &[&str],
    value: &Value,
    game: Option<&str>,
) -> Result<PackFile, Error> {
    let (name, about) = (prefix.iter().chain(path).join("."), format!("{ABOUT_PREFIX}{value}"));
    let header = [("name", Some(name.as_str())), ("game", game), ("about", Some(&about))];
    let header: Table = header.into_iter().filter_map(|(key, text)| Some((key.into(), text?.into()))).collect();
    let value = Toml::try_from(value).map_err(|reason| error!(InvalidInput, "{reason}", reason = reason))?;
    let nested = path[1..].iter().rfold(value, |inner, key| Table::from_iter([(key.to_string(), inner)]).into());
    Ok(PackFile::new(name, Table::from_iter([("pack".into(), header.into()), (path[0].into(), nested)]).to_string()))
}
