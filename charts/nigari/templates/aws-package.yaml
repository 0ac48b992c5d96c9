{{- if include "nigari.installsAwsPackage" . }}
{{- $package := .Values.awsPackage }}
{{- $namespace := $package.namespace | default .Release.Namespace }}
{{- $found := lookup "source.toolkit.fluxcd.io/v1" "OCIRepository" $namespace "aws-package" }}
{{- if not (include "nigari.isForeign" (dict "root" . "found" $found)) }}
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: aws-package
  namespace: {{ quote $namespace }}
  labels:
    {{- include "nigari.labels" . | nindent 4 }}
spec:
  interval: 1h
  url: {{ $package.repository | default "ghcr.io/flux-iac/aws-primitive-modules" | printf "oci://%s" | quote }}
  ref:
    tag: {{ $package.tag | default "v4.38.0-v1alpha11" | quote }}
{{- end }}
{{- end }}
