{{- $rules := .Files.Get "files/rules.yaml" | fromYaml }}
{{- $watched := include "nigari.watched" . }}
{{- $account := dict "root" . "account" (include "nigari.account" .) "accountNamespace" .Release.Namespace }}
{{- $granted := concat $rules.controller (get $rules (printf "%sRunner" .Values.runner.mode)) }}
{{- if eq .Values.sources "native" }}
{{- $granted = concat $granted $rules.nativeSources }}
{{- end }}
{{- $atHome := $rules.home }}
{{- if and .Values.archive $watched }}
{{- $atHome = concat $atHome $rules.archive }}
{{- end }}
{{- if dig "create" true (.Values.serviceAccount | default dict) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote $account.account }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "nigari.labels" . | nindent 4 }}
  {{- with merge (dict) (.Values.serviceAccountAnnotations | default dict) ((.Values.serviceAccount).annotations | default dict) }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- include "nigari.role" (dict "root" . "name" "controller" "namespace" $watched "rules" $granted) }}
{{- include "nigari.binding" (merge (dict "name" "controller" "namespace" $watched "clusterRole" (not $watched)) $account) }}
{{- include "nigari.role" (dict "root" . "name" "home" "namespace" .Release.Namespace "rules" $atHome) }}
{{- include "nigari.binding" (merge (dict "name" "home" "namespace" .Release.Namespace) $account) }}
