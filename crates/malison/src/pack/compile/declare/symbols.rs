//! Resolution of global names. Local names are in the scope of the lowering pass.

use crate::Error;
use crate::engine::Fate;
use crate::engine::FateId;
use crate::engine::{Game, RecordKindId, Slot, Status, TimerId};
use crate::pack::location::Path;
use crate::pack::location::build_path;
use crate::pack::spec::{Pack, StatusSpec, TimerSpec};

pub fn resolve_track(game: &Game, key: &str) -> Result<Slot, Error> {
    game.find_track(key).ok_or_else(|| Error::unknown_name("track", key, game.tracks.iter().map(|track| &track.key)))
}

pub fn resolve_record_kind(game: &Game, key: &str) -> Result<RecordKindId, Error> {
    let keys = game.records.iter().map(|kind| &kind.key);
    game.find_record_kind(key).ok_or_else(|| Error::unknown_name("kind of record", key, keys))
}

pub fn resolve_field(game: &Game, kind: RecordKindId, key: &str) -> Result<usize, Error> {
    let kind = &game.records[kind];
    let keys = || kind.fields.iter().map(|field| &field.key);
    let index = keys().position(|field| field == key);
    index.ok_or_else(|| Error::unknown_name(&format!("field of `{}` called", kind.key), key, keys()))
}

pub fn resolve_timer(game: &Game, key: &str) -> Result<TimerId, Error> {
    game.find_timer(key).ok_or_else(|| Error::unknown_name("timer", key, game.timers.iter().map(|timer| &timer.key)))
}

pub fn resolve_status<'a>(pack: &'a Pack, game: &'a Game, key: &str) -> Result<(&'a Status, &'a StatusSpec), Error> {
    let entry = pack.statuses.get_full(key);
    let (index, _, spec) = entry.ok_or_else(|| Error::unknown_name("status", key, pack.statuses.keys()))?;
    Ok((&game.statuses[index], spec))
}

/// A timer's declaration and its path. A status's timer has neither.
pub fn find_timer_spec<'a>(pack: &'a Pack, game: &Game, timer: TimerId) -> Option<(&'a TimerSpec, Path)> {
    let key = &game.timers[timer].key;
    match key.split_once('.') {
        Some((kind, key)) => {
            Some((pack.records.get(kind)?.timers.get(key)?, build_path(["records", kind, "timers", key])))
        }
        None => Some((pack.timers.get(key)?, build_path(["timers", key]))),
    }
}

/// Resolves `name` to a fate that a rule can assign: any except `alive`.
pub fn resolve_fate(game: &Game, name: &str) -> Result<FateId, Error> {
    let fate_id = game.find_fate(name).ok().filter(|fate| *fate != FateId::ALIVE);
    fate_id.ok_or_else(|| Error::unknown_name("fate to meet called", name, game.fates[1..].iter().map(Fate::key)))
}
