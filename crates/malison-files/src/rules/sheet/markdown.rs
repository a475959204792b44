//! Markdown rendering helpers.

use itertools::Itertools;

use crate::escape::{escape_markdown_cell, escape_markdown_line};
use crate::rules::effects::{Clause, format_list};
use crate::rules::formatter::capitalize_first;

/// A table row: its house-rule marker and its cells.
pub type MarkedRow = (&'static str, Vec<String>);

/// Renders a Markdown table, omitting columns that are empty in every row.
pub fn render_table<T: AsRef<str>>(headings: &[T], marked_rows: impl Iterator<Item = MarkedRow>) -> String {
    let marked_rows = marked_rows.collect_vec();
    let used_columns = (0..headings.len())
        .filter(|&column| marked_rows.iter().any(|(_, cells)| !cells[column].is_empty()))
        .collect_vec();
    let render_row = |marker: &str, get_cell: &dyn Fn(usize) -> String| {
        let cells = used_columns
            .iter()
            .map(|&column| escape_markdown_cell(&get_cell(column)) + if column == 0 { marker } else { "" });
        format!("| {} |\n", cells.format(" | "))
    };
    let rows = marked_rows.iter().map(|(marker, cells)| render_row(marker, &|column| cells[column].clone())).join("");
    if rows.is_empty() {
        return rows;
    }
    format!(
        "\n{}|{}\n{rows}",
        render_row("", &|column| capitalize_first(headings[column].as_ref())),
        " --- |".repeat(used_columns.len())
    )
}

pub fn render_section(title: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("\n## {title}\n{body}") }
}

pub fn render_heading(title: &str, marker: &str) -> String {
    format!("\n### {}{marker}\n", escape_markdown_cell(&capitalize_first(title)))
}

pub fn render_paragraph(text: &str) -> String {
    if text.trim().is_empty() { String::new() } else { format!("\n{}\n", escape_markdown_line(text)) }
}

pub fn render_steps(clauses: &[Clause]) -> String {
    if clauses.is_empty() { String::new() } else { format!("\n{}", format_list(clauses, 0)) }
}
