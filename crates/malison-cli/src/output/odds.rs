//! Odds as text and small charts.

use std::io::Result;

use itertools::Itertools;
pub use malison::lab::format_percent;
use malison::odds::{CharacterOdds, Distribution, MethodUsed};
use malison_app::odds::{OddsContext, OddsReport, is_unchanged};

use super::terminal::{BOLD, CHART, DIM, Output, PLAIN, WARNING};

const BAR_WIDTH: usize = 24;
/// A numeric measure with more outcomes than this is printed as a sparkline, rather than a bar for each.
const MAX_BAR_COUNT: usize = 7;
const SPARKLINE_WIDTH: usize = 50;

/// Formats `probability` as a bar, padded to `BAR_WIDTH`.
pub fn format_bar(probability: f64) -> String {
    let eighths = (probability.clamp(0.0, 1.0) * (BAR_WIDTH * 8) as f64).round() as usize;
    format!("{:<BAR_WIDTH$}", "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8])
}

/// Returns the block character whose height is `fraction` of a line.
pub fn get_sparkline_char(fraction: f64) -> char {
    [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(fraction.clamp(0.0, 1.0) * 8.0).ceil() as usize]
}

/// Prints a result's time horizon and rules.
pub fn print_context(out: &mut Output, context: &OddsContext, rules: &str) -> Result<()> {
    out.print_text(BOLD, format!("The odds {}, under {rules}.", context.horizon))
}

/// Prints a warning if a scenario was run without the campaign's house rules.
pub fn warn_if_house_rules_ignored(out: &mut Output, ignores_house_rules: bool) -> Result<()> {
    if ignores_house_rules && !out.json {
        out.print_warning("This leaves out the campaign's house rules. To use them, add --house-rules.")
    } else {
        Ok(())
    }
}

pub fn print_odds(out: &mut Output, OddsReport { context, odds }: &OddsReport) -> Result<()> {
    print_context(out, context, &odds.rules)?;
    for character in &odds.characters {
        out.print_blank_line()?;
        print_character_odds(out, character)?;
    }
    if odds.characters.len() > 1 {
        out.print_blank_line()?;
        out.print_line(
            0,
            [(BOLD, "Anyone lost".into()), (WARNING, format!("  {}", format_percent(odds.anyone_lost)))],
        )?;
    }
    Ok(())
}

fn print_character_odds(out: &mut Output, character: &CharacterOdds) -> Result<()> {
    let method = match character.basis {
        MethodUsed::Exact { .. } => "exact".into(),
        MethodUsed::Simulate { trials, .. } => format!("simulated, {trials} trials; 95% intervals in brackets"),
    };
    out.print_line(0, [(BOLD, character.name.clone()), (DIM, format!("  {method}"))])?;
    let (unchanged, changed): (Vec<_>, Vec<_>) =
        character.measures.iter().partition(|distribution| is_unchanged(distribution));
    let label_width = changed.iter().map(|distribution| distribution.label.chars().count()).max().unwrap_or(0);
    let mut rows: Vec<(&str, String, f64)> = Vec::new();
    for distribution in changed {
        let label = (PLAIN, format!("{:<label_width$}  ", distribution.label));
        if distribution.outcomes.len() > MAX_BAR_COUNT && distribution.outcomes[0].name.parse::<i64>().is_ok() {
            print_bars(out, character.basis, label_width, &std::mem::take(&mut rows))?;
            print_histogram(out, label, label_width, distribution)?;
        } else if distribution.is_flag {
            rows.push((&distribution.label, "yes".into(), distribution.chance("1")));
        } else {
            rows.extend(
                distribution
                    .outcomes
                    .iter()
                    .map(|outcome| (distribution.label.as_str(), outcome.name.clone(), outcome.chance)),
            );
        }
    }
    print_bars(out, character.basis, label_width, &rows)?;
    if !unchanged.is_empty() {
        let unchanged_label =
            if matches!(character.basis, MethodUsed::Exact { .. }) { "Cannot change" } else { "Changed in no trial" };
        out.print_line(
            2,
            [(
                DIM,
                format!("{unchanged_label}: {}", unchanged.iter().map(|distribution| &distribution.label).join(", ")),
            )],
        )?;
    }
    Ok(())
}

/// Prints a bar for each outcome, grouped by its measure's label.
fn print_bars(out: &mut Output, method: MethodUsed, label_width: usize, rows: &[(&str, String, f64)]) -> Result<()> {
    let name_width = rows.iter().map(|(_, name, _)| name.chars().count()).fold(5, usize::max);
    for (index, (label, name, probability)) in rows.iter().enumerate() {
        let label = if index > 0 && rows[index - 1].0 == *label { "" } else { label };
        let interval = method
            .compute_confidence_interval(*probability)
            .map_or(String::new(), |(low, high)| format!("  ({} to {})", format_percent(low), format_percent(high)));
        let percentage = (PLAIN, format!(" {:>7}", format_percent(*probability)));
        out.print_line(
            2,
            [
                (PLAIN, format!("{label:<label_width$}  {name:<name_width$} ")),
                (CHART, format_bar(*probability)),
                percentage,
                (DIM, interval),
            ],
        )?;
    }
    Ok(())
}

/// Prints `distribution` as a sparkline, and then its mean and quantiles.
fn print_histogram(
    out: &mut Output,
    label: super::terminal::Span,
    label_width: usize,
    distribution: &Distribution,
) -> Result<()> {
    let get_quantile = |fraction: f64| {
        let mut cumulative = 0.0;
        let first_reached = distribution.outcomes.iter().find_or_last(|outcome| {
            cumulative += outcome.chance;
            cumulative >= fraction
        });
        first_reached.map_or(0, |outcome| outcome.value)
    };
    let (low, high) = (get_quantile(1e-4), get_quantile(1.0 - 1e-4));
    let bin_width = high.abs_diff(low) / SPARKLINE_WIDTH as u64 + 1;
    let mut heights = vec![0.0; (high.abs_diff(low) / bin_width) as usize + 1];
    for outcome in distribution.outcomes.iter().filter(|outcome| (low..=high).contains(&outcome.value)) {
        heights[(outcome.value.abs_diff(low) / bin_width) as usize] += outcome.chance;
    }
    let max_height = heights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let chart = heights.iter().map(|height| get_sparkline_char(height / max_height));
    out.print_line(2, [label, (DIM, format!("{low} ")), (CHART, chart.collect()), (DIM, format!(" {high}"))])?;
    let start_text = distribution.start.map_or(String::new(), |start| format!("now {start}; "));
    let statistics = format!(
        "{start_text}mean {:.1}, median {}, 8 times in 10 from {} to {}",
        distribution.mean(),
        get_quantile(0.5),
        get_quantile(0.1),
        get_quantile(0.9)
    );
    out.print_line(label_width + 4, [(DIM, statistics)])
}
