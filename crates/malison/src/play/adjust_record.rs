//! The GM's manual changes to records.

use std::sync::Arc;

use itertools::Itertools;

use super::interpreter::Interpreter;
use super::{Halt, Party, format_reference, validate_name};
use crate::engine::{AssignOp, Change, Description, Effect, EntityId, Kind, Location, Op, RecordKindId, Slot};
use crate::pack::{Ruleset, Value};
use crate::{Error, error, names};

/// The parts of a record that are text.
pub const TEXT_PARTS: [&str; 4] = ["name", "symptom", "note", "secret"];

/// Whether a block sets a field of an existing record, other than as the result of a test or a table.
/// `new_records` has the cursors of records that the block has added.
fn writes_field(block: &[Effect], kind: RecordKindId, field: usize, new_records: &mut Vec<Slot>) -> bool {
    block.iter().any(|effect| match &effect.op {
        Op::Test(_) | Op::Table(_) => false,
        Op::AddRecord { cursor, .. } => {
            new_records.push(*cursor);
            false
        }
        Op::Change(change) => {
            matches!(change.location, Location::Field(field_kind, cursor, field_index) if (field_kind, field_index) == (kind, field) && !new_records.contains(&cursor))
        }
        _ => effect.arms.iter().any(|arm| writes_field(arm, kind, field, &mut new_records.clone())),
    })
}

fn removes_record(block: &[Effect], kind: RecordKindId) -> bool {
    let removes = |effect: &Effect| matches!(effect.op, Op::RemoveRecord { kind: removed, .. } if removed == kind);
    block.iter().any(|effect| removes(effect) || effect.arms.iter().any(|arm| removes_record(arm, kind)))
}

impl Ruleset {
    /// How the GM changes a field that the rules maintain, as in ``use `wear` or `remove` ``. `None` if `adjust` may set it.
    pub fn get_field_maintainers(&self, kind: RecordKindId, index: usize) -> Option<String> {
        let (definition, field) = (&self.game.records[kind], &self.game.records[kind].fields[index]);
        let is_option = self.pack().records[kind].options.contains_key(&field.key);
        if is_option || field.kind == Kind::Number || field.on_adjust.is_some() {
            return None;
        }
        let writers = self.actions.iter().filter_map(|action| {
            let compiled_action = self.compile_generic_action(action).ok()?;
            let mut block = [compiled_action.before, compiled_action.after].concat();
            if action.added_record_kind == Some(kind) {
                block = strip_additions(block);
            }
            // Prefer actions that keep the record to those that change the field and then remove it.
            writes_field(&block, kind, index, &mut Vec::new()).then(|| (removes_record(&block, kind), &action.key))
        });
        let actions = writers.min_set_by_key(|(removes, _)| *removes);
        if !actions.is_empty() {
            return Some(format!("use `{}`", actions.iter().map(|(_, key)| key).join("` or `")));
        }
        let timers = definition.timers.iter().map(|timer| &self.game.timers[*timer]);
        let timers = timers.filter(|timer| writes_field(&timer.handler, kind, index, &mut Vec::new()));
        let names = timers.filter_map(|timer| Some(timer.key.split_once('.')?.1)).join("` or `");
        (!names.is_empty()).then(|| format!("move its timer `{names}` with `adjust --timer`"))
    }
}

/// A block without the ops that add records, so that what it sets on a new record counts as maintained by it.
fn strip_additions(block: Vec<Effect>) -> Vec<Effect> {
    let effects = block.into_iter().filter(|effect| !matches!(effect.op, Op::AddRecord { .. }));
    effects.map(|Effect { op, arms }| Effect { op, arms: arms.into_iter().map(strip_additions).collect() }).collect()
}

impl Party {
    /// Gives a record's name to every record that is named after it, on any sheet.
    pub(super) fn propagate_name(&mut self, id: EntityId, name: &str) {
        let records =
            self.characters.iter_mut().flat_map(|character| character.sheet.state.records.iter_mut().flatten());
        for record in records.filter(|record| record.description.source == id) {
            Arc::make_mut(&mut record.description).name = name.into();
        }
    }
}

impl Interpreter<'_, '_> {
    /// Finds a record, points the timer cursor at it, and replaces `name` with a reference to it.
    /// Returns its kind and its current name.
    pub(super) fn select_record(&mut self, name: &mut String) -> Result<(RecordKindId, String), Error> {
        let (kind, record) = self.character.find_record(self.game, None, name)?;
        let (local_id, current_name) = (record.id, record.description.name.clone());
        *name = format_reference(record.description.id);
        self.character.sheet.slots[self.game.timer_cursor()] = local_id;
        Ok((kind, current_name))
    }

    /// Changes a text part or a field of a record.
    pub(super) fn adjust_record(
        &mut self,
        ruleset: &Ruleset,
        name: &mut String,
        key: &str,
        how: AssignOp,
        value: &str,
    ) -> Result<(), Halt> {
        let (kind, name) = self.select_record(name)?;
        let is_field = self.game.records[kind].fields.iter().any(|field| names::names_match(&field.key, key));
        let new_value = match TEXT_PARTS.iter().position(|part| names::names_match(part, key)).filter(|_| !is_field) {
            Some(_) if how != AssignOp::Set => {
                return Err(error!(InvalidInput, "`{key}` is text, so it takes `=`", key = key).into());
            }
            Some(part) => self.set_record_text(kind, part, value)?,
            None => self.set_record_field(ruleset, kind, key, how, value)?,
        };
        self.emit_message(format!("{name}, {key}: {new_value}"));
        Ok(())
    }

    fn set_record_text(&mut self, kind: RecordKindId, part: usize, value: &str) -> Result<String, Error> {
        let (definition, sheet) = (&self.game.records[kind], &mut self.character.sheet);
        let (text, local_id) = (
            if part == 0 { validate_name(value)? } else { value.replace(char::is_control, " ") },
            sheet.slots[self.game.timer_cursor()],
        );
        let others = sheet.state.records[kind].iter().filter(|record| record.id != local_id);
        if part == 0
            && definition.is_named
            && others.clone().any(|other| names::names_match(&other.description.name, &text))
        {
            return Err(error!(
                NotAllowed,
                "{character} has one {kind} called {name} already",
                character = self.character.name,
                kind = definition.label,
                name = text
            ));
        }
        if let Some(record) = sheet.state.get_record_mut(kind, local_id) {
            let Description { name, symptom, note, secret, .. } = Arc::make_mut(&mut record.description);
            [name, symptom, note, secret][part].clone_from(&text);
        }
        Ok(text)
    }

    fn set_record_field(
        &mut self,
        ruleset: &Ruleset,
        kind: RecordKindId,
        key: &str,
        how: AssignOp,
        value: &str,
    ) -> Result<String, Halt> {
        let (game, cursor) = (self.game, self.game.timer_cursor());
        let fields = || game.records[kind].fields.iter().enumerate().filter(|(_, field)| !field.key.contains('.'));
        let keys = fields().map(|(_, field)| field.key.as_str()).chain(TEXT_PARTS);
        let found = fields().find(|(_, field)| names::names_match(&field.key, key));
        let (index, field) = found.ok_or_else(|| Error::unknown_name("field", key, keys))?;
        if let Some(advice) = ruleset.get_field_maintainers(kind, index) {
            return Err(error!(NotAllowed, "the rules maintain `{field}`", field = key)
                .with_hint(format!("To change it, {advice}"))
                .into());
        }
        let creator = ruleset.actions.iter().find(|action| action.added_record_kind == Some(kind));
        let option = creator.and_then(|action| action.options.iter().find(|option| option.key == field.key));
        let (min, max) = option.map_or((None, None), |option| (option.min, option.max));
        let [checked_min, checked_max] = [min, max].map(|bound| bound.filter(|_| how == AssignOp::Set));
        let amount = ruleset.parse_value(field.kind, &Value::from_input(value), checked_min, checked_max);
        let (amount, place) = (amount.map_err(|error| error.with_option(key))?, Location::Field(kind, cursor, index));
        let [floor, ceiling] = [min, max].map(|bound| bound.map(crate::engine::Expr::Number));
        let previous = place.get_value(self.get_sheet());
        let change = Change {
            location: place,
            operator: how,
            amount,
            floor,
            ceiling,
            name: key.into(),
            kind: field.kind,
            secret: true,
        };
        self.run_block(&[Op::Change(Arc::new(change)).into()])?;
        let current = place.get_value(self.get_sheet());
        if let Some(effects) = field.on_adjust.as_ref().filter(|_| current != previous) {
            self.character.sheet.slots[cursor + 1] = previous;
            self.run_block(effects)?;
        }
        Ok(game.format_value(field.kind, current))
    }

    /// Adds a record of a kind that no action adds. A table row of that name supplies its text.
    pub(super) fn add_record(&mut self, ruleset: &Ruleset, key: &str, name: &str) -> Result<(), Halt> {
        let (game, cursor) = (self.game, self.game.timer_cursor());
        let kinds = || game.records.iter().enumerate().filter(|(_, kind)| !kind.quiet);
        let found = kinds().find(|(_, kind)| names::names_match(&kind.key, key));
        let (kind, definition) =
            found.ok_or_else(|| Error::unknown_name("kind of record", key, kinds().map(|(_, kind)| &kind.key)))?;
        if let Some(action) = ruleset.actions.iter().find(|action| action.added_record_kind == Some(kind)) {
            return Err(error!(NotAllowed, "a new {kind} cannot be added by an adjustment", kind = definition.label)
                .with_hint(format!("Use `{}`", action.key))
                .into());
        }
        let mut rows = ruleset.pack().tables.keys().filter_map(|table| ruleset.list_table_rows(table)).flatten();
        let row = rows
            .find(|(row, _)| names::names_match(&row.description.name, name))
            .map(|(row, _)| row.description.clone());
        let description = row.unwrap_or(Description::from_name(&validate_name(name)?));
        let local_id = self.character.sheet.state.add_record(kind, description, true, definition.fields.len());
        self.character.sheet.slots[cursor] = local_id;
        self.assign_id(kind, cursor, false);
        self.emit_gain_event(kind, local_id);
        self.run_block(&definition.on_grant).map(drop)
    }

    pub(super) fn remove_record(&mut self, name: &mut String) -> Result<(), Halt> {
        let ((kind, _), cursor) = (self.select_record(name)?, self.game.timer_cursor());
        let definition = &self.game.records[kind];
        if definition.quiet {
            self.emit_message(format!("{} gone", definition.label));
        }
        self.run_block(&definition.on_remove)?;
        self.run_block(&[Op::RemoveRecord { kind, cursor, timers: definition.timers.clone() }.into()]).map(drop)
    }
}
