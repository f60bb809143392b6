apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: solr
spec:
  version: v@VERSION@
  shortDescription: Safely restart and evict Apache SolrCloud
  description: |
    Shows the health of a SolrCloud and the plan of its rollout, live, and
    restarts pods or moves replicas without taking a shard down. It works with
    its own controller, or beside the Apache Solr Operator.
  caveats: |
    For tab completion, save the output of `kubectl solr completion` as an
    executable called kubectl_complete-solr on your PATH.
  platforms:
