//! The calls that only people ask for: collections, config sets and users. Each gives Solr's own reason for a refusal.

use bytes::Bytes;
use serde_json::Value;
use solrcloud_core::cloud::pod::Endpoint;
use solrcloud_core::support::text::excerpt;

use super::solr::{Call, SolrClient, SolrError, reply_error};

/// Calls a cloud as one Solr user.
#[derive(Clone)]
pub struct Admin {
    /// The client, with that user's password.
    pub solr: SolrClient,
    /// The pod that gets the calls which any pod can answer.
    pub via: Endpoint,
    /// Every pod that runs.
    pub pods: Vec<Endpoint>,
}

impl Admin {
    /// The same, through another pod.
    pub fn on(&self, pod: &str) -> Result<Self, SolrError> {
        let via = self.pods.iter().find(|endpoint| endpoint.pod == pod).cloned();
        Ok(Self {
            via: via.ok_or_else(|| SolrError::Connect(format!("Solr is not running in {pod}")))?,
            ..self.clone()
        })
    }

    pub(super) async fn bytes(&self, call: Call<'_>) -> Result<Bytes, SolrError> {
        let (status, body) = self.solr.send(&self.via, call).await?;
        refusal(status.as_u16(), &body).map_or(Ok(body), Err)
    }

    pub(super) async fn json(&self, call: Call<'_>) -> Result<Value, SolrError> {
        let reply = serde_json::from_slice(&self.bytes(call).await?).map_err(reply_error)?;
        reason(&reply).map_or(Ok(reply), |message| Err(SolrError::Refused { status: 200, message }))
    }
}

/// The error that a reply with this HTTP status stands for.
pub fn refusal(status: u16, body: &[u8]) -> Option<SolrError> {
    let message = || serde_json::from_slice(body).ok().and_then(|reply| reason(&reply));
    (!(200..300).contains(&status)).then(|| SolrError::of(status, message()))
}

/// A node's own failure says more than the error that sums it up.
fn reason(reply: &Value) -> Option<String> {
    let of_a_node = reply["failure"].as_object().and_then(|nodes| nodes.values().next());
    let of_a_node = of_a_node.map(|it| it.get("response").or(it.get("Response")).unwrap_or(it));
    let details = reply["error"]["details"][0].get("errorMessages").or(reply["errorMessages"][0].get("errorMessages"));
    let found = of_a_node
        .or(details.map(|all| &all[0]))
        .or(reply["error"].get("msg"))
        .or(reply.get("error"))
        .or(reply["exception"].get("msg"))?;
    let text = found.as_str().map_or_else(|| found.to_string(), Into::into);
    let after_address = text.rsplit_once("Error from server at ").and_then(|(_, rest)| rest.split_once(": "));
    Some(excerpt(after_address.map_or(&text, |(_, message)| message)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_reported_and_not_the_summary() {
        let reply =
            br#"{"failure": {"a:1_solr": "RemoteSolrException:Error from server at http://a:1/solr: No class X"},
            "error": {"msg": "Underlying core creation failed"}}"#;
        assert_eq!(refusal(400, reply).unwrap().to_string(), "Solr answered 400: No class X");
        assert_eq!(refusal(404, b"<html>").unwrap().to_string(), "Solr answered 404: Not Found");
        assert!(refusal(200, b"").is_none());
    }

    #[test]
    fn a_read_only_collection_is_not_blamed_on_the_password() {
        let reply = br#"{"error": {"msg": "Collection docs is read-only.", "code": 403}}"#;
        assert_eq!(refusal(403, reply).unwrap().to_string(), "Solr answered 403: Collection docs is read-only.");
        assert!(matches!(refusal(403, b"<html>Unauthorized request"), Some(SolrError::Denied(403))));
    }
}
