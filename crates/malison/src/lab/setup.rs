//! A scenario with its rules.

use std::sync::Arc;

use crate::play::{Halt, Hand, Party, Plan};
use crate::{Error, PackFile, Rules, Scenario};

/// The input that an analysis varies.
#[derive(Clone, Debug)]
pub struct Setup {
    pub(super) scenario: Scenario,
    /// The rules, with the scenario's own packs and settings already applied.
    pub(super) rules: Arc<Rules>,
    /// A campaign's party, which takes the steps instead of the scenario's characters.
    party: Option<Party>,
}

impl Setup {
    /// The characters and steps.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The rules, with the scenario's own packs and settings applied.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// `rules` should be the result of [`Scenario::apply_settings`].
    pub fn new(scenario: Scenario, rules: impl Into<Arc<Rules>>) -> Self {
        Self { scenario, rules: rules.into(), party: None }
    }

    /// Uses `party`, which must be valid for these rules, instead of the scenario's characters.
    pub fn with_party(self, party: Party) -> Self {
        Self { party: Some(party), ..self }
    }

    /// Builds the scenario's plan.
    pub fn build_plan(&self) -> Result<Plan, Error> {
        match &self.party {
            Some(party) => self.scenario.build_plan_for_party(&self.rules, party),
            None => self.scenario.build_plan(&self.rules),
        }
    }

    /// A copy with `packs` applied to its rules.
    pub fn with_packs(&self, packs: &[PackFile]) -> Result<Self, Error> {
        let rules = if packs.is_empty() { self.rules.clone() } else { self.rules.with_packs(packs.to_vec())?.into() };
        let migrated =
            self.party.as_ref().map(|party| party.migrate_to_rules(&self.rules, &rules, &Hand::default())).transpose();
        let party = migrated.map_err(Halt::into_error)?.map(|(party, _)| party);
        Ok(Self { scenario: self.scenario.clone(), rules, party })
    }
}
