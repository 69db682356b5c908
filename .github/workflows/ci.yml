name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # Lint, and every test with PostgreSQL, Chromium, Python and Node present.
  full:
    runs-on: ubuntu-latest
    container: golang:1.26-bookworm
    timeout-minutes: 30
    steps:
      - run: apt-get update -qq && apt-get install -y -qq bzip2 python3-venv
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
        env:
          # The public data sets are not in the repository. Without this, their tests would fail.
          ASSAY_TEST_DATA: none

  # What a new user does, with whatever the system comes with.
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go run ./cmd/assay demo
      - run: go test ./...
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install .
      - run: python -m assay_eval --version

  archives:
    if: github.ref_type == 'tag'
    needs: [full, test]
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: scripts/release "$GITHUB_REF_NAME"
      - run: scripts/check-install "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: assay-${{ github.ref_name }}
          path: dist
