//! Separates GM-only text from the text that players may see.

pub mod html;
pub mod markup;

use crate::text::truncate_text;

const SECRET_WORDS: [&str; 13] = [
    "secret",
    "secrets",
    "hidden",
    "private",
    "spoiler",
    "spoilers",
    "gm",
    "gms",
    "gmnotes",
    "dm",
    "gamemaster",
    "keeper",
    "referee",
];
const SECRET_PHRASES: [&str; 3] = ["game master", "dungeon master", "not for player"];

/// Text divided by audience.
#[derive(Default)]
pub struct SplitText {
    pub visible: String,
    pub secret: String,
}

/// Whether `heading` marks its column as GM-only, as `Secret`, `GM's notes` and `Not for players` do.
pub fn is_secret_heading(heading: &str) -> bool {
    let heading = truncate_text(heading).to_lowercase().replace('.', "");
    let words: Vec<&str> = heading.split(|character: char| !character.is_alphanumeric()).collect();
    let phrase = words.join(" ");
    words.iter().any(|word| SECRET_WORDS.contains(word)) || SECRET_PHRASES.iter().any(|known| phrase.contains(known))
}

/// Appends `text` to `secret`, with a space between them.
pub fn append_secret(secret: &mut String, text: &str) {
    let text = text.trim();
    if !secret.is_empty() && !text.is_empty() {
        secret.push(' ');
    }
    secret.push_str(text);
}
