#!/usr/bin/env bash
# Sets up and builds Spate, then runs the tests of the library, the program and the Python package.
# With options, as in --filter 'team/*', it runs only Criterion's tests, and passes the options on.
set -euo pipefail
cd "$(dirname "$0")/.."
jobs/setup.sh --tests
build/spate-tests "$@"
(($# > 0)) || tests/python/run.sh
