//! Pausing, waiving and consenting.

use anyhow::{Result, bail};
use kube::api::Patch;
use serde_json::json;
use solrcloud_core::plan::Rule;
use solrcloud_core::request::Ask;
use solrcloud_core::{names, zookeeper};

use super::{Proposal, Write, needs_our_controller};
use crate::picture::Picture;
use crate::plan_text::PlanView;

pub fn pause(picture: &Picture, is_wanted: bool) -> Result<Proposal> {
    needs_our_controller(&picture.snapshot, "pausing a rollout")?;
    let name = picture.snapshot.names().cloud;
    if picture.snapshot.is_paused() == is_wanted {
        return Ok(Proposal::nothing(format!("{name} is {} paused.", if is_wanted { "already" } else { "not" })));
    }
    let done = if is_wanted {
        format!("{name} is paused: pods under way finish, and nothing new starts.")
    } else {
        format!("{name} goes on.")
    };
    let patch = json!({ "metadata": { "annotations": { names::PAUSED: is_wanted.then_some("true") } } });
    Ok(Proposal { write: Write::Patch(Patch::Merge(patch)), ..Proposal::nothing(done) })
}

pub fn waive(picture: &Picture, rule: Rule) -> Result<Proposal> {
    needs_our_controller(&picture.snapshot, "waiving a rule")?;
    let (mut fleet, names) = (picture.fleet().clone(), picture.snapshot.names());
    if fleet.pods.iter().all(|pod| pod.restart.is_none() || pod.deferred.is_some()) {
        bail!("no rollout is running; start one with `{} --waive {rule}`", names.command("rollout restart"));
    }
    fleet.policy.waived = Some(rule);
    Ok(Proposal {
        preview: PlanView::new(picture, &picture.assessment, &fleet).lines(false),
        question: Some(format!("Set {rule} aside until this rollout ends?")),
        write: Write::ask(Ask::Waive { rule: rule.to_string() }),
        done: format!("{rule} is waived for this rollout of {}.", names.cloud),
    })
}

pub fn lose_data(picture: &Picture) -> Result<Proposal> {
    needs_our_controller(&picture.snapshot, "consent")?;
    let stall = picture.operation.stall.as_ref().filter(|stall| stall.reason == "DataWouldBeLost");
    let kept = picture.operation.plan.blocked.iter().filter(|blocked| blocked.rule == Rule::KeepData);
    let mut fleet = picture.fleet().clone();
    let is_lost = solrcloud_core::layout::Layout::of(&fleet).searched().any(solrcloud_core::mover::is_beyond_repair);
    if stall.is_none() && kept.count() == 0 && !is_lost {
        bail!("nothing is waiting for consent to lose data");
    }
    fleet.policy.lose_data = true;
    let mut preview = PlanView::new(picture, &picture.assessment, &fleet).lines(false);
    preview.extend(stall.map(|stall| stall.message.clone()));
    Ok(Proposal {
        preview,
        question: Some("Lose the documents of these shards for good?".into()),
        write: Write::ask(Ask::LoseData),
        done: "The operation goes on. Shards that lose their data get an empty replica.".into(),
    })
}

pub fn use_zookeeper(picture: &Picture) -> Result<Proposal> {
    needs_our_controller(&picture.snapshot, "consent")?;
    let Some(connection) = zookeeper::pending_change(&picture.snapshot).map(|wanted| wanted.host()) else {
        bail!("no change of ZooKeeper is waiting for consent");
    };
    let danger =
        "Pods restart within the pod budget alone, and Solr may delete the cores that the new ZooKeeper does not list.";
    Ok(Proposal {
        preview: picture
            .holding("Stalled")
            .map(|stalled| stalled.message.clone())
            .into_iter()
            .chain([danger.into()])
            .collect(),
        question: Some(format!("Move every pod to {connection}?")),
        done: format!("The pods are moving to {connection}."),
        write: Write::ask(Ask::UseZookeeper { connection }),
    })
}
