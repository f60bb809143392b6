//! Whether our CRDs may replace those that the cluster has.

use anyhow::{Result, ensure};
use k8s_openapi::api::apps::v1::{Deployment, StatefulSet};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ListParams;
use kube::{Api, ResourceExt};
use solrcloud_core::cloud::snapshot::owner;
use solrcloud_core::cloud::{apache, names};
use solrcloud_crd::{OWNER_ANNOTATION, OWNER_NAME};

use crate::cluster::{Cloud, Session};

pub const CRD: &str = "solrclouds.solr.apache.org";
const OTHER_CRDS: [&str; 2] = ["solrbackups.solr.apache.org", "solrprometheusexporters.solr.apache.org"];
const STEPS: &str = "To take over the Apache operator's clouds, with no pod restarted:
  1. Wait until `kubectl solr status` shows no running operation in any cloud.
  2. Scale that operator's Deployment to 0. Keep its CRD, and keep the ZooKeeper operator running.
  3. Run `kubectl solr install --image IMAGE --adopt`.";

pub async fn ensure_no_obstacle(session: &Session, may_adopt: bool) -> Result<()> {
    let crds = Api::<CustomResourceDefinition>::all(session.client.clone());
    let is_foreign = async |name: &str| {
        let existing = session.call(crds.get_opt(name)).await?;
        anyhow::Ok(
            existing.is_some_and(|crd| crd.annotations().get(OWNER_ANNOTATION).is_none_or(|owner| owner != OWNER_NAME)),
        )
    };
    // An earlier release has adopted the clouds, and left that operator's other CRDs.
    if !is_foreign(CRD).await? && (is_foreign(OTHER_CRDS[0]).await? || is_foreign(OTHER_CRDS[1]).await?) {
        let running = running_operators(session).await?;
        ensure!(
            running.is_empty(),
            "the SolrBackup or SolrPrometheusExporter CRD is not ours, and nothing was changed: {}. Stop it first",
            running.join("; ")
        );
    }
    if is_foreign(CRD).await? {
        let obstacles = obstacles(session).await?;
        let found = if obstacles.is_empty() {
            "Steps 1 and 2 are done.".into()
        } else {
            format!("Not yet:\n  {}", obstacles.join("\n  "))
        };
        ensure!(
            may_adopt && obstacles.is_empty(),
            "this cluster has a SolrCloud CRD that is not ours, and nothing was changed.\n\n{STEPS}\n\n{found}"
        );
    }
    Ok(())
}

async fn running_operators(session: &Session) -> Result<Vec<String>> {
    let (deployments, labelled) =
        (Api::<Deployment>::all(session.client.clone()), ListParams::default().labels("control-plane=solr-operator"));
    let leases = session.call(session.leases(names::apache::LEASE)).await?;
    let operators = session.call(deployments.list(&labelled)).await?.items;
    // It can run without leader election, and then holds no Lease.
    let is_running =
        |operator: &&Deployment| operator.status.as_ref().and_then(|status| status.replicas).unwrap_or(0) > 0;
    let running = leases
        .iter()
        .map(ResourceExt::namespace)
        .chain(operators.iter().filter(is_running).map(ResourceExt::namespace));
    let running: std::collections::BTreeSet<String> = running.flatten().collect();
    Ok(running.iter().map(|namespace| format!("the Apache operator is running in namespace {namespace}")).collect())
}

/// What must end before the Apache operator's clouds can be taken over.
async fn obstacles(session: &Session) -> Result<Vec<String>> {
    let labelled = ListParams::default().labels(&format!("{}={}", names::TECHNOLOGY_LABEL, names::SOLR));
    let sets = session.call(Api::<StatefulSet>::all(session.client.clone()).list(&labelled)).await?.items;
    let busy = sets
        .iter()
        .filter_map(|set| Some(format!("{}/{}: {}", set.namespace()?, set.name_any(), apache::operation(set)?)));
    // An adopted StatefulSet keeps its template, so such an edit would pass for done.
    let clouds = session.clouds(true, None).await?;
    let unapplied = clouds.iter().filter_map(|stored| {
        let set = sets.iter().find(|set| owner(*set).is_some_and(|uid| stored.metadata.uid.as_ref() == Some(uid)))?;
        let field = apache::unapplied(&Cloud::parse(stored).ok()?.spec, set)?;
        let cloud = format!("{}/{}", stored.namespace()?, stored.name_any());
        Some(format!(
            "{cloud}: the Apache operator has not applied an edit of {field}; undo it, and make it afterwards"
        ))
    });
    Ok(running_operators(session).await?.into_iter().chain(busy).chain(unapplied).collect())
}
