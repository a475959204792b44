//! Parses the rows of tests and tables, and detects gaps and overlaps.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use crate::dice::Range;
use crate::engine::{Description, Row};
use crate::pack::defaults::DEFAULTS;
use crate::pack::layers::{LayerStack, convert_serde_error};
use crate::pack::location::Path;
use crate::pack::location::build_path;
use crate::pack::spec::{Effect, Pack, RowSpec, RowValue, TableSpec, TestSpec, ast, parse_signature, parse_statement};
use crate::{Error, error, names};

/// Parses a row key such as `critical failure`, `success` or `failure by 30+`.
pub fn parse_band(key: &str) -> Result<Band, Error> {
    let lowercase = key.trim().to_lowercase();
    let (result, margin) = lowercase.split_once(" by ").unwrap_or((&lowercase, "0+"));
    let margin = || margin.parse::<Range>();
    match result {
        "critical success" => Ok(Band::CriticalSuccess),
        "critical failure" => Ok(Band::CriticalFailure),
        "success" => margin().map(|margin| Band::Margins(Range { from: margin.from.max(0), to: margin.to })),
        "failure" => margin().map(|margin| {
            Band::Margins(Range {
                from: if margin.to == i64::MAX { i64::MIN } else { -margin.to },
                to: -margin.from.max(1),
            })
        }),
        _ => Err(error!(
            InvalidFile,
            "`{key}` is not a row such as `success by 0-29`, `failure by 30+` or `critical failure`",
            key = key
        )),
    }
}

fn format_margins(margins: Range) -> String {
    let failures = margins.intersect(Range { from: i64::MIN, to: -1 });
    let failures =
        failures.map(|margin| format!("failure by {}", Range { from: -margin.to, to: margin.from.saturating_neg() }));
    let successes = margins.intersect(Range { from: 0, to: i64::MAX }).map(|margin| format!("success by {margin}"));
    failures.into_iter().chain(successes).join(" and ")
}

impl fmt::Display for Band {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::CriticalFailure => f.write_str("critical failure"),
            Self::Margins(margins) => f.write_str(&format_margins(margins)),
            Self::CriticalSuccess => f.write_str("critical success"),
        }
    }
}

/// A test's bands, each with the key of its row.
pub fn parse_bands(stack: &mut LayerStack, key: &str, test: &TestSpec) -> Vec<(Band, String)> {
    let (mut ranges, mut criticals) = (Vec::new(), Vec::new());
    for row in test.rows.keys() {
        match parse_band(row) {
            Ok(Band::Margins(range)) if range.from > range.to => {
                let error = error!(
                    InvalidFile,
                    "no roll has that margin: a success is by 0 or more, and a failure by 1 or more"
                );
                stack.report([(build_path(["tests", key, "rows", row]), error)]);
            }
            Ok(Band::Margins(range)) => ranges.push((range, build_path(["tests", key, "rows", row]))),
            Ok(critical) => criticals.insert(0, (critical, row.clone())),
            Err(error) => stack.report([(build_path(["tests", key, "rows", row]), error)]),
        }
    }
    let ranges = remove_overlaps(stack, ranges, format_margins);
    if !test.rows.is_empty() {
        let missing = find_gaps(&ranges, Range::ALL)
            .map(|gap| error!(InvalidFile, "no row is for {range}", range = format_margins(gap)));
        stack.report(missing.map(|error| (build_path(["tests", key, "rows"]), error)));
    }
    ranges.into_iter().map(|(range, mut path)| (Band::Margins(range), path.swap_remove(3))).chain(criticals).collect()
}

/// Every result of a table's dice, if they are few and none explodes.
pub fn list_plain_results(table: &TableSpec) -> Option<Vec<i64>> {
    table.dice.get_syntax().ok().filter(|dice| !dice.has_exploding_dice())?.list_results()
}

/// Whether a row's name is also a valid effect, as it would be in a test's row.
fn is_valid_effect(pack: &Pack, name: &str) -> bool {
    match parse_statement(name) {
        Some(Ok(Effect::Gain(ast::Gain { status, .. }) | Effect::Lose(status))) => pack.statuses.contains_key(&status),
        Some(Ok(Effect::Roll(roll))) => pack.tables.contains_key(&roll.table),
        Some(Ok(Effect::Start(ast::Start { timer, .. }) | Effect::Cancel(timer))) => pack.timers.contains_key(&timer),
        Some(Ok(Effect::Fate(fate))) => {
            pack.fates.keys().chain(DEFAULTS.fates.keys()).any(|key| names::names_match(key, &fate))
        }
        Some(Ok(Effect::Assign { target, .. })) => pack.tracks.contains_key(&target),
        Some(_) => false,
        None => {
            let is_call = name.ends_with(')') || name.contains('_');
            is_call && pack.procedures.keys().any(|key| parse_signature(key).0 == parse_signature(name).0)
        }
    }
}

/// A table's rows, lowest first.
pub fn parse_rows(stack: &mut LayerStack, pack: &Pack, key: &str, table: &TableSpec) -> Vec<TableRow> {
    let (ranges, parse_errors): (Vec<_>, Vec<_>) = (table.rows.keys())
        .map(|row| {
            let path = build_path(["tables", key, "rows", row]);
            row.parse().map(|range| (range, path.clone())).map_err(|error| (path, error))
        })
        .partition_result();
    stack.report(parse_errors);
    let ranges = remove_overlaps(stack, ranges, |range| range.to_string());

    let results = table.dice.get_syntax().ok().and_then(|dice| dice.list_results());
    let rollable = |range: Range| results.as_ref().is_none_or(|results| !range.filter_sorted(results).is_empty());
    let build_rows_path = || build_path(["tables", key, "rows"]);
    if let (Some((first, _)), Some((last, _))) = (ranges.first(), ranges.last()) {
        let ends = results.iter().flat_map(|results| [results[0], results[results.len() - 1]]);
        let full_range = ends.fold(Range { from: first.from, to: last.to }, |full_range, end| Range {
            from: full_range.from.min(end),
            to: full_range.to.max(end),
        });
        let missing = find_gaps(&ranges, full_range).filter(|gap| table.blanks_fall.is_none() && rollable(*gap));
        stack.report(missing.map(|gap| {
            (
                build_rows_path(),
                error!(InvalidFile, "the table `{key}` has a gap: no row is for {gap}", key = key, gap = gap),
            )
        }));
    } else {
        stack.report([(build_rows_path(), error!(InvalidFile, "the table `{key}` has no rows", key = key))]);
    }

    let parse_row = |(range, mut path): (Range, Path)| {
        let spec = match &table.rows[&path[3]] {
            RowValue::Name(name) => {
                let build_error = || {
                    error!(InvalidFile, "this would only be the row's name")
                        .with_hint(format!("For an effect, write `[\"{name}\"]`"))
                };
                stack.report(is_valid_effect(pack, name).then(|| (path.clone(), build_error())));
                RowSpec { name: name.clone(), ..RowSpec::default() }
            }
            RowValue::Effect(effect) => RowSpec { effects: Some(effect.clone()), ..RowSpec::default() },
            RowValue::Described(spec) => {
                path.push("do".into());
                spec.clone()
            }
            RowValue::Invalid(error) => {
                stack.report([(path.clone(), convert_serde_error(error.message()))]);
                RowSpec::default()
            }
        };
        let RowSpec { name, symptom, note, secret, effects } = spec;
        let description = Arc::new(Description { name, symptom, note, secret, ..Description::default() });
        TableRow { row: Row { range, description, rollable: rollable(range) }, effects, path }
    };
    ranges.into_iter().map(parse_row).collect()
}

/// Sorts `rows` and removes overlaps. A later pack's range overrides an earlier one's; overlap within a pack is an error.
fn remove_overlaps(
    stack: &mut LayerStack,
    rows: Vec<(Range, Path)>,
    format_range: impl Fn(Range) -> String,
) -> Vec<(Range, Path)> {
    let by_layer = rows.into_iter().into_group_map_by(|(_, path)| stack.find_source_layer(path));
    let mut kept: Vec<(Range, Path)> = Vec::new();
    for (_, mut rows) in by_layer.into_iter().sorted_by_key(|(layer_index, _)| *layer_index) {
        rows.sort();
        let mut furthest: Option<&(Range, Path)> = None;
        for row @ (range, path) in &rows {
            if let Some((overlap, other)) =
                furthest.and_then(|(earlier, other)| Some((earlier.intersect(*range)?, other)))
            {
                stack.report([(
                    path.clone(),
                    error!(
                        InvalidFile,
                        "the rows `{first}` and `{second}` overlap at {range}",
                        first = other[3],
                        second = path[3],
                        range = format_range(overlap)
                    ),
                )]);
            }
            furthest = furthest.filter(|(earlier, _)| earlier.to > range.to).or(Some(row));
        }
        let remaining =
            kept.iter().flat_map(|(range, path)| find_gaps(&rows, *range).map(|fragment| (fragment, path.clone())));
        kept = remaining.collect_vec().into_iter().chain(rows).sorted().collect();
    }
    kept
}

/// Returns the subranges of `full_range` that no row covers. `rows` must be sorted.
fn find_gaps(rows: &[(Range, Path)], full_range: Range) -> impl Iterator<Item = Range> + use<> {
    let (mut gaps, mut remaining) = (Vec::new(), Some(full_range));
    for (range, _) in &rows[rows.partition_point(|(range, _)| range.to < full_range.from)..] {
        let Some(uncovered) = remaining.filter(|uncovered| range.from <= uncovered.to) else { break };
        remaining = None;
        for fragment in uncovered.subtract(*range) {
            if fragment.to < range.from { gaps.push(fragment) } else { remaining = Some(fragment) }
        }
    }
    gaps.into_iter().chain(remaining)
}

/// A row of a table, with its effects and their path.
#[derive(Clone, Debug)]
pub struct TableRow {
    pub row: Row,
    pub effects: Option<Effect>,
    pub path: Path,
}

/// The results that one row of a test is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Band {
    CriticalFailure,
    Margins(Range),
    CriticalSuccess,
}
