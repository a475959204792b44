//! The checks of a whole game, which run after lowering in strict mode.

mod information_flow;
mod names;
mod unreachable_rows;
mod unused_definitions;

pub use names::RESERVED_COMMAND_NAMES;

use crate::pack::action::Action;
use crate::pack::compile::lower::LoweringOutput;
use crate::pack::compile::parse::ParsedPack;
use crate::pack::layers::LayerStack;

/// Runs every lint. Its errors, and then those of lowering, are reported to `stack`.
pub fn run_lints(stack: &mut LayerStack, parsed: &ParsedPack, actions: &[&Action], output: LoweringOutput) {
    stack.report(names::find_invalid_names(&parsed.pack, actions));
    // An error can hide a use, so unused definitions are reported only for an otherwise valid pack.
    if output.errors.is_empty() && stack.is_valid() {
        stack.report(unused_definitions::find_unused_definitions(stack, &parsed.pack, actions, &output.usage));
        stack.report(unreachable_rows::find_unreachable_rows(stack, parsed, &output.usage.table_modifiers));
    }
    stack.report(information_flow::find_leaks(stack, output.flows));
    stack.report(output.errors);
}
