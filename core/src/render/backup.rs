//! Backup repositories: their part of solr.xml, and what they need in the pod.

use std::collections::BTreeSet;

use quick_xml::escape::escape;
use serde_json::json;
use solrcloud_crd::{BackupRepository, given};

use super::env::{plain, secret};
use super::pod_template::Parts;
use super::renderer::Renderer;
use crate::model::names::DATA_DIR;
use crate::support::json::{digest, merged};

/// Under Solr's home, where backups need no `allowPaths`.
fn folder(repository: &BackupRepository) -> String {
    format!("{DATA_DIR}/backup-restore/{}", repository.name)
}

/// A repository's name may be longer than a volume's, and hold capitals and underscores.
fn volume_name(repository: &BackupRepository) -> String {
    let name = &repository.name;
    let is_valid = name.len() <= 45 && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    format!("backup-repository-{}", if is_valid { name.clone() } else { digest(name) })
}

impl Renderer<'_> {
    pub(super) fn modules(&self) -> Vec<&str> {
        let repositories = self.spec.backup_repositories.iter();
        let needed = repositories
            .flat_map(|r| [r.gcs.as_ref().map(|_| "gcs-repository"), r.s3.as_ref().map(|_| "s3-repository")]);
        let modules: BTreeSet<&str> =
            self.spec.solr_modules.iter().map(|module| module.trim()).chain(needed.flatten()).collect();
        modules.into_iter().collect()
    }

    pub(super) fn backup_xml(&self) -> String {
        let repository = |repository: &BackupRepository| {
            let path = folder(repository);
            let (class, settings) = match (&repository.gcs, &repository.s3) {
                (Some(gcs), _) => (
                    "gcs.GCSBackupRepository",
                    vec![
                        ("gcsBucket", Some(gcs.bucket.clone())),
                        (
                            "gcsCredentialPath",
                            gcs.gcs_credential_secret.as_ref().map(|key| format!("{path}/credentials/{}", key.key)),
                        ),
                        ("location", gcs.base_location.clone()),
                    ],
                ),
                (_, Some(s3)) => (
                    "s3.S3BackupRepository",
                    vec![
                        ("s3.bucket.name", Some(s3.bucket.clone())),
                        ("s3.region", Some(s3.region.clone())),
                        ("s3.endpoint", s3.endpoint.clone()),
                        ("s3.proxy.url", s3.proxy_url.clone()),
                        ("location", s3.base_location.clone()),
                    ],
                ),
                _ => ("core.backup.repository.LocalFileSystemRepository", vec![("location", Some(path))]),
            };
            let setting = |(name, value): &(&str, Option<String>)| {
                Some(format!("      <str name=\"{name}\">{}</str>\n", escape(given(value)?)))
            };
            let settings: String = settings.iter().filter_map(setting).collect();
            format!(
                "    <repository name=\"{}\" class=\"org.apache.solr.{class}\">\n{settings}    </repository>\n",
                escape(&repository.name)
            )
        };
        let repositories: String = self.spec.backup_repositories.iter().map(repository).collect();
        if repositories.is_empty() { repositories } else { format!("<backup>\n{repositories}  </backup>") }
    }

    pub(super) fn add_backup_repositories(&self, parts: &mut Parts) {
        for repository in &self.spec.backup_repositories {
            let (name, path) = (volume_name(repository), folder(repository));
            if let Some(volume) = &repository.volume {
                let directory = given(&volume.directory).unwrap_or(&self.names.cloud);
                parts.volumes.push(merged(json!(volume.source), json!({ "name": name })));
                parts.mounts.push(json!({ "name": name, "mountPath": path, "subPath": format!("cloud/{directory}") }));
            }
            if let Some(key) = repository.gcs.as_ref().and_then(|gcs| gcs.gcs_credential_secret.as_ref()) {
                parts.mount_secret(&name, &key.name, &format!("{path}/credentials"));
            }
            let Some(credentials) = repository.s3.as_ref().map(|s3| &s3.credentials) else { continue };
            let keys = [
                ("AWS_ACCESS_KEY_ID", &credentials.access_key_id_secret),
                ("AWS_SECRET_ACCESS_KEY", &credentials.secret_access_key_secret),
                ("AWS_SESSION_TOKEN", &credentials.session_token_secret),
            ];
            let mut env: Vec<_> =
                keys.into_iter().filter_map(|(name, key)| Some(secret(name, key.as_ref()?))).collect();
            if let Some(file) = &credentials.credentials_file_secret {
                parts.mount_secret(&name, &file.name, &format!("{path}/credentials"));
                env.push(plain("AWS_SHARED_CREDENTIALS_FILE", format!("{path}/credentials/{}", file.key)));
            }
            // A process has one set of AWS credentials, and the last repository's win.
            parts.env.retain(|earlier| !env.iter().any(|later| later["name"] == earlier["name"]));
            parts.env.extend(env);
        }
    }
}
