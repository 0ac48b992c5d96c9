{{- include "nigari.refuseValues" . }}
{{- $security := include "nigari.security" . | fromJson }}
{{- $pullSecrets := include "nigari.pullSecrets" . | fromJsonArray }}
{{- $scratch := list (dict "name" "tmp" "mountPath" "/tmp") (dict "name" "home" "mountPath" "/home/runner") }}
{{- range $own := $scratch }}
{{- range $.Values.volumeMounts }}
{{- if eq (clean .mountPath) $own.mountPath }}
{{- $scratch = without $scratch $own }}
{{- end }}
{{- end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "nigari.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- merge (include "nigari.labels" . | fromYaml) (.Values.deploymentLabels | default dict) | toYaml | nindent 4 }}
  {{- /* Flux and Argo CD do not show a chart's notes. */}}
  {{- with include "nigari.ignoredValues" . | fromJsonArray }}
  annotations:
    nigari.dev/ignored-values: {{ join ", " . | quote }}
  {{- end }}
spec:
  replicas: {{ dig "replicaCount" .Values.replicas .Values.AsMap }}
  selector:
    matchLabels:
      {{- include "nigari.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "nigari.selector" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "nigari.account" . | quote }}
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      securityContext:
        {{- toYaml $security.pod | nindent 8 }}
      containers:
        - name: controller
          image: {{ include "nigari.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - controller
            - --listen=0.0.0.0:9440
            - --metrics-addr=0.0.0.0:8080
            - --sources={{ .Values.sources }}
            - --log-level={{ .Values.logLevel | replace "trace" "debug" }}
            - --runner={{ .Values.runner.mode }}
            {{- if eq .Values.runner.mode "pod" }}
            - --runner-image={{ include "nigari.runnerImage" . }}
            - --runner-idle={{ .Values.runner.idle }}
            - --runner-creation-timeout={{ .Values.runner.creationTimeout }}
            {{- with .Values.runner.maxAge }}
            - --runner-max-age={{ . }}
            {{- end }}
            {{- $image := ternary .Values.runner.image dict (kindIs "map" .Values.runner.image) }}
            {{- $pullPolicy := $image.pullPolicy | default .Values.image.pullPolicy }}
            {{- if ne $pullPolicy "IfNotPresent" }}
            - --runner-image-pull-policy={{ $pullPolicy }}
            {{- end }}
            {{- range $pullSecrets }}
            - {{ printf "--runner-image-pull-secret=%s" .name | quote }}
            {{- end }}
            {{- range $flag, $value := dict "resources" .Values.runner.resources "security-context" $security.runner "pod-security-context" .Values.runner.podSecurityContext }}
            {{- with $value }}
            - {{ printf "--runner-%s=%s" $flag (toJson .) | quote }}
            {{- end }}
            {{- end }}
            {{- if dig "providerCache" "enabled" false .Values.runner }}
            - {{ printf "--runner-provider-cache=%s" (toJson (.Values.runner.providerCache.claim | default dict)) | quote }}
            {{- end }}
            {{- if not (dig "disruptionBudget" true .Values.runner) }}
            - --runner-disruption-budget=false
            {{- end }}
            {{- end }}
            {{- with .Values.engine }}
            - {{ printf "--engine=%s" . | quote }}
            {{- end }}
            {{- with .Values.archive }}
            - {{ printf "--archive=%s" . | quote }}
            {{- end }}
            {{- with .Values.keepApplies }}
            - --keep-applies={{ int . }}
            {{- end }}
            {{- with .Values.concurrency }}
            - --concurrency={{ . }}
            {{- end }}
            {{- with include "nigari.watched" . }}
            - --namespace={{ . }}
            {{- end }}
            {{- with .Values.watchLabelSelector }}
            - {{ printf "--watch-label-selector=%s" . | quote }}
            {{- end }}
            {{- with .Values.eventsAddr | default .Values.eventsAddress }}
            - {{ printf "--events-addr=%s" . | quote }}
            {{- end }}
            {{- with include "nigari.externalUrl" . }}
            - {{ printf "--external-url=%s" . | quote }}
            {{- end }}
            {{- range .Values.allowedHosts }}
            - {{ printf "--allowed-host=%s" . | quote }}
            {{- end }}
            {{- range include "nigari.ingressHosts" . | fromJsonArray }}
            - {{ printf "--allowed-host=%s" .host | quote }}
            {{- end }}
            {{- $oidc := .Values.oidc | default dict }}
            {{- if $oidc.issuer }}
            - {{ printf "--oidc-issuer=%s" $oidc.issuer | quote }}
            - {{ required "oidc.issuer needs oidc.clientId" $oidc.clientId | printf "--oidc-client-id=%s" | quote }}
            {{- range $oidc.scopes }}
            - {{ printf "--oidc-scope=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- if .Values.guardrails }}
            - --guardrails=/etc/nigari/guardrails/guardrails.yaml
            {{- end }}
            {{- with (.Values.branchPlanner).configMap }}
            - {{ printf "--branch-planner-config=%s" . | quote }}
            {{- end }}
            {{- if .Values.allowCrossNamespaceRefs }}
            - --allow-cross-namespace-refs
            {{- end }}
            {{- if .Values.allowBreakTheGlass }}
            - --allow-break-the-glass
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: RUNTIME_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- /* With a fixed threshold, glibc gives large freed blocks back to the system. */}}
            - name: MALLOC_MMAP_THRESHOLD_
              value: "131072"
            {{- with $oidc.secretName }}
            - name: NIGARI_OIDC_CLIENT_SECRET
              valueFrom:
                secretKeyRef:
                  name: {{ quote . }}
                  key: clientSecret
            {{- end }}
            {{- with dig "tracing" "endpoint" "" .Values.AsMap }}
            - name: OTEL_EXPORTER_OTLP_ENDPOINT
              value: {{ quote . }}
            {{- end }}
            {{- range $name, $value := .Values.extraEnv }}
            - name: {{ quote $name }}
              value: {{ quote $value | default (quote "") }}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: health
              containerPort: 9440
            - name: metrics
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml $security.container | nindent 12 }}
          volumeMounts:
            {{- with $scratch }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
            {{- if .Values.guardrails }}
            - name: guardrails
              mountPath: /etc/nigari/guardrails
              readOnly: true
            {{- end }}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        {{- range $scratch }}
        - name: {{ .name }}
          emptyDir: {}
        {{- end }}
        {{- if .Values.guardrails }}
        - name: guardrails
          configMap:
            name: {{ include "nigari.name" . }}-guardrails
        {{- end }}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- $placement := pick .Values "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
      {{- range $field, $value := set $placement "imagePullSecrets" $pullSecrets }}
      {{- with $value }}
      {{ $field }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
