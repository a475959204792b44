//! The built-in commands. `pack_commands` adds those that packs declare.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::commands::{
    amend, export, file, generate, import, lab, log, odds, packs, play, rules, run, serve, show, tables,
};

const AFTER_HELP: &str = "\
Try:
  malison run mine --odds
  malison new
  malison add Gunther --game wfrp --species human --toughness 4
  malison expose Gunther handling-pure --for \"10 turns\" --odds";

/// The corruption engine for tabletop role-playing games
#[derive(Parser)]
#[command(name = "malison", bin_name = "malison", version, after_help = AFTER_HELP, arg_required_else_help = true, max_term_width = 110)]
pub struct Cli {
    #[command(flatten)]
    pub global: GlobalArgs,
    #[command(subcommand)]
    pub verb: CliCommand,
}

#[derive(Args)]
#[command(next_help_heading = "For every command")]
pub struct GlobalArgs {
    /// The campaign's file
    #[arg(
        short,
        long,
        global = true,
        value_name = "FILE",
        env = "MALISON_CAMPAIGN",
        default_value = "campaign.malison",
        hide_env_values = true
    )]
    pub campaign: PathBuf,
    /// Answer in JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl GlobalArgs {
    /// Parses only the global options, before the packs that define the other arguments are loaded.
    pub fn parse_early() -> Self {
        let (mut arguments, mut global_arguments) =
            (std::env::args_os().skip(1).take_while(|argument| argument != "--"), vec!["malison".into()]);
        while let Some(argument) = arguments.next() {
            match argument.to_string_lossy().as_ref() {
                "-c" | "--campaign" => global_arguments.extend([argument].into_iter().chain(arguments.next())),
                text if text == "--json" || text.starts_with("-c") || text.starts_with("--campaign=") => {
                    global_arguments.push(argument)
                }
                _ => {}
            }
        }
        let matches = Self::augment_args(clap::Command::new("malison").args_override_self(true))
            .get_matches_from(global_arguments);
        clap::FromArgMatches::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Run the campaign in a browser: the GM's screen, the players' view and the API
    Serve(serve::ServeArgs),
    /// Start a campaign
    New(file::NewArgs),
    /// Add a character
    Add(play::AddArgs),
    /// Move the clock, and see all that falls due
    Advance(play::AdvanceArgs),
    /// Show the party, or one character in full
    Show(show::ShowArgs),
    /// Tell what has happened
    Log(log::LogArgs),
    /// Take back the last action
    Undo(log::RevertArgs),
    /// Bring back what was last undone
    Redo(log::RevertArgs),
    /// Correct an action's options or one of its dice, or strike it out
    Amend(amend::AmendArgs),
    /// Overrule a score, an effect, a timer, a mutation or a fate
    Adjust(play::AdjustArgs),
    /// Give a character another name
    Rename {
        /// The character
        who: String,
        /// Their new name
        to: String,
    },
    /// Take a character out of play; their clock stands still
    Retire {
        /// The character
        who: String,
        /// Bring them back instead
        #[arg(long)]
        back: bool,
    },
    /// Let a player see secrets
    Reveal {
        /// The character
        who: String,
        /// Scores such as ci, items or mutations by name, `due` or `rolls`
        #[arg(required = true)]
        what: Vec<String>,
        /// Hide them again
        #[arg(long)]
        hide: bool,
    },
    /// Drop the reminders that `show` lists
    Dismiss,
    /// Tell the time, or set it with no time passing
    Clock(play::ClockArgs),
    /// Play a scenario; needs no campaign
    Run(run::RunArgs),
    /// Give a scenario's odds; needs no campaign
    Odds(odds::ScenarioOddsArgs),
    /// Ask how deadly the rules are: timeline, party, compare, sweep and tune
    #[command(subcommand)]
    Lab(lab::LabCommand),
    /// List the example scenarios, or print one
    Examples {
        /// The one to print
        name: Option<String>,
    },
    /// Read, import and export roll tables
    #[command(subcommand)]
    Table(tables::TableCommand),
    /// List, print, start, check and compare packs of rules
    #[command(subcommand)]
    Pack(packs::PackCommand),
    /// Show or change the rules in force
    Rules {
        #[command(subcommand)]
        command: Option<rules::RulesCommand>,
    },
    /// Add the characters in a spreadsheet or a Foundry export
    Import(import::ImportArgs),
    /// Write the log out, for the GM or for one player
    Export(export::ExportArgs),
    /// Play the log again, and check that it gives the stored state
    Verify,
    /// Copy the campaign safely, even while it is in use
    Backup {
        /// The new file; one named after the campaign and its last entry if not given
        file: Option<PathBuf>,
    },
    /// Go back to a backup; the campaign as it is now is kept beside it
    #[command(alias = "restore-backup")]
    Restore {
        /// The backup, or any other copy of a campaign
        file: PathBuf,
    },
    /// Print shell completions or the man page
    Generate(generate::GenerateArgs),
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_pack_can_name_an_action_after_a_command() {
        for command in super::Cli::command().get_subcommands().filter(|command| command.get_name() != "restore") {
            assert!(malison::pack::RESERVED_COMMAND_NAMES.contains(&command.get_name()), "{}", command.get_name());
        }
    }
}
