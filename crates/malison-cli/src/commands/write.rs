//! Executes a request that changes the log, with its prompts for dice and for confirmation.

use anyhow::Result;
use malison::pack::Value;
use malison::play::RollRequest;
use malison::time::format_timestamp;
use malison::{bail, error};
use malison_app::{
    Amendment, AmendmentReport, EntryCommand, Progress, RequestOptions, WriteReport, WriteRequest, build_write_request,
};
use serde_json::json;

use crate::args::action::{ConfirmationArgs, DiceArgs, InsertionArgs};
use crate::context::CliContext;
use crate::output::events::format_event;
use crate::output::report::{print_action, print_amendment};
use crate::output::{DIM, Output, PLAIN, WARNING, join_with_dots};

/// Appends `command` to the log, or inserts it where `insertion` says.
pub fn execute_command(
    context: &mut CliContext,
    command: impl Into<EntryCommand>,
    insertion: &InsertionArgs,
    dice: &DiceArgs,
) -> Result<()> {
    let confirmation = &insertion.confirmation;
    match build_write_request(command, insertion.before) {
        WriteRequest::Amend(amendment) => execute_amendment(context, *amendment, confirmation, dice),
        _ if confirmation.yes || confirmation.preview => {
            bail!(InvalidInput, "--yes and --preview go with --before, so nothing was changed")
        }
        request => execute_request(context, &request, dice),
    }
}

pub fn execute_request(context: &mut CliContext, request: &WriteRequest, dice: &DiceArgs) -> Result<()> {
    let report =
        prompt_for_dice(&mut dice.to_request_options(), |options| context.app.execute_request(request, options))?;
    match report {
        WriteReport::Appended(report) => print_action(&mut context.out, &report, dice.rolls),
        WriteReport::Amended(report) => {
            print_amendment(&mut context.out, &report, dice.rolls)?;
            print_amendment_status(&mut context.out, request, &report)
        }
        WriteReport::Reverted(operations) => {
            let (now, verb) = (
                context.app.get_snapshot(None)?.party.now,
                if matches!(request, WriteRequest::Undo(_)) { "Undone" } else { "Redone" },
            );
            context.out.print_result(&json!({ "operations": operations, "now": now }), |out| {
                operations
                    .iter()
                    .try_for_each(|operation| out.print_text(PLAIN, format!("{verb}: {}", operation.summary)))?;
                out.print_text(DIM, format!("It is {}.", format_timestamp(now)))
            })
        }
    }
}

pub fn execute_amendment(
    context: &mut CliContext,
    amendment: Amendment,
    confirmation: &ConfirmationArgs,
    dice: &DiceArgs,
) -> Result<()> {
    if confirmation.yes {
        return execute_request(context, &amendment.into(), dice);
    }
    let mut options = dice.to_request_options();
    let preview = prompt_for_dice(&mut options, |options| context.app.preview_amendment(&amendment, options))?;
    if confirmation.preview {
        print_amendment(&mut context.out, &preview, dice.rolls)?;
        return context.out.print_note("This is a preview: nothing has changed.");
    }
    if preview.later_count > 0 {
        confirm_amendment(&preview, dice.rolls)?;
    }
    let request = amendment.into();
    prompt_for_dice(&mut options, |options| context.app.execute_request(&request, options))?;
    // At the same revision and with the same dice, the result is the preview.
    if preview.later_count == 0 || context.out.json {
        print_amendment(&mut context.out, &preview, dice.rolls)?;
    }
    print_amendment_status(&mut context.out, &request, &preview)
}

fn confirm_amendment(preview: &AmendmentReport, shows_rolls: bool) -> Result<()> {
    let mut stderr = Output::new_stderr();
    print_amendment(&mut stderr, preview, shows_rolls)?;
    let answer = stderr
        .prompt_for_line(&format!("Go ahead, and replay the {} after it as shown? [y/N]", preview.later_count))?;
    if answer.is_none_or(|answer| Value::from_input(&answer).to_bool() != Ok(true)) {
        return Err(error!(Cancelled, "nothing was changed").with_hint("Answer y, or give --yes, to go ahead").into());
    }
    Ok(())
}

fn print_amendment_status(out: &mut Output, request: &WriteRequest, report: &AmendmentReport) -> Result<()> {
    let verb = match request {
        WriteRequest::Amend(amendment) if amendment.strike => "struck out",
        WriteRequest::Amend(amendment) if amendment.insert.is_some() => "put in",
        _ => "amended",
    };
    out.print_note(format!(
        "Entry {} is {verb}; `undo` takes that back. It is {}.",
        report.number,
        format_timestamp(report.after.party.now)
    ))
}

/// Repeats `attempt` until it is done, and prompts for each roll that it needs. The campaign is not locked meanwhile.
fn prompt_for_dice<T>(
    options: &mut RequestOptions,
    mut attempt: impl FnMut(&mut RequestOptions) -> Result<Progress<T>, malison::Error>,
) -> Result<T> {
    let (mut stderr, mut printed_count) = (Output::new_stderr(), 0);
    loop {
        let roll = match attempt(options)? {
            Progress::Done(result) => return Ok(result),
            Progress::RollRequired(roll) => roll,
        };
        let new_events: Vec<_> =
            roll.so_far.iter().flat_map(|group| &group.beats).skip(printed_count).map(format_event).collect();
        printed_count += new_events.len();
        if options.dice.answers.is_empty() {
            stderr.print_text(
                DIM,
                "Type each roll. For several dice, type each or their total. Enter alone has the machine roll it.",
            )?;
        }
        if !new_events.is_empty() {
            stderr.print_line(2, join_with_dots(new_events))?;
        }
        options.dice.answers.push(prompt_for_roll(&mut stderr, &roll)?);
    }
}

fn prompt_for_roll(stderr: &mut Output, roll: &RollRequest) -> Result<String> {
    loop {
        let answer = stderr.prompt_for_line(&format!("{roll}:"))?;
        let answer =
            answer.ok_or_else(|| error!(Cancelled, "the input ended before the action did, so nothing was changed"))?;
        match roll.key.dice.parse_faces(&answer) {
            Err(error) if !answer.trim().is_empty() => stderr.print_text(WARNING, error.to_string())?,
            _ => return Ok(answer),
        }
    }
}
