apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
  - network-policy.yaml
  - deployment.yaml
  - cronjob.yaml
  - alerts.yaml
