name: CI
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        node: ["20", lts]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # The tests install Debian's packages, build the image, and run pods in user namespaces.
    container:
      image: node:${{ matrix.node }}-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Lint, check types and test
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          .ci/run
