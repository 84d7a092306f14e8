//! The command line: definitions in `options`, and here and in `plan` their reading. It takes no
//! lock and opens no connection.

mod options;
mod plan;
mod usage;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, Parser, ValueHint};
use clap_complete::Shell;

pub(crate) use plan::{AcquirePlan, EvictPlan, RunPlan, StatusPlan, Taking};

use crate::lock::{ByToken, Lease};
use crate::settings::Layer;
use options::{Cli, Command};

pub(crate) enum Request {
    /// Help, the version or completions.
    Print(String),
    OnRedis {
        action: Box<Action>,
        flags: Box<Layer>,
        config: Option<PathBuf>,
    },
}

pub(crate) enum Action {
    Run(RunPlan),
    Acquire(AcquirePlan),
    Release(ByToken),
    Evict(EvictPlan),
    Renew(ByToken, Option<Lease>),
    Status(StatusPlan),
    Doctor,
}

/// The definitions, whole, for generating man pages and completions.
pub fn definition() -> clap::Command {
    let mut command = Cli::command();
    command.build();
    command
}

fn completions(shell: Shell) -> String {
    // clap_complete offers hidden options, and files for any value without a hint. clap cannot
    // remove an option, so this copies the rest.
    fn offered(command: &'static clap::Command) -> clap::Command {
        let arguments = command.get_arguments().filter(|argument| !argument.is_hide_set()).map(|argument| {
            match argument.get_value_hint() {
                ValueHint::Unknown if argument.get_action().takes_values() => {
                    argument.clone().value_hint(ValueHint::Other)
                }
                // Only with this hint does bash keep a file name with a space whole.
                ValueHint::AnyPath => argument.clone().value_hint(ValueHint::FilePath),
                _ => argument.clone(),
            }
        });
        clap::Command::new(command.get_name())
            .about(command.get_about().cloned().unwrap_or_default())
            .version(env!("CARGO_PKG_VERSION"))
            .disable_help_flag(true)
            .disable_help_subcommand(true)
            .disable_version_flag(true)
            .args(arguments)
            .subcommands(command.get_subcommands().map(offered))
    }

    // What clap_complete does not know: the words after `run --` are another command's.
    const BASH: &str = r#"
_redflock_or_job() {
    local i in_run=
    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == run ]] && in_run=1
        [[ $in_run && ${COMP_WORDS[i]} == -- ]] || continue
        COMPREPLY=()
        if ((COMP_CWORD == i + 1)) && [[ $2 != */* ]]; then
            mapfile -t COMPREPLY < <(compgen -c -- "$2")
        fi
        return 0
    done
    _redflock "$@"
}
complete -F _redflock_or_job -o bashdefault -o default redflock
"#;
    const ZSH: &str = r#"_redflock() {
    local dashes=${words[(ie)--]}
    if (( ${words[(ie)run]} < dashes && dashes < CURRENT )); then
        shift $dashes words
        (( CURRENT -= dashes ))
        _normal
        return
    fi
"#;
    const FISH: &str = r#"
function __fish_redflock_job
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- -- $words)]
    set -l line (string escape -- $words) (commandline -ct)
    complete -C "$line"
end
complete -c redflock -n "__fish_redflock_using_subcommand run; and contains -- -- (commandline -opc)" -f -a "(__fish_redflock_job)"
complete -c redflock -n "not __fish_redflock_using_subcommand run" -f
complete -c redflock -n "__fish_redflock_using_subcommand completions" -a "bash zsh fish"
"#;

    fn mend_zsh(line: &str) -> String {
        match line {
            "_redflock() {" => ZSH.into(),
            // With `*::`, no option would be completed after NAME.
            _ if line.starts_with("'*::words ") => "':command:_command_names -e' '*:argument:_default' \\".into(),
            // Where an operand has an empty action, zsh lists a lone match without inserting it.
            _ if line.starts_with("':") || line.starts_with("'*:") => {
                line.replacen("::", ":", 1).replace(":' \\", ":()' \\")
            }
            _ => line.into(),
        }
    }

    let mut script = Vec::new();
    clap_complete::generate(shell, &mut offered(Box::leak(Box::new(definition()))), "redflock", &mut script);
    let script = String::from_utf8_lossy(&script).into_owned();
    match shell {
        Shell::Bash => script + BASH,
        // The commands after `help` would be offered only if `help` had not been typed.
        Shell::Fish => script.replace(r#" help" -f -a"#, r#"" -f -a"#) + FISH,
        _ => script.lines().map(|line| mend_zsh(line) + "\n").collect(),
    }
}

pub(crate) fn parse(arguments: Vec<OsString>) -> anyhow::Result<Request> {
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(error) => return usage::explain(&error).map(Request::Print),
    };
    let (action, connection) = match cli.command {
        Command::Run(options) => (Action::Run(plan::run(&options, &arguments)?), options.connection),
        Command::Acquire(options) => (Action::Acquire(plan::acquire(&options)?), options.connection),
        Command::Release(options) if options.force => (Action::Evict(plan::evict(&options)), options.connection),
        Command::Release(options) => {
            (Action::Release(plan::by_token(options.name, options.token)?), options.connection)
        }
        Command::Renew(options) => {
            (Action::Renew(plan::by_token(options.name, options.token)?, options.ttl), options.connection)
        }
        Command::Status(options) => (Action::Status(plan::status(&options)?), options.connection),
        Command::Doctor(connection) => (Action::Doctor, connection),
        Command::Completions(options) => return Ok(Request::Print(completions(options.shell.into()))),
    };
    let (flags, config) = plan::connection(cli.connection, connection);
    Ok(Request::OnRedis { action: Box::new(action), flags: Box::new(flags), config })
}
