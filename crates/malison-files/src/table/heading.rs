//! Classifies a column by its heading.

use malison::names::normalize_name;

use super::dice;
use crate::secret::is_secret_heading;
use crate::text::truncate_text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColumnRole {
    Roll,
    From,
    To,
    Weight,
    Percent,
    Name,
    Symptom,
    Note,
    Secret,
    Other,
}

impl ColumnRole {
    pub fn from_heading(heading: &str) -> Self {
        let normalized = normalize_name(&truncate_text(heading).replace(['(', ')', ':', '.'], " "));
        let has_any_word = |keywords: &[&str]| normalized.split('-').any(|word| keywords.contains(&word));
        let is_roll =
            has_any_word(&["roll", "rolls", "range", "dice", "die"]) || dice::find_in_heading(heading).is_some();
        match normalized.as_str() {
            _ if is_secret_heading(heading) && !(is_roll && normalized.split('-').count() <= 4) => Self::Secret,
            _ if normalized.split('-').count() > 4 && !normalized.starts_with("dice-") => Self::Other,
            "start" | "lower" => Self::From,
            "end" | "upper" => Self::To,
            _ if has_any_word(&["from", "min", "minimum", "low"]) => Self::From,
            _ if has_any_word(&["to", "max", "maximum", "high"]) => Self::To,
            _ if is_roll => Self::Roll,
            _ if has_any_word(&["%", "percent", "percentage"]) => Self::Percent,
            _ if has_any_word(&["weight", "weights", "weighting", "chance", "probability", "frequency", "odds"]) => {
                Self::Weight
            }
            "name" | "title" | "result" | "mutation" | "malignancy" | "text" | "entry" | "outcome" => Self::Name,
            "symptom" | "symptoms" | "first-symptom" => Self::Symptom,
            _ if has_any_word(&[
                "note",
                "notes",
                "description",
                "effect",
                "effects",
                "details",
                "rules",
                "mechanics",
            ]) =>
            {
                Self::Note
            }
            _ => Self::Other,
        }
    }

    /// Whether a column with this role determines which rolls select a row.
    pub fn is_key(self) -> bool {
        matches!(self, Self::Roll | Self::From | Self::Weight | Self::Percent)
    }
}
