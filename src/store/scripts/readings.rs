//! The requests that are no part of taking or holding a lock.

use std::time::Duration;

use super::fields::Fields;
use super::keys::Keys;
use super::requests::{
    ACKNOWLEDGE, ENTRIES, FORGET, INSPECT, Invocation, MARK, NAMES, OUTPUT, Options, Script, TIDY, with_settings,
};
use crate::lock::{Detail, LockName, Selection, ServerTime};

pub fn inspect(name: &LockName, detail: Detail, is_named: bool, options: &Options) -> Invocation {
    let detail = match detail {
        Detail::Glance => "glance",
        Detail::Summary => "summary",
        Detail::Full => "full",
    };
    about(name, &INSPECT, Fields::default().with("detail", detail).with("is_named", &is_named), options)
}

/// The summaries of those of the locks that are on one server with the first.
pub fn survey(names: &[LockName], options: &Options) -> Invocation {
    let request = prefixed(options).with("detail", "summary").with("names", names);
    about(&names[0], &INSPECT, request, options)
}

pub fn entries(
    name: &LockName,
    selection: &Selection,
    before: Option<ServerTime>,
    limit: usize,
    options: &Options,
) -> Invocation {
    let request = Fields::default().with_time("since", selection.since).with("before", &before);
    about(name, &ENTRIES, request.with("only_failed", &selection.only_failed).with("limit", &limit), options)
}

/// These three have no key, so they run on the node that they are sent to.
pub fn names(options: &Options) -> Invocation {
    Invocation::new(&NAMES, Vec::new(), prefixed(options))
}

pub fn tidy(found: &[&LockName], cursor: Option<u64>, options: &Options) -> Invocation {
    Invocation::new(&TIDY, Vec::new(), prefixed(options).with("found", found).with_digits("cursor", cursor))
}

/// A proxy needs a `key` to send it anywhere.
pub fn acknowledge(key: Option<String>, options: &Options) -> Invocation {
    Invocation::new(&ACKNOWLEDGE, Vec::from_iter(key), prefixed(options))
}

pub fn output(name: &LockName, ids: &[&String], options: &Options) -> Invocation {
    Invocation::new(&OUTPUT, Keys::new(&options.prefix, name).with_output(), Fields::default().with("ids", ids))
}

/// `looked` is the time in the server's last reply.
pub fn forget(name: &LockName, looked: Option<&str>, timeout: Duration, options: &Options) -> Invocation {
    about(name, &FORGET, Fields::default().with("looked", &looked).with_time("timeout", timeout), options)
}

/// It runs on the server that has the key `route`.
pub fn mark(key: &str, route: String, name: Option<&str>) -> Invocation {
    Invocation::new(&MARK, vec![route], Fields::default().with("key", key).with("name", &name))
}

fn prefixed(options: &Options) -> Fields {
    Fields::default().with("prefix", options.prefix.as_str())
}

fn about(name: &LockName, script: &'static Script, request: Fields, options: &Options) -> Invocation {
    let keys = Keys::new(&options.prefix, name).with_queue();
    Invocation::new(script, keys, with_settings(request, options, options.history))
}
