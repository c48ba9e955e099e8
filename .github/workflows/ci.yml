name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
      - uses: mamba-org/setup-micromamba@v2 # The end-to-end tests' programs come from conda-forge.
      - name: Let Chromium use its sandbox, which Ubuntu's AppArmor forbids
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  vulnerabilities:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
      - name: govulncheck, if its database can be reached
        run: |
          if curl --fail --silent --show-error --max-time 20 --retry 3 --output /dev/null https://vuln.go.dev/index/db.json; then
            go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 ./...
          else
            echo "::warning::The Go vulnerability database cannot be reached, so govulncheck did not run."
          fi
