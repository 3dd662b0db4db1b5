#!/usr/bin/env bash
# Installs the Python package from a source archive into the environment build/python, and tests it
# from outside the checkout. Options go to pytest, and CMAKE_ARGS to the build.
set -euo pipefail
cd "$(dirname "$0")/../.."
checkout=$PWD
[[ -x build/python/bin/python ]] || python3 -m venv build/python
export PATH=$checkout/build/python/bin:$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
pip install --quiet build
python -m build --quiet --sdist --outdir "$scratch" .
cd "$scratch"
pip uninstall --quiet --yes spate 2>/dev/null
pip install --quiet --no-compile "$(echo spate-*.tar.gz)[test]"
pytest --quiet -p no:cacheprovider -c "$checkout/pyproject.toml" "$checkout/tests/python" "$@"
