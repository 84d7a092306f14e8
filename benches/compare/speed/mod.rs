//! redflock beside flock and the other ways to wrap a command in a lock.

mod contention;
mod hand_over;
mod memory;

use std::time::Duration;

use crate::redflock::Binary;
use crate::report::{self, mark, milliseconds, row};
use crate::settings::scaled;
use crate::{peers, process, turns};

/// For a free lock, a hand-over and contention, as ratios to flock.
const TARGETS: [f64; 3] = [1.4, 1.3, 1.75];
const TARGET_MIB: f64 = 8.0;
/// For each tool and measure.
const BUDGET: Duration = Duration::from_secs(6);

pub fn run(binaries: &[Binary]) {
    println!("\n### Speed");
    let tools = peers::start_all(binaries);
    let nothing = process::standard("true");
    let free_lock =
        |rounds| turns::medians(&tools, rounds, BUDGET, |tool| [process::time(&mut tool.around(&[&nothing]))]);
    // Loads programs and scripts.
    free_lock(3);
    let times = [
        free_lock(scaled(500)),
        turns::medians(&tools, scaled(10), BUDGET, |tool| hand_over::measure(&**tool)),
        turns::medians(&tools, scaled(5), BUDGET, |tool| [contention::measure(&**tool)]),
    ];

    let hand_over = format!("hand-over, {} waiters", hand_over::WAITERS);
    let contention = format!("{} contenders, {} jobs each", contention::CONTENDERS, contention::JOBS);
    let [free_target, hand_over_target, contention_target] = TARGETS.map(|ratio| format!("{ratio}x"));
    let mut rows = vec![
        row(&["", "free lock around `true`", &hand_over, &contention, "RSS while holding", "PSS"]),
        row(&[
            "*target, at most*",
            &free_target,
            &hand_over_target,
            &contention_target,
            &format!("{TARGET_MIB} MiB"),
            "",
        ]),
    ];
    for (index, tool) in tools.iter().enumerate() {
        let mark = |figure, target| if tool.has_targets() { mark(figure, target) } else { "" };
        let mut cells = vec![tool.label()];
        for (medians, target) in times.iter().zip(TARGETS) {
            let ratio = medians[index].div_duration_f64(medians[0]);
            cells.push(format!("{} ({ratio:.2}x){}", milliseconds(medians[index]), mark(ratio, target)));
        }
        let [rss, pss] = memory::measure(&**tool);
        cells.extend([format!("{rss:.1} MiB{}", mark(rss, TARGET_MIB)), format!("{pss:.1} MiB")]);
        rows.push(cells);
    }
    report::table(rows);
    println!("\nTimes are medians, with the ratio to flock. Memory is summed over a tool's processes, less the job.");
}
