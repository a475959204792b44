//! The `malison` command.

mod args;
mod cli;
mod commands;
mod context;
mod dispatch;
mod files;
mod output;
mod pack_commands;
mod server;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use cli::GlobalArgs;
use context::CliContext;
use output::Output;

/// A long entry is millions of small strings, on which the system's allocator spends a quarter of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // The campaign's packs decide which commands there are, so its path is parsed before the other arguments.
    let args = GlobalArgs::parse_early();
    let mut context = CliContext::new(args.campaign, Output::new(args.json));
    match dispatch::run_command(&mut context).and_then(|()| Ok(context.out.flush()?)) {
        Err(error) if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) => {
            context.out.error(&error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
