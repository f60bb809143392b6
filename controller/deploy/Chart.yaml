apiVersion: v2
name: solrcloud-controller
description: Runs Apache SolrCloud, and restarts it without taking a shard down
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
