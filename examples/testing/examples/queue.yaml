apiVersion: example.org/v1
kind: Queue
metadata:
  name: orders
  namespace: shop
spec:
  size: small
