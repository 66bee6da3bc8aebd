apiVersion: v1
kind: ServiceAccount
metadata:
  name: crosscheck-drift
  namespace: crossplane-system
automountServiceAccountToken: false
---
# Crossplane's RBAC manager makes a get, list and watch role with this label for each provider and XRD.
# Gathering them covers new providers, and needs no wildcard, which would include Secrets.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: crosscheck-drift
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        rbac.crossplane.io/aggregate-to-view: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: crosscheck-drift
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: crosscheck-drift
subjects:
  - kind: ServiceAccount
    name: crosscheck-drift
    namespace: crossplane-system
