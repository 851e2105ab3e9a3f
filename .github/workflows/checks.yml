name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - uses: actions/setup-node@v4
        with:
          node-version: "20"
      - run: python -m pip install ".[test,lint]"
      - run: npm install
      - run: npm run check
        if: runner.os == 'Linux'
      - run: ruff check .
      - run: ruff format --check .
      - run: lint-imports
      - run: mypy --platform linux
        if: matrix.python == '3.11'
      - run: pytest
      - run: pytest -m slow
        if: matrix.python == '3.11'
      - run: python scripts/run_notebooks.py
        if: matrix.python == '3.11'
      - run: sphinx-build -W -c docs/site . build/site
