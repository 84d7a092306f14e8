//! Redis URLs. No message here quotes its input: any part of a mistyped URL may be a password.

use std::fmt;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use url::{Host, Url};

use super::Secret;

const REDIS_PORT: u16 = 6379;
const SENTINEL_PORT: u16 = 26379;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Tcp { host: String, port: u16 },
    Unix(PathBuf),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Credentials {
    pub user: Option<String>,
    pub password: Option<Secret>,
}

/// How to find one server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    Direct(Address),
    Cluster { seeds: Vec<Address> },
    Sentinel { sentinels: Vec<Address>, master: String, credentials: Credentials },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub route: Route,
    pub tls: bool,
    pub credentials: Credentials,
    pub database: u32,
}

impl Endpoint {
    /// The error completes the sentence "the URL ...".
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let (scheme, rest) = text.split_once("://").unwrap_or(("redis", text));
        let scheme = scheme.to_ascii_lowercase().replace("valkey", "redis");
        // All but the last would pass for its password.
        let later = rest.to_ascii_lowercase().replace("valkey", "redis");
        if ["redis://", "rediss://", "unix://"].iter().any(|start| later.contains(start)) {
            return Err("is several URLs in one; repeat --url, or put spaces between them in REDFLOCK_URL".into());
        }
        let (base, topology) = scheme.split_once('+').unwrap_or((&scheme, ""));
        // Split off by hand, at the last @: a URL parser ends the password at a bare / # or ?, and
        // takes what came before for the host. Nor does it know lists of hosts.
        let (credentials, rest) = match rest.rsplit_once('@') {
            Some((userinfo, rest)) if !userinfo.starts_with('/') => (credentials(userinfo)?, rest),
            _ => (Credentials::default(), rest),
        };
        let (hosts, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let rest = Url::parse(&format!("redis://host{rest}")).map_err(|error| format!("is malformed: {error}"))?;
        if rest.fragment().is_some() {
            return Err("has a # after its host".into());
        }
        let path = decoded(rest.path());
        let mut segments = path.split('/').filter(|segment| !segment.is_empty());
        let (mut database, mut sentinel_user) = (None, None);
        for (key, value) in rest.query_pairs() {
            match &*key {
                "db" => database = Some(value),
                "sentinel_user" if topology == "sentinel" => sentinel_user = Some(value.into_owned()),
                _ => return Err(
                    "has an unknown parameter after ?; a password goes before the host, as in redis://:PASSWORD@HOST"
                        .into(),
                ),
            }
        }

        let route = match (base, topology) {
            ("unix", "") | ("redis", "unix") if hosts.is_empty() && !path.is_empty() => {
                segments.by_ref().for_each(drop);
                Route::Direct(Address::Unix(path.clone().into()))
            }
            ("unix", "") | ("redis", "unix") => return Err("needs an absolute path, as in unix:///run/redis.sock".into()),
            ("redis" | "rediss", "") if hosts.contains(',') => {
                return Err("lists several hosts; use redis+cluster://, redis+sentinel://, or one URL for each server of a quorum".into());
            }
            ("redis" | "rediss", "") => Route::Direct(address(hosts, REDIS_PORT)?),
            ("redis" | "rediss", "cluster") => Route::Cluster { seeds: addresses(hosts, REDIS_PORT)? },
            ("redis" | "rediss", "sentinel") => Route::Sentinel {
                sentinels: addresses(hosts, SENTINEL_PORT)?,
                master: segments.next().ok_or("lacks the master's name, as in redis+sentinel://HOST:26379/MASTER")?.into(),
                credentials: Credentials { user: sentinel_user, password: None },
            },
            _ => return Err("has an unknown scheme; use redis://, rediss://, valkey://, valkeys://, unix://, redis+cluster:// or redis+sentinel://".into()),
        };
        let database = match (segments.next(), database.as_deref(), segments.next()) {
            (None, None, _) => Some(0),
            (Some(number), None, None) | (None, Some(number), _) => number.parse().ok(),
            _ => None,
        };
        let database = database.ok_or("has something other than one database number after its host")?;
        if database != 0 && topology == "cluster" {
            return Err("names a database, and a Cluster has only database 0".into());
        }
        Ok(Self { route, tls: base == "rediss", credentials, database })
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

fn credentials(userinfo: &str) -> Result<Credentials, String> {
    let (user, password) = userinfo.split_once(':').unwrap_or((userinfo, ""));
    if user.contains(['/', '?', '#']) {
        return Err("has a / ? or # before its password; write redis://[USER]:PASSWORD@HOST".into());
    }
    Ok(Credentials { user: (!user.is_empty()).then(|| decoded(user)), password: Secret::from_url(password) })
}

fn addresses(hosts: &str, default_port: u16) -> Result<Vec<Address>, String> {
    hosts.split(',').map(|host| address(host.trim(), default_port)).collect()
}

fn address(host: &str, default_port: u16) -> Result<Address, String> {
    let url = Url::parse(&format!("redis://{host}")).map_err(|error| format!("has a bad host or port: {error}"))?;
    let host = match url.host().ok_or("names no host; a socket is written unix:///PATH")? {
        Host::Ipv6(address) => address.to_string(),
        other => other.to_string().to_ascii_lowercase(),
    };
    match url.port().unwrap_or(default_port) {
        0 => Err("has port 0".into()),
        port => Ok(Address::Tcp { host, port }),
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp { host, port } if host.contains(':') => write!(formatter, "[{host}]:{port}"),
            Self::Tcp { host, port } => write!(formatter, "{host}:{port}"),
            Self::Unix(path) => path.display().fmt(formatter),
        }
    }
}

/// Without the credentials.
impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.tls { "rediss" } else { "redis" };
        let list = |addresses: &[Address]| addresses.iter().map(Address::to_string).collect::<Vec<_>>().join(",");
        match &self.route {
            Route::Direct(socket @ Address::Unix(_)) => write!(formatter, "unix://{socket}"),
            Route::Direct(address) => write!(formatter, "{scheme}://{address}"),
            Route::Cluster { seeds } => write!(formatter, "{scheme}+cluster://{}", list(seeds)),
            Route::Sentinel { sentinels, master, .. } => {
                write!(formatter, "{scheme}+sentinel://{}/{master}", list(sentinels))
            }
        }?;
        match (&self.route, self.database) {
            (_, 0) => Ok(()),
            (Route::Direct(Address::Unix(_)), database) => write!(formatter, "?db={database}"),
            (_, database) => write!(formatter, "/{database}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn spellings_reach_the_same_server() {
        for (typed, meant) in [
            ("h", "redis://h:6379"),
            (" h:7000\r\n", "redis://h:7000"),
            ("\u{feff}redis://h", "redis://h:6379"),
            ("REDIS://Host.Example/", "redis://host.example:6379"),
            ("valkeys://u:p@h:1/3", "rediss://h:1/3"),
            ("redis://h?db=2", "redis://h:6379/2"),
            ("redis://[::1]:7", "redis://[::1]:7"),
            ("unix:///run/redis@a%20b.sock?db=1", "unix:///run/redis@a b.sock?db=1"),
            ("unix://:p@/run/r.sock", "unix:///run/r.sock"),
            ("rediss+cluster://a:1,b", "rediss+cluster://a:1,b:6379"),
            ("redis+sentinel://a,b:2/main/4", "redis+sentinel://a:26379,b:2/main/4"),
        ] {
            assert_eq!(Endpoint::parse(typed).map(|endpoint| endpoint.to_string()), Ok(meant.into()));
        }
    }

    #[test]
    fn mistakes_are_refused_without_being_quoted() {
        for typed in [
            "",
            "redis://",
            "http://SECRET",
            "redis://u:SECRET",
            "redis://h/SECRET",
            "redis://h?password=SECRET",
            "redis://h?password=SECRET@x",
            "redis://h:0",
            "redis://h:70000",
            "redis://a,b",
            "redis://:SECRET@a,redis://:SECRET@b,redis://:SECRET@c",
            "valkeys://:SECRET@a VALKEYS://:SECRET@b",
            "redis://h/1/2",
            "redis://h/1?db=2",
            "redis://h#SECRET",
            "unix://SECRET",
            "/run/r.sock",
            "redis+sentinel://a",
            "redis+cluster://a/1",
            "redis+cluster://a,,b",
        ] {
            let flaw = Endpoint::parse(typed).expect_err(typed);
            assert!(!flaw.contains("SECRET"), "{flaw}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn any_password_without_an_escape_works_as_typed(password in "[!-$&-~]{1,20}") {
            let endpoint = Endpoint::parse(&format!("redis://me:{password}@h:7/2")).unwrap();
            prop_assert_eq!(endpoint.to_string(), "redis://h:7/2");
            let secret = endpoint.credentials.password.unwrap();
            prop_assert_eq!(secret.reveal(), password.as_bytes());
        }

        #[test]
        fn any_escaped_password_works(password in "\\PC{1,20}") {
            let escaped = percent_encoding::utf8_percent_encode(&password, percent_encoding::NON_ALPHANUMERIC);
            let secret = Endpoint::parse(&format!("redis://:{escaped}@h")).unwrap().credentials.password.unwrap();
            prop_assert_eq!(secret.reveal(), password.as_bytes());
        }

        #[test]
        fn what_is_accepted_is_shown_as_a_url_for_the_same_server(text in "(redis|rediss\\+cluster)://[a-c0-9:,/@?#=\\[\\]]{0,12}") {
            if let Ok(endpoint) = Endpoint::parse(&text) {
                let shown = Endpoint::parse(&endpoint.to_string()).unwrap();
                prop_assert_eq!((shown.route, shown.database), (endpoint.route, endpoint.database));
            }
        }
    }
}
