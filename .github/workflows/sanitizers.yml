# .ci/run has time to sanitize only the parsers and the language server. This does every layer, once a week.
name: sanitizers

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  all:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Let bubblewrap start, and clang 16's sanitizers place their memory
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 vm.mmap_rnd_bits=28
      # Debian 12, as in .ci/run. scripts/build installs the libraries.
      - run: >-
          docker run --rm --init --privileged --volume "$PWD:/src" --volume "$MAMBA_EXE:/usr/local/bin/micromamba"
          --workdir /src --env CI=true --env 'CROSSCHECK_MIRRORS=*=off'
          debian:12 sh -c 'scripts/build && scripts/sanitize --all'
