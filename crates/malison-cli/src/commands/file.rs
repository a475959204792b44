//! Commands on the campaign's file as a whole.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use itertools::Itertools;
use malison::time::format_timestamp;
use malison_app::{App, FORMAT, VerificationReport, load_backup, resolve_clock_time};
use serde_json::json;

use super::play::ClockArgs;
use crate::args::rules::HouseRuleArgs;
use crate::context::CliContext;
use crate::files::open_file;
use crate::output::{DIM, PLAIN, WARNING};

#[derive(Args)]
pub struct NewArgs {
    /// The file to make, in place of the one that -c names
    file: Option<PathBuf>,
    #[command(flatten)]
    start: ClockArgs,
    /// Seed all of the campaign's dice, so that the same commands give the same story
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    house: HouseRuleArgs,
}

pub fn create_campaign(context: &mut CliContext, NewArgs { file, start, seed, house }: NewArgs) -> Result<()> {
    let (path, start) =
        (file.as_ref().unwrap_or(&context.campaign_path), resolve_clock_time(0, start.day, start.hour.as_deref())?);
    App::new(path).create_campaign(&house.load_changes()?, start, seed)?;
    let campaign_option =
        if *path == context.campaign_path { String::new() } else { format!(" -c {}", path.display()) };
    context.out.print_result(&json!({ "campaign": path.to_string_lossy(), "now": start }), |out| {
        out.print_text(PLAIN, format!("Made {}. It is {}.", path.display(), format_timestamp(start)))?;
        out.print_text(DIM, format!("Next: malison{campaign_option} add Gunther --game wfrp --species human"))
    })
}

pub fn verify_campaign(context: &mut CliContext) -> Result<()> {
    let VerificationReport { entry_count, roll_count, not_replayed } = context.app.verify_campaign()?;
    context.out.print_result(&json!({ "format": FORMAT, "entries": entry_count, "rolls": roll_count, "not_replayed": not_replayed }), |out| {
        out.print_text(PLAIN, format!("The campaign is sound: its log gives the stored state. Entries: {entry_count}. Rolls: {roll_count}."))?;
        if !not_replayed.is_empty() {
            let numbers = not_replayed.iter().join(", ");
            out.print_text(WARNING, format!("An earlier Malison played these entries differently, so only their checksums were checked: {numbers}."))?;
        }
        Ok(())
    })
}

pub fn restore_backup(context: &mut CliContext, path: &Path) -> Result<()> {
    let report = context.app.restore_backup(load_backup(open_file(path)?)?)?;
    context.out.print_result(&report, |out| {
        out.print_text(PLAIN, format!("Restored {}. The log runs to entry {}.", path.display(), report.entry_count))?;
        report
            .previous
            .iter()
            .try_for_each(|previous| out.print_text(DIM, format!("The campaign as it was before is in {previous}.")))
    })
}

pub fn write_backup(context: &mut CliContext, file: Option<PathBuf>) -> Result<()> {
    let file = context.app.write_backup(file)?;
    context.out.print_result(&json!({ "backup": file.to_string_lossy() }), |out| {
        out.print_text(PLAIN, format!("Copied to {}.", file.display()))
    })
}
