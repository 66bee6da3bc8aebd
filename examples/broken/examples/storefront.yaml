apiVersion: platform.example.org/v1alpha1
kind: WebApp
metadata:
  name: storefront
  namespace: shop
spec:
  image: registry.example.org/shop/storefront:2.4.1
  replcias: 3
  env:
    LOG_LEVEL: info
  autoscaling:
    maxReplicas: 10
