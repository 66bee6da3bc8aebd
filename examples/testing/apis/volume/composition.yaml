apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: volumes
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Volume}
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: claim
            base:
              apiVersion: v1
              kind: PersistentVolumeClaim
              spec:
                accessModes: [ReadWriteOnce]
            readinessChecks:
              - {type: MatchString, fieldPath: status.phase, matchString: Bound}
            patches:
              - fromFieldPath: spec.gigabytes
                toFieldPath: spec.resources.requests.storage
                transforms:
                  - type: string
                    string: {type: Format, fmt: "%vGi"}
              - fromFieldPath: spec.speed
                toFieldPath: spec.storageClassName
                transforms:
                  - type: map
                    map: {slow: standard, fast: premium}
              - type: ToCompositeFieldPath
                fromFieldPath: status.phase
                toFieldPath: status.phase
