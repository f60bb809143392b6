//! What is wrong in ZooKeeper's data.

use futures::future::{OptionFuture, join_all};
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use solrcloud_core::cloud::endpoints::endpoints;
use solrcloud_core::cloud::layout::Layout;
use solrcloud_core::cloud::pod;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::finding::Finding;
use solrcloud_core::solr_state::solr_view::Health;

use crate::cloud_view::CloudView;
use crate::cluster::{Cloud, logs};
use crate::diagnose::findings::evidence::RECENT_SECONDS;
use crate::diagnose::findings::evidence::replicas::{
    down_but_loaded, leader_folder, unregistered_leader, waiting_for_their_leader, wrongly_down,
};
use crate::diagnose::findings::evidence::solr::{
    dropped_from_live_nodes, is_sign_of_lost_data, lost_data, wrong_settings,
};

const MOST_SHARDS: usize = 8;

pub(super) async fn data_loss(cloud: &Cloud, snapshot: &Snapshot) -> Option<Finding> {
    for pod in snapshot.zookeeper_pods().filter(|_| snapshot.solr.cluster.is_err()).map(ResourceExt::name_any) {
        if !logs::recent(cloud, &pod, RECENT_SECONDS, is_sign_of_lost_data).await.is_empty() {
            return Some(lost_data(&pod));
        }
    }
    None
}

pub(super) async fn dropped_node(cloud: &Cloud, snapshot: &Snapshot) -> Option<Finding> {
    let was_ready =
        |pod: &&Pod| pod::why_unready(pod).is_some() && snapshot.solr.disconnected.contains(&pod.name_any());
    let pod = snapshot.solr_pods().into_values().find(was_ready)?.name_any();
    let error = cloud.privileged(snapshot).await.ok()?.on(&pod).ok()?.health_error().await?;
    dropped_from_live_nodes(&pod, &error, snapshot)
}

pub(super) async fn lost_leader_entry(cloud: &Cloud, layout: &Layout<'_>, snapshot: &Snapshot) -> Option<Finding> {
    let shards: Vec<_> = waiting_for_their_leader(layout).take(MOST_SHARDS).collect();
    shards.first()?;
    let admin = cloud.privileged(snapshot).await.ok()?;
    let folders = join_all(shards.iter().map(async |view| admin.files_in(&leader_folder(view)).await)).await;
    let (view, _) = shards.iter().zip(folders).find(|(_, files)| files.as_ref().is_ok_and(|it| it.is_empty()))?;
    unregistered_leader(layout, view, &snapshot.names())
}

pub(super) async fn stale_state(cloud: &Cloud, layout: &Layout<'_>, snapshot: &Snapshot) -> Option<Finding> {
    let placed = *down_but_loaded(layout, snapshot).first()?;
    let pod = endpoints(snapshot).into_iter().find(|it| it.pod == layout.place_of(placed))?;
    let is_settled = cloud.solr(snapshot).await.ok()?.health(&pod).await? == Health::Settled;
    is_settled.then(|| wrongly_down(layout, placed, &snapshot.names()))
}

pub(super) async fn settings(cloud: &Cloud, cloud_view: &CloudView) -> Vec<Finding> {
    let snapshot = &cloud_view.snapshot;
    let is_worth_asking = snapshot.solr.cluster.is_ok() && cloud_view.degradation().is_some();
    let Some(Ok(admin)) = OptionFuture::from(is_worth_asking.then(|| cloud.privileged(snapshot))).await else {
        return Vec::new();
    };
    let only_properties = [("includeAll", "false"), ("clusterProperties", "true")];
    let (status, config_sets) =
        futures::join!(admin.collections("CLUSTERSTATUS", &only_properties), admin.config_sets());
    let status = status.unwrap_or_default();
    wrong_settings(snapshot, status["cluster"]["properties"]["urlScheme"].as_str(), config_sets.ok().as_deref())
}
