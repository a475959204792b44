//! Declares actions: their keys and options.

use itertools::Itertools;

use super::lowerer::Lowerer;
use crate::dice::Syntax;
use crate::engine::RecordKindId;
use crate::formatting::format_key;
use crate::pack::compile::declare::symbols;
use crate::pack::location::build_path;
use crate::pack::spec::{ActionSpec, Formula, TrackSpec};
use crate::pack::{Action, ActionOption, Input, SecondaryAction};
use crate::{Error, error};

/// The key of the action that creates a character.
pub const CREATION_ACTION_KEY: &str = "add";

/// The option that names a record.
fn build_naming_option(key: &str, about: String, input: Input, required: bool) -> ActionOption {
    let (key, label, path) = (key.into(), format_key(key), build_path(["records"]));
    ActionOption { key, label, about, input, required, path, ..ActionOption::default() }
}

impl<'a> Lowerer<'a> {
    pub fn declare_actions(&mut self) -> Vec<Action> {
        let actions = self.parsed.pack.actions.iter();
        actions
            .map(|(key, spec)| self.with_path(build_path(["actions", key]), |this| this.declare_action(key, spec)))
            .collect()
    }

    fn declare_action(&mut self, key: &str, spec: &ActionSpec) -> Action {
        let [adds, on, each] = [("adds", &spec.adds), ("on", &spec.on), ("each", &spec.each)].map(|(key, kind)| {
            self.with_key(key, |this| this.report_if_error(symbols::resolve_record_kind(this.game, kind.as_ref()?)))
        });
        if [adds, on, each].iter().flatten().count() > 1 {
            self.report(error!(InvalidFile, "an action has only one of `adds`, `on` and `each`"));
        }
        let mut options = Vec::new();
        options.extend(on.or(each).map(|kind| self.build_subject_option(kind, on.is_some())));
        options.extend(adds.and_then(|kind| self.build_name_option(kind)));
        let first = spec.first.clone().or_else(|| options.first().map(|option| option.key.clone()));
        if let Some((kind, record)) = adds.and_then(|kind| self.parsed.pack.records.get_index(kind)) {
            options.extend(self.declare_options(build_path(["records", kind, "options"]), &record.options));
        }
        options.extend(self.declare_options(build_path(["actions", key, "options"]), &spec.options));
        options.extend(self.declare_inherited_options(spec));
        let mut options = options.into_iter().unique_by(|option| option.key.clone()).collect_vec();
        options.retain(|option| spec.also.as_ref().is_none_or(|also| !also.with.contains_key(&option.key)));
        if let Some(Ok(duration)) = spec.takes.as_ref().map(Formula::get_syntax) {
            for option in &mut options {
                option.sets_duration = duration.list_nodes().contains(&&Syntax::Name(option.key.clone()));
            }
        }

        let also = spec.also.as_ref().map(|also| SecondaryAction {
            character_option: also.who.clone(),
            action: also.action.clone(),
            fixed_options: also.with.clone(),
        });
        for (spec_key, expected) in
            [("first", first.as_ref()), ("also", also.as_ref().map(|also| &also.character_option))]
        {
            let keys = || options.iter().map(|option| &option.key);
            if let Some(expected) = expected.filter(|expected| !keys().contains(expected)) {
                self.with_key(spec_key, |this| this.report(Error::unknown_name("option", expected, keys())));
            }
        }
        let secondary_spec = also.as_ref().and_then(|also| self.resolve_action("also", &also.action));
        if secondary_spec.is_some_and(|secondary_spec| secondary_spec.also.is_some()) {
            self.with_key("also", |this| {
                this.report(error!(InvalidFile, "the other character's action cannot have an `also` of its own"))
            });
        }
        let (about, even_if_gone) = (spec.about.clone(), spec.even_if_gone);
        Action {
            key: key.into(),
            about,
            options,
            positional_option: first,
            added_record_kind: adds,
            even_if_gone,
            secondary_action: also,
        }
    }

    fn build_subject_option(&self, kind: RecordKindId, required: bool) -> ActionOption {
        let record_kind = &self.game.records[kind];
        let about = format!("Which {}{}", record_kind.label, if required { "" } else { "; every one if not given" });
        build_naming_option(&record_kind.key, about, Input::Record(kind), required)
    }

    fn build_name_option(&self, kind: RecordKindId) -> Option<ActionOption> {
        let record = &self.parsed.pack.records[kind];
        let mut about = "What it is called".to_owned();
        if !record.presets.is_empty() {
            about += &format!(". These need no more said: {}", record.presets.keys().join(", "));
        }
        record.named.then(|| build_naming_option("name", about, Input::Text, true))
    }

    fn declare_inherited_options(&mut self, spec: &ActionSpec) -> Vec<ActionOption> {
        let Some(key) = &spec.borrows else { return Vec::new() };
        let Some(source_action) = self.resolve_action("borrows", key) else { return Vec::new() };
        let inherited = self.declare_options(build_path(["actions", key, "options"]), &source_action.options);
        let borrowed = spec.also.is_some() || spec.on.is_some() || spec.each.is_some();
        inherited.into_iter().map(|option| ActionOption { is_inherited: borrowed, ..option }).collect()
    }

    /// Resolves the action called `name`. An unknown name is reported at `key`.
    pub(super) fn resolve_action(&mut self, key: &str, name: &str) -> Option<&'a ActionSpec> {
        let actions = &self.parsed.pack.actions;
        self.with_key(key, |this| {
            this.report_if_error(actions.get(name).ok_or_else(|| Error::unknown_name("action", name, actions.keys())))
        })
    }

    pub fn declare_creation(&mut self) -> Action {
        let input_tracks = self.parsed.pack.tracks.iter().filter(|(_, spec)| spec.ask);
        let declare = |(key, spec): (&String, &TrackSpec)| {
            let slot = self.game.find_track(key)?;
            let (track, (floor, ceiling)) = (&self.game.tracks[slot], self.lower_bounds(slot));
            Some(ActionOption {
                key: key.clone(),
                label: track.label.clone(),
                about: if spec.about.is_empty() { track.label.clone() } else { spec.about.clone() },
                aliases: spec.aliases.clone(),
                input: Input::Value(track.kind),
                default: spec.start.as_ref().map(|start| start.text().into()),
                min: floor.map(|floor| floor.as_constant().unwrap_or(0)),
                max: ceiling.and_then(|ceiling| ceiling.as_constant()),
                path: build_path(["tracks", key]),
                ..ActionOption::default()
            })
        };
        let mut options: Vec<ActionOption> = input_tracks.filter_map(declare).collect();
        options.extend(self.declare_options(build_path(["character"]), &self.parsed.pack.character));
        Action { key: CREATION_ACTION_KEY.into(), about: "Add a character".into(), options, ..Action::default() }
    }
}
