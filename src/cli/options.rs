//! Every command and option. The help, the man pages and the completions all come from here.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint, value_parser};

use crate::duration;
use crate::lock::{Lease, LockName, Message, Prefix, Token};

/// flock for a fleet: hold a named lock in Redis while a command runs
#[derive(Parser)]
#[command(name = "redflock", version, args_override_self = true, arg_required_else_help = true, max_term_width = 100)]
#[command(after_long_help = "\
Examples:
  # Name the server, here or in /etc/redflock.toml
  export REDFLOCK_URL=redis://redis.internal

  # Like flock, across every host
  redflock run backup -- ./backup.sh

  # In every host's crontab; one of them runs it
  redflock run --once-within 5m report -- ./send

  # Who has the lock, who waits, and how the last runs ended
  redflock status backup")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    // Not `global`: clap would let a --url after the command replace those before it, and a
    // quorum would silently become one server.
    #[command(flatten)]
    pub connection: ConnectionOptions,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Hold a lock while a command runs
    ///
    /// The lease is renewed while the command runs. If the lock is lost, the command and all its
    /// descendants (the job) are stopped before anyone else can take it. The command gets
    /// REDFLOCK_NAME, REDFLOCK_TOKEN, REDFLOCK_FENCE, REDFLOCK_HELD and, with --slots,
    /// REDFLOCK_SLOT. A run inside a holder of the same lock joins that hold.
    #[command(override_usage = "\
redflock run [OPTIONS] [NAME] -- CMD [ARG]...
       redflock run [OPTIONS] NAME CMD [ARG]...
       redflock run [OPTIONS] NAME -c STRING")]
    #[command(after_long_help = "\
Examples:
  # One host at a time
  redflock run backup -- ./backup.sh

  # In every host's crontab; one of them runs it
  redflock run --once-within 5m report -- ./send

  # Queue behind the current deploy, for 10 minutes at most
  redflock run -w 10m -m v2.4 deploy -- ./deploy.sh

  # Four at a time, each with a number of its own
  redflock run --slots 4 index -c './index $REDFLOCK_SLOT'")]
    Run(RunOptions),

    /// Take a lock, print its token and exit
    ///
    /// The lock stays taken until `release`, or until its lease ends. Nothing renews it unless
    /// --pid is given.
    #[command(after_long_help = "\
Examples:
  # Hold a lock during work by hand
  token=$(redflock acquire --ttl 2h -m migrating db)
  redflock release db \"$token\"

  # Hold it across the steps of a pipeline
  redflock acquire --token \"$PIPELINE_ID\" deploy
  redflock run --token \"$PIPELINE_ID\" deploy -- ./deploy.sh
  redflock release deploy \"$PIPELINE_ID\"

  # Guard the rest of a script
  redflock acquire --pid $$ backup >/dev/null || exit")]
    Acquire(AcquireOptions),

    /// Release a lock by its token, or evict its holders
    ///
    /// The hold of a running `run` can only be evicted. With --force, its job is stopped, and the
    /// lock passes on when that job is gone or its lease has ended; release returns then.
    #[command(override_usage = "\
redflock release [OPTIONS] NAME [TOKEN]
       redflock release --force [--fence N] [--now] [-m WHY] NAME")]
    #[command(after_long_help = "\
Examples:
  # Release what acquire took
  redflock release db \"$token\"

  # Stop a stuck job, on whichever host it runs
  redflock release --force -m 'stuck since 02:00' backup")]
    Release(ReleaseOptions),

    /// Set the remaining lease of a lock by its token
    ///
    /// A lease that has ended is never revived, and one that a process renews is never shortened.
    #[command(after_long_help = "\
Examples:
  # The whole lease again
  redflock renew db \"$token\"

  # Half an hour from now
  redflock renew --ttl 30m db \"$token\"")]
    Renew(RenewOptions),

    /// Show who holds a lock, who waits and how the last runs ended
    ///
    /// Without a name, lists the locks that are held or waited for. Changes nothing, and never shows
    /// a token.
    #[command(after_long_help = "\
Examples:
  # List some locks, idle ones included
  redflock status --all --match 'deploy-*'

  # Test a lock in a script
  redflock status -q backup && echo 'a backup is running'

  # When the backup last succeeded
  redflock status --json backup | jq '.locks[0].last_success_at'")]
    Status(StatusOptions),

    /// Show the settings, and check that the server is fit for locks
    ///
    /// Says where each setting came from, and tries all that redflock needs on a scratch lock. Each
    /// finding comes with its fix. The exit code is 0 unless locks cannot work.
    #[command(after_long_help = "\
Examples:
  # Check the settings that apply here
  redflock doctor

  # Try another server
  redflock doctor --url rediss://redis.internal --tls-ca ca.pem")]
    Doctor(ConnectionOptions),

    /// Print completions for bash, zsh or fish
    #[command(after_long_help = "\
Examples:
  # In ~/.bashrc
  source <(redflock completions bash)

  # In ~/.zshrc, after compinit
  source <(redflock completions zsh)

  # In ~/.config/fish/config.fish
  redflock completions fish | source")]
    Completions(CompletionsOptions),
}

#[derive(Args)]
pub struct RunOptions {
    /// The lock's name [default: derived from the command line]
    ///
    /// Hosts share a derived name only if their command lines are identical.
    #[arg(value_hint = ValueHint::Other, hide_short_help = true)]
    pub name: Option<OsString>,
    /// The command and its arguments
    #[arg(value_name = "CMD", trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments, hide_short_help = true)]
    pub words: Vec<OsString>,
    #[command(flatten)]
    pub taking: TakingOptions,
    /// Join the hold of this token; exit 75 if it is gone
    #[arg(long, value_name = "ID", conflicts_with = "once_within", hide_short_help = true, help_heading = HOLDING)]
    pub token: Option<Token>,
    /// Run once for each cron tick across all hosts
    ///
    /// A call opens a tick unless one opened less than D ago. If its tick has been served, it exits
    /// 0 without running. Choose D above the hosts' clock skew and at most half the schedule's
    /// shortest gap. Implies -n unless -w or --until-success is given.
    #[arg(long, value_name = "D", value_parser = up_to_a_year, conflicts_with_all = ["shared", "slots"], help_heading = CRON)]
    pub once_within: Option<Duration>,
    /// Others stand by, and take over if the run fails
    ///
    /// With --once-within: only exit 0 serves the tick. The other hosts wait, unless -n is given.
    #[arg(long, help_heading = CRON)]
    pub until_success: bool,
    /// Keep the lock taken until D after the grant
    ///
    /// redflock itself returns when the command does.
    #[arg(long, value_name = "D", value_parser = up_to_a_year, hide_short_help = true, help_heading = CRON)]
    pub hold_at_least: Option<Duration>,
    /// Run STRING with $SHELL -c, else /bin/sh -c
    #[arg(short, long, value_name = "STRING", allow_hyphen_values = true, help_heading = JOB)]
    pub command: Option<OsString>,
    /// Stop the job after D, and exit 124
    #[arg(long, value_name = "D", value_parser = duration::parse_positive, help_heading = JOB)]
    pub max_runtime: Option<Duration>,
    /// Time from TERM to KILL when a job is stopped
    ///
    /// By default the lesser of 10s and a third of the lease; at most half the lease.
    #[arg(long, value_name = "D", value_parser = duration::parse, hide_short_help = true, help_heading = JOB)]
    pub grace: Option<Duration>,
    /// What to do when the lock is lost
    ///
    /// stop, the default, stops the job. warn lets it finish without the lock, unless it is evicted.
    #[arg(long, value_name = "stop|warn", ignore_case = true, hide_possible_values = true, hide_short_help = true, help_heading = JOB)]
    pub on_lost: Option<OnLost>,
    /// Accepted for flock's sake; a background process never inherits the lock
    #[arg(short = 'o', long, hide_short_help = true, help_heading = JOB)]
    pub close: bool,
    #[arg(short = 'F', long, hide = true)]
    pub no_fork: bool,
    #[arg(short, long, hide = true)]
    pub unlock: bool,
    #[command(flatten)]
    pub connection: ConnectionOptions,
}

const WAITING: &str = "Waiting";
const HOLDING: &str = "Holding";
const CRON: &str = "Cron";
const JOB: &str = "Job";

#[derive(Clone, Copy, ValueEnum)]
pub enum OnLost {
    Stop,
    Warn,
}

#[derive(Args)]
pub struct TakingOptions {
    /// Fail at once rather than wait
    ///
    /// The default is to wait without limit, as flock does.
    #[arg(short, long, visible_alias = "nb", alias = "nonblocking", help_heading = WAITING)]
    pub nonblock: bool,
    /// Wait at most D, such as 90s
    ///
    /// A duration has units (10m, 1h 30m) or is plain seconds (5, 0.5). 0 means -n. Waiters are
    /// served in the order of their arrival.
    #[arg(short, long, visible_alias = "timeout", value_name = "D", value_parser = duration::parse, allow_negative_numbers = true, help_heading = WAITING)]
    pub wait: Option<Duration>,
    /// Exit code when the lock is busy [default: 1]
    ///
    /// From 0 to 255. It never covers a failure of Redis. 0 also hides the busy line.
    #[arg(short = 'E', long, value_name = "N", allow_negative_numbers = true, help_heading = WAITING)]
    pub conflict_exit_code: Option<u8>,
    /// Hide the busy line, never an error
    #[arg(short, long)]
    pub quiet: bool,
    /// Report each step with its timing
    #[arg(short, long, hide_short_help = true)]
    pub verbose: bool,
    /// One holder (the default)
    #[arg(short = 'x', visible_short_alias = 'e', long, conflicts_with_all = ["shared", "slots"], hide_short_help = true, help_heading = HOLDING)]
    pub exclusive: bool,
    /// Many readers or one writer
    ///
    /// Readers and writers share one queue, so a waiting writer is not starved.
    #[arg(short, long, conflicts_with = "slots", help_heading = HOLDING)]
    pub shared: bool,
    /// At most N holders, each with a slot 0..N-1
    ///
    /// N is at most 1024, and must be the same as the current holders'.
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), allow_negative_numbers = true, help_heading = HOLDING)]
    pub slots: Option<u16>,
    /// The lease: how long a hold lasts unless renewed
    ///
    /// From 1s to 1 year. By default 30s for run and acquire --pid, which renew it, and 1h for a
    /// plain acquire, which does not.
    #[arg(long, value_name = "D", value_parser = lease, allow_negative_numbers = true, help_heading = HOLDING)]
    pub ttl: Option<Lease>,
    /// Shown to whoever waits or looks
    ///
    /// At most 1 KiB.
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true, help_heading = HOLDING)]
    pub message: Option<Message>,
}

#[derive(Args)]
pub struct AcquireOptions {
    /// The lock's name
    #[arg(value_hint = ValueHint::Other, hide_short_help = true)]
    pub name: LockName,
    /// Print name, token, fence, slot and expires_at as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub taking: TakingOptions,
    /// A token of your choice, such as a pipeline id
    ///
    /// Repeating the call succeeds and resets the lease.
    #[arg(long, value_name = "ID", help_heading = HOLDING)]
    pub token: Option<Token>,
    /// Renew while PID lives, and release when it ends
    ///
    /// A background process renews. If the lock is lost, PID gets TERM; its children are left alone.
    /// Needs Linux 5.3.
    #[arg(long, value_parser = value_parser!(u32).range(1..), allow_negative_numbers = true, help_heading = HOLDING)]
    pub pid: Option<u32>,
    #[command(flatten)]
    pub connection: ConnectionOptions,
}

#[derive(Args)]
pub struct ReleaseOptions {
    /// The lock's name
    #[arg(value_hint = ValueHint::Other)]
    pub name: LockName,
    /// The hold's token [default: $REDFLOCK_TOKEN]
    #[arg(value_hint = ValueHint::Other)]
    pub token: Option<Token>,
    /// Evict the holders, and print who they were
    #[arg(long, conflicts_with = "token", help_heading = "Eviction")]
    pub force: bool,
    /// Evict only the holder with this fence
    #[arg(long, value_name = "N", conflicts_with = "token", help_heading = "Eviction")]
    pub fence: Option<u64>,
    /// Do not wait for the job to stop; it may overlap the next
    #[arg(long, conflicts_with = "token", help_heading = "Eviction")]
    pub now: bool,
    /// The reason, for the evicted job and the history
    #[arg(
        short,
        long,
        value_name = "WHY",
        conflicts_with = "token",
        allow_hyphen_values = true,
        help_heading = "Eviction"
    )]
    pub message: Option<Message>,
    #[command(flatten)]
    pub connection: ConnectionOptions,
}

#[derive(Args)]
pub struct RenewOptions {
    /// The lock's name
    #[arg(value_hint = ValueHint::Other)]
    pub name: LockName,
    /// The hold's token [default: $REDFLOCK_TOKEN]
    #[arg(value_hint = ValueHint::Other)]
    pub token: Option<Token>,
    /// The remaining lease [default: as acquired]
    #[arg(long, value_name = "D", value_parser = lease, allow_negative_numbers = true)]
    pub ttl: Option<Lease>,
    #[command(flatten)]
    pub connection: ConnectionOptions,
}

#[derive(Args)]
pub struct StatusOptions {
    /// Locks to show in full
    #[arg(value_name = "NAME", value_hint = ValueHint::Other)]
    pub names: Vec<LockName>,
    /// Also list idle locks that have a history
    #[arg(long, conflicts_with = "names")]
    pub all: bool,
    /// List only names that match, with *, ? and [...]
    #[arg(long = "match", value_name = "GLOB", conflicts_with = "names", value_parser = pattern)]
    pub pattern: Option<glob::Pattern>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Only exit: 0 if NAME is held, 1 if it is free
    #[arg(short, long, conflicts_with_all = ["json", "all", "pattern"])]
    pub quiet: bool,
    #[command(flatten)]
    pub connection: ConnectionOptions,
}

/// Shells and Redis also negate a class with `^`.
fn pattern(text: &str) -> Result<glob::Pattern, glob::PatternError> {
    text.replace("[^", "[!").parse()
}

#[derive(Args)]
pub struct CompletionsOptions {
    /// The shell
    #[arg(ignore_case = true)]
    pub shell: Shell,
    #[command(flatten)]
    pub connection: ConnectionOptions,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl From<Shell> for clap_complete::Shell {
    fn from(shell: Shell) -> Self {
        match shell {
            Shell::Bash => Self::Bash,
            Shell::Zsh => Self::Zsh,
            Shell::Fish => Self::Fish,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Connection")]
pub struct ConnectionOptions {
    /// The Redis server [default: $REDFLOCK_URL]
    ///
    /// One of redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], rediss://, valkey://, valkeys://,
    /// unix:///PATH, HOST:PORT, redis+cluster://H1:P,H2:P and
    /// redis+sentinel://H1:P,H2:P/MASTER[/DB]. Three or more URLs make a quorum of independent
    /// servers. There is no default server. ?db=N also chooses the database, and
    /// ?sentinel_user=USER names the user for the sentinels.
    #[arg(long, value_hint = ValueHint::Other)]
    pub url: Vec<String>,
    /// The config file
    ///
    /// By default the first of $REDFLOCK_CONFIG, ~/.config/redflock/config.toml and
    /// /etc/redflock.toml.
    #[arg(long, value_name = "PATH", hide_short_help = true)]
    pub config: Option<PathBuf>,
    /// What the lock's key starts with [default: $REDFLOCK_PREFIX, else lock:]
    #[arg(long, value_name = "TEXT", hide_short_help = true)]
    pub prefix: Option<Prefix>,
    /// A file that holds the password [default: the password in $REDFLOCK_PASSWORD]
    #[arg(long, value_name = "PATH", hide_short_help = true)]
    pub password_file: Option<PathBuf>,
    /// A file that holds the sentinels' password [default: the password in $REDFLOCK_SENTINEL_PASSWORD]
    #[arg(long, value_name = "PATH", hide_short_help = true)]
    pub sentinel_password_file: Option<PathBuf>,
    /// The CA certificates to trust, as PEM [default: the system's]
    #[arg(long, value_name = "PATH", hide_short_help = true)]
    pub tls_ca: Option<PathBuf>,
    /// A client certificate, as PEM
    #[arg(long, value_name = "PATH", hide_short_help = true)]
    pub tls_cert: Option<PathBuf>,
    /// The client certificate's key, as PEM
    #[arg(long, value_name = "PATH", hide_short_help = true)]
    pub tls_key: Option<PathBuf>,
    /// Time for DNS, TLS and the first reply [default: 3s]
    #[arg(long, value_name = "D", value_parser = duration::parse_positive, hide_short_help = true)]
    pub connect_timeout: Option<Duration>,
    /// Count a grant or renewal only once N replicas have it [default: 0]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub replicas: Option<u16>,
    /// A server that has been up for less than D grants nothing new [default: off]
    ///
    /// With at least the longest lease on every host, a restart of Redis causes no overlap.
    #[arg(long, value_name = "D", value_parser = duration::parse, hide_short_help = true)]
    pub restart_guard: Option<Duration>,
    /// How long an idle lock's last 10 runs are kept; 0 keeps none [default: 7d]
    #[arg(long, value_name = "D", value_parser = duration::parse, hide_short_help = true)]
    pub history: Option<Duration>,
}

fn lease(text: &str) -> Result<Lease, String> {
    duration::parse(text).and_then(Lease::new)
}

fn up_to_a_year(text: &str) -> Result<Duration, String> {
    duration::parse_positive(text)
        .and_then(|time| if time > Lease::LONGEST { Err("this duration is at most 1 year".into()) } else { Ok(time) })
}
