//! What follows `->` in a drill: words that must each be true of the reply.
//!
//! | `busy` | as the first word, the reply's kind |
//! |---|---|
//! | `hold.slot`, `!hold.slot` | the reply has this field, and it is not false or empty; or not so |
//! | `position=2`, `ends>30s`, `cost<20` | times count from the drill's start |
//! | `waiters.call=a,b`, `waiters.#=2` | a field of each item, in any order; the number of items |
//! | `what~lacks_a_field` | its text has this part |

use serde_json::Value;

use crate::world::EPOCH;

/// Returns the first word that is not true.
pub fn unmet<'a>(expected: &'a str, reply: &Value) -> Option<&'a str> {
    let mut words = expected.split(' ');
    let kind = words.next().filter(|kind| *kind != "*" && *kind != text_of(&reply["is"]));
    kind.or_else(|| {
        words.find(|word| word.strip_prefix('!').map_or_else(|| !holds(word, reply), |word| holds(word, reply)))
    })
}

fn holds(word: &str, reply: &Value) -> bool {
    let (path, test) = word.split_at(word.find(['=', '<', '>', '~']).unwrap_or(word.len()));
    let found = path.split('.').fold(reply.clone(), field_of);
    let (text, wanted) = (text_of(&found), test.get(1..).unwrap_or_default());
    let order = || number(&text)?.partial_cmp(&number(wanted)?);
    match test.chars().next() {
        None => !["", "false"].contains(&&*text),
        Some('~') => text.contains(wanted),
        Some('<') => order().is_some_and(|order| order.is_lt()),
        Some('>') => order().is_some_and(|order| order.is_gt()),
        _ => text == wanted || order().is_some_and(|order| order.is_eq()),
    }
}

fn field_of(value: Value, name: &str) -> Value {
    match value {
        Value::Array(items) if name == "#" => items.len().into(),
        Value::Array(items) => {
            items.into_iter().map(|item| field_of(item, name)).filter(|item| !item.is_null()).collect()
        }
        other => other.get(name).unwrap_or(&other[name.replace('_', " ")]).clone(),
    }
}

fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.replace(' ', "_"),
        Value::Array(items) => {
            let mut texts = Vec::from_iter(items.iter().map(text_of));
            texts.sort();
            texts.join(",")
        }
        other => other.to_string(),
    }
}

/// A count, or in milliseconds a duration or the time since the start.
fn number(text: &str) -> Option<f64> {
    let start = EPOCH.as_millis() as f64;
    match text.parse::<f64>() {
        Ok(micros) if micros > 1e15 => Some(micros / 1000.0 - start),
        Ok(number) => Some(if number > 1e12 { number - start } else { number }),
        Err(_) => Some(humantime::parse_duration(text).ok()?.as_millis() as f64),
    }
}
