//! Commands that change the party.

use anyhow::Result;
use clap::Args;
use malison::pack::Options;
use malison::play::{Adjustment, Command, Step};
use malison::time::format_timestamp;
use malison_app::odds::Subject;
use malison_app::resolve_clock_time;
use serde_json::json;

use super::odds::compute_odds;
use super::write::{execute_command, execute_request};
use crate::args::action::{DiceArgs, InsertionArgs, StepArgs, parse_names};
use crate::context::CliContext;
use crate::output::{self, PLAIN};

#[derive(Args)]
pub struct AddArgs {
    /// The character's name
    name: String,
    /// wfrp, maledictum, feng-shui or a pack's own; needed unless the options or the party settle it
    #[arg(long)]
    game: Option<String>,
    #[command(flatten)]
    dice: DiceArgs,
}

#[derive(Args)]
pub struct AdvanceArgs {
    /// How long, as in "3 months" or "1 day 6 hours"
    #[arg(required_unless_present_any = ["by", "until_event"], value_name = "TIME")]
    time: Vec<String>,
    #[arg(long, hide = true, conflicts_with = "time")]
    by: Option<String>,
    #[command(flatten)]
    step: StepArgs,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  malison adjust Gunther ci=45 wounds+=d3 weariness=0
  malison adjust all standing=-10
  malison adjust Gunther fate=alive ci=5
  malison adjust Elsa --timer \"recovery=6 months\" --timer \"Goat Below.grown=now\"
  malison adjust Elsa --add mutation=Horns --remove \"Goat Below\"")]
pub struct AdjustArgs {
    /// A character, several with commas between, or `all`
    who: String,
    /// NAME=VALUE, NAME+=N or NAME-=N, for a score, an effect, `standing`, `fate`, or a record's field as RECORD.FIELD
    #[arg(value_name = "CHANGE")]
    set: Vec<String>,
    /// Move a timer that `show NAME` lists in brackets, to a time from now, `now` or `off`
    #[arg(long, value_name = "TIMER=TIME")]
    timer: Vec<String>,
    /// Put a mutation or the like on the sheet
    #[arg(long, value_name = "KIND=NAME")]
    add: Vec<String>,
    /// Take a mutation, an item or the like off the sheet
    #[arg(long, value_name = "NAME")]
    remove: Vec<String>,
    #[command(flatten)]
    dice: DiceArgs,
    #[command(flatten)]
    insertion: InsertionArgs,
}

#[derive(Args)]
pub struct ClockArgs {
    /// The day, counted from 1
    #[arg(long)]
    pub day: Option<i64>,
    /// The hour, as in 14, 14:30 or 2:30pm
    #[arg(long)]
    pub hour: Option<String>,
}

pub fn add_character(context: &mut CliContext, AddArgs { name, game, dice }: AddArgs, options: Options) -> Result<()> {
    execute_request(context, &Command::Add { name, game, options }.into(), &dice)
}

pub fn advance_clock(context: &mut CliContext, AdvanceArgs { time, by, step }: AdvanceArgs) -> Result<()> {
    let duration = by.or((!time.is_empty()).then(|| time.join(" "))).map(|text| ("by", text.as_str().into()));
    run_step(context, Step { until_event: step.until_event, ..Step::new(Step::ADVANCE, &[], duration) }, step)
}

/// Plays a step or, with `--odds`, prints its odds.
pub fn run_step(context: &mut CliContext, step: Step, args: StepArgs) -> Result<()> {
    if !args.odds {
        args.odds_args.check_absent()?;
        return execute_command(context, Command::Step(step), &args.insertion, &args.dice);
    }
    let subject = Subject::from_action(step, args.then.as_deref(), args.insertion.before);
    let report = compute_odds(context, subject, &args.odds_args.to_request(args.dice.seed))?;
    context.out.print_result(&report, |out| output::odds::print_odds(out, &report))
}

pub fn adjust_characters(
    context: &mut CliContext,
    AdjustArgs { who, set, timer, add, remove, dice, insertion }: AdjustArgs,
) -> Result<()> {
    execute_command(
        context,
        Command::Adjust(Adjustment { who: parse_names(&who)?, set, timers: timer, add, remove }),
        &insertion,
        &dice,
    )
}

pub fn show_or_set_clock(context: &mut CliContext, ClockArgs { day, hour }: ClockArgs) -> Result<()> {
    let now = context.app.get_snapshot(None)?.party.now;
    if day.is_some() || hour.is_some() {
        let command = Command::Clock { to: resolve_clock_time(now, day, hour.as_deref())? };
        return execute_request(context, &command.into(), &DiceArgs::default());
    }
    context.out.print_result(&json!({ "now": now, "clock": format_timestamp(now) }), |out| {
        out.print_text(PLAIN, format_timestamp(now))
    })
}
