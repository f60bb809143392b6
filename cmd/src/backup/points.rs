//! Finds the points of a backup, from its SolrBackup or from the repository alone.

use anyhow::{Context, Result, anyhow, ensure};
use kube::ResourceExt;
use solrcloud_client::admin::Admin;
use solrcloud_core::backup::choice::{self, Source};
use solrcloud_core::backup::place::Place;
use solrcloud_core::backup::point::Point;
use solrcloud_core::backup::series::Owner;
use solrcloud_core::cloud::endpoints::{answering_endpoint, endpoints};
use solrcloud_core::cloud::snapshot::Snapshot;

use crate::cloud_view::CloudView;
use crate::cluster::Cloud;

#[derive(clap::Args, Clone, Default)]
pub struct Whereabouts {
    /// One of the cloud's backupRepositories [default: the SolrBackup's, or the only one]
    #[arg(long, value_name = "NAME")]
    pub repository: Option<String>,
    /// The folder in the repository [default: the SolrBackup's, or the usual one]
    #[arg(long, value_name = "FOLDER")]
    pub location: Option<String>,
}

/// What to look for.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub at: &'a Whereabouts,
    /// With none, every collection.
    pub collections: &'a [String],
    /// Whether to look for series that the SolrBackup does not know of. Solr logs an error for each miss.
    pub in_all_clouds: bool,
}

/// Calls the pod that has given Solr's state, as the user who only looks.
pub async fn reader(cloud: &Cloud, cloud_view: &CloudView) -> Result<Admin> {
    let snapshot = &cloud_view.snapshot;
    let via = answering_endpoint(snapshot)
        .with_context(|| format!("only Solr can read its repositories. {}", cloud_view.health().1))?;
    Ok(Admin { solr: cloud.solr(snapshot).await?, via, pods: endpoints(snapshot) })
}

/// Every cloud's points in one backup.
pub async fn of_backup(
    solr: &Admin,
    snapshot: &Snapshot,
    name: &str,
    search: Search<'_>,
) -> Result<(Place, Vec<Point>)> {
    let backup = snapshot.objects.backups.iter().find(|backup| backup.name_any() == name);
    let place =
        Place::of_backup_or(snapshot.spec(), backup, search.at.repository.as_deref(), search.at.location.as_deref());
    let place = place.map_err(|why| anyhow!(why))?;
    // What a SolrBackup knows is about its own place.
    let backup = backup.filter(|backup| Place::of_backup(snapshot.spec(), backup).as_ref() == Ok(&place));
    let points = solr.all_points(&place, name, backup, search.collections, search.in_all_clouds).await;
    let mut points = points.with_context(|| format!("cannot read the repository {}", place.repository))?;
    points.sort_by(|a, b| (&a.collection, a.time).cmp(&(&b.collection, b.time)));
    Ok((place, points))
}

/// The points that a restore takes from.
pub async fn to_restore(
    solr: &Admin,
    snapshot: &Snapshot,
    name: &str,
    search: Search<'_>,
    from: Option<&str>,
) -> Result<(Place, Source)> {
    let (place, points) = of_backup(solr, snapshot, name, Search { in_all_clouds: from.is_some(), ..search }).await?;
    ensure!(
        !points.is_empty(),
        "the backup {name} has {} in {} of the repository {}; `{} --backup {name} --all-clouds` shows what is there",
        search.collections.first().map_or("nothing".into(), |name| format!("no point of {name}")),
        place.location(),
        place.repository,
        snapshot.names().command("backup list")
    );
    let us = Owner::of(&snapshot.cloud);
    let source = choice::to_restore(points, &us, from).map_err(|why| {
        anyhow!("nothing is taken from the backup {name}. {}", why.explain(from.unwrap_or(&us.name), "--from"))
    })?;
    Ok((place, source))
}

/// The backup that is named, or else every SolrBackup of the cloud, or else the cloud's own name.
pub fn backup_names(snapshot: &Snapshot, named: Option<String>) -> Vec<String> {
    let all = || snapshot.objects.backups.iter().map(ResourceExt::name_any).collect();
    let names: Vec<String> = named.map_or_else(all, |name| vec![name]);
    if names.is_empty() { vec![snapshot.names().cloud] } else { names }
}

/// One restore point, with what it takes to restore it.
#[derive(Clone, Debug, PartialEq)]
pub struct PointRow {
    pub backup: String,
    pub place: Place,
    pub point: Point,
}

/// The points of one backup or of all, and why some could not be listed.
pub async fn of_backups(
    cloud: &Cloud,
    cloud_view: &CloudView,
    backup: Option<String>,
    search: Search<'_>,
) -> Result<(Vec<PointRow>, Option<anyhow::Error>)> {
    let (snapshot, solr) = (&cloud_view.snapshot, reader(cloud, cloud_view).await?);
    let (mut rows, mut failure) = (Vec::new(), None);
    for backup in backup_names(snapshot, backup) {
        match of_backup(&solr, snapshot, &backup, search).await {
            Ok((place, points)) => {
                rows.extend(points.into_iter().map(|point| PointRow {
                    backup: backup.clone(),
                    place: place.clone(),
                    point,
                }));
            }
            // One broken repository must not hide the points in another.
            Err(error) => failure = Some(error.context(format!("cannot list the backup {backup}"))),
        }
    }
    Ok((rows, failure))
}

/// The cloud that has made the point, with the id that `--from` takes.
pub fn whose(point: &Point, snapshot: &Snapshot) -> String {
    match point.owner() {
        None => choice::UNKNOWN.into(),
        Some(owner) if owner.id == Owner::of(&snapshot.cloud).id => "this one".into(),
        Some(owner) => format!("{} ({})", owner.id, owner.name),
    }
}

pub fn documents(point: &Point) -> String {
    point.documents().map_or("?".into(), |documents| documents.to_string())
}

/// As `-o json` shows a point.
pub fn as_json(point: &Point) -> serde_json::Value {
    serde_json::json!({
        "collection": point.collection,
        "series": point.series,
        "id": point.id,
        "time": point.time,
        "sizeBytes": point.size_bytes,
        "documents": point.documents(),
        "solrVersion": point.solr_version,
        "luceneVersion": point.lucene_version,
        "configSet": point.config_set,
        "cloud": point.owner(),
        "scheduled": point.record.as_ref().map(|record| record.scheduled),
    })
}
