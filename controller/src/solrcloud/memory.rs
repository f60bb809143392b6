//! What the controller remembers about a cloud between passes. Losing it costs only repeated, harmless calls.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use solrcloud_client::transport::Transport;
use solrcloud_core::operation::failure::Failures;
use solrcloud_core::solr_state::collection_watch::CollectionWatch;
use solrcloud_core::solr_state::missing_core_timer::MissingCoreTimer;

use super::clients::Clients;
use super::elections::ElectionSession;
use super::proofs::Proofs;
use super::zookeeper_guard::ZookeeperGuard;

/// How many errors of one kind in a row set the `Error` condition.
const STREAK: u32 = 15;

#[derive(Clone, Default)]
pub struct Memory {
    /// The UID and generation that `failures` are about.
    pub subject: (Option<String>, Option<i64>),
    pub failures: Failures,
    /// For each applied object, the digest of the manifest and of the object that it gave.
    pub applied: HashMap<String, (String, String)>,
    pub streak: Streak,
    pub missing_cores: MissingCoreTimer,
    pub collections: CollectionWatch,
    /// How many passes in a row have found that their objects had changed meanwhile.
    pub unconfirmed: u32,
    /// How long the last reading of Solr took.
    pub reading_time: Duration,
    /// The last reading of sizes and free disk, and when it was made.
    pub sizes: Option<(std::time::Instant, Arc<solrcloud_core::solr_state::figures::Figures>)>,
    pub elections: ElectionSession,
    pub proofs: Proofs,
    pub clients: Clients,
    pub zookeeper_guard: ZookeeperGuard,
    /// The cloud's UID, and whether it has been made the owner of its generated Secrets or been taken off them.
    pub secrets_owned: Option<(Option<String>, bool)>,
    pub backups: solrcloud_client::backups::BackupMemory,
    /// It keeps the connections to the cloud's pods open.
    pub transport: Option<Arc<Transport>>,
}

/// Errors are compared by kind, because their text names pods and ports and never repeats.
#[derive(Clone, Default)]
pub struct Streak {
    kind: &'static str,
    first: String,
    count: u32,
}

impl Streak {
    pub fn note(&mut self, error: Option<(&'static str, String)>) {
        match error {
            Some((kind, _)) if kind == self.kind => self.count = self.count.saturating_add(1),
            Some((kind, first)) => *self = Self { kind, first, count: 1 },
            None => *self = Self::default(),
        }
    }

    pub fn message(&self) -> Option<String> {
        (self.count >= STREAK)
            .then(|| format!("{STREAK} or more {} errors in a row, the first: {}", self.kind, self.first))
    }

    /// The condition is set after about half a minute, and tries slow down from then on.
    pub fn retry_in(&self) -> Option<Duration> {
        (self.count > 0).then(|| Duration::from_secs(if self.count <= STREAK { 2 } else { 10 }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fifteen_errors_of_one_kind_trip_and_another_kind_or_a_success_clears() {
        let mut streak = Streak::default();
        let fail =
            |streak: &mut Streak, kind, times| (0..times).for_each(|n| streak.note(Some((kind, format!("pod-{n}")))));
        fail(&mut streak, "solr", 14);
        assert_eq!(streak.message(), None);
        fail(&mut streak, "solr", 1);
        assert_eq!(streak.message().unwrap(), "15 or more solr errors in a row, the first: pod-0");
        fail(&mut streak, "api", 14);
        assert_eq!(streak.message(), None);
        fail(&mut streak, "api", 1);
        streak.note(None);
        assert_eq!((streak.message(), streak.retry_in()), (None, None));
    }
}
