//! Parses the command line, and calls the command.

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches};
use malison::pack::Options;
use malison::play::Command;

use crate::args::action::DiceArgs;
use crate::cli::{Cli, CliCommand};
use crate::commands::{
    amend, export, file, generate, import, lab, log, odds, packs, play, rules, run, serve, show, tables, write,
};
use crate::context::CliContext;
use crate::pack_commands;

/// The fixed commands that take options from packs, that list them, or whose name a pack's action may have.
const PACK_DEPENDENT_COMMANDS: [&str; 4] = ["add", "amend", "help", "restore"];

pub fn run_command(context: &mut CliContext) -> Result<()> {
    let fixed = Cli::command();
    let first_parse = fixed.clone().ignore_errors(true).try_get_matches().ok();
    if first_parse
        .as_ref()
        .and_then(|matches| matches.subcommand_name())
        .is_some_and(|name| !PACK_DEPENDENT_COMMANDS.contains(&name))
    {
        return run_verb(context, Cli::from_arg_matches(&fixed.get_matches())?.verb, Options::new());
    }
    let rules = context.app.get_rules_or_default();
    let matches = pack_commands::add_pack_commands(fixed, &rules).get_matches();
    let (name, arguments) = matches.subcommand().expect("clap requires a subcommand");
    match pack_commands::parse_step(&rules, name, arguments)? {
        Some((step, args)) => play::run_step(context, step, args),
        None if name == "restore-backup" => {
            file::restore_backup(context, arguments.get_one::<std::path::PathBuf>("file").expect("it is required"))
        }
        None if ["add", "amend"].contains(&name) => {
            run_verb(context, Cli::from_arg_matches(&matches)?.verb, pack_commands::parse_pack_options(arguments))
        }
        None => run_verb(context, Cli::from_arg_matches(&matches)?.verb, Options::new()),
    }
}

/// `pack_options` are the given options that packs declare.
fn run_verb(context: &mut CliContext, verb: CliCommand, pack_options: Options) -> Result<()> {
    let mut execute = |command: Command| write::execute_request(context, &command.into(), &DiceArgs::default());
    match verb {
        CliCommand::Rename { who, to } => execute(Command::Rename { who, to }),
        CliCommand::Retire { who, back } => execute(Command::Retire { who, back }),
        CliCommand::Reveal { who, what, hide } => execute(Command::Reveal { who, what, hide }),
        CliCommand::Dismiss => execute(Command::Dismiss),
        CliCommand::Serve(args) => serve::serve_campaign(context, args),
        CliCommand::New(args) => file::create_campaign(context, args),
        CliCommand::Add(args) => play::add_character(context, args, pack_options),
        CliCommand::Advance(args) => play::advance_clock(context, args),
        CliCommand::Show(args) => show::show_characters(context, args),
        CliCommand::Log(args) => log::show_log(context, args),
        CliCommand::Undo(args) => log::revert_operations(context, true, args),
        CliCommand::Redo(args) => log::revert_operations(context, false, args),
        CliCommand::Amend(args) => amend::amend_entry(context, args, pack_options),
        CliCommand::Adjust(args) => play::adjust_characters(context, args),
        CliCommand::Clock(args) => play::show_or_set_clock(context, args),
        CliCommand::Run(args) => run::run_scenario(context, args),
        CliCommand::Odds(args) => odds::show_scenario_odds(context, args),
        CliCommand::Lab(command) => lab::run_lab_command(context, command),
        CliCommand::Examples { name } => run::show_examples(context, name),
        CliCommand::Table(command) => tables::run_table_command(context, command),
        CliCommand::Pack(command) => packs::run_pack_command(context, command),
        CliCommand::Rules { command } => rules::run_rules_command(context, command),
        CliCommand::Import(args) => import::import_characters(context, args),
        CliCommand::Export(args) => export::export_log(context, args),
        CliCommand::Verify => file::verify_campaign(context),
        CliCommand::Backup { file } => file::write_backup(context, file),
        CliCommand::Restore { file } => file::restore_backup(context, &file),
        CliCommand::Generate(args) => generate::generate_file(
            context,
            args,
            pack_commands::add_pack_commands(Cli::command(), &context.app.get_rules_or_default()),
        ),
    }
}
