//! The controls of an action, which its own page, the amend page and the lab share.

use itertools::Itertools;
use malison::engine::Kind;
use malison::pack::{Action, Input, Ruleset, Value};
use malison::play::Character;
use malison_app::Snapshot;
use malison_app::forms::EntryValues;
use maud::{Markup, html};

use crate::html::fields::{ActionControls, render_chip, render_field, render_until_event};
use crate::http::fields::{Fields, OWN_PREFIX};

/// The values in `query`. Without a field `who`, they have the action's default characters.
pub fn parse_initial_values(query: &Fields, snapshot: &Snapshot, ruleset: &Ruleset, action: &Action) -> EntryValues {
    let mut query = query.clone();
    if !query.contains("who") {
        query.0.extend(
            snapshot.list_default_actors(ruleset, action).into_iter().map(|actor| ("who".into(), actor.name.clone())),
        );
    }
    let own = query.strip_prefix(OWN_PREFIX).map(|(name, own)| (name.into(), Value::options(own))).collect();
    EntryValues { own, ..query.parse_values() }
}

/// Who takes an action among `candidates`, and its options.
pub fn render_controls(
    snapshot: &Snapshot,
    ruleset: &Ruleset,
    action: &Action,
    candidates: &[&Character],
    values: &EntryValues,
) -> Markup {
    html! {
        @if !candidates.is_empty() {
            fieldset.chips {
                legend { "Who" }
                @for Character { name, .. } in candidates { (render_chip("checkbox", "who", name, name, values.who.contains(name))) }
                @if candidates.len() > 1 { button.plain type="button" data-all-or-none { "All or none" } }
            }
        }
        (ActionControls { ruleset, party: &snapshot.party, action, values: &values.options }.render_all())
        @if (candidates.len() > 1 || !values.own.is_empty()) && !action.options.is_empty() { (render_own_options(action, candidates, values)) }
        (render_until_event(action, values.until_event))
    }
}

fn render_own_options(action: &Action, characters: &[&Character], values: &EntryValues) -> Markup {
    let find_key =
        |kind| action.options.iter().find(|option| option.input == Input::Value(kind)).map(|option| &option.key);
    let example = find_key(Kind::Flag)
        .cloned()
        .into_iter()
        .chain(find_key(Kind::Number).map(|key| format!("{key}=2")))
        .join(", ");
    html! {
        details open[!values.own.is_empty()] {
            summary { "Different for some of them" }
            p.muted { "Give one character options of their own: " code { (action.options.iter().map(|option| &option.key).join(", ")) } }
            div.fields { @for Character { name, .. } in characters {
                @let value = values.own.get(name).map(|own| Value::Group(own.clone()).to_string());
                (render_field(name, "", html! { input name={ (OWN_PREFIX) (name) } value=[value] placeholder=(example); }))
            } }
        }
    }
}
