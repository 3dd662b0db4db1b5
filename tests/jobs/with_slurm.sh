#!/usr/bin/env bash
# Runs a command beside a throwaway Slurm of two nodes, each with four dummy GPUs. Needs root.
# The cluster lives in ./slurm, and in network and process namespaces that end with the command.
set -euo pipefail
if (($$ != 1)); then
  exec unshare --net --pid --mount-proc --fork --kill-child "$0" "$@"
fi

ulimit -n 4096 # the daemons close every possible descriptor for each task
ip link set lo up
ip address add 127.0.0.2/8 dev lo # slurmd wants an address besides 127.0.0.1
lab=$PWD/slurm
host=$(hostname -s)
mkdir -p "$lab"/{state,spool-n1,spool-n2,tmp-n1,tmp-n2}
for gpu in 0 1 2 3; do
  mknod "$lab/gpu$gpu" c 1 3
done
echo "Name=gpu File=$lab/gpu[0-3]" >"$lab/gres.conf"
cat >"$lab/slurm.conf" <<CONF
ClusterName=lab
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$lab/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$lab/state
SlurmdSpoolDir=$lab/spool-%n
SlurmctldPidFile=$lab/controller.pid
SlurmctldLogFile=$lab/controller.log
SlurmdPidFile=$lab/%n.pid
SlurmdLogFile=$lab/%n.log
TmpFS=$lab/tmp-%n
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
GresTypes=gpu
NodeName=n[1-2] NodeHostname=$host NodeAddr=127.0.0.1 Port=[16821-16822] CPUs=32 Gres=gpu:4
PartitionName=debug Nodes=ALL Default=YES
CONF

unset "${!SLURM_@}"
export SLURM_CONF=$lab/slurm.conf
# The nodes are one host, where their shared memory would collide.
export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_hwloc_base_binding_policy=none

mungekey --create --keyfile "$lab/munge.key"
munged --force --key-file "$lab/munge.key" --socket "$lab/munge.sock" --pid-file "$lab/munge.pid" \
  --log-file "$lab/munge.log" --seed-file "$lab/munge.seed" 2>/dev/null
slurmctld
slurmd -N n1
slurmd -N n2
for ((tries = 0; $(sinfo -hN -t idle -o %T | grep -cx idle) < 2; tries++)); do
  ((tries < 300)) || { tail "$lab"/*.log >&2 && exit 1; }
  sleep 0.1
done

# Prints the job's output and gives its status, sooner than sbatch --wait would.
run_job() {
  local job
  job=$(sbatch --parsable --output="$SLURM_CONF.%j.out" "$@") || return
  while [[ -n $(squeue -h -j "$job") ]]; do
    sleep 0.1
  done
  cat "$SLURM_CONF.$job.out"
  scontrol show job "$job" | grep -q JobState=COMPLETED
}
export -f run_job
"$@"
