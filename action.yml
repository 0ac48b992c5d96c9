name: nigari
description: Plans OpenTofu or Terraform code in one job, and applies those very plans in another.

inputs:
  command:
    description: "`plan` or `apply`."
    required: true
  args:
    description: Arguments of `nigari run`, such as `-f infra.yaml --pass-env 'AWS_*'`. Give both jobs the same.
    default: .
  plan-key:
    description: A secret that both jobs share. It keys the plan IDs, and encrypts the plans.
    required: true
  rollout:
    description: For `apply`, the plan job's output `rollout`.
  working-directory:
    description: The folder to run in.
    default: .
  artifact:
    description: The name of the artifact that carries the plans.
    default: nigari-plans

outputs:
  rollout:
    description: The ID that approves all that the plan job has shown. It is empty if nothing waits.
    value: ${{ steps.run.outputs.rollout }}

runs:
  using: composite
  steps:
    - name: Install nigari
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action/install.sh"
    - if: inputs.command == 'apply'
      uses: actions/download-artifact@v8
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/${{ inputs.artifact }}
    - name: Run nigari
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.command }}
        ARGS: ${{ inputs.args }}
        ROLLOUT: ${{ inputs.rollout }}
        PLANS: ${{ runner.temp }}/${{ inputs.artifact }}
        NIGARI_PLAN_KEY: ${{ inputs.plan-key }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/run.sh"
    - if: inputs.command == 'plan' && steps.run.outputs.rollout != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/${{ inputs.artifact }}
        overwrite: true
        if-no-files-found: error
