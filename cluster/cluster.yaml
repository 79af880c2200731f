# A Ray cluster of your own machines, over ssh. Each needs Python 3.11 to 3.14 (the same minor version on
# all) as `python3`, with venv, and rsync. Fill in `provider` and `auth`; then, from this folder:
#
#   ray up cluster.yaml
#   ray submit cluster.yaml sweep.py            # the `full` sweep; or add a sweep's name or file
#   ray down cluster.yaml
cluster_name: leaguesweep

provider:
  type: local
  head_ip: YOUR_HEAD_ADDRESS
  worker_ips: [YOUR_FIRST_WORKER, YOUR_SECOND_WORKER]

auth:
  ssh_user: YOUR_USER
  ssh_private_key: ~/.ssh/leaguesweep  # Ray copies it to the head, so make one for this cluster alone

file_mounts:
  ~/leaguesweep-node/folder: ./  # this folder, for your own sweep files
  ~/leaguesweep-node/code/pyproject.toml: ../pyproject.toml
  ~/leaguesweep-node/code/README.md: ../README.md
  ~/leaguesweep-node/code/analysis: ../analysis
  ~/leaguesweep-node/code/cli: ../cli
  ~/leaguesweep-node/code/cluster: ../cluster
  ~/leaguesweep-node/code/engine: ../engine
  ~/leaguesweep-node/code/study: ../study
  ~/leaguesweep-node/code/sweeps: ../sweeps
rsync_exclude: [__pycache__/, results/, .*/, .env]

setup_commands:
  - bash ~/leaguesweep-node/code/cluster/node.sh install
head_start_ray_commands:
  - bash ~/leaguesweep-node/code/cluster/node.sh head
worker_start_ray_commands:
  - bash ~/leaguesweep-node/code/cluster/node.sh worker
