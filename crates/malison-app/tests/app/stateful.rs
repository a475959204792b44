//! Random commands in every game, with the invariants checked after each.

use std::collections::HashMap;

use fastrand::Rng;
use itertools::Itertools;
use malison::play::{Adjustment, Command, format_reference};
use malison::{ErrorKind, PackFile};
use malison_app::{
    Amendment, App, Entry, EntryCommand, LogFormat, Progress, RequestOptions, RulesChange, Snapshot, WriteReport,
    WriteRequest,
};

use crate::fixture::{create_in_memory, parse_command, submit};

const STEP_COUNT: usize = 70;
/// In every text that only the GM may read.
const SECRET_MARKER: &str = "GMONLY";

/// For each game: a character's options, a change that rescues them, and actions without their character.
const GAMES: [(&str, &str, &str, &[&str]); 4] = [
    (
        "wfrp",
        "ci=25, corruption=5",
        "ci=30",
        &[
            "expose: kind=wound",
            "expose: kind=handling-pure, for=2 turns",
            "expose: kind=ingested-mixed",
            "cleanse",
            "cast: taint=6",
            "give: name=Blade, category=passive",
            "give: name=Blade, category=dormant",
            "give: name=Potion",
            "use: item=Potion",
        ],
    ),
    ("maledictum", "corruption=6", "corruption=0", &["expose: kind=major", "expose: kind=moderate", "succumb"]),
    (
        "feng-shui",
        "mind=3, body=3",
        "long_term=0",
        &["expose: kind=mist, for=5 minutes", "dwell: source=undead-labour, for=1 week", "end-fight"],
    ),
    ("tide", "resolve=6", "depth=0", &["plunder: relic=bell", "plunder: relic=ring", "vigil", "examine"]),
];

fn generate_command(rng: &mut Rng, snapshot: &Snapshot) -> Command {
    let character = rng.choice(&snapshot.party.characters).unwrap();
    let (who, (_, _, rescue, actions)) =
        (character.name.clone(), GAMES.iter().find(|game| game.0 == character.game).unwrap());
    let record =
        rng.choice(character.iter_records().collect_vec()).map(|(_, record)| format_reference(record.description.id));
    let adjust = |changes: Vec<String>| {
        Command::Adjust(Adjustment { who: vec![who.clone()], set: changes, ..Adjustment::default() })
    };
    let other_name = format!("C{}", rng.usize(..12));
    match (rng.usize(..16), record) {
        _ if !character.is_alive() => adjust(vec!["fate=alive".into(), rescue.to_string()]),
        (0, _) => Command::Rename { who, to: other_name },
        (1, _) => parse_command(&format!("advance: by={}", rng.choice(["3 hours", "2 days", "2d6 hours"]).unwrap())),
        (2, _) => Command::Step(malison::play::Step { until_event: true, ..malison::play::Step::advance("20 days") }),
        (3, Some(record)) => Command::Reveal { who, what: vec![record], hide: false },
        (4, Some(record)) => adjust(vec![format!("{record}.secret={SECRET_MARKER}")]),
        (5, Some(record)) => adjust(vec![format!("{record}.name=Name{}", rng.usize(..1000))]),
        (6, _) => parse_command(&format!("drop {who}: item=Blade")),
        (7 | 8, Some(record)) => {
            parse_command(&format!("hand {who}: item={record}, to={}", snapshot.party.characters[rng.usize(..2)].name))
        }
        (choice, _) => {
            let action = rng.choice(*actions).unwrap();
            let (name, options) = action.split_once(':').unwrap_or((action, ""));
            parse_command(&format!("{name} {}: {options}", if choice == 9 { "all" } else { &who }))
        }
    }
}

fn generate_amendment(rng: &mut Rng, app: &App, snapshot: &Snapshot, first_number: i64) -> Amendment {
    let number = rng.i64(first_number..=snapshot.number);
    let roll = rng.choice(
        app.get_entry(number, None).unwrap().scenes.iter().flat_map(|scene| scene.iter_rolls()).cloned().collect_vec(),
    );
    let amendment = Amendment { number: Some(number), ..Amendment::default() };
    match (rng.usize(..3), roll) {
        (0, Some(roll)) => Amendment { dice: vec![(roll.number, roll.dice.count().to_string())], ..amendment },
        (1, _) => Amendment { strike: true, ..amendment },
        _ => Amendment { insert: Some(generate_command(rng, snapshot).into()), ..amendment },
    }
}

fn load_entries(app: &App, first_number: i64) -> Vec<Entry> {
    (first_number..=app.get_snapshot(None).unwrap().number).map(|number| app.get_entry(number, None).unwrap()).collect()
}

/// Makes an amendment, and checks it against its preview and against the entries that followed it.
fn check_amendment(app: &mut App, amendment: Amendment) -> Result<(), malison::Error> {
    let (number, mut options) = (amendment.number.unwrap(), RequestOptions::default());
    let later_entries = load_entries(app, number + i64::from(amendment.insert.is_none()));
    let Progress::Done(preview) = app.preview_amendment(&amendment, &mut options)? else { unreachable!() };
    let Progress::Done(WriteReport::Amended(result)) = app.execute_request(&amendment.into(), &mut options).unwrap()
    else {
        unreachable!()
    };
    assert_eq!(
        (&preview.entries, &preview.changes, &preview.dropped),
        (&result.entries, &result.changes, &result.dropped)
    );
    assert_eq!(preview.after.party, app.get_snapshot(None).unwrap().party);

    let replayed: HashMap<_, _> = load_entries(app, number).into_iter().map(|entry| (entry.id, entry)).collect();
    for old in later_entries {
        let is_reported = result.dropped.iter().any(|reason| reason.starts_with(&old.format_heading()));
        let Some(new) = replayed.get(&old.id) else {
            assert!(is_reported && old.end == old.start, "{} vanished", old.format_heading());
            continue;
        };
        assert_eq!(new.end - new.start, old.end - old.start, "{}", old.format_heading());
        match (&old.command, &new.command) {
            _ if is_reported => {}
            (EntryCommand::Command(Command::Step(old)), EntryCommand::Command(Command::Step(new))) => {
                assert_eq!((&old.who, &old.options), (&new.who, &new.options));
            }
            (old, new) => assert_eq!(old, new),
        }
    }
    Ok(())
}

fn check_secrecy(app: &App, snapshot: &Snapshot, revealed_ids: &[String]) {
    for character in &snapshot.party.characters {
        let state = app.get_player_state(&character.name).unwrap();
        let mut export = app.start_export(LogFormat::Json, Some(&character.name)).unwrap();
        let log: String = std::iter::from_fn(|| app.continue_export(&mut export).unwrap()).collect();
        let sheet = serde_json::to_string(&state.character).unwrap();
        let bytes = format!("{sheet} {:?} {log}", state.recent_lines);
        for secret in [SECRET_MARKER, "Corruption Point", "\"CI\"", "Depth"] {
            assert!(!bytes.contains(secret), "{secret} in {bytes}");
        }
        let records = character.build_sheet_view(&snapshot.rules).records;
        let (revealed, hidden): (Vec<_>, Vec<_>) =
            records.iter().partition(|record| revealed_ids.contains(&format_reference(record.id)));
        assert!(sheet.matches("power ").count() <= revealed.len(), "{sheet}");
        let is_unique = |name: &str| records.iter().filter(|record| record.name == name).count() == 1;
        for record in hidden.iter().filter(|record| record.secret && is_unique(&record.name)) {
            assert!(
                state.character.things.iter().all(|thing| thing.label != record.name),
                "{} in {sheet}",
                record.name
            );
        }
    }
}

fn run_campaign(seed: u64, outcomes: &mut HashMap<String, usize>) {
    let (mut app, mut rng) = (create_in_memory(seed), Rng::with_seed(seed));
    submit(
        &mut app,
        RulesChange::Add(PackFile::new("tide.toml", include_str!("../../../../examples/creeping-curse/pack.toml"))),
    );
    let games = [&GAMES[0], &GAMES[0], &GAMES[1 + seed as usize % 3]];
    let additions = games
        .iter()
        .enumerate()
        .map(|(index, (game, options, ..))| parse_command(&format!("add C{index} {game}: {options}")));
    submit(&mut app, Command::Together(additions.collect()));
    let (first_number, mut revealed_ids) = (3, Vec::new());
    for _ in 0..STEP_COUNT {
        let snapshot = app.get_snapshot(None).unwrap();
        let request = match rng.usize(..10) {
            0..3 if snapshot.number >= first_number => {
                generate_amendment(&mut rng, &app, &snapshot, first_number).into()
            }
            3 if snapshot.number >= first_number => WriteRequest::Undo(1),
            _ => generate_command(&mut rng, &snapshot).into(),
        };
        let command = match &request {
            WriteRequest::Act(command) => Some(command),
            WriteRequest::Amend(amendment) => amendment.insert.as_ref(),
            _ => None,
        };
        if let Some(EntryCommand::Command(Command::Reveal { what, .. })) = command {
            revealed_ids.extend(what.clone());
        }
        let result = match request {
            WriteRequest::Amend(amendment) => check_amendment(&mut app, *amendment),
            request => app.submit_request(request, RequestOptions::default()).map(drop),
        };
        let after = app.get_snapshot(None).unwrap();
        match result {
            Ok(()) => {
                let operation = app.get_status().unwrap().last.unwrap();
                let verb = operation.summary.split([' ', ':']).find(|word| !word.starts_with('#')).unwrap();
                let name = if operation.summary.contains("fate=alive") { "rescue" } else { verb };
                *outcomes.entry(if operation.kind.as_str() == "undo" { "undo" } else { name }.into()).or_default() += 1;
            }
            Err(error) => assert!(error.kind() != ErrorKind::Io && after.party == snapshot.party, "{error}"),
        }
        check_secrecy(&app, &after, &revealed_ids);
    }
    app.verify_campaign().unwrap();
}

#[test]
fn previews_match_results_later_entries_stay_and_players_get_no_secret() {
    let (mut outcomes, seed_count) =
        (HashMap::new(), std::env::var("SEED_COUNT").map_or(9, |count| count.parse().unwrap()));
    for seed in 0..seed_count {
        println!("seed {seed}");
        run_campaign(seed, &mut outcomes);
    }
    for name in ["rename", "hand", "drop", "reveal", "rescue", "amend", "strike", "insert", "undo", "plunder", "dwell"]
    {
        assert!(outcomes.contains_key(name), "`{name}` never succeeded: {outcomes:?}");
    }
}
