#!/usr/bin/env bash
# Starts a real one-node Slurm, runs small studies and a sweep on it, and checks that the tables are
# byte-identical to those of a local run. docs/how-to/cluster.md lists what it needs.
#
# Slurm runs in namespaces of its own: it has only a loopback, its mounts are private, and it
# ends with this script.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)

if [ "${1:-}" != --inside ]; then
    for program in slurmctld slurmd munged ip; do
        if [ "$(id -u)" != 0 ] || ! command -v $program >/dev/null; then
            echo "error: run this as root, after: apt-get install slurm-wlm munge iproute2" >&2
            exit 2
        fi
    done
    (cd "$checkout" && ./run uv pip install --quiet -e ".[slurm]")
    exec unshare --net --uts --pid --mount-proc --fork --kill-child bash "$0" --inside
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work" # munge wants its socket to be reachable by all
cd "$work"
mkdir state spool local cluster

hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, Slurm finds no usable address

# The plugin hides SLURM_CONF from its jobs, so the file has to be in its usual place.
mount -t tmpfs none /etc/slurm
cat >/etc/slurm/slurm.conf <<END
ClusterName=noughts
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc=$work/completed.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000
PartitionName=main Nodes=localhost Default=YES
END

mungekey --keyfile munge.key
munged --key-file munge.key --socket "$work/munge.socket" --pid-file "$work/munge.pid" \
    --log-file "$work/munge.log" --seed-file "$work/munge.seed"
slurmctld
slurmd -N localhost
if ! timeout 60 sh -c 'until sinfo --noheader --format %T | grep -qx idle; do sleep 1; done'; then
    tail slurmctld.log slurmd.log >&2
    echo "error: Slurm did not start. Its logs are above." >&2
    exit 1
fi

study() (
    cd "$1"
    "$checkout/run" noughts run study sweep "${@:2}" \
        --config study.seeds=60 study.episodes=2e4 'study.learners=[published, bounds]' \
        'sweep={learner: td, vary: {epsilon: [0.1, 0.3]}, seeds: 3, episodes: 1000}'
)
study local
study cluster --profile profiles/slurm --slurm-init-seconds-before-status-checks 5 # it is idle

completed=$(grep -c JobState=COMPLETED completed.txt)
batches=$(find cluster/results/cache/seeds -name '*.npz' | wc -l)
echo "Slurm completed $completed jobs, for $batches batches of seeds."
[ "$completed" = "$batches" ]
diff -r {local,cluster}/results/tables

# On a board too large to list, each checkpoint is trained and proved by jobs of its own.
large() (
    cd "$1"
    "$checkout/run" noughts run study "${@:2}" --config board=5x5x4+gravity output=large \
        'checkpoints=[1000]' study.seeds=2 study.episodes=2000 limits.games=10
)
large local
large cluster --profile profiles/slurm --slurm-init-seconds-before-status-checks 5

completed=$(($(grep -c JobState=COMPLETED completed.txt) - completed))
results=$(find cluster/results/cache/solve_positions/5x5* \
    cluster/results/cache/*/n-tuple-* -name '*.npz' -o -name '[0-9]*.json' | sort -u | wc -l)
echo "Slurm completed $completed more jobs, for $results results on 5×5."
[ "$completed" = "$results" ]
diff -r {local,cluster}/large/tables
echo "The tables are byte-identical."
