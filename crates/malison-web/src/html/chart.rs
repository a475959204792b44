//! The chart of a track's history.

use itertools::Itertools;
use malison::play::Gauge;
use malison::time::format_timestamp;
use malison_app::TrackChange;
use maud::{Markup, html};

use super::sheet;
use super::text::{capitalize_first, format_count};

/// Renders one step per change. Steps are evenly spaced, as a time axis would hide a burst of changes within months.
pub fn render_track_chart(gauge: &Gauge, changes: &[TrackChange]) -> Markup {
    let (Some(first), Some(last)) = (changes.first(), changes.last()) else { return html! {} };
    let values = first.previous_value.into_iter().chain(changes.iter().map(|change| change.value)).collect_vec();
    let (min, max) = values
        .iter()
        .fold((gauge.limit.min(gauge.from), gauge.limit), |(min, max), &value| (min.min(value), max.max(value)));
    let to_y = |value: i64| 96.0 - 92.0 * value.abs_diff(min) as f64 / max.abs_diff(min).max(1) as f64;
    let steps = values.iter().enumerate().map(|(index, &value)| format!("V{:.1}H{}", to_y(value), index + 1)).join("");
    let line_path = format!("M0 {:.1}{steps}", to_y(values[0]));
    let description = format!(
        "{} went from {} to {} in {}",
        gauge.label,
        values[0],
        last.value,
        format_count(values.len() - 1, "step")
    );
    html! {
        figure class={ "decline " (sheet::get_severity_class(gauge)) } {
            figcaption { (capitalize_first(&gauge.label)) span { (values[0]) " → " b { (last.value) } } }
            div.scale aria-hidden="true" { span { (max) } span { (min) } }
            svg viewBox={ "0 0 " (values.len()) " 100" } preserveAspectRatio="none" role="img" aria-label=(description) {
                path.area d={ (line_path) "V100H0Z" } {}
                path.limit d={ "M0 " (format!("{:.1}", to_y(gauge.limit))) "H" (values.len()) } {}
                path.line d=(line_path) {}
                @for (index, change) in (values.len() - changes.len()..).zip(changes) {
                    rect x=(index) width="1" height="100" { title { (change.value) " on " (format_timestamp(change.timestamp)) } }
                }
            }
            div.dates aria-hidden="true" { span { (format_timestamp(first.timestamp)) } span { (format_timestamp(last.timestamp)) } }
        }
    }
}
