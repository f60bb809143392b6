use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use solrcloud_core::names::Names;
use solrcloud_core::solr::Depth;
use solrcloud_core::text::count;

use crate::cli::{Scope, Target};
use crate::cluster::{Cloud, Connection, Controller, NO_CONTROLLER, Session};
use crate::files;
use crate::output::{self, Output, length, local, paragraphs, table};
use crate::picture::{CloudRow, CollectionRow, Picture, PodRow};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kubectl solr status books\n  kubectl solr status -A -l team=search\n  kubectl solr status --report books.json"
)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    scope: Scope,
    /// Read a file from `kubectl solr report`, not a cluster
    #[arg(long, value_name = "FILE", conflicts_with_all = ["name", "all_namespaces", "selector"])]
    report: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub async fn run(args: Args, connection: &Connection) -> Result<()> {
    if let Some(path) = &args.report {
        let picture = Picture::of(files::report(path)?);
        return show(&picture, vec![format!("this is a report from {}", local(picture.snapshot.now))], args.output);
    }
    let session = Session::open(connection).await?;
    if args.target.name.is_some() {
        return one(&session.target(&args.target).await?, args.output).await;
    }
    match &session.clouds(args.scope.all_namespaces, args.scope.selector.as_deref()).await?[..] {
        [only] if !args.scope.all_namespaces && args.scope.selector.is_none() => {
            one(&session.cloud(Names::of(only)), args.output).await
        }
        clouds => {
            if clouds.is_empty() && !args.output.is_data() {
                let place = if args.scope.all_namespaces {
                    "any namespace".into()
                } else {
                    format!("namespace {}", session.namespace)
                };
                output::note(&format!("No SolrCloud found in {place}."));
            }
            list(&clouds.iter().map(CloudRow::of).collect::<Vec<_>>(), &args)
        }
    }
}

fn list(rows: &[CloudRow], args: &Args) -> Result<()> {
    let (skipped, is_wide) = (usize::from(!args.scope.all_namespaces), args.output.is_wide());
    let header: Vec<_> = CloudRow::HEADER.into_iter().chain(is_wide.then_some("ADDRESS")).skip(skipped).collect();
    let cells = |row: &CloudRow| row.cells().into_iter().chain(is_wide.then(|| row.address.clone())).skip(skipped);
    args.output.show(
        &json!({ "items": rows }),
        || table(&header, rows.iter().map(cells)),
        rows.iter().map(|row| full_name(&row.name)),
    )
}

fn full_name(cloud: &str) -> String {
    format!("solrcloud.solr.apache.org/{cloud}")
}

async fn one(cloud: &Cloud, output: Output) -> Result<()> {
    let (picture, controller) = futures::join!(cloud.picture(Depth::Glance), cloud.session.controller());
    let picture = picture?;
    let is_orphan = controller == Controller::Absent && !picture.snapshot.is_run_by_apache();
    show(
        &picture,
        is_orphan.then(|| format!("{NO_CONTROLLER}. The conditions may be old")).into_iter().collect(),
        output,
    )
}

fn show(picture: &Picture, mut warnings: Vec<String>, output: Output) -> Result<()> {
    warnings.extend(picture.warnings());
    let (names, (state, message), (health, _)) = (picture.snapshot.names(), picture.state(), picture.health());
    let data = json!({
        "name": names.cloud,
        "namespace": names.namespace,
        "state": state,
        "message": message,
        "health": health,
        "version": picture.version(),
        "runBy": if picture.snapshot.is_run_by_apache() { "apache-operator" } else { "kubectl-solr" },
        "zookeeper": picture.zookeeper(),
        "conditions": picture.conditions,
        "operation": picture.holding("Progressing").map(|work| json!({ "kind": work.reason, "message": work.message })),
        "nextRestart": picture.coming_restarts().first().map(|(time, _)| time),
        "pods": picture.pods,
        "collections": picture.collections,
        "solrError": picture.fleet().cluster.as_ref().err(),
        "warnings": warnings,
    });
    output.show(&data, || text(picture, &warnings, output.is_wide()), [full_name(&names.cloud)])
}

fn text(picture: &Picture, warnings: &[String], is_wide: bool) -> Vec<String> {
    let (snapshot, names, (state, message)) = (&picture.snapshot, picture.snapshot.names(), picture.state());
    let estimate = picture
        .progress()
        .filter(|_| state == "Progressing")
        .and(picture.estimate(picture.operation.plan.waves.len(), snapshot.now));
    let estimate = estimate.map(|time| format!(" (about {} left)", length(time))).unwrap_or_default();
    let apache = if snapshot.is_run_by_apache() { ", run by the Apache operator" } else { "" };
    let mut facts = vec![
        ("Cloud:", format!("{} in namespace {}{apache}", names.cloud, names.namespace)),
        ("State:", format!("{state}: {message}{estimate}")),
        ("Shards:", picture.health().1),
        ("Solr:", format!("{} on {}", picture.version(), count(picture.pods.len(), "pod"))),
        ("ZooKeeper:", picture.zookeeper()),
    ];
    facts.extend(
        picture.coming_restarts().into_iter().map(|(time, what)| ("Next restart:", format!("{}, {what}", local(time)))),
    );
    let conditions =
        picture.conditions.iter().filter(|it| is_wide || it.status != "False" || it.reason != "AsExpected");
    let conditions = conditions.map(|it| [&it.type_, &it.status, &it.reason, &it.message].map(String::clone));
    let pod = |pod: &PodRow| {
        let age = pod.created.map(|created| length(snapshot.now.duration_since(created))).unwrap_or_default();
        let wide = is_wide.then(|| [pod.kubernetes_node.clone(), pod.node.clone()]).into_iter().flatten();
        let first = [pod.name.clone(), pod.state.into(), pod.version.clone()];
        first.into_iter().chain(pod.counts()).chain([age]).chain(wide).chain([pod.remarks()])
    };
    let wide = if is_wide { &["NODE", "SOLR NODE", ""][..] } else { &[""] };
    paragraphs([
        table(&[], facts.into_iter().map(|(label, fact)| [label.into(), fact])),
        table(&["CONDITION", "STATUS", "REASON", "MESSAGE"], conditions),
        table(&[&["POD", "STATE", "VERSION", "ACTIVE", "LEADERS", "AGE"], wide].concat(), picture.pods.iter().map(pod)),
        table(&CollectionRow::HEADER, picture.collections.iter().map(CollectionRow::cells)),
        warnings.iter().map(|warning| format!("Warning: {warning}")).collect(),
    ])
}
