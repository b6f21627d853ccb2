#!/bin/sh
# One task of `gpujob submit`: batch.sh FOLDER [TASK]. It holds no text of the user's, since sbatch reads directives
# from a script and refuses some bytes in it. That text is in FOLDER/command.sh, which only the shell reads.
folder=$1
task=${2:-$SLURM_ARRAY_TASK_ID}
exec >>"$folder/$task.log" 2>&1

# Attempts at one task can overlap, so each has files of its own.
attempt=$(mktemp "$folder/$task.${SLURM_RESTART_COUNT:-0}.XXXXXXXX") || exit 125
node=$SLURMD_NODENAME
printf %s "$node" >"$attempt"

# A task may see more cores than it was given.
export GOMAXPROCS="${GOMAXPROCS:-$SLURM_CPUS_ON_NODE}"
. "$folder/command.sh"
