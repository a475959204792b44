//! Templates for a new pack.

use itertools::Itertools;
use malison::pack::Ruleset;
use malison::{Error, Rules, names};
use toml::Value;
use toml_writer::ToTomlKey;

use super::RulesTable;
use super::formatter::{capitalize_first, humanize_key};

const NEW_GAME_TEMPLATE: &str = r#"# The numbers on a sheet. `ask` lets `malison add` take one, and without `known` it is kept from the player.
[tracks]
doom = { label = "Doom", ask = true, shown = true }
nerve = { label = "Nerve", start = 50, ask = true, known = true, shown = true }

# Each action is a command, a scenario step and a form.
[actions.tempt]
about = "Tempt fate"
title = "tempts fate"
do = { test = "nerve", fail = "doom += d3" }

[tests.nerve]
target = "nerve - 5 * doom"

[fates]
dead = "doom >= 6"
"#;

/// Builds a short, valid pack: commented-out examples if `rules` defines `game`, or else a minimal new game.
/// `schema` is the location of the JSON Schema, for editors.
pub fn build_starter_pack(rules: &Rules, name: &str, game: &str, schema: &str) -> Result<String, Error> {
    let keys = rules.rulesets().iter().map(|ruleset| &ruleset.game.key);
    let (key, about, body) = match rules.get_ruleset(game) {
        Ok(ruleset) => (ruleset.game.key.clone(), "Our house rules", format_examples(ruleset)),
        Err(error)
            if keys.into_iter().any(|key| strsim::damerau_levenshtein(key, &names::normalize_name(game)) <= 1) =>
        {
            return Err(error);
        }
        Err(_) => {
            let label = Value::from(capitalize_first(&humanize_key(game)));
            (
                names::normalize_name(game),
                "A game of our own",
                format!("[game]\nlabel = {label}\n\n{NEW_GAME_TEMPLATE}"),
            )
        }
    };
    let [name, key] = [name, &key].map(Value::from);
    Ok(format!("#:schema {schema}\n\n[pack]\nname = {name}\ngame = {key}\nabout = \"{about}\"\n\n{body}"))
}

/// Formats examples from `ruleset` as commented-out TOML.
fn format_examples(ruleset: &Ruleset) -> String {
    let pack = ruleset.pack();
    let settings = pack
        .settings
        .iter()
        .filter_map(|(key, setting)| Some(format!("# {key} = {}\n", Value::try_from(&setting.value).ok()?)));
    let test_row_example = pack.tests.keys().find_map(|test| {
        let (_, row) = ruleset.list_test_bands(test).filter(|(_, row)| row.starts_with("failure")).last()?;
        let (effects, row, test) =
            (&ruleset.merged()["tests"][test]["rows"][row], row.to_toml_key(), test.to_toml_key());
        Some(format!(
            "\n## A row of a test takes the place of whatever it covers.\n# [tests.{test}.rows]\n# {row} = {effects}\n"
        ))
    });
    let table_row_example =
        pack.tables.keys().find(|key| RulesTable { ruleset, key }.is_descriptive()).and_then(|table| {
            let (row, table) = (ruleset.list_table_rows(table)?.next()?.0.range.to_string(), table.to_toml_key());
            let description =
                r#"{ name = "Horns", symptom = "Your hat pinches.", note = "They grow an inch a year." }"#;
            Some(format!("\n## A row of a table likewise.\n# [tables.{table}.rows]\n# \"{row}\" = {description}\n"))
        });
    format!(
        "## Write only what changes. `malison pack list` and `malison pack show NAME` give all that there is.\n\
         ## To use an example below, take the `# ` off its lines.\n\n[settings]\n{}{}",
        { settings }.join(""),
        test_row_example.into_iter().chain(table_row_example).join("")
    )
}
