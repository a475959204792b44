//! Parses a lab URL's query into the request that it serialises.

use itertools::Itertools;
use malison::lab::{Quantity, Setup, Target, Unit, parse_amount};
use malison::pack::Value;
use malison::{Error, bail, error};
use malison_app::odds::{DEFAULT_RISK, LabQuestion, LabRequest, Overrides, SolverOptions, Subject, suggest_axis};
use malison_app::{ScenarioRequest, ScenarioSource};

use crate::http::error::Result;
use crate::http::fields::Fields;

/// The prefix of the fields that give a parameter another value.
pub const SET: &str = "set.";
pub const QUESTIONS: [&str; 4] = ["timeline", "compare", "sweep", "tune"];
/// The field, and the parameter, for how many times an action is taken.
pub const REPEAT: &str = "repeat";
/// The field that runs a scenario under the campaign's rules.
pub const HOUSE_RULES: &str = "house-rules";

/// What the fields say is to happen.
pub fn parse_subject(fields: &Fields) -> Result<Subject> {
    let source = match (fields.get("do"), fields.get("example"), fields.get("scenario")) {
        (Some(_), None, None) => {
            let steps = [fields.parse_step()?]
                .into_iter()
                .chain(fields.get("then").map(malison::play::Step::advance))
                .collect();
            return Ok(Subject::Party {
                steps,
                repeat_count: fields.parse_number(REPEAT)?.unwrap_or(1),
                before: fields.parse_number("before")?,
            });
        }
        (None, Some(name), None) => ScenarioSource::Name(name.into()),
        (None, None, Some(text)) => ScenarioSource::Text(text.into()),
        _ => bail!(InvalidInput, "ask about one action, one example or one scenario"),
    };
    Ok(Subject::Scenario(ScenarioRequest {
        uses_house_rules: fields.get(HOUSE_RULES).is_some(),
        ..ScenarioRequest::new(source)
    }))
}

pub fn parse_overrides(fields: &Fields) -> Overrides {
    Overrides {
        values: fields.strip_prefix(SET).map(|(name, value)| (name.into(), Value::from_input(value))).collect(),
        ..Overrides::default()
    }
}

/// The question about `setup`. The URL also keeps the fields of the other questions, which the form hides.
pub fn parse_lab_request(fields: &Fields, setup: &Setup) -> Result<LabRequest> {
    let parse_axis = |(name_field, values_field): (&str, &str)| {
        let name = fields.get(name_field)?;
        Some(
            fields.get(values_field).map_or_else(|| suggest_axis(setup, name), |values| Ok(format!("{name}={values}"))),
        )
    };
    let (first_axis, second_axis) = (("vary", "values"), ("each", "each-values"));
    let parse_single_measure = || {
        let measure = parse_measures(fields)?.into_iter().at_most_one();
        Result::Ok(measure.map_err(|_| error!(InvalidInput, "this question takes one measure"))?)
    };
    let question = match fields.get("question").unwrap_or(QUESTIONS[0]) {
        "timeline" => LabQuestion::Timeline { risk: Some(parse_target(fields, Unit::Chance)?) },
        "party" => LabQuestion::Party { measures: parse_measures(fields)? },
        "compare" => {
            let cases = fields
                .get_all("cases")
                .flat_map(str::lines)
                .filter(|line| !line.trim().is_empty())
                .map(String::from)
                .collect_vec();
            let axes: Vec<_> = parse_axis(second_axis).into_iter().try_collect()?;
            if cases.is_empty() && axes.is_empty() {
                bail!(InvalidInput, "write a case or two to compare, or choose something to try each value of");
            }
            LabQuestion::Compare { measures: parse_measures(fields)?, cases, axes }
        }
        "sweep" => LabQuestion::Sweep {
            measure: parse_single_measure()?,
            axes: [first_axis, second_axis].into_iter().filter_map(parse_axis).try_collect()?,
        },
        "tune" => {
            let value = parse_target(fields, find_measure_unit(fields, setup)?)?;
            let target =
                if fields.get("side") == Some("least") { Target::AtLeast(value) } else { Target::AtMost(value) };
            let parameter = [fields.get_required("vary")?].into_iter().chain(fields.get("values")).join("=");
            LabQuestion::Tune { measure: parse_single_measure()?, parameter, target }
        }
        other => return Err(Error::unknown_name("question", other, QUESTIONS).into()),
    };
    let solver = SolverOptions { is_estimate: fields.get("quick").is_some(), ..SolverOptions::default() };
    Ok(LabRequest { question, character: fields.get("about").map(Into::into), solver })
}

fn parse_measures(fields: &Fields) -> Result<Vec<Quantity>> {
    let names = fields.get_all("measure").flat_map(|list| list.split(',')).filter(|name| !name.trim().is_empty());
    Ok(names.map(str::parse).collect::<std::result::Result<_, Error>>()?)
}

/// Whether the first measure is a probability or a mean.
pub fn find_measure_unit(fields: &Fields, setup: &Setup) -> Result<Unit> {
    let Some(measure) = parse_measures(fields)?.into_iter().next() else { return Ok(Unit::Chance) };
    Ok(measure.get_unit(setup.rules(), &setup.build_plan()?.party))
}

/// The `target` field. A bare number is a percentage only if `unit` is a probability.
fn parse_target(fields: &Fields, unit: Unit) -> Result<f64> {
    Ok(match (unit, fields.get("target")) {
        (Unit::Chance, None) => DEFAULT_RISK,
        (Unit::Chance, Some(text)) => {
            parse_amount(&if text.parse::<f64>().is_ok() { format!("{text}%") } else { text.into() })
                .map_err(|_| error!(InvalidInput, "`{value}` is not a risk such as 5, 5% or 1 in 20", value = text))?
        }
        (Unit::Mean, text) => {
            text.and_then(|text| text.parse().ok().filter(|value: &f64| value.is_finite())).ok_or_else(|| {
                error!(InvalidInput, "the measure is a mean, so give its target as a number, such as 2.5")
            })?
        }
    })
}
