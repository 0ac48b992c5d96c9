# The spec of the ValidatingAdmissionPolicy. RBAC can grant the right to patch a run, but cannot narrow it to one
# field, or to one's own name.
failurePolicy: Fail
matchConstraints:
  resourceRules:
    - apiGroups: [nigari.dev]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE]
      resources: [terraformruns]
variables:
  - name: spec
    expression: "has(object.spec) ? dyn(object.spec) : dyn({})"
  - name: oldSpec
    expression: "oldObject != null && has(oldObject.spec) ? dyn(oldObject.spec) : dyn({})"
  # These remove owner references and finalizers. The last name is theirs where controllers share one credential.
  - name: mayChangeAnything
    expression: >-
      request.operation == 'CREATE' || request.userInfo.username in [
      'system:serviceaccount:kube-system:generic-garbage-collector',
      'system:serviceaccount:kube-system:namespace-controller',
      'system:kube-controller-manager']
validations:
  # A restore creates runs with the approvals that they had. Those are history: the controller counts only an approval
  # that was written after its run was created.
  - expression: >-
      request.operation == 'CREATE' && object.metadata.?labels[?'nigari.dev/owner'].hasValue()
      || !has(variables.spec.approval)
      || has(variables.oldSpec.approval) && variables.oldSpec.approval == variables.spec.approval
      || variables.spec.approval.by == request.userInfo.username
    messageExpression: "'spec.approval.by must be your own user name, ' + request.userInfo.username"
    reason: Forbidden
  - expression: >-
      variables.mayChangeAnything
      || variables.spec.all(key, key == 'approval' || key in variables.oldSpec)
      && variables.oldSpec.all(key, key == 'approval' || key in variables.spec && variables.spec[key] == variables.oldSpec[key])
      && object.metadata.?labels == oldObject.metadata.?labels
      && object.metadata.?annotations == oldObject.metadata.?annotations
      && object.metadata.?finalizers == oldObject.metadata.?finalizers
      && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
    message: only spec.approval of a TerraformRun may change
    reason: Forbidden
