//! Compares estimates between the characters of a party, or between versions of a scenario.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::{Axis, Chart, Estimate, Lab, Parameter, Quantity, Report, Scale, Series, Setup, Unit};

use crate::pack::{Options, Value};
use crate::play::Plan;
use crate::{Error, PackFile, Rules, error};

/// The maximum number of cases in a comparison.
pub const MAX_CASES: usize = 50;

/// One version of a scenario.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// Its name in the report.
    pub name: String,
    /// Packs to apply to the rules.
    pub packs: Vec<PackFile>,
    /// New values, each under the name of a [`Parameter`].
    pub changes: Options,
}

/// Some measures for each of several characters or cases.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Comparison {
    /// Whom it is about.
    pub about: String,
    /// What was measured, and whether each is a chance or a mean.
    pub measures: IndexMap<String, Unit>,
    /// Each character or case.
    pub rows: Vec<Row>,
    /// For a party of several: the chance that each thing befalls anyone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anyone: Option<Row>,
}

/// One character or case.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Row {
    /// Their name, or the case's.
    pub name: String,
    /// The figure for each measure that applies.
    pub figures: IndexMap<String, Estimate>,
    /// The scenario's values that this case reset, so that they are derived from its changes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frees: Vec<String>,
}

impl Case {
    /// The scenario with no change.
    pub fn as_written() -> Self {
        Self { name: "as written".into(), ..Self::default() }
    }

    /// Parses `clothing, aura=2, pack=gentler`. `load_pack` finds each pack by its name.
    pub fn parse<E: From<Error>>(text: &str, load_pack: impl Fn(&str) -> Result<PackFile, E>) -> Result<Self, E> {
        let mut case = Self { name: text.trim().into(), ..Self::default() };
        for (name, value) in text.split(',').flat_map(Value::options) {
            if name == "pack" {
                case.packs.push(load_pack(&value.to_string())?);
            } else if case.changes.insert(name.clone(), value).is_some() {
                return Err(
                    error!(InvalidInput, "`{value}` gives `{option}` twice", value = text, option = name).into()
                );
            }
        }
        Ok(case)
    }

    /// `setup` with this case applied, and the values that were reset. See [`Parameter::frees`].
    pub fn apply(&self, setup: &Setup) -> Result<(Setup, Vec<String>), Error> {
        let setup = setup.with_packs(&self.packs)?;
        let parameters: Vec<Parameter> = self.changes.keys().map(|name| setup.find_parameter(name)).try_collect()?;
        Ok((
            setup.with_values(&parameters.iter().zip(self.changes.values()).collect_vec())?,
            Parameter::list_reset_values(&parameters.iter().collect_vec()),
        ))
    }

    /// A case for each value of an axis.
    pub fn list_from_axis(axis: &Axis) -> impl Iterator<Item = Self> {
        axis.values.iter().map(|entry| Self {
            name: format!("{}={}", axis.knob.name, entry.value),
            changes: [(axis.knob.name.clone(), entry.value.clone())].into(),
            ..Self::default()
        })
    }
}

impl Row {
    fn new(name: &str, quantities: &[Quantity], get_estimate: impl Fn(&Quantity) -> Option<Estimate>) -> Self {
        let estimates = quantities.iter().filter_map(|quantity| Some((quantity.to_string(), get_estimate(quantity)?)));
        Self { name: name.into(), figures: estimates.collect(), frees: Vec::new() }
    }
}

impl Lab<'_> {
    /// Each character's odds, and anyone's. With no quantities: `mutated`, `lost`, and each fate if there are several.
    pub fn compare_characters(&self, rules: &Rules, plan: &Plan, quantities: &[Quantity]) -> Result<Comparison, Error> {
        self.begin_series(1);
        let mut requested = get_quantities_or_defaults(quantities);
        let odds = self.compute_measures(rules, plan, &requested)?;
        if quantities.is_empty() {
            let fates =
                plan.party.characters.iter().flat_map(|character| &character.get_ruleset(rules).game.fates[1..]);
            let fates = fates.map(|fate| fate.key()).unique().flat_map(str::parse::<Quantity>);
            let possible_fates = fates
                .filter(|fate| fate.estimate_for_party(rules, &odds).is_some_and(|estimate| estimate.value > 0.0))
                .collect_vec();
            requested.extend(if possible_fates.len() > 1 { possible_fates } else { Vec::new() });
        }
        let measures = collect_units(rules, plan, &requested);
        let rows = odds
            .characters
            .iter()
            .map(|odds| Row::new(&odds.name, &requested, |quantity| quantity.estimate_for_character(rules, odds)))
            .collect();
        let probability_quantities =
            requested.iter().filter(|quantity| measures[&quantity.to_string()] == Unit::Chance).cloned().collect_vec();
        let anyone = (odds.characters.len() > 1 && !probability_quantities.is_empty())
            .then(|| Row::new("Anyone", &probability_quantities, |quantity| quantity.estimate_for_party(rules, &odds)));
        Ok(Comparison { about: self.describe_subject(&plan.party)?, measures, rows, anyone })
    }

    /// The same quantities in each case. With none: `mutated` and `lost`.
    pub fn compare_cases(&self, setup: &Setup, cases: &[Case], quantities: &[Quantity]) -> Result<Comparison, Error> {
        if !(1..=MAX_CASES).contains(&cases.len()) {
            return Err(error!(LimitExceeded, "a comparison has from 1 to {limit} cases", limit = MAX_CASES));
        }
        self.begin_series(cases.len());
        let requested = get_quantities_or_defaults(quantities);
        // Every case is checked before any is solved.
        let prepared_cases = cases.iter().map(|case| {
            let (setup, frees) = case.apply(setup)?;
            let plan = setup.build_plan().map_err(|error| error.with_context(format_args!("with {}", case.name)))?;
            Ok::<_, Error>((setup.rules, plan, frees))
        });
        let prepared_cases: Vec<_> = prepared_cases.try_collect()?;
        let rows = cases.iter().zip(&prepared_cases).map(|(case, (rules, plan, frees))| {
            let odds = self.compute_measures(rules, plan, &requested)?;
            let row = Row::new(&case.name, &requested, |quantity| quantity.estimate_for_party(rules, &odds));
            Ok::<_, Error>(Row { frees: frees.clone(), ..row })
        });
        let (rules, plan, _) = &prepared_cases[0];
        let (about, measures) = (self.describe_subject(&plan.party)?, collect_units(rules, plan, &requested));
        Ok(Comparison { about, measures, rows: rows.try_collect()?, anyone: None })
    }
}

fn get_quantities_or_defaults(quantities: &[Quantity]) -> Vec<Quantity> {
    if quantities.is_empty() { Quantity::list_defaults() } else { quantities.to_vec() }
}

fn collect_units(rules: &Rules, plan: &Plan, quantities: &[Quantity]) -> IndexMap<String, Unit> {
    quantities.iter().map(|quantity| (quantity.to_string(), quantity.get_unit(rules, &plan.party))).collect()
}

impl Comparison {
    /// Every row, with the `anyone` row last.
    pub fn iter_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().chain(&self.anyone)
    }
}

impl Report for Comparison {
    /// Probabilities and means cannot share a scale, so only measures with the first measure's unit are drawn.
    fn to_chart(&self) -> Chart {
        let unit = self.measures.first().map_or(Unit::Chance, |(_, unit)| *unit);
        let measure_names =
            self.measures.iter().filter(|(_, measure_unit)| **measure_unit == unit).map(|(name, _)| name).collect_vec();
        let series = measure_names.iter().enumerate().map(|(hue, name)| {
            Series::new(
                name,
                hue,
                (0..).zip(self.iter_rows()).filter_map(|(index, row)| Some((index, *row.figures.get(*name)?))),
            )
        });
        let title = match self.anyone {
            Some(_) if unit == Unit::Chance => format!("Each character: chance of {}", measure_names.iter().join(", ")),
            _ => super::sweep::format_heading(unit, &measure_names.iter().join(", "), &self.about),
        };
        Chart::new(
            title,
            ("", Scale::Names(self.iter_rows().map(|row| row.name.clone()).collect())),
            unit,
            series.collect(),
        )
    }

    fn to_rows(&self) -> Vec<Vec<String>> {
        let rows = self.iter_rows().flat_map(|row| {
            row.figures.iter().map(|(measure, estimate)| estimate.format_row([row.name.clone(), measure.clone()]))
        });
        [Estimate::format_header(["name", "measure"])].into_iter().chain(rows).collect()
    }
}
