apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata:
  name: hello
spec:
  interval: 10m
  path: ./module
  # Remove this line, and each plan waits for `nigari approve`.
  approvePlan: auto
  vars:
    - name: subject
      value: World
