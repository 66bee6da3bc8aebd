checks:
  tagNotSpecified: danger
  hostPIDSet: danger
  readinessProbeMissing: warning
exemptions:
  - controllerNames: [web]
    rules: [readinessProbeMissing]
