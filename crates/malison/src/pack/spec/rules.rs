//! The pack sections that define behaviour: options, timers, tests, tables, actions and triggers.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::parser::{is_compound_effect, parse_effect};
use super::text::CollectText;
use super::{Effect, Formula, Map, TextTemplate};

parts! {
    /// Something that the GM says when taking an action.
    OptionSpec {
        /// Its name in accounts.
        label: Option<String>,
        /// One line of help.
        about: String,
        /// Other names for it.
        aliases: Vec<String>,
        /// `number`, `flag`, `duration`, `text`, `character`, `numbers`, `bonuses` or a list's name.
        #[serde(rename = "type")]
        kind: Option<String>,
        /// Whether it must be given.
        required: bool,
        /// Its value when not given.
        default: Option<Formula>,
        /// Its value when named with no number.
        bare: Option<i64>,
        /// The least that it may be.
        min: Option<Formula>,
        /// The most that it may be.
        max: Option<Formula>,
    }

    /// Something that the clock brings.
    TimerSpec {
        /// What it brings, in a list of what is due.
        label: Option<TextTemplate>,
        /// What the character does, as in "Elsa …".
        title: Option<TextTemplate>,
        /// Its place within one instant.
        phase: Phase,
        /// The wait when it is started.
        after: Option<Formula>,
        /// The wait, after which it starts again.
        every: Option<Formula>,
        /// It runs by itself while this holds, and stops when it does not.
        #[serde(rename = "while")]
        runs_while: Option<Formula>,
        /// It does nothing unless this holds.
        #[serde(rename = "if")]
        only_if: Option<Formula>,
        /// Whether it may fire in the instant that it starts.
        immediate: bool,
        /// What it does.
        #[serde(rename = "do")]
        effects: Effect,
    }

    /// A roll against a target. Its criticals and rows can read `roll`, `target` and, in rows, `margin`.
    TestSpec {
        /// Its name for people.
        label: Option<String>,
        /// What is rolled. `d100` if not given.
        dice: Option<Formula>,
        /// What the roll must not be over, or what `score` plus the roll must reach.
        target: Formula,
        /// Makes it a test of rolling high.
        score: Option<Formula>,
        /// What the roll counts as.
        counts_as: Option<Formula>,
        /// When it succeeds whatever the margin.
        critical_success: Option<Formula>,
        /// When it fails whatever the margin.
        critical_failure: Option<Formula>,
        /// Words for its results.
        verdicts: Verdicts,
        /// Effects for `success by 0-29`, `failure by 30+`, `critical success` and so on.
        rows: Map<Effect>,
        /// Whether the player sees it.
        known: bool,
    }

    /// Words for a test's results.
    Verdicts {
        /// For a success.
        pass: Option<String>,
        /// For a failure.
        fail: Option<String>,
        /// For a critical success.
        critical_success: Option<String>,
        /// For a critical failure.
        critical_failure: Option<String>,
    }

    /// A roll on a table. Its rows can read `total`.
    TableSpec {
        /// Its name for people.
        label: Option<String>,
        /// What is rolled.
        dice: Formula,
        /// Allows gaps between rows: a total there takes the row below it, or with `false` nothing.
        blanks_fall: Option<Formula>,
        /// Allows rows that no roll reaches.
        spare_rows: bool,
        /// Under each range: a name, a list of effects, or `name`, `symptom`, `note` and `do`.
        #[schemars(with = "Map<Effect>")]
        rows: Map<RowValue>,
        /// Whether the player sees it.
        known: bool,
    }

    /// A row with words.
    RowSpec {
        /// What it is called.
        name: String,
        /// The first sign of it.
        symptom: String,
        /// How it plays.
        note: String,
        /// Text for the GM only. Players never see it.
        secret: String,
        /// What it does.
        #[serde(rename = "do")]
        effects: Option<Effect>,
    }

    /// Something that a GM can do.
    ActionSpec {
        /// One line of help.
        about: String,
        /// What the character does, as in "Elsa …".
        title: Option<TextTemplate>,
        /// The option that needs no name on the command line.
        first: Option<String>,
        /// What the GM says.
        options: Map<OptionSpec>,
        /// An action whose options this one has too.
        borrows: Option<String>,
        /// It starts by adding a record of this kind, and has that kind's options.
        adds: Option<String>,
        /// It acts on the one record of this kind that the GM names.
        on: Option<String>,
        /// It acts on each record of this kind that meets `requires`, or on those that the GM names.
        each: Option<String>,
        /// What must hold for a character to take it.
        requires: Vec<Requirement>,
        /// What happens at once.
        #[serde(rename = "do")]
        effects: Effect,
        /// How far the clock then moves.
        takes: Option<Formula>,
        /// What happens after that.
        then: Effect,
        /// How much longer its outcome takes to settle. Odds at the table look this much further ahead.
        aftermath: Option<Formula>,
        /// Whether a character who is dead, lost or retired can take it too. Only its `do` happens to them.
        even_if_gone: bool,
        /// Another character's part in it.
        also: Option<AlsoSpec>,
    }

    /// What must hold for a character to take an action.
    Requirement {
        /// The condition.
        that: Formula,
        /// Why not, as in "Elsa …".
        #[serde(rename = "else")]
        otherwise: TextTemplate,
    }

    /// Another character's part in an action.
    AlsoSpec {
        /// The option that names them.
        who: String,
        /// The action that they take, with the options that it shares with this one or with its record.
        #[serde(rename = "do")]
        action: String,
        /// Fixed options for that action. The GM cannot give these.
        with: crate::pack::Options,
    }

    /// Effects that follow by themselves.
    TriggerSpec {
        /// They follow this command.
        on: Option<TriggerEvent>,
        /// They follow any change that leaves this true.
        when: Option<Formula>,
        /// What happens.
        #[serde(rename = "do")]
        effects: Effect,
    }
}

/// A timer's place within one instant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// First: points accrue.
    Points,
    /// Second: tests are rolled.
    #[default]
    Tests,
    /// Last: statuses and other effects end.
    Expiries,
}

/// A command that a trigger follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TriggerEvent {
    /// A character is made.
    Add,
    /// The clock is advanced.
    Advance,
    /// The GM adjusts a living character's sheet.
    Adjust,
    /// The GM sets a fate back to `alive`.
    Rescue,
}

impl CollectText for Phase {}

impl CollectText for TriggerEvent {}

/// The value of a table's row.
#[derive(Clone, Debug)]
pub enum RowValue {
    /// A name alone.
    Name(String),
    /// Effects alone.
    Effect(Effect),
    /// A table of text and effects.
    Described(RowSpec),
    /// A value that is none of those.
    Invalid(toml::de::Error),
}

impl<'de> Deserialize<'de> for RowValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match toml::Value::deserialize(deserializer)? {
            toml::Value::String(name) => Self::Name(name),
            value if is_compound_effect(&value) => Self::Effect(parse_effect(&value)),
            value => value.try_into().map_or_else(Self::Invalid, Self::Described),
        })
    }
}

impl CollectText for RowValue {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        match self {
            Self::Name(name) => texts.push(name),
            Self::Effect(effect) => effect.collect_text(texts),
            Self::Described(row) => row.collect_text(texts),
            Self::Invalid(_) => {}
        }
    }
}
