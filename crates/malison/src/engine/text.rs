//! Text templates that interpolate a sheet's values.

use std::sync::Arc;

use super::{Cursor, Expr, Kind, RecordKindId};

/// Alternative templates, each with a condition. The first whose condition is true is used.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text(pub Arc<[(Expr, Vec<Part>)]>);

/// A segment of a template.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Literal text.
    Literal(String),
    /// A number, formatted according to its kind.
    Value(Expr, Kind),
    /// A number with its sign.
    Signed(Expr),
    /// A record's name.
    Name(RecordKindId, Cursor),
    /// A record's first symptom.
    Symptom(RecordKindId, Cursor),
    /// A record's note.
    Note(RecordKindId, Cursor),
}

impl From<Part> for Text {
    fn from(part: Part) -> Self {
        Self(Arc::new([(Expr::Number(1), vec![part])]))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Part::Literal(text.into()).into()
    }
}
