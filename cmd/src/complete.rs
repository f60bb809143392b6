//! Tab completion, in the protocol that kubectl speaks to `kubectl_complete-solr`.

use std::time::Duration;

use anyhow::Result;
use clap::{Arg, Command, CommandFactory, FromArgMatches};
use kube::ResourceExt;
use solrcloud_core::cloud::names::Names;
use solrcloud_core::rollout::plan::rule::Rule;

use crate::cli::Cli;
use crate::cluster::{Cloud, Connection, Session};
use crate::diagnose::explain::all_codes;
use crate::output;

const PATIENCE: Duration = Duration::from_secs(2);
const NO_FILES: &str = ":4";

pub async fn run(words: &[String]) -> Result<()> {
    let (typed, before) = words.split_last().map_or(("", words), |(last, before)| (last.as_str(), before));
    let mut root = Cli::command();
    root.build();
    let (mut command, mut positionals, mut awaits) = (&root, Vec::new(), None);
    for word in before {
        if awaits.take().is_some() {
        } else if word.starts_with('-') {
            awaits = flag(command, word).filter(|arg| arg.get_action().takes_values() && !arg.is_require_equals_set());
        } else if let Some(deeper) = command.find_subcommand(word) {
            command = deeper;
        } else {
            positionals.push(word.as_str());
        }
    }
    let (awaits, typed) = match typed.split_once('=').filter(|_| typed.starts_with("--")) {
        Some((name, value)) => (flag(command, name), value),
        None => (awaits, typed),
    };
    let repeated =
        || command.get_positionals().last().filter(|arg| matches!(arg.get_action(), clap::ArgAction::Append));
    let described = |name: &str, help: Option<&clap::builder::StyledStr>| {
        format!("{name}\t{}", help.map(ToString::to_string).unwrap_or_default())
    };
    let candidates = match awaits.or(command.get_positionals().nth(positionals.len())).or_else(repeated) {
        _ if awaits.is_none() && typed.starts_with('-') => command
            .get_arguments()
            .filter_map(|arg| Some(described(&format!("--{}", arg.get_long()?), arg.get_help())))
            .collect(),
        Some(arg)
            if arg.get_value_names().is_some_and(|names| names.iter().any(|name| name == "FILE" || name == "DIR")) =>
        {
            return output::lines([":0"]);
        }
        Some(arg) => tokio::time::timeout(PATIENCE, values(arg, before, positionals.first().copied()))
            .await
            .ok()
            .and_then(Result::ok)
            .unwrap_or_default(),
        None => command
            .get_subcommands()
            .filter(|sub| !sub.is_hide_set())
            .map(|sub| described(sub.get_name(), sub.get_about()))
            .collect(),
    };
    let matching = candidates.iter().map(String::as_str).filter(|candidate| candidate.starts_with(typed));
    output::raw(&matching.chain([NO_FILES]).map(|line| format!("{line}\n")).collect::<String>())
}

fn flag<'a>(command: &'a Command, word: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|arg| {
        word.strip_prefix("--").is_some_and(|long| arg.get_long() == Some(long))
            || arg.get_short().is_some_and(|short| word == format!("-{short}"))
    })
}

async fn values(arg: &Arg, before: &[String], first: Option<&str>) -> Result<Vec<String>> {
    let words = std::iter::once("solr").chain(before.iter().map(String::as_str));
    let connection = Connection::from_arg_matches(&Cli::command().ignore_errors(true).try_get_matches_from(words)?)
        .unwrap_or_default();
    let clouds = async || Session::open(&connection).await?.clouds(false, None).await;
    Ok(match arg.get_id().as_str() {
        "name" => clouds().await?.iter().map(ResourceExt::name_any).collect(),
        "pod" | "pods" | "from" | "to" => {
            let clouds = clouds().await?.into_iter().filter_map(|stored| Cloud::parse(&stored).ok());
            let is_meant = |names: &Names| {
                first.is_none_or(|first| first.ends_with(&names.cloud) || names.ordinal(first).is_some())
            };
            let pods = |(names, count): (Names, usize)| (0..count).map(move |ordinal| names.part(ordinal));
            clouds
                .map(|cloud| (Names::of(&cloud), cloud.spec.pod_count()))
                .filter(|(names, _)| is_meant(names))
                .flat_map(pods)
                .collect()
        }
        "namespace" => Session::open(&connection)
            .await?
            .clouds(true, None)
            .await?
            .iter()
            .filter_map(ResourceExt::namespace)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect(),
        "context" => connection
            .kubeconfig
            .as_ref()
            .map_or_else(kube::config::Kubeconfig::read, kube::config::Kubeconfig::read_from)?
            .contexts
            .into_iter()
            .map(|context| context.name)
            .collect(),
        "code" => all_codes().iter().map(ToString::to_string).collect(),
        "rule" | "waive" => Rule::waivable().map(|rule| rule.to_string()).collect(),
        _ => arg.get_possible_values().iter().map(|value| value.get_name().into()).collect(),
    })
}
