//! The lab's page, and the answer that its script fetches.

use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use malison::Scenario;
use malison::pack::Ruleset;
use malison::play::Step;
use malison_app::Snapshot;
use malison_app::odds::LabResult;
use maud::{Markup, html};

use super::form::render_form;
use super::request::{REPEAT, parse_lab_request, parse_overrides, parse_subject};
use crate::gm::page::{PageContext, PageRequest};
use crate::gm::proposal::render_proposal_link;
use crate::html::{self, format_url, report};
use crate::http::error::Result;
use crate::http::fields::OPTION_PREFIX;

pub async fn show_answer(PageRequest { state, query, .. }: PageRequest) -> Markup {
    let render_answer = async {
        let (subject, overrides) = (parse_subject(&query)?, parse_overrides(&query));
        let job = state.with_app(|app| Ok(app.prepare_odds_job(subject, overrides)?)).await?;
        let answer = state.workers.lab.run_job(job, move |job| {
            let report = job.run_lab(&parse_lab_request(&query, &job.load_subject()?)?)?;
            let proposal =
                if let LabResult::Tuning(tuning) = &report.result { job.propose_house_rule(tuning)? } else { None };
            Ok(report::render_report(&report, proposal.as_ref().map(render_proposal_link)))
        });
        answer.await
    };
    render_answer.await.unwrap_or_else(html::render_validation_hint)
}

fn format_default_url(snapshot: &Snapshot) -> String {
    let Some((step, repeat_count)) = snapshot.suggest_lab_step() else {
        return format_url("/lab", [("example", Scenario::EXAMPLES[0].0)]);
    };
    let options = step.options.iter().map(|(key, value)| (format!("{OPTION_PREFIX}{key}"), value.to_string()));
    let values = options.chain((repeat_count > 1).then(|| (REPEAT.into(), repeat_count.to_string()))).collect_vec();
    let subject = snapshot.party.iter_games().take(1).map(|game| ("game", game)).chain([("do", &*step.action)]);
    format_url(
        "/lab",
        subject
            .chain(step.who.iter().map(|name| ("who", &**name)))
            .chain(values.iter().map(|(name, value)| (&**name, &**value))),
    )
}

pub async fn show_page(request: PageRequest) -> Result<Response> {
    if ["do", "example"].iter().all(|name| request.query.get(name).is_none()) && !request.query.contains("scenario") {
        return request
            .state
            .with_snapshot(|snapshot| Ok(Redirect::to(&format_default_url(&snapshot)).into_response()))
            .await;
    }
    Ok(request.render(|context| Ok(("Odds lab".into(), render_page(context)?))).await.into_response())
}

fn render_page(context: &PageContext) -> Result<Markup> {
    let snapshot = context.app.get_snapshot(context.query.parse_number("before")?)?;
    let ruleset = snapshot.rules.get_ruleset(&context.select_game()?.game.key)?;
    Ok(html! {
        header.heading { h1 { "The odds lab" } p { "Ask what would happen. Nothing here touches the campaign." } }
        (render_subject_menus(&context.snapshot, ruleset))
        (render_form(context, &snapshot, ruleset)?)
    })
}

fn render_subject_menus(snapshot: &Snapshot, ruleset: &Ruleset) -> Markup {
    let render_link = |query: Vec<(&str, &str)>, name: &str, description: &str| {
        html! { li { a href=(format_url("/lab", query)) { strong { (html::format_title(name)) } " " small { (html::render_prose(description)) } } } }
    };
    let render_action_link = |ruleset: &Ruleset, key: &str, description: &str| {
        let names =
            snapshot.list_active_characters(ruleset).into_iter().map(|character| ("who", character.name.as_str()));
        render_link([("game", &*ruleset.game.key), ("do", key)].into_iter().chain(names).collect(), key, description)
    };
    let wait_query = vec![("game", &*ruleset.game.key), ("do", Step::ADVANCE), ("o.by", "1 month")];
    html! {
        div.actions {
            @if snapshot.list_played_games().next().is_some() {
                details.menu { summary.button { "Ask about the party" } ul {
                    @for game in snapshot.list_played_games() {
                        @for action in &game.actions { (render_action_link(game, &action.key, &action.about)) }
                    }
                    (render_link(wait_query, "wait", "Let exposures, items and timers run on"))
                } }
            }
            details.menu { summary.button { "Ask about a scenario" } ul {
                @for (name, title) in Scenario::list_example_titles() { (render_link(vec![("example", name)], name, title)) }
                (render_link(vec![("scenario", Scenario::EXAMPLES[0].1)], "your own", "Write or paste one"))
            } }
        }
    }
}
