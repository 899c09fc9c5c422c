#!/bin/sh
# Runs a batch script under a Slurm of one node, from the current folder. Call it in a network namespace of its own,
# since this Slurm asks nobody who they are.
set -eu
ip link set lo up
# Slurm resolves no address on a machine that has only 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
host=$(hostname -s)
export SLURM_CONF="$PWD/slurm.conf"
mkdir -p state spool
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 State=UNKNOWN
PartitionName=all Nodes=ALL Default=YES State=UP
END
slurmctld -D >slurmctld.log 2>&1 &
controller=$!
slurmd -D >slurmd.log 2>&1 &
node=$!
trap 'kill "$controller" "$node"; wait' EXIT
tries=0
until [ "$(timeout 2 sinfo --noheader --format=%t 2>/dev/null)" = idle ]; do
  tries=$((tries + 1))
  [ "$tries" -lt 30 ] || { cat slurmctld.log slurmd.log >&2; exit 1; }
  sleep 0.5
done
timeout 90 sbatch --wait --ntasks=3 --output=job.log "$1"
