//! Prints character sheets.

use std::io::Result;

use itertools::Itertools;
use malison::engine::Fate;
use malison::formatting::{capitalize_first, format_signed};
use malison::play::{PlayerView, PlayerViewItem, RecordView, SheetView, Term, TrackView};
use malison::time::{format_duration, format_timestamp};

use super::terminal::{BOLD, DIM, ERROR, Output, PLAIN, SECRET, Span, WARNING, join_with_dots};

/// The maximum number of records of one kind in the party view.
const MAX_LISTED_RECORDS: usize = 8;

/// Prints a labelled line, unless `spans` is empty.
fn print_row(out: &mut Output, label: &str, spans: Vec<Span>) -> Result<()> {
    if spans.is_empty() { Ok(()) } else { out.print_line(2, [vec![(DIM, format!("{label:<9} "))], spans].concat()) }
}

fn print_heading(out: &mut Output, name: &str, game: &str, fate: &Fate, retired: bool) -> Result<()> {
    let fate = (!fate.is_alive()).then(|| (ERROR, format!(" is {fate}")));
    let game = (DIM, format!("  {game}{}", if retired { ", retired" } else { "" }));
    out.print_line(0, [(BOLD, name.into())].into_iter().chain(fate).chain([game]))
}

fn format_track(track: &TrackView) -> Span {
    let believed = track.believed.map_or(String::new(), |believed| format!(" (believes {believed})"));
    (if track.secret { SECRET } else { PLAIN }, format!("{} {}{believed}", track.label, track.text).trim_end().into())
}

fn format_record(record: &RecordView) -> Span {
    let details = [record.secret.then_some("secret"), Some(&record.summary)]
        .into_iter()
        .flatten()
        .filter(|detail| !detail.is_empty())
        .join(", ");
    let text = match (record.unnamed, details.is_empty()) {
        (true, _) => record.summary.clone(),
        (_, true) => record.name.clone(),
        _ => format!("{} ({details})", record.name),
    };
    (if record.secret { SECRET } else { PLAIN }, text)
}

/// Formats net modifiers, grouping the roll types that have the same terms.
fn format_penalties(sheet: &SheetView, is_detailed: bool) -> Vec<Span> {
    let modifiers = sheet.figures.iter().filter(|derived| derived.modifier && derived.value != 0).collect_vec();
    let groups = modifiers.chunk_by(|a, b| a.terms == b.terms).map(|groups| {
        let terms =
            if is_detailed { format!(" ({})", Term::format_addends(&groups[0].terms).trim()) } else { String::new() };
        (
            WARNING,
            format!(
                "{} on {}{terms}",
                format_signed(groups[0].value),
                groups.iter().map(|derived| &derived.label).join(", ")
            ),
        )
    });
    let groups = groups.collect_vec();
    if groups.is_empty() { vec![(PLAIN, "none".into())] } else { groups }
}

/// Prints the GM's view of `sheet`: a summary or, if `is_detailed`, everything.
pub fn print_gm_sheet(out: &mut Output, sheet: &SheetView, is_detailed: bool) -> Result<()> {
    print_heading(out, &sheet.name, &sheet.game, &sheet.fate, sheet.retired)?;
    let list_derived_values = || sheet.figures.iter().filter(|derived| !derived.modifier && is_detailed);
    for (label, secret) in [("Known", false), ("Secret", true)] {
        let tracks = sheet.tracks.iter().filter(|track| track.secret == secret).map(format_track);
        let derived_spans = list_derived_values()
            .filter(|derived| derived.secret == secret)
            .map(|derived| (DIM, format!("{} {}", derived.label, derived.value)));
        print_row(out, label, join_with_dots(tracks.chain(derived_spans)))?;
    }
    // The summary joins the entries on one line. The detailed view prints one line for each.
    let mut print_list = |label: &str, entries: Vec<(Span, String)>| match is_detailed {
        false => print_row(out, label, join_with_dots(entries.into_iter().map(|(span, _)| span))),
        true => entries.into_iter().enumerate().try_for_each(|(index, (span, detail))| {
            print_row(out, if index == 0 { label } else { "" }, vec![span, (DIM, format!("  {detail}"))])
        }),
    };
    if sheet.fate.is_alive() {
        print_list(
            "Effects",
            sheet
                .effects
                .iter()
                .map(|effect| {
                    (
                        (PLAIN, format!("{}, {}", effect.format_name(), effect.format_remaining_duration())),
                        effect.text.clone(),
                    )
                })
                .collect(),
        )?;
        print_list(
            "Penalty",
            format_penalties(sheet, is_detailed).into_iter().map(|span| (span, String::new())).collect(),
        )?;
    }
    for records in sheet.records.chunk_by(|a, b| a.kind == b.kind) {
        let skipped_count = if is_detailed { 0 } else { records.len().saturating_sub(MAX_LISTED_RECORDS) };
        let omitted_entry = (skipped_count > 0).then(|| ((DIM, format!("{skipped_count} earlier")), String::new()));
        let format_public_note = |item: &RecordView| match item.secret && !item.symptom.is_empty() {
            true => format!("First sign: “{}” {}", item.symptom, item.note),
            false => item.note.clone(),
        };
        let format_note = |record: &RecordView| match record.secret_note.as_str() {
            "" => format_public_note(record),
            secret => format!("{} GM only: {secret}", format_public_note(record)).trim_start().into(),
        };
        let label = capitalize_first(&records[0].heading);
        print_list(
            &label,
            omitted_entry
                .into_iter()
                .chain(records[skipped_count..].iter().map(|item| (format_record(item), format_note(item))))
                .collect(),
        )?;
    }
    let due = sheet.due.iter().take(if is_detailed { usize::MAX } else { 2 });
    let due = due.map(|due| {
        (
            (PLAIN, format!("{} in {}", due.label, format_duration(due.left))),
            format!("{} [{}]", format_timestamp(due.at), due.timer),
        )
    });
    print_list("Due", due.collect())?;
    sheet.alerts.iter().try_for_each(|alert| print_row(out, "To do", vec![(WARNING, alert.clone())]))
}

/// Prints the clock and each character's sheet.
pub fn print_party(out: &mut Output, party: &malison_app::PartyView, is_detailed: bool) -> Result<()> {
    out.print_text(DIM, format!("It is {}.", party.clock))?;
    if party.characters.is_empty() {
        out.print_text(PLAIN, "Nobody is in play. Add a character with `malison add`.")?;
    }
    party.characters.iter().try_for_each(|character| {
        out.print_blank_line().and_then(|()| print_gm_sheet(out, &character.sheet, is_detailed))
    })
}

pub fn print_player_view(out: &mut Output, view: &PlayerView) -> Result<()> {
    print_heading(out, &view.name, &view.game, &view.fate, false)?;
    let format_item = |item: &PlayerViewItem| (PLAIN, format!("{} {}", item.label, item.value).trim_end().to_owned());
    print_row(out, "Scores", join_with_dots(view.scores.iter().map(format_item)))?;
    print_row(out, "Penalty", join_with_dots(view.penalties.iter().map(format_item)))?;
    for (label, items) in [("Feels", &view.symptoms), ("Has", &view.things)] {
        items
            .iter()
            .try_for_each(|item| print_row(out, label, vec![format_item(item), (DIM, format!("  {}", item.text))]))?;
    }
    view.notices.iter().try_for_each(|notice| print_row(out, "Note", vec![(WARNING, notice.clone())]))
}
