#!/usr/bin/env bash
# The action's two commands. action.yml gives its inputs as variables, so that the shell never reads them as code.
set -euo pipefail

refuse() {
  echo "::error::$1"
  exit 1
}

# xargs splits words and removes quotes, and expands nothing.
xargs printf '%s\0' <<< "${ARGS:-.}" > "$RUNNER_TEMP/nigari-args"
args=()
while IFS= read -r -d '' word; do
  case ${word%%=*} in
    --data | --plan-store | --plan-only | --summary | --kube | --kubeconfig | --context)
      refuse "The action cannot take ${word%%=*} in args. Run nigari in a step of your own for that." ;;
  esac
  args+=("$word")
done < "$RUNNER_TEMP/nigari-args"

run() {
  nigari run "${args[@]}" --plan-store "$PLANS" --summary "$GITHUB_STEP_SUMMARY" "$@"
}

case $COMMAND in
  plan)
    run --plan-only || test $? = 2
    id=$(nigari rollout show -o json | node -p 'JSON.parse(fs.readFileSync(0)).id ?? ""')
    echo "rollout=$id" >> "$GITHUB_OUTPUT"
    ;;
  apply)
    [ -n "$ROLLOUT" ] || refuse "Give the plan job's output as the input rollout, and skip this job if that is empty."
    run --changed --plan-only || test $? = 2
    nigari rollout approve "$ROLLOUT"
    run --changed
    ;;
  *) refuse 'The input command must be plan or apply.' ;;
esac
