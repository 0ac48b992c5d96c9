apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "nigari.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "nigari.labels" . | nindent 4 }}
spec:
  replicas: {{ dig "replicaCount" .Values.replicas .Values.AsMap }}
  selector:
    matchLabels:
      {{- include "nigari.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "nigari.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "nigari.name" . }}
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: controller
          image: {{ include "nigari.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - controller
            - --listen=0.0.0.0:9440
            - --metrics-addr=0.0.0.0:8080
            - --sources={{ .Values.sources }}
            - --log-level={{ .Values.logLevel }}
            - --runner={{ .Values.runner.mode }}
            {{- if eq .Values.runner.mode "pod" }}
            - --runner-image={{ .Values.runner.image | default (include "nigari.image" .) }}
            - --runner-idle={{ .Values.runner.idle }}
            - --runner-creation-timeout={{ .Values.runner.creationTimeout }}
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
            {{- with .Values.externalUrl }}
            - {{ printf "--external-url=%s" . | quote }}
            {{- end }}
            {{- range .Values.allowedHosts }}
            - {{ printf "--allowed-host=%s" . | quote }}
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
            {{- with dig "branchPlanner" "configMap" "" .Values.AsMap }}
            - {{ printf "--branch-planner-config=%s" . | quote }}
            {{- end }}
            {{- if .Values.allowCrossNamespaceRefs }}
            - --allow-cross-namespace-refs
            {{- end }}
            {{- if .Values.allowBreakTheGlass }}
            - --allow-break-the-glass
            {{- end }}
          env:
            - name: RUNTIME_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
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
              value: {{ quote $value }}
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
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: home
              mountPath: /home/runner
            {{- if .Values.guardrails }}
            - name: guardrails
              mountPath: /etc/nigari/guardrails
              readOnly: true
            {{- end }}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: home
          emptyDir: {}
        {{- if .Values.guardrails }}
        - name: guardrails
          configMap:
            name: {{ include "nigari.name" . }}-guardrails
        {{- end }}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- $placement := pick .Values "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- range $field, $value := set $placement "imagePullSecrets" (.Values.image.pullSecrets | default .Values.imagePullSecrets) }}
      {{- with $value }}
      {{ $field }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
