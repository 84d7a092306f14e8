//! Connection settings: flags beat variables, which beat the file. All are checked here, before
//! any connection.

mod file;
mod secret;
mod url;

use std::cell::LazyCell;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fmt};

pub use file::read_text;
pub use secret::Secret;
pub use url::{Address, Credentials, Endpoint, Route};

use crate::lock::{Fault, Prefix};

/// What one source says. Flags and the file can say everything.
#[derive(Clone, Default)]
pub struct Layer {
    pub urls: Option<Vec<String>>,
    pub prefix: Option<Prefix>,
    pub password: Option<Password>,
    pub sentinel_password: Option<Password>,
    pub tls_ca: Option<PathBuf>,
    pub tls_cert: Option<PathBuf>,
    pub tls_key: Option<PathBuf>,
    pub connect_timeout: Option<Duration>,
    pub replicas: Option<u16>,
    pub restart_guard: Option<Duration>,
    pub history: Option<Duration>,
}

#[derive(Clone)]
pub enum Password {
    Given(Secret),
    File(PathBuf),
}

/// Strongest first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Flag,
    Variable,
    File(PathBuf),
    Default,
}

#[derive(Clone)]
pub struct Setting<T> {
    pub value: T,
    pub source: Source,
}

pub struct Settings {
    pub file: Setting<Option<PathBuf>>,
    /// One server, or the three or more of a quorum.
    pub endpoints: Setting<Vec<Endpoint>>,
    pub prefix: Setting<Prefix>,
    /// For each endpoint: whether the password in use is that of its URL.
    pub password_is_in_url: Vec<bool>,
    pub password: Setting<Option<Password>>,
    pub sentinel_password: Setting<Option<Password>>,
    pub tls_ca: Setting<Option<PathBuf>>,
    pub tls_cert: Setting<Option<PathBuf>>,
    pub tls_key: Setting<Option<PathBuf>>,
    pub connect_timeout: Setting<Duration>,
    pub replicas: Setting<u16>,
    pub restart_guard: Setting<Duration>,
    pub history: Setting<Duration>,
}

fn invalid(message: impl fmt::Display) -> Fault {
    Fault::Config(message.to_string())
}

/// An empty variable counts as unset.
fn variable(name: &str) -> Result<Option<String>, Fault> {
    match env::var(name) {
        Err(env::VarError::NotUnicode(_)) => Err(invalid(format_args!("{name} is not UTF-8"))),
        value => Ok(value.ok().filter(|text| !text.is_empty())),
    }
}

fn variables() -> Result<Layer, Fault> {
    let password =
        |name| Ok::<_, Fault>(variable(name)?.and_then(|text| Secret::from_line(&text)).map(Password::Given));
    let urls = variable("REDFLOCK_URL")?.map(|text| text.split_whitespace().map(String::from).collect::<Vec<_>>());
    let prefix = variable("REDFLOCK_PREFIX")?.map(|text| text.parse()).transpose();
    Ok(Layer {
        urls: urls.filter(|urls| !urls.is_empty()),
        prefix: prefix.map_err(|flaw| invalid(format_args!("REDFLOCK_PREFIX: {flaw}")))?,
        password: password("REDFLOCK_PASSWORD")?,
        sentinel_password: password("REDFLOCK_SENTINEL_PASSWORD")?,
        ..Layer::default()
    })
}

struct Layers(Vec<(Source, Layer)>);

impl Layers {
    fn optional<T>(&mut self, field: fn(&mut Layer) -> Option<T>) -> Setting<Option<T>> {
        let found = self
            .0
            .iter_mut()
            .find_map(|(source, layer)| Some(Setting { value: Some(field(layer)?), source: source.clone() }));
        found.unwrap_or(Setting { value: None, source: Source::Default })
    }

    fn or<T>(&mut self, default: T, field: fn(&mut Layer) -> Option<T>) -> Setting<T> {
        let Setting { value, source } = self.optional(field);
        Setting { value: value.unwrap_or(default), source }
    }
}

impl Settings {
    pub fn resolve(flags: Layer, config: Option<PathBuf>) -> Result<Self, Fault> {
        let mut layers = Layers(vec![(Source::Flag, flags), (Source::Variable, variables()?)]);
        let file = file::locate(config);
        if let Some(path) = &file.value {
            layers.0.push((Source::File(path.clone()), file::read(path)?));
        }
        let urls = layers.or(Vec::new(), |layer| layer.urls.take());
        let password = layers.optional(|layer| layer.password.take());
        let sentinel_password = layers.optional(|layer| layer.sentinel_password.take());
        let (endpoints, password_is_in_url) = endpoints(&urls, &password, &sentinel_password)?;
        let settings = Self {
            file,
            endpoints: Setting { value: endpoints, source: urls.source },
            password_is_in_url,
            prefix: layers.or(Prefix::default(), |layer| layer.prefix.take()),
            password,
            sentinel_password,
            tls_ca: layers.optional(|layer| layer.tls_ca.take()),
            tls_cert: layers.optional(|layer| layer.tls_cert.take()),
            tls_key: layers.optional(|layer| layer.tls_key.take()),
            connect_timeout: layers.or(Duration::from_secs(3), |layer| layer.connect_timeout),
            replicas: layers.or(0, |layer| layer.replicas),
            restart_guard: layers.or(Duration::ZERO, |layer| layer.restart_guard),
            history: layers.or(Duration::from_secs(7 * 24 * 3600), |layer| layer.history),
        };
        settings.check_tls()?;
        Ok(settings)
    }

    pub fn is_quorum(&self) -> bool {
        self.endpoints.value.len() > 1
    }

    pub fn uses_tls(&self) -> bool {
        self.endpoints.value.iter().any(|endpoint| endpoint.tls)
    }

    fn check_tls(&self) -> Result<(), Fault> {
        if self.tls_cert.value.is_some() != self.tls_key.value.is_some() {
            return Err(invalid("--tls-cert and --tls-key go together; give both or neither"));
        }
        // A file may name certificates for its own URL while a flag points elsewhere.
        let meant_for_url = |setting: &&Setting<Option<PathBuf>>| setting.source <= self.endpoints.source;
        if !self.uses_tls() && [&self.tls_ca, &self.tls_cert].iter().any(meant_for_url) {
            return Err(invalid("TLS files are set, but the URL asks for a plain connection; start it with rediss://"));
        }
        Ok(())
    }
}

/// Also says whether the password of each URL is in use. It is, unless a stronger source has one.
fn endpoints(
    urls: &Setting<Vec<String>>,
    password: &Setting<Option<Password>>,
    sentinel_password: &Setting<Option<Password>>,
) -> Result<(Vec<Endpoint>, Vec<bool>), Fault> {
    match urls.value.len() {
        0 => {
            return Err(invalid(
                "no Redis server is set; pass --url redis://HOST, export REDFLOCK_URL, or put url = \"redis://HOST\" in /etc/redflock.toml",
            ));
        }
        1 | 3.. => {}
        2 => {
            return Err(invalid(
                "two URLs make no quorum, since either server could block it; give one, or three or more (a space inside a URL is written %20)",
            ));
        }
    }
    // A file is read only if it is needed, since the fleet's may be closed to this user, and only
    // once, since it may be a pipe.
    let read = |password: &Setting<Option<Password>>| password.value.as_ref().map(Password::read).transpose();
    let (secret, sentinel_secret) = (LazyCell::new(|| read(password)), LazyCell::new(|| read(sentinel_password)));
    let (mut endpoints, mut password_is_in_url) = (Vec::<Endpoint>::new(), Vec::new());
    for (index, url) in urls.value.iter().enumerate() {
        // The URL itself is never shown: a mistyped one can have its password anywhere.
        let flawed = |flaw: &str| {
            let which = if urls.value.len() > 1 { format!("URL {}", index + 1) } else { "the URL".into() };
            invalid(format_args!("{which} from {} {flaw}", urls.source.describe("--url", "REDFLOCK_URL")))
        };
        let mut endpoint = Endpoint::parse(url).map_err(|flaw| flawed(&flaw))?;
        let uses_own = endpoint.credentials.password.is_some() && urls.source <= password.source;
        if !uses_own {
            endpoint.credentials.password = secret.clone()?;
        }
        password_is_in_url.push(uses_own);
        if endpoint.credentials.user.is_some() && endpoint.credentials.password.is_none() {
            return Err(flawed(
                "has a user name and no password; write redis://:PASSWORD@HOST or redis://USER:PASSWORD@HOST, or set REDFLOCK_PASSWORD",
            ));
        }
        if let Route::Sentinel { credentials, .. } = &mut endpoint.route {
            credentials.password = sentinel_secret.clone()?;
        }
        if endpoints.iter().any(|other| other.route == endpoint.route) {
            return Err(flawed("names the same server as an earlier one; a quorum needs independent servers"));
        }
        endpoints.push(endpoint);
    }
    Ok((endpoints, password_is_in_url))
}

impl Source {
    pub fn describe(&self, flag: &str, variable: &str) -> String {
        match self {
            Self::Flag => flag.into(),
            Self::Variable => variable.into(),
            Self::File(path) => path.display().to_string(),
            Self::Default => "default".into(),
        }
    }
}

impl Password {
    fn read(&self) -> Result<Secret, Fault> {
        let path = match self {
            Self::Given(secret) => return Ok(secret.clone()),
            Self::File(path) => path,
        };
        let flawed = |flaw| invalid(format_args!("the password file {} {flaw}", path.display()));
        let text = file::read_text(path, "password file")?;
        let secret = Secret::from_line(&text).ok_or_else(|| flawed("is empty"))?;
        if secret.reveal().contains(&b'\n') {
            return Err(flawed("has more than one line; it should hold the password alone"));
        }
        Ok(secret)
    }
}
