apiVersion: test.crosscheck/v1
kind: Tests
tests:
  - name: a fast volume is premium
    xr: ../examples/volume.yaml
    set: {spec.speed: fast}
    expect:
      resources:
        - kind: PersistentVolumeClaim
          spec:
            accessModes: [ReadWriteOnce]
            storageClassName: premium
            resources: {requests: {storage: 10Gi}}

  - name: a volume waits for its claim
    xr: ../examples/volume.yaml
    observed:
      - {kind: PersistentVolumeClaim, status: {phase: Pending}}
    expect:
      ready: false
      status: {phase: Pending}

  - name: a volume grows, and does not shrink
    xr: ../examples/volume.yaml
    expect: {ready: true}
    steps:
      - set: {spec.gigabytes: 20}
        expect: {kept: true}
      - set: {spec.gigabytes: 5}
        expect: {refused: cannot shrink}
