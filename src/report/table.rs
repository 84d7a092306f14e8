//! Aligned columns for stdout, in colour where that is wanted.

use std::env;
use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use tabwriter::TabWriter;

use super::printable;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

pub struct Cell(pub Style, pub String);

impl<T: ToString> From<T> for Cell {
    fn from(value: T) -> Self {
        Self(PLAIN, value.to_string())
    }
}

/// Consecutive rows line up; a gap starts a new table.
pub struct Page {
    text: String,
    colour: bool,
}

impl Page {
    pub fn new() -> Self {
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_dumb = env::var_os("TERM").is_some_and(|name| name == "dumb");
        Self { text: String::new(), colour: io::stdout().is_terminal() && !is_set("NO_COLOR") && !is_dumb }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let render = |Cell(style, text)| {
            if self.colour && !String::is_empty(&text) {
                format!("{style}{}{style:#}", printable(&text))
            } else {
                printable(&text)
            }
        };
        self.text += &(cells.into_iter().map(render).collect::<Vec<_>>().join("\t") + "\n");
    }

    pub fn indented(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.text += "  ";
        self.row(cells);
    }

    pub fn gap(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    pub fn render(self) -> String {
        let mut aligned = Vec::new();
        let mut columns = TabWriter::new(&mut aligned).ansi(true).minwidth(0);
        // Writing to memory cannot fail.
        let _ = columns.write_all(self.text.as_bytes()).and_then(|()| columns.flush());
        drop(columns);
        String::from_utf8_lossy(&aligned).lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }
}

pub fn headings<const COUNT: usize>(titles: [&str; COUNT]) -> [Cell; COUNT] {
    titles.map(|title| Cell(FAINT, title.into()))
}
