#!/usr/bin/env bash
# A scaling sweep of a validated benchmark on 1, 2, 4, ... ranks, under Slurm or plain mpirun.
#
#   sbatch [--nodes=N] jobs/scaling.sh strong|weak GRAPH RESULTS [OPTION...]
#   MAX_RANKS=8 jobs/scaling.sh strong|weak GRAPH RESULTS [OPTION...]
#
# A strong sweep takes GRAPH every time. A weak one needs a generated graph, such as kron:24 or
# mesh:n=8000000, and doubles it with the ranks. A benchmark of genomes takes their number in place
# of GRAPH. The options, such as --exchange peer or --strong, go to the benchmark. Each run adds a
# JSON record to RESULTS/strong.jsonl or weak.jsonl, and the plot goes beside it.
#   KERNEL        which of `spate bench` to run; default bfs. Another's files start with its name
#   MIN_RANKS     default 1; more for a graph that one rank cannot hold
#   MAX_RANKS     default the job's tasks; outside Slurm, the GPUs, or else the processors
#   SPATE         the program; default build/spate if it is there, else the one on the PATH
#   SPATE_LAUNCH  what starts the ranks, given -n RANKS; default srun in a job, else mpirun
#
#SBATCH --job-name=spate-scaling
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=2
#SBATCH --time=01:00:00
set -euo pipefail

refuse() {
  echo "scaling.sh: $1" >&2
  exit 2
}

[[ $# -ge 3 && $1 =~ ^(strong|weak)$ ]] || refuse "usage: scaling.sh strong|weak GRAPH RESULTS [OPTION...]"
sweep=$1 graph=$2 results=$3
shift 3
spate=${SPATE:-$(PATH=build:$(dirname "$0")/../build:$PATH command -v spate)} ||
  refuse "spate was not found; build it, or set SPATE"
kernel=${KERNEL:-bfs}
if [[ $kernel == -* ]] || ! usage=$("$spate" bench "$kernel" --help); then
  refuse "KERNEL is a benchmark of 'spate bench', not '$kernel'"
fi
# The option that sizes a benchmark of genomes; none for one that takes a graph.
count_option=$(sed -n '1s/^Usage: spate bench [^ ]* \[\(--[a-z]*\) N\].*/\1/p' <<<"$usage")
if [[ -n $count_option ]]; then
  [[ $graph =~ ^[1-9][0-9]{0,9}$ ]] || refuse "bench $kernel needs a number of genomes, not '$graph'"
elif [[ $sweep == weak && ! $graph =~ ^[a-z-]+:(n=)?[1-9][0-9]{0,9}$ ]]; then
  refuse "a weak sweep needs a generated graph, KIND:S or KIND:n=N, not '$graph'"
fi
name=$kernel-
[[ $kernel != bfs ]] || name=
[[ " $* " != *" --strong "* ]] || name=strong-$name
records=$results/$name$sweep.jsonl
mkdir -p "$results"

if [[ -n ${SLURM_JOB_ID:-} ]]; then
  most=${MAX_RANKS:-${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * ${SLURM_NTASKS_PER_NODE:-1}))}}
  read -ra launch <<<"${SPATE_LAUNCH:-srun --mpi=pmix --kill-on-bad-exit}"
  export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1} # srun 22.05 does not inherit it
  threads=$SRUN_CPUS_PER_TASK
else
  gpus=$("$spate" doctor --json --quiet "$results" | sed -n 's/.*"visible_gpus": \([0-9]*\).*/\1/p')
  processors=$(OMP_NUM_THREADS='' nproc)
  most=${MAX_RANKS:-$((gpus > 0 ? gpus : processors))}
  # Settings, not options, as only Open MPI's mpirun has them: version 4's, and version 5's.
  export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  read -ra launch <<<"${SPATE_LAUNCH:-mpirun --bind-to none}"
fi
# The peer exchange does not leave a node.
if [[ -n ${SLURM_JOB_ID:-} && -z ${MAX_RANKS:-} && " ${*,,} " =~ \ --exchange[\ =]peer\  ]]; then
  most=$((most / SLURM_JOB_NUM_NODES))
fi
least=${MIN_RANKS:-1}
[[ "$least $most" =~ ^[1-9][0-9]*\ [1-9][0-9]*$ && $least -le $most ]] ||
  refuse "MIN_RANKS and MAX_RANKS give no range: '$least' to '$most'"
# Left alone, a few ranks would take all the cores, and the sweep would add nothing.
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-${threads:-$((processors > most ? processors / most : 1))}}

# GRAPH, doubled this many times.
doubled() {
  case $graph in
  *:n=*) echo "${graph%=*}=$((${graph#*=} << $1))" ;;
  *:*) echo "${graph%:*}:$((${graph#*:} + $1))" ;;
  *) echo $((graph << $1)) ;;
  esac
}

run() {
  local ranks=$1 graph=$2 input=("$2") packing=() record
  shift 2
  case $count_option in
  --genomes) input=(--genomes $(((graph + ranks - 1) / ranks))) ;; # which counts those of one rank
  --*) input=("$count_option" "$graph") ;;
  esac
  if [[ ${launch[0]} == srun ]]; then
    local per_node=$(((${SLURM_NTASKS:-$most} + SLURM_JOB_NUM_NODES - 1) / SLURM_JOB_NUM_NODES))
    packing=(--nodes $(((ranks + per_node - 1) / per_node)))
  fi
  echo "$sweep scaling: $graph on $ranks of $most ranks"
  record=$("${launch[@]}" -n "$ranks" "${packing[@]}" "$spate" bench "$kernel" "${input[@]}" --json "$@" </dev/null |
    sed -n '/^{/p') # a launcher may have its own say
  [[ -n $record ]] || refuse "the run on $ranks ranks printed no report"
  echo "{\"record_version\": 2, \"sweep\": \"$sweep\", ${record#\{}" >>"$records"
}

plot() {
  local folder python
  # Slurm runs a copy of this script, so the plot script is also sought near the program.
  for folder in "$(dirname "$0")" "$(dirname "$spate")"/../{jobs,share/spate/jobs} jobs; do
    [[ -f $folder/plot_scaling.py ]] || continue
    for python in python3 /usr/bin/python3; do
      "$python" -c 'import matplotlib' 2>/dev/null || continue
      "$python" "$folder/plot_scaling.py" "$records"
      return
    done
  done
  echo "No plot was drawn. Run plot_scaling.py $records where matplotlib is installed." >&2
}

[[ ! -e $records ]] || mv --backup=numbered "$records" "$records.old"
for ((ranks = least, step = 0; ranks <= most; ranks *= 2, step++)); do
  [[ $sweep == weak ]] && sized=$(doubled "$step") || sized=$graph
  run "$ranks" "$sized" "$@"
done
if [[ $sweep == strong ]] && ((ranks / 2 < most)); then
  run "$most" "$graph" "$@"
fi
plot
