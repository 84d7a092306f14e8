//! The plain values for `lua/usual/`, which decides the usual case without reading the JSON request.

use std::time::Duration;

use super::notes::Quote;
use super::requests::{FleetMark, Options};
use crate::lock::protocol::{Ask, Request};
use crate::lock::{Account, Claim, Ending, Kind, Mode};

/// As in the scripts.
const RECLAIM: Duration = Duration::from_secs(3);

/// `None` unless the request is a plain run's, on one server.
pub fn values(request: &Request, options: &Options, notes: Option<&Quote>) -> Option<Vec<String>> {
    let (Ask::Acquire { claim, .. } | Ask::Renew(claim) | Ask::Release { claim, .. }) = &request.ask else {
        return None;
    };
    if !is_plain(claim) || options.offered_identity.is_some() || options.history.is_zero() {
        return None;
    }
    let text = |time: Duration| time.as_millis().to_string();
    let (ttl, history, who) = (claim.lease.length(), text(options.history), || serde_json::to_string(&claim.who).ok());
    let own = match request.ask {
        Ask::Acquire { careful: false, arrival, .. } => {
            let longest_quiet = match options.restart_guard {
                Some(Duration::ZERO) => Duration::ZERO,
                guard => (ttl.max(options.default_lease.length()) + RECLAIM).max(guard.unwrap_or_default()),
            };
            let (host, version) = (claim.who.host.clone(), env!("CARGO_PKG_VERSION").into());
            let values = [
                text(ttl),
                history,
                who()?,
                host,
                version,
                text(longest_quiet),
                notes.map_or("*".into(), Quote::stamps),
                notes.and_then(|notes| notes.floor).unwrap_or(0).to_string(),
                request.round?.0.to_string(),
                text(request.waited),
                arrival.map_or(0, |arrival| arrival.0).to_string(),
            ];
            let fleet = FleetMark::of(&request.name, options).map(|mark| [mark.name.into(), mark.slot_key, mark.key]);
            values.into_iter().chain(fleet.into_iter().flatten()).collect()
        }
        Ask::Renew(_) => vec![text(ttl), history],
        Ask::Release { account: Account { ending: Ending::Exited(0), output: None, eviction: None }, .. } => {
            vec![who()?]
        }
        _ => return None,
    };
    Some([request.call.as_str(), claim.token.reveal()].map(String::from).into_iter().chain(own).collect())
}

/// It names every field, so that whoever adds one has to say here whether that is plain.
fn is_plain(claim: &Claim) -> bool {
    let is_safe_in_json = claim.token.reveal().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    is_safe_in_json
        && matches!(claim, Claim {
            name: _, call: _, token: _, lease: _, who: _, began: _, tries_for: _, command: _,
            kind: Kind::Run, mode: Mode::Exclusive, inherited, must_join: false, tick: None, hold_at_least: None,
            revision: None, pause_on_failure: false, despite_pause: false, overdue_after: None,
        } if inherited.is_empty())
}
