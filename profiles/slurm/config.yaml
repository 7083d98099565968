# Runs the long jobs on Slurm. docs/how-to/cluster.md explains what to change for your cluster.
executor: slurm
jobs: 200
latency-wait: 60
slurm-no-account: true
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
seconds-between-status-checks: 5
