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
        - name: Changes
          type: string
          jsonPath: .status.plan.changes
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
                      description: The source's API version.
                    kind:
                      type: string
                      enum:
                        - GitRepository
                        - OCIRepository
                        - Bucket
                        - ExternalArtifact
                      description: The source's kind. An ExternalArtifact needs a cluster with Flux.
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: The name of the source.
                    namespace:
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
                path:
                  type: string
                  description: The module's folder in the source. Without a sourceRef, it is relative to the manifest.
                watchPaths:
                  type: array
                  description: More files and folders that count as inputs, written like `path`. A pattern counts its whole folder.
                  items:
                    type: string
                    minLength: 1
                interval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "Time between drift checks. Default: 10m."
                approvePlan:
                  type: string
                  description: A plan ID to apply that plan, `auto` to apply every plan, `merged` to apply what a merged pull request showed, `disable` to only report. Empty waits.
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
                  description: Plan to destroy everything. The plan needs approval like any other, and dependants go first.
                destroyResourcesOnDeletion:
                  type: boolean
                  description: Destroy the resources when the object is deleted from a cluster.
                disableDriftDetection:
                  type: boolean
                  description: Plan only when an input changes, or on replan.
                refreshBeforeApply:
                  type: boolean
                  description: Plan again just before the apply, and go on only if the plan is the same.
                guardrails:
                  type: object
                  description: Limits on what is applied, and when. They hold for every way of approving.
                  properties:
                    holdDestructive:
                      type: boolean
                      description: A plan that destroys, replaces or forgets anything waits for approval of its ID, even under `auto`.
                    holdDrift:
                      type: boolean
                      description: A plan that repairs drift waits for approval of its ID, even under `auto`.
                    protect:
                      maxItems: 200
                      type: array
                      description: Address patterns. A plan that destroys, replaces or forgets a match cannot be applied.
                      items:
                        type: string
                        minLength: 1
                        maxLength: 500
                    rules:
                      maxItems: 50
                      type: array
                      description: Checks of each plan with changes.
                      items:
                        type: object
                        required:
                          - name
                          - when
                          - action
                        properties:
                          name:
                            type: string
                            minLength: 1
                            maxLength: 100
                            description: Names the rule in its verdict.
                          when:
                            type: string
                            minLength: 1
                            maxLength: 10000
                            description: CEL over the plan's JSON. If it cannot be evaluated, the plan is held.
                          action:
                            type: string
                            enum:
                              - deny
                              - hold
                              - warn
                            description: "If it is true: the plan cannot be applied, waits for approval of its ID, or only shows the message."
                          message:
                            type: string
                            maxLength: 1000
                            description: Shown with the verdict.
                    windows:
                      maxItems: 50
                      type: array
                      description: "When an apply may start. Default: at any time."
                      items:
                        type: object
                        required:
                          - start
                          - end
                        properties:
                          days:
                            minItems: 1
                            type: array
                            description: "The days on which it opens. Default: every day."
                            items:
                              type: string
                              enum:
                                - Mon
                                - Tue
                                - Wed
                                - Thu
                                - Fri
                                - Sat
                                - Sun
                          start:
                            type: string
                            pattern: ^(([01]\d|2[0-3]):[0-5]\d|24:00)$
                            description: When it opens.
                          end:
                            type: string
                            pattern: ^(([01]\d|2[0-3]):[0-5]\d|24:00)$
                            description: "When it closes: on the next day, unless this is later than `start`."
                          timeZone:
                            type: string
                            description: "Such as `Europe/Berlin`. Default: UTC."
                    approvals:
                      type: integer
                      description: How many different signed-in people must approve each plan.
                      minimum: 0
                    ignoreDrift:
                      maxItems: 200
                      type: array
                      description: Address or attribute patterns. Drift in nothing but these is not drift.
                      items:
                        type: string
                        minLength: 1
                        maxLength: 500
                dependsOn:
                  type: array
                  description: Terraform objects that must be ready first. While their plans wait, this one is previewed.
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        description: The name of the Terraform object.
                      namespace:
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
                retryInterval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "Time before a failure is tried again. Default: 15s, doubling up to `interval` or 10m unless `retryStrategy` is set."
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
                  description: When to give up retrying.
                  properties:
                    retries:
                      type: integer
                      description: "Stop after this many failures in a row. Negative: never."
                timeouts:
                  type: object
                  description: When to interrupt the engine. It then gets all the time it needs to save state. `0s` means never.
                  properties:
                    plan:
                      type: string
                      pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                      description: "For a plan with its `init`. Default: 1h."
                    apply:
                      type: string
                      pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                      description: "For an apply. Default: none."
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
                        description: The variable's name.
                      value:
                        description: "Its value: a string, number, boolean, list or map."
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
                            description: A key of a Secret.
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of the Secret or ConfigMap.
                              key:
                                type: string
                                minLength: 1
                                description: The key to read.
                              optional:
                                type: boolean
                                description: Go on without it if it does not exist.
                          configMapKeyRef:
                            type: object
                            required:
                              - name
                              - key
                            description: A key of a ConfigMap.
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of the Secret or ConfigMap.
                              key:
                                type: string
                                minLength: 1
                                description: The key to read.
                              optional:
                                type: boolean
                                description: Go on without it if it does not exist.
                          fieldRef:
                            type: object
                            required:
                              - fieldPath
                            description: A field of the runner pod, as in a container's `env`.
                            properties:
                              apiVersion:
                                type: string
                                description: The API version that `fieldPath` is written for.
                              fieldPath:
                                type: string
                                description: The field, such as `metadata.namespace`.
                          resourceFieldRef:
                            type: object
                            description: A resource limit or request of the runner, as in a container's `env`.
                            x-kubernetes-preserve-unknown-fields: true
                          fileKeyRef:
                            type: object
                            required:
                              - volumeName
                              - path
                              - key
                            description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                            properties:
                              volumeName:
                                type: string
                                minLength: 1
                                description: An emptyDir volume of the runner pod.
                              path:
                                type: string
                                minLength: 1
                                description: The file in that volume.
                              key:
                                type: string
                                minLength: 1
                                description: The key to read.
                              optional:
                                type: boolean
                                description: Go on without it if it does not exist.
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
                        description: The kind of the object to read.
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        description: The name of the Secret or ConfigMap.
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
                  description: Reaches the module as the variable `values`. Each string in it is a Go template, written with `${{ }}`, over `readInputsFromSecrets`.
                  x-kubernetes-preserve-unknown-fields: true
                readInputsFromSecrets:
                  type: array
                  description: Secrets, such as other objects' outputs, for the templates in `values`.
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
                        description: The name of the Secret.
                      as:
                        type: string
                        description: "The name that templates know it by: `${{ .NAME.key }}`."
                tfVarsFiles:
                  type: array
                  description: Variable files, relative to the source's root. Without a sourceRef, they are relative to the manifest.
                  items:
                    type: string
                decryption:
                  type: object
                  required:
                    - provider
                  description: Decrypts those of `tfVarsFiles` that are encrypted.
                  properties:
                    provider:
                      type: string
                      enum:
                        - sops
                      description: The program that decrypts.
                    secretRef:
                      type: object
                      required:
                        - name
                      description: "A Secret with the keys, named as for Flux, such as `identity.agekey`. Default: the runner's own."
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: The name of the Secret.
                fileMappings:
                  type: array
                  description: Files made from Secrets. They exist only during a job.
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
                        description: Where the file's content is.
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of the Secret.
                          key:
                            type: string
                            description: The key that holds the content.
                      location:
                        type: string
                        enum:
                          - home
                          - workspace
                        description: "What `path` starts from: the engine's home folder, or the module's folder."
                      path:
                        type: string
                        description: The file's relative path.
                rotating:
                  maxItems: 200
                  type: array
                  description: "More credentials whose values change no plan ID: variables, environment variables, backend settings and the paths of mapped files. `NAME*` matches a prefix."
                  items:
                    type: string
                    minLength: 1
                    maxLength: 500
                engine:
                  type: string
                  enum:
                    - tofu
                    - opentofu
                    - terraform
                  description: "The engine to run. Default: that of a version file, or else OpenTofu."
                engineVersion:
                  type: string
                  pattern: ^v?\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$
                  description: The version of the engine, installed on demand. It wins over a `.opentofu-version` or `.terraform-version` file.
                terragrunt:
                  type: boolean
                  description: "Run the folder through Terragrunt. Default: true if it holds `terragrunt.hcl`."
                hooks:
                  maxItems: 20
                  type: array
                  description: Commands that the runner runs around the engine.
                  items:
                    type: object
                    required:
                      - name
                      - stage
                      - command
                    properties:
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9][A-Za-z0-9 ._-]{0,99}$
                        description: Names the hook in logs and with its report.
                      stage:
                        type: string
                        enum:
                          - before-init
                          - after-plan
                          - before-apply
                          - after-apply
                        description: When it runs.
                      command:
                        minItems: 1
                        maxItems: 200
                        type: array
                        description: The program and its arguments. It runs in the module's folder, without a shell.
                        items:
                          type: string
                          maxLength: 20000
                      timeout:
                        type: string
                        pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                        description: "When it is ended, with all that it has started. Default: 5m."
                      onFailure:
                        type: string
                        enum:
                          - deny
                          - hold
                          - warn
                        description: "If it fails: nothing is applied, a person has to approve, or there is only a warning. Default: deny."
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
                  description: Settings for plans.
                  properties:
                    lock:
                      type: boolean
                      description: "Lock state while planning. Default: true."
                upgradeOnInit:
                  type: boolean
                  description: "Resolve modules and providers that are not pinned again, at most hourly and on replan, past a committed lock file too, with a warning. Default: true."
                cliConfigSecretRef:
                  type: object
                  description: A Secret with the engine's CLI configuration. It has one key, which ends in `.tfrc`. No other Secret can be read from another namespace.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: The name of the Secret.
                    namespace:
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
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
                    localFile:
                      type: string
                      minLength: 1
                      description: "Without a sourceRef: keep state in this file, relative to the module's folder, as the bare engine does."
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
                  description: Secrets and ConfigMaps whose keys become settings of the backend.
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
                        description: The kind of the object to read.
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        description: The name of the Secret or ConfigMap.
                      keys:
                        type: array
                        description: "The keys to use. Default: all keys."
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
                  description: Writes a `cloud` block in place of a backend.
                  properties:
                    organization:
                      type: string
                      description: The organization that owns the workspaces.
                    workspaces:
                      type: object
                      description: The remote workspaces to use.
                      properties:
                        name:
                          type: string
                          description: One workspace, by name.
                        tags:
                          type: array
                          description: The workspaces that have these tags.
                          items:
                            type: string
                    hostname:
                      type: string
                      description: The service's host name.
                    token:
                      type: string
                      description: An API token. Whoever may read the object can read it, so prefer `cliConfigSecretRef`.
                tfstate:
                  type: object
                  description: What to do when the state is locked.
                  properties:
                    forceUnlock:
                      type: string
                      enum:
                        - "yes"
                        - "no"
                        - auto
                      description: "`yes` breaks the lock named by `lockIdentifier`, and `auto` any lock that is in the way. Default: no."
                    lockIdentifier:
                      type: string
                      description: The ID of the lock to break, as in `status.lock.pending`.
                    lockTimeout:
                      type: string
                      pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                      description: "How long to wait for the state lock. Default: 0s."
                imports:
                  type: array
                  description: Existing things to bring into state, through an ordinary plan. One that state holds is passed over.
                  items:
                    type: object
                    required:
                      - id
                    properties:
                      to:
                        type: string
                        description: The address of the resource.
                      address:
                        type: string
                        description: Another name for `to`.
                      id:
                        type: string
                        minLength: 1
                        description: The provider's ID of the thing that exists.
                enterprise:
                  description: Accepted and unused.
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
                      description: The name of the Secret.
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
                notifications:
                  maxItems: 10
                  type: array
                  description: Who is told of each change, once.
                  items:
                    type: object
                    required:
                      - type
                      - secretRef
                    properties:
                      type:
                        type: string
                        enum:
                          - webhook
                          - slack
                        description: Signed JSON, or a message for an incoming webhook of Slack.
                      secretRef:
                        type: object
                        required:
                          - name
                        description: A Secret with the `url`. For `webhook`, also the `secret` to sign with.
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of the Secret.
                      events:
                        type: array
                        description: "What to tell of. Default: all."
                        items:
                          type: string
                          enum:
                            - waiting
                            - drifted
                            - failed
                            - applied
                            - check-failed
                enableInventory:
                  type: boolean
                  description: List the managed resources in status.
                healthChecks:
                  type: array
                  description: Checks that run after an apply, and again while they fail.
                  items:
                    type: object
                    required:
                      - name
                      - type
                    properties:
                      name:
                        type: string
                        description: Names the check in messages.
                      type:
                        type: string
                        enum:
                          - tcp
                          - http
                        description: "`tcp` connects to `address`. `http` gets `url`, and passes on a status from 200 to 399."
                      url:
                        type: string
                        description: For `http`. A `${{ }}` template over the outputs.
                      address:
                        type: string
                        description: "For `tcp`: host and port. A `${{ }}` template over the outputs."
                      timeout:
                        type: string
                        pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                        description: "How long the check may take. Default: 20s."
                webhooks:
                  type: array
                  description: Services, such as a policy server, that must accept a plan. They are called for plans with changes.
                  items:
                    type: object
                    required:
                      - url
                    properties:
                      stage:
                        type: string
                        enum:
                          - post-planning
                        description: When it is called. There is one stage, which is the default.
                      enabled:
                        type: boolean
                        description: "Call it. Default: true."
                      url:
                        type: string
                        description: Gets a POST of JSON, and must answer with 200.
                      payloadType:
                        type: string
                        description: "What is sent: `SpecAndPlan`, `SpecOnly` or `PlanOnly`. Default: SpecAndPlan."
                      errorMessageTemplate:
                        type: string
                        description: "The message when the test fails: a `${{ }}` template over the reply."
                      testExpression:
                        type: string
                        description: A `${{ }}` template over the reply. `true` or `yes` passes.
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
                      description: Metadata of the runner pod.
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
                      description: Parts of the runner pod's spec. Outside a cluster only `env` and `envFrom` have a meaning.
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
                                description: The variable's name.
                              value:
                                type: string
                                description: Its value.
                              valueFrom:
                                type: object
                                description: Where to read the value.
                                properties:
                                  secretKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a Secret.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  configMapKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a ConfigMap.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  fieldRef:
                                    type: object
                                    required:
                                      - fieldPath
                                    description: A field of the runner pod, as in a container's `env`.
                                    properties:
                                      apiVersion:
                                        type: string
                                        description: The API version that `fieldPath` is written for.
                                      fieldPath:
                                        type: string
                                        description: The field, such as `metadata.namespace`.
                                  resourceFieldRef:
                                    type: object
                                    description: A resource limit or request of the runner, as in a container's `env`.
                                    x-kubernetes-preserve-unknown-fields: true
                                  fileKeyRef:
                                    type: object
                                    required:
                                      - volumeName
                                      - path
                                      - key
                                    description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                    properties:
                                      volumeName:
                                        type: string
                                        minLength: 1
                                        description: An emptyDir volume of the runner pod.
                                      path:
                                        type: string
                                        minLength: 1
                                        description: The file in that volume.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                        envFrom:
                          type: array
                          description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                          items:
                            type: object
                            properties:
                              prefix:
                                type: string
                                description: Put before each key.
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: A Secret to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                              configMapRef:
                                type: object
                                required:
                                  - name
                                description: A ConfigMap to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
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
                          description: The pod's affinity rules.
                          x-kubernetes-preserve-unknown-fields: true
                        topologySpreadConstraints:
                          type: array
                          description: How runner pods are spread over zones or nodes.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        tolerations:
                          type: array
                          description: The taints that the pod tolerates.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        volumeMounts:
                          type: array
                          description: More mounts for the runner container.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        volumes:
                          type: array
                          description: More volumes for the pod.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        initContainers:
                          type: array
                          description: Containers that run before the runner starts.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        hostAliases:
                          type: array
                          description: Entries for the pod's hosts file.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        priorityClassName:
                          type: string
                          description: The pod's priority class.
                        securityContext:
                          type: object
                          description: Replaces the runner container's security context.
                          x-kubernetes-preserve-unknown-fields: true
                        resources:
                          type: object
                          description: The runner container's requests and limits.
                          x-kubernetes-preserve-unknown-fields: true
                phases:
                  type: object
                  description: Credentials for one kind of job only. Their variables are added to `runnerPodTemplate`'s, and win.
                  properties:
                    preview:
                      type: object
                      description: For plans of pull requests.
                      properties:
                        serviceAccountName:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: Takes the place of `spec.serviceAccountName`.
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
                                description: The variable's name.
                              value:
                                type: string
                                description: Its value.
                              valueFrom:
                                type: object
                                description: Where to read the value.
                                properties:
                                  secretKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a Secret.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  configMapKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a ConfigMap.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  fieldRef:
                                    type: object
                                    required:
                                      - fieldPath
                                    description: A field of the runner pod, as in a container's `env`.
                                    properties:
                                      apiVersion:
                                        type: string
                                        description: The API version that `fieldPath` is written for.
                                      fieldPath:
                                        type: string
                                        description: The field, such as `metadata.namespace`.
                                  resourceFieldRef:
                                    type: object
                                    description: A resource limit or request of the runner, as in a container's `env`.
                                    x-kubernetes-preserve-unknown-fields: true
                                  fileKeyRef:
                                    type: object
                                    required:
                                      - volumeName
                                      - path
                                      - key
                                    description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                    properties:
                                      volumeName:
                                        type: string
                                        minLength: 1
                                        description: An emptyDir volume of the runner pod.
                                      path:
                                        type: string
                                        minLength: 1
                                        description: The file in that volume.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                        envFrom:
                          type: array
                          description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                          items:
                            type: object
                            properties:
                              prefix:
                                type: string
                                description: Put before each key.
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: A Secret to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                              configMapRef:
                                type: object
                                required:
                                  - name
                                description: A ConfigMap to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                    plan:
                      type: object
                      description: For plans and drift checks.
                      properties:
                        serviceAccountName:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: Takes the place of `spec.serviceAccountName`.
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
                                description: The variable's name.
                              value:
                                type: string
                                description: Its value.
                              valueFrom:
                                type: object
                                description: Where to read the value.
                                properties:
                                  secretKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a Secret.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  configMapKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a ConfigMap.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  fieldRef:
                                    type: object
                                    required:
                                      - fieldPath
                                    description: A field of the runner pod, as in a container's `env`.
                                    properties:
                                      apiVersion:
                                        type: string
                                        description: The API version that `fieldPath` is written for.
                                      fieldPath:
                                        type: string
                                        description: The field, such as `metadata.namespace`.
                                  resourceFieldRef:
                                    type: object
                                    description: A resource limit or request of the runner, as in a container's `env`.
                                    x-kubernetes-preserve-unknown-fields: true
                                  fileKeyRef:
                                    type: object
                                    required:
                                      - volumeName
                                      - path
                                      - key
                                    description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                    properties:
                                      volumeName:
                                        type: string
                                        minLength: 1
                                        description: An emptyDir volume of the runner pod.
                                      path:
                                        type: string
                                        minLength: 1
                                        description: The file in that volume.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                        envFrom:
                          type: array
                          description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                          items:
                            type: object
                            properties:
                              prefix:
                                type: string
                                description: Put before each key.
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: A Secret to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                              configMapRef:
                                type: object
                                required:
                                  - name
                                description: A ConfigMap to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                    apply:
                      type: object
                      description: For approved applies, and for the commands that write state.
                      properties:
                        serviceAccountName:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: Takes the place of `spec.serviceAccountName`.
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
                                description: The variable's name.
                              value:
                                type: string
                                description: Its value.
                              valueFrom:
                                type: object
                                description: Where to read the value.
                                properties:
                                  secretKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a Secret.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  configMapKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a ConfigMap.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  fieldRef:
                                    type: object
                                    required:
                                      - fieldPath
                                    description: A field of the runner pod, as in a container's `env`.
                                    properties:
                                      apiVersion:
                                        type: string
                                        description: The API version that `fieldPath` is written for.
                                      fieldPath:
                                        type: string
                                        description: The field, such as `metadata.namespace`.
                                  resourceFieldRef:
                                    type: object
                                    description: A resource limit or request of the runner, as in a container's `env`.
                                    x-kubernetes-preserve-unknown-fields: true
                                  fileKeyRef:
                                    type: object
                                    required:
                                      - volumeName
                                      - path
                                      - key
                                    description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                    properties:
                                      volumeName:
                                        type: string
                                        minLength: 1
                                        description: An emptyDir volume of the runner pod.
                                      path:
                                        type: string
                                        minLength: 1
                                        description: The file in that volume.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                        envFrom:
                          type: array
                          description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                          items:
                            type: object
                            properties:
                              prefix:
                                type: string
                                description: Put before each key.
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: A Secret to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                              configMapRef:
                                type: object
                                required:
                                  - name
                                description: A ConfigMap to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                alwaysCleanupRunnerPod:
                  type: boolean
                  description: "Delete a runner pod that failed, or whose job did. Turn it off to inspect one. Default: true."
                runnerTerminationGracePeriodSeconds:
                  type: integer
                  description: "Time that a runner gets to stop. Default: 30."
                  minimum: 0
                breakTheGlass:
                  type: boolean
                  description: Pause every plan for up to an hour, until somebody has entered and left its folder with `nigari break-glass`. It needs --allow-break-the-glass, which alone is enough for that command.
                branchPlanner:
                  type: object
                  description: Plans on pull requests.
                  properties:
                    enabled:
                      type: boolean
                      description: "Plan its pull requests. Default: if the `branch-planner` ConfigMap lists the object."
                    provider:
                      type: string
                      enum:
                        - github
                        - gitlab
                        - gitea
                        - bitbucket
                        - bitbucketserver
                        - azure
                      description: "The forge. `gitea` is also Forgejo, `bitbucket` is Bitbucket Cloud, and `bitbucketserver` is Data Center. Default: told from the source's URL."
                    apiUrl:
                      type: string
                      description: "The forge's API. Default: on the host of the source's URL."
                    secretRef:
                      type: object
                      required:
                        - name
                      description: A Secret with the forge's `token`, or the keys of an App or an OAuth client, and a `webhookSecret`.
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: The name of the Secret.
                    trustedAuthors:
                      type: array
                      description: Logins whose pull requests are planned although they have no write access. Never those from a fork.
                      items:
                        type: string
                        pattern: ^[^\s*]([^*]*[^\s*])?$
                    enablePathScope:
                      type: boolean
                      description: Preview only the pull requests that change files under `path`.
            status:
              type: object
              default:
                observedGeneration: -1
              x-kubernetes-preserve-unknown-fields: true
    - name: v1alpha1
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Changes
          type: string
          jsonPath: .status.plan.changes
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
                      description: The source's API version.
                    kind:
                      type: string
                      enum:
                        - GitRepository
                        - OCIRepository
                        - Bucket
                        - ExternalArtifact
                      description: The source's kind. An ExternalArtifact needs a cluster with Flux.
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: The name of the source.
                    namespace:
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
                path:
                  type: string
                  description: The module's folder in the source. Without a sourceRef, it is relative to the manifest.
                watchPaths:
                  type: array
                  description: More files and folders that count as inputs, written like `path`. A pattern counts its whole folder.
                  items:
                    type: string
                    minLength: 1
                interval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "Time between drift checks. Default: 10m."
                approvePlan:
                  type: string
                  description: A plan ID to apply that plan, `auto` to apply every plan, `merged` to apply what a merged pull request showed, `disable` to only report. Empty waits.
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
                  description: Plan to destroy everything. The plan needs approval like any other, and dependants go first.
                destroyResourcesOnDeletion:
                  type: boolean
                  description: Destroy the resources when the object is deleted from a cluster.
                disableDriftDetection:
                  type: boolean
                  description: Plan only when an input changes, or on replan.
                refreshBeforeApply:
                  type: boolean
                  description: Plan again just before the apply, and go on only if the plan is the same.
                guardrails:
                  type: object
                  description: Limits on what is applied, and when. They hold for every way of approving.
                  properties:
                    holdDestructive:
                      type: boolean
                      description: A plan that destroys, replaces or forgets anything waits for approval of its ID, even under `auto`.
                    holdDrift:
                      type: boolean
                      description: A plan that repairs drift waits for approval of its ID, even under `auto`.
                    protect:
                      maxItems: 200
                      type: array
                      description: Address patterns. A plan that destroys, replaces or forgets a match cannot be applied.
                      items:
                        type: string
                        minLength: 1
                        maxLength: 500
                    rules:
                      maxItems: 50
                      type: array
                      description: Checks of each plan with changes.
                      items:
                        type: object
                        required:
                          - name
                          - when
                          - action
                        properties:
                          name:
                            type: string
                            minLength: 1
                            maxLength: 100
                            description: Names the rule in its verdict.
                          when:
                            type: string
                            minLength: 1
                            maxLength: 10000
                            description: CEL over the plan's JSON. If it cannot be evaluated, the plan is held.
                          action:
                            type: string
                            enum:
                              - deny
                              - hold
                              - warn
                            description: "If it is true: the plan cannot be applied, waits for approval of its ID, or only shows the message."
                          message:
                            type: string
                            maxLength: 1000
                            description: Shown with the verdict.
                    windows:
                      maxItems: 50
                      type: array
                      description: "When an apply may start. Default: at any time."
                      items:
                        type: object
                        required:
                          - start
                          - end
                        properties:
                          days:
                            minItems: 1
                            type: array
                            description: "The days on which it opens. Default: every day."
                            items:
                              type: string
                              enum:
                                - Mon
                                - Tue
                                - Wed
                                - Thu
                                - Fri
                                - Sat
                                - Sun
                          start:
                            type: string
                            pattern: ^(([01]\d|2[0-3]):[0-5]\d|24:00)$
                            description: When it opens.
                          end:
                            type: string
                            pattern: ^(([01]\d|2[0-3]):[0-5]\d|24:00)$
                            description: "When it closes: on the next day, unless this is later than `start`."
                          timeZone:
                            type: string
                            description: "Such as `Europe/Berlin`. Default: UTC."
                    approvals:
                      type: integer
                      description: How many different signed-in people must approve each plan.
                      minimum: 0
                    ignoreDrift:
                      maxItems: 200
                      type: array
                      description: Address or attribute patterns. Drift in nothing but these is not drift.
                      items:
                        type: string
                        minLength: 1
                        maxLength: 500
                dependsOn:
                  type: array
                  description: Terraform objects that must be ready first. While their plans wait, this one is previewed.
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        description: The name of the Terraform object.
                      namespace:
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
                retryInterval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "Time before a failure is tried again. Default: 15s, doubling up to `interval` or 10m unless `retryStrategy` is set."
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
                  description: When to give up retrying.
                  properties:
                    retries:
                      type: integer
                      description: "Stop after this many failures in a row. Negative: never."
                timeouts:
                  type: object
                  description: When to interrupt the engine. It then gets all the time it needs to save state. `0s` means never.
                  properties:
                    plan:
                      type: string
                      pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                      description: "For a plan with its `init`. Default: 1h."
                    apply:
                      type: string
                      pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                      description: "For an apply. Default: none."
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
                        description: The variable's name.
                      value:
                        description: "Its value: a string, number, boolean, list or map."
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
                            description: A key of a Secret.
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of the Secret or ConfigMap.
                              key:
                                type: string
                                minLength: 1
                                description: The key to read.
                              optional:
                                type: boolean
                                description: Go on without it if it does not exist.
                          configMapKeyRef:
                            type: object
                            required:
                              - name
                              - key
                            description: A key of a ConfigMap.
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of the Secret or ConfigMap.
                              key:
                                type: string
                                minLength: 1
                                description: The key to read.
                              optional:
                                type: boolean
                                description: Go on without it if it does not exist.
                          fieldRef:
                            type: object
                            required:
                              - fieldPath
                            description: A field of the runner pod, as in a container's `env`.
                            properties:
                              apiVersion:
                                type: string
                                description: The API version that `fieldPath` is written for.
                              fieldPath:
                                type: string
                                description: The field, such as `metadata.namespace`.
                          resourceFieldRef:
                            type: object
                            description: A resource limit or request of the runner, as in a container's `env`.
                            x-kubernetes-preserve-unknown-fields: true
                          fileKeyRef:
                            type: object
                            required:
                              - volumeName
                              - path
                              - key
                            description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                            properties:
                              volumeName:
                                type: string
                                minLength: 1
                                description: An emptyDir volume of the runner pod.
                              path:
                                type: string
                                minLength: 1
                                description: The file in that volume.
                              key:
                                type: string
                                minLength: 1
                                description: The key to read.
                              optional:
                                type: boolean
                                description: Go on without it if it does not exist.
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
                        description: The kind of the object to read.
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        description: The name of the Secret or ConfigMap.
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
                  description: Reaches the module as the variable `values`. Each string in it is a Go template, written with `${{ }}`, over `readInputsFromSecrets`.
                  x-kubernetes-preserve-unknown-fields: true
                readInputsFromSecrets:
                  type: array
                  description: Secrets, such as other objects' outputs, for the templates in `values`.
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
                        description: The name of the Secret.
                      as:
                        type: string
                        description: "The name that templates know it by: `${{ .NAME.key }}`."
                tfVarsFiles:
                  type: array
                  description: Variable files, relative to the source's root. Without a sourceRef, they are relative to the manifest.
                  items:
                    type: string
                decryption:
                  type: object
                  required:
                    - provider
                  description: Decrypts those of `tfVarsFiles` that are encrypted.
                  properties:
                    provider:
                      type: string
                      enum:
                        - sops
                      description: The program that decrypts.
                    secretRef:
                      type: object
                      required:
                        - name
                      description: "A Secret with the keys, named as for Flux, such as `identity.agekey`. Default: the runner's own."
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: The name of the Secret.
                fileMappings:
                  type: array
                  description: Files made from Secrets. They exist only during a job.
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
                        description: Where the file's content is.
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of the Secret.
                          key:
                            type: string
                            description: The key that holds the content.
                      location:
                        type: string
                        enum:
                          - home
                          - workspace
                        description: "What `path` starts from: the engine's home folder, or the module's folder."
                      path:
                        type: string
                        description: The file's relative path.
                rotating:
                  maxItems: 200
                  type: array
                  description: "More credentials whose values change no plan ID: variables, environment variables, backend settings and the paths of mapped files. `NAME*` matches a prefix."
                  items:
                    type: string
                    minLength: 1
                    maxLength: 500
                engine:
                  type: string
                  enum:
                    - tofu
                    - opentofu
                    - terraform
                  description: "The engine to run. Default: that of a version file, or else OpenTofu."
                engineVersion:
                  type: string
                  pattern: ^v?\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$
                  description: The version of the engine, installed on demand. It wins over a `.opentofu-version` or `.terraform-version` file.
                terragrunt:
                  type: boolean
                  description: "Run the folder through Terragrunt. Default: true if it holds `terragrunt.hcl`."
                hooks:
                  maxItems: 20
                  type: array
                  description: Commands that the runner runs around the engine.
                  items:
                    type: object
                    required:
                      - name
                      - stage
                      - command
                    properties:
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9][A-Za-z0-9 ._-]{0,99}$
                        description: Names the hook in logs and with its report.
                      stage:
                        type: string
                        enum:
                          - before-init
                          - after-plan
                          - before-apply
                          - after-apply
                        description: When it runs.
                      command:
                        minItems: 1
                        maxItems: 200
                        type: array
                        description: The program and its arguments. It runs in the module's folder, without a shell.
                        items:
                          type: string
                          maxLength: 20000
                      timeout:
                        type: string
                        pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                        description: "When it is ended, with all that it has started. Default: 5m."
                      onFailure:
                        type: string
                        enum:
                          - deny
                          - hold
                          - warn
                        description: "If it fails: nothing is applied, a person has to approve, or there is only a warning. Default: deny."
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
                  description: Settings for plans.
                  properties:
                    lock:
                      type: boolean
                      description: "Lock state while planning. Default: true."
                upgradeOnInit:
                  type: boolean
                  description: "Resolve modules and providers that are not pinned again, at most hourly and on replan, past a committed lock file too, with a warning. Default: true."
                cliConfigSecretRef:
                  type: object
                  description: A Secret with the engine's CLI configuration. It has one key, which ends in `.tfrc`. No other Secret can be read from another namespace.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: The name of the Secret.
                    namespace:
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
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
                    localFile:
                      type: string
                      minLength: 1
                      description: "Without a sourceRef: keep state in this file, relative to the module's folder, as the bare engine does."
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
                  description: Secrets and ConfigMaps whose keys become settings of the backend.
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
                        description: The kind of the object to read.
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        description: The name of the Secret or ConfigMap.
                      keys:
                        type: array
                        description: "The keys to use. Default: all keys."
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
                  description: Writes a `cloud` block in place of a backend.
                  properties:
                    organization:
                      type: string
                      description: The organization that owns the workspaces.
                    workspaces:
                      type: object
                      description: The remote workspaces to use.
                      properties:
                        name:
                          type: string
                          description: One workspace, by name.
                        tags:
                          type: array
                          description: The workspaces that have these tags.
                          items:
                            type: string
                    hostname:
                      type: string
                      description: The service's host name.
                    token:
                      type: string
                      description: An API token. Whoever may read the object can read it, so prefer `cliConfigSecretRef`.
                tfstate:
                  type: object
                  description: What to do when the state is locked.
                  properties:
                    forceUnlock:
                      type: string
                      enum:
                        - "yes"
                        - "no"
                        - auto
                      description: "`yes` breaks the lock named by `lockIdentifier`, and `auto` any lock that is in the way. Default: no."
                    lockIdentifier:
                      type: string
                      description: The ID of the lock to break, as in `status.lock.pending`.
                    lockTimeout:
                      type: string
                      pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                      description: "How long to wait for the state lock. Default: 0s."
                imports:
                  type: array
                  description: Existing things to bring into state, through an ordinary plan. One that state holds is passed over.
                  items:
                    type: object
                    required:
                      - id
                    properties:
                      to:
                        type: string
                        description: The address of the resource.
                      address:
                        type: string
                        description: Another name for `to`.
                      id:
                        type: string
                        minLength: 1
                        description: The provider's ID of the thing that exists.
                enterprise:
                  description: Accepted and unused.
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
                      description: The name of the Secret.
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
                notifications:
                  maxItems: 10
                  type: array
                  description: Who is told of each change, once.
                  items:
                    type: object
                    required:
                      - type
                      - secretRef
                    properties:
                      type:
                        type: string
                        enum:
                          - webhook
                          - slack
                        description: Signed JSON, or a message for an incoming webhook of Slack.
                      secretRef:
                        type: object
                        required:
                          - name
                        description: A Secret with the `url`. For `webhook`, also the `secret` to sign with.
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of the Secret.
                      events:
                        type: array
                        description: "What to tell of. Default: all."
                        items:
                          type: string
                          enum:
                            - waiting
                            - drifted
                            - failed
                            - applied
                            - check-failed
                enableInventory:
                  type: boolean
                  description: List the managed resources in status.
                healthChecks:
                  type: array
                  description: Checks that run after an apply, and again while they fail.
                  items:
                    type: object
                    required:
                      - name
                      - type
                    properties:
                      name:
                        type: string
                        description: Names the check in messages.
                      type:
                        type: string
                        enum:
                          - tcp
                          - http
                        description: "`tcp` connects to `address`. `http` gets `url`, and passes on a status from 200 to 399."
                      url:
                        type: string
                        description: For `http`. A `${{ }}` template over the outputs.
                      address:
                        type: string
                        description: "For `tcp`: host and port. A `${{ }}` template over the outputs."
                      timeout:
                        type: string
                        pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                        description: "How long the check may take. Default: 20s."
                webhooks:
                  type: array
                  description: Services, such as a policy server, that must accept a plan. They are called for plans with changes.
                  items:
                    type: object
                    required:
                      - url
                    properties:
                      stage:
                        type: string
                        enum:
                          - post-planning
                        description: When it is called. There is one stage, which is the default.
                      enabled:
                        type: boolean
                        description: "Call it. Default: true."
                      url:
                        type: string
                        description: Gets a POST of JSON, and must answer with 200.
                      payloadType:
                        type: string
                        description: "What is sent: `SpecAndPlan`, `SpecOnly` or `PlanOnly`. Default: SpecAndPlan."
                      errorMessageTemplate:
                        type: string
                        description: "The message when the test fails: a `${{ }}` template over the reply."
                      testExpression:
                        type: string
                        description: A `${{ }}` template over the reply. `true` or `yes` passes.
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
                      description: Metadata of the runner pod.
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
                      description: Parts of the runner pod's spec. Outside a cluster only `env` and `envFrom` have a meaning.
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
                                description: The variable's name.
                              value:
                                type: string
                                description: Its value.
                              valueFrom:
                                type: object
                                description: Where to read the value.
                                properties:
                                  secretKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a Secret.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  configMapKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a ConfigMap.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  fieldRef:
                                    type: object
                                    required:
                                      - fieldPath
                                    description: A field of the runner pod, as in a container's `env`.
                                    properties:
                                      apiVersion:
                                        type: string
                                        description: The API version that `fieldPath` is written for.
                                      fieldPath:
                                        type: string
                                        description: The field, such as `metadata.namespace`.
                                  resourceFieldRef:
                                    type: object
                                    description: A resource limit or request of the runner, as in a container's `env`.
                                    x-kubernetes-preserve-unknown-fields: true
                                  fileKeyRef:
                                    type: object
                                    required:
                                      - volumeName
                                      - path
                                      - key
                                    description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                    properties:
                                      volumeName:
                                        type: string
                                        minLength: 1
                                        description: An emptyDir volume of the runner pod.
                                      path:
                                        type: string
                                        minLength: 1
                                        description: The file in that volume.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                        envFrom:
                          type: array
                          description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                          items:
                            type: object
                            properties:
                              prefix:
                                type: string
                                description: Put before each key.
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: A Secret to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                              configMapRef:
                                type: object
                                required:
                                  - name
                                description: A ConfigMap to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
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
                          description: The pod's affinity rules.
                          x-kubernetes-preserve-unknown-fields: true
                        topologySpreadConstraints:
                          type: array
                          description: How runner pods are spread over zones or nodes.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        tolerations:
                          type: array
                          description: The taints that the pod tolerates.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        volumeMounts:
                          type: array
                          description: More mounts for the runner container.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        volumes:
                          type: array
                          description: More volumes for the pod.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        initContainers:
                          type: array
                          description: Containers that run before the runner starts.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        hostAliases:
                          type: array
                          description: Entries for the pod's hosts file.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        priorityClassName:
                          type: string
                          description: The pod's priority class.
                        securityContext:
                          type: object
                          description: Replaces the runner container's security context.
                          x-kubernetes-preserve-unknown-fields: true
                        resources:
                          type: object
                          description: The runner container's requests and limits.
                          x-kubernetes-preserve-unknown-fields: true
                phases:
                  type: object
                  description: Credentials for one kind of job only. Their variables are added to `runnerPodTemplate`'s, and win.
                  properties:
                    preview:
                      type: object
                      description: For plans of pull requests.
                      properties:
                        serviceAccountName:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: Takes the place of `spec.serviceAccountName`.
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
                                description: The variable's name.
                              value:
                                type: string
                                description: Its value.
                              valueFrom:
                                type: object
                                description: Where to read the value.
                                properties:
                                  secretKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a Secret.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  configMapKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a ConfigMap.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  fieldRef:
                                    type: object
                                    required:
                                      - fieldPath
                                    description: A field of the runner pod, as in a container's `env`.
                                    properties:
                                      apiVersion:
                                        type: string
                                        description: The API version that `fieldPath` is written for.
                                      fieldPath:
                                        type: string
                                        description: The field, such as `metadata.namespace`.
                                  resourceFieldRef:
                                    type: object
                                    description: A resource limit or request of the runner, as in a container's `env`.
                                    x-kubernetes-preserve-unknown-fields: true
                                  fileKeyRef:
                                    type: object
                                    required:
                                      - volumeName
                                      - path
                                      - key
                                    description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                    properties:
                                      volumeName:
                                        type: string
                                        minLength: 1
                                        description: An emptyDir volume of the runner pod.
                                      path:
                                        type: string
                                        minLength: 1
                                        description: The file in that volume.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                        envFrom:
                          type: array
                          description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                          items:
                            type: object
                            properties:
                              prefix:
                                type: string
                                description: Put before each key.
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: A Secret to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                              configMapRef:
                                type: object
                                required:
                                  - name
                                description: A ConfigMap to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                    plan:
                      type: object
                      description: For plans and drift checks.
                      properties:
                        serviceAccountName:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: Takes the place of `spec.serviceAccountName`.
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
                                description: The variable's name.
                              value:
                                type: string
                                description: Its value.
                              valueFrom:
                                type: object
                                description: Where to read the value.
                                properties:
                                  secretKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a Secret.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  configMapKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a ConfigMap.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  fieldRef:
                                    type: object
                                    required:
                                      - fieldPath
                                    description: A field of the runner pod, as in a container's `env`.
                                    properties:
                                      apiVersion:
                                        type: string
                                        description: The API version that `fieldPath` is written for.
                                      fieldPath:
                                        type: string
                                        description: The field, such as `metadata.namespace`.
                                  resourceFieldRef:
                                    type: object
                                    description: A resource limit or request of the runner, as in a container's `env`.
                                    x-kubernetes-preserve-unknown-fields: true
                                  fileKeyRef:
                                    type: object
                                    required:
                                      - volumeName
                                      - path
                                      - key
                                    description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                    properties:
                                      volumeName:
                                        type: string
                                        minLength: 1
                                        description: An emptyDir volume of the runner pod.
                                      path:
                                        type: string
                                        minLength: 1
                                        description: The file in that volume.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                        envFrom:
                          type: array
                          description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                          items:
                            type: object
                            properties:
                              prefix:
                                type: string
                                description: Put before each key.
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: A Secret to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                              configMapRef:
                                type: object
                                required:
                                  - name
                                description: A ConfigMap to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                    apply:
                      type: object
                      description: For approved applies, and for the commands that write state.
                      properties:
                        serviceAccountName:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: Takes the place of `spec.serviceAccountName`.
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
                                description: The variable's name.
                              value:
                                type: string
                                description: Its value.
                              valueFrom:
                                type: object
                                description: Where to read the value.
                                properties:
                                  secretKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a Secret.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  configMapKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a ConfigMap.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  fieldRef:
                                    type: object
                                    required:
                                      - fieldPath
                                    description: A field of the runner pod, as in a container's `env`.
                                    properties:
                                      apiVersion:
                                        type: string
                                        description: The API version that `fieldPath` is written for.
                                      fieldPath:
                                        type: string
                                        description: The field, such as `metadata.namespace`.
                                  resourceFieldRef:
                                    type: object
                                    description: A resource limit or request of the runner, as in a container's `env`.
                                    x-kubernetes-preserve-unknown-fields: true
                                  fileKeyRef:
                                    type: object
                                    required:
                                      - volumeName
                                      - path
                                      - key
                                    description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                    properties:
                                      volumeName:
                                        type: string
                                        minLength: 1
                                        description: An emptyDir volume of the runner pod.
                                      path:
                                        type: string
                                        minLength: 1
                                        description: The file in that volume.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                        envFrom:
                          type: array
                          description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                          items:
                            type: object
                            properties:
                              prefix:
                                type: string
                                description: Put before each key.
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: A Secret to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                              configMapRef:
                                type: object
                                required:
                                  - name
                                description: A ConfigMap to read.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret or ConfigMap.
                                  optional:
                                    type: boolean
                                    description: Go on without it if it does not exist.
                alwaysCleanupRunnerPod:
                  type: boolean
                  description: "Delete a runner pod that failed, or whose job did. Turn it off to inspect one. Default: true."
                runnerTerminationGracePeriodSeconds:
                  type: integer
                  description: "Time that a runner gets to stop. Default: 30."
                  minimum: 0
                breakTheGlass:
                  type: boolean
                  description: Pause every plan for up to an hour, until somebody has entered and left its folder with `nigari break-glass`. It needs --allow-break-the-glass, which alone is enough for that command.
                branchPlanner:
                  type: object
                  description: Plans on pull requests.
                  properties:
                    enabled:
                      type: boolean
                      description: "Plan its pull requests. Default: if the `branch-planner` ConfigMap lists the object."
                    provider:
                      type: string
                      enum:
                        - github
                        - gitlab
                        - gitea
                        - bitbucket
                        - bitbucketserver
                        - azure
                      description: "The forge. `gitea` is also Forgejo, `bitbucket` is Bitbucket Cloud, and `bitbucketserver` is Data Center. Default: told from the source's URL."
                    apiUrl:
                      type: string
                      description: "The forge's API. Default: on the host of the source's URL."
                    secretRef:
                      type: object
                      required:
                        - name
                      description: A Secret with the forge's `token`, or the keys of an App or an OAuth client, and a `webhookSecret`.
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: The name of the Secret.
                    trustedAuthors:
                      type: array
                      description: Logins whose pull requests are planned although they have no write access. Never those from a fork.
                      items:
                        type: string
                        pattern: ^[^\s*]([^*]*[^\s*])?$
                    enablePathScope:
                      type: boolean
                      description: Preview only the pull requests that change files under `path`.
            status:
              type: object
              default:
                observedGeneration: -1
              x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: terraformsets.nigari.dev
spec:
  group: nigari.dev
  scope: Namespaced
  names:
    kind: TerraformSet
    listKind: TerraformSetList
    plural: terraformsets
    singular: terraformset
    shortNames:
      - tfset
  versions:
    - name: v1alpha1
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
          description: Keeps a Terraform object for each root module and Terragrunt unit of a source.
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
                      description: The source's API version.
                    kind:
                      type: string
                      enum:
                        - GitRepository
                        - OCIRepository
                        - Bucket
                        - ExternalArtifact
                      description: The source's kind. An ExternalArtifact needs a cluster with Flux.
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: The name of the source.
                    namespace:
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
                include:
                  maxItems: 200
                  type: array
                  description: "Patterns for the folders to take, such as `live/**`. Default: all. They start at the source's root."
                  items:
                    type: string
                    minLength: 1
                    maxLength: 500
                exclude:
                  maxItems: 200
                  type: array
                  description: Patterns for folders to leave out, with all that is below them.
                  items:
                    type: string
                    minLength: 1
                    maxLength: 500
                template:
                  type: object
                  description: What all objects have in common.
                  properties:
                    metadata:
                      type: object
                      description: Metadata of each object.
                      properties:
                        labels:
                          type: object
                          description: Labels of each object.
                          additionalProperties:
                            type: string
                        annotations:
                          type: object
                          description: Annotations of each object.
                          additionalProperties:
                            type: string
                    spec:
                      type: object
                      description: The spec of each object, without `sourceRef` and `path`.
                      properties:
                        watchPaths:
                          type: array
                          description: More files and folders that count as inputs, written like `path`. A pattern counts its whole folder.
                          items:
                            type: string
                            minLength: 1
                        interval:
                          type: string
                          pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                          description: "Time between drift checks. Default: 10m."
                        approvePlan:
                          type: string
                          description: A plan ID to apply that plan, `auto` to apply every plan, `merged` to apply what a merged pull request showed, `disable` to only report. Empty waits.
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
                          description: Plan to destroy everything. The plan needs approval like any other, and dependants go first.
                        destroyResourcesOnDeletion:
                          type: boolean
                          description: Destroy the resources when the object is deleted from a cluster.
                        disableDriftDetection:
                          type: boolean
                          description: Plan only when an input changes, or on replan.
                        refreshBeforeApply:
                          type: boolean
                          description: Plan again just before the apply, and go on only if the plan is the same.
                        guardrails:
                          type: object
                          description: Limits on what is applied, and when. They hold for every way of approving.
                          properties:
                            holdDestructive:
                              type: boolean
                              description: A plan that destroys, replaces or forgets anything waits for approval of its ID, even under `auto`.
                            holdDrift:
                              type: boolean
                              description: A plan that repairs drift waits for approval of its ID, even under `auto`.
                            protect:
                              maxItems: 200
                              type: array
                              description: Address patterns. A plan that destroys, replaces or forgets a match cannot be applied.
                              items:
                                type: string
                                minLength: 1
                                maxLength: 500
                            rules:
                              maxItems: 50
                              type: array
                              description: Checks of each plan with changes.
                              items:
                                type: object
                                required:
                                  - name
                                  - when
                                  - action
                                properties:
                                  name:
                                    type: string
                                    minLength: 1
                                    maxLength: 100
                                    description: Names the rule in its verdict.
                                  when:
                                    type: string
                                    minLength: 1
                                    maxLength: 10000
                                    description: CEL over the plan's JSON. If it cannot be evaluated, the plan is held.
                                  action:
                                    type: string
                                    enum:
                                      - deny
                                      - hold
                                      - warn
                                    description: "If it is true: the plan cannot be applied, waits for approval of its ID, or only shows the message."
                                  message:
                                    type: string
                                    maxLength: 1000
                                    description: Shown with the verdict.
                            windows:
                              maxItems: 50
                              type: array
                              description: "When an apply may start. Default: at any time."
                              items:
                                type: object
                                required:
                                  - start
                                  - end
                                properties:
                                  days:
                                    minItems: 1
                                    type: array
                                    description: "The days on which it opens. Default: every day."
                                    items:
                                      type: string
                                      enum:
                                        - Mon
                                        - Tue
                                        - Wed
                                        - Thu
                                        - Fri
                                        - Sat
                                        - Sun
                                  start:
                                    type: string
                                    pattern: ^(([01]\d|2[0-3]):[0-5]\d|24:00)$
                                    description: When it opens.
                                  end:
                                    type: string
                                    pattern: ^(([01]\d|2[0-3]):[0-5]\d|24:00)$
                                    description: "When it closes: on the next day, unless this is later than `start`."
                                  timeZone:
                                    type: string
                                    description: "Such as `Europe/Berlin`. Default: UTC."
                            approvals:
                              type: integer
                              description: How many different signed-in people must approve each plan.
                              minimum: 0
                            ignoreDrift:
                              maxItems: 200
                              type: array
                              description: Address or attribute patterns. Drift in nothing but these is not drift.
                              items:
                                type: string
                                minLength: 1
                                maxLength: 500
                        dependsOn:
                          type: array
                          description: Terraform objects that must be ready first. While their plans wait, this one is previewed.
                          items:
                            type: object
                            required:
                              - name
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of the Terraform object.
                              namespace:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
                        retryInterval:
                          type: string
                          pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                          description: "Time before a failure is tried again. Default: 15s, doubling up to `interval` or 10m unless `retryStrategy` is set."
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
                          description: When to give up retrying.
                          properties:
                            retries:
                              type: integer
                              description: "Stop after this many failures in a row. Negative: never."
                        timeouts:
                          type: object
                          description: When to interrupt the engine. It then gets all the time it needs to save state. `0s` means never.
                          properties:
                            plan:
                              type: string
                              pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                              description: "For a plan with its `init`. Default: 1h."
                            apply:
                              type: string
                              pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                              description: "For an apply. Default: none."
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
                                description: The variable's name.
                              value:
                                description: "Its value: a string, number, boolean, list or map."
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
                                    description: A key of a Secret.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  configMapKeyRef:
                                    type: object
                                    required:
                                      - name
                                      - key
                                    description: A key of a ConfigMap.
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The name of the Secret or ConfigMap.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
                                  fieldRef:
                                    type: object
                                    required:
                                      - fieldPath
                                    description: A field of the runner pod, as in a container's `env`.
                                    properties:
                                      apiVersion:
                                        type: string
                                        description: The API version that `fieldPath` is written for.
                                      fieldPath:
                                        type: string
                                        description: The field, such as `metadata.namespace`.
                                  resourceFieldRef:
                                    type: object
                                    description: A resource limit or request of the runner, as in a container's `env`.
                                    x-kubernetes-preserve-unknown-fields: true
                                  fileKeyRef:
                                    type: object
                                    required:
                                      - volumeName
                                      - path
                                      - key
                                    description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                    properties:
                                      volumeName:
                                        type: string
                                        minLength: 1
                                        description: An emptyDir volume of the runner pod.
                                      path:
                                        type: string
                                        minLength: 1
                                        description: The file in that volume.
                                      key:
                                        type: string
                                        minLength: 1
                                        description: The key to read.
                                      optional:
                                        type: boolean
                                        description: Go on without it if it does not exist.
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
                                description: The kind of the object to read.
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of the Secret or ConfigMap.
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
                          description: Reaches the module as the variable `values`. Each string in it is a Go template, written with `${{ }}`, over `readInputsFromSecrets`.
                          x-kubernetes-preserve-unknown-fields: true
                        readInputsFromSecrets:
                          type: array
                          description: Secrets, such as other objects' outputs, for the templates in `values`.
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
                                description: The name of the Secret.
                              as:
                                type: string
                                description: "The name that templates know it by: `${{ .NAME.key }}`."
                        tfVarsFiles:
                          type: array
                          description: Variable files, relative to the source's root. Without a sourceRef, they are relative to the manifest.
                          items:
                            type: string
                        decryption:
                          type: object
                          required:
                            - provider
                          description: Decrypts those of `tfVarsFiles` that are encrypted.
                          properties:
                            provider:
                              type: string
                              enum:
                                - sops
                              description: The program that decrypts.
                            secretRef:
                              type: object
                              required:
                                - name
                              description: "A Secret with the keys, named as for Flux, such as `identity.agekey`. Default: the runner's own."
                              properties:
                                name:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: The name of the Secret.
                        fileMappings:
                          type: array
                          description: Files made from Secrets. They exist only during a job.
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
                                description: Where the file's content is.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret.
                                  key:
                                    type: string
                                    description: The key that holds the content.
                              location:
                                type: string
                                enum:
                                  - home
                                  - workspace
                                description: "What `path` starts from: the engine's home folder, or the module's folder."
                              path:
                                type: string
                                description: The file's relative path.
                        rotating:
                          maxItems: 200
                          type: array
                          description: "More credentials whose values change no plan ID: variables, environment variables, backend settings and the paths of mapped files. `NAME*` matches a prefix."
                          items:
                            type: string
                            minLength: 1
                            maxLength: 500
                        engine:
                          type: string
                          enum:
                            - tofu
                            - opentofu
                            - terraform
                          description: "The engine to run. Default: that of a version file, or else OpenTofu."
                        engineVersion:
                          type: string
                          pattern: ^v?\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$
                          description: The version of the engine, installed on demand. It wins over a `.opentofu-version` or `.terraform-version` file.
                        terragrunt:
                          type: boolean
                          description: "Run the folder through Terragrunt. Default: true if it holds `terragrunt.hcl`."
                        hooks:
                          maxItems: 20
                          type: array
                          description: Commands that the runner runs around the engine.
                          items:
                            type: object
                            required:
                              - name
                              - stage
                              - command
                            properties:
                              name:
                                type: string
                                pattern: ^[A-Za-z0-9][A-Za-z0-9 ._-]{0,99}$
                                description: Names the hook in logs and with its report.
                              stage:
                                type: string
                                enum:
                                  - before-init
                                  - after-plan
                                  - before-apply
                                  - after-apply
                                description: When it runs.
                              command:
                                minItems: 1
                                maxItems: 200
                                type: array
                                description: The program and its arguments. It runs in the module's folder, without a shell.
                                items:
                                  type: string
                                  maxLength: 20000
                              timeout:
                                type: string
                                pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                                description: "When it is ended, with all that it has started. Default: 5m."
                              onFailure:
                                type: string
                                enum:
                                  - deny
                                  - hold
                                  - warn
                                description: "If it fails: nothing is applied, a person has to approve, or there is only a warning. Default: deny."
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
                          description: Settings for plans.
                          properties:
                            lock:
                              type: boolean
                              description: "Lock state while planning. Default: true."
                        upgradeOnInit:
                          type: boolean
                          description: "Resolve modules and providers that are not pinned again, at most hourly and on replan, past a committed lock file too, with a warning. Default: true."
                        cliConfigSecretRef:
                          type: object
                          description: A Secret with the engine's CLI configuration. It has one key, which ends in `.tfrc`. No other Secret can be read from another namespace.
                          properties:
                            name:
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              description: The name of the Secret.
                            namespace:
                              type: string
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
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
                            localFile:
                              type: string
                              minLength: 1
                              description: "Without a sourceRef: keep state in this file, relative to the module's folder, as the bare engine does."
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
                          description: Secrets and ConfigMaps whose keys become settings of the backend.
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
                                description: The kind of the object to read.
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of the Secret or ConfigMap.
                              keys:
                                type: array
                                description: "The keys to use. Default: all keys."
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
                          description: Writes a `cloud` block in place of a backend.
                          properties:
                            organization:
                              type: string
                              description: The organization that owns the workspaces.
                            workspaces:
                              type: object
                              description: The remote workspaces to use.
                              properties:
                                name:
                                  type: string
                                  description: One workspace, by name.
                                tags:
                                  type: array
                                  description: The workspaces that have these tags.
                                  items:
                                    type: string
                            hostname:
                              type: string
                              description: The service's host name.
                            token:
                              type: string
                              description: An API token. Whoever may read the object can read it, so prefer `cliConfigSecretRef`.
                        tfstate:
                          type: object
                          description: What to do when the state is locked.
                          properties:
                            forceUnlock:
                              type: string
                              enum:
                                - "yes"
                                - "no"
                                - auto
                              description: "`yes` breaks the lock named by `lockIdentifier`, and `auto` any lock that is in the way. Default: no."
                            lockIdentifier:
                              type: string
                              description: The ID of the lock to break, as in `status.lock.pending`.
                            lockTimeout:
                              type: string
                              pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                              description: "How long to wait for the state lock. Default: 0s."
                        imports:
                          type: array
                          description: Existing things to bring into state, through an ordinary plan. One that state holds is passed over.
                          items:
                            type: object
                            required:
                              - id
                            properties:
                              to:
                                type: string
                                description: The address of the resource.
                              address:
                                type: string
                                description: Another name for `to`.
                              id:
                                type: string
                                minLength: 1
                                description: The provider's ID of the thing that exists.
                        enterprise:
                          description: Accepted and unused.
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
                              description: The name of the Secret.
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
                        notifications:
                          maxItems: 10
                          type: array
                          description: Who is told of each change, once.
                          items:
                            type: object
                            required:
                              - type
                              - secretRef
                            properties:
                              type:
                                type: string
                                enum:
                                  - webhook
                                  - slack
                                description: Signed JSON, or a message for an incoming webhook of Slack.
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: A Secret with the `url`. For `webhook`, also the `secret` to sign with.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret.
                              events:
                                type: array
                                description: "What to tell of. Default: all."
                                items:
                                  type: string
                                  enum:
                                    - waiting
                                    - drifted
                                    - failed
                                    - applied
                                    - check-failed
                        enableInventory:
                          type: boolean
                          description: List the managed resources in status.
                        healthChecks:
                          type: array
                          description: Checks that run after an apply, and again while they fail.
                          items:
                            type: object
                            required:
                              - name
                              - type
                            properties:
                              name:
                                type: string
                                description: Names the check in messages.
                              type:
                                type: string
                                enum:
                                  - tcp
                                  - http
                                description: "`tcp` connects to `address`. `http` gets `url`, and passes on a status from 200 to 399."
                              url:
                                type: string
                                description: For `http`. A `${{ }}` template over the outputs.
                              address:
                                type: string
                                description: "For `tcp`: host and port. A `${{ }}` template over the outputs."
                              timeout:
                                type: string
                                pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                                description: "How long the check may take. Default: 20s."
                        webhooks:
                          type: array
                          description: Services, such as a policy server, that must accept a plan. They are called for plans with changes.
                          items:
                            type: object
                            required:
                              - url
                            properties:
                              stage:
                                type: string
                                enum:
                                  - post-planning
                                description: When it is called. There is one stage, which is the default.
                              enabled:
                                type: boolean
                                description: "Call it. Default: true."
                              url:
                                type: string
                                description: Gets a POST of JSON, and must answer with 200.
                              payloadType:
                                type: string
                                description: "What is sent: `SpecAndPlan`, `SpecOnly` or `PlanOnly`. Default: SpecAndPlan."
                              errorMessageTemplate:
                                type: string
                                description: "The message when the test fails: a `${{ }}` template over the reply."
                              testExpression:
                                type: string
                                description: A `${{ }}` template over the reply. `true` or `yes` passes.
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
                              description: Metadata of the runner pod.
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
                              description: Parts of the runner pod's spec. Outside a cluster only `env` and `envFrom` have a meaning.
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
                                        description: The variable's name.
                                      value:
                                        type: string
                                        description: Its value.
                                      valueFrom:
                                        type: object
                                        description: Where to read the value.
                                        properties:
                                          secretKeyRef:
                                            type: object
                                            required:
                                              - name
                                              - key
                                            description: A key of a Secret.
                                            properties:
                                              name:
                                                type: string
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                description: The name of the Secret or ConfigMap.
                                              key:
                                                type: string
                                                minLength: 1
                                                description: The key to read.
                                              optional:
                                                type: boolean
                                                description: Go on without it if it does not exist.
                                          configMapKeyRef:
                                            type: object
                                            required:
                                              - name
                                              - key
                                            description: A key of a ConfigMap.
                                            properties:
                                              name:
                                                type: string
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                description: The name of the Secret or ConfigMap.
                                              key:
                                                type: string
                                                minLength: 1
                                                description: The key to read.
                                              optional:
                                                type: boolean
                                                description: Go on without it if it does not exist.
                                          fieldRef:
                                            type: object
                                            required:
                                              - fieldPath
                                            description: A field of the runner pod, as in a container's `env`.
                                            properties:
                                              apiVersion:
                                                type: string
                                                description: The API version that `fieldPath` is written for.
                                              fieldPath:
                                                type: string
                                                description: The field, such as `metadata.namespace`.
                                          resourceFieldRef:
                                            type: object
                                            description: A resource limit or request of the runner, as in a container's `env`.
                                            x-kubernetes-preserve-unknown-fields: true
                                          fileKeyRef:
                                            type: object
                                            required:
                                              - volumeName
                                              - path
                                              - key
                                            description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                            properties:
                                              volumeName:
                                                type: string
                                                minLength: 1
                                                description: An emptyDir volume of the runner pod.
                                              path:
                                                type: string
                                                minLength: 1
                                                description: The file in that volume.
                                              key:
                                                type: string
                                                minLength: 1
                                                description: The key to read.
                                              optional:
                                                type: boolean
                                                description: Go on without it if it does not exist.
                                envFrom:
                                  type: array
                                  description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                                  items:
                                    type: object
                                    properties:
                                      prefix:
                                        type: string
                                        description: Put before each key.
                                      secretRef:
                                        type: object
                                        required:
                                          - name
                                        description: A Secret to read.
                                        properties:
                                          name:
                                            type: string
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            description: The name of the Secret or ConfigMap.
                                          optional:
                                            type: boolean
                                            description: Go on without it if it does not exist.
                                      configMapRef:
                                        type: object
                                        required:
                                          - name
                                        description: A ConfigMap to read.
                                        properties:
                                          name:
                                            type: string
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            description: The name of the Secret or ConfigMap.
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
                                  description: The pod's affinity rules.
                                  x-kubernetes-preserve-unknown-fields: true
                                topologySpreadConstraints:
                                  type: array
                                  description: How runner pods are spread over zones or nodes.
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                tolerations:
                                  type: array
                                  description: The taints that the pod tolerates.
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                volumeMounts:
                                  type: array
                                  description: More mounts for the runner container.
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                volumes:
                                  type: array
                                  description: More volumes for the pod.
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                initContainers:
                                  type: array
                                  description: Containers that run before the runner starts.
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                hostAliases:
                                  type: array
                                  description: Entries for the pod's hosts file.
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                priorityClassName:
                                  type: string
                                  description: The pod's priority class.
                                securityContext:
                                  type: object
                                  description: Replaces the runner container's security context.
                                  x-kubernetes-preserve-unknown-fields: true
                                resources:
                                  type: object
                                  description: The runner container's requests and limits.
                                  x-kubernetes-preserve-unknown-fields: true
                        phases:
                          type: object
                          description: Credentials for one kind of job only. Their variables are added to `runnerPodTemplate`'s, and win.
                          properties:
                            preview:
                              type: object
                              description: For plans of pull requests.
                              properties:
                                serviceAccountName:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: Takes the place of `spec.serviceAccountName`.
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
                                        description: The variable's name.
                                      value:
                                        type: string
                                        description: Its value.
                                      valueFrom:
                                        type: object
                                        description: Where to read the value.
                                        properties:
                                          secretKeyRef:
                                            type: object
                                            required:
                                              - name
                                              - key
                                            description: A key of a Secret.
                                            properties:
                                              name:
                                                type: string
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                description: The name of the Secret or ConfigMap.
                                              key:
                                                type: string
                                                minLength: 1
                                                description: The key to read.
                                              optional:
                                                type: boolean
                                                description: Go on without it if it does not exist.
                                          configMapKeyRef:
                                            type: object
                                            required:
                                              - name
                                              - key
                                            description: A key of a ConfigMap.
                                            properties:
                                              name:
                                                type: string
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                description: The name of the Secret or ConfigMap.
                                              key:
                                                type: string
                                                minLength: 1
                                                description: The key to read.
                                              optional:
                                                type: boolean
                                                description: Go on without it if it does not exist.
                                          fieldRef:
                                            type: object
                                            required:
                                              - fieldPath
                                            description: A field of the runner pod, as in a container's `env`.
                                            properties:
                                              apiVersion:
                                                type: string
                                                description: The API version that `fieldPath` is written for.
                                              fieldPath:
                                                type: string
                                                description: The field, such as `metadata.namespace`.
                                          resourceFieldRef:
                                            type: object
                                            description: A resource limit or request of the runner, as in a container's `env`.
                                            x-kubernetes-preserve-unknown-fields: true
                                          fileKeyRef:
                                            type: object
                                            required:
                                              - volumeName
                                              - path
                                              - key
                                            description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                            properties:
                                              volumeName:
                                                type: string
                                                minLength: 1
                                                description: An emptyDir volume of the runner pod.
                                              path:
                                                type: string
                                                minLength: 1
                                                description: The file in that volume.
                                              key:
                                                type: string
                                                minLength: 1
                                                description: The key to read.
                                              optional:
                                                type: boolean
                                                description: Go on without it if it does not exist.
                                envFrom:
                                  type: array
                                  description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                                  items:
                                    type: object
                                    properties:
                                      prefix:
                                        type: string
                                        description: Put before each key.
                                      secretRef:
                                        type: object
                                        required:
                                          - name
                                        description: A Secret to read.
                                        properties:
                                          name:
                                            type: string
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            description: The name of the Secret or ConfigMap.
                                          optional:
                                            type: boolean
                                            description: Go on without it if it does not exist.
                                      configMapRef:
                                        type: object
                                        required:
                                          - name
                                        description: A ConfigMap to read.
                                        properties:
                                          name:
                                            type: string
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            description: The name of the Secret or ConfigMap.
                                          optional:
                                            type: boolean
                                            description: Go on without it if it does not exist.
                            plan:
                              type: object
                              description: For plans and drift checks.
                              properties:
                                serviceAccountName:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: Takes the place of `spec.serviceAccountName`.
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
                                        description: The variable's name.
                                      value:
                                        type: string
                                        description: Its value.
                                      valueFrom:
                                        type: object
                                        description: Where to read the value.
                                        properties:
                                          secretKeyRef:
                                            type: object
                                            required:
                                              - name
                                              - key
                                            description: A key of a Secret.
                                            properties:
                                              name:
                                                type: string
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                description: The name of the Secret or ConfigMap.
                                              key:
                                                type: string
                                                minLength: 1
                                                description: The key to read.
                                              optional:
                                                type: boolean
                                                description: Go on without it if it does not exist.
                                          configMapKeyRef:
                                            type: object
                                            required:
                                              - name
                                              - key
                                            description: A key of a ConfigMap.
                                            properties:
                                              name:
                                                type: string
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                description: The name of the Secret or ConfigMap.
                                              key:
                                                type: string
                                                minLength: 1
                                                description: The key to read.
                                              optional:
                                                type: boolean
                                                description: Go on without it if it does not exist.
                                          fieldRef:
                                            type: object
                                            required:
                                              - fieldPath
                                            description: A field of the runner pod, as in a container's `env`.
                                            properties:
                                              apiVersion:
                                                type: string
                                                description: The API version that `fieldPath` is written for.
                                              fieldPath:
                                                type: string
                                                description: The field, such as `metadata.namespace`.
                                          resourceFieldRef:
                                            type: object
                                            description: A resource limit or request of the runner, as in a container's `env`.
                                            x-kubernetes-preserve-unknown-fields: true
                                          fileKeyRef:
                                            type: object
                                            required:
                                              - volumeName
                                              - path
                                              - key
                                            description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                            properties:
                                              volumeName:
                                                type: string
                                                minLength: 1
                                                description: An emptyDir volume of the runner pod.
                                              path:
                                                type: string
                                                minLength: 1
                                                description: The file in that volume.
                                              key:
                                                type: string
                                                minLength: 1
                                                description: The key to read.
                                              optional:
                                                type: boolean
                                                description: Go on without it if it does not exist.
                                envFrom:
                                  type: array
                                  description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                                  items:
                                    type: object
                                    properties:
                                      prefix:
                                        type: string
                                        description: Put before each key.
                                      secretRef:
                                        type: object
                                        required:
                                          - name
                                        description: A Secret to read.
                                        properties:
                                          name:
                                            type: string
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            description: The name of the Secret or ConfigMap.
                                          optional:
                                            type: boolean
                                            description: Go on without it if it does not exist.
                                      configMapRef:
                                        type: object
                                        required:
                                          - name
                                        description: A ConfigMap to read.
                                        properties:
                                          name:
                                            type: string
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            description: The name of the Secret or ConfigMap.
                                          optional:
                                            type: boolean
                                            description: Go on without it if it does not exist.
                            apply:
                              type: object
                              description: For approved applies, and for the commands that write state.
                              properties:
                                serviceAccountName:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: Takes the place of `spec.serviceAccountName`.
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
                                        description: The variable's name.
                                      value:
                                        type: string
                                        description: Its value.
                                      valueFrom:
                                        type: object
                                        description: Where to read the value.
                                        properties:
                                          secretKeyRef:
                                            type: object
                                            required:
                                              - name
                                              - key
                                            description: A key of a Secret.
                                            properties:
                                              name:
                                                type: string
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                description: The name of the Secret or ConfigMap.
                                              key:
                                                type: string
                                                minLength: 1
                                                description: The key to read.
                                              optional:
                                                type: boolean
                                                description: Go on without it if it does not exist.
                                          configMapKeyRef:
                                            type: object
                                            required:
                                              - name
                                              - key
                                            description: A key of a ConfigMap.
                                            properties:
                                              name:
                                                type: string
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                description: The name of the Secret or ConfigMap.
                                              key:
                                                type: string
                                                minLength: 1
                                                description: The key to read.
                                              optional:
                                                type: boolean
                                                description: Go on without it if it does not exist.
                                          fieldRef:
                                            type: object
                                            required:
                                              - fieldPath
                                            description: A field of the runner pod, as in a container's `env`.
                                            properties:
                                              apiVersion:
                                                type: string
                                                description: The API version that `fieldPath` is written for.
                                              fieldPath:
                                                type: string
                                                description: The field, such as `metadata.namespace`.
                                          resourceFieldRef:
                                            type: object
                                            description: A resource limit or request of the runner, as in a container's `env`.
                                            x-kubernetes-preserve-unknown-fields: true
                                          fileKeyRef:
                                            type: object
                                            required:
                                              - volumeName
                                              - path
                                              - key
                                            description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                            properties:
                                              volumeName:
                                                type: string
                                                minLength: 1
                                                description: An emptyDir volume of the runner pod.
                                              path:
                                                type: string
                                                minLength: 1
                                                description: The file in that volume.
                                              key:
                                                type: string
                                                minLength: 1
                                                description: The key to read.
                                              optional:
                                                type: boolean
                                                description: Go on without it if it does not exist.
                                envFrom:
                                  type: array
                                  description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                                  items:
                                    type: object
                                    properties:
                                      prefix:
                                        type: string
                                        description: Put before each key.
                                      secretRef:
                                        type: object
                                        required:
                                          - name
                                        description: A Secret to read.
                                        properties:
                                          name:
                                            type: string
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            description: The name of the Secret or ConfigMap.
                                          optional:
                                            type: boolean
                                            description: Go on without it if it does not exist.
                                      configMapRef:
                                        type: object
                                        required:
                                          - name
                                        description: A ConfigMap to read.
                                        properties:
                                          name:
                                            type: string
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            description: The name of the Secret or ConfigMap.
                                          optional:
                                            type: boolean
                                            description: Go on without it if it does not exist.
                        alwaysCleanupRunnerPod:
                          type: boolean
                          description: "Delete a runner pod that failed, or whose job did. Turn it off to inspect one. Default: true."
                        runnerTerminationGracePeriodSeconds:
                          type: integer
                          description: "Time that a runner gets to stop. Default: 30."
                          minimum: 0
                        breakTheGlass:
                          type: boolean
                          description: Pause every plan for up to an hour, until somebody has entered and left its folder with `nigari break-glass`. It needs --allow-break-the-glass, which alone is enough for that command.
                        branchPlanner:
                          type: object
                          description: Plans on pull requests.
                          properties:
                            enabled:
                              type: boolean
                              description: "Plan its pull requests. Default: if the `branch-planner` ConfigMap lists the object."
                            provider:
                              type: string
                              enum:
                                - github
                                - gitlab
                                - gitea
                                - bitbucket
                                - bitbucketserver
                                - azure
                              description: "The forge. `gitea` is also Forgejo, `bitbucket` is Bitbucket Cloud, and `bitbucketserver` is Data Center. Default: told from the source's URL."
                            apiUrl:
                              type: string
                              description: "The forge's API. Default: on the host of the source's URL."
                            secretRef:
                              type: object
                              required:
                                - name
                              description: A Secret with the forge's `token`, or the keys of an App or an OAuth client, and a `webhookSecret`.
                              properties:
                                name:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: The name of the Secret.
                            trustedAuthors:
                              type: array
                              description: Logins whose pull requests are planned although they have no write access. Never those from a fork.
                              items:
                                type: string
                                pattern: ^[^\s*]([^*]*[^\s*])?$
                            enablePathScope:
                              type: boolean
                              description: Preview only the pull requests that change files under `path`.
                overrides:
                  maxItems: 200
                  type: array
                  description: Settings for some folders. Later ones win.
                  items:
                    type: object
                    required:
                      - match
                      - spec
                    properties:
                      match:
                        type: string
                        minLength: 1
                        maxLength: 500
                        description: A pattern for folders.
                      spec:
                        type: object
                        description: Merged over the template.
                        properties:
                          watchPaths:
                            type: array
                            description: More files and folders that count as inputs, written like `path`. A pattern counts its whole folder.
                            items:
                              type: string
                              minLength: 1
                          interval:
                            type: string
                            pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                            description: "Time between drift checks. Default: 10m."
                          approvePlan:
                            type: string
                            description: A plan ID to apply that plan, `auto` to apply every plan, `merged` to apply what a merged pull request showed, `disable` to only report. Empty waits.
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
                            description: Plan to destroy everything. The plan needs approval like any other, and dependants go first.
                          destroyResourcesOnDeletion:
                            type: boolean
                            description: Destroy the resources when the object is deleted from a cluster.
                          disableDriftDetection:
                            type: boolean
                            description: Plan only when an input changes, or on replan.
                          refreshBeforeApply:
                            type: boolean
                            description: Plan again just before the apply, and go on only if the plan is the same.
                          guardrails:
                            type: object
                            description: Limits on what is applied, and when. They hold for every way of approving.
                            properties:
                              holdDestructive:
                                type: boolean
                                description: A plan that destroys, replaces or forgets anything waits for approval of its ID, even under `auto`.
                              holdDrift:
                                type: boolean
                                description: A plan that repairs drift waits for approval of its ID, even under `auto`.
                              protect:
                                maxItems: 200
                                type: array
                                description: Address patterns. A plan that destroys, replaces or forgets a match cannot be applied.
                                items:
                                  type: string
                                  minLength: 1
                                  maxLength: 500
                              rules:
                                maxItems: 50
                                type: array
                                description: Checks of each plan with changes.
                                items:
                                  type: object
                                  required:
                                    - name
                                    - when
                                    - action
                                  properties:
                                    name:
                                      type: string
                                      minLength: 1
                                      maxLength: 100
                                      description: Names the rule in its verdict.
                                    when:
                                      type: string
                                      minLength: 1
                                      maxLength: 10000
                                      description: CEL over the plan's JSON. If it cannot be evaluated, the plan is held.
                                    action:
                                      type: string
                                      enum:
                                        - deny
                                        - hold
                                        - warn
                                      description: "If it is true: the plan cannot be applied, waits for approval of its ID, or only shows the message."
                                    message:
                                      type: string
                                      maxLength: 1000
                                      description: Shown with the verdict.
                              windows:
                                maxItems: 50
                                type: array
                                description: "When an apply may start. Default: at any time."
                                items:
                                  type: object
                                  required:
                                    - start
                                    - end
                                  properties:
                                    days:
                                      minItems: 1
                                      type: array
                                      description: "The days on which it opens. Default: every day."
                                      items:
                                        type: string
                                        enum:
                                          - Mon
                                          - Tue
                                          - Wed
                                          - Thu
                                          - Fri
                                          - Sat
                                          - Sun
                                    start:
                                      type: string
                                      pattern: ^(([01]\d|2[0-3]):[0-5]\d|24:00)$
                                      description: When it opens.
                                    end:
                                      type: string
                                      pattern: ^(([01]\d|2[0-3]):[0-5]\d|24:00)$
                                      description: "When it closes: on the next day, unless this is later than `start`."
                                    timeZone:
                                      type: string
                                      description: "Such as `Europe/Berlin`. Default: UTC."
                              approvals:
                                type: integer
                                description: How many different signed-in people must approve each plan.
                                minimum: 0
                              ignoreDrift:
                                maxItems: 200
                                type: array
                                description: Address or attribute patterns. Drift in nothing but these is not drift.
                                items:
                                  type: string
                                  minLength: 1
                                  maxLength: 500
                          dependsOn:
                            type: array
                            description: Terraform objects that must be ready first. While their plans wait, this one is previewed.
                            items:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: The name of the Terraform object.
                                namespace:
                                  type: string
                                  maxLength: 63
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
                          retryInterval:
                            type: string
                            pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                            description: "Time before a failure is tried again. Default: 15s, doubling up to `interval` or 10m unless `retryStrategy` is set."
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
                            description: When to give up retrying.
                            properties:
                              retries:
                                type: integer
                                description: "Stop after this many failures in a row. Negative: never."
                          timeouts:
                            type: object
                            description: When to interrupt the engine. It then gets all the time it needs to save state. `0s` means never.
                            properties:
                              plan:
                                type: string
                                pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                                description: "For a plan with its `init`. Default: 1h."
                              apply:
                                type: string
                                pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                                description: "For an apply. Default: none."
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
                                  description: The variable's name.
                                value:
                                  description: "Its value: a string, number, boolean, list or map."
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
                                      description: A key of a Secret.
                                      properties:
                                        name:
                                          type: string
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          description: The name of the Secret or ConfigMap.
                                        key:
                                          type: string
                                          minLength: 1
                                          description: The key to read.
                                        optional:
                                          type: boolean
                                          description: Go on without it if it does not exist.
                                    configMapKeyRef:
                                      type: object
                                      required:
                                        - name
                                        - key
                                      description: A key of a ConfigMap.
                                      properties:
                                        name:
                                          type: string
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          description: The name of the Secret or ConfigMap.
                                        key:
                                          type: string
                                          minLength: 1
                                          description: The key to read.
                                        optional:
                                          type: boolean
                                          description: Go on without it if it does not exist.
                                    fieldRef:
                                      type: object
                                      required:
                                        - fieldPath
                                      description: A field of the runner pod, as in a container's `env`.
                                      properties:
                                        apiVersion:
                                          type: string
                                          description: The API version that `fieldPath` is written for.
                                        fieldPath:
                                          type: string
                                          description: The field, such as `metadata.namespace`.
                                    resourceFieldRef:
                                      type: object
                                      description: A resource limit or request of the runner, as in a container's `env`.
                                      x-kubernetes-preserve-unknown-fields: true
                                    fileKeyRef:
                                      type: object
                                      required:
                                        - volumeName
                                        - path
                                        - key
                                      description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                      properties:
                                        volumeName:
                                          type: string
                                          minLength: 1
                                          description: An emptyDir volume of the runner pod.
                                        path:
                                          type: string
                                          minLength: 1
                                          description: The file in that volume.
                                        key:
                                          type: string
                                          minLength: 1
                                          description: The key to read.
                                        optional:
                                          type: boolean
                                          description: Go on without it if it does not exist.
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
                                  description: The kind of the object to read.
                                name:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: The name of the Secret or ConfigMap.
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
                            description: Reaches the module as the variable `values`. Each string in it is a Go template, written with `${{ }}`, over `readInputsFromSecrets`.
                            x-kubernetes-preserve-unknown-fields: true
                          readInputsFromSecrets:
                            type: array
                            description: Secrets, such as other objects' outputs, for the templates in `values`.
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
                                  description: The name of the Secret.
                                as:
                                  type: string
                                  description: "The name that templates know it by: `${{ .NAME.key }}`."
                          tfVarsFiles:
                            type: array
                            description: Variable files, relative to the source's root. Without a sourceRef, they are relative to the manifest.
                            items:
                              type: string
                          decryption:
                            type: object
                            required:
                              - provider
                            description: Decrypts those of `tfVarsFiles` that are encrypted.
                            properties:
                              provider:
                                type: string
                                enum:
                                  - sops
                                description: The program that decrypts.
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: "A Secret with the keys, named as for Flux, such as `identity.agekey`. Default: the runner's own."
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret.
                          fileMappings:
                            type: array
                            description: Files made from Secrets. They exist only during a job.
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
                                  description: Where the file's content is.
                                  properties:
                                    name:
                                      type: string
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      description: The name of the Secret.
                                    key:
                                      type: string
                                      description: The key that holds the content.
                                location:
                                  type: string
                                  enum:
                                    - home
                                    - workspace
                                  description: "What `path` starts from: the engine's home folder, or the module's folder."
                                path:
                                  type: string
                                  description: The file's relative path.
                          rotating:
                            maxItems: 200
                            type: array
                            description: "More credentials whose values change no plan ID: variables, environment variables, backend settings and the paths of mapped files. `NAME*` matches a prefix."
                            items:
                              type: string
                              minLength: 1
                              maxLength: 500
                          engine:
                            type: string
                            enum:
                              - tofu
                              - opentofu
                              - terraform
                            description: "The engine to run. Default: that of a version file, or else OpenTofu."
                          engineVersion:
                            type: string
                            pattern: ^v?\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$
                            description: The version of the engine, installed on demand. It wins over a `.opentofu-version` or `.terraform-version` file.
                          terragrunt:
                            type: boolean
                            description: "Run the folder through Terragrunt. Default: true if it holds `terragrunt.hcl`."
                          hooks:
                            maxItems: 20
                            type: array
                            description: Commands that the runner runs around the engine.
                            items:
                              type: object
                              required:
                                - name
                                - stage
                                - command
                              properties:
                                name:
                                  type: string
                                  pattern: ^[A-Za-z0-9][A-Za-z0-9 ._-]{0,99}$
                                  description: Names the hook in logs and with its report.
                                stage:
                                  type: string
                                  enum:
                                    - before-init
                                    - after-plan
                                    - before-apply
                                    - after-apply
                                  description: When it runs.
                                command:
                                  minItems: 1
                                  maxItems: 200
                                  type: array
                                  description: The program and its arguments. It runs in the module's folder, without a shell.
                                  items:
                                    type: string
                                    maxLength: 20000
                                timeout:
                                  type: string
                                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                                  description: "When it is ended, with all that it has started. Default: 5m."
                                onFailure:
                                  type: string
                                  enum:
                                    - deny
                                    - hold
                                    - warn
                                  description: "If it fails: nothing is applied, a person has to approve, or there is only a warning. Default: deny."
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
                            description: Settings for plans.
                            properties:
                              lock:
                                type: boolean
                                description: "Lock state while planning. Default: true."
                          upgradeOnInit:
                            type: boolean
                            description: "Resolve modules and providers that are not pinned again, at most hourly and on replan, past a committed lock file too, with a warning. Default: true."
                          cliConfigSecretRef:
                            type: object
                            description: A Secret with the engine's CLI configuration. It has one key, which ends in `.tfrc`. No other Secret can be read from another namespace.
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of the Secret.
                              namespace:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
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
                              localFile:
                                type: string
                                minLength: 1
                                description: "Without a sourceRef: keep state in this file, relative to the module's folder, as the bare engine does."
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
                            description: Secrets and ConfigMaps whose keys become settings of the backend.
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
                                  description: The kind of the object to read.
                                name:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: The name of the Secret or ConfigMap.
                                keys:
                                  type: array
                                  description: "The keys to use. Default: all keys."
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
                            description: Writes a `cloud` block in place of a backend.
                            properties:
                              organization:
                                type: string
                                description: The organization that owns the workspaces.
                              workspaces:
                                type: object
                                description: The remote workspaces to use.
                                properties:
                                  name:
                                    type: string
                                    description: One workspace, by name.
                                  tags:
                                    type: array
                                    description: The workspaces that have these tags.
                                    items:
                                      type: string
                              hostname:
                                type: string
                                description: The service's host name.
                              token:
                                type: string
                                description: An API token. Whoever may read the object can read it, so prefer `cliConfigSecretRef`.
                          tfstate:
                            type: object
                            description: What to do when the state is locked.
                            properties:
                              forceUnlock:
                                type: string
                                enum:
                                  - "yes"
                                  - "no"
                                  - auto
                                description: "`yes` breaks the lock named by `lockIdentifier`, and `auto` any lock that is in the way. Default: no."
                              lockIdentifier:
                                type: string
                                description: The ID of the lock to break, as in `status.lock.pending`.
                              lockTimeout:
                                type: string
                                pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                                description: "How long to wait for the state lock. Default: 0s."
                          imports:
                            type: array
                            description: Existing things to bring into state, through an ordinary plan. One that state holds is passed over.
                            items:
                              type: object
                              required:
                                - id
                              properties:
                                to:
                                  type: string
                                  description: The address of the resource.
                                address:
                                  type: string
                                  description: Another name for `to`.
                                id:
                                  type: string
                                  minLength: 1
                                  description: The provider's ID of the thing that exists.
                          enterprise:
                            description: Accepted and unused.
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
                                description: The name of the Secret.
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
                          notifications:
                            maxItems: 10
                            type: array
                            description: Who is told of each change, once.
                            items:
                              type: object
                              required:
                                - type
                                - secretRef
                              properties:
                                type:
                                  type: string
                                  enum:
                                    - webhook
                                    - slack
                                  description: Signed JSON, or a message for an incoming webhook of Slack.
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  description: A Secret with the `url`. For `webhook`, also the `secret` to sign with.
                                  properties:
                                    name:
                                      type: string
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      description: The name of the Secret.
                                events:
                                  type: array
                                  description: "What to tell of. Default: all."
                                  items:
                                    type: string
                                    enum:
                                      - waiting
                                      - drifted
                                      - failed
                                      - applied
                                      - check-failed
                          enableInventory:
                            type: boolean
                            description: List the managed resources in status.
                          healthChecks:
                            type: array
                            description: Checks that run after an apply, and again while they fail.
                            items:
                              type: object
                              required:
                                - name
                                - type
                              properties:
                                name:
                                  type: string
                                  description: Names the check in messages.
                                type:
                                  type: string
                                  enum:
                                    - tcp
                                    - http
                                  description: "`tcp` connects to `address`. `http` gets `url`, and passes on a status from 200 to 399."
                                url:
                                  type: string
                                  description: For `http`. A `${{ }}` template over the outputs.
                                address:
                                  type: string
                                  description: "For `tcp`: host and port. A `${{ }}` template over the outputs."
                                timeout:
                                  type: string
                                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                                  description: "How long the check may take. Default: 20s."
                          webhooks:
                            type: array
                            description: Services, such as a policy server, that must accept a plan. They are called for plans with changes.
                            items:
                              type: object
                              required:
                                - url
                              properties:
                                stage:
                                  type: string
                                  enum:
                                    - post-planning
                                  description: When it is called. There is one stage, which is the default.
                                enabled:
                                  type: boolean
                                  description: "Call it. Default: true."
                                url:
                                  type: string
                                  description: Gets a POST of JSON, and must answer with 200.
                                payloadType:
                                  type: string
                                  description: "What is sent: `SpecAndPlan`, `SpecOnly` or `PlanOnly`. Default: SpecAndPlan."
                                errorMessageTemplate:
                                  type: string
                                  description: "The message when the test fails: a `${{ }}` template over the reply."
                                testExpression:
                                  type: string
                                  description: A `${{ }}` template over the reply. `true` or `yes` passes.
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
                                description: Metadata of the runner pod.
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
                                description: Parts of the runner pod's spec. Outside a cluster only `env` and `envFrom` have a meaning.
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
                                          description: The variable's name.
                                        value:
                                          type: string
                                          description: Its value.
                                        valueFrom:
                                          type: object
                                          description: Where to read the value.
                                          properties:
                                            secretKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a Secret.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            configMapKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a ConfigMap.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            fieldRef:
                                              type: object
                                              required:
                                                - fieldPath
                                              description: A field of the runner pod, as in a container's `env`.
                                              properties:
                                                apiVersion:
                                                  type: string
                                                  description: The API version that `fieldPath` is written for.
                                                fieldPath:
                                                  type: string
                                                  description: The field, such as `metadata.namespace`.
                                            resourceFieldRef:
                                              type: object
                                              description: A resource limit or request of the runner, as in a container's `env`.
                                              x-kubernetes-preserve-unknown-fields: true
                                            fileKeyRef:
                                              type: object
                                              required:
                                                - volumeName
                                                - path
                                                - key
                                              description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                              properties:
                                                volumeName:
                                                  type: string
                                                  minLength: 1
                                                  description: An emptyDir volume of the runner pod.
                                                path:
                                                  type: string
                                                  minLength: 1
                                                  description: The file in that volume.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                  envFrom:
                                    type: array
                                    description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                                    items:
                                      type: object
                                      properties:
                                        prefix:
                                          type: string
                                          description: Put before each key.
                                        secretRef:
                                          type: object
                                          required:
                                            - name
                                          description: A Secret to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                                        configMapRef:
                                          type: object
                                          required:
                                            - name
                                          description: A ConfigMap to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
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
                                    description: The pod's affinity rules.
                                    x-kubernetes-preserve-unknown-fields: true
                                  topologySpreadConstraints:
                                    type: array
                                    description: How runner pods are spread over zones or nodes.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  tolerations:
                                    type: array
                                    description: The taints that the pod tolerates.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  volumeMounts:
                                    type: array
                                    description: More mounts for the runner container.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  volumes:
                                    type: array
                                    description: More volumes for the pod.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  initContainers:
                                    type: array
                                    description: Containers that run before the runner starts.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  hostAliases:
                                    type: array
                                    description: Entries for the pod's hosts file.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  priorityClassName:
                                    type: string
                                    description: The pod's priority class.
                                  securityContext:
                                    type: object
                                    description: Replaces the runner container's security context.
                                    x-kubernetes-preserve-unknown-fields: true
                                  resources:
                                    type: object
                                    description: The runner container's requests and limits.
                                    x-kubernetes-preserve-unknown-fields: true
                          phases:
                            type: object
                            description: Credentials for one kind of job only. Their variables are added to `runnerPodTemplate`'s, and win.
                            properties:
                              preview:
                                type: object
                                description: For plans of pull requests.
                                properties:
                                  serviceAccountName:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: Takes the place of `spec.serviceAccountName`.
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
                                          description: The variable's name.
                                        value:
                                          type: string
                                          description: Its value.
                                        valueFrom:
                                          type: object
                                          description: Where to read the value.
                                          properties:
                                            secretKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a Secret.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            configMapKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a ConfigMap.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            fieldRef:
                                              type: object
                                              required:
                                                - fieldPath
                                              description: A field of the runner pod, as in a container's `env`.
                                              properties:
                                                apiVersion:
                                                  type: string
                                                  description: The API version that `fieldPath` is written for.
                                                fieldPath:
                                                  type: string
                                                  description: The field, such as `metadata.namespace`.
                                            resourceFieldRef:
                                              type: object
                                              description: A resource limit or request of the runner, as in a container's `env`.
                                              x-kubernetes-preserve-unknown-fields: true
                                            fileKeyRef:
                                              type: object
                                              required:
                                                - volumeName
                                                - path
                                                - key
                                              description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                              properties:
                                                volumeName:
                                                  type: string
                                                  minLength: 1
                                                  description: An emptyDir volume of the runner pod.
                                                path:
                                                  type: string
                                                  minLength: 1
                                                  description: The file in that volume.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                  envFrom:
                                    type: array
                                    description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                                    items:
                                      type: object
                                      properties:
                                        prefix:
                                          type: string
                                          description: Put before each key.
                                        secretRef:
                                          type: object
                                          required:
                                            - name
                                          description: A Secret to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                                        configMapRef:
                                          type: object
                                          required:
                                            - name
                                          description: A ConfigMap to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                              plan:
                                type: object
                                description: For plans and drift checks.
                                properties:
                                  serviceAccountName:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: Takes the place of `spec.serviceAccountName`.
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
                                          description: The variable's name.
                                        value:
                                          type: string
                                          description: Its value.
                                        valueFrom:
                                          type: object
                                          description: Where to read the value.
                                          properties:
                                            secretKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a Secret.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            configMapKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a ConfigMap.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            fieldRef:
                                              type: object
                                              required:
                                                - fieldPath
                                              description: A field of the runner pod, as in a container's `env`.
                                              properties:
                                                apiVersion:
                                                  type: string
                                                  description: The API version that `fieldPath` is written for.
                                                fieldPath:
                                                  type: string
                                                  description: The field, such as `metadata.namespace`.
                                            resourceFieldRef:
                                              type: object
                                              description: A resource limit or request of the runner, as in a container's `env`.
                                              x-kubernetes-preserve-unknown-fields: true
                                            fileKeyRef:
                                              type: object
                                              required:
                                                - volumeName
                                                - path
                                                - key
                                              description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                              properties:
                                                volumeName:
                                                  type: string
                                                  minLength: 1
                                                  description: An emptyDir volume of the runner pod.
                                                path:
                                                  type: string
                                                  minLength: 1
                                                  description: The file in that volume.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                  envFrom:
                                    type: array
                                    description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                                    items:
                                      type: object
                                      properties:
                                        prefix:
                                          type: string
                                          description: Put before each key.
                                        secretRef:
                                          type: object
                                          required:
                                            - name
                                          description: A Secret to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                                        configMapRef:
                                          type: object
                                          required:
                                            - name
                                          description: A ConfigMap to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                              apply:
                                type: object
                                description: For approved applies, and for the commands that write state.
                                properties:
                                  serviceAccountName:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: Takes the place of `spec.serviceAccountName`.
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
                                          description: The variable's name.
                                        value:
                                          type: string
                                          description: Its value.
                                        valueFrom:
                                          type: object
                                          description: Where to read the value.
                                          properties:
                                            secretKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a Secret.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            configMapKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a ConfigMap.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            fieldRef:
                                              type: object
                                              required:
                                                - fieldPath
                                              description: A field of the runner pod, as in a container's `env`.
                                              properties:
                                                apiVersion:
                                                  type: string
                                                  description: The API version that `fieldPath` is written for.
                                                fieldPath:
                                                  type: string
                                                  description: The field, such as `metadata.namespace`.
                                            resourceFieldRef:
                                              type: object
                                              description: A resource limit or request of the runner, as in a container's `env`.
                                              x-kubernetes-preserve-unknown-fields: true
                                            fileKeyRef:
                                              type: object
                                              required:
                                                - volumeName
                                                - path
                                                - key
                                              description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                              properties:
                                                volumeName:
                                                  type: string
                                                  minLength: 1
                                                  description: An emptyDir volume of the runner pod.
                                                path:
                                                  type: string
                                                  minLength: 1
                                                  description: The file in that volume.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                  envFrom:
                                    type: array
                                    description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                                    items:
                                      type: object
                                      properties:
                                        prefix:
                                          type: string
                                          description: Put before each key.
                                        secretRef:
                                          type: object
                                          required:
                                            - name
                                          description: A Secret to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                                        configMapRef:
                                          type: object
                                          required:
                                            - name
                                          description: A ConfigMap to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                          alwaysCleanupRunnerPod:
                            type: boolean
                            description: "Delete a runner pod that failed, or whose job did. Turn it off to inspect one. Default: true."
                          runnerTerminationGracePeriodSeconds:
                            type: integer
                            description: "Time that a runner gets to stop. Default: 30."
                            minimum: 0
                          breakTheGlass:
                            type: boolean
                            description: Pause every plan for up to an hour, until somebody has entered and left its folder with `nigari break-glass`. It needs --allow-break-the-glass, which alone is enough for that command.
                          branchPlanner:
                            type: object
                            description: Plans on pull requests.
                            properties:
                              enabled:
                                type: boolean
                                description: "Plan its pull requests. Default: if the `branch-planner` ConfigMap lists the object."
                              provider:
                                type: string
                                enum:
                                  - github
                                  - gitlab
                                  - gitea
                                  - bitbucket
                                  - bitbucketserver
                                  - azure
                                description: "The forge. `gitea` is also Forgejo, `bitbucket` is Bitbucket Cloud, and `bitbucketserver` is Data Center. Default: told from the source's URL."
                              apiUrl:
                                type: string
                                description: "The forge's API. Default: on the host of the source's URL."
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: A Secret with the forge's `token`, or the keys of an App or an OAuth client, and a `webhookSecret`.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret.
                              trustedAuthors:
                                type: array
                                description: Logins whose pull requests are planned although they have no write access. Never those from a fork.
                                items:
                                  type: string
                                  pattern: ^[^\s*]([^*]*[^\s*])?$
                              enablePathScope:
                                type: boolean
                                description: Preview only the pull requests that change files under `path`.
                variants:
                  maxItems: 50
                  type: array
                  description: Environments. A folder gets one object for each.
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        description: Ends the names of this variant's objects.
                      match:
                        type: string
                        minLength: 1
                        maxLength: 500
                        description: "A pattern for the folders that have this variant. Default: all."
                      spec:
                        type: object
                        description: Merged over the template, and under the overrides.
                        properties:
                          watchPaths:
                            type: array
                            description: More files and folders that count as inputs, written like `path`. A pattern counts its whole folder.
                            items:
                              type: string
                              minLength: 1
                          interval:
                            type: string
                            pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                            description: "Time between drift checks. Default: 10m."
                          approvePlan:
                            type: string
                            description: A plan ID to apply that plan, `auto` to apply every plan, `merged` to apply what a merged pull request showed, `disable` to only report. Empty waits.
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
                            description: Plan to destroy everything. The plan needs approval like any other, and dependants go first.
                          destroyResourcesOnDeletion:
                            type: boolean
                            description: Destroy the resources when the object is deleted from a cluster.
                          disableDriftDetection:
                            type: boolean
                            description: Plan only when an input changes, or on replan.
                          refreshBeforeApply:
                            type: boolean
                            description: Plan again just before the apply, and go on only if the plan is the same.
                          guardrails:
                            type: object
                            description: Limits on what is applied, and when. They hold for every way of approving.
                            properties:
                              holdDestructive:
                                type: boolean
                                description: A plan that destroys, replaces or forgets anything waits for approval of its ID, even under `auto`.
                              holdDrift:
                                type: boolean
                                description: A plan that repairs drift waits for approval of its ID, even under `auto`.
                              protect:
                                maxItems: 200
                                type: array
                                description: Address patterns. A plan that destroys, replaces or forgets a match cannot be applied.
                                items:
                                  type: string
                                  minLength: 1
                                  maxLength: 500
                              rules:
                                maxItems: 50
                                type: array
                                description: Checks of each plan with changes.
                                items:
                                  type: object
                                  required:
                                    - name
                                    - when
                                    - action
                                  properties:
                                    name:
                                      type: string
                                      minLength: 1
                                      maxLength: 100
                                      description: Names the rule in its verdict.
                                    when:
                                      type: string
                                      minLength: 1
                                      maxLength: 10000
                                      description: CEL over the plan's JSON. If it cannot be evaluated, the plan is held.
                                    action:
                                      type: string
                                      enum:
                                        - deny
                                        - hold
                                        - warn
                                      description: "If it is true: the plan cannot be applied, waits for approval of its ID, or only shows the message."
                                    message:
                                      type: string
                                      maxLength: 1000
                                      description: Shown with the verdict.
                              windows:
                                maxItems: 50
                                type: array
                                description: "When an apply may start. Default: at any time."
                                items:
                                  type: object
                                  required:
                                    - start
                                    - end
                                  properties:
                                    days:
                                      minItems: 1
                                      type: array
                                      description: "The days on which it opens. Default: every day."
                                      items:
                                        type: string
                                        enum:
                                          - Mon
                                          - Tue
                                          - Wed
                                          - Thu
                                          - Fri
                                          - Sat
                                          - Sun
                                    start:
                                      type: string
                                      pattern: ^(([01]\d|2[0-3]):[0-5]\d|24:00)$
                                      description: When it opens.
                                    end:
                                      type: string
                                      pattern: ^(([01]\d|2[0-3]):[0-5]\d|24:00)$
                                      description: "When it closes: on the next day, unless this is later than `start`."
                                    timeZone:
                                      type: string
                                      description: "Such as `Europe/Berlin`. Default: UTC."
                              approvals:
                                type: integer
                                description: How many different signed-in people must approve each plan.
                                minimum: 0
                              ignoreDrift:
                                maxItems: 200
                                type: array
                                description: Address or attribute patterns. Drift in nothing but these is not drift.
                                items:
                                  type: string
                                  minLength: 1
                                  maxLength: 500
                          dependsOn:
                            type: array
                            description: Terraform objects that must be ready first. While their plans wait, this one is previewed.
                            items:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: The name of the Terraform object.
                                namespace:
                                  type: string
                                  maxLength: 63
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
                          retryInterval:
                            type: string
                            pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                            description: "Time before a failure is tried again. Default: 15s, doubling up to `interval` or 10m unless `retryStrategy` is set."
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
                            description: When to give up retrying.
                            properties:
                              retries:
                                type: integer
                                description: "Stop after this many failures in a row. Negative: never."
                          timeouts:
                            type: object
                            description: When to interrupt the engine. It then gets all the time it needs to save state. `0s` means never.
                            properties:
                              plan:
                                type: string
                                pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                                description: "For a plan with its `init`. Default: 1h."
                              apply:
                                type: string
                                pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                                description: "For an apply. Default: none."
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
                                  description: The variable's name.
                                value:
                                  description: "Its value: a string, number, boolean, list or map."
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
                                      description: A key of a Secret.
                                      properties:
                                        name:
                                          type: string
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          description: The name of the Secret or ConfigMap.
                                        key:
                                          type: string
                                          minLength: 1
                                          description: The key to read.
                                        optional:
                                          type: boolean
                                          description: Go on without it if it does not exist.
                                    configMapKeyRef:
                                      type: object
                                      required:
                                        - name
                                        - key
                                      description: A key of a ConfigMap.
                                      properties:
                                        name:
                                          type: string
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          description: The name of the Secret or ConfigMap.
                                        key:
                                          type: string
                                          minLength: 1
                                          description: The key to read.
                                        optional:
                                          type: boolean
                                          description: Go on without it if it does not exist.
                                    fieldRef:
                                      type: object
                                      required:
                                        - fieldPath
                                      description: A field of the runner pod, as in a container's `env`.
                                      properties:
                                        apiVersion:
                                          type: string
                                          description: The API version that `fieldPath` is written for.
                                        fieldPath:
                                          type: string
                                          description: The field, such as `metadata.namespace`.
                                    resourceFieldRef:
                                      type: object
                                      description: A resource limit or request of the runner, as in a container's `env`.
                                      x-kubernetes-preserve-unknown-fields: true
                                    fileKeyRef:
                                      type: object
                                      required:
                                        - volumeName
                                        - path
                                        - key
                                      description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                      properties:
                                        volumeName:
                                          type: string
                                          minLength: 1
                                          description: An emptyDir volume of the runner pod.
                                        path:
                                          type: string
                                          minLength: 1
                                          description: The file in that volume.
                                        key:
                                          type: string
                                          minLength: 1
                                          description: The key to read.
                                        optional:
                                          type: boolean
                                          description: Go on without it if it does not exist.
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
                                  description: The kind of the object to read.
                                name:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: The name of the Secret or ConfigMap.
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
                            description: Reaches the module as the variable `values`. Each string in it is a Go template, written with `${{ }}`, over `readInputsFromSecrets`.
                            x-kubernetes-preserve-unknown-fields: true
                          readInputsFromSecrets:
                            type: array
                            description: Secrets, such as other objects' outputs, for the templates in `values`.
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
                                  description: The name of the Secret.
                                as:
                                  type: string
                                  description: "The name that templates know it by: `${{ .NAME.key }}`."
                          tfVarsFiles:
                            type: array
                            description: Variable files, relative to the source's root. Without a sourceRef, they are relative to the manifest.
                            items:
                              type: string
                          decryption:
                            type: object
                            required:
                              - provider
                            description: Decrypts those of `tfVarsFiles` that are encrypted.
                            properties:
                              provider:
                                type: string
                                enum:
                                  - sops
                                description: The program that decrypts.
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: "A Secret with the keys, named as for Flux, such as `identity.agekey`. Default: the runner's own."
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret.
                          fileMappings:
                            type: array
                            description: Files made from Secrets. They exist only during a job.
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
                                  description: Where the file's content is.
                                  properties:
                                    name:
                                      type: string
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      description: The name of the Secret.
                                    key:
                                      type: string
                                      description: The key that holds the content.
                                location:
                                  type: string
                                  enum:
                                    - home
                                    - workspace
                                  description: "What `path` starts from: the engine's home folder, or the module's folder."
                                path:
                                  type: string
                                  description: The file's relative path.
                          rotating:
                            maxItems: 200
                            type: array
                            description: "More credentials whose values change no plan ID: variables, environment variables, backend settings and the paths of mapped files. `NAME*` matches a prefix."
                            items:
                              type: string
                              minLength: 1
                              maxLength: 500
                          engine:
                            type: string
                            enum:
                              - tofu
                              - opentofu
                              - terraform
                            description: "The engine to run. Default: that of a version file, or else OpenTofu."
                          engineVersion:
                            type: string
                            pattern: ^v?\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$
                            description: The version of the engine, installed on demand. It wins over a `.opentofu-version` or `.terraform-version` file.
                          terragrunt:
                            type: boolean
                            description: "Run the folder through Terragrunt. Default: true if it holds `terragrunt.hcl`."
                          hooks:
                            maxItems: 20
                            type: array
                            description: Commands that the runner runs around the engine.
                            items:
                              type: object
                              required:
                                - name
                                - stage
                                - command
                              properties:
                                name:
                                  type: string
                                  pattern: ^[A-Za-z0-9][A-Za-z0-9 ._-]{0,99}$
                                  description: Names the hook in logs and with its report.
                                stage:
                                  type: string
                                  enum:
                                    - before-init
                                    - after-plan
                                    - before-apply
                                    - after-apply
                                  description: When it runs.
                                command:
                                  minItems: 1
                                  maxItems: 200
                                  type: array
                                  description: The program and its arguments. It runs in the module's folder, without a shell.
                                  items:
                                    type: string
                                    maxLength: 20000
                                timeout:
                                  type: string
                                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                                  description: "When it is ended, with all that it has started. Default: 5m."
                                onFailure:
                                  type: string
                                  enum:
                                    - deny
                                    - hold
                                    - warn
                                  description: "If it fails: nothing is applied, a person has to approve, or there is only a warning. Default: deny."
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
                            description: Settings for plans.
                            properties:
                              lock:
                                type: boolean
                                description: "Lock state while planning. Default: true."
                          upgradeOnInit:
                            type: boolean
                            description: "Resolve modules and providers that are not pinned again, at most hourly and on replan, past a committed lock file too, with a warning. Default: true."
                          cliConfigSecretRef:
                            type: object
                            description: A Secret with the engine's CLI configuration. It has one key, which ends in `.tfrc`. No other Secret can be read from another namespace.
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of the Secret.
                              namespace:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                description: "Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs."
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
                              localFile:
                                type: string
                                minLength: 1
                                description: "Without a sourceRef: keep state in this file, relative to the module's folder, as the bare engine does."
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
                            description: Secrets and ConfigMaps whose keys become settings of the backend.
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
                                  description: The kind of the object to read.
                                name:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: The name of the Secret or ConfigMap.
                                keys:
                                  type: array
                                  description: "The keys to use. Default: all keys."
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
                            description: Writes a `cloud` block in place of a backend.
                            properties:
                              organization:
                                type: string
                                description: The organization that owns the workspaces.
                              workspaces:
                                type: object
                                description: The remote workspaces to use.
                                properties:
                                  name:
                                    type: string
                                    description: One workspace, by name.
                                  tags:
                                    type: array
                                    description: The workspaces that have these tags.
                                    items:
                                      type: string
                              hostname:
                                type: string
                                description: The service's host name.
                              token:
                                type: string
                                description: An API token. Whoever may read the object can read it, so prefer `cliConfigSecretRef`.
                          tfstate:
                            type: object
                            description: What to do when the state is locked.
                            properties:
                              forceUnlock:
                                type: string
                                enum:
                                  - "yes"
                                  - "no"
                                  - auto
                                description: "`yes` breaks the lock named by `lockIdentifier`, and `auto` any lock that is in the way. Default: no."
                              lockIdentifier:
                                type: string
                                description: The ID of the lock to break, as in `status.lock.pending`.
                              lockTimeout:
                                type: string
                                pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                                description: "How long to wait for the state lock. Default: 0s."
                          imports:
                            type: array
                            description: Existing things to bring into state, through an ordinary plan. One that state holds is passed over.
                            items:
                              type: object
                              required:
                                - id
                              properties:
                                to:
                                  type: string
                                  description: The address of the resource.
                                address:
                                  type: string
                                  description: Another name for `to`.
                                id:
                                  type: string
                                  minLength: 1
                                  description: The provider's ID of the thing that exists.
                          enterprise:
                            description: Accepted and unused.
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
                                description: The name of the Secret.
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
                          notifications:
                            maxItems: 10
                            type: array
                            description: Who is told of each change, once.
                            items:
                              type: object
                              required:
                                - type
                                - secretRef
                              properties:
                                type:
                                  type: string
                                  enum:
                                    - webhook
                                    - slack
                                  description: Signed JSON, or a message for an incoming webhook of Slack.
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  description: A Secret with the `url`. For `webhook`, also the `secret` to sign with.
                                  properties:
                                    name:
                                      type: string
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      description: The name of the Secret.
                                events:
                                  type: array
                                  description: "What to tell of. Default: all."
                                  items:
                                    type: string
                                    enum:
                                      - waiting
                                      - drifted
                                      - failed
                                      - applied
                                      - check-failed
                          enableInventory:
                            type: boolean
                            description: List the managed resources in status.
                          healthChecks:
                            type: array
                            description: Checks that run after an apply, and again while they fail.
                            items:
                              type: object
                              required:
                                - name
                                - type
                              properties:
                                name:
                                  type: string
                                  description: Names the check in messages.
                                type:
                                  type: string
                                  enum:
                                    - tcp
                                    - http
                                  description: "`tcp` connects to `address`. `http` gets `url`, and passes on a status from 200 to 399."
                                url:
                                  type: string
                                  description: For `http`. A `${{ }}` template over the outputs.
                                address:
                                  type: string
                                  description: "For `tcp`: host and port. A `${{ }}` template over the outputs."
                                timeout:
                                  type: string
                                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                                  description: "How long the check may take. Default: 20s."
                          webhooks:
                            type: array
                            description: Services, such as a policy server, that must accept a plan. They are called for plans with changes.
                            items:
                              type: object
                              required:
                                - url
                              properties:
                                stage:
                                  type: string
                                  enum:
                                    - post-planning
                                  description: When it is called. There is one stage, which is the default.
                                enabled:
                                  type: boolean
                                  description: "Call it. Default: true."
                                url:
                                  type: string
                                  description: Gets a POST of JSON, and must answer with 200.
                                payloadType:
                                  type: string
                                  description: "What is sent: `SpecAndPlan`, `SpecOnly` or `PlanOnly`. Default: SpecAndPlan."
                                errorMessageTemplate:
                                  type: string
                                  description: "The message when the test fails: a `${{ }}` template over the reply."
                                testExpression:
                                  type: string
                                  description: A `${{ }}` template over the reply. `true` or `yes` passes.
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
                                description: Metadata of the runner pod.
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
                                description: Parts of the runner pod's spec. Outside a cluster only `env` and `envFrom` have a meaning.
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
                                          description: The variable's name.
                                        value:
                                          type: string
                                          description: Its value.
                                        valueFrom:
                                          type: object
                                          description: Where to read the value.
                                          properties:
                                            secretKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a Secret.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            configMapKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a ConfigMap.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            fieldRef:
                                              type: object
                                              required:
                                                - fieldPath
                                              description: A field of the runner pod, as in a container's `env`.
                                              properties:
                                                apiVersion:
                                                  type: string
                                                  description: The API version that `fieldPath` is written for.
                                                fieldPath:
                                                  type: string
                                                  description: The field, such as `metadata.namespace`.
                                            resourceFieldRef:
                                              type: object
                                              description: A resource limit or request of the runner, as in a container's `env`.
                                              x-kubernetes-preserve-unknown-fields: true
                                            fileKeyRef:
                                              type: object
                                              required:
                                                - volumeName
                                                - path
                                                - key
                                              description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                              properties:
                                                volumeName:
                                                  type: string
                                                  minLength: 1
                                                  description: An emptyDir volume of the runner pod.
                                                path:
                                                  type: string
                                                  minLength: 1
                                                  description: The file in that volume.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                  envFrom:
                                    type: array
                                    description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                                    items:
                                      type: object
                                      properties:
                                        prefix:
                                          type: string
                                          description: Put before each key.
                                        secretRef:
                                          type: object
                                          required:
                                            - name
                                          description: A Secret to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                                        configMapRef:
                                          type: object
                                          required:
                                            - name
                                          description: A ConfigMap to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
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
                                    description: The pod's affinity rules.
                                    x-kubernetes-preserve-unknown-fields: true
                                  topologySpreadConstraints:
                                    type: array
                                    description: How runner pods are spread over zones or nodes.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  tolerations:
                                    type: array
                                    description: The taints that the pod tolerates.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  volumeMounts:
                                    type: array
                                    description: More mounts for the runner container.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  volumes:
                                    type: array
                                    description: More volumes for the pod.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  initContainers:
                                    type: array
                                    description: Containers that run before the runner starts.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  hostAliases:
                                    type: array
                                    description: Entries for the pod's hosts file.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  priorityClassName:
                                    type: string
                                    description: The pod's priority class.
                                  securityContext:
                                    type: object
                                    description: Replaces the runner container's security context.
                                    x-kubernetes-preserve-unknown-fields: true
                                  resources:
                                    type: object
                                    description: The runner container's requests and limits.
                                    x-kubernetes-preserve-unknown-fields: true
                          phases:
                            type: object
                            description: Credentials for one kind of job only. Their variables are added to `runnerPodTemplate`'s, and win.
                            properties:
                              preview:
                                type: object
                                description: For plans of pull requests.
                                properties:
                                  serviceAccountName:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: Takes the place of `spec.serviceAccountName`.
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
                                          description: The variable's name.
                                        value:
                                          type: string
                                          description: Its value.
                                        valueFrom:
                                          type: object
                                          description: Where to read the value.
                                          properties:
                                            secretKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a Secret.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            configMapKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a ConfigMap.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            fieldRef:
                                              type: object
                                              required:
                                                - fieldPath
                                              description: A field of the runner pod, as in a container's `env`.
                                              properties:
                                                apiVersion:
                                                  type: string
                                                  description: The API version that `fieldPath` is written for.
                                                fieldPath:
                                                  type: string
                                                  description: The field, such as `metadata.namespace`.
                                            resourceFieldRef:
                                              type: object
                                              description: A resource limit or request of the runner, as in a container's `env`.
                                              x-kubernetes-preserve-unknown-fields: true
                                            fileKeyRef:
                                              type: object
                                              required:
                                                - volumeName
                                                - path
                                                - key
                                              description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                              properties:
                                                volumeName:
                                                  type: string
                                                  minLength: 1
                                                  description: An emptyDir volume of the runner pod.
                                                path:
                                                  type: string
                                                  minLength: 1
                                                  description: The file in that volume.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                  envFrom:
                                    type: array
                                    description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                                    items:
                                      type: object
                                      properties:
                                        prefix:
                                          type: string
                                          description: Put before each key.
                                        secretRef:
                                          type: object
                                          required:
                                            - name
                                          description: A Secret to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                                        configMapRef:
                                          type: object
                                          required:
                                            - name
                                          description: A ConfigMap to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                              plan:
                                type: object
                                description: For plans and drift checks.
                                properties:
                                  serviceAccountName:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: Takes the place of `spec.serviceAccountName`.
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
                                          description: The variable's name.
                                        value:
                                          type: string
                                          description: Its value.
                                        valueFrom:
                                          type: object
                                          description: Where to read the value.
                                          properties:
                                            secretKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a Secret.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            configMapKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a ConfigMap.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            fieldRef:
                                              type: object
                                              required:
                                                - fieldPath
                                              description: A field of the runner pod, as in a container's `env`.
                                              properties:
                                                apiVersion:
                                                  type: string
                                                  description: The API version that `fieldPath` is written for.
                                                fieldPath:
                                                  type: string
                                                  description: The field, such as `metadata.namespace`.
                                            resourceFieldRef:
                                              type: object
                                              description: A resource limit or request of the runner, as in a container's `env`.
                                              x-kubernetes-preserve-unknown-fields: true
                                            fileKeyRef:
                                              type: object
                                              required:
                                                - volumeName
                                                - path
                                                - key
                                              description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                              properties:
                                                volumeName:
                                                  type: string
                                                  minLength: 1
                                                  description: An emptyDir volume of the runner pod.
                                                path:
                                                  type: string
                                                  minLength: 1
                                                  description: The file in that volume.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                  envFrom:
                                    type: array
                                    description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                                    items:
                                      type: object
                                      properties:
                                        prefix:
                                          type: string
                                          description: Put before each key.
                                        secretRef:
                                          type: object
                                          required:
                                            - name
                                          description: A Secret to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                                        configMapRef:
                                          type: object
                                          required:
                                            - name
                                          description: A ConfigMap to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                              apply:
                                type: object
                                description: For approved applies, and for the commands that write state.
                                properties:
                                  serviceAccountName:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: Takes the place of `spec.serviceAccountName`.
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
                                          description: The variable's name.
                                        value:
                                          type: string
                                          description: Its value.
                                        valueFrom:
                                          type: object
                                          description: Where to read the value.
                                          properties:
                                            secretKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a Secret.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            configMapKeyRef:
                                              type: object
                                              required:
                                                - name
                                                - key
                                              description: A key of a ConfigMap.
                                              properties:
                                                name:
                                                  type: string
                                                  maxLength: 253
                                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                  description: The name of the Secret or ConfigMap.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                            fieldRef:
                                              type: object
                                              required:
                                                - fieldPath
                                              description: A field of the runner pod, as in a container's `env`.
                                              properties:
                                                apiVersion:
                                                  type: string
                                                  description: The API version that `fieldPath` is written for.
                                                fieldPath:
                                                  type: string
                                                  description: The field, such as `metadata.namespace`.
                                            resourceFieldRef:
                                              type: object
                                              description: A resource limit or request of the runner, as in a container's `env`.
                                              x-kubernetes-preserve-unknown-fields: true
                                            fileKeyRef:
                                              type: object
                                              required:
                                                - volumeName
                                                - path
                                                - key
                                              description: A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.
                                              properties:
                                                volumeName:
                                                  type: string
                                                  minLength: 1
                                                  description: An emptyDir volume of the runner pod.
                                                path:
                                                  type: string
                                                  minLength: 1
                                                  description: The file in that volume.
                                                key:
                                                  type: string
                                                  minLength: 1
                                                  description: The key to read.
                                                optional:
                                                  type: boolean
                                                  description: Go on without it if it does not exist.
                                  envFrom:
                                    type: array
                                    description: Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.
                                    items:
                                      type: object
                                      properties:
                                        prefix:
                                          type: string
                                          description: Put before each key.
                                        secretRef:
                                          type: object
                                          required:
                                            - name
                                          description: A Secret to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                                        configMapRef:
                                          type: object
                                          required:
                                            - name
                                          description: A ConfigMap to read.
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              description: The name of the Secret or ConfigMap.
                                            optional:
                                              type: boolean
                                              description: Go on without it if it does not exist.
                          alwaysCleanupRunnerPod:
                            type: boolean
                            description: "Delete a runner pod that failed, or whose job did. Turn it off to inspect one. Default: true."
                          runnerTerminationGracePeriodSeconds:
                            type: integer
                            description: "Time that a runner gets to stop. Default: 30."
                            minimum: 0
                          breakTheGlass:
                            type: boolean
                            description: Pause every plan for up to an hour, until somebody has entered and left its folder with `nigari break-glass`. It needs --allow-break-the-glass, which alone is enough for that command.
                          branchPlanner:
                            type: object
                            description: Plans on pull requests.
                            properties:
                              enabled:
                                type: boolean
                                description: "Plan its pull requests. Default: if the `branch-planner` ConfigMap lists the object."
                              provider:
                                type: string
                                enum:
                                  - github
                                  - gitlab
                                  - gitea
                                  - bitbucket
                                  - bitbucketserver
                                  - azure
                                description: "The forge. `gitea` is also Forgejo, `bitbucket` is Bitbucket Cloud, and `bitbucketserver` is Data Center. Default: told from the source's URL."
                              apiUrl:
                                type: string
                                description: "The forge's API. Default: on the host of the source's URL."
                              secretRef:
                                type: object
                                required:
                                  - name
                                description: A Secret with the forge's `token`, or the keys of an App or an OAuth client, and a `webhookSecret`.
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of the Secret.
                              trustedAuthors:
                                type: array
                                description: Logins whose pull requests are planned although they have no write access. Never those from a fork.
                                items:
                                  type: string
                                  pattern: ^[^\s*]([^*]*[^\s*])?$
                              enablePathScope:
                                type: boolean
                                description: Preview only the pull requests that change files under `path`.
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
        - name: Add
          type: integer
          jsonPath: .status.run.plan.summary.counts.create
        - name: Change
          type: integer
          jsonPath: .status.run.plan.summary.counts.update
        - name: Replace
          type: integer
          jsonPath: .status.run.plan.summary.counts.replace
        - name: Destroy
          type: integer
          jsonPath: .status.run.plan.summary.counts.delete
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
                    at:
                      type: integer
                      description: When, in milliseconds since 1970, by that user's clock.
                    rollout:
                      type: object
                      required:
                        - id
                      description: Written by `nigari rollout`. For a preview, run is 0 and planId is the ID of the preview.
                      properties:
                        id:
                          type: string
                        cancelled:
                          type: boolean
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: terraformplans.nigari.dev
spec:
  group: nigari.dev
  scope: Namespaced
  names:
    kind: TerraformPlan
    listKind: TerraformPlanList
    plural: terraformplans
    singular: terraformplan
    shortNames: []
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Terraform
          type: string
          jsonPath: .spec.terraform
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: The masked text of a plan that waits, or of a preview. Read it with `nigari show plan`.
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
                text:
                  type: string
                  description: Compressed with gzip, in base64. It is absent if it is too large.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gitrepositories.source.toolkit.fluxcd.io
spec:
  group: source.toolkit.fluxcd.io
  scope: Namespaced
  names:
    kind: GitRepository
    listKind: GitRepositoryList
    plural: gitrepositories
    singular: gitrepository
    shortNames:
      - gitrepo
  versions:
    - name: v1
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
          description: A source in Flux's form, for clusters without Flux.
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
                - url
              properties:
                interval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "Time between fetches. Default: 1m."
                timeout:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "How long one fetch may take. Default: 60s."
                ignore:
                  type: string
                  description: Files to leave out, in .gitignore form. Where Flux fetches, it replaces the default exclusions.
                suspend:
                  type: boolean
                  description: Fetch no more, and keep the last revision.
                secretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the credentials.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                provider:
                  type: string
                  description: How to sign in. Only `generic` is supported.
                serviceAccountName:
                  type: string
                proxySecretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the `address` of a proxy, and its `username` and `password` if it needs them.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                url:
                  type: string
                  pattern: ^(https?|ssh|file):\/\/.+$
                ref:
                  type: object
                  properties:
                    branch:
                      type: string
                      description: A branch.
                    tag:
                      type: string
                      description: A tag. Wins over branch.
                    semver:
                      type: string
                      description: A range; the highest matching tag is used. Wins over tag.
                    name:
                      type: string
                      description: A full reference such as refs/heads/main. Wins over semver.
                    commit:
                      type: string
                      description: A commit. Wins over all others.
                recurseSubmodules:
                  type: boolean
                  description: Fetch submodules too.
                verify:
                  type: object
                  required:
                    - secretRef
                  description: Use only revisions that a trusted key has signed.
                  properties:
                    mode:
                      type: string
                      enum:
                        - HEAD
                        - Tag
                        - TagAndHEAD
                        - head
                      description: "What has to be signed: the commit, the tag, or both. Default: HEAD."
                    secretRef:
                      type: object
                      required:
                        - name
                      description: A Secret with PGP public keys, and SSH public keys in entries that end in `.sshpub`.
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                include:
                  type: array
                  description: Files to add from other sources.
                  items:
                    type: object
                    required:
                      - repository
                    properties:
                      repository:
                        type: object
                        required:
                          - name
                        description: A GitRepository in the same namespace.
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      fromPath:
                        type: string
                        description: "The folder or file to take from it. Default: its root."
                      toPath:
                        type: string
                        description: "Where that goes in this source. Default: the repository's name."
                sparseCheckout:
                  type: array
                  description: "The only folders to keep. Default: all."
                  items:
                    type: string
            status:
              type: object
              default:
                observedGeneration: -1
              x-kubernetes-preserve-unknown-fields: true
    - name: v1beta2
      served: true
      storage: false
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
          description: A source in Flux's form, for clusters without Flux.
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
                - url
              properties:
                interval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "Time between fetches. Default: 1m."
                timeout:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "How long one fetch may take. Default: 60s."
                ignore:
                  type: string
                  description: Files to leave out, in .gitignore form. Where Flux fetches, it replaces the default exclusions.
                suspend:
                  type: boolean
                  description: Fetch no more, and keep the last revision.
                secretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the credentials.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                provider:
                  type: string
                  description: How to sign in. Only `generic` is supported.
                serviceAccountName:
                  type: string
                proxySecretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the `address` of a proxy, and its `username` and `password` if it needs them.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                url:
                  type: string
                  pattern: ^(https?|ssh|file):\/\/.+$
                ref:
                  type: object
                  properties:
                    branch:
                      type: string
                      description: A branch.
                    tag:
                      type: string
                      description: A tag. Wins over branch.
                    semver:
                      type: string
                      description: A range; the highest matching tag is used. Wins over tag.
                    name:
                      type: string
                      description: A full reference such as refs/heads/main. Wins over semver.
                    commit:
                      type: string
                      description: A commit. Wins over all others.
                recurseSubmodules:
                  type: boolean
                  description: Fetch submodules too.
                verify:
                  type: object
                  required:
                    - secretRef
                  description: Use only revisions that a trusted key has signed.
                  properties:
                    mode:
                      type: string
                      enum:
                        - HEAD
                        - Tag
                        - TagAndHEAD
                        - head
                      description: "What has to be signed: the commit, the tag, or both. Default: HEAD."
                    secretRef:
                      type: object
                      required:
                        - name
                      description: A Secret with PGP public keys, and SSH public keys in entries that end in `.sshpub`.
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                include:
                  type: array
                  description: Files to add from other sources.
                  items:
                    type: object
                    required:
                      - repository
                    properties:
                      repository:
                        type: object
                        required:
                          - name
                        description: A GitRepository in the same namespace.
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      fromPath:
                        type: string
                        description: "The folder or file to take from it. Default: its root."
                      toPath:
                        type: string
                        description: "Where that goes in this source. Default: the repository's name."
                sparseCheckout:
                  type: array
                  description: "The only folders to keep. Default: all."
                  items:
                    type: string
            status:
              type: object
              default:
                observedGeneration: -1
              x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ocirepositories.source.toolkit.fluxcd.io
spec:
  group: source.toolkit.fluxcd.io
  scope: Namespaced
  names:
    kind: OCIRepository
    listKind: OCIRepositoryList
    plural: ocirepositories
    singular: ocirepository
    shortNames:
      - ocirepo
  versions:
    - name: v1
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
          description: A source in Flux's form, for clusters without Flux.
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
                - url
              properties:
                interval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "Time between fetches. Default: 1m."
                timeout:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "How long one fetch may take. Default: 60s."
                ignore:
                  type: string
                  description: Files to leave out, in .gitignore form. Where Flux fetches, it replaces the default exclusions.
                suspend:
                  type: boolean
                  description: Fetch no more, and keep the last revision.
                secretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the credentials.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                provider:
                  type: string
                  description: How to sign in. Only `generic` is supported.
                serviceAccountName:
                  type: string
                proxySecretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the `address` of a proxy, and its `username` and `password` if it needs them.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                insecure:
                  type: boolean
                  description: Use plain HTTP.
                certSecretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the server's CA in `ca.crt`, or a client certificate in `tls.crt` and `tls.key`, or both.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                url:
                  type: string
                  pattern: ^oci:\/\/.+$
                ref:
                  type: object
                  properties:
                    tag:
                      type: string
                      description: "A tag. Default: latest."
                    semver:
                      type: string
                      description: A range; the highest matching tag is used. Wins over tag.
                    semverFilter:
                      type: string
                      description: A regular expression that a tag must match to count for semver.
                    digest:
                      type: string
                      description: The digest of a manifest. Wins over all others.
                layerSelector:
                  type: object
                  properties:
                    mediaType:
                      type: string
                      description: "Use the first layer of this type. Default: the first layer."
                    operation:
                      type: string
                      enum:
                        - extract
                        - copy
                      description: With copy, no file of the layer is left out.
                verify:
                  type: object
                  description: Use only artifacts that a trusted key has signed.
                  properties:
                    provider:
                      type: string
                      enum:
                        - cosign
                        - notation
                      description: Only `cosign`, the default, is supported.
                    secretRef:
                      type: object
                      required:
                        - name
                      description: A Secret with cosign public keys in entries that end in `.pub`.
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    matchOIDCIdentity:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    trustedRootSecretRef:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
            status:
              type: object
              default:
                observedGeneration: -1
              x-kubernetes-preserve-unknown-fields: true
    - name: v1beta2
      served: true
      storage: false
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
          description: A source in Flux's form, for clusters without Flux.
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
                - url
              properties:
                interval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "Time between fetches. Default: 1m."
                timeout:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "How long one fetch may take. Default: 60s."
                ignore:
                  type: string
                  description: Files to leave out, in .gitignore form. Where Flux fetches, it replaces the default exclusions.
                suspend:
                  type: boolean
                  description: Fetch no more, and keep the last revision.
                secretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the credentials.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                provider:
                  type: string
                  description: How to sign in. Only `generic` is supported.
                serviceAccountName:
                  type: string
                proxySecretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the `address` of a proxy, and its `username` and `password` if it needs them.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                insecure:
                  type: boolean
                  description: Use plain HTTP.
                certSecretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the server's CA in `ca.crt`, or a client certificate in `tls.crt` and `tls.key`, or both.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                url:
                  type: string
                  pattern: ^oci:\/\/.+$
                ref:
                  type: object
                  properties:
                    tag:
                      type: string
                      description: "A tag. Default: latest."
                    semver:
                      type: string
                      description: A range; the highest matching tag is used. Wins over tag.
                    semverFilter:
                      type: string
                      description: A regular expression that a tag must match to count for semver.
                    digest:
                      type: string
                      description: The digest of a manifest. Wins over all others.
                layerSelector:
                  type: object
                  properties:
                    mediaType:
                      type: string
                      description: "Use the first layer of this type. Default: the first layer."
                    operation:
                      type: string
                      enum:
                        - extract
                        - copy
                      description: With copy, no file of the layer is left out.
                verify:
                  type: object
                  description: Use only artifacts that a trusted key has signed.
                  properties:
                    provider:
                      type: string
                      enum:
                        - cosign
                        - notation
                      description: Only `cosign`, the default, is supported.
                    secretRef:
                      type: object
                      required:
                        - name
                      description: A Secret with cosign public keys in entries that end in `.pub`.
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    matchOIDCIdentity:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    trustedRootSecretRef:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
            status:
              type: object
              default:
                observedGeneration: -1
              x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: buckets.source.toolkit.fluxcd.io
spec:
  group: source.toolkit.fluxcd.io
  scope: Namespaced
  names:
    kind: Bucket
    listKind: BucketList
    plural: buckets
    singular: bucket
    shortNames: []
  versions:
    - name: v1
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
          description: A source in Flux's form, for clusters without Flux.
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
                - endpoint
                - bucketName
              properties:
                interval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "Time between fetches. Default: 1m."
                timeout:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "How long one fetch may take. Default: 60s."
                ignore:
                  type: string
                  description: Objects to leave out, in .gitignore form.
                suspend:
                  type: boolean
                  description: Fetch no more, and keep the last revision.
                secretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the credentials.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                provider:
                  type: string
                  description: How to sign in. Only `generic` is supported.
                serviceAccountName:
                  type: string
                proxySecretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the `address` of a proxy, and its `username` and `password` if it needs them.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                insecure:
                  type: boolean
                  description: Use plain HTTP.
                certSecretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the server's CA in `ca.crt`, or a client certificate in `tls.crt` and `tls.key`, or both.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                endpoint:
                  type: string
                  minLength: 1
                  description: The host of the S3 server, with its port if it has one.
                bucketName:
                  type: string
                  minLength: 1
                  description: The bucket.
                prefix:
                  type: string
                  description: Fetch only the keys that start with this. It stays a part of each path.
                region:
                  type: string
                  description: "The region of the bucket. Default: what the server says."
                sts:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              default:
                observedGeneration: -1
              x-kubernetes-preserve-unknown-fields: true
    - name: v1beta2
      served: true
      storage: false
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
          description: A source in Flux's form, for clusters without Flux.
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
                - endpoint
                - bucketName
              properties:
                interval:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "Time between fetches. Default: 1m."
                timeout:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                  description: "How long one fetch may take. Default: 60s."
                ignore:
                  type: string
                  description: Objects to leave out, in .gitignore form.
                suspend:
                  type: boolean
                  description: Fetch no more, and keep the last revision.
                secretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the credentials.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                provider:
                  type: string
                  description: How to sign in. Only `generic` is supported.
                serviceAccountName:
                  type: string
                proxySecretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the `address` of a proxy, and its `username` and `password` if it needs them.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                insecure:
                  type: boolean
                  description: Use plain HTTP.
                certSecretRef:
                  type: object
                  required:
                    - name
                  description: A Secret with the server's CA in `ca.crt`, or a client certificate in `tls.crt` and `tls.key`, or both.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                endpoint:
                  type: string
                  minLength: 1
                  description: The host of the S3 server, with its port if it has one.
                bucketName:
                  type: string
                  minLength: 1
                  description: The bucket.
                prefix:
                  type: string
                  description: Fetch only the keys that start with this. It stays a part of each path.
                region:
                  type: string
                  description: "The region of the bucket. Default: what the server says."
                sts:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              default:
                observedGeneration: -1
              x-kubernetes-preserve-unknown-fields: true
