//! A pack as it is written. The comments here are the help that editors show, through the JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

/// What a pack says of itself.
#[derive(Clone, Debug, Default, Deserialize, serde::Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Header {
    /// Its name in commands.
    pub name: String,
    /// The game that it adds to or begins. Without one, it lies under or over every game.
    pub game: Option<String>,
    /// One line on what it does.
    #[serde(default)]
    pub about: String,
    /// Whose rules these are.
    #[serde(default)]
    pub credit: String,
    /// The terms on which it may be shared.
    #[serde(default)]
    pub licence: String,
}

/// Declares a part of a pack: every key is optional, and none but those listed is allowed.
macro_rules! parts {
    ($($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name { $($(#[$meta])* pub $field: $type,)* }

        impl $crate::pack::spec::text::CollectText for $name {
            fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
                $(if !(self.$field.is_plain_string() && $crate::pack::spec::text::HELP_KEYS.contains(&stringify!($field))) {
                    self.$field.collect_text(texts);
                })*
            }
        }
    )*};
}

pub mod ast;
mod parser;
mod rules;
mod schema;
mod sheet;
mod text;
mod values;

pub use ast::Effect;
pub use parser::parse_signature;
pub(super) use parser::parse_statement;
pub use rules::*;
pub use schema::generate_schema;
pub use sheet::*;
pub(super) use text::CollectText;
pub use values::{Formula, Shorthand, TemplateVariant, TextTemplate};

type Map<T> = IndexMap<String, T>;

parts! {
    /// The rules of one game, or a change to them.
    Pack {
        /// The game as a whole.
        game: GameSpec,
        /// Units of time, each made of those before it. `second` is given.
        time: Map<Formula>,
        /// Numbers and switches that a house rule may change.
        settings: Map<Setting>,
        /// Choices, such as species. An entry's keys other than `label` and `aliases` are values that rules read.
        lists: Map<Map<EntrySpec>>,
        /// The numbers on a sheet.
        tracks: Map<TrackSpec>,
        /// Options for making a character that are not tracks.
        character: Map<OptionSpec>,
        /// Named expressions.
        formulas: Map<Shorthand<FormulaSpec>>,
        /// Tracks that stack and wear off.
        statuses: Map<StatusSpec>,
        /// Things that a character can have any number of.
        records: Map<RecordSpec>,
        /// What the clock brings.
        timers: Map<TimerSpec>,
        /// Rolls against a target.
        tests: Map<TestSpec>,
        /// Rolls on a table.
        tables: Map<TableSpec>,
        /// Named effects. A name such as `"harm(amount)"` takes values.
        procedures: Map<Effect>,
        /// What a GM can do. Each becomes a command, a scenario step and a form.
        actions: Map<ActionSpec>,
        /// Effects that follow by themselves.
        triggers: Map<TriggerSpec>,
        /// How a character's story can end: a condition, or a `value` and a `label`.
        fates: Map<Shorthand<FateSpec>>,
        /// States of a sheet that the GM is warned of.
        alerts: Map<AlertSpec>,
        /// What odds can be asked about, besides `fate`. Every game has `mutated`.
        measures: Map<Shorthand<MeasureSpec>>,
    }

    /// The game as a whole.
    GameSpec {
        /// Its name for people.
        label: String,
        /// The time that statuses last is rounded down to this.
        tick: Option<Formula>,
        /// The action that odds at the table count as coming last, for each who can then take it.
        reckoning: Option<String>,
        /// The action that is offered first. If not given, `expose` if the game has it, or else its first action.
        main_action: Option<String>,
        /// How far ahead one `overlap` test can cover another. If not given, a turn if the game has one, or else a minute.
        overlap_window: Option<Formula>,
    }

    /// A way in which a character's story can end.
    FateSpec {
        /// When a character meets it. Without this, only the `fate` effect or the GM brings it.
        value: Option<Formula>,
        /// The words that complete "Elsa is …".
        label: Option<String>,
    }

    /// A number or switch that a house rule may change.
    Setting {
        /// Its value.
        value: super::options::Value,
        /// `number`, `flag`, `duration` or a list's name.
        #[serde(rename = "type")]
        kind: Option<String>,
        /// The least that it may be.
        min: Option<Formula>,
        /// The most that it may be.
        max: Option<Formula>,
        /// Whether it settles a point that the rule text leaves open or optional.
        switch: bool,
        /// One line on what it does.
        about: String,
    }
}
