{{- if include "nigari.needsNetworkPolicy" . }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "nigari.name" . }}-artifacts
  namespace: {{ quote .Values.flux.namespace }}
  labels:
    {{- include "nigari.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      app: source-controller
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ quote .Release.Namespace }}
          podSelector:
            matchLabels:
              {{- include "nigari.selector" . | nindent 14 }}
      ports:
        - port: 9090
{{- end }}
