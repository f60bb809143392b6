//! The Job's steps of a split.
//!
//! Solr's split harms writes in two ways. The pod with the new leaders refuses most that clients send to it, so it leaves
//! the Service. And when the new shards become active, they refuse what their parent is just passing on. So the Job
//! watches for that moment, and at once sends those writes again.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use futures::future::try_join_all;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use solrcloud_client::admin::Admin;
use solrcloud_client::cores::Core;
use solrcloud_client::solr::SolrError;
use solrcloud_core::cloud::endpoints::endpoints;
use solrcloud_core::cloud::layout::Layout;
use solrcloud_core::cloud::names::SERVING_LABEL;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::reshape::record::{Phase, Reshape};
use solrcloud_core::reshape::room;
use solrcloud_core::reshape::split::{Standing, children_of, orders_to_spread, pods_to_leave, standing};
use solrcloud_core::solr_state::cluster_state::ReplicaState::{Active, Recovering};
use solrcloud_core::solr_state::cluster_state::{Replica, ShardState};
use solrcloud_core::support::json::{digest, text};
use solrcloud_core::support::text::{excerpt, some_of};

use super::compare::Sides;
use super::halves::Halves;
use super::worker::Worker;
use crate::change::opened::Opened;
use crate::change::wait::until;
use crate::cluster::Cloud;
use crate::cluster::in_pod::InPod;
use crate::exit::Unfinished;
use crate::output::Output;
use crate::replicas::moving::{Waiting, submit};
use crate::replicas::propose_moves::MoveRequest;

const LOOK: Duration = Duration::from_millis(100);
/// The task's state costs the overseer more than the cluster's.
const LOOKS_FOR_THE_TASK: usize = 20;
const LONGEST_DOWN: Duration = Duration::from_secs(900);
const LEAVING_TIME: Duration = Duration::from_secs(30);
/// As long as before a restart.
const DRAINING_TIME: Duration = Duration::from_secs(8);

struct Split<'a> {
    worker: &'a Worker,
    collection: &'a str,
    shard: &'a str,
    children: [String; 2],
    task: String,
}

pub async fn go_on(worker: &Worker, shard: &str) -> Result<()> {
    let record = worker.record();
    let task = format!("kubectl-solr-split-{}", digest(record.subject()));
    let split = Split { worker, collection: &record.collection, shard, children: children_of(shard), task };
    match record.phase {
        Phase::Starting => split.begin().await,
        Phase::Splitting => split.watch().await,
        Phase::Proving => {
            let halves = split.halves().await?;
            halves.noting_deletes(split.prove(&halves)).await
        }
        _ => split.tidy().await,
    }
}

impl Split<'_> {
    async fn opened(&self) -> Result<Opened> {
        Opened::with(self.worker.cloud.clone()).await
    }

    fn leaders(&self, opened: &Opened, shards: &[&str]) -> Result<Vec<Core>> {
        let layout = Layout::of(opened.cloud_view.cloud_state());
        let leader = |name: &&str| {
            let view = layout.shards.iter().find(|it| it.shard.collection == self.collection && it.shard.name == *name);
            opened.leader_of(
                &layout,
                view.with_context(|| Unfinished::Stalled(format!("{}/{name} is gone", self.collection)))?,
            )
        };
        shards.iter().map(leader).collect()
    }

    async fn begin(&self) -> Result<()> {
        let opened = self.worker.turn(&[self.collection]).await?;
        let layout = Layout::of(opened.cloud_view.cloud_state());
        let view = layout.searched().find(|it| it.shard.collection == self.collection && it.shard.name == self.shard);
        let view = view.with_context(|| Unfinished::Stalled(format!("The shard {} is gone", self.shard)))?;
        if let Some(why) = room::refusal(&layout, room::for_a_split(&layout, view).as_ref()) {
            bail!("The new shards may not fit: {why}");
        }
        // A new replica copies the leader's last commit, and Solr takes one with no time for an empty index.
        opened.admin.make_copyable(opened.cloud_view.cloud_state(), self.collection, self.shard).await?;
        if !self.worker.record().allows_refused_writes {
            let leaving = pods_to_leave(&layout, view)
                .map_err(|why| Unfinished::Stalled(format!("It has not begun, because {why}")))?;
            if leaving != self.worker.record().out_of_service || !self.worker.has_drained.get() {
                return self.leave_the_service(leaving).await;
            }
        }
        drop(opened.admin.collections("DELETESTATUS", &[("requestid", &self.task)]).await);
        let _unbroken = self.worker.unbroken.lock().await;
        self.worker.enter(Phase::Splitting).await?;
        let call = [("collection", self.collection), ("shard", self.shard), ("async", &self.task)];
        Ok(opened.admin.collections("SPLITSHARD", &call).await.map(drop)?)
    }

    /// The controller takes them out. The next call of `begin` sees whether they are still the right ones.
    async fn leave_the_service(&self, pods: Vec<String>) -> Result<()> {
        let cloud = &self.worker.cloud;
        self.return_to_the_service().await?;
        self.worker.note(|it| it.out_of_service.clone_from(&pods));
        let leave = async {
            self.worker.store().await?;
            let is_out = |it: &&Pod| it.labels().get(SERVING_LABEL).is_some_and(|serves| serves == "false");
            let are_out = |it: &Snapshot| {
                it.solr_pods().into_values().filter(is_out).filter(|it| pods.contains(&it.name_any())).count()
                    == pods.len()
            };
            let seen = until(LEAVING_TIME, async || cloud.kubernetes(false).await, are_out).await?;
            ensure!(are_out(&seen), "The controller does not take {} out of the Service", some_of(&pods));
            try_join_all(pods.iter().map(async |name| InPod { cloud, name }.set_draining(true).await)).await?;
            tokio::time::sleep(DRAINING_TIME).await;
            self.worker.has_drained.set(true);
            Ok(())
        };
        let _unbroken = self.worker.unbroken.lock().await;
        match leave.await {
            Err(error) => self.return_to_the_service().await.and(Err(error)),
            done => done,
        }
    }

    async fn return_to_the_service(&self) -> Result<()> {
        return_to_the_service(&self.worker.cloud, &self.worker.record()).await?;
        self.worker.note(|it| it.out_of_service.clear());
        Ok(())
    }

    /// None while it runs. Else Solr's last word on it.
    async fn ended_task(&self, admin: &Admin) -> Result<Option<String>> {
        match admin.collections("REQUESTSTATUS", &[("requestid", &self.task)]).await {
            Ok(reply) if ["submitted", "running"].contains(&text(&reply["status"]["state"])) => Ok(None),
            Ok(_) => Ok(Some("A pod or a leader was lost meanwhile.".into())),
            Err(SolrError::Refused { status: 200, message }) => Ok(Some(format!("Solr says: {message}"))),
            Err(error) => Err(error.into()),
        }
    }

    async fn watch(&self) -> Result<()> {
        let admin = self.opened().await?.admin;
        let (mut ended, mut has_seen_it_build, mut all_up_at) = (None, false, Instant::now());
        let mut prepared = None;
        for look in 0.. {
            if look % LOOKS_FOR_THE_TASK == 0 {
                ended = self.ended_task(&admin).await?;
                self.worker.note(|it| (it.waits, it.retrying_since) = (None, None));
            }
            let state = admin.solr.collection_status(&admin.via, self.collection).await?;
            let children: Vec<_> = state.shards.iter().filter(|shard| self.children.contains(&shard.name)).collect();
            match standing(&children.iter().map(|shard| shard.state).collect::<Vec<_>>(), ended.is_none()) {
                Standing::Building => {
                    let is_down = |it: &&Replica| {
                        !state.live_nodes.contains(&it.node) || ![Active, Recovering].contains(&it.state)
                    };
                    match children.iter().flat_map(|shard| &shard.replicas).find(is_down).filter(|_| ended.is_some()) {
                        Some(down) if all_up_at.elapsed() > LONGEST_DOWN => {
                            self.return_to_the_service().await?;
                            bail!(Unfinished::Stalled(format!(
                                "Solr waits for {} on {}, which does not come up",
                                down.core, down.node
                            )));
                        }
                        Some(_) => {}
                        None => all_up_at = Instant::now(),
                    }
                    // At the flip, every moment counts.
                    if prepared.is_none()
                        && children.iter().filter(|it| it.replicas.iter().any(|it| it.leader)).count() == 2
                        && look % LOOKS_FOR_THE_TASK == 0
                    {
                        prepared = self.halves().await.ok();
                    }
                    has_seen_it_build = true;
                    tokio::time::sleep(LOOK).await;
                }
                Standing::Flipped => {
                    let leads = |core: &Core| state.replicas().any(|it| it.leader && it.core == core.name);
                    prepared = prepared.filter(|it: &Halves| it.sides.cores.iter().flatten().all(leads));
                    break;
                }
                Standing::Failed => {
                    let serves = state.shards.iter().any(|it| it.name == self.shard && it.state == ShardState::Active);
                    ensure!(
                        serves,
                        Unfinished::Stalled(format!("Neither {} nor its new shards are active", self.shard))
                    );
                    for child in children {
                        admin
                            .collections("DELETESHARD", &[("collection", self.collection), ("shard", &child.name)])
                            .await?;
                    }
                    drop(admin.collections("DELETESTATUS", &[("requestid", &self.task)]).await);
                    self.return_to_the_service().await?;
                    self.worker.note(|it| it.phase = Phase::Starting);
                    let why = ended.unwrap_or_default();
                    bail!(Unfinished::Stalled(format!(
                        "Solr's split has failed. {} still serves, and nothing is left over. {why}",
                        self.shard
                    )));
                }
            }
        }
        let halves = match prepared {
            Some(halves) => halves,
            None => self.halves().await?,
        };
        let mend_and_prove = async {
            let resent = halves.resend_last_writes(self.collection, has_seen_it_build).await?;
            self.worker.note(|it| (it.resent, it.unsure) = (it.resent + resent.writes, resent.unsure));
            self.return_to_the_service().await?;
            self.worker.enter(Phase::Proving).await?;
            self.prove(&halves).await
        };
        halves.noting_deletes(mend_and_prove).await
    }

    async fn halves(&self) -> Result<Halves> {
        let opened = self.opened().await?;
        let cores =
            [self.leaders(&opened, &[self.shard])?, self.leaders(&opened, &[&self.children[0], &self.children[1]])?];
        Ok(Halves::new(Sides { key: cores[0][0].schema().await?.key, cores }))
    }

    async fn prove(&self, halves: &Halves) -> Result<()> {
        let wrong = halves.wrong_ids(&self.worker.record().unsure, |done, all| self.worker.count(done, all)).await?;
        let wrong = some_of(wrong.iter().map(|id| excerpt(id)));
        ensure!(
            wrong.is_empty(),
            Unfinished::Stalled(format!(
                "The new shards serve, but they differ from {} in these ids: {wrong}. A client may have deleted them just now. {0} is \
                 kept, so that you can check",
                self.shard
            ))
        );
        self.worker.enter(Phase::Tidying).await
    }

    async fn tidy(&self) -> Result<()> {
        let opened = self.worker.turn(&[self.collection]).await?;
        let (admin, layout) = (&opened.admin, Layout::of(opened.cloud_view.cloud_state()));
        let all = || layout.shards.iter().filter(|view| view.shard.collection == self.collection);
        if all().any(|view| view.shard.name == self.shard) {
            admin.collections("DELETESHARD", &[("collection", self.collection), ("shard", self.shard)]).await?;
            return Ok(());
        }
        drop(admin.collections("DELETESTATUS", &[("requestid", &self.task)]).await);
        let orders = orders_to_spread(
            &layout,
            &all().filter(|view| self.children.contains(&view.shard.name)).collect::<Vec<_>>(),
        );
        if orders.is_empty() {
            return self.worker.enter(Phase::Split).await;
        }
        let request = MoveRequest::Orders { orders, warning: None, outcome: "The replicas have moved.".into() };
        submit(&opened.cloud, &opened.cloud_view, &request, &Waiting::agreed(Output::default())).await
    }
}

/// A pod that has restarted since does not drain any more.
pub async fn return_to_the_service(cloud: &Cloud, record: &Reshape) -> Result<()> {
    let running = endpoints(&cloud.kubernetes(false).await?);
    for name in record.out_of_service.iter().filter(|name| running.iter().any(|it| it.pod == **name)) {
        InPod { cloud, name }.set_draining(false).await?;
    }
    Ok(())
}
