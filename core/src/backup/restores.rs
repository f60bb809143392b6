//! The life of each restore: its turn, its deadline, and what follows a failure.

use jiff::SignedDuration;
use solrcloud_crd::{Restore, RestoreOrder, RestorePhase as Phase, RestoreStep as At, RestoreWork, SolrCloudStatus};

use super::first_restore;
use super::progress::{self, Pace};
use super::restore_steps::{Failure, Outcome, Turn};
use super::series::{first_target, half_made};
use super::steps::{Call, Step, task_of_restore, work_of};
use super::words::failure;
use crate::cloud::layout::Layout;
use crate::cloud::snapshot::Snapshot;
use crate::operation::action::Event;
use crate::operation::cancel::CANCELLED;
use crate::operation::schedule::whole_seconds;
use crate::support::text::count;

/// How many that have ended stay in the status, beyond those that are still needed.
const KEPT: usize = 5;
/// For this long, the command that asked for a restore finds its result.
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(1);
const MOST_RETRIES: u32 = 2;

/// `obstacle` is why no restore may begin.
pub(super) fn advance(
    snapshot: &Snapshot,
    layout: &Layout,
    status: &mut SolrCloudStatus,
    mut obstacle: Option<String>,
) -> (Vec<Step>, Vec<Event>) {
    let (mut steps, mut events) = (Vec::new(), Vec::new());
    let SolrCloudStatus { restores, cancelled, .. } = status;
    let half_made = half_made(restores);
    for restore in restores.iter_mut().filter(|restore| !restore.phase.is_over() || restore.work.is_some()) {
        let (earlier, mut work) = (restore.phase, work_of(restore));
        let is_cancelled = cancelled.contains(&restore.id) && !earlier.is_over();
        if earlier == Phase::Waiting && !is_cancelled {
            let name = &restore.order.collection;
            let leftover = half_made.contains(name).then(|| format!("It waits until the half-made {name} is removed."));
            if let Some(why) = obstacle.clone().or(leftover) {
                restore.message = why;
                continue;
            }
            obstacle = Some(format!("It waits for the restore of {name}."));
            restore.phase = Phase::Copying;
        }
        restore.cancelled |= is_cancelled;
        let is_finished = match is_cancelled {
            true => give_up(snapshot, restore, &mut work, CANCELLED.into()),
            false => take_turn(snapshot, layout, restore, &mut work, &mut steps),
        };
        if is_finished {
            steps.extend(forget(restore, &work));
        }
        restore.work = (!is_finished).then_some(work);
        events.extend(event(restore, earlier));
    }
    drop_old_ones(snapshot, restores);
    (steps, events)
}

/// Returns whether nothing is left to do, not even to clean up.
fn take_turn(
    snapshot: &Snapshot,
    layout: &Layout,
    restore: &mut Restore,
    work: &mut RestoreWork,
    steps: &mut Vec<Step>,
) -> bool {
    let step = work.step;
    let mut new_steps = Vec::new();
    let is_finished = match (Turn { snapshot, layout, restore, work, steps: &mut new_steps }).take() {
        Outcome::Finished if restore.phase.is_over() => return true,
        Outcome::Stay(_) if restore.phase.is_over() => false,
        Outcome::Stay(message) => {
            restore.message = message;
            false
        }
        Outcome::Next(next) => {
            work.step = next;
            work.submitted &= next != At::Overwrite;
            false
        }
        Outcome::Failed(failure) => fail(snapshot, restore, work, failure, steps),
        Outcome::Finished if step != At::CleanUp && (restore.order.verify_only || restore.order.overwrite) => {
            work.step = At::CleanUp;
            false
        }
        Outcome::Finished if work.will_retry => {
            steps.extend(forget(restore, work));
            *work = RestoreWork { retries: work.retries + 1, ..RestoreWork::default() };
            false
        }
        Outcome::Finished => end(snapshot, restore, work),
    };
    if restore.phase.is_over() {
        steps.append(&mut new_steps);
        return is_finished;
    }
    restore.phase = if matches!(work.step, At::Copy | At::Overwrite) { Phase::Copying } else { Phase::Recovering };
    let shards = layout.shards.iter().filter(|view| view.shard.collection == first_target(&restore.id, &restore.order));
    let replicas: Vec<_> = shards.flat_map(|view| &view.shard.replicas).map(|replica| &replica.core).collect();
    let state = format!("{:?} {} {replicas:?}", work.step, work.retries);
    restore.stalled = false;
    match progress::watch(&mut work.operation, "Restore", state, snapshot) {
        Pace::Moving => {}
        Pace::Stalled(why) => {
            let cancel = snapshot.names().command("restore");
            restore.message = format!("{} {why} To give it up, run `{cancel} --cancel`.", restore.message);
            restore.stalled = true;
        }
        Pace::GivenUp(why) => return give_up(snapshot, restore, work, format!("{} {why}", restore.message)),
    }
    steps.append(&mut new_steps);
    false
}

/// Returns whether nothing is left to do.
fn fail(
    snapshot: &Snapshot,
    restore: &mut Restore,
    work: &mut RestoreWork,
    failure: Failure,
    steps: &mut Vec<Step>,
) -> bool {
    let may_retry = failure.was_interrupted && work.retries < MOST_RETRIES;
    if may_retry && matches!(work.step, At::Overwrite | At::CheckOverwritten) {
        steps.extend(forget(restore, work));
        (work.step, work.submitted, work.retries) = (At::Overwrite, false, work.retries + 1);
        return false;
    }
    (work.error, restore.damage) = (Some(failure.message), failure.damage);
    if let Some(what_stays) = what_must_stay(snapshot, restore, work) {
        work.notes.push(what_stays);
        return end(snapshot, restore, work);
    }
    (work.step, work.will_retry) = (At::CleanUp, may_retry);
    false
}

/// Ends it at once. Whatever it has made is removed as soon as Solr lets go of it.
fn give_up(snapshot: &Snapshot, restore: &mut Restore, work: &mut RestoreWork, why: String) -> bool {
    let has_begun = restore.phase != Phase::Waiting;
    let what_stays = what_must_stay(snapshot, restore, work);
    let is_finished = what_stays.is_some() || !has_begun;
    let target = first_target(&restore.id, &restore.order);
    let goes = (!is_finished).then(|| format!("{target} is removed once Solr has ended its task."));
    // A restore that has only its scratch collection left to remove has succeeded.
    if work.step != At::CleanUp || work.will_retry {
        work.error = Some(why);
    }
    work.notes.extend(what_stays.or(goes));
    (work.step, work.will_retry) = (At::CleanUp, false);
    end(snapshot, restore, work);
    is_finished
}

/// Says why a failed restore leaves a collection behind, if it must.
fn what_must_stay(snapshot: &Snapshot, restore: &Restore, work: &RestoreWork) -> Option<String> {
    let (name, scratch) = (&restore.order.collection, first_target(&restore.id, &restore.order));
    let delete = |name: &str| snapshot.names().command_on(&format!("collection delete {name}"));
    match work.step {
        At::Overwrite if !work.submitted => None,
        At::Overwrite | At::CheckOverwritten => Some(format!(
            "{name} may be partly overwritten. {scratch} has the whole point, and stays until you run `{}`.",
            delete(&scratch)
        )),
        At::CleanUp => None,
        _ if scratch != *name => None,
        At::Publish => Some(format!("{name} has the point's documents, and stays.")),
        _ => work
            .written
            .then(|| format!("Clients have written to {name}, so it stays until you run `{}`.", delete(name))),
    }
}

fn end(snapshot: &Snapshot, restore: &mut Restore, work: &RestoreWork) -> bool {
    let RestoreOrder { collection, alias, point, verify_only, .. } = &restore.order;
    let shards = snapshot.inputs.backups.restoring.get(&restore.id).and_then(|point| point.as_ref().ok());
    let is_counted = work.error.is_none() && shards.is_some_and(|point| point.shards.len() == work.documents.len());
    restore.documents = is_counted.then(|| work.documents.values().copied().fold(0, u64::saturating_add));
    let result = match (&work.error, alias) {
        (Some(error), _) => error.clone(),
        _ if *verify_only => format!("Point {point} of {collection} can be restored."),
        (_, Some(alias)) => format!("{collection} is restored, and the alias {alias} points to it."),
        (_, None) => format!("{collection} is restored."),
    };
    let has = restore.documents.map(|all| format!("It has {}.", count(all as usize, "document")));
    restore.message = [result].into_iter().chain(has).chain(work.notes.clone()).collect::<Vec<_>>().join(" ");
    restore.phase = if work.error.is_some() { Phase::Failed } else { Phase::Done };
    (restore.finished, restore.stalled) = (Some(whole_seconds(snapshot.now)), false);
    true
}

fn forget(restore: &Restore, work: &RestoreWork) -> Vec<Step> {
    let steps = [At::Copy].into_iter().chain(restore.order.overwrite.then_some(At::Overwrite));
    steps.map(|step| Call::Forget.under(task_of_restore(restore, work, step))).collect()
}

fn drop_old_ones(snapshot: &Snapshot, restores: &mut Vec<Restore>) {
    let listed = snapshot.requests().unwrap_or_default();
    let is_needed = |restore: &Restore| {
        let is_recent = restore.finished.as_ref().is_some_and(|it| snapshot.now.duration_since(it.0) < REMEMBERED_FOR);
        !restore.phase.is_over()
            || restore.work.is_some()
            || (is_recent && !restore.order.verify_only)
            || listed.iter().any(|request| request.id == restore.id)
            || (first_restore::is_pending(snapshot) && first_restore::has_ordered(restore))
    };
    // Scheduled verifications must not push out the restores that people have asked for.
    for verify_only in [true, false] {
        let is_spare = |restore: &Restore| restore.order.verify_only == verify_only && !is_needed(restore);
        let surplus = restores.iter().filter(|restore| is_spare(restore)).count().saturating_sub(KEPT);
        let old: Vec<_> = restores.iter().filter(|it| is_spare(it)).take(surplus).map(|it| it.id.clone()).collect();
        restores.retain(|restore| !old.contains(&restore.id));
    }
}

fn event(restore: &Restore, earlier: Phase) -> Option<Event> {
    let RestoreOrder { collection, series, point, verify_only, .. } = &restore.order;
    let reason = if *verify_only { "Verification" } else { "Restore" };
    match restore.phase {
        phase if phase == earlier => None,
        Phase::Done => Some(Event::normal(&format!("{reason}Succeeded"), &restore.message)),
        Phase::Failed => Some(Event { reason: format!("{reason}Failed"), note: failure(restore), is_warning: true }),
        _ if earlier == Phase::Waiting && !verify_only => {
            Some(Event::normal("RestoreStarted", format!("Restoring {collection} from point {point} of {series}.")))
        }
        _ => None,
    }
}
