//! Runs the binary in a temporary directory.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY_PATH: &str = env!("CARGO_BIN_EXE_malison");

pub struct TestDirectory(pub TempDir);

impl TestDirectory {
    /// Creates a directory with a campaign whose entry 1 adds Gunther.
    pub fn with_gunther(options: &str) -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        directory.run_json("new --seed 1");
        directory.run_json(&format!("add Gunther --game wfrp --ci 50 {options}"));
        directory
    }

    pub fn get_campaign_path(&self) -> PathBuf {
        self.0.path().join("campaign.malison")
    }

    /// Builds a command from `arguments`, which are split on whitespace.
    pub fn build_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY_PATH);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env_remove("MALISON_CAMPAIGN")
            .env_remove("NO_COLOR");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run_with_input(&self, arguments: &str, input: &str) -> Output {
        let mut child = self.build_command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    #[track_caller]
    pub fn run_json(&self, arguments: &str) -> Value {
        let output = self.run_with_input(&format!("{arguments} --json"), "");
        assert!(output.status.success(), "{arguments}: {}", decode_utf8(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

pub fn decode_utf8(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}
