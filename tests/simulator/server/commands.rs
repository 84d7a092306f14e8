//! The commands that a script may run: those of the released ACL line, and four that read.

use super::Server;
use super::cjson::print_number;
use super::keyspace::{Bytes, Entry, Hash, Keyspace, Reply, SortedSet, Value};

type Outcome<T = Reply> = Result<T, &'static str>;

const WRONG_TYPE: &str = "WRONGTYPE Operation against a key holding the wrong kind of value";
const SYNTAX: &str = "ERR syntax error";

pub fn run(server: &mut Server, words: &[&[u8]]) -> Reply {
    let Some((name, arguments)) = words.split_first() else { return Reply::Error(SYNTAX.into()) };
    let start = server.log.len();
    for word in words.iter().take(3) {
        server.log.extend_from_slice(&word[..word.len().min(100)]);
        server.log.push(b' ');
    }
    *server.log.last_mut().unwrap() = b'\n';
    let is_meant = |(part, _): &&(String, String)| String::from_utf8_lossy(&server.log[start..]).contains(part);
    if let Some((_, error)) = server.refusals.iter().find(is_meant) {
        return Reply::Error(error.clone());
    }
    let needs_memory = matches!(*name, b"SET" | b"HSET" | b"ZADD" | b"RPUSH");
    if server.is_full && needs_memory && !server.has_written {
        return Reply::Error("OOM command not allowed when used memory > 'maxmemory'.".into());
    }
    server.has_written |= needs_memory || matches!(*name, b"DEL" | b"HDEL" | b"ZREM" | b"PEXPIREAT");
    dispatch(server, name, arguments).unwrap_or_else(|error| Reply::Error(error.into()))
}

fn dispatch(server: &mut Server, name: &[u8], arguments: &[&[u8]]) -> Outcome {
    let keys = &mut server.keys;
    Ok(match (name, arguments) {
        (b"TIME", []) => array([keys.now / 1_000_000, keys.now % 1_000_000].map(|part| bulk(part.to_string()))),
        (b"INFO", _) if server.refuses_info => return Err("ERR ACL failure in script: no permissions to run INFO"),
        (b"INFO", [_]) => bulk(server.info()),

        (b"STRLEN" | b"TYPE" | b"GETRANGE" | b"EXISTS", _) if server.released_acl => {
            return Err("ERR The user executing the script can't run this command or subcommand");
        }
        (b"DEL", [_, ..]) => count(arguments.iter().filter(|key| keys.remove(key)).count()),
        (b"EXISTS", [_, ..]) => count(arguments.iter().filter(|key| keys.find(key).is_some()).count()),
        (b"TYPE", [key]) => Reply::Status(type_name(keys.find(key)).into()),
        (b"PTTL", [key]) => {
            let now = keys.now_ms();
            Reply::Integer(keys.find(key).map_or(-2, |entry| entry.expires.map_or(-1, |expires| expires - now)))
        }
        (b"PEXPIREAT", [key, moment]) => match integer(moment)? {
            moment if moment <= keys.now_ms() => count(keys.remove(key).into()),
            moment => count(keys.find(key).map(|entry| entry.expires = Some(moment)).is_some().into()),
        },

        (b"GET", [key]) => text(keys, key)?.map_or(Reply::Nil, bulk),
        (b"SET", [key, value, options @ ..]) => set(keys, key, value, options)?,
        (b"STRLEN", [key]) => count(text(keys, key)?.map_or(0, <[u8]>::len)),
        (b"GETRANGE", [key, first, last]) => {
            let (first, last) = (integer(first)?, integer(last)?);
            let text = text(keys, key)?.unwrap_or_default();
            // Unlike ZRANGE, it takes an end before the start of the text for the first byte.
            let is_reversed = first < 0 && last < 0 && first > last;
            bulk(if is_reversed { &[] } else { by_index(text, first, last.max(-(text.len() as i64))) })
        }

        (b"HGET", [key, field]) => field_of(hash(keys, key)?.as_deref(), field),
        (b"HMGET", [key, fields @ ..]) if !fields.is_empty() => {
            let hash = hash(keys, key)?;
            array(fields.iter().map(|field| field_of(hash.as_deref(), field)))
        }
        (b"HVALS", [key]) => {
            array(hash(keys, key)?.iter().flat_map(|hash| hash.values()).map(|value| bulk(&value[..])))
        }
        (b"HSET", [key, pairs @ ..]) if !pairs.is_empty() && pairs.len() % 2 == 0 => {
            let Value::Hash(hash) = keys.find_or(key, Value::Hash(Hash::new())) else { return Err(WRONG_TYPE) };
            count(pairs.chunks(2).filter(|pair| hash.insert(pair[0].into(), pair[1].into()).is_none()).count())
        }
        (b"HDEL", [key, fields @ ..]) if !fields.is_empty() => {
            count(hash(keys, key)?.map_or(0, |hash| fields.iter().filter_map(|field| hash.remove(*field)).count()))
        }

        (b"ZADD", [key, rest @ ..]) => zadd(keys, key, rest)?,
        (b"ZREM", [key, gone @ ..]) if !gone.is_empty() => count(
            sorted_set(keys, key)?
                .map_or(0, |set| set.extract_if(.., |(_, member)| gone.contains(&&member[..])).count()),
        ),
        (b"ZCARD", [key]) => count(members(keys, key)?.len()),
        (b"ZRANK", [key, member]) => rank(members(keys, key)?, member).map_or(Reply::Nil, count),
        (b"ZSCORE", [key, member]) => {
            let members = members(keys, key)?;
            rank(members, member).map_or(Reply::Nil, |rank| score(members[rank].0))
        }
        (b"ZRANGE", [key, first, last, options @ ..]) if matches!(options, [] | [b"WITHSCORES"]) => {
            let (first, last) = (integer(first)?, integer(last)?);
            listed(by_index(members(keys, key)?, first, last).iter(), !options.is_empty())
        }
        (b"ZRANGEBYSCORE", [key, lowest, highest, options @ ..]) => by_score(keys, key, lowest, highest, options)?,

        (b"RPUSH", [key, items @ ..]) if !items.is_empty() => {
            let Value::List(list) = keys.find_or(key, Value::List(Vec::new())) else { return Err(WRONG_TYPE) };
            list.extend(items.iter().map(|item| item.to_vec()));
            count(list.len())
        }
        _ => return Err("ERR the simulator knows no such command, or not with these arguments"),
    })
}

fn set(keys: &mut Keyspace, key: &[u8], value: &[u8], mut options: &[&[u8]]) -> Outcome {
    let (mut must_exist, mut expires) = (None, None);
    while !options.is_empty() {
        options = match options {
            [flag @ (b"NX" | b"XX"), rest @ ..] => {
                must_exist = Some(*flag == b"XX");
                rest
            }
            [b"PX", time, rest @ ..] => {
                let time = Some(integer(time)?).filter(|time| *time > 0).ok_or("ERR invalid expire time")?;
                expires = Some(keys.now_ms() + time);
                rest
            }
            [b"KEEPTTL", rest @ ..] => {
                expires = keys.find(key).and_then(|entry| entry.expires);
                rest
            }
            _ => return Err(SYNTAX),
        };
    }
    if must_exist.is_some_and(|must_exist| must_exist != keys.find(key).is_some()) {
        return Ok(Reply::Nil);
    }
    keys.insert(key, Value::Text(value.into()), expires);
    Ok(Reply::Status("OK".into()))
}

fn zadd(keys: &mut Keyspace, key: &[u8], words: &[&[u8]]) -> Outcome {
    let (flags, pairs) =
        words.split_at(words.iter().take_while(|word| matches!(**word, b"NX" | b"XX" | b"CH")).count());
    let has = |flag: &[u8]| flags.contains(&flag);
    if pairs.is_empty() || pairs.len() % 2 != 0 {
        return Err(SYNTAX);
    }
    pairs.chunks(2).try_for_each(|pair| float(pair[0]).map(drop))?;
    let Value::SortedSet(set) = keys.find_or(key, Value::SortedSet(Vec::new())) else { return Err(WRONG_TYPE) };
    let mut counted = 0;
    for pair in pairs.chunks(2) {
        let (score, member) = (float(pair[0])?, pair[1]);
        match rank(set, member) {
            None if !has(b"XX") => counted += 1,
            Some(rank) if !has(b"NX") => counted += usize::from(set.remove(rank).0 != score && has(b"CH")),
            _ => continue,
        }
        set.insert(set.partition_point(|other| (other.0, &other.1[..]) < (score, member)), (score, member.into()));
    }
    Ok(count(counted))
}

fn by_score(keys: &mut Keyspace, key: &[u8], lowest: &[u8], highest: &[u8], mut options: &[&[u8]]) -> Outcome {
    let (mut with_scores, mut skipped, mut most) = (false, 0, -1);
    while !options.is_empty() {
        options = match options {
            [b"WITHSCORES", rest @ ..] => {
                with_scores = true;
                rest
            }
            [b"LIMIT", offset, limit, rest @ ..] => {
                (skipped, most) = (integer(offset)?, integer(limit)?);
                rest
            }
            _ => return Err(SYNTAX),
        };
    }
    let bound = |word: &[u8], inwards: fn(f64) -> f64| match word {
        [b'(', exclusive @ ..] => float(exclusive).map(inwards),
        inclusive => float(inclusive),
    };
    let range = bound(lowest, f64::next_up)?..=bound(highest, f64::next_down)?;
    let found = members(keys, key)?.iter().filter(|(score, _)| range.contains(score));
    Ok(listed(found.skip(skipped as usize).take(most as usize), with_scores))
}

fn listed<'a>(members: impl Iterator<Item = &'a (f64, Bytes)>, with_scores: bool) -> Reply {
    array(members.flat_map(|(value, member)| [Some(bulk(&member[..])), with_scores.then(|| score(*value))]).flatten())
}

/// Both ends are included, and negative ones count from the back.
fn by_index<T>(items: &[T], first: i64, last: i64) -> &[T] {
    let length = items.len() as i64;
    let from_front = |index: i64| if index < 0 { index + length } else { index };
    let (start, end) = (from_front(first).max(0), (from_front(last) + 1).min(length));
    if start < end { &items[start as usize..end as usize] } else { &[] }
}

fn rank(members: &[(f64, Bytes)], member: &[u8]) -> Option<usize> {
    members.iter().position(|(_, other)| other == member)
}

fn field_of(hash: Option<&Hash>, field: &[u8]) -> Reply {
    hash.and_then(|hash| hash.get(field)).map_or(Reply::Nil, |value| bulk(&value[..]))
}

fn type_name(entry: Option<&mut Entry>) -> &'static str {
    entry.map_or("none", |entry| match entry.value {
        Value::Text(_) => "string",
        Value::Hash(_) => "hash",
        Value::SortedSet(_) => "zset",
        Value::List(_) => "list",
    })
}

fn text<'a>(keys: &'a mut Keyspace, key: &[u8]) -> Outcome<Option<&'a [u8]>> {
    keys.find(key)
        .map(|entry| if let Value::Text(text) = &entry.value { Ok(&text[..]) } else { Err(WRONG_TYPE) })
        .transpose()
}

fn hash<'a>(keys: &'a mut Keyspace, key: &[u8]) -> Outcome<Option<&'a mut Hash>> {
    keys.find(key)
        .map(|entry| if let Value::Hash(hash) = &mut entry.value { Ok(hash) } else { Err(WRONG_TYPE) })
        .transpose()
}

fn sorted_set<'a>(keys: &'a mut Keyspace, key: &[u8]) -> Outcome<Option<&'a mut SortedSet>> {
    keys.find(key)
        .map(|entry| if let Value::SortedSet(set) = &mut entry.value { Ok(set) } else { Err(WRONG_TYPE) })
        .transpose()
}

fn members<'a>(keys: &'a mut Keyspace, key: &[u8]) -> Outcome<&'a [(f64, Bytes)]> {
    Ok(sorted_set(keys, key)?.map_or(&[], |set| &set[..]))
}

fn integer(word: &[u8]) -> Outcome<i64> {
    str::from_utf8(word).ok().and_then(|word| word.parse().ok()).ok_or("ERR value is not an integer or out of range")
}

fn float(word: &[u8]) -> Outcome<f64> {
    let number = str::from_utf8(word).ok().and_then(|word| word.parse::<f64>().ok());
    number.filter(|number| !number.is_nan()).ok_or("ERR value is not a valid float")
}

fn score(score: f64) -> Reply {
    let mut text = Vec::new();
    print_number(&mut text, score, 17);
    Reply::Bulk(text)
}

fn bulk(bytes: impl Into<Bytes>) -> Reply {
    Reply::Bulk(bytes.into())
}

fn count(count: usize) -> Reply {
    Reply::Integer(count as i64)
}

fn array(items: impl IntoIterator<Item = Reply>) -> Reply {
    Reply::Array(items.into_iter().collect())
}
