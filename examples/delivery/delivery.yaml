version: 1
kustomizations:
  - name: apps
    namespace_name: flux-system
    scope: {cluster_group: {name: prod}}
    spec: {source: {name: platform, namespace: flux-system}, path: ./examples/delivery/apps, prune: true}
