//! `odds`, and the progress bar of any long computation.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use malison_app::odds::{OddsJob, OddsReport, OddsRequest, Overrides, Subject};

use crate::args::odds::OddsArgs;
use crate::args::rules::ScenarioArgs;
use crate::context::CliContext;
use crate::output::{self, BOLD};

/// How often the progress bar is drawn. A shorter job shows none.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(400);

#[derive(Args)]
pub struct ScenarioOddsArgs {
    /// Seed the simulation
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    odds: OddsArgs,
}

/// Runs `work` with a progress bar on a terminal. Nothing is being written, so Ctrl-C may simply end the program.
pub fn run_with_progress<T>(job: &OddsJob, work: impl FnOnce(&OddsJob) -> T) -> T {
    let ((sender, receiver), watch) = (channel::<()>(), job.get_watch());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{bar:30} {percent}%  Ctrl-C stops")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(1000).with_style(style);
            while receiver.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                bar.set_position((watch.progress() * 1000.0) as u64);
            }
            bar.finish_and_clear();
        });
        let _dropped_when_done = sender;
        work(job)
    })
}

pub fn compute_odds(context: &CliContext, subject: Subject, request: &OddsRequest) -> Result<OddsReport> {
    Ok(run_with_progress(&context.app.prepare_odds_job(subject, Overrides::default())?, |job| {
        job.compute_odds(request)
    })?)
}

pub fn show_scenario_odds(context: &mut CliContext, args: ScenarioOddsArgs) -> Result<()> {
    let report =
        compute_odds(context, Subject::Scenario(args.scenario.to_request()?), &args.odds.to_request(args.seed))?;
    output::odds::warn_if_house_rules_ignored(&mut context.out, report.context.ignores_house_rules)?;
    context.out.print_result(&report, |out| {
        report.context.title.iter().try_for_each(|title| out.print_text(BOLD, title))?;
        output::odds::print_odds(out, &report)
    })
}
