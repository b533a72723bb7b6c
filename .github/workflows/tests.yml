# The README's tests. There is no lock file, so each run takes the latest libraries that
# pyproject.toml allows. The weekly run shows when a new version of one breaks the course.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.13"]
        libraries: [highest]
        include:
          - { system: ubuntu-latest, python: "3.11", libraries: lowest-direct }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    env:
      UV_PYTHON: ${{ matrix.python }}
      UV_RESOLUTION: ${{ matrix.libraries }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # some tests take the earlier releases from the history
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - name: Install the sandbox for marking, and let it make its namespaces
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m pip install --target .uv uv
      - run: .uv/bin/uv run --group dev pytest
