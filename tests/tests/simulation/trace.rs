//! A second of a history, on one line.

use solrcloud_core::operation::steps::NextSteps;

use crate::world::World;

pub fn line(world: &World, operation: &NextSteps) -> String {
    let pods = world.pods.iter().map(|pod| {
        let marks = [
            (pod.is_outdated, "o"),
            (pod.leaving_since.is_some(), "l"),
            (pod.is_evicted, "e"),
            (pod.ghost > 0, "g"),
            (pod.expired > 0, "x"),
            (pod.paused > 0, "p"),
            (pod.cut_off > 0, "c"),
        ];
        format!("{:?}{} ", pod.life, marks.iter().filter(|(is, _)| *is).map(|(_, mark)| *mark).collect::<String>())
    });
    let shards = world.shards.iter().map(|shard| {
        let copies = shard.copies.iter().map(|it| {
            let mark = if shard.leader == Some(it.id) {
                "*"
            } else if shard.deposed == Some(it.id) {
                "^"
            } else if !it.is_on_disk {
                "!"
            } else if it.is_still_open {
                "+"
            } else if it.is_open() && it.is_behind() {
                "-"
            } else {
                ""
            };
            let replaces = it.replaces.map(|source| format!("<{source}")).unwrap_or_default();
            format!(
                " {}{replaces}@{}{:.1}{:.1}{mark}",
                it.id,
                it.pod,
                it.kind.as_str(),
                format!("{:?}", it.state).to_lowercase()
            )
        });
        format!("|{} ", copies.collect::<String>())
    });
    let calls: Vec<_> = operation.solr_steps.iter().map(|step| step.describe().1).collect();
    let hand_offs: Vec<_> = operation.hand_off_steps.iter().map(|it| (&it.shard, it.cause)).collect();
    let blocked: Vec<_> = operation.plan.blocked.iter().map(|pod| (pod.pod, pod.rule)).collect();
    let (state, stall): (String, _) = (pods.chain(shards).collect(), operation.stall.as_ref().map(|it| it.code));
    format!(
        "{} {state}{:?} {hand_offs:?} {calls:?} {blocked:?} {stall:?} overseer {:?}",
        world.now, operation.pod_steps, world.overseer
    )
}
