apiVersion: test.crosscheck/v1
kind: Tests
tests:
  - name: a large queue is deep
    xr: ../examples/queue.yaml
    set: {spec.size: large}
    expect:
      resources:
        - {kind: ConfigMap, metadata: {name: orders}, data: {depth: "100000"}}
      absent: [{metadata: {name: orders-dead}}]

  - name: an unknown size is refused
    xr: ../examples/queue.yaml
    set: {spec.size: huge}
    expect: {refused: size}

  - name: every queue is in the cluster's region
    xr: ../examples/queue.yaml
    set: {spec.deadLetters: true}
    environment: {region: us-east-2}
    expect:
      count: {ConfigMap: 2}
      cel: resources.all(r, r.data.region == "us-east-2")

  - name: a queue with dead letters is as it was
    xr: ../examples/queue.yaml
    set: {spec.deadLetters: true}
    expect: {golden: queue.golden.yaml}
