//! Plain text as man(7) markup.

/// Set in italics wherever they stand as a word.
const PLACEHOLDERS: &[&str] = &[
    "ARG", "CMD", "COMMAND", "D", "GLOB", "ID", "N", "NAME", "OPTIONS", "PATH", "PID", "SHELL", "STRING", "TEXT",
    "TOKEN", "URL", "WHY",
];

#[derive(Default)]
pub struct Roff {
    pub source: String,
    /// A paragraph macro right after a heading is an error to mandoc.
    after_heading: bool,
}

impl Roff {
    pub fn line(&mut self, line: &str) {
        self.source += line;
        self.source += "\n";
        self.after_heading = line.starts_with(".SH") || line.starts_with(".SS");
    }

    pub fn paragraphs(&mut self, text: &str) {
        for paragraph in text.split("\n\n").filter(|paragraph| !paragraph.is_empty()) {
            if !self.after_heading {
                self.line(".PP");
            }
            self.text(paragraph);
        }
    }

    pub fn item(&mut self, tag: &str, text: &str) {
        self.line(".TP");
        self.line(&styled(tag));
        self.text(text);
    }

    /// Indented, and neither filled nor styled.
    pub fn code<'a>(&mut self, lines: impl Iterator<Item = &'a str>) {
        self.line(".PP\n.RS 4\n.nf");
        lines.for_each(|line| self.line(&guarded(escaped(line))));
        self.line(".fi\n.RE");
    }

    /// Filled text, in source lines short enough for mandoc's lint.
    pub fn text(&mut self, text: &str) {
        let mut line = String::new();
        for word in styled(text).split_whitespace() {
            if !line.is_empty() && line.len() + word.len() >= 76 {
                self.line(&guarded(std::mem::take(&mut line)));
            }
            line += if line.is_empty() { "" } else { " " };
            line += word;
        }
        self.line(&guarded(line));
    }
}

/// Bold for `quoted text`, options, variables and references to other pages.
fn styled(text: &str) -> String {
    let parts = text.split('`').enumerate();
    parts.map(|(index, part)| if index % 2 == 1 { font('B', part) } else { styled_words(part) }).collect()
}

fn styled_words(mut text: &str) -> String {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "-_$".contains(letter);
    let mut roff = String::new();
    while let Some(start) = text.find(is_in_word) {
        let (gap, rest) = text.split_at(start);
        let (word, rest) = rest.split_at(rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len()));
        let is_reference = matches!(rest.as_bytes(), [b'(', b'1'..=b'8', b')', ..]);
        roff += &escaped(gap);
        roff += &if word.starts_with(['-', '$']) || word.starts_with("REDFLOCK_") || is_reference {
            font('B', word)
        } else if PLACEHOLDERS.contains(&word) && !gap.ends_with('/') {
            font('I', word)
        } else {
            escaped(word)
        };
        text = rest;
    }
    roff + &escaped(text)
}

fn font(font: char, text: &str) -> String {
    format!("\\f{font}{}\\fR", escaped(text))
}

/// groff would otherwise print typographic forms, which a shell does not take when pasted.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq").replace('~', "\\(ti").replace('^', "\\(ha")
}

/// A line that starts with a dot is a request.
fn guarded(line: String) -> String {
    if line.starts_with('.') { format!("\\&{line}") } else { line }
}

#[test]
fn text_cannot_become_a_request_or_an_escape() {
    let mut roff = Roff::default();
    roff.text(r"./x --ttl D 'a\n' `run` flock(1)");
    assert_eq!(roff.source.trim_end(), r"\&./x \fB\-\-ttl\fR \fID\fR \(aqa\en\(aq \fBrun\fR \fBflock\fR(1)");
}
