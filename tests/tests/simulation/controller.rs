//! Does what one pass of the controller does: decide, store the status, act. It can die before any write.

use kube::ResourceExt;
use solrcloud_core::cloud::reads::Reads;
use solrcloud_core::decision::{Decision, decide};
use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::operation::action::{Action, Kind, Verb};
use solrcloud_core::operation::steps::PodStep;
use solrcloud_core::rollout::hand_off::leader_change;
use solrcloud_core::solr_state::solr_view::{Overseer, SolrView};
use solrcloud_core::support::json::text;
use solrcloud_core::testing::names;
use solrcloud_crd::SolrCloudStatus;

use crate::checker::{Reading, Verdict};
use crate::driver::{Driver, Pass, State};
use crate::history::History;
use crate::kubernetes::Kubernetes;
use crate::world::World;
use crate::{promises, sight};

impl History {
    pub fn kubernetes(&mut self) -> &mut Kubernetes {
        let Driver::Decide(kubernetes) = &mut self.driver else { panic!("the quick driver has no Kubernetes") };
        kubernetes
    }

    pub fn full_pass(&mut self, state: State, reading: Reading) -> Result<Pass, &'static str> {
        self.observe(state);
        let kubernetes = self.kubernetes();
        let solr_pods = kubernetes.snapshot.objects.pods.len();
        kubernetes.snapshot.objects.pods.extend(kubernetes.trial.clone());
        let Decision { evaluation, status, actions, .. } = decide(&kubernetes.snapshot);
        kubernetes.snapshot.objects.pods.truncate(solr_pods);
        let seen = self.review(&evaluation.cloud, &evaluation.next, reading)?;
        let is_idle = status.operation.is_none();
        if *self.kubernetes().snapshot.status() == status || self.survives() {
            self.store(status)?;
            for action in actions {
                self.perform(action, seen.as_ref(), reading)?;
            }
        }
        if is_idle {
            self.failures.retain(|key, failure| leader_change::is_remembered(key, failure, evaluation.cloud.now));
        }
        let stored = self.kubernetes().snapshot.status();
        let stall = stored.holding("Stalled").and_then(Code::of).map(Into::into);
        let is_at_rest = stored.holding("Ready").is_some() && is_idle && !stored.balancing_leaders;
        Ok(Pass { cloud: evaluation.cloud, next: evaluation.next, is_at_rest, stall })
    }

    fn observe(&mut self, state: State) {
        let Driver::Decide(kubernetes) = &mut self.driver else { return };
        // An edit ends every back-off.
        let generation = kubernetes.snapshot.cloud.metadata.generation;
        if std::mem::replace(&mut kubernetes.seen_generation, generation) != generation {
            self.failures.clear();
        }
        kubernetes.snapshot.inputs.failures = self.failures.clone();
        kubernetes.snapshot.solr = SolrView::unreadable("it has not been asked yet");
        let reads = Reads::before_solr(&kubernetes.snapshot);
        let mut solr = sight::solr_view(&self.world, state);
        if !reads.need_overseer() {
            solr.overseer = Overseer::Absent;
        }
        solr.elections = self.read_elections(solr.cluster.is_ok(), || reads.need_elections(&solr));
        self.kubernetes().snapshot.solr = solr;
    }

    fn store(&mut self, status: SolrCloudStatus) -> Verdict {
        let Driver::Decide(kubernetes) = &mut self.driver else { return Ok(()) };
        kubernetes.owe_restarts();
        kubernetes.mark_outdated(&mut self.world, status.trial.is_some());
        promises::conditions(&self.spells, &status)?;
        if status.holding("Ready").is_some() {
            promises::ready(&self.world, &self.story)?;
            // By now the rollout has ended, and with it what the user allowed.
            (self.story.orders.waived, self.story.orders.may_lose_data) = (None, false);
        }
        kubernetes.snapshot.cloud.status = Some(status);
        Ok(())
    }

    fn perform(&mut self, action: Action, seen: Option<&World>, reading: Reading) -> Verdict {
        match (action.kind, action.verb) {
            (Kind::StatefulSet, Verb::Apply(manifest)) => {
                if manifest != self.kubernetes().applied && self.survives() {
                    self.world.size = self.kubernetes().apply(manifest);
                }
            }
            (Kind::Pod, Verb::Apply(manifest)) => {
                if self.survives() {
                    self.kubernetes().trial = serde_json::from_value(manifest).unwrap();
                }
            }
            (Kind::Pod, Verb::Delete { .. }) if action.name.contains("trial") => {
                if self.survives() {
                    self.kubernetes().trial.take_if(|trial| trial.name_any() == action.name);
                }
            }
            // Nothing in the world depends on Services, ConfigMaps or the disruption budget.
            (_, Verb::Apply(_)) => {}
            (Kind::Pod, Verb::Patch { patch, .. }) => {
                let Some(pod) = self.reach_pod(&action.name, text(&patch["metadata"]["uid"])) else { return Ok(()) };
                self.kubernetes().patch(pod, &patch);
                match (self.world.pods[pod].leaving_since, self.kubernetes().is_in_service(pod)) {
                    (None, false) => self.take(&PodStep::Leave(pod), seen, reading)?,
                    (Some(_), true) => self.take(&PodStep::Return(pod), seen, reading)?,
                    _ => {}
                }
            }
            (Kind::Pod, Verb::Delete { uid }) => {
                let Some(pod) = self.reach_pod(&action.name, &uid) else { return Ok(()) };
                self.take(&PodStep::Delete(pod), seen, reading)?;
            }
            (kind, verb) => panic!("{verb:?} of a {kind:?} is not modelled"),
        }
        Ok(())
    }

    /// The pod's ordinal, if the controller lives to make the call and the pod has this UID.
    fn reach_pod(&mut self, name: &str, uid: &str) -> Option<usize> {
        let index = names().ordinal(name)?;
        (self.survives() && self.kubernetes().snapshot.objects.pods.get(index)?.uid()? == uid).then_some(index)
    }
}
