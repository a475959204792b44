//! Constructors for compiler-generated effects.

use std::sync::Arc;

use crate::engine::{AssignOp, Block, Change, Effect, Expr, Kind, Location, Op, Slot, Text};

/// Builds an unbounded assignment of `amount` to `target`. It is logged only if it rolls dice.
pub fn build_assignment(target: Location, amount: Expr, name: &str, kind: Kind) -> Effect {
    let change = Change {
        location: target,
        operator: AssignOp::Set,
        amount,
        floor: None,
        ceiling: None,
        name: name.into(),
        kind,
        secret: true,
    };
    Op::Change(Arc::new(change)).into()
}

pub fn build_slot_assignment(slot: Slot, amount: Expr) -> Effect {
    build_assignment(Location::Slot(slot), amount, "", Kind::Number)
}

/// Builds a branch to `arms[index]`. A constant `index` is folded at compile time.
pub fn build_switch(index: Expr, mut arms: Vec<Block>) -> Block {
    match index.as_constant() {
        Some(index) => arms.swap_remove(Expr::get_branch_index(index, arms.len())),
        None if arms.iter().all(Vec::is_empty) && !index.has_dice() => Block::new(),
        None => vec![Effect { op: Op::Choose(index), arms }],
    }
}

pub fn build_conditional(condition: Expr, then: Block) -> Block {
    build_switch(condition, vec![Block::new(), then])
}

/// Builds a block that runs `then` if `condition` holds, and otherwise refuses the action with `reason`.
pub fn build_guard(condition: Expr, then: Block, reason: Text) -> Block {
    build_switch(condition, vec![vec![Op::Refuse(reason).into()], then])
}
