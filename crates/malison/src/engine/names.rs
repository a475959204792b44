//! The names of characters and records, and references to them by id.

use super::EntityId;
use crate::{Error, error};

const MAX_NAME_LENGTH: usize = 200;

/// A reference to a character or a record by id, such as `@12`. It is valid wherever a name is.
pub fn format_reference(id: EntityId) -> String {
    format!("@{id}")
}

/// The id in a reference such as `@12`.
pub fn parse_reference(text: &str) -> Option<EntityId> {
    text.trim().strip_prefix('@')?.parse().ok().filter(|id| *id != 0)
}

/// Collapses the whitespace in `name`. Fails if it is empty, too long, an id reference, or has control characters.
pub fn validate_name(name: &str) -> Result<String, Error> {
    let normalized = name.split_whitespace().collect::<Vec<_>>().join(" ");
    match normalized.chars().count() {
        0 => Err(error!(InvalidInput, "a name cannot be empty")),
        _ if parse_reference(&normalized).is_some() => {
            Err(error!(InvalidInput, "`{name}` cannot be a name: commands read it as an id", name = normalized))
        }
        _ if normalized.chars().any(char::is_control) => {
            Err(error!(InvalidInput, "a name cannot hold control characters"))
        }
        1..=MAX_NAME_LENGTH => Ok(normalized),
        _ => Err(error!(LimitExceeded, "a name may be {limit} characters long at most", limit = MAX_NAME_LENGTH)),
    }
}
