//! Drawing a chart as SVG, with presentation attributes alone so that it passes a strict content policy.

use itertools::Itertools;

use super::chart::compute_round_step;
use super::{Chart, Estimate, Scale, Series, Unit};
use crate::time::{DAY, HOUR, MINUTE, format_duration};

const WIDTH: f64 = 640.0;
const MARGIN: f64 = 12.0;
const PLOT_HEIGHT: f64 = 240.0;
const LINE_HEIGHT: f64 = 19.0;
/// An upper estimate of the width of one character.
const CHAR_WIDTH: f64 = 7.4;
/// Each has a contrast of 3 to 1 or more on both white and black.
const COLORS: [&str; 6] = ["#2f86d6", "#d9631e", "#1f9a6d", "#b765c9", "#a68a00", "#e0527d"];
const DASH_PATTERNS: [&str; 5] = ["none", "7 4", "2 4", "10 4 2 4", "14 5"];
/// The grey with the best contrast on both white and black.
const TEXT_COLOR: &str = "#767676";
const GRID_STYLE: &str = r#"stroke="currentColor" stroke-opacity="0.25""#;

impl Chart {
    /// An `<svg>` element for an HTML page, whose text inherits the page's colour.
    pub fn to_svg(&self) -> String {
        self.render_svg("")
    }

    /// An SVG file. An image cannot inherit the page's colour, so its text is `TEXT_COLOR`.
    pub fn to_svg_file(&self) -> String {
        self.render_svg(&format!(r#" color="{TEXT_COLOR}""#))
    }

    fn render_svg(&self, color_attribute: &str) -> String {
        let mut canvas = Canvas { elements: Vec::new(), y: 4.0 };
        canvas.draw_text_row(r#"font-size="15" font-weight="bold""#, &truncate_text(&self.title, 72));
        self.draw_legend(&mut canvas);
        match &self.scale {
            Scale::Names(names) => self.draw_bars(&mut canvas, names),
            _ => self.draw_lines(&mut canvas),
        }
        canvas.draw_text_row(r#"font-size="12""#, &self.describe_method());
        let (height, title, description) =
            (canvas.y + MARGIN, escape_text(&self.title), escape_text(&self.format_description()));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" width=\"{WIDTH}\" role=\"img\" \
             font-family=\"system-ui, sans-serif\" font-size=\"13\" fill=\"currentColor\"{color_attribute}>\n\
             <title>{title}</title>\n<desc>{description}</desc>\n{}\n</svg>\n",
            canvas.elements.join("\n")
        )
    }

    /// For a screen reader: every bar, or a few points of each line.
    fn format_description(&self) -> String {
        let format_x = |position: i64| match &self.scale {
            Scale::Names(names) => names.get(position as usize).cloned().unwrap_or_default(),
            Scale::Time => format_duration(position),
            Scale::Number => format!("{} {position}", self.along),
        };
        let descriptions = self.series.iter().map(|Series { name, points, .. }| {
            let stride = if matches!(self.scale, Scale::Names(_)) { 1 } else { points.len().div_ceil(6).max(1) };
            let sampled_points = points.iter().step_by(stride).chain(points.last()).dedup();
            format!(
                "{name}: {}.",
                sampled_points
                    .map(|(position, estimate)| format!(
                        "{}, {}",
                        format_x(*position),
                        estimate.format_with_interval(self.unit)
                    ))
                    .join("; ")
            )
        });
        descriptions.chain([format!("{}.", self.describe_method())]).join(" ")
    }

    fn draw_legend(&self, canvas: &mut Canvas) {
        let mut x = WIDTH;
        for series in self.series.iter().filter(|_| self.series.len() > 1) {
            let name = truncate_text(&series.name, 40);
            let width = 46.0 + name.chars().count() as f64 * CHAR_WIDTH;
            if x + width > WIDTH {
                (x, canvas.y) = (MARGIN, canvas.y + LINE_HEIGHT + 2.0);
            }
            let attributes = match self.scale {
                Scale::Names(_) => format!(r#"stroke="{}" stroke-width="10""#, get_color(series)),
                _ => format_stroke(series),
            };
            canvas.draw_path(&attributes, &format!("M{x:.1} {}h28", canvas.y - 4.0));
            canvas.draw_text((x + 34.0, canvas.y), "", &name);
            x += width;
        }
        canvas.y += 16.0;
    }

    /// Round tick values, with labels, that cover zero and every estimate.
    fn compute_value_ticks(&self) -> Vec<(f64, String)> {
        let bounds = self.iter_points().flat_map(|(_, estimate)| [estimate.low(), estimate.high()]).chain(self.level);
        let (low, high) = bounds.fold((0.0, 0.0), |(low, high), bound| (bound.min(low), bound.max(high)));
        let (scale, sign) = if self.unit == Unit::Chance { (1e6, "%") } else { (1e4, "") };
        let (low, high) = ((low * scale).floor() as i64, ((high * scale).ceil() as i64).max(10));
        let step = compute_round_step(high - low, 5, false);
        let ticks = (low.div_euclid(step)..=(high + step - 1) / step).map(|count| (count * step) as f64);
        ticks.map(|tick| (tick / scale, format!("{}{sign}", tick / 1e4))).collect()
    }

    fn draw_lines(&self, canvas: &mut Canvas) {
        let (first, last) =
            self.iter_points().map(|(position, _)| *position).minmax().into_option().unwrap_or_default();
        let (ticks, top, bottom) = (self.compute_value_ticks(), canvas.y, canvas.y + PLOT_HEIGHT);
        let (left, right) = (64.0, WIDTH - 2.0 * MARGIN);
        let x = |position: i64| interpolate((first as f64, last as f64), (left, right), position as f64);
        let y = |value: f64| interpolate((ticks[0].0, ticks[ticks.len() - 1].0), (bottom, top), value);
        for (value, label) in &ticks {
            canvas.draw_path(GRID_STYLE, &format!("M{left} {}H{right}", y(*value)));
            canvas.draw_text((left - 8.0, y(*value) + 4.0), r#"text-anchor="end""#, label);
        }

        let is_time = self.scale == Scale::Time;
        let step = compute_round_step(last - first, 10, is_time);
        let units = [(DAY, "days"), (HOUR, "hours"), (MINUTE, "minutes"), (1, "seconds")];
        let unit = units.into_iter().find(|(length, _)| is_time && step % length == 0);
        for position in (-(-first).div_euclid(step) * step..=last).step_by(step as usize) {
            canvas.draw_path(r#"stroke="currentColor""#, &format!("M{} {bottom}v5", x(position)));
            let label = position / unit.map_or(1, |(length, _)| length);
            canvas.draw_text((x(position), bottom + LINE_HEIGHT), r#"text-anchor="middle""#, &label.to_string());
        }
        canvas.y = bottom + 2.0 * LINE_HEIGHT;
        let axis_label =
            truncate_text(&self.along, 60) + &unit.map(|(_, name)| format!(", in {name}")).unwrap_or_default();
        canvas.draw_text((left.midpoint(right), canvas.y), r#"text-anchor="middle""#, &axis_label);

        if let Some(level) = self.level {
            canvas
                .draw_path(r#"stroke="currentColor" stroke-dasharray="4 4""#, &format!("M{left} {}H{right}", y(level)));
            canvas.draw_text((right, y(level) - 5.0), r#"text-anchor="end""#, "target");
        }
        for series in &self.series {
            let list_vertices = |get_value: fn(&Estimate) -> f64| {
                let mut vertices: Vec<(f64, f64)> = Vec::new();
                for (position, estimate) in &series.points {
                    vertices.extend(
                        vertices.last().filter(|_| self.stepped).map(|(_, previous_y)| (x(*position), *previous_y)),
                    );
                    vertices.push((x(*position), y(get_value(estimate))));
                }
                vertices.into_iter().dedup().map(|(x, y)| format!("{x} {y}")).collect_vec()
            };
            if series.points.iter().any(|(_, estimate)| estimate.interval.is_some()) {
                let outline = list_vertices(Estimate::low)
                    .into_iter()
                    .chain(list_vertices(Estimate::high).into_iter().rev())
                    .join("L");
                canvas.draw_path(
                    &format!(r#"fill="{}" fill-opacity="0.25""#, get_color(series)),
                    &format!("M{outline}Z"),
                );
            }
            canvas
                .draw_path(&format_stroke(series), &format!("M{}", list_vertices(|estimate| estimate.value).join("L")));
            for (position, estimate) in series.points.iter().filter(|_| !self.stepped && series.points.len() <= 40) {
                let (x, y) = (x(*position), y(estimate.value));
                canvas.elements.push(format!(r#"<circle cx="{x}" cy="{y}" r="3" fill="{}"/>"#, get_color(series)));
            }
        }
    }

    fn draw_bars(&self, canvas: &mut Canvas, names: &[String]) {
        let (names, ticks) =
            (names.iter().map(|name| truncate_text(name, 32)).collect_vec(), self.compute_value_ticks());
        let left = 2.0 * MARGIN + names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as f64 * CHAR_WIDTH;
        let x = |value: f64| interpolate((ticks[0].0, ticks[ticks.len() - 1].0), (left, WIDTH - 72.0), value);
        let (top, group_height) = (canvas.y, 16.0 * self.series.len() as f64 + 10.0);
        canvas.y += group_height * names.len() as f64 + LINE_HEIGHT - 4.0;
        for (value, label) in &ticks {
            canvas.draw_path(GRID_STYLE, &format!("M{} {top}V{}", x(*value), canvas.y - LINE_HEIGHT + 4.0));
            canvas.draw_text((x(*value), canvas.y), r#"text-anchor="middle""#, label);
        }
        for (index, name) in names.iter().enumerate() {
            canvas.draw_text(
                (left - 8.0, top + group_height * (index as f64 + 0.5) + 4.0),
                r#"text-anchor="end""#,
                name,
            );
        }
        for (index, series) in self.series.iter().enumerate() {
            for (position, estimate) in &series.points {
                let y = top + group_height * *position as f64 + 16.0 * index as f64 + 13.0;
                let attributes = format!(r#"stroke="{}" stroke-width="13""#, get_color(series));
                canvas.draw_path(&attributes, &format!("M{} {y}H{}", x(0.0), x(estimate.value)));
                if let Some((low, high)) = estimate.interval {
                    canvas.draw_path(
                        r#"stroke="currentColor""#,
                        &format!("M{} {}v8m0 -4H{}m0 -4v8", x(low), y - 4.0, x(high)),
                    );
                }
                let end = x(estimate.high().max(0.0));
                canvas.draw_text((end + 5.0, y + 4.0), r#"font-size="12""#, &self.unit.format_value(estimate.value));
            }
        }
    }
}

/// The SVG elements so far, and the current vertical position.
struct Canvas {
    elements: Vec<String>,
    y: f64,
}

impl Canvas {
    fn draw_text(&mut self, (x, y): (f64, f64), attributes: &str, text: &str) {
        self.elements.push(format!(r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#, escape_text(text)));
    }

    fn draw_text_row(&mut self, attributes: &str, text: &str) {
        self.y += LINE_HEIGHT;
        self.draw_text((MARGIN, self.y), attributes, text);
    }

    fn draw_path(&mut self, attributes: &str, path: &str) {
        self.elements.push(format!(r#"<path d="{path}" {attributes}/>"#));
    }
}

fn get_color(series: &Series) -> &'static str {
    COLORS[series.hue % COLORS.len()]
}

fn format_stroke(series: &Series) -> String {
    let dashes = DASH_PATTERNS[series.dash % DASH_PATTERNS.len()];
    format!(r#"fill="none" stroke="{}" stroke-width="2.2" stroke-dasharray="{dashes}""#, get_color(series))
}

/// Maps `value` linearly from `low..high` to `from..to`, rounded to 0.1.
fn interpolate((low, high): (f64, f64), (from, to): (f64, f64), value: f64) -> f64 {
    let fraction = if high > low { (value - low) / (high - low) } else { 0.5 };
    ((from + fraction * (to - from)) * 10.0).round() / 10.0
}

fn truncate_text(text: &str, max_chars: usize) -> String {
    if text.chars().count() <= max_chars {
        text.into()
    } else {
        text.chars().take(max_chars - 1).chain(['…']).collect()
    }
}

/// Text for an element's content. XML has no way to write most control characters.
fn escape_text(text: &str) -> String {
    html_escape::encode_text(&text.replace(|c: char| c.is_control() || c == '\u{fffe}' || c == '\u{ffff}', " ")).into()
}
