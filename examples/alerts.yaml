# Prometheus rules for the controller's /metrics on port 8080. Scrape with honor_labels, to keep each cloud's namespace.
groups:
  - name: solrcloud
    rules:
      - alert: SolrShardOffline
        expr: solrcloud_unavailable_shards > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.cloud }} has shards with no serving copy"
      - alert: SolrClientsFail
        expr: solrcloud_findings{code=~"SearchesFail|WritesFail|ServiceUnreachable"} > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.code }}. See why with: kubectl solr status {{ $labels.cloud }} -n {{ $labels.namespace }}"
      - alert: SolrCertificateExpires
        expr: solrcloud_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Renew the certificate of {{ $labels.namespace }}/{{ $labels.cloud }} in its Secret"
      - alert: SolrCloudStalled
        expr: solrcloud_stalled == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "See why with: kubectl solr status {{ $labels.cloud }} -n {{ $labels.namespace }}"
      - alert: SolrBackupIsOld
        # For a daily schedule. A backup that has never succeeded has the value 0.
        expr: time() - solrcloud_backup_last_success_timestamp_seconds > 26 * 3600
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "See why with: kubectl describe solrbackup {{ $labels.backup }} -n {{ $labels.namespace }}"
      - alert: SolrBackupIsUnproven
        # For a weekly verify.schedule.
        expr: time() - solrcloud_backup_last_verified_timestamp_seconds > 8 * 86400
        for: 1d
        labels: {severity: warning}
        annotations:
          summary: "Prove it with: kubectl solr backup verify {{ $labels.cloud }} -n {{ $labels.namespace }}"
      - alert: SolrControllerHasNoLeader
        expr: absent(solrcloud_controller_leader == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No rollout, eviction or schedule is being carried out
      - alert: SolrControllerErrors
        expr: sum by (kind) (rate(solrcloud_errors_total[10m])) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The controller keeps meeting {{ $labels.kind }} errors"
