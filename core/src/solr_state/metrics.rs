//! Parses a reply of `/admin/metrics`: JSON up to Solr 9, and Prometheus' text from Solr 10.

use jiff::Timestamp;
use prometheus_parse::{Sample, Scrape, Value as Metric};
use serde_json::Value;

use super::figures::{CoreFigures, Outcomes, PodFigures, Traffic, Usage, p95};

const MEBIBYTE: f64 = 1_048_576.0;
const SIZES_OF_9: &str = r"CORE\.coreName|INDEX\.sizeInBytes|SEARCHER\.searcher\.numDocs|memory\.heap\.(used|max)|CONTAINER\.fs\.(total|usable)Space|REPLICATION\./replication\.fetcher";
const TRAFFIC_OF_9: &str =
    r"|QUERY\./.*\.(requestTimes|errors)|UPDATE\./.*\.(errors|serverErrors)|UPDATE\.updateHandler\.cumulative.*";
const PROPERTIES_OF_9: [&str; 6] = ["count", "1minRate", "p95_ms", "isReplicating", "bytesDownloaded", "downloadSpeed"];
const SIZES_OF_10: &str = "jvm_memory_used_bytes,jvm_memory_limit_bytes,solr_disk_space_megabytes,solr_core_index_size_megabytes,\
    solr_core_indexsearcher_index_num_docs,solr_core_replication_index_version,solr_core_replication_is_replicating,\
    solr_core_replication_downloaded_size_bytes,solr_core_replication_download_speed";
const TRAFFIC_OF_10: &str = ",solr_core_requests_errors_total,solr_core_requests_times_milliseconds,solr_core_update_cumulative_ops,\
    solr_core_update_errors_total";

/// The query for every version of Solr. Each ignores the filters of the other.
pub fn query(with_traffic: bool) -> String {
    let (of_9, of_10) = if with_traffic { (TRAFFIC_OF_9, TRAFFIC_OF_10) } else { ("", "") };
    form_urlencoded::Serializer::new(String::new())
        .extend_pairs([("group", "jvm,node,core"), ("indent", "false")])
        .extend_pairs([("regex", [SIZES_OF_9, of_9].concat()), ("name", [SIZES_OF_10, of_10].concat())])
        .extend_pairs(PROPERTIES_OF_9.map(|property| ("property", property)))
        .finish()
}

/// The query for the time of each core's last commit on Solr 9. It blocks while a new replica copies its index.
pub fn commits_query() -> String {
    let filters =
        [("group", "core"), ("indent", "false"), ("regex", r"CORE\.coreName|REPLICATION\./replication\.indexVersion")];
    form_urlencoded::Serializer::new(String::new()).extend_pairs(filters).finish()
}

/// Reads a pod's reply.
pub fn parse_metrics(text: &str, read_at: Timestamp) -> Result<PodFigures, String> {
    let pod = match text.trim_start().starts_with('{') {
        true => from_json(&serde_json::from_str::<Value>(text).map_err(|error| error.to_string())?["metrics"]),
        false => {
            from_samples(&Scrape::parse(text.lines().map(|line| Ok(line.into()))).map_err(|it| it.to_string())?.samples)
        }
    };
    if pod == PodFigures::default() {
        return Err("Solr has sent no metrics. They may be turned off in solr.xml".into());
    }
    Ok(PodFigures { read_at, ..pod })
}

fn commit_time(milliseconds: i64) -> Option<Timestamp> {
    Timestamp::from_millisecond(milliseconds).ok()
}

fn from_json(metrics: &Value) -> PodFigures {
    let number = |registry: &str, name: &str| metrics[registry][name].as_u64();
    let heap = number("solr.jvm", "memory.heap.used").zip(number("solr.jvm", "memory.heap.max"));
    let disk = number("solr.node", "CONTAINER.fs.usableSpace").zip(number("solr.node", "CONTAINER.fs.totalSpace"));
    let registries = metrics.as_object().into_iter().flat_map(|all| all.values());
    PodFigures {
        heap: heap.map(|(used, total)| Usage { used, total }),
        disk: disk.map(|(free, total)| Usage { used: total.saturating_sub(free), total }),
        cores: registries.filter_map(|it| Some((it["CORE.coreName"].as_str()?.into(), core_from_json(it)))).collect(),
        ..PodFigures::default()
    }
}

/// Replicas call `/get` on each other, and it succeeds whatever the searches do.
fn is_search(metric: &str) -> bool {
    metric.starts_with("QUERY./") && !metric.contains("[shard]") && !metric.starts_with("QUERY./get.")
}

fn core_from_json(registry: &Value) -> CoreFigures {
    let named = |is_wanted: fn(&str) -> bool| {
        registry.as_object().into_iter().flatten().filter(move |(name, _)| is_wanted(name)).map(|(_, metric)| metric)
    };
    let total = |property: &str, is_wanted| {
        named(is_wanted).filter_map(|it| it[property].as_f64()).fold(0.0, |all, it| all + it)
    };
    let traffic = |property: &str| {
        let sum = |is_wanted| total(property, is_wanted);
        Traffic {
            queries: sum(|name| name.ends_with(".requestTimes") && !name.contains("[shard]")),
            shard_queries: sum(|name| name.ends_with("[shard].requestTimes")),
            updates: sum(|name| name.starts_with("UPDATE.updateHandler.cumulative") && !name.ends_with("Errors")),
            errors: sum(|name| name.ends_with(".errors")),
        }
    };
    // A handler that was used once keeps its figure for ever, so only the busiest counts.
    let rate = |timer: &&Value| timer["1minRate"].as_f64().unwrap_or(0.0);
    let used = named(|name| name.ends_with(".requestTimes")).filter(|timer| timer["count"].as_u64() > Some(0));
    let fetcher = Some(&registry["REPLICATION./replication.fetcher"]).filter(|it| it["isReplicating"] == true);
    let version = registry["REPLICATION./replication.indexVersion"].as_str().and_then(|it| it.rsplit('=').next());
    CoreFigures {
        documents: registry["SEARCHER.searcher.numDocs"].as_u64(),
        bytes: registry["INDEX.sizeInBytes"].as_u64(),
        committed_at: version.and_then(|version| commit_time(version.parse().ok()?)),
        copied_bytes: fetcher.and_then(|it| it["bytesDownloaded"].as_u64()),
        copied_bytes_per_second: fetcher.and_then(|it| it["downloadSpeed"].as_u64()),
        totals: traffic("count"),
        outcomes: Outcomes {
            searches: total("count", |name| is_search(name) && name.ends_with(".requestTimes")),
            failed_searches: total("count", |name| is_search(name) && name.ends_with(".errors")),
            adds: total("count", |name| name.ends_with(".cumulativeAdds")),
            refused_adds: total("count", |name| name.ends_with(".cumulativeErrors")),
            failed_writes: total("count", |name| name.starts_with("UPDATE./") && name.ends_with(".errors")),
            writes_failed_by_solr: total("count", |name| {
                name.starts_with("UPDATE./") && name.ends_with(".serverErrors")
            }),
        },
        rates: named(|name| name.ends_with(".errors")).next().map(|_| traffic("1minRate")),
        p95_milliseconds: used.max_by(|a, b| rate(a).total_cmp(&rate(b))).and_then(|timer| timer["p95_ms"].as_f64()),
        query_times: Vec::new(),
    }
}

fn value(sample: &Sample) -> f64 {
    match &sample.value {
        Metric::Counter(value) | Metric::Gauge(value) | Metric::Untyped(value) => *value,
        Metric::Histogram(buckets) => buckets.last().map_or(0.0, |all| all.count),
        Metric::Summary(_) => 0.0,
    }
}

fn from_samples(samples: &[Sample]) -> PodFigures {
    let sum = |name: &str, labels: &[(&str, &str)]| {
        let has = |sample: &Sample, (label, end): &(&str, &str)| {
            sample.labels.get(label).is_some_and(|it| it == *end || it.ends_with(&format!("-{end}")))
        };
        let found = samples.iter().filter(|it| it.metric == name && labels.iter().all(|label| has(it, label)));
        found.map(value).reduce(|all, it| all + it)
    };
    // Two instruments report each pool. The one for Java 17 is only as fresh as the last garbage collection.
    let heap = |name| sum(name, &[("jvm_memory_type", "heap"), ("otel_scope_name", "java8")]).map(|it| it as u64);
    let disk = |kind| sum("solr_disk_space_megabytes", &[("type", kind)]).map(|it| (it * MEBIBYTE) as u64);
    let mut pod = PodFigures {
        heap: heap("jvm_memory_used_bytes")
            .zip(heap("jvm_memory_limit_bytes"))
            .map(|(used, total)| Usage { used, total }),
        disk: disk("usable_space")
            .zip(disk("total_space"))
            .map(|(free, total)| Usage { used: total.saturating_sub(free), total }),
        ..PodFigures::default()
    };
    let of_cores = || samples.iter().filter_map(|sample| Some((sample.labels.get("core")?, sample)));
    for (core, sample) in of_cores() {
        add_sample(pod.cores.entry(core.into()).or_default(), sample);
    }
    for (core, _) in
        of_cores().filter(|(_, it)| it.metric == "solr_core_replication_is_replicating" && value(it) == 0.0)
    {
        pod.cores.entry(core.into()).and_modify(|it| (it.copied_bytes, it.copied_bytes_per_second) = (None, None));
    }
    pod.cores.values_mut().for_each(|core| core.p95_milliseconds = p95(&core.query_times));
    pod
}

fn add_sample(core: &mut CoreFigures, sample: &Sample) {
    let (value, category) = (value(sample), sample.labels.get("category"));
    let (label, outcomes) = (|name| sample.labels.get(name).unwrap_or_default(), &mut core.outcomes);
    let is_search = category == Some("QUERY") && label("internal") != "true" && label("handler") != "/get";
    match sample.metric.as_str() {
        "solr_core_requests_times_milliseconds" if is_search => outcomes.searches += value,
        "solr_core_requests_errors_total" if is_search => outcomes.failed_searches += value,
        "solr_core_requests_errors_total" if category == Some("UPDATE") => {
            outcomes.failed_writes += value;
            outcomes.writes_failed_by_solr += if label("source") == "server" { value } else { 0.0 };
        }
        "solr_core_update_cumulative_ops" if label("ops") == "adds" => outcomes.adds += value,
        "solr_core_update_errors_total" => outcomes.refused_adds += value,
        _ => {}
    }
    match (sample.metric.as_str(), &sample.value) {
        ("solr_core_indexsearcher_index_num_docs", _) => core.documents = Some(value as u64),
        ("solr_core_index_size_megabytes", _) => core.bytes = Some((value * MEBIBYTE).round() as u64),
        ("solr_core_replication_index_version", _) => core.committed_at = commit_time(value as i64),
        ("solr_core_replication_downloaded_size_bytes", _) => core.copied_bytes = Some(value as u64),
        ("solr_core_replication_download_speed", _) => core.copied_bytes_per_second = Some(value as u64),
        ("solr_core_update_cumulative_ops", _) => core.totals.updates += value,
        ("solr_core_requests_errors_total", _) if matches!(category, Some("QUERY" | "UPDATE")) => {
            core.totals.errors += value
        }
        ("solr_core_requests_times_milliseconds", Metric::Histogram(buckets)) if category == Some("QUERY") => {
            let is_internal = sample.labels.get("internal") == Some("true");
            *(if is_internal { &mut core.totals.shard_queries } else { &mut core.totals.queries }) += value;
            core.query_times.resize(buckets.len(), (0.0, 0.0));
            core.query_times.iter_mut().zip(buckets).for_each(|(sum, it)| *sum = (it.less_than, sum.1 + it.count));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{damaged, now};

    const REPLIES: [&str; 2] = [
        include_str!("../../../solr/src/recorded/solr-9/metrics.json"),
        include_str!("../../../solr/src/recorded/solr-10/metrics.txt"),
    ];

    /// Each Solr had taken 3 documents, 7 good queries and one bad one for a shard with two replicas.
    #[test]
    fn solr_9_and_10_give_the_same_figures() {
        for reply in REPLIES {
            let pod = parse_metrics(reply, now()).unwrap();
            assert_eq!((pod.heap.unwrap().total, pod.disk.unwrap().total), (512 << 20, 270_553_174_016));
            let cores: Vec<_> = pod.cores.values().collect();
            let all = cores[0].totals.combine(cores[1].totals, |a, b| a + b);
            assert_eq!(all, Traffic { queries: 8.0, shard_queries: 0.0, updates: 3.0, errors: 1.0 });
            let ended: Outcomes = cores.iter().map(|core| core.outcomes).sum();
            assert_eq!((ended.searches, ended.failed_searches, ended.has_indexed()), (8.0, 1.0, true));
            for core in &cores {
                assert_eq!((core.documents, core.committed_at), (Some(3), cores[0].committed_at));
                assert!(core.bytes > Some(2000) && core.committed_at.is_some() && core.p95_milliseconds > Some(0.0));
            }
        }
    }

    #[test]
    fn a_damaged_or_empty_reply_causes_no_panic() {
        let mut rng = fastrand::Rng::with_seed(4);
        let read = (0..60).filter(|round| parse_metrics(&damaged(REPLIES[round % 2], &mut rng), now()).is_ok()).count();
        assert!(read > 20, "{read}");
        assert!(
            ["", "<html>", "{}"].iter().all(|reply| parse_metrics(reply, now()).unwrap_err().contains("no metrics"))
        );
    }
}
