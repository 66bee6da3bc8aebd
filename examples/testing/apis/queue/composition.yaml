apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: queues
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Queue}
  mode: Pipeline
  pipeline:
    - step: environment
      functionRef: {name: function-environment-configs}
      input:
        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          environmentConfigs:
            - ref: {name: cluster}
    - step: compose
      functionRef: {name: function-kcl}
      input:
        apiVersion: krm.kcl.dev/v1alpha1
        kind: KCLInput
        spec:
          source: |
            _xr = option("params").oxr
            _region = option("params").ctx["apiextensions.crossplane.io/environment"].region
            _depths = {small = "1000", large = "100000"}

            _settings = lambda name: str, depth: str {
                {
                    apiVersion = "v1"
                    kind = "ConfigMap"
                    metadata.name = name
                    metadata.annotations = {"krm.kcl.dev/ready" = "True"}
                    data.depth = depth
                    data.region = _region
                }
            }

            _items = [_settings(_xr.metadata.name, _depths[_xr.spec.size])]
            if _xr.spec.deadLetters:
                _items += [_settings(_xr.metadata.name + "-dead", "100")]
            items = _items
