//! The lab form's fields for the question itself: its kind, its measure and what it varies.

use itertools::Itertools;
use malison::lab::Unit;
use maud::{Markup, html};

use super::request::{QUESTIONS, REPEAT};
use crate::html;
use crate::html::fields::{render_chip, render_field, render_select, render_slider};
use crate::http::fields::{Fields, OPTION_PREFIX};

/// What the question's fields depend on, besides the request.
pub struct QuestionContext<'a> {
    pub parameter_names: Vec<String>,
    pub character_names: Vec<&'a str>,
    pub target_unit: Unit,
}

/// A `select` that has `selected` among its options even if `choices` lacks it.
pub fn render_select_with_value<'a>(
    name: &str,
    selected: &'a str,
    choices: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Markup {
    let requested = (!selected.is_empty()).then_some((selected, selected));
    render_select(name, selected, choices.into_iter().chain(requested).unique_by(|(value, _)| *value))
}

/// The style sheet shows each field only for the questions in its `data-for`.
pub fn render_question(query: &Fields, context: &QuestionContext) -> Markup {
    let get_value = |name| query.get(name).unwrap_or_default();
    let render_input =
        |name, placeholder: &str| html! { input name=(name) value=(get_value(name)) placeholder=(placeholder); };
    let list_parameters = || context.parameter_names.iter().map(|name| (name.as_str(), name.as_str()));
    let default_parameter = [REPEAT, "for", "by"]
        .into_iter()
        .filter(|name| list_parameters().any(|(parameter_name, _)| parameter_name == *name));
    let default_parameter =
        default_parameter.max_by_key(|name| query.get(name).or(query.get(&format!("{OPTION_PREFIX}{name}"))).is_some());
    let vary = query.get("vary").or(default_parameter).unwrap_or_default();
    let question = query.get("question").unwrap_or(QUESTIONS[0]);
    // An action for one character is asked about for them, not for bystanders who have mutated already.
    let about = match query.get_all("who").exactly_one() {
        Ok(only) if !query.contains("about") => only,
        _ => get_value("about"),
    };
    let characters = [("", "Everyone")].into_iter().chain(context.character_names.iter().map(|name| (*name, *name)));
    let measures = query.get_all("measure").join(",");
    let measure = html! { input name="measure" value=(measures) placeholder="mutated, lost, insanity>=6"; };
    let cases = query.get_all("cases").join("\n");
    let cases = html! { textarea name="cases" rows="2" placeholder="clothing\naura=2, barrier=10" { (cases) } };
    let each = render_select_with_value("each", get_value("each"), [("", "—")].into_iter().chain(list_parameters()));
    let side = render_select("side", get_value("side"), [("most", "At most"), ("least", "At least")]);
    let (side_label, target_label, target) = match context.target_unit {
        Unit::Chance => {
            let label = "Risk, in percent";
            (
                "Until the chance is",
                label,
                render_slider(
                    "target",
                    label,
                    get_value("target"),
                    &(malison_app::odds::DEFAULT_RISK * 100.0).to_string(),
                    (1, 99),
                ),
            )
        }
        Unit::Mean => ("Until the mean is", "Target", render_input("target", "as in 2.5")),
    };
    let fields = [
        ("timeline compare sweep tune", "About", render_select_with_value("about", about, characters)),
        ("compare sweep tune", "Measure", measure),
        ("sweep tune", "Vary", render_select_with_value("vary", vary, list_parameters())),
        ("sweep tune", "Over", render_input("values", "as in 0..40 by 10")),
        ("compare", "Cases, one a line", cases),
        ("compare sweep", "For each", each),
        ("compare sweep", "Of", render_input("each-values", "every value")),
        ("tune", side_label, side),
        ("timeline tune", target_label, target),
    ];
    html! {
        fieldset.chips {
            legend.unseen { "Question" }
            @for name in QUESTIONS.into_iter().chain([question]).unique() {
                (render_chip("radio", "question", name, &html::format_title(name), name == question))
            }
        }
        div.fields {
            @for (index, (questions, label, control)) in fields.into_iter().enumerate() {
                div id={ "question-" (index) } data-derived data-for=(questions) { (render_field(label, "", control)) }
            }
        }
    }
}
