#!/usr/bin/env bash
# From genomes to clusters as a Slurm job, with one rank per GPU.
#
#   sbatch [--nodes=N] jobs/genomes.sbatch FOLDER|LIST RESULTS [SKETCH_OPTION...]
#
# It writes sketches.h5, similar.h5 and clusters.tsv in the folder RESULTS. If the job meets its time
# limit while sketching, submit it again: finished genomes are kept.
# Options given to sbatch override the lines below.
#   MIN_ANI       the lowest ANI to keep, in percent; default 80
#   TIER          the tier that joins a cluster; default ani95, which is about a species
#   SPATE         the program; default build/spate if it is there, else the one on the PATH
#   SPATE_LAUNCH  what starts the ranks; default srun --mpi=pmix, or try "mpirun --bind-to none"
#
#SBATCH --job-name=spate-genomes
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=02:00:00
set -euo pipefail
if (($# < 2)); then
  echo "usage: sbatch genomes.sbatch FOLDER|LIST RESULTS [SKETCH_OPTION...]" >&2
  exit 2
fi
spate=${SPATE:-$(PATH=build:$PATH command -v spate || echo spate)}
read -ra launch <<<"${SPATE_LAUNCH:-srun --mpi=pmix --kill-on-bad-exit}"
export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1} # srun 22.05 does not inherit it

genomes=("$1")
[[ -d $1 ]] || genomes=(--list "$1")
results=$2
mkdir -p "$results"

"${launch[@]}" "$spate" sketch "${genomes[@]}" -o "$results/sketches.h5" "${@:3}"
"${launch[@]}" "$spate" compare "$results/sketches.h5" --min-ani "${MIN_ANI:-80}" -o "$results/similar.h5"
"${launch[@]}" "$spate" components "$results/similar.h5" --allow "${TIER:-ani95}" -o "$results/clusters.tsv"
