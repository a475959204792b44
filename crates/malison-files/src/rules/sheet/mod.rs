//! Renders the active rules as a GM's reference sheet, in Markdown.

mod events;
mod markdown;
mod values;

use itertools::Itertools;
use malison::Rules;
use malison::pack::Ruleset;
use malison::pack::spec::Formula;
use toml::Value;

use super::formatter::RuleFormatter;
use crate::escape::escape_markdown_cell;
use markdown::{render_section, render_table};

const HOUSE_RULE_MARKER: &str = " **(house rule)**";

/// Renders a GM's reference sheet for `games`. Values that differ from the built-in packs are marked as house rules.
pub fn render_reference_sheet(rules: &Rules, games: &[&Ruleset]) -> String {
    let base_rules = rules.without_house_rules().ok();
    let render_sheet = |ruleset: &&Ruleset| {
        let base_ruleset =
            base_rules.as_ref().and_then(|base_ruleset| base_ruleset.get_ruleset(&ruleset.game.key).ok());
        SheetRenderer { ruleset, base_ruleset, formatter: RuleFormatter::new(ruleset) }.render_document(rules)
    };
    games.iter().map(render_sheet).join("\n")
}

struct SheetRenderer<'a> {
    ruleset: &'a Ruleset,
    /// The ruleset without house rules, or `None` if the whole game is user-defined.
    base_ruleset: Option<&'a Ruleset>,
    formatter: RuleFormatter<'a>,
}

fn get_value_at<'a>(ruleset: &'a Ruleset, path: &[&str]) -> Option<&'a Value> {
    path[1..].iter().try_fold(ruleset.merged().get(path[0])?, |value, key| value.get(key))
}

impl SheetRenderer<'_> {
    fn render_document(&self, rules: &Rules) -> String {
        let game = &self.ruleset.game;
        let packs = rules.packs().iter().filter_map(|pack| Some((pack.built_in, pack.parse_header().ok()?)));
        let packs = packs.filter(|(_, header)| header.game.as_ref().is_none_or(|pack_game| *pack_game == game.key));
        let packs = packs.map(|(built_in, header)| {
            (if built_in { "" } else { HOUSE_RULE_MARKER }, vec![header.name, header.about, header.credit])
        });
        let sections = [
            ("Packs", render_table(&["pack", "what it holds", "credit"], packs)),
            ("Settings", self.render_settings()),
            ("Scores", self.render_tracks()),
            ("Actions", self.ruleset.actions.iter().map(|action| self.render_action(action)).collect()),
            ("Tests", self.render_tests()),
            ("Statuses", self.render_statuses()),
            ("What follows by itself", self.render_automatic_rules()),
            ("Procedures", self.render_procedures()),
            ("Formulas", self.render_formulas()),
            ("Choices", self.render_lists()),
            ("Tables", self.render_tables()),
        ];
        let legend =
            "A step marked † is told under Procedures, with 0 for any value that it leaves out. Division rounds down.";
        format!(
            "# {}\n\n{legend}\n{}",
            escape_markdown_cell(&game.label),
            sections.map(|(title, body)| render_section(title, body)).concat()
        )
    }

    fn get_house_rule_marker(&self, path: &[&str]) -> &'static str {
        let differs_from = |base_ruleset| get_value_at(base_ruleset, path) != get_value_at(self.ruleset, path);
        if self.base_ruleset.is_some_and(differs_from) { HOUSE_RULE_MARKER } else { "" }
    }

    /// Formats `formula` between `prefix` and `suffix`, or returns an empty string if it is `None`.
    fn format_optional(&self, prefix: &str, formula: &Option<Formula>, suffix: &str) -> String {
        formula.as_ref().map_or(String::new(), |formula| {
            format!("{prefix}{}{suffix}", self.formatter.format_expression(formula.text()))
        })
    }
}
