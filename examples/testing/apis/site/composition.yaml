apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: sites
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef: {name: function-go-templating}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{- $xr := .observed.composite.resource }}
            {{- if hasSuffix ".internal" $xr.spec.host }}{{ fail "an internal host cannot be published" }}{{ end }}
            apiVersion: v1
            kind: Service
            metadata:
              name: {{ $xr.metadata.name }}
              annotations:
                {{ setResourceNameAnnotation "service" }}
            spec:
              type: ExternalName
              externalName: {{ $xr.spec.host }}
              ports:
                - port: {{ $xr.spec.port }}
            {{- if getComposedResource . "service" }}
            ---
            apiVersion: example.org/v1
            kind: Site
            status:
              url: https://{{ $xr.spec.host }}
            {{- end }}
    - step: ready
      functionRef: {name: function-auto-ready}
