# The controller for the namespace "search" alone: kubectl apply -k examples/one-namespace
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../controller/deploy
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args, value: [--watch-namespaces=search]}
  # For more namespaces, list them above and give each a RoleBinding like this one.
  - target: {kind: ClusterRoleBinding, name: solrcloud-controller}
    options: {allowKindChange: true}
    patch: |
      - {op: replace, path: /kind, value: RoleBinding}
      - {op: add, path: /metadata/namespace, value: search}
