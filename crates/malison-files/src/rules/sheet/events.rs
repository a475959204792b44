//! The reference sheet's sections on behavior: actions, tests, timers and procedures.

use itertools::Itertools;

use malison::pack::Action;
use malison::pack::spec::{Formula, TimerSpec, TriggerEvent, parse_signature};

use super::SheetRenderer;
use super::markdown::{render_heading, render_paragraph, render_steps, render_table};
use crate::rules::effects::{format_sentence, is_inlined};
use crate::rules::formatter::{capitalize_first, humanize_key};

impl SheetRenderer<'_> {
    pub(super) fn render_action(&self, action: &Action) -> String {
        let (key, spec) = (&action.key, &self.ruleset.pack().actions[&action.key]);
        let requirements = spec.requires.iter().map(|requirement| {
            format!("refused to a character who {}", self.formatter.format_template(&requirement.otherwise)).into()
        });
        let clock_advance =
            spec.takes.is_some().then(|| self.format_optional("the clock moves on by “", &spec.takes, "”").into());
        let secondary_action = spec.also.as_ref().map(|secondary_action| {
            format!("the {} takes the action “{}”", humanize_key(&secondary_action.who), secondary_action.action).into()
        });
        let clauses = requirements
            .chain(self.formatter.describe_effect(&spec.effects))
            .chain(clock_advance)
            .chain(self.formatter.describe_effect(&spec.then))
            .chain(secondary_action);
        let record_marker =
            spec.adds.as_ref().map_or("", |kind| self.get_house_rule_marker(&["records", kind, "options"]));
        render_heading(&humanize_key(key), self.get_house_rule_marker(&["actions", key]).max(record_marker))
            + &render_paragraph(&action.about)
            + &self.render_options(
                &["actions", key, "options"],
                action.options.iter().filter(|option| !option.is_inherited),
            )
            + &render_steps(&clauses.collect_vec())
    }

    pub(super) fn render_tests(&self) -> String {
        let mut text = String::new();
        for (key, test) in &self.ruleset.pack().tests {
            let dice = test.dice.as_ref().map_or("d100".into(), |dice| self.formatter.format_expression(dice.text()));
            let target = self.formatter.format_expression(test.target.text());
            // A critical's condition is often a formula that several tests share.
            let expand_formula = |condition: &Option<Formula>| {
                let formula =
                    condition.as_ref().and_then(|condition| self.ruleset.pack().formulas.get(condition.text()));
                formula.map(|formula| formula.0.value.clone()).or(condition.clone())
            };
            let rule = [
                match &test.score {
                    Some(score) => {
                        format!(
                            "Roll {dice} and add {}, to reach {target}.",
                            self.formatter.format_expression(score.text())
                        )
                    }
                    None => format!("Roll {dice} at or under {target}."),
                },
                self.format_optional(" The roll counts as ", &test.counts_as, "."),
                self.format_optional(" It is a critical success when ", &expand_formula(&test.critical_success), "."),
                self.format_optional(" It is a critical failure when ", &expand_formula(&test.critical_failure), "."),
            ];
            let rows = self.ruleset.list_test_bands(key).map(|(band, row)| {
                (
                    self.get_house_rule_marker(&["tests", key, "rows", row]),
                    vec![capitalize_first(&band), format_sentence(&self.formatter.describe_effect(&test.rows[row]))],
                )
            });
            text += &render_heading(&self.formatter.get_test_label(key), self.get_house_rule_marker(&["tests", key]));
            text += &(render_paragraph(&rule.concat()) + &render_table(&["result", "what follows"], rows));
        }
        text
    }

    fn render_timer(&self, name: &str, path: &[&str], timer: &TimerSpec) -> String {
        let schedule = [
            self.format_optional("Falls due after ", &timer.after, ". "),
            self.format_optional("Comes round every ", &timer.every, ". ").replacen("every 1 ", "every ", 1),
            self.format_optional("Runs by itself while ", &timer.runs_while, ". "),
            self.format_optional("Acts only if ", &timer.only_if, "."),
        ];
        render_heading(&format!("the “{}” timer", humanize_key(name)), self.get_house_rule_marker(path))
            + &render_paragraph(&schedule.concat())
            + &render_steps(&self.formatter.describe_effect(&timer.effects))
    }

    pub(super) fn render_automatic_rules(&self) -> String {
        let (pack, formatter) = (self.ruleset.pack(), &self.formatter);
        let fates = pack.fates.iter().filter_map(|(key, fate)| {
            Some((
                self.get_house_rule_marker(&["fates", key]),
                vec![
                    formatter.format_expression(fate.0.value.as_ref()?.text()),
                    format!("The character is {}.", formatter.get_fate_label(key)),
                ],
            ))
        });
        let alerts = pack.alerts.iter().map(|(key, alert)| {
            (
                self.get_house_rule_marker(&["alerts", key]),
                vec![
                    formatter.format_expression(alert.when.text()),
                    format!("A warning: “{}”", formatter.format_template(&alert.text)),
                ],
            )
        });
        let triggers = pack.triggers.iter().map(|(key, trigger)| {
            let condition = match trigger.on {
                Some(TriggerEvent::Add) => "a character is made".into(),
                Some(TriggerEvent::Advance) => "the clock is advanced".into(),
                Some(TriggerEvent::Adjust) => "the GM adjusts a sheet".into(),
                Some(TriggerEvent::Rescue) => "the GM overrules a fate".into(),
                None => self.format_optional("", &trigger.when, ""),
            };
            (
                self.get_house_rule_marker(&["triggers", key]),
                vec![condition, format_sentence(&self.formatter.describe_effect(&trigger.effects))],
            )
        });
        let timers = pack.timers.iter().map(|(key, timer)| self.render_timer(key, &["timers", key], timer));
        let record_timers = pack.records.iter().flat_map(|(kind, record)| {
            record.timers.iter().map(move |(key, timer)| {
                self.render_timer(&format!("{kind} {key}"), &["records", kind, "timers", key], timer)
            })
        });
        render_table(&["when", "what follows"], fates.chain(alerts).chain(triggers))
            + &timers.chain(record_timers).join("")
    }

    pub(super) fn render_procedures(&self) -> String {
        let procedures = self
            .ruleset
            .pack()
            .procedures
            .iter()
            .map(|(key, effects)| (key, effects, self.get_house_rule_marker(&["procedures", key])));
        let listed_procedures =
            procedures.filter(|(key, effects, marker)| !marker.is_empty() || !is_inlined(key, effects));
        let render_entry = |(key, effects, marker): (&String, _, _)| {
            let (name, parameters) = parse_signature(key);
            let parameters =
                if parameters.is_empty() { String::new() } else { format!(" ({})", parameters.join(", ")) };
            render_heading(&humanize_key(&format!("{name}{parameters}")), marker)
                + &render_steps(&self.formatter.describe_effect(effects))
        };
        listed_procedures.map(render_entry).collect()
    }
}
