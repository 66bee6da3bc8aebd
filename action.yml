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
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest="$(find CMakeLists.txt cmake include share src -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum)"
        echo "key=crosscheck-${ImageOS:-linux}-$RUNNER_ARCH-${digest%% *}" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/crosscheck
        key: ${{ steps.source.outputs.key }}
    - shell: bash
      env:
        CACHED: ${{ steps.cache.outputs.cache-hit }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        if [[ "$CACHED" == true ]]; then
          scripts/install-packages libarchive-dev libcurl4-openssl-dev
        else
          scripts/build
          cp build/crosscheck "$RUNNER_TEMP/crosscheck"
        fi
    # Saved now, since actions/cache saves only after a job that succeeds.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/crosscheck
        key: ${{ steps.source.outputs.key }}
    - shell: bash
      env:
        TARGET: ${{ inputs.path }}
        BASELINE: ${{ inputs.baseline }}
        SARIF: ${{ inputs.sarif }}
        ALLOW_UNCHECKED: ${{ inputs.allow-unchecked }}
      run: |
        flags=(--format github --format "markdown=$RUNNER_TEMP/crosscheck.md")
        [[ -z "$BASELINE" ]] || flags+=("--baseline=$BASELINE")
        [[ -z "$SARIF" ]] || flags+=(--format "sarif=$SARIF")
        [[ "$ALLOW_UNCHECKED" != true ]] || flags+=(--allow-unchecked)
        status=0
        "$RUNNER_TEMP/crosscheck" validate "${flags[@]}" -- "$TARGET" || status=$?
        [[ ! -f "$RUNNER_TEMP/crosscheck.md" ]] || cat "$RUNNER_TEMP/crosscheck.md" >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
