// A chart that leaves in a cluster what tofu-controller's does, as far as a migration depends on it.
import { writeFiles } from '../files.ts';
import { upstreamCrd } from './upstream.ts';

const runners = `
{{- $namespaces := append .Values.runner.serviceAccount.allowedNamespaces .Release.Namespace | uniq }}
{{- range $namespaces }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tf-runner
  namespace: {{ . }}
  labels: { helm.sh/chart: tofu-controller-0.16.5 }
  annotations: {{ toJson $.Values.runner.serviceAccount.annotations }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: tf-runner-role }
rules:
  - apiGroups: ["", coordination.k8s.io]
    resources: [secrets, configmaps, leases]
    verbs: [get, list, watch, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: tf-runner-rolebinding }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tf-runner-role }
subjects:
{{- range $namespaces }}
  - { kind: ServiceAccount, name: tf-runner, namespace: {{ . }} }
{{- end }}
`;

/** Helm installs what is in crds/ once, and marks it with no release. */
export const writeUpstreamChart = (dir) =>
  writeFiles(dir, {
    'Chart.yaml': JSON.stringify({ apiVersion: 'v2', name: 'tofu-controller', version: '0.16.5' }),
    'values.yaml': JSON.stringify({ runner: { serviceAccount: { annotations: {}, allowedNamespaces: [] } } }),
    'crds/crds.yaml': JSON.stringify(upstreamCrd()),
    'templates/runners.yaml': runners,
  });
