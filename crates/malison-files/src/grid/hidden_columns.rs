//! Finds the hidden columns of a worksheet, which calamine does not report, and marks their text as GM-only.

use std::collections::HashMap;
use std::io::{BufReader, Cursor};
use std::ops::RangeInclusive;

use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};
use zip::ZipArchive;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The attributes of each element called `name` in the part at `path`, up to any cell data.
fn list_elements(archive: &mut Archive, path: &str, name: &str) -> Result<Vec<HashMap<String, String>>> {
    let (mut reader, mut buffer, mut elements) =
        (Reader::from_reader(BufReader::new(archive.by_name(path)?)), Vec::new(), Vec::new());
    loop {
        match reader.read_event_into(&mut buffer)? {
            Event::Start(element) | Event::Empty(element) if element.local_name().into_inner() == name => {
                let mut attributes = HashMap::new();
                for attribute in element.attributes() {
                    let attribute = attribute?;
                    attributes.insert(
                        attribute.key.local_name().into_inner().into(),
                        attribute.normalized_value(XmlVersion::default())?.into(),
                    );
                }
                elements.push(attributes);
            }
            Event::Start(element) if element.local_name().into_inner() == "sheetData" => return Ok(elements),
            Event::Eof => return Ok(elements),
            _ => buffer.clear(),
        }
    }
}

/// The ranges of hidden columns in the worksheet called `sheet_name`, counted from 1.
pub fn list_hidden_columns(bytes: &[u8], sheet_name: &str) -> Result<Vec<RangeInclusive<usize>>> {
    let archive = &mut ZipArchive::new(Cursor::new(bytes))?;
    let mut find_attribute = |path, name, (key, value): (&str, &str), result_key| -> Result<String> {
        let element = list_elements(archive, path, name)?
            .into_iter()
            .find(|element| element.get(key).is_some_and(|own| own == value));
        Ok(element.and_then(|mut element| element.remove(result_key)).ok_or("a sheet is missing")?)
    };
    let id = find_attribute("xl/workbook.xml", "sheet", ("name", sheet_name), "id")?;
    let target = find_attribute("xl/_rels/workbook.xml.rels", "Relationship", ("Id", &id), "Target")?;
    let columns = list_elements(archive, &target.strip_prefix('/').map_or(format!("xl/{target}"), Into::into), "col")?;
    let hidden =
        columns.iter().filter(|column| column.get("hidden").is_some_and(|value| value == "1" || value == "true"));
    Ok(hidden.filter_map(|column| Some(column.get("min")?.parse().ok()?..=column.get("max")?.parse().ok()?)).collect())
}

/// Gives each hidden column a secret heading, and puts its text in comments in case it has no heading. A column of numbers, such as weights, is still read.
pub fn mark_as_secret<'a>(rows: impl Iterator<Item = &'a mut Vec<String>>, hidden_columns: &[RangeInclusive<usize>]) {
    let mut text_cells: HashMap<usize, Vec<&mut String>> = HashMap::new();
    for (index, cell) in
        rows.flat_map(|cells| cells.iter_mut().enumerate()).filter(|(_, cell)| cell.contains(char::is_alphabetic))
    {
        text_cells.entry(index + 1).or_default().push(cell);
    }
    text_cells.retain(|column, cells| cells.len() > 1 && hidden_columns.iter().any(|range| range.contains(column)));
    for (index, cell) in text_cells.into_values().flat_map(|cells| cells.into_iter().enumerate()) {
        *cell = format!("{}%%{}%%", if index == 0 { "Secret " } else { "" }, cell.replace('%', "％"));
    }
}
