//! Compiles a step into what each character does.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::forecast::Forecast;
use super::{Character, Party, PlanNode, RandomDurationNode, ResolvedStep, Step, format_reference};
use crate::engine::{Description, EntityId, Kind, Record, RecordKindId, Sheet};
use crate::pack::{Action, ActionContext, CompiledAction, Input, Options, Ruleset, Value};
use crate::{Error, Rules, error, names};

/// The maximum number of outcomes of the rolled durations of one step in a plan.
const MAX_DURATION_RESULTS: usize = 400;

/// Resolves steps before any die is rolled, so that execution and the odds solver use the same resolved steps.
pub struct Resolver<'a> {
    rules: &'a Rules,
    party: &'a Party,
    at_table: bool,
    /// The options of each named record that earlier steps add: by character index, kind and normalized name.
    planned_records: HashMap<(usize, RecordKindId, String), Options>,
    /// The earlier resolved steps.
    history: Vec<ResolvedStep>,
    forecasts: HashMap<usize, Forecast<'a>>,
}

/// One character's part in a step.
struct ParticipantAction<'a> {
    character_index: usize,
    action: &'a Action,
    options: Options,
    subject: Subject,
    context: ActionContext,
    compiled_action: Arc<CompiledAction>,
}

/// The records that an action acts on.
#[derive(Default)]
struct Subject {
    /// The options that would create the first of them, with its `name`.
    options: Options,
    description: Option<Arc<Description>>,
    /// Their sorted ids. Records that a plan adds have none, and are selected by name.
    ids: Option<Vec<EntityId>>,
}

impl<'a> Resolver<'a> {
    /// With `at_table`, it is an error if a named character cannot take a step. In a scenario they skip it.
    pub fn new(rules: &'a Rules, party: &'a Party, at_table: bool) -> Self {
        Self { rules, party, at_table, planned_records: HashMap::new(), history: Vec::new(), forecasts: HashMap::new() }
    }

    /// Compiles the creation step of the character at `character_index`, who already has a blank sheet.
    pub(crate) fn compile_creation(
        &mut self,
        character_index: usize,
        options: &Options,
    ) -> Result<ResolvedStep, Error> {
        let ruleset = self.party.characters[character_index].get_ruleset(self.rules);
        let context = ActionContext { at_table: self.at_table, ..ActionContext::default() };
        let parts = vec![(character_index, Arc::new(ruleset.compile_action(&ruleset.creation, options, &context)?))];
        Ok(self
            .history
            .push_mut(ResolvedStep {
                action: ruleset.creation.key.clone(),
                character_actions: parts,
                ..ResolvedStep::default()
            })
            .clone())
    }

    /// Compiles `step` into plan nodes. A random duration gives one node, with a variant for each result.
    pub fn compile_plan_nodes(&mut self, step: &Step) -> Result<Vec<PlanNode>, Error> {
        let options = step.list_rolled_options(self.rules, self.party, false)?;
        if options.is_empty() {
            let resolved_steps = self.compile_step(step)?;
            self.history.extend(resolved_steps.clone());
            return Ok(resolved_steps.into_iter().map(PlanNode::Step).collect());
        }
        let pmfs = options.iter().filter_map(|option| option.dice.compute_pmf(&Sheet::default())).collect_vec();
        let result_count = pmfs.iter().map(|pmf| pmf.outcomes().len()).fold(1, usize::saturating_mul);
        if result_count > MAX_DURATION_RESULTS {
            return Err(error!(
                LimitExceeded,
                "the dice for the duration have {value} results, and the limit in a scenario or in odds is {limit}",
                value = result_count,
                limit = MAX_DURATION_RESULTS
            ));
        }
        let variants = pmfs.iter().map(|pmf| pmf.outcomes()).multi_cartesian_product().map(|outcomes| {
            let results = outcomes.iter().map(|(result, _)| *result).collect_vec();
            let resolved_steps = self.compile_step(&step.with_results(&options, &results))?;
            Ok::<_, Error>((results, outcomes.iter().map(|(_, probability)| probability).product(), resolved_steps))
        });
        let node = RandomDurationNode::new(variants.try_collect()?, options);
        self.history.extend_from_slice(node.get_longest_variant());
        Ok(vec![PlanNode::Random(Arc::new(node))])
    }

    /// Compiles `step` into its primary resolved step, followed by one for each secondary action.
    pub fn compile_step(&mut self, step: &Step) -> Result<Vec<ResolvedStep>, Error> {
        self.compile_resolved_steps(step, None).map(|(resolved_steps, _)| resolved_steps)
    }

    /// Like [`compile_step`](Self::compile_step), and replaces each name in `step` with the id that it resolves to.
    /// The keys of `own` must be references already.
    pub(super) fn resolve_step(&mut self, step: &mut Step) -> Result<Vec<ResolvedStep>, Error> {
        let (resolved_steps, parts) = self.compile_resolved_steps(step, None)?;
        let Some(first) = parts.first() else { return Ok(resolved_steps) };
        let characters = &self.party.characters;
        if !step.resolution.is_from_all {
            step.resolution.is_from_all = step.names_all();
            step.who = parts.iter().map(|part| format_reference(characters[part.character_index].id)).collect();
        }
        for part in &parts {
            let (character, Some((_, kind))) = (&characters[part.character_index], part.action.find_record_option())
            else {
                continue;
            };
            let all_ids =
                || character.sheet.state.records[kind].iter().map(|record| record.description.id).sorted().collect();
            step.resolution.records.insert(character.id, part.subject.ids.clone().unwrap_or_else(all_ids));
        }
        let shared_name = parts.iter().map(|part| part.subject.options.get("name")).all_equal_value().ok().flatten();
        let groups =
            [(None, &mut step.options)].into_iter().chain(step.own.iter_mut().map(|(name, own)| (Some(name), own)));
        for (owner, options) in groups {
            let part = parts.iter().find(|part| owner == Some(&format_reference(characters[part.character_index].id)));
            let record_name = part.map_or(shared_name, |part| part.subject.options.get("name"));
            for (key, value) in options {
                match (part.unwrap_or(first).action.find_option(key).map(|option| option.input), record_name) {
                    (Some(Input::Record(_)), Some(name)) => value.clone_from(name),
                    (Some(Input::Character), _) => {
                        *value = Value::Text(format_reference(
                            characters[self.party.find_character_index(&value.to_string())?].id,
                        ));
                    }
                    _ => {}
                }
            }
        }
        Ok(resolved_steps)
    }

    fn compile_resolved_steps(
        &mut self,
        step: &Step,
        transferred: Option<Arc<Description>>,
    ) -> Result<(Vec<ResolvedStep>, Vec<ParticipantAction<'a>>), Error> {
        let (mut first, parts) = if step.is_advance() {
            (self.compile_advance(step)?, Vec::new())
        } else {
            self.compile_action(step, transferred)?
        };
        if step.until_event && first.duration == 0 && step.resolution.duration.is_none() {
            return Err(error!(
                InvalidInput,
                "`{option}` has no effect, as this `{action}` takes no time",
                option = "until-event",
                action = first.action
            )
            .with_hint("Give a duration"));
        }
        first.duration = step.resolution.duration.unwrap_or(first.duration);
        first.until_event = step.until_event && step.resolution.duration.is_none();
        let mut resolved_steps = vec![first];
        for part in &parts {
            if let Some((kind, name)) = part.action.added_record_kind.zip(part.options.get("name")) {
                let key = (part.character_index, kind, names::normalize_name(&name.to_string()));
                self.planned_records.insert(key, part.options.clone());
            }
            let Some((secondary_action, other)) = part.action.secondary_action.as_ref().and_then(|secondary_action| {
                Some((secondary_action, part.options.get(&secondary_action.character_option)?))
            }) else {
                continue;
            };
            let action = self.party.characters[part.character_index]
                .get_ruleset(self.rules)
                .find_action(&secondary_action.action);
            let is_accepted =
                |key: &String| action.is_some_and(|action| action.options.iter().any(|option| option.key == *key));
            let options = [&part.subject.options, &part.options, &secondary_action.fixed_options]
                .into_iter()
                .flat_map(Options::clone);
            let mut secondary = Step::new(&secondary_action.action, &[&other.to_string()], []);
            secondary.options = options.filter(|(key, _)| is_accepted(key)).collect();
            let is_transfer = action.is_some_and(|action| {
                action.added_record_kind == part.action.find_record_option().map(|(_, kind)| kind)
            });
            let transferred = part.subject.description.clone().filter(|_| is_transfer);
            resolved_steps.extend(
                self.compile_resolved_steps(&secondary, transferred)?
                    .0
                    .into_iter()
                    .map(|resolved| ResolvedStep { is_secondary: true, ..resolved }),
            );
        }
        Ok((resolved_steps, parts))
    }

    fn compile_action(
        &mut self,
        step: &Step,
        transferred: Option<Arc<Description>>,
    ) -> Result<(ResolvedStep, Vec<ParticipantAction<'a>>), Error> {
        let parts = self.compile_parts(step, transferred)?;
        let duration = parts.iter().map(|part| part.compiled_action.duration).max().unwrap_or(0);
        // What an action adds lasts until the clock stops, so it cannot last longer for some than for others.
        if parts.iter().any(|part| part.action.added_record_kind.is_some() && part.compiled_action.duration != duration)
        {
            return Err(error!(InvalidInput, "everyone in this action spends the same time on it")
                .with_hint("For some to go early, use `leave`"));
        }
        let resolved_step = ResolvedStep {
            action: parts[0].action.key.clone(),
            character_actions: parts.iter().map(|part| (part.character_index, part.compiled_action.clone())).collect(),
            duration,
            includes_out_of_play: parts[0].action.even_if_gone,
            is_for_all: step.is_for_all(),
            ..ResolvedStep::default()
        };
        Ok((resolved_step, parts))
    }

    fn compile_advance(&self, step: &Step) -> Result<ResolvedStep, Error> {
        if let Some(key) = step.options.keys().find(|key| *key != "by") {
            return Err(Error::unknown_name("option", key, ["by"]).with_context("`advance`").with_value("option", key));
        }
        if !self.party.find_character_indexes(&step.who)?.is_empty() || !step.own.is_empty() {
            return Err(error!(InvalidInput, "there is one clock, so `advance` is for everyone"));
        }
        let default = step.until_event.then(|| Value::from("1 year"));
        let by = step
            .options
            .get("by")
            .or(default.as_ref())
            .ok_or_else(|| error!(InvalidInput, "`advance` needs `by`, as in \"3 days\""))?;
        let compile_part = |(index, character): (usize, &Character)| {
            let game = &character.get_ruleset(self.rules).game;
            let compiled_action = CompiledAction {
                before: game.on_advance.clone(),
                slot_count: game.slot_count,
                ..CompiledAction::default()
            };
            (!compiled_action.before.is_empty()).then(|| (index, Arc::new(compiled_action)))
        };
        Ok(ResolvedStep {
            action: Step::ADVANCE.into(),
            character_actions: self.party.characters.iter().enumerate().filter_map(compile_part).collect(),
            duration: self.rules.parse_fixed_duration(&by.to_string(), self.party.iter_games())?,
            is_for_all: true,
            ..ResolvedStep::default()
        })
    }

    /// The part of each character who takes the step. There is at least one.
    fn compile_parts(
        &mut self,
        step: &Step,
        transferred: Option<Arc<Description>>,
    ) -> Result<Vec<ParticipantAction<'a>>, Error> {
        let (rules, characters) = (self.rules, &self.party.characters);
        let actions = || rules.rulesets().iter().flat_map(|ruleset| &ruleset.actions).map(|action| action.key.as_str());
        if !actions().any(|action| names::names_match(action, &step.action)) {
            return Err(Error::unknown_name("action", &step.action, actions().chain([Step::ADVANCE])));
        }
        let named = self.party.find_character_indexes(&step.who)?;
        let can_act = |character: &Character| {
            character.is_in_play() && character.get_ruleset(rules).find_action(&step.action).is_some()
        };
        let actors = match step.names_all() {
            true => characters.iter().positions(can_act).chain(named.iter().copied()).unique().collect(),
            false => named.clone(),
        };
        let mut own_options: HashMap<usize, Options> = HashMap::new();
        for (name, options) in &step.own {
            merge_own_options(own_options.entry(self.party.find_character_index(name)?).or_default(), options.clone())?;
        }
        if let Some(&index) = own_options.keys().find(|index| !actors.contains(index)) {
            return Err(error!(
                InvalidInput,
                "options are given for {character}, who does not take this action",
                character = characters[index].name
            ));
        }
        let (mut parts, mut errors) = (Vec::new(), Vec::new());
        for index in actors {
            let (character, own) = (&characters[index], own_options.get(&index));
            let is_named = !step.resolution.is_from_all && (named.contains(&index) || own.is_some());
            match self.compile_part(step, index, own, transferred.clone(), &parts) {
                Ok(part) => parts.push(part),
                Err(error) if is_named && step.who.len() > 1 && error.get_value("character").is_none() => {
                    return Err(error.with_character(&character.name));
                }
                Err(error) if is_named => return Err(error),
                Err(error) => errors.push((score_mismatch(step, character.get_ruleset(rules)), error)),
            }
        }
        if parts.is_empty() {
            let closest = errors.into_iter().min_by_key(|(mismatch, _)| *mismatch).map(|(_, error)| error);
            return Err(closest.unwrap_or_else(|| {
                error!(NotAllowed, "nobody in play can take the action `{action}`", action = step.action)
            }));
        }
        Ok(parts)
    }

    fn compile_part(
        &mut self,
        step: &Step,
        index: usize,
        own_options: Option<&Options>,
        transferred_record: Option<Arc<Description>>,
        earlier_parts: &[ParticipantAction],
    ) -> Result<ParticipantAction<'a>, Error> {
        let (party, character) = (self.party, &self.party.characters[index]);
        let (name, ruleset) = (&character.name, character.get_ruleset(self.rules));
        let action = ruleset.find_action(&step.action);
        if !action.is_some_and(|action| action.even_if_gone) {
            character.check_in_play(&ruleset.game)?;
        }
        let action = action.ok_or_else(|| {
            error!(
                NotAllowed,
                "{character} is in {game}, which has no `{action}`",
                character = name,
                game = ruleset.game.label,
                action = step.action
            )
        })?;
        let mut options = action.canonicalize_options(&step.options)?;
        options.extend(own_options.map(|own| action.canonicalize_options(own)).transpose()?.unwrap_or_default());
        let subject = self.find_subject(step, index, action, &mut options)?;

        let mut other_sheet = None;
        for option in action.options.iter().filter(|option| option.input == Input::Character) {
            let Some(value) = options.get_mut(&option.key) else { continue };
            let other_index =
                party.find_character_index(&value.to_string()).map_err(|error| error.with_option(&option.key))?;
            let other = &party.characters[other_index];
            *value = other.name.as_str().into();
            if action
                .secondary_action
                .as_ref()
                .is_some_and(|secondary_action| secondary_action.character_option == option.key)
                && other_index != index
            {
                other_sheet = (other.game == character.game).then(|| self.forecast_sheet(other_index).clone());
            }
        }
        let context = ActionContext {
            // A step for everyone is as lenient as a scenario's, or some would miss it over an option that they cannot use.
            at_table: self.at_table && !step.is_for_all(),
            rejects_unused_options: self.at_table && step.resolution.duration.is_none(),
            selected_records: subject.ids.as_deref().map(Arc::from),
            transferred_record,
            other_sheet,
        };
        let is_identical = |other: &&ParticipantAction| {
            party.characters[other.character_index].game == character.game
                && (&other.options, &other.context) == (&options, &context)
        };
        let compiled_action = match earlier_parts.iter().find(is_identical) {
            Some(identical) => identical.compiled_action.clone(),
            None => Arc::new(ruleset.compile_action(action, &options, &context)?),
        };
        Ok(ParticipantAction { character_index: index, action, options, subject, context, compiled_action })
    }

    /// A character's sheet as the earlier steps would leave it.
    fn forecast_sheet(&mut self, index: usize) -> &Sheet {
        let character = &self.party.characters[index];
        let create = || Forecast::new(&character.get_ruleset(self.rules).game, index, character.sheet.clone());
        let forecast = self.forecasts.entry(index).or_insert_with(create);
        self.history[forecast.step_count..].iter().for_each(|earlier| forecast.apply_step(earlier));
        &forecast.sheet
    }

    /// Finds the records that an action acts on, and sets the option that names them to their current name.
    fn find_subject(
        &mut self,
        step: &Step,
        index: usize,
        action: &Action,
        options: &mut Options,
    ) -> Result<Subject, Error> {
        let Some((key, kind)) = action.find_record_option() else { return Ok(Subject::default()) };
        let character = &self.party.characters[index];
        let (ruleset, records) = (character.get_ruleset(self.rules), &character.sheet.state.records[kind]);
        let (label, is_single) =
            (&ruleset.game.records[kind].label, action.find_option(key).is_some_and(|option| option.required));
        let creator = ruleset.actions.iter().find(|action| action.added_record_kind == Some(kind));
        let to_subject = |found: &[&Record]| Subject {
            options: match creator {
                Some(creator) => creator.build_options_from_record(&ruleset.game, kind, found[0]),
                None => [("name".into(), found[0].description.name.as_str().into())].into(),
            },
            description: Some(found[0].description.clone()),
            ids: Some(found.iter().map(|record| record.description.id).sorted().collect_vec())
                .filter(|ids| ids[0] != 0),
        };
        let name = options.get(key).map(Value::to_string);
        let subject = match (step.resolution.records.get(&character.id), &name, &records[..]) {
            (Some(ids), None, _) if !is_single => return Ok(Subject { ids: Some(ids.clone()), ..Subject::default() }),
            (Some(ids), ..) => {
                let found = records.iter().filter(|record| ids.contains(&record.description.id)).collect_vec();
                let build_missing_error = || {
                    error!(
                        NotFound,
                        "{character} does not have that {category} any more",
                        character = character.name,
                        category = label
                    )
                };
                to_subject(Some(&found).filter(|found| !found.is_empty()).ok_or_else(build_missing_error)?)
            }
            (None, None, [only]) if is_single && !step.is_for_all() => to_subject(&[only]),
            (None, None, _) => return Ok(Subject::default()),
            (None, Some(name), _) => {
                match self.planned_records.get(&(index, kind, names::normalize_name(name))).cloned() {
                    // A transferred record may have used charges since it was added.
                    Some(planned) if action.secondary_action.is_some() => {
                        let forecast = &self.forecast_sheet(index).state.records[kind];
                        let found = forecast.iter().find(|record| names::names_match(&record.description.name, name));
                        found.map_or(Subject { options: planned, ..Subject::default() }, |record| to_subject(&[record]))
                    }
                    Some(planned) => Subject { options: planned, ..Subject::default() },
                    None => {
                        let found = match is_single {
                            true => character.find_record(&ruleset.game, Some(kind), name).map(|found| vec![found]),
                            false => character.find_records(&ruleset.game, Some(kind), name),
                        };
                        match found {
                            Ok(found) => to_subject(&found.into_iter().map(|(_, record)| record).collect_vec()),
                            Err(error) if self.at_table => return Err(error),
                            // In a scenario, a roll may still create a record that no action adds.
                            Err(_) if creator.is_none() => Subject::default(),
                            Err(_) => {
                                let planned = self
                                    .planned_records
                                    .iter()
                                    .filter(|((owner, record_kind, _), _)| (*owner, *record_kind) == (index, kind));
                                let names =
                                    planned.filter_map(|(_, options)| Some(options.get("name")?.to_string())).sorted();
                                return Err(Error::unknown_name(label, name, names).with_character(&character.name));
                            }
                        }
                    }
                }
            }
        };
        options.extend(subject.options.get("name").map(|name| (key.to_owned(), name.clone())));
        Ok(subject)
    }
}

/// Scores how badly `step` matches `ruleset`. In a party of several games, the error of the best match is reported.
fn score_mismatch(step: &Step, ruleset: &Ruleset) -> usize {
    let score_option = |(key, value): (&String, &Value)| match ruleset
        .find_action(&step.action)
        .and_then(|action| action.find_option(key))
        .map(|option| option.input)
    {
        None => 2,
        Some(Input::Value(Kind::Choice(list))) => {
            let (list, input) = (&ruleset.game.lists[list], value.to_string());
            usize::from(list.find_entry_index(&input).is_err())
                + 2 * usize::from(
                    names::find_closest_name(&input, list.entries.iter().map(|entry| &entry.key)).is_none(),
                )
        }
        Some(_) => 0,
    };
    step.options.iter().map(score_option).sum()
}

/// Adds `options` to a character's `own`, which several spellings of their name may have given.
pub(super) fn merge_own_options(own: &mut Options, options: Options) -> Result<(), Error> {
    if let Some(key) = options.keys().find(|key| own.contains_key(*key)) {
        return Err(error!(InvalidInput, "`own` gives `{option}` twice for one character", option = key));
    }
    own.extend(options);
    Ok(())
}
