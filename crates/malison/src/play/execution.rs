//! The result of a command.

use itertools::Itertools;

use super::{EventGroup, Party};
use crate::{Error, error};

/// The result of a command.
#[derive(Clone, Debug)]
pub struct Execution {
    /// The party after it.
    pub party: Party,
    /// The event groups, in order.
    pub event_groups: Vec<EventGroup>,
    /// The preset faces that no roll used.
    pub unused_faces: Vec<String>,
    /// The answers that no roll asked for.
    pub unused_answers: Vec<String>,
}

impl Execution {
    /// Fails if any input dice are unused: the GM expected other rolls, so the result is not the intended one.
    pub fn check_dice_used(&self) -> Result<(), Error> {
        match self.unused_faces.iter().chain(&self.unused_answers).join(", ") {
            unused if unused.is_empty() => Ok(()),
            unused => Err(error!(
                InvalidInput,
                "more dice were given than the action rolls; left over: {unused}",
                unused = unused
            )),
        }
    }
}
