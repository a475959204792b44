//! A traversal of the text in a pack that can refer to a definition.

use indexmap::IndexMap;

use crate::pack::options::Value;

/// The keys whose text is for people only, and so refers to nothing.
pub const HELP_KEYS: [&str; 4] = ["about", "label", "note", "symptom"];

/// A part of a pack.
pub trait CollectText {
    /// Appends each name, expression and message in it to `texts`.
    fn collect_text<'a>(&'a self, _texts: &mut Vec<&'a str>) {}

    /// Whether it is a plain string, which has no expressions in it.
    fn is_plain_string(&self) -> bool {
        false
    }
}

impl CollectText for bool {}

impl CollectText for i64 {}

impl CollectText for String {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        texts.push(self);
    }

    fn is_plain_string(&self) -> bool {
        true
    }
}

impl<T: CollectText> CollectText for Option<T> {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        self.iter().for_each(|value| value.collect_text(texts));
    }

    fn is_plain_string(&self) -> bool {
        self.as_ref().is_some_and(T::is_plain_string)
    }
}

impl<T: CollectText> CollectText for Box<T> {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        T::collect_text(self, texts);
    }
}

impl<T: CollectText> CollectText for Vec<T> {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        self.iter().for_each(|value| value.collect_text(texts));
    }
}

impl<T: CollectText> CollectText for IndexMap<String, T> {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        self.values().for_each(|value| value.collect_text(texts));
    }
}

impl CollectText for Value {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        match self {
            Self::Text(text) => texts.push(text),
            Self::List(values) => values.collect_text(texts),
            Self::Group(options) => options.collect_text(texts),
            Self::Flag(_) | Self::Number(_) => {}
        }
    }
}
