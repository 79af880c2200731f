# An autoscaling cluster on AWS. It is valid by Ray's schema, but has never been run: try `quick` first.
# It needs `pip install boto3` and AWS credentials here. Give --out an s3:// address, since the head's disk
# goes with `ray down`. Workers write their own parts, so they need an instance profile that may write to
# the bucket, and the head's role needs iam:PassRole for that profile's role.
cluster_name: leaguesweep
max_workers: 8
upscaling_speed: 10
idle_timeout_minutes: 3

provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # it drives and analyses
    node_config:
      InstanceType: m7a.xlarge
      ImageId: YOUR_UBUNTU_24_04_IMAGE
      BlockDeviceMappings: &disk
        - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 40}}
  worker:
    min_workers: 0
    max_workers: 8
    resources: {}
    node_config:
      InstanceType: c7a.8xlarge
      ImageId: YOUR_UBUNTU_24_04_IMAGE
      BlockDeviceMappings: *disk
      IamInstanceProfile: {Name: YOUR_WORKER_PROFILE}
      InstanceMarketOptions: {MarketType: spot}  # a lost node costs only its running tasks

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
  - sudo apt-get -o DPkg::Lock::Timeout=300 update && sudo apt-get -o DPkg::Lock::Timeout=300 install -y python3-venv
  - bash ~/leaguesweep-node/code/cluster/node.sh install boto3
head_start_ray_commands:
  - bash ~/leaguesweep-node/code/cluster/node.sh head
worker_start_ray_commands:
  - bash ~/leaguesweep-node/code/cluster/node.sh worker
