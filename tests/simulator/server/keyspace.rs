//! Keys, their values and their expiry.

use std::collections::BTreeMap;
use std::ops::Bound;

pub type Bytes = Vec<u8>;
pub type Hash = BTreeMap<Bytes, Bytes>;
/// In order of score, then of member.
pub type SortedSet = Vec<(f64, Bytes)>;

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Nil,
    Integer(i64),
    Bulk(Bytes),
    Status(String),
    Error(String),
    Array(Vec<Reply>),
}

#[derive(Clone, Debug)]
pub enum Value {
    Text(Bytes),
    Hash(Hash),
    SortedSet(SortedSet),
    List(Vec<Bytes>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub value: Value,
    /// The last millisecond in which the key exists.
    pub expires: Option<i64>,
}

#[derive(Clone, Default)]
pub struct Keyspace {
    entries: BTreeMap<Bytes, Entry>,
    /// Microseconds since the epoch.
    pub now: u64,
}

impl Keyspace {
    pub fn now_ms(&self) -> i64 {
        (self.now / 1000) as i64
    }

    pub fn find(&mut self, key: &[u8]) -> Option<&mut Entry> {
        let now = self.now_ms();
        self.entries.get_mut(key).filter(|entry| entry.exists(now))
    }

    pub fn get(&self, key: &[u8]) -> Option<&Entry> {
        self.entries.get(key).filter(|entry| entry.exists(self.now_ms()))
    }

    pub fn starting_with<'a>(&'a self, start: &'a [u8]) -> impl Iterator<Item = (&'a Bytes, &'a Entry)> {
        let from_there = self.entries.range::<[u8], _>((Bound::Included(start), Bound::Unbounded));
        from_there.take_while(move |(key, _)| key.starts_with(start)).filter(|(_, entry)| entry.exists(self.now_ms()))
    }

    pub fn find_or(&mut self, key: &[u8], empty: Value) -> &mut Value {
        if self.find(key).is_none() {
            self.insert(key, empty, None);
        }
        &mut self.entries.get_mut(key).unwrap().value
    }

    pub fn insert(&mut self, key: &[u8], value: Value, expires: Option<i64>) {
        self.entries.insert(key.into(), Entry { value, expires });
    }

    pub fn remove(&mut self, key: &[u8]) -> bool {
        self.entries.remove(key).is_some_and(|entry| entry.exists(self.now_ms()))
    }

    /// What has expired stays gone, even if the clock goes back.
    pub fn purge(&mut self) {
        let now = self.now_ms();
        self.entries.retain(|_, entry| entry.exists(now));
    }

    pub fn pop(&mut self, key: &[u8]) -> bool {
        let Some(Entry { value: Value::List(items), .. }) = self.find(key) else { return false };
        items.remove(0);
        true
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Bytes, &Entry)> {
        self.entries.iter().filter(|(_, entry)| entry.exists(self.now_ms()))
    }
}

impl From<Reply> for redis::Value {
    fn from(reply: Reply) -> Self {
        match reply {
            Reply::Nil => Self::Nil,
            Reply::Integer(number) => Self::Int(number),
            Reply::Bulk(text) => Self::BulkString(text),
            Reply::Status(text) | Reply::Error(text) => Self::SimpleString(text),
            Reply::Array(items) => Self::Array(items.into_iter().map(Self::from).collect()),
        }
    }
}

impl Entry {
    fn exists(&self, now: i64) -> bool {
        let is_empty = match &self.value {
            Value::Text(_) => false,
            Value::Hash(fields) => fields.is_empty(),
            Value::SortedSet(members) => members.is_empty(),
            Value::List(items) => items.is_empty(),
        };
        !is_empty && self.expires.is_none_or(|expires| now <= expires)
    }
}
