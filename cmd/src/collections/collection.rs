//! `collection list`, `create`, `scale`, `reload` and `delete`.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::json;
use solrcloud_core::cloud::layout::{Layout, ShardView};
use solrcloud_core::replicas::{ReplicaCounts, orders_for_counts, place_new_replicas};
use solrcloud_core::solr_state::cluster_state::ReplicaType;
use solrcloud_core::support::text::{count, shell_word, some_of};

use crate::change::opened::{Opened, Reading, solr_name};
use crate::change::proposal::Proposal;
use crate::change::question::Changing;
use crate::cluster::{Connection, nearest};
use crate::exit::Unfinished;
use crate::flags::InCloud;
use crate::output::{self, paragraphs, table};
use crate::replicas::moving::{Waiting, submit_and};
use crate::replicas::propose_moves::MoveRequest;
use crate::rows::CollectionRow;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the collections, with their health, documents and config sets
    #[command(after_help = "Example:\n  kubectl solr collection list")]
    List(Reading),
    /// Create a collection whose replicas are on different pods and in different zones
    Create(CreateArgs),
    /// Change how many replicas of each type a collection or a shard has
    Scale(ScaleArgs),
    /// Reload a collection, and check every replica
    #[command(after_help = "Example:\n  kubectl solr collection reload titles")]
    Reload(Named),
    /// Delete a collection and its documents
    #[command(after_help = "Example:\n  kubectl solr collection delete titles")]
    Delete(Named),
}

#[derive(clap::Args)]
pub struct Named {
    collection: String,
    #[command(flatten)]
    changing: Changing,
}

#[derive(clap::Args)]
struct Counts {
    /// NRT replicas of each shard. Each indexes every write
    #[arg(long, visible_alias = "replicas", value_name = "N")]
    nrt: Option<u8>,
    /// TLOG replicas of each shard. Each copies the leader's index, and can lead
    #[arg(long, value_name = "N")]
    tlog: Option<u8>,
    /// PULL replicas of each shard. Each copies the leader's index, and cannot lead
    #[arg(long, value_name = "N")]
    pull: Option<u8>,
}

impl Counts {
    fn or(&self, usual: impl Fn(ReplicaType) -> usize) -> Result<ReplicaCounts> {
        let given = [(ReplicaType::Nrt, self.nrt), (ReplicaType::Tlog, self.tlog), (ReplicaType::Pull, self.pull)];
        let counts = given.map(|(kind, given)| (kind, given.map_or_else(|| usual(kind), usize::from)));
        ensure!(
            able_to_lead(counts) > 0,
            Unfinished::Usage("a shard needs an NRT or a TLOG replica to lead it".into())
        );
        Ok(counts)
    }
}

fn able_to_lead(counts: ReplicaCounts) -> usize {
    counts.iter().filter(|(kind, _)| kind.can_lead()).map(|(_, number)| number).sum()
}

fn single_warning(counts: ReplicaCounts) -> Option<String> {
    (able_to_lead(counts) == 1)
        .then(|| "With one replica that can lead, a crash stops a shard's writes, and a lost disk loses it.".into())
}

fn has(view: &ShardView, kind: ReplicaType) -> usize {
    view.replicas().iter().filter(|placed| placed.replica.kind == kind && !placed.is_temporary).count()
}

#[derive(clap::Args)]
#[command(after_help = "Each shard gets 2 NRT replicas, unless you give --nrt or --tlog.

Examples:
  kubectl solr collection create titles --config-set titles --shards 2
  kubectl solr collection create titles --tlog 2 --pull 1 --if-not-exists --yes")]
pub struct CreateArgs {
    #[arg(value_parser = solr_name)]
    collection: String,
    /// Its config set [default: the one with the collection's name, or else a copy of _default]
    #[arg(long, value_name = "NAME")]
    config_set: Option<String>,
    /// How many shards it has [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    shards: Option<u16>,
    #[command(flatten)]
    counts: Counts,
    /// Succeed, and change nothing, if the collection exists
    #[arg(long)]
    if_not_exists: bool,
    #[command(flatten)]
    changing: Changing,
}

#[derive(clap::Args)]
#[command(after_help = "A type that you leave out stays as it is.

Examples:
  kubectl solr collection scale titles --nrt 3
  kubectl solr collection scale titles/shard2 --pull 2")]
pub struct ScaleArgs {
    #[arg(value_name = "COLLECTION[/SHARD]")]
    target: String,
    #[command(flatten)]
    counts: Counts,
    #[command(flatten)]
    cloud: InCloud,
    #[command(flatten)]
    waiting: Waiting,
}

pub async fn run(command: Command, connection: &Connection) -> Result<()> {
    match command {
        Command::List(reading) => list(&Opened::of(&reading.cloud, connection).await?, &reading),
        Command::Create(args) => create(&Opened::of(&args.changing.cloud, connection).await?, &args).await,
        Command::Scale(args) => scale(&Opened::of(&args.cloud, connection).await?, &args).await,
        Command::Reload(args) => reload(&Opened::of(&args.changing.cloud, connection).await?, &args).await,
        Command::Delete(args) => delete(&Opened::of(&args.changing.cloud, connection).await?, &args).await,
    }
}

fn list(opened: &Opened, reading: &Reading) -> Result<()> {
    let rows = &opened.cloud_view.collections;
    let text = || table(&CollectionRow::HEADER, rows.iter().map(CollectionRow::cells));
    reading.output.show(&json!({ "items": rows }), text, rows.iter().map(|row| row.name.clone()))
}

async fn create(opened: &Opened, args: &CreateArgs) -> Result<()> {
    let (name, changing, admin) = (&args.collection, &args.changing, &opened.admin);
    let (cloud_state, shards) = (opened.cloud_view.cloud_state(), usize::from(args.shards.unwrap_or(1)));
    let usual_nrt = if args.counts.tlog.is_some_and(|tlog| tlog > 0) { 0 } else { cloud_state.pods.len().min(2) };
    let counts = args.counts.or(|kind| if kind == ReplicaType::Nrt { usual_nrt } else { 0 })?;
    if opened.has_collection(name) {
        return leave_as_it_is(opened, args);
    }
    ensure!(!admin.aliases().await?.contains_key(name), "an alias has the name {name}");
    // The controller's user may create a collection, and may not list config sets.
    let known = admin.config_sets().await.ok();
    let config_set = args.config_set.as_ref().or(known.iter().flatten().find(|set| *set == name));
    if let Some((set, known)) = config_set.zip(known.as_ref()).filter(|(set, known)| !known.contains(set)) {
        bail!("there is no config set {set}{}", nearest(set, known.iter().cloned()));
    }
    let placed = place_new_replicas(cloud_state, name, shards, counts).map_err(|why| {
        let silent: Vec<_> = cloud_state.pods.iter().filter(|it| !it.is_confirmed_live()).map(|it| &it.name).collect();
        let cause =
            (!silent.is_empty()).then(|| format!(". Solr has not said in time that it is live on {}", some_of(silent)));
        anyhow!(
            "nothing was created: {why}{}. See `{}`",
            cause.unwrap_or_default(),
            opened.cloud.names.command("status")
        )
    })?;
    let pod = |index: usize| &cloud_state.pods[index];
    let rows = placed.iter().map(|(shard, kind, index)| {
        [shard.clone(), kind.as_str().into(), pod(*index).name.clone(), pod(*index).zone.clone().unwrap_or("-".into())]
    });
    let guesses = config_set.is_none().then(|| {
        "It gets a copy of the config set _default, which guesses the types of new fields. For production, upload your own.".into()
    });
    let replicas =
        placed.iter().map(|(shard, kind, index)| json!({ "shard": shard, "type": kind, "pod": pod(*index).name }));
    let change = Proposal {
        name: name.clone(),
        preview: table(&["SHARD", "TYPE", "POD", "ZONE"], rows),
        warnings: single_warning(counts).into_iter().chain(guesses).collect(),
        question: Some(format!("Create the collection {name}?")),
        data: json!({ "configSet": config_set, "replicas": replicas.collect::<Vec<_>>() }),
        ..Proposal::default()
    };
    if !changing.agrees(&change)? {
        return Ok(());
    }

    let [shards, nrt, tlog, pull] = [shards, counts[0].1, counts[1].1, counts[2].1].map(|number| number.to_string());
    let mut parameters = vec![("name", name.as_str()), ("numShards", &shards), ("createNodeSet", "EMPTY")];
    parameters.extend([("nrtReplicas", nrt.as_str()), ("tlogReplicas", &tlog), ("pullReplicas", &pull)]);
    parameters.extend(config_set.map(|set| ("collection.configName", set.as_str())));
    admin.collections("CREATE", &parameters).await?;
    for (done, (shard, kind, index)) in placed.iter().enumerate() {
        let replica =
            [("collection", name.as_str()), ("shard", shard), ("type", kind.as_str()), ("node", &pod(*index).node)];
        let Err(error) = admin.task("ADDREPLICA", &[&replica[..], &[("skipNodeAssignment", "true")]].concat()).await
        else {
            continue;
        };
        // With no replica yet, it cannot have taken a document.
        if done == 0 {
            admin.delete_collection(name).await?;
            return Err(error).context("nothing was created");
        }
        return Err(error).with_context(|| {
            format!(
                "{name} is half made. Run `{}`, and then create it again",
                opened.cloud.names.command_on(&format!("collection delete {name}"))
            )
        });
    }
    opened.once_active(name).await?;
    changing.done(&change, format!("The collection {name} is created, and every replica is active."))
}

/// A shard with no replica may be one that was never finished, or one whose documents are lost. Only a person can tell.
fn leave_as_it_is(opened: &Opened, args: &CreateArgs) -> Result<()> {
    let (name, layout) = (&args.collection, Layout::of(opened.cloud_view.cloud_state()));
    let shards: Vec<_> =
        layout.shards.iter().filter(|view| view.shard.collection == *name && !view.is_retired()).collect();
    let settings = layout.cloud().settings.get(name).cloned().unwrap_or_default();
    let empty = shards.iter().filter(|view| view.replicas().is_empty()).map(|view| view.shard.to_string());
    let empty = some_of(empty.chain(settings.unserved_range.map(|range| format!("the hashes {range}"))));
    ensure!(
        empty.is_empty(),
        "the collection {name} exists, but has no replica for {empty}. Nothing was changed. If it had documents, restore a backup. \
         If its creation was interrupted, run `{}` first",
        opened.cloud.names.command_on(&format!("collection delete {name}"))
    );
    ensure!(args.if_not_exists, "the collection {name} exists. To accept that, add --if-not-exists");
    let other_set = args.config_set.as_ref().zip(settings.config_set).filter(|(wanted, has)| *wanted != has);
    let differences = [
        args.shards
            .filter(|it| usize::from(*it) != shards.len())
            .map(|it| format!("It has {}, not {it}.", count(shards.len(), "shard"))),
        other_set.map(|(wanted, has)| format!("It has the config set {has}, not {wanted}.")),
        shards
            .iter()
            .find(|view| view.lacks > 0)
            .map(|view| format!("{} lacks a replica. Run `{}`.", view.shard, opened.cloud.names.command("repair"))),
    ];
    let change =
        Proposal { name: name.clone(), warnings: differences.into_iter().flatten().collect(), ..Proposal::default() };
    let said = [format!("The collection {name} exists already, and was not changed.")]
        .into_iter()
        .chain(output::warnings(&change.warnings));
    args.changing.done(&change, said.collect::<Vec<_>>().join("\n"))
}

async fn scale(opened: &Opened, args: &ScaleArgs) -> Result<()> {
    let Counts { nrt, tlog, pull } = args.counts;
    ensure!(nrt.or(tlog).or(pull).is_some(), Unfinished::Usage("give --nrt, --tlog or --pull".into()));
    let (name, shard) =
        args.target.split_once('/').map_or((args.target.as_str(), None), |(name, shard)| (name, Some(shard)));
    opened.needs_collection(name)?;
    let layout = Layout::of(opened.cloud_view.cloud_state());
    let all = || layout.searched().filter(|view| view.shard.collection == name);
    let views = all().filter(|view| shard.is_none_or(|shard| view.shard.name == shard));
    let shards = views.map(|view| Ok((view, args.counts.or(|kind| has(view, kind))?))).collect::<Result<Vec<_>>>()?;
    let fewest = shards.iter().map(|(_, counts)| *counts).min_by_key(|counts| counts.map(|(_, number)| number));
    let fewest = fewest.with_context(|| {
        format!("there is no shard {}{}", args.target, nearest(&args.target, all().map(|it| it.shard.to_string())))
    })?;
    if let Some((view, _)) = shards.iter().find(|(view, _)| !view.moves.is_empty() || view.has_temporary_copy()) {
        bail!("nothing was changed, because a replica of {} is moving. Run this again afterwards", view.shard);
    }
    let asked = layout.cloud().settings.get(name).map_or(0, |settings| settings.replicas_per_shard);
    let is_lower = fewest.iter().map(|(_, number)| number).sum::<usize>() < asked;
    let below = (is_lower && shard.is_some())
        .then(|| format!("{name} asks for {asked} replicas of each shard, so `status` will report this one."));
    let each = some_of(
        fewest.iter().filter(|(_, number)| *number > 0).map(|(kind, number)| format!("{number} {}", kind.as_str())),
    );
    let request = MoveRequest::Orders {
        orders: orders_for_counts(&layout, &shards),
        warning: below.or(single_warning(fewest)),
        outcome: format!("{} has these replicas in each shard: {each}.", args.target),
    };
    // The collection asks for the lower number meanwhile, so that no shard is reported as short.
    let store = async |is_finished: bool| {
        let [nrt, tlog, pull] = fewest.map(|(_, number)| number.to_string());
        let counts =
            [("replicationFactor", nrt.as_str()), ("property.tlogReplicas", &tlog), ("property.pullReplicas", &pull)];
        if shard.is_none() && (is_lower || is_finished) {
            opened.admin.collections("MODIFYCOLLECTION", &[&[("collection", name)], &counts[..]].concat()).await?;
        }
        Ok(())
    };
    submit_and(&opened.cloud, &opened.cloud_view, &request, &args.waiting, store).await
}

async fn reload(opened: &Opened, Named { collection, changing }: &Named) -> Result<()> {
    opened.needs_collection(collection)?;
    opened.needs_calm(collection)?;
    let replicas =
        opened.cloud_view.collections.iter().find(|row| row.name == *collection).map_or(0, |row| row.replicas);
    let change = Proposal {
        name: collection.clone(),
        preview: vec![format!("{} read their config again, and lose their caches.", count(replicas, "replica"))],
        question: Some(format!("Reload {collection}?")),
        data: json!({ "replicas": replicas }),
        ..Proposal::default()
    };
    if changing.agrees(&change)? {
        opened.reload(collection, false).await?;
        changing.done(&change, format!("Every replica of {collection} is reloaded."))?;
    }
    Ok(())
}

async fn delete(opened: &Opened, Named { collection, changing }: &Named) -> Result<()> {
    let aliases = opened.admin.aliases().await?;
    let Some(row) = opened.cloud_view.collections.iter().find(|row| row.name == *collection) else {
        ensure!(
            !aliases.contains_key(collection),
            "{collection} is an alias, not a collection; see `kubectl solr alias delete`"
        );
        return changing.nothing(collection, format!("There is no collection {collection}."));
    };
    // Solr refuses to delete a collection that an alias points to.
    let others = |to: &str| to.split(',').filter(|it| it != collection).collect::<Vec<_>>().join(",");
    let aliases: Vec<_> =
        aliases.iter().map(|(alias, to)| (alias, to, others(to))).filter(|(_, to, left)| *to != left).collect();
    let fates = aliases.iter().map(|(alias, _, left)| match left.as_str() {
        "" => format!("The alias {alias} points to it, and is deleted too."),
        left => format!("The alias {alias} points to it, and keeps only {left}."),
    });
    let documents = row.documents.map_or("an unknown number of documents".into(), |it| count(it as usize, "document"));
    let backup = opened.cloud_view.coverage.uncovered.contains(collection).then(|| {
        format!(
            "No backup covers it. To take one, run `{} --collection {}`.",
            opened.cloud.names.command("backup create"),
            shell_word(collection)
        )
    });
    let change = Proposal {
        name: collection.clone(),
        preview: paragraphs([table(&CollectionRow::HEADER, [row.cells()])]),
        warnings: fates.chain(backup).collect(),
        question: Some(format!("Delete {collection} and {documents} for ever?")),
        data: json!({ "documents": row.documents, "aliases": aliases.iter().map(|it| it.0).collect::<Vec<_>>() }),
        ..Proposal::default()
    };
    if !changing.agrees(&change)? {
        return Ok(());
    }
    for (alias, _, left) in &aliases {
        let action = if left.is_empty() { "DELETEALIAS" } else { "CREATEALIAS" };
        opened.admin.collections(action, &[("name", alias), ("collections", left)]).await?;
    }
    opened.admin.delete_collection(collection).await?;
    changing.done(&change, format!("The collection {collection} is deleted, with {documents}."))
}
