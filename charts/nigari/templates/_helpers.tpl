{{/* The prefix of every name, so that releases can stand side by side. */}}
{{- define "nigari.name" -}}
{{- $base := .Values.nameOverride | default "nigari" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" $base .Release.Name) (contains $base .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{- define "nigari.labels" -}}
app.kubernetes.io/name: nigari
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "nigari.selector" -}}
{{ include "nigari.labels" . }}
app.kubernetes.io/component: controller
{{- end }}

{{- define "nigari.account" -}}
{{- $account := .Values.serviceAccount | default dict -}}
{{- if and (not (dig "create" true $account)) (not $account.name) -}}
{{- fail "serviceAccount.create=false needs serviceAccount.name: the namespace's default account must not get the controller's rights." -}}
{{- end -}}
{{ $account.name | default (include "nigari.name" .) }}
{{- end }}

{{- define "nigari.runnerAccount" -}}
{{ (.Values.runner.serviceAccount).name | default "tf-runner" }}
{{- end }}

{{/* A JSON list of objects with host and, if given, paths. It is empty without an Ingress. */}}
{{- define "nigari.ingressHosts" -}}
{{- $hosts := list -}}
{{- if (.Values.ingress).enabled -}}
{{- range .Values.ingress.hosts -}}
{{- $hosts = append $hosts (ternary (dict "host" .) . (kindIs "string" .)) -}}
{{- else -}}
{{- fail "ingress.enabled needs ingress.hosts, such as [nigari.example.com]." -}}
{{- end -}}
{{- end -}}
{{ toJson $hosts }}
{{- end }}

{{/* Without ingress.tls the scheme is unknown, since a load balancer may end TLS. */}}
{{- define "nigari.externalUrl" -}}
{{- $hosts := include "nigari.ingressHosts" . | fromJsonArray -}}
{{- if .Values.externalUrl -}}
{{ .Values.externalUrl }}
{{- else if and $hosts .Values.ingress.tls -}}
https://{{ (first $hosts).host }}
{{- end -}}
{{- end }}

{{/* The job label under which Prometheus keeps this release's metrics. */}}
{{- define "nigari.job" -}}
{{ .Values.monitoring.job | default (printf "%s/%s" .Release.Namespace (include "nigari.name" .)) }}
{{- end }}

{{/* The one namespace to watch, if any. */}}
{{- define "nigari.watched" -}}
{{ .Values.watchNamespace | default (ternary "" .Release.Namespace (dig "watchAllNamespaces" true .Values.AsMap)) }}
{{- end }}

{{/* A JSON list. An empty list in the values is kept, which `default` would not do. */}}
{{- define "nigari.runnerNamespaces" -}}
{{- $account := .Values.runner.serviceAccount | default dict -}}
{{- if or (ne .Values.runner.mode "pod") (not (or (dig "create" true $account) $account.name)) -}}
[]
{{- else if kindIs "slice" .Values.runner.namespaces -}}
{{ toJson .Values.runner.namespaces }}
{{- else -}}
{{- $listed := $account.allowedNamespaces | default (list (include "nigari.watched" . | default "default")) -}}
{{ include "nigari.inheritedNamespaces" . | fromJsonArray | concat $listed | uniq | toJson }}
{{- end -}}
{{- end }}

{{/* A Role in `namespace`, or a ClusterRole without one. Takes root, name, namespace, rules and aggregateTo. */}}
{{- define "nigari.role" }}
{{- if dig "create" true (.root.Values.rbac | default dict) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not .namespace }}Cluster{{ end }}Role
metadata:
  name: {{ include "nigari.name" .root }}-{{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "nigari.labels" .root | nindent 4 }}
    {{- if not .namespace }}
    {{- range .aggregateTo }}
    rbac.authorization.k8s.io/aggregate-to-{{ . }}: "true"
    {{- end }}
    {{- end }}
rules:
  {{- toYaml .rules | nindent 2 }}
{{- end }}
{{- end }}

{{/* Binds the role `name` to a service account. Takes root, name, namespace, clusterRole, account and accountNamespace. */}}
{{- define "nigari.binding" }}
{{- if dig "create" true (.root.Values.rbac | default dict) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not .namespace }}Cluster{{ end }}RoleBinding
metadata:
  name: {{ include "nigari.name" .root }}-{{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "nigari.labels" .root | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ if .clusterRole }}Cluster{{ end }}Role
  name: {{ include "nigari.name" .root }}-{{ .name }}
subjects:
  - kind: ServiceAccount
    name: {{ quote .account }}
    namespace: {{ quote .accountNamespace }}
{{- end }}
{{- end }}
