# The controller and its permissions. `kubectl solr install`, the Helm chart and kustomize all read this file.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: solrcloud-controller
  namespace: solr-system
---
# What it needs in each namespace that it looks after.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: solrcloud-controller
rules:
  - apiGroups: [solr.apache.org]
    resources: [solrclouds]
    verbs: [get, list, watch, patch]
  - apiGroups: [solr.apache.org]
    resources: [solrbackups, solrprometheusexporters]
    verbs: [list, watch]
  - apiGroups: [solr.apache.org]
    resources: [solrclouds/status, solrbackups/status, solrprometheusexporters/status]
    verbs: [patch]
  - apiGroups: [solr.apache.org]
    resources: [solrclouds/finalizers, solrprometheusexporters/finalizers]
    verbs: [update]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch, create, patch, delete]
  # An API server that guards owner references asks for delete from whoever sets one.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    # create is for the dry run before a restart, and for the pod that tries a new image.
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [list, watch, patch, delete]
  - apiGroups: [""]
    resources: [pods/status, pods/resize]
    verbs: [patch]
  - apiGroups: [""]
    resources: [secrets]
    # list, patch and delete are for setting the owners of the generated Secrets. It never deletes one.
    verbs: [get, create, list, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, create, patch, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [podmonitors]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [zookeeper.pravega.io]
    resources: [zookeeperclusters]
    verbs: [get, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: solrcloud-controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: solrcloud-controller}
subjects: [{kind: ServiceAccount, name: solrcloud-controller, namespace: solr-system}]
---
# What it reads across the cluster in any case: zones and cordons, and whether the Apache operator is running.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: solrcloud-controller-cluster
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [88488bdc.solr.apache.org]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: solrcloud-controller-cluster
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: solrcloud-controller-cluster}
subjects: [{kind: ServiceAccount, name: solrcloud-controller, namespace: solr-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: solrcloud-controller-lease
  namespace: solr-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [solrcloud-controller]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: solrcloud-controller-lease
  namespace: solr-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: solrcloud-controller-lease}
subjects: [{kind: ServiceAccount, name: solrcloud-controller, namespace: solr-system}]
---
apiVersion: v1
kind: Service
metadata:
  name: solrcloud-controller-metrics
  namespace: solr-system
  labels:
    app.kubernetes.io/name: solrcloud-controller
spec:
  clusterIP: None
  # A controller that is not ready has the metrics that say why.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: solrcloud-controller
  ports: [{name: metrics, port: 8080, targetPort: metrics}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: solrcloud-controller
  namespace: solr-system
  labels:
    app.kubernetes.io/name: solrcloud-controller
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: solrcloud-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: solrcloud-controller
    spec:
      serviceAccountName: solrcloud-controller
      # A stopping controller finishes its hand-offs first, for up to 80 s.
      terminationGracePeriodSeconds: 90
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: solrcloud-controller
      containers:
        - name: controller
          image: solrcloud-controller:0.1.0
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
          ports: [{name: metrics, containerPort: 8080}]
          # It makes a new pod Ready soon, so that the other probes can be rare. Probes are much of an idle controller's work.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: 60
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            failureThreshold: 2
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
