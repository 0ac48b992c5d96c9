{{- $budget := .Values.podDisruptionBudget | default dict }}
{{- if $budget.enabled }}
{{- $hasMinimum := not (kindIs "invalid" $budget.minAvailable) }}
{{- $hasMaximum := not (kindIs "invalid" $budget.maxUnavailable) }}
{{- if and $hasMinimum $hasMaximum }}
{{- fail "podDisruptionBudget takes minAvailable or maxUnavailable, not both." }}
{{- end }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "nigari.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "nigari.labels" . | nindent 4 }}
spec:
  {{- if $hasMinimum }}
  minAvailable: {{ $budget.minAvailable }}
  {{- else }}
  maxUnavailable: {{ ternary $budget.maxUnavailable 1 $hasMaximum }}
  {{- end }}
  # A controller that waits for tofu-controller to stop is not ready, and must not block a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "nigari.selector" . | nindent 6 }}
{{- end }}
