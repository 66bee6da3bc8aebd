name: crosscheck
description: Validate a Crossplane repository, without Docker.
inputs:
  path:
    description: What to validate, a path or the name of a module.
    default: .
  baseline:
    description: A baseline file, to fail only on new findings.
    default: ""
  sarif:
    description: A file to write a SARIF report to.
    default: ""
  allow-unchecked:
    description: Set to true to pass although something could not be checked.
    default: "false"
  comment:
    description: Set to true to keep what a pull request changes in one comment on it.
    default: "false"
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}
  cache:
    description: Set to false to keep schemas and packages out of the workflow's cache.
    default: "true"
  version:
    description: The tag of a release, or latest. By default, the release of the action's own source, or else a build of it.
    default: ""
  sha256:
    description: The digest that the downloaded program must have.
    default: ""
runs:
  using: composite
  steps:
    # First, since github.action_repository names another action once one has run.
    - id: prepare
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        VERSION: ${{ inputs.version }}
        CROSSCHECK_SHA256: ${{ inputs.sha256 }}
        TARGET: ${{ inputs.path }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" prepare'
    - id: built
      if: steps.prepare.outputs.build-key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/crosscheck
        key: ${{ steps.prepare.outputs.build-key }}
    - if: steps.prepare.outputs.build-key != ''
      shell: bash
      env:
        CACHED: ${{ steps.built.outputs.cache-hit }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" build'
    # Saved now, since actions/cache saves only after a job that succeeds.
    - if: steps.prepare.outputs.build-key != '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/crosscheck
        key: ${{ steps.prepare.outputs.build-key }}
    - id: schemas
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.prepare.outputs.cache-folder }}
        key: ${{ steps.prepare.outputs.cache-prefix }}
        restore-keys: ${{ steps.prepare.outputs.cache-prefix }}
    - id: check
      shell: bash
      env:
        TARGET: ${{ inputs.path }}
        BASELINE: ${{ inputs.baseline }}
        SARIF: ${{ inputs.sarif }}
        ALLOW_UNCHECKED: ${{ inputs.allow-unchecked }}
        COMMENT: ${{ inputs.comment }}
        BASE_COMMIT: ${{ github.event.pull_request.base.sha }}
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
        CROSSCHECK_CACHE_DIR: ${{ steps.prepare.outputs.cache-folder }}
        CACHE_PREFIX: ${{ steps.prepare.outputs.cache-prefix }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" check'
    - if: always() && inputs.cache == 'true' && steps.check.outputs.cache-key != '' && steps.check.outputs.cache-key != steps.schemas.outputs.cache-matched-key
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.prepare.outputs.cache-folder }}
        key: ${{ steps.check.outputs.cache-key }}
    # Only this step has the token.
    - if: always() && steps.check.outputs.comment != ''
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        TARGET: ${{ inputs.path }}
        FILE: ${{ steps.check.outputs.comment }}
      run: '"$GITHUB_ACTION_PATH/scripts/post-comment" -- "$PULL_REQUEST" "$TARGET" "$FILE"'
