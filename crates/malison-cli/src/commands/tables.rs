//! Commands on roll tables.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Subcommand, ValueEnum};
use itertools::Itertools;
use malison_app::EntryCommand;
use malison_app::rules::{Table, TableFormat, TableSummary, read_table, read_tables};
use serde_json::json;

use super::write::execute_request;
use crate::args::action::DiceArgs;
use crate::context::CliContext;
use crate::files::read_file;
use crate::output::{BOLD, DIM, PLAIN, SECRET, WARNING};

#[derive(Subcommand)]
pub enum TableCommand {
    /// Read a file of tables, and show what it holds; needs no campaign
    Show {
        /// The file, or - for standard input
        file: PathBuf,
    },
    /// List the tables of the rules
    List {
        /// Only this game's
        #[arg(long)]
        game: Option<String>,
    },
    /// Put a table from a file in place of a descriptive one, such as mutations
    Import {
        /// The file, or - for standard input
        file: PathBuf,
        /// The table to replace, as `table list` names it
        #[arg(long = "as", value_name = "NAME")]
        name: String,
        /// Which table, by name or number, in a file with several
        #[arg(long = "table", value_name = "WHICH")]
        which: Option<String>,
        /// Print it as a pack, and change nothing; needs no campaign
        #[arg(long)]
        print: bool,
    },
    /// Write out a table of the rules
    Export {
        /// The table, as `table list` names it
        name: String,
        /// The form to write it in
        #[arg(long, default_value = "csv")]
        format: ExportFormat,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ExportFormat {
    Csv,
    #[value(alias = "md")]
    Markdown,
    Foundry,
}

pub fn run_table_command(context: &mut CliContext, command: TableCommand) -> Result<()> {
    match command {
        TableCommand::Show { file } => print_tables(context, &read_tables(&read_file(&file)?, file.to_str())?),
        TableCommand::List { game } => list_tables(context, game),
        TableCommand::Import { file, name, which, print } => {
            let table = read_table(&read_file(&file)?, file.to_str(), which.as_deref())?;
            import_table(context, &table, &name, print)
        }
        TableCommand::Export { name, format } => {
            let format = match format {
                ExportFormat::Csv => TableFormat::Csv,
                ExportFormat::Markdown => TableFormat::Markdown,
                ExportFormat::Foundry => TableFormat::Foundry,
            };
            let (table, text) = context.app.get_snapshot_or_default()?.export_table(&name, format)?;
            context.out.print_result(&json!({ "tables": [table], "text": text }), |out| out.print_document(&text))
        }
    }
}

fn print_tables(context: &mut CliContext, tables: &[Table]) -> Result<()> {
    context.out.print_result(&json!({ "tables": tables }), |out| {
        for table in tables {
            out.print_line(0, [(BOLD, table.name.clone()), (DIM, format!("  {}", table.dice))])?;
            table.rows.iter().try_for_each(|row| {
                out.print_line(2, [(DIM, format!("{:>7}  ", row.range().to_string())), (PLAIN, row.text.clone())])?;
                row.secret.iter().try_for_each(|secret| out.print_line(11, [(SECRET, format!("GM only: {secret}"))]))
            })?;
            table.list_warnings().into_iter().try_for_each(|warning| out.print_text(WARNING, warning))?;
        }
        Ok(())
    })
}

fn list_tables(context: &mut CliContext, game: Option<String>) -> Result<()> {
    let tables = context.app.get_snapshot_or_default()?.list_tables(game.as_deref())?;
    let format_row = |TableSummary { name, label, dice, descriptive, .. }: TableSummary| {
        [name, dice, if descriptive { label } else { format!("{label} (has effects)") }]
    };
    let lines = tables.iter().cloned().map(format_row).collect_vec();
    context.out.print_result(&json!({ "tables": tables }), |out| out.print_columns(&lines))
}

fn import_table(context: &mut CliContext, table: &Table, name: &str, prints_only: bool) -> Result<()> {
    let snapshot = context.app.get_snapshot_or_default()?;
    if prints_only {
        return context.out.print_document_result(&snapshot.build_table_pack(name, table)?.text);
    }
    let import = snapshot.prepare_table_import(&[(name, table)])?;
    execute_request(context, &EntryCommand::Rules(import.changes).into(), &DiceArgs::default())?;
    if !context.out.json {
        let names = import.replaced_names.join(", ");
        context
            .out
            .print_text(PLAIN, format!("The table “{}” ({}) is now rolled for {names}.", table.name, table.dice))?;
        table.list_warnings().into_iter().try_for_each(|warning| context.out.print_text(WARNING, warning))?;
    }
    Ok(())
}
