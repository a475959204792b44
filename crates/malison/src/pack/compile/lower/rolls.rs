//! Tests and rolls on tables.

use std::sync::Arc;

use itertools::Itertools;

use super::lowerer::Lowerer;
use super::scope::Binding;
use crate::dice::{Dice, DiceRoll, Range};
use crate::engine::{Access, Block, Effect, Expr, Kind, Op, Table, Test, Text};
use crate::formatting::capitalize_first;
use crate::formatting::format_key;
use crate::pack::compile::parse::{Band, TableRow, parse_band};
use crate::pack::compile::triggers::{join_triggers, select_triggers};
use crate::pack::location::build_path;
use crate::pack::spec::ast;
use crate::{Error, error};

impl Lowerer<'_> {
    pub(super) fn lower_test(&mut self, form: &ast::Test) -> Result<Block, Error> {
        let (key, tests) = (form.test.as_str(), &self.parsed.pack.tests);
        let spec = tests.get(key).ok_or_else(|| Error::unknown_name("test", key, tests.keys()))?;
        let bands = &self.parsed.bands[key];
        if !bands.is_empty() && (form.pass.is_some() || form.fail.is_some()) {
            return Err(error!(
                InvalidFile,
                "the test `{key}` has rows of its own, so it takes no `pass` or `fail`",
                key = key
            ));
        }
        self.spend_budget(bands.len());
        let mut block = Block::new();
        let [target_node, roll_node, margin_node] = std::array::from_fn(|_| self.output.flows.add_node());
        self.output.flows.add_edges(&[target_node, roll_node], margin_node);
        let modifier = self.with_flow_target(target_node, |this| this.lower_modifier(&form.plus, &mut block));
        let build_test_path = || build_path(["tests", key]);
        let mut test = self.with_path(build_test_path(), |this| {
            let d100 = Expr::Roll(DiceRoll::Plain(Dice::single(100)));
            let dice = this.with_flow_target(roll_node, |this| {
                spec.dice
                    .as_ref()
                    .map_or(d100, |dice| this.with_key("dice", |this| this.lower_formula(dice, Kind::Number).0))
            });
            let mut target =
                this.with_flow_target(target_node, |this| this.lower_terms("target", &spec.target, &mut block));
            let mut score = this.with_flow_target(margin_node, |this| {
                spec.score.as_ref().map(|score| this.lower_terms("score", score, &mut block))
            });
            score.as_mut().unwrap_or(&mut target).extend(modifier);
            let target_slot = this.scope.bind_local("target", Kind::Number, target_node);
            let roll_slot = this.scope.bind_local("roll", Kind::Number, roll_node);
            let counts_as = this.with_flow_target(roll_node, |this| {
                spec.counts_as.as_ref().map(|formula| this.lower_pure("counts_as", formula))
            });
            if spec.known {
                this.with_key("known", |this| this.output.flows.mark_shown(&[roll_node], &this.path));
            }
            let mut lower_condition =
                |key, formula: &Option<_>| formula.as_ref().map(|formula| this.lower_pure(key, formula));
            let verdicts = &spec.verdicts;
            Test {
                name: spec.label.clone().unwrap_or_else(|| capitalize_first(&format!("{} test", format_key(key)))),
                dice,
                target: target.into_iter().collect(),
                score: score.map(|score| score.into_iter().collect()),
                effective_roll: counts_as,
                critical_success: lower_condition("critical_success", &spec.critical_success)
                    .map(|condition| (condition, None)),
                critical_failure: lower_condition("critical_failure", &spec.critical_failure)
                    .map(|condition| (condition, None)),
                bands: Vec::new(),
                target_slot,
                roll_slot,
                margin_slot: this.scope.bind_local("margin", Kind::Number, margin_node),
                outcome_labels: [
                    &verdicts.pass,
                    &verdicts.fail,
                    &verdicts.critical_success,
                    &verdicts.critical_failure,
                ]
                .map(Clone::clone),
                has_margin_bands: !bands.is_empty() || spec.score.is_some(),
                is_visible: spec.known,
            }
        });

        let arms = if bands.is_empty() {
            self.output.usage.definitions.insert(("tests", key.into()));
            test.bands = vec![(Range { from: 0, to: i64::MAX }, 0), (Range { from: i64::MIN, to: -1 }, 1)];
            // Push a call frame for the roll, so that fate is checked only after the outermost roll.
            self.calls.push(("rolls", String::new()));
            let arms = vec![self.lower_arm(&form.pass), self.lower_arm(&form.fail)];
            self.calls.pop();
            arms
        } else {
            let keys: Vec<&String> = bands.iter().map(|(_, row)| row).unique().collect();
            for (band, row) in bands {
                let arm = keys.iter().position(|key| *key == row);
                match (band, &mut test.critical_success, &mut test.critical_failure) {
                    (Band::Margins(range), ..) => test.bands.extend(arm.map(|arm| (*range, arm))),
                    (Band::CriticalSuccess, Some((_, critical_arm)), _)
                    | (Band::CriticalFailure, _, Some((_, critical_arm))) => *critical_arm = critical_arm.or(arm),
                    _ => self.with_path(build_path(["tests", key, "rows", row]), |this| {
                        this.report(error!(
                            InvalidFile,
                            "the test has no `{key}` to say when this row applies",
                            key = row.replace(' ', "_")
                        ));
                    }),
                }
            }
            let rows = |this: &mut Self| {
                this.with_key("rows", |this| keys.iter().map(|row| this.lower_block(row, &spec.rows[*row])).collect())
            };
            let Some(arms) = self.with_call("tests", key, rows) else { return Ok(Block::new()) };
            arms
        };
        block.extend(self.append_fate_checks(Effect { op: Op::Test(Arc::new(test)), arms }));
        Ok(block)
    }

    /// Lowers the effects of the enclosing test's row that covers `row`.
    pub(super) fn lower_as_row(&mut self, row: &str) -> Result<Block, Error> {
        let test = self.calls.iter().rfind(|(section, _)| *section == "tests").map(|(_, key)| key.clone());
        let test = test.ok_or_else(|| error!(InvalidFile, "`as` belongs in a row of a test"))?;
        let requested = parse_band(row)?;
        let covers = |band: Band| match (band, requested) {
            (Band::Margins(margins), Band::Margins(requested)) => {
                margins.contains(if requested.to < 0 { requested.to } else { requested.from })
            }
            _ => band == requested,
        };
        let (_, key) = self.parsed.bands[&test]
            .iter()
            .find(|(band, _)| covers(*band))
            .ok_or_else(|| error!(InvalidFile, "no row is for {row}", row = row))?;
        let effects = &self.parsed.pack.tests[&test].rows[key];
        Ok(self
            .with_call("rows", key, |this| {
                this.with_path(build_path(["tests", &test, "rows"]), |this| this.lower_block(key, effects))
            })
            .unwrap_or_default())
    }

    pub(super) fn lower_roll(&mut self, key: &str, form: &ast::Roll) -> Result<Block, Error> {
        let tables = &self.parsed.pack.tables;
        let spec = tables.get(key).ok_or_else(|| Error::unknown_name("table", key, tables.keys()))?;
        let rows = &self.parsed.tables[key];
        if !self.spend_budget(rows.len() / 8) {
            return Ok(Block::new());
        }
        let describes = form.describes.as_ref().map(|kind| self.resolve_record(kind)).transpose()?;
        if self.is_strict() {
            self.output.usage.record_roll(key, form.plus.as_ref().map(|modifier| &modifier.node));
        }
        Ok(self.with_scope(|this| {
            let mut block = Block::new();
            let total_node = this.output.flows.add_node();
            let (modifier, fresh) = (
                this.with_flow_target(total_node, |this| this.lower_modifier(&form.plus, &mut block)),
                this.evaluate_flag(&form.fresh),
            );
            if fresh && (describes.is_none() || !modifier.is_empty()) {
                this.report(error!(InvalidFile, "a `fresh` roll `describes` a record, and takes no `plus`"));
            }
            if fresh && !this.parsed.results.contains_key(key) {
                this.report(error!(
                    InvalidFile,
                    "a `fresh` roll needs a table of a few plain dice, unlike `{key}`",
                    key = key
                ));
            }
            if let Some(row) = rows.iter().find(|row| describes.is_some() && row.row.description.name.trim().is_empty())
            {
                this.with_path(row.path.clone(), |this| {
                    this.report(error!(InvalidFile, "this row names a record, so it needs a `name`"))
                });
            }
            let total_slot = this.scope.allocate_slot();
            let effect = this.with_call("tables", key, |this| {
                let table = Table {
                    name: spec.label.clone().unwrap_or_else(|| format_key(key)),
                    dice: this.with_flow_target(total_node, |this| {
                        this.with_key("dice", |this| this.lower_formula(&spec.dice, Kind::Number).0)
                    }),
                    modifier: modifier.into_iter().collect(),
                    rows: rows.iter().map(|row| row.row.clone()).collect(),
                    gaps_use_lower_row: spec
                        .blanks_fall
                        .as_ref()
                        .is_none_or(|fall| this.evaluate_constant("blanks_fall", fall) != 0),
                    total_slot,
                    target_record: describes,
                    rerolls_duplicates: fresh,
                    known: spec.known,
                };
                this.scope.bind("total", Binding::Local(total_slot, Kind::Number, total_node));
                let arm = |row: &TableRow| match &row.effects {
                    Some(effects) => {
                        this.with_path(row.path.clone(), |this| this.with_scope(|this| this.lower_effect(effects)))
                    }
                    None => Block::new(),
                };
                Effect { op: Op::Table(Arc::new(table)), arms: rows.iter().map(arm).collect() }
            });
            block.extend(effect.into_iter().flat_map(|effect| this.append_fate_checks(effect)));
            block
        }))
    }

    fn lower_modifier(&mut self, modifier: &ast::Argument, block: &mut Block) -> Vec<(Text, Expr)> {
        modifier.as_ref().map_or(Vec::new(), |modifier| self.lower_terms(&modifier.key, &modifier.node, block))
    }

    /// Returns `roll` followed by its fate checks, unless it is nested in another roll. A row's effects all apply first.
    fn append_fate_checks(&mut self, roll: Effect) -> Block {
        let mut block = vec![roll];
        if !self.calls.iter().any(|(section, _)| ["rolls", "tests", "tables"].contains(section)) {
            let fate_checks = self.fate_checks.clone();
            let selected = select_triggers(&fate_checks, Access::from_block(&block).writes);
            if self.spend_budget(selected.iter().map(|check| check.size).sum()) {
                block.extend(join_triggers(selected));
            }
        }
        block
    }
}
