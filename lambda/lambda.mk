# The Lambda function and its templates. docs/lambda.md explains the variables.

STACK ?= clustersweep
# A bucket of yours in the stack's region, for the function's code.
CODE_BUCKET ?=
# The template's parameters, as "Mode=delete Grace=7d". Those left out keep the values that they have.
PARAMETERS ?=
# A policy file, whose text becomes the parameter Policy.
POLICY ?=

.PHONY: lambda-zip deploy deploy-inputs templates

lambda-zip: ## Build dist/lambda.zip, for provided.al2023 on arm64
	CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go build -trimpath -tags lambda.norpc -ldflags '-s -w' -o dist/lambda/bootstrap ./lambda/bootstrap
	rm -f dist/lambda.zip
	zip -q -j -X dist/lambda.zip dist/lambda/bootstrap

deploy-inputs:
	@test -n '$(CODE_BUCKET)' || { echo 'Name a bucket of yours for the code: make deploy CODE_BUCKET=NAME' >&2; exit 2; }
	@test -z '$(POLICY)' || test -s '$(POLICY)' || { echo 'The policy file $(POLICY) is missing or empty.' >&2; exit 2; }

deploy: deploy-inputs lambda-zip ## Deploy the Lambda's stack with the AWS CLI
	aws cloudformation package --template-file template.yaml --s3-bucket '$(CODE_BUCKET)' --s3-prefix '$(STACK)' \
		--output-template-file dist/packaged.yaml
	aws cloudformation deploy --template-file dist/packaged.yaml --stack-name '$(STACK)' --s3-bucket '$(CODE_BUCKET)' --s3-prefix '$(STACK)' \
		--capabilities CAPABILITY_NAMED_IAM --no-fail-on-empty-changeset \
		$(if $(PARAMETERS)$(POLICY),--parameter-overrides $(PARAMETERS) $(if $(POLICY),"Policy=$$(cat '$(POLICY)')"))

templates: ## Write the kinds' permissions into the templates
	go test ./infra/deploy -count=1 -run TestTemplatesAreFresh -update

# The tests run the function under AWS's runtime interface emulator.
EMULATOR := github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@v0.0.0-20261030222936-bef5c4ba774d

e2e: $(TOOLS)/emulator/aws-lambda-rie
e2e: export PATH := $(PATH):$(TOOLS)/emulator

$(TOOLS)/emulator/aws-lambda-rie:
	GOBIN=$(@D) go install $(EMULATOR)
