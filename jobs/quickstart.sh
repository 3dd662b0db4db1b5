#!/usr/bin/env bash
# Sets up and builds Spate, then runs validated searches under mpirun: one rank per GPU, or two
# ranks on the CPU where there is none.
#
#   jobs/quickstart.sh [GRAPH [OPTION...]]
#
# GRAPH is any file that Spate reads; without it a Kronecker graph is generated. The options go to
# `spate bench bfs`.
set -euo pipefail
if [[ ${1:-} == -h || ${1:-} == --help ]]; then
  sed -n '2,8s/^# \?//p' "$0"
  exit
fi
checkout=$(cd "$(dirname "$0")/.." && pwd)
spate=$checkout/build/spate
"$checkout/jobs/setup.sh"

gpus=$("$spate" doctor --json --quiet "${TMPDIR:-/tmp}" | sed -n 's/.*"visible_gpus": \([0-9]*\).*/\1/p')
ranks=$((gpus > 0 ? gpus : 2))
graph=${1:-kron:$((gpus > 0 ? 22 : 18))}

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Settings, not options, as only Open MPI's mpirun has them: version 4's, and version 5's.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
roots=(--roots 8)
[[ " ${*:2}" != *" --roots"* ]] || roots=()
command=(mpirun --bind-to none -np "$ranks" "$spate" bench bfs "$graph" "${roots[@]}" "${@:2}")
echo "Running: ${command[*]}"
"${command[@]}" | sed -E '/^[A-Za-z_]+: [^ ]+$/d' # leaves out Graph500's statistics
echo "Next: $spate --help"
