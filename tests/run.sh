#!/usr/bin/env bash
# Sets up and builds Spate, then runs the tests. Options go to Criterion, as in --filter 'team/*'.
set -euo pipefail
cd "$(dirname "$0")/.."
jobs/setup.sh --tests
exec build/spate-tests "$@"
