//! Work and memory limits, unbounded loops, and cancellation.

use malison::odds::{Method, MethodUsed, Question, Watch, odds};
use malison::{PackFile, Rules};

use crate::{RULES, build_plan, build_question, compute_odds, create_simulated_lab};

const WORN_ITEM_SCENARIO: &str = r#"
    characters = [{ name = "Elsa", game = "wfrp", spawn_proof = true, items = [{ name = "Ring", category = "active", worn = true }] }]
    steps = [{ do = "advance", by = "2 weeks" }]"#;

/// Returns a game whose only action runs `effects`, and a scenario that takes that action.
fn build_game(effects: &str) -> (Rules, &'static str) {
    let pack = format!(
        "pack = {{ name = 'odd', game = 'odd' }}
        game.label = 'Odd'
        tracks.count = {{}}
        records.thing = {{}}
        measures = {{ mutated = 'count > 0', count = 'count + count(thing)' }}
        timers.again = {{ after = 0, immediate = true, do = ['count = d2', 'start again'] }}
        actions.act.do = {effects}"
    );
    let rules = Rules::load_unchecked(vec![PackFile::new("odd.toml", pack)])
        .unwrap_or_else(|diagnostics| panic!("{diagnostics}"));
    (rules, "characters = [{ name = 'A' }]\nsteps = [{ do = 'act' }]")
}

#[test]
fn oversized_question_fails_if_exact_and_is_simulated_within_effort_if_auto() {
    let compute_with = |method, effort| {
        compute_odds(&RULES, WORN_ITEM_SCENARIO, &Question { method, effort, ..build_question(&["ci"]) })
    };
    let message = compute_with(Method::Exact, 5000).unwrap_err().to_string();
    assert!(message.starts_with("Elsa: exact solver exceeded its memory budget"), "{message}");
    let count_trials = |effort| match compute_with(Method::Auto, effort).unwrap().characters[0].basis {
        MethodUsed::Simulate { trials, .. } => trials,
        exact => panic!("{exact:?}"),
    };
    assert!((100..count_trials(50)).contains(&count_trials(1)));
}

#[test]
fn unbounded_loop_exceeds_the_trial_budget() {
    for effects in ["'start again'", "{ repeat = 1000000000, do = { add = 'thing' } }"] {
        let (rules, scenario) = build_game(effects);
        let error = compute_odds(&rules, scenario, &Question { effort: 50, ..build_question(&["count"]) }).unwrap_err();
        assert!(error.to_string().starts_with("A: one trial exceeded its work budget"), "{error}");
    }
}

#[test]
fn large_effect_reduces_the_trial_count() {
    let dice = ["100d10000"; 20].join(" + ");
    let count_trials = |amount: &str| {
        let (rules, scenario) = build_game(&format!("'count = {amount}'"));
        let question = Question { method: Method::Simulate, effort: 20, ..build_question(&["mutated"]) };
        match compute_odds(&rules, scenario, &question).unwrap().characters[0].basis {
            MethodUsed::Simulate { trials, .. } => trials,
            exact => panic!("{exact:?}"),
        }
    };
    assert!(50 * count_trials(&dice) < count_trials("d6"));
}

#[test]
fn values_beyond_solver_limits_are_simulated() {
    let overflowing = "{ repeat = 30, do = { if = 'now >= 0', then = 'count += 100' } }";
    for (effects, mean) in [("'count = 100d10000'", 500_050.0), (overflowing, 3000.0)] {
        let (rules, scenario) = build_game(effects);
        let odds =
            compute_odds(&rules, scenario, &Question { trials: Some(10_000), ..build_question(&["count"]) }).unwrap();
        assert!((odds.characters[0].measures[0].mean() / mean - 1.0).abs() < 0.01);
    }
}

#[test]
fn zero_trials_and_negative_sample_times_are_rejected() {
    assert!(
        compute_odds(&RULES, WORN_ITEM_SCENARIO, &create_simulated_lab(&build_question(&[]), 0))
            .unwrap_err()
            .to_string()
            .contains("trials")
    );
    assert!(
        compute_odds(&RULES, WORN_ITEM_SCENARIO, &Question { sample_times: vec![-1], ..build_question(&[]) })
            .unwrap_err()
            .to_string()
            .contains("moments")
    );
}

#[test]
fn watch_reports_progress_and_cancels() {
    let year_scenario = r#"
        characters = [{ name = "Skritt", game = "wfrp", spawn_proof = true, ci = 90 }]
        steps = [{ do = "expose", kind = "proximity", for = "1 year" }]"#;
    let unlimited = Question { method: Method::Exact, effort: u64::MAX, ..build_question(&["ci"]) };
    for (scenario, question) in
        [(WORN_ITEM_SCENARIO, create_simulated_lab(&unlimited, 1_000_000_000)), (year_scenario, unlimited)]
    {
        let (plan, watch) = (build_plan(&RULES, scenario), Watch::default());
        std::thread::scope(|scope| {
            let worker = scope.spawn(|| odds(&RULES, &plan, &question, &watch));
            while watch.progress() == 0.0 && !worker.is_finished() {
                std::thread::yield_now();
            }
            watch.cancel();
            assert!(worker.join().unwrap().unwrap_err().to_string().ends_with("cancelled before the odds were found"));
        });
    }
}
