# tofu-controller's names for these values work too: see docs/migration.md.

image:
  # No image is published: build the Dockerfile and push it to a registry of yours.
  repository: nigari
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent

# For the controller and its runners, as a list of { name: SECRET }. Each runner namespace needs its own copy.
imagePullSecrets: []

# One replica leads; the others stand by.
replicas: 1

# flux: read the artifacts of Flux's source-controller. native: fetch sources without Flux.
sources: flux
# Watch this namespace alone, with Roles instead of ClusterRoles.
watchNamespace: ""
# Handle only the objects that match. Install one release for each shard.
watchLabelSelector: ""
# How many plans and applies run at once. Null means the controller's default.
concurrency: null
allowCrossNamespaceRefs: false
# Let `nigari break-glass` open a shell in a runner.
allowBreakTheGlass: false
# The URL of Flux's notification-controller.
eventsAddr: ""
# Where people and forges reach the Service's port 9440, for links.
externalUrl: ""
# Other host names under which the console answers. IP addresses and localhost always work.
allowedHosts: []
logLevel: info
# tofu or terraform, for objects without spec.engine. Empty means the one that the runner image has.
engine: ""
# More arguments for `nigari controller`.
extraArgs: []

# For the console, its API and webhooks.
ingress:
  enabled: false
  className: ""
  annotations: {}
  # Host names, or objects such as { host: hooks.example.com, paths: [{ path: /webhooks }] }.
  hosts: []
  # As in an Ingress. With it, externalUrl defaults to the first host.
  tls: []

# For the controller. Without either number, one pod may be unavailable.
podDisruptionBudget:
  enabled: false
  minAvailable: null
  maxUnavailable: null

# Where each apply is kept for good: s3://BUCKET/PREFIX, with AWS_ variables in env or a role in
# serviceAccountAnnotations, or a folder that volumeMounts provides.
archive: ""
# How many applies each object's history keeps. Null means the controller's default.
keepApplies: null

# Sign-in to the console. The API server has to trust the same issuer and client.
oidc:
  issuer: ""
  clientId: ""
  # A Secret in the release's namespace, with the key clientSecret. A public client needs none.
  secretName: ""
  # Empty means email and profile.
  scopes: []

# The content of a --guardrails file: guardrails that no object can weaken.
guardrails: {}

runner:
  # pod: engines run under each object's service account. process: in the controller's pod, with its rights.
  mode: pod
  # A name with its tag. Null means the controller's image.
  image: null
  idle: 10m
  creationTimeout: 5m
  # The age at which a runner takes no more jobs. Empty means the controller's default.
  maxAge: ""
  # Protect a runner that applies with a PodDisruptionBudget.
  disruptionBudget: true
  # Keep providers on a volume in each namespace, so that a new pod does not download them again.
  providerCache:
    enabled: false
    # The spec of the PersistentVolumeClaim, laid over 10Gi with ReadWriteMany: { storageClassName: nfs }
    claim: {}
  # These three are for objects whose runnerPodTemplate has none. securityContext is laid over the restricted default.
  resources: {}
  securityContext: {}
  podSecurityContext: {}
  # Each gets a tf-runner service account, and must exist. Null means watchNamespace, or else default and the
  # namespaces in which tofu-controller's chart has made that account.
  namespaces: null

tracing:
  # A collector's address for OTLP over HTTP, such as http://collector.monitoring:4318. Other OTEL_ variables go in env.
  endpoint: ""

monitoring:
  # The job label of this release's metrics. Empty means <namespace>/<name of the Deployment>.
  job: ""
  # This and the alerts need the Prometheus Operator's CRDs. Their labels are for its selectors.
  podMonitor:
    enabled: false
    interval: 30s
    labels: {}
  alerts:
    enabled: false
    labels: {}
    # The names of alerts to leave out.
    disabled: []
    # Fields to change, by alert: { NigariDrift: { for: 4h, labels: { severity: info } } }
    overrides: {}
  # A ConfigMap for Grafana's sidecar to find.
  dashboard:
    enabled: false
    # Empty means the release's.
    namespace: ""
    labels:
      grafana_dashboard: "1"
    annotations: {}

crds:
  install: true
  # Replace CRDs that this release did not create, such as tofu-controller's. The helm command then needs
  # --take-ownership, and Helm 4 also --force-conflicts.
  takeOver: false

approvalPolicy:
  # Without the policy, an approver can approve in another user's name.
  install: true

flux:
  namespace: flux-system
  # Lets the controller through Flux's network policies. Where Flux has none, this policy would shut everyone else out
  # of source-controller. Null adds it if the cluster has one; with watchNamespace or `helm template`, null means false.
  networkPolicy: null

resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 1Gi
terminationGracePeriodSeconds: 30
# On OpenShift, set fsGroup and runAsUser to null. Runners then have no fixed user either.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  runAsUser: 65532
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
serviceAccount:
  create: true
  # Empty means the name of the Deployment.
  name: ""
rbac:
  create: true
deploymentLabels: {}
serviceAccountAnnotations: {}
podAnnotations: {}
podLabels: {}
env: []
volumes: []
volumeMounts: []
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
