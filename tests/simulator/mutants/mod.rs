//! Mutants of the Lua that decides: each has one condition forced to true or to false.

mod conditions;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use redflock::store::scripts::requests::*;

use crate::world::Scripts;

const DECIDING: [&Script; 13] = [
    &ACQUIRE,
    &CONFIRM,
    &START,
    &PEEK,
    &RENEW,
    &RESTORE,
    &RELEASE,
    &WITHDRAW,
    &CHECK_IN,
    &RENEW_TOKEN,
    &RELEASE_TOKEN,
    &EVICT,
    &GATE,
];
/// They share files with those, and so some of their mutants.
const OTHERS: [&Script; 7] = [&INSPECT, &ENTRIES, &FORGET, &CLEAR, &NAMES, &TIDY, &ACKNOWLEDGE];
/// These write the history, and read the format of older releases.
const NOT_DECIDING: [&str; 2] = ["record/", "migrate.lua"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mutant {
    pub file: String,
    line: u32,
    /// Tells equal conditions of one line apart.
    earlier_alike: usize,
    condition: String,
    value: bool,
}

/// All mutants, each with its place in every script that includes it.
pub struct Mutants(Vec<(Mutant, Vec<Place>)>);

type Place = (&'static Script, Range<usize>);

impl Mutants {
    pub fn find() -> Self {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for (script, decides) in DECIDING.map(|it| (it, true)).into_iter().chain(OTHERS.map(|it| (it, false))) {
            let mut seen = BTreeMap::new();
            for (span, value) in conditions::forcings(script.source) {
                let number = script.source[..span.start].matches('\n').count() + 1;
                let origin = script.locate(&format!("user_script:{number}:"));
                let [file, line, ..] = Vec::from_iter(origin.split(':'))[..] else { panic!("{origin}") };
                let condition = script.source[span.clone()].replace('\n', " ");
                let mutant =
                    Mutant { file: file.into(), line: line.parse().unwrap(), earlier_alike: 0, condition, value };
                let earlier_alike = *seen.entry(mutant.clone()).and_modify(|count| *count += 1).or_default();
                let mutant = Mutant { earlier_alike, ..mutant };
                if decides && !NOT_DECIDING.iter().any(|part| file.starts_with(part)) || all.contains_key(&mutant) {
                    all.entry(mutant).or_default().push((script, span));
                }
            }
        }
        Self(all.into_iter().collect())
    }

    pub fn keep(&mut self, is_wanted: impl Fn(&Mutant) -> bool) {
        self.0.retain(|(mutant, _)| is_wanted(mutant));
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Mutant> {
        self.0.iter().map(|(mutant, _)| mutant)
    }

    pub fn scripts_of(&self, index: usize) -> Rc<Scripts> {
        self.wrapped(index..index + 1, |_, value| if value { " or true" } else { " and false" }.into())
    }

    /// They do what the real ones do, and tell `server::take_probed` which mutants would have differed.
    pub fn probing_scripts(&self) -> Rc<Scripts> {
        self.wrapped(0..self.0.len(), |index, value| format!(", {index}, {value}"))
    }

    fn wrapped(&self, mutants: Range<usize>, suffix: fn(usize, bool) -> String) -> Rc<Scripts> {
        // At one place, what closes comes before what opens, and the inner before the outer.
        let mut insertions = Vec::new();
        for index in mutants {
            let suffix = suffix(index, self.0[index].0.value);
            let prefix = if suffix.starts_with(',') { "probe((" } else { "((" };
            for (script, span) in &self.0[index].1 {
                insertions.push((script.sha, span.start, usize::MAX, prefix.to_string()));
                insertions.push((script.sha, span.end, span.len(), format!("){suffix})")));
            }
        }
        insertions.sort();
        Scripts::rewritten(move |script| {
            let mut source = script.source.to_string();
            let own = insertions.iter().rev().filter(|(sha, ..)| *sha == script.sha);
            own.for_each(|(_, at, _, text)| source.insert_str(*at, text));
            source
        })
    }
}

impl fmt::Display for Mutant {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let word = if self.value { "always" } else { "never" };
        write!(formatter, "{}:{}: {word} {}{}", self.file, self.line, self.condition, "'".repeat(self.earlier_alike))
    }
}
