//! Packs: rules as TOML files, merged in layers and validated.

mod action;
mod builtin;
mod compile;
pub(crate) mod defaults;
mod file;
mod layers;
pub(crate) mod location;
mod options;
mod overrides;
mod rules;
mod ruleset;
pub mod spec;
mod toml_validation;

pub use crate::diagnostic::{Diagnostic, Diagnostics};
pub use action::{Action, ActionContext, ActionOption, CompiledAction, Input, SecondaryAction};
pub use builtin::{list_built_in_packs, list_optional_packs};
pub use compile::RESERVED_COMMAND_NAMES;
pub use file::PackFile;
pub use layers::is_atomic_key;
pub use options::{Options, Value};
pub use rules::Rules;
pub use ruleset::Ruleset;
pub use toml_validation::parse_toml;
