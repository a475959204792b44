//! Compiled rules, and their effects on a sheet.
//!
//! An [`Op`] draws at most one random number and then updates the sheet deterministically. Play rolls the dice of that
//! draw, the solver enumerates its results, and the simulator samples it; all three then call the same [`Op::apply`].

mod access;
mod effect;
mod expr;
mod fate;
mod game;
mod kind;
mod names;
mod overlap;
mod render;
mod sheet;
mod sum;
mod table;
mod test;
mod text;

pub use access::{Access, Var};
pub use effect::{AssignOp, Block, Change, ControlFlow, Effect, Location, Op, RestartPolicy, TimerStart};
pub use expr::{Cursor, Expr, Fold, NameSource};
pub use fate::{Fate, FateId};
pub use game::{Alert, DerivedValue, Entry, Field, Game, List, Measure, RecordKind, Status, TimerKind, Track};
pub use kind::Kind;
pub use names::{format_reference, parse_reference, validate_name};
pub use overlap::Overlap;
pub use sheet::{Description, DynamicState, EntityId, Record, Sheet, Timer};
pub use sum::Sum;
pub use table::{Row, Table};
pub use test::{Critical, Test};
pub use text::{Part, Text};

/// The index of a number on a sheet: a track or, after the tracks, a rule's local variable.
pub type Slot = usize;
/// A kind of record, by its index in [`Game::records`].
pub type RecordKindId = usize;
/// A kind of timer, by its index in [`Game::timers`]. At equal timestamps, lower indexes fire first.
pub type TimerId = usize;
