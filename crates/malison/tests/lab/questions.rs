use malison::lab::{Case, Target, Tuning, Unit, Verdict, parse_amount};
use malison::pack::Value;

use super::*;

const PAIR: &str = "
    characters = [{ name = 'Ann', game = 'rot' }, { name = 'Bo', game = 'rot', vigour = 50 }]
    steps = [{ do = 'advance', by = '2 hours' }]";

fn run_sweep(setup: &Setup, axes: &[&str], measure: &str) -> Result<Vec<f64>, malison::Error> {
    let axes = axes.iter().map(|text| setup.parse_axis(text)).collect::<Result<Vec<_>, _>>()?;
    Ok(create_exact_lab()
        .sweep(setup, &axes, &parse_quantity(measure))?
        .points
        .iter()
        .map(|point| point.figure.value)
        .collect())
}

fn run_tuning(parameter_spec: &str, measure: &str, target: Target) -> (Verdict, String) {
    let Tuning { verdict, found, .. } = create_exact_lab()
        .tune(&create_rot_setup("10 hours"), parameter_spec, &parse_quantity(measure), target)
        .unwrap();
    (verdict, found.map(|point| point.at[0].to_string()).unwrap_or_default())
}

#[test]
fn party_comparison_has_character_rows_and_anyone_row() {
    let pair = parse_setup(PAIR);
    let party = create_exact_lab().compare_characters(pair.rules(), &pair.build_plan().unwrap(), &[]).unwrap();
    assert_close(party.rows[0].figures["lost"].value, 0.01);
    assert_close(party.rows[1].figures["lost"].value, 0.25);
    assert_close(party.anyone.unwrap().figures["lost"].value, 1.0 - 0.99 * 0.75);
    let bo = create_exact_lab()
        .with_character(Some("bo".into()))
        .compare_characters(pair.rules(), &pair.build_plan().unwrap(), &[])
        .unwrap();
    assert_eq!((&bo.rows[..], bo.anyone), (&party.rows[1..], None));
}

#[test]
fn mixed_party_rows_have_only_their_own_game_measures() {
    let mixed = parse_setup("characters = [{ name = 'Ann', game = 'rot', rot = 1 }, { name = 'Elsa', game = 'wfrp' }]");
    let party = create_exact_lab()
        .compare_characters(mixed.rules(), &mixed.build_plan().unwrap(), &[parse_quantity("rot"), parse_quantity("ci")])
        .unwrap();
    assert_eq!(party.rows.iter().map(|row| row.figures.len()).collect::<Vec<_>>(), [1, 1]);
    assert_close(party.rows[1].figures["ci"].value, 51.0);
    assert_eq!((party.measures["ci"], party.anyone), (Unit::Mean, None));
}

#[test]
fn quantity_parses_every_syntax() {
    let cases = [
        ("mutated", 0.19),
        ("mutated=no", 0.81),
        ("lost", 0.01),
        ("dead", 0.01),
        ("fate = dead", 0.01),
        ("fate!=dead", 0.99),
        ("rot", 0.2),
        ("rot>=1", 0.19),
        ("rot>1", 0.01),
        ("rot<1", 0.81),
        ("rot<=1", 0.99),
        ("rot==1", 0.18),
    ];
    for (measure, expected) in cases {
        assert_close(run_sweep(&create_rot_setup("2 hours"), &["vigour=90"], measure).unwrap()[0], expected);
    }
    let error_cases =
        [("mutatd", "`mutated`?"), ("fate", "no mean"), ("fate=ded", "`dead`?"), ("rot>x", "whole number")];
    for (measure, expected) in error_cases {
        assert_error_contains(run_sweep(&create_rot_setup("2 hours"), &["vigour=90"], measure), expected);
    }
    assert_error_contains("rot>=".parse::<Quantity>(), "not a measure");
}

#[test]
fn party_probability_is_union_and_party_mean_is_average() {
    assert_close(run_sweep(&parse_setup(PAIR), &["by=1 hour"], "mutated").unwrap()[0], 1.0 - 0.9 * 0.5);
    assert_close(run_sweep(&parse_setup(PAIR), &["by=1 hour"], "rot").unwrap()[0], 0.3);
}

#[test]
fn sweep_combines_scenario_and_pack_parameters() {
    let actual =
        run_sweep(&create_rot_setup("1 hour"), &["by=2..6 hours by 2 hours", "gap=1,2 hours"], "mutated").unwrap();
    assert_eq!(actual.len(), 6);
    actual
        .into_iter()
        .zip([2, 1, 4, 2, 6, 3])
        .for_each(|(actual, test_count)| assert_close(actual, compute_mutation_probability(test_count)));
}

#[test]
fn a_sweep_agrees_with_odds() {
    let actual = run_sweep(&create_handling_setup("1 turn"), &["for=3,5 turns"], "mutated").unwrap();
    assert_close(actual[0], compute_direct_odds(&create_handling_setup("3 turns"), "mutated", "1"));
    assert_close(actual[1], compute_direct_odds(&create_handling_setup("5 turns"), "mutated", "1"));
}

#[test]
fn sweep_rejects_invalid_axes() {
    let assert_rejected =
        |axes: &[&str], expected| assert_error_contains(run_sweep(&create_rot_setup("1 hour"), axes, "lost"), expected);
    assert_rejected(&[], "one thing, or two");
    assert_rejected(&["vigour=0..100 by 1", "rot=0..4"], "this has 505");
    assert_rejected(&["rot=0..999999999 by 1"], "400 values at most");
    assert_rejected(&["rot=0", "vigour=1..13 by 1"], "12 values at most");
    assert_rejected(&["vigour=1", "Ann.vigour=2"], "the same thing");
    assert_rejected(&["vigour=101"], "with vigour=101");
}

#[test]
fn simulated_estimates_report_method_and_cover_exact_value() {
    let setup = create_rot_setup("2 hours");
    let quantities = [parse_quantity("mutated"), parse_quantity("rot")];
    let estimates = create_simulated_lab(5000)
        .compare_characters(setup.rules(), &setup.build_plan().unwrap(), &quantities)
        .unwrap()
        .rows
        .remove(0)
        .figures;
    // The standard deviations are √(0.19 × 0.81) and √0.18.
    for (estimate, (expected, deviation)) in estimates.values().zip([(0.19, 0.392), (0.2, 0.424)]) {
        assert_eq!((estimate.method, estimate.trials), (Method::Simulate, Some(5000)));
        let width = estimate.high() - estimate.low();
        assert!((estimate.value - expected).abs() < width, "{estimate:?}");
        assert!((width / (2.0 * 1.96 * deviation / 5000_f64.sqrt()) - 1.0).abs() < 0.1, "{estimate:?}");
    }
}

#[test]
fn comparison_applies_packs_and_changes() {
    let slow = PackFile::new("slow.toml", "pack = { name = 'slow', game = 'rot' }\nsettings.gap = '2 hours'");
    let cases = [
        Case::as_written(),
        Case { name: "slow".into(), packs: vec![slow], ..Case::default() },
        Case { name: "frail".into(), changes: Value::options("vigour=50, by=1 hour"), ..Case::default() },
    ];
    let rows = create_exact_lab().compare_cases(&create_rot_setup("4 hours"), &cases, &[]).unwrap().rows;
    for (row, expected) in rows.iter().zip([compute_mutation_probability(4), compute_mutation_probability(2), 0.5]) {
        assert_close(row.figures["mutated"].value, expected);
    }
    assert_error_contains(create_exact_lab().compare_cases(&create_rot_setup("4 hours"), &[], &[]), "from 1 to 50");
}

#[test]
fn tuning_finds_boundary_in_either_direction() {
    // Three tests give 27.1%, and four 34.4%.
    assert_eq!(run_tuning("gap", "mutated", Target::AtMost(0.3)), (Verdict::OrMore, "2 hours 31 minutes".into()));
    assert_eq!(run_tuning("by", "mutated", Target::AtMost(0.3)), (Verdict::OrLess, "3 hours 59 minutes".into()));
    assert_eq!(
        run_tuning("by=1..9 hours by 1 hour", "mutated", Target::AtLeast(0.3)),
        (Verdict::OrMore, "4 hours".into())
    );
    // 0.93¹⁰ is 0.484, and 0.94¹⁰ is 0.539.
    assert_eq!(run_tuning("vigour", "mutated", Target::AtMost(0.5)), (Verdict::OrMore, "94".into()));
    assert_eq!(run_tuning("vigour", "mutated", Target::AtMost(0.0)), (Verdict::OrMore, "100".into()));
    assert_eq!(run_tuning("by", "mutated", Target::AtMost(0.1)), (Verdict::OrLess, "1 hour 59 minutes".into()));
}

#[test]
fn tuning_reports_missing_boundary() {
    assert_eq!(run_tuning("vigour=10..80", "mutated", Target::AtMost(0.5)).0, Verdict::Never);
    assert_eq!(run_tuning("vigour=95..99", "mutated", Target::AtMost(0.5)).0, Verdict::Always);
    assert_eq!(run_tuning("rot", "mutated", Target::AtMost(0.5)).0, Verdict::Never);
    assert_error_contains(
        create_exact_lab().tune(&create_rot_setup("1 hour"), "vigour", &parse_quantity("lost"), Target::AtMost(10.0)),
        "0 to 100%",
    );
    assert_error_contains(
        create_exact_lab().tune(
            &create_handling_setup("1 turn"),
            "species",
            &parse_quantity("lost"),
            Target::AtMost(0.1),
        ),
        "Sweep `species`",
    );
}

#[test]
fn tuning_flags_target_within_sampling_error() {
    let tune_vigour =
        |lab: Lab| lab.tune(&create_rot_setup("1 hour"), "vigour", &parse_quantity("mutated"), Target::AtMost(0.205));
    assert!(tune_vigour(create_simulated_lab(200)).unwrap().within_error);
    assert!(!tune_vigour(create_exact_lab()).unwrap().within_error);
}

#[test]
fn parse_amount_accepts_percentages_and_fractions() {
    ["10%", "1 in 10", "1/10", " 0.1"].into_iter().for_each(|text| assert_close(parse_amount(text).unwrap(), 0.1));
    ["", "1/0", "NaN", "ten"].into_iter().for_each(|text| assert_error_contains(parse_amount(text), "not an amount"));
}

#[test]
fn cancelled_watch_aborts_analysis() {
    let (watch, setup) = (Watch::default(), create_rot_setup("1 day"));
    watch.cancel();
    let lab = Lab::new(Question::default(), &watch);
    assert_error_contains(lab.timeline(setup.rules(), &setup.build_plan().unwrap(), 0.1), "cancelled");
    assert_error_contains(lab.tune(&setup, "gap", &parse_quantity("lost"), Target::AtMost(0.1)), "cancelled");
}
