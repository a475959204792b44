//! Scenario files: characters, and the steps to apply to them.

mod reader;
mod values;

use itertools::Itertools;
use toml::{Table, Value as Toml};

use crate::pack::location::{LocatedError, Path, locate_error};
use crate::pack::{Diagnostic, Diagnostics, Value};
use crate::play::{Party, Plan, PlanNode, Resolver, Step};
use crate::time::{MAX_DURATION, Seconds, parse_timestamp};
use crate::{Error, ErrorKind, PackFile, Rules, error, names};
use reader::{MAX_STEPS, Reader, add_character};
use values::{LocatedResult, list_tables, locate_result, parse_options};

/// The largest scenario, in bytes.
pub const MAX_SCENARIO_BYTES: usize = 1 << 20;
const KEYS: [&str; 7] = ["title", "packs", "settings", "day", "hour", "characters", "steps"];

/// A parsed scenario. [`Scenario::build_plan`] validates it against the rules.
///
/// ```
/// use malison::{Rules, Scenario, play::Hand};
/// let text = r#"
///     characters = [{ name = "Elsa", game = "wfrp", ci = 47 }]
///     steps = [{ do = "expose", kind = "proximity", for = "5 turns" }]"#;
/// let rules = Rules::standard();
/// let plan = Scenario::parse("walk.toml", text)?.build_plan(&rules)?;
/// let (party, story) = plan.play(&rules, &Hand::seeded(7)).unwrap();
/// assert_eq!(party.now, 5 * 60);
/// # Ok::<(), malison::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scenario {
    file: String,
    text: String,
    table: Table,
}

impl Scenario {
    /// One scenario for each rule text, by name.
    pub const EXAMPLES: [(&str, &str); 5] = [
        ("mine", include_str!("../../examples/mine.toml")),
        ("hoard", include_str!("../../examples/hoard.toml")),
        ("siege", include_str!("../../examples/siege.toml")),
        ("inquest", include_str!("../../examples/inquest.toml")),
        ("shore", include_str!("../../examples/shore.toml")),
    ];

    /// The example of that name.
    pub fn load_example(name: &str) -> Result<Self, Error> {
        let example = Self::EXAMPLES.into_iter().find(|(example_name, _)| names::names_match(example_name, name));
        let (name, text) =
            example.ok_or_else(|| Error::unknown_name("example", name, Self::EXAMPLES.map(|(name, _)| name)))?;
        Self::parse(name, text)
    }

    /// Each example's name and title.
    pub fn list_example_titles() -> [(&'static str, &'static str); 5] {
        Self::EXAMPLES.map(|(name, text)| (name, get_first_comment(text).unwrap_or_default()))
    }

    /// Its contents as a TOML table.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Its contents, mutably, for the lab to set parameters.
    pub(crate) fn table_mut(&mut self) -> &mut Table {
        &mut self.table
    }

    /// Its TOML source text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Parses a scenario's TOML. `file` is used in error messages.
    pub fn parse(file: &str, text: &str) -> Result<Self, Error> {
        if text.len() > MAX_SCENARIO_BYTES {
            return Err(error!(
                LimitExceeded,
                "{file}: a scenario may be {limit} MB at most",
                file = file,
                limit = MAX_SCENARIO_BYTES >> 20
            ));
        }
        let table = crate::pack::parse_toml(file, text)?;
        let scenario = Self { file: file.into(), text: text.into(), table };
        match scenario.table.keys().find(|key| !KEYS.contains(&key.as_str())) {
            Some(key) if key == "pack" => Err(error!(InvalidFile, "{file} is a pack, not a scenario", file = file)),
            Some(key) => {
                Err(scenario.locate_diagnostic((vec![key.clone()], Error::unknown_name("key", key, KEYS))).into())
            }
            None => Ok(scenario),
        }
    }

    /// A scenario with only steps, each with a repeat count, for [`Scenario::build_plan_for_party`].
    pub fn from_steps(steps: &[(Step, usize)]) -> Result<Self, Error> {
        let serialize_step = |(index, (step, repeat_count)): (usize, &(Step, usize))| {
            let mut table = Table::try_from(&step.options)?;
            table.insert("do".into(), step.action.as_str().into());
            table.extend((!step.who.is_empty()).then(|| ("who".into(), step.who.clone().into())));
            table.extend(step.until_event.then(|| ("until_event".into(), true.into())));
            table.insert("own".into(), Toml::try_from(&step.own)?);
            // The first step always has a `repeat`, so that the lab resolves the parameter `repeat` to it.
            table.extend(
                (*repeat_count != 1 || index == 0)
                    .then(|| ("repeat".into(), i64::try_from(*repeat_count).unwrap_or(i64::MAX).into())),
            );
            Ok::<_, toml::ser::Error>(table)
        };
        let steps: Vec<Table> = steps
            .iter()
            .enumerate()
            .map(serialize_step)
            .try_collect()
            .map_err(|reason| error!(InvalidInput, "{reason}", reason = reason))?;
        Ok(Self {
            file: "steps".into(),
            text: String::new(),
            table: Table::from_iter([("steps".into(), steps.into())]),
        })
    }

    fn locate_diagnostic(&self, error: LocatedError) -> Diagnostic {
        locate_error(&self.file, &self.text, error)
    }

    /// Its `title`, or else the comment on its first line.
    pub fn title(&self) -> Option<&str> {
        self.table.get("title").and_then(Toml::as_str).or_else(|| get_first_comment(&self.text))
    }

    /// The rules that it runs under: `base`, its own packs, and then its settings. `load_pack` finds a pack by name.
    pub fn load_rules<E: From<Error>>(
        &self,
        base: Rules,
        load_pack: impl Fn(&str) -> Result<PackFile, E>,
    ) -> Result<Rules, E> {
        let packs: Vec<_> = self.list_pack_names()?.iter().map(|name| load_pack(name)).try_collect()?;
        Ok(self.apply_settings(if packs.is_empty() { base } else { base.with_packs(packs).map_err(Error::from)? })?)
    }

    /// The packs that it requires: optional ones by name, others by file. The caller loads them.
    pub fn list_pack_names(&self) -> Result<Vec<String>, Error> {
        let packs = self.table.get("packs").cloned().map_or(Ok(Vec::new()), Toml::try_into);
        Ok(packs.map_err(|_| {
            self.locate_diagnostic((
                vec!["packs".into()],
                error!(InvalidFile, "`packs` should be a list of names or files"),
            ))
        })?)
    }

    /// Applies its `[settings]` to `rules`.
    pub fn apply_settings(&self, rules: Rules) -> Result<Rules, Error> {
        let path = ["settings".to_owned()];
        let Some(settings) = self.table.get("settings") else { return Ok(rules) };
        let settings =
            settings.as_table().ok_or((path.to_vec(), error!(InvalidFile, "write settings under `[settings]`")));
        let result = settings.and_then(|settings| {
            let packs = parse_options(settings, &path, |_| false)?
                .into_iter()
                .map(|(key, value)| rules.build_override_packs(&key, &value));
            let packs: Vec<_> = locate_result(packs.flatten_ok().try_collect(), settings, &path)?;
            locate_result(
                rules
                    .with_packs(packs)
                    .map_err(|diagnostics| Error::new(ErrorKind::InvalidInput, diagnostics.format_messages())),
                settings,
                &path,
            )
        });
        Ok(result.map_err(|error| self.locate_diagnostic(error))?)
    }

    /// Validates it against `rules` and builds its plan. Reports every invalid character, or else every invalid step.
    pub fn build_plan(&self, rules: &Rules) -> Result<Plan, Error> {
        let to_error = |error| self.combine_errors(error);
        let mut party =
            Party { now: self.parse_start_time().map_err(|error| to_error(vec![error]))?, characters: Vec::new() };
        let characters = list_tables(&self.table, &[], "characters").map_err(|error| to_error(vec![error]))?;
        if characters.is_empty() {
            return Err(to_error(vec![(
                Path::new(),
                error!(InvalidFile, "a scenario needs a character, under `[[characters]]`"),
            )]));
        }
        let (character_options, errors): (Vec<_>, Vec<_>) =
            characters.iter().map(|(path, table)| add_character(rules, &mut party, path, table)).partition_result();
        if !errors.is_empty() {
            return Err(to_error(errors));
        }

        let mut reader = Reader::new(Resolver::new(rules, &party, false));
        let mut nodes = Vec::new();
        for (index, ((path, table), options)) in characters.iter().zip(character_options).enumerate() {
            let creation_nodes = reader.read_character(
                &party,
                party.characters[index].get_ruleset(rules),
                index,
                (path, table),
                &options,
            );
            nodes.extend(reader.collect_error(creation_nodes));
        }
        self.append_steps(&party, reader, nodes)
    }

    /// Builds a plan of its steps for `party` instead of its own characters, and appends the assumed follow-up steps.
    pub fn build_plan_for_party(&self, rules: &Rules, party: &Party) -> Result<Plan, Error> {
        self.append_steps(party, Reader::new(Resolver::new(rules, party, true)), Vec::new())?
            .append_follow_up_steps(rules)
    }

    fn combine_errors(&self, errors: Vec<LocatedError>) -> Error {
        match &errors[..] {
            [(_, error)] if self.text.is_empty() => error.clone(),
            [(_, first), ..] if self.text.is_empty() => {
                Error::new(first.kind(), errors.iter().map(|(_, error)| error).join("\n"))
            }
            _ => errors.into_iter().map(|error| self.locate_diagnostic(error)).collect::<Diagnostics>().into(),
        }
    }

    /// Builds a plan from `nodes` followed by the scenario's steps.
    fn append_steps(&self, party: &Party, mut reader: Reader, mut nodes: Vec<PlanNode>) -> Result<Plan, Error> {
        let steps = reader.read_steps(&self.table, &[], 0);
        nodes.extend(reader.collect_error(steps));
        match compute_expanded_size(&nodes) {
            _ if !reader.errors.is_empty() => Err(self.combine_errors(reader.errors)),
            (step_count, _) if step_count > MAX_STEPS => Err(error!(
                LimitExceeded,
                "{file}: with its repeats, this is over {limit} steps",
                file = self.file,
                limit = MAX_STEPS
            )),
            (_, duration) if duration > MAX_DURATION => {
                Err(error!(LimitExceeded, "{file}: a scenario spans 100 years at most", file = self.file))
            }
            _ => Ok(Plan { party: party.clone(), nodes }),
        }
    }

    fn parse_start_time(&self) -> LocatedResult<Seconds> {
        let time_options = parse_options(&self.table, &[], |key| !["day", "hour"].contains(&key))?;
        let day = time_options.get("day").map_or(Ok(1), |day| {
            day.to_string()
                .parse()
                .map_err(|_| error!(InvalidInput, "`{option}` is a number, not {value}", option = "day", value = day))
        });
        let start =
            day.and_then(|day| parse_timestamp(day, &time_options.get("hour").map_or("0".into(), Value::to_string)));
        start.map_err(|error| (time_options.keys().take(1).cloned().collect(), error))
    }
}

fn get_first_comment(text: &str) -> Option<&str> {
    Some(text.lines().next()?.strip_prefix('#')?.trim())
}

/// The step count and total duration with repeats expanded.
fn compute_expanded_size(nodes: &[PlanNode]) -> (usize, Seconds) {
    let sizes = nodes.iter().map(|node| match node {
        PlanNode::Step(step) => (1, step.duration),
        PlanNode::Random(_) => (1, node.iter_steps().map(|step| step.duration).sum()),
        PlanNode::Repeat(repeat_count, nodes) => {
            let (step_count, duration) = compute_expanded_size(nodes);
            (step_count.max(1).saturating_mul(*repeat_count), duration.saturating_mul(*repeat_count as Seconds))
        }
    });
    sizes.fold((0, 0), |(step_count, duration), (node_steps, node_duration)| {
        (usize::saturating_add(step_count, node_steps), Seconds::saturating_add(duration, node_duration))
    })
}
