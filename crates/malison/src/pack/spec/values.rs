//! The values in a pack that may be written in more than one way.

use super::text::CollectText;
use crate::dice::Syntax;
use crate::{Error, error};
use std::borrow::Cow;
use std::sync::OnceLock;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

/// A number, `true`, `false`, or a dice expression.
#[derive(Clone, Debug, Default)]
pub struct Formula {
    text: String,
    /// Parsed on first use, since most commands need few of a game's expressions.
    syntax: OnceLock<Result<Syntax, Error>>,
}

impl From<&str> for Formula {
    fn from(text: &str) -> Self {
        Self { text: text.into(), syntax: OnceLock::new() }
    }
}

impl JsonSchema for Formula {
    fn schema_name() -> Cow<'static, str> {
        "Formula".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let description = "A number, `true`, `false`, or a dice expression.";
        json_schema!({ "description": description, "type": ["string", "integer", "boolean"] })
    }
}

impl Formula {
    /// The expression as it is written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its syntax tree.
    pub fn get_syntax(&self) -> Result<&Syntax, Error> {
        let parse = || match self.text.trim() {
            "" => Err(error!(InvalidFile, "an expression is missing here")),
            _ => self.text.parse(),
        };
        self.syntax.get_or_init(parse).as_ref().map_err(Error::clone)
    }

    /// Converts a TOML string, integer or boolean to a formula.
    pub(super) fn from_toml(value: &toml::Value) -> Result<Self, Error> {
        match value {
            toml::Value::String(text) => Ok(text.as_str().into()),
            toml::Value::Integer(number) => Ok(number.to_string().as_str().into()),
            toml::Value::Boolean(flag) => Ok(flag.to_string().as_str().into()),
            other => Err(error!(
                InvalidFile,
                "this should be a whole number or a dice expression, not a {found}",
                found = other.type_str()
            )),
        }
    }
}

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_toml(&toml::Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

/// A part that may be written as its `value` alone.
#[derive(Clone, Debug, Default)]
pub struct Shorthand<T>(pub T);

impl<'de, T: serde::de::DeserializeOwned> Deserialize<'de> for Shorthand<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let table = match toml::Value::deserialize(deserializer)? {
            toml::Value::Table(table) => table,
            value => toml::Table::from_iter([("value".into(), value)]),
        };
        T::deserialize(table).map(Self).map_err(|error| serde::de::Error::custom(error.message()))
    }
}

impl<T: JsonSchema> JsonSchema for Shorthand<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Short{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Formula>(), generator.subschema_for::<T>()] })
    }
}

/// Words with expressions in braces, or several wordings to choose among.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "this should be words in quotes, or a list of `{ if = …, text = … }`")]
pub enum TextTemplate {
    /// One text.
    One(String),
    /// Alternatives, of which the first whose condition holds is used.
    Several(Vec<TemplateVariant>),
}

impl Default for TextTemplate {
    fn default() -> Self {
        Self::One(String::new())
    }
}

parts! {
    /// One wording among several.
    TemplateVariant {
        /// When it is used. The first that holds is.
        #[serde(rename = "if")]
        when: Option<Formula>,
        /// The words, with expressions in braces.
        text: String,
    }
}

impl CollectText for Formula {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        texts.push(&self.text);
    }
}

impl<T: CollectText> CollectText for Shorthand<T> {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        self.0.collect_text(texts);
    }
}

impl CollectText for TextTemplate {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        match self {
            Self::One(text) => texts.push(text),
            Self::Several(variants) => variants.collect_text(texts),
        }
    }
}
