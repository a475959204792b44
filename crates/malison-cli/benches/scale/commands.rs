//! Benchmarks of whole commands, including process start-up.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Each command, with the command that reverts its changes.
const COMMANDS: &[(&str, &str)] = &[
    ("show", ""),
    ("show C1", ""),
    ("show C1 --player", ""),
    ("expose C1 proximity --for 10turns", "undo"),
    ("expose all proximity --for 20turns", "undo"),
    ("advance 1month", "undo"),
    ("undo", "redo"),
    ("add Otto", "undo"),
    ("import party.csv", "undo"),
    ("adjust C1 wounds=5", "undo"),
    ("rename C1 Otto", "undo"),
    ("retire C1", "undo"),
    ("reveal C1 ci", "undo"),
    ("clock --hour 9", "undo"),
    ("amend --for 2turns", "undo"),
    ("amend 1 --cool 31 --yes", "undo"),
    ("rules", ""),
    ("rules add gentler", "undo"),
    ("rules sheet", ""),
    ("table import table.txt --as mutations", "undo"),
    ("pack check gentler", ""),
    ("expose C1 handling-pure --for 10turns --odds", ""),
    ("expose all handling-pure --for 10turns --odds", ""),
    ("lab party --for 1month", ""),
    ("lab timeline --for 1month", ""),
    ("log", ""),
    ("log C1", ""),
    ("log --all", ""),
    ("export", ""),
    ("export --player C1", ""),
    ("verify", ""),
];

/// Builds a `malison` command for the campaign at `path`, run in the campaign's directory.
pub fn build_command(path: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_malison"));
    command.args(arguments.split_whitespace()).env("MALISON_CAMPAIGN", path).current_dir(path.parent().unwrap());
    command
}

fn run_command(path: &Path, arguments: &str) {
    assert!(
        arguments.is_empty() || build_command(path, arguments).stdout(Stdio::null()).status().unwrap().success(),
        "{arguments}"
    );
}

pub fn benchmark_commands(paths: &[PathBuf]) {
    let get_sibling_path = |name| paths[0].with_file_name(name);
    fs::write(get_sibling_path("party.csv"), "Name,CI\nOtto,50\nPia,60\n").unwrap();
    fs::write(get_sibling_path("table.txt"), "01-60 Horns\n61-00 Fur\n").unwrap();
    super::print_heading("Command");
    for (arguments, reset) in COMMANDS {
        super::benchmark_row(arguments, paths, |path| run_command(path, arguments), |path| run_command(path, reset));
    }
    super::benchmark_row(
        "backup",
        paths,
        |path| run_command(path, "backup copy"),
        |_| fs::remove_file(get_sibling_path("copy")).unwrap(),
    );
}

pub fn benchmark_year_with_items(path: &Path) {
    run_command(path, "new --seed 1");
    run_command(path, "add Gunther --game wfrp --spawn-proof");
    (1..=6).for_each(|number| run_command(path, &format!("give Gunther Ring{number} --category active --worn")));
    let get_size_mb = || path.metadata().unwrap().len() as f64 / 1e6;
    let initial_size_mb = get_size_mb();
    run_command(path, "advance 1year");
    let growth_mb = get_size_mb() - initial_size_mb;
    run_command(path, "undo");
    let median_ms =
        super::measure_medians(&[path], |path| run_command(path, "advance 1year"), |path| run_command(path, "undo"))[0];
    println!("\nA year's advance with six items worn: {median_ms:.0} ms, and {growth_mb:.1} MB more");
}
