{{- if .Values.crds.install }}
{{- $file := ternary "files/source-crds.yaml" "files/crds.yaml" (eq .Values.sources "native") }}
{{- range regexSplit "(?m)^---$" (.Files.Get $file) -1 }}
{{- with fromYaml . }}
{{- /* Helm refuses to replace a CRD that is not this release's, such as tofu-controller's. nigari works with that one. */}}
{{- $found := lookup .apiVersion .kind "" .metadata.name }}
{{- if or (not $found) (eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $found) $.Release.Name) }}
---
{{/* Deleting a CRD deletes its objects, and some of those destroy their resources. */}}
{{- merge . (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) | toYaml }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
