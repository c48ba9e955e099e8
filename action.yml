name: clustersweep
description: >-
  Sweep what a deleted Kubernetes cluster left in AWS. Made for an `if: always()` step after the cluster's own delete.
  It uses the job's AWS credentials, and adds its report to the job summary.
branding:
  icon: trash-2
  color: blue

inputs:
  cluster:
    description: The cluster's name or EKS ARN. For several, one to a line.
    required: true
  region:
    description: The region. By default, the job's AWS_REGION.
  delete:
    description: '"true" deletes. "false" is a dry run.'
    default: "false"
  allow-live:
    description: '"true" sweeps the cluster even if it still runs, as when the job was cancelled before its delete.'
    default: "false"
  network:
    description: '"true" also takes a network that says owned without an installer''s own tags.'
    default: "false"
  volumes:
    description: snapshot, keep or delete. By default, what the policy says, or else snapshot.
  policy:
    description: The path of a policy file.
  timeout:
    description: How long to go on, such as 20m.
  binary:
    description: >-
      The path of a clustersweep to run. Without it the action sets up Go, which stays on the job's PATH,
      and builds its own source, which takes some minutes.

outputs:
  exit-code:
    description: 0 done, 1 failed, 2 wrong usage, 3 something is left, 4 the cluster is live. Any but 0 fails the step.
    value: ${{ steps.sweep.outputs.exit-code }}
  report:
    description: The path of the report, in Markdown.
    value: ${{ steps.sweep.outputs.report }}

runs:
  using: composite
  steps:
    - if: inputs.binary == ''
      uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false # Its key can only be made from files in the workspace.
    - if: inputs.binary == ''
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/clustersweep" ./cli/clustersweep
    - id: sweep
      shell: bash
      # Inputs reach the script only as variables, so that no shell reads them as code.
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_CLUSTER: ${{ inputs.cluster }}
        INPUT_REGION: ${{ inputs.region }}
        INPUT_DELETE: ${{ inputs.delete }}
        INPUT_ALLOW_LIVE: ${{ inputs.allow-live }}
        INPUT_NETWORK: ${{ inputs.network }}
        INPUT_VOLUMES: ${{ inputs.volumes }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
      run: |
        args=(sweep --output=markdown)
        refuse() { echo "::error::$1"; echo "exit-code=2" >>"$GITHUB_OUTPUT"; exit 2; }
        option() { if [[ -n $2 ]]; then args+=("--$1=$2"); fi; }
        switch() {
          case $3 in
            true) args+=("--$1") ;;
            false) ;;
            *) refuse "The input $2 must be true or false." ;;
          esac
        }

        # GitHub does not enforce "required", and a step that failed earlier leaves its outputs empty.
        [[ $INPUT_CLUSTER = *[![:space:]]* ]] || refuse "The input cluster is empty."
        while IFS=$' \t\r' read -r name; do option cluster "$name"; done <<<"$INPUT_CLUSTER"
        option region "$INPUT_REGION"
        option volumes "$INPUT_VOLUMES"
        option policy "$INPUT_POLICY"
        option timeout "$INPUT_TIMEOUT"
        switch yes delete "$INPUT_DELETE"
        switch allow-live allow-live "$INPUT_ALLOW_LIVE"
        switch network network "$INPUT_NETWORK"

        report=$(mktemp "$RUNNER_TEMP/clustersweep.XXXXXX")
        # The log holds other people's tags, which the runner must not take for its own commands.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        code=0
        "${INPUT_BINARY:-$RUNNER_TEMP/clustersweep}" "${args[@]}" 2>&1 >"$report" </dev/null || code=$?
        cat "$report"
        echo "::$resume::"

        cat "$report" >>"$GITHUB_STEP_SUMMARY"
        printf 'exit-code=%s\nreport=%s\n' "$code" "$report" >>"$GITHUB_OUTPUT"
        exit "$code"
