# tofu-controller's names for these values work too: see docs/migration.md.

image:
  # No image is published: build the Dockerfile and push it to a registry of yours.
  repository: nigari
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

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
  # Empty means the controller's image.
  image: ""
  idle: 10m
  creationTimeout: 5m
  # Each gets a tf-runner service account, and must exist. Null means watchNamespace, or else default.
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

approvalPolicy:
  # Without the policy, an approver can approve in another user's name.
  install: true

flux:
  namespace: flux-system
  # Lets the controller through Flux's default network policies. Leave it off where Flux has none: this policy would
  # then shut everyone else out of source-controller.
  networkPolicy: false

resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 1Gi
terminationGracePeriodSeconds: 30
serviceAccountAnnotations: {}
podAnnotations: {}
podLabels: {}
env: []
volumes: []
volumeMounts: []
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
