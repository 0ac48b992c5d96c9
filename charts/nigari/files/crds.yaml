---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: terraforms.infra.contrib.fluxcd.io
spec:
  group: infra.contrib.fluxcd.io
  scope: Namespaced
  names:
    kind: Terraform
    listKind: TerraformList
    plural: terraforms
    singular: terraform
    shortNames:
      - tf
  versions:
    - name: v1alpha2
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Status
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A module that is kept equal to its code.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - sourceRef
              properties:
                sourceRef:
                  type: object
                  required:
                    - kind
                    - name
                  description: The source that holds the module.
                  properties:
                    apiVersion:
                      type: string
                    kind:
                      type: string
                      enum:
                        - GitRepository
                        - OCIRepository
                        - Bucket
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    namespace:
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                path:
                  type: string
                  description: The module's folder in the source. Without a sourceRef, it is relative to the manifest.
                interval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "Time between drift checks. Default: 10m."
                approvePlan:
                  type: string
                  description: A plan ID to apply that plan, `auto` to apply every plan, `disable` to only report. Empty waits.
                planOnly:
                  type: boolean
                  description: Plan, and never apply.
                suspend:
                  type: boolean
                  description: Start no new work.
                force:
                  type: boolean
                  description: "Plan at every interval and apply without approval. planOnly and `approvePlan: disable` still hold."
                destroy:
                  type: boolean
                  description: Plan to destroy everything. The plan needs approval like any other.
                destroyResourcesOnDeletion:
                  type: boolean
                  description: Destroy the resources when the object is deleted from a cluster.
                disableDriftDetection:
                  type: boolean
                  description: Plan only when an input changes, or on replan.
                refreshBeforeApply:
                  type: boolean
                  description: Refresh state before applying.
                dependsOn:
                  type: array
                  description: Terraform objects that must be ready first.
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      namespace:
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                retryInterval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "Time before a failure is tried again. Default: 15s."
                retryStrategy:
                  type: string
                  enum:
                    - StaticInterval
                    - ExponentialBackoff
                  description: ExponentialBackoff doubles the wait after each failure.
                maxRetryInterval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "The longest wait under ExponentialBackoff. Default: 24h."
                remediation:
                  type: object
                  properties:
                    retries:
                      type: integer
                      description: "Stop after this many failures in a row. Negative: never."
                vars:
                  type: array
                  description: Input variables.
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        minLength: 1
                      value:
                        x-kubernetes-preserve-unknown-fields: true
                      valueFrom:
                        type: object
                        description: Where to read the value.
                        properties:
                          secretKeyRef:
                            type: object
                            required:
                              - name
                              - key
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              key:
                                type: string
                                minLength: 1
                              optional:
                                type: boolean
                                description: Go on without it if it does not exist.
                          configMapKeyRef:
                            type: object
                            required:
                              - name
                              - key
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              key:
                                type: string
                                minLength: 1
                              optional:
                                type: boolean
                                description: Go on without it if it does not exist.
                          fieldRef:
                            type: object
                            required:
                              - fieldPath
                            properties:
                              apiVersion:
                                type: string
                              fieldPath:
                                type: string
                          resourceFieldRef:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                varsFrom:
                  type: array
                  description: Secrets and ConfigMaps whose keys become variables. These win over vars, and later ones over earlier.
                  items:
                    type: object
                    required:
                      - kind
                      - name
                    properties:
                      kind:
                        type: string
                        enum:
                          - Secret
                          - ConfigMap
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      varsKeys:
                        type: array
                        description: "`key` or `key:variable`. Default: all keys."
                        items:
                          type: string
                          minLength: 1
                      optional:
                        type: boolean
                        description: Go on without it if it does not exist.
                values:
                  description: A template that reaches the module as the variable `values`.
                  x-kubernetes-preserve-unknown-fields: true
                readInputsFromSecrets:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - as
                    properties:
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      as:
                        type: string
                tfVarsFiles:
                  type: array
                  description: Variable files in the source.
                  items:
                    type: string
                fileMappings:
                  type: array
                  items:
                    type: object
                    required:
                      - secretRef
                      - location
                      - path
                    properties:
                      secretRef:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          key:
                            type: string
                      location:
                        type: string
                        enum:
                          - home
                          - workspace
                      path:
                        type: string
                engine:
                  type: string
                  enum:
                    - tofu
                    - opentofu
                    - terraform
                  description: "The engine to run. Default: OpenTofu."
                workspace:
                  type: string
                  pattern: ^([A-Za-z0-9_][A-Za-z0-9._-]*)?$
                  description: "The workspace, made if it does not exist. Default: default."
                targets:
                  type: array
                  description: Limit plans to these addresses.
                  items:
                    type: string
                parallelism:
                  type: integer
                  description: The engine's number of concurrent operations.
                  minimum: 0
                plan:
                  type: object
                  properties:
                    lock:
                      type: boolean
                      description: Lock state while planning.
                upgradeOnInit:
                  type: boolean
                  description: Upgrade modules and providers on init.
                cliConfigSecretRef:
                  type: object
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    namespace:
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                backendConfig:
                  type: object
                  description: Where state is kept.
                  properties:
                    disable:
                      type: boolean
                      description: "Write no backend: the module's own is used."
                    secretSuffix:
                      type: string
                      description: "The suffix of the kubernetes backend's Secret. Default: the object's name."
                    inClusterConfig:
                      type: boolean
                      description: Reach the API server with the pod's service account.
                    customConfiguration:
                      type: string
                      description: HCL for the inside of a `terraform { }` block.
                    configPath:
                      type: string
                      description: A kubeconfig file for the kubernetes backend.
                    labels:
                      type: object
                      description: Labels of the state Secret.
                      additionalProperties:
                        type: string
                backendConfigsFrom:
                  type: array
                  items:
                    type: object
                    required:
                      - kind
                      - name
                    properties:
                      kind:
                        type: string
                        enum:
                          - Secret
                          - ConfigMap
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      keys:
                        type: array
                        items:
                          type: string
                      optional:
                        type: boolean
                        description: Go on without it if it does not exist.
                cloud:
                  type: object
                  required:
                    - organization
                    - workspaces
                  properties:
                    organization:
                      type: string
                    workspaces:
                      type: object
                      properties:
                        name:
                          type: string
                        tags:
                          type: array
                          items:
                            type: string
                    hostname:
                      type: string
                    token:
                      type: string
                tfstate:
                  type: object
                  properties:
                    forceUnlock:
                      type: string
                      enum:
                        - "yes"
                        - "no"
                        - auto
                    lockIdentifier:
                      type: string
                    lockTimeout:
                      type: string
                      pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                      description: How long to wait for the state lock.
                enterprise:
                  x-kubernetes-preserve-unknown-fields: true
                writeOutputsToSecret:
                  type: object
                  required:
                    - name
                  description: A Secret to keep equal to the module's outputs.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    labels:
                      type: object
                      description: Labels of the Secret.
                      additionalProperties:
                        type: string
                    annotations:
                      type: object
                      description: Annotations of the Secret.
                      additionalProperties:
                        type: string
                    outputs:
                      type: array
                      description: "`output` or `output:key`. Default: all outputs."
                      items:
                        type: string
                        minLength: 1
                storeReadablePlan:
                  type: string
                  enum:
                    - none
                    - json
                    - human
                  description: On a cluster, also store the plan where tfctl reads it. `nigari show plan` always works.
                enableInventory:
                  type: boolean
                  description: List the managed resources in status.
                healthChecks:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - type
                    properties:
                      name:
                        type: string
                      type:
                        type: string
                        enum:
                          - tcp
                          - http
                      url:
                        type: string
                      address:
                        type: string
                      timeout:
                        type: string
                        pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                        description: How long the check may take.
                webhooks:
                  type: array
                  items:
                    type: object
                    required:
                      - url
                    properties:
                      stage:
                        type: string
                        enum:
                          - post-planning
                      enabled:
                        type: boolean
                      url:
                        type: string
                      payloadType:
                        type: string
                      errorMessageTemplate:
                        type: string
                      testExpression:
                        type: string
                serviceAccountName:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  description: "The runner pod's service account. Default: tf-runner."
                runnerPodTemplate:
                  type: object
                  description: Settings of the runner.
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels:
                          type: object
                          description: Labels of the pod.
                          additionalProperties:
                            type: string
                        annotations:
                          type: object
                          description: Annotations of the pod.
                          additionalProperties:
                            type: string
                    spec:
                      type: object
                      properties:
                        image:
                          type: string
                          description: The runner image.
                        env:
                          type: array
                          description: Environment variables for the engine.
                          items:
                            type: object
                            required:
                              - name
                            properties:
                              name:
                                type: string
                                pattern: ^[^=\s]+$
                              value:
                                type: string
                              valueFrom:
                                type: object
                                description: Where to read the value.
                                properties:
                                  secretKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        type: string
                                        minLength: 1
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  configMapKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        type: string
                                        minLength: 1
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  fieldRef:
                                    type: object
                                    required:
                                      - fieldPath
                                    properties:
                                      apiVersion:
                                        type: string
                                      fieldPath:
                                        type: string
                                  resourceFieldRef:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                        envFrom:
                          type: array
                          description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                          items:
                            type: object
                            properties:
                              prefix:
                                type: string
                              secretRef:
                                type: object
                                required:
                                  - name
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                              configMapRef:
                                type: object
                                required:
                                  - name
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                        nodeSelector:
                          type: object
                          description: Labels that the node must have.
                          additionalProperties:
                            type: string
                        affinity:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        tolerations:
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        volumeMounts:
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        volumes:
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        initContainers:
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        hostAliases:
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        priorityClassName:
                          type: string
                        securityContext:
                          type: object
                          description: Replaces the runner container's security context.
                          x-kubernetes-preserve-unknown-fields: true
                        resources:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                alwaysCleanupRunnerPod:
                  type: boolean
                  description: "Delete a runner pod that failed. Turn it off to inspect one. Default: true."
                runnerTerminationGracePeriodSeconds:
                  type: integer
                  description: "Time that a runner gets to stop. Default: 30."
                  minimum: 0
                breakTheGlass:
                  type: boolean
                  description: Allow a shell in the runner.
                branchPlanner:
                  type: object
                  properties:
                    enablePathScope:
                      type: boolean
            status:
              type: object
              default:
                observedGeneration: -1
              x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: terraformruns.nigari.dev
spec:
  group: nigari.dev
  scope: Namespaced
  names:
    kind: TerraformRun
    listKind: TerraformRunList
    plural: terraformruns
    singular: terraformrun
    shortNames:
      - tfrun
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Run
          type: integer
          jsonPath: .status.run.number
        - name: Result
          type: string
          jsonPath: .status.run.result
        - name: Plan
          type: string
          jsonPath: .status.run.plan.id
        - name: Cause
          type: string
          jsonPath: .status.run.cause.kind
        - name: Approved By
          type: string
          jsonPath: .status.run.approval.by
      schema:
        openAPIV3Schema:
          type: object
          description: A plan and what became of it. Only the controller writes its status.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                terraform:
                  type: string
                  description: The Terraform object in the same namespace.
                approval:
                  type: object
                  required:
                    - run
                    - planId
                    - planHash
                    - by
                  description: Written by `nigari approve`. It holds for this run, plan ID and stored plan only.
                  properties:
                    run:
                      type: integer
                    planId:
                      type: string
                    planHash:
                      type: string
                      description: The SHA-256 of the stored plan.
                    by:
                      type: string
                      description: The Kubernetes user who approves.
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
