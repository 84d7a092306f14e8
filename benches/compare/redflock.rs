//! A build of redflock under test.

use std::path::PathBuf;
use std::process::Command;

use crate::process;

#[derive(Clone)]
pub struct Binary {
    pub label: String,
    pub path: PathBuf,
}

impl Binary {
    /// `words` are split at spaces.
    pub fn command(&self, url: &str, words: &str) -> Command {
        let mut command = process::command(&self.path);
        command.env("REDFLOCK_URL", url).args(words.split(' '));
        command
    }
}
