//! Exports all of a game's house rules as one pack, for sharing with another GM.

use malison::pack::is_atomic_key;
use malison::{Error, PackFile, Rules, error};
use toml::{Table, Value};

use super::diff_rules;

/// Builds one pack that turns the built-in rules of `game` into `rules`, including settings and imported tables.
///
/// A pack replaces any other of its name. So if `name` is `None`, the name is made of the game and a checksum of the
/// content, as in `house-rules-wfrp-1a2b3c4d`.
pub fn build_house_rules_pack<'a>(
    rules: &Rules,
    game: &str,
    name: impl Into<Option<&'a str>>,
) -> Result<PackFile, Error> {
    let (ruleset, base_rules) = (rules.get_ruleset(game)?, rules.without_house_rules()?);
    let game = ruleset.game.key.as_str();
    let overlay = base_rules
        .get_ruleset(game)
        .map_or(ruleset.merged().clone(), |base_ruleset| compute_overlay("", base_ruleset.merged(), ruleset.merged()));
    if overlay.is_empty() {
        return Err(error!(
            NotFound,
            "{game} is played as printed, so there are no house rules to write",
            game = ruleset.game.label
        ));
    }
    let default_name = format!("house-rules-{game}-{:08x}", crc32fast::hash(overlay.to_string().as_bytes()));
    let name = name.into().unwrap_or(&default_name);
    let header = [("name", name), ("game", game), ("about", &format!("House rules for {}", ruleset.game.label))];
    let header: Table = header.into_iter().map(|(key, text)| (key.into(), text.into())).collect();
    let document: Table = [("pack".into(), header.into())].into_iter().chain(overlay).collect();
    let pack = PackFile::new(format!("{name}.toml"), document.to_string());

    let reproduces_rules = |rebuilt_rules: Rules| {
        diff_rules(&rebuilt_rules, rules).iter().all(|difference| difference.game.as_deref() != Some(game))
    };
    match base_rules.with_packs([pack.clone()]).is_ok_and(reproduces_rules) {
        true => Ok(pack),
        false => {
            Err(error!(NotAllowed, "these house rules override one another in a way that one pack cannot express")
                .with_hint("Give each by itself"))
        }
    }
}

/// Computes the table that yields `new` when merged over `old`.
fn compute_overlay(parent: &str, old: &Table, new: &Table) -> Table {
    let compute_change = |(key, new): (&String, &Value)| match (old.get(key), new) {
        (Some(old), new) if old == new => None,
        (Some(Value::Table(old)), Value::Table(new)) if !is_atomic_key(parent, key) => {
            let has_removed_keys = old.keys().any(|key| !new.contains_key(key));
            let replacement = || [("replace".into(), true.into())].into_iter().chain(new.clone()).collect();
            Some((
                key.clone(),
                Value::Table(if has_removed_keys { replacement() } else { compute_overlay(key, old, new) }),
            ))
        }
        _ => Some((key.clone(), new.clone())),
    };
    new.iter().filter_map(compute_change).collect()
}
