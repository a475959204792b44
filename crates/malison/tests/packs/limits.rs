//! No pack causes a stack overflow or an infinite loop, during validation or play.

use malison::PackFile;
use malison::play::Step;

use crate::{CURSE_PACK, build_game_pack, load_rules, play_steps};

/// Validates a game with `rules` and runs its action `a` on a 1 MiB stack, the smallest that the program runs on.
fn load_and_play(rules: String) -> Result<String, String> {
    let run = move || {
        play_steps(
            &load_rules(build_game_pack(&rules))?,
            "own",
            "",
            &[Step::new("a", &[], []), Step::advance("1 year")],
            &[],
        )
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap()
}

#[track_caller]
fn assert_rejected(rules: impl Into<String>, expected_message: &str) {
    let error = load_and_play(rules.into()).unwrap_err();
    assert!(error.contains(expected_message), "{error}");
}

/// Builds 30 definitions in `section`, each from the name of the next. The chain ends with `last`.
fn build_call_chain(section: &str, build_rule: impl Fn(&str) -> String, last: &str) -> String {
    let rules: String =
        (0..30).map(|index| format!("{section}.x{index} = {}\n", build_rule(&format!("x{}", index + 1)))).collect();
    format!("{rules}{section}.x30 = '{last}'\n")
}

#[test]
fn exponentially_expanding_rules_are_rejected() {
    assert_rejected(
        build_call_chain("formulas", |next| format!("'{next} * {next}'"), "doom") + "actions.a.do = 'doom = x0'",
        "more than 5000 steps",
    );
    assert_rejected(
        build_call_chain("procedures", |next| format!("['{next}', '{next}']"), "doom += 1") + "actions.a.do = 'x0'",
        "more than 200000 steps",
    );
    let sum = build_call_chain("formulas", |next| format!("'{next} + {next}'"), "doom");
    assert_rejected(sum + "tests.t.target = 'x0'\nactions.a.do.test = 't'", "terms at most");
}

#[test]
fn deeply_nested_rules_are_rejected() {
    let build_long_sum = |next: &str| format!("'{next}{}'", "+d2".repeat(300));
    assert_rejected(
        build_call_chain("formulas", build_long_sum, "doom") + "actions.a.do = 'doom = x0'",
        "nest more than",
    );
    for form in ["if = 'doom < 9', then", "test = 't', pass", "add = 'r', do", "each = 'r', do", "apart"] {
        let nest = |next: &str| format!("{}'{next}'{}", format!("{{ {form} = ").repeat(30), "}".repeat(30));
        let other_rules = "actions.a.do = 'x0'\ntests.t.target = 50\nrecords.r = {}";
        assert_rejected(build_call_chain("procedures", nest, "doom += 1") + other_rules, " deep");
    }
    assert_rejected(format!("actions.a.do = {}{}", "[".repeat(60), "]".repeat(60)), "nest 40 deep");
    assert_rejected(format!("actions.a.do = {}{}", "[".repeat(100_000), "]".repeat(100_000)), "own.toml:2");
    assert_rejected(
        format!("a = {}1{}", format!("{{ {}b = ", "b.".repeat(70)).repeat(70), "}".repeat(70)),
        "own.toml:2",
    );
    assert_rejected(
        format!("actions.a.requires = [{}]", "{ that = 'doom', else = 'no' },".repeat(400)),
        "requirements at most",
    );
}

#[test]
fn excessive_repeat_counts_fail_validation() {
    assert_rejected(
        "actions.a.do = { repeat = 1000000000, do = 'doom += 1' }",
        "own.toml:2: repeated 1000000000 times",
    );
    let nested = format!("actions.a.do = {}'doom += 1'{}", "{ repeat = 1000, do = ".repeat(3), " }".repeat(3));
    assert_rejected(nested, "more than 10000000 steps");
}

#[test]
fn dice_input_with_too_many_outcomes_is_rejected() {
    let rules = load_rules(build_game_pack("tracks.luck = { label = 'Luck', ask = true }")).unwrap();
    let add_character = |dice: &str| play_steps(&rules, "own", &format!("luck={dice}"), &[], &[]);
    add_character("100d20").unwrap();
    assert!(add_character("d1000 * 1000 + d1000").unwrap_err().contains("too many dice"));
    assert!(add_character(&["d2"; 11].join("+")).unwrap_err().contains("too many dice"));
    assert!(add_character(&["d1000 * d1000 % 7"; 5].join(" + ")).unwrap_err().contains("too many dice"));
}

#[test]
fn non_terminating_rules_hit_a_runtime_limit() {
    assert_rejected(
        "actions.a.do = ['doom = 1000000000000', { repeat = 'doom', do = 'let n = 1' }]",
        "exceeded its work budget",
    );
    assert_rejected(
        "records.r.quiet = true\nactions.a.do = [{ add = 'r' }, { each = 'r', do = { add = 'r' } }]",
        "50000 rs at most",
    );
    assert_rejected(
        "timers.t = { immediate = true, after = '0 days', do = 'start t' }\nactions.a.do = 'start t'",
        "exceeded its work budget",
    );
    let long_text = "w".repeat(10_000);
    assert_rejected(
        format!("timers.t = {{ every = '1 second', do.tell = '{long_text}' }}\nactions.a.do = 'start t'"),
        "exceeded its work budget",
    );
}

#[test]
fn huge_numbers_and_dice_are_played() {
    let rules = "tables.t = { dice = '100d200 + 100d200', rows = { '1+' = 'Any' } }\nstatuses.s.lasts = 'doom years'\n\
                 lists.l.a = {}\ntracks.c.type = 'l'\n\
                 actions.a.do = ['doom = 2', { repeat = 9, do = 'doom = doom * doom' }, 'gain s', 'c = doom', 'roll t']";
    assert!(load_and_play(rules.into()).unwrap().contains("Doom 9223372036854775807"));
}

/// Replaces each value of the example pack with each edge-case value in turn.
#[test]
fn a_pack_with_edge_case_values_never_panics() {
    fn list_value_paths(value: &toml::Value, path: &str) -> Vec<String> {
        let child_paths = value
            .as_table()
            .into_iter()
            .flatten()
            .flat_map(|(key, value)| list_value_paths(value, &format!("{path}/{key}")));
        child_paths.chain([path.to_owned()]).collect()
    }
    let original: toml::Value = toml::from_str(CURSE_PACK).unwrap();
    let edge_values: toml::Table =
        "odd = [0, -9223372036854775808, 9223372036854775807, '', 'd6!', 'depth', [], {}, true]".parse().unwrap();
    let steps =
        [Step::new("plunder", &[], [("relic", "bell".into())]), Step::new("vigil", &[], []), Step::advance("9 days")];
    let (mut played_count, mut rejected_count) = (0, 0);
    for path in list_value_paths(&original, "").iter().filter(|path| !path.is_empty()) {
        for value in edge_values["odd"].as_array().unwrap() {
            let mut pack = original.clone();
            *path.split('/').skip(1).fold(&mut pack, |table, key| &mut table[key]) = value.clone();
            let packs = vec![
                malison::pack::list_built_in_packs().remove(0),
                PackFile::new("odd.toml", toml::to_string(&pack).unwrap()),
            ];
            match malison::Rules::load_checked(packs) {
                Ok(rules) => played_count += usize::from(play_steps(&rules, "tide", "depth=3", &steps, &[]).is_ok()),
                Err(_) => rejected_count += 1,
            }
        }
    }
    assert!(played_count > 100 && rejected_count > 100, "{played_count} played, {rejected_count} rejected");
}
