# A release is made by pushing a tag such as v1.2.3.
# To try one for linux/amd64 alone, with the build cache that `go build` fills:
#   QUICK=1 goreleaser release --snapshot --clean
version: 2
project_name: clustersweep

# GoReleaser can skip a build but not a target, so linux/amd64 has builds of its own.
builds:
  - &cli
    id: cli
    main: ./cli/clustersweep
    binary: clustersweep
    targets: [linux_amd64]
    # Either setting makes Go compile every package again, which QUICK is there to avoid.
    env: ['{{ if not (and .IsSnapshot (isEnvSet "QUICK")) }}CGO_ENABLED=0{{ end }}']
    flags: ['-trimpath={{ not (and .IsSnapshot (isEnvSet "QUICK")) }}']
    ldflags: ["-s -w -X github.com/clustersweep/clustersweep/cli.version={{ .Version }}"]
    tags: [kustomize_disable_go_plugin_support] # as in the Makefile
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *cli
    id: cli-cross
    targets: [linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    skip: &quick '{{ and .IsSnapshot (isEnvSet "QUICK") }}'
  - &lambda
    <<: *cli
    id: lambda
    main: ./lambda/bootstrap
    binary: bootstrap # the name that Lambda's provided runtimes start
    tags: [lambda.norpc]
    ldflags: ["-s -w"]
  - <<: *lambda
    id: lambda-cross
    targets: [linux_arm64] # the one that template.yaml asks for
    skip: *quick

archives:
  - id: cli
    ids: [cli, cli-cross]
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README*, docs/*, schemas/*.json]
  - id: lambda
    ids: [lambda, lambda-cross]
    name_template: "{{ .ProjectName }}-lambda_{{ .Version }}_{{ .Arch }}"
    formats: [zip]
    files: [LICENSE]

checksum:
  name_template: checksums.txt

release:
  # The repository that the workflow runs in. Named here so that a clone with no remote can check and try this file.
  github:
    owner: '{{ envOrDefault "GITHUB_REPOSITORY" "local/clustersweep" | dir }}'
    name: '{{ envOrDefault "GITHUB_REPOSITORY" "local/clustersweep" | base }}'
  draft: true
  prerelease: auto
