//! The pack sections that define a sheet: tracks, formulas, statuses, records, alerts and measures.

use schemars::JsonSchema;
use serde::Deserialize;

use super::text::CollectText;
use super::{Effect, Formula, Map, OptionSpec, TextTemplate, TimerSpec};
use crate::pack::Options;

parts! {
    /// A number on a sheet.
    TrackSpec {
        /// Its name for people.
        label: Option<String>,
        /// The label for exactly one.
        one: Option<String>,
        /// Help for its option.
        about: String,
        /// Other names that find it.
        aliases: Vec<String>,
        /// `number`, `flag`, `duration` or a list's name.
        #[serde(rename = "type")]
        kind: Option<String>,
        /// A new character's value, which may be dice. 0 if not given.
        start: Option<Formula>,
        /// Where it stops falling. 0 if not given.
        min: Option<Formula>,
        /// Where it stops rising.
        max: Option<Formula>,
        /// The value at which something happens, for a gauge.
        limit: Option<Formula>,
        /// What the player believes it to be.
        seems: Option<Formula>,
        /// A track for `seems` to subtract. It gains each loss that `min` stops while the player believes in more.
        concealed_loss: Option<String>,
        /// Whether it may be given when a character is made.
        ask: bool,
        /// Whether the player knows it. Otherwise it is secret.
        known: bool,
        /// Whether accounts tell how much of a loss went past its `min`.
        overflows: bool,
        /// Whether a sheet shows it even at zero.
        shown: bool,
        /// Whether it is bookkeeping, which accounts and sheets leave out.
        quiet: bool,
    }

    /// A named expression.
    FormulaSpec {
        /// The expression.
        value: Formula,
        /// Its name for people.
        label: Option<String>,
        /// Put it on sheets, as a `number` or a `modifier`.
        show: Option<Show>,
        /// Whether the player knows it.
        known: bool,
    }

    /// A track that stacks and wears off.
    StatusSpec {
        /// Its name for people.
        label: Option<String>,
        /// Its greatest strength. 1 if not given.
        max: Option<Formula>,
        /// With `false`, a new one replaces the old instead of adding to it.
        stacks: Option<bool>,
        /// How long it lasts; for good if not given.
        lasts: Option<Formula>,
        /// Whether its time waits for `release` before it starts to run.
        held: bool,
        /// With `false`, a held status counts on rolls only once released.
        bites_at_once: Option<Formula>,
        /// What each step of strength adds to formulas.
        modifies: Map<Formula>,
        /// What it is like.
        text: TextTemplate,
        /// What the player is told, if that differs.
        feels: Option<TextTemplate>,
        /// Whether the player is not to know of it.
        secret: bool,
    }

    /// Something that a character can have any number of.
    RecordSpec {
        /// Its name for people.
        label: Option<String>,
        /// The name for several. A scenario's character can start with some under this key.
        plural: Option<String>,
        /// Whether the GM names each one.
        named: bool,
        /// Whether the player knows of a new one.
        known: bool,
        /// Whether its options and fields are secret even where the record is known.
        secret_numbers: bool,
        /// Whether gaining one is an event to stop the clock for.
        milestone: bool,
        /// Whether it is bookkeeping, whose coming and going accounts leave out.
        quiet: bool,
        /// Its numbers that the GM gives, in the action that `adds` it.
        options: Map<OptionSpec>,
        /// Its other numbers, each with its type.
        fields: Map<String>,
        /// Options for the ones that have these names.
        presets: Map<Options>,
        /// What the clock brings to each.
        timers: Map<TimerSpec>,
        /// One line on it for the GM.
        summary: TextTemplate,
        /// One line on it for the player.
        seems: TextTemplate,
        /// What follows when the GM adds one by hand.
        granted: Effect,
        /// What follows when the GM strikes one out.
        struck: Effect,
        /// For each option or field, what follows when the GM changes it. `was` is its previous value.
        adjusted: Map<Effect>,
    }

    /// A state of a sheet that the GM is warned of.
    AlertSpec {
        /// When it holds.
        when: Formula,
        /// What to say.
        text: TextTemplate,
        /// The action that resolves it. If not given, the first that `text` names in backticks.
        action: Option<String>,
        /// Whether the player is told too.
        known: bool,
    }

    /// Something that odds can be asked about.
    MeasureSpec {
        /// Its value.
        value: Formula,
        /// Its name for people.
        label: Option<String>,
        /// Whether it is given when none is asked for.
        default: bool,
    }
}

/// One choice of a list.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct EntrySpec {
    /// Its name for people.
    pub label: Option<String>,
    /// Other names that find it.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Values that rules read, as in `species.ci`. One left out is 0.
    #[serde(flatten)]
    pub values: Map<Formula>,
}

/// How a sheet shows a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Show {
    /// As a plain number.
    Number,
    /// With its sign, and only when it is not zero.
    Modifier,
}

impl CollectText for Show {}

impl CollectText for EntrySpec {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        self.aliases.collect_text(texts);
        self.values.collect_text(texts);
    }
}
