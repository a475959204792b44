//! The `import` command, which adds characters from a file.

use std::path::PathBuf;

use super::write::execute_request;
use crate::args::action::DiceArgs;
use crate::context::CliContext;
use crate::files::read_file;
use anyhow::Result;
use clap::Args;

#[derive(Args)]
pub struct ImportArgs {
    /// A spreadsheet with a Name column, a Foundry actor, or - for standard input
    file: PathBuf,
    /// Their game; needed unless the file, its headings or the party settle it
    #[arg(long)]
    game: Option<String>,
    #[command(flatten)]
    dice: DiceArgs,
}

pub fn import_characters(context: &mut CliContext, ImportArgs { file, game, dice }: ImportArgs) -> Result<()> {
    let import = context.app.get_snapshot(None)?.read_characters(&read_file(&file)?, file.to_str(), game.as_deref())?;
    execute_request(context, &import.command.into(), &dice)?;
    if !import.ignored_headings.is_empty() {
        context.out.print_warning(format!(
            "Ignored, as the rules have no use for them: {}.",
            import.ignored_headings.join(", ")
        ))?;
    }
    Ok(())
}
