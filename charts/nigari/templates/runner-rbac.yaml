{{- $rules := .Files.Get "files/rules.yaml" | fromYaml }}
{{- $watched := include "nigari.watched" . }}
{{- $name := include "nigari.runnerAccount" . }}
{{- $account := .Values.runner.serviceAccount | default dict }}
{{- $inherited := include "nigari.inheritedNamespaces" . | fromJsonArray }}
{{- include "nigari.role" (dict "root" . "name" "runner" "namespace" $watched "rules" $rules.runner) }}
{{- range include "nigari.runnerNamespaces" . | fromJsonArray }}
{{- if and $watched (ne . $watched) }}
{{- fail (printf "runner.namespaces or runner.serviceAccount.allowedNamespaces has %s, but the controller watches only %s. Change that list, or set watchNamespace." . $watched) }}
{{- end }}
{{- /* An account that exists keeps its cloud role and its tokens, and only gets the binding. */}}
{{- if and (dig "create" true $account) (not (include "nigari.isForeign" (dict "root" $ "found" (lookup "v1" "ServiceAccount" . $name)))) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote $name }}
  namespace: {{ quote . }}
  labels:
    {{- include "nigari.labels" $ | nindent 4 }}
    {{- if has . $inherited }}
    nigari.dev/inherited: "true"
    {{- end }}
  {{- with $account.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- include "nigari.binding" (dict "root" $ "name" "runner" "namespace" . "clusterRole" (not $watched) "account" $name "accountNamespace" .) }}
{{- end }}
