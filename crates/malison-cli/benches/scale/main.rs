//! Times every command and route on campaigns of four sizes: `cargo bench -p malison-cli --bench scale [-- WORD]`.

mod commands;
mod routes;
#[path = "../../tests/cli/test_server.rs"]
mod test_server;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use malison::pack::Value;
use malison::play::{Command, Step};
use malison_app::{App, Progress, RequestOptions, WriteReport};

/// Each campaign's name, character count and week count.
const CAMPAIGN_SIZES: [(&str, usize, usize); 4] =
    [("Usual", 5, 52), ("×10", 50, 52), ("New", 50, 0), ("Ten years", 50, 521)];
const MAX_RUNS: usize = 11;
/// No further run starts once a benchmark has taken this long in total.
const TIME_BUDGET: Duration = Duration::from_secs(3);

/// Generates a campaign in which all characters survive and have distinct states. Returns its event count.
fn generate_campaign(path: &Path, character_count: usize, week_count: usize) -> usize {
    let mut app = App::new(path);
    app.create_campaign(&[], 0, Some(1)).unwrap();
    let mut event_count = 0;
    let mut execute = |command: Command| {
        let progress = app.execute_request(&command.into(), &mut RequestOptions::default()).unwrap();
        let Progress::Done(WriteReport::Appended(report)) = progress else { unreachable!("no dice are asked for") };
        event_count += report.entry.scenes.iter().map(|group| group.beats.len()).sum::<usize>();
    };
    let build_step = |action: &str, options: &str| {
        Command::Step(Step { action: action.into(), options: Value::options(options), ..Step::default() })
    };
    for number in 1..=character_count {
        let options = Value::options(&format!("species=skaven, spawn_proof, willpower={}", 20 + number));
        execute(Command::Add { name: format!("C{number}"), game: Some("wfrp".into()), options });
    }
    for _ in 0..week_count {
        execute(build_step("expose", "kind=proximity, for=8 turns, amount=20, barrier=20"));
        execute(build_step("cleanse", ""));
        execute(build_step("advance", "by=1 week"));
    }
    execute(Command::Step(Step::new("expose", &["C1"], [("kind", "proximity".into()), ("for", "1 turn".into())])));
    event_count
}

/// Returns the median time of `work` on each of `inputs`, in milliseconds. `reset` runs untimed after each run.
fn measure_medians<T>(inputs: &[T], work: impl Fn(&T), reset: impl Fn(&T)) -> Vec<f64> {
    let (benchmark_start, mut times) = (Instant::now(), vec![Vec::new(); inputs.len()]);
    while times[0].len() < MAX_RUNS && benchmark_start.elapsed() < TIME_BUDGET {
        // The inputs are interleaved, so that background load affects them equally.
        for (input, times) in inputs.iter().zip(&mut times) {
            let start = Instant::now();
            work(input);
            times.push(start.elapsed());
            reset(input);
        }
    }
    times.iter_mut().for_each(|times| times.sort());
    times.iter().map(|times| times[times.len() / 2].as_secs_f64() * 1000.0).collect()
}

fn print_heading(label: &str) {
    let names = CAMPAIGN_SIZES.map(|(name, ..)| name).join(" | ");
    println!("\n| {label}, in ms | {names} | Ratio |\n|---|--:|--:|--:|--:|--:|");
}

/// Measures and prints one table row, unless a command-line filter excludes `label`.
fn benchmark_row<T>(label: &str, inputs: &[T], work: impl Fn(&T), reset: impl Fn(&T)) {
    if std::env::args().skip(1).all(|argument| argument.starts_with('-') || label.contains(&argument)) {
        let times = measure_medians(inputs, work, reset);
        let cells: String = times.iter().map(|time| format!(" {time:.*} |", usize::from(*time < 10.0))).collect();
        println!("| `{label}` |{cells} {:.1} |", times[3] / times[2]);
    }
}

fn main() {
    let directory = tempfile::tempdir().unwrap();
    let paths: [PathBuf; 4] = CAMPAIGN_SIZES.map(|(name, character_count, week_count)| {
        let path = directory.path().join(format!("{character_count}-{week_count}"));
        let (event_count, byte_count) =
            (generate_campaign(&path, character_count, week_count), path.metadata().unwrap().len());
        println!(
            "{name}: {character_count} characters, {week_count} weeks, {event_count} events, {:.1} MB",
            byte_count as f64 / 1e6
        );
        path
    });
    commands::benchmark_year_with_items(&directory.path().join("wearer"));
    commands::benchmark_commands(&paths);
    routes::benchmark_routes(&paths);
}
