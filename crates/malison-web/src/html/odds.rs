//! Compact odds, displayed beside a form.

use malison::engine::Fate;
use malison::lab::format_percent;
use malison::odds::{CharacterOdds, Distribution, MethodUsed};
use malison_app::odds::{OddsContext, OddsReport};
use maud::{Markup, html};

use super::text::{capitalize_first, render_prose};

/// Histograms omit outcomes with a lower probability.
const MIN_VISIBLE_PROBABILITY: f64 = 0.0005;

fn render_probability(label: &str, probability: f64, severity_class: &str) -> Markup {
    html! {
        div class={ "risk " (severity_class) } {
            dt { (capitalize_first(label)) }
            dd {
                b { (format_percent(probability)) }
                svg.bar aria-hidden="true" { rect height="100%" width=(format!("{:.1}%", probability * 100.0)) {} }
            }
        }
    }
}

fn render_histogram(distribution: &Distribution) -> Markup {
    let visible: Vec<_> =
        distribution.outcomes.iter().filter(|outcome| outcome.chance >= MIN_VISIBLE_PROBABILITY).collect();
    let (Some(first), Some(last)) = (visible.first(), visible.last()) else { return html! {} };
    let max_probability = visible.iter().map(|outcome| outcome.chance).fold(0.0, f64::max);
    let width = last.value.abs_diff(first.value).saturating_add(1).max(8);
    html! {
        div.spread {
            dt { (capitalize_first(&distribution.label)) }
            dd {
                b title="Now, and on average afterwards" {
                    @if let Some(start) = distribution.start { span.muted { (start) " → " } }
                    (format!("{:.1}", distribution.mean()).trim_end_matches(".0"))
                }
                svg viewBox={ "0 0 " (width) " 20" } preserveAspectRatio="none" role="img"
                    aria-label={ "From " (first.name) " to " (last.name) } {
                    @for outcome in &visible {
                        @let height = (20.0 * outcome.chance / max_probability).max(0.8);
                        rect x=(outcome.value.abs_diff(first.value)) y=(format!("{:.1}", 20.0 - height))
                            width="0.8" height=(format!("{height:.1}")) {
                            title { (outcome.name) ": " (format_percent(outcome.chance)) }
                        }
                    }
                }
            }
        }
    }
}

fn render_measure(odds: &CharacterOdds, distribution: &Distribution) -> Markup {
    let changed_outcomes = || {
        distribution.outcomes.iter().filter(|outcome| Some(outcome.value) != distribution.start && outcome.chance > 0.0)
    };
    html! {
        @match distribution.key.as_str() {
            "fate" => {
                @let terminal_fates: Vec<_> = changed_outcomes().filter(|fate| fate.name != Fate::ALIVE_KEY).collect();
                (render_probability(match terminal_fates[..] { [only] => &only.name, _ => "lost" }, odds.lost, "dire"))
            }
            "mutated" if distribution.start == Some(1) => div.risk { dt { "Mutated" } dd { b.muted { "already" } } },
            key if key != "mutated" && changed_outcomes().next().is_none() => {}
            _ if distribution.is_flag => (render_probability(&distribution.label, distribution.chance("1"), "uneasy")),
            _ if distribution.outcomes.iter().all(|outcome| outcome.name.parse::<i64>().is_ok()) => (render_histogram(distribution)),
            _ => @for outcome in changed_outcomes() { (render_probability(&outcome.name, outcome.chance, "uneasy")) },
        }
    }
}

/// Describes the method used: exact, or simulated with the lowest trial count.
pub fn format_method(methods: impl Iterator<Item = MethodUsed>) -> String {
    let trials =
        methods.filter_map(|method| if let MethodUsed::Simulate { trials, .. } = method { Some(trials) } else { None });
    trials.min().map_or("Exact.".into(), |trials| format!("Estimated from {trials} trials."))
}

/// Renders a result's time horizon and rules.
pub fn render_context(context: &OddsContext, rules: &str) -> Markup {
    html! { p.muted { (render_prose(&capitalize_first(&context.horizon))) ", under " (rules) "." } }
}

pub fn render_party_odds(report: &OddsReport) -> Markup {
    let characters = &report.odds.characters;
    html! {
        (render_context(&report.context, &report.odds.rules))
        ul.odds { @for odds in characters {
            li { h3 { (odds.name) } dl { @for distribution in &odds.measures { (render_measure(odds, distribution)) } } }
        } }
        p.basis { (format_method(characters.iter().map(|odds| odds.basis))) }
    }
}
