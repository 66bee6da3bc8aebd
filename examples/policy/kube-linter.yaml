checks:
  doNotAutoAddDefaults: true
  include: [dangling-service]
customChecks:
  - name: team-label
    template: required-label
    params: {key: team}
    scope:
      objectKinds: [DeploymentLike]
