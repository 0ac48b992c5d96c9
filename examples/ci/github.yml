# Copy to .github/workflows/. See docs/ci.md.
name: Infrastructure
on:
  push:
    branches: [main]

permissions:
  contents: read
concurrency: infrastructure

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      rollout: ${{ steps.plan.outputs.rollout }}
    steps:
      - uses: actions/checkout@v6
      - id: plan
        uses: OWNER/nigari@v0.1.0
        with:
          command: plan
          args: . --pass-env 'AWS_*'
          plan-key: ${{ secrets.NIGARI_PLAN_KEY }}

  apply:
    needs: plan
    if: needs.plan.outputs.rollout != ''
    runs-on: ubuntu-latest
    # Give this environment required reviewers. Their approval is the only one.
    environment: production
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/nigari@v0.1.0
        with:
          command: apply
          args: . --pass-env 'AWS_*'
          plan-key: ${{ secrets.NIGARI_PLAN_KEY }}
          rollout: ${{ needs.plan.outputs.rollout }}
