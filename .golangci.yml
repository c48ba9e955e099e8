version: "2"

run:
  build-tags: [e2e]
  timeout: 30m

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, durationcheck, errorlint, gocritic, misspell, nilnesserr, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [licence]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports run one way: cli and lambda, then infra, then sweep, then graph.
      rules:
        graph:
          files: ["**/graph/*.go"]
          list-mode: strict
          allow: [$gostd]
        sweep:
          files: ["**/sweep/**", "!$test"]
          deny:
            - { pkg: github.com/aws, desc: the rules know no SDK }
            - { pkg: k8s.io, desc: the rules know no SDK }
            - { pkg: github.com/clustersweep/clustersweep/infra, desc: infra imports sweep }
            - { pkg: github.com/clustersweep/clustersweep/cli, desc: cli imports sweep }
        infra:
          files: ["**/infra/**", "!$test"]
          deny:
            - { pkg: github.com/clustersweep/clustersweep/cli, desc: cli imports infra }
            - { pkg: github.com/clustersweep/clustersweep/lambda, desc: lambda imports infra }
        lambda:
          files: ["**/lambda/*.go", "!$test"]
          deny:
            - { pkg: github.com/clustersweep/clustersweep/infra/kube, desc: the function stays small }
            - { pkg: github.com/clustersweep/clustersweep/infra/teardown, desc: the function stays small }
            - { pkg: github.com/clustersweep/clustersweep/infra/sim, desc: the function stays small }
            - { pkg: github.com/clustersweep/clustersweep/cli, desc: the function stays small }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
