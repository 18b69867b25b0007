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

  # A user's first steps on the other systems that whyso's libraries are built for.
  first-answer:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    env:
      WHYSO_HOME: .demo
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install .
      - run: whyso add whyso/evals/sample/corpora/fictional-parcel.json
      - run: whyso ask --quick "Why was the payload limit raised to 256 KB?" | tee answer.txt
      - run: grep "^From .*PARCEL-11" answer.txt
