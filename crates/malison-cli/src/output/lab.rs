//! Lab reports, as tables and small charts.

use std::io::Result;

use itertools::Itertools;
use malison::lab::{
    CharacterTimeline, Comparison, Curve, Estimate, Parameter, ParameterType, Report, Sweep, TimeAxisUnit,
    TimeEstimate, Timeline, Tuning, Unit,
};
use textwrap::core::display_width;

use super::odds::{format_bar, format_percent, get_sparkline_char};
use super::terminal::{BOLD, CHART, DIM, Output, PLAIN, Span, WARNING};

const SPARKLINE_WIDTH: i64 = 30;

/// Prints `rows` in aligned columns, under dim `headings`.
fn print_table(
    out: &mut Output,
    headings: impl IntoIterator<Item = impl Into<String>>,
    rows: Vec<Vec<Span>>,
) -> Result<()> {
    let headings = headings.into_iter().map(|heading| (DIM, heading.into())).collect();
    let rows: Vec<Vec<Span>> = [headings].into_iter().chain(rows).collect();
    let get_column_width =
        |index: usize| rows.iter().filter_map(|row| row.get(index)).map(|cell| display_width(&cell.1)).max();
    let widths = (0..).map_while(get_column_width).collect_vec();
    rows.iter().try_for_each(|row| {
        let pad_cell = |(index, (style, text)): (usize, &Span)| {
            let padding = if index + 1 == row.len() { 0 } else { widths[index] + 2 - display_width(text) };
            (*style, format!("{text}{:padding$}", ""))
        };
        out.print_line(2, row.iter().enumerate().map(pad_cell))
    })
}

/// Formats `estimate`, padded so that decimal points align.
fn format_estimate(estimate: &Estimate, unit: Unit) -> Span {
    let padding = 6_usize.saturating_sub(unit.format_value(estimate.value).len());
    (PLAIN, format!("{:padding$}{}", "", estimate.format_with_interval(unit)))
}

/// Formats a bar for a probability, or for a mean relative to the largest of `estimates`.
fn format_estimate_bar<'a>(estimate: &Estimate, unit: Unit, estimates: impl Iterator<Item = &'a Estimate>) -> Span {
    let max_value =
        if unit == Unit::Chance { 1.0 } else { estimates.map(|other| other.value).fold(f64::MIN_POSITIVE, f64::max) };
    (CHART, format_bar(estimate.value / max_value).trim_end().into())
}

pub fn print_comparison(out: &mut Output, comparison: &Comparison) -> Result<()> {
    let rows = comparison.iter_rows().map(|row| {
        let cells = comparison.measures.iter().map(|(measure, unit)| match row.figures.get(measure) {
            Some(estimate) => format_estimate(estimate, *unit),
            None => (DIM, "     –".into()),
        });
        let bar_cell = comparison.measures.first().and_then(|(measure, unit)| {
            Some(format_estimate_bar(
                row.figures.get(measure)?,
                *unit,
                comparison.iter_rows().filter_map(|row| row.figures.get(measure)),
            ))
        });
        [(BOLD, row.name.clone())].into_iter().chain(cells).chain(bar_cell).collect()
    });
    let format_heading = |(name, unit): (&String, &Unit)| match unit {
        Unit::Chance => format!("{name:>6}"),
        Unit::Mean => format!("mean {name}"),
    };
    let bar_heading = comparison.measures.first().map(|first| format_heading(first).trim().into());
    out.print_text(BOLD, comparison.to_chart().title)?;
    print_table(
        out,
        [String::new()].into_iter().chain(comparison.measures.iter().map(format_heading)).chain(bar_heading),
        rows.collect(),
    )?;
    print_freed_parameters(out, comparison.rows.iter().flat_map(|row| &row.frees))?;
    out.print_text(
        DIM,
        format!("{}.", Estimate::describe_method(comparison.iter_rows().flat_map(|row| row.figures.values()))),
    )
}

fn print_freed_parameters<'a>(out: &mut Output, names: impl Iterator<Item = &'a String>) -> Result<()> {
    match names.unique().join(", ") {
        names if names.is_empty() => Ok(()),
        names => out.print_text(DIM, format!("Left to follow from the change, in place of the scenario's: {names}.")),
    }
}

pub fn print_sweep(out: &mut Output, sweep: &Sweep) -> Result<()> {
    out.print_text(BOLD, sweep.to_chart().title)?;
    print_sweep_points(out, sweep)
}

fn print_sweep_points(out: &mut Output, sweep: &Sweep) -> Result<()> {
    let (columns, list_estimates) = (sweep.list_column_names(), || sweep.points.iter().map(|point| &point.figure));
    let rows = sweep.points.chunks(columns.len()).map(|row| {
        let cells = row.iter().map(|point| format_estimate(&point.figure, sweep.unit));
        let bar_cell = (columns.len() == 1).then(|| format_estimate_bar(&row[0].figure, sweep.unit, list_estimates()));
        [(PLAIN, row[0].at[0].to_string())].into_iter().chain(cells).chain(bar_cell).collect()
    });
    let headings = columns.iter().map(|name| format!("{name:>6}"));
    print_table(out, [sweep.axes[0].knob.name.clone()].into_iter().chain(headings), rows.collect())?;
    let list_parameters = || sweep.axes.iter().map(|axis| &axis.knob);
    out.print_text(
        DIM,
        format!(
            "{}. Varied: {}.",
            Estimate::describe_method(list_estimates()),
            list_parameters().flat_map(|parameter| &parameter.sets).join(", ")
        ),
    )?;
    print_freed_parameters(out, Parameter::list_reset_values(&list_parameters().collect_vec()).iter())
}

pub fn print_tuning(out: &mut Output, tuning: &Tuning) -> Result<()> {
    out.print_text(PLAIN, tuning.to_chart().title)?;
    print_sweep_points(out, &tuning.tried)?;
    out.print_text(BOLD, tuning.format_summary())?;
    if tuning.within_error {
        out.print_text(WARNING, "The target is inside a 95% interval here, so more --trials may move the answer.")?;
    }
    Ok(())
}

pub fn print_timeline(out: &mut Output, timeline: &Timeline) -> Result<()> {
    let Timeline { pace, length, risk, characters } = timeline;
    for (index, character) in characters.iter().enumerate() {
        if index > 0 {
            out.print_blank_line()?;
        }
        let method = Estimate::describe_method(&character.curves[0].points);
        out.print_line(0, [(BOLD, character.name.clone()), (DIM, format!("  {method}"))])?;
        let curve_rows = character.list_distinct_curves().map(|curve| {
            let final_cell = curve.points.last().map(|estimate| format_estimate(estimate, Unit::Chance));
            [(PLAIN, curve.event.clone()), (CHART, format_sparkline(character, curve, *length))]
                .into_iter()
                .chain(final_cell)
                .collect()
        });
        print_table(
            out,
            [String::new(), format!("over {}", pace.format_time(*length)), "in the end".into()],
            curve_rows.collect(),
        )?;

        let format_crossing = |crossing: Option<TimeEstimate>| {
            crossing.map_or((DIM, "–".into()), |crossing| format_time(*pace, crossing))
        };
        let quantile_rows = [("10% by", 0), ("median", 1), ("90% by", 2)].map(|(label, index)| {
            let times = character
                .list_distinct_curves()
                .map(|curve| format_crossing([curve.tenth, curve.median, curve.nine_tenths][index]));
            [(DIM, label.into())].into_iter().chain(times).collect_vec()
        });
        let longest = character.list_distinct_curves().map(|curve| match curve.longest {
            Some(TimeEstimate { at, interval }) if at == *length && interval.is_none_or(|(low, _)| low == at) => {
                (PLAIN, "all of it".into())
            }
            Some(crossing) if crossing.at > 0 => format_time(*pace, crossing),
            _ => (PLAIN, "none of it".into()),
        });
        let longest = [(DIM, format!("longest within {}", format_percent(*risk)))].into_iter().chain(longest).collect();
        let headings = [""].into_iter().chain(character.list_distinct_curves().map(|curve| curve.event.as_str()));
        print_table(out, headings, quantile_rows.into_iter().chain([longest]).collect())?;
    }
    Ok(())
}

fn format_time(unit: TimeAxisUnit, TimeEstimate { at, interval }: TimeEstimate) -> Span {
    let range = match interval {
        Some((low, Some(high))) if (low, high) != (at, at) => {
            format!(" ({} to {})", unit.format_time(low), unit.format_time(high))
        }
        Some((low, None)) => format!(" ({} or more)", unit.format_time(low)),
        _ => String::new(),
    };
    (PLAIN, unit.format_time(at) + &range)
}

/// Formats `curve` as a sparkline, scaled from 0 to 100%.
fn format_sparkline(character: &CharacterTimeline, curve: &Curve, length: i64) -> String {
    let get_height = |column_number: i64| {
        curve.points[character.times.partition_point(|at| at * SPARKLINE_WIDTH <= column_number * length) - 1].value
    };
    (1..=SPARKLINE_WIDTH).map(|column_number| get_sparkline_char(get_height(column_number))).collect()
}

pub fn print_parameters(out: &mut Output, parameters: &[Parameter]) -> Result<()> {
    let rows = parameters.iter().map(|parameter| {
        let value_type = match (&parameter.takes, parameter.min.zip(parameter.max)) {
            (ParameterType::Number, Some((min, max))) => format!("{min}..{max}"),
            (ParameterType::Number, None) => "a number".into(),
            (ParameterType::Duration, _) => "a duration".into(),
            (ParameterType::Flag, _) => "yes or no".into(),
            (ParameterType::Choice(choices), _) => format!("one of {}", choices.len()),
            (ParameterType::Text, _) => "words".into(),
        };
        let current_value = parameter.now.as_ref().map(ToString::to_string).unwrap_or_default();
        vec![
            (BOLD, parameter.name.clone()),
            (PLAIN, value_type),
            (PLAIN, current_value),
            (DIM, parameter.sets.join(", ")),
        ]
    });
    print_table(out, ["name", "takes", "now", "sets"], rows.collect())?;
    out.print_text(DIM, "Any value in a pack can be varied too, by a path such as lists.exposure.proximity.modifier.")
}
