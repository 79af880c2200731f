#!/usr/bin/env bash
# Runs a sweep on Ray, across a Slurm allocation:
#
#   sbatch sweep.sbatch mine.toml --out results/mine     # a sweep, by default `full`, and then options of `run`
#
# If the time limit ends it, submit it again, and it resumes. Set the sizes here, or as options of sbatch.
# Allow 0.5 GB a core, and 3 GB more for the driver and the analysis, as in --mem=8G.
#SBATCH --job-name=leaguesweep
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --time=1:00:00
#SBATCH --no-kill
set -euo pipefail
python=PYTHON  # every node must see it. Load any modules that it needs here

# A token of this job's own. It travels in the environment, where other users cannot read it.
RAY_AUTH_TOKEN=$("$python" -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_MODE=token RAY_AUTH_TOKEN

host=$(getent ahostsv4 "$SLURMD_NODENAME" | awk '$1 !~ /^127\./ && !seen++ {print $1}') || true
host=${host:-$(hostname -I | cut -d' ' -f1)}
port=$("$python" -c 'import socket; print(socket.create_server(("", 0)).getsockname()[1])')
folder=/tmp/ray-$UID-$SLURM_JOB_ID

on_each_node=(srun --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1)
on_each_node+=(--overlap --export=ALL)

# Each node's one task gets all the job's cores there. A lost worker ends no other.
"${on_each_node[@]}" --whole --cpu-bind=none --no-kill --kill-on-bad-exit=0 --wait=0 \
  "$python" -P -m leaguesweep.cluster.slurm_node "$host:$port" "$folder" &>"ray-$SLURM_JOB_ID.log" &
nodes=$!
trap '{ kill -TERM "$nodes"; wait; "${on_each_node[@]}" --immediate=10 rm -rf "$folder"; } 2>/dev/null || true' EXIT
trap 'echo "Slurm has ended the job. Submit it again, and it resumes."' TERM

until compgen -G "$folder/session_latest/sockets/raylet*" >/dev/null; do
  kill -0 "$nodes" 2>/dev/null && ((SECONDS < 600)) || { echo "Ray did not start: see ray-$SLURM_JOB_ID.log"; exit 1; }
  sleep 1
done
[[ ${1:--} != -* ]] || set -- full "$@"
"$python" -P -m leaguesweep.cli run "$@" --address "$host:$port"
