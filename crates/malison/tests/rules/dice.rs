use malison::dice::{Dice, DiceRoll, Range, Syntax};
use malison::play::{Command, Hand, Party};
use malison::time::{DAY, HOUR, format_duration, parse_timestamp};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::test_party::RULES;

fn get_min_and_max(text: &str) -> (i64, i64) {
    let pmf = text.parse::<Syntax>().unwrap().compute_pmf().unwrap();
    (pmf.outcomes()[0].0, pmf.outcomes().last().unwrap().0)
}

#[test]
fn dice_expressions_parse_in_common_notations() {
    for (text, expected) in [
        ("d%", (1, 100)),
        ("2D10+40", (42, 60)),
        ("1d6 − 1", (0, 5)),
        ("d6*5", (5, 30)),
        ("d6x5", (5, 30)),
        ("1d6 × 5", (5, 30)),
        (" -d3 ", (-3, -1)),
        ("2 + 3 * d2", (5, 8)),
        ("(2 + 3) * d2", (5, 10)),
        ("d66", (11, 66)),
        ("10 - 2 - d4", (4, 7)),
    ] {
        assert_eq!(get_min_and_max(text), expected, "{text}");
    }
}

#[test]
fn exploding_dice_never_stop_on_their_top_face() {
    let pmf = "d6!".parse::<Syntax>().unwrap().compute_pmf().unwrap();
    assert!(pmf.outcomes().iter().all(|(result, _)| result % 6 != 0));
    assert_eq!(pmf.outcomes()[5], (7, 1.0 / 36.0));
    let (low, high) = get_min_and_max("d6!-d6!");
    assert!(low == -high && high > 100);
}

#[test]
fn an_open_roll_throws_double_sixes_again_and_then_explodes() {
    let mut faces = [6, 6, 6, 2, 6, 3].into_iter();
    assert_eq!(DiceRoll::Open(6).roll(&mut |_, _| faces.next().ok_or(())), Ok(6 + 6 + 3 - 2));
}

#[test]
fn invalid_dice_are_rejected_with_the_cause() {
    for (text, cause) in [
        ("d1!", "without end"),
        ("999999999d999999999", "1 to 100 dice"),
        ("d0", "1 to 10000 sides"),
        ("2d6 +", "from `+` on"),
        (&"(".repeat(500), "nest"),
        (&"1+".repeat(5000), "1000 characters"),
    ] {
        let error = text.parse::<Syntax>().unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn an_oversized_roll_has_no_pmf() {
    let has_pmf = |text: &str| text.parse::<Syntax>().unwrap().compute_pmf().is_some();
    assert!(has_pmf("100d20") && has_pmf("d10000") && !has_pmf("100d200"));
}

#[test]
fn typed_faces_parse_as_printed_on_the_dice() {
    assert_eq!(Dice::single(100).parse_faces("00"), Ok(vec![100]));
    assert_eq!(Dice::single(100).parse_faces("07"), Ok(vec![7]));
    assert_eq!(Dice::new(2, 10).unwrap().parse_faces("0 4"), Ok(vec![10, 4]));
    assert_eq!(Dice::new(2, 6).unwrap().parse_faces("9"), Ok(vec![9]));
    assert!(Dice::new(2, 6).unwrap().parse_faces("13").is_err() && Dice::single(6).parse_faces("7").is_err());
}

#[test]
fn a_seed_always_gives_the_same_faces() {
    let add =
        Command::Add { name: "Nurgling".into(), game: None, options: [("species".into(), "daemon".into())].into() };
    let (_, groups) = Party::default().play(&RULES, &add, &Hand::seeded(1)).unwrap();
    assert_eq!(groups[0].iter_rolls().next().unwrap().faces, [6, 5, 10, 1, 3, 6, 4, 3, 9, 3]);
}

#[test]
fn durations_and_timestamps_parse_in_common_notations() {
    let parse_duration = |text| RULES.parse_fixed_duration(text, ["wfrp"]).map_err(|error| error.to_string());
    for (text, seconds) in [
        ("10 turns", 600),
        ("8 Rounds", 80),
        ("1h30m", 5400),
        ("1 day, 6 hours", 30 * HOUR),
        ("half an hour", 1800),
        ("1.5 days", 36 * HOUR),
        ("a month", 30 * DAY),
        ("fortnight", 14 * DAY),
        ("2 sequences", 6),
    ] {
        assert_eq!(parse_duration(text), Ok(seconds), "{text}");
    }
    assert!(parse_duration("3 monts").unwrap_err().contains("`months`"));
    assert!(parse_duration("10").unwrap_err().contains("needs a unit"));
    assert!(parse_duration("101 years").unwrap_err().contains("100 years at most"));
    assert_eq!(parse_timestamp(2, "2:30pm"), Ok(DAY + 14 * HOUR + 1800));
    assert!(parse_timestamp(1, "25").is_err() && parse_timestamp(0, "1").is_err());
    assert_eq!(format_duration(200 * 60), "3 hours 20 minutes");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn sums_of_dice_have_the_mean_that_they_should(count in 1_u32..8, sides in 1_u32..21, bonus in -50_i64..50) {
        let pmf = format!("{count}d{sides} {bonus:+}").parse::<Syntax>().unwrap().compute_pmf().unwrap();
        let mean: f64 = pmf.outcomes().iter().map(|(result, chance)| *result as f64 * chance).sum();
        prop_assert!((mean - (f64::from(count * (sides + 1)) / 2.0 + bonus as f64)).abs() < 1e-9);
    }

    #[test]
    fn a_range_reads_back_as_it_is_written(from in -200_i64..200, length in 0_i64..200) {
        for range in [Range { from, to: from + length }, Range { from, ..Range::ALL }, Range { to: from, ..Range::ALL }] {
            prop_assert_eq!(range.to_string().parse(), Ok(range));
        }
    }
}
