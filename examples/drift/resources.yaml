# As `kubectl get -o yaml` gives them, shortened.
apiVersion: s3.aws.upbound.io/v1beta2
kind: Bucket
metadata:
  name: logs
spec:
  managementPolicies: [Observe, Create, Delete]
  forProvider:
    region: eu-west-1
    forceDestroy: false
    tags: {environment: production, team: platform}
status:
  atProvider:
    arn: arn:aws:s3:::logs
    region: eu-west-1
    tags: {environment: staging, team: platform}
  conditions:
    - {type: Synced, status: "True", reason: ReconcileSuccess}
---
apiVersion: platform.example.org/v1alpha1
kind: Database
metadata:
  name: orders
  namespace: shop
spec:
  size: medium
  storageGB: 100
  backups:
    retentionDays: 14
  crossplane:
    resourceRefs:
      - {apiVersion: rds.aws.m.upbound.io/v1beta1, kind: Instance, name: orders}
---
apiVersion: rds.aws.m.upbound.io/v1beta1
kind: Instance
metadata:
  name: orders
  namespace: shop
spec:
  forProvider:
    engine: postgres
    allocatedStorage: 100
status:
  atProvider:
    engine: postgres
    allocatedStorage: 100
  conditions:
    - {type: Synced, status: "True", reason: ReconcileSuccess}
