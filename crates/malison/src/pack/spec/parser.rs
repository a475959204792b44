//! The parser of effects: a line of text, a form in braces, or a list of them.

use serde::{Deserialize, Deserializer};
use toml::{Table, Value};

use super::ast::{Add, Argument, Arm, Call, Each, Effect, Gain, Overlap, Roll, Spanned, Start, Test};
use super::{Formula, TextTemplate};
use crate::dice::{DASHES, Syntax};
use crate::engine::{AssignOp, RestartPolicy};
use crate::pack::location::{LocatedError, Path};
use crate::{Error, ErrorKind, error, names};

/// The forms of an effect that is written as a table: the key that names each, and the others that it may have.
pub(super) const FORMS: [(&str, &[&str]); 13] = [
    ("if", &["then", "else"]),
    ("repeat", &["do"]),
    ("test", &["plus", "pass", "fail"]),
    ("roll", &["plus", "describes", "fresh"]),
    ("gain", &["strength", "lasts", "percent"]),
    ("start", &["after", "keep"]),
    ("add", &["named", "unless_held", "with", "do"]),
    ("each", &["named", "where", "do"]),
    ("overlap", &["rank", "plus", "span", "do"]),
    ("apart", &[]),
    ("secretly", &[]),
    ("tell", &["known", "milestone"]),
    ("remind", &["until"]),
];

/// The verbs that are suggested for a line that is not an effect.
const VERBS: [&str; 9] = ["gain", "lose", "start", "cancel", "remove", "reveal", "roll", "release", "fate"];

impl<'de> Deserialize<'de> for Effect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|value| parse_effect(&value))
    }
}

/// Parses a `key` such as `harm(amount)` into the procedure's name and parameter names.
pub fn parse_signature(key: &str) -> (&str, Vec<&str>) {
    let mut tokens = key.split(['(', ',', ')']).map(str::trim).filter(|token| !token.is_empty());
    (tokens.next().unwrap_or_default(), tokens.collect())
}

/// Whether a value is a list or a form, and not a line or a row's description.
pub(super) fn is_compound_effect(value: &Value) -> bool {
    value.is_array() || FORMS.iter().any(|(verb, _)| value.get(verb).is_some())
}

/// Parses an effect. A syntax error becomes an [`Effect::Invalid`] node.
pub(super) fn parse_effect(value: &Value) -> Effect {
    let parse_item = |(index, value): (usize, _)| Spanned { key: index.to_string(), node: parse_effect(value) };
    let effect = match value {
        Value::Array(values) => Ok(Effect::Sequence(values.iter().enumerate().map(parse_item).collect())),
        Value::String(line) => parse_line(line.trim()).map_err(|error| (Path::new(), error)),
        Value::Table(table) => Form(table).parse(),
        other => Err((
            Path::new(),
            error!(
                InvalidFile,
                "an effect is a line in quotes, a `{{ … }}` or a list of them, not a {found}",
                found = other.type_str()
            ),
        )),
    };
    effect.unwrap_or_else(|(path, error)| Effect::Invalid { path, error })
}

fn parse_line(line: &str) -> Result<Effect, Error> {
    parse_statement(line).unwrap_or_else(|| parse_call(line))
}

/// Parses an assignment or a line that starts with a verb. Any other line gives `None`.
pub(in crate::pack) fn parse_statement(line: &str) -> Option<Result<Effect, Error>> {
    if let Some((left, right)) = line.split_once('=').filter(|(left, _)| !left.contains('(')) {
        return Some(parse_assignment(line, left, right));
    }
    let (verb, subject) = line.split_once(' ').unwrap_or((line, ""));
    let subject = subject.trim().to_owned();
    Some(Ok(match verb {
        "gain" => Effect::Gain(Gain { status: subject, ..Gain::default() }),
        "lose" => Effect::Lose(subject),
        "release" => Effect::Release,
        "start" => Effect::Start(Start { timer: subject, ..Start::default() }),
        "cancel" => Effect::Cancel(subject),
        "remove" => Effect::Remove(subject),
        "reveal" => Effect::Reveal(subject),
        "roll" => Effect::Roll(Roll { table: subject, ..Roll::default() }),
        "fate" => Effect::Fate(subject),
        "as" => Effect::AsRow(subject),
        _ => return None,
    }))
}

/// `left` and `right` are the parts of `line` around its first `=`.
fn parse_assignment(line: &str, left: &str, right: &str) -> Result<Effect, Error> {
    let (operator, target) = AssignOp::parse_target(left);
    if operator == AssignOp::Set && (right.starts_with('+') || right.starts_with(DASHES)) {
        return Err(error!(InvalidFile, "`{line}` would set the value", line = line)
            .with_hint("Did you mean `+=` or `-=`? If not, put a space after `=`"));
    }
    let amount = Formula::from(right.trim());
    match target.strip_prefix("let ") {
        Some(_) if operator != AssignOp::Set => {
            Err(error!(InvalidFile, "`let` takes `=`").with_hint("To change the value later, leave `let` out"))
        }
        Some(name) => Ok(Effect::Let { name: name.trim().into(), value: amount }),
        None => Ok(Effect::Assign { target: target.into(), operator, amount }),
    }
}

fn parse_call(line: &str) -> Result<Effect, Error> {
    let (name, arguments) = match line.parse() {
        Ok(Syntax::Name(name)) => (name, Vec::new()),
        Ok(Syntax::Call(name, arguments)) => (name, arguments),
        Err(error) if line.contains('(') => return Err(error),
        _ => {
            let verb = names::find_closest_name(line.split(' ').next().unwrap_or_default(), VERBS);
            return Err(error!(InvalidFile, "`{line}` is not an effect", line = line)
                .with_hint("A change is written as in `TRACK -= d6`")
                .with_suggestion(verb));
        }
    };
    Ok(Effect::Call(Call { name, arguments, source: line.into() }))
}

/// An effect that is written as a table.
struct Form<'a>(&'a Table);

impl Form<'_> {
    fn parse(&self) -> Result<Effect, LocatedError> {
        let verb = self.find_verb()?;
        let name = || self.parse_required(verb, parse_name).map(|name| name.node);
        Ok(match verb {
            "if" => Effect::If {
                condition: self.parse_required(verb, Formula::from_toml)?,
                then: self.parse_arm("then"),
                otherwise: self.parse_arm("else"),
            },
            "repeat" => {
                Effect::Repeat { count: self.parse_required(verb, Formula::from_toml)?, body: self.parse_arm("do") }
            }
            "test" => Effect::Test(Test {
                test: name()?,
                plus: self.parse_argument("plus")?,
                pass: self.parse_arm("pass"),
                fail: self.parse_arm("fail"),
            }),
            "roll" => Effect::Roll(Roll {
                table: name()?,
                plus: self.parse_argument("plus")?,
                describes: self.parse_optional("describes", parse_name)?,
                fresh: self.parse_argument("fresh")?,
            }),
            "gain" => Effect::Gain(Gain {
                status: name()?,
                strength: self.parse_argument("strength")?,
                lasts: self.parse_argument("lasts")?,
                percent: self.parse_argument("percent")?,
            }),
            "start" => Effect::Start(Start {
                timer: name()?,
                after: self.parse_argument("after")?,
                keep: self.parse_optional("keep", parse_restart_policy)?.unwrap_or_default(),
            }),
            "add" => Effect::Add(Add {
                kind: name()?,
                named: self.parse_optional("named", parse_name)?,
                unless_held: self.parse_argument("unless_held")?,
                fields: self.parse_optional("with", parse_fields)?.unwrap_or_default(),
                body: self.parse_arm("do"),
            }),
            "each" => Effect::Each(Each {
                subject: name()?,
                named: self.parse_optional("named", parse_name)?,
                condition: self.parse_argument("where")?,
                body: self.parse_arm("do"),
            }),
            "overlap" => Effect::Overlap(Overlap {
                timer: name()?,
                rank: self.parse_argument("rank")?,
                plus: self.parse_argument("plus")?,
                span: self.parse_argument("span")?,
                body: self.parse_arm("do"),
            }),
            "apart" => Effect::Apart(self.parse_arm(verb)),
            "secretly" => Effect::Secretly(self.parse_arm(verb)),
            "tell" => Effect::Tell {
                text: self.parse_required(verb, parse_template)?,
                known: self.parse_argument("known")?,
                milestone: self.parse_argument("milestone")?,
            },
            _ => Effect::Remind {
                text: self.parse_required(verb, parse_template)?,
                until: self.parse_required("until", parse_name)?,
            },
        })
    }

    /// The key that names the form, if the form has no key that it should not have.
    fn find_verb(&self) -> Result<&'static str, LocatedError> {
        let Self(table) = self;
        let Some(&(verb, allowed_keys)) = FORMS.iter().find(|(verb, _)| table.contains_key(*verb)) else {
            let first_key = table.keys().next().map_or("", String::as_str);
            return Err((Path::new(), Error::unknown_name("effect", first_key, FORMS.map(|(verb, _)| verb))));
        };
        if let Some(key) = table.keys().find(|key| *key != verb && !allowed_keys.contains(&key.as_str())) {
            return Err((
                vec![key.clone()],
                Error::unknown_name(&format!("key of `{verb}` called"), key, allowed_keys),
            ));
        }
        if ["if", "repeat", "each"].contains(&verb) && table.len() == 1 {
            let key = if verb == "if" { "then" } else { "do" };
            return Err((Path::new(), error!(InvalidFile, "`{verb}` needs `{key}`", verb = verb, key = key)));
        }
        Ok(verb)
    }

    fn parse_optional<T>(&self, key: &str, parse: fn(&Value) -> Result<T, Error>) -> Result<Option<T>, LocatedError> {
        self.0.get(key).map(parse).transpose().map_err(|error| (vec![key.into()], error))
    }

    fn parse_required<T>(&self, key: &str, parse: fn(&Value) -> Result<T, Error>) -> Result<Spanned<T>, LocatedError> {
        let node = self
            .parse_optional(key, parse)?
            .ok_or_else(|| (Path::new(), error!(InvalidFile, "`{key}` is missing", key = key)))?;
        Ok(Spanned { key: key.into(), node })
    }

    fn parse_argument(&self, key: &str) -> Result<Argument, LocatedError> {
        Ok(self.parse_optional(key, Formula::from_toml)?.map(|node| Spanned { key: key.into(), node }))
    }

    fn parse_arm(&self, key: &str) -> Arm {
        self.0.get(key).map(|value| Box::new(Spanned { key: key.into(), node: parse_effect(value) }))
    }
}

fn parse_name(value: &Value) -> Result<String, Error> {
    value
        .as_str()
        .map(String::from)
        .ok_or_else(|| error!(InvalidFile, "this should be a name in quotes, not a {found}", found = value.type_str()))
}

fn parse_template(value: &Value) -> Result<TextTemplate, Error> {
    value.clone().try_into().map_err(|error: toml::de::Error| Error::new(ErrorKind::InvalidFile, error.message()))
}

fn parse_restart_policy(value: &Value) -> Result<RestartPolicy, Error> {
    match parse_name(value)?.as_str() {
        "later" => Ok(RestartPolicy::KeepLater),
        "sooner" => Ok(RestartPolicy::KeepEarlier),
        other => Err(Error::unknown_name("`keep` policy called", other, ["later", "sooner"])),
    }
}

fn parse_fields(value: &Value) -> Result<Vec<Spanned<Formula>>, Error> {
    let fields = value.as_table().ok_or_else(|| error!(InvalidFile, "`with` takes fields, as in `{{ power = 2 }}`"))?;
    fields.iter().map(|(key, value)| Ok(Spanned { key: key.clone(), node: Formula::from_toml(value)? })).collect()
}
