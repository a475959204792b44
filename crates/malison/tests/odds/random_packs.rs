//! Small random games, for which every method must agree with brute force.
//!
//! The tracks exercise each fast path: `health` has enough values to be vectorized, `scars` is a counter that makes
//! `mutated` monotonic, `fear` has few values, and the status and the curses add timers and records.

use std::cell::Cell;

use malison::engine::{Game, Measure};
use malison::odds::{Method, MethodUsed, Question};
use malison::{PackFile, Rules};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::brute_force::{BruteForceSolver, SheetDistribution};
use crate::{
    Probabilities, assert_distributions_match, build_plan, build_question, compute_odds, create_simulated_lab,
    get_probabilities,
};

const GAME: &str = r#"
pack = { name = "random", game = "random" }
game.label = "Random"
time.minute = "60 seconds"
fates.spawn = "health == 0"
statuses.ill = { max = 2, held = true, lasts = "(2 + health / 8) minutes" }

[tracks]
health = { start = 18, max = 40, ask = true }
points = { ask = true }
scars = {}
fear = { max = 3 }
luck = { min = -5, start = 1 }

[measures]
mutated = { value = "scars > 0", default = true }
health = "health"
points = "points"
scars = "scars"
mood = "fear + 4 * ill + 16 * luck"
curses = "sum(curse, 1 + 3 * curse.power)"
"#;

const UNTIMED_EFFECTS: &[&str] = &[
    "'health -= d2'",
    "'health -= d13'",
    "'health += 1 + fear'",
    "'health = 17'",
    "'points += 1'",
    "'points += d4'",
    "'points -= d2'",
    "'points = fear'",
    "'scars += 1'",
    "'scars += d2 - 1'",
    "'fear += 1'",
    "'fear = d2 - 1'",
    "'luck -= points'",
    "['let gift = d2', 'points += gift', 'luck += gift']",
];
const TIMED_EFFECTS: &[&str] = &[
    "'gain ill'",
    "{ gain = 'ill', percent = 50 }",
    "{ gain = 'ill', lasts = 'd2 minutes' }",
    "'release'",
    "'start omen'",
    "'cancel omen'",
    "{ start = 'omen', after = '(1 + points) minutes', keep = 'later' }",
    "{ start = 'omen', after = 'd3 minutes', keep = 'sooner' }",
    "['let wait = (d3 - 2 + fear) minutes', { if = 'wait > 0', then = { start = 'omen', after = 'wait' } }]",
    "'start echo'",
    "{ add = 'curse', with = { power = 'fear' }, do = 'start curse.bite' }",
    "{ each = 'curse', do = 'curse.power += 1' }",
    "{ each = 'curse', where = 'curse.power > 0', do = 'remove curse' }",
    "{ if = 'fear > 1', then = 'fate dead' }",
];
const CONDITIONS: &[&str] = &[
    "health < 16",
    "points >= 2",
    "points",
    "fear == 1",
    "luck > 0",
    "ill",
    "count(curse) > 0",
    "left(omen) > 100",
    "now % 120 == 0",
];
const STEPS: &[&str] = &[
    "{ do = 'act' }",
    "{ do = 'act', for = '2 minutes' }",
    "{ do = 'dare' }",
    "{ do = 'dare', repeat = 2 }",
    "{ do = 'advance', by = '90 seconds' }",
    "{ do = 'advance', by = '4 minutes' }",
    "{ repeat = 2, steps = [{ do = 'dare' }, { do = 'advance', by = '1 minute' }] }",
];

fn generate_list(effect: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    vec(effect, 0..3).prop_map(|effects| format!("[{}]", effects.join(", ")))
}

fn generate_leaf_effect() -> impl Strategy<Value = String> {
    prop_oneof![4 => select(UNTIMED_EFFECTS), 1 => select(TIMED_EFFECTS)].prop_map(String::from)
}

fn generate_effects() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        select(UNTIMED_EFFECTS),
        select(TIMED_EFFECTS),
        select(&["{ test = 'trial' }", "'roll chart'"][..])
    ];
    generate_list(leaf.prop_map(String::from).prop_recursive(2, 6, 2, |inner| {
        let generate_list_pair = || (generate_list(inner.clone()), generate_list(inner.clone()));
        prop_oneof![
            (select(CONDITIONS), generate_list_pair())
                .prop_map(|(condition, (a, b))| format!("{{ if = '{condition}', then = {a}, else = {b} }}")),
            generate_list_pair().prop_map(|(a, b)| format!("{{ test = 'nerve', pass = {a}, fail = {b} }}")),
            (select(&["2", "d2", "fear"][..]), inner.clone())
                .prop_map(|(count, body)| format!("{{ repeat = '{count}', do = {body} }}")),
        ]
    }))
}

fn generate_pack() -> impl Strategy<Value = String> {
    let margin = select(&["[]", "{ if = 'margin < -1', then = 'scars += 1' }", "'luck += margin'"][..]);
    (vec(generate_effects(), 5), vec(generate_list(generate_leaf_effect()), 5), margin, select(UNTIMED_EFFECTS))
        .prop_map(|(blocks, rows, margin, echo)| {
            format!(
                r#"{GAME}
[tests.nerve]
dice = "d3"
target = "2 - fear + ill"
[tests.trial]
dice = "d4"
target = "health / 6 - ill"
critical_failure = "roll == 4 and target < 3"
rows = {{ "success by 0+" = {}, "failure by 1+" = [{}, {margin}], "critical failure" = {} }}
[tables.chart]
dice = "d3"
rows = {{ 1 = {}, 2-3 = {} }}
[timers]
omen = {{ after = "3 minutes", do = {} }}
echo = {{ after = 0, immediate = true, do = {echo} }}
[records.curse]
fields = {{ power = "number" }}
timers.bite = {{ every = "2 minutes", do = ["points += curse.power", {}] }}
[actions.act]
options.for = {{ type = "duration" }}
takes = "for"
do = {}
then = {}
[actions.dare]
do = [{{ test = "trial" }}, {}]
"#,
                rows[0], rows[1], rows[2], rows[3], rows[4], blocks[0], blocks[1], blocks[2], blocks[3], blocks[4]
            )
        })
}

fn generate_scenario() -> impl Strategy<Value = String> {
    (select(&["3", "17", "'14 + d3'"][..]), 0..3, vec(select(STEPS), 1..4)).prop_map(|(health, points, steps)| {
        format!("characters = [{{ name = 'A', health = {health}, points = {points} }}]\nsteps = [{}]", steps.join(", "))
    })
}

fn compute_expected(game: &Game, measure: &Measure, sheets: &SheetDistribution) -> Probabilities {
    let mut expected = Probabilities::new();
    for (sheet, chance) in sheets {
        let value = measure.evaluate(sheet);
        *expected.entry(measure.get_value_name(game, value).map_or(value.to_string(), Into::into)).or_default() +=
            chance;
    }
    expected
}

/// Asserts that every method agrees with brute force. Returns `false` if the case is too large for brute force.
fn check_case(pack: &str, scenario: &str, sample_time: i64) -> bool {
    let rules = Rules::load_unchecked(vec![PackFile::new("random.toml", pack)])
        .unwrap_or_else(|diagnostics| panic!("{diagnostics}"));
    let (game, plan) = (&rules.rulesets()[0].game, build_plan(&rules, scenario));
    let mut solver = BruteForceSolver { game, remaining_draws: 30_000 };
    let Some((final_sheets, sampled_sheets)) =
        solver.solve_until(&plan, i64::MAX).zip(solver.solve_until(&plan, plan.party.now + sample_time))
    else {
        return false;
    };
    let keys: Vec<&str> = game.measures.iter().map(|measure| measure.key.as_str()).collect();
    let timeline =
        Question { sample_times: vec![sample_time], method: Method::Exact, threads: 1, ..build_question(&keys) };
    let single_measure_questions = keys.iter().map(|key| Question { method: Method::Exact, ..build_question(&[key]) });
    for question in single_measure_questions.chain([
        create_simulated_lab(&timeline, 500),
        create_simulated_lab(&timeline, 10_000),
        timeline,
    ]) {
        let odds = compute_odds(&rules, scenario, &question).unwrap().characters.remove(0);
        let sample_count = if let MethodUsed::Simulate { trials, .. } = odds.basis { Some(trials) } else { None };
        for measure in game.measures.iter().filter(|measure| question.measures.contains(&measure.key)) {
            let (expected, actual) =
                (compute_expected(game, measure, &final_sheets), get_probabilities(&odds, &measure.key));
            assert!(actual.keys().all(|value| expected.contains_key(value)), "{} cannot be {actual:?}", measure.key);
            assert_distributions_match(&measure.key, &expected, &actual, sample_count);
        }
        for sample in &odds.timeline {
            let fates = sample.fates.iter().map(|(key, chance)| (key.as_str(), *chance));
            let mutated = [("0", 1.0 - sample.mutated), ("1", sample.mutated)];
            for (key, actual) in [("fate", fates.collect()), ("mutated", mutated.to_vec())] {
                let measure = game.measures.iter().find(|measure| measure.key == key).unwrap();
                let actual = actual
                    .into_iter()
                    .filter(|(_, chance)| *chance > 0.0)
                    .map(|(name, probability)| (name.into(), probability));
                assert_distributions_match(
                    &format!("{key} at the sample time"),
                    &compute_expected(game, measure, &sampled_sheets),
                    &actual.collect(),
                    sample_count,
                );
            }
        }
    }
    true
}

#[test]
fn every_method_agrees_with_brute_force() {
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let (case_count, checked_count) = (config.cases, Cell::new(0));
    let result = TestRunner::new(config).run(
        &(generate_pack(), generate_scenario(), 0..9_i64),
        |(pack, scenario, half_minutes)| {
            checked_count.set(checked_count.get() + u32::from(check_case(&pack, &scenario, 30 * half_minutes)));
            Ok(())
        },
    );
    result.unwrap_or_else(|failure| panic!("{}", failure.to_string().replace("\\n", "\n")));
    assert!(
        checked_count.get() > case_count / 2,
        "only {} of {case_count} cases were small enough",
        checked_count.get()
    );
}
