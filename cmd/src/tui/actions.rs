//! The screen's actions. Each reads the cloud afresh and goes through the same proposal as its command.

use anyhow::{Result, ensure};
use solrcloud_core::io::read::ReadLevel;
use solrcloud_core::model::cloud_state::Drain;
use solrcloud_core::model::request::NoRoom;

use super::messages::{Intent, Update};
use crate::cloud_view::CloudView;
use crate::cluster::Cloud;
use crate::plan_text::PlanView;
use crate::propose::moves::MoveRequest;
use crate::propose::{Proposal, control, find_pod, moves, restart};

pub async fn propose(cloud: Cloud, id: u32, intent: Intent) -> Update {
    Update::Proposed(id, proposal(&cloud, intent).await.map_err(|error| error.to_string()))
}

async fn proposal(cloud: &Cloud, intent: Intent) -> Result<Proposal> {
    match intent {
        Intent::Restart { pod, at } => {
            let at = at.map(|text| restart::moment(&text, &jiff::Zoned::now())).transpose()?;
            restart::restart(&cloud.cloud_view(ReadLevel::Act).await?, pod.as_slice(), at, None)
        }
        Intent::Schedule(text) => {
            let wanted = Some(text.trim()).filter(|text| !text.is_empty());
            let proposal = restart::schedule(&CloudView::of(cloud.kubernetes(false).await?), wanted)?;
            Ok(asking(proposal, if wanted.is_some() { "Set this schedule?" } else { "Remove the schedule?" }))
        }
        Intent::Evict(pod) => {
            let (cloud_view, pods) = (cloud.cloud_view(ReadLevel::Status).await?, std::slice::from_ref(&pod));
            ensure!(
                !cloud_view.snapshot.is_run_by_apache(),
                "beside the Apache operator an eviction runs in the foreground: use `kubectl solr evict {pod}`"
            );
            if matches!(cloud_view.cloud_state().pods[find_pod(&cloud_view, &pod)?].drain, Some(Drain::Evict { .. })) {
                return Ok(asking(
                    moves::release(&cloud_view, pods)?,
                    &format!("{pod} is evicted. Let it take replicas again?"),
                ));
            }
            let proposal =
                moves::propose(cloud, &cloud_view, &MoveRequest::evict(&cloud_view, pods, None, NoRoom::Refuse)?)
                    .await?;
            Ok(asking(proposal, &format!("{pod} is empty. Keep replicas off it?")))
        }
        Intent::TogglePause => {
            let cloud_view = CloudView::of(cloud.kubernetes(false).await?);
            let is_paused = cloud_view.snapshot.is_paused();
            let mut proposal = control::pause(&cloud_view, !is_paused)?;
            if is_paused {
                let cloud_view = cloud.cloud_view(ReadLevel::Act).await?;
                let view = PlanView::new(&cloud_view, &cloud_view.evaluation, &cloud_view.evaluation);
                (proposal.preview, proposal.warnings) = (view.lines(false), view.plan.warnings);
            } else {
                proposal.preview = vec![
                    cloud_view.state().1.into(),
                    "Restarts that have begun finish, and nothing new starts.".into(),
                ];
            }
            Ok(asking(proposal, if is_paused { "Resume?" } else { "Pause?" }))
        }
    }
}

/// A key is easier to slip on than a command, so here everything asks.
fn asking(proposal: Proposal, question: &str) -> Proposal {
    Proposal { question: proposal.question.or(Some(question.into())), ..proposal }
}

pub async fn make(cloud: Cloud, proposal: Proposal) -> Update {
    Update::Made(proposal.write.make(&cloud).await.map(|()| proposal.done).map_err(|error| error.to_string()))
}
