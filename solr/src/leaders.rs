//! Carries out hand-offs. The steps are these, in this order:
//!
//! 1. `LinedUp`: Solr elects the next replica in the queue, so those before the successor are sent to the back.
//! 2. `Deposed`: with the leader's entry gone, the successor clears the leader and sleeps for 2.5 s. New writes wait,
//!    and running writes finish.
//! 3. `Rejoined`: the old leader gets REJOINLEADERELECTION only once it no longer sees itself as the leader. One that
//!    steps down earlier fails writes with HTTP 510, which is the fault of REBALANCELEADERS.
//! 4. `Deleted`: on an idle shard Solr would elect the old leader again, so a replica that must go anyway goes now. A
//!    pod that only restarts gets no hand-off there, and Solr elects the successor when it stops.
//! 5. `Elected`: every node must know the new leader before the old one goes away.
//!
//! Nothing is stored. A controller that dies after `Deposed` leaves a registered leader with no entry in the queue, and
//! the next one finishes from there.
//!
//! A TLOG successor that polls its leader during its own election leaves the shard with no leader until the poll times
//! out, as long as writes wait for a leader. So its hand-off begins just after it has fetched the index.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::future::join_all;
use solrcloud_core::cloud::cloud_state::CloudState;
use solrcloud_core::cloud::pod::Endpoint;
use solrcloud_core::operation::failure::{Failure, Failures};
use solrcloud_core::rollout::hand_off::leader_change::{Candidate, Cause, HandOff, Method, UNWRITTEN, idle_key};
use solrcloud_core::rollout::hand_off::peer_sync::{self, Forecast, Versions};
use solrcloud_core::solr_state::cluster_state::{ClusterState, ReplicaType};
use tokio::time::{Instant, sleep};

use super::elections::ElectionStore;
use super::solr::{Index, SolrClient, SolrError};

const POLL: Duration = Duration::from_millis(50);
/// Writes that found the old leader just before the state changed are still on their way through it.
const IN_FLIGHT_TIME: Duration = Duration::from_millis(300);
/// Every node must learn of the new leader before the old one goes away.
const SPREADING_TIME: Duration = Duration::from_millis(500);
const ELECTION_TIME: Duration = Duration::from_secs(30);
/// The old leader is elected again only after the successor's election and its own, of 2.5 s each.
const REELECTION_TIME: Duration = Duration::from_secs(5);
/// With Solr's default settings a TLOG follower copies a new commit at least every 22 s.
const FETCH_TIME: Duration = Duration::from_secs(25);
/// After a write as old as this, a shard need not be watched for another. It allows for clocks that differ.
const IDLE_SECONDS: i64 = 60;
const QUIET_TIME: Duration = Duration::from_secs(1);
const FETCH_POLL: Duration = Duration::from_millis(250);

/// A step that a hand-off has finished.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// The successor is next in the election queue.
    LinedUp,
    /// The leader's place in the queue is deleted, so the successor has begun its election.
    Deposed,
    /// The old leader knows that it no longer leads, and is back in the queue.
    Rejoined,
    /// The old leader's replica is deleted. This step is taken only on an idle shard.
    Deleted,
    /// The successor leads the shard.
    Elected,
}

/// What hand-offs can call.
pub struct Calls<'a> {
    /// The cloud's own Solr user.
    pub solr: &'a SolrClient,
    /// For the one call that the cloud's own user may lack the permission for.
    pub admin: Option<&'a SolrClient>,
    /// The session with ZooKeeper, if there is one.
    pub store: Option<&'a ElectionStore>,
    /// The pods in which Solr runs, stopping ones too.
    pub pods: &'a [Endpoint],
    /// Called after each step.
    pub on_step: &'a (dyn Fn(&HandOff, Step) + Sync),
}

/// Runs the hand-offs together so that they share one pause, notes their failures, and returns the outcome of each.
/// One that Solr would refuse for now has no outcome, and is due again at the next pass.
pub async fn execute<'h>(
    hand_offs: &'h [HandOff],
    cloud: &CloudState,
    calls: &Calls<'_>,
    failures: &mut Failures,
) -> Vec<(&'h HandOff, Result<(), String>)> {
    // One reading of a pod's view of a collection serves all the shards that it leads there. Each TLOG successor has its
    // own right moment, so it goes alone.
    let mut groups: BTreeMap<_, Vec<&HandOff>> = BTreeMap::new();
    for (it, forecast) in hand_offs.iter().zip(join_all(hand_offs.iter().map(|it| forecast(it, calls))).await) {
        // A refused successor goes into recovery, and could not take over when the leader stops.
        if forecast == Some(Forecast::RefusedForNow) {
            continue;
        }
        if forecast == Some(Forecast::Refused) && it.cause != Cause::ReplicaDeletion {
            Failure::record(
                failures,
                idle_key(&it.shard_name(), &it.leader.replica),
                UNWRITTEN.into(),
                jiff::Timestamp::now(),
            );
            continue;
        }
        let alone = tlog_successor(it).map(|_| &it.shard);
        groups.entry((it.leader_pod, &it.collection, alone)).or_default().push(it);
    }
    let run = |group: Vec<&'h HandOff>| async move {
        let outcomes = group.into_iter().map(|hand_off| (hand_off, Ok(()))).collect();
        let mut group = Group { outcomes, refused_while_idle: Vec::new() };
        if let Err(error) = group.run(cloud, calls).await {
            group.check(|_| Err(error.clone()));
        }
        group
    };
    let groups = join_all(groups.into_values().map(run)).await;
    for hand_off in groups.iter().flat_map(|group| &group.refused_while_idle) {
        Failure::record(
            failures,
            idle_key(&hand_off.shard_name(), &hand_off.leader.replica),
            String::new(),
            jiff::Timestamp::now(),
        );
    }
    let outcomes: Vec<_> = groups.into_iter().flat_map(|group| group.outcomes).collect();
    for (hand_off, outcome) in &outcomes {
        match outcome {
            Ok(()) => hand_off.forget_failures(failures),
            Err(error) => Failure::record(failures, hand_off.key(), error.clone(), jiff::Timestamp::now()),
        }
    }
    outcomes
}

/// The hand-offs of one collection from one pod. One that fails takes no further step.
struct Group<'h> {
    outcomes: Vec<(&'h HandOff, Result<(), String>)>,
    /// Those whose shard takes no writes, and whose old leader was elected again.
    refused_while_idle: Vec<&'h HandOff>,
}

impl<'h> Group<'h> {
    async fn run(&mut self, cloud: &CloudState, calls: &Calls<'_>) -> Result<(), String> {
        let Some(&(first, _)) = self.outcomes.first() else { return Ok(()) };
        let pod = calls.endpoint(&first.leader)?;
        let own_view = || async {
            calls.solr.collection_status(pod, &first.collection).await.map_err(|it| format!("{}: {it}", pod.pod))
        };

        self.each(|it| line_up(it, calls)).await;
        // The forecast is made again, because writes may have begun while the replicas were lined up.
        let has_no_writes = async |it: &HandOff| {
            is_idle(it, calls).await == Some(true)
                || (it.cause == Cause::ReplicaDeletion && forecast(it, calls).await == Some(Forecast::Refused))
        };
        let activity = join_all(self.open().map(async |it| (it, has_no_writes(it).await))).await;
        join_all(activity.iter().filter(|(_, is_idle)| !is_idle).map(|(it, _)| until_just_after_a_fetch(it, calls)))
            .await;
        let idle: Vec<_> = activity.into_iter().filter(|(_, is_idle)| *is_idle).map(|(it, _)| it).collect();
        // A leader that cannot be called must not be deposed: nobody could then tell it to step down.
        let before = own_view().await?;
        self.check(|it| match leader_in(&before, it) {
            Some(leader) if leader == it.leader.replica => Ok(()),
            None if it.cause == Cause::Unfinished => Ok(()),
            _ => Err("its leader has changed by itself".into()),
        });
        self.report(calls, Step::LinedUp);

        if first.method == Method::PauseWrites {
            self.each(|it| depose(it, calls)).await;
            self.report(calls, Step::Deposed);
            // Stepping down while its own view names it fails writes. But if it steps down after the successor's
            // 2.5 s of sleep, the pause is 5 s longer, and by default Solr waits only 4 s.
            let patience = if cloud.pods[first.leader_pod].waits_long_for_leaders { 4 } else { 2 };
            let is_cleared = |state: &ClusterState, it: &HandOff| leader_in(state, it) != Some(&it.leader.replica);
            self.wait(Duration::from_secs(patience), own_view, is_cleared).await;
            sleep(IN_FLIGHT_TIME).await;
        }
        self.each(|it| calls.rejoin(it, &it.leader)).await;
        self.report(calls, Step::Rejoined);
        let rejoined = Instant::now();

        // Solr elects no replica that has seen too few writes, while another is there that has. So on an idle shard the
        // old leader goes now, before the successor asks it. Any write that comes meanwhile waits for the election.
        self.each(|it| {
            let is_due = it.cause == Cause::ReplicaDeletion && idle.contains(&it);
            async move { if is_due { calls.delete_leader(it, pod).await } else { Ok(()) } }
        })
        .await;

        // The old leader's pod may stop at any moment now.
        let witness =
            first.followers.iter().find_map(|it| calls.endpoint(it).ok().filter(|_| it.is_fit)).unwrap_or(pod);
        let view =
            || async { calls.solr.collection_status(witness, &first.collection).await.map_err(|it| it.to_string()) };
        let is_elected = |state: &ClusterState, it: &HandOff| match leader_in(state, it) {
            Some(leader) if it.cause == Cause::Balance => it.followers.first().is_some_and(|to| to.replica == leader),
            Some(leader) => leader != it.leader.replica || it.cause == Cause::Unfinished,
            None => false,
        };
        let is_back = |state: &ClusterState, it: &HandOff| {
            leader_in(state, it) == Some(&it.leader.replica) && rejoined.elapsed() > REELECTION_TIME
        };
        let after = self.wait(ELECTION_TIME, view, |state, it| is_elected(state, it) || is_back(state, it)).await;
        let is_refused =
            |it: &&HandOff| after.as_ref().is_some_and(|state| !is_elected(state, it) && is_back(state, it));
        self.refused_while_idle = self.open().filter(|it| idle.contains(it)).filter(is_refused).collect();
        self.check(|it| match &after {
            Some(state) if is_elected(state, it) => Ok(()),
            Some(state) if is_back(state, it) => Err("Solr has elected the old leader again".into()),
            _ => Err(format!("Solr did not elect the successor within {} s", ELECTION_TIME.as_secs())),
        });
        self.report(calls, Step::Elected);
        if self.open().next().is_some() {
            sleep(SPREADING_TIME).await;
        }
        Ok(())
    }

    fn open(&self) -> impl Iterator<Item = &'h HandOff> {
        self.outcomes.iter().filter(|(_, outcome)| outcome.is_ok()).map(|(hand_off, _)| *hand_off)
    }

    fn check(&mut self, mut judge: impl FnMut(&HandOff) -> Result<(), String>) {
        self.outcomes.iter_mut().filter(|(_, outcome)| outcome.is_ok()).for_each(|(it, outcome)| *outcome = judge(it));
    }

    async fn each<F: Future<Output = Result<(), String>>>(&mut self, step: impl Fn(&'h HandOff) -> F) {
        let mut outcomes = join_all(self.open().map(step)).await.into_iter();
        self.check(|_| outcomes.next().unwrap_or(Ok(())));
    }

    fn report(&self, calls: &Calls, step: Step) {
        self.open().for_each(|hand_off| (calls.on_step)(hand_off, step));
    }

    /// Reads until `holds` for every shard or the time is up, and returns the last state that was read.
    async fn wait<F: Future<Output = Result<ClusterState, String>>>(
        &self,
        time: Duration,
        read: impl Fn() -> F,
        holds: impl Fn(&ClusterState, &HandOff) -> bool,
    ) -> Option<ClusterState> {
        let (deadline, mut last) = (Instant::now() + time, None);
        while self.open().next().is_some() && Instant::now() < deadline {
            let began = Instant::now();
            last = tokio::time::timeout_at(deadline, read()).await.ok().and_then(Result::ok).or(last);
            if last.as_ref().is_some_and(|state| self.open().all(|it| holds(state, it))) {
                break;
            }
            sleep(POLL.max(began.elapsed())).await;
        }
        last
    }
}

fn leader_in<'a>(state: &'a ClusterState, hand_off: &HandOff) -> Option<&'a str> {
    let shard = state.shards.iter().find(|it| it.name == hand_off.shard && it.collection == hand_off.collection)?;
    shard.replicas.iter().find(|replica| replica.leader).map(|replica| replica.name.as_str())
}

/// Sends to the back of the queue whoever stands before the successor.
async fn line_up(hand_off: &HandOff, calls: &Calls<'_>) -> Result<(), String> {
    let Some((successor, others)) = hand_off.followers.split_first().filter(|_| hand_off.cause != Cause::Unfinished)
    else {
        return Ok(());
    };
    let is_callable = |it: &&Candidate| calls.endpoint(it).is_ok();
    let mut to_the_back: Vec<&Candidate> = others.iter().filter(is_callable).collect();
    if hand_off.method == Method::PauseWrites {
        let queue = calls.store()?.queue(&hand_off.collection, &hand_off.shard).await?;
        let place = |it: &Candidate| queue.iter().position(|entry| entry.replica == it.replica);
        // With a password, one call to a follower proves that the leader's call will be allowed too.
        if place(successor).is_none() || calls.solr.access.credentials.is_some() {
            to_the_back.splice(0..0, Some(successor).filter(is_callable));
        } else {
            to_the_back.retain(|other| place(other).is_some() && place(other) < place(successor));
        }
    }
    for follower in to_the_back {
        let rejoined = calls.rejoin(hand_off, follower).await;
        // A replica that is down has no place in the queue to give up.
        if follower.is_fit {
            rejoined?;
        }
    }
    Ok(())
}

/// Deletes the leader's place in the queue, once the queue and the terms show that a fit replica is next.
async fn depose(hand_off: &HandOff, calls: &Calls<'_>) -> Result<(), String> {
    let (store, collection, shard) = (calls.store()?, &hand_off.collection, &hand_off.shard);
    let (queue, behind) = futures::try_join!(store.queue(collection, shard), store.behind(collection, shard))?;
    let Some(own) = queue.first().filter(|first| first.replica == hand_off.leader.replica) else {
        return match store.deposed_leader(collection, shard).await? {
            Some(deposed) if deposed == hand_off.leader.replica => Ok(()),
            _ => Err("ZooKeeper's election queue does not begin with its leader".into()),
        };
    };
    let next = queue.get(1).and_then(|next| hand_off.followers.iter().find(|it| it.replica == next.replica));
    match next {
        Some(next) if behind.contains(&next.replica) => Err(format!("the replica on {} is behind", next.place)),
        Some(next) if next.is_fit => store.remove_from_queue(own).await,
        _ => Err("no active replica is next in its election queue".into()),
    }
}

impl Calls<'_> {
    fn store(&self) -> Result<&ElectionStore, String> {
        self.store.ok_or_else(|| "ZooKeeper cannot be reached".into())
    }

    fn endpoint(&self, replica: &Candidate) -> Result<&Endpoint, String> {
        let found = self.pods.iter().find(|pod| pod.pod == replica.place);
        found.ok_or_else(|| format!("Solr is not running in {}", replica.place))
    }

    async fn index(&self, replica: &Candidate) -> Option<Index> {
        self.solr.index(self.endpoint(replica).ok()?, &replica.core).await
    }

    async fn versions(&self, replica: &Candidate) -> Option<Versions> {
        let reader = self.admin.unwrap_or(self.solr);
        reader.logged_versions(self.endpoint(replica).ok()?, &replica.core).await.map(Versions::new)
    }

    async fn delete_leader(&self, hand_off: &HandOff, via: &Endpoint) -> Result<(), String> {
        if let (Some(store), Some(successor)) = (self.store, hand_off.followers.first())
            && store.behind(&hand_off.collection, &hand_off.shard).await?.contains(&successor.replica)
        {
            return Err(format!("the replica on {} is behind", successor.place));
        }
        let deleted = self.solr.delete_replica(via, &hand_off.collection, &hand_off.shard, &hand_off.leader.replica);
        deleted.await.map_err(|error| error.to_string())?;
        (self.on_step)(hand_off, Step::Deleted);
        Ok(())
    }

    async fn rejoin(&self, hand_off: &HandOff, replica: &Candidate) -> Result<(), String> {
        let pod = self.endpoint(replica)?;
        let (collection, shard) = (&hand_off.collection, &hand_off.shard);
        let mut result = self.solr.rejoin_election(pod, collection, shard, &replica.replica, &replica.core).await;
        if let (Err(SolrError::Denied(_)), Some(admin)) = (&result, self.admin) {
            result = admin.rejoin_election(pod, collection, shard, &replica.replica, &replica.core).await;
        }
        result.map_err(|error| match error {
            SolrError::Denied(_) => {
                "the Solr user in the basic-auth Secret lacks the permission core-admin-edit".into()
            }
            other => format!("{}: {other}", pod.pod),
        })
    }
}

/// The successor, if it is a TLOG replica and there is time to wait for it.
fn tlog_successor(hand_off: &HandOff) -> Option<&Candidate> {
    let can_wait = !matches!(hand_off.cause, Cause::Unfinished | Cause::PodStopping);
    hand_off.followers.first().filter(|successor| successor.kind == ReplicaType::Tlog && can_wait)
}

/// A TLOG follower polls its leader for a new index. A poll that starts during the follower's own election waits for a
/// leader until it times out, and the election waits for the poll. The next poll is furthest away just after a fetch.
async fn until_just_after_a_fetch(hand_off: &HandOff, calls: &Calls<'_>) -> Option<()> {
    let successor = tlog_successor(hand_off)?;
    let (before, deadline) = (calls.index(successor).await?, Instant::now() + FETCH_TIME);
    while Instant::now() < deadline && calls.index(successor).await?.version == before.version {
        sleep(FETCH_POLL).await;
    }
    Some(())
}

/// Whether the leader has had no write for a moment, and the successor has as many documents.
async fn is_idle(hand_off: &HandOff, calls: &Calls<'_>) -> Option<bool> {
    let can_wait = !matches!(hand_off.cause, Cause::Unfinished | Cause::PodStopping);
    let successor = hand_off.followers.first().filter(|it| it.is_fit && can_wait)?;
    let before = calls.index(&hand_off.leader).await.filter(|index| index.current)?;
    calls.index(successor).await.filter(|index| index.num_docs == before.num_docs)?;
    if calls.versions(&hand_off.leader).await.is_none_or(|it| it.has_write_within(IDLE_SECONDS, jiff::Timestamp::now()))
    {
        sleep(QUIET_TIME).await;
    }
    calls.index(&hand_off.leader).await.map(|after| after.current && after.version == before.version)
}

/// None if a replica does not say.
async fn forecast(hand_off: &HandOff, calls: &Calls<'_>) -> Option<Forecast> {
    let successor = hand_off.followers.first().filter(|it| it.is_fit && hand_off.cause != Cause::Unfinished)?;
    let leaders = calls.versions(&hand_off.leader).await?;
    Some(peer_sync::forecast(&calls.versions(successor).await?, &leaders, jiff::Timestamp::now()))
}
