//! Which Solr user the plugin calls with: the strongest one whose Secret this person may read.

use anyhow::{Context, Result};
use solrcloud_client::admin::Admin;
use solrcloud_client::secrets::{ObserveError, Secrets};
use solrcloud_client::solr::SolrClient;
use solrcloud_core::cloud::endpoints::{answering_endpoint, endpoints};
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::security::users::{VIEWER, secret_of};

use super::cloud::{Cloud, explain_reference};

impl Cloud {
    /// For reading: the user from `--solr-secret`, the controller's, or the viewer.
    pub async fn solr(&self, snapshot: &Snapshot) -> Result<SolrClient> {
        let (mut secrets, skips_verify) =
            (Secrets::new(&self.session.client, snapshot), self.session.skips_solr_verify);
        let access = async {
            if let Some(secret) = &self.session.solr_secret {
                return secrets.access_as(secret, snapshot, skips_verify).await;
            }
            match secrets.access(snapshot, skips_verify).await {
                Err(denied) if denied.is_forbidden() && snapshot.spec().solr_security.is_some() => {
                    let viewer = secrets.access_as(&secret_of(&self.names, VIEWER), snapshot, skips_verify).await;
                    let add = self.names.command_on("user add viewer --role reader");
                    viewer.map_err(|error| match error {
                        ObserveError::Reference(why) => {
                            ObserveError::Reference(format!("{why}; an admin must run `{add}`"))
                        }
                        ObserveError::Api(_) => denied,
                    })
                }
                access => access,
            }
        };
        let access = self.session.call(async { Ok(access.await) }).await?;
        Ok(SolrClient { transport: self.transport.clone(), access: access.map_err(explain_reference)? })
    }

    /// The generated admin, if this person may read its Secret and has named no other user.
    pub async fn admin(&self, snapshot: &Snapshot, solr: &SolrClient) -> Option<SolrClient> {
        self.session.solr_secret.is_none().then_some(())?;
        let mut secrets = Secrets::new(&self.session.client, snapshot);
        self.session.attempt(async { Ok(secrets.admin(snapshot, solr).await) }).await.ok().flatten()
    }

    /// For changes.
    pub async fn privileged(&self, snapshot: &Snapshot) -> Result<Admin> {
        let (solr, pods) = (self.solr(snapshot).await?, endpoints(snapshot));
        let via = answering_endpoint(snapshot).or_else(|| pods.first().cloned());
        let via =
            via.with_context(|| format!("Solr is not running in any pod; see `{}`", self.names.command("status")))?;
        Ok(Admin { solr: self.admin(snapshot, &solr).await.unwrap_or(solr), via, pods })
    }
}
