//! `lua/usual/` answers what the full script would, and leaves the lock as that would.

use redflock::lock::{Detail, Selection};
use redflock::store::scripts::readings;
use redflock::store::scripts::requests::Options;
use serde_json::{Value, json};

use super::Bench;
use crate::server::Reply;

/// The same request as one that takes the full script, if it may take the usual path.
pub fn without_usual_values(words: &[Vec<u8>], keys: usize) -> Option<&[Vec<u8>]> {
    let (general, extra) = words.split_at(3 + keys + 2);
    extra.first().is_some_and(|kind| kind == b"usual").then_some(general)
}

pub fn difference(
    key: &str,
    options: &Options,
    usual: (&mut Bench, &Reply),
    general: (&mut Bench, &Reply),
) -> Option<String> {
    let (usual, general) = (outcome(key, options, usual), outcome(key, options, general));
    let (usual, general) = usual.iter().zip(&general).find(|(one, other)| one != other)?;
    Some(format!("the usual path leads to {usual}, and the full script to {general}"))
}

/// The reply, and all that `status`, `history`, the waiters and other programs then see.
fn outcome(key: &str, options: &Options, (bench, reply): (&mut Bench, &Reply)) -> [Value; 4] {
    let name = key.strip_prefix(options.prefix.as_str()).unwrap().parse().unwrap();
    let latest = Selection { since: None, only_failed: false, limit: None, with_output: false };
    let mut status = parsed(&bench.invoke(&readings::inspect(&name, Detail::Full, true, options)));
    status["runs"].as_array_mut().into_iter().for_each(|runs| runs.sort_by_key(Value::to_string));
    let mut history = parsed(&bench.invoke(&readings::entries(&name, &latest, Some(super::sweep::NEVER), 3, options)));
    // The reader puts those of one millisecond in order.
    history["entries"].as_array_mut().into_iter().for_each(|entries| entries.sort_by_key(Value::to_string));
    let of_waiters =
        ["queue", "waiters", "wake:", "here:"].map(|part| format!("{}{{{key}}}:{part}", options.prefix.as_str()));
    let queue = Vec::from_iter(of_waiters.iter().flat_map(|start| bench.server.keys.starting_with(start.as_bytes())));
    [parsed(reply), status, history, json!(format!("{:?} {queue:?}", bench.server.keys.get(key.as_bytes())))]
}

/// Without the epoch, which the usual path has found in the host's notes.
fn parsed(reply: &Reply) -> Value {
    let Reply::Bulk(text) = reply else { return json!({ "error": format!("{reply:?}") }) };
    let mut fields: serde_json::Map<_, _> = serde_json::from_slice(text).unwrap_or_default();
    fields.remove("epoch");
    fields.into()
}
