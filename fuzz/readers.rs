//! Passes arbitrary bytes to the reader that `READER` names, and uses whatever it accepts. Nothing may panic or hang.

#![no_main]

use std::sync::LazyLock;

use malison::dice::{Range, Syntax};
use malison::odds::{Question, Watch, odds};
use malison::play::{Command, Hand, Party, Step};
use malison::{PackFile, Rules, Scenario, time};

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("READER names the reader to fuzz"));
static RULES: LazyLock<Rules> = LazyLock::new(Rules::standard);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match READER.as_str() {
        "dice" => {
            drop((text.parse::<Syntax>().map(|dice| (dice.compute_pmf(), dice.list_results())), text.parse::<Range>()))
        }
        "durations" => {
            drop((RULES.parse_fixed_duration(&text, []).map(time::format_duration), time::parse_timestamp(1, &text)))
        }
        "tables" => fuzz_tables(bytes),
        "packs" => drop(fuzz_pack(&text)),
        "scenarios" => drop(fuzz_scenario(&text)),
        other => panic!("there is no reader `{other}`"),
    }
});

/// Reads a file as characters and as tables, and exports each table.
fn fuzz_tables(bytes: &[u8]) {
    drop(malison_files::read_characters(bytes));
    for table in malison_files::read_tables(bytes, None).into_iter().flatten() {
        drop((table.to_csv(), table.to_markdown(), table.to_foundry(), table.to_pack("t", "p", "g", false)));
    }
}

/// Checks a pack that declares its own game, and takes each of its actions.
fn fuzz_pack(text: &str) -> Option<()> {
    let base_pack = malison::pack::list_built_in_packs().swap_remove(0);
    let rules = Rules::load_checked(vec![base_pack, PackFile::new("pack.toml", text)]).ok()?;
    let ruleset = rules.rulesets().first()?;
    let add = Command::Add { name: "A".into(), game: Some(ruleset.game.key.clone()), options: Default::default() };
    let steps = ruleset.actions.iter().map(|action| Step::new(&action.key, &[], [])).chain([Step::advance("2 weeks")]);
    let mut party = Party::default();
    for command in [add].into_iter().chain(steps.map(Command::Step)) {
        party = party.play(&rules, &command, &Hand::default()).map_or(party, |(after, _)| after);
        for character in &party.characters {
            drop((character.build_sheet_view(&rules), character.player_view(&rules)));
        }
    }
    Some(())
}

fn fuzz_scenario(text: &str) -> Option<()> {
    let plan = Scenario::parse("scenario.toml", text).ok()?.build_plan(&RULES).ok()?;
    plan.play(&RULES, &Hand::default()).ok()?;
    let question = Question { effort: 2, trials: Some(2), threads: 1, ..Question::default() };
    odds(&RULES, &plan, &question, &Watch::default()).ok().map(drop)
}
