//! One compiled game, with its actions.

use itertools::Itertools;

use super::compile::{self, CompiledGame, ParsedPack, Triggers, ValidationMode};
use super::defaults::DEFAULTS;
use super::layers::LayerStack;
use super::{Action, ActionContext, CompiledAction, Options, Value, spec};
use crate::engine::{Expr, Game, Kind};
use crate::{Error, names};

/// One game with its actions, ready to play.
#[derive(Clone, Debug)]
pub struct Ruleset {
    /// The compiled tracks, records, timers and calendar.
    pub game: Game,
    /// The actions that a GM can run.
    pub actions: Vec<Action>,
    /// The action that creates a character.
    pub creation: Action,
    merged: toml::Table,
    parsed: ParsedPack,
    triggers: Triggers,
}

impl Ruleset {
    /// Compiles the packs of `stack`, and reports any errors to it.
    pub(super) fn compile(stack: &mut LayerStack, validation: ValidationMode) -> Self {
        let (merged, pack) = stack.merge();
        let parsed = ParsedPack::new(stack, pack);
        let CompiledGame { game, actions, creation, triggers } = compile::compile_game(stack, &parsed, validation);
        Self { game, actions, creation, merged, parsed, triggers }
    }

    /// Its packs merged into one TOML table, for comparison and export.
    pub fn merged(&self) -> &toml::Table {
        &self.merged
    }

    /// Its merged packs, deserialized.
    pub fn pack(&self) -> &spec::Pack {
        &self.parsed.pack
    }

    /// Finds the action called `name`.
    pub fn find_action(&self, name: &str) -> Option<&Action> {
        self.actions.iter().find(|action| names::names_match(&action.key, name))
    }

    /// The action that a host offers first. Only a game with no actions has none.
    pub fn get_main_action(&self) -> Option<&Action> {
        self.find_action(self.pack().game.main_action.as_ref().unwrap_or(&DEFAULTS.main_action))
            .or(self.actions.first())
    }

    /// Compiles `action` with `options`.
    pub fn compile_action(
        &self,
        action: &Action,
        options: &Options,
        context: &ActionContext,
    ) -> Result<CompiledAction, Error> {
        compile::compile_action(&self.parsed, &self.game, &self.triggers, action, Some(options), context)
    }

    /// Compiles `action` with every option unknown, for static analysis.
    pub(crate) fn compile_generic_action(&self, action: &Action) -> Result<CompiledAction, Error> {
        compile::compile_action(&self.parsed, &self.game, &self.triggers, action, None, &ActionContext::default())
    }

    /// Parses `value`, which may be dice, as `kind`, and checks it against `min` and `max`.
    pub fn parse_value(&self, kind: Kind, value: &Value, min: Option<i64>, max: Option<i64>) -> Result<Expr, Error> {
        let expr = compile::parse_value(&self.game, kind, value)?;
        compile::check_bounds(&self.game, kind, &expr, min, max).map(|()| expr)
    }

    /// A table's rows, lowest first, with their effects.
    pub fn list_table_rows(
        &self,
        table: &str,
    ) -> Option<impl Iterator<Item = (&crate::engine::Row, Option<&spec::Effect>)>> {
        Some(self.parsed.tables.get(table)?.iter().map(|row| (&row.row, row.effects.as_ref())))
    }

    /// Lists the TOML key of each row that [`list_table_rows`](Self::list_table_rows) returns.
    pub fn list_row_keys(&self, table: &str) -> impl Iterator<Item = &str> {
        self.parsed.tables.get(table).into_iter().flatten().map(|row| row.path[3].as_str())
    }

    /// Lists the rows of `test` from best to worst: each row's effective range of results, and its TOML key.
    pub fn list_test_bands(&self, test: &str) -> impl Iterator<Item = (String, &str)> {
        let bands = self.parsed.bands.get(test).into_iter().flatten().unique_by(|(band, _)| *band);
        bands.sorted_by_key(|(band, _)| *band).rev().map(|(band, key)| (band.to_string(), key.as_str()))
    }
}
