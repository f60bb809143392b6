//! What people have changed lately. Many troubles leave no error, and begin with a change.

pub mod calls;
pub mod files;
pub mod objects;
pub mod spec;

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

const LONGEST_AGO: SignedDuration = SignedDuration::from_hours(1);
const MOST_TOLD: usize = 3;
/// ZooKeeper and the log both tell of this. With one wording it is told once.
const SECURITY_WRITTEN: &str =
    "security.json in ZooKeeper was changed. It has Solr's users, passwords and permissions.";

/// One change to a cloud.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RecentChange {
    /// When it was made.
    pub time: Timestamp,
    /// What was changed, in sentences.
    pub what: String,
}

/// ZooKeeper and the log both tell of this too.
fn uploaded(set: &str) -> String {
    format!("The config set {set} was uploaded.")
}

/// Whether a change of that time is worth telling.
pub fn is_recent(time: Timestamp, now: Timestamp) -> bool {
    now.duration_since(time) <= LONGEST_AGO
}

/// The last few different changes, newest first.
pub fn latest(mut changes: Vec<RecentChange>, now: Timestamp) -> Vec<RecentChange> {
    changes.sort_by_key(|change| Reverse(change.time));
    let mut told = HashSet::new();
    changes.retain(|change| is_recent(change.time, now) && told.insert(change.what.clone()));
    changes.truncate(MOST_TOLD);
    changes
}

#[cfg(test)]
mod tests {
    use solrcloud_core::testing::now;

    use super::*;

    #[test]
    fn the_newest_three_of_the_last_hour_are_told_once_each() {
        let told = |changes: &[(i64, &str)]| {
            let change = |(ago, what): &(i64, &str)| RecentChange {
                time: now() - SignedDuration::from_secs(*ago),
                what: (*what).into(),
            };
            latest(changes.iter().map(change).collect(), now()).into_iter().map(|it| it.what).collect::<String>()
        };
        assert_eq!(told(&[(50, "d"), (9, "a"), (8, "a"), (30, "c"), (20, "b")]), "abc");
        assert_eq!(told(&[(4000, "a"), (3000, "b")]), "b");
    }
}
