# Runs the long jobs on Slurm. docs/how-to/cluster.md explains what to change for your cluster.
executor: slurm
jobs: 200
latency-wait: 60
slurm-status-command: squeue
# The plugin backs off to asking every 180 s, and trusts squeue only if Slurm remembers a finished
# job for three times this long. Any less, and it could miss a job's end and wait for ever.
slurm-init-seconds-before-status-checks: 70
