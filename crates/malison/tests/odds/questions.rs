//! Parties, timelines, seeds and the result format.

use malison::odds::{MethodUsed, Question, Watch, odds};
use malison::play::{Hand, Plan, PlanNode};
use serde_json::json;

use crate::{
    RULES, assert_distributions_match, build_plan, build_question, compute_odds, create_simulated_lab,
    get_probabilities,
};

const HANDLING_SCENARIO: &str = r#"
    characters = [{ name = "Gunther", game = "wfrp", ci = 20 }]
    steps = [{ do = "expose", kind = "handling-pure", for = "6 turns" }]"#;
const WORN_ITEM_SCENARIO: &str = r#"
    characters = [{ name = "Elsa", game = "wfrp", items = [{ name = "Ring", category = "active", worn = true }] }]
    steps = [{ do = "advance", by = "1 day" }]"#;
const MIXED_PARTY_SCENARIO: &str = r#"
    characters = [
      { name = "Gunther", game = "wfrp", ci = 9, corruption = 6 },
      { name = "Twin", game = "wfrp", ci = 9, corruption = 6 },
      { name = "Bystander", game = "wfrp", ci = 9, corruption = 6 },
      { name = "Ione", game = "maledictum" },
    ]
    steps = [{ do = "expose", kind = "wound", who = "Gunther,Twin" }]"#;

#[test]
fn a_seed_gives_one_answer_on_any_number_of_threads() {
    for (scenario, trials) in [(HANDLING_SCENARIO, 40_000), (WORN_ITEM_SCENARIO, 3_000)] {
        let compute_with = |seed, threads| {
            compute_odds(
                &RULES,
                scenario,
                &Question { seed, threads, ..create_simulated_lab(&build_question(&[]), trials) },
            )
        };
        assert_eq!(compute_with(5, 1).unwrap(), compute_with(5, 2).unwrap());
        assert_ne!(compute_with(5, 1).unwrap(), compute_with(6, 1).unwrap());
    }
}

#[test]
fn each_character_gives_the_measures_of_their_game() {
    let odds = compute_odds(&RULES, MIXED_PARTY_SCENARIO, &build_question(&["Mutations", "ci", "corruption"])).unwrap();
    let list_keys =
        |index: usize| odds.characters[index].measures.iter().map(|measure| measure.key.as_str()).collect::<Vec<_>>();
    assert_eq!((list_keys(0), list_keys(3)), (vec!["ci", "corruption"], vec!["mutations", "corruption"]));
    let error = compute_odds(&RULES, MIXED_PARTY_SCENARIO, &build_question(&["insanty"])).unwrap_err();
    assert_eq!(error.to_string(), "there is no measure `insanty`. Did you mean `insanity`?");
}

#[test]
fn anyone_lost_combines_independent_characters() {
    let odds = compute_odds(&RULES, MIXED_PARTY_SCENARIO, &build_question(&["ci"])).unwrap();
    let lost: Vec<f64> = odds.characters.iter().map(|character| character.lost).collect();
    assert!(lost[0] > 0.3);
    assert_eq!(lost[1..], [lost[0], 0.0, 0.0]);
    assert!((odds.anyone_lost - (1.0 - (1.0 - lost[0]).powi(2))).abs() < 1e-12);
}

#[test]
fn json_omits_impossible_values() {
    let scenario = "characters = [{ name = 'Lin', game = 'feng-shui', long_term = 2 }]";
    let compute_json = |question| serde_json::to_value(compute_odds(&RULES, scenario, &question).unwrap()).unwrap();
    let question = build_question(&["fate", "worst_change", "long_term"]);
    let (sampled, exact) =
        (&compute_json(create_simulated_lab(&question, 7))["characters"][0], &compute_json(question)["characters"][0]);
    assert_eq!(
        exact["measures"],
        json!({"fate": {"alive": 1.0}, "worst_change": {"none": 1.0}, "long_term": {"2": 1.0}})
    );
    assert_eq!((&exact["method"], &exact["unaccounted"]), (&json!("exact"), &json!(0.0)));
    assert_eq!((&sampled["method"], &sampled["trials"]), (&json!("simulate"), &json!(7)));
}

#[test]
fn timeline_sample_equals_the_result_of_a_shorter_exposure() {
    let timeline = Question { sample_times: vec![10_000, 4 * 60, 0], ..build_question(&["fate", "mutated"]) };
    let full = compute_odds(&RULES, HANDLING_SCENARIO, &timeline).unwrap().characters.remove(0);
    let shorter =
        compute_odds(&RULES, &HANDLING_SCENARIO.replace("6 turns", "4 turns"), &timeline).unwrap().characters.remove(0);
    for (sample, end) in full.timeline.iter().zip([&full, &shorter]) {
        assert!(end.lost > 0.0 && (sample.get_lost_probability() - end.lost).abs() < 1e-10);
        assert!((sample.mutated - end.measure("mutated").unwrap().chance("1")).abs() < 1e-10);
    }
    assert_eq!((full.timeline[2].at, full.timeline[2].get_lost_probability(), full.timeline[2].mutated), (0, 0.0, 0.0));
}

#[test]
fn a_party_in_mid_campaign_keeps_its_timers() {
    let scenario = r#"
        characters = [{ name = "Gunther", game = "wfrp", ci = 40, corruption = 4 }]
        steps = [{ do = "expose", kind = "proximity" }, { do = "advance", by = "30 seconds" }, { do = "advance", by = "150 seconds" }]"#;
    let mut start = build_plan(&RULES, scenario);
    let last_nodes: Vec<PlanNode> = start.nodes.pop().into_iter().collect();
    let remaining_plan = Plan { party: start.play(&RULES, &Hand::seeded(1)).unwrap().0, nodes: last_nodes };
    let question = build_question(&["corruption"]);
    let actual = odds(&RULES, &remaining_plan, &question, &Watch::default()).unwrap().characters.remove(0);
    let full = compute_odds(&RULES, scenario, &question).unwrap().characters.remove(0);
    assert_distributions_match(
        "corruption",
        &get_probabilities(&full, "corruption"),
        &get_probabilities(&actual, "corruption"),
        None,
    );
    assert_eq!((actual.measures[0].start, full.measures[0].start), (Some(4), None));
    assert!(actual.measures[0].mean() > 4.0);
}

#[test]
fn timers_that_cannot_fire_are_sliced_away() {
    let twice = HANDLING_SCENARIO.replace(r#"for = "6 turns" }"#, r#"for = "3 turns", repeat = 2 }"#);
    let [once, twice] = [HANDLING_SCENARIO, &twice].map(|scenario| {
        let odds = compute_odds(&RULES, scenario, &Question { effort: 100, ..build_question(&["ci"]) })
            .unwrap()
            .characters
            .remove(0);
        assert!(matches!(odds.basis, MethodUsed::Exact { .. }));
        get_probabilities(&odds, "ci")
    });
    assert_distributions_match("ci", &once, &twice, None);
}

#[test]
fn both_simulators_count_their_tests() {
    let scenario = "characters = [{ name = 'Ione', game = 'maledictum' }]\nsteps = [{ do = 'expose', kind = 'minor', repeat = 3 }]";
    for trials in [100, 20_000] {
        let odds =
            compute_odds(&RULES, scenario, &create_simulated_lab(&build_question(&["corruption"]), trials)).unwrap();
        assert_eq!(odds.characters[0].basis, MethodUsed::Simulate { trials, tests_per_trial: 3.0 });
    }
}
