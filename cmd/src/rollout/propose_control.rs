//! Pausing, waiving and consenting.

use anyhow::{Result, bail};
use kube::api::Patch;
use serde_json::json;
use solrcloud_core::cloud::layout::{Layout, PlacedReplica, ReplicaHealth, ShardView};
use solrcloud_core::cloud::names;
use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::operation::request::Ask;
use solrcloud_core::replicas::is_beyond_repair;
use solrcloud_core::rollout::plan::rule::Rule;
use solrcloud_core::support::text::count;
use solrcloud_core::zookeeper;

use super::plan_text::PlanView;
use crate::change::look::needs_our_controller;
use crate::change::proposal::Proposal;
use crate::change::write::Write;
use crate::cloud_view::CloudView;
use crate::output::{paragraphs, table};

pub fn pause(cloud_view: &CloudView, is_wanted: bool) -> Result<Proposal> {
    needs_our_controller(&cloud_view.snapshot, "pausing a rollout")?;
    let name = cloud_view.snapshot.names().cloud;
    if cloud_view.snapshot.is_paused() == is_wanted {
        return Ok(Proposal::nothing(format!("{name} is {} paused.", if is_wanted { "already" } else { "not" })));
    }
    let done = if is_wanted {
        format!("{name} is paused. Restarts that have begun finish, and nothing new starts.")
    } else {
        format!("{name} is resumed.")
    };
    let patch = json!({ "metadata": { "annotations": { names::PAUSED: is_wanted.then_some("true") } } });
    Ok(Proposal { write: Write::Patch(Patch::Merge(patch)), ..Proposal::nothing(done) })
}

pub fn waive(cloud_view: &CloudView, rule: Rule) -> Result<Proposal> {
    needs_our_controller(&cloud_view.snapshot, "waiving a rule")?;
    let (cloud_state, names) = (cloud_view.cloud_state(), cloud_view.snapshot.names());
    let moves_leaders = rule == Rule::HandOff && !cloud_view.evaluation.next.moves.moves.is_empty();
    let was_held_by_it = cloud_state.hold.as_ref().is_some_and(|hold| hold.rule == rule)
        || moves_leaders
        || (rule.is_check() && cloud_view.holding("Ready").is_none());
    let danger = (rule == Rule::HandOff).then_some(
        "Leaders are deleted or stopped with no hand-off. Solr can lose writes that it acknowledges at that moment, \
         so stop all writes first.",
    );
    if !was_held_by_it && cloud_state.pods.iter().all(|pod| pod.restart.is_none() || pod.deferred.is_some()) {
        bail!("no rollout is running; start one with `{} --waive {rule}`", names.command("rollout restart"));
    }
    let ask = Ask::Waive { rule: rule.to_string() };
    let view = PlanView::with_requests(cloud_view, [ask.clone()]);
    Ok(Proposal {
        preview: view.lines(false),
        warnings: danger.into_iter().map(Into::into).chain(view.plan.warnings).collect(),
        question: Some(format!("Ignore the rule {rule} until this rollout ends or the spec changes?")),
        write: Write::ask(cloud_view, ask),
        done: format!("{rule} is waived for this rollout of {}.", names.cloud),
        ..Proposal::default()
    })
}

pub fn lose_data(cloud_view: &CloudView) -> Result<Proposal> {
    needs_our_controller(&cloud_view.snapshot, "consent")?;
    let stall = cloud_view.evaluation.next.stall.as_ref().filter(|stall| stall.code == Code::DataWouldBeLost);
    let kept = cloud_view.evaluation.next.plan.blocked.iter().filter(|blocked| blocked.rule == Rule::KeepData);
    let kept: Vec<&str> = kept.map(|blocked| blocked.name.as_str()).collect();
    let at_stake = shards_at_stake(&Layout::of(cloud_view.cloud_state()), &kept);
    if stall.is_none() && kept.is_empty() && at_stake.is_empty() {
        bail!("nothing is waiting for consent to lose data");
    }
    let ask = if at_stake.is_empty() { Ask::LoseData } else { Ask::LoseDataOf { shards: at_stake.clone() } };
    let view = PlanView::with_requests(cloud_view, [ask.clone()]);
    let preview = paragraphs([
        view.lines(false),
        stall.iter().map(|stall| stall.message.clone()).collect(),
        table(&["SHARD THAT LOSES ITS DOCUMENTS"], at_stake.iter().map(|shard| [shard.clone()])),
    ]);
    let question = match at_stake.len() {
        0 => "The replicas of these pods are unknown. Delete their data for ever?".into(),
        shards => format!("Delete the documents of {} for ever?", count(shards, "shard")),
    };
    Ok(Proposal {
        preview,
        warnings: view.plan.warnings,
        question: Some(question),
        write: Write::ask(cloud_view, ask),
        done: "The operation goes on. Shards that lose their data get an empty replica.".into(),
        ..Proposal::default()
    })
}

/// The shards that have no data left, or would have none once the `kept` pods, or the whole cloud, had stopped.
fn shards_at_stake(layout: &Layout, kept: &[&str]) -> Vec<String> {
    let cloud_state = layout.cloud();
    let dies = |pod: usize| {
        let pod_state = &cloud_state.pods[pod];
        !pod_state.data_persists && (cloud_state.scaling.target == 0 || kept.contains(&pod_state.name.as_str()))
    };
    let is_at_stake = |view: &&ShardView| {
        let (doomed, others): (Vec<&PlacedReplica>, Vec<&PlacedReplica>) =
            view.replicas().iter().partition(|placed| placed.pod.is_some_and(dies));
        let has_survivor = others.iter().any(|placed| placed.can_lead() && placed.state == ReplicaHealth::Serving);
        is_beyond_repair(view) || (!doomed.is_empty() && !has_survivor)
    };
    layout.searched().filter(is_at_stake).map(|view| view.shard.to_string()).collect()
}

pub fn use_zookeeper(cloud_view: &CloudView) -> Result<Proposal> {
    needs_our_controller(&cloud_view.snapshot, "consent")?;
    let Some(connection) = zookeeper::unfinished_change(&cloud_view.snapshot) else {
        bail!("no change of ZooKeeper is waiting for consent");
    };
    let danger = "Pods restart within the pod budget alone, and Solr may delete the cores that the new ZooKeeper does not list. \
         Unless it is the same ensemble, stop writes until they are done.";
    Ok(Proposal {
        preview: cloud_view.holding("Stalled").map(|stalled| stalled.message.clone()).into_iter().collect(),
        warnings: vec![danger.into()],
        question: Some(format!("Move every pod to {connection}?")),
        done: format!("The pods are moving to {connection}."),
        write: Write::ask(cloud_view, Ask::UseZookeeper { connection }),
        ..Proposal::default()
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
            let proposal = lose_data(&CloudView::of(snapshot)).unwrap();
            assert_eq!(proposal.preview.last().unwrap(), shard);
            assert_eq!(proposal.question.unwrap(), "Delete the documents of 1 shard for ever?");
        }
    }
}
