{{/* The security contexts as JSON, under pod, container and runner. */}}
{{- define "nigari.security" -}}
{{- $stock := 65532 -}}
{{- $pod := .Values.podSecurityContext | default (dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault")) | deepCopy -}}
{{- $container := .Values.securityContext | default (dict "allowPrivilegeEscalation" false "readOnlyRootFilesystem" true "capabilities" (dict "drop" (list "ALL"))) | deepCopy -}}

{{- /* `helm upgrade --reuse-values` from 0.1.0 brings none of the defaults that were added since. */ -}}
{{- if not (hasKey .Values "podDisruptionBudget") -}}
{{- $pod = merge $pod (dict "runAsUser" $stock "runAsGroup" $stock "fsGroup" $stock) -}}
{{- $container = merge $container (dict "runAsUser" $stock) -}}
{{- end -}}

{{- /* A user that is changed or removed in one context must not come back through the default of another. */ -}}
{{- $runner := .Values.runner.securityContext | default dict | deepCopy -}}
{{- if or (ne (int $pod.runAsUser) $stock) (ne (int $container.runAsUser) $stock) -}}
{{- range $context := list $pod $container -}}
{{- if eq (int $context.runAsUser) $stock -}}
{{- $_ := unset $context "runAsUser" -}}
{{- end -}}
{{- end -}}
{{- if eq (int $pod.runAsGroup) $stock -}}
{{- $_ := unset $pod "runAsGroup" -}}
{{- end -}}
{{- $_ := set $runner "runAsUser" $runner.runAsUser -}}
{{- else if (.Values.runner.podSecurityContext).runAsUser -}}
{{- $_ := set $runner "runAsUser" $runner.runAsUser -}}
{{- end -}}

{{- range $context := list $pod $container -}}
{{- range $field, $value := $context -}}
{{- if kindIs "invalid" $value -}}
{{- $_ := unset $context $field -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{ dict "pod" $pod "container" $container "runner" $runner | toJson }}
{{- end }}
