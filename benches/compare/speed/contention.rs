//! The total time of callers that all want the lock again as soon as they have had it.

use std::time::{Duration, Instant};
use std::{fs, thread};

use tempfile::NamedTempFile;

use crate::peers::Tool;
use crate::process;
use crate::report::check;

pub const CONTENDERS: usize = 8;
pub const JOBS: usize = 25;
/// Any overlap can lose an update. It writes in place, since truncating can wait for the disk.
const COUNT: &str = r#"n=$(cat "$0"); echo $((n + 1)) 1<>"$0""#;

pub fn measure(tool: &dyn Tool) -> Duration {
    let counter = NamedTempFile::new().unwrap();
    fs::write(&counter, "0\n").unwrap();
    let job = [&process::standard("sh"), "-c", COUNT, counter.path().to_str().unwrap()];
    let started = Instant::now();
    thread::scope(|scope| {
        for _ in 0..CONTENDERS {
            scope.spawn(|| {
                let mut command = tool.around(&job);
                for _ in 0..JOBS {
                    process::time(&mut command);
                }
            });
        }
    });
    let elapsed = started.elapsed();
    let (count, exact) = (fs::read_to_string(&counter).unwrap(), (CONTENDERS * JOBS).to_string());
    check(count.trim() == exact, &format!("the counter under {} ends at {exact}, not {}", tool.label(), count.trim()));
    elapsed
}
