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

  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, target: aarch64-apple-darwin, cmake: -G Xcode }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, cmake: -A x64 }
          - { os: windows-latest, target: i686-pc-windows-msvc, cmake: -A Win32 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      # The traces are compared to the byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup target add ${{ matrix.target }}
      - run: cmake -S tools/cross/native -B build ${{ matrix.cmake }}
      - run: cmake --build build --config Debug --parallel
      - run: ctest --test-dir build -C Debug --output-on-failure
