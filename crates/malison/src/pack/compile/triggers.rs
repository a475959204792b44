//! The trigger-insertion pass: fate checks, `when` triggers and `while` timers.
//!
//! Each is lowered once, and appended to just those actions and timers that can change what it depends on.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::engine::{Access, Block, Effect, Game, Op, Var};
use crate::error;
use crate::pack::action::CompiledAction;
use crate::pack::location::{LocatedError, Path};

/// A lowered rule that runs when something that it depends on may have changed.
#[derive(Clone, Debug)]
pub struct Trigger {
    pub path: Path,
    pub dependencies: BTreeSet<Var>,
    /// The writes of `block` that can activate a later trigger.
    pub writes: BTreeSet<Var>,
    pub block: Block,
    /// The number of effects and terms in `block`.
    pub size: usize,
}

/// All the triggers of a game, in the order that they run.
#[derive(Clone, Debug)]
pub struct Triggers {
    pub fate_checks: Arc<[Trigger]>,
    /// The `when` triggers, and then the `while` timers.
    pub conditional: Vec<Trigger>,
}

/// The `triggers` that depend on `written`, or on what an earlier selected trigger writes.
pub fn select_triggers(triggers: &[Trigger], mut written: BTreeSet<Var>) -> Vec<&Trigger> {
    let is_activated = |trigger: &&Trigger| {
        let is_activated = !trigger.dependencies.is_disjoint(&written);
        written.extend(trigger.writes.iter().filter(|_| is_activated));
        is_activated
    };
    triggers.iter().filter(is_activated).collect()
}

pub fn join_triggers<'a>(triggers: impl IntoIterator<Item = &'a Trigger>) -> Block {
    triggers.into_iter().flat_map(|trigger| trigger.block.iter().cloned()).collect()
}

/// What `block` writes outside the rows of its rolls, after which fate has been checked already.
fn list_writes_outside_rows(block: &[Effect]) -> BTreeSet<Var> {
    let mut writes = BTreeSet::new();
    for effect in block.iter().filter(|effect| !matches!(effect.op, Op::Test(_) | Op::Table(_))) {
        writes.extend(Access::from_op(&effect.op).writes);
        writes.extend(effect.arms.iter().flat_map(|arm| list_writes_outside_rows(arm)));
    }
    writes
}

impl Triggers {
    /// The triggers that follow `block`. `fired_timer` is the timer whose handler it is.
    fn select_for_block(&self, block: &[Effect], fired_timer: Option<Var>) -> Vec<&Trigger> {
        let mut written = Access::from_block(block).writes;
        written.extend(fired_timer);
        let conditional = select_triggers(&self.conditional, written);
        let conditional_writes =
            conditional.iter().flat_map(|trigger| list_writes_outside_rows(&trigger.block)).collect();
        let checks_before = select_triggers(&self.fate_checks, list_writes_outside_rows(block));
        [checks_before, conditional, select_triggers(&self.fate_checks, conditional_writes)].concat()
    }

    /// Appends the triggers to a game's timers and to `on_advance`. It fails if they add more than `max_size`.
    pub fn insert_into_game(&self, game: &mut Game, max_size: usize) -> Result<(), LocatedError> {
        game.triggers = join_triggers(&self.conditional);
        let handlers = game.timers.iter_mut().enumerate().map(|(id, timer)| (&mut timer.handler, Some(Var::Timer(id))));
        let mut inserted_size = 0;
        for (block, fired_timer) in handlers.chain([(&mut game.on_advance, None)]) {
            for trigger in self.select_for_block(block, fired_timer) {
                inserted_size += trigger.size;
                if inserted_size > max_size {
                    return Err((
                        trigger.path.clone(),
                        error!(
                            LimitExceeded,
                            "written out in full, this game comes to more than {limit} steps",
                            limit = max_size
                        ),
                    ));
                }
                block.extend_from_slice(&trigger.block);
            }
        }
        Ok(())
    }

    pub fn insert_into_action(&self, action: &mut CompiledAction) {
        for block in [&mut action.before, &mut action.after] {
            block.extend(join_triggers(self.select_for_block(block, None)));
        }
    }

    /// Appends every trigger, since all of a new character's sheet is new.
    pub fn insert_into_creation(&self, action: &mut CompiledAction) {
        action.before.extend(join_triggers(self.fate_checks.iter().chain(&self.conditional)));
    }
}
