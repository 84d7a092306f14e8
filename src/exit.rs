//! The one table of exit codes.

use std::fmt;
use std::time::Duration;

use crate::linux::signals::Signal;
use crate::lock::Fault;
use crate::report::console;

/// At exit, a blocked stderr is given this long. The exit code tells the rest.
const LAST_WORDS: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The command's own code, or the one given with `-E`.
    Code(u8),
    Signal(Signal),
    Success,
    /// Not the holder, nobody to evict, or a free lock under `status -q`.
    No,
    Usage,
    Unavailable,
    System,
    Output,
    Lost,
    Denied,
    Config,
    TimedOut,
    CannotExecute,
    NotFound,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Code(code) => code,
            Self::Signal(signal) => 128 + signal.number() as u8,
            Self::Success => 0,
            Self::No => 1,
            Self::Usage => 64,
            Self::Unavailable => 69,
            Self::System => 71,
            Self::Output => 74,
            Self::Lost => 75,
            Self::Denied => 77,
            Self::Config => 78,
            Self::TimedOut => 124,
            Self::CannotExecute => 126,
            Self::NotFound => 127,
        }
    }

    /// An error that ends redflock with this code.
    pub fn because(self, message: impl fmt::Display) -> anyhow::Error {
        Failure { exit: self, message: message.to_string() }.into()
    }
}

impl From<&Fault> for Exit {
    fn from(fault: &Fault) -> Self {
        match fault {
            Fault::Unavailable(_) | Fault::Interrupted => Self::Unavailable,
            Fault::Denied(_) => Self::Denied,
            Fault::Config(_) => Self::Config,
        }
    }
}

#[derive(Debug)]
struct Failure {
    exit: Exit,
    message: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

/// Says what went wrong, if anything, and picks the exit.
pub fn report(result: anyhow::Result<Exit>) -> Exit {
    result.unwrap_or_else(|error| {
        console::say(format_args!("{error:#}"));
        let failure = error.downcast_ref::<Failure>().map(|failure| failure.exit);
        failure.or(error.downcast_ref::<Fault>().map(Exit::from)).unwrap_or(Exit::System)
    })
}

pub fn conclude(result: anyhow::Result<Exit>) -> u8 {
    let exit = report(result);
    console::flush(LAST_WORDS);
    // A shell ends a script on Ctrl-C only if the program that it waited for died of INT.
    if exit == Exit::Signal(Signal::INT) {
        crate::linux::signals::die_of(Signal::INT);
    }
    exit.code()
}
