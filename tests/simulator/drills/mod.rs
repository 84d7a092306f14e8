//! Drills: the text files here. Each states a promise, and shows it with a few requests to one server. They reach what
//! no scenario does: damage, other programs, older releases, the passing of years, and each field of a reply.

mod actor;
mod expectation;
mod stage;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use stage::Stage;

use crate::history::Invariant;
use crate::world::Scripts;

pub struct Drill {
    /// Its file and line, and its promise.
    pub title: String,
    statements: Vec<String>,
}

pub fn all() -> Vec<Drill> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/simulator/drills");
    let mut paths = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    let mut drills = Vec::<Drill>::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "txt")) {
        for (line, number) in std::fs::read_to_string(path).unwrap().lines().zip(1..) {
            if let Some(promise) = line.strip_prefix("# ") {
                let title = format!("{}:{number}: {promise}", path.file_name().unwrap().display());
                drills.push(Drill { title, statements: Vec::new() });
            } else if !line.is_empty() {
                drills.last_mut().unwrap().statements.extend(line.split("; ").map(String::from));
            }
        }
    }
    drills
}

impl Drill {
    pub fn play(&self, scripts: &Scripts) -> Result<(), (Invariant, String)> {
        let mut stage = Stage::new(scripts);
        self.statements.iter().try_for_each(|statement| {
            let followed = catch_unwind(AssertUnwindSafe(|| stage.follow(statement)));
            let followed = followed.unwrap_or(Err((Invariant::Drills, "it cannot be followed".into())));
            followed.map_err(|(invariant, what)| (invariant, format!("`{statement}`: {what}")))
        })
    }
}

/// Words such as `careful` and `ttl=5s`. Of two with one name, the later counts.
#[derive(Clone, Default)]
struct Words(Vec<String>);

impl Words {
    fn get(&self, name: &str) -> Option<&str> {
        let word = self.0.iter().rfind(|word| word.split('=').next() == Some(name))?;
        Some(word[name.len()..].trim_start_matches('=')).filter(|value| *value != "no")
    }

    fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    fn parse<T: std::str::FromStr<Err: std::fmt::Debug>>(&self, name: &str) -> Option<T> {
        self.get(name).map(|value| value.parse().unwrap())
    }

    fn time(&self, name: &str) -> Option<std::time::Duration> {
        self.get(name).map(|value| humantime::parse_duration(value).unwrap())
    }

    fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.get(name).into_iter().flat_map(|items| items.split(','))
    }
}

#[test]
fn each_drill_keeps_its_promise() {
    let scripts = Scripts::unchanged();
    let broken = Vec::from_iter(all().iter().filter_map(|drill| {
        let (invariant, what) = drill.play(&scripts).err()?;
        Some(format!("{}\n    {invariant:?} at {what}", drill.title))
    }));
    assert!(broken.is_empty(), "\n{}", broken.join("\n"));
}
