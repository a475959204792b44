//! The recorded dice of the entries that an amendment replays.
//!
//! A roll's key names the action that caused it and the time since then, so it matches in whichever entry now contains
//! that time. Rolls whose cause or time has changed are matched by order.

use std::collections::{HashMap, HashSet, VecDeque};

use indexmap::IndexMap;
use itertools::Itertools;
use malison::play::{CharacterId, EntryId, EventGroup, Origin, Party, RollKey, RollResult, list_keyed_rolls};
use malison::time::Seconds;

/// The rolls that one character makes for one cause at one instant.
type GroupId = (CharacterId, EntryId, Seconds);

#[derive(Default)]
pub struct DicePool {
    pub rolls: HashMap<RollKey, RollResult>,
    /// The keys of each group that no replayed entry has used, in order of rolling.
    groups: HashMap<GroupId, Vec<RollKey>>,
    /// The groups of each entry that has been loaded and not yet replayed.
    upcoming: VecDeque<Vec<GroupId>>,
    /// The unused groups of the entry being replayed and of those before it, oldest first.
    current: Vec<GroupId>,
}

fn group_keys(keys: impl Iterator<Item = RollKey>) -> IndexMap<GroupId, Vec<RollKey>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    keys.for_each(|key| groups.entry(key.get_group()).or_default().push(key));
    groups
}

impl DicePool {
    /// Adds the dice of the next entry of the log.
    pub fn load_entry_rolls(&mut self, keyed_rolls: Vec<(RollKey, RollResult)>) {
        let groups = group_keys(keyed_rolls.iter().map(|(key, _)| key.clone()));
        self.upcoming.push_back(groups.keys().copied().collect());
        self.groups.extend(groups);
        self.rolls.extend(keyed_rolls);
    }

    /// Moves on to the next loaded entry.
    pub fn begin_entry(&mut self) {
        self.current.extend(self.upcoming.pop_front().into_iter().flatten());
    }

    /// Gives each roll group in `event_groups` without rolls those of an unused group with the same first roll.
    /// Returns whether any moved.
    pub fn reassign_unused(&mut self, event_groups: &[EventGroup], origin: Origin) -> bool {
        if self.current.is_empty() {
            return false;
        }
        let first_keys =
            list_keyed_rolls(event_groups, origin).map(|(key, _)| key).unique_by(RollKey::get_group).collect_vec();
        let used: HashSet<_> = first_keys.iter().map(RollKey::get_group).collect();
        let get_signature = |key: &RollKey| (key.who, key.name.clone(), key.dice);
        let mut unused: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (index, group) in self.current.iter().enumerate().filter(|(_, group)| !used.contains(group)) {
            let Some(keys) = self.groups.get(group) else { continue };
            unused.entry(get_signature(&keys[0])).or_default().push_back(index);
        }
        let mut has_moved = false;
        for first_key in &first_keys {
            if self.groups.contains_key(&first_key.get_group()) {
                continue;
            }
            let Some(index) = unused.get_mut(&get_signature(first_key)).and_then(VecDeque::pop_front) else { continue };
            let old_group = std::mem::replace(&mut self.current[index], first_key.get_group());
            let mut keys = self.groups.remove(&old_group).unwrap_or_default();
            for key in &mut keys {
                let roll = self.rolls.remove(key);
                (key.entry, key.after) = (first_key.entry, first_key.after);
                roll.map(|roll| self.rolls.entry(key.clone()).or_insert(roll));
            }
            self.groups.insert(first_key.get_group(), keys);
            has_moved = true;
        }
        has_moved
    }

    /// Removes the rolls that a replayed entry has used.
    pub fn remove_used(&mut self, event_groups: &[EventGroup], origin: Origin) {
        list_keyed_rolls(event_groups, origin).for_each(|(key, _)| self.remove_group(key.get_group()));
        self.current.retain(|group| self.groups.contains_key(group));
    }

    /// Removes unused rolls whose origin no longer has a running timer.
    pub fn remove_expired(&mut self, party: &Party) {
        let origins = party
            .characters
            .iter()
            .flat_map(|character| character.timer_origins.values().map(|origin| (character.id, origin.entry)));
        let running: HashSet<_> = origins.collect();
        let expired = self
            .current
            .extract_if(.., |(character_id, entry, _)| !running.contains(&(*character_id, *entry)))
            .collect_vec();
        expired.into_iter().for_each(|group| self.remove_group(group));
    }

    fn remove_group(&mut self, group: GroupId) {
        self.groups.remove(&group).into_iter().flatten().for_each(|key| drop(self.rolls.remove(&key)));
    }
}
