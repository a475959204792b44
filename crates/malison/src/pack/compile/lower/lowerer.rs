//! The state of the lowering pass, and the combinators that change it for part of a rule.

use std::collections::HashSet;
use std::sync::Arc;

use super::budget::{Budget, MAX_GAME_SIZE, MAX_NESTING};
use super::flow_graph::FlowGraph;
use super::scope::Scope;
use super::usage::Usage;
use crate::engine::{Game, Slot};
use crate::pack::action::ActionContext;
use crate::pack::compile::parse::ParsedPack;
use crate::pack::compile::triggers::Trigger;
use crate::pack::location::build_path;
use crate::pack::location::{LocatedError, Path};
use crate::{Error, error};

/// The maximum depth of calls between rules.
const MAX_CALL_DEPTH: usize = 32;

/// How much of a pack is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValidationMode {
    /// Every action and every branch is lowered, and the lints run.
    Strict,
    /// Only what is needed is lowered. For packs that have been checked before.
    Lenient,
}

pub struct Lowerer<'a> {
    pub(super) parsed: &'a ParsedPack,
    /// The declarations that names resolve to.
    pub(super) game: &'a Game,
    pub(super) validation: ValidationMode,
    /// The checks that follow an outermost roll.
    pub(super) fate_checks: Arc<[Trigger]>,
    pub(super) scope: Scope,
    pub(super) budget: Budget,
    /// The path of the value being lowered.
    pub(super) path: Path,
    /// The section and key of each rule being inlined, outermost first.
    pub(super) calls: Vec<(&'static str, String)>,
    /// Whether this is inside a `secretly` form.
    pub(super) is_secret: bool,
    pub(super) action: ActionState,
    pub(super) output: LoweringOutput,
}

/// The state for the action being lowered.
#[derive(Default)]
pub struct ActionState {
    pub context: ActionContext,
    /// The key of the option that names its second character.
    pub other_option: Option<String>,
    /// The options that it has read.
    pub read_options: HashSet<String>,
}

/// What lowering produces besides the rules.
#[derive(Default)]
pub struct LoweringOutput {
    pub errors: Vec<LocatedError>,
    pub usage: Usage,
    pub flows: FlowGraph,
}

impl<'a> Lowerer<'a> {
    pub fn new(parsed: &'a ParsedPack, game: &'a Game, first_slot: Slot, validation: ValidationMode) -> Self {
        Self {
            parsed,
            game,
            validation,
            fate_checks: Arc::default(),
            scope: Scope::new(first_slot),
            budget: Budget::default(),
            path: Path::new(),
            calls: Vec::new(),
            is_secret: false,
            action: ActionState::default(),
            output: LoweringOutput::default(),
        }
    }

    pub fn finish(self) -> LoweringOutput {
        self.output
    }

    pub(super) fn is_strict(&self) -> bool {
        self.validation == ValidationMode::Strict
    }

    /// Records an error at the current path.
    pub(super) fn report(&mut self, error: Error) {
        // Past the limit nothing is lowered, which would only cause spurious errors.
        if self.budget.game_size > MAX_GAME_SIZE && !self.output.errors.is_empty() {
            return;
        }
        // Finding a suggestion costs time for each candidate name.
        let pack = &self.parsed.pack;
        let name_counts =
            [self.game.tracks.len(), pack.procedures.len(), pack.formulas.len(), pack.tables.len(), pack.tests.len()];
        self.budget.game_size += 100 + 8 * name_counts.into_iter().max().unwrap_or(0);
        self.output.errors.push((self.path.clone(), error));
    }

    pub(super) fn report_if_error<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.report(error)).ok()
    }

    /// Adds `size` to the budget, and returns whether every limit still holds.
    pub(super) fn spend_budget(&mut self, size: usize) -> bool {
        // An exceeded limit is reported once.
        if self.budget.find_exceeded_limit().is_some() && !self.output.errors.is_empty() {
            return false;
        }
        self.budget.spend(size);
        let Some((scope, limit)) = self.budget.find_exceeded_limit() else { return true };
        self.report(error!(
            LimitExceeded,
            "written out in full, {scope} comes to more than {limit} steps",
            scope = scope,
            limit = limit
        ));
        false
    }

    /// Runs `lower` deeper by `levels`, if the limits allow it.
    pub(super) fn with_nesting<T>(&mut self, levels: usize, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if !self.spend_budget(levels) {
            return None;
        }
        if self.budget.nesting_depth + levels > MAX_NESTING {
            self.report(error!(
                LimitExceeded,
                "written out in full, these rules nest more than {limit} deep",
                limit = MAX_NESTING
            ));
            return None;
        }
        self.budget.nesting_depth += levels;
        let result = lower(self);
        self.budget.nesting_depth -= levels;
        Some(result)
    }

    /// Runs `lower` with `key` appended to the current path.
    pub(super) fn with_key<T>(&mut self, key: impl ToString, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(key.to_string());
        let result = lower(self);
        self.path.pop();
        result
    }

    /// Runs `lower` with `path` as the current path.
    pub(super) fn with_path<T>(&mut self, path: Path, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.path, path);
        let result = lower(self);
        self.path = outer;
        result
    }

    /// Runs `lower`, and then releases the names and slots that it took.
    pub(super) fn with_scope<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (binding_count, next_slot) = (self.scope.bindings.len(), self.scope.next_slot);
        let result = lower(self);
        self.scope.bindings.truncate(binding_count);
        self.scope.next_slot = next_slot;
        result
    }

    /// Runs `lower` at `path` with no local names, for a rule that must mean the same everywhere.
    pub(super) fn with_empty_scope<T>(&mut self, path: Path, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.scope.bindings);
        let result = self.with_path(path, |this| this.with_scope(lower));
        self.scope.bindings = outer;
        result
    }

    /// Inlines the definition `key` of `section`, unless the call is recursive or too deep.
    pub(super) fn with_call<T>(
        &mut self,
        section: &'static str,
        key: &str,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let definition = (section, key.to_owned());
        if let Some(first) = self.calls.iter().position(|outer| *outer == definition) {
            let cycle: Vec<&str> = self.calls[first..].iter().map(|(_, key)| key.as_str()).chain([key]).collect();
            self.report(error!(InvalidFile, "these call each other without end: {cycle}", cycle = cycle.join(" → ")));
            return None;
        }
        if self.calls.len() >= MAX_CALL_DEPTH {
            self.report(error!(
                LimitExceeded,
                "rules may call on one another {limit} deep at most",
                limit = MAX_CALL_DEPTH
            ));
            return None;
        }
        if self.is_strict() {
            self.output.usage.definitions.insert(definition.clone());
        }
        self.calls.push(definition);
        let result = self.with_path(build_path([section, key]), |this| this.with_scope(lower));
        self.calls.pop();
        Some(result)
    }
}
