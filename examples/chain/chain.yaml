apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata:
  name: network
spec:
  path: ./network
  writeOutputsToSecret:
    name: network-outputs
---
apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata:
  name: app
spec:
  path: ./app
  approvePlan: auto
  dependsOn:
    - name: network
  varsFrom:
    - kind: Secret
      name: network-outputs
      varsKeys: ["subnet_ids:subnets"]
