name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # The README's own command, in each system's own shell.
  readme:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      UV_PYTHON: ${{ matrix.python }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os != 'Windows'
        run: pip3 install --target .uv uv; .uv/bin/uv run pytest
      - if: runner.os == 'Windows'
        shell: powershell # 5.1, which comes with Windows
        run: pip3 install --target .uv uv; .uv/bin/uv run pytest

  # With the linters, the browser, the slow tests and the book.
  everything:
    runs-on: ubuntu-latest
    container: python:3.13-bookworm
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: .ci/run
