//! The real binary against real servers, one file a behaviour.

mod support;

mod foreign;
mod locking;
mod lost_replies;
mod outages;
mod overlap;
mod signals;
mod stopping;
mod terminal;
mod transparency;
mod usage;
mod waiting;
