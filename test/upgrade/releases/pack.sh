#!/usr/bin/env bash
# Usage: test/upgrade/releases/pack.sh COMMIT
#
# Packs what is needed to build nigari as it was at a commit. The archives are committed, so that the upgrade tests
# also run in a shallow clone or a source download. `gunzip < ARCHIVE | git get-tar-commit-id` names an archive's commit.
set -euo pipefail
cd "$(dirname "$0")/../../.."

commit=$(git rev-parse --short=7 "$1^{commit}")
# shellcheck disable=SC2046
git archive --format=tar.gz -9 --output="test/upgrade/releases/$commit.tar.gz" "$commit" \
  $(git ls-tree --name-only "$commit" LICENSE package.json tsconfig.json scripts src web) ':!*.test.ts'
