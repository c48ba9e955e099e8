# `make demo` and `make test` need only Go. The targets that need more install it under $(TOOLS), from conda-forge.

TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/clustersweep
BIN := bin/clustersweep
# kubectl's drain package brings in kustomize, whose plugin loader would stop the linker from dropping any unused code.
LEAN := -tags kustomize_disable_go_plugin_support

# Nothing that is run here may reach a real account.
OFFLINE := env -u AWS_PROFILE -u AWS_SESSION_TOKEN AWS_EC2_METADATA_DISABLED=true AWS_ACCESS_KEY_ID=made-up AWS_SECRET_ACCESS_KEY=made-up

.PHONY: help build install demo test e2e lint soak mutate bench generate snapshot

help: ## List the targets
	@grep -h '^[a-z0-9-]*:.*##' $(MAKEFILE_LIST) | sed 's/:.*## /\t/' | expand -t 14

build: ## Build bin/clustersweep
	go build $(LEAN) -o $(BIN) ./cli/clustersweep

install: ## Install clustersweep where go install puts programs
	go install $(LEAN) ./cli/clustersweep

demo: build ## Sweep a stuck cluster in a built-in account
	$(BIN) demo

test: ## Run the tests that need only Go
	$(OFFLINE) go test ./...

e2e: $(TOOLS)/moto/ready $(TOOLS)/kube/ready ## Run the programs against moto, a Kubernetes API server and Chromium
	@command -v chromium >/dev/null || { echo 'make e2e needs chromium on PATH' >&2; exit 2; }
	PATH="$$PATH:$(TOOLS)/moto/bin:$(TOOLS)/kube/bin" $(OFFLINE) go test -tags e2e -count=1 -p 1 -timeout 30m ./e2e/...

lint: $(TOOLS)/lint/ready $(TOOLS)/cfn/ready $(TOOLS)/release/ready ## Run go vet and the linters
	go vet -tags e2e ./...
	$(TOOLS)/lint/bin/golangci-lint run ./...
	$(TOOLS)/cfn/bin/cfn-lint --override-spec infra/deploy/cfn-lint-spec.json -t template.yaml infra/deploy/*.yaml
	$(TOOLS)/release/bin/actionlint
	$(TOOLS)/release/bin/goreleaser check
	go mod tidy -diff

soak: ## Sweep 20,000 random accounts
	$(OFFLINE) go test -C safety -run TestSoak -timeout 0 -accounts=20000

mutate: ## Take each safety rule out in turn, and see a test fail
	$(OFFLINE) go run ./safety/mutate

bench: ## Measure speed and memory on simulated accounts
	$(OFFLINE) go test -run '^$$' -bench . -benchtime 1x -p 1 -timeout 0 ./sweep/plan ./bench

generate: templates ## Rewrite what is generated from the kinds and the types
	go test ./schemas ./infra/aws/kinds -count=1 -update

snapshot: $(TOOLS)/release/ready ## Build the release archives for linux/amd64 under dist/
	QUICK=1 $(TOOLS)/release/bin/goreleaser release --snapshot --clean

include lambda/lambda.mk

PACKAGES_moto := 'python>=3.11' 'moto=5.1' flask flask-cors antlr-python-runtime jsonpath-ng
PACKAGES_kube := etcd kubernetes-server opentofu
# conda-forge's builds of cfn-lint 1.x do not start. This older one is told of two newer Lambda settings in cfn-lint-spec.json.
PACKAGES_cfn := python=3.11 cfn-lint=0.71.1
PACKAGES_lint := golangci-lint
PACKAGES_release := goreleaser actionlint

$(TOOLS)/%/ready:
	@command -v micromamba >/dev/null || { echo 'This target needs micromamba on PATH.' >&2; exit 2; }
	rm -rf $(@D)
	micromamba create -y -q -p $(@D) --override-channels -c conda-forge $(PACKAGES_$*)
	touch $@
