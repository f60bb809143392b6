{{- range .Files.Get "base/controller.yaml" | replace "solr-system" .Release.Namespace | splitList "\n---\n" }}
{{- $object := fromYaml . }}
{{- if eq $object.kind "Deployment" }}
  {{- $pod := mergeOverwrite $object.spec.template.spec $.Values.podSpec }}
  {{- $container := first $pod.containers }}
  {{- $args := list }}
  {{- with $.Values.watchNamespaces }}{{ $args = append $args (printf "--watch-namespaces=%s" (join "," .)) }}{{ end }}
  {{- if $.Values.zookeeperOperator }}{{ $args = append $args "--zookeeper-operator" }}{{ end }}
  {{- if $args }}{{ $_ := set $container "args" $args }}{{ end }}
  {{- $_ := set $container "image" (default $container.image $.Values.image) }}
  {{- $_ := mergeOverwrite $container.resources $.Values.resources }}
  {{- $_ := set $object.spec "replicas" $.Values.replicas }}
{{- end }}
{{- if and $.Values.watchNamespaces (eq $object.kind "ClusterRoleBinding") (eq $object.metadata.name "solrcloud-controller") }}
{{- range $.Values.watchNamespaces }}
---
{{ mergeOverwrite (deepCopy $object) (dict "kind" "RoleBinding" "metadata" (dict "namespace" .)) | toYaml }}
{{- end }}
{{- else }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
