apiVersion: test.crosscheck/v1
kind: Tests
tests:
  - name: a site moves to another host
    xr: ../examples/site.yaml
    steps:
      - name: created
        until: created
        expect:
          ready: false
          status: {url: null}
          resources:
            - kind: Service
              spec:
                externalName: shop.example.org
                ports: [{port: 80}]
      - name: ready
        expect:
          ready: true
          status: {url: "https://shop.example.org"}
      - name: moved
        set: {spec.host: store.example.org}
        expect:
          kept: true
          valid: true

  - name: an internal host is refused
    xr: ../examples/site.yaml
    set: {spec.host: shop.internal}
    expect: {refused: cannot be published}
