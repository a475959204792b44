//! The reference sheet's sections on definitions: settings, scores, statuses, formulas, choices and tables.

use itertools::Itertools;
use malison::engine::Kind;
use malison::pack::{ActionOption, Input};

use super::SheetRenderer;
use super::markdown::{render_heading, render_paragraph, render_table};
use crate::rules::RulesTable;
use crate::rules::formatter::{capitalize_first, format_setting_value, humanize_key};

impl SheetRenderer<'_> {
    pub(super) fn render_settings(&self) -> String {
        let pack = self.ruleset.pack();
        let settings = pack.settings.iter().map(|(key, setting)| {
            (
                self.get_house_rule_marker(&["settings", key]),
                vec![capitalize_first(&humanize_key(key)), format_setting_value(&setting.value), setting.about.clone()],
            )
        });
        let units = pack.time.iter().map(|(unit, duration)| {
            (
                self.get_house_rule_marker(&["time", unit]),
                vec![unit.clone(), self.formatter.format_expression(duration.text())],
            )
        });
        render_table(&["setting", "value", "what it does"], settings)
            + &render_table(&["unit of time", "length"], units)
    }

    pub(super) fn render_tracks(&self) -> String {
        let tracks = self.ruleset.pack().tracks.iter().filter(|(_, track)| !track.quiet).map(|(key, track)| {
            let [start, min, max] =
                [&track.start, &track.min, &track.max].map(|formula| self.format_optional("", formula, ""));
            let known = if track.known { "yes" } else { "no" }.into();
            (
                self.get_house_rule_marker(&["tracks", key]),
                vec![
                    capitalize_first(&self.formatter.get_display_name(key)),
                    start,
                    min,
                    max,
                    known,
                    track.about.clone(),
                ],
            )
        });
        let creation_options = self
            .ruleset
            .creation
            .options
            .iter()
            .filter(|option| self.ruleset.pack().character.contains_key(&option.key));
        render_table(&["score", "starts at", "least, if not 0", "most", "player knows", "note"], tracks)
            + &self.render_options(&["character"], creation_options)
    }

    pub(super) fn render_options<'o>(
        &self,
        parent_path: &[&str],
        options: impl Iterator<Item = &'o ActionOption>,
    ) -> String {
        let game = &self.ruleset.game;
        let build_row = |option: &ActionOption| {
            let accepted_values = match (option.input, option.min.zip(option.max)) {
                (Input::Value(Kind::Number), Some((min, max))) => {
                    format!("{} to {max}", game.format_value(Kind::Number, min))
                }
                (Input::Value(Kind::Number), _) => "a number".into(),
                (Input::Value(Kind::Flag), _) => "yes or no".into(),
                (Input::Value(Kind::Duration), _) => "a span of time".into(),
                (Input::Value(Kind::Choice(list)), _) => {
                    game.lists[list].entries.iter().map(|entry| &entry.key).join(", ")
                }
                (Input::Text, _) => "words".into(),
                (Input::Character | Input::Record(_), _) => "a name".into(),
                (Input::Numbers, _) => "several numbers".into(),
                (Input::Bonuses, _) => "bonuses".into(),
            };
            let default = match &option.default {
                _ if option.required => "must be given".into(),
                default => default.as_ref().map_or(String::new(), |default| self.formatter.format_expression(default)),
            };
            let marker = self.get_house_rule_marker(&[parent_path, &[&option.key]].concat());
            (marker, vec![option.key.replace('_', "-"), accepted_values, default, option.about.clone()])
        };
        render_table(&["option", "takes", "if not given", "what it is"], options.map(build_row))
    }

    pub(super) fn render_statuses(&self) -> String {
        let statuses = self.ruleset.pack().statuses.iter().map(|(key, status)| {
            let modifiers = status.modifies.iter().map(|(formula, amount)| {
                format!(
                    "{} to {}",
                    self.formatter.format_operand(amount.text()),
                    self.formatter.get_display_name(formula).trim_start_matches("the modifier to ")
                )
            });
            let duration =
                self.format_optional("", &status.lasts, if status.held { ", once the exposure stops" } else { "" });
            let (name, max_strength) =
                (capitalize_first(&self.formatter.get_display_name(key)), self.format_optional("", &status.max, ""));
            (
                self.get_house_rule_marker(&["statuses", key]),
                vec![
                    name,
                    max_strength,
                    duration,
                    modifiers.format("; ").to_string(),
                    self.formatter.format_template(&status.text),
                ],
            )
        });
        render_table(&["status", "greatest strength", "lasts", "each step of strength", "what it is like"], statuses)
    }

    pub(super) fn render_formulas(&self) -> String {
        let formulas = self.ruleset.pack().formulas.iter().map(|(key, formula)| {
            (
                self.get_house_rule_marker(&["formulas", key]),
                vec![
                    capitalize_first(&self.formatter.get_display_name(key)),
                    self.formatter.format_expression(formula.0.value.text()),
                ],
            )
        });
        render_table(&["name", "is"], formulas)
    }

    pub(super) fn render_lists(&self) -> String {
        let mut text = String::new();
        for (key, entries) in &self.ruleset.pack().lists {
            let values = entries.values().flat_map(|entry| entry.values.keys()).unique().collect_vec();
            let headings = [humanize_key(key), "called".into()]
                .into_iter()
                .chain(values.iter().map(|value| self.formatter.get_display_name(value)));
            let rows = entries.iter().map(|(name, entry)| {
                let cells = values.iter().map(|value| self.format_optional("", &entry.values.get(*value).cloned(), ""));
                let cells = cells.map(|cell| if cell == "true" { "yes".into() } else { cell });
                (
                    self.get_house_rule_marker(&["lists", key, name]),
                    [name.clone(), entry.label.clone().unwrap_or_default()].into_iter().chain(cells).collect(),
                )
            });
            text += &(render_heading(&humanize_key(key), "") + &render_table(&headings.collect_vec(), rows));
        }
        text
    }

    pub(super) fn render_tables(&self) -> String {
        let mut text = String::new();
        for (key, spec) in &self.ruleset.pack().tables {
            let table = RulesTable { ruleset: self.ruleset, key }.to_table();
            let rows = table.rows.iter().zip(self.ruleset.list_row_keys(key)).map(|(row, row_key)| {
                let (symptom, note) = (row.symptom.clone().unwrap_or_default(), row.note.clone().unwrap_or_default());
                (
                    self.get_house_rule_marker(&["tables", key, "rows", row_key]),
                    vec![
                        row.range().to_string(),
                        row.title().into(),
                        symptom,
                        note,
                        row.secret.clone().unwrap_or_default(),
                    ],
                )
            });
            text += &render_heading(&table.name, self.get_house_rule_marker(&["tables", key]));
            text += &render_paragraph(&self.format_optional(
                "A total between rows takes the row below it if ",
                &spec.blanks_fall,
                ".",
            ));
            text += &render_table(
                &[
                    &format!("roll {}", self.formatter.format_expression(spec.dice.text())),
                    "result",
                    "first sign",
                    "note",
                    "GM only",
                ],
                rows,
            );
        }
        text
    }
}
