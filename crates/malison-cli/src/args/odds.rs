//! The arguments of commands that compute odds.

use clap::Args;
use malison::odds::Method;
use malison::{Error, bail};
use malison_app::odds::{OddsRequest, SolverOptions};

/// What to compute, and how.
#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Odds")]
pub struct OddsArgs {
    /// What to give odds for, as in fate,ci
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    measure: Vec<String>,
    #[command(flatten)]
    solver: SolverArgs,
}

/// How to compute odds.
#[derive(Args, Clone, Default, PartialEq)]
pub struct SolverArgs {
    /// auto, exact or simulate
    #[arg(long)]
    method: Option<Method>,
    /// How many trials to simulate
    #[arg(long, value_name = "N")]
    trials: Option<u64>,
    /// How many threads may share the work; one for each core if not given
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
}

impl OddsArgs {
    /// For a command that was given no `--odds`.
    pub fn check_absent(&self) -> Result<(), Error> {
        if *self != Self::default() {
            bail!(InvalidInput, "--measure, --method, --trials and --threads go with --odds");
        }
        Ok(())
    }

    pub fn to_request(&self, seed: Option<u64>) -> OddsRequest {
        OddsRequest { measures: self.measure.clone(), sample_times: Vec::new(), solver: self.solver.to_options(seed) }
    }
}

impl SolverArgs {
    pub fn to_options(&self, seed: Option<u64>) -> SolverOptions {
        let (method, threads) = (self.method.unwrap_or_default(), self.threads.unwrap_or_default().into());
        SolverOptions { method, trials: self.trials, seed: seed.unwrap_or_default(), threads, is_estimate: false }
    }
}
