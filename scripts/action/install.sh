#!/usr/bin/env bash
# Builds the revision that the workflow names in `uses`, and puts it on the PATH of the job's later steps.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

if [ ! -f dist/nigari.js ]; then
  npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  node scripts/build.js
fi
mkdir -p "$RUNNER_TEMP/nigari-bin"
ln -sf "$PWD/dist/nigari.js" "$RUNNER_TEMP/nigari-bin/nigari"
echo "$RUNNER_TEMP/nigari-bin" >> "$GITHUB_PATH"
