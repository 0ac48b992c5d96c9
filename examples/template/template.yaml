apiVersion: v1
kind: Secret
metadata:
  name: database
stringData:
  password: example-password
---
apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata:
  name: queues
spec:
  path: ./module
  approvePlan: auto
  readInputsFromSecrets:
    - { name: database, as: db }
  values:
    queues: [orders, refunds]
    url: postgres://app:${{ .db.password }}@db/app
