# The RBAC rules that both the chart and `nigari install` build their roles from.

# Wherever the controller watches.
controller:
  - apiGroups: [infra.contrib.fluxcd.io]
    resources: [terraforms]
    # A TerraformSet creates and deletes its objects.
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [nigari.dev]
    resources: [terraformsets]
    verbs: [get, list, watch]
  - apiGroups: [nigari.dev]
    resources: [terraformsets/status]
    verbs: [patch]
  - apiGroups: [infra.contrib.fluxcd.io]
    resources: [terraforms/status]
    verbs: [patch]
  - apiGroups: [infra.contrib.fluxcd.io]
    resources: [terraforms/finalizers]
    verbs: [update]
  # No update or patch: that is the right to approve.
  - apiGroups: [nigari.dev]
    resources: [terraformruns]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [nigari.dev]
    resources: [terraformruns/status]
    verbs: [update]
  - apiGroups: [nigari.dev]
    resources: [terraformplans]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, ocirepositories, buckets, externalartifacts]
    verbs: [get, list, watch]
  # To have a source fetched when a webhook tells of a push.
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories]
    verbs: [patch]
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # To tell that a deleted object's namespace is terminating.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  # To stand by while tofu-controller leads.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [1953de50.contrib.fluxcd.io]
    verbs: [list]

nativeSources:
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories/status, ocirepositories/status, buckets/status]
    verbs: [patch]

podRunner:
  - apiGroups: [""]
    resources: [pods]
    # A pod's annotations tell autoscalers whether it applies.
    verbs: [get, list, watch, create, patch, delete]
  # To keep a pod from being evicted while it applies.
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [create, delete]
  # For --runner-provider-cache.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, create]
  # To replace a warm pod when its account changes.
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, list, watch]

# The kubernetes backend locks state with a lease.
processRunner:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update, delete]
  # To wait for tofu-controller's runners.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]

# In the controller's own namespace: the leases of the leader and of the console's sign-outs, and the plan key.
home:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [1953de50.contrib.fluxcd.io]
    verbs: [list]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create]

# There too, for a controller that watches only another namespace: the runs that wait for the archive.
archive:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, delete]

# Equal to tofu-controller's tf-runner-role, so that existing service accounts keep working.
runner:
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, patch, delete]

read:
  - apiGroups: [infra.contrib.fluxcd.io]
    resources: [terraforms]
    verbs: [get, list, watch]
  - apiGroups: [nigari.dev]
    resources: [terraformruns, terraformsets]
    verbs: [get, list, watch]

plans:
  # Redacted plans, logs and outputs in the console, which alone looks at the subresource.
  - apiGroups: [nigari.dev]
    resources: [terraformruns/plan]
    verbs: [get]
  # The redacted text of a plan that waits, for `nigari show plan`.
  - apiGroups: [nigari.dev]
    resources: [terraformplans]
    verbs: [get]

edit:
  - apiGroups: [infra.contrib.fluxcd.io]
    resources: [terraforms]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [nigari.dev]
    resources: [terraformsets]
    verbs: [create, update, patch, delete, deletecollection]

approve:
  - apiGroups: [nigari.dev]
    resources: [terraformruns]
    verbs: [patch]
