use malison::lab::{Case, Row};

use super::*;

const WEARER: &str = "
    characters = [{ name = 'Human', game = 'wfrp', items = [{ name = 'Ring', category = 'active' }] }]
    steps = [{ do = 'wear' }, { do = 'advance', by = '1 year' }]";

/// The estimates without and with the `gentler` pack.
fn compare_with_gentler_pack(setup: &Setup) -> [Row; 2] {
    let packs = malison::pack::list_optional_packs()
        .into_iter()
        .filter(|pack| pack.parse_header().unwrap().name == "gentler")
        .collect();
    let cases = [Case::as_written(), Case { packs, ..Case::default() }];
    let quantities = ["mutated", "lost", "insanity>=6"].map(parse_quantity);
    create_simulated_lab(500).compare_cases(setup, &cases, &quantities).unwrap().rows.try_into().unwrap()
}

#[test]
fn most_humans_survive_a_year_with_one_item() {
    let [printed, gentler] = compare_with_gentler_pack(&parse_setup(WEARER));
    assert!(printed.figures["lost"].low() > 0.95);
    assert!(gentler.figures["lost"].high() < 0.02);
    assert!(gentler.figures["mutated"].high() < 0.05);
    assert!(gentler.figures["insanity>=6"].high() < 0.4);
}

#[test]
fn warpstone_exposure_still_has_high_mutation_probability() {
    let [_, gentler] = compare_with_gentler_pack(&parse_setup(
        "characters = [{ name = 'Human', game = 'wfrp' }]
         steps = [{ do = 'expose', kind = 'proximity', for = '1 hour' }]",
    ));
    assert!(gentler.figures["mutated"].low() > 0.9 && gentler.figures["lost"].low() > 0.15);
}
