name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.script }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        script: [.ci/run, .ci/long]
    steps:
      - uses: actions/checkout@v4
      # The oldest version that the crates support.
      - run: rustup default 1.95
      - run: ${{ matrix.script }}
