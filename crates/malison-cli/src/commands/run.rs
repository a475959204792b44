//! The `run` and `examples` commands.

use anyhow::Result;
use clap::Args;
use malison::Scenario;
use malison_app::ScenarioRun;
use malison_app::odds::Subject;
use serde_json::json;

use super::odds::compute_odds;
use crate::args::odds::OddsArgs;
use crate::args::rules::ScenarioArgs;
use crate::context::CliContext;
use crate::output::events::EventPrinter;
use crate::output::odds::warn_if_house_rules_ignored;
use crate::output::sheet::print_party;
use crate::output::{BOLD, DIM, PLAIN};

#[derive(Args)]
pub struct RunArgs {
    /// Seed the dice, to get the same story again
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Real dice given ahead, one number for each die
    #[arg(long, value_name = "57,3", value_delimiter = ',')]
    dice: Vec<String>,
    /// Tell every roll in place of digests
    #[arg(long)]
    rolls: bool,
    /// Give its odds after the story
    #[arg(long)]
    odds: bool,
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    odds_args: OddsArgs,
}

pub fn run_scenario(context: &mut CliContext, args: RunArgs) -> Result<()> {
    if !args.odds {
        args.odds_args.check_absent()?;
    }
    let request = args.scenario.to_request()?;
    let ScenarioRun { title, seed, chapters, after, ignores_house_rules } =
        context.app.run_scenario(&request, args.seed, args.dice)?;
    warn_if_house_rules_ignored(&mut context.out, ignores_house_rules)?;
    let odds = args
        .odds
        .then(|| compute_odds(context, Subject::Scenario(request), &args.odds_args.to_request(args.seed)))
        .transpose()?;
    let (sheets, rules, party) = (after.view_party(), &after.rules, &after.party);
    let result = json!({ "seed": seed, "rules": rules.describe(), "now": sheets.now, "characters": sheets.characters, "story": chapters, "odds": odds });
    context.out.print_result(&result, |out| {
        title.iter().try_for_each(|title| out.print_text(BOLD, title))?;
        let (mut has_digest, mut was_long) = (false, true);
        for node_output in chapters.iter().filter(|node_output| !node_output.scenes.is_empty()) {
            // Short steps that take no time, such as character creation, have no blank line between them.
            let is_long = node_output.end > node_output.start
                || node_output.scenes.iter().any(|group| group.split_lines().count() > 1);
            if std::mem::replace(&mut was_long, is_long) || is_long {
                out.print_blank_line()?;
            }
            let printer = EventPrinter {
                groups: &node_output.scenes,
                start: node_output.start,
                end: node_output.end,
                rules,
                party,
            };
            has_digest |= printer.print_events(out, args.rolls)?;
        }
        out.print_blank_line()?;
        print_party(out, &sheets, false)?;
        out.print_blank_line()?;
        out.print_text(
            DIM,
            format!("This story again: --seed {seed}{}", if has_digest { ". Every roll: --rolls" } else { "" }),
        )?;
        odds.as_ref().map_or(Ok(()), |odds| {
            out.print_blank_line()?;
            out.print_text(DIM, "Before any die was rolled:")?;
            crate::output::odds::print_odds(out, odds)
        })
    })
}

pub fn show_examples(context: &mut CliContext, name: Option<String>) -> Result<()> {
    let Some(name) = name else {
        let titles = Scenario::list_example_titles();
        let examples = titles.map(|(name, title)| json!({ "name": name, "title": title }));
        return context.out.print_result(&json!({ "examples": examples }), |out| {
            titles.iter().try_for_each(|(name, title)| {
                out.print_line(0, [(BOLD, format!("{name:<12}")), (PLAIN, title.to_string())])
            })
        });
    };
    context.out.print_document_result(Scenario::load_example(&name)?.text())
}
