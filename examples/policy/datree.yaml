apiVersion: v1
policies:
  - name: staging
    isDefault: true
    rules:
      - identifier: DEPLOYMENT_INCORRECT_REPLICAS_VALUE
        messageOnFailure: Run at least two replicas
  - name: production
    rules:
      - identifier: CONTAINERS_MISSING_IMAGE_VALUE_VERSION
        messageOnFailure: Pin the image
