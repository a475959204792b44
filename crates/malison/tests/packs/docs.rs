//! The TOML examples in the docs are valid.

use malison::PackFile;

use crate::{CURSE_PACK, build_house_rule, load_rules};

fn extract_toml_blocks(page: &str) -> Vec<&str> {
    let blocks: Vec<_> = page.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn each_recipe_is_a_valid_house_rule() {
    for recipe in extract_toml_blocks(include_str!("../../../../docs/house-rules.md")) {
        load_rules(if recipe.contains("[pack]") {
            PackFile::new("recipe.toml", recipe)
        } else {
            build_house_rule(recipe)
        })
        .unwrap();
    }
}

#[test]
fn the_reference_examples_form_one_valid_pack() {
    let pack = extract_toml_blocks(include_str!("../../../../docs/pack-language.md")).concat();
    load_rules(PackFile::new("reference.toml", pack)).unwrap();
}

#[test]
fn the_tutorial_quotes_the_example() {
    let scenario = include_str!("../../examples/creeping-curse/scenario.toml");
    for block in extract_toml_blocks(include_str!("../../../../docs/tutorial.md")) {
        assert!(CURSE_PACK.contains(block) || scenario.contains(block), "{block}");
    }
}
