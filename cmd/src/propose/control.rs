//! Pausing, waiving and consenting.

use anyhow::{Result, bail};
use kube::api::Patch;
use serde_json::json;
use solrcloud_core::layout::{Copy, CopyState, Layout, ShardView};
use solrcloud_core::mover::is_beyond_repair;
use solrcloud_core::plan::Rule;
use solrcloud_core::request::Ask;
use solrcloud_core::text::count;
use solrcloud_core::{names, zookeeper};

use super::{Proposal, Write, needs_our_controller};
use crate::output::{paragraphs, table};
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
    let moves_leaders = rule == Rule::HandOff && !picture.operation.moves.moves.is_empty();
    let was_held_by_it = fleet.hold.take_if(|hold| hold.rule == rule).is_some() || moves_leaders;
    let danger = (rule == Rule::HandOff).then(|| {
        "Warning: leaders are deleted or stopped as they are. Solr can lose writes that it acknowledges at that moment, \
         so stop all writes first."
    });
    if !was_held_by_it && fleet.pods.iter().all(|pod| pod.restart.is_none() || pod.deferred.is_some()) {
        bail!("no rollout is running; start one with `{} --waive {rule}`", names.command("rollout restart"));
    }
    fleet.policy.waived = Some(rule);
    Ok(Proposal {
        preview: paragraphs([
            PlanView::new(picture, &picture.assessment, &fleet).lines(false),
            danger.into_iter().map(Into::into).collect(),
        ]),
        question: Some(format!("Set {rule} aside until this rollout ends?")),
        write: Write::ask(Ask::Waive { rule: rule.to_string() }),
        done: format!("{rule} is waived for this rollout of {}.", names.cloud),
    })
}

pub fn lose_data(picture: &Picture) -> Result<Proposal> {
    needs_our_controller(&picture.snapshot, "consent")?;
    let stall = picture.operation.stall.as_ref().filter(|stall| stall.reason == "DataWouldBeLost");
    let kept = picture.operation.plan.blocked.iter().filter(|blocked| blocked.rule == Rule::KeepData);
    let kept: Vec<&str> = kept.map(|blocked| blocked.name.as_str()).collect();
    let at_stake = shards_at_stake(&Layout::of(picture.fleet()), &kept);
    if stall.is_none() && kept.is_empty() && at_stake.is_empty() {
        bail!("nothing is waiting for consent to lose data");
    }
    let mut fleet = picture.fleet().clone();
    fleet.policy.lose_data = true;
    let preview = paragraphs([
        PlanView::new(picture, &picture.assessment, &fleet).lines(false),
        stall.iter().map(|stall| stall.message.clone()).collect(),
        table(&["SHARD THAT LOSES ITS DOCUMENTS"], at_stake.iter().map(|shard| [shard.clone()])),
    ]);
    let question = match at_stake.len() {
        0 => "Solr does not say what these pods hold. Lose it for good?".into(),
        shards => format!("Lose the documents of {} for good?", count(shards, "shard")),
    };
    Ok(Proposal {
        preview,
        question: Some(question),
        write: Write::ask(Ask::LoseData),
        done: "The operation goes on. Shards that lose their data get an empty replica.".into(),
    })
}

/// The shards that have no data left, or would have none once the `kept` pods, or the whole cloud, had stopped.
fn shards_at_stake(layout: &Layout, kept: &[&str]) -> Vec<String> {
    let fleet = layout.fleet;
    let dies = |pod: usize| {
        let member = &fleet.pods[pod];
        !member.data_persists && (fleet.scaling.target == 0 || kept.contains(&member.name.as_str()))
    };
    let is_at_stake = |view: &&ShardView| {
        let (doomed, others): (Vec<&Copy>, Vec<&Copy>) =
            view.copies.iter().partition(|copy| copy.pod.is_some_and(dies));
        let has_heir = others.iter().any(|copy| copy.can_lead() && copy.state == CopyState::Serving);
        is_beyond_repair(view) || (!doomed.is_empty() && !has_heir)
    };
    layout.searched().filter(is_at_stake).map(|view| view.shard.to_string()).collect()
}

pub fn use_zookeeper(picture: &Picture) -> Result<Proposal> {
    needs_our_controller(&picture.snapshot, "consent")?;
    let Some(connection) = zookeeper::unfinished_change(&picture.snapshot) else {
        bail!("no change of ZooKeeper is waiting for consent");
    };
    let danger = "Pods restart within the pod budget alone, and Solr may delete the cores that the new ZooKeeper does not list. \
         Unless it is the same ensemble, stop writes until they are done.";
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

#[cfg(test)]
mod tests {
    use solrcloud_core::testing::{edited, ephemeral, running};

    use super::*;

    #[test]
    fn consent_names_the_shards_that_lose_their_documents() {
        let vanished = running(json!({}), &["0* 1", "v"]);
        let ephemeral = ephemeral(running(json!({}), &["0* 1", "2* o"]));
        for (snapshot, shard) in
            [(vanished, "docs/shard2"), (edited(ephemeral, json!({ "replicas": 0 })), "docs/shard1")]
        {
            let proposal = lose_data(&Picture::of(snapshot)).unwrap();
            assert_eq!(proposal.preview.last().unwrap(), shard);
            assert_eq!(proposal.question.unwrap(), "Lose the documents of 1 shard for good?");
        }
    }
}
