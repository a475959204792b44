//! What every command is given: the app and the output.

use std::path::PathBuf;

use malison_app::App;

use crate::output::Output;

pub struct CliContext {
    pub campaign_path: PathBuf,
    pub app: App,
    pub out: Output,
}

impl CliContext {
    pub fn new(campaign_path: PathBuf, out: Output) -> Self {
        Self { app: App::new(&campaign_path), campaign_path, out }
    }
}
