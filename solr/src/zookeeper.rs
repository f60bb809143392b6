//! A session with a ZooKeeper that a pod names, and the limits on each call.

use std::time::Duration;

use solrcloud_core::support::text::excerpt;
use zookeeper_client::{Client, Error};

use super::solr::Credentials;

const CALL_TIME: Duration = Duration::from_secs(3);
/// The cluster's DNS knows its own names at once. A name that it lacks goes upstream, and musl waits 5 s if that fails.
const NEARBY_LOOKUP_TIME: Duration = Duration::from_secs(1);

/// `zk_host` is as a pod in `namespace` has it. The session sees the whole tree, and the chroot comes with it.
pub(super) async fn connect(
    zk_host: &str,
    namespace: &str,
    login: Option<&Credentials>,
) -> Result<(Client, String), String> {
    let (servers, chroot) = zk_host.split_at(zk_host.find('/').unwrap_or(zk_host.len()));
    let connect = async {
        let servers = servers.split(',').map(|server| as_seen_from(namespace, server.trim()));
        let connector = login.iter().fold(Client::connector(), |connector, Credentials { username, password }| {
            connector.with_auth("digest", format!("{username}:{password}").as_bytes())
        });
        connector.with_fail_eagerly().connect(&futures::future::join_all(servers).await.join(",")).await
    };
    Ok((in_time(connect).await?, chroot.trim_end_matches('/').into()))
}

/// A pod looks a name up in its own namespace first, and the controller runs in another.
async fn as_seen_from(namespace: &str, server: &str) -> String {
    let (host, port) = server.rsplit_once(':').unwrap_or((server, "2181"));
    let nearby = format!("{host}.{namespace}.svc:{port}");
    let is_nearby = match is_nearby_by_name(namespace, host) {
        Some(known) => known,
        None => matches!(tokio::time::timeout(NEARBY_LOOKUP_TIME, tokio::net::lookup_host(&nearby)).await, Ok(Ok(_))),
    };
    if is_nearby { nearby } else { format!("{host}:{port}") }
}

/// None if only DNS can tell.
fn is_nearby_by_name(namespace: &str, host: &str) -> Option<bool> {
    let is_address = host.starts_with('[') || host.parse::<std::net::IpAddr>().is_ok();
    let names_its_namespace = match host.split('.').collect::<Vec<_>>()[..] {
        // A pod of a StatefulSet ends in a number, and its Service may be named as the namespace is.
        [service, place] => place == namespace && !service.ends_with(|it: char| it.is_ascii_digit()),
        ref labels => labels.iter().skip(2).any(|label| *label == "svc"),
    };
    if is_address || names_its_namespace { Some(false) } else { (!host.contains('.')).then_some(true) }
}

pub(super) async fn in_time<T>(call: impl Future<Output = Result<T, Error>>) -> Result<T, String> {
    match tokio::time::timeout(CALL_TIME, call).await {
        Ok(result) => result.map_err(|error| format!("ZooKeeper: {}", excerpt(&error.to_string()))),
        Err(_) => Err(format!("ZooKeeper did not answer within {} s", CALL_TIME.as_secs())),
    }
}

pub(super) async fn unless_absent<T>(call: impl Future<Output = Result<T, Error>>) -> Result<Option<T>, Error> {
    match call.await {
        Err(Error::NoNode) => Ok(None),
        result => result.map(Some),
    }
}

#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn a_short_name_is_looked_up_in_the_clouds_namespace() {
        assert_eq!(super::as_seen_from("shop", "zk").await, "zk.shop.svc:2181");
        assert_eq!(super::as_seen_from("shop", "10.0.0.1:2000").await, "10.0.0.1:2000");
    }

    #[test]
    fn a_name_that_says_where_it_is_needs_no_lookup() {
        let hosts = ["zk", "zk.search", "zk.other.svc.cluster.local", "10.0.0.1", "zk-0.search", "zk.example.com"];
        let found = hosts.map(|host| super::is_nearby_by_name("search", host));
        assert_eq!(found, [Some(true), Some(false), Some(false), Some(false), None, None]);
    }
}
