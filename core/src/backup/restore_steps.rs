//! The steps of one restore.
//!
//! ```text
//! a new collection   Copy, Check, Configure, Replicate, Publish
//! a verification     Copy, Check, CleanUp                                        in a scratch collection
//! an overwrite       Copy, Check, Overwrite, CheckOverwritten, Publish, CleanUp  the first two in a scratch collection
//! ```
//!
//! Solr restores one replica of each shard. The others are added once that one is known to be right.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use kube::ResourceExt;
use solrcloud_crd::{Damage, Restore, RestoreStep as At, RestoreWork};

use super::point::{Counts, Point};
use super::series::{first_target, half_made, is_scratch};
use super::steps::{Call, Step, task_of_restore};
use super::view::{BackupView, CoreIndex, Task};
use super::{orders, publish, room, verdict};
use crate::cloud::layout::{Layout, PlacedReplica, ShardView};
use crate::cloud::pod;
use crate::cloud::snapshot::Snapshot;
use crate::operation::deadline::still_for;
use crate::replicas::{ReplicaCounts, orders_to_add, place_lacking, pods_that_stay};
use crate::rollout::plan::words::dead_replica;
use crate::solr_state::cluster_state::{ReplicaType, ShardState};
use crate::support::json::digest;
use crate::support::text::{count, most_of, sentence, some_of};

/// Solr's state can trail the end of its task by this long.
const SETTLING_TIME: SignedDuration = SignedDuration::from_secs(10);
const ADDED_AT_ONCE: usize = 8;

/// What a step has come to on this pass.
pub(super) enum Outcome {
    /// With what it is doing.
    Stay(String),
    Next(At),
    Finished,
    Failed(Failure),
}

#[derive(Default)]
pub(super) struct Failure {
    pub message: String,
    /// A pod or the overseer went away meanwhile, so another try may succeed.
    pub was_interrupted: bool,
    pub damage: Option<Damage>,
}

fn failed(message: impl Into<String>) -> Outcome {
    Outcome::Failed(Failure { message: message.into(), ..Failure::default() })
}

/// One pass over one restore.
pub(super) struct Turn<'a> {
    pub snapshot: &'a Snapshot,
    pub layout: &'a Layout<'a>,
    pub restore: &'a Restore,
    pub work: &'a mut RestoreWork,
    pub steps: &'a mut Vec<Step>,
}

impl<'a> Turn<'a> {
    pub fn take(&mut self) -> Outcome {
        if self.layout.cloud().complete_state().is_err() {
            return Outcome::Stay("It waits until Solr's state can be read.".into());
        }
        if self.work.step == At::CleanUp {
            return self.clean_up();
        }
        let point = match self.view().restoring.get(&self.restore.id) {
            None => return Outcome::Stay("It reads the point from the repository.".into()),
            Some(Err(why)) => return failed(why),
            Some(Ok(point)) => point,
        };
        let outcome = match self.work.step {
            At::Copy | At::Overwrite => self.copy(point),
            At::Check => self.check(point),
            At::CheckOverwritten => self.check_overwritten(point),
            At::Configure => self.configure(point),
            At::Replicate => self.replicate(point),
            At::Publish | At::CleanUp => self.publish(point),
        };
        match outcome {
            // A step that lacks a reading waits for it. Only a check needs a state from after the step before it.
            Outcome::Next(next @ (At::Configure | At::Replicate | At::Publish)) => {
                self.work.step = next;
                self.take()
            }
            outcome => outcome,
        }
    }

    fn view(&self) -> &'a BackupView {
        &self.snapshot.inputs.backups
    }

    fn id_of(&self, step: At) -> String {
        task_of_restore(self.restore, self.work, step)
    }

    fn task(&self, step: At) -> Option<&'a Task> {
        self.view().tasks.get(&self.id_of(step))
    }

    fn call(&mut self, call: Call) {
        self.steps.push(call.under(self.id_of(self.work.step)));
    }

    fn first_target(&self) -> String {
        first_target(&self.restore.id, &self.restore.order)
    }

    fn shards(&self, collection: &str) -> Vec<&'a ShardView<'a>> {
        self.layout.shards.iter().filter(|view| view.shard.collection == collection).collect()
    }

    fn created(&self, collection: &str) -> Option<i64> {
        self.layout.cloud().settings.get(collection)?.created
    }

    fn processes(&self) -> String {
        let pods = self.snapshot.solr_pods().into_values().filter(|pod| !pod::is_terminating(pod));
        digest(format!("{:?}", pods.map(|pod| (pod.uid(), pod::restarts(pod).0)).collect::<Vec<_>>()))
    }

    /// A failure of Solr's own work, which the loss of a pod would explain too.
    fn unless_interrupted(&self, message: String, damage: Option<Damage>) -> Outcome {
        let was_interrupted = !self.work.processes.is_empty() && self.work.processes != self.processes();
        Outcome::Failed(Failure { message, was_interrupted, damage: damage.filter(|_| !was_interrupted) })
    }

    fn note(&mut self, note: String) {
        if !self.work.notes.contains(&note) {
            self.work.notes.push(note);
        }
    }

    fn copy(&mut self, point: &Point) -> Outcome {
        let (order, step) = (&self.restore.order, self.work.step);
        let (target, next) = match step {
            At::Overwrite => (order.collection.clone(), At::CheckOverwritten),
            _ => (self.first_target(), At::Check),
        };
        let copying = Outcome::Stay(format!("Solr is copying point {} into {target}.", point.id));
        let task = match self.task(step) {
            None => return copying,
            Some(Task::Refused(error)) => return failed(sentence(error)),
            // Someone has removed Solr's record of the task. What it has left decides.
            Some(Task::NotFound) if self.work.submitted => return Outcome::Next(next),
            Some(Task::NotFound) => return self.submit(point, target).unwrap_or(copying),
            Some(Task::Failed(error)) if error.contains("collection already exists") => return failed(sentence(error)),
            Some(task) => task,
        };
        self.work.submitted = true;
        self.work.created = self.work.created.or(self.created(&self.first_target()));
        match task {
            Task::Failed(error) if error.contains("untrusted") => failed(format!(
                "Solr does not trust a restored config set with <lib>. Add --config-set with one that exists. It says: {}",
                sentence(error)
            )),
            Task::Failed(error) => self.unless_interrupted(format!("Solr says: {}", sentence(error)), None),
            Task::Completed(_) => Outcome::Next(next),
            _ => copying,
        }
    }

    /// None once the task is on its way.
    fn submit(&mut self, point: &Point, target: String) -> Option<Outcome> {
        let (order, view) = (&self.restore.order, self.view());
        if let Some(why) = orders::refusal(self.layout, point, order) {
            return Some(failed(why));
        }
        let copies = |shard: &str| if is_scratch(&target) { 1 } else { room::replicas_of(point, shard) };
        if let Err(why) = room::reserve(&mut view.free_bytes.clone(), point, copies) {
            return Some(failed(why));
        }
        let parameters = match self.work.step {
            At::Overwrite => {
                let replicas = self.shards(&target).into_iter().flat_map(|view| view.replicas());
                let Some(indexes) = replicas.map(|it| view.cores.get(&it.replica.core)).collect::<Option<Vec<_>>>()
                else {
                    return Some(Outcome::Stay(format!("It reads the replicas of {target}.")));
                };
                let earlier = indexes.into_iter().filter(|index| index.is_restored());
                self.work.earlier_indexes = earlier.map(|index| index.folder.clone()).collect();
                Vec::new()
            }
            _ => match self.parameters_of_a_new_collection(point, &target) {
                Some(parameters) => parameters,
                None => return Some(Outcome::Stay("It waits for a pod that can take a replica.".into())),
            },
        };
        self.work.processes = self.processes();
        self.call(Call::Restore { order: order.clone(), collection: target, parameters });
        None
    }

    fn parameters_of_a_new_collection(&self, point: &Point, target: &str) -> Option<Vec<(String, String)>> {
        let (pods, is_scratch) = (pods_that_stay(self.layout), is_scratch(target));
        let names: Vec<_> = pods.iter().map(|pod| pod.name.as_str()).collect();
        let fit = room::fit_for(&names, &self.view().free_bytes, point, is_scratch);
        let nodes: Vec<_> =
            pods.iter().filter(|pod| fit.contains(&pod.name.as_str())).map(|it| it.node.as_str()).collect();
        let mut parameters = vec![("createNodeSet".into(), Some(nodes.join(",")).filter(|it| !it.is_empty())?)];
        let config_set = self.restore.order.config_set.clone().or(is_scratch.then(|| target.into()));
        parameters.extend(config_set.map(|name| ("collection.configName".into(), name)));
        // With no record, only Solr knows which replicas the collection had.
        if point.record.is_some() || is_scratch {
            let shards = point.record.iter().flat_map(|record| record.shards.values());
            let is_tlog = shards.map(|shard| shard.replicas).any(|[nrt, tlog, _]| nrt == 0 && tlog > 0);
            let counts = [("nrtReplicas", !is_tlog), ("tlogReplicas", is_tlog), ("pullReplicas", false)];
            parameters.extend(counts.map(|(name, has_one)| (name.into(), u8::from(has_one).to_string())));
        }
        parameters.extend(point.record.iter().flat_map(|record| record.properties.clone()));
        Some(parameters)
    }

    fn leader_of(&self, view: &'a ShardView<'a>) -> Option<(&'a PlacedReplica<'a>, &'a CoreIndex)> {
        let only = view.replicas().first().filter(|_| view.replicas().len() == 1);
        let leader = view.replicas().iter().find(|placed| placed.leads()).or(only)?;
        Some((leader, self.view().cores.get(&leader.replica.core)?))
    }

    fn damage_in(&self, placed: &PlacedReplica) -> Damage {
        Damage { pod: self.layout.place_of(placed).into(), core: placed.replica.core.clone() }
    }

    fn check(&mut self, point: &Point) -> Outcome {
        let (order, target) = (&self.restore.order, self.first_target());
        let (shards, checking) = (self.shards(&target), Outcome::Stay(format!("It checks what {target} holds.")));
        self.work.created = self.work.created.or(self.created(&target));
        let is_built = |view: &&ShardView| view.shard.state == ShardState::Active && !view.replicas().is_empty();
        if shards.is_empty() || !shards.iter().all(is_built) {
            if still_for(self.work.operation.as_ref(), self.snapshot.now) < SETTLING_TIME {
                return checking;
            }
            let message = format!("Solr has left {target} unfinished. Read the log of its overseer.");
            return Outcome::Failed(Failure { message, was_interrupted: true, damage: None });
        }
        let leaders = shards.iter().map(|view| Some((view.shard.name.as_str(), self.leader_of(view)?)));
        let Some(leaders) = leaders.collect::<Option<BTreeMap<_, _>>>() else { return checking };
        self.work.written |= leaders.values().any(|(_, index)| index.has_a_write);
        let verdict = match verdict::judge(point, &leaders.iter().map(|(shard, it)| (*shard, it.1)).collect()) {
            Ok(verdict) => verdict,
            Err(mismatch) => {
                let leader = mismatch.shard.and_then(|shard| leaders.get(shard.as_str()));
                let damage = leader.map_or_else(Damage::default, |(placed, _)| self.damage_in(placed));
                return self.unless_interrupted(mismatch.message, Some(damage));
            }
        };
        (self.work.documents, self.work.notes) = (verdict.documents, verdict.notes);
        match &self.view().conflicts {
            _ if order.verify_only => Outcome::Finished,
            _ if !order.overwrite => Outcome::Next(At::Configure),
            None => checking,
            Some(Err(error)) => failed(format!("It is unknown whether the point fits the schema. {}", sentence(error))),
            Some(Ok(conflicts)) if conflicts.is_empty() => Outcome::Next(At::Overwrite),
            Some(Ok(conflicts)) => failed(format!(
                "The point does not fit {} as it is now: {}. Restore beside it with --as NEW, and switch with --alias.",
                order.collection,
                most_of(conflicts)
            )),
        }
    }

    fn check_overwritten(&mut self, point: &Point) -> Outcome {
        let name = &self.restore.order.collection;
        for view in self.shards(name) {
            let expected = self.work.documents.get(&view.shard.name);
            for placed in view.replicas() {
                let Some(index) = self.view().cores.get(&placed.replica.core) else {
                    return Outcome::Stay(format!("It checks what {name} holds."));
                };
                let has_downloaded = index.is_restored() && !self.work.earlier_indexes.contains(&index.folder);
                let is_as_expected = index.commit.as_ref().is_some_and(|it| Some(&it.documents) == expected);
                let has_copied_the_leader =
                    placed.replica.kind != ReplicaType::Nrt && !placed.leads() && is_as_expected;
                if !has_downloaded && !has_copied_the_leader {
                    let message =
                        format!("{} on {} could not take the point.", view.shard, self.layout.place_of(placed));
                    return self.unless_interrupted(message, None);
                }
            }
        }
        if self.layout.cloud().settings.get(name).is_some_and(|settings| settings.read_only) {
            return Outcome::Stay(format!("It waits until {name} takes writes again."));
        }
        self.once_every_replica_holds(point)
    }

    fn configure(&mut self, point: &Point) -> Outcome {
        let record =
            point.record.as_ref().filter(|record| record.replicas != [1, 0, 0] || !record.properties.is_empty());
        let (Some(record), collection) = (record, self.restore.order.collection.clone()) else {
            return Outcome::Next(At::Replicate);
        };
        match self.task(At::Configure) {
            Some(Task::Completed(_)) => return Outcome::Next(At::Replicate),
            Some(Task::Refused(error)) => return failed(format!("Its properties cannot be set. {}", sentence(error))),
            _ => {}
        }
        // Solr can change only the first of the counts. The others are kept as `collection scale` keeps them.
        let ([nrt, tlog, pull], mut parameters) = (record.replicas, record.properties.clone());
        let counts = [("replicationFactor", nrt), ("property.tlogReplicas", tlog), ("property.pullReplicas", pull)];
        let counts = counts.into_iter().take(if tlog == 0 && pull == 0 { 1 } else { 3 });
        parameters.extend(counts.map(|(name, number)| (name.into(), number.to_string())));
        self.call(Call::Configure { collection, parameters: parameters.into_iter().collect() });
        Outcome::Stay("It sets the collection's properties.".into())
    }

    fn wanted_replicas(&self, point: &Point, view: &ShardView) -> ReplicaCounts {
        let recorded = point.record.as_ref().and_then(|record| record.shards.get(&view.shard.name));
        let settings = self.layout.cloud().settings.get(&view.shard.collection).cloned().unwrap_or_default();
        let (tlog, pull) = (settings.tlog_replicas, settings.pull_replicas);
        let asked = [settings.replicas_per_shard.saturating_sub(tlog + pull), tlog, pull];
        let [nrt, tlog, pull] = recorded.map_or(asked, |shard| Counts::map(shard.replicas, usize::from));
        [(ReplicaType::Nrt, nrt), (ReplicaType::Tlog, tlog), (ReplicaType::Pull, pull)]
    }

    fn replicate(&mut self, point: &Point) -> Outcome {
        let collection = &self.restore.order.collection;
        let (shards, adding) =
            (self.shards(collection), Outcome::Stay(format!("It adds the replicas of {collection}.")));
        let leaders: Vec<_> = shards.iter().filter_map(|view| self.leader_of(view)).collect();
        self.work.written |= leaders.iter().any(|(_, index)| index.has_a_write);
        if let Some(Task::Refused(error)) = self.task(At::Replicate) {
            return self.unless_interrupted(format!("A replica cannot be added. {}", sentence(error)), None);
        }
        if let Some((view, placed)) = shards.iter().find_map(|view| Some((view, stacked_replica(view)?))) {
            let (shard, replica) = (view.shard.name.clone(), placed.replica.name.clone());
            self.call(Call::DeleteReplica { collection: collection.clone(), shard, replica });
            return adding;
        }
        let placed = place_lacking(self.layout, collection, |view| self.wanted_replicas(point, view));
        let mut calls = Vec::new();
        for view in &shards {
            let own: Vec<_> = placed.iter().filter(|it| it.shard == view.shard.name).collect();
            for (order, new) in orders_to_add(view, own.iter().map(|it| it.kind)).into_iter().zip(own) {
                let Some(pod) = new.pod else { continue };
                let (shard, node) = (view.shard.name.clone(), self.layout.cloud().pods[pod].node.clone());
                let collection = collection.clone();
                calls.push(Call::AddReplica { collection, shard, core: order.core, kind: new.kind, node });
            }
        }
        if !calls.is_empty() || placed.iter().any(|new| new.can_wait) {
            let has_leaders = shards.iter().all(|view| view.has_leader());
            calls.into_iter().take(ADDED_AT_ONCE).filter(|_| has_leaders).for_each(|call| self.call(call));
            return adding;
        }
        if !placed.is_empty() {
            let (lacking, repair) = (count(placed.len(), "replica"), self.snapshot.names().command("repair"));
            self.note(format!("It lacks {lacking}, because there are too few pods. Add pods, and run `{repair}`."));
        }
        self.once_every_replica_holds(point)
    }

    fn once_every_replica_holds(&mut self, point: &Point) -> Outcome {
        let name = &self.restore.order.collection;
        let (shards, mut changed) = (self.shards(name), Vec::new());
        if shards.is_empty() {
            return failed(format!("Someone has deleted {name}."));
        }
        for view in shards {
            if let Some(placed) = view.replicas().iter().find(|placed| placed.state.is_dead()) {
                return self.unless_interrupted(dead_replica(self.layout, view, placed).to_string(), None);
            }
            let waiting = Outcome::Stay(format!("It waits until every replica of {} is active.", view.shard));
            let Some((_, leader)) = self.leader_of(view).filter(|_| view.is_healthy()) else { return waiting };
            let Some(&expected) = self.work.documents.get(&view.shard.name) else { continue };
            let documents = |index: &CoreIndex| index.commit.as_ref().map(|commit| commit.documents);
            if documents(leader) != Some(expected) && verdict::is_changed(point, leader) {
                changed.push(&view.shard.name);
                continue;
            }
            for placed in view.replicas() {
                let Some(has) = self.view().cores.get(&placed.replica.core).and_then(documents) else { return waiting };
                if has != expected {
                    let (pod, has) = (self.layout.place_of(placed), count(has as usize, "document"));
                    return Outcome::Stay(format!("{} on {pod} has {has}, and should have {expected}.", view.shard));
                }
            }
        }
        if !changed.is_empty() {
            self.note(format!("Clients wrote to {} before every replica could be counted.", some_of(changed)));
        }
        Outcome::Next(At::Publish)
    }

    fn publish(&mut self, point: &Point) -> Outcome {
        let publishing = Outcome::Stay("It sets the aliases.".into());
        let (order, none) = (&self.restore.order, BTreeMap::new());
        let has_aliases = order.alias.is_some() || point.record.as_ref().is_some_and(|it| !it.aliases.is_empty());
        let Some(aliases) = self.view().aliases.as_ref().or((!has_aliases).then_some(&none)) else { return publishing };
        let half_made = half_made(&self.snapshot.status().restores);
        let is_collection = |name: &str| !self.shards(name).is_empty() && half_made.iter().all(|it| it != name);
        let mut is_finished = true;
        for wanted in publish::wanted(order, point, aliases, is_collection) {
            let id = format!("{} {}", self.id_of(At::Publish), wanted.what);
            match self.view().tasks.get(&id) {
                Some(Task::Refused(error)) if wanted.is_ordered => {
                    return failed(format!(
                        "{} is restored, but not {}. {}",
                        order.collection,
                        wanted.what,
                        sentence(error)
                    ));
                }
                Some(Task::Refused(error)) => {
                    self.note(format!("Solr has refused {}. {}", wanted.what, sentence(error)))
                }
                Some(Task::Completed(_)) if !matches!(wanted.call, Call::SetAlias { .. }) => {}
                _ => {
                    is_finished = false;
                    self.steps.push(wanted.call.under(id));
                }
            }
        }
        if is_finished { Outcome::Finished } else { publishing }
    }

    /// Solr cannot stop a restore, so the collection goes once the task has ended.
    fn clean_up(&mut self) -> Outcome {
        let (order, target) = (&self.restore.order, self.first_target());
        let removing = Outcome::Stay(format!("It removes {target}."));
        match self.task(At::Copy) {
            None => return removing,
            Some(Task::Running) => {
                self.work.submitted = true;
                return removing;
            }
            Some(Task::Completed(_)) => self.work.submitted = true,
            Some(_) => {}
        }
        let is_same_life = self.work.created.is_none_or(|created| self.created(&target) == Some(created));
        let is_ours = is_scratch(&target) || (self.work.submitted && is_same_life);
        let config_set = match &order.config_set {
            None => is_scratch(&target).then(|| target.clone()),
            Some(name) => (order.config_set_is_new && self.work.submitted).then(|| name.clone()),
        };
        match self.task(At::CleanUp) {
            _ if !is_ours && config_set.is_none() => {}
            Some(Task::Completed(_)) => {}
            Some(Task::Refused(error)) => self.note(format!("{target} could not be removed. {}", sentence(error))),
            _ => {
                self.call(Call::Remove { collection: is_ours.then_some(target), config_set });
                return removing;
            }
        }
        Outcome::Finished
    }
}

/// A replica whose pod has another of its shard. Solr's own placement makes such.
fn stacked_replica<'v>(view: &'v ShardView) -> Option<&'v PlacedReplica<'v>> {
    let is_stacked = |placed: &&PlacedReplica| view.replicas().iter().filter(|it| it.pod == placed.pod).count() > 1;
    view.replicas().iter().filter(|placed| view.has_leader() && !placed.leads()).rfind(is_stacked)
}
