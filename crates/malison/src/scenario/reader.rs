//! Converts a scenario's characters and steps to plan nodes.

use toml::{Table, Value as Toml};

use super::values::{LocatedResult, join_path, list_tables, locate_result, parse_options};
use crate::pack::location::{LocatedError, Path};
use crate::pack::{Options, Ruleset};
use crate::play::{CharacterId, Party, PlanNode, Resolver, Step};
use crate::{Error, Rules, error, names};

/// The maximum number of steps with repeats expanded.
pub const MAX_STEPS: usize = 100_000;
/// The limit on the number of steps before repeats are expanded.
const MAX_SOURCE_STEPS: usize = 2000;
const MAX_NESTING: usize = 8;

/// Each key under which a character may list initial records, with the action that adds such a record.
fn list_initial_record_keys(ruleset: &Ruleset) -> impl Iterator<Item = (String, &str)> {
    ruleset.actions.iter().filter_map(|action| {
        Some((names::normalize_name(&ruleset.game.records[action.added_record_kind?].plural), action.key.as_str()))
    })
}

/// Adds a blank character to `party`, and returns the options that will initialise their sheet.
pub fn add_character(rules: &Rules, party: &mut Party, path: &[String], table: &Table) -> LocatedResult<Options> {
    let get_text = |key| table.get(key).and_then(Toml::as_str);
    let name = get_text("name").ok_or((path.to_vec(), error!(InvalidFile, "a character needs a `name` in quotes")))?;
    let is_record_list = |key: &str| {
        rules.rulesets().iter().flat_map(list_initial_record_keys).any(|(plural, _)| names::names_match(&plural, key))
            && table[key].is_array()
    };
    let options = parse_options(table, path, |key| ["name", "game"].contains(&key) || is_record_list(key))?;
    let ruleset = locate_result(party.select_ruleset(rules, get_text("game"), &options), table, path)?;
    if let Some(key) = table.keys().find(|key| {
        is_record_list(key) && !list_initial_record_keys(ruleset).any(|(plural, _)| names::names_match(&plural, key))
    }) {
        return Err((
            join_path(path, key),
            error!(InvalidFile, "{game} has no `{key}`", game = ruleset.game.label, key = key),
        ));
    }
    locate_result(party.add_character(party.characters.len() as CharacterId + 1, name, &ruleset.game), table, path)?;
    Ok(options)
}

pub struct Reader<'a> {
    resolver: Resolver<'a>,
    pub errors: Vec<LocatedError>,
    source_step_count: usize,
}

impl<'a> Reader<'a> {
    pub fn new(resolver: Resolver<'a>) -> Self {
        Self { resolver, errors: Vec::new(), source_step_count: 0 }
    }

    pub fn collect_error(&mut self, nodes: LocatedResult<Vec<PlanNode>>) -> Vec<PlanNode> {
        nodes.map_err(|error| self.errors.push(error)).unwrap_or_default()
    }

    fn compile_step(&mut self, step: &Step, table: &Table, path: &[String]) -> LocatedResult<Vec<PlanNode>> {
        self.source_step_count += 1;
        match self.source_step_count.cmp(&MAX_SOURCE_STEPS) {
            std::cmp::Ordering::Less => locate_result(self.resolver.compile_plan_nodes(step), table, path),
            std::cmp::Ordering::Equal => Err((
                path.to_vec(),
                error!(LimitExceeded, "a scenario has fewer than {limit} written steps", limit = MAX_SOURCE_STEPS)
                    .with_hint("Use `repeat`"),
            )),
            std::cmp::Ordering::Greater => Ok(Vec::new()),
        }
    }

    pub fn read_character(
        &mut self,
        party: &Party,
        ruleset: &Ruleset,
        index: usize,
        (path, table): (&Path, &Table),
        character_options: &Options,
    ) -> LocatedResult<Vec<PlanNode>> {
        let mut nodes =
            vec![PlanNode::Step(locate_result(self.resolver.compile_creation(index, character_options), table, path)?)];
        for (plural, action) in list_initial_record_keys(ruleset) {
            let key = table.keys().find(|key| names::names_match(key, &plural) && table[*key].is_array());
            for (path, record) in key.map_or(Ok(Vec::new()), |key| list_tables(table, path, key))? {
                let who = vec![party.characters[index].name.clone()];
                let step = Step {
                    action: action.into(),
                    who,
                    options: parse_options(record, &path, |_| false)?,
                    ..Step::default()
                };
                nodes.extend(self.compile_step(&step, record, &path)?);
            }
        }
        Ok(nodes)
    }

    pub fn read_steps(&mut self, table: &Table, path: &[String], depth: usize) -> LocatedResult<Vec<PlanNode>> {
        if depth > MAX_NESTING {
            return Err((
                path.to_vec(),
                error!(LimitExceeded, "repeats may nest {limit} deep at most", limit = MAX_NESTING),
            ));
        }
        let mut nodes = Vec::new();
        for (path, step) in list_tables(table, path, "steps")? {
            let result = self.read_step(step, &path, depth);
            nodes.extend(self.collect_error(result));
        }
        Ok(nodes)
    }

    fn read_step(&mut self, table: &Table, path: &[String], depth: usize) -> LocatedResult<Vec<PlanNode>> {
        let type_error = |key: &str, expected_text: &str| {
            (
                join_path(path, key),
                error!(InvalidFile, "`{key}` should be {expected}", key = key, expected = expected_text),
            )
        };
        let nodes = match (table.get("do"), table.keys().find(|key| !["repeat", "steps"].contains(&key.as_str()))) {
            (None, None) if table.contains_key("steps") => self.read_steps(table, path, depth + 1)?,
            (None, Some(key)) if table.contains_key("steps") => {
                return Err((join_path(path, key), Error::unknown_name("key", key, ["repeat", "steps"])));
            }
            (None, _) => {
                return Err((path.to_vec(), error!(InvalidFile, "a step needs `do`, or `repeat` and `steps`")));
            }
            (Some(action), _) => {
                let mut options = parse_options(table, path, |key| ["do", "repeat"].contains(&key))?;
                let who = options
                    .shift_remove("who")
                    .map_or(Vec::new(), |who| who.to_string().split(',').map(|name| name.trim().into()).collect());
                options.shift_remove("own");
                let own = table
                    .get("own")
                    .cloned()
                    .map(Toml::try_into)
                    .transpose()
                    .map_err(|_| type_error("own", "options under each name"))?;
                let action = action.as_str().ok_or_else(|| type_error("do", "an action's name in quotes"))?.into();
                let until_event = options.shift_remove("until_event").map(|value| value.to_bool()).transpose();
                let until_event = until_event.map_err(|_| type_error("until_event", "true or false"))?.unwrap_or(false);
                let step = Step { action, who, options, own: own.unwrap_or_default(), until_event, ..Step::default() };
                self.compile_step(&step, table, path)?
            }
        };
        let Some(repeat_count) = table.get("repeat") else { return Ok(nodes) };
        let repeat_count = repeat_count.as_str().map_or(repeat_count.to_string(), String::from);
        let repeat_count = repeat_count.trim().parse().ok().filter(|repeat_count| *repeat_count <= MAX_STEPS);
        Ok(vec![PlanNode::Repeat(
            repeat_count.ok_or_else(|| type_error("repeat", &format!("a number from 0 to {MAX_STEPS}")))?,
            nodes,
        )])
    }
}
