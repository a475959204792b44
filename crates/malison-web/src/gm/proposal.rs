//! A proposed house rule, which travels in the URL from the lab to the rules page, and from there in a form.

use itertools::Itertools;
use malison_app::odds::HouseRuleProposal;
use maud::{Markup, html};

use crate::html::fields::render_hidden_input;
use crate::html::format_url;
use crate::http::error::Result;
use crate::http::fields::Fields;

/// The prefix of the fields that hold `other_values`.
const OTHER_VALUE_PREFIX: &str = "set.";

pub fn parse_proposal(fields: &Fields) -> Result<HouseRuleProposal> {
    Ok(HouseRuleProposal {
        name: fields.get_required("name")?.into(),
        value: fields.get_required("value")?.into(),
        other_values: fields
            .strip_prefix(OTHER_VALUE_PREFIX)
            .map(|(name, value)| (name.into(), value.into()))
            .collect(),
        packs: fields.get_all("pack").map(Into::into).collect(),
        assumptions: fields.get_all("assumed").map(Into::into).collect(),
    })
}

/// The link from the lab to the rules page, and what following it involves.
pub fn render_proposal_link(proposal: &HouseRuleProposal) -> Markup {
    let other_fields = list_other_fields(proposal);
    let query = [("name", proposal.name.as_str()), ("value", &proposal.value)]
        .into_iter()
        .chain(other_fields.iter().map(|(name, value)| (name.as_str(), *value)))
        .chain(proposal.assumptions.iter().map(|assumption| ("assumed", assumption.as_str())));
    html! { p { a href=(format_url("/rules", query)) { "Make this a house rule…" } } (render_summary(proposal)) }
}

/// The rules form's fields for everything but `name` and `value`.
pub fn render_proposal_fields(proposal: &HouseRuleProposal) -> Markup {
    html! { @for (name, value) in list_other_fields(proposal) { (render_hidden_input(&name, value)) } (render_summary(proposal)) }
}

fn list_other_fields(proposal: &HouseRuleProposal) -> Vec<(String, &str)> {
    let values = proposal.other_values.iter().map(|(name, value)| (format!("{OTHER_VALUE_PREFIX}{name}"), &**value));
    proposal.packs.iter().map(|name| ("pack".into(), name.as_str())).chain(values).collect()
}

fn render_summary(proposal: &HouseRuleProposal) -> Markup {
    let packs = proposal.packs.iter().map(|name| format!("the pack {name}"));
    let rules = packs.chain(proposal.other_values.iter().map(|(name, value)| format!("{name} = {value}"))).join("; ");
    html! {
        @if !rules.is_empty() { p.muted { "It was tuned under these rules, which are set with it: " (rules) "." } }
        @if !proposal.assumptions.is_empty() {
            p.muted { "It assumed these, which are not rules and are not set: " (proposal.assumptions.join("; ")) "." }
        }
    }
}
