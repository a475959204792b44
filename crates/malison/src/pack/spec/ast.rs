//! The syntax tree of effects. Lowering, the lints and the reference sheet all read it.
//!
//! Names are not yet resolved. A name in a `roll` or on the left of an assignment may contain a `{choice}`.

use super::text::CollectText;
use super::{Formula, TextTemplate};
use crate::Error;
use crate::dice::Syntax;
use crate::engine::{AssignOp, RestartPolicy};

/// A node and its location in its parent.
///
/// The keys from a pack's root to a node form a path, which resolves to a byte span in whichever pack supplied the node.
#[derive(Clone, Debug)]
pub struct Spanned<T> {
    /// The node's key in a form, or its index in a list.
    pub key: String,
    /// The node.
    pub node: T,
}

/// The expression under an optional key of a form.
pub type Argument = Option<Spanned<Formula>>;

/// The effects under an optional key of a form.
pub type Arm = Option<Box<Spanned<Effect>>>;

/// An effect or a list of effects.
#[derive(Clone, Debug)]
pub enum Effect {
    /// A list, in order.
    Sequence(Vec<Spanned<Effect>>),
    /// `rot += d3`.
    Assign {
        /// The track, field or named value.
        target: String,
        /// `=`, `+=` or `-=`.
        operator: AssignOp,
        /// The right-hand side.
        amount: Formula,
    },
    /// `let harm = 2d6`.
    Let {
        /// The new name.
        name: String,
        /// Its value.
        value: Formula,
    },
    /// `cleanse(d3)`.
    Call(Call),
    /// `gain STATUS`.
    Gain(Gain),
    /// `lose STATUS`.
    Lose(String),
    /// `release`.
    Release,
    /// `start TIMER`.
    Start(Start),
    /// `cancel TIMER`.
    Cancel(String),
    /// `remove RECORD`.
    Remove(String),
    /// `reveal RECORD`.
    Reveal(String),
    /// `fate FATE`.
    Fate(String),
    /// `as ROW`.
    AsRow(String),
    /// `roll TABLE`.
    Roll(Roll),
    /// The `test` form.
    Test(Test),
    /// The `if` form.
    If {
        /// The condition.
        condition: Spanned<Formula>,
        /// `then`.
        then: Arm,
        /// `else`.
        otherwise: Arm,
    },
    /// The `repeat` form.
    Repeat {
        /// The number of iterations.
        count: Spanned<Formula>,
        /// `do`.
        body: Arm,
    },
    /// The `add` form.
    Add(Add),
    /// The `each` form.
    Each(Each),
    /// The `overlap` form.
    Overlap(Overlap),
    /// The `apart` form.
    Apart(Arm),
    /// The `secretly` form.
    Secretly(Arm),
    /// The `tell` form.
    Tell {
        /// The message.
        text: Spanned<TextTemplate>,
        /// Whether the player sees it.
        known: Argument,
        /// Whether it stops the clock under `--until-event`.
        milestone: Argument,
    },
    /// The `remind` form.
    Remind {
        /// The message.
        text: Spanned<TextTemplate>,
        /// The action that clears it.
        until: Spanned<String>,
    },
    /// A syntax error. It is reported when the effect is lowered, so that it does not hide other errors.
    Invalid {
        /// The keys from the effect to the invalid value.
        path: Vec<String>,
        /// The error.
        error: Error,
    },
}

impl Default for Effect {
    fn default() -> Self {
        Self::Sequence(Vec::new())
    }
}

/// A call of a procedure.
#[derive(Clone, Debug)]
pub struct Call {
    /// The procedure.
    pub name: String,
    /// Its arguments.
    pub arguments: Vec<Syntax>,
    /// The call as it is written.
    pub source: String,
}

/// Declares the node of a form. Its fields are the form's keys.
macro_rules! forms {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }

        impl CollectText for $name {
            fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
                $(self.$field.collect_text(texts);)*
            }
        }
    )*};
}

forms! {
    /// Gains a status.
    Gain {
        /// The status.
        status: String,
        /// The strength to add.
        strength: Argument,
        /// A duration in place of the status's own.
        lasts: Argument,
        /// The percentage of the duration.
        percent: Argument,
    }

    /// Starts a timer.
    Start {
        /// The timer.
        timer: String,
        /// A wait in place of the timer's own.
        after: Argument,
        /// Which deadline a running timer keeps.
        keep: RestartPolicy,
    }

    /// Rolls on a table.
    Roll {
        /// The table.
        table: String,
        /// The modifier.
        plus: Argument,
        /// The record that takes the row's text.
        describes: Option<String>,
        /// Whether a name that the character has is rerolled.
        fresh: Argument,
    }

    /// Takes a test.
    Test {
        /// The test.
        test: String,
        /// The modifier.
        plus: Argument,
        /// The effects of a success.
        pass: Arm,
        /// The effects of a failure.
        fail: Arm,
    }

    /// Adds a record.
    Add {
        /// The kind of record.
        kind: String,
        /// A name, a text option or a record in scope.
        named: Option<String>,
        /// Whether it is skipped if a record has that name.
        unless_held: Argument,
        /// `with`: the value of each field, keyed by the field.
        fields: Vec<Spanned<Formula>>,
        /// `do`.
        body: Arm,
    }

    /// Iterates over records or numbers.
    Each {
        /// The kind of record, or a `numbers` option.
        subject: String,
        /// The name that the records must have.
        named: Option<String>,
        /// `where`.
        condition: Argument,
        /// `do`.
        body: Arm,
    }

    /// Acts only for the lowest-ranked of the records that overlap in time.
    Overlap {
        /// The records' timer.
        timer: String,
        /// Each record's rank.
        rank: Argument,
        /// What is added to this record's rank.
        plus: Argument,
        /// The duration that this test covers.
        span: Argument,
        /// `do`.
        body: Arm,
    }
}

impl Effect {
    /// Whether it is the empty list.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Sequence(effects) if effects.is_empty())
    }

    /// Every name, expression and message in it.
    pub fn list_text(&self) -> Vec<&str> {
        let mut texts = Vec::new();
        self.collect_text(&mut texts);
        texts
    }
}

impl<T: CollectText> CollectText for Spanned<T> {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        self.node.collect_text(texts);
    }
}

impl CollectText for RestartPolicy {}

impl CollectText for Effect {
    fn collect_text<'a>(&'a self, texts: &mut Vec<&'a str>) {
        let children: &[&dyn CollectText] = match self {
            Self::Sequence(effects) => &[effects],
            Self::Assign { target: name, amount: value, .. } | Self::Let { name, value } => &[name, value],
            Self::Call(call) => &[&call.source],
            Self::Gain(gain) => &[gain],
            Self::Start(start) => &[start],
            Self::Roll(roll) => &[roll],
            Self::Test(test) => &[test],
            Self::Add(add) => &[add],
            Self::Each(each) => &[each],
            Self::Overlap(overlap) => &[overlap],
            Self::Lose(name) | Self::Cancel(name) | Self::Remove(name) | Self::Reveal(name) | Self::Fate(name) => {
                &[name]
            }
            Self::If { condition, then, otherwise } => &[condition, then, otherwise],
            Self::Repeat { count, body } => &[count, body],
            Self::Apart(body) | Self::Secretly(body) => &[body],
            Self::Tell { text, known, milestone } => &[text, known, milestone],
            Self::Remind { text, until } => &[text, until],
            Self::Release | Self::AsRow(_) | Self::Invalid { .. } => &[],
        };
        children.iter().for_each(|&child| child.collect_text(texts));
    }
}
