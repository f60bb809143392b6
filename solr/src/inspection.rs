//! Compares replicas with their leaders, and looks at the certificates. It writes nothing, and commits nothing.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::future::{join_all, try_join_all};
use jiff::Timestamp;
use serde::Deserialize;
use solrcloud_core::cloud::layout::Layout;
use solrcloud_core::cloud::pod::Endpoint;
use solrcloud_core::replicas::comparison::{Core, comparable, may_have_stopped_copying};
use solrcloud_core::solr_state::inspection::{Comparison, Fingerprint, Inspection, Unlike};

use super::figures::{Detail, read_within};
use super::solr::{READ_TIME, SolrClient, SolrError, in_path};
use super::tls;

const SHARDS_AT_ONCE: usize = 8;
/// A fingerprint reads the version of every document.
const FINGERPRINT_TIME: Duration = Duration::from_secs(60);
const MOST_ROUNDS: u32 = 24;
/// Longer than the interval at which a replica asks its leader for a new index by default.
const COPY_TIME: Duration = Duration::from_secs(10);

/// `reader` is a user who may search. `solr` needs only to read metrics.
pub async fn inspect(solr: &SolrClient, reader: &SolrClient, layout: &Layout<'_>, pods: &[Endpoint]) -> Inspection {
    let shards: Vec<_> = comparable(layout).into_iter().map(|cores| compare(reader, pods, cores)).collect();
    let compared = futures::stream::iter(shards).buffer_unordered(SHARDS_AT_ONCE).concat();
    let (compared, stopped, certificates) =
        futures::join!(compared, stopped_copying(solr, layout, pods), certificates(solr, pods));
    Inspection { unlike: compared.into_iter().chain(stopped).collect(), certificates }
}

/// The first core is the leader.
async fn compare(solr: &SolrClient, pods: &[Endpoint], cores: Vec<Core>) -> Vec<(String, Unlike)> {
    let mut comparisons: Vec<Comparison> = cores[1..].iter().map(|_| Comparison::default()).collect();
    let (mut up_to, mut doubt) = (None, "writes changed it during every reading".to_owned());
    let began = Instant::now();
    for round in 0..MOST_ROUNDS {
        let asked = cores.iter().map(|core| fingerprint(solr, pods, core, up_to.unwrap_or(i64::MAX)));
        let prints = match try_join_all(asked).await {
            Ok(prints) => prints,
            Err(error) => {
                doubt = error;
                break;
            }
        };
        comparisons.iter_mut().zip(&prints[1..]).for_each(|(it, print)| it.add(Timestamp::now(), prints[0], *print));
        if comparisons.iter().all(|it| it.verdict.is_some()) || began.elapsed() > 3 * FINGERPRINT_TIME {
            break;
        }
        // From now on, new documents do not count.
        up_to = up_to.or(prints.iter().map(|print| print.max_version_encountered).max());
        tokio::time::sleep(Duration::from_millis(100) * round.min(7)).await;
    }
    let unlike = |(it, core): (Comparison, &Core)| {
        Some((core.name.clone(), it.verdict.unwrap_or_else(|| Some(Unlike::Unknown(doubt.clone())))?))
    };
    comparisons.into_iter().zip(&cores[1..]).filter_map(unlike).collect()
}

async fn fingerprint(solr: &SolrClient, pods: &[Endpoint], core: &Core, up_to: i64) -> Result<Fingerprint, String> {
    let pod = pods.iter().find(|it| it.pod == core.pod).ok_or_else(|| format!("{} is not running", core.pod))?;
    let path = format!("/solr/{}/get?distrib=false&wt=json&getFingerprint={up_to}", in_path(&core.name));
    match solr.json(pod, &path, FINGERPRINT_TIME).await {
        Ok(reply) => Fingerprint::deserialize(&reply["fingerprint"]).map_err(|_| "Solr has sent no fingerprint".into()),
        Err(SolrError::Denied(_)) => Err("no Solr user that you can use has the permission read".into()),
        Err(error) => Err(format!("{}: {error}", core.pod)),
    }
}

/// A replica that trails its leader by long is given time to catch up, because the leader may have been idle.
async fn stopped_copying(solr: &SolrClient, layout: &Layout<'_>, pods: &[Endpoint]) -> Vec<(String, Unlike)> {
    let (before, mut suspects) = (&layout.cloud().figures, may_have_stopped_copying(layout));
    if !suspects.is_empty() {
        tokio::time::sleep(COPY_TIME).await;
        let after = read_within(solr, pods, Detail::Sizes, READ_TIME).await;
        suspects.retain(|Core { pod, name }| {
            before.core(pod, name).zip(after.core(pod, name)).is_some_and(|(a, b)| a.committed_at == b.committed_at)
        });
    }
    suspects.into_iter().map(|core| (core.name, Unlike::StoppedCopying)).collect()
}

/// A pod presents the certificate that it started with, whatever its Secret holds now.
pub async fn certificates(solr: &SolrClient, pods: &[Endpoint]) -> BTreeMap<String, Result<Timestamp, String>> {
    let ask = async |pod: &Endpoint| {
        let expiry = async { tls::expiry(&pod.host, solr.transport.open(pod).await?).await };
        (pod.pod.clone(), tokio::time::timeout(READ_TIME, expiry).await.unwrap_or(Err("it does not answer".into())))
    };
    join_all(pods.iter().filter(|pod| pod.is_tls).map(ask)).await.into_iter().collect()
}
