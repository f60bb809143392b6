//! The screen's actions. Each reads the cloud afresh and goes through the same proposal as its command.

use anyhow::{Result, ensure};
use solrcloud_core::fleet::{Drain, NoRoom};
use solrcloud_core::solr::Depth;

use super::Update;
use crate::cluster::Cloud;
use crate::picture::Picture;
use crate::plan_text::PlanView;
use crate::propose::moves::{self, Wish};
use crate::propose::{Proposal, control, find_pod, restart};

#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    /// No pod means all, and no time means now.
    Restart {
        pod: Option<String>,
        at: Option<String>,
    },
    /// Empty clears it.
    Schedule(String),
    /// Releases a pod that is evicted already.
    Evict(String),
    TogglePause,
}

pub async fn propose(cloud: Cloud, id: u32, intent: Intent) -> Update {
    Update::Proposed(id, proposal(&cloud, intent).await.map_err(|error| error.to_string()))
}

async fn proposal(cloud: &Cloud, intent: Intent) -> Result<Proposal> {
    match intent {
        Intent::Restart { pod, at } => {
            let at = at.map(|text| restart::moment(&text, &jiff::Zoned::now())).transpose()?;
            restart::restart(&cloud.picture(Depth::Thorough).await?, pod.as_slice(), at, None)
        }
        Intent::Schedule(text) => {
            let wanted = Some(text.trim()).filter(|text| !text.is_empty());
            let proposal = restart::schedule(&Picture::of(cloud.kubernetes(false).await?), wanted)?;
            Ok(asking(proposal, if wanted.is_some() { "Set this schedule?" } else { "Remove the schedule?" }))
        }
        Intent::Evict(pod) => {
            let (picture, pods) = (cloud.picture(Depth::Watchful).await?, std::slice::from_ref(&pod));
            ensure!(
                !picture.snapshot.is_run_by_apache(),
                "beside the Apache operator an eviction runs in the foreground: use `kubectl solr evict {pod}`"
            );
            if matches!(picture.fleet().pods[find_pod(&picture, &pod)?].drain, Some(Drain::Evict { .. })) {
                return Ok(asking(
                    moves::release(&picture, pods)?,
                    &format!("{pod} is evicted. Let it take replicas again?"),
                ));
            }
            let proposal = moves::propose(cloud, &picture, &Wish::evict(&picture, pods, None, NoRoom::Refuse)?).await?;
            Ok(asking(proposal, &format!("{pod} is empty. Keep replicas off it?")))
        }
        Intent::TogglePause => {
            let picture = Picture::of(cloud.kubernetes(false).await?);
            let is_paused = picture.snapshot.is_paused();
            let mut proposal = control::pause(&picture, !is_paused)?;
            if is_paused {
                let picture = cloud.picture(Depth::Thorough).await?;
                proposal.preview = PlanView::new(&picture, &picture.assessment, picture.fleet()).lines(false);
            } else {
                proposal.preview =
                    vec![picture.state().1.into(), "Pods under way finish, and nothing new starts.".into()];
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
