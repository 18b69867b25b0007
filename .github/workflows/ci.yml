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
    # Debian, as root: .ci/run installs Chromium with apt.
    container: python:3.11
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
