//! Checks that solving, simulation and play agree for a game defined only by a pack.

use malison::PackFile;
use malison::odds::MethodUsed;
use malison::play::Hand;

use crate::{
    Probabilities, RULES, assert_distributions_match, build_plan, build_question, compute_odds, create_simulated_lab,
    get_probabilities,
};

const PACK: &str = include_str!("../../examples/creeping-curse/pack.toml");
const SCENARIO: &str = include_str!("../../examples/creeping-curse/scenario.toml");
const MEASURES: [&str; 4] = ["fate", "mutated", "depth", "sanity"];
const SAMPLE_COUNT: u64 = 5_000;

#[test]
fn the_creeping_curse_is_played_and_simulated_as_it_is_solved() {
    let (rules, question) = (RULES.with_packs([PackFile::new("pack.toml", PACK)]).unwrap(), build_question(&MEASURES));
    let [solved, sampled] = [&question, &create_simulated_lab(&question, SAMPLE_COUNT)]
        .map(|query| compute_odds(&rules, SCENARIO, query).unwrap());
    let plan = build_plan(&rules, SCENARIO);
    let final_parties: Vec<_> =
        (0..SAMPLE_COUNT).map(|seed| plan.play(&rules, &Hand::seeded(seed)).unwrap().0).collect();
    assert_eq!(solved.characters.len(), 2);
    for (index, exact) in solved.characters.iter().enumerate() {
        assert!(matches!(exact.basis, MethodUsed::Exact { unaccounted } if unaccounted < 1e-10));
        let sheets: Vec<_> =
            final_parties.iter().map(|party| party.characters[index].build_sheet_view(&rules)).collect();
        for measure in MEASURES {
            let (expected, mut played) = (get_probabilities(exact, measure), Probabilities::new());
            for sheet in &sheets {
                *played.entry(sheet.measures[measure].to_string()).or_default() += 1.0 / SAMPLE_COUNT as f64;
            }
            assert_distributions_match(measure, &expected, &played, Some(SAMPLE_COUNT));
            assert_distributions_match(
                measure,
                &expected,
                &get_probabilities(&sampled.characters[index], measure),
                Some(SAMPLE_COUNT),
            );
        }
    }
}
