# In: metrics. Out: the API server, at either of its usual ports.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: crosscheck
  namespace: crossplane-system
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: crosscheck
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - port: 9090
  egress:
    - ports:
        - port: 443
        - port: 6443
