{{- $rules := .Files.Get "files/rules.yaml" | fromYaml }}
{{- $watched := include "nigari.watched" . }}
{{- include "nigari.role" (dict "root" . "name" "runner" "namespace" $watched "rules" $rules.runner) }}
{{- range include "nigari.runnerNamespaces" . | fromJsonArray }}
{{- if and $watched (ne . $watched) }}
{{- fail (printf "runner.namespaces has %s, but the controller watches only %s" . $watched) }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tf-runner
  namespace: {{ quote . }}
  labels:
    {{- include "nigari.labels" $ | nindent 4 }}
  {{- with dig "serviceAccount" "annotations" (dict) $.Values.runner }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- include "nigari.binding" (dict "root" $ "name" "runner" "namespace" . "clusterRole" (not $watched) "account" "tf-runner" "accountNamespace" .) }}
{{- end }}
