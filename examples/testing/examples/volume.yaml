apiVersion: example.org/v1
kind: Volume
metadata:
  name: uploads
  namespace: shop
spec:
  gigabytes: 10
