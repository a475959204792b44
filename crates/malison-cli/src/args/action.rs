//! The arguments of commands that change the log.

use clap::{Args, ValueEnum};
use indexmap::IndexMap;
use itertools::Itertools;
use malison::pack::{Options, Value};
use malison::play::Ask;
use malison::{Error, bail, error};
use malison_app::{DiceInput, RequestOptions};

use super::odds::OddsArgs;

/// Where an action's dice come from, and how much of them is printed.
#[derive(Args, Default)]
#[command(next_help_heading = "Dice")]
pub struct DiceArgs {
    /// Roll real dice, and type each as it is asked for: all of them, or only the tests
    #[arg(long, value_name = "WHICH", num_args = 0..=1, default_missing_value = "all", hide_possible_values = true)]
    ask: Option<AskMode>,
    /// Real dice given ahead, one number for each die; the machine rolls any after them
    #[arg(long, value_name = "57,3", value_delimiter = ',')]
    dice: Vec<String>,
    /// Seed the machine's dice
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Show every roll, with its number for `amend --die`, in place of a digest
    #[arg(long)]
    pub rolls: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum AskMode {
    All,
    #[value(alias = "percentile")]
    Tests,
}

/// Whether to ask before later entries are replayed.
#[derive(Args, Default)]
#[group(id = "replay")]
pub struct ConfirmationArgs {
    /// Replay later entries without asking first
    #[arg(short, long)]
    pub yes: bool,
    /// Only show what would change
    #[arg(long, conflicts_with = "yes")]
    pub preview: bool,
}

/// For an action that was forgotten.
#[derive(Args, Default)]
#[command(next_help_heading = "In the past")]
pub struct InsertionArgs {
    /// It happened before this entry, and the later ones are played again on their own dice
    #[arg(long, value_name = "ENTRY")]
    pub before: Option<i64>,
    #[command(flatten)]
    pub confirmation: ConfirmationArgs,
}

/// The arguments of every action that packs declare.
#[derive(Args)]
pub struct ActionArgs {
    /// Options for some characters alone, as in "Elsa: clothing, aura=2"
    #[arg(long, help_heading = None, value_name = "WHO: OPTIONS")]
    pub own: Vec<String>,
    #[command(flatten)]
    pub step: StepArgs,
}

/// The arguments of everything that may move the clock.
#[derive(Args)]
pub struct StepArgs {
    /// Stop the clock at the first mutation, discovery or death
    #[arg(long)]
    pub until_event: bool,
    /// Show the risks, and change nothing
    #[arg(long, conflicts_with_all = ["ask", "dice", "rolls", "yes", "preview"])]
    pub odds: bool,
    /// With --odds: look this much further ahead
    #[arg(long, value_name = "TIME", requires = "odds")]
    pub then: Option<String>,
    #[command(flatten)]
    pub dice: DiceArgs,
    #[command(flatten)]
    pub odds_args: OddsArgs,
    #[command(flatten)]
    pub insertion: InsertionArgs,
}

impl DiceArgs {
    pub fn to_request_options(&self) -> RequestOptions {
        let ask = self.ask.map_or(Ask::Never, |mode| if matches!(mode, AskMode::All) { Ask::All } else { Ask::Tests });
        let preset_faces = self.dice.iter().flat_map(|faces| faces.split_whitespace()).map(String::from).collect();
        RequestOptions {
            dice: DiceInput { ask, preset_faces, answers: Vec::new(), seed: self.seed },
            ..RequestOptions::default()
        }
    }
}

/// Parses names with commas between.
pub fn parse_names(text: &str) -> Result<Vec<String>, Error> {
    let names = text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect_vec();
    if names.is_empty() {
        bail!(InvalidInput, "name a character, or say `all`");
    }
    Ok(names)
}

/// Parses each character's own options from texts such as `Elsa, Hans: clothing, aura=2`.
pub fn parse_own_options(texts: &[String]) -> Result<IndexMap<String, Options>, Error> {
    let mut own: IndexMap<String, Options> = IndexMap::new();
    for text in texts {
        let (names, options) =
            text.split_once(':').ok_or_else(|| error!(InvalidInput, "write --own as in \"Elsa: clothing, aura=2\""))?;
        for (name, (key, value)) in
            parse_names(names)?.into_iter().cartesian_product(options.split(',').flat_map(Value::options).collect_vec())
        {
            if own.entry(name.clone()).or_default().insert(key.clone(), value).is_some() {
                return Err(error!(
                    InvalidInput,
                    "--own gives `{option}` twice for {character}",
                    option = key,
                    character = name
                ));
            }
        }
        // With no options, the entry clears a character's own options in an amendment.
        parse_names(names)?.into_iter().for_each(|name| _ = own.entry(name).or_default());
    }
    Ok(own)
}
