{{- if .Values.approvalPolicy.install }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "nigari.name" . }}-approval
  labels:
    {{- include "nigari.labels" . | nindent 4 }}
spec:
  {{- .Files.Get "files/approval-policy.yaml" | fromYaml | toYaml | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "nigari.name" . }}-approval
  labels:
    {{- include "nigari.labels" . | nindent 4 }}
spec:
  policyName: {{ include "nigari.name" . }}-approval
  validationActions: [Deny]
  {{- with include "nigari.watched" . }}
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: {{ quote . }}
  {{- end }}
{{- end }}
