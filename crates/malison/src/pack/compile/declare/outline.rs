//! Builds a game whose lists, tracks, records and timers are declared, with no rules yet.

use itertools::Itertools;

use crate::engine::{Entry, Fate, Field, Game, Kind, List, RecordKind, RecordKindId, Status, TimerKind, Track};
use crate::formatting::format_key;
use crate::names;
use crate::pack::compile::inputs;
use crate::pack::defaults::DEFAULTS;
use crate::pack::layers::LayerStack;
use crate::pack::location::Path;
use crate::pack::location::build_path;
use crate::pack::spec::{Pack, Phase, RecordSpec, TimerSpec};

pub fn declare_game(stack: &mut LayerStack, pack: &Pack) -> Game {
    let key = stack.game.to_owned();
    let label = if pack.game.label.is_empty() { key.clone() } else { pack.game.label.clone() };
    let mut game = Game {
        key,
        label,
        fates: declare_fates(pack),
        lists: declare_lists(pack),
        timers: declare_timers(pack),
        ..Game::default()
    };
    game.calendar.units.push(("second".into(), 1));
    add_tracks(&mut game, stack, pack);
    add_statuses(&mut game, pack);
    for (key, spec) in &pack.records {
        add_record(&mut game, stack, key, spec);
    }
    game
}

fn get_label(label: &Option<String>, key: &str) -> String {
    label.clone().unwrap_or_else(|| format_key(key))
}

/// Resolves `type_name` to a value kind. An unknown name is reported at `path`.
fn resolve_type(game: &Game, stack: &mut LayerStack, type_name: Option<&str>, path: Path) -> Kind {
    let kind = inputs::resolve_kind(game, type_name.filter(|type_name| *type_name != "bonuses"));
    kind.map_err(|message| stack.report([(path, message)])).unwrap_or_default()
}

/// `alive`, the default fates, and then the pack's own.
fn declare_fates(pack: &Pack) -> Vec<Fate> {
    let mut fates = vec![Fate::new(Fate::ALIVE_KEY, Fate::ALIVE_KEY)];
    fates.extend(DEFAULTS.fates.iter().map(|(key, label)| Fate::new(key, label)));
    for (key, spec) in &pack.fates {
        match (fates.iter_mut().find(|fate| names::names_match(fate.key(), key)), &spec.0.label) {
            (Some(fate), Some(label)) => *fate = Fate::new(fate.key(), label),
            (Some(_), None) => {}
            (None, label) => fates.push(Fate::new(key, &get_label(label, key))),
        }
    }
    fates
}

fn declare_lists(pack: &Pack) -> Vec<List> {
    let mut lists = Vec::new();
    for (key, entries) in &pack.lists {
        let entries = entries.iter().map(|(key, spec)| Entry {
            key: key.clone(),
            label: get_label(&spec.label, key),
            aliases: spec.aliases.clone(),
        });
        lists.push(List { key: key.clone(), entries: entries.collect() });
    }
    lists
}

/// Returns the timers in the order in which they fire at the same timestamp.
fn declare_timers(pack: &Pack) -> Vec<TimerKind> {
    let declare_timer = |key: String, record: Option<RecordKindId>, spec: &TimerSpec| {
        (spec.phase, TimerKind { key, record, immediate: spec.immediate, ..TimerKind::default() })
    };
    let declare_expiry = |key: &String| (Phase::Expiries, TimerKind { key: key.clone(), ..TimerKind::default() });
    let mut timers = pack.statuses.keys().map(declare_expiry).collect_vec();
    timers.extend(pack.timers.iter().map(|(key, spec)| declare_timer(key.clone(), None, spec)));
    for (id, (kind, record)) in pack.records.iter().enumerate() {
        timers.extend(record.timers.iter().map(|(key, spec)| declare_timer(format!("{kind}.{key}"), Some(id), spec)));
    }
    timers.into_iter().sorted_by_key(|(phase, _)| *phase).map(|(_, timer)| timer).collect()
}

fn add_tracks(game: &mut Game, stack: &mut LayerStack, pack: &Pack) {
    for (key, spec) in &pack.tracks {
        game.tracks.push(Track {
            key: key.clone(),
            label: get_label(&spec.label, key),
            aliases: spec.aliases.clone(),
            singular_label: spec.one.clone().unwrap_or_else(|| get_label(&spec.label, key)),
            kind: resolve_type(game, stack, spec.kind.as_deref(), build_path(["tracks", key, "type"])),
            known: spec.known,
            quiet: spec.quiet,
            always_shown: spec.shown,
            reports_overflow: spec.overflows,
            ..Track::default()
        });
    }
}

fn add_statuses(game: &mut Game, pack: &Pack) {
    for (key, spec) in &pack.statuses {
        let (strength, label) = (game.tracks.len(), get_label(&spec.label, key));
        let build_internal_track = |part: &str| Track { key: format!("{key}.{part}"), quiet: true, ..Track::default() };
        let track =
            Track { key: key.clone(), singular_label: label.clone(), label, known: !spec.secret, ..Track::default() };
        game.tracks.extend([track, build_internal_track("held"), build_internal_track("waiting")]);
        let timer = game.find_timer(key).unwrap_or_default();
        game.statuses.push(Status {
            strength,
            deferred_duration: strength + 1,
            deferred_strength: strength + 2,
            timer,
            ..Status::default()
        });
    }
}

fn add_record(game: &mut Game, stack: &mut LayerStack, key: &str, spec: &RecordSpec) {
    let options = spec.options.iter().map(|(field, option)| ("options", field, option.kind.as_deref(), &option.label));
    let other_fields = spec.fields.iter().map(|(field, kind)| ("fields", field, Some(kind.as_str()), &None));
    let mut fields = Vec::new();
    for (section, field, type_name, field_label) in options.chain(other_fields) {
        let kind = resolve_type(game, stack, type_name, build_path(["records", key, section, field]));
        fields.push(Field { key: field.clone(), label: get_label(field_label, field), kind, on_adjust: None });
    }
    // A record kind with timers has an extra last field, in which `overlap` stores its marks.
    fields.extend((!spec.timers.is_empty()).then(|| Field { key: "overlap.marks".into(), ..Field::default() }));
    let (id, label) = (game.records.len(), get_label(&spec.label, key));
    game.records.push(RecordKind {
        key: key.into(),
        plural: spec.plural.clone().unwrap_or_else(|| format!("{label}s")),
        label,
        fields,
        timers: game.timers.iter().positions(|timer| timer.record == Some(id)).collect(),
        is_named: spec.named,
        milestone: spec.milestone,
        quiet: spec.quiet,
        ..RecordKind::default()
    });
}
