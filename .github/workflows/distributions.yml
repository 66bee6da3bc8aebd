# .ci/run builds on Debian 12. These have newer compilers, and an RE2 that takes no std::string_view.
name: distributions

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  demo:
    strategy:
      fail-fast: false
      matrix:
        image: ["debian:13", "ubuntu:24.04", "ubuntu:26.04"]
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: docker run --rm --volume "$PWD:/src" "$IMAGE" /src/scripts/demo
        env:
          IMAGE: ${{ matrix.image }}
