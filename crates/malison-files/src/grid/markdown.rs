//! Parses the pipe tables of a Markdown note.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Grid, GridBuilder};
use crate::limits::{MAX_CELLS, MAX_TABLES, check_limit};
use crate::secret::html::split_html;
use crate::secret::is_secret_heading;
use crate::text::truncate_text;
use crate::{Error, Location};

/// Whether `note` has a line such as `|---|---|`, which every pipe table needs.
pub fn has_delimiter_row(note: &str) -> bool {
    note.lines().any(|line| line.contains('|') && line.contains('-') && !line.contains(char::is_alphanumeric))
}

/// Each table is named by the Obsidian block id below it, or else by a heading since the previous table.
pub fn parse_grids(note: &str) -> Result<Vec<Grid>, Error> {
    if !has_delimiter_row(note) {
        return Ok(Vec::new());
    }
    // The parser allocates a node for every markup character, so their count is checked first.
    check_limit(
        note.matches(['|', '*', '_', '[', ']', '>', '<', '`', '\n']).count(),
        2 * MAX_CELLS,
        "marks of Markdown",
    )?;
    let line_starts: Vec<usize> = note.match_indices('\n').map(|(offset, _)| offset + 1).collect();
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut builder, mut grids, mut grid) = (GridBuilder::default(), Vec::<Grid>::new(), Grid::default());
    let (mut inline_text, mut cells, mut cells_end, mut table_end) = (String::new(), Vec::new(), 0, 0);
    let mut has_secret_column = false;
    for (event, span) in Parser::new_ext(note, options).into_offset_iter() {
        let source_text = &note[span.clone()];
        match event {
            Event::Start(Tag::Heading { .. } | Tag::TableCell) => inline_text.clear(),
            Event::Text(text) | Event::Code(text) => inline_text += &text,
            Event::InlineHtml(html) => inline_text += &split_html(&html).visible,
            Event::SoftBreak | Event::HardBreak => inline_text.push(' '),
            Event::End(TagEnd::Heading(_)) => grid.name = Some(truncate_text(&inline_text)),
            Event::End(TagEnd::TableCell) => {
                cells.push(std::mem::take(&mut inline_text));
                cells_end = span.end;
            }
            Event::End(tag @ (TagEnd::TableHead | TagEnd::TableRow)) => {
                if tag == TagEnd::TableHead {
                    has_secret_column = cells.iter().any(|heading| is_secret_heading(heading));
                }
                // Markdown drops cells beyond the header's width, but `{gold|silver} blood` is intended as one cell.
                let rest = note.get(cells_end..span.end).unwrap_or_default().trim_end().trim_end_matches('|');
                let has_overflow = rest.contains(char::is_alphanumeric);
                if has_overflow && has_secret_column {
                    // The extra cell signals to the table parser that secret text may have moved to another column.
                    cells.push(rest.trim_start_matches('|').into());
                } else if let Some(last) = cells.last_mut().filter(|_| has_overflow) {
                    *last += rest;
                }
                let location = Location::Line(line_starts.partition_point(|&start| start <= span.start) + 1);
                for (column, cell) in cells.drain(..).enumerate() {
                    match parse_block_id(source_text) {
                        Some(id) => grid.name = Some(id),
                        None => builder.set_cell(&mut grid, location, column, &cell)?,
                    }
                }
            }
            Event::End(TagEnd::Table) => {
                grids.push(std::mem::take(&mut grid));
                table_end = span.end;
                check_limit(grids.len(), MAX_TABLES, "tables")?;
            }
            Event::Start(Tag::Paragraph) => {
                let follows_table = note.get(table_end..span.start).is_some_and(|gap| gap.len() < 4);
                if let (Some(last), Some(id), true) = (grids.last_mut(), parse_block_id(source_text), follows_table) {
                    last.name = Some(id);
                }
            }
            _ => {}
        }
    }
    Ok(grids)
}

fn parse_block_id(line: &str) -> Option<String> {
    line.trim().strip_prefix('^').filter(|id| !id.contains([' ', '|'])).map(truncate_text)
}
