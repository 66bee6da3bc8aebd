name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  linux:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: The tag is the version, which the action and the hooks rely on
        run: grep -F "project(crosscheck VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      # The oldest release that builds it, so that the .deb installs on the newer ones.
      - run: docker run --rm --volume "$PWD:/src" debian:12 /src/scripts/package
      - name: Try the package, in roots that bubblewrap makes
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          scripts/check-package --debian 11 --debian 13
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: build/packages

  macos:
    # Homebrew's archives are for the runner's release, so that is the oldest on which the program runs.
    runs-on: macos-15
    timeout-minutes: 60
    env:
      MACOSX_DEPLOYMENT_TARGET: "15.0"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: microsoft/vcpkg
          path: build-vcpkg
          persist-credentials: false
      - run: build-vcpkg/bootstrap-vcpkg.sh -disableMetrics
      - run: VCPKG_ROOT="$PWD/build-vcpkg" scripts/package-macos
      - run: python3 -B tests/install/macos_smoke.py
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: build/packages

  publish:
    needs: [linux, macos]
    # It waits for macOS, but does without it.
    if: ${{ !cancelled() && needs.linux.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: downloaded
      - name: Gather the files under one list of digests
        run: |
          is_sound() { (cd "$1" && sha256sum --check SHA256SUMS) && scripts/source-digest | cmp - "$1/SOURCE"; }
          if ! is_sound downloaded/macos; then
            echo "::warning::This release has no program for macOS."
            rm -rf downloaded/macos
          fi
          mkdir release
          for folder in downloaded/*; do
            is_sound "$folder"
            cp "$folder"/crosscheck* "$folder/SOURCE" release/
          done
          cd release
          sha256sum crosscheck* SOURCE >SHA256SUMS
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Try the image, and push it
        run: |
          docker buildx build --file deploy/Containerfile --tag candidate --load release
          docker run --rm --volume "$PWD:/work" --user "$(id -u)" candidate validate --offline examples/platform
          image="ghcr.io/${GITHUB_REPOSITORY,,}"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx build --file deploy/Containerfile --platform linux/amd64,linux/arm64 --push \
            --tag "$image:${GITHUB_REF_NAME#v}" --tag "$image:latest" release
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." release/*
