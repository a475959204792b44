//! Formats a pack's names and expressions in English.

use itertools::Itertools;
use malison::dice::{DiceRoll, Operator, Syntax};
use malison::engine::{Field, Kind, RecordKind};
pub use malison::formatting::capitalize_first;
use malison::pack::spec::{self, Show, TextTemplate};
use malison::pack::{Ruleset, Value};

/// Formats one ruleset's names, expressions and effects in English.
#[derive(Clone)]
pub struct RuleFormatter<'a> {
    pub ruleset: &'a Ruleset,
    /// The parameter bindings of the procedure being inlined.
    pub bindings: Vec<(&'a str, Syntax)>,
}

/// Operator precedence, lowest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Conditional,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Atom,
}

pub fn humanize_key(key: &str) -> String {
    key.replace(['_', '-', '.'], " ")
}

impl<'a> RuleFormatter<'a> {
    pub fn new(ruleset: &'a Ruleset) -> Self {
        Self { ruleset, bindings: Vec::new() }
    }

    pub fn get_fate_label(&self, key: &'a str) -> &'a str {
        let game = &self.ruleset.game;
        game.find_fate(key).map_or(key, |fate| game.get_fate(fate).label())
    }

    pub fn get_table_label(&self, key: &str) -> String {
        let label = self.ruleset.pack().tables.get(key).and_then(|table| table.label.clone());
        label.unwrap_or_else(|| self.format_text(&humanize_key(key)))
    }

    pub fn get_test_label(&self, key: &str) -> String {
        let label = self.ruleset.pack().tests.get(key).and_then(|test| test.label.clone());
        let label = label.unwrap_or_else(|| humanize_key(key));
        if ["test", "check", "roll"].iter().any(|word| label.ends_with(word)) { label } else { format!("{label} test") }
    }

    /// Returns the display name of a track, formula, setting, option or field.
    pub fn get_display_name(&self, name: &str) -> String {
        let (game, pack, name) = (&self.ruleset.game, self.ruleset.pack(), name.trim_start_matches("own."));
        match (game.find_track(name), pack.formulas.get(name), pack.settings.get(name)) {
            (Some(slot), ..) => game.tracks[slot].label.clone(),
            (_, Some(formula), _) => match (&formula.0.label, formula.0.show) {
                (Some(label), Some(Show::Modifier)) => format!("the modifier to {label}"),
                (label, _) => label.clone().unwrap_or_else(|| humanize_key(name)),
            },
            (.., Some(setting)) => format!("{} ({})", humanize_key(name), format_setting_value(&setting.value)),
            _ => match self.find_field(name) {
                Some((kind, field)) if field.kind != Kind::Flag => {
                    format!("the {}’s {}", kind.label.to_lowercase(), field.label)
                }
                _ => humanize_key(name),
            },
        }
    }

    fn find_field(&self, name: &str) -> Option<(&'a RecordKind, &'a Field)> {
        let (game, (kind, key)) = (&self.ruleset.game, name.split_once('.')?);
        let kind = &game.records[game.find_record_kind(kind)?];
        Some((kind, kind.fields.iter().find(|field| field.key == key)?))
    }

    /// Returns the value type of the track or field `name`.
    pub fn get_kind(&self, name: &str) -> Option<Kind> {
        let game = &self.ruleset.game;
        game.find_track(name).map(|slot| game.tracks[slot].kind).or_else(|| Some(self.find_field(name)?.1.kind))
    }

    /// Whether the expression `text` is boolean rather than numeric.
    pub fn is_condition(&self, text: &str) -> bool {
        text.parse().is_ok_and(|syntax| {
            (Precedence::Or..=Precedence::Comparison).contains(&self.format_with_precedence(&syntax, text).0)
        })
    }

    /// Formats `syntax`, a subexpression of `source`.
    pub fn format_syntax(&self, syntax: &Syntax, source: &str) -> String {
        self.format_with_precedence(syntax, source).1
    }

    /// Formats the expression `text`.
    pub fn format_expression(&self, text: &str) -> String {
        self.parse_and_format(Precedence::Conditional, text)
    }

    /// Formats the expression `text`, in parentheses unless it is an atom.
    pub fn format_operand(&self, text: &str) -> String {
        self.parse_and_format(Precedence::Atom, text)
    }

    fn parse_and_format(&self, precedence: Precedence, text: &str) -> String {
        text.parse().map_or_else(|_| text.into(), |syntax| self.format_with_min_precedence(precedence, &syntax, text))
    }

    /// Formats `text`, replacing each `{expr}` placeholder with a description of the unevaluated expression.
    pub fn format_text(&self, text: &str) -> String {
        let mut segments = text.split('{');
        let first = segments.next().unwrap_or_default().to_owned();
        segments.fold(first, |output, segment| {
            let (expression, suffix) = segment.split_once('}').unwrap_or(("", segment));
            format!("{output}‹{}›{suffix}", self.format_expression(expression.trim_end_matches(":+")))
        })
    }

    pub fn format_template(&self, words: &TextTemplate) -> String {
        let format_variant = |variant: &spec::TemplateVariant| match &variant.when {
            Some(when) => format!("If {}: {}", self.format_expression(when.text()), self.format_text(&variant.text)),
            None => format!("Otherwise: {}", self.format_text(&variant.text)),
        };
        match words {
            TextTemplate::One(text) => self.format_text(text),
            TextTemplate::Several(variants) => variants.iter().map(format_variant).join(" "),
        }
    }

    fn format_with_min_precedence(&self, min_precedence: Precedence, syntax: &Syntax, source: &str) -> String {
        match self.format_with_precedence(syntax, source) {
            (precedence, text) if precedence < min_precedence => format!("({text})"),
            (_, text) => text,
        }
    }

    fn format_with_precedence(&self, syntax: &Syntax, source: &str) -> (Precedence, String) {
        let format_child = |precedence, syntax| self.format_with_min_precedence(precedence, syntax, source);
        match syntax {
            Syntax::Number(number) => (Precedence::Atom, number.to_string()),
            Syntax::Roll(DiceRoll::Plain(dice)) => (Precedence::Atom, dice.to_string()),
            Syntax::Roll(DiceRoll::Exploding(dice)) => (Precedence::Atom, format!("an exploding {dice}")),
            Syntax::Roll(DiceRoll::Open(sides)) => (Precedence::Atom, format!("an open d{sides}")),
            Syntax::Name(name) => match self.bindings.iter().find(|(parameter, _)| parameter == name) {
                Some((_, argument)) => Self::new(self.ruleset).format_with_precedence(argument, ""),
                None => (Precedence::Atom, self.get_display_name(name)),
            },
            Syntax::Literal(word) => (Precedence::Atom, humanize_key(word)),
            Syntax::Duration(count, unit) => {
                (Precedence::Atom, format!("{} {unit}", format_child(Precedence::Atom, count)))
            }
            Syntax::Labelled(inner, _) => self.format_with_precedence(inner, source),
            Syntax::Binary(Operator::Subtract, zero, right) if **zero == Syntax::Number(0) => {
                (Precedence::Atom, format!("−{}", format_child(Precedence::Atom, right)))
            }
            Syntax::Binary(Operator::Equal, left, zero) if **zero == Syntax::Number(0) && is_negation(left, source) => {
                let operand = format_child(Precedence::Sum, left);
                let negation = operand.strip_suffix(" is given").map(|option| format!("{option} is not given"));
                (Precedence::Comparison, negation.unwrap_or_else(|| format!("not {operand}")))
            }
            Syntax::Binary(operator, left, right) => {
                let (precedence, right_precedence, word) = describe_operator(*operator);
                (
                    precedence,
                    format!("{} {word} {}", format_child(precedence, left), format_child(right_precedence, right)),
                )
            }
            Syntax::Call(function, arguments) if function == "reveal" && arguments.len() == 1 => {
                self.format_with_precedence(&arguments[0], source)
            }
            Syntax::Call(function, arguments) => {
                let operands = arguments.iter().map(|argument| format_child(Precedence::Or, argument)).collect_vec();
                match (function.as_str(), &operands[..]) {
                    ("if", [condition, if_true, if_false]) => {
                        (Precedence::Conditional, format!("{if_true} if {condition}, else {if_false}"))
                    }
                    ("min", [a, b]) => (Precedence::Atom, format!("the lesser of ({a}, {b})")),
                    ("max", [a, b]) => (Precedence::Atom, format!("the greater of ({a}, {b})")),
                    ("open", [die]) => (Precedence::Sum, format!("an exploding {die} − an exploding {die}")),
                    ("given", [option]) => (Precedence::Atom, format!("“{option}” is given")),
                    ("left", [timer]) => (Precedence::Atom, format!("the time until {timer}")),
                    ("count", [kind]) => (Precedence::Atom, format!("the {kind} count")),
                    ("sum", [kind, expression]) => {
                        (Precedence::Atom, format!("the total, over each {kind}, of ({expression})"))
                    }
                    ("least", [kind, expression]) => {
                        (Precedence::Atom, format!("the least, over each {kind}, of ({expression})"))
                    }
                    _ => (Precedence::Atom, format!("{} ({})", humanize_key(function), operands.join(", "))),
                }
            }
        }
    }
}

/// Formats a setting's value, with flags as `on` or `off`.
pub fn format_setting_value(value: &Value) -> String {
    match value {
        Value::Flag(is_enabled) => if *is_enabled { "on" } else { "off" }.into(),
        value => value.to_string(),
    }
}

/// The parser desugars `not a` to `a == 0`, so only `source` distinguishes the two.
fn is_negation(operand: &Syntax, source: &str) -> bool {
    match operand {
        Syntax::Name(name) | Syntax::Call(name, _) => source.contains(&format!("not {name}")),
        _ => source.contains("not ("),
    }
}

/// Returns the precedence of `operator`, the minimum precedence of its right operand, and its English text.
fn describe_operator(operator: Operator) -> (Precedence, Precedence, &'static str) {
    let build_comparison = |word| (Precedence::Comparison, Precedence::Sum, word);
    match operator {
        Operator::Or => (Precedence::Or, Precedence::And, "or"),
        Operator::And => (Precedence::And, Precedence::Comparison, "and"),
        Operator::Equal => build_comparison("is"),
        Operator::NotEqual => build_comparison("is not"),
        Operator::Less => build_comparison("is under"),
        Operator::LessOrEqual => build_comparison("is at most"),
        Operator::Greater => build_comparison("is over"),
        Operator::GreaterOrEqual => build_comparison("is at least"),
        Operator::Min => build_comparison("up to"),
        Operator::Max => build_comparison("but at least"),
        Operator::Add => (Precedence::Sum, Precedence::Product, "+"),
        Operator::Subtract => (Precedence::Sum, Precedence::Product, "−"),
        Operator::Multiply => (Precedence::Product, Precedence::Atom, "×"),
        Operator::Divide => (Precedence::Product, Precedence::Atom, "÷"),
        Operator::Remainder => (Precedence::Product, Precedence::Atom, "modulo"),
    }
}
