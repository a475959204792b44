//! Commands on the rules in force.

use std::io;

use anyhow::Result;
use clap::Subcommand;
use itertools::Itertools;
use malison_app::EntryCommand;
use malison_app::RulesChange;
use malison_app::rules::{PackImpact, SettingSummary};

use super::packs::format_pack_row;
use super::write::execute_command;
use crate::args::action::{DiceArgs, InsertionArgs};
use crate::args::rules::{HouseRuleArgs, load_pack, parse_setting};
use crate::context::CliContext;
use crate::output::{BOLD, DIM, Output, PLAIN, WARNING};

/// The maximum number of values listed under one conflict.
const MAX_LISTED_VALUES: usize = 20;

#[derive(Subcommand)]
pub enum RulesCommand {
    /// Lay house-rule packs over the rules, from now on. One takes the place of any with its name
    Add {
        /// Files, optional packs' names, or - for standard input
        #[arg(required = true, value_name = "PACK")]
        packs: Vec<String>,
        #[command(flatten)]
        insertion: InsertionArgs,
    },
    /// Take away house-rule packs, imported tables or changed settings
    Remove {
        /// Their names, as `rules` lists them
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        #[command(flatten)]
        insertion: InsertionArgs,
    },
    /// Change switches, settings, or any value by its keys
    Set {
        /// As in week_days=8 or lists.exposure.wound.modifier=-30
        #[arg(required = true, value_name = "NAME=VALUE")]
        changes: Vec<String>,
        #[command(flatten)]
        insertion: InsertionArgs,
    },
    /// Take this program's built-in packs in place of the campaign's copies
    Update,
    /// Print all of a game's house rules as one pack, to give to another GM
    Export {
        /// The game; needed only if several have house rules
        #[arg(long)]
        game: Option<String>,
        /// The pack's name; by default, one made of the game and a checksum of the content
        #[arg(long)]
        name: Option<String>,
    },
    /// Print a GM's reference sheet in Markdown, with house rules marked
    Sheet {
        /// Only this game; otherwise those in play, or all
        #[arg(long)]
        game: Option<String>,
        #[command(flatten)]
        house: HouseRuleArgs,
    },
}

pub fn run_rules_command(context: &mut CliContext, command: Option<RulesCommand>) -> Result<()> {
    let (changes, insertion) = match command {
        None => return show_rules(context),
        Some(RulesCommand::Sheet { game, house }) => {
            let sheet = context
                .app
                .get_snapshot_or_default()?
                .format_reference_sheet(game.as_deref(), &house.load_changes()?)?;
            return context.out.print_document_result(&sheet);
        }
        Some(RulesCommand::Export { game, name }) => {
            return context.out.print_document_result(
                &context.app.get_snapshot(None)?.export_house_rules(game.as_deref(), name.as_deref())?.text,
            );
        }
        Some(RulesCommand::Add { packs, insertion }) => return add_packs(context, &packs, &insertion),
        Some(RulesCommand::Remove { names, insertion }) => {
            (names.into_iter().map(RulesChange::Remove).collect(), insertion)
        }
        Some(RulesCommand::Set { changes, insertion }) => {
            (changes.iter().map(|text| parse_setting(text)).try_collect()?, insertion)
        }
        Some(RulesCommand::Update) => {
            (vec![context.app.get_snapshot(None)?.prepare_update()?], InsertionArgs::default())
        }
    };
    execute_command(context, EntryCommand::Rules(changes), &insertion, &DiceArgs::default())
}

fn add_packs(context: &mut CliContext, names: &[String], insertion: &InsertionArgs) -> Result<()> {
    let packs: Vec<_> = names.iter().map(|name| load_pack(name)).try_collect()?;
    let preview = context.app.get_snapshot(insertion.before)?.preview_packs(&packs)?;
    if insertion.confirmation.preview && insertion.before.is_none() {
        return context.out.print_result(&preview, |out| {
            preview
                .differences
                .iter()
                .map(ToString::to_string)
                .unique()
                .join("\n")
                .lines()
                .try_for_each(|line| out.print_text(PLAIN, line))?;
            print_conflicts(out, &preview.impacts)?;
            out.print_text(DIM, "This is a preview: nothing has changed.")
        });
    }
    // The conflicts come first, since `--before` may ask for confirmation. With `--json`, stdout is for the entry.
    if context.out.json {
        print_conflicts(&mut Output::new_stderr(), &preview.impacts)
    } else {
        print_conflicts(&mut context.out, &preview.impacts)
    }?;
    execute_command(context, EntryCommand::Rules(preview.changes), insertion, &DiceArgs::default())
}

fn print_conflicts(out: &mut Output, impacts: &[PackImpact]) -> io::Result<()> {
    for (sentence, values) in impacts.iter().flat_map(PackImpact::describe_conflicts) {
        out.print_text(WARNING, sentence)?;
        values.iter().take(MAX_LISTED_VALUES).try_for_each(|value| out.print_line(2, [(PLAIN, value.clone())]))?;
        if values.len() > MAX_LISTED_VALUES {
            out.print_line(2, [(DIM, format!("And {} more.", values.len() - MAX_LISTED_VALUES))])?;
        }
    }
    out.flush()
}

fn show_rules(context: &mut CliContext) -> Result<()> {
    let snapshot = context.app.get_snapshot_or_default()?;
    let overview = snapshot.get_rules_overview()?;
    let format_row = |SettingSummary { name, value, games, about, changed, .. }: &SettingSummary| {
        let games = if games.len() == snapshot.rules.rulesets().len() { "all".into() } else { games.join(", ") };
        [name.clone(), format!("{value}{}", if *changed { " (changed)" } else { "" }), games, about.clone()]
    };
    context.out.print_result(&overview, |out| {
        out.print_text(BOLD, "Packs, each over those before it")?;
        out.print_columns(&overview.packs.iter().map(format_pack_row).collect_vec())?;
        out.print_blank_line()?;
        out.print_text(BOLD, "Switches and settings")?;
        out.print_columns(&overview.settings.iter().map(format_row).collect_vec())?;
        out.print_blank_line()?;
        if overview.update_available {
            out.print_text(
                WARNING,
                "This program's built-in packs differ from the campaign's. To take them: malison rules update",
            )?;
        }
        out.print_text(DIM, "To change one: malison rules set NAME=VALUE")
    })
}
