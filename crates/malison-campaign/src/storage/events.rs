//! The events of each entry. They are stored by page and by character, so that reading a few never reads all.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use malison::play::{Character, CharacterId, EventGroup, EventKind};
use malison::time::Seconds;
use rusqlite::params;

use super::packed::{Json, Packed};
use super::records::{Stored, StoredRef};
use super::transaction::Transaction;
use crate::error::Error;
use crate::model::entry::TrackChange;
use crate::model::state::RowId;

/// The number of scenes on a page. It is part of the format.
const PAGE_SIZE: usize = 256;

/// One character's scenes on one page, each with its index in the entry.
pub type EventPage = Packed<Vec<(usize, Stored<EventGroup>)>>;
/// The fields of a [`TrackChange`].
type TrackChangeRecord = (Seconds, Option<i64>, i64);

fn list_track_changes(scene: &EventGroup) -> impl Iterator<Item = (&str, TrackChangeRecord)> {
    scene.beats.iter().filter_map(|event| match &event.what {
        EventKind::Change { track, by, now, .. } if *by != 0 => {
            Some((track.as_str(), (scene.at, Some(now.saturating_sub(*by)), *now)))
        }
        EventKind::Set { track, to, .. } => {
            Some((track.as_str(), (scene.at, None, to.replace('−', "-").parse().ok()?)))
        }
        _ => None,
    })
}

impl Transaction<'_> {
    pub(crate) fn store_scenes(&self, entry_row: RowId, scenes: &[EventGroup]) -> Result<(), Error> {
        for (page, scenes) in scenes.chunks(PAGE_SIZE).enumerate() {
            let mut by_character: BTreeMap<CharacterId, Vec<_>> = BTreeMap::new();
            for (index, scene) in (page * PAGE_SIZE..).zip(scenes) {
                by_character.entry(scene.who).or_default().push((index, StoredRef(scene)));
            }
            for (character, indexed_scenes) in by_character {
                let scenes = || indexed_scenes.iter().map(|(_, scene)| scene.0);
                let has_known_event = scenes().flat_map(|scene| &scene.beats).any(|event| event.known);
                let values = params![entry_row, page as i64, character, has_known_event, Packed(&indexed_scenes)];
                let page_row = self.insert_row("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", values)?;
                for (track, changes) in scenes().flat_map(list_track_changes).into_group_map() {
                    self.execute(
                        "INSERT INTO readings VALUES (?, ?, ?, ?)",
                        params![character, track, page_row, Json(changes)],
                    )?;
                }
            }
        }
        Ok(())
    }

    /// The scenes of an entry at these indexes.
    pub(crate) fn load_scenes(&self, entry_row: RowId, indexes: Range<usize>) -> Result<Vec<EventGroup>, Error> {
        let mut query =
            self.sql.prepare_cached("SELECT packed FROM passages WHERE entry = ? AND page BETWEEN ? AND ?")?;
        let [first_page, last_page] =
            [indexes.start, indexes.end.saturating_sub(1)].map(|index| (index / PAGE_SIZE) as i64);
        let mut scenes = Vec::new();
        for page in query.query_map([entry_row, first_page, last_page], |row| row.get::<_, EventPage>(0))? {
            scenes.extend(page?.0.into_iter().filter(|(index, _)| indexes.contains(index)));
        }
        scenes.sort_by_key(|(index, _)| *index);
        Ok(scenes.into_iter().map(|(_, scene)| scene.0).collect())
    }

    /// Passes a character's scenes to `consume`, newest first. Only those that it takes are read.
    fn scan_history<T>(
        &self,
        character: CharacterId,
        only_known: bool,
        consume: impl FnOnce(&mut dyn Iterator<Item = EventGroup>) -> T,
    ) -> Result<T, Error> {
        let mut query = self.sql.prepare_cached(&format!(
            "SELECT packed FROM passages CROSS JOIN entries ON entries.id = entry
             WHERE who = ? AND live {} ORDER BY passages.id DESC",
            if only_known { "AND known" } else { "" }
        ))?;
        let pages = query.query_map([character], |row| row.get::<_, EventPage>(0))?;
        Ok(pages.process_results(|pages| {
            consume(&mut pages.flat_map(|page| page.0.into_iter().rev()).map(|(_, scene)| scene.0))
        })?)
    }

    /// Up to `count` of a character's scenes from `offset`, newest first.
    pub fn list_history(&self, character: CharacterId, offset: usize, count: usize) -> Result<Vec<EventGroup>, Error> {
        self.scan_history(character, false, |scenes| scenes.skip(offset).take(count).collect())
    }

    /// The last `count` lines that a character's player may read, those of the newest scene first.
    ///
    /// Secret events do not count, because a line that they pushed out would disclose them.
    pub fn list_visible_lines(&self, character: &Character, count: usize) -> Result<Vec<String>, Error> {
        self.scan_history(character.id, !character.can_see_all_rolls(), |scenes| {
            scenes.flat_map(|scene| character.filter_visible_events(&scene)).take(count).collect()
        })
    }

    /// The numbers of the last `count` entries that a character is in, oldest first.
    pub fn list_entry_numbers(&self, character: CharacterId, count: usize) -> Result<Vec<i64>, Error> {
        let mut query = self.sql.prepare_cached(
            "SELECT number FROM passages CROSS JOIN entries ON entries.id = entry
             WHERE who = ? AND live ORDER BY passages.id DESC",
        )?;
        let numbers = query.query_map([character], |row| row.get(0))?;
        Ok(numbers.process_results(|numbers| numbers.dedup().take(count).sorted().collect())?)
    }

    /// The last `count` changes to one of a character's tracks, oldest first.
    pub fn list_track_changes(
        &self,
        character: CharacterId,
        track: &str,
        count: usize,
    ) -> Result<Vec<TrackChange>, Error> {
        let mut query = self.sql.prepare_cached(
            "SELECT json FROM readings CROSS JOIN passages ON passages.id = passage CROSS JOIN entries ON entries.id = entry
             WHERE readings.who = ? AND track = ? AND live ORDER BY passage DESC",
        )?;
        let pages = query.query_map(params![character, track], |row| row.get::<_, Json<Vec<TrackChangeRecord>>>(0))?;
        let newest = pages.map_ok(|page| page.0.into_iter().rev()).flatten_ok().take(count);
        let mut changes: Vec<_> = newest
            .map_ok(|(timestamp, previous_value, value)| TrackChange { timestamp, previous_value, value })
            .try_collect()?;
        changes.reverse();
        Ok(changes)
    }
}
