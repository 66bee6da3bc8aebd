resources:
  orders:
    apiVersion: v1
    data:
      depth: "1000"
      region: eu-west-1
    kind: ConfigMap
    metadata:
      annotations:
        crossplane.io/composition-resource-name: orders
      labels:
        crossplane.io/composite: orders
      name: orders
      namespace: shop
      ownerReferences:
      - apiVersion: example.org/v1
        blockOwnerDeletion: true
        controller: true
        kind: Queue
        name: orders
        uid: cf1fa13b-0720-5b8c-abfa-5e4706d37b3a
  orders-dead:
    apiVersion: v1
    data:
      depth: "100"
      region: eu-west-1
    kind: ConfigMap
    metadata:
      annotations:
        crossplane.io/composition-resource-name: orders-dead
      labels:
        crossplane.io/composite: orders
      name: orders-dead
      namespace: shop
      ownerReferences:
      - apiVersion: example.org/v1
        blockOwnerDeletion: true
        controller: true
        kind: Queue
        name: orders
        uid: cf1fa13b-0720-5b8c-abfa-5e4706d37b3a
