//! The `lab` subcommands, which analyse the odds of the rules.

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use malison::lab::{Quantity, Target, parse_amount};
use malison::play::Step;
use malison_app::odds::{LabQuestion, LabReport, LabRequest, LabResult, Overrides, Subject};
use std::path::{Path, PathBuf};

use super::odds::run_with_progress;
use crate::args::odds::SolverArgs;
use crate::args::rules::{ScenarioArgs, ScenarioRuleArgs};
use crate::context::CliContext;
use crate::output::{self, Output};

#[derive(Subcommand)]
pub enum LabCommand {
    /// The chance of a first mutation and of each fate as time goes on
    #[command(after_help = "Try:\n  malison lab timeline mine\n  malison lab timeline --for \"3 months\" --risk 5%")]
    Timeline {
        /// Find the longest time that stays within this risk [default: 10%]
        #[arg(long, value_parser = parse_amount)]
        risk: Option<f64>,
        #[command(flatten)]
        source: SubjectArgs,
        #[command(flatten)]
        manner: LabArgs,
    },
    /// Each character's odds, and the chance that anyone is lost
    #[command(after_help = "Try:\n  malison lab party mine\n  malison lab party --for \"1 week\" --measure lost,ci")]
    Party {
        /// What to find, as in mutated,lost,ci,insanity>=6
        #[arg(long, value_name = "MEASURES", value_delimiter = ',')]
        measure: Vec<Quantity>,
        #[command(flatten)]
        source: SubjectArgs,
        #[command(flatten)]
        manner: LabArgs,
    },
    /// One scenario under several packs, protections or species
    #[command(after_help = "Try:\n  malison lab compare mine clothing \"aura=2, barrier=10\" pack=gentler\n  \
                            malison lab compare mine --each species=human,dwarf,halfling --who Gunther")]
    Compare {
        #[command(flatten)]
        scenario: ScenarioArgs,
        /// Changes to set beside the scenario as written, such as "clothing, aura=2" or pack=gentler
        #[arg(value_name = "CASE", required_unless_present = "each", help_heading = None)]
        cases: Vec<String>,
        /// A case for each value, as in species=human,dwarf
        #[arg(long, value_name = "NAME=VALUES", help_heading = None)]
        each: Vec<String>,
        /// What to find, as in mutated,lost,ci,insanity>=6
        #[arg(long, value_name = "MEASURES", value_delimiter = ',', help_heading = None)]
        measure: Vec<Quantity>,
        #[command(flatten)]
        manner: LabArgs,
    },
    /// One measure, as one or two things in the scenario or the packs vary
    #[command(after_help = "Try:\n  malison lab sweep mine \"ci=30..70 by 10\" clothing --measure lost")]
    Sweep {
        #[command(flatten)]
        scenario: ScenarioArgs,
        /// What to vary, as in ci=30..70, "for=1..20 turns by 2 turns" or species=human,dwarf
        #[arg(value_name = "NAME=VALUES", required = true, num_args = 1..=2, help_heading = None)]
        axes: Vec<String>,
        /// What to find, such as mutated, lost, fate=spawn, insanity>=6, or ci for a mean [default: mutated]
        #[arg(long, help_heading = None)]
        measure: Option<Quantity>,
        #[command(flatten)]
        manner: LabArgs,
    },
    /// The value at which a measure just meets a target
    #[command(after_help = "Try:\n  malison lab tune mine test_interval --measure mutated --at-most \"1 in 10\"")]
    Tune {
        #[command(flatten)]
        scenario: ScenarioArgs,
        /// A number or duration to tune, with a range if you like, as in test_interval or ci=30..90
        #[arg(value_name = "NAME[=RANGE]", help_heading = None)]
        what: String,
        /// What to find, such as mutated, lost, fate=spawn, insanity>=6, or ci for a mean [default: mutated]
        #[arg(long, help_heading = None)]
        measure: Option<Quantity>,
        /// The target, as in 10%, "1 in 10" or 0.1
        #[arg(long, value_name = "AMOUNT", value_parser = parse_amount, required_unless_present = "at_least", help_heading = None)]
        at_most: Option<f64>,
        /// The target, from the other side
        #[arg(long, value_name = "AMOUNT", value_parser = parse_amount, conflicts_with = "at_most", help_heading = None)]
        at_least: Option<f64>,
        #[command(flatten)]
        manner: LabArgs,
    },
    /// List what can be varied in a scenario, by name
    Names(ScenarioArgs),
}

/// A scenario, or the campaign as it stands.
#[derive(Args)]
pub struct SubjectArgs {
    /// A scenario's file, or an example's name; without one, the campaign
    #[arg(required_unless_present = "span")]
    scenario: Option<String>,
    /// How far to look ahead in the campaign, with its exposures, items and timers running on
    #[arg(long = "for", value_name = "SPAN", conflicts_with_all = ["scenario", "pack", "set", "house_rules", "with"])]
    span: Option<String>,
    #[command(flatten)]
    rules: ScenarioRuleArgs,
}

/// How to find an answer, and how to give it.
#[derive(Args)]
#[command(next_help_heading = "Odds")]
pub struct LabArgs {
    /// Change the scenario first, as in "ci=40, for=2 hours"
    #[arg(long, value_name = "CHANGES")]
    with: Vec<String>,
    /// Ask about one character; otherwise a chance is that of anyone in the party
    #[arg(long, value_name = "NAME")]
    who: Option<String>,
    #[command(flatten)]
    solver: SolverArgs,
    /// Seed the simulation
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Answer in CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Also draw the answer in this file
    #[arg(long, value_name = "FILE", value_parser = parse_svg_path)]
    svg: Option<PathBuf>,
    /// The drawing's title
    #[arg(long, requires = "svg")]
    title: Option<String>,
}

/// Requires the `.svg` extension: the file is overwritten, so a typo must not name the scenario or the campaign.
fn parse_svg_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_svg = Path::new(text).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    if is_svg { Ok(text.into()) } else { Err("the name should end in .svg") }
}

impl SubjectArgs {
    fn to_subject(&self) -> Result<Subject> {
        Ok(match self.scenario.clone() {
            Some(scenario) => Subject::Scenario(ScenarioArgs { scenario, rules: self.rules.clone() }.to_request()?),
            None => Subject::from_action(Step::advance(self.span.as_deref().unwrap_or_default()), None, None),
        })
    }
}

pub fn run_lab_command(context: &mut CliContext, command: LabCommand) -> Result<()> {
    let to_subject = |scenario: ScenarioArgs| scenario.to_request().map(Subject::Scenario);
    let (subject, question, args) = match command {
        LabCommand::Timeline { risk, source, manner } => (source.to_subject()?, LabQuestion::Timeline { risk }, manner),
        LabCommand::Party { measure, source, manner } => {
            (source.to_subject()?, LabQuestion::Party { measures: measure }, manner)
        }
        LabCommand::Compare { scenario, cases, each, measure, manner } => {
            (to_subject(scenario)?, LabQuestion::Compare { measures: measure, cases, axes: each }, manner)
        }
        LabCommand::Sweep { scenario, axes, measure, manner } => {
            (to_subject(scenario)?, LabQuestion::Sweep { measure, axes }, manner)
        }
        LabCommand::Tune { scenario, what, measure, at_most, at_least, manner } => {
            let target =
                at_most.map(Target::AtMost).or(at_least.map(Target::AtLeast)).expect("clap requires one of them");
            (to_subject(scenario)?, LabQuestion::Tune { measure, parameter: what, target }, manner)
        }
        LabCommand::Names(scenario) => {
            let parameters = context
                .app
                .prepare_odds_job(to_subject(scenario)?, Overrides::default())?
                .load_subject()?
                .list_parameters()?;
            return context.out.print_result(&parameters, |out| output::lab::print_parameters(out, &parameters));
        }
    };
    let job = context.app.prepare_odds_job(subject, Overrides { text: args.with.join(","), ..Overrides::default() })?;
    let request = LabRequest { question, character: args.who.clone(), solver: args.solver.to_options(args.seed) };
    print_report(&mut context.out, &run_with_progress(&job, |job| job.run_lab(&request))?, args)
}

fn print_report(out: &mut Output, report: &LabReport, args: LabArgs) -> Result<()> {
    output::odds::warn_if_house_rules_ignored(out, report.context.ignores_house_rules)?;
    if args.csv {
        out.print_document(&report.format_csv())?;
    } else {
        out.print_result(report, |out| {
            output::odds::print_context(out, &report.context, &report.rules)?;
            match &report.result {
                LabResult::Timeline(timeline) => output::lab::print_timeline(out, timeline),
                LabResult::Comparison(comparison) => output::lab::print_comparison(out, comparison),
                LabResult::Sweep(sweep) => output::lab::print_sweep(out, sweep),
                LabResult::Tuning(tuning) => output::lab::print_tuning(out, tuning),
            }
        })?;
    }
    let Some(path) = args.svg else { return Ok(()) };
    let mut chart = report.build_chart();
    chart.title = args.title.unwrap_or(chart.title);
    std::fs::write(&path, chart.to_svg_file()).with_context(|| format!("cannot write {}", path.display()))?;
    if args.csv { Ok(()) } else { out.print_note(format!("Drawn in {}.", path.display())) }
}
