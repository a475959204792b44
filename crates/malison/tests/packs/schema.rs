//! The JSON Schema that editors use.

use malison::pack::{list_built_in_packs, list_optional_packs, spec};

use crate::{CURSE_PACK, build_house_rule};

fn list_schema_errors(pack: &str) -> Vec<String> {
    let validator = jsonschema::validator_for(&spec::generate_schema()).unwrap();
    validator
        .iter_errors(&toml::from_str(pack).unwrap())
        .map(|error| format!("{}: {error}", error.instance_path()))
        .collect()
}

#[test]
fn the_committed_schema_is_current() {
    let committed: serde_json::Value = serde_json::from_str(include_str!("../../../../docs/pack.schema.json")).unwrap();
    assert!(committed == spec::generate_schema(), "run `malison pack schema > docs/pack.schema.json`");
}

#[test]
fn full_packs_and_partial_overrides_match_the_schema() {
    let overrides = "settings.life_drain = true\nformulas.ci_rolls = 5\ntracks.ci.max = 90\nlists.species.replace = true\n\
                 lists.species.elf = { replace = true, ci = 60 }\ntables.minor_effects = { replace = true, dice = 'd2' }\n\
                 tests.exposure.rows = { replace = true, success = [], failure = { gain = 'blind' } }";
    let packs = list_built_in_packs()
        .into_iter()
        .chain(list_optional_packs())
        .chain([build_house_rule(overrides)])
        .map(|pack| pack.text);
    for pack in packs.chain([CURSE_PACK.into()]) {
        assert_eq!(list_schema_errors(&pack), [""; 0]);
    }
}

#[test]
fn invalid_packs_do_not_match_the_schema() {
    for rules in [
        "tracks.ci.maxx = 1",
        "setings = {}",
        "tracks.ci.known = 'yes'",
        "actions.a.do = { iff = 1 }",
        "tracks.ci.max = 1.5",
    ] {
        assert_eq!(list_schema_errors(&build_house_rule(rules).text).len(), 1, "{rules}");
    }
    assert_eq!(list_schema_errors("settings.life_drain = true").len(), 1);
}
