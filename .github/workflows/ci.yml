name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # The formatters, linters and emulators are the versions that this release of Debian has.
    container: rust:1.95-bookworm
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        command:
          - bash .ci/run
          - make check-all
          - make model
          - make check-packaging
          - make check-cross
          - make check-oldest-rust
    steps:
      - uses: actions/checkout@v4
        with:
          # `make check-released` builds the last release from the history.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - run: ${{ matrix.command }}
