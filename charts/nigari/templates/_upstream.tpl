{{/* Values of tofu-controller's chart that are not used. Those that are mapped are read where they take effect. */}}

{{/* Fails for a value that cannot be left out without harm. */}}
{{- define "nigari.refuseValues" -}}
{{- if (.Values.eksSecurityGroupPolicy).create -}}
{{- fail "eksSecurityGroupPolicy.create: runners are not in the controller's namespace. Create a SecurityGroupPolicy in each runner namespace, with a podSelector for app.kubernetes.io/name=tf-runner, and remove this value." -}}
{{- end -}}
{{- $replicas := int .Values.replicas -}}
{{- if and (ne $replicas 1) (ne $replicas (int (dig "replicaCount" $replicas .Values.AsMap))) -}}
{{- fail "replicas and replicaCount are two names for one value, and they differ. Set only one of them." -}}
{{- end -}}
{{- range $field := list "podLabels" "podAnnotations" "nodeSelector" "tolerations" "affinity" "env" -}}
{{- if get $.Values.runner $field -}}
{{- fail (printf "runner.%s is not a value of this chart or of tofu-controller's. Use spec.runnerPodTemplate in each Terraform object." $field) -}}
{{- end -}}
{{- end -}}
{{- end }}

{{/* A JSON list of the values that were given and have no effect. */}}
{{- define "nigari.ignoredValues" -}}
{{- $ignored := keys (pick .Values "caCertValidityDuration" "certRotationCheckFrequency" "certValidityDuration" "clusterDomain" "kubeAPIBurst" "kubeAPIQPS" "logEncoding" "quotaRetryDelay" "quotaRetryEnabled" "quotaRetryJitterFactor" "usePodSubdomainResolution" "usePriorityQueue") -}}
{{- range keys (omit (.Values.branchPlanner | default dict) "configMap") -}}
{{- $ignored = append $ignored (print "branchPlanner." .) -}}
{{- end -}}
{{- if .Values.runner.grpc -}}
{{- $ignored = append $ignored "runner.grpc" -}}
{{- end -}}
{{- if ((.Values.metrics).serviceMonitor).matchLabels -}}
{{- $ignored = append $ignored "metrics.serviceMonitor.matchLabels" -}}
{{- end -}}
{{- if and (.Values.awsPackage).install (not (include "nigari.installsAwsPackage" .)) -}}
{{- $ignored = append $ignored "awsPackage.install" -}}
{{- end -}}
{{- range $name, $image := dict "image" .Values.image "runner.image" .Values.runner.image -}}
{{- if kindIs "map" $image -}}
{{- if include "nigari.isUpstreamRepository" $image.repository -}}
{{- $ignored = append $ignored (print $name ".repository") -}}
{{- end -}}
{{- if include "nigari.hasUpstreamTag" (dict "root" $ "image" $image) -}}
{{- $ignored = append $ignored (print $name ".tag") -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{ sortAlpha $ignored | toJson }}
{{- end }}

{{/* Without Flux, the source's CRD comes with this release, and Helm cannot create both at once. */}}
{{- define "nigari.installsAwsPackage" -}}
{{- $hasCrd := or (eq .Values.sources "flux") (.Capabilities.APIVersions.Has "source.toolkit.fluxcd.io/v1/OCIRepository") -}}
{{- if and (.Values.awsPackage).install $hasCrd }}true{{ end -}}
{{- end }}
