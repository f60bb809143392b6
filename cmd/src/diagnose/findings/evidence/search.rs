//! What a trial search of a collection, and its running config, show.

use serde_json::Value;
use solrcloud_client::searching::TRIAL_SEARCH;
use solrcloud_core::diagnosis::finding::{Finding, Subject};
use solrcloud_core::finding;
use solrcloud_core::support::json::{items, text};
use solrcloud_core::support::settings::settings_in;
use solrcloud_core::support::text::{count, excerpt, sentence};

/// Says that the trial has found far less than the collection has, and which parameters the handler has added.
pub fn short_search(collection: &str, reply: &Value, documents: u64) -> Option<Finding> {
    let (header, response) = (&reply["responseHeader"], &reply["response"]);
    let found = response["numFound"].as_u64()?;
    let what = match () {
        () if header["partialResults"] == true => "gives only partial results".into(),
        () if found <= documents * 2 / 3 && documents > 0 => {
            format!("finds {found} of its {}", count(documents as usize, "document"))
        }
        () if found > 0 && items(&response["docs"]).iter().all(|it| it.as_object().is_some_and(|it| it.is_empty())) => {
            "returns no stored field".into()
        }
        () => return None,
    };
    let mut added = header["params"].clone();
    let is_ours = |name: &str, value: &Value| TRIAL_SEARCH.contains(&(name, text(value)));
    added.as_object_mut().into_iter().for_each(|all| all.retain(|name, value| name != "rid" && !is_ours(name, value)));
    let added = added.is_object().then(|| settings_in(&added).join(", ")).filter(|added| !added.is_empty());
    let added = added.map(|added| format!(" Its handler /select adds {}", sentence(&excerpt(&added))));
    let found = finding!(SearchesIncomplete, "A search of {collection} for *:* {what}.{}", added.unwrap_or_default());
    Some(found.warning().about(Subject::Collection, collection))
}

/// Whether no automatic commit opens a searcher. `config` is the reply of the Config API.
pub fn shows_no_writes(config: &Value) -> bool {
    let handler = &config["config"]["updateHandler"];
    let is_on = |commit: &Value| ["maxTime", "maxDocs"].iter().any(|limit| commit[limit].as_i64() > Some(0));
    let (hard, soft) = (&handler["autoCommit"], &handler["autoSoftCommit"]);
    let is_soon = |commit: &Value| is_on(commit) && commit["maxTime"].as_i64() < Some(LONG_COMMIT_MILLISECONDS);
    handler.is_object() && !is_soon(soft) && !(is_soon(hard) && hard["openSearcher"] == true)
}

const LONG_COMMIT_MILLISECONDS: i64 = 30 * 60 * 1000;

/// Says what that means for a collection that has such writes.
pub fn uncommitted_writes(collection: &str, config: &Value) -> Finding {
    finding!(
        WritesInvisible,
        "{collection} has writes that no search finds, because no automatic commit opens a searcher soon. Its \
         autoSoftCommit.maxTime is {}. Set that to a few seconds, or let your clients commit.",
        config["config"]["updateHandler"]["autoSoftCommit"]["maxTime"].as_i64().unwrap_or(-1)
    )
    .warning()
    .about(Subject::Collection, collection)
}

/// Names a default update chain that accepts documents and never indexes them.
pub fn dropped_writes(collection: &str, config: &Value) -> Option<Finding> {
    let is_true = |value: &Value| value == true || value == "true";
    let chain = items(&config["config"]["updateRequestProcessorChain"]).iter().find(|it| is_true(&it["default"]))?;
    (!chain.to_string().contains("RunUpdate")).then(|| {
        finding!(WritesDropped,
            "The default update chain of {collection}, {}, lacks solr.RunUpdateProcessorFactory. So Solr accepts writes \
             and drops them. Add that processor in solrconfig.xml.",
            excerpt(text(&chain["name"]))
        ).about(Subject::Collection, collection)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_search_that_finds_too_little_names_what_the_handler_adds() {
        let told = |found: u64, document: Value| {
            let header = json!({ "params": { "q": "*:*", "rows": "1", "rid": "a-1", "fq": "sold:true" } });
            let reply = json!({ "responseHeader": header, "response": { "numFound": found, "docs": [document] } });
            short_search("docs", &reply, 90).map(|it| it.to_string())
        };
        assert_eq!(
            told(3, json!({ "id": 1 })).unwrap(),
            "A search of docs for *:* finds 3 of its 90 documents. Its handler /select adds fq=sold:true."
        );
        assert!(told(90, json!({})).unwrap().contains("returns no stored field"));
        assert_eq!(told(88, json!({ "id": 1 })), None);
    }

    #[test]
    fn writes_show_through_a_soft_commit_or_a_hard_one_that_opens_a_searcher() {
        let is_hidden = |soft: i64, opens: bool| {
            let hard = json!({ "maxTime": 15000, "maxDocs": -1, "openSearcher": opens });
            let handler = json!({ "autoCommit": hard, "autoSoftCommit": { "maxTime": soft, "maxDocs": -1 } });
            shows_no_writes(&json!({ "config": { "updateHandler": handler } }))
        };
        assert!(is_hidden(-1, false) && is_hidden(86_400_000, false));
        assert!(!is_hidden(3000, false) && !is_hidden(-1, true) && !shows_no_writes(&Value::Null));
    }

    #[test]
    fn only_the_default_chain_must_run_the_update() {
        let told = |is_default: &str, class: &str| {
            let chain = json!({ "name": "mine", "default": is_default, "": [{ "class": class }] });
            dropped_writes("docs", &json!({ "config": { "updateRequestProcessorChain": [chain] } }))
                .map(|it| it.to_string())
        };
        assert!(told("true", "solr.LogUpdateProcessorFactory").unwrap().contains("of docs, mine, lacks"));
        assert_eq!([told("true", "solr.RunUpdateProcessorFactory"), told("false", "solr.Log")], [None, None]);
    }
}
