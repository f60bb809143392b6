use std::sync::Mutex;

use solrcloud_client::leaders::{self, Step};
use solrcloud_core::cloud::endpoints::endpoints_until_stopped;
use solrcloud_core::operation::action::Event;
use solrcloud_core::operation::failure::Failures;
use solrcloud_core::operation::steps::SolrStep;
use solrcloud_core::rollout::hand_off::leader_change::HandOff;
use solrcloud_core::support::text::sentence;

use super::batch::Calls;
use crate::runtime::lock::lock;

impl Calls {
    /// Returns whether any leader has changed.
    pub(super) async fn hand_over_leaders(&self, failures: &mut Failures) -> bool {
        let (evaluation, about) = (&self.decision.evaluation, &self.about);
        let deleted_leaders = Mutex::new(Vec::new());
        let on_step = |hand_off: &HandOff, step: Step| {
            let shard = hand_off.shard_name();
            tracing::info!(
                namespace = about.namespace,
                cloud = about.name,
                shard,
                ?step,
                "a hand-off has taken a step"
            );
            if step == Step::Deleted {
                lock(&deleted_leaders).push((shard, hand_off.leader.replica.clone()));
            }
        };
        let admin = self.secrets().admin(&self.snapshot, &self.solr).await;
        let calls = leaders::Calls {
            solr: &self.solr,
            admin: admin.as_ref(),
            store: self.zookeeper.as_ref(),
            pods: &endpoints_until_stopped(&self.snapshot),
            on_step: &on_step,
        };
        let outcomes = leaders::execute(&evaluation.next.hand_off_steps, &evaluation.cloud, &calls, failures).await;
        for (hand_off, outcome) in &outcomes {
            self.publish(&event(hand_off, outcome)).await;
        }
        let deleted_leaders = std::mem::take(&mut *lock(&deleted_leaders));
        for planned in &evaluation.next.moves.moves {
            let Some(doomed) = planned.doomed() else { continue };
            if deleted_leaders.contains(&(planned.shard_name(), doomed.into())) {
                self.announce(&SolrStep::Remove(planned.clone())).await;
            }
        }
        outcomes.iter().any(|(_, outcome)| outcome.is_ok())
    }
}

fn event(hand_off: &HandOff, outcome: &Result<(), String>) -> Event {
    match outcome {
        Ok(()) => Event::normal("LeaderHandedOver", format!("Handed {}.", hand_off.describe())),
        Err(error) => {
            let note = format!("Cannot hand {}: {}", hand_off.describe(), sentence(error));
            Event { is_warning: true, ..Event::normal("LeaderNotHandedOver", note) }
        }
    }
}
