//! `redflock doctor`.

mod findings;
mod settings;
mod trial;

use std::thread;

use anyhow::Result;

use super::Context;
use crate::exit::Exit;
use crate::lock::{Fault, Who};
use crate::report::table::{BAD, Cell, FAINT, GOOD, NOTABLE, Page, STRONG};
use crate::report::{self};
use crate::store::{Backend, Facts, majority_of};
use findings::{Finding, Level};

/// One URL: what its servers say, and whether a lock works there.
struct Examination {
    facts: Vec<Facts>,
    trial: Result<(), Fault>,
}

pub fn doctor(context: &Context) -> Result<Exit> {
    let mut page = Page::new();
    settings::describe(&context.settings, &mut page);

    let who = Who::this_process(&["redflock doctor".into()], None);
    let examine = |backend: Backend| match backend.facts(context.timeout()) {
        Ok(facts) => Examination { facts, trial: trial::attempt(&backend, &who, context.timeout()) },
        Err(fault) => Examination { facts: Vec::new(), trial: Err(fault) },
    };
    let mut examinations: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = context.backend.each().map(|backend| scope.spawn(|| examine(backend))).collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()).collect()
    });
    refuse_twins(&mut examinations);

    for (endpoint, examination) in context.settings.endpoints.value.iter().zip(&examinations) {
        page.gap();
        page.row([Cell(STRONG, endpoint.to_string())]);
        let of_servers = examination.facts.iter().flat_map(|facts| findings::of_server(facts, &context.settings));
        of_servers
            .chain(findings::of_trial(&examination.trial, &context.settings))
            .for_each(|finding| show(finding, &mut page));
    }

    let faults: Vec<_> = examinations.iter().filter_map(|examination| examination.trial.as_ref().err()).collect();
    let (total, working) = (examinations.len(), examinations.len() - faults.len());
    let exit =
        faults.first().filter(|_| working < majority_of(total)).map_or(Exit::Success, |fault| Exit::from(*fault));
    let tally = if total > 1 {
        format!(": {working} of {total} servers are fit, and {} must be", majority_of(total))
    } else {
        String::new()
    };
    page.gap();
    page.row([if exit == Exit::Success {
        Cell(GOOD, format!("Locks work{tally}."))
    } else {
        Cell(BAD, format!("Locks cannot work{tally}."))
    }]);
    report::print(&page.render()).map(|()| exit)
}

fn refuse_twins(examinations: &mut [Examination]) {
    let mut seen: Vec<(String, String)> = Vec::new();
    for Examination { facts, trial } in examinations {
        for (run_id, address) in facts.iter().filter_map(|facts| Some((facts.run_id.clone()?, facts.address.clone()))) {
            if let Some((_, twin)) = seen.iter().find(|(other, _)| *other == run_id) {
                *trial = Err(Fault::Config(format!(
                    "this is the same server as {twin}, and counts once; name an independent one"
                )));
            }
            seen.push((run_id, address));
        }
    }
}

fn show(finding: Finding, page: &mut Page) {
    let (style, word) = match finding.level {
        Level::Fine => (GOOD, "ok"),
        Level::Unknown => (FAINT, "unknown"),
        Level::Risk => (NOTABLE, "warning"),
        Level::Failure => (BAD, "failed"),
    };
    page.indented([Cell(style, word.into()), finding.topic.into(), finding.text.into()]);
    if let Some(fix) = finding.fix {
        page.indented(["".into(), "".into(), format!("fix: {fix}").into()]);
    }
}
