//! The `amend` command, which corrects a log entry.

use anyhow::Result;
use clap::Args;
use malison::error;
use malison::pack::{Options, Value};
use malison_app::Amendment;

use super::write::execute_amendment;
use crate::args::action::{ConfirmationArgs, DiceArgs, parse_names, parse_own_options};
use crate::context::CliContext;

#[derive(Args)]
#[command(after_help = "\
Give any of the action's own options, as they should have been:
  malison amend --clothing --only Gunther
  malison amend 12 --for \"5 turns\" --without morrslieb
  malison amend --die 3=57        (`malison log N --rolls` numbers the rolls)
For an action that was forgotten, take it with --before ENTRY.")]
pub struct AmendArgs {
    /// The entry's number; the last if not given
    entry: Option<i64>,
    /// Change a roll, by its number in the entry
    #[arg(long, value_name = "ROLL=FACES")]
    die: Vec<String>,
    /// Take an option away
    #[arg(long, value_name = "OPTION")]
    without: Vec<String>,
    /// Change the options of this character alone
    #[arg(long, value_name = "WHO")]
    only: Option<String>,
    /// All the options that some characters alone should have had, as in "Elsa: clothing, aura=2"
    #[arg(long, value_name = "WHO: OPTIONS")]
    own: Vec<String>,
    /// Who really took part
    #[arg(long)]
    who: Option<String>,
    /// An `advance`: how long it should have been
    #[arg(long, value_name = "TIME")]
    by: Option<String>,
    /// Whether the clock should have stopped at the first event
    #[arg(long, value_name = "no", num_args = 0..=1, require_equals = true, default_missing_value = "yes", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    until_event: Option<bool>,
    /// It never happened: take it out of the log
    #[arg(long)]
    strike: bool,
    #[command(flatten)]
    confirmation: ConfirmationArgs,
    #[command(flatten)]
    dice: DiceArgs,
}

fn parse_roll_change(text: &str) -> Result<(usize, String), malison::Error> {
    let change = text.split_once('=').and_then(|(number, faces)| Some((number.trim().parse().ok()?, faces.to_owned())));
    change.ok_or_else(|| error!(InvalidInput, "write --die as in 3=57; `malison log N --rolls` numbers the rolls"))
}

pub fn amend_entry(context: &mut CliContext, args: AmendArgs, mut options: Options) -> Result<()> {
    options.extend(args.by.map(|duration| ("by".into(), Value::from_input(&duration))));
    let amendment = Amendment {
        number: args.entry,
        options,
        without: args.without,
        only: args.only,
        own: parse_own_options(&args.own)?,
        who: args.who.as_deref().map(parse_names).transpose()?.unwrap_or_default(),
        until_event: args.until_event,
        dice: args.die.iter().map(|text| parse_roll_change(text)).collect::<Result<_, _>>()?,
        insert: None,
        strike: args.strike,
    };
    execute_amendment(context, amendment, &args.confirmation, &args.dice)
}
