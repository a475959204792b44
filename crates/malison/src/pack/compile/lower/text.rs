//! Lowers text templates, and sums of labelled terms.

use super::budget::MAX_NESTING;
use super::lowerer::Lowerer;
use super::scope::Binding;
use crate::dice::{Operator, Syntax};
use crate::engine::{Block, Expr, Kind, Part, Sum, Text};
use crate::error;
use crate::formatting::format_key;
use crate::pack::spec::{Formula, Show, TextTemplate};

impl Lowerer<'_> {
    pub(super) fn lower_template(&mut self, key: &str, template: &TextTemplate) -> Text {
        self.with_key(key, |this| match template {
            TextTemplate::One(text) => this.lower_text(text),
            TextTemplate::Several(variants) => {
                let variants = variants.iter().enumerate().map(|(index, variant)| {
                    this.with_key(index, |this| {
                        // A secret may select the variant, as it may select any symptom.
                        let condition = variant
                            .when
                            .as_ref()
                            .map(|condition| this.with_visibility(false, |this| this.lower_pure("if", condition)));
                        (condition.unwrap_or(Expr::Number(1)), this.lower_parts(&variant.text))
                    })
                });
                Text(variants.collect())
            }
        })
    }

    pub(super) fn lower_text(&mut self, text: &str) -> Text {
        Text([(Expr::Number(1), self.lower_parts(text))].into())
    }

    fn lower_parts(&mut self, mut text: &str) -> Vec<Part> {
        let mut parts = Vec::new();
        if !self.spend_budget(1 + text.len() / 100) {
            return parts;
        }
        while let Some((before, rest)) = text.split_once('{') {
            let Some((placeholder, after)) = rest.split_once('}') else {
                self.report(error!(InvalidFile, "a `{{` in this text has no `}}`"));
                break;
            };
            parts.extend([Part::Literal(before.into()), self.lower_placeholder(placeholder.trim())]);
            text = after;
        }
        parts.push(Part::Literal(text.into()));
        parts
    }

    fn lower_placeholder(&mut self, placeholder: &str) -> Part {
        let revealed = placeholder.strip_prefix("reveal(").and_then(|rest| rest.strip_suffix(')')).map(str::trim);
        let name = revealed.unwrap_or(placeholder);
        let (first, rest) = name.split_once('.').unwrap_or((name, ""));
        self.action.read_options.insert(first.into());
        match (self.scope.get_binding(first), rest) {
            (Some(Binding::Text(text)), "") => Part::Literal(text.clone().unwrap_or_default()),
            (Some(Binding::Word(word)), "") => Part::Literal(format_key(word)),
            (Some(&Binding::Record(kind, cursor)), "" | "symptom" | "note") => {
                if revealed.is_none() {
                    self.trace_record_text_read(kind, cursor, rest);
                }
                match rest {
                    "" => Part::Name(kind, cursor),
                    "symptom" => Part::Symptom(kind, cursor),
                    _ => Part::Note(kind, cursor),
                }
            }
            _ => {
                let signed = placeholder.strip_suffix(":+");
                let (expr, kind) = self.lower_formula(&Formula::from(signed.unwrap_or(placeholder)), Kind::Number);
                let expr = self.reject_dice(expr);
                if signed.is_some() { Part::Signed(expr) } else { Part::Value(expr, kind) }
            }
        }
    }

    /// Lowers the terms of the sum `formula` at `key`. Dice are rolled first, by effects appended to `block`.
    pub(super) fn lower_terms(&mut self, key: &str, formula: &Formula, block: &mut Block) -> Vec<(Text, Expr)> {
        self.with_key(key, |this| {
            let (syntax, mut terms) = (this.get_syntax(formula), Vec::new());
            this.collect_terms(syntax, false, &mut terms);
            terms.into_iter().map(|(label, term)| (label, this.hoist_dice(key, term, block))).collect()
        })
    }

    /// Lowers the formula `name` to a sum without dice.
    pub(super) fn lower_derived_value(&mut self, name: &str) -> Sum {
        let mut terms = Vec::new();
        self.collect_terms(&Syntax::Name(name.into()), false, &mut terms);
        terms.into_iter().map(|(label, term)| (label, self.reject_dice(term))).collect()
    }

    fn collect_terms(&mut self, syntax: &Syntax, negated: bool, terms: &mut Vec<(Text, Expr)>) {
        // Each term adds one nesting level to the sum.
        if terms.len() < MAX_NESTING {
            self.with_nesting(1, |this| this.collect_term(syntax, negated, terms));
        } else {
            self.report(error!(LimitExceeded, "a sum may have {limit} terms at most", limit = MAX_NESTING));
        }
    }

    fn collect_term(&mut self, syntax: &Syntax, negated: bool, terms: &mut Vec<(Text, Expr)>) {
        let apply_sign = |term: Expr| if negated { Expr::Number(0).join(Operator::Subtract, term) } else { term };
        match syntax {
            Syntax::Number(0) => {}
            Syntax::Binary(operator @ (Operator::Add | Operator::Subtract), a, b) => {
                self.collect_terms(a, negated, terms);
                self.collect_terms(b, negated != (*operator == Operator::Subtract), terms);
            }
            Syntax::Name(name) if self.is_itemised(name) => {
                let formula = &self.parsed.pack.formulas[name].0;
                self.with_call("formulas", name, |this| {
                    let syntax = this.get_syntax(&formula.value);
                    this.collect_terms(syntax, negated, terms);
                    terms.extend(
                        this.lower_status_terms(name).into_iter().map(|(label, term)| (label, apply_sign(term))),
                    );
                });
            }
            _ => {
                let (term, _) = self.lower_syntax(syntax, Kind::Number);
                terms.push((self.lower_term_label(syntax), apply_sign(term)));
            }
        }
    }

    /// Whether `name` is a formula whose terms are logged individually: one that has no label, or is a modifier.
    fn is_itemised(&self, name: &str) -> bool {
        let formula = self.parsed.pack.formulas.get(name).filter(|_| self.scope.get_binding(name).is_none());
        formula.is_some_and(|formula| formula.0.label.is_none() || formula.0.show == Some(Show::Modifier))
    }

    /// Returns the explicit label of `term`, or else the label of the first name in it.
    fn lower_term_label(&mut self, term: &Syntax) -> Text {
        if let Syntax::Labelled(_, label) = term {
            return self.lower_text(label);
        }
        let pack = &self.parsed.pack;
        let names = term
            .list_nodes()
            .into_iter()
            .filter_map(|part| if let Syntax::Name(name) = part { Some(name) } else { None });
        let Some(name) = names.min_by_key(|name| pack.settings.contains_key(*name)) else { return Text::default() };
        let Some((owner, last)) = name.rsplit_once('.') else { return self.get_label(name).as_str().into() };
        match self.scope.get_binding(owner) {
            Some(&Binding::Record(kind, _)) => {
                let field = self.game.records[kind].fields.iter().find(|field| field.key == last);
                field.map_or("", |field| &field.label).into()
            }
            _ if owner == "own" => self.get_label(last).as_str().into(),
            _ => self
                .resolve_name(owner, Kind::Number)
                .map_or(Text::default(), |(choice, kind)| Part::Value(choice, kind).into()),
        }
    }

    pub(super) fn get_label(&self, name: &str) -> String {
        match self.scope.get_binding(name) {
            Some(Binding::Value { label, .. }) => Some(label.clone()),
            Some(_) => None,
            None => match self.game.find_track(name) {
                Some(slot) => Some(self.game.tracks[slot].label.clone()),
                None => self.parsed.pack.formulas.get(name).and_then(|formula| formula.0.label.clone()),
            },
        }
        .unwrap_or_else(|| format_key(name))
    }
}
