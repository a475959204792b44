//! The lowering pass: from the syntax tree to the engine's effects and expressions, with type checks.
//!
//! Procedures, formulas, tests and tables are inlined wherever they are used, and see the names in scope there.
//! Settings and options are folded as constants, so the engine never meets a dead branch.

mod action_bodies;
mod actions;
mod budget;
mod changes;
mod effects;
mod expressions;
mod flow_graph;
mod flow_tracing;
mod game;
mod lowerer;
mod options;
mod procedures;
mod records;
mod rolls;
mod scope;
mod statuses;
mod text;
mod trigger_rules;
mod usage;

pub use actions::CREATION_ACTION_KEY;
pub use budget::MAX_GAME_SIZE;
pub use flow_graph::{FlowGraph, FlowNode, SecretRead};
pub use lowerer::{Lowerer, LoweringOutput, ValidationMode};
pub use usage::Usage;
