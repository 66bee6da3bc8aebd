apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: volumes.example.org
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Volume, plural: volumes}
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
              required: [gigabytes]
              properties:
                gigabytes:
                  type: integer
                  x-kubernetes-validations:
                    - rule: self >= oldSelf
                      message: a volume cannot shrink
                speed: {type: string, enum: [slow, fast], default: slow}
            status:
              type: object
              properties:
                phase: {type: string}
