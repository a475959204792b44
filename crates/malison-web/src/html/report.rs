//! Lab reports: a chart, and a table of its estimates.

use itertools::Itertools;
use malison::lab::{Comparison, Estimate, Sweep, TimeEstimate, Timeline, Unit, format_percent};
use maud::{Markup, PreEscaped, html};

use super::odds::render_context;
use super::text::{capitalize_first, render_prose};
use malison_app::odds::{LabReport, LabResult};

/// Renders a table whose first column holds the row headers. It scrolls horizontally, by keyboard too.
pub fn render_table(label: &str, headings: &[String], rows: impl IntoIterator<Item = Vec<String>>) -> Markup {
    html! {
        div.scroll tabindex="0" role="group" aria-label=(label) { table {
            thead { tr { @for heading in headings { th { (capitalize_first(heading)) } } } }
            tbody { @for row in rows {
                tr {
                    @for (index, cell) in row.iter().enumerate() {
                        @if index == 0 { th { (cell) } } @else { td { (cell) } }
                    }
                }
            } }
        } }
    }
}

/// `house_rule` is the link that adopts a tuned value.
pub fn render_report(report: &LabReport, house_rule: Option<Markup>) -> Markup {
    let result_table = match &report.result {
        LabResult::Timeline(result) => render_timeline(result),
        LabResult::Comparison(result) => render_comparison(result),
        LabResult::Sweep(result) => render_sweep(result),
        LabResult::Tuning(result) => render_sweep(&result.tried),
    };
    html! {
        (render_context(&report.context, &report.rules))
        @if report.context.ignores_house_rules {
            p.alert { "This leaves out the campaign's house rules. To use them, tick “With the campaign's house rules”." }
        }
        @if let LabResult::Tuning(tuning) = &report.result {
            p.verdict { (render_prose(&tuning.format_summary())) }
            @if let Some(house_rule) = house_rule { (house_rule) }
            @if tuning.within_error { p.muted { "The target is within the simulation's error here, so this is near." } }
        }
        // The chart escapes its own text.
        div.chart.scroll tabindex="0" role="group" aria-label="Chart" { (PreEscaped(report.build_chart().to_svg())) }
        (result_table)
        p.basis {}
    }
}

fn render_timeline(Timeline { pace, length, risk, characters }: &Timeline) -> Markup {
    let format_time =
        |crossing: Option<TimeEstimate>| crossing.map_or("–".into(), |crossing| pace.format_time(crossing.at));
    let curves = characters
        .iter()
        .flat_map(|character| character.list_distinct_curves().map(move |curve| (&character.name, curve)));
    let rows = curves.map(|(name, curve)| {
        let final_estimate =
            curve.points.last().map(|estimate| estimate.format_with_interval(Unit::Chance)).unwrap_or_default();
        let safe_duration = match curve.longest.map_or(0, |crossing| crossing.at) {
            0 => "none of it".into(),
            at if at == *length => "all of it".into(),
            at => pace.format_time(at),
        };
        vec![
            format!("{name}, {}", curve.event),
            final_estimate,
            format_time(curve.tenth),
            format_time(curve.median),
            safe_duration,
        ]
    });
    let safe_duration_heading = format!("Safe to {}", format_percent(*risk));
    render_table(
        "Figures",
        &["Who and what", "In the end", "10% by", "Even odds by", &safe_duration_heading].map(String::from),
        rows,
    )
}

fn render_comparison(comparison: &Comparison) -> Markup {
    let format_heading =
        |(name, unit): (&String, &Unit)| if *unit == Unit::Mean { format!("mean {name}") } else { name.clone() };
    let headings =
        [comparison.about.clone()].into_iter().chain(comparison.measures.iter().map(format_heading)).collect_vec();
    let rows = comparison.iter_rows().map(|row| {
        let format_cell = |(name, unit): (&String, &Unit)| {
            row.figures.get(name).map_or("–".into(), |estimate: &Estimate| estimate.format_with_interval(*unit))
        };
        [row.name.clone()].into_iter().chain(comparison.measures.iter().map(format_cell)).collect()
    });
    render_table("Figures", &headings, rows)
}

fn render_sweep(sweep: &Sweep) -> Markup {
    let columns = sweep.list_column_names();
    let rows = sweep.points.chunks(columns.len()).map(|row| {
        [row[0].at[0].to_string()]
            .into_iter()
            .chain(row.iter().map(|point| point.figure.format_with_interval(sweep.unit)))
            .collect()
    });
    render_table("Figures", &[sweep.axes[0].knob.name.clone()].into_iter().chain(columns.clone()).collect_vec(), rows)
}
