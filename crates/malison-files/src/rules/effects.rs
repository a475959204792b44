//! Describes a pack's effects in English.

use itertools::Itertools;
use malison::dice::Syntax;
use malison::engine::{AssignOp, Kind, RestartPolicy};
use malison::pack::spec::ast::{Add, Argument, Arm, Call, Effect, Gain, Roll, Start};
use malison::pack::spec::parse_signature;

use super::formatter::{RuleFormatter, capitalize_first, humanize_key};
use crate::escape::escape_markdown_line;

/// A clause longer than this many bytes is rendered as a nested list.
const MAX_INLINE_LENGTH: usize = 110;

/// One step of a rule, with its nested steps.
pub struct Clause {
    pub text: String,
    pub children: Vec<Clause>,
}

impl From<String> for Clause {
    fn from(text: String) -> Self {
        Self { text, children: Vec::new() }
    }
}

impl Clause {
    /// Returns `None` if `children` is empty.
    pub fn with_children(text: impl Into<String>, children: Vec<Self>) -> Option<Self> {
        (!children.is_empty()).then(|| Self { text: text.into(), children })
    }

    /// Whether the clause can be formatted on one line without parentheses.
    fn is_simple(&self) -> bool {
        matches!(&self.children[..], [child] if child.children.is_empty())
    }

    fn format_inline(&self) -> String {
        match &self.children[..] {
            [] => self.text.clone(),
            [child] if child.children.is_empty() => format!("{}, {}", self.text, child.text),
            children => format!("{} ({})", self.text, children.iter().map(Self::format_inline).join("; ")),
        }
    }
}

/// Formats `clauses` as one sentence.
pub fn format_sentence(clauses: &[Clause]) -> String {
    let text = capitalize_first(&clauses.iter().map(Clause::format_inline).join("; "));
    match text.chars().last() {
        None => "Nothing.".into(),
        Some('”') => text,
        Some(_) => text + ".",
    }
}

/// Formats `clauses` as a Markdown list, indented by `depth` levels.
pub fn format_list(clauses: &[Clause], depth: usize) -> String {
    let format_item = |clause: &Clause| {
        let (text, children) = match clause.format_inline() {
            line if clause.children.is_empty() || clause.is_simple() && line.len() <= MAX_INLINE_LENGTH => {
                (line, String::new())
            }
            _ => (format!("{}:", clause.text), format_list(&clause.children, depth + 1)),
        };
        format!("{}- {}\n{children}", "  ".repeat(depth), escape_markdown_line(&capitalize_first(&text)))
    };
    clauses.iter().map(format_item).collect()
}

impl RuleFormatter<'_> {
    pub fn describe_effect(&self, effect: &Effect) -> Vec<Clause> {
        let build_nested = |text: String, body: &Arm| Clause { text, children: self.describe_arm(body) };
        let clause = match effect {
            Effect::Sequence(items) => return items.iter().flat_map(|item| self.describe_effect(&item.node)).collect(),
            Effect::If { condition, then, otherwise } => {
                let condition = self.format_expression(condition.node.text());
                let then = Clause::with_children(format!("if {condition}"), self.describe_arm(then));
                let else_text = if then.is_some() { "otherwise".into() } else { format!("unless {condition}") };
                return then
                    .into_iter()
                    .chain(Clause::with_children(else_text, self.describe_arm(otherwise)))
                    .collect();
            }
            Effect::Call(call) => return self.describe_call(call),
            Effect::Invalid { .. } => return Vec::new(),
            Effect::Assign { target, operator, amount } => {
                self.describe_change(target, *operator, amount.text()).into()
            }
            Effect::Let { name, value } if self.is_condition(value.text()) => {
                format!("note as “{}” whether {}", humanize_key(name), self.format_expression(value.text())).into()
            }
            Effect::Let { name, value } => {
                format!("let “{}” be {}", humanize_key(name), self.format_expression(value.text())).into()
            }
            Effect::Gain(gain) => self.describe_gain(gain).into(),
            Effect::Lose(status) => format!("lose {}", self.get_display_name(status)).into(),
            Effect::Release => String::from("held effects start to wear off").into(),
            Effect::Start(start) => self.describe_start(start).into(),
            Effect::Cancel(timer) => format!("cancel the “{}” timer", humanize_key(timer)).into(),
            Effect::Remove(kind) => format!("remove the {}", humanize_key(kind)).into(),
            Effect::Reveal(kind) => format!("the player learns of the {}", humanize_key(kind)).into(),
            Effect::Fate(key) => format!("the character is {}", self.get_fate_label(key)).into(),
            Effect::AsRow(row) => format!("as for {row}").into(),
            Effect::Roll(Roll { table, plus, fresh, .. }) => {
                let reroll = if is_enabled(fresh) { ", rerolling a repeat" } else { "" };
                let modifier = self.describe_argument(", adding ", plus, "");
                format!("roll on the {} table{modifier}{reroll}", self.get_table_label(table)).into()
            }
            Effect::Test(test) => Clause {
                text: self.get_test_label(&test.test) + &self.describe_argument(" with ", &test.plus, " added"),
                children: [("if passed", &test.pass), ("if failed", &test.fail)]
                    .into_iter()
                    .filter_map(|(text, arm)| Clause::with_children(text, self.describe_arm(arm)))
                    .collect(),
            },
            Effect::Repeat { count, body } => {
                build_nested(format!("repeat {} times", self.format_operand(count.node.text())), body)
            }
            Effect::Add(add) => build_nested(self.describe_addition(add), &add.body),
            Effect::Each(each) => {
                let name_text =
                    each.named.iter().map(|name| format!(" named as the {}", self.format_expression(name))).join("");
                let condition = self.describe_argument(" where ", &each.condition, "");
                build_nested(format!("for each {}{name_text}{condition}", humanize_key(&each.subject)), &each.body)
            }
            Effect::Overlap(overlap) => {
                build_nested("unless a worse exposure is tested for the same time".into(), &overlap.body)
            }
            Effect::Apart(body) => build_nested("as an exposure of its own".into(), body),
            Effect::Secretly(body) => build_nested("in secret".into(), body),
            Effect::Tell { text, known, .. } => format!(
                "tell the {} “{}”",
                if is_enabled(known) { "player" } else { "GM" },
                self.format_template(&text.node)
            )
            .into(),
            Effect::Remind { text, .. } => format!("remind the GM “{}”", self.format_template(&text.node)).into(),
        };
        vec![clause]
    }

    fn describe_arm(&self, arm: &Arm) -> Vec<Clause> {
        arm.as_ref().map_or(Vec::new(), |arm| self.describe_effect(&arm.node))
    }

    /// Formats `argument` between `prefix` and `suffix`, or returns an empty string if it is absent.
    fn describe_argument(&self, prefix: &str, argument: &Argument, suffix: &str) -> String {
        argument
            .iter()
            .map(|formula| format!("{prefix}{}{suffix}", self.format_expression(formula.node.text())))
            .collect()
    }

    fn describe_change(&self, key: &str, operator: AssignOp, amount: &str) -> String {
        let game = &self.ruleset.game;
        let label = match game.find_track(key) {
            Some(slot) if amount == "1" => game.tracks[slot].singular_label.clone(),
            _ => self.format_text(&self.get_display_name(key)),
        };
        let format_delta = |sign: char, verb: &str| match self.format_expression(amount) {
            simple_amount if simple_amount.chars().all(|c| c.is_ascii_digit() || c == 'd') => {
                format!("{sign}{simple_amount} {label}")
            }
            amount => format!("{verb} {label} by {amount}"),
        };
        match (operator, self.get_kind(key), amount) {
            (AssignOp::Add, ..) => format_delta('+', "raise"),
            (AssignOp::Subtract, ..) => format_delta('−', "lower"),
            (_, Some(Kind::Flag), "1" | "true") => format!("mark “{label}”"),
            (_, Some(Kind::Flag), "0" | "false") => format!("clear “{label}”"),
            _ => format!("set {} to {}", self.format_text(&self.get_display_name(key)), self.format_expression(amount)),
        }
    }

    fn describe_gain(&self, gain: &Gain) -> String {
        format!("gain {}", self.get_display_name(&gain.status))
            + &self.describe_argument(" at strength ", &gain.strength, "")
            + &self.describe_argument(" for ", &gain.lasts, "")
            + &self.describe_argument(" (‹", &gain.percent, "›% of the usual span)")
    }

    fn describe_start(&self, start: &Start) -> String {
        let policy_text = match start.keep {
            RestartPolicy::Replace => "",
            RestartPolicy::KeepLater => ", keeping the later end",
            RestartPolicy::KeepEarlier => ", keeping the sooner end",
        };
        format!(
            "start the “{}” timer{}{policy_text}",
            humanize_key(&start.timer),
            self.describe_argument(", due in ", &start.after, "")
        )
    }

    fn describe_addition(&self, add: &Add) -> String {
        let mut fields = add.fields.iter().map(|field| match field.node.text() {
            "true" => format!(", {}", humanize_key(&field.key)),
            value => format!(", with {} {}", humanize_key(&field.key), self.format_operand(value)),
        });
        let name_text = add.named.iter().map(|name| format!(" named “{name}”")).join("");
        let condition = self.describe_argument(", if not held already (", &add.unless_held, ")");
        format!("a new {}{name_text}{}{condition}", humanize_key(&add.kind), fields.join(""))
    }

    /// A simple procedure is inlined. Any other is marked as described elsewhere.
    fn describe_call(&self, Call { name, arguments, source }: &Call) -> Vec<Clause> {
        let procedure = self.ruleset.pack().procedures.iter().rfind(|(key, _)| parse_signature(key).0 == name);
        let bindings = procedure.into_iter().flat_map(|(key, _)| parse_signature(key).1).zip(arguments.iter().cloned());
        if let Some((_, body)) = procedure.filter(|(key, body)| is_inlined(key, body)) {
            return Self { ruleset: self.ruleset, bindings: bindings.collect() }.describe_effect(body);
        }
        // An argument of 0 is treated as omitted.
        let descriptions = bindings.filter(|(_, argument)| *argument != Syntax::Number(0));
        let mut descriptions =
            descriptions.map(|(name, argument)| match (humanize_key(name), self.format_syntax(&argument, source)) {
                (name, value) if name == value => name,
                (name, value) => format!("{name}: {value}"),
            });
        vec![match descriptions.join(", ") {
            descriptions if descriptions.is_empty() => format!("{}†", humanize_key(name)).into(),
            descriptions => format!("{}† ({descriptions})", humanize_key(name)).into(),
        }]
    }
}

fn is_enabled(flag: &Argument) -> bool {
    flag.as_ref().is_some_and(|flag| flag.node.text() != "false")
}

/// Whether the procedure `key` needs no entry of its own: its `body` is one line that calls no other, and uses each parameter.
pub fn is_inlined(key: &str, body: &Effect) -> bool {
    use Effect::{AsRow, Assign, Cancel, Fate, Let, Lose, Remove, Reveal};
    let is_one_line = matches!(
        body,
        Assign { .. }
            | Let { .. }
            | Lose(_)
            | Cancel(_)
            | Remove(_)
            | Reveal(_)
            | Fate(_)
            | AsRow(_)
            | Effect::Gain(Gain { strength: None, lasts: None, percent: None, .. })
            | Effect::Start(Start { after: None, keep: RestartPolicy::Replace, .. })
            | Effect::Roll(Roll { plus: None, describes: None, fresh: None, .. })
    );
    is_one_line
        && parse_signature(key).1.iter().all(|parameter| body.list_text().iter().any(|text| text.contains(parameter)))
}
