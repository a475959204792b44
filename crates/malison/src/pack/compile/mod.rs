//! Compiles a game's packs to the engine's form. Each module is one pass:
//!
//! 1. [`parse`]: typed definitions, with the rows of tests and tables in order.
//! 2. [`declare`]: an index for each global name.
//! 3. [`lower`]: the engine's effects and expressions, with type checks.
//! 4. [`triggers`]: fate checks and triggers, appended to the rules that can activate them.
//! 5. [`lint`]: names, unused definitions, unreachable rows and information flow.

mod blocks;
mod declare;
mod inputs;
mod lint;
mod lower;
mod parse;
mod triggers;

use itertools::Itertools;

pub use inputs::{check_bounds, parse_value};
pub use lint::RESERVED_COMMAND_NAMES;
pub use lower::ValidationMode;
pub use parse::ParsedPack;
pub use triggers::Triggers;

use super::action::{Action, ActionContext, CompiledAction};
use super::layers::LayerStack;
use super::options::Options;
use crate::engine::Game;
use crate::{Error, ErrorKind};
use lower::{CREATION_ACTION_KEY, Lowerer, MAX_GAME_SIZE};

/// The result of [`compile_game`].
pub struct CompiledGame {
    pub game: Game,
    pub actions: Vec<Action>,
    pub creation: Action,
    pub triggers: Triggers,
}

/// Compiles a game, and declares its actions. Errors are reported to `stack`.
pub fn compile_game(stack: &mut LayerStack, parsed: &ParsedPack, validation: ValidationMode) -> CompiledGame {
    let mut declared = declare::declare_game(stack, &parsed.pack);
    // Each unit of time is defined by those before it.
    for (unit, formula) in &parsed.pack.time {
        let mut lowerer = Lowerer::new(parsed, &declared, 0, ValidationMode::Lenient);
        let length = lowerer.evaluate_time_unit(unit, formula);
        stack.report(lowerer.finish().errors);
        declared.calendar.units.push((unit.clone(), length));
    }

    let mut lowerer = Lowerer::new(parsed, &declared, declared.timer_cursor() + 1, validation);
    let (mut game, triggers) = lowerer.lower_game();
    let (actions, creation) = (lowerer.declare_actions(), lowerer.declare_creation());
    stack.report(triggers.insert_into_game(&mut game, MAX_GAME_SIZE).err());
    match validation {
        ValidationMode::Strict => {
            let all_actions = actions.iter().chain([&creation]).collect_vec();
            lowerer.check_settings();
            all_actions.iter().for_each(|action| lowerer.check_action(action));
            lint::run_lints(stack, parsed, &all_actions, lowerer.finish());
        }
        ValidationMode::Lenient => stack.report(lowerer.finish().errors),
    }
    CompiledGame { game, actions, creation, triggers }
}

/// Compiles `action` with `options`, or with every option unknown if there are none.
pub fn compile_action(
    parsed: &ParsedPack,
    game: &Game,
    triggers: &Triggers,
    action: &Action,
    options: Option<&Options>,
    context: &ActionContext,
) -> Result<CompiledAction, Error> {
    let options = options.map(|options| action.canonicalize_options(options)).transpose()?;
    let mut lowerer = Lowerer::for_action(parsed, game, triggers, context);
    let mut compiled = lowerer.compile_action(action, options.clone(), context.at_table)?;
    if let Some(options) = options.filter(|_| context.rejects_unused_options) {
        lowerer.check_options_read(action, &options)?;
    }
    if let Some((path, error)) = lowerer.finish().errors.into_iter().next() {
        let error = error.with_context(format_args!("error in the rules, at `{}`", path.join(".")));
        return Err(error.with_kind(ErrorKind::InvalidFile));
    }
    match action.key.as_str() {
        CREATION_ACTION_KEY => triggers.insert_into_creation(&mut compiled),
        _ => triggers.insert_into_action(&mut compiled),
    }
    Ok(compiled)
}
