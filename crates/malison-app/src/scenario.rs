//! Loads a scenario under the right rules, and plays it.

use std::path::Path;
use std::sync::Arc;

use malison::lab::Setup;
use malison::play::{Hand, PlanNodeOutput};
use malison::{Error, Rules, Scenario, error};
use malison_campaign::RulesChange;

use crate::app::App;
use crate::files::{FileReader, load_pack, load_text};
use crate::snapshot::Snapshot;

/// Where a scenario comes from.
#[derive(Clone, Debug)]
pub enum ScenarioSource {
    /// Its TOML.
    Text(String),
    /// The path of a file, or the name of an example.
    Name(String),
}

/// A scenario, and the rules to run it under.
#[derive(Clone, Debug)]
pub struct ScenarioRequest {
    /// The scenario.
    pub source: ScenarioSource,
    /// Whether it starts from the campaign's rules. Otherwise it starts from the printed rules.
    pub uses_house_rules: bool,
    /// Changes on top of the scenario's own packs and settings.
    pub rule_changes: Vec<RulesChange>,
    /// Reads the files that the request and the scenario name.
    pub read_file: Option<FileReader>,
}

/// One playthrough of a scenario.
#[derive(Debug)]
pub struct ScenarioRun {
    /// The scenario's title.
    pub title: Option<String>,
    /// The seed that repeats it.
    pub seed: u64,
    /// The events of each step.
    pub chapters: Vec<PlanNodeOutput>,
    /// The rules, and the party at the end.
    pub after: Snapshot,
    /// Whether the campaign has house rules that were not used.
    pub ignores_house_rules: bool,
}

/// Whether the campaign has a house rule that `used_rules` lack.
pub(crate) fn ignores_house_rules(used_rules: &Rules, campaign_rules: Option<&Rules>) -> bool {
    let mut house_rules = campaign_rules.into_iter().flat_map(Rules::packs).filter(|pack| !pack.built_in);
    house_rules.any(|pack| used_rules.packs().iter().all(|used| used.text != pack.text))
}

impl ScenarioRequest {
    /// A request under the printed rules, which can name no file.
    pub fn new(source: ScenarioSource) -> Self {
        Self { source, uses_house_rules: false, rule_changes: Vec::new(), read_file: None }
    }

    pub(crate) fn load_setup(&self, campaign_rules: Option<&Rules>) -> Result<Setup, Error> {
        let examples = || Scenario::EXAMPLES.map(|(name, text)| (name.into(), text.into())).into();
        let (file, text) = match &self.source {
            ScenarioSource::Text(text) => ("scenario".into(), text.clone()),
            ScenarioSource::Name(name) => load_text(name, Path::new(""), self.read_file, "example", examples())?,
        };
        let (scenario, directory) =
            (Scenario::parse(&file, &text)?, Path::new(&file).parent().unwrap_or(Path::new("")));
        let base_rules = campaign_rules.filter(|_| self.uses_house_rules).map_or_else(Rules::standard, Rules::clone);
        let mut rules = scenario.load_rules(base_rules, |name| load_pack(name, directory, self.read_file))?;
        if !self.rule_changes.is_empty() {
            rules = RulesChange::apply_all(&self.rule_changes, &rules)?;
        }
        Ok(Setup::new(scenario, rules))
    }
}

impl App {
    /// The campaign's rules. A scenario that does not use them also runs if they cannot be read.
    pub(crate) fn find_campaign_rules(&self, request: &ScenarioRequest) -> Result<Option<Arc<Rules>>, Error> {
        let rules = self.read(|transaction| transaction.get_rules());
        if request.uses_house_rules { rules.map(Some) } else { Ok(rules.ok()) }
    }

    /// Plays a scenario, with `preset_faces` as its first dice. Without a `seed`, a random one is used.
    pub fn run_scenario(
        &self,
        request: &ScenarioRequest,
        seed: Option<u64>,
        preset_faces: Vec<String>,
    ) -> Result<ScenarioRun, Error> {
        let campaign_rules = self.find_campaign_rules(request)?;
        let setup = request.load_setup(campaign_rules.as_deref())?;
        let seed = seed.map_or_else(|| getrandom::u32().map(u64::from), Ok);
        let seed =
            seed.map_err(|cause| error!(Io, "the operating system gave no random seed: {cause}", cause = cause))?;
        let played = setup.build_plan()?.play(setup.rules(), &Hand { preset_faces, ..Hand::seeded(seed) });
        let (party, chapters) = played.map_err(malison::play::Halt::into_error)?;
        Ok(ScenarioRun {
            title: setup.scenario().title().map(Into::into),
            seed,
            chapters,
            after: Snapshot { number: 0, rules: setup.rules().clone(), party },
            ignores_house_rules: !request.uses_house_rules
                && ignores_house_rules(setup.rules(), campaign_rules.as_deref()),
        })
    }
}
