//! What `adjust` can change on a sheet.

use malison::Rules;
use malison::play::{Character, TEXT_PARTS, format_reference};

/// The choices for one character. Each is a value for `adjust`, in which records are ids, and a label.
#[derive(Clone, Debug)]
pub struct AdjustmentChoices {
    /// Scores, effects and the parts of records. Fields that the rules maintain are left out.
    pub values: Vec<(String, String)>,
    /// The kinds of record that no action adds.
    pub record_kinds: Vec<(String, String)>,
    /// The records.
    pub records: Vec<(String, String)>,
}

impl AdjustmentChoices {
    /// The choices for `character`.
    pub fn new(character: &Character, rules: &Rules) -> Self {
        let ruleset = character.get_ruleset(rules);
        let game = &ruleset.game;
        let tracks = game.tracks.iter().filter(|track| !track.quiet && !track.key.contains('.'));
        let mut values: Vec<_> = tracks.map(|track| (track.key.clone(), track.label.clone())).collect();
        let (mut records, mut keys_by_kind) = (Vec::new(), vec![None; game.records.len()]);
        for ((kind, record), name) in character.iter_records().zip(character.list_record_names(game)) {
            let reference = format_reference(record.description.id);
            let keys = keys_by_kind[kind].get_or_insert_with(|| {
                let fields = game.records[kind].fields.iter().enumerate();
                let fields = fields.filter(|(index, field)| {
                    !field.key.contains('.') && ruleset.get_field_maintainers(kind, *index).is_none()
                });
                TEXT_PARTS.into_iter().chain(fields.map(|(_, field)| field.key.as_str())).collect::<Vec<_>>()
            });
            values.extend(keys.iter().map(|key| (format!("{reference}.{key}"), format!("{name}: {key}"))));
            records.push((reference, name));
        }
        let kinds = game.records.iter().enumerate();
        let kinds = kinds.filter(|(index, kind)| {
            !kind.quiet && ruleset.actions.iter().all(|action| action.added_record_kind != Some(*index))
        });
        Self { values, record_kinds: kinds.map(|(_, kind)| (kind.key.clone(), kind.label.clone())).collect(), records }
    }
}
