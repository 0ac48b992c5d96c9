{{/* What the chart reads from the cluster. `helm template` finds nothing there. */}}

{{/* Whether an object that was looked up exists and belongs to something else. Takes root and found. */}}
{{- define "nigari.isForeign" -}}
{{- $annotations := ((.found).metadata).annotations | default dict -}}
{{- $owner := list (get $annotations "meta.helm.sh/release-namespace") (get $annotations "meta.helm.sh/release-name") -}}
{{- if and .found (ne (join "/" $owner) (printf "%s/%s" .root.Release.Namespace .root.Release.Name)) }}true{{ end -}}
{{- end }}

{{- define "nigari.managesCrds" -}}
{{- if and .Values.crds.install (dig "installCRDs" true .Values.AsMap) }}true{{ end -}}
{{- end }}

{{/*
A JSON list of the namespaces in which tofu-controller's chart has made a runner account. A release that replaces that
chart in place takes the accounts over, and marks them so that they are found again.
*/}}
{{- define "nigari.inheritedNamespaces" -}}
{{- $found := list -}}
{{- if and (not (include "nigari.watched" .)) (not (kindIs "slice" .Values.runner.namespaces)) -}}
{{- $name := include "nigari.runnerAccount" . -}}
{{- range (lookup "v1" "ServiceAccount" "" "").items -}}
{{- $labels := .metadata.labels | default dict -}}
{{- if and (eq .metadata.name $name) (or (regexMatch "^(tofu|tf)-controller-" (get $labels "helm.sh/chart")) (hasKey $labels "nigari.dev/inherited")) -}}
{{- $found = append $found .metadata.namespace -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{ toJson $found }}
{{- end }}

{{/* Whether a pod selector matches source-controller, whose pods have these labels in Flux's manifests. */}}
{{- define "nigari.selectsSourceController" -}}
{{- $labels := dict "app" "source-controller" "app.kubernetes.io/component" "source-controller" "app.kubernetes.io/part-of" "flux" -}}
{{- $results := list -}}
{{- range $key, $value := .matchLabels -}}
{{- $results = append $results (eq (get $labels $key) $value) -}}
{{- end -}}
{{- range .matchExpressions -}}
{{- $holds := and (hasKey $labels .key) (or (not .values) (has (get $labels .key) .values)) -}}
{{- $results = append $results (eq $holds (has .operator (list "In" "Exists"))) -}}
{{- end -}}
{{- if not (has false $results) }}true{{ end -}}
{{- end }}

{{/*
Whether to add a policy for the controller. As the only policy on source-controller it would shut every other client out,
so those of nigari's releases do not count. Who installs for one namespace may not be allowed to read Flux's.
*/}}
{{- define "nigari.needsNetworkPolicy" -}}
{{- $flux := .Values.flux -}}
{{- if or (ne .Values.sources "flux") (eq .Release.Namespace $flux.namespace) -}}
{{- else if kindIs "bool" $flux.networkPolicy -}}
{{- if $flux.networkPolicy }}true{{ end -}}
{{- else if not (include "nigari.watched" .) -}}
{{- $isolated := "" -}}
{{- range (lookup "networking.k8s.io/v1" "NetworkPolicy" $flux.namespace "").items -}}
{{- $isOurs := eq (get (.metadata.labels | default dict) "app.kubernetes.io/name") "nigari" -}}
{{- if and (not $isOurs) (has "Ingress" .spec.policyTypes) -}}
{{- $isolated = or $isolated (include "nigari.selectsSourceController" (.spec.podSelector | default dict)) -}}
{{- end -}}
{{- end -}}
{{- $isolated -}}
{{- end -}}
{{- end }}
