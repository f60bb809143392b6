//! Asks for restores, waits for them, and reports. The same command, run again, finds what it has asked for.

use anyhow::{Result, bail, ensure};
use jiff::SignedDuration;
use serde_json::json;
use solrcloud_client::admin::Admin;
use solrcloud_core::backup::orders::are_alike;
use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::operation::request::Ask;
use solrcloud_core::support::text::some_of;
use solrcloud_core::support::text::{excerpt, sentence};
use solrcloud_crd::{Restore, RestoreOrder, RestorePhase};

use super::points;
use super::propose_restore::{self, Planned};
use crate::change::question::Question;
use crate::change::wait::Progress;
use crate::cloud_view::CloudView;
use crate::cluster::{Cloud, logs};
use crate::diagnose::findings::log::Entry;
use crate::exit::Unfinished;
use crate::flags::{Approval, Timeout, Wait};
use crate::output::{self, Output, length};

/// For this long after an overwrite, the same command only shows its result.
const SAME_ERRAND: SignedDuration = SignedDuration::from_hours(1);

#[derive(clap::Args, Clone, Copy)]
pub struct Submission {
    #[command(flatten)]
    pub approval: Approval,
    #[command(flatten)]
    until: Wait,
    #[command(flatten)]
    pub output: Output,
}

/// What the cloud has of a request already.
enum Earlier<'a> {
    Nothing,
    Running,
    Done(&'a Restore),
}

fn earlier<'a>(cloud_view: &'a CloudView, order: &RestoreOrder, again: bool) -> Result<Earlier<'a>> {
    let (snapshot, name) = (&cloud_view.snapshot, &order.collection);
    let is_rival = |other: &RestoreOrder| other.collection == *name && !other.verify_only && !order.verify_only;
    let unanswered = solrcloud_core::operation::requests::outstanding(snapshot).unwrap_or_default();
    let unanswered =
        unanswered.iter().filter_map(|it| if let Ask::Restore { order, .. } = &it.ask { Some(order) } else { None });
    let open = snapshot.status().restores.iter().filter(|restore| !restore.phase.is_over());
    for other in open.map(|restore| &restore.order).chain(unanswered) {
        if are_alike(other, order) {
            return Ok(Earlier::Running);
        }
        ensure!(
            !is_rival(other),
            "{name} is being restored from point {} of {}, and this asks for something else. Wait for that, or run `{} --cancel`",
            other.point,
            other.series,
            snapshot.names().command("restore")
        );
    }
    let last = snapshot.status().restores.iter().rfind(|it| is_rival(&it.order) && it.phase == RestorePhase::Done);
    let Some((last, ended)) = last.filter(|_| !again).and_then(|last| Some((last, last.finished.as_ref()?.0))) else {
        return Ok(Earlier::Nothing);
    };
    let settings = cloud_view.cloud_state().settings.get(name);
    let is_still_there =
        settings.is_some_and(|it| it.created.is_none_or(|created| created / 1000 <= ended.as_second()));
    let (is_alike, age) = (are_alike(&last.order, order), snapshot.now.duration_since(ended));
    if is_still_there && is_alike && age < SAME_ERRAND {
        return Ok(Earlier::Done(last));
    }
    ensure!(
        !(is_still_there && order.overwrite && last.order.overwrite && (is_alike || age < SAME_ERRAND)),
        "nothing is restored, because {name} was overwritten from point {} already, {} ago. To lose the writes since then, add --again",
        last.order.point,
        length(age)
    );
    Ok(Earlier::Nothing)
}

impl Submission {
    pub async fn run(
        self,
        cloud: &Cloud,
        cloud_view: &CloudView,
        admin: &Admin,
        planned: &[Planned],
        again: bool,
    ) -> Result<()> {
        let (mut new, mut ended, mut is_running) = (Vec::new(), Vec::new(), false);
        for it in planned {
            let name = &it.order.collection;
            match earlier(cloud_view, &it.order, again)? {
                Earlier::Nothing => new.push(it.clone()),
                Earlier::Running => {
                    output::note(&format!("This request for {name} is running already."));
                    is_running = true;
                }
                Earlier::Done(restore) => {
                    let repeat = if it.order.overwrite { " To overwrite it once more, add --again." } else { "" };
                    output::note(&format!(
                        "{name} was restored in this way already, so nothing is done to it now.{repeat}"
                    ));
                    ended.push(restore.clone());
                }
            }
        }
        if !new.is_empty() {
            let proposal = propose_restore::restore(admin, cloud_view, &new).await?;
            is_running = Question::new(self.approval, self.output).carry_out(cloud, cloud_view, &proposal).await?;
        }
        if is_running && self.until.wait && !self.approval.dry_run {
            let over: Vec<_> = cloud_view.snapshot.status().restores.iter().filter(|it| it.phase.is_over()).collect();
            let is_ours = |restore: &Restore| {
                planned.iter().any(|it| are_alike(&it.order, &restore.order))
                    && over.iter().all(|it| it.id != restore.id)
            };
            let awaited = planned.len() - ended.len();
            let progress = Progress::new(self.output.is_for_scripts());
            ended.extend(wait_for(cloud, &is_ours, awaited, progress, self.until.timeout).await?);
        }
        self.report(cloud, planned, &ended).await
    }

    async fn report(self, cloud: &Cloud, planned: &[Planned], ended: &[Restore]) -> Result<()> {
        let entry = |Planned { point, order }: &Planned| {
            let end = ended.iter().find(|restore| are_alike(&restore.order, order));
            json!({
                "collection": order.collection,
                "point": points::as_json(point),
                "alias": order.alias,
                "configSet": end.map_or(order, |end| &end.order).config_set,
                "phase": end.map(|end| end.phase),
                "message": end.map(|end| &end.message),
                "documents": end.and_then(|end| end.documents),
            })
        };
        let (done, failed): (Vec<_>, Vec<_>) = ended.iter().partition(|restore| restore.phase == RestorePhase::Done);
        self.output.show(
            &json!({ "items": planned.iter().map(entry).collect::<Vec<_>>() }),
            || done.iter().map(|restore| restore.message.clone()).collect(),
            planned.iter().map(|it| it.order.collection.clone()),
        )?;
        let mut failures = Vec::new();
        for restore in failed {
            let (noun, name) =
                (if restore.order.verify_only { "verification" } else { "restore" }, &restore.order.collection);
            let file = damaged_file(cloud, restore).await.unwrap_or_default();
            failures.push(format!("the {noun} of {name} has failed. {}{file}", restore.message));
        }
        ensure!(failures.is_empty(), Unfinished::Stalled(failures.join("\n")));
        Ok(())
    }
}

/// Solr names the file only in the log of the pod that has tried to read it.
async fn damaged_file(cloud: &Cloud, restore: &Restore) -> Option<String> {
    let damage = restore.damage.as_ref().filter(|damage| !damage.pod.is_empty())?;
    let is_a_failure = |entry: &Entry| entry.lines[0].contains("RestoreCore") && entry.lines[0].contains("=>");
    let entries = logs::recent(cloud, &damage.pod, 24 * 3600, is_a_failure).await;
    let cause = entries.iter().rfind(|entry| entry.core() == Some(&damage.core))?.cause();
    Some(format!(" Solr on {} says: {}", damage.pod, sentence(&excerpt(cause))))
}

async fn wait_for(
    cloud: &Cloud,
    is_ours: &impl Fn(&Restore) -> bool,
    awaited: usize,
    progress: Progress,
    timeout: Timeout,
) -> Result<Vec<Restore>> {
    // The status keeps only the last few that have ended.
    let mut ended = std::collections::BTreeMap::new();
    let read = async || cloud.kubernetes(false).await.map(CloudView::of);
    let judge = async |cloud_view: CloudView, progress: &mut Progress| {
        let ours = cloud_view.snapshot.status().restores.iter().filter(|restore| is_ours(restore));
        let (over, open): (Vec<_>, Vec<_>) = ours.partition(|restore| restore.phase.is_over());
        ended.extend(over.into_iter().map(|restore| (restore.id.clone(), restore.clone())));
        match open.first() {
            Some(first) if first.stalled => bail!(Unfinished::Stalled(first.message.clone())),
            Some(first) => progress.show(&first.message, Some((ended.len(), awaited)), None)?,
            None if ended.len() >= awaited => return Ok(Some(ended.values().cloned().collect())),
            None if cloud_view.is_seen => {
                let refusals = cloud_view.findings.iter().filter(|it| it.code == Code::RequestRefused);
                bail!("the controller has not accepted the restore. {}", some_of(refusals.map(|it| &it.message)))
            }
            None => progress.show(cloud_view.state().1, None, None)?,
        }
        Ok(None)
    };
    progress.follow(timeout, read, judge).await
}
