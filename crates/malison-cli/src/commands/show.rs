//! The `show` command, which prints the current state of the party or of one character.

use anyhow::Result;
use clap::Args;

use crate::context::CliContext;
use crate::output::sheet;

#[derive(Args)]
pub struct ShowArgs {
    /// One character, in full
    name: Option<String>,
    /// Only what their player knows
    #[arg(long, requires = "name")]
    player: bool,
    /// Retired characters too
    #[arg(long, conflicts_with = "name")]
    all: bool,
}

pub fn show_characters(context: &mut CliContext, ShowArgs { name, player, all }: ShowArgs) -> Result<()> {
    let party = match &name {
        Some(name) if player => {
            let view = context.app.get_player_state(name)?.character;
            return context.out.print_result(&view, |out| sheet::print_player_view(out, &view));
        }
        Some(name) => context.app.get_character(name)?,
        None => context.app.get_party(all)?,
    };
    context.out.print_result(&party, |out| sheet::print_party(out, &party, name.is_some()))
}
