#!/usr/bin/env bash
# A search as a Slurm job, with one rank per GPU.
#
#   sbatch [--nodes=N] jobs/search.sbatch GRAPH --source ID [-o FILE] [OPTION...]
#   KERNEL=run sbatch [--nodes=N] jobs/search.sbatch GRAPH QUERIES [OPTION...]
#
# The arguments go to `spate bfs`. Options given to sbatch override the lines below.
#   KERNEL        sssp to search by weight instead, or run to answer a file of queries on one load
#   SPATE         the program; default build/spate if it is there, else the one on the PATH
#   SPATE_LAUNCH  what starts the ranks; default srun --mpi=pmix, or try "mpirun --bind-to none"
#
#SBATCH --job-name=spate-search
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=2
#SBATCH --time=00:30:00
set -euo pipefail
spate=${SPATE:-$(PATH=build:$PATH command -v spate || echo spate)}
read -ra launch <<<"${SPATE_LAUNCH:-srun --mpi=pmix --kill-on-bad-exit}"
export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1} # srun 22.05 does not inherit it

"${launch[@]}" "$spate" "${KERNEL:-bfs}" "$@"
