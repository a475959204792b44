//! The `pack` subcommands. None requires a campaign; if there is one, its packs can also be selected by name.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Subcommand;
use itertools::Itertools;
use malison::PackFile;
use malison::pack::spec::{Header, generate_schema};
use malison_app::Snapshot;
use malison_app::rules::{Difference, PackSummary};
use serde_json::json;

use crate::context::CliContext;
use crate::files::read_file_if_present;
use crate::output::{BOLD, CHART, DIM, ERROR, PLAIN};

const SCHEMA_FILE: &str = "pack.schema.json";

#[derive(Subcommand)]
pub enum PackCommand {
    /// List the packs in force, and the optional ones
    List,
    /// Print a pack
    Show {
        /// A pack's name or file
        pack: String,
    },
    /// Start a pack, with the schema for editors beside it
    New {
        /// The file to make, or - to print it
        file: PathBuf,
        /// The game that it changes, or the key of a new one
        #[arg(long, default_value = "wfrp")]
        game: String,
    },
    /// Report every fault in packs, each laid over the rules and those before it
    Check {
        /// Files, packs' names, or - for standard input
        #[arg(required = true, value_name = "PACK")]
        packs: Vec<String>,
    },
    /// Show what a pack changes in the built-in rules, or how two packs differ
    Diff {
        /// A pack's name or file; if left out, all of the campaign's house rules
        first: Option<String>,
        /// Another
        second: Option<String>,
    },
    /// Print the JSON Schema of a pack
    Schema,
}

pub fn format_pack_row(pack: &PackSummary) -> [String; 4] {
    let Header { name, game, about, .. } = pack.header.clone();
    let status = match (pack.built_in, pack.in_force) {
        (true, _) => "built in",
        (_, true) => "house rule",
        _ => "optional",
    };
    [name, game.unwrap_or_else(|| "all".into()), status.into(), about]
}

pub fn run_pack_command(context: &mut CliContext, command: PackCommand) -> Result<()> {
    match command {
        PackCommand::List => {
            let packs = context.app.get_snapshot_or_default()?.list_packs()?;
            context.out.print_result(&json!({ "packs": packs }), |out| {
                out.print_columns(&packs.iter().map(format_pack_row).collect_vec())
            })
        }
        PackCommand::Show { pack } => {
            let pack = context.app.get_snapshot_or_default()?.find_pack(&pack, Some(read_file_if_present))?;
            context.out.print_result(&json!({ "pack": pack.parse_header().ok(), "text": pack.text }), |out| {
                out.print_document(&pack.text)
            })
        }
        PackCommand::New { file, game } => create_pack(context, &file, &game),
        PackCommand::Check { packs } => check_packs(context, &packs),
        PackCommand::Diff { first, second } => diff_packs(context, first, second),
        PackCommand::Schema => Ok(context.out.print_document(&format!("{:#}\n", generate_schema()))?),
    }
}

fn find_packs<'a>(snapshot: &Snapshot, names: impl IntoIterator<Item = &'a String>) -> Result<Vec<PackFile>> {
    Ok(names.into_iter().map(|name| snapshot.find_pack(name, Some(read_file_if_present))).try_collect()?)
}

fn check_packs(context: &mut CliContext, names: &[String]) -> Result<()> {
    let snapshot = context.app.get_snapshot_or_default()?;
    let result = snapshot.check_packs(&find_packs(&snapshot, names)?);
    let diagnostics = result.as_ref().err().map_or(&[][..], |error| error.diagnostics());
    context.out.print_result(&json!({ "faults": diagnostics }), |out| {
        if result.is_ok() { out.print_text(PLAIN, format!("No faults in {}.", names.join(", "))) } else { Ok(()) }
    })?;
    Ok(result?)
}

fn diff_packs(context: &mut CliContext, first: Option<String>, second: Option<String>) -> Result<()> {
    let snapshot = context.app.get_snapshot_or_default()?;
    let differences = snapshot.compare_packs(&find_packs(&snapshot, first.iter().chain(&second))?)?;
    context.out.print_result(&json!({ "differences": differences }), |out| {
        for game_differences in differences.chunk_by(|a, b| a.game == b.game) {
            game_differences[0].game.iter().try_for_each(|game| out.print_text(BOLD, game))?;
            for line in game_differences.iter().map(Difference::to_string).join("\n").lines() {
                out.print_text(if line.starts_with('-') { ERROR } else { CHART }, line)?;
            }
        }
        if differences.is_empty() { out.print_text(PLAIN, "No value differs.") } else { Ok(()) }
    })
}

fn create_pack(context: &mut CliContext, file: &Path, game: &str) -> Result<()> {
    let name = file.file_stem().filter(|_| file != "-").map_or("house".into(), |stem| stem.to_string_lossy());
    let text = context.app.get_snapshot_or_default()?.format_starter_pack(&name, game, SCHEMA_FILE)?;
    if file == "-" {
        return context.out.print_document_result(&text);
    }
    let file = if file.extension().is_none() { file.with_extension("toml") } else { file.into() };
    let write_result = File::create_new(&file).and_then(|mut write_result| write_result.write_all(text.as_bytes()));
    write_result.with_context(|| format!("cannot make {}", file.display()))?;
    let schema_path = file.with_file_name(SCHEMA_FILE);
    if !schema_path.exists() {
        fs::write(&schema_path, format!("{:#}\n", generate_schema()))
            .with_context(|| format!("cannot make {}", schema_path.display()))?;
    }
    context.out.print_result(
        &json!({ "file": file.to_string_lossy(), "schema": schema_path.to_string_lossy() }),
        |out| {
            out.print_text(
                PLAIN,
                format!("Made {}. Editors take their help from {SCHEMA_FILE}, beside it.", file.display()),
            )?;
            out.print_text(DIM, format!("Next: edit it, then malison pack check {}", file.display()))
        },
    )
}
