#!/usr/bin/env bash
# What `ray up` runs on each node: `install [PACKAGE...]`, then `head` or `worker`.
set -euo pipefail
node=~/leaguesweep-node
export PATH="$node/venv/bin:$PATH" RAY_AUTH_MODE=token
export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled:
export RAY_DEFAULT_PYTHON_VERSION_MATCH_LEVEL=minor
[ "$(ulimit -n)" -ge 65536 ] || ulimit -Sn 65536 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"  # Ray opens sockets by the core
read -r _ _ address _ <<<"$SSH_CONNECTION"  # the address at which this node was reached
cores() { python -P -c 'from leaguesweep.sweeps.cores import usable_cores; print(usable_cores())'; }

case "$1" in
  install)
    [ -x "$node/venv/bin/python" ] || python3 -m venv "$node/venv"
    # By path, so it is this very code; pip always reinstalls a folder, and build/ could hold older files.
    rm -rf "$node/code/build"
    python -m pip install --quiet --constraint "$node/code/cluster/constraints.txt" "$node/code" "${@:2}"
    # `ray submit` runs plain `python` in a shell that has read ~/.bashrc.
    line='export PATH="$HOME/leaguesweep-node/venv/bin:$PATH"'
    grep -qsxF "$line" ~/.bashrc || printf '\n%s\n' "$line" >>~/.bashrc
    ;;
  head)
    ray stop
    # The newer autoscaler starts one worker too few on a fixed list of machines.
    RAY_enable_autoscaler_v2=0 ray start --head --port=6379 --node-ip-address="$address" --num-cpus="$(cores)" \
      --dashboard-host=127.0.0.1 --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml
    ;;
  worker)
    ray stop
    ray start --address="$RAY_HEAD_IP:6379" --node-ip-address="$address" --num-cpus="$(cores)" --disable-usage-stats
    ;;
esac
