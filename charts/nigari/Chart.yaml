apiVersion: v2
name: nigari
description: A GitOps controller for OpenTofu and Terraform
type: application
version: 0.1.0
appVersion: 0.1.0
# ValidatingAdmissionPolicy is stable from 1.30.
kubeVersion: ">=1.30.0-0"
annotations:
  # Equal to image.repository in values.yaml. It is used when the values name tofu-controller's image.
  nigari.dev/image: nigari
