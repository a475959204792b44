use malison::lab::{Curve, TimeAxisUnit, Timeline};
use malison::play::{Hand, Plan, Step};
use malison::time::{HOUR, MINUTE};

use super::*;

fn compute_timeline(lab: &Lab, setup: &Setup, risk: f64) -> Timeline {
    lab.timeline(setup.rules(), &setup.build_plan().unwrap(), risk).unwrap()
}

fn get_crossing_times(curve: &Curve) -> [Option<i64>; 4] {
    [curve.tenth, curve.median, curve.nine_tenths, curve.longest].map(|estimate| estimate.map(|estimate| estimate.at))
}

#[test]
fn no_time_is_safe_after_a_dose_whose_cascade_exceeds_the_risk() {
    let setup = parse_setup(
        "characters = [{ name = 'G', game = 'wfrp', ci = 50 }]
         steps = [{ do = 'expose', kind = 'ingested-pure' }, { do = 'advance', by = '2 hours' }]",
    );
    let lost = &compute_timeline(&create_exact_lab(), &setup, 0.5).characters[0].curves[1];
    assert!(lost.points.last().unwrap().value > 0.5);
    assert_eq!(lost.longest.map_or(0, |estimate| estimate.at), 0);
}

#[test]
fn each_point_is_cumulative_probability() {
    let character = &compute_timeline(&create_exact_lab(), &create_rot_setup("10 hours"), 0.1).characters[0];
    assert_eq!(character.curves.iter().map(|curve| &curve.event).collect::<Vec<_>>(), ["mutated", "lost", "dead"]);
    assert_eq!((character.times[0], character.times.last()), (0, Some(&(10 * HOUR))));
    for (index, time) in character.times.iter().enumerate() {
        assert_close(character.curves[0].points[index].value, compute_mutation_probability((time / HOUR) as i32));
        assert_close(character.curves[2].points[index].value, compute_death_probability((time / HOUR) as i32));
    }
    assert_eq!(get_crossing_times(&character.curves[1]), [Some(6 * HOUR), None, None, Some(6 * HOUR - 1)]);
}

#[test]
fn crossing_times_are_exact_on_a_coarse_grid() {
    let (year, gap) = (create_rot_setup("1 year"), 3607);
    let setup = year.with_values(&[(&year.find_parameter("gap").unwrap(), &"3607 seconds".into())]).unwrap();
    let timeline = compute_timeline(&create_exact_lab(), &setup, 0.1);
    // The first test gives exactly 10%, which reaches the 10% quantile but does not exceed a risk of 10%.
    assert_eq!(get_crossing_times(&timeline.characters[0].curves[0]), [gap, 7 * gap, 22 * gap, 2 * gap - 1].map(Some));
}

#[test]
fn longest_exposure_includes_final_partial_interval_test() {
    let longest = compute_timeline(&create_exact_lab(), &create_handling_setup("6 turns"), 0.09).characters[0].curves
        [0]
    .longest
    .unwrap()
    .at;
    assert_ne!((longest + 1) % MINUTE, 0, "it should end between two whole turns");
    let compute_risk =
        |seconds| compute_direct_odds(&create_handling_setup(&format!("{seconds} seconds")), "mutated", "1");
    assert!(compute_risk(longest) <= 0.09 && compute_risk(longest + 1) > 0.09);
}

#[test]
fn zero_duration_plan_uses_steps_as_time_unit() {
    let tasting =
        parse_setup("characters = [{ name = 'Ann', game = 'rot' }]\nsteps = [{ do = 'taste', repeat = 500 }]");
    let timeline = compute_timeline(&create_exact_lab(), &tasting, 0.3);
    assert_eq!((timeline.pace, timeline.length), (TimeAxisUnit::Steps, 500));
    assert_eq!(get_crossing_times(&timeline.characters[0].curves[0]), [1, 7, 22, 3].map(Some));
}

#[test]
fn a_plan_with_no_steps_has_one_point() {
    let timeline = compute_timeline(
        &create_exact_lab(),
        &parse_setup("characters = [{ name = 'Ann', game = 'rot', rot = 1 }]"),
        0.1,
    );
    assert_eq!(timeline.characters[0].times, [0]);
    assert_eq!(get_crossing_times(&timeline.characters[0].curves[0]), [Some(0), Some(0), Some(0), None]);
}

#[test]
fn simulated_time_intervals_contain_exact_times() {
    let curve = &compute_timeline(&create_simulated_lab(400), &create_rot_setup("2 days"), 0.3).characters[0].curves[1];
    for (estimate, expected) in [(curve.median, 17 * HOUR), (curve.longest, 11 * HOUR - 1)] {
        let (low, high) = estimate.unwrap().interval.unwrap();
        assert!((low..=high.unwrap()).contains(&expected) && high.unwrap() - low < 6 * HOUR, "{estimate:?}");
    }
    assert!(
        compute_death_probability(16) < 0.5
            && compute_death_probability(17) > 0.5
            && compute_death_probability(10) < 0.3
            && compute_death_probability(11) > 0.3
    );
}

#[test]
fn a_party_in_play_keeps_its_running_timers() {
    let setup = create_rot_setup("45 minutes");
    let (party, _) = setup.build_plan().unwrap().play(setup.rules(), &Hand::seeded(1)).unwrap();
    let plan = Plan::at_table(setup.rules(), &party, &[Step::advance("1 day")]).unwrap();
    let timeline = create_exact_lab().timeline(setup.rules(), &plan, 0.1).unwrap();
    assert_eq!(timeline.characters[0].curves[0].tenth.unwrap().at, 15 * MINUTE);
}

#[test]
fn final_timeline_point_matches_odds() {
    for (name, text) in Scenario::EXAMPLES.into_iter().filter(|(name, _)| ["inquest", "shore"].contains(name)) {
        let (setup, get_final_value) = (parse_setup(text), |curve: &Curve| curve.points.last().unwrap().value);
        let character = &compute_timeline(&create_exact_lab(), &setup, 0.1).characters[0];
        assert!(get_final_value(&character.curves[0]) > 0.5, "{name}");
        assert_close(get_final_value(&character.curves[0]), compute_direct_odds(&setup, "mutated", "1"));
        assert_close(get_final_value(&character.curves[1]), 1.0 - compute_direct_odds(&setup, "fate", "alive"));
    }
}
