//! The intermediate representation: one character's part of a plan, as a tree.

use std::collections::BTreeSet;

use super::op_cost::OpCost;
use crate::engine::{Access, Expr, Game, Measure, Op, Sheet, Slot, Timer, TimerId, Var};
use crate::time::Seconds;

pub type VarSet = BTreeSet<Var>;
/// A timer and the id of its record (0 for none), or any timer of the kind.
pub type TimerKey = (TimerId, Option<i64>);

/// A character's initial sheet and the nodes to execute on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub sheet: Sheet,
    pub body: Block,
    /// The clock at the end.
    pub end_time: Seconds,
}

/// A program reduced to the dependencies of `measures`.
pub struct Slice<'a> {
    pub game: &'a Game,
    pub program: Program,
    pub measures: Vec<&'a Measure>,
    /// The absolute sample times of a timeline, in ascending order.
    pub sample_times: &'a [Seconds],
}

/// A sequence of nodes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub nodes: Vec<Node>,
    /// The variables live on entry. Set by slicing.
    pub live: VarSet,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub kind: NodeKind,
    /// The variables read and written, excluding the arms. A sliced wait reads all variables live during it.
    pub access: Access,
    /// Whether its op rolls dice.
    pub has_dice: bool,
    pub cost: Option<OpCost>,
    pub arms: Vec<Block>,
    /// For each arm that the op may select, its index in `arms`. Empty arms have `None`; equal arms share an index.
    pub routes: Vec<Option<usize>>,
    /// The variables live on exit. Set by slicing.
    pub live: VarSet,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NodeKind {
    Op(Op),
    /// Advances the clock and fires timers. Each timer that can fire has its handler as an arm.
    Wait(Seconds, Vec<TimerKey>),
    /// Runs its single arm this many times.
    Repeat(usize),
    /// A single arm that the solver memoizes as one step, and the counters that the arm only increments.
    Fused(Vec<Slot>),
}

impl From<Vec<Node>> for Block {
    fn from(nodes: Vec<Node>) -> Self {
        Self { nodes, live: VarSet::new() }
    }
}

impl Block {
    /// Every node at any depth.
    pub fn iter_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().flat_map(Node::iter_nodes)
    }
}

impl Node {
    pub fn new(kind: NodeKind, arms: Vec<Block>) -> Self {
        let access = if let NodeKind::Op(op) = &kind { Access::from_op(op) } else { Access::default() };
        let has_dice = matches!(&kind, NodeKind::Op(op) if op.get_draw_expr().is_some_and(Expr::has_dice));
        let cost = if let NodeKind::Op(op) = &kind { OpCost::from_op(op) } else { None };
        Self { kind, access, has_dice, cost, routes: (0..arms.len()).map(Some).collect(), arms, live: VarSet::new() }
    }

    /// This node, and every node in its arms at any depth.
    pub fn iter_nodes(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            stack.extend(node.arms.iter().flat_map(|arm| &arm.nodes));
            Some(node)
        })
    }

    pub fn as_op(&self) -> Option<&Op> {
        if let NodeKind::Op(op) = &self.kind { Some(op) } else { None }
    }

    /// Returns the index in `arms` of the handler for `timer` in this wait.
    pub fn find_handler_index(&self, timer: Timer) -> Option<usize> {
        let NodeKind::Wait(_, timers) = &self.kind else { return None };
        let find_timer_index = |record| timers.iter().position(|timer_key| *timer_key == (timer.kind, record));
        self.routes[find_timer_index(Some(timer.record)).or_else(|| find_timer_index(None))?]
    }
}

/// What some measures read.
pub fn collect_measured_vars(measures: &[&Measure]) -> VarSet {
    measures.iter().flat_map(|measure| &measure.expr).flat_map(|expr| Access::from_expr(expr).reads).collect()
}
