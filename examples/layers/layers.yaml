apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata:
  name: network
  namespace: shop
spec:
  path: ./network
  vars:
    - name: range
      value: 10.0.0.0/16
  writeOutputsToSecret:
    name: network-outputs
---
apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata:
  name: data
  namespace: shop
spec:
  path: ./data
  dependsOn:
    - name: network
  varsFrom:
    - kind: Secret
      name: network-outputs
  writeOutputsToSecret:
    name: data-outputs
---
apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata:
  name: app
  namespace: shop
spec:
  path: ./app
  dependsOn:
    - name: data
  varsFrom:
    - kind: Secret
      name: data-outputs
