//! The rules once more, from their description and against the true world. It shares no code with the planner.

use solrcloud_core::solr::{ReplicaState, ReplicaType};

use crate::story::Story;
use crate::world::{Copy, Life, Shard, World};

/// How Solr's state reached the controller on this pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Fresh,
    Stale,
    Failed,
}

pub type Verdict = Result<(), &'static str>;

fn forbid(rule: &'static str, is_broken: bool) -> Verdict {
    if is_broken { Err(rule) } else { Ok(()) }
}

fn can_lead(copy: &Copy) -> bool {
    copy.kind != ReplicaType::Pull
}

fn recovers(world: &World, copy: &Copy) -> bool {
    copy.state == ReplicaState::Recovering && world.runs(copy.pod)
}

/// `seen` is the world as the pass began, if it was read freshly.
pub fn pod_deletion(world: &World, seen: Option<&World>, story: &Story, pod: usize, reading: Reading) -> Verdict {
    forbid("restarted twice", world.pods[pod].deletions > 0 || !world.pods[pod].is_outdated)?;
    match world.pods[pod].life {
        Life::Starting(_) => return Ok(()),
        Life::Crashed(_) if world.is_persistent => return Ok(()),
        _ => {}
    }
    forbid("unknown-state", reading == Reading::Failed)?;
    forbid("unknown-node", world.pods.iter().any(|pod| pod.is_misnamed && pod.runs()))?;
    world.shards.iter().try_for_each(|shard| keeps_the_shard_up(world, story, shard, pod, reading))?;
    // These spare Solr work, and rest on what only its state can tell.
    seen.iter().try_for_each(|seen| seen.shards.iter().try_for_each(|shard| spares_the_shard(seen, shard, pod)))?;
    let others = || world.pods.iter().enumerate().filter(|(other, _)| *other != pod).map(|(_, other)| other);
    let is_of_use =
        world.copies().all(|copy| copy.pod != pod) || world.copies().any(|it| it.pod == pod && world.serves(it));
    forbid("pod-budget", world.runs(pod) && is_of_use && others().filter(|it| !it.runs()).count() >= story.pod_budget)?;
    let mut staying = world.pods.iter().take(story.target).enumerate().filter(|(other, _)| *other != pod);
    let is_early = staying.any(|(_, other)| other.is_outdated) || others().any(|other| !other.runs());
    forbid("overseer-last", world.overseer == Some(pod) && world.runs(pod) && is_early && reading == Reading::Fresh)
}

fn keeps_the_shard_up(world: &World, story: &Story, shard: &Shard, pod: usize, reading: Reading) -> Verdict {
    let (here, elsewhere): (Vec<&Copy>, Vec<&Copy>) = shard.copies.iter().partition(|copy| copy.pod == pod);
    let holds_all = |copies: &[&Copy]| copies.iter().any(|copy| copy.has_every_write && can_lead(copy));
    forbid("keep-data", !world.is_persistent && holds_all(&here) && !holds_all(&elsewhere))?;
    // No reading can show a copy that became active after it, and the shard was without that copy a moment ago.
    let has_just_woken = |copy: &Copy| reading == Reading::Stale && copy.woke_at == world.now;
    if !here.iter().any(|copy| world.serves(copy) && !has_just_woken(copy)) {
        return Ok(());
    }
    let is_single = !elsewhere.iter().any(|copy| can_lead(copy));
    forbid("single-copy", is_single && !story.restarts_single_copies())?;
    let leads_on = |copies: &[&Copy]| copies.iter().any(|copy| world.serves(copy) && can_lead(copy));
    forbid("keep-leader", !is_single && leads_on(&here) && !leads_on(&elsewhere))?;
    let missing = elsewhere.iter().filter(|copy| !world.serves(copy)).count();
    forbid("shard-budget", missing > 0 && missing + here.len() > story.shard_budget)
}

fn spares_the_shard(world: &World, shard: &Shard, pod: usize) -> Verdict {
    let here = || shard.copies.iter().filter(|copy| copy.pod == pod);
    let is_pair = |old: &Copy, new: &Copy| new.replaces == Some(old.id);
    forbid("moving", here().any(|own| shard.copies.iter().any(|other| is_pair(own, other) || is_pair(other, own))))?;
    let is_up = here().any(|copy| world.serves(copy) || recovers(world, copy));
    forbid("shard-busy", is_up && world.now < shard.restoring_until)?;
    forbid("no-leader", is_up && shard.leader.is_none())?;
    let leads = world.runs(pod) && here().any(|copy| shard.leader == Some(copy.id));
    forbid("recovery-source", leads && shard.copies.iter().any(|copy| copy.pod != pod && recovers(world, copy)))
}

/// The pods that leave the Service on one pass.
pub fn choice(world: &World, chosen: &[usize], reading: Reading) -> Verdict {
    let is_recovering = |pod: &usize| world.copies().any(|copy| copy.pod == *pod && recovers(world, copy));
    // A crash that the kubelet has not noticed leaves a recovery looking as it was.
    let is_other_work = |pod: &usize| !is_recovering(pod) && (world.runs(*pod) || world.pods[*pod].unnoticed == 0);
    forbid(
        "let-recover",
        reading == Reading::Fresh && chosen.iter().any(is_recovering) && chosen.iter().any(is_other_work),
    )
}

pub fn replica_deletion(world: &World, shard: &Shard, doomed: usize) -> Verdict {
    let left = || shard.copies.iter().filter(|copy| copy.id != doomed);
    forbid("a copy was dropped", left().count() < shard.wanted)?;
    forbid("the last serving copy was deleted", !left().any(|copy| world.serves(copy) && can_lead(copy)))
}

pub fn every_second(world: &World) -> Verdict {
    let is_kept =
        |shard: &Shard| shard.copies.iter().any(|it| it.has_every_write && it.is_on_disk && it.pod < world.size);
    forbid("keep-data", !world.shards.iter().all(is_kept))
}

pub fn ending(world: &World, story: &Story) -> Verdict {
    forbid("a surplus or missing copy", world.shards.iter().any(|shard| shard.copies.len() != shard.wanted))?;
    let is_stacked =
        |shard: &Shard| shard.copies.iter().any(|a| shard.copies.iter().any(|b| a.id != b.id && a.pod == b.pod));
    forbid("copies were stacked", !story.begins_stacked && world.shards.iter().any(is_stacked))
}
