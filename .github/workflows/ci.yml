name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        # The oldest that is supported, and one whose cached_property has no lock (3.12 and later).
        python: ["3.11", "3.13"]
    # Debian, as root: .ci/run installs Chromium with apt.
    container: python:${{ matrix.python }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
