//! The type of a value.

/// The type that an integer value represents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// A plain number.
    #[default]
    Number,
    /// No or yes, as 0 or 1.
    Flag,
    /// Seconds.
    Duration,
    /// An entry of the list at this index in [`Game::lists`](super::Game::lists), from 0. A negative value is none.
    Choice(usize),
}
