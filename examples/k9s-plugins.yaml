# Copy into k9s's plugins folder.
plugins:
  solr-watch:
    shortCut: Shift-W
    description: Watch
    scopes: [solrclouds]
    command: kubectl
    args: [solr, watch, $NAME, -n, $NAMESPACE, --context, $CONTEXT, --readonly]
  solr-restart:
    shortCut: Shift-T
    description: Plan a restart
    scopes: [solrclouds]
    dangerous: true
    command: kubectl
    args: [solr, rollout, restart, $NAME, -n, $NAMESPACE, --context, $CONTEXT]
  solr-evict:
    shortCut: Shift-E
    description: Evict replicas
    scopes: [pods]
    dangerous: true
    command: kubectl
    args: [solr, evict, $NAME, -n, $NAMESPACE, --context, $CONTEXT]
