//! clap's reports, made safe to print.

use std::error::Error as _;

use clap::error::{ContextKind, Error, ErrorKind};

use crate::exit::Exit;
use crate::report::{console, printable};

/// The text for `--help` and `--version`; for all else, a usage error.
pub fn explain(error: &Error) -> anyhow::Result<String> {
    let text = error.render().to_string();
    match (error.kind(), error.get(ContextKind::InvalidArg), error.source()) {
        (ErrorKind::DisplayHelp | ErrorKind::DisplayVersion, ..) => Ok(text),
        (ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand, ..) => {
            console::write(text);
            Err(Exit::Usage.because("name one of these commands"))
        }
        // Without the value, which may be a token or a kilobyte long.
        (ErrorKind::ValueValidation, Some(argument), Some(cause)) => {
            Err(Exit::Usage.because(format_args!("{argument}: {cause}")))
        }
        _ => {
            // The cause and any tip, on one line like every other message.
            let cause = text
                .split("\nUsage:")
                .next()
                .and_then(|text| text.split("\nFor more information").next())
                .unwrap_or(&text);
            let paragraphs = cause
                .trim_start_matches("error: ")
                .split("\n\n")
                .map(|lines| lines.split('\n').map(|line| line.trim_matches(' ')).collect::<Vec<_>>().join(" "));
            let cause = paragraphs
                .map(|paragraph| printable(paragraph.trim_matches(' ')))
                .filter(|paragraph| !paragraph.is_empty())
                .collect::<Vec<_>>()
                .join("; ");
            Err(Exit::Usage.because(format_args!("{}; see --help", without_password(&cause))))
        }
    }
}

/// A URL in the wrong place is quoted as an unexpected argument.
fn without_password(text: &str) -> String {
    match (text.split_once('\''), text.rsplit_once('@')) {
        (Some((before, _)), Some((_, after))) => format!("{before}'***@{after}"),
        _ => text.into(),
    }
}
