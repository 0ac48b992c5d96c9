{{- if .Values.crds.install }}
{{- $file := ternary "files/source-crds.yaml" "files/crds.yaml" (eq .Values.sources "native") }}
{{- range regexSplit "(?m)^---$" (.Files.Get $file) -1 }}
{{- with fromYaml . }}
---
{{/* Deleting a CRD deletes its objects, and some of those destroy their resources. */}}
{{- merge . (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) | toYaml }}
{{- end }}
{{- end }}
{{- end }}
