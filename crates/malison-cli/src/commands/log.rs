//! The `log`, `undo` and `redo` commands.

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Args;
use malison::time::format_timestamp;
use serde_json::json;

use super::write::execute_request;
use crate::args::action::DiceArgs;
use crate::context::CliContext;
use crate::output::report::print_entry;
use crate::output::{BOLD, DIM, PLAIN, WARNING};
use malison_app::WriteRequest;

#[derive(Args)]
pub struct LogArgs {
    /// One entry's number, a character's name, or both
    #[arg(value_name = "ENTRY|NAME", num_args = 0..=2)]
    which: Vec<String>,
    /// How many entries
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
    last: usize,
    /// Every entry
    #[arg(long, conflicts_with = "last")]
    all: bool,
    /// Tell every roll, with its number for `amend --die`, in place of digests
    #[arg(long)]
    rolls: bool,
    /// List what was done to the log instead, undos and amendments included
    #[arg(long, conflicts_with_all = ["which", "rolls"])]
    journal: bool,
}

pub fn show_log(context: &mut CliContext, args: LogArgs) -> Result<()> {
    let count = if args.all { usize::MAX } else { args.last };
    if args.journal {
        let journal = context.app.list_operations(count)?;
        return context.out.print_result(&json!({ "journal": journal }), |out| {
            journal.iter().try_for_each(|operation| {
                out.print_line(
                    0,
                    [(DIM, format!("{:<6}", operation.kind.as_str())), (PLAIN, operation.summary.clone())],
                )
            })
        });
    }
    let parse_number = |argument: &String| argument.trim_start_matches('#').parse::<i64>().ok();
    let (numbers, names): (Vec<_>, Vec<_>) = args.which.iter().partition(|argument| parse_number(argument).is_some());
    if numbers.len() > 1 || names.len() > 1 {
        malison::bail!(InvalidInput, "give one entry number and one name at most");
    }
    let page = context.app.select_entries(
        numbers.into_iter().find_map(parse_number),
        names.first().map(|name| name.as_str()),
        count,
    )?;
    let entries = page.numbers.iter().map(|number| context.app.get_entry(*number, page.character_id));
    if context.out.json {
        return context.out.print_result(&json!({ "entries": entries.collect::<Result<Vec<_>, _>>()? }), |_| Ok(()));
    }
    if page.numbers.is_empty() {
        context.out.print_text(PLAIN, "Nothing has happened yet.")?;
    } else if page.is_truncated {
        context.out.print_text(DIM, "Earlier entries: malison log --all")?;
    }
    for (index, entry) in entries.enumerate() {
        let (entry, out) = (entry?, &mut context.out);
        if index > 0 {
            out.print_blank_line()?;
        }
        let amended = (WARNING, if entry.amended { "  amended" } else { "" }.into());
        out.print_line(
            0,
            [(BOLD, entry.format_heading()), (DIM, format!("  {}", format_timestamp(entry.start))), amended],
        )?;
        if !entry.scenes.is_empty() {
            print_entry(out, &entry, &page.snapshot, args.rolls)?;
        }
    }
    Ok(())
}

#[derive(Args)]
pub struct RevertArgs {
    /// How many actions
    #[arg(short = 'n', long, value_name = "N", default_value = "1")]
    times: NonZeroUsize,
}

pub fn revert_operations(context: &mut CliContext, is_undo: bool, RevertArgs { times }: RevertArgs) -> Result<()> {
    let request = if is_undo { WriteRequest::Undo(times.get()) } else { WriteRequest::Redo(times.get()) };
    execute_request(context, &request, &DiceArgs::default())
}
