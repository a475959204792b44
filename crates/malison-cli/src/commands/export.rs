//! The `export` command, which prints the log.

use anyhow::Result;
use clap::{Args, ValueEnum};
use malison_app::LogFormat;

use crate::context::CliContext;

#[derive(Args)]
pub struct ExportArgs {
    /// The form to write it in
    #[arg(long, default_value = "markdown")]
    format: ExportFormat,
    /// Only what this character's player knows
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ExportFormat {
    #[value(alias = "md")]
    Markdown,
    Csv,
    Json,
}

pub fn export_log(context: &mut CliContext, ExportArgs { format, player }: ExportArgs) -> Result<()> {
    let format = match (format, context.out.json) {
        (ExportFormat::Markdown, false) => LogFormat::Markdown,
        (ExportFormat::Csv, false) => LogFormat::Csv,
        _ => LogFormat::Json,
    };
    let mut export = context.app.start_export(format, player.as_deref())?;
    while let Some(text) = context.app.continue_export(&mut export)? {
        context.out.print_document(&text)?;
    }
    Ok(())
}
