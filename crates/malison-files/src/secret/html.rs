//! The visible and the hidden text of HTML.

use html5gum::{DefaultEmitter, SpanBound, StartTag, Token, Tokenizer};

use super::{SplitText, append_secret};

const INLINE_ELEMENTS: [&str; 10] = ["a", "b", "code", "em", "i", "span", "strong", "sub", "sup", "u"];
/// Elements that have no content and no end tag.
const VOID_ELEMENTS: [&str; 10] = ["area", "base", "br", "col", "embed", "hr", "img", "input", "source", "wbr"];
const HIDDEN_CLASSES: [&str; 9] =
    ["secret", "secrets", "hidden", "spoiler", "gm", "gm-only", "gmonly", "gm-note", "gm-notes"];

/// Whether `tag` opens an element whose content is hidden from players.
fn is_hidden<S: SpanBound>(tag: &StartTag<S>) -> bool {
    let name = String::from_utf8_lossy(&tag.name);
    let hides_content = |(attribute, value): (&[u8], &[u8])| {
        let value = String::from_utf8_lossy(value).to_lowercase();
        match attribute {
            b"hidden" => true,
            b"class" => value.split_whitespace().any(|class| HIDDEN_CLASSES.contains(&class)),
            b"data-visibility" => matches!(value.trim(), "gm" | "owner" | "none"),
            b"style" => {
                let style = value.replace(char::is_whitespace, "");
                style.contains("display:none") || style.contains("visibility:hidden")
            }
            _ => false,
        }
    };
    !VOID_ELEMENTS.contains(&&*name)
        && (matches!(&*name, "secret-block" | "template")
            || tag.attributes.iter().map(|(attribute, value)| (&attribute[..], &value.value[..])).any(hides_content))
}

/// Whether the first token of `html` is the start tag of a hidden element.
pub fn starts_hidden_element(html: &str) -> bool {
    let first_token = Tokenizer::new(html).flatten().find(|token| !matches!(token, Token::Error(_)));
    matches!(first_token, Some(Token::StartTag(tag)) if is_hidden(&tag))
}

/// The length in bytes of the element that `html` starts with, or `None` if it has no end tag.
pub fn measure_element(html: &str) -> Option<usize> {
    let (mut element_name, mut depth) = (None, 0_usize);
    for token in Tokenizer::new_with_emitter(html, DefaultEmitter::<usize>::new_with_span()).flatten() {
        match token {
            Token::StartTag(tag) if *element_name.get_or_insert_with(|| tag.name.clone()) == tag.name => depth += 1,
            Token::EndTag(tag) if element_name.as_ref() == Some(&tag.name) => {
                depth -= 1;
                if depth == 0 {
                    return Some(tag.span.end);
                }
            }
            _ => {}
        }
    }
    None
}

/// Converts `html` to plain text. Comments and hidden elements go to `secret`; one with no end tag runs to the end.
pub fn split_html(html: &str) -> SplitText {
    split_tokens(html, is_hidden)
}

/// Converts `html` to plain text, with hidden elements in place and comments last.
pub fn extract_all_text(html: &str) -> String {
    let SplitText { mut visible, secret } = split_tokens(html, |_| false);
    append_secret(&mut visible, &secret);
    visible
}

fn split_tokens(html: &str, is_hidden: fn(&StartTag<()>) -> bool) -> SplitText {
    let (mut text, mut in_script) = (SplitText::default(), false);
    // The name of the outermost hidden element, and how many elements of that name are open.
    let (mut hidden_name, mut hidden_depth) = (Vec::new(), 0_usize);
    for token in Tokenizer::new(html).flatten() {
        let (name, is_start) = match token {
            Token::StartTag(tag) => {
                if hidden_depth == 0 && is_hidden(&tag) {
                    (hidden_name, hidden_depth) = (tag.name.to_vec(), 1);
                    text.secret.push(' ');
                } else if hidden_depth > 0 && tag.name[..] == hidden_name {
                    hidden_depth += 1;
                }
                (tag.name, true)
            }
            Token::EndTag(tag) => {
                hidden_depth -= usize::from(hidden_depth > 0 && tag.name[..] == hidden_name);
                (tag.name, false)
            }
            Token::String(content) if !in_script => {
                let output = if hidden_depth > 0 { &mut text.secret } else { &mut text.visible };
                output.push_str(&String::from_utf8_lossy(&content));
                continue;
            }
            Token::Comment(content) => {
                text.secret.extend([" ", &String::from_utf8_lossy(&content), " "]);
                continue;
            }
            _ => continue,
        };
        match &*String::from_utf8_lossy(&name) {
            "script" | "style" => in_script = is_start,
            name if INLINE_ELEMENTS.contains(&name) => {}
            _ if hidden_depth > 0 => text.secret.push(' '),
            _ => text.visible.push(' '),
        }
    }
    text
}
