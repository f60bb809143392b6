//! The ranges of hashes by which Solr sends each document to a shard.

/// Solr writes a range as two signed 32-bit numbers in hexadecimal, such as `80000000-ffffffff`.
fn parse(range: &str) -> Option<(i64, i64)> {
    let number = |hex| u32::from_str_radix(hex, 16).ok().map(|bits| i64::from(bits.cast_signed()));
    range.split_once('-').and_then(|(low, high)| number(low).zip(number(high)))
}

/// The first range that none of these covers. None too if one cannot be read.
pub(crate) fn first_gap<'a>(ranges: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut ranges: Vec<_> = ranges.map(parse).collect::<Option<_>>()?;
    ranges.sort_unstable();
    let (mut next, end) = (i64::from(i32::MIN), i64::from(i32::MAX) + 1);
    for (low, high) in ranges.into_iter().chain([(end, end)]) {
        if low > next {
            return Some(format!("{:x}-{:x}", next as i32, (low - 1) as i32));
        }
        next = next.max(high + 1);
    }
    None
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cloud::cloud_state::{CloudState, Drain};
    use crate::cloud::layout::Layout;
    use crate::diagnosis::shards::degradations;
    use crate::operation::next_steps::next_steps;
    use crate::rollout::plan::rule::Rule;
    use crate::solr_state::cluster_status::parse_with_settings;
    use crate::testing::{cloud_state, cluster, reply};

    #[test]
    fn a_gap_is_found_at_either_end_and_in_the_middle() {
        let gap = |ranges: &[&str]| first_gap(ranges.iter().copied());
        assert_eq!(gap(&["0-7fffffff", "80000000-ffffffff", "0-3fffffff"]), None);
        assert_eq!(gap(&["80000000-ffffffff"]).unwrap(), "0-7fffffff");
        assert_eq!(gap(&["0-7fffffff"]).unwrap(), "80000000-ffffffff");
        assert_eq!(gap(&["80000000-bfffffff", "0-7fffffff"]).unwrap(), "c0000000-ffffffff");
        assert_eq!(gap(&["0-7fffffff", "no range"]), None);
    }

    /// The second shard is inactive, and has the hashes from 0 up.
    fn with_an_inactive_shard(first_range: &str) -> CloudState {
        with_second_shard("inactive", first_range)
    }

    fn with_second_shard(state: &str, first_range: &str) -> CloudState {
        let mut reply = reply(&cluster(2, &["0*", "1*"]));
        let shards = reply["cluster"]["collections"]["docs"]["shards"].as_object_mut().unwrap();
        for (shard, (range, state)) in shards.values_mut().zip([(first_range, "active"), ("0-7fffffff", state)]) {
            (shard["range"], shard["state"]) = (json!(range), json!(state));
        }
        let (state, settings) = parse_with_settings(&reply.to_string()).unwrap();
        CloudState { cluster: Ok(state.into()), settings, ..cloud_state(2, &["0* 1"]) }
    }

    #[test]
    fn an_inactive_shard_that_no_other_replaces_degrades_the_cloud() {
        let told = |first_range| {
            let cloud = with_an_inactive_shard(first_range);
            degradations(&Layout::of(&cloud)).first().map(ToString::to_string)
        };
        let message = told("80000000-ffffffff").unwrap();
        assert!(message.starts_with("No active shard of docs has the hashes 0-7fffffff"));
        assert!(message.contains("Not active: shard2."));
        assert_eq!(told("80000000-7fffffff"), None);
    }

    #[test]
    fn a_gap_between_active_shards_degrades_the_cloud() {
        let told = |first_range| {
            degradations(&Layout::of(&with_second_shard("active", first_range))).first().map(ToString::to_string)
        };
        assert!(told("80000000-bfffffff").unwrap().starts_with("No shard of docs has the hashes c0000000-ffffffff"));
        assert_eq!(told("80000000-ffffffff"), None);
    }

    #[test]
    fn an_ephemeral_pod_keeps_the_last_replica_of_an_inactive_shard_that_no_other_replaces() {
        let held_by = |first_range| {
            let mut cloud = with_an_inactive_shard(first_range);
            // The other pod takes no replica, so this one cannot be moved first.
            cloud.pods[0].drain = Some(Drain::Cordon);
            (cloud.pods[1].data_persists, cloud.pods[1].restart) = (false, Some("a new image".into()));
            next_steps(&Layout::of(&cloud)).plan.blocked.first().map(|blocked| blocked.rule)
        };
        assert_eq!([held_by("80000000-ffffffff"), held_by("80000000-7fffffff")], [Some(Rule::KeepData), None]);
    }
}
