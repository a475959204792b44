//! Name normalisation, comparison and suggestions.

use crate::formatting::DASHES;
use crate::{Error, error};
use itertools::Itertools;

/// Lowercases `name` and replaces each run of whitespace, underscores and dashes with one hyphen.
pub fn normalize_name(name: &str) -> String {
    let words = name.split(|c: char| c.is_whitespace() || c == '_' || DASHES.contains(&c));
    words.filter(|word| !word.is_empty()).join("-").to_lowercase()
}

/// Whether `a` and `b` are equal after [`normalize_name`].
pub fn names_match(a: &str, b: &str) -> bool {
    a == b || normalize_name(a) == normalize_name(b)
}

/// The candidate most similar to `input`, if any has a similarity of at least 0.5.
pub fn find_closest_name<T: AsRef<str>>(input: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    // Edit distance takes time proportional to the product of the lengths, so only prefixes are compared.
    let normalize_prefix = |name: &str| normalize_name(name).chars().take(40).collect::<String>();
    let input = normalize_prefix(input);
    let compute_similarity = |candidate: &str| {
        let length = input.chars().count().max(candidate.chars().count()).max(1);
        let edit_similarity = 1.0 - strsim::osa_distance(&input, candidate) as f64 / length as f64;
        let is_substring =
            input.len() > 2 && candidate.len() > 2 && (candidate.contains(&input) || input.contains(candidate));
        if is_substring { 0.6 + 0.4 * edit_similarity } else { edit_similarity }
    };
    let scored =
        candidates.into_iter().map(|candidate| (compute_similarity(&normalize_prefix(candidate.as_ref())), candidate));
    scored.filter(|(score, _)| *score >= 0.5).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, candidate)| candidate)
}

/// Converts serde's message for an unknown or missing name, and suggests the closest valid one. `noun` is what a field is called.
pub fn explain_serde_error(message: &str, noun: &str) -> Option<Error> {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next()? {
        name if message.starts_with("unknown field") => Some(Error::unknown_name(noun, name, quoted)),
        name if message.starts_with("unknown variant") => Some(Error::unknown_name("choice", name, quoted)),
        name if message.starts_with("missing field") => Some(error!(InvalidInput, "`{key}` is missing", key = name)),
        _ => None,
    }
}

impl Error {
    /// Reports that no `category` is called `name`. The hint gives the closest candidate, or else all of them.
    pub fn unknown_name<T: AsRef<str>>(category: &str, name: &str, candidates: impl IntoIterator<Item = T>) -> Self {
        let candidates: Vec<T> = candidates.into_iter().collect();
        let candidates = || candidates.iter().map(AsRef::as_ref).unique();
        let error = error!(UnknownName, "there is no {category} `{name}`", category = category, name = name);
        match find_closest_name(name, candidates()) {
            None if (1..=60).contains(&candidates().count()) => {
                error.with_hint(format!("Choose from: {}", candidates().join(", ")))
            }
            closest => error.with_suggestion(closest),
        }
    }

    /// Adds the name that was probably meant, if there is one, as a hint and as the value `suggestion`.
    pub fn with_suggestion(self, suggestion: Option<impl AsRef<str>>) -> Self {
        match suggestion.as_ref().map(AsRef::as_ref) {
            Some(name) => self.with_hint(format!("Did you mean `{name}`?")).with_value("suggestion", name),
            None => self,
        }
    }
}
