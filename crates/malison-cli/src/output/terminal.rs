//! Terminal output. All text passes through here, and has its control characters removed.

use std::io::{self, BufWriter, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const SECRET: Style = AnsiColor::Magenta.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const CHART: Style = AnsiColor::Green.on_default();

const MAX_LINE_WIDTH: usize = 120;

/// A run of text in one style.
pub type Span = (Style, String);

pub struct Output {
    /// Whether results are printed as JSON.
    pub json: bool,
    stream: BufWriter<Box<dyn Write>>,
    uses_color: bool,
    /// Lines are wrapped only on a terminal.
    width: Option<usize>,
}

/// Replaces control characters and bidirectional formatting characters with spaces.
pub fn sanitize_text(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() || ('\u{202a}'..='\u{202e}').contains(&c) || ('\u{2066}'..='\u{2069}').contains(&c),
        " ",
    )
}

/// Joins `spans` with a dim dot as the separator.
pub fn join_with_dots(spans: impl IntoIterator<Item = Span>) -> Vec<Span> {
    itertools::Itertools::intersperse(spans.into_iter(), (DIM, " · ".into())).collect()
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self::from_stream(io::stdout(), json)
    }

    /// Writes to stderr, for prompts and progress, so that stdout has only the result.
    pub fn new_stderr() -> Self {
        Self::from_stream(io::stderr(), false)
    }

    fn from_stream<S: anstream::stream::RawStream + anstream::stream::AsLockedWrite + IsTerminal + 'static>(
        stream: S,
        json: bool,
    ) -> Self {
        let choice = AutoStream::choice(&stream);
        let width = IsTerminal::is_terminal(&stream).then(|| textwrap::termwidth().min(MAX_LINE_WIDTH));
        let uses_color = choice != ColorChoice::Never;
        let stream: Box<dyn Write> =
            if uses_color { Box::new(AutoStream::new(stream, choice)) } else { Box::new(stream) };
        Self { json, stream: BufWriter::new(stream), uses_color, width }
    }

    /// Prints one line at `indent`. Wrapped lines are indented by two more columns.
    pub fn print_line(&mut self, indent: usize, spans: impl IntoIterator<Item = Span>) -> io::Result<()> {
        let apply_style = |(style, text): Span| {
            if self.uses_color { format!("{style}{}{style:#}", sanitize_text(&text)) } else { sanitize_text(&text) }
        };
        let (text, margin): (String, _) = (spans.into_iter().map(apply_style).collect(), " ".repeat(indent));
        let Some(width) = self.width else { return writeln!(self.stream, "{margin}{}", text.trim_end()) };
        let hanging_indent = format!("{margin}  ");
        let options = textwrap::Options::new(width).initial_indent(&margin).subsequent_indent(&hanging_indent);
        writeln!(self.stream, "{}", textwrap::fill(&text, options))
    }

    /// Prints `text` as one line in `style`.
    pub fn print_text(&mut self, style: Style, text: impl Into<String>) -> io::Result<()> {
        self.print_line(0, [(style, text.into())])
    }

    /// Prints a closing line, unless the output is JSON.
    pub fn print_note(&mut self, text: impl Into<String>) -> anyhow::Result<()> {
        if self.json { Ok(()) } else { Ok(self.print_text(DIM, text)?) }
    }

    pub fn print_blank_line(&mut self) -> io::Result<()> {
        writeln!(self.stream)
    }

    /// Prints a document such as a pack or a table verbatim, except for control characters.
    pub fn print_document(&mut self, text: &str) -> io::Result<()> {
        self.stream
            .write_all(text.replace(|c: char| c.is_control() && !['\n', '\r', '\t'].contains(&c), " ").as_bytes())
    }

    /// Prints `text` as a document or, in JSON mode, as the `text` field of an object.
    pub fn print_document_result(&mut self, text: &str) -> anyhow::Result<()> {
        self.print_result(&serde_json::json!({ "text": text }), |out| out.print_document(text))
    }

    /// Prints `rows` in aligned columns, with the first column in bold.
    pub fn print_columns<const N: usize>(&mut self, rows: &[[String; N]]) -> io::Result<()> {
        let widths: [usize; N] =
            std::array::from_fn(|index| rows.iter().map(|row| row[index].chars().count()).max().unwrap_or(0));
        rows.iter().try_for_each(|row| {
            let format_cell = |index: usize| {
                let width = if index + 1 < N { widths[index] + 2 } else { 0 };
                (if index == 0 { BOLD } else { PLAIN }, format!("{:<width$}", row[index]))
            };
            self.print_line(2, (0..N).map(format_cell))
        })
    }

    /// Prints `value` in JSON mode, and otherwise calls `print_readable`.
    pub fn print_result(
        &mut self,
        value: &impl Serialize,
        print_readable: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        if !self.json {
            return Ok(print_readable(self)?);
        }
        serde_json::to_writer_pretty(&mut self.stream, value).map_err(io::Error::from)?;
        Ok(self.print_blank_line()?)
    }

    /// Flushes this stream, and then writes a warning to standard error.
    pub fn print_warning(&mut self, text: impl Into<String>) -> io::Result<()> {
        self.flush()?;
        let mut stderr = Self::new_stderr();
        stderr.print_text(WARNING, text).and_then(|()| stderr.flush())
    }

    /// Prints `question` and reads one line from stdin. Returns `None` at the end of input.
    pub fn prompt_for_line(&mut self, question: &str) -> io::Result<Option<String>> {
        write!(self.stream, "{} ", sanitize_text(question))?;
        self.flush()?;
        let answer = io::stdin().lines().next().transpose()?;
        if answer.is_none() || !io::stdin().is_terminal() {
            self.print_text(PLAIN, answer.clone().unwrap_or_default())?;
            self.flush()?;
        }
        Ok(answer)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }

    pub fn error(&mut self, error: &anyhow::Error) {
        let error = error
            .downcast_ref()
            .cloned()
            .unwrap_or_else(|| malison::Error::new(malison::ErrorKind::Io, format!("{error:#}")));
        let mut stderr = Self { json: self.json, ..Self::new_stderr() };
        let print_readable = |stderr: &mut Self| match error.diagnostics() {
            [] => error
                .to_string()
                .lines()
                .try_for_each(|line| stderr.print_line(0, [(ERROR, "error: ".into()), (PLAIN, line.into())])),
            _ => stderr.print_document(&format!("{}\n", error.render().trim_end())),
        };
        // If even this cannot be written, the exit code still reports the failure.
        let _ = (
            self.flush(),
            stderr.print_result(&malison_app::ErrorReport::from(&error), print_readable),
            stderr.flush(),
        );
    }
}
