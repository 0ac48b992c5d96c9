{{- $monitor := (.Values.metrics).serviceMonitor | default dict }}
{{- if and (.Values.metrics).enabled $monitor.enabled }}
{{- if ((.Values.monitoring).podMonitor).enabled }}
{{- fail "metrics.serviceMonitor and monitoring.podMonitor would scrape each pod twice. Enable only one." }}
{{- end }}
{{- $endpoint := $monitor.endpoint | default dict }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "nigari.name" . }}
  namespace: {{ $monitor.namespace | default .Release.Namespace | quote }}
  labels:
    {{- merge (include "nigari.labels" . | fromYaml) ($monitor.labels | default dict) | toYaml | nindent 4 }}
  {{- with $monitor.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  namespaceSelector:
    matchNames: [{{ quote .Release.Namespace }}]
  selector:
    matchLabels:
      {{- include "nigari.labels" . | nindent 6 }}
  {{- with $monitor.targetLabels }}
  targetLabels: {{ toJson . }}
  {{- end }}
  endpoints:
    - port: metrics
      interval: {{ $endpoint.interval | default $monitor.interval | default "15s" }}
      {{- with $endpoint.scrapeTimeout }}
      scrapeTimeout: {{ . }}
      {{- end }}
      # Keeps each object's own namespace label, which the controller's would replace.
      honorLabels: true
      {{- $job := dict "action" "replace" "targetLabel" "job" "replacement" (include "nigari.job" .) }}
      relabelings: {{ prepend ($endpoint.relabelings | default list) $job | toJson }}
      {{- with $endpoint.metricRelabelings }}
      metricRelabelings: {{ toJson . }}
      {{- end }}
{{- end }}
