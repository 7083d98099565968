# A small Connect Four: marks fall to the bottom of their column, and best play is a draw.
#   ./run --configfile examples/gravity.yaml
board: {rows: 4, columns: 4, line: 4, gravity: true}
learner: bounds
episodes: 100_000
checkpoints: [0, 300, 1_000, 3_000, 10_000, 30_000]
output: results/gravity
