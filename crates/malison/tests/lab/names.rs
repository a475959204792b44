use malison::lab::Case;
use malison::pack::Value;

use super::*;

const CAVE: &str = "
    characters = [
      { name = 'Gunther', game = 'wfrp', ci = 50, items = [{ name = 'Ring', category = 'active' }] },
      { name = 'Elsa', game = 'wfrp', wp = 45 },
    ]
    steps = [
      { do = 'expose', kind = 'proximity', for = '2 turns' },
      { repeat = 2, steps = [{ do = 'expose', kind = 'proximity', for = '1 turn', amount = 5 }] },
    ]";

#[test]
fn parameter_names_resolve_to_expected_targets() {
    let cave = parse_setup(CAVE);
    let cases = [
        ("CI", "Gunther.ci Elsa.ci"),
        ("elsa.ci", "Elsa.ci"),
        ("characters.1.wp", "Gunther.willpower"),
        ("amount", "steps.2.steps.1.amount"),
        ("gloves", "steps.1.clothing steps.2.steps.1.clothing"),
        ("steps.1.for", "steps.1.for"),
        ("expose.for", "steps.1.for steps.2.steps.1.for"),
        ("repeat", "steps.2.repeat"),
        ("abilities", "Gunther.Ring.abilities"),
        ("test-interval", "settings.test_interval"),
        ("lists.exposure.proximity.modifier", "lists.exposure.proximity.modifier"),
    ];
    for (name, expected) in cases {
        assert_eq!(cave.find_parameter(name).unwrap().sets.join(" "), expected);
    }
    assert_error_contains(cave.find_parameter("for"), "`steps.1.for` or `steps.2.steps.1.for`");
    assert_error_contains(cave.find_parameter("test_intervl"), "`test_interval`?");
    assert_error_contains(cave.find_parameter("Gunter.ci"), "`Gunther.ci`?");
    assert_error_contains(
        cave.find_parameter("lists.exposure.proximty.modifier"),
        "`lists.exposure.proximity.modifier`?",
    );
}

#[test]
fn every_listed_name_resolves_to_its_parameter() {
    for (_, text) in Scenario::EXAMPLES {
        let setup = parse_setup(text);
        let parameters = setup.list_parameters().unwrap();
        assert!(parameters.len() > 5);
        parameters
            .into_iter()
            .for_each(|parameter| assert_eq!(setup.find_parameter(&parameter.name).unwrap(), parameter));
    }
}

#[test]
fn axis_parses_lists_ranges_and_default_values() {
    let setup = create_handling_setup("1 turn");
    let parse_values = |text| {
        setup.parse_axis(text).map(|axis| Vec::from_iter(axis.values.iter().map(|entry| entry.value.to_string())))
    };
    let cases = [
        ("ci=30..45 by 10", "30,40,45"),
        ("ci=33..90", "33,35,40,45,50,55,60,65,70,75,80,85,90"),
        ("ci=5..5", "5"),
        ("ci=50, 40+2d10", "50,40+2d10"),
        ("amount=-2..1", "-2,-1,0,1"),
        ("for=1..3 hours", "1 hour,2 hours,3 hours"),
        ("for=3 rounds..2 turns by 1 turn", "30 seconds,1 minute 30 seconds,2 minutes"),
        ("for=1,5 turns", "1 turns,5 turns"),
        ("aura", "0,1,2,3,4"),
        ("clothing", "false,true"),
        ("item_fading", "none,monthly,weekly"),
    ];
    for (text, expected) in cases {
        assert_eq!(parse_values(text).unwrap().join(","), expected);
    }
    let error_cases = [("for", "some values"), ("for=1..3", "needs a unit"), ("ci=9..1", "low to high")];
    error_cases.into_iter().for_each(|(text, expected)| assert_error_contains(parse_values(text), expected));
    assert_error_contains(parse_values("ci=1..9 by 0"), "above 0");
}

#[test]
fn changing_species_resets_ci_unless_ci_is_given() {
    let build_case = |changes| Case { changes: Value::options(changes), ..Case::default() };
    let cases = [build_case("species=dwarf"), build_case("ci=30, species=dwarf")];
    let setup = parse_setup("characters = [{ name = 'Gunther', game = 'wfrp', ci = 50 }]");
    let rows = create_exact_lab().compare_cases(&setup, &cases, &[parse_quantity("ci")]).unwrap().rows;
    assert_close(rows[0].figures["ci"].value, 61.0);
    assert_close(rows[1].figures["ci"].value, 30.0);
    assert_eq!((&rows[0].frees[..], &rows[1].frees[..]), (&["Gunther.ci".to_owned()][..], &[][..]));
}

#[test]
fn pack_path_parameter_matches_equivalent_modifier() {
    let build_case = |changes| Case { changes: Value::options(changes), ..Case::default() };
    let cases = [build_case(""), build_case("lists.exposure.handling-pure.modifier=-10"), build_case("modifier=10")];
    let rows = create_exact_lab().compare_cases(&create_handling_setup("3 turns"), &cases, &[]).unwrap().rows;
    assert!(rows[1].figures["mutated"].value < rows[0].figures["mutated"].value);
    assert_close(rows[1].figures["mutated"].value, rows[2].figures["mutated"].value);
}
