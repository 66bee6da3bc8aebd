apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: queues.example.org
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Queue, plural: queues}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: string, enum: [small, large], default: small}
                deadLetters: {type: boolean, default: false}
