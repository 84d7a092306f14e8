//! The Lua scripts, with their keys, requests and replies. Does no I/O.

pub mod entries;
mod fields;
pub mod keys;
pub mod notes;
pub mod readings;
pub mod records;
pub mod replies;
pub mod requests;
pub mod slots;
pub mod snapshot;
mod ticks;
mod usual;
