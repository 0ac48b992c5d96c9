{{- if include "nigari.managesCrds" . }}
{{- $file := ternary "files/source-crds.yaml" "files/crds.yaml" (eq .Values.sources "native") }}
{{- range regexSplit "(?m)^---$" (.Files.Get $file) -1 }}
{{- with fromYaml . }}
{{- /* Helm refuses a CRD that is not this release's, unless it is told to take ownership. Flux's are never taken. */}}
{{- $found := lookup .apiVersion .kind "" .metadata.name }}
{{- $isTaken := and $.Values.crds.takeOver (ne .spec.group "source.toolkit.fluxcd.io") }}
{{- if or $isTaken (not (include "nigari.isForeign" (dict "root" $ "found" $found))) }}
---
{{/* Deleting a CRD deletes its objects, and some of those destroy their resources. */}}
{{- merge . (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) | toYaml }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
