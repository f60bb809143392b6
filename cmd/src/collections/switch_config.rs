//! Replaces a config set that collections use.
//!
//! Solr writes an upload file by file, and a core can reload in the middle of that. So no set is changed while it is in
//! use. The collections go to a temporary set, the old one is replaced, and they go back. At each moment every collection
//! has a whole set, and Solr's own state says how far an interrupted run has come.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, ensure};
use solrcloud_core::cloud::layout::Layout;
use solrcloud_core::cloud::own_collections::is_own;
use solrcloud_core::config_set::field_kinds::FieldKinds;
use solrcloud_core::config_set::{ConfigSet, upload_name, upload_of, usual_name};
use solrcloud_core::support::text::{most_of, shell_word, some_of};

use crate::change::opened::Opened;
use crate::change::question::Changing;

/// Whether an upload or a restore has made it to stand in for that set.
fn stands_in(set: &str, of: &str) -> bool {
    set != of && (upload_of(set) == Some(of) || usual_name(set) == of)
}

/// The collections that use the config set or one that stands in for it, each with the set that it has now.
pub fn users_of(opened: &Opened, name: &str) -> Vec<(String, String)> {
    let all = opened.cloud_view.cloud_state().settings.iter().filter(|(collection, _)| !is_own(collection));
    let sets = all.filter_map(|(collection, settings)| Some((collection.clone(), settings.config_set.clone()?)));
    sets.filter(|(_, set)| set == name || stands_in(set, name)).collect()
}

pub struct Switch<'a> {
    opened: &'a Opened,
    name: &'a str,
    new: &'a ConfigSet,
    changing: &'a Changing,
    /// The name of the temporary set, and of the collection that tries it.
    temporary: String,
}

impl<'a> Switch<'a> {
    pub fn new(opened: &'a Opened, name: &'a str, new: &'a ConfigSet, changing: &'a Changing) -> Self {
        let temporary = upload_name(name, jiff::Timestamp::now());
        Self { opened, name, new, changing, temporary }
    }

    pub fn is_unfinished(&self, config_sets: &[String]) -> bool {
        config_sets.iter().any(|set| stands_in(set, self.name))
    }

    /// `previewed` is the live set that the user has seen the difference to, with its name.
    pub async fn run(&self, previewed: Option<(String, ConfigSet)>) -> Result<()> {
        let users = users_of(self.opened, self.name);
        let result = self.replace(&users, previewed).await;
        let tidied = self.tidy(result.is_ok()).await;
        result.and(tidied)
    }

    async fn replace(&self, users: &[(String, String)], previewed: Option<(String, ConfigSet)>) -> Result<()> {
        let (admin, name) = (&self.opened.admin, self.name);
        // A config whose default search needs parameters is not judged by one.
        let mut searches = !users.is_empty();
        for (collection, _) in users {
            searches &= admin.search(collection, true).await.is_ok();
        }
        self.changing.say("Trying the new config in a collection of its own.")?;
        let kinds = self
            .prove(users.first().map(|(collection, _)| collection.as_str()), searches)
            .await
            .context("the new config does not work, and nothing was changed")?;
        for (collection, _) in users {
            self.keeps_taking_writes(collection, &kinds).await?;
        }
        admin.delete_collection(&self.temporary).await?;
        if let Some((live, files)) = previewed {
            ensure!(
                admin.download(&live).await? == files,
                "nothing was changed, because {live} has changed meanwhile. Run this again"
            );
        }

        for (done, (collection, _)) in users.iter().enumerate() {
            self.changing.say(&format!("Reloading {collection}."))?;
            let Err(error) = self.assign(collection, &self.temporary, searches).await else { continue };
            let mut stuck = Vec::new();
            for (collection, old) in users[..=done].iter().rev() {
                let put_back = self.assign(collection, old, false).await;
                stuck.extend(put_back.err().map(|why| format!("{collection} may not have {old} back: {why:#}.")));
            }
            ensure!(
                stuck.is_empty(),
                "the new config has failed: {error:#}. {} Upload the old files again",
                stuck.join(" ")
            );
            return Err(
                error.context(format!("{collection} does not work with the new config, so the old one is back"))
            );
        }
        let finish = async {
            // Solr may have made a managed schema of schema.xml meanwhile.
            let loaded = if users.is_empty() { self.new.clone() } else { admin.download(&self.temporary).await? };
            admin.upload(name, &loaded).await?;
            for (collection, _) in users {
                self.assign(collection, name, searches).await?;
            }
            anyhow::Ok(())
        };
        finish
            .await
            .with_context(|| format!("the new config works, but {name} is not replaced yet. Run this command again"))
    }

    async fn prove(&self, like: Option<&str>, searches: bool) -> Result<FieldKinds> {
        let (admin, temporary) = (&self.opened.admin, &self.temporary);
        admin.upload(temporary, self.new).await?;
        // Solr drops some files without a word. Before 9.4 it cannot say which it has.
        if let Ok(stored) = admin.download(temporary).await {
            let dropped = some_of(self.new.0.keys().filter(|path| !stored.0.contains_key(*path)));
            ensure!(dropped.is_empty(), "Solr refuses to store {dropped}");
        }
        let properties = if let Some(collection) = like { admin.properties(collection).await? } else { Vec::new() };
        admin.create_for_a_trial(temporary, temporary, &properties).await?;
        if searches {
            admin.search(temporary, true).await.map_err(|error| anyhow!("a search fails. {error}"))?;
        }
        admin.field_kinds(temporary).await.context("its schema cannot be read")
    }

    async fn keeps_taking_writes(&self, collection: &str, new: &FieldKinds) -> Result<()> {
        let (admin, layout) = (&self.opened.admin, Layout::of(self.opened.cloud_view.cloud_state()));
        let unknown = || {
            format!("nothing was changed, because it is unknown whether the index of {collection} fits the new schema")
        };
        let live = admin.field_kinds(collection).await.with_context(unknown)?;
        let mut index = BTreeSet::new();
        for view in layout.searched().filter(|view| view.shard.collection == collection && !live.is_like(new)) {
            let leader = view.replicas().iter().find(|placed| placed.leads()).with_context(unknown)?;
            let fields = async { admin.on(layout.place_of(leader))?.indexed_fields(&leader.replica.core).await };
            index.extend(fields.await.with_context(unknown)?);
        }
        let broken =
            live.broken_by(new, &index).into_iter().map(|(field, difference)| format!("{field} ({difference})"));
        let (broken, names) = (most_of(broken), &self.opened.cloud.names);
        let [set, next] = [self.name, collection].map(|name| shell_word(&format!("{name}-new")));
        ensure!(
            broken.is_empty(),
            "nothing was changed, because writes to {collection} would fail. Lucene cannot change how it stores these fields: \
             {broken}. To reindex, upload the files as {set}, run `{}`, index the documents into it, and switch an alias",
            names.command_on(&format!("collection create {next} --config-set {set}"))
        );
        Ok(())
    }

    async fn assign(&self, collection: &str, set: &str, searches: bool) -> Result<()> {
        let layout = Layout::of(self.opened.cloud_view.cloud_state());
        let replicas =
            layout.searched().filter(|view| view.shard.collection == collection).flat_map(|it| it.replicas());
        let pods = replicas.filter(|placed| placed.pod.is_some()).map(|placed| layout.place_of(placed)).collect();
        self.opened.admin.assign_config_set(collection, set, &pods).await?;
        self.opened.reload(collection, searches).await
    }

    /// Removes the temporary sets that no collection uses, those of an interrupted run and of a restore too.
    async fn tidy(&self, has_succeeded: bool) -> Result<()> {
        let admin = &self.opened.admin;
        let is_left = |set: &str| upload_of(set) == Some(self.name) || (has_succeeded && stands_in(set, self.name));
        for set in admin.config_sets().await?.iter().filter(|set| is_left(set)) {
            if upload_of(set).is_some() {
                admin.delete_collection(set).await?;
            }
            // Solr refuses while a collection uses it.
            admin.delete_config_set(set).await.with_context(|| format!("the temporary config set {set} is left"))?;
        }
        Ok(())
    }
}
